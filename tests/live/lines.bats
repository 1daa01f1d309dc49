#!/usr/bin/env bats
# The shares of lines and instructions, held against perf's on the same recording.
# bats file_tags=host

load ../support/common
load ../support/lines

# perf_counted KEY: as counted does.
perf_counted() {
	perf report --stdio -n -d app --full-source-path -s "$1" 2>/dev/null |
		awk '/^ +[0-9]/ { $1 = ""; print substr($0, 2) }' | sort -k2
}

@test "lines: the shares of lines, files and instructions are perf's" {
	need_perf_events
	need_program perf
	build cc -O1 -gdwarf-4 -no-pie
	"$TOOL" record -q -e cpu-clock:u -c 100000 ./app
	for key in srcline srcfile; do
		counted $key -d app --full-source-path | grep src/ >ours
		[ "$(wc -l <ours)" -ge 3 ]
		perf_counted $key | grep src/ | diff - ours
	done
	"$TOOL" annotate --whole churn | awk '$1 ~ /%$/ && $2 ~ /^[0-9a-f]+:$/ { print $2, $1 + 0 }' >ours
	[ -s ours ]
	perf annotate --stdio churn | awk '$2 == ":" && $1 > 0 && $3 ~ /^[0-9a-f]+:$/ { print $3, $1 + 0 }' | diff - ours
}

@test "lines: a source that was edited before the recording is doubted after a rebuild too" {
	need_perf_events
	cp "$ROOT/tests/support/programs/fault_pages.c" .
	cc -g -D_GNU_SOURCE fault_pages.c -o stale
	touch -d '2 hours ago' stale
	sed -i '1i /* Each line moves. */' fault_pages.c
	touch -d '1 hour ago' fault_pages.c
	"$TOOL" record -q -e page-faults:u -c 1 ./stale 50
	rm stale
	assert_has "$("$TOOL" annotate touch_page)" "# Source may have changed"
}
