#!/usr/bin/env bats
# What script shows beside a sample's place: branches, registers, data sources, and other records.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

export FUNCTIONS=$'one\ntwo\nthree'
EVERY_RECORD=(--show-{task,mmap,switch,namespace,cgroup,lost,bpf,text-poke}-events)

# Later perfs add a branch's speculation, and a space before its file.
same_as_perf() {
	diff <(perf script -i perf.data "$@" | sed -E 's|/- | |g; s| \(|(|g' | as_any_perf) \
		<("$TOOL" script "$@" | sed -E 's| \(|(|g' | as_any_perf)
}

@test "script: branches are perf's, by address and by name" {
	need_program perf
	local flags branches=()

	# Each prediction, a transaction, an abort, cycles, each type, and each extended type.
	for flags in 0 1 2 4 8 0xffff0 0x{1..9}00000 0x{a..e}00000 0x{0,4,8,c,10,14,18,1c}f00000; do
		branches+=("0x2300 0x900000 $flags")
	done
	make_up <<-END
		event 0 0 - cycles
		holds 0x800
		comm 0 $$ $$ app
		mmap 0 $$ 0x1000 0x9000 0 $PROGRAMS/known_stacks
		tail ${#branches[@]} ${branches[*]}
		sample 1 0 $$ $$ 1 0x2300
		tail 0
		sample 2 0 $$ $$ 1 0x2300
	END
	for fields in brstack brstacksym,dso +brstack,+brstacksym; do
		same_as_perf -F $fields
	done
}

@test "script: each end of a branch is looked up in its own space" {
	printf 'ffffffff81000000 T _text\nffffffff81000100 T entry\nffffffff81000200 T _etext\n' >kallsyms
	make_up_jit <<-END
		event 0 0 - cycles
		holds 0x800
		mmap 0 -1 0xffffffff81000000 0x200 0xffffffff81000000 [kernel.kallsyms]_text
		mmap 0 7 0x500000 0x1000 0x3000 /lib/gone
		tail 2 0x1010 0xffffffff81000104 0x41700051 0x500020 0x2000 0
		sample 1 0 7 7 1 0x1010
	END
	shown() { "$TOOL" script --symfs . --kallsyms kallsyms "$@" 2>/dev/null; }
	assert_equal "$(shown -F brstacksym)" \
		'one+0x10/entry+0x4/M/-/-/5/SYSCALL/SPEC_WRONG_PATH [unknown]/two+0x0/-/-/-/0/ '
	assert_has "$(shown -F brstackoff,dso)" ' 0x3020(/lib/gone)/'
	assert_has "$(shown -F ip,dsoff)" 'perf-7.map+0x1010)'
	assert_equal "$(shown --json | jq -c '.brstack[] | (.from, .to) |= .sym')" \
		'{"from":"one","to":"entry","mispredicted":true,"cycles":5,"type":"SYSCALL","spec":"SPEC_WRONG_PATH","priv":"user"}
{"from":null,"to":"two"}'
}

@test "script: registers have the names of the machine that recorded" {
	registers() {
		make_up <<-END
			event 0 0 - cycles
			holds 0x41000 $2 1
			feature 6 $1
			tail 2 10 11 12  0
			sample 1 0 7 7 1 0x10
		END
		assert_equal "$(squeezed "$TOOL" script -F iregs,uregs)" "ABI:2 $3:0xa $4:0xb $5:0xc"
	}
	registers aarch64 0x160000000 x29 lr pc
	registers armv7l 0x8c00 r10 fp pc
	registers ppc64le 0x4000180000000 r31 nip sier3
	registers s390x 0x280008000 R15 FP15 PC
	registers riscv64 0x80040400 a0 s2 t6
	registers vax 7 reg0 reg1 reg2
	registers x86_64 0x8000000000800200 FLAGS R15 XMM15_hi
	assert_equal "$("$TOOL" script --json | jq -c '[.iregs, .uregs]')" \
		'[null,{"abi":2,"FLAGS":"0xa","R15":"0xb","XMM15_hi":"0xc"}]'
}

@test "script: a raw event's line has all of an access, as in perf" {
	need_program perf
	make_up <<-END
		event 4 0x1cd - loads
		holds 0x1ee9008 0x103 0x810003
		feature 6 x86_64
		comm 0 $$ $$ app
		timed 1 19 0 $$ $$ 55 /my/group
		tail 2 1 2 3  0x3000200000025 0x68100142 0x500000026  2 4 5 6 7  0xabc000 55 4096 0x200000
		sample 2 0 $$ $$ 1 0x2300 0x2340
		tail 0  0 0 0  0  0 56 0 0x40000000
		sample 3 0 $$ $$ 1 0x2300 0
	END
	same_as_perf -F addr,data_src,weight,ins_lat,ip,iregs,uregs,phys_addr,data_page_size,code_page_size
	assert_has "$(squeezed "$TOOL" script)" \
		'loads: 2340 68100142 |OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK N/A 37 2 2300 [unknown] ([unknown]) abc000 4K 2M'
	assert_equal "$(squeezed "$TOOL" script -F transaction,cgroup)" \
		$'TX SYNC CON :5 /my/group\nN/A unknown'
	assert_equal "$("$TOOL" script --json | jq -c '[.cgroup, .transaction, .mem.op, .mem.level]')" \
		$'["/my/group","TX SYNC CON :5","LOAD","L1 hit"]\n[null,"N/A","No","N/A"]'
}

@test "script: a data source is put into words" {
	source_is() {
		printf '%s\n' 'event 4 1 - e' 'holds 0x8000' "tail $1" 'sample 1 0 7 7 1 0x10' | make_up
		assert_equal "$("$TOOL" script --json 2>/dev/null | jq -r '.mem | join("|")')" "$2"
	}
	source_is 0x1e05080021 'N/A|N/A|N/A|N/A|N/A|N/A'
	# The level in both its forms, in the older alone, and as a number with its distance.
	source_is 0x11868100242 'LOAD|LFB/MAB hit|None|L1 or L2 hit|No|N/A'
	source_is 0x1e92802084 'STORE|Remote RAM (1 hop) miss|HitM|Walker miss|Yes|N/A'
	source_is 0x16ba00000048 'PFETCH|Remote node, same socket RAM hit|Peer|N/A|No|Data Addr'
}

other_records() {
	make_up "$@" <<-END
		event 0 0 - cycles
		comm 0 $$ $$ old
		exec 1000 $$ $$ app
		mmap 2000 $$ 0x1000 0x9000 0 /a
		timed 2500 1 0x2002 $$ $$ $(($$ << 32 | $$)) 0x20000 0x1000 0x3000 /data
		timed 3000 10 2 $$ $$ $(($$ << 32 | $$)) 0x20000 0x1000 0x3000 0x1000000fe 1234 5 0x200000005 /b
		timed 3500 10 0x4002 $$ $$ $(($$ << 32 | $$)) 0x30000 0x1000 0 0x403020100000014 6 5 0x100000003 /c
		fork 4000 4200001 $$ 4200001
		timed 7000 14 0x6000 $$ $$
		timed 5000 14 0 4200001 4200001
		timed 6000 14 0x2000 4200001 4200001
		timed 8000 15 0 $$ $$ 0x900000008
		timed 9000 15 0x6000 $$ $$ 0x900000008
		round
		timed 10000 16 0 $$ $$ $(($$ << 32 | $$)) 7 3 0xf0000001 3 2 3 3 3 4 3 5 3 6 3 7
		timed 11000 19 0 $$ $$ 55 /my/group
		ksymbol 12000 0xffffffffc1000000 100 bpf_prog_mine
		timed 13000 18 0 $$ $$ 0x2a00000001 0x807060504030201
		timed 14000 20 1 $$ $$ 0x10 0x403020100020012 5 6
		lost 15000 3
		sample 6500 0 $$ $$ 1 0x10
		exit 17000 4200001 $$ 4200001
	END
}

kinds_shown() {
	"$TOOL" script --json "$@" 2>/dev/null | jq -r '.record // "sample"' | xargs
}

@test "script: the other records are perf's, in time order" {
	need_program perf
	other_records
	same_as_perf "${EVERY_RECORD[@]}" -F comm,tid,cpu,misc,time
}

@test "script: each option shows its own records, in JSON too" {
	other_records pipe
	assert_equal "$(kinds_shown --show-task-events)" 'comm comm fork sample exit'
	assert_equal "$(kinds_shown --show-bpf-events --show-lost-events)" 'sample ksymbol bpf lost'
	assert_equal "$(kinds_shown --show-round-events --show-cgroup-events)" 'sample round cgroup'
	"$TOOL" script --json "${EVERY_RECORD[@]}" 2>/dev/null | jq -c 'del(.time, .cpu)' |
		sed "s/\"comm\":\"app\",\"pid\":$$,\"tid\":$$,//" >all
	for wanted in '{"record":"switch","out":true,"preempted":true,"next_pid":8,"next_tid":9}' \
		"\"pid\":4200001,\"tid\":4200001,\"ppid\":$$,\"ptid\":$$}" \
		'"start":"0x20000","length":4096,"offset":"0x3000","prot":"r-xp","path":"/b","major":254,' \
		'"prot":"rw-s","path":"/c","build_id":"0102030406000000000000000500000000000000"}' \
		'[{"name":"net","device":3,"inode":4026531841},' '"id":42,"tag":"0102030405060708"}' \
		'"old":"010203040500000000000000060000000000","new":"0000"}'; do
		assert_has "$(<all)" "$wanted"
	done
}

@test "script: the other records are selected by task, time and CPU" {
	other_records
	assert_equal "$(kinds_shown "${EVERY_RECORD[@]}" --tid 4200001)" 'fork switch switch lost exit'
	assert_equal "$(kinds_shown --show-task-events --pid $$)" 'comm comm fork sample'
	assert_equal "$(kinds_shown --show-task-events -c old)" comm
	assert_equal "$(kinds_shown "${EVERY_RECORD[@]}" --time 0.000006,0.000007)" 'switch sample switch'
	assert_equal "$(kinds_shown "${EVERY_RECORD[@]}" -C 0)" ''
	assert_equal "$(squeezed "$TOOL" script --show-task-events --reltime -F time 2>/dev/null | cut -c1-8 | xargs)" \
		'0.000000 0.000000 0.000003 0.000005 0.000016'
}

@test "script: a record's names stay text, and a short or absent record is said to be so" {
	make_up <<-'END'
		event 0 0 - cycles
		comm 1 7 7 a\x1b[2J
		mmap 2 7 0x1000 0x1000 0 /b\x0ac
		timed 3 16 0 7 7 0x700000007 0x1000000000000000
	END
	run -0 --separate-stderr "$TOOL" script "${EVERY_RECORD[@]}" -F tid
	assert_has "${lines[0]}" 'PERF_RECORD_COMM: a\x1b[2J:7/7'
	assert_equal "${#lines[@]}" 2
	assert_has "$stderr" 'PERF_RECORD_NAMESPACES is shorter than its fields'
	assert_has "$stderr" 'record --switch-events adds them'
}
