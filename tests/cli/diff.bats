#!/usr/bin/env bats
# What diff makes of made-up recordings, whose right changes are known.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

export FUNCTIONS=$'main\nwalk\nleaf\nfresh'

# old|new <LINES: as make_up_jit. The new one must come second.
old() {
	make_up_jit
	mv perf.data perf.data.old
}

new() {
	make_up_jit
}

# samples COUNT PERIOD IP [CALLER...]
samples() {
	echo "repeat $1 1 sample 1 0 7 7 ${*:2}"
}

compared() {
	squeezed "$TOOL" diff --symfs . "$@"
}

rows() {
	compared "$@" | grep -v '^#'
}

# walk doubles, leaf goes, fresh comes, and main's own time stays.
two_runs() {
	old <<-END
		event 1 0 g cpu-clock
		$(samples 400 1000000 0x1010)
		$(samples 500 1000000 0x2010 0x1010)
		$(samples 100 1000000 0x3010 0x2010 0x1010)
	END
	new <<-END
		event 1 0 g cpu-clock
		$(samples 410 1000000 0x1010)
		$(samples 1000 1000000 0x2010 0x1010)
		$(samples 90 1000000 0x4010 0x1010)
	END
}

@test "diff: weights and shares of perf.data.old and perf.data, the largest change first" {
	two_runs
	assert_equal "$(compared)" "# Old: perf.data.old
# New: perf.data
#
# Event: cpu-clock
# Total: 1.00s to 1.50s, +500.0ms, +50%; from 1000 and 1500 samples
# ~ is within sampling noise
#
# Old New Change By Old % New % Delta Shared Object Symbol
500.0ms 1.00s +500.0ms +100% 50.00% 66.67% +16.67% [JIT] [.] walk
100.0ms 0 -100.0ms gone 10.00% 0.00% -10.00% [JIT] [.] leaf
0 90.00ms +90.00ms new 0.00% 6.00% +6.00% [JIT] [.] fresh
400.0ms 410.0ms +10.00ms~ +2% 40.00% 27.33% -12.67% [JIT] [.] main"
	assert_equal "$(compared perf.data)" "$(compared)"
	assert_equal "$(rows perf.data - <perf.data.old | head -1)" \
		'1.00s 500.0ms -500.0ms -50% 66.67% 50.00% -16.67% [JIT] [.] walk'
}

@test "diff: under --children, -S and -d choose rows, which keep their totals" {
	two_runs
	for name in main walk; do
		assert_equal "$(rows --children -S $name)" "$(rows --children | grep " $name$")"
	done
	assert_equal "$(rows --children -S walk -s comm)" "$(rows --children -s comm,sym | grep ' walk$')"
	assert_equal "$(rows --children -d perf-7.map)" "$(rows --children)"
	assert_has "$(compared --children -S walk,leaf)" '# Chosen: 600.0ms to 1.00s'
	run -1 "$TOOL" diff --symfs . --children -S wakl
	assert_has "$output" "did you mean 'walk'"
	run -2 "$TOOL" diff -c ratio
	assert_has "$output" 'column By'
}

@test "diff: --children, selections, limits and separated values" {
	two_runs
	assert_equal "$(rows --children -s sym | head -2)" \
		'1.00s 1.50s +500.0ms +50% +10.00ms~ 100.00% 100.00% +0.00%~ [.] main
600.0ms 1.00s +400.0ms +67% +500.0ms 60.00% 66.67% +6.67% [.] walk'
	assert_equal "$(rows -b --percent-limit 11 -s sym | awk '{ print $NF }' | xargs)" 'walk main'
	assert_equal "$(rows -b -s sym | awk '{ print $NF }' | xargs)" 'walk leaf main'
	assert_equal "$(rows -pn -S leaf -C app -d perf-7.map -s comm)" \
		'100000000 0 -100000000 gone 100 0 10.00% 0.00% -10.00% app'
	assert_has "$(compared -S leaf)" '# Chosen: 100.0ms to 0, -100.0ms, gone; from 100 and 0 samples'
	assert_has "$(compared --time 0,0.000000010:0,0.000000020)" 'from 30 and 60 samples'
	assert_equal "$(compared -t, -S main | tail -2)" \
		'# Old,New,Change,Change is,Old %,New %,Delta,Delta is,Shared Object,Symbol
400000000,410000000,+10000000,noise,40.00,27.33,-12.67,changed,[JIT],[.] main'
}

# verdict EXPECTED OLD_COUNT OLD_PERIOD NEW_COUNT NEW_PERIOD [NEW_LINE]: of walk, beside a main that stays.
verdict() {
	printf '%s\n' 'event 1 0 - cpu-clock' "$(samples "$2" "$3" 0x2010)" "$(samples $((40000 / $3)) "$3" 0x1010)" | old
	printf '%s\n' 'event 1 0 - cpu-clock' "$(samples "$4" "$5" 0x2010)" "$(samples $((40000 / $5)) "$5" 0x1010)" "${@:6}" | new
	assert_equal "$* $(rows -t, 2>/dev/null | grep walk | cut -d, -f4)" "$* $1"
}

@test "diff: noise ends where the binomial test says, at any rates" {
	# With two rows the level is 2.5%: 2/2^6 is above it, and 2/2^7 below.
	verdict noise 0 1000 6 1000
	verdict changed 0 1000 7 1000
	# 2.63% and 2.25%.
	verdict noise 100 1000 135 1000
	verdict changed 100 1000 136 1000
	# Many quick samples weigh less than one slow sample, which may well have missed.
	verdict noise 0 4000 30 100
	verdict noise 50 4000 2000 100
	verdict changed 50 4000 4000 100
	# Where every event is a sample, nothing is left to chance.
	verdict changed 100 1 101 1
}

@test "diff: a change that lost samples could explain is marked, and the gap is named" {
	verdict doubtful 200 1000 100 1000 'lost 5 90'
	assert_has "$(compared)" '# Incomplete recording: the kernel lost 90 records to full buffers (new)'
	assert_has "$(compared)" '-0.10ms? -50%'
	assert_has "$(compared --flamegraph -)" '>Incomplete recording: the kernel lost 90 records'
	verdict changed 200 1000 100 1000 'lost 5 10'
	verdict changed 100 1000 200 1000 'lost 5 90'
}

@test "diff: the end of a broken stack casts no doubt on what is new" {
	printf '%s\n' 'event 1 0 g cpu-clock' "$(samples 100 1000 0x1010 0x7000000)" | old
	printf '%s\n' 'event 1 0 g cpu-clock' "$(samples 100 1000 0x2010 0x7000000)" | new
	assert_equal "$(rows -t, --children | grep walk | cut -d, -f4)" changed
}

@test "diff: compilers' copies, symbol versions and Rust's hashes are one function" {
	# The old functions are the first seven, and the new ones the next seven.
	FUNCTIONS=$(printf '%s\n' a.isra.0 a.part.3.cold b.llvm.8123 c@@V_1 _ZN1d3run17h0123456789abcdefE main.part e@plt \
		a.constprop.1 b b.lto_priv.0 c@V_2 _ZN1d3run17hfedcba9876543210E main.isra e)
	spread() {
		echo 'event 1 0 - cpu-clock'
		for i in {1..7}; do samples 1 "$i" $((($1 + i) * 0x1000)); done
	}
	spread 0 | old
	spread 7 | new
	assert_equal "$(rows -t, -s sym | cut -d, -f1,2,9 | LC_ALL=C sort -t, -k3 | xargs -d'\n')" \
		'3,1,[.] a 3,5,[.] b 4,4,[.] c 5,5,[.] d::run 0,7,[.] e 7,0,[.] e@plt 0,6,[.] main.isra 6,0,[.] main.part'
	assert_equal "$(rows -t, -S a.isra.0 | cut -d, -f1,2)" 3,1
}

# build FILE NAME...: a library with static functions of these names, each from a source file of its own.
build() {
	local name sources=()

	mkdir -p "$(dirname "$1")"
	for name in "${@:2}"; do
		sources+=("${#sources[@]}.c")
		echo "__attribute__((used)) static int $name(int x) { return x + ${#name}; }" >"${sources[-1]}"
	done
	cc -g -shared -nostdlib -fasynchronous-unwind-tables -Wl,--build-id -o "$1" "${sources[@]}"
}

# recorded OUTPUT FILE SYMBOLS_FILE: its first function gets a weight of 1000, the second 2000, and so on.
recorded() {
	local address weight=0

	{
		echo 'event 1 0 g cpu-clock'
		echo "comm 0 7 7 ${2##*/}"
		echo "build-id $(readelf -n "$2" | sed -n 's/.*Build ID: //p') $PWD/$2"
		echo "mmap 0 7 0x100000 0x100000 0 $PWD/$2"
		for address in $(nm -n "${3:-$2}" | awk '$2 == "t" { print $1 }'); do
			samples $((weight += 100)) 10 $((0x100000 + 0x$address + 1))
		done
	} | "$PROGRAMS/make_recording" file >"$1"
}

weights() {
	"$TOOL" diff -t, "$@" | grep -v '^#' | cut -d, -f1,2,9- | LC_ALL=C sort | paste -sd'|'
}

@test "diff: files pair across paths, versions and names, and functions of one name add up" {
	need_program cc
	build v1/libx.so.1.2 parse helper helper
	build v2/libx.so.2 helper parse
	recorded a v1/libx.so.1.2
	recorded b v2/libx.so.2
	assert_equal "$(weights a b)" '1000,2000,libx.so.2,[.] parse|5000,1000,libx.so.2,[.] helper'
	assert_equal "$(weights a b -s sym,srcfile -S helper)" '0,1000,[.] helper,0.c|2000,0,[.] helper,1.c|3000,0,[.] helper,2.c'
	cp v1/libx.so.1.2 before
	cp v2/libx.so.2 after
	recorded a before
	recorded b after
	assert_has "$("$TOOL" diff a b)" '# Paired: before with after'
	for name in before after; do
		assert_equal "$(weights a b -s comm,dso -d $name -C $name)" '6000,3000,after,after'
	done
}

@test "diff: functions without names pair by address only within one build" {
	need_program cc
	build one.debug first second
	build two.debug second first
	mkdir v1 v2
	strip -o v1/app one.debug
	strip -o v2/app two.debug
	recorded a v1/app one.debug
	recorded b v2/app two.debug
	assert_has "$(weights a a)" '2000,2000,app,[.] app@0x'
	assert_equal "$(weights a b)" '3000,3000,app,[.] [unknown]'
	assert_has "$("$TOOL" diff a b)" '# app may be another build, so its functions without names'
	recorded c one.debug
	assert_equal "$(weights a c)" '1000,1000,one.debug,[.] first|2000,2000,one.debug,[.] second'
	# These are not new: the old build only has no names for them.
	assert_equal "$("$TOOL" diff -t, b c | grep second | cut -d, -f1-4)" '0,2000,+2000,doubtful'
	assert_equal "$("$TOOL" diff -t, b c | grep -v '^#' | grep unknown | cut -d, -f1-4)" '3000,0,-3000,doubtful'
}

@test "diff: events pair by what they count, in any order, and others are left out or refused" {
	events() {
		local event i=0

		for event; do echo "event $event"; done
		for event; do echo "sample 1 $((i++)) 7 7 $((10 ** i)) 0x1010"; done
	}
	events '1 0 - cpu-clock:P' '1 2 - page-faults' '0 0 - cycles' '2 7 - sched:a' | old
	events '2 9 - sched:a/period=2/' '1 2 - faults' '1 1 - task-clock' '0 1 - instructions' | new
	run -0 --separate-stderr compared -p
	assert_equal "$(grep -oE '(Event: .*|Total: [0-9]+ to [0-9]+)' <<<"$output" | paste -sd'|')" \
		'Event: sched:a and sched:a/period=2/|Total: 10000 to 10|Event: page-faults and faults|Total: 100 to 100|Event: cpu-clock:P and task-clock|Total: 10 to 1000'
	assert_has "$stderr" 'cycles is left out, since only perf.data.old has it'
	assert_equal "$(compared --event page-faults | grep -c Event:)" 1
	run -2 compared --event cycles
	assert_has "$output" "perf.data has no event named 'cycles'"
	events '0 1 - instructions' | new
	run -1 compared
	assert_has "$output" 'do not count the same'
}

@test "diff: the flame graph shows what is gone, and colours only sure changes" {
	need_program xmllint
	two_runs
	compared --flamegraph out.svg --merge-threads
	frame() {
		xmllint --xpath "concat(//*[*[1][starts-with(., '$1 (')]]/*[1], //*[*[1][starts-with(., '$1 (')]]/*[2]/@width, ' ', //*[*[1][starts-with(., '$1 (')]]/*[2]/@fill)" out.svg
	}
	assert_equal "$(frame leaf)" 'leaf (100.0ms to 0, -100.0ms, gone; share 10.00% to 0.00%)4.0000% hsl(212,90%,62%)'
	assert_equal "$(frame fresh)" 'fresh (0 to 90.00ms, +90.00ms, new; share 0.00% to 6.00%)3.6000% hsl(4,90%,62%)'
	assert_has "$(frame walk)" '+67%; share 60.00% to 66.67%)64.0000% hsl(4,90%,78%)'
	compared --flamegraph out.svg perf.data perf.data
	assert_has "$(frame app)" 'within sampling noise; share 100.00% to 100.00%)100.0000% hsl(212,6%,'
}

@test "diff: what cannot be compared is refused, and no recording is written over" {
	refused() {
		run "-$1" "$TOOL" diff --symfs . "${@:3}"
		assert_has "$output" "$2"
	}
	refused 1 'record a second time'
	two_runs
	refused 2 'two recordings, not 3' a b c
	refused 2 "perf's -c (--compute)" -c ratio
	refused 2 'by pid' -s pid
	refused 1 'record with --off-cpu' -s state
	refused 2 'mangled names change' --no-demangle
	refused 2 '--sort is for the table' -s dso --flamegraph out.svg
	refused 2 'the recording itself' --flamegraph perf.data.old
	refused 1 'select no sample' -S nothing
	printf '%s\n' 'event 1 0 - cpu-clock' "$(samples 1 1 0x1010)" | new
	refused 1 'perf.data was recorded without them' --children
	new <<<'event 1 0 g cpu-clock'
	refused 1 'perf.data has no samples' --flamegraph out.svg
	[ ! -e out.svg ]
}
