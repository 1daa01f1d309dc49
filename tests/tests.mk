# `make check`: cmocka programs from tests/unit, and the bats files of tests/cli and tests/live.

CHECK_PACKAGES += bats libcmocka-dev lld linux-perf jq strace locales libcap2-bin \
	binutils-aarch64-linux-gnu

UNIT_TESTS    := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_PROGRAMS := $(patsubst tests/support/%.c,$(BUILD)/tests/%,$(wildcard tests/support/programs/*.c))
TEST_FLAGS = -iquote src -iquote src/bpf-loader -iquote tests $(TOOL_FLAGS) $(call pkg_cflags,cmocka)

# wrap CALL...: the linker's flags that send each to __wrap_CALL. Under _FORTIFY_SOURCE, which is
# Ubuntu's default, some go by a second name.
FORTIFIED := open64:__open64_2 openat64:__openat64_2 read:__read_chk pread64:__pread64_chk
fortified = $(filter-out $2,$(patsubst $1:%,%,$(filter $1:%,$(FORTIFIED))))
wrap = $(foreach name,$1,-Xlinker --wrap=$(name) $(foreach alias,$(call fortified,$(name),$1), \
	-Xlinker --wrap=$(alias) -Xlinker --defsym=__wrap_$(alias)=__wrap_$(name)))

FAT_LTO := $(filter -ffat-lto-objects,$(CFLAGS))

$(BUILD)/obj/tests/%.o: PART_FLAGS = $(TEST_FLAGS)

# Every object but main(), so that a test can reach internal names too.
$(BUILD)/tests/internals.a: $(filter-out %/tools/main.o,$(TOOL_OBJECTS)) $(BPF_OBJECTS) \
		$(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(call say,AR)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/tests/internals.a
	@mkdir -p $(@D)
	$(call say,LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		-Wl,--as-needed $(TOOL_LIBS) $(call pkg_libs,cmocka) $(PART_LIBS)

# The linker's --wrap does not reach into LTO's bytecode, so tests link the machine code beside it.
$(UNIT_TESTS) $(BUILD)/tests/open/fake-tool: private override CFLAGS += \
	$(if $(FAT_LTO),-fno-lto)

# Workloads ignore CFLAGS: a sanitizer would change the faults, calls and stacks that tests count.
PROGRAM_FLAGS = -O1 -g -fno-omit-frame-pointer -pthread
$(BUILD)/tests/programs/%: tests/support/programs/%.c $(BUILD_RULES) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(OUR_CPPFLAGS) $(WARNINGS) $(PROGRAM_FLAGS) -o $@ $<

# T=PATTERN chooses tests, and only the chosen unit programs are built.
override T := $(if $(filter command,$(origin T)),$(value T))
export T
CHOSEN_UNIT_TESTS := $(if $T,$(addprefix $(BUILD)/tests/unit/,$(shell printf '%s\n' $(notdir $(UNIT_TESTS)) | \
	grep -E -e '$(subst ','\'',$T)')),$(UNIT_TESTS))

.PHONY: check check-build check-unit check-cli check-live
check-build: all $(CHOSEN_UNIT_TESTS) $(TEST_PROGRAMS)

check-unit check-cli check-live: check-%: check-build
	@BUILD=$(abspath $(BUILD)) tests/support/run-suites $*

# One after the other, even under -j: they share the kernel's probes and locked memory.
check: check-build
	@BUILD=$(abspath $(BUILD)) tests/support/run-suites unit cli live
