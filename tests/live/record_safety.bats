#!/usr/bin/env bats
# Nothing is lost: kills, full disks, earlier files, and losses that are owned up to.
# shellcheck disable=SC2154 # in_background sets $pid

load ../support/common
load ../support/record

FAULTS=(-e page-faults:u -c 1)
# LeakSanitizer cannot work under strace, which here follows our threads but not the command.
STRACE=(env ASAN_OPTIONS=detect_leaks=0 strace -f -b execve -o calls)

is_gone() {
	[ ! -e "/proc/$1" ] || grep -q '^State:.Z' "/proc/$1/status"
}

# Takes 100 faults, then waits. Sets $command.
record_and_linger() {
	rm -f perf.data command.pid
	in_background env --default-signal=INT "$TOOL" record -q "${FAULTS[@]}" "$@" -- \
		sh -c "'$PROGRAMS/fault_pages' 100 >/dev/null; echo \$\$ >command.pid; exec sleep 600"
	wait_until test -s command.pid
	command=$(<command.pid)
	started+=("$command")
}

# bats test_tags=host
@test "record: after SIGKILL the file holds the samples and the kernel's build id" {
	record_and_linger -z
	wait_until has_faults 100
	kill -KILL "$pid"
	wait "$pid" || :
	has_faults 100
	assert_has "$(perf buildid-list)" "[kernel.kallsyms]"
}

# bats test_tags=host
@test "record: a kill before any one write leaves a valid file" {
	need_getppid_tracepoint
	local most=0 now write

	# The first five come before the file has a name.
	for write in 6 7 8 9 10 11 12 13; do
		run -137 "${STRACE[@]}" -e trace=pwrite64 -e inject=pwrite64:signal=KILL:when=$write \
			"$TOOL" record -q -m 64K -e "$GETPPID" "$PROGRAMS/getppid_loop" 300000
		now=$(count "$GETPPID" event,trace)
		most=$((now > most ? now : most))
		rm perf.data
	done
	[ "$most" -gt 0 ]
}

# bats test_tags=host
@test "record: kills at random moments leave valid files" {
	need_getppid_tracepoint
	local options

	for options in -T -z -T -z; do
		rm -f perf.data
		in_background setsid "$TOOL" record -q $options -m 64K -c 20 -e "$GETPPID" -- \
			"$PROGRAMS/getppid_loop" 100000000
		wait_until test -e perf.data
		sleep "0.0$((RANDOM % 90 + 10))"
		kill -KILL -- "-$pid"
		wait "$pid" || :
		samples event,trace >/dev/null
	done
}

# bats test_tags=host
@test "record: SIGINT, SIGTERM and SIGHUP end the command and complete the file" {
	local signal

	for signal in INT TERM HUP; do
		record_and_linger
		kill -$signal "$pid"
		wait "$pid" && false
		assert_equal $? $((128 + $(kill -l $signal)))
		is_gone "$command"
		has_faults 100
		assert_has "$(perf buildid-list)" fault_pages
	done
}

# bats test_tags=host
@test "record: a full disk gives an error and a valid file of what fitted" {
	need_root
	local options cpu

	# After a move to another CPU, the ring that did not fit could be the one with the maps.
	cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
	mkdir small
	for options in -T -z; do
		run -1 unshare -m sh -c "mount -t tmpfs -o size=64k none small &&
			taskset -c $cpu '$TOOL' record $options -d ${FAULTS[*]} -o small/x '$PROGRAMS/fault_pages' 30000
			status=\$?; cp small/x perf.data; exit \$status"
		assert_has "$output" "No space left on device"
		assert_has "$output" "the file is valid"
		[ "$(count touch_page$ ip,sym)" -gt 500 ]
	done

	# With no room even to begin, the command is not run and the earlier file stays.
	run -0 unshare -m sh -c "mount -t tmpfs -o size=4k none small && echo earlier >small/x &&
		! '$TOOL' record ${FAULTS[*]} -o small/x touch ran && ls -A small && cat small/x"
	assert_equal "${lines[*]:1}" "x earlier"
	[ ! -e ran ]
}

# bats test_tags=host
@test "record: limits on the file's size" {
	run -1 prlimit --fsize=50000 "$TOOL" record "${FAULTS[@]}" "$PROGRAMS/fault_pages" 5000
	assert_has "$output" "File too large"
	[ "$(count touch_page$ ip,sym)" -gt 1000 ]

	run -0 "$TOOL" record --max-size 20K "${FAULTS[@]}" -- \
		sh -c "'$PROGRAMS/fault_pages' 1000; exec sleep 600"
	assert_has "$output" "stopped at --max-size"
	samples ip >/dev/null
}

# bats test_tags=host
@test "record: an earlier file becomes .old only once the new one has started" {
	echo oldest >perf.data.old
	echo earlier >perf.data
	run -2 record -e no-such-event true
	run -127 record -e cpu-clock no-such-command
	run -1 record -e cpu-clock -p 2147483647
	run -1 record -e software/config=999/ true
	assert_equal "$(ls -A) $(cat perf.data perf.data.old)" $'perf.data\nperf.data.old earlier\noldest'

	(umask 0 && record -e cpu-clock true)
	assert_equal "$(ls -A) $(cat perf.data.old)" $'perf.data\nperf.data.old earlier'
	assert_equal "$(stat -c %a perf.data)" 600

	# An empty file is no recording, and does not push one out.
	: >perf.data
	chmod 644 perf.data
	record -e cpu-clock true
	assert_equal "$(stat -c %a perf.data) $(cat perf.data.old)" "600 earlier"

	rm perf.data.old
	mkdir perf.data.old
	run -1 record -e cpu-clock touch ran
	assert_has "$output" "perf.data.old is not a plain file"
	run -1 record -e cpu-clock -o perf.data.old touch ran
	assert_has "$output" "Is a directory"
	run -1 record -e cpu-clock -o nowhere/x touch ran
	[ ! -e ran ]
}

# bats test_tags=host
@test "record: links, FIFOs and devices are written through, and stay" {
	mkdir big
	ln -s big/data perf.data
	record "${FAULTS[@]}" "$PROGRAMS/fault_pages" 10
	record "${FAULTS[@]}" "$PROGRAMS/fault_pages" 20
	[ -L perf.data ]
	has_faults 20
	assert_equal "$(count touch_page$ ip,sym big/data.old)" 10

	mkfifo fifo
	in_background cp fifo copy
	record "${FAULTS[@]}" -o fifo "$PROGRAMS/fault_pages" 30
	wait "$pid"
	[ -p fifo ]
	[ ! -e fifo.old ]
	assert_equal "$(count touch_page$ ip,sym - <copy)" 30

	ln -s /dev/null null
	record "${FAULTS[@]}" -o null true
	[ -c null ]
	[ ! -e null.old ]
	ln -s /dev/full full
	run -1 record "${FAULTS[@]}" -o full true
	assert_has "$output" "No space left"

	record "${FAULTS[@]}" -o /dev/stdout "$PROGRAMS/fault_pages" 40 >stream
	assert_equal "$(count touch_page$ ip,sym - <stream)" 40
}

# bats test_tags=host
@test "record: a reader that leaves ends the recording with an error" {
	run -1 bash -o pipefail -c "'$TOOL' record -o - ${FAULTS[*]} -- \
		sh -c 'while :; do env true; done' | head -c 1 >/dev/null"
	assert_has "$output" "Broken pipe"
}

# bats test_tags=host
@test "record: an output that stalls for longer than the rings last loses nothing" {
	need_getppid_tracepoint
	mkfifo fifo
	in_background sh -c 'exec <fifo; until [ -e done ]; do sleep 0.05; done; exec cat >copy'
	# 35 MB, with pauses so that a busy machine cannot be the cause of a loss.
	# shellcheck disable=SC2016 # for the inner shell
	run -0 record -o fifo -e "$GETPPID" -- \
		sh -c 'for _ in $(seq 50); do "$0" 10000; sleep 0.01; done; : >done' "$PROGRAMS/getppid_loop"
	assert_equal "$output" ""
	wait "$pid"
	assert_equal "$(count getppid_loop comm - <copy)" 500000
}

# bats test_tags=host
@test "record: every lost sample is counted, the last ones too" {
	need_getppid_tracepoint
	# The command stops the recorder, and so overflows the ring for certain.
	# shellcheck disable=SC2016 # for the inner shell
	run -0 record -m 16K -e "$GETPPID" -- sh -c \
		'kill -STOP $PPID; "$0" 5000; kill -CONT $PPID' "$PROGRAMS/getppid_loop"
	assert_has "$output" "-m 64K"
	[[ $output =~ lost\ ([0-9]+)\ samples ]]
	local lost=${BASH_REMATCH[1]} kept
	kept=$(count "$GETPPID" event perf.data --show-lost-events)
	# The shell asks for its parent too, and records of exits are lost as well.
	[ $((kept + lost)) -ge 5000 ]
	[ $((kept + lost)) -le 5010 ]
	assert_equal "$(awk '/PERF_RECORD_LOST/ { sum += $NF } END { print sum }' samples.txt)" "$lost"
}

# bats test_tags=host
@test "record: rings shrink to the limit on locked memory, unless -m set them" {
	local limited=(prlimit --memlock=0)

	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 0 ] ||
		skip_kernel_lacks "a limit on locked memory"
	[ "$(id -u)" != 0 ] || limited+=(setpriv --bounding-set=-ipc_lock --inh-caps=-ipc_lock)
	run -1 "${limited[@]}" "$TOOL" record -m 64M "${FAULTS[@]}" touch ran
	assert_has "$output" "kernel.perf_event_mlock_kb"
	assert_has "$output" "ulimit -l adds 0 KiB"
	assert_equal "$(ls -A)" ""

	limited[1]=--memlock=$((65536 * $(getconf _NPROCESSORS_ONLN)))
	"${limited[@]}" "$TOOL" record "${FAULTS[@]}" "$PROGRAMS/fault_pages" 100
	has_faults 100
}

# bats test_tags=host
@test "record: the highest sample rate" {
	run -0 record -F 2000000000 -e cpu-clock true
	assert_has "$output" "kernel.perf_event_max_sample_rate"
	run -1 record -F 2000000000 --strict-freq -e cpu-clock true
	assert_has "$output" "above the highest sample rate"
	run -0 "$TOOL" record -F max -e cpu-clock true
	[[ $output =~ -F\ max\ is\ ([0-9]+) ]]
	assert_has "$(attr_of 1)" "sample_freq }: ${BASH_REMATCH[1]},"
}

# bats test_tags=guest
@test "record: throttling is reported, and the default rate obeys a low limit" {
	local limit=/proc/sys/kernel/perf_event_max_sample_rate saved
	saved=$(<$limit)

	echo 250 >$limit
	unwound=$("$TOOL" record -g -e cpu-clock true 2>&1)
	run "$TOOL" record -e cpu-clock/period=200000/,task-clock "$PROGRAMS/vdso_loop"
	echo "$saved" >$limit
	assert_equal "$status" 0
	assert_has "$output" "sampling at 250 Hz"
	assert_has "$unwound" "sampling at 250 Hz, the limit in"
	assert_has "$output" "throttled"
	assert_has "$("$TOOL" report -q)" "# Incomplete recording: the kernel throttled"
}

# bats test_tags=host
@test "record: the file behind standard error is never moved" {
	echo earlier >log
	run -1 sh -c "'$TOOL' record -e cpu-clock -o /dev/stderr true 2>>log"
	assert_has "$(cat log)" $'earlier\nerror: cannot record to /dev/stderr'
	[ ! -e log.old ]
}
