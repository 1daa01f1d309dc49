#!/usr/bin/env bats
# Metrics on saved machines: what is planned for them, and their values from saved counts.
# shellcheck disable=SC2016 # the dollars are jq's

load ../support/common

# on MACHINE FILTER OPTION...: jq's filter over the explanation. A machine may be a folder here.
on() {
	local place=$1
	[ -d "$place" ] || place=$MACHINES/$1
	"$TOOL" explain --json --sysroot "$place" --tables "$TABLES" "${@:3}" | jq -c "$2"
}

GROUPS_OF='[.events | group_by(.leader)[] | map(.name) | join(" ")]'
VALUES='[.metrics[] | .value // .reason]'
SPECS='[.metrics[] | [.pmu, .inputs[].spec] | join(" ")]'

# put PATH TEXT: a file of ./server, which starts as a copy of the Ice Lake.
put() {
	[ -d server ] || cp -R "$MACHINES/icelake-server" server
	mkdir -p "server/${1%/*}"
	echo "$2" >"server/$1"
}

# Two packages of two cores of two threads.
put_topology() {
	local cpu folder=sys/devices/system/cpu
	put $folder/online 0-7
	put $folder/present 0-9
	for cpu in {0..7}; do
		put "$folder/cpu$cpu/topology/thread_siblings_list" $((cpu % 4)),$((cpu % 4 + 4))
		put "$folder/cpu$cpu/topology/package_cpus_list" $((cpu & 2))-$((cpu & 2 | 1)),$((cpu & 2 | 4))-$((cpu & 2 | 5))
	done
}

@test "a value is scaled for display only, and its threshold may name other metrics" {
	counts='{"DEMO.LOADS": 30, "cycles": 120, "branch-misses": 8, "instructions": 4}'
	assert_equal "$(on icelake-server '[.metrics[] | [.name, .pmu, .value, .unit, .past_threshold]]' \
		-M DEMO_SHARE,demo_sum --counts - <<<"$counts")" \
		'[["demo_share","cpu",25,"%",true],["demo_sum","cpu",2.25,"",null]]'
	assert_equal "$(on icelake-server '.metrics[0] | [.value, .past_threshold]' -M demo_share --counts - \
		<<<'{"demo.loads": 30, "cycles": 120}')" '[25,null]'
}

@test "a missing input costs only its own metrics, which say why and count nothing" {
	assert_equal "$(on icelake-server "$VALUES" -M Demo,demo_latency,demo_cycle --counts - \
		<<<'{"DEMO.LOADS": 1, "cycles": 0, "branch-misses": 1, "instructions": 500, "bus-cycles": 1}')" \
		"[\"no event named 'DEMO.NO_SUCH'\",2,\"division by zero: 'cycles' counted 0\",\"'cpu/DEMO.LOADS/R' asks for a retirement latency, which is not implemented\",\"the metric 'demo_cycle' is defined by itself\"]"
	assert_equal "$(on icelake-server '.events' -M demo_absent)" '[]'
}

@test "a metric's events form a group, which smaller metrics and other spellings share" {
	assert_equal "$(on icelake-server "$GROUPS_OF" -M demo_misses,demo_sum --metric 'c=cpu\-cycles/task\-clock')" \
		'["DEMO.LOADS cycles branch-misses instructions","task-clock"]'
	assert_equal "$(on icelake-server "$GROUPS_OF" -M demo_share)" '["DEMO.LOADS cycles","branch-misses","instructions"]'
	assert_equal "$(on icelake-server "$GROUPS_OF" -M DemoApart)" '["DEMO.LOADS","cycles","branch-misses","instructions"]'
	assert_equal "$(on icelake-server "$GROUPS_OF" -e '{cpu-cycles,instructions}' -M IPC)" '["cpu-cycles instructions"]'
	assert_equal "$(on icelake-server "$GROUPS_OF" -e '{cycles,instructions}:u' -M IPC)" \
		'["cycles:u instructions:u","instructions cycles"]'
}

@test "an event is not shared with one of another scale" {
	assert_equal "$(on icelake-server '[.events[.metrics[0].inputs[0].event].scale]' \
		-e imc/cas_count_read/ --metric 'x=imc@event=4\,umask=0xf@')" '[1]'
}

@test "constraints follow the watchdog and SMT" {
	for setting in 0 1; do
		put proc/sys/kernel/nmi_watchdog $setting
		put sys/devices/system/cpu/smt/active $((!setting))
		assert_equal "$(on server "$GROUPS_OF | length" -M demo_nmi)" $((1 + setting))
		assert_equal "$(on server "$GROUPS_OF | length" -M demo_no_smt)" $((2 - setting))
	done
}

@test "modifiers go on every event, unless the formula names a level itself" {
	assert_equal "$(on icelake-server "$SPECS" -M ' ipc : u,CPUs_utilized:u')" \
		'["cpu instructions:u cycles:u"," task-clock:u duration_time"]'
	assert_has "$(on icelake-server '.metrics[0].problem' -M demo_kernel:u)" "names its own levels"
	assert_equal "$(on icelake-server '.error | [.code, .start, .end]' -M IPC:zz)" '["bad-modifier",4,6]'
}

@test "core types are added up only where every event is one count over them" {
	assert_equal "$(on alderlake "$SPECS" -M IPC,demo_each)" \
		'[" instructions cycles","cpu_atom cpu_atom/DEMO.BOTH/ cpu_atom/cycles/","cpu_core cpu_core/DEMO.BOTH/ cpu_core/cycles/"]'
	assert_equal "$(on alderlake '[.notes[], (.metrics[] | .problem // [.inputs[].spec])]' --metric 'x=DEMO.BIG_ONLY/task\-clock')" \
		"[\"'DEMO.BIG_ONLY' does not count on cpu_atom, the metric's core type\",[\"cpu_core/DEMO.BIG_ONLY/\",\"task-clock/cpu=cpu_core/\"]]"
	assert_equal "$(on alderlake "$SPECS" --metric 'raw=cpu@event\=0x3c@')" \
		'["cpu_atom cpu_atom/event=0x3c/","cpu_core cpu_core/event=0x3c/"]'
	assert_equal "$(on alderlake "$SPECS" --metric 'share=cpu_core@cycles@/cycles')" '[" cpu_core/cycles/ cycles"]'
	assert_equal "$(on alderlake '[.metrics[].pmu]' --metric 'twice=2*demo_each')" '["cpu_atom","cpu_core"]'
	assert_has "$(on alderlake '.metrics[0].problem' -M demo_mixed)" "does not count on cpu_atom"
}

@test "TopDown needs no tables on Intel, and takes one group" {
	counts='{"slots": 100, "topdown-retiring": 40, "topdown-bad-spec": 10, "topdown-fe-bound": 20, "topdown-be-bound": 30}'
	assert_equal "$(on icelake-server '[(.events | map(.leader)), (.metrics[] | [.name, .value, .past_threshold])]' \
		--tables '' -M TopdownL1 --counts - <<<"$counts")" \
		'[[0,0,0,0,0],["tma_backend_bound",30,true],["tma_bad_speculation",10,false],["tma_frontend_bound",20,true],["tma_retiring",40,false]]'
	assert_equal "$(on alderlake '[.notes[], (.metrics[] | select(.name == "tma_backend_bound" or .name == "tma_core_bound") | [.pmu, .parent, .children])]' \
		--tables '' -M TopdownL1,TopdownL2)" \
		'[["cpu_atom",null,null],["cpu_core",null,"tma_backend_bound_group"],["cpu_core","tma_backend_bound",null]]'
	assert_equal "$(on icelake-server .error.code --tables '' -M TopdownL2)" '"not-supported"'
}

@test "before Ice Lake, TopDown applies the kernel's scales, and with SMT needs whole cores" {
	events=sys/bus/event_source/devices/cpu/events
	put_topology
	rm server/$events/{slots,topdown-*}
	code=1
	for name in total-slots slots-issued slots-retired fetch-bubbles recovery-bubbles; do
		put $events/topdown-$name event=$((code++))
	done
	put $events/topdown-total-slots.scale 2
	put $events/topdown-recovery-bubbles.scale 2
	assert_equal "$(on server '[.metrics[].value | round]' --tables '' -a -M TopdownL1 --counts - <<<'{"topdown-total-slots": 50,
		"topdown-slots-issued": 44, "topdown-slots-retired": 40, "topdown-fetch-bubbles": 20, "topdown-recovery-bubbles": 3}')" '[30,10,20,40]'
	assert_has "$(on server '.metrics[0].problem' --tables '' -M TopdownL1)" "must be system-wide"
}

@test "literals come from the sysroot, and a snapshot keeps them" {
	formula='x=#smt_on+#num_cpus+#num_cpus_online+#num_packages+#num_dies+#num_cores+#SYSTEM_TSC_FREQ+#has_pmem+#core_wide+#target_cpu'
	put_topology
	put sys/firmware/acpi/tables/NFIT 'serial 1234'
	"$TOOL" snapshot -q --sysroot server saved
	for place in server saved; do
		assert_equal "$(on $place '[.metrics[0].literals[]]' -a --metric "$formula")" '[1,10,8,2,2,4,3200000000,1,1,1]'
	done
	[ ! -s saved/sys/firmware/acpi/tables/NFIT ]
	assert_equal "$(on saved "[.events[].name] + $VALUES" -M demo_smt --metric n=num_cores --counts - <<<'{"cycles": 12}')" '["cycles",3,4]'
}

@test "a snapshot whose list of CPUs is empty gives no value, rather than 0" {
	put_topology
	: >server/sys/devices/system/cpu/online
	assert_equal "$(on server "$VALUES" --metric 'n=#num_cores' --counts - <<<'{}')" '["this snapshot does not tell #num_cores"]'
}

@test "a snapshot without the topology gives no value, rather than a guess" {
	assert_equal "$(on icelake-server "$VALUES" -M demo_smt --metric 'p=#has_pmem' --counts - <<<'{"cycles": 12}')" \
		'["this snapshot does not tell #smt_on","this snapshot does not tell #has_pmem"]'
}

@test "Arm's revisions, and POWER's copies for each chip" {
	assert_equal "$(on big-little '[.metrics[0].literals[]]' --metric \
		'x=strcmp_cpuid_str(0x410fd030)+strcmp_cpuid_str(0x41ffd03f)+strcmp_cpuid_str(0x410fd020)')" '[1,0,0]'
	cp -R "$MACHINES/power10" server
	put sys/bus/event_source/devices/hv_24x7/interface/sockets 2
	assert_equal "$(on server '[.metrics[] | .name, .inputs[].spec]' -M demo_chip)" \
		'["demo_chip_0","hv_24x7/offset=8,chip=0/","demo_chip_1","hv_24x7/offset=8,chip=1/"]'
}

@test "a formula may use the events of -e by name, and its faults have spans" {
	assert_equal "$(on icelake-server '[(.events | length), .metrics[0].inputs[].event]' \
		-e cs,sched:sched_switch/name=sw/ --metric 'x=sw/cs')" '[2,1,0]'
	refused() {
		assert_equal "$(on icelake-server '.error | [.code, .start, .end]' --metric "$1")" "$2"
	}
	refused 'x=1/cycels' '["unknown-event",4,10]'
	refused 'x=branch-instructions' '["syntax",2,21]'
	refused 'x=sched:sched_w\*' '["many-events",2,17]'
	refused 'x=2*x' '["conflict",4,5]'
	refused 'cycles/2' '["syntax",0,8]'
	run -2 "$TOOL" explain --sysroot "$MACHINES/icelake-server" --tables "$TABLES" -M IPC,demo_shore
	assert_has "$output" "'demo_share'"
}

@test "the rows of stat -j are summed first, without their scale, once each" {
	row() {
		echo "{\"interval\": $1, \"cpu\": \"$2\", \"event\": \"$3\", \"counter-value\": \"$4\", \"unit\": \"${5:-}\", \"pcnt-running\": ${6:-100}}"
	}
	{
		echo '# started on Monday'
		for interval in 1 2; do
			for cpu in 0 1; do
				row $interval $cpu cycles $((interval * 100)) '' 50
				row $interval $cpu cycles 7777
				row $interval $cpu instructions 600
				row $interval $cpu duration_time 1000000000 ns
				row $interval $cpu task-clock 250.0 msec
				row $interval $cpu imc/cas_count_read/ 0.25 MiB
				row $interval $cpu branches '<not counted>' '' 0
			done
		done
		echo '{"event": "instructions", "counter-value": "2400"}'
	} >rows
	assert_equal "$(on icelake-server "$VALUES + [.metrics[0].coverage]" -M IPC,CPUs_utilized,demo_boxes,demo_nmi,IPC:u --counts rows)" \
		"[4,0.5,1024,\"'branches' never ran\",\"'instructions' has no count\",0.5]"
	assert_equal "$(tail -n +2 rows | jq -s . | on icelake-server "$VALUES" -M IPC --counts -)" '[4]'
}

@test "counts that cannot be read are refused" {
	for counts in '' '[1]' '{"cycles": "1,5"}' '{"cycles": -1}' '{"cycles": 1' '{"cycles": 1} {"cycles": 2}' '{"cycles": 99999999999999999999}'; do
		run -1 "$TOOL" explain -M IPC --counts - <<<"$counts"
		assert_has "$output" "standard input"
	done
}

@test "list shows metrics and groups, and -M takes each" {
	list() {
		"$TOOL" list -q --sysroot "$MACHINES/icelake-server" --tables "$TABLES" "$@"
	}
	assert_has "$(list demo_share)" $'  demo_share [%]\n      Made-up share'
	assert_equal "$(list --json | jq -c '.metric_groups[] | select(.name == "Demo") | [.name, .description, .metrics]')" \
		'["Demo","Made-up metrics",["demo_absent","demo_misses","demo_share"]]'
	names=$(list --json | jq -r '[.metrics[].name, .metric_groups[].name] | join(",")')
	assert_equal "$(on icelake-server '.metrics | length' -M "$names")" "$(list --json | jq '.metrics | length')"
}

@test "tables files of both formats open" {
	assert_equal "$(on icelake-server "$VALUES" --tables "$ROOT/tests/data/fixtures/tables-v2" -M demo_share --counts - \
		<<<'{"DEMO.LOADS": 1, "cycles": 4}')" '[25]'
	assert_equal "$(on icelake-server '.events[0].attr.config' --tables "$ROOT/tests/data/fixtures/tables-v1" --metric x=demo.loads)" '"0x8d1"'
	assert_has "$(on icelake-server .error.hint --tables "$ROOT/tests/data/fixtures/tables-v1" -M demo_share)" "compile it again"
}

@test "the kernel's own tables import with no warning, so every formula parses" {
	[ -d "$SHARED/vendor" ] || skip "needs ../shared"
	for source in "$SHARED"/vendor/{pmu-events,*.tar.xz}; do
		run -0 "$TOOL" tables -q "$source" -o tables
		assert_equal "$output" ""
	done
}
