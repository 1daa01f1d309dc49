#!/usr/bin/env bats
# What report and script make of made-up recordings of --off-cpu, ours and perf's.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

export FUNCTIONS=$'main\nwork\nlong_wait\nshort_wait'

# waits TYPE CONFIG NAME: beside that event, which takes 100 ms.
waits() {
	make_up_jit <<-END
		event $1 $2 g $3
		event 1 10 g unsampled-time
		event 1 10 g offcpu-time/runnable/
		event 1 10 g offcpu-time/sleeping/
		sample 1800000000 3 7 7 800000000 0x3010 0x1010
		repeat 25 2000000 sample 1802000000 3 7 7 2000000 0x4010 0x1010
		sample 1900000000 2 7 7 50000000 0x2010 0x1010
		sample 2000000000 0 7 7 100000000 0x2010 0x1010
	END
}

report() {
	squeezed "$TOOL" report --symfs . "$@"
}

@test "waits: a clock and the waits make one profile, by their lengths" {
	waits 1 0 cpu-clock
	assert_equal "$(report -s symbol,state --no-children)" "# Samples: 28 of event 'wall-time'
# Event count (approx.): 1000000000
# Time of the threads: 0.100 s running + 0.050 s runnable + 0.850 s sleeping
#
# Self Symbol State
80.00% [.] long_wait sleeping
10.00% [.] work running
5.00% [.] short_wait sleeping
5.00% [.] work runnable"
	assert_equal "$(report --folded)" "app;main;long_wait;[sleeping] 800000000
app;main;short_wait;[sleeping] 50000000
app;main;work 100000000
app;main;work;[runnable] 50000000"
	assert_has "$(report --flamegraph -)" "800.000 ms, 80.00%"
	report --pprof profile.gz
	zgrep -qa runnable profile.gz
	run -1 zgrep -qaF '[runnable]' profile.gz
}

@test "waits: --state and --event take them apart, and --time takes a part of one" {
	waits 1 0 cpu-clock
	assert_equal "$(report --folded --state Running,runnable)" "app;main;work 100000000
app;main;work;[runnable] 50000000"
	assert_equal "$(report --folded --state waiting)" "$(report --folded --event offcpu-time)"
	assert_equal "$(report --folded --event cpu-clock)" "app;main;work 100000000"
	assert_equal "$(report --folded --time 1.2,1.5)" "app;main;long_wait;[sleeping] 300000000"
	assert_equal "$(squeezed "$TOOL" script --state runnable -F period,event -G)" "50000000 offcpu-time/runnable/:"
	run -2 report --state blocked
	assert_has "$output" "takes running, sleeping, runnable or waiting, not 'blocked'"
}

@test "waits: cycles are not added to nanoseconds, and a recording without waits has no states" {
	waits 0 0 cycles
	run -0 report
	assert_has "$output" $'of event \'cycles\'\n# Event count (approx.): 100000000'
	assert_has "$output" $'of event \'offcpu-time\'\n# Event count (approx.): 900000000'
	make_up <<<$'event 1 0 g cpu-clock\nsample 1 0 7 7 1 0x10'
	run -1 report --state sleeping
	assert_has "$output" "record with --off-cpu"
	run -1 report -s state
	assert_has "$output" "record with --off-cpu"
}

# words NUMBER...: as little-endian bytes for make_up.
words() {
	local word shift

	for word; do
		for shift in {0..56..8}; do printf '\\x%02x' $((word >> shift & 255)); done
	done
}

@test "waits: perf's are read in both its forms, after their threads' exits" {
	local late=$((0xffffffff << 32)) user=-512

	make_up_jit <<-END
		event 1 10 g offcpu-time
		exit 5 7 7 7
		$(for tid in {100..1200}; do printf 'fork 6 %d 1 %d\nexit 7 %d 1 %d\n' "$tid"{,,,}; done)
		sample $late 0 7 7 800 0x3010 0x1010
	END
	assert_equal "$(report --folded)" "app;main;long_wait;[waiting] 800"
	run -1 report --state sleeping
	assert_has "$output" "perf does not record why a thread waits"

	[ "$(printf '\1\0' | od -An -tu2)" -eq 1 ]
	make_up_jit <<-END
		event 1 10 r offcpu-time
		comm 1 7 8 helper
		sample 9 0 99 99 1 0xffffffff81000000 $(words $((7 << 32 | 8)) 800 3 $user 0x3010 0x1010 0)
		sample $late 0 0 0 0 0 $(words $((8 << 32 | 7)) 200 3 $user 0x4010 0x1010 0)
	END
	assert_equal "$(report --folded)" "helper;main;long_wait;[waiting] 800
helper;main;short_wait;[waiting] 200"

	make_up <<<"event 1 10 r offcpu-time"$'\n'"sample 9 0 7 7 1 0 $(words 7 800 1000 $user)"
	run -1 report
	assert_has "$output" "a wait is shorter than its fields"
}
