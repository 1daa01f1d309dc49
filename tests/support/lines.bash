# For the tests of source lines: a program of known lines, and recordings of its instructions.

LINES=$ROOT/tests/support/lines

# build COMPILER [FLAG...]: makes ./app from a copy of the sources in ./src.
build() {
	[ -d src ] || cp -r "$LINES" src
	"$@" -Wl,--build-id "$PWD"/src/{hot.c,left/util.c,right/util.c} -o app
}

# line_of MARK: "FILE:NUMBER" of the source line that has this comment.
line_of() {
	grep -rnw -- "$1" "$LINES" | sed -E 's|.*/([^/:]+:[0-9]+):.*|\1|'
}

# addresses_in FUNCTIONS: in hex, those of the instructions of ./app's functions that match.
addresses_in() {
	llvm-objdump -dC --no-show-raw-insn app |
		awk -v wanted="<($1)>:" '/>:$/ { on = $0 ~ wanted } on && /^ +[0-9a-f]+:/ && !/nop|int3|xchg/ { print $1 }' |
		tr -d :
}

# record_stacks: a sample for each line of addresses on standard input, with ./app where it was linked.
record_stacks() {
	local offset start

	read -r _ offset start _ < <(readelf -lW app | grep 'LOAD.* E ')
	{
		echo "event 1 0 ${STACKS:--} cpu-clock"
		echo "build-id $(readelf -n app | awk '/Build ID/ { print $3 }') $PWD/app"
		echo "comm 0 7 7 app"
		echo "mmap 0 7 $start 0x100000 $offset $PWD/app"
		sed -E 's/\b[0-9a-f]+\b/0x&/g; s/^/sample 1 0 7 7 1 /'
	} | make_up
}

# counted KEYS [OPTION...]: "SAMPLES TEXT" for each row of the report, in the order of the texts.
counted() {
	"$TOOL" report -q -n --no-children -s "$@" | awk '!/^#/ { $1 = ""; print substr($0, 2) }' | sort -k2
}
