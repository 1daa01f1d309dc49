#!/usr/bin/env bats
# report --mem-mode, and the sort keys that take their values from made-up samples.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

# Latencies of 37, 37, 37, 256, 256 and none, whose periods would give other shares.
loads() {
	make_up <<-END
		event 4 0x1cd - loads
		holds 0x1ea8008
		event 1 0 - cpu-clock
		comm 0 $$ $$ app
		timed 1 1 0x2002 $$ $$ $(($$ << 32 | $$)) 0x20000 0x10000 0 //anon
		timed 1 1 0x2002 $$ $$ $(($$ << 32 | $$)) 0x40000 0x10000 0 [stack]
		timed 1 19 0 $$ $$ 55 /my/group
		sample 2 1 $$ $$ 5 0x2300
		tail 0x3000200000025 0x68100142 0x500000026 0xabc000 55 4096 0x200000
		repeat 2 1 sample 2 0 $$ $$ 10 0x2300 0x20040
		sample 4 0 $$ $$ 10 0x2300 0x20048
		tail 0x400000100 0x92802082 0xff 0xdef000 56 0x200000 4096
		repeat 2 1 sample 5 0 $$ $$ 1 0x2300 0x40048
		tail 0 0x5080022 1 0 55 0 0
		sample 7 0 $$ $$ 100 0x2300 0x999999
	END
}

# The rows of the first table, without perf's empty columns of IPC.
first_rows() {
	"$@" 2>/dev/null | awk '/^# Samples/ { tables++ } tables == 1 && /^ +[0-9.]+%/ { sub(/[- ]*$/, ""); $1 = $1; print }'
}

@test "report: the shares of a sample's keys are perf's, by latency and by period" {
	need_program perf
	loads
	for options in '--mem-mode -n -s local_weight,mem,snoop,tlb,locked,blocked,local_ins_lat' \
		'--mem-mode -s weight,ins_lat' '--mem-mode -s symbol_daddr,dso_daddr' \
		'--mem-mode -s data_page_size,comm' '-s transaction,cgroup,code_page_size'; do
		# shellcheck disable=SC2086 # several options
		first_rows "$TOOL" report $options | sort >ours
		[ -s ours ]
		# shellcheck disable=SC2086
		diff <(first_rows perf report -i perf.data --stdio $options | sort) ours
	done
}

@test "report: --mem-mode weighs by latency, and shows the columns that each event has" {
	loads
	run -0 squeezed "$TOOL" report --mem-mode
	assert_has "$output" '# Total weight: 624'
	assert_has "$output" '82.05% 256 Remote RAM (1 hop) miss [.] [unknown] [unknown] [.] 0x0000000000040048 [stack] HitM Walker miss Yes N/A 4'
	assert_has "$output" $'# Self Symbol Shared Object\n100.00% [.] [unknown] [unknown]'
	assert_equal "$(first_rows "$TOOL" report --mem-mode -s variable,dcacheline,phys_daddr,p_stage_cyc)" \
		'82.05% [stack] 0x0000000000040040 0x0000000000def000 0
17.79% [anon] 0x0000000000020040 0x0000000000abc000 9
0.16% [unknown] 0x0000000000999980 0x0000000000000000 0'
	assert_equal "$("$TOOL" report --mem-mode --folded 2>/dev/null)" 'app;[unknown] 624'
}

@test "report: a key that the samples lack, or that does not exist, is refused" {
	printf '%s\n' 'event 1 0 - cpu-clock' 'sample 1 0 7 7 1 0x10' | make_up
	run -1 "$TOOL" report --mem-mode
	assert_has "$output" 'record with -d'
	run -1 "$TOOL" report -s sym,local_weight
	assert_has "$output" 'record with -W'
	run -2 "$TOOL" report --mem-mode --pprof out
	run -2 "$TOOL" report -s snop
	assert_has "$output" "no key or field named 'snop'"
	assert_has "$output" "'snoop'"
	run -2 "$TOOL" report -s "$(echo f{1..17} | tr ' ' ,)"
	assert_has "$output" 'at most 16 keys'
	echo 'event 1 0 - cpu-clock' | make_up pipe
	run -2 "$TOOL" report -s snop
}
