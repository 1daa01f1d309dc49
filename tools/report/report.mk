# The assembler includes the script, which the compiler's list of dependencies does not show.
$(BUILD)/obj/tools/report/flamegraph.o: tools/report/flamegraph.js

# The tests check the SVG with xmllint, and open the profile with Go's pprof.
CHECK_PACKAGES += libxml2-utils golang-go

$(BUILD)/tests/unit/test_reading_cost: PART_LIBS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=reallocarray
