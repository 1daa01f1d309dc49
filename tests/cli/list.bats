#!/usr/bin/env bats
# list and snapshot.

load ../support/common

on() {
	"$TOOL" "$1" -q --sysroot "$MACHINES/$2" --tables "$TABLES" "${@:3}"
}

@test "every name that list prints is accepted, and means the same on a snapshot" {
	local machine names
	for machine in icelake-server alderlake neoverse power10 s390-z16 big-little oddities riscv; do
		names=$(on list $machine --json 2>/dev/null | jq -r '[.events[] | .name, .other_name // empty] | join(",")')
		on explain $machine --json -e "$names" >original
		"$TOOL" snapshot -q --sysroot "$MACHINES/$machine" $machine 2>/dev/null
		"$TOOL" explain --json --sysroot $machine --tables "$TABLES" -e "$names" | cmp - original
	done
}

@test "list folds boxes into one row, and shows formats, descriptions and tracepoints" {
	run -0 on list icelake-server
	assert_equal "$(grep -c cas_count_read <<<"$output")" 1
	assert_has "$output" "PMU uncore_imc (8 boxes, uncore_imc_0 to uncore_imc_7):"
	assert_has "$output" "uncore_imc/cas_count_read/"
	assert_has "$output" "umask=config:8-15"
	assert_has "$output" $'\n      Loads that went astray\n'
	assert_has "$output" "(deprecated)"
	assert_has "$output" $'\n  sched:sched_switch\n'
	assert_has "$output" "L1-dcache-load-misses"
	assert_lacks "$output" "demo.sibling"
	run -0 on list icelake-server -v demo.loads
	assert_has "$output" "at length"
}

@test "list searches names and descriptions, by substring or pattern" {
	assert_equal "$(on list icelake-server --names ASTRAY)" demo.loads
	assert_equal "$(on list icelake-server --names 'irq:tasklet_*')" $'irq:tasklet_entry\nirq:tasklet_exit'
	assert_equal "$(on list alderlake --names demo.both)" $'cpu_atom/demo.both/\ncpu_core/demo.both/'
	assert_equal "$(on list power10 --names 'hv_24x7/PM_PAU_CYC*')" 'hv_24x7/PM_PAU_CYC,chip=0/'
	assert_has "$(on list zen4 --names sw)" task-clock
	run -1 on list icelake-server no-such-thing
	assert_has "$output" "no event matches 'no-such-thing'"
}

@test "list goes on past broken files, and names them" {
	run -0 on list oddities
	assert_has "$output" "cpu/good/"
	assert_has "$output" "warning: unparsable is left out"
	assert_has "$output" "warning: bad_type is left out"
}

@test "list leaves out the hardware events of a machine with no PMU, and says why" {
	run -0 "$TOOL" list --sysroot "$MACHINES/no-pmu" --names
	assert_has "$output" task-clock
	assert_lacks "$output" cycles
	assert_lacks "$output" L1-dcache
	assert_has "$output" "no PMU"
	run -1 on list no-pmu hw
	assert_has "$output" "only hardware events match 'hw', and this machine has no CPU counters"
}

@test "list opens no event of a saved machine" {
	need_program strace
	ASAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=perf_event_open,openat \
		"$TOOL" list -q --sysroot "$MACHINES/zen4" >names
	grep -q cycles names
	grep -q event_source calls
	run -1 grep '^perf_event_open(' calls
}

@test "a snapshot of this machine resolves as it does, and says nothing else about it" {
	"$TOOL" snapshot saved
	# Only a running kernel can say which generic events the CPU counts.
	names='.events[] | select(.kind != "hardware" and .kind != "cache") | .name'
	"$TOOL" list -q --json | jq "$names" >live
	"$TOOL" list -q --json --sysroot saved | jq "$names" | cmp - live
	assert_equal "$(find saved/proc -type f ! -name cpuinfo ! -name sysinfo ! -name service_levels ! -name nmi_watchdog)" ""
	run -1 grep -E 'flags|model name|[Ss]erial' saved/proc/cpuinfo
	"$TOOL" snapshot --sysroot "$MACHINES/big-little" board
	run -1 grep -r c0ffee board
}

@test "the snapshots of each release resolve as they did" {
	local events=cpu/mem-loads,ldlat=30/,uncore_imc/cas_count_read/,power/energy-pkg/,sched:sched_switch
	for archive in "$ROOT"/tests/data/snapshots/*.tar.gz; do
		tar -xz <"$archive"
		"$TOOL" explain -q --json --tables '' --sysroot "$(basename "$archive" .tar.gz)" -e $events |
			jq -r '.events[] | [.pmu, .attr.type, .attr.config, .attr.config1, .cpus, .scale + 0, .unit] | @csv' |
			diff - "${archive%.tar.gz}.csv"
	done
	run -0 "$TOOL" explain --json --tables '' --sysroot 0.2 --metric 'x=#num_cores+#system_tsc_freq' --counts - <<<'{}'
	assert_equal "$(jq '.metrics[0].value + 0' <<<"$output")" 3200000004
}

@test "snapshot never writes among other files" {
	mkdir full
	echo mine >full/file
	run -1 "$TOOL" snapshot full
	assert_has "$output" "full is not empty"
	assert_equal "$(ls full)" file
}
