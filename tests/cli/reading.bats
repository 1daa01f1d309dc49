#!/usr/bin/env bats
# How script and report read a recording: forms, order, damage, and files of earlier releases.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

KEPT=$ROOT/tests/data/recordings

two_events() {
	cat <<-'END'
		event 1 0 - cpu-clock
		event 1 2 - page-faults
		comm 1 7 7 app
		sample 3000 0 7 7 30 0x30
		sample 1000 1 7 7 10 0x10
		round
		record 200 24
		record 60 40
		sample 2000 0 7 7 20 0x20
		sample 4000 1 7 7 40 0x40
		round
	END
}

IN_ORDER='10 page-faults:
20 cpu-clock:
30 cpu-clock:
40 page-faults:'

@test "reading: recordings of earlier releases still open" {
	for file in "$KEPT"/*/*.data; do
		"$TOOL" script -G --ns -F comm,tid,time,event,period,ip,trace -i "$file" >got.txt
		diff got.txt "${file%.data}.txt"
		"$TOOL" report -i "$file" | grep -q '%'
	done
	assert_has "$("$TOOL" script -F ip -i "$KEPT/0.1/stacks.data" | xargs)" "1040 1039 105b"
	run -0 "$TOOL" script -i "$KEPT/0.1/bpf.data"
	assert_has "$output" 'BPF output: 0000: 48 65 6c 6c 6f 20 66 72  Hello fr'
	assert_has "$output" 'BPF string: "Hello from BPF!"'
}

@test "reading: those of 0.2 keep their names, waits and gaps" {
	folded() { "$TOOL" report -q --folded -i "$KEPT/0.2/$1.data" 2>&1; }

	assert_has "$(folded stacks)" "tiny;_start;run;touch 3"
	assert_has "$(folded pipe)" "tiny;_start;run;touch 3"
	assert_has "$(folded jit)" "jit;compiled 1"
	assert_has "$(folded killed)" "never finished"
	assert_has "$(folded waits)" ";hrtimer_nanosleep;[sleeping] 300320626"
}

@test "reading: both forms, any attr size and unknown records, from a file or a pipe" {
	for form in 'file 64' 'file 112' 'file 256' 'pipe 64' 'pipe 256'; do
		# shellcheck disable=SC2086 # two arguments
		two_events | make_up $form
		assert_equal "$(squeezed "$TOOL" script -F period,event)" "$IN_ORDER"
		assert_equal "$(squeezed "$TOOL" script -F period,event -i - < <(cat perf.data))" \
			"$IN_ORDER"
	done
	mv perf.data other.data
	assert_equal "$(squeezed "$TOOL" script -F period,event < <(cat other.data))" "$IN_ORDER"
}

@test "reading: a piped recording beats an old perf.data, and no other pipe does" {
	printf '%s\n' 'event 1 0 - clock' 'sample 1 0 7 7 5 1' | make_up pipe
	mv perf.data new.data
	printf '%s\n' 'event 1 0 - clock' 'sample 1 0 7 7 9 1' | make_up
	mkfifo pipe
	exec 8<>pipe
	cat new.data >&8
	exec 9<pipe 8>&-
	assert_equal "$(squeezed "$TOOL" script -F period <&9)" 5
	assert_equal "$(squeezed "$TOOL" script -F period <&9)" 9
	exec 8<>pipe
	echo "a line for the loop" >&8
	assert_equal "$(squeezed "$TOOL" script -F period <&8)" 9
	assert_equal "$(head -1 <&8)" "a line for the loop"
	assert_equal "$(squeezed "$TOOL" script -F period <&8 2>messages)" 9
	assert_has "$(cat messages)" "standard input is silent"
}

@test "reading: --header and --header-only, in both commands and both forms" {
	header=$'# ========\n# event : name = clock\n# ========\n#'
	for form in file pipe; do
		printf '%s\n' 'event 1 0 - clock' 'sample 1 0 7 7 5 1' | make_up $form
		for command in script report; do
			assert_equal "$("$TOOL" $command --header-only)" "$header"
			assert_equal "$("$TOOL" $command --header)" "$header"$'\n'"$("$TOOL" $command)"
		done
	done
}

@test "reading: an overwritten ring is sorted whole, and a broken round is reported" {
	late() {
		printf '%s\n' "event 1 0 $1 clock" 'sample 9 0 7 7 9 1' round round 'sample 1 0 7 7 1 1' |
			"$PROGRAMS/make_recording" pipe | squeezed "$TOOL" script -i - -F period
	}
	run -0 late b
	assert_equal "$output" $'1\n9'
	run -0 late -
	assert_has "$output" "written too late to be put in time order"
}

@test "reading: a live pipe shows its samples before it ends" {
	printf '%s\n' 'event 1 0 - clock' 'sample 1 0 7 7 5 1' round round | make_up pipe
	mkfifo samples seen
	{ cat perf.data && read -r -t 60 <>seen; } | "$TOOL" script -i - -F period >samples 3>&- &
	read -r -t 50 period <samples
	echo >seen
	wait $!
	assert_equal "$period" 5
}

@test "reading: a file that is cut anywhere gives its whole samples or an error" {
	two_events | make_up
	mv perf.data whole.data
	start=$(od -An -tu8 -j40 -N8 whole.data)
	seen=0
	for ((size = 0; size < $(stat -c %s whole.data); size += 37)); do
		head -c "$size" whole.data >perf.data
		status=0
		"$TOOL" script -F period >out.txt 2>err.txt || status=$?
		assert_equal "$status" $((size < start))
		assert_has "$(<err.txt)" "$( ((status)) && echo error: || echo 'was cut short')"
		mapfile -t samples <out.txt
		[ ${#samples[@]} -ge "$seen" ]
		seen=${#samples[@]}
	done
	assert_equal "$seen" 4
}

@test "reading: a file of ours keeps its names and formats when it is cut" {
	head -c -700 "$KEPT/0.1/overwrite.data" >perf.data
	run -0 "$TOOL" script -F event,ip,sym
	assert_has "$output" "syscalls:sys_enter_getppid:"
	assert_has "$output" "was cut short"
	assert_lacks "$output" "lacks the format"
}

@test "reading: a killed perf leaves the size 0, and its events get generic names" {
	two_events | make_up
	head -c $(($(od -An -tu8 -j40 -N8 perf.data) + $(od -An -tu8 -j48 -N8 perf.data))) perf.data >killed
	patch_bytes killed 48 00 00 00 00
	run -0 --separate-stderr squeezed "$TOOL" script -F period,event -i killed
	assert_equal "$output" "$IN_ORDER"
	assert_has "$stderr" "killed is incomplete: it was never finished"
}

@test "reading: damage is an error with its offset, after the samples before it" {
	printf '%s\n' 'event 1 0 - a' 'event 1 1 - b' 'sample 1 0 7 7 5 1' 'sample 2 0 7 7 6 1' | make_up
	second=$(($(od -An -tu8 -j40 -N8 perf.data) + 56))
	damaged() {
		cp perf.data bad.data
		patch_bytes bad.data "${@:3}"
		run -1 --separate-stderr "$TOOL" script -F period -i bad.data
		assert_has "$stderr" "bad.data is damaged at offset $1 "
		assert_has "$stderr" "$2"
	}
	damaged $second "smaller than its own header" $((second + 6)) 00 00
	assert_equal "${output// /}" 5
	damaged $second "runs past the end" $((second + 6)) ff 00
	damaged $second "none of the events" $((second + 8)) 63
	damaged 8 "size of the header" 8 11
	damaged 16 "size of an event" 16 00
	damaged 24 "table of events" 30 01
	damaged 40 "records lie outside" 46 01

	cp "$KEPT/0.1/compressed.data" perf.data
	frame=$(offset_of $'\x28\xb5\x2f\xfd' perf.data)
	damaged $((frame - 8)) "cannot be inflated" "$frame" 00
	formats=$(offset_of $'\x17\x08Dtracing' perf.data)
	damaged "$formats" "tracepoint formats" $((formats + 21)) 00
}

@test "reading: what is no recording is named for what it is" {
	run -1 "$TOOL" script </dev/null
	assert_has "$output" "cannot read perf.data: No such file"
	: >perf.data
	run -1 "$TOOL" report
	assert_has "$output" "perf.data is empty"
	run -1 "$TOOL" script -i "$TOOL"
	assert_has "$output" "is not a recording"
	run -1 "$TOOL" script -i .
	assert_has "$output" "Is a directory"
	printf '2ELIFREP\0\0\0\0\0\0\0h' >perf.data
	run -1 "$TOOL" script
	assert_has "$output" "other byte order"
}

@test "reading: a print format that libtraceevent cannot take gives name=value" {
	for broken in 'REC->id/ REC->args[0]' 'nope(id,REC->args[0])' '(((((((((((((((((((((' ; do
		cp "$KEPT/0.1/compressed.data" perf.data
		printf %s "$broken" | dd of=perf.data bs=1 conv=notrunc status=none \
			seek="$(offset_of 'REC->id, REC->args[0]' perf.data)"
		run -0 "$TOOL" script -F trace
		assert_equal "${lines[1]}" "id=110 args=[0,0,0,0,0,0]"
	done
}

@test "reading: lost records are counted, and shown where they were lost" {
	printf '%s\n' 'event 1 0 - clock' 'sample 1000 0 7 7 1 1' 'lost 2000 40' 'lost 3000 2' | make_up
	run -0 --separate-stderr squeezed "$TOOL" script --show-lost-events -F time
	assert_equal "${lines[1]}" "0.000002: PERF_RECORD_LOST lost 40"
	assert_has "$stderr" "lost 42 records"
	run -0 "$TOOL" report
	assert_has "$output" "# Lost records: 42"
}

@test "reading: a long read shows progress on a terminal, and only there" {
	printf '%s\n' 'event 1 0 - clock' 'repeat 9000 1 sample 1 0 7 7 1 1' | make_up pipe
	# More than a pipe holds comes first, so that the pause starts after the reader has.
	slowly="(head -c 400000 perf.data; sleep 0.7; tail -c +400001 perf.data) | '$TOOL' report -i -"
	run -0 script -qec "$slowly" /dev/null </dev/null
	assert_has "$output" $'reading: 0 MiB'
	run -0 bash -c "$slowly"
	assert_lacks "$output" reading
}
