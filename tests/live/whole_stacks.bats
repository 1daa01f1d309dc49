#!/usr/bin/env bats
# Stacks that are unwound while recording.
# bats file_tags=host
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/record

DEEP=$PROGRAMS/deep_stack
SOURCES=$ROOT/tests/support/programs
EVERY_FAULT=(--call-graph unwind -e page-faults:u -c 1)

# stacks PATTERN: how many samples have a stack that matches.
stacks() {
	"$TOOL" report -q --folded -n | PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { n += $NF } END { print n + 0 }'
}

# mostly_whole COMMAND...: at default settings.
mostly_whole() {
	local all broken

	"${as_user[@]}" "$TOOL" record -g -- "$@" >/dev/null 2>record.err
	assert_lacks "$(cat record.err)" "buffers were full"
	all=$(stacks .)
	broken=$(stacks '^[^;]*;[[](cut|broken|stack not) ')
	echo "$1: $broken of $all stacks are not whole"
	[ "$all" -ge 20 ]
	[ $((broken * 20)) -le "$all" ]
	[ $(($(stacks ';(__libc_start_main|start_thread)') * 10)) -ge $((all * 8)) ]
	[ "$(stat -c %s perf.data)" -lt $((all * 1024 + 200000)) ]
}

@test "whole stacks: the distribution's programs, with and without privileges" {
	local as_user=()

	# shellcheck disable=SC2016 # perl's
	mostly_whole perl -e '$h{$_ % 9973} .= "x" for 1 .. 2000000'
	echo '#include <map>
		#include <string>
		#include <thread>
		void fill() { std::map<std::string, int> m; for (int i = 0; i < 500000; i++) m[std::to_string(i % 9973)]++; }
		int main() { std::thread a(fill), b(fill); a.join(); b.join(); }' >threads.cc
	mostly_whole g++ -O2 -pthread threads.cc -o threads
	[ "$(id -u)" != 0 ] || [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 2 ] ||
		as_user=(setpriv --bounding-set=-all --inh-caps=-all)
	mostly_whole ./threads
}

@test "whole stacks: without frame pointers, through libc and a signal handler, for perf too" {
	cc -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -D_GNU_SOURCE "$SOURCES/fault_pages.c" -o plain
	record "${EVERY_FAULT[@]}" ./plain 20
	assert_equal "$(stacks '^plain;_start;.*;main;.*touch_page ')" 20
	samples ip,sym | awk '{ printf "%s ", $2 } !NF { print "" }' >chains
	assert_equal "$(grep -c '^touch_page .*main .* _start ' chains)" 20
	assert_lacks "$(attr_of 1)" _USER

	need_root
	record "${EVERY_FAULT[@]}" -m 32M "$PROGRAMS/known_stacks"
	[ "$(stacks '^known_stacks;_start;.*;main;raises;.*;on_signal;leaf ')" -gt 0 ]
	[ "$(stacks '^known_stacks;_start;.*;main;in_child;leaf ')" -gt 0 ]
	assert_equal "$(stacks '^[^;]*;[[].*;leaf ')" 0
}

@test "whole stacks: deep recursion is whole, or says that it is cut" {
	record "${EVERY_FAULT[@]}" "$DEEP" 200 16 10
	assert_equal "$(stacks '^deep_stack;_start;.*;main;descend;.*touch_pages ')" 10
	assert_equal "$("$TOOL" report -q --folded | grep 'touch_pages ' | grep -o descend | wc -l)" 200

	# Past the copy, the kernel's chain goes on.
	record "${EVERY_FAULT[@]}" "$DEEP" 20 4000 10
	assert_equal "$(stacks ';main;descend;.*touch_pages ')" 10

	record "${EVERY_FAULT[@]}" "$DEEP" 200 200 10
	assert_equal "$(stacks '^deep_stack;[[]cut stack];descend;.*touch_pages ')" 10
	run -0 --separate-stderr "$TOOL" report
	assert_has "$stderr" "are cut: record with --call-graph unwind,65528"
	record "${EVERY_FAULT[@]}" --call-graph unwind,65528 "$DEEP" 200 200 10
	assert_equal "$(stacks '^deep_stack;_start;.*touch_pages ')" 10

	record "${EVERY_FAULT[@]}" --call-graph fp "$DEEP" 200 16 10
	run -0 --separate-stderr "$TOOL" report
	[ "$(cat /proc/sys/kernel/perf_event_max_stack)" != 127 ] ||
		assert_has "$stderr" "stop at the kernel's usual limit"
}

@test "whole stacks: a burst of hits fits the default buffers, though the recorder stands still" {
	need_root
	[ "$(getconf _NPROCESSORS_ONLN)" -le 8 ] || skip_kernel_lacks "few enough CPUs for buffers of 32 MiB"
	# shellcheck disable=SC2016 # the inner shell's
	record "${EVERY_FAULT[@]}" sh -c 'kill -STOP $PPID; "$0" 2 16 500; kill -CONT $PPID' "$DEEP"
	assert_equal "$(stacks ';main;descend;descend;touch_pages ')" 500
}

@test "whole stacks: code with no frame information goes by frame pointers, or is marked" {
	local flags=(-O1 -D_GNU_SOURCE -fno-asynchronous-unwind-tables -fno-unwind-tables)

	cc "${flags[@]}" -O0 -fno-omit-frame-pointer "$SOURCES/deep_stack.c" -o pointers
	record "${EVERY_FAULT[@]}" ./pointers 2 16 10
	assert_equal "$(stacks '^pointers;_start;.*;main;descend;descend;touch_pages ')" 10

	cc "${flags[@]}" -g -fomit-frame-pointer "$SOURCES/fault_pages.c" -o debug_frame
	record "${EVERY_FAULT[@]}" ./debug_frame 10
	assert_equal "$(stacks '^debug_frame;_start;.*;main;touch_pages;touch_page ')" 10

	objcopy --strip-debug debug_frame neither
	record "${EVERY_FAULT[@]}" ./neither 10
	assert_equal "$(stacks '^neither;[[]broken stack];.*touch_page ')" 10
	run -0 --separate-stderr "$TOOL" report
	assert_has "$stderr" "-fasynchronous-unwind-tables"

	# Only a reader looks for a debug file.
	objcopy --only-keep-debug --compress-debug-sections debug_frame apart.debug
	objcopy --add-gnu-debuglink=apart.debug neither apart
	record "${EVERY_FAULT[@]}" --call-graph dwarf -N ./apart 10
	assert_equal "$(stacks '^apart;_start;.*;main;touch_pages;touch_page ')" 10
}

@test "whole stacks: a recorder that falls behind keeps the kernel's chains, and every sample" {
	need_root
	record "${EVERY_FAULT[@]}" --per-thread -m 128M "$DEEP" 10 4000 3000 stop
	assert_equal "$(stacks ';main;descend;.*touch_pages ')" 3000
	[ "$(stacks '^deep_stack;[[]stack not unwound];.*touch_pages ')" -gt 0 ]
	run -0 --separate-stderr "$TOOL" report
	assert_has "$stderr" "unwinding fell behind"
}

@test "whole stacks: a process that runs already, with other fields in its samples" {
	in_background perl -e 'open F, ">ready"; 1 while 1'
	wait_until test -e ready
	# shellcheck disable=SC2016 # the inner shell expands it
	record -g -e cpu-clock:u,task-clock:u -d -W --user-regs=sp -I -p "$pid" -- \
		sh -c 'until [ "$(stat -c %s perf.data || echo 0)" -gt 60000 ]; do sleep 0.05; done'
	[ "$(stacks ';__libc_start_main.*;perl_run;')" -gt 0 ]
	assert_equal "$(stacks '^[^;]*;[[](cut|broken) ')" 0
	# Both sets of registers are those of the interrupted program.
	samples uregs,iregs | grep -oE 'SP:0x[0-9a-f]+' -i | paste - - >pointers
	[ -s pointers ]
	awk '$1 != $2 { exit 1 }' pointers
}

@test "whole stacks: which events are unwound, and how often" {
	record -g -e cpu-clock,page-faults/period=1/,task-clock/call-graph=fp/ -m 2M true
	assert_has "$(attr_of 1)" "sample_freq }: 999,"
	assert_has "$(attr_of 1)" "sample_max_stack: 4096"
	assert_lacks "$(attr_of 2)" sample_max_stack
	assert_lacks "$(attr_of 3)" sample_max_stack

	run -0 "$TOOL" record -g -e cpu-clock -m 32K true
	assert_has "$output" "sampling at 249 Hz"
	record -g -e cpu-clock --overwrite true
	assert_lacks "$(attr_of 1)" sample_max_stack
	run -2 "$TOOL" record --call-graph unwind -e cpu-clock --overwrite true
	assert_has "$output" "cannot be unwound as they come"
}
