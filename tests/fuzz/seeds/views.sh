#!/bin/bash
# views.sh DIR: an input of each kind that fuzz_views.c takes.
set -eu

folder=$1 count=0

# seed KIND: of standard input.
seed() {
	{ echo "$1" && cat; } >"$folder/seed-$((++count))"
}

# words NUMBER...: 32 bits each, with the low byte first.
words() {
	for number; do
		printf '%b' "$(printf '\\x%02x' $((number & 255)) $((number >> 8 & 255)) \
			$((number >> 16 & 255)) $((number >> 24)))"
	done
}

"$(dirname "$0")/app"
seed program <"$HOME/app"
seed program < <(objcopy --compress-debug-sections "$HOME/app" "$HOME/small" && cat "$HOME/small")
seed objdump < <(objdump --disassemble=churn --insn-width=15 "$HOME/app" | sed -E 's/ ([0-9a-f]+) <.*/ 0x\1/')
seed names <<-'END'
	std::map<int, int>::find(int) const
	std::map<char, (1 > 2)>::find[abi:cxx11](char) &&
	a::operator<< <int>(a::{lambda(int)#1}::operator()(int))
	<alloc::vec::Vec<T> as core::ops::Drop>::drop::<fn() -> u8>
	(anonymous namespace)::'lambda'(int)::関数の名前の関数
END
seed jit-map <<<$'1000 100 outer\r\n0x1010 0x10 inner one\nffffffffffffff00 ff last'
seed jitdump < <(
	words 0x4a695444 1 40 62 0 7 0 0 0 0
	words 0 60 0 0 7 7 0x1000 0 0x1000 0 0x100 0 1 0 0x61
	words 0 60 0 0 7 7 0x1080 0 0x1080 0 0x100 0 2 0 0x62
	words 1 64 0 0 7 7 0x2000 0 0x1000 0 0x2000 0 0x100 0 1 0
)
seed kallsyms <<<$'ffffffff81000000 T _text\nffffffff83000000 T _etext\nffffffffc0000000 t in\t[module]'
while read -r option value; do
	seed "$option" < <(printf %s "$value")
done <<-'END'
	--call-graph graph,0.5,3,caller,srcline,count
	--call-graph fractal,callee,address,period
	--callers churn,a::f#1234,ch…n
	--column-widths 3,0,20
	--field-separator ,
	--sort comm,dso,symbol,srcline,state,cpu,.pid/raw
	--symbols a::f<int>(int) const,__memcpy_avx,f.cold,chrun
	--time 0.000000002,1
	--fields +srcline,-period,sw:ip,sym
END
