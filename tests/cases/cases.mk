# The text cases. `make update-cases` rewrites their results; read the diff before you commit it.

PRINT_RESULTS := $(BUILD)/tests/cases/print_results

$(PRINT_RESULTS): tests/cases/print_results.c $(BUILD)/libevspec.a
	@mkdir -p $(@D)
	$(call say,CC)$(COMPILE) -Isrc $(LDFLAGS) -o $@ $^

check-build: $(PRINT_RESULTS)

.PHONY: update-cases
update-cases: check-build
	for file in tests/cases/*.txt; do \
		$(PRINT_RESULTS) $(BUILD)/tests/machines $(BUILD)/tests/tables <$$file >$(BUILD)/cases && \
		cp $(BUILD)/cases $$file || exit; done
