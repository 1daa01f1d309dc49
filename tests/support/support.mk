# The unit tests that count or fail the library's calls of libc.

FAULT_CALLS := malloc calloc strdup realloc free open64 read access opendir readdir64 fstat64 mmap64
FAULT_FLAGS := $(FAULT_CALLS:%=-Wl,--wrap=%)
FAULT_TESTS := $(addprefix $(BUILD)/tests/unit/,test_faults test_costs)

$(FAULT_TESTS): $(call objects,tests/support/faults.c)
$(FAULT_TESTS): private PART_LIBS = $(FAULT_FLAGS)
