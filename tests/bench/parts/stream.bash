# stream.bash: millions of hits of a tracepoint, recorded and printed.
# shellcheck source=tests/bench/measure.bash
. "$BENCH_FOLDER/measure.bash"

hits="-e syscalls:sys_enter_getppid $BUILD/tests/programs/getppid_loop"

line stream ours perf 'times as fast' aim
take_turns 3 1 "$tool record -o ours.data $hits 3000000" 1 "$perf record -o perf.data $hits 3000000" \
	1 "$tool record --overwrite -o new.data $hits 3000000"
row 'record of 3 million hits' "${times[@]:0:2}" 1.4
row 'its floor, with rings that nobody reads' "${times[2]}" "${times[1]}"
echo "# ours: ${peaks[0]} MiB, $(samples_in ours.data) samples; perf: ${peaks[1]} MiB, $(samples_in perf.data) samples"
race 'script of that file' 4 1 3 "$tool script -i ours.data" 1 "$perf script -i ours.data"
echo "# ours: ${peaks[0]} MiB; perf: ${peaks[1]} MiB"
rm ./*.data*

line '' usual 'ten times' 'time, memory' 'at most'
grows 'record of 1 million hits' 1 "$tool record -o usual.data $hits 1000000" "$tool record -o large.data $hits 10000000"
grows 'script of that file' 1 "$tool script -i usual.data" "$tool script -i large.data"
echo "# $(samples_in usual.data) and $(samples_in large.data) samples"
