#!/usr/bin/env bats
# diff beside perf, on real recordings by each of the two tools.
# bats file_tags=host

load ../support/common

setup() {
	common_setup
	need_perf_events
	export HOME=$BATS_TEST_TMPDIR
}

# two_builds RECORDER...: the second build faults three times as often in grows(), and has no goes().
two_builds() {
	local build

	need_program cc
	cat >app.c <<-'END'
		#define FAULTS(name, pages) __attribute__((noinline)) static void name(void) \
			{ static volatile char bytes[pages + 1][1 << 16]; for (int i = 1; i <= pages; i++) bytes[i][0] = 1; }
		FAULTS(grows, (NEW ? 90 : 30)) FAULTS(stays, 50) FAULTS(goes, 20)
		int main(void) { grows(); stays(); if (!NEW) goes(); return 0; }
	END
	for build in 0 1; do
		mkdir $build
		cc -DNEW=$build -fno-omit-frame-pointer -Wl,--build-id -o $build/app app.c
		"$@" -q -e page-faults:u -c 1 -g $build/app
	done
}

# Each of our functions, with these fields of its row.
ours() {
	"$TOOL" diff -t, -d app "${@:2}" | awk -F, -v OFS=' ' "/ (grows|stays|goes|main)\$/ { print substr(\$NF, 5), $1 }" | sort
}

shares_are_perfs() {
	# shellcheck disable=SC2016 # these are awk's fields
	{
		assert_equal "$(ours '$1, $2, $4' -S grows,stays,goes)" $'goes 20 0 changed\ngrows 30 90 changed\nstays 50 50 noise'
		# perf diff gives no change for what is gone.
		assert_equal "$(ours '$5, $7' -S grows,stays)" "$(perf diff -s symbol 2>/dev/null | tr -d % |
			awk '$NF ~ /^(grows|stays)$/ { print $NF, $1, $2 }' | sort)"
		assert_equal "$(ours '$8' --children | grep -v ' 0.00$')" "$(total_shares perf.data)"
		assert_equal "$(ours '$7' --children)" "$(total_shares perf.data.old)"
	}
}

total_shares() {
	perf report -i "$1" --stdio --children -g none -s symbol 2>/dev/null | tr -d % |
		awk '$4 ~ /^(grows|stays|goes|main)$/ { print $4, $1 }' | sort
}

@test "diff: shares of two builds equal perf diff's and perf report's, in our recordings" {
	need_program perf
	two_builds "$TOOL" record
	shares_are_perfs
}

@test "diff: the same in perf's recordings" {
	need_program perf
	two_builds perf record --no-bpf-event --no-buildid-cache
	shares_are_perfs
}

@test "diff: a longer wait is a change though it is one sample, and wall time is not CPU time" {
	"$TOOL" record -q --off-cpu sleep 0.01
	"$TOOL" record -q --off-cpu sleep 0.2
	run -0 --separate-stderr "$TOOL" diff -t, -s state --state sleeping
	assert_has "$output" '# Event: wall-time'
	[[ $(tail -1 <<<"$output") =~ ^[0-9]+,([0-9]+),[-+][0-9]+,changed,.*,sleeping$ ]]
	((BASH_REMATCH[1] > 100000000))
	assert_has "$("$TOOL" diff --flamegraph -)" '<title>[sleeping] ('
	"$TOOL" record -q -e cpu-clock -c 20000 sleep 0.01
	run -1 "$TOOL" diff
	assert_has "$output" 'record both with --off-cpu'
}

@test "diff: an event with the kernel is not compared with one without" {
	need_root
	"$TOOL" record -q -e page-faults -c 1 true
	"$TOOL" record -q -e page-faults:u -c 1 true
	run -1 "$TOOL" diff
	assert_has "$output" 'perf.data.old has page-faults, and perf.data has page-faults:u'
}
