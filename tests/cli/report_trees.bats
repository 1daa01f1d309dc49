#!/usr/bin/env bats
# report's callers and callees, its other layouts, and what it does on a terminal.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

export FUNCTIONS=$'main\nwalk\ncopy\n__memmove_avx_unaligned\n=a,"b;c'

# main calls walk, which calls itself and copy. Both of those copy memory.
stacks() {
	make_up_jit <<-'END'
		event 1 0 g cpu-clock
		event 1 2 g page-faults
		repeat 2 1 sample 1 0 7 7 250 0x3010 0x2010 0x2010 0x1010
		sample 5 0 7 7 296 0x2010 0x1010
		sample 6 0 7 7 100 0x3010 0x1010
		sample 7 0 7 7 3 0x4010 0x3010 0x1010
		sample 8 0 7 7 1 0x4010 0x2010 0x1010
		sample 9 0 7 7 100 0x9010 0x1010
		sample 10 1 7 7 9 0x5010
		sample 11 1 7 7 1 0x3010
	END
}

rows() {
	squeezed "$TOOL" report --symfs . -s symbol "$@" | grep -v '^#'
}

clock() {
	rows --event cpu-clock "$@"
}

# on_terminal COLUMNS OPTION...: report's output and status in a pseudo-terminal.
on_terminal() {
	local line

	printf -v line '%q ' "$TOOL" report --symfs . "${@:2}"
	TERM=xterm NO_COLOR=1 SHELL=$BASH timeout 60 script -qec "stty cols $1; $line" /dev/null </dev/null >screen
	local status=$?
	tr -d '\r' <screen
	return $status
}

@test "report: --callers and --callees draw one function's tree, with recursion counted once" {
	stacks
	run -0 --separate-stderr "$TOOL" report --symfs . --event cpu-clock --callers copy
	assert_equal "$(tail -n +3 <<<"$output")" '# Below a row: its callers, then theirs (from 1% of the row, then 10%)
#
#   Total      Self  Shared Object  Symbol
   60.30%    60.00%  perf-7.map     [.] copy
           |-  50.00% walk
           |   50.00% main
           `-  10.30% main'
	assert_equal "$(clock --callers walk -g folded,period)" \
		$'79.70% 29.60% [.] walk\n797 walk;main'
	assert_equal "$(clock --symbol-filter walk -g folded,period,callee)" \
		$'79.70% 29.60% [.] walk\n500 walk;walk;main\n297 walk;main'
	assert_equal "$(clock --callees walk -g folded,count,0)" \
		$'79.70% 29.60% [.] walk\n2 walk;copy\n1 walk\n1 walk;__memmove_avx_unaligned'
}

@test "report: --callers finds a light function, by the name that people know" {
	stacks
	assert_equal "$(clock --callers memcpy --percentage relative -g folded)" \
		'100.00% 100.00% [.] __memmove_avx_unaligned
75.00% __memmove_avx_unaligned;copy;main
25.00% __memmove_avx_unaligned;walk;main'
	assert_equal "$(clock --callers memcpy | wc -l)" 5
	assert_equal "$(clock --callers memcpy -s dso)" "$(clock --callers memcpy -s dso,symbol)"
	assert_equal "$(clock --callees walk -g 0 | tail -n 1)" '`- 0.10% __memmove_avx_unaligned'
	run -0 clock --callers WAL -g none
	assert_has "$output" $'whose names hold it\n79.70% 29.60% [.] walk'
	run -1 "$TOOL" report --symfs . --callers wakl
	assert_has "$output" "did you mean 'walk'"
}

@test "report: -g takes perf's words, in any order" {
	stacks
	assert_equal "$(clock -g)" "$(clock -g graph,0.5,caller,function,percent)"
	assert_equal "$(clock -G)" "$(clock --call-graph=' Caller , GRAPH')"
	assert_equal "$(clock -g --no-children)" "$(clock --no-children -gcallee)"
	assert_equal "$(clock -g none -G)" "$(clock)"
	assert_equal "$(clock -S copy -g caller,folded)" \
		$'60.00% [.] copy\n50.00% main;walk;walk;copy\n10.00% main;copy'
	assert_equal "$(clock -S copy -g flat,0,1)" $'60.00% [.] copy\n50.00% copy\nwalk\nwalk\nmain'
	assert_equal "$(clock -S copy -g fractal,20)" \
		$'60.00% [.] copy\n`- 83.33% walk\n100.00% walk\n100.00% main'
	assert_equal "$(clock -g 70 --symbol-filter mai)" $'100.00% 0.00% [.] main\n`- 79.70% walk'
	assert_equal "$(clock -g 1,1 --symbol-filter mai | tail -n +2)" \
		$'|- 79.70% walk\n| 50.00% walk\n| 50.00% copy'
	assert_equal "$(clock -s comm -g callee,40)" $'100.00% 100.00% app\n`- 60.00% copy\n50.00% walk\n50.00% walk\n50.00% main'
}

@test "report: -U, --percentage, --hierarchy and -w" {
	stacks
	assert_has "$(clock -g)" '10.00% [perf-7.map]'
	assert_equal "$(clock -U --no-children --percent-limit 1)" $'66.67% [.] copy\n32.89% [.] walk'
	assert_equal "$(clock -S copy,walk --no-children --percentage relative)" \
		$'66.96% [.] copy\n33.04% [.] walk'
	run -0 "$TOOL" report --symfs . --event page-faults -H -s comm,symbol --no-children
	assert_equal "$(tail -n 4 <<<"$output")" '#    Self  Command / Symbol
  100.00%  app
   90.00%     [.] =a,"b;c
   10.00%     [.] copy'
	run -0 "$TOOL" report --symfs . --event page-faults --no-children -w 7,4,6
	assert_equal "${lines[-1]}" ' 10.00%  app   pe…map  [.] copy'
}

@test "report: --group puts events side by side, and -t keeps names in their fields" {
	stacks
	assert_equal "$(rows --group --no-children -n --percent-limit 25)" \
		$'60.00% 3 10.00% 1 [.] copy\n29.60% 1 0.00% 0 [.] walk\n0.00% 0 90.00% 1 [.] =a,"b;c'
	run -0 "$TOOL" report --symfs . --group-sort-idx 1 --no-children --percent-limit 50 -t, -s sym
	assert_equal "$(tail -n 3 <<<"$output")" '# Self cpu-clock,Self page-faults,Symbol
0.00%,90.00%,"[.] =a,""b;c"
60.00%,10.00%,[.] copy'
	make_up_jit <<<$'event 1 0 - x/a,=b/\ncomm 0 7 8 =1+1\nsample 1 0 7 8 1 0x1010'
	run -0 "$TOOL" report --symfs . -s comm -t,
	assert_equal "${lines[0]} ${lines[-1]}" "# Samples: 1 of event 'x/a.=b/' 100.00%,'=1+1"
}

@test "report: what cannot be drawn is refused with its cause" {
	stacks
	refused() {
		run "-$1" "$TOOL" report --symfs . "${@:3}"
		assert_has "$output" "$2"
	}
	refused 2 "did you mean 'graph'" -g grpah
	refused 2 "threshold of -g" -g 101
	refused 2 "third number" -g 1,2,3
	refused 2 "--call-graph is for the table" -g caller --folded
	refused 2 "-t writes plain rows" -g -t,
	refused 2 "no quote" -t '"'
	refused 2 "set the order" --callers main -g caller
	refused 2 "one at a time" --callers main --callees main
	refused 1 "more than 2 events" --group-sort-idx 2
}

@test "report: a tree ends after 256 frames, and says so" {
	printf -v callers ' 0x2010 0x3010%.0s' {1..200}
	make_up_jit <<<$'event 1 0 g cpu-clock\n'"sample 1 0 7 7 1 0x4010 $callers 0x1010"
	assert_has "$(rows --callers memcpy -g folded)" 'copy;walk;[more frames]'
	assert_has "$(rows --callees main -g folded)" 'walk;copy;[more frames]'
	assert_has "$(rows --no-children -g folded,caller)" '100.00% [more frames];walk;copy'
	assert_equal "$(rows --callers memcpy | wc -l)" 257
}

@test "report: on a terminal, names are short and told apart, and rows fit" {
	FUNCTIONS=$(printf '%s\n' _ZN2ns3BoxIiE4spinEv _ZN2ns3BoxIlE4spinEv _ZN2ns3BoxIiE4stopE{i,l} \
		"$(printf '世界%.0s' {1..40})")
	make_up_jit < <(echo 'event 1 0 g cpu-clock'; for i in {1..5}; do echo "sample $i 0 7 7 $i 0x${i}010 0x5010"; done)
	run -0 on_terminal 60 --no-pager -s symbol -g callee
	assert_lacks "$output" '<'
	assert_has "$output" '# Tags'
	assert_has "$output" '# Rows that look alike'
	assert_has "$output" …
	[[ $(grep -v '^#' <<<"$output" | LC_ALL=C.UTF-8 wc -L) =~ ^(59|60)$ ]]
	mapfile -t tagged < <(grep -o 'ns::Box::spin#.*' <<<"$output")
	assert_equal "$(rows --no-children -S "${tagged[0]}")" '13.33% [.] ns::Box<long>::spin'
	assert_equal "$(rows --no-children -S "${tagged[1]}")" '6.67% [.] ns::Box<int>::spin'
	assert_equal "$(rows --no-children -S ns::Box::spin | wc -l)" 2
	assert_equal "$(rows --callers spin -g none | wc -l)" 2
	run -0 on_terminal 40 --no-pager --full-names
	assert_has "$output" 'ns::Box<int>::stop(long)'
	assert_lacks "$output" …
}

@test "report: -S says that its totals are partial" {
	stacks
	run -0 "$TOOL" report --symfs . -S walk
	assert_has "$output" '# Total* is of the chosen samples only'
	assert_has "$output" '#  Total*      Self'
	assert_lacks "$("$TOOL" report --symfs . -S walk --no-children)" 'Total*'
	assert_lacks "$("$TOOL" report --symfs . --callers walk)" 'Total*'
}

@test "report: a name as one command prints it works in the others" {
	FUNCTIONS=$(printf '%s\n' _ZN2ns3BoxIiE4spinEv _ZN2ns3BoxIlE4spinEv _ZN2ns12_GLOBAL__N_14readEv read _Zlt1AS_)
	make_up_jit < <(echo 'event 1 0 g cpu-clock'; for i in {1..5}; do echo "sample $i 0 7 7 1 0x${i}010"; done)
	chosen() { rows --no-children "$@" | cut -d' ' -f3- | paste -sd'|'; }
	tag=$(chosen --short-names -S 'ns::Box<int>::spin,ns::Box<long>::spin' | grep -o 'spin#[0-9a-f]*' | head -1)
	one=$(chosen -S "ns::Box::$tag")
	[[ $one =~ ^ns::Box\<(int|long)\>::spin$ ]]
	for option in -S --callers; do
		assert_equal "$(chosen $option "$tag")" "$one"
		assert_equal "$(chosen $option spin)" 'ns::Box<int>::spin|ns::Box<long>::spin'
		assert_equal "$(chosen $option ns::read)" 'ns::(anonymous namespace)::read'
		assert_equal "$(chosen $option 'operator<,read')" 'operator<|read'
		assert_equal "$(chosen $option _ZN2ns3BoxIiE4spinEv)" 'ns::Box<int>::spin()'
		run "$TOOL" report --symfs . $option 'spin#0000'
		assert_has "$output" "did you mean 'ns::Box<int>::spin' or 'ns::Box<long>::spin'?"
		assert_lacks "$output" inline
	done
	assert_equal "$("$TOOL" script --symfs . -S spin -F period | wc -w)" 2
	assert_has "$(rows -i - -S "$tag" <perf.data 2>&1)" "did you mean"
	assert_lacks "$("$TOOL" report --symfs . --short-names -s comm)" '# Tags'
	# diff keeps the end of a name, where its tag is.
	TERM=xterm run -0 script -qec "stty cols 56; '$TOOL' diff --no-pager --symfs . -s sym -S $tag perf.data perf.data" /dev/null </dev/null
	assert_has "$output" '# Tags'
	assert_has "${lines[-1]#*…}" "${tag#spin}"
	assert_has "${lines[-1]}" …
}

@test "report: the pager gets the notes and the table, and may be quit or fail" {
	FUNCTIONS=$(seq -f 'a_function_with_a_long_name_%g' 250)
	make_up_jit < <(echo 'event 1 0 - cpu-clock'; awk 'BEGIN {
		for (i = 0; i < 3000; i++) printf "sample 1 0 7 %d 1 %d\n", 8 + i, 4096 * (1 + i % 250) }')
	long=(-s 'pid,symbol' -g)
	PERF_PAGER='sed s/^/paged:/' PAGER=false run -0 on_terminal 80 "${long[@]}"
	assert_has "${lines[0]}" 'paged:note: cpu-clock was recorded without stacks'
	assert_equal "$(grep -vc ^paged: <<<"$output")" 0
	unset PERF_PAGER
	PAGER='head -n 2' run -0 on_terminal 80 "${long[@]}"
	assert_equal "${#lines[@]}" 2
	PAGER='exit 3' run -1 on_terminal 80 "${long[@]}"
	assert_has "$output" $'record -g adds them\nerror: the pager \'exit 3\' failed'
	PAGER=false run -1 on_terminal 80 --callers nothing
	assert_has "$output" "named 'nothing'"
	assert_lacks "$output" pager
	PERF_PAGER='' PAGER=false run -0 on_terminal 80 -s dso
	PAGER=false run -0 "$TOOL" report --symfs . -s dso
}
