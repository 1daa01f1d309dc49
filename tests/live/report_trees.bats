#!/usr/bin/env bats
# report's callers, callees and groups beside perf's, on the same real recording.
# bats file_tags=host

load ../support/common
load ../support/reading

STACKS=$PROGRAMS/known_stacks
OURS='leaf|middle|outer|recurse|in_thread|on_signal'

setup() {
	common_setup
	need_perf_events
	need_program perf
	export HOME=$BATS_TEST_TMPDIR
}

# stacks COMMAND...: each of our functions' rows, and its folded stacks as far as they are in ours.
# The two tools name the frames in libc differently, and perf misnames one that main calls last.
stacks() {
	squeezed "$@" -s symbol | sed 's/ - -$//' | awk -v ours="^($OURS)\$" '
		/^#/ { next }
		/ \[[.k]\] / { row = $NF ~ ours ? $NF : ""; if (row) print; next }
		row {
			path = ""
			for (i = 1; i <= split(substr($0, length($1) + 2), frames, ";"); i++)
				if (frames[i] ~ ours)
					path = path ";" frames[i]
			sums[row path] += $1
		}
		END { for (path in sums) print path, sums[path] }' | sort
}

@test "report: the same callers and callees as perf, with the same weights" {
	"$TOOL" record -q -g -e page-faults:u -c 1 "$STACKS"
	for how in 'callee' 'callee --no-children' 'caller --no-children'; do
		# shellcheck disable=SC2054,SC2206 # two words
		options=(-i perf.data --stdio -g folded,0,period,$how)
		ours=$(stacks "$TOOL" report "${options[@]}")
		assert_equal "$ours" "$(stacks perf report "${options[@]}")"
		assert_has "$ours" ';recurse;recurse;recurse'
	done
	# Among a row's callees, perf also lists the callers of the row's own samples.
	callees() { stacks "$@" -i perf.data --stdio -g folded,0,period,caller | grep -E '^(outer|recurse);.*;leaf '; }
	assert_equal "$(callees "$TOOL" report)" "$(callees perf report)"
	assert_has "$(callees "$TOOL" report)" ';outer;middle;leaf 1'

	share() { squeezed "$@" -i perf.data --stdio -s symbol -S leaf -g graph,0,callee --no-children; }
	assert_equal "$(share "$TOOL" report | grep -m1 -oP '[\d.]+(?=% recurse)')" \
		"$(share perf report | grep -m1 -oP '[\d.]+(?=%--recurse)')"
}

@test "report: --group has perf's columns, for groups, sampling leaders and events in no group" {
	columns() {
		squeezed "$@" -i perf.data --stdio --group -s symbol | sed 's/ - -$//' | grep -E " ($OURS)\$" | sort
	}
	for events in '{page-faults,minor-faults}:u,faults:u' '{page-faults,minor-faults}:Su' \
		page-faults:u,minor-faults:u; do
		for recorder in "$TOOL record -q" 'perf record -q --no-bpf-event --no-buildid-cache'; do
			$recorder -i -c 1 -e "$events" "$STACKS"
			ours=$(columns "$TOOL" report)
			assert_equal "$ours" "$(columns perf report)"
			grep -qE '^[0-9.]+% [0-9.]+% \[.\] leaf$' <<<"$ours"
		done
	done
}

@test "report: -g srcline and -g address tell a caller's call sites apart" {
	cc -g -O0 -xc - -o app <<-'END'
		#line 1 "app.c"
		char pages[4 << 16];
		void touch(int i) { pages[i << 16] = 1; }
		int main(void) {
			touch(1);
			touch(2); touch(3);
		}
	END
	"$TOOL" record -q -g -e page-faults:u -c 1 ./app
	sites() { "$TOOL" report --callers touch -g "folded,count,$1" | grep '^[0-9]' | cut -d';' -f1,2; }
	assert_equal "$(sites srcline)" $'2 touch app.c:2;main app.c:5\n1 touch app.c:2;main app.c:4'
	assert_equal "$(sites address | grep -E '^1 .*;main app.c:[45] \+0x[0-9a-f]+$' | sort -u | wc -l)" 3
}
