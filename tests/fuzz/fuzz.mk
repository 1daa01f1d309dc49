# `make fuzz`: libFuzzer on every parser, under ASan and UBSan, in a build of its own.
#   FUZZ          the targets, by the NAME of tests/fuzz/fuzz_NAME.c
#   FUZZ_SECONDS  how long each runs
#   FUZZ_OPTIONS  more options for libFuzzer, such as -seed=1 -runs=5000
# What it finds is left in $(BUILD)/fuzz/findings, and what it learns in $(BUILD)/fuzz/corpus.

CI_PACKAGES += libclang-rt-dev

FUZZ         ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ_BUILD   := $(BUILD)/fuzz
FUZZ_CFLAGS  := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(BUILD)/tests/internals.a
	$(call say,LINK)$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(TOOL_LIBS)

.PHONY: fuzz fuzz-build
fuzz: $(FUZZ:%=fuzz-run-%)

fuzz-build: check-build
	@$(MAKE) -s BUILD=$(FUZZ_BUILD) CC=$(CLANG) CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZ:%=$(FUZZ_BUILD)/fuzz_%)

fuzz-run-%: fuzz-build
	@BUILD=$(abspath $(BUILD)) tests/fuzz/run $* -max_total_time=$(FUZZ_SECONDS) $(FUZZ_OPTIONS)
