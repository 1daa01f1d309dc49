#!/usr/bin/env bats
# record --off-cpu, against the times that a program takes of itself.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/record

WAITS=$PROGRAMS/waits

teardown() {
	[ -z "${napper:-}" ] || kill "$napper"
}

# weight PATTERN [OPTION...]: the nanoseconds of the folded stacks that match.
weight() {
	"$TOOL" report -q --folded "${@:2}" 2>/dev/null |
		PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { n += $NF } END { printf "%.0f\n", n }'
}

timed() {
	awk -v name="$1" '$1 == name { print $2 }' timed
}

# near GOT WANTED [MORE]: within a tenth, and what a busy machine may put between two readings of a clock.
near() {
	local margin=$(($2 / 10 + 20000000 + ${3:-0}))

	echo "$1 ns, for $2"
	[ "$1" -ge $(($2 - margin)) ] && [ "$1" -le $(($2 + margin)) ]
}

need_kernel_samples() {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 1 ] || need_root
}

# start_pest CPU: it must not be recorded itself, which would hide the kernel's skew.
start_pest() {
	taskset -c "$1" "$WAITS" pest 1000000 >/dev/null 3>&- &
	napper=$!
}

start_napper() {
	mkfifo ready
	"$WAITS" nap 1000000 >ready 3>&- &
	napper=$!
	read -r _ <ready
	until grep -qs '(sleeper) S' /proc/$napper/task/*/stat; do sleep 0.01; done
}

# bats test_tags=host
@test "off-cpu: a wait weighs as much as it lasted, and has its whole stack, for perf too" {
	need_kernel_samples
	"$TOOL" record --off-cpu "$WAITS" mix 1000 >timed
	near "$(weight '^mixer;.*start_thread;run_job;mix;long_wait;usleep;.*;[[]sleeping]')" "$(timed long_wait)"
	near "$(weight ';mix;short_waits;')" "$(timed short_waits)"
	near "$(weight '^mixer;')" "$(timed mixer)"
	assert_equal "$(perf script -F period,event -G | awk '/sleeping/ { n += $1 } END { printf "%.0f", n }')" \
		"$(weight . --state sleeping)"
}

# bats test_tags=host
@test "off-cpu: without privileges, the stacks of sleeps come from /proc" {
	local as_user=()

	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip_kernel_lacks "a perf_event_paranoid of 2"
	[ "$(uname -m)" = x86_64 ] || skip_kernel_lacks "the link register in /proc"
	[ "$(id -u)" != 0 ] || as_user=(setpriv --bounding-set=-all --inh-caps=-all)
	"${as_user[@]}" "$TOOL" record --off-cpu "$WAITS" mix 1000 >timed 2>said
	assert_has "$(<said)" "reading the stacks of sleeping threads from /proc"
	near "$(weight '^mixer;.*start_thread;run_job;mix;long_wait;usleep;')" "$(timed long_wait)"
	near "$(weight '^mixer;')" "$(timed mixer)"
	run -0 "$TOOL" report
	assert_has "$output" "# Incomplete recording: the stacks of up to"
}

# bats test_tags=host
@test "off-cpu: the wait for a CPU is told from sleep, after preemption and after a wake-up" {
	[ -e /proc/self/schedstat ] || skip_kernel_lacks CONFIG_SCHED_INFO
	"$TOOL" record --off-cpu "$WAITS" rivals 100 >timed
	near "$(weight . -c rival1 --state running)" 100000000
	near "$(weight . -c rival1 --state runnable)" $(($(timed rival1) - 100000000))
	near "$(weight . -c rival1 --state sleeping)" 0
	"$TOOL" record --off-cpu "$WAITS" queue 100 >timed
	near "$(weight . -c queuer --state runnable)" "$(timed queuer_delay)"
	near "$(weight . -c queuer)" "$(timed queuer)"
}

# bats test_tags=host
@test "off-cpu: the rare sleeps of a thread that is often preempted stay sleeps" {
	[ -e /proc/self/schedstat ] || skip_kernel_lacks CONFIG_SCHED_INFO
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	start_pest "$cpu"
	"$TOOL" record --off-cpu taskset -c "$cpu" "$WAITS" toil 4 >timed
	# At least half of four times 0.5 ms.
	[ "$(weight . -c toiler --state sleeping)" -ge 1000000 ]
}

# bats test_tags=host
@test "off-cpu: in a flood of switches, the weights and shares hold, and the file stays small" {
	need_kernel_samples
	"$TOOL" record --off-cpu --call-graph unwind,65528 -F 100 -m 4M "$WAITS" rally 5000 >timed 2>said
	near "$(weight '^server;')" "$(timed server)"
	# A busy machine adds a few long waits, whose stacks may be among those that were not seen.
	estimated_ms=$(sed -n 's/.*the stacks of up to \([0-9]*\).*/\1/p' said)
	unsure=$((${estimated_ms:-0} * 1000000 + $(weight '^server;[[]no')))
	near "$(weight ';serve;ask_slow')" "$(timed ask_slow)" $unsure
	near "$(weight ';serve;ask_fast')" "$(timed ask_fast)" $unsure
	[ "$("$TOOL" script -F period -G | wc -l)" -lt 20000 ]
}

# bats test_tags=host
@test "off-cpu: lost switches make no long wait, and the result says what is left out" {
	# shellcheck disable=SC2016 # the inner shell's
	"$TOOL" record --off-cpu -m 16 -F 10 sh -c '"$0" nap 500 & sleep 0.1
		kill -STOP $PPID; "$0" rally 2000; sleep 0.3; kill -CONT $PPID; wait' "$WAITS" >/dev/null
	run -0 "$TOOL" report
	assert_has "$output" "are left out, since records of switches may be lost"
	longest=$("$TOOL" script -c napper -F period -G | sort -n | tail -1)
	[ "$longest" -lt 250000000 ]
	perf script >/dev/null
}

@test "off-cpu: a thread that sleeps through the recording shows, with its stack" {
	need_root
	start_napper
	"$TOOL" record --off-cpu -p "$napper" sleep 0.3
	whole=$(weight '^sleeper;')
	[ "$whole" -ge 300000000 ]
	assert_equal "$(weight '^sleeper;.*;sleep_through;.*hrtimer_nanosleep;[[]sleeping]')" "$whole"
	near "$(weight '^napper;')" "$whole"
}

# bats test_tags=host
@test "off-cpu: no time counts while the events are disabled" {
	mkfifo ctl ack
	# shellcheck disable=SC2016 # the inner shell's
	"$TOOL" record --off-cpu -D -1 --control fifo:ctl,ack sh -c 'send() { echo $1 >ctl; read -r _ <ack; }
		"$0" mix 500; send enable; "$0" mix 200 >timed; send disable; "$0" mix 500' "$WAITS"
	near "$(weight '^mixer;')" "$(timed mixer)"
}

# bats test_tags=host
@test "off-cpu: the clocks of a time namespace make no false wait" {
	need_root
	[ -e /proc/self/timens_offsets ] || skip_kernel_lacks "time namespaces"
	unshare --time --fork --monotonic 5000 "$TOOL" record --off-cpu "$WAITS" mix 200 >timed
	near "$(weight '^mixer;')" "$(timed mixer)"
}

# bats test_tags=host
@test "off-cpu: a thread that execs keeps its waits, and leaves none behind" {
	# shellcheck disable=SC2016 # the inner shell's
	"$TOOL" record --off-cpu sh -c '"$0" exec 100; sleep 0.2' "$WAITS"
	[ "$(weight '^execer;')" -ge 100000000 ]
	[ "$(weight '^execer;')" -lt $(($(weight '^waits;') + 100000000)) ]
}

# bats test_tags=host
@test "off-cpu: options under which a wait cannot be measured are refused" {
	run -2 "$TOOL" record --off-cpu --overwrite touch ran
	assert_has "$output" "it needs every switch"
	run -2 "$TOOL" record --off-cpu --no-timestamp touch ran
	assert_has "$output" "needs the time of every sample"
	run -2 "$TOOL" record --off-cpu -C 0 -p $$ touch ran
	assert_has "$output" "would seem to wait"
	[ ! -e ran ] && [ ! -e perf.data ]
}

# bats test_tags=guest
@test "off-cpu: the whole machine, whose idle task neither runs nor waits" {
	"$TOOL" record --off-cpu -a -F 100 "$WAITS" mix 500 >timed
	near "$(weight '^mixer;.*;long_wait;')" "$(timed long_wait)"
	assert_equal "$(weight . --tid 0)" 0
	[ "$(weight '^mixer;.*;short_waits;.*;[[]runnable]')" -gt 0 ]
	[ "$(weight '^kthreadd;.*;kthreadd;[[]sleeping]')" -gt "$(timed mixer)" ]
}
