# profile.bash: whole stacks of g++, and the views of a profile.
# shellcheck source=tests/bench/measure.bash
. "$BENCH_FOLDER/measure.bash"

compile="g++ -O2 -c $subjects/words.cc"

line profile ours perf 'times as fast' aim
# shellcheck disable=SC2086 # a command
quietly $perf record -e cpu-clock -F 999 --call-graph dwarf,32768 -o dwarf.data $compile
# slowdown OPTION...: by how many percent recording adds to the job's CPU time. A plain run shares its
# CPU, so both meet the same noise, which is larger than what is measured.
slowdown() {
	local cpu plain
	cpu=$(taskset -pc $$ | grep -oE '[0-9]+$')
	for _ in 1 2 3; do
		# shellcheck disable=SC2086 # a command
		taskset -c "$cpu" time -f '%U %S' -o alone $compile -o /dev/null &
		plain=$!
		# shellcheck disable=SC2086
		quietly "$tool" record "$@" -o slowed.data taskset -c "$cpu" time -f '%U %S' -o recorded $compile
		wait $plain
		paste alone recorded | awk '{ print 100 * (($3 + $4) / ($1 + $2) - 1) }'
	done | sort -g | sed -n 2p
}
at_most "record -g of g++ -O2: it is slower by" "$(slowdown -g)" 5 %
printf '# its floor, the same rate with no stacks: %.1f%%\n' "$(slowdown -F 999)"
take_turns 1 1 "$tool record -g -o ours.data $compile"
samples=$(samples_in ours.data)
at_most "the file, for each of $samples samples" "$(value "$(stat -c %s ours.data) / $samples")" 1000 bytes
echo "# perf's: $(($(stat -c %s dwarf.data) / $(samples_in dwarf.data))) bytes; the recorder's CPU time:" \
	"$(shown "$(value "${cpus[0]} / $samples")") a sample"
"$programs/unwind_cost" dwarf.data >cost
read -r first warm frames <cost
at_most "unwinding a warm sample of $frames frames" "$(value "$warm * 1e6")" 10 us
echo "# with the reading of the files' symbols and rules: $(shown "$first")"

# view LABEL WANTED-RATIO OUR-ARGUMENTS PERF'S-ARGUMENTS
view() {
	race "$1" "$2" 3 3 "$tool $3" 1 "$perf $4"
}

# With these options perf prints what we do: no trees unless asked, and no inlined frames.
view "report of perf's DWARF recording of that" 4 'report -i dwarf.data' 'report --stdio -g none --no-inline -i dwarf.data'
take_turns 1 3 'dd if=dwarf.data of=/dev/null bs=256k'
echo "# reading its $(($(stat -c %s dwarf.data) >> 20)) MiB alone takes $(shown "${times[0]}")"

view "report -g caller of ours" 2 'report -g caller -i ours.data' 'report --stdio -g caller --no-inline -i ours.data'

for level in 0 1; do
	quietly "$tool" record -o O$level.data g++ -O$level -c "$subjects/words.cc"
done
view "diff of g++ -O0 and -O1" 2 'diff O0.data O1.data' 'diff O0.data O1.data'

quietly "$tool" record -o words.data "$programs/subjects/words" 40
view "report -s srcline of $(samples_in words.data) samples of C++" 2 'report -s srcline -i words.data' \
	'report --stdio -s srcline -i words.data'
view 'annotate of one of its functions' 2 'annotate -i words.data count_words' 'annotate --stdio -i words.data count_words'
rm -rf "$HOME/.debug/.evsel-tool/lines"
take_turns 1 1 "$tool report -s srcline -i words.data"
echo "# the first report -s srcline, which unpacks libc's debug file: $(shown "${times[0]}")"

# shellcheck disable=SC2016 # for the inner shell
quietly "$tool" record --call-graph fp -o stacks.data -e cpu-clock -c 50000 \
	sh -c 'for _ in $(seq 10); do "$0"; done' "$BUILD/demo/workload"
view "report of $(samples_in stacks.data) samples with stacks" 3 'report -i stacks.data' 'report --stdio -g none -i stacks.data'
