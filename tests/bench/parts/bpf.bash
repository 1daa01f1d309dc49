# bpf.bash: what BPF adds to a run, beside the bare load and close.
# shellcheck source=tests/bench/measure.bash
. "$BENCH_FOLDER/measure.bash"

object=$BUILD/tests/bpf/keep.o
record="$tool record -o new.data"

line bpf ours bare 'above it' aim
take_turns 5 5 "$record -e $object/maps:chan.value=1/ true" 5 "$programs/bare_bpf $object"
margin 'record of a .o with a map term' "${times[@]}"
for filter in 'period>0' 'ip>0'; do
	take_turns 1 40 "$record -e cpu-clock --filter $filter true"
	margin "record --filter '$filter'" "${times[0]}" "$("$programs/filter_cost" "$filter")"
done
"$programs/filter_cost" | sed 's/^/# /'
