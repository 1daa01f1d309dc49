# `make demo`, and `make tables [LINUX=kernel tree or tarball]`.

BUILD_PACKAGES += xz-utils

.PHONY: demo tables

# Unoptimised, since gcc would otherwise leave frames out of its stacks.
$(BUILD)/demo/workload: Documentation/examples/workload.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call say,CC)$(CC) -O0 -g -o $@ $<

demo: all $(BUILD)/demo/workload
	@tools/scripts/demo $(BUILD)/evsel-tool $(BUILD)/demo/workload $(BUILD)/demo

tables: $(BUILD)/evsel-tool
	@tools/scripts/fetch-tables $< $(BUILD)/tables $(if $(LINUX),'$(LINUX)')

# `make -j tables install` installs the tables that it has just made.
install-libevspec: | $(filter tables,$(MAKECMDGOALS))
