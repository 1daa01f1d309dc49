#!/usr/bin/env bats
# Source lines in report, script and pprof, on made-up recordings of real programs' instructions.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading
load ../support/lines

setup() {
	common_setup
	need_program llvm-objdump
}

record_all() {
	addresses_in 'main|churn|left|right' >addresses
	record_stacks <addresses
}

# Each sample's lines, innermost first, must be those of LLVM's symbolizer for the binary $1.
held_against_llvm() {
	sed 's/^/0x/' addresses | llvm-symbolizer --output-style=JSON -e "${1:-app}" |
		jq -r '[.Symbol[] | "\(.FileName):\(.Line)"] | join(" ")' >wanted
	grep -q "mix.h.* .*mix.h.* .*hot.c" wanted
	"$TOOL" script --json -F +srcline | jq -r '[(.inlines // [.])[] | "\(.srcfile):\(.srcline)"] | join(" ")' |
		diff wanted -
}

@test "lines: each instruction has its lines, in each form of DWARF" {
	local flags
	for flags in 'cc -g' 'cc -gdwarf-4 -gz' 'cc -g -gsplit-dwarf' 'clang -g' 'clang -gdwarf-4 -gsplit-dwarf'; do
		echo "$flags"
		# shellcheck disable=SC2086 # a command
		build $flags -O1
		record_all
		held_against_llvm
	done
}

@test "lines: they come from a debug file or the cache, and never from another build" {
	build cc -O1 -g
	record_all
	cp app ran
	objcopy --only-keep-debug --compress-debug-sections=zstd app app.debug
	objcopy --strip-debug --add-gnu-debuglink=app.debug app
	held_against_llvm ran

	rm app.debug
	run -0 --separate-stderr "$TOOL" report -s srcline
	assert_has "$output" " churn+0x0"
	assert_equal "${stderr%%;*}" "note: no source lines for app: no debug information was found"
	assert_equal "$(counted srcfile)" "$(wc -l <addresses) [app]"

	build cc -O2 -g
	run -0 --separate-stderr "$TOOL" report -s srcline
	assert_lacks "$output" ".c:"
	assert_has "$stderr" "no source lines for app: the file that ran is gone, or has changed"

	id=$(readelf -n ran | awk '/Build ID/ { print $3 }')
	install -D ran ".debug/.build-id/${id:0:2}/${id:2}/elf"
	held_against_llvm ran
}

@test "lines: a large compressed debug file is expanded once, and a damaged copy again" {
	build cc -O1 -g
	record_all
	cp app ran
	head -c 300000 /dev/urandom >noise
	head -c 300000 /dev/zero >>noise
	objcopy --add-section .debug_noise=noise app
	objcopy --compress-debug-sections=zlib app
	held_against_llvm ran
	copy=$(echo .debug/.evsel-tool/lines/*)
	before=$(stat -c '%i %s %y' "$copy")
	held_against_llvm ran
	assert_equal "$(stat -c '%i %s %y' "$copy")" "$before"
	truncate -s -700000 "$copy"
	held_against_llvm ran
	assert_has "$before" " $(stat -c %s "$copy") "
}

@test "lines: code does not get the lines of a function that the linker dropped" {
	cp -r "$LINES" src
	{
		echo 'void dropped(void) {'
		yes 'sink++;' | head -n 500
		echo '}'
	} >>src/hot.c
	build cc -O1 -g -ffunction-sections -Wl,--gc-sections
	addresses_in churn | record_stacks
	run -0 "$TOOL" report -s srcline
	assert_has "$output" "not all source lines for app"
	assert_lacks "$output" "hot.c:"
}

@test "report: rows by line, file and offset, with two files of one name apart" {
	build cc -O1 -g
	record_all
	lefts=$(addresses_in left | wc -l) rights=$(addresses_in right | wc -l)
	assert_has "$(counted srcfile)" "$lefts left/util.c"
	assert_has "$(counted srcfile)" "$rights right/util.c"
	assert_has "$(counted srcfile --full-source-path)" "$lefts $PWD/src/left/util.c"
	assert_equal "$(counted srcline | grep -c '/util.c:6$')" 2
	assert_has "$(counted symbol,srcline)" "[.] scramble (inlined) $(line_of SCRAMBLE)"
	assert_has "$(counted symbol,srcline --no-inline)" "[.] churn $(line_of SCRAMBLE)"
	assert_equal "$(counted symoff | grep -c '^1 \[.\] [a-z]*+0x')" "$(wc -l <addresses)"
}

# One sample in scramble, with the address at which churn returns to main.
record_call() {
	build cc -O1 -g -fno-omit-frame-pointer
	inner=$(addresses_in churn | sed 's/^/0x/' | llvm-symbolizer --output-style=JSON -e app |
		jq -r 'select(.Symbol | length == 3) | .Address[2:]' | head -n 1)
	back=$(llvm-objdump -d app | awk '/(call|bl).*<churn>/ { getline; print $1 }' | tr -d :)
	STACKS=g record_stacks <<<"$inner $back"
}

@test "lines: recursion through inlined code is folded" {
	record_call
	again=$(printf %x $((0x$inner + 1)))
	STACKS=g record_stacks <<<"$inner $again $again $back"
	assert_has "$("$TOOL" report --folded --inline)" "churn;mix;scramble;churn;mix;scramble;churn"
	tree() { "$TOOL" report --inline "$@" | tail -n 1 | sed 's/ (inlined)//g'; }
	assert_equal "$(tree --callers churn -g folded)" '100.00% churn;main'
	assert_equal "$(tree --callers churn -g folded,srcline)" \
		"100.00% churn $(line_of CALLS_MIX);main $(line_of CALLS_CHURN)"
	assert_equal "$(tree --callees main -g folded)" '100.00% main;churn;mix;scramble'
	assert_equal "$(tree --callees churn -g folded)" '100.00% churn;mix;scramble'
}

@test "lines: a stack has the lines of its calls, inlined ones too" {
	record_call
	scramble=$(line_of SCRAMBLE) mix=$(line_of MIX) churn=$(line_of CALLS_MIX) main=$(line_of CALLS_CHURN)
	assert_equal "$("$TOOL" script -F ip,sym,srcline | awk '{ print /^\t/ ? $2 : $0 }' | xargs)" \
		"scramble $scramble (inlined) mix $mix (inlined) churn $churn main $main"
	assert_equal "$("$TOOL" script -G -F srcline | tail -n 1)" "  $scramble"
	assert_equal "$("$TOOL" script --json -F +srcline | jq -r '.stack[-1] | "\(.srcfile):\(.srcline)"')" "$PWD/src/$main"
	assert_equal "$(squeezed "$TOOL" report -s srcline | grep -v '^#' | sort)" "$(sort <<-END
		100.00% 100.00% $scramble
		100.00% 0.00% $mix
		100.00% 0.00% $churn
		100.00% 0.00% $main
	END
	)"
	assert_has "$("$TOOL" report --no-children -g callee,srcline)" "main $main"
	assert_equal "$("$TOOL" report --folded --inline)" "app;main;churn;mix;scramble 1"
}

@test "report: the real pprof lists a function's source" {
	need_program go
	record_call
	"$TOOL" report --pprof out.pb.gz
	run -0 squeezed go tool pprof -sample_index=samples -list . out.pb.gz
	assert_has "$output" "1 1 $(line_of SCRAMBLE | cut -d: -f2): return number * 2654435761U"
	assert_has "$output" ". 1 $(line_of CALLS_MIX | cut -d: -f2): sink = mix(sink);"
	assert_has "$output" ". 1 $(line_of CALLS_CHURN | cut -d: -f2): churn("
	run -0 squeezed go tool pprof -raw out.pb.gz
	assert_has "$output" "0x$inner M=1 scramble $PWD/src/$(line_of SCRAMBLE)"
	assert_has "$output" "$PWD/app $(readelf -n app | awk '/Build ID/ { print $3 }')"
}
