# `make bench`: us beside our peers, as Documentation/evspec-performance.7.md describes.
# It needs root, and real vendor tables: run `make tables` first, or give LINUX=PATH.
#   BENCH   the parts to run, from tests/bench/parts; by default, all
#   SAMPLY  the path of samply, if it is not in PATH

CI_PACKAGES += time

BENCH ?= library start stream profile bpf growth guests
BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c) tests/bench/subjects/many.c)

# Shared, as libpfm4 is.
$(BUILD)/tests/bench/%: $(BUILD)/obj/tests/bench/%.o $(BUILD)/libevspec.so $(BUILD)/libevspec-bpf.so
	@mkdir -p $(@D)
	$(call say,LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< -Wl,--as-needed -L$(BUILD) \
		-Wl,-rpath,$(abspath $(BUILD)) -levspec-bpf -levspec -lpfm $(call pkg_libs,libbpf)

$(BUILD)/tests/bench/unwind_cost: $(BUILD)/obj/tests/bench/unwind_cost.o $(BUILD)/tests/internals.a
	@mkdir -p $(@D)
	$(call say,LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(TOOL_LIBS)

# Unoptimized, so that each call keeps its frame.
$(BUILD)/tests/bench/subjects/many: tests/bench/subjects/many.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call say,CC)$(COMPILE) -O0 $(LDFLAGS) -o $@ $<

# In a position-independent one, perf finds no lines.
$(BUILD)/tests/bench/subjects/words: tests/bench/subjects/words.cc | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call say,CXX)g++ -O2 -g -no-pie -o $@ $<

$(BUILD)/peers/perf: tests/bench/fetch-perf | $(AFTER_DEPS)
	@$< $@

.PHONY: bench bench-build
bench-build: all $(BENCH_PROGRAMS) $(TEST_PROGRAMS) $(BUILD)/demo/workload $(BUILD)/tests/bench/subjects/words \
	$(BUILD)/tests/bpf/keep.o $(BUILD)/tests/machines/icelake-server/proc/cpuinfo

bench: bench-build $(BUILD)/peers/perf $(if $(filter guests,$(BENCH)),emulator) \
		$(if $(LINUX)$(if $(wildcard $(BUILD)/tables),,missing),tables)
	@$(VM_ENV) SAMPLY='$(SAMPLY)' tests/bench/run $(BENCH)
