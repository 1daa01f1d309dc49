# guests.bash: what needs a machine of its own: CPU counters, samply, and 64 CPUs. All is emulated.
# shellcheck source=tests/bench/measure.bash
. "$BENCH_FOLDER/measure.bash"

on_icelake() {
	local arguments='-M TopdownL1 true' calls
	race "stat -M TopdownL1 true, on an Ice Lake" 2 7 3 "$tool stat --tables $BUILD/tables $arguments" 2 "$perf stat $arguments"
	calls=$("$programs/group_cost" '{cycles,instructions,branches,branch-misses}')
	at_most 'reading a group of four, with rdpmc' "${calls% *}" 0 calls
}

# Emulation makes even this take seconds.
beside_samply() {
	local compile='g++ -O2 -c job.cc'
	printf '#include <list>\nvoid sort(std::list<int> &list) { list.sort(); }\n' >job.cc
	echo 1 >/proc/sys/kernel/perf_event_paranoid
	# The first run reads the compiler into memory, and saves the kernel's symbols.
	take_turns 1 1 "$tool record -F 9 -o new.data $compile"
	take_turns 1 1 "$tool record -g -F 499 -o new.data $compile" 1 "/out/samply record --save-only -r 499 -o new.data $compile"
	row "record -g of g++: CPU time, beside $(/out/samply --version)" "${cpus[@]}" 1
}

on_64_cpus() {
	grows '6 CPUs and 64: stat' 3 "$tool stat -C 0-5 true" "$tool stat -a true" 10.7
	grows '  record -g' 3 "$tool record -g -o new.data -C 0-5 true" "$tool record -g -o new.data -a true" 10.7
}

# in_guest FUNCTION: runs this file again there.
in_guest() {
	VM_TIMEOUT=600 "$BENCH_FOLDER/../vm/guest" 6.12 env -C /tmp HOME=/tmp "BENCH_FOLDER=$BENCH_FOLDER" \
		bash "${BASH_SOURCE[0]}" "$1"
}

if [ $# = 1 ]; then
	"$1"
	exit
fi

line guests ours peer 'times as fast' aim
VM_MACHINE=icelake in_guest on_icelake
if samply=$(command -v "${SAMPLY:-samply}"); then
	install -D "$samply" "$BUILD/vm/out/samply"
	in_guest beside_samply
else
	echo '# skipped: samply is not in PATH, and SAMPLY does not name it'
fi
line '' usual 'ten times' 'time, memory' 'at most'
VM_CPUS=64 in_guest on_64_cpus
