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
