#!/usr/bin/env bats
# stat's metrics under the kernel's real drivers, against the known rates and perf's -M.
# shellcheck disable=SC2317 # in_some_run calls what it is given

load ../../support/common
load ../../support/manual
load ../../support/stat
load pmu

VENDOR=$BUILD/vm/vendor-tables
WATCHDOG=/proc/sys/kernel/nmi_watchdog

need_vendor_tables() {
	[ -f "$VENDOR" ] || skip "needs ../shared"
}

teardown() {
	[ -z "${watchdog:-}" ] || echo "$watchdog" >"$WATCHDOG"
}

set_watchdog() {
	watchdog=${watchdog:-$(<"$WATCHDOG")}
	echo "$1" >"$WATCHDOG"
}

# shows NAME=VALUE... -- OPTION...: these metrics of the big cores are within 1% of these values.
shows() {
	local wanted=()
	while [ "$1" != -- ]; do
		wanted+=("$1")
		shift
	done
	"$TOOL" stat -j -o rows "${@:2}" && jq -se '
		(map(select(."metric-name" and .pmu != "cpu_atom") | {(."metric-name"): ."metric-value"}) | add) as $got |
		$got, ($ARGS.positional | all(split("=") | $got[.[0]] / (.[1] | tonumber) - 1 | fabs < 0.01))' \
		rows --args "${wanted[@]}"
}

# bats test_tags=on:icelake, on:sapphirerapids, on:alderlake
@test "a plain stat shows level 1 of TopDown with no tables, and nothing takes turns" {
	set_watchdog 1
	in_some_run shows tma_retiring=40 tma_bad_speculation=10.2 tma_frontend_bound=20 tma_backend_bound=29.8 -- \
		"$SPIN" 50 0 1 2>said
	assert_equal "$(<said)" ""
	# Beside the watchdog, a small core has one counter too few.
	assert_equal "$(jq -sc '[(map(."pcnt-running") | min), any(.pmu == "cpu_atom")]' rows)" "[100,false]"
}

# bats test_tags=on:alderlake
@test "each core type has its own TopDown" {
	set_watchdog 0
	run -0 "$TOOL" stat "$SPIN" 50 0 1
	assert_equal "$(grep -oE '\[cpu_[a-z]+\]' <<<"$output" | uniq -c | xargs)" "4 [cpu_atom] 4 [cpu_core]"
	assert_lacks "$output" "%)"
	assert_lacks "$output" topdown-
}

# bats test_tags=on:zen4, on:skylake, on:icelake-cloud
@test "a plain stat leaves TopDown out where it does not fit" {
	need_vendor_tables
	run -0 "$TOOL" stat --tables "$VENDOR" -j true
	assert_equal "$(jq -r .event <<<"$output" | tail -1)" branch-misses
}

# bats test_tags=on:sapphirerapids
@test "TopDown is a tree, which marks what passes its threshold and names the next step" {
	run -0 "$TOOL" stat --td-level 2 --metric-only "$SPIN" 50
	assert_has "$output" "
              29.8 %    tma_backend_bound                # <== over its threshold
               9.8 %      tma_core_bound
              20.0 %      tma_memory_bound"
	run -0 "$TOOL" stat --topdown "$SPIN" 50
	assert_has "$output" "tma_backend_bound                # <== over its threshold; next: -M tma_backend_bound_group
              10.2 %    tma_bad_speculation
"
	in_some_run shows tma_memory_bound=20 tma_core_bound=9.8 -- -M tma_backend_bound_group "$SPIN" 50
}

# bats test_tags=on:icelake
@test "the README's TopDown prints what it shows" {
	PATH=$BUILD:$PATH check_examples counters "$ROOT/README.md"
	# shellcheck disable=SC2154 # check_examples sets it
	assert_equal "$examples" 1
}

# 1.89% of the slots are dropped operations, which these formulas move to bad speculation.
# bats test_tags=on:sapphirerapids, on:alderlake
@test "Intel's own formulas give the known rates" {
	need_vendor_tables
	in_some_run shows tma_retiring=40 tma_bad_speculation=12.09 tma_frontend_bound=18.11 tma_backend_bound=29.8 \
		tma_memory_bound=20 -- --tables "$VENDOR" --td-level 2 "$SPIN" 100 0
}

# perf 6.1 cannot count them on a hybrid CPU.
# bats test_tags=on:icelake, on:sapphirerapids
@test "Intel's own formulas give what perf's -M gives" {
	need_vendor_tables
	need_program perf
	agrees() {
		perf stat -j -o perfs -M TopdownL1 "$SPIN" 100
		mapfile -t perfs < <(grep '^{' perfs | jq -r '(."metric-unit" | capture("(?<name>tma_[a-z_]+)").name) + "=\(."metric-value")"')
		echo "perf: ${perfs[*]}"
		[ ${#perfs[@]} -ge 4 ] && shows "${perfs[@]}" tma_retiring=40 tma_info_thread_ipc=1.5 -- \
			--tables "$VENDOR" -M TopdownL1,tma_info_thread_ipc "$SPIN" 100
	}
	in_some_run agrees
}

# An event's rate is its code plus its umask, and a core has 6 slots in each of 2,000 cycles.
# bats test_tags=on:zen4
@test "AMD's own formulas give the known rates, and what perf's -M gives" {
	need_vendor_tables
	need_program perf
	perf stat -j -o perfs -M branch_misprediction_ratio "$SPIN" 100
	ratio=$(grep -m1 branch_misprediction_ratio perfs | jq '."metric-value"')
	in_some_run shows branch_misprediction_ratio="$ratio" retiring=1.608 frontend_bound=1.342 -- \
		--tables "$VENDOR" -M branch_misprediction_ratio,retiring,frontend_bound "$SPIN" 200
}

# bats test_tags=on:zen4
@test "a metric's events run together, but apart if the NMI watchdog leaves them no room" {
	six=(--metric 'x=(r11+r12+r13+r14+r15)/r16' "$SPIN" 200)
	set_watchdog 0
	in_some_run shows x=4.318 -- "${six[@]}"
	assert_equal "$(jq -s 'last."pcnt-running"' rows)" 100
	set_watchdog 1
	"$TOOL" stat -j -o rows "${six[@]}"
	jq -se 'last | ."metric-value" > 0 and ."pcnt-running" < 100' rows
}

# bats test_tags=on:icelake
@test "each cgroup has its own metrics, and none mixes two" {
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p /sys/fs/cgroup/{busy,empty}
	# shellcheck disable=SC2016 # for the inner shell
	busy=(sh -c 'echo $$ >/sys/fs/cgroup/busy/cgroup.procs; exec "$0" 50' "$SPIN")
	"$TOOL" stat -j -o rows -a --for-each-cgroup busy,empty -e cycles --metric x=slots/cycles --topdown "${busy[@]}"
	assert_equal "$(jq -r 'select(.event == ("x", "tma_retiring")) | "\(.cgroup) \(."metric-value" | values |= round)"' rows |
		xargs)" "busy 40 busy 5 empty null empty null"
	assert_equal "$(metrics -a -e cycles -G busy --metric x=instructions/cycles "${busy[@]}")" x=null
	assert_has "$(<metrics.json)" "not confined to the cgroup"
	rmdir /sys/fs/cgroup/{busy,empty}
}
