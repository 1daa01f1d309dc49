#!/bin/sh
# perfdata.sh DIR: the kept recordings, and made-up ones with what those lack.
set -eu

for file in "$(dirname "$0")"/../../data/recordings/*/*.data; do
	cp "$file" "$1/$(basename "${file%/*}")-${file##*/}"
done
for form in file pipe; do
	"$BUILD/tests/programs/make_recording" $form >"$1/made-up-$form" <<-'END'
		event 4 0x3c g cpu_core/named/u
		event 10 0x3c l cpu_atom/named/u
		event 0 0x400000000 b cycles
		pmu 4 cpu_core
		pmu 10 cpu_atom
		feature 11 record name=label
		mmap 0 -1 0xffffffff81000000 0x2000000 0xffffffff81000000 [kernel.kallsyms]_text
		mmap 0 -1 0xffffffffc0000000 0x2000 0 /lib/module.ko
		ksymbol 1 0xffffffffc1000000 100 bpf_prog_mine
		exec 1 5 5 a<b>
		mmap 2 5 0x1000 0x3000 0 //anon
		mmap 2 5 0x7f0000002000 0x1000 0 [vdso]
		fork 3 6 5 6
		sample 4 0 6 6 10 0xffffffffc0000010 0xffffffff81000010 0x1100
		sample 5 1 5 5 10 0x1100 0x1200 0x7f0000002010
		round
		lost 6 3
		exit 7 6 5 6
		sample 6 2 5 5 1 0xffffffffc1000010
	END
done

"$BUILD/tests/programs/make_recording" file >"$HOME/every-field.data" <<-'END'
	event 4 0x1cd - loads
	holds 0x1ee9808 0x103 0x810003
	feature 6 x86_64
	comm 0 7 7 app
	mmap 0 -1 0xffffffff81000000 0x2000000 0xffffffff81000000 [kernel.kallsyms]_text
	mmap 0 7 0x1000 0x1000 0 /app
	timed 1 1 0x2002 7 7 0x700000007 0x2000 0x1000 0 //anon
	timed 1 10 0x4002 7 7 0x700000007 0x30000 0x1000 0 0x403020100000014 6 5 0x100000003 /c
	timed 1 19 0 7 7 55 /my/group
	timed 2 14 0x6000 7 7
	timed 2 15 0 7 7 0x900000008
	timed 3 16 0 7 7 0x700000007 2 3 4 5 6
	timed 4 18 0 7 7 0x2a00000001 0x807060504030201
	timed 5 20 1 7 7 0xffffffff81400010 0x403020100020002
	round
	tail 1 0x1300 0xffffffff81400000 0x41f00052  2 1 2 3  0x3000200000025 0x16ba68100142 0x500000026  2 4 5 6 7  0xabc000 55 4096 0x200000
	sample 6 0 7 7 1 0x1300 0x2340
END
"$(dirname "$0")/app"

# Stored names, groups and the formats of tracepoints, as far as this user may record them.
record() {
	name=$1
	shift
	"$BUILD/evsel-tool" record -q -o "$HOME/$name.data" "$@" -- sleep 0.01 || :
}
record group -g -e '{faults/period=16/,minor-faults/period=16/}'
record off-cpu --off-cpu -e cpu-clock
record fields -e sched:sched_process_exec

# The last byte picks the fuzzer's command, and readers of the file form stop before it.
commands=$(grep -c '{ cmd_' "$(dirname "$0")/../fuzz_perfdata.c")
for file in "$HOME"/*.data; do
	for last in $(seq "$commands"); do
		{ cat "$file" && printf '%b' "\\0$(printf %o "$last")"; } >"$1/${file##*/}-$last"
	done
done
