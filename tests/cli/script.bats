#!/usr/bin/env bats
# What script prints, and how addresses get their names, on made-up recordings.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

export FUNCTIONS=$'one\ntwo\nthree'
TEXT=0xffffffff81000000

three_samples() {
	make_up_jit <<-'END'
		event 1 0 g cpu-clock
		event 0 0 - cycles:u
		comm 0 7 8 helper
		sample 1000000000 0 7 7 250 0x1010 0x2020 0x3030
		sample 2000000500 1 7 8 99 0x2004
		sample 123456000001000 0 7 7 250 0x3000 0x900000
	END
}

@test "script: the layout is perf's, with any set of fields" {
	need_program perf
	# perf enters the mount namespace of a live process with the recorded pid, so it must be ours.
	make_up <<-END
		event 1 0 g cpu-clock
		event 0 0 - cycles:u
		event 4 1 l cpu/event=1/
		event 1 10 r output
		comm 0 $$ $$ an app
		mmap 0 $$ 0x1000 0x9000 0 $PROGRAMS/known_stacks
		sample 1000000000 0 $$ $$ 250 0x2300 0x2340 0x900000
		sample 2000000500 1 $$ 1234567 99 0x2304
		sample 3000000000 2 $$ $$ 5 0x2300 0x2340 0x2380
		sample 123456000001000 3 $$ $$ 1 0x2300 some text\\x00
	END
	for options in '' -G --ns --reltime --deltatime -F+pid -F-dso,-period '-F comm,tid,pid,cpu' \
		'-F ip,sym' '-F time,misc,event' '-F sw:comm -F hw:tid' --tid=$$ \
		'--time 1.5,3.5'; do
		# shellcheck disable=SC2086 # several options
		diff <(perf script $options -i perf.data | as_any_perf) <("$TOOL" script $options | as_any_perf)
	done
}

@test "script: samples are selected by thread, function, file, CPU and time" {
	three_samples
	selected() {
		assert_equal "$(squeezed "$TOOL" script --symfs . -G -F ip "${@:2}" | xargs)" "$1"
	}
	selected 2004 --comms 'nobody, helper'
	selected '1010 3000' --tid 7
	selected '1010 2004 3000' --pid 7 -C 0-1 --dsos perf-7.map
	selected '2004 3000' -S two,three
	selected '' -C 0
	selected 2004 --time 2.0000005,3
	selected '1010 2004' --time ,2.1
}

@test "script: bad options are refused by name" {
	three_samples
	refused() {
		run "-$1" "$TOOL" script "${@:3}"
		assert_has "$output" "$2"
	}
	refused 2 "perf's --itrace" --itrace=i0
	refused 2 "perf's -D" -D
	refused 2 "perf's field 'srccode'" -F ip,srccode
	refused 2 "period" -F perod
	refused 2 "but not both" -F ip,+sym
	refused 2 "not 'soft'" -F soft:ip
	refused 2 "does not go with --json" --json -F ip
	refused 2 "not '3,2'" --time 3,2
	refused 2 "-i names the recording" perf.data
	refused 1 "record with -d" -F addr
	refused 1 "--kallsyms: cannot read nowhere" --kallsyms nowhere
	run -1 bash -c "'$TOOL' script >/dev/full"
	assert_has "$output" "No space left"
}

@test "script: JSON has one object a sample, with its stack and payload" {
	three_samples
	"$TOOL" script --symfs . --json >out.json
	assert_equal "$(wc -l <out.json)" 3
	assert_equal "$(jq -c '[.event, .comm, .pid, .tid, .cpu, .period, .ip, .sym, .symoff]' out.json)" \
		'["cpu-clock","app",7,7,1,250,"0x1010","one",16]
["cycles:u","helper",7,8,1,99,"0x2004","two",4]
["cpu-clock","app",7,7,1,250,"0x3000","three",0]'
	assert_equal "$(jq -sc 'map([.stack[]?.sym])' out.json)" '[["one","two","three"],[],["three",null]]'
	assert_has "$(<out.json)" '"time":123456.000001000,'

	"$TOOL" script --json -i "$ROOT/tests/data/recordings/0.1/compressed.data" >out.json
	assert_equal "$(jq -sc '[.[0].fields.filename, .[1].fields]' out.json)" \
		'["/tmp/bin/tiny",{"id":110,"args":[0,0,0,0,0,0]}]'
	"$TOOL" script --json -i "$ROOT/tests/data/recordings/0.1/bpf.data" >out.json
	assert_equal "$(jq -sc '.[0] | [.text, .raw[:10]]' out.json)" '["Hello from BPF!","48656c6c6f"]'
}

@test "script: names of any bytes stay text" {
	FUNCTIONS='a\x1b[2J"\xff\xc2\x9b' make_up_jit <<-'END'
		event 1 10 r e\x07
		comm 1 7 7 x\x0ay\xfe
		sample 2 0 7 7 1 0x1000 \x1b[31m\x00
	END
	run -0 "$TOOL" script --symfs . --header
	assert_has "$output" 'a\x1b[2J"\xff'
	run -1 env LC_ALL=C grep '[^ -~]' <<<"$output"
	"$TOOL" script --symfs . --json >out.json
	iconv -f UTF-8 -t UTF-8 out.json >/dev/null
	assert_equal "$(wc -l <out.json)" 1
	assert_equal "$(jq -ac '[.comm, .sym[:7]]' out.json)" '["x\ny\ufffd","a\u001b[2J\"\ufffd"]'
}

@test "script: a JIT map may be untidy, and its later lines win" {
	printf '%s\n' 'event 1 0 - clock' 'repeat 1 0 sample 1 0 7 7 1 0x1004' 'sample 2 0 7 7 1 0x2084' \
		'sample 3 0 7 7 1 0x3004' 'sample 4 0 7 7 1 0x4004' | make_up_jit
	printf '\xef\xbb\xbf1000 10 first one\r\n\r\nnonsense\n2080 10 old\n0x2000  0X100 new\n3000 10 old\n3000 8 newer' \
		>tmp/perf-7.map
	assert_equal "$(squeezed "$TOOL" script --symfs . -F ip,sym)" \
		$'1004 first one\n2084 new\n3004 newer\n4004 [unknown]'
	rm tmp/perf-7.map
	mkfifo tmp/perf-7.map
	run -0 "$TOOL" script --symfs . -F ip,sym
	assert_has "$output" "1004 [unknown]"
}

@test "script: code without a name gets one warning for each cause" {
	printf '%s\n' 'event 1 0 - clock' 'mmap 0 7 0x200000 0x1000 0 /gone' 'mmap 0 7 0x300000 0x1000 0 /text' >lines
	for address in 0x1004 0x90000 0x90008 0x200000 0x200008 0x300000 0x400000 0x400008; do
		echo "sample 1 0 7 7 1 $address"
	done >>lines
	make_up_jit <lines
	echo words >text
	run -0 --separate-stderr "$TOOL" script --symfs . -F ip,sym
	for cause in 'has not listed it' 'No such file' 'is no ELF program' 'what was mapped'; do
		assert_has "$stderr" "$cause"
	done
	assert_equal "$(grep -c ^warning: <<<"$stderr") $(grep -c ^hint: <<<"$stderr")" "4 4"
}

@test "script: mappings follow fork, exec, overlap and the reuse of a pid" {
	make_up <<-'END'
		event 1 0 g clock
		exec 1 7 7 parent
		mmap 2 7 0x1000 0x3000 0 [first]
		fork 3 8 7 8
		fork 3 7 7 9
		mmap 4 7 0x2000 0x1000 0 [second]
		sample 5 0 7 9 1 0x1000 0x2000 0x3000
		sample 6 0 8 8 1 0x2000
		exec 7 8 8 child
		sample 8 0 8 8 1 0xffffffff81000000 0x2000
		sample 9 0 8 8 1 0x2000
		exit 10 7 1 7
		sample 11 0 7 7 1 0x2000
		fork 12 7 8 7
		sample 13 0 7 7 1 0x2000
	END
	assert_equal "$("$TOOL" report --folded | sort)" 'child;[first];[unknown] 1
child;[unknown] 2
parent;[first] 1
parent;[first];[second];[first] 1
parent;[second] 1'
}

kernel_samples() {
	make_up <<-END
		event 1 0 - clock
		$1
		mmap 0 -1 $TEXT ${2:-0x2000} $TEXT [kernel.kallsyms]_text
		mmap 0 -1 0xffffffffc0000000 0x9000 0 /lib/modules/some-driver.ko.xz
		ksymbol 1 0xffffffffc1000000 64 bpf_prog_mine
		sample 2 0 7 7 1 0xffffffff81001008
		sample 3 0 7 7 1 0xffffffffc0000018
		sample 4 0 7 7 1 0xffffffffc1000004
	END
}

@test "script: saved kernel symbols are moved to where the kernel was" {
	kernel_samples ''
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81001000 t right' 'ffffffff81002000 T _etext' \
		$'ffffffffc0000010 t driver_function\t[some_driver]' >kallsyms
	assert_equal "$(squeezed "$TOOL" script --kallsyms kallsyms -F ip,sym,symoff | cut -d' ' -f2)" \
		$'right+0x8\ndriver_function+0x8\nbpf_prog_mine+0x4'

	# From another boot, the kernel can be placed, but not its modules.
	sed -i 's/^ffffffff81/ffffffff9a/' kallsyms
	run -0 --separate-stderr squeezed "$TOOL" script --kallsyms kallsyms -F ip,sym,symoff
	assert_equal "$(cut -d' ' -f2 <<<"$output")" $'right+0x8\n[unknown]\nbpf_prog_mine+0x4'
	assert_has "$stderr" "no symbols for the module [some_driver]"

	sed -i 's/^[0-9a-f]*/0000000000000000/' kallsyms
	run -0 "$TOOL" script --kallsyms kallsyms
	assert_has "$output" "gives no address for _text"
}

@test "script: another kernel gets no names from the running one" {
	for difference in 'build-id 0123456789012345678901234567890123456789 [kernel.kallsyms]' \
		'feature 4 2.6.32' ''; do
		kernel_samples "$difference"
		run -0 --separate-stderr squeezed "$TOOL" script -F ip,sym,dso
		assert_equal "${lines[0]}" "ffffffff81001008 [unknown] ([kernel.kallsyms])"
		assert_has "$stderr" "no kernel symbols"
	done
	kernel_samples 'build-id 0123456789012345678901234567890123456789 [kernel.kallsyms]'
	run -0 "$TOOL" script --vmlinux "$PROGRAMS/known_stacks"
	assert_has "$output" "is not the kernel that was recorded"
}
