# What the filter's property tests need beside their own source.

FILTER_MODEL_TESTS := $(BUILD)/tests/unit/test_filter_logic $(BUILD)/tests/unit/test_filter_kernel
$(FILTER_MODEL_TESTS): $(call objects,tests/filter/model.c)
$(BUILD)/tests/unit/test_filter_logic: $(BUILD)/tests/filter/made_up_sample.bpf

$(BUILD)/tests/filter/made_up_sample.bpf: tests/filter/made_up_sample.bpf.c $(FILTER_SHARED) | needs
	@mkdir -p $(@D)
	$(call say,CLANG)$(FILTER_COMPILE) -c -o $@ $<
