# library.bash: resolving beside libpfm4, reading a group, and the sampler beside a bare walk over a ring.
# shellcheck source=tests/bench/measure.bash
. "$BENCH_FOLDER/measure.bash"

line library ours peer 'times as fast' aim
for program in resolve_cost first_cost; do
	"$programs/$program" "$BUILD/tests/machines/icelake-server" "$BUILD/tables"
done | while IFS=$'\t' read -r label ours peer wanted; do
	if [ -n "$ours" ]; then row "$label" "$ours" "$peer" "$wanted"; else echo "$label"; fi
done
strip -o stripped.so "$BUILD/libevspec.so"
echo "# the stripped libevspec.so: $(stat -c %s stripped.so) bytes"

"$programs/group_cost" '{task-clock,page-faults,cs,migrations}' >cost
read -r calls seconds <cost
at_most "reading a group of four, in $(shown "$seconds")" "$calls" 1 calls

# The bare walk sorts nothing.
"$programs/sampler_cost" | while IFS=$'\t' read -r label ours bare; do
	if [[ $label == *order ]]; then line "$label" "$(shown "$ours")"; else row "$label" "$ours" "$bare" 0.5; fi
done
