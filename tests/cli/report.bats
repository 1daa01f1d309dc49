#!/usr/bin/env bats
# What report makes of made-up recordings, whose right shares are known.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

export FUNCTIONS=$'main\nwalk\nleaf'

# main calls walk, which calls itself and leaf.
stacks() {
	make_up_jit <<-'END'
		event 1 0 g cpu-clock
		event 1 2 g page-faults
		event 1 9 - dummy
		comm 0 7 8 helper
		repeat 2 1 sample 1 0 7 7 250 0x3010 0x2010 0x2010 0x1010
		sample 5 0 7 7 300 0x2010 0x1010
		sample 6 0 7 8 200 0x3010
		sample 7 1 7 7 9 0x1010
	END
}

report() {
	squeezed "$TOOL" report --symfs . "$@"
}

rows() {
	report "$@" | grep -v '^#'
}

@test "report: self and total shares of each event, by period, with recursion counted once" {
	stacks
	assert_equal "$(report -n)" "# Samples: 4 of event 'cpu-clock'
# Event count (approx.): 1000
#
# Total Self Samples Command Shared Object Symbol
80.00% 30.00% 1 app perf-7.map [.] walk
80.00% 0.00% 0 app perf-7.map [.] main
50.00% 50.00% 2 app perf-7.map [.] leaf
20.00% 20.00% 1 helper perf-7.map [.] leaf
# Samples: 1 of event 'page-faults'
# Event count (approx.): 9
#
# Total Self Samples Command Shared Object Symbol
100.00% 100.00% 1 app perf-7.map [.] main"
}

@test "report: --sort, --no-children, limits and sample selection" {
	stacks
	clock=(--event cpu-clock)
	assert_equal "$(rows "${clock[@]}" --sort 'Symbol' --no-children --show-total-period)" \
		$'70.00% 700 [.] leaf\n30.00% 300 [.] walk'
	assert_equal "$(rows --stdio -g none --sort overhead,symbol)" "$(rows --sort symbol)"
	assert_equal "$(rows "${clock[@]}" -s dso)" '100.00% 100.00% perf-7.map'
	assert_equal "$(rows "${clock[@]}" -s 'pid, cpu')" \
		$'80.00% 80.00% 7:app 001\n20.00% 20.00% 8:helper 001'
	assert_equal "$(rows "${clock[@]}" -s comm --percent-limit 21)" '80.00% 80.00% app'
	assert_equal "$(rows "${clock[@]}" -s comm -c helper)" '20.00% 20.00% helper'
	assert_equal "$(rows "${clock[@]}" -s comm --time 0.000000006,)" '100.00% 100.00% helper'
}

@test "report: bad options are refused by name, and the recording is never written over" {
	stacks
	refused() {
		run "-$1" "$TOOL" report "${@:3}"
		assert_has "$output" "$2"
	}
	refused 2 "named 'sorcery'" --sort comm,sorcery
	refused 2 "perf's -p (--parent)" --parent
	refused 2 "--header is for the table" --folded --header
	refused 2 "one at a time" --folded --pprof out
	refused 2 "--sort is for the table" --folded --sort dso
	refused 2 "not 'nan'" --percent-limit nan
	refused 2 "page-faults" --event page-fault
	refused 2 "the recording itself" --flamegraph ./perf.data
	refused 1 "No space left" --pprof /dev/full
	refused 1 "no samples" --flamegraph out.svg --pid 1
	[ ! -e out.svg ]
	echo earlier >log
	"$TOOL" report --flamegraph /dev/stdout >>log
	assert_equal "$(head -2 log | cut -c1-5)" $'earli\n<?xml'
}

@test "report: folded stacks hold one event" {
	stacks
	run -0 --separate-stderr report --folded
	assert_equal "$output" $'app;main;walk 300\napp;main;walk;walk;leaf 500\nhelper;leaf 200'
	assert_has "$stderr" "shows only cpu-clock"
	assert_equal "$(report --folded -n --event page-faults)" 'app;main 1'
}

@test "report: --merge-threads adds up the stacks of all threads" {
	make_up_jit <<-'END'
		event 1 0 g cpu-clock
		comm 0 7 8 helper
		sample 1 0 7 7 300 0x2010 0x1010
		sample 2 0 7 8 100 0x2010 0x1010
		sample 3 0 7 8 100 0x3010
	END
	assert_equal "$(report --folded --merge-threads)" $'leaf 100\nmain;walk 400'
	run -0 report --flamegraph - --merge-threads
	assert_has "$output" '<title>main (2 samples, 80.00%)</title><rect x="20.0000%" y="18" '
	assert_equal "$(grep -c '<title>' <<<"$output")" 4
	run -2 report --merge-threads
	assert_has "$output" "--sort dso,symbol"
}

@test "report: samples that a BPF program sent count, though their period is 0" {
	run -0 "$TOOL" report -s comm --event out -i "$ROOT/tests/data/recordings/0.1/bpf.data"
	assert_has "$output" "100.00%  tiny"
}

# counts EXPECTED 'TYPE CONFIG NAME' 'TYPE CONFIG NAME' [LINE...]
counts() {
	local type config name

	{
		for event in "$2" "$3"; do
			read -r type config name <<<"$event"
			echo "event $type $config - $name"
		done
		printf '%s\n' 'sample 1 0 7 7 30 1' 'sample 2 1 7 7 10 1' "${@:4}"
	} | make_up
	assert_equal "$("$TOOL" report | sed -n 's/^# Samples: //p' | paste -sd '|')" "$1"
}

@test "report: the parts of a hybrid event count as one" {
	pmus=('pmu 4 cpu_core' 'pmu 10 cpu_atom')
	counts "2 of event 'cycles' on cpu_core and cpu_atom" \
		'0 0x400000000 cycles' '0 0xa00000000 cycles' "${pmus[@]}"
	assert_has "$(report)" "(approx.): 40"
	counts "2 of event 'cycles:P'" '0 0x400000000 cpu_core/cycles/P' '0 0xa00000000 cpu_atom/cycles/P'
	counts "2 of event 'cycles:u'" '0 0x400000000 cpu_core/cycles:u/' '0 0xa00000000 cpu_atom/cycles:u/'
	counts "2 of event 'br_misp.all'" '4 0xc5 cpu_core/br_misp.all/' '10 0xc6 cpu_atom/br_misp.all/'
	counts "2 of event 'br_misp.all'" '4 0xc5 br_misp.all' '10 0xc6 br_misp.all'
}

@test "report: raw codes, and events that only share a name, stay apart" {
	apart() {
		counts "1 of event '${1#* * }'|1 of event '${2#* * }'" "$@"
	}
	apart '4 0x1a r1a:u' '10 0x1a r1a:u'
	apart '4 0x1a cpu_core/r1a/' '10 0x1a cpu_atom/r1a/'
	apart '4 0x3c cpu_core/event=0x3c/' '10 0x3c cpu_atom/event=0x3c/'
	apart '4 0x3c cpu/edge,event=0x3c/' '10 0x3c cpu/edge,event=0x3c/'
	apart '4 0x8000 cpu_core/topdown-retiring/' '10 0xc2 cpu_atom/topdown-retiring/'
	apart '4 1 mine' '10 1 mine' 'feature 11 record -e cpu/event=1,name=mine/'
	apart '0 0x400000000 mine' '0 0xa00000001 mine'
	apart '0 0x400000000 cpu_core/cycles/u' '0 0xa00000000 cpu_atom/cycles/k'
	apart '0 0 cycles' '0 0 cycles'
	apart '1 0 mine' '1 2 mine'
	apart '1 0 mine' '0 0 mine'
	counts "1 of event 'reads' on uncore_imc_0|1 of event 'reads' on nvme" \
		'12 1 reads' '13 1 reads' 'pmu 12 uncore_imc_0' 'pmu 13 nvme'
}

@test "report adds up the boxes that stat adds up, whatever form their numbers take" {
	counts "2 of event 'reads' on smmuv3_pmcg_ff88840 and smmuv3_pmcg_ff8c840" \
		'12 1 reads' '13 1 reads' 'pmu 12 smmuv3_pmcg_ff88840' 'pmu 13 smmuv3_pmcg_ff8c840'
	counts "2 of event 'reads' on hisi_sccl1_l3c0 and hisi_sccl3_l3c1" \
		'12 1 reads' '13 1 reads' 'pmu 12 hisi_sccl1_l3c0' 'pmu 13 hisi_sccl3_l3c1'
}

@test "report aligns its columns by the width of characters" {
	make_up_jit <<-'END'
		event 1 0 - cpu-clock
		comm 0 7 8 日本語日本
		sample 1 0 7 7 3 0x1010
		sample 2 0 7 8 1 0x1010
	END
	run -0 "$TOOL" report --symfs . -s comm,sym
	assert_has "$output" "  app         [.] main"
	assert_has "$output" "  日本語日本  [.] main"
}

hostile_names() {
	FUNCTIONS='</title><script>alert(1)</script>]]>&amp;"\n[u8; 4]\x1b[2J\xff\xef\xbf\xbf' make_up_jit <<-'END'
		event 1 0 g <b>\x07
		comm 1 7 7 a;b\x0ac 9
		sample 2 0 7 7 1 0x2010 0x1010
	END
}

@test "report: names of any bytes stay text in the table and in folded stacks" {
	hostile_names
	run -0 --separate-stderr report --folded
	assert_equal "${#lines[@]}" 1
	assert_equal "${output//[^;]/}" ';;'
	run -1 env LC_ALL=C grep '[[:cntrl:]]' <<<"$output$(report)"
}

@test "report: the flame graph is well-formed, self-contained and to scale" {
	need_program xmllint
	stacks
	report --flamegraph out.svg
	box() {
		xmllint --xpath "string(//*[*[1][starts-with(., '$1')]]/*[2]/@$2)" out.svg
	}
	assert_equal "$(box 'all (4 samples, 100.00%)' width)" 100.0000%
	assert_equal "$(box 'leaf (2 samples, 50.00%)' width)" 50.0000%
	assert_equal "$(box 'helper (1 sample, 20.00%)' x)" 80.0000%
	# The root is in the first row, and callees follow.
	assert_equal "$(box 'all (' y) $(box 'helper (' y) $(box 'leaf (1 ' y)" '0 18 36'
	run -1 grep -E 'href|src=|url\(|@import' out.svg

	hostile_names
	report --flamegraph out.svg
	assert_equal "$(xmllint --xpath "count(//*[local-name() = 'script' or local-name() = 'b'])" out.svg)" 1
	assert_equal "$(box '</title><script>alert(1)</script>]]>&amp;"' width)" 100.0000%
}

@test "report: the real pprof reads the profile" {
	need_program go
	stacks
	report --pprof out.pb.gz
	run -0 squeezed go tool pprof -top -unit=ns out.pb.gz
	assert_has "$output" "Type: cpu-clock"
	assert_has "$output" "700ns 70.00% 70.00% 700ns 70.00% leaf"
	assert_has "$output" "300ns 30.00% 100% 800ns 80.00% walk"
	run -0 squeezed go tool pprof -top -sample_index=page-faults out.pb.gz
	assert_has "$output" "9 100% 100% 9 100% main"
	run -0 squeezed go tool pprof -tags out.pb.gz
	assert_has "$output" "(20.00%): helper"
}

@test "report: a note gives the share of frame-pointer chains that run out of the code" {
	stacks
	run -0 --separate-stderr "$TOOL" report --symfs .
	assert_lacks "$stderr" "are broken"

	# Whole ones: with junk beyond main, with a last 0, and in JIT code that has no name.
	make_up_jit <<-'END'
		event 1 0 g cpu-clock
		sample 1 0 7 7 1 0x3010 0x2010 0x35 0x6f6c6c6548
		sample 2 0 7 7 1 0x3010 0x1010 0x6f6c6c6548
		sample 3 0 7 7 1 0x3010 0x2010 0
		sample 4 0 7 7 1 0x3010 0x9010
	END
	run -0 --separate-stderr "$TOOL" report --symfs .
	assert_has "$stderr" "(1 of 4) are broken by code that keeps no frame pointer: record with --call-graph unwind"
}
