# start.bash: runs whose time is that of starting and ending.
# shellcheck source=tests/bench/measure.bash
. "$BENCH_FOLDER/measure.bash"

TRACEFS=/sys/kernel/tracing

line start ours perf 'times as fast' aim
race 'stat true' 4 10 40 "$tool stat true" 10 "$perf stat true"
take_turns 1 200 true 200 "$tool --version"
echo "# true alone takes $(shown "${times[0]}"), and evsel-tool --version $(shown "${times[1]}")"

arguments='record -o new.data -e cpu-clock true'
race 'record -e cpu-clock true' 150 3 100 "$tool $arguments" 1 "$perf $arguments"

start_threads 800
arguments="stat -e task-clock -p $waiting true"
race 'stat -p of 800 threads' '' 5 2 "$tool $arguments" 2 "$perf $arguments"

libc=$(realpath "$(cc -print-file-name=libc.so.6)")
group=evspec_bench_$$
cat >by-perf <<END
$perf probe -q -x $libc -a $group:malloc=malloc
trap "$perf probe -q -d '$group:*'" EXIT
$perf stat -e '$group:*' true
END
cat >bare <<END
echo 'p:$group/malloc $libc:$("$tool" explain --json uprobe:libc:malloc | jq -r '.events[0].probe.sites[0].offset')' >>$TRACEFS/uprobe_events
trap "echo '-:$group/malloc' >>$TRACEFS/uprobe_events" EXIT
$programs/bare_event $group:malloc
END
ours="$tool stat -e uprobe:libc:malloc true"
take_turns 5 3 "$ours" 1 'sh -e by-perf' 3 'sh -e bare'
row 'stat -e uprobe:libc:malloc true' "${times[@]:0:2}" 3
margin "the same, beside the kernel's own time" "${times[0]}" "${times[2]}"
rm -rf "$XDG_RUNTIME_DIR/.evsel-tool/inlined"
take_turns 1 1 "$ours"
echo "# the first of a boot: $(shown "${times[0]}")"
