# Saved machines, each unpacked from one text file, and vendor tables of made-up events for them.

TEST_MACHINES := $(patsubst %.txt,$(BUILD)/%/proc/cpuinfo,$(wildcard tests/machines/*.txt))
TEST_TABLES   := $(BUILD)/tests/tables

$(BUILD)/tests/machines/%/proc/cpuinfo: tests/machines/%.txt tests/machines/unpack
	$(call say,UNPACK)rm -rf $(BUILD)/tests/machines/$* && \
		tests/machines/unpack $< $(BUILD)/tests/machines/$*

$(TEST_TABLES): $(BUILD)/evsel-tool $(shell find tests/machines/pmu-events -type f)
	$(call say,TABLES)$< tables -q tests/machines/pmu-events -o $@

check-build: $(TEST_MACHINES) $(TEST_TABLES)
