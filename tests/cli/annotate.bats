#!/usr/bin/env bats
# What annotate makes of made-up recordings of real programs' instructions.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading
load ../support/lines

setup() {
	common_setup
	need_program llvm-objdump
}

annotate() {
	squeezed "$TOOL" annotate "$@"
}

headings() {
	annotate "$@" | grep -B1 'of all, ' | grep -v 'of all, \|^--' | cut -c3- | sort
}

# The addresses of the instructions that have one sample.
sampled() {
	annotate -n "$@" | awk '$2 == 1 && $3 ~ /^[0-9a-f]+:$/ { print $3 }' | tr -d :
}

@test "annotate: the hottest function, line and part come first" {
	cp -r "$LINES" src
	sed -i "s|sink = left(sink);|& $(printf 'sink++;%.0s' {1..20})|" src/hot.c
	build cc -O1 -g
	first=$(addresses_in churn | head -n 1) last=$(addresses_in churn | tail -n 1)
	printf '%s\n' "$first" "$last" "$last" "$last" "$(addresses_in left | head -n 1)" | record_stacks
	run -0 annotate
	assert_has "$output" "# churn
# 80.00% of all, 4 samples, in $PWD/app
# Share Line, and below it those that are inlined there
75.00% hot.c:15 }
25.00% hot.c:"
	[[ $output == *"part 1 of 2: 75.00%"*"75.00% $last: ret"*"part 2 of 2"*"25.00% $first: "*"# --whole adds"*"# left"* ]]
	assert_equal "$(headings --percent-limit 50)" churn
	run -0 annotate --whole --percent-type global-hits -M intel churn
	[[ $output == *"20.00% $first: "*"60.00% $last: ret"* ]]
	assert_has "$output" " <left>"
	assert_lacks "$output" "--whole"
	assert_lacks "$output" "%r"
}

@test "annotate: with stacks, lines also have the shares of their callees, once under recursion" {
	build cc -O1 -g
	back=$(llvm-objdump -d --no-show-raw-insn app | grep -A1 -m1 -E '(call|bl).*<left>' | awk 'END { print $1 }' | tr -d :)
	leaf=$(addresses_in left | head -n 1) own=$(addresses_in churn | tail -n 1)
	call="hot.c:$(grep -n 'sink = left(sink)' src/hot.c | cut -d: -f1) "
	printf '%s\n' "$leaf $back" "$leaf $back $back" "$leaf" "$leaf" | STACKS=g record_stacks
	run -0 annotate churn
	assert_has "$output" "50.00% together
50.00% $call"
	assert_lacks "$output" Instructions
	assert_equal "$(headings)" left

	printf '%s\n' "$leaf $back" "$leaf $back" "$own $back" "$own" | STACKS=g record_stacks
	run -0 annotate -n churn
	[[ $output == *"100.00% together"?"75.00% 3 $call"*"50.00% 2 hot.c:15 }"*"100.00% 2 $own: ret"* ]]
}

@test "annotate: an inlined function has its own instructions and lines" {
	build cc -O1 -g
	addresses_in churn >addresses
	record_stacks <addresses
	assert_equal "$(sampled --whole churn)" "$(cat addresses)"
	assert_equal "$(sampled mix)" "$(sed 's/^/0x/' addresses | llvm-symbolizer --output-style=JSON -e app |
		jq -r 'select(.Symbol | length > 1) | .Address[2:]')"
	run -0 annotate mix
	assert_has "$output" "# mix, inlined into churn"
	[[ $output == *"% $(line_of MIX) return scramble"*"% $(line_of SCRAMBLE) (scramble) return number"* ]]
}

@test "annotate: C++ names, short or whole, with overloads and cold parts apart" {
	c++ -O2 -g -Wl,--build-id "$LINES/names.cc" -o app
	addresses_in '.*shop.*' | record_stacks
	assert_equal "$(headings add)" $'shop::add(double)\nshop::add(int)'
	assert_equal "$(headings 'shop::add(int)')" 'shop::add(int)'
	assert_equal "$(headings _ZN4shop3addEd)" 'shop::add(double)'
	assert_equal "$(headings shop::cart::weigh)" 'shop::cart<long>::weigh'
	assert_equal "$(headings check)" $'shop::check()\nshop::check() (cold part)'
	assert_has "$(annotate 'operator()')" "$(line_of LAMBDA) auto twice"
}

@test "annotate: it says if the source has changed or is missing" {
	build cc -O1 -g
	addresses_in left | record_stacks
	assert_lacks "$(annotate)" "# Source"
	touch -d tomorrow src/left/util.c
	assert_has "$(annotate)" "# Source may have changed: $PWD/src/left/util.c is newer than the binary that ran"
	assert_has "$(annotate)" "util.c:6 [edited?] return number / 7"
	id=$(readelf -n app | awk '/Build ID/ { print $3 }')
	install -D app "$HOME/.debug/.build-id/${id:0:2}/${id:2}/elf"
	build cc -O2 -g
	run -0 annotate
	assert_has "$output" "which has since been rebuilt, so its text is left out"
	assert_has "$output" "% util.c:"
	assert_lacks "$output" "return number"

	# clang keeps a sum of each file, so there the text decides, and not its time.
	build clang -O1 -gdwarf-5
	addresses_in left | record_stacks
	run -0 annotate
	assert_lacks "$output" "# Source"
	assert_has "$output" "util.c:6 return number / 7"
	cp -r src kept
	sed -i 1d src/left/util.c
	touch -d yesterday src/left/util.c
	run -0 annotate
	assert_has "$output" "# Source changed: $PWD/src/left/util.c is not what was compiled"
	assert_lacks "$output" "util.c:6 }"

	rm -r src
	assert_has "$(annotate)" "# No source: $PWD/src/left/util.c: No such file or directory"
	assert_has "$(annotate --prefix kept --prefix-strip "$(tr -cd / <<<"$PWD/" | wc -c)")" "util.c:6 return number / 7"
}

# shellcheck disable=SC2016 # a file's name
@test "annotate: source is shown as text, whatever its line ends and bytes" {
	printf '\xef\xbb\xbfint main(int n) { return n * n; } /* \033[2J\t\xff */\r\n' >'a $(b);.c'
	cc -O1 -g -Wl,--build-id ./*.c -o app
	addresses_in main | record_stacks
	assert_has "$(annotate)" '100.00% a $(b);.c:1 int main(int n) { return n * n; } /* \x1b[2J \xff */'$'\n'
}

@test "annotate: a stripped library has instructions, and other code its offsets" {
	build cc -O1 -g -shared -fPIC
	addresses_in churn >addresses
	strip app
	record_stacks <addresses
	assert_equal "$(sampled "app@0x$(head -n 1 addresses)")" "$(cat addresses)"
	assert_has "$(annotate)" "# No source lines: no debug information was found"

	FUNCTIONS=compiled make_up_jit <<-'END'
		event 1 0 - cpu-clock
		sample 1 0 7 7 3 0x1010
		sample 2 0 7 7 1 0x1020
	END
	run -0 annotate --symfs .
	assert_has "$output" "# No instructions: the recording holds no code that was made at run time
# Share Offset
75.00% +0x10
25.00% +0x20"
}

@test "annotate: the kernel has lines and instructions from its image alone" {
	build cc -O1 -g -nostdlib -static -Wl,-e,main,--defsym=_text=main
	nm app | awk '{ print $1, $2, $3 }' >kallsyms
	slide=$((0xffffffff81000000))
	make_up <<-END
		event 1 0 - cpu-clock
		mmap 0 -1 $(printf '%#x 0x1000000 %#x' $slide $((slide + 0x$(addresses_in main | head -n 1)))) [kernel.kallsyms]_text
		sample 1 0 7 7 1 $(printf %#x $((slide + 0x$(addresses_in left | head -n 1))))
	END
	assert_has "$(annotate --kallsyms kallsyms)" "# No instructions: they are in the kernel's image, which --vmlinux names"
	assert_equal "$(sampled -k app)" "$(addresses_in left | head -n 1)"
	assert_has "$(counted srcline -k app)" "1 util.c:"
}

@test "annotate: arm64 code, on any machine" {
	need_program aarch64-linux-gnu-objdump
	build clang --target=aarch64-linux-gnu -O1 -g -nostdlib -static -fuse-ld=lld -Wl,-e,main
	addresses_in churn >addresses
	record_stacks <addresses
	assert_equal "$(sampled)" "$(cat addresses)"
	assert_has "$(annotate)" ": bl $(addresses_in left | head -n 1) <left>"
}

@test "annotate: what goes wrong is named" {
	build cc -O1 -g
	addresses_in churn | record_stacks
	run -1 "$TOOL" annotate chrun
	assert_has "$output" "did you mean 'churn'"
	run -2 "$TOOL" annotate churn left
	run -2 "$TOOL" annotate --percent-type local
	run -2 "$TOOL" annotate --prefix-strip 1
	run -1 --separate-stderr "$TOOL" annotate --objdump 'touch made; objdump'
	assert_has "$stderr" "cannot run touch made; objdump: No such file or directory"
	assert_has "$output" "$(line_of SCRAMBLE)"
	[ ! -e made ]
	run -1 "$TOOL" annotate --objdump false
	assert_has "$output" "error: false failed"
	record_stacks </dev/null
	run -1 "$TOOL" annotate
	assert_has "$output" "has no samples"
}
