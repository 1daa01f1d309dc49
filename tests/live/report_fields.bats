#!/usr/bin/env bats
# report by a probe's or tracepoint's fields and by variables, and script's other records, on real runs.
# shellcheck disable=SC2154 # run sets $stderr
# bats file_tags=host

load ../support/common
load ../support/record

setup_file() {
	c++ -g -O0 -xc++ - -o "$BATS_FILE_TMPDIR/app" <<-'END'
		extern "C" int usleep(unsigned), prctl(int, ...);
		char zeros[64 << 12], filled[32 << 12] = { 1 };
		void take(int mem) {}
		void take(long mem) {}
		void say(const char *text, int size) {}
		void often() { for (int i = 0; i < 3; i++) take(-1), say("a size=9", 1); }
		int main() {
			often(), take(7L), say("\x1b[2J", 2);
			for (int i = 0; i < 64; i++) zeros[i << 12] = 1;
			for (int i = 0; i < 32; i++) filled[i << 12] = 1;
			prctl(15, "x prev_state=Z"), usleep(1000);
		}
	END
}

need_tracing() {
	need_root
	[ -e /sys/kernel/tracing/events ] || "$TOOL" record --dry-run -e sched:sched_switch true
	[ -e /sys/kernel/tracing/uprobe_events ] || skip_kernel_lacks uprobes
	cp "$BATS_FILE_TMPDIR/app" .
}

rows() {
	"$TOOL" report "$@" | awk '/^ +[0-9.]+%/ { $1 = $1; print }'
}

@test "report: rows by a probe's fields, with its overloads as one count" {
	need_tracing
	record --call-graph fp -e 'uprobe:./app:take(mem)' -e 'uprobe:./app:say(text:string,size)' ./app
	assert_equal "$(rows --no-children --event uprobe:./app:take'(mem)' -s mem)" $'75.00% -1\n25.00% 7'
	assert_equal "$(rows --no-children -s sym,SIZE,say.text)" \
		'75.00% [.] take
25.00% [.] take
75.00% [.] say 1 a size=9
25.00% [.] say 2 \x1b[2J'
	assert_has "$(rows -s size,sym)" '75.00% 0.00% 1 [.] often'
	assert_has "$(rows -s '%3.*')" 'text=a size=9 size=1'
	assert_has "$(rows -s trace)" 'text="a size=9" size=1'
	assert_has "$("$TOOL" report -i - -s size <perf.data)" '75.00%  1'

	run -2 "$TOOL" report -s sise
	assert_has "$output" "'size'"
	run -2 "$TOOL" report -s take.size
	assert_has "$output" 'the fields are __probe_ip, mem'
	run -2 "$TOOL" report -s nowhere.size
	assert_has "$output" "no event with fields has 'nowhere' in its name"

	record -e 'uprobe:./app:take(mem)' -e 'uprobe:./app:take(mem)' ./app
	assert_equal "$("$TOOL" report | grep -c '^# Samples: 4 ')" 2
}

@test "report: a tracepoint's field is as its format prints it, with perf's shares" {
	need_tracing
	need_program perf
	record -e sched:sched_switch ./app
	assert_has "$(rows -s prev_comm,prev_state)" '% x prev_state=Z S'
	assert_has "$(rows -s prev_comm,prev_state/raw)" '% x prev_state=Z 1'
	for keys in sched_switch.prev_state/raw next_pid,prev_prio; do
		diff <(rows -s $keys | sort) \
			<(perf report -i perf.data --stdio -s $keys | awk '/^ +[0-9.]+%/ { $1 = $1; print }' | sort)
	done
}

@test "report: variables have names, also in a .bss and after the program has gone" {
	cp "$BATS_FILE_TMPDIR/app" .
	record -N -d -e page-faults:u -c 1 ./app
	rm app
	HOME=/nowhere rows --mem-mode -n -s variable >variables
	grep -qE '% 6[34] zeros$' variables
	grep -qE '% 3[12] filled$' variables
	assert_has "$(HOME=/nowhere rows -s symbol_daddr,dso_daddr)" '[.] zeros+0x3f000 app'
}

@test "script: registers and the records of a real run are perf's" {
	need_program perf
	record --switch-events -I --user-regs -e page-faults:u -c 20 sh -c "$BATS_FILE_TMPDIR/app; :"
	options=(-i perf.data --show-{task,mmap,switch}-events -F 'tid,time,iregs,uregs')
	# Newer perf pads an id to more columns.
	squeezed() { awk '{ $1 = $1; print }' | sort; }
	"$TOOL" script "${options[@]}" | squeezed >ours
	for wanted in FORK 'COMM exec: app' MMAP2 'SWITCH OUT' 'SWITCH IN' ABI:; do
		grep -q "$wanted" ours
	done
	diff <(perf script "${options[@]}" | squeezed) ours
}
