# The assembler includes the script, which the compiler's list of dependencies does not show.
$(BUILD)/obj/tools/report/flamegraph.o: tools/report/flamegraph.js
