#!/usr/bin/env bats
# The names of code that no symbol table lists. perf makes the recordings that must hold no names.
# shellcheck disable=SC2154 # run sets $stderr
# bats file_tags=host

load ../support/common
load ../support/reading

JIT=$PROGRAMS/jit_code
# The program may lie in /tmp, so it is opened first.
# shellcheck disable=SC2016 # the inner shell expands these
IN_OWN_TMP='exec 4<"$0"; mount -t tmpfs none /tmp; exec "$@"'
FAULTS=(-e page-faults:u -c 1)

setup() {
	common_setup
	need_perf_events
	need_program perf
	pid='' map=''
}

teardown() {
	[ -z "$pid" ] || kill -9 "$pid" 2>/dev/null || true
	[ -z "$map" ] || rm -f "$map"
}

record_by_us() {
	"$TOOL" record -q "${FAULTS[@]}" "$@"
}

record_by_perf() {
	perf record -q --no-bpf-event --no-buildid-cache -o perf.data "${FAULTS[@]}" "$@"
}

folded() {
	run -0 --separate-stderr timeout 60 "$TOOL" report --folded -n "$@"
}

# record_container COMMAND...: it runs jit_code, which is left waiting as $pid.
record_container() {
	need_root
	unshare -mpf true || skip_kernel_lacks namespaces
	mkfifo ran end
	# shellcheck disable=SC2016 # the inner shell expands these
	record_by_perf -- sh -c '"$@" >/dev/null 2>&1 & : >ran' - \
		unshare -mpf sh -c "$IN_OWN_TMP" "$JIT" \
		"$@" /proc/self/fd/4 map=inside wait=ran wait=end 3>&-
	pid=$("$TOOL" script -F pid,ip,dso | awk '/perf-.*map/ { print $1; exit }')
}

@test "code names: the JIT map of a later process is refused" {
	record_by_perf "$JIT" map=first
	map=/tmp/perf-$("$TOOL" script -F pid | tail -1 | xargs).map
	folded
	assert_has "$output" ";first 20"

	sed -i s/first/second/ "$map"
	touch -r perf.data -d '+1 second' "$map"
	folded
	assert_lacks "$output" second
	assert_has "$stderr" "has changed since the recording"
	folded --symfs /
	assert_has "$output" ";second 20"

	rm "$map"
	folded
	assert_equal "$(grep -c 'no symbols for the JIT code' <<<"$stderr")" 1
	assert_has "$stderr" --perf-basic-prof
}

@test "code names: a JIT map is found through nested namespaces, but not through a link" {
	record_container unshare -pf
	folded
	assert_has "$output" ";inside 20"

	theirs=/proc/$pid/root/tmp/perf-1.map
	touch -d '-1 hour' "$theirs"
	folded
	assert_has "$stderr" "older than the process"

	cp "$theirs" outside
	ln -sf "$PWD/outside" "$theirs"
	folded
	assert_lacks "$output" inside
	assert_has "$stderr" "symbolic link"

	rm "$theirs"
	mkfifo "$theirs"
	folded
	assert_has "$stderr" "no plain file"
}

@test "code names: those of a container's JIT code outlast it" {
	need_root
	unshare -mpf true || skip_kernel_lacks namespaces
	mkfifo end
	"$TOOL" record -q "${FAULTS[@]}" unshare -mpf sh -c "$IN_OWN_TMP" "$JIT" /proc/self/fd/4 \
		map=inside wait=end 3>&- &
	pid=$!
	# The container ends once the recorder holds its /tmp.
	for _ in {1..200}; do
		[[ $(readlink "/proc/$pid"/fd/*)$'\n' != *$'\n/tmp\n'* ]] || break
		sleep 0.05
	done
	: >end
	wait "$pid"
	pid=''
	folded
	assert_has "$output" ";inside 20"
}

@test "code names: a jitdump file is read, and says where an address had other code" {
	for recorder in us perf; do
		record_by_$recorder "$JIT" dump=only dump=only
		folded
		assert_has "$output" ";only 40"
		record_by_$recorder "$JIT" dump=old dump=new
		folded
		assert_has "$output" ";new [or earlier code] 40"
	done
	dump=jit-$("$TOOL" script -F pid | tail -1 | xargs).dump
	truncate -s -100 "$dump"
	folded --symfs /
	assert_has "$output" ";old 40"
	echo nonsense >"$dump"
	folded --symfs /
	assert_has "$stderr" "cannot read all of"
}

@test "code names: the files of perf inject are used" {
	record_by_us -k mono -o first.data "$JIT" dump=old dump=new
	perf inject --jit -i first.data -o perf.data
	folded
	assert_has "$output" ";old 20"
	assert_has "$output" ";new 20"
}

@test "code names: a program's code keeps them in anonymous memory, and an unloaded library's does not" {
	record_by_us "$JIT" moved
	folded
	assert_has "$output" ";store 20"

	make_up <<-'END'
		event 1 0 - clock
		mmap 1 7 0x1000 0x1000 0 /program
		mmap 1 7 0x2000 0x1000 0 //anon
		mmap 1 7 0x3000 0x1000 0x2000 /program
		mmap 1 7 0x8000 0x1000 0 /library
		mmap 2 7 0x3000 0x6000 0 //anon
		sample 3 0 7 7 1 0x2000
		sample 4 0 7 7 1 0x3000
		sample 5 0 7 7 1 0x4000
		sample 6 0 7 7 1 0x8000
	END
	assert_equal "$("$TOOL" script -F ip,dso | awk '{ print $2 }' | xargs)" \
		"(/program) (/program) (/tmp/perf-7.map) (/tmp/perf-7.map)"
}

@test "code names: a stripped function goes by its file and address" {
	strip -o bare "$PROGRAMS/fault_pages"
	address=$(nm "$PROGRAMS/fault_pages" | sed -nE 's/^0*(.*) [Tt] touch_page$/\1/p')
	for recorder in us perf; do
		record_by_$recorder ./bare 30
		folded
		assert_has "$output" ";bare@0x$address 30"
	done
}

@test "code names: inlined calls come from split and from compressed DWARF" {
	cat >app.c <<-'END'
		static volatile char pages[1 << 20];
		static inline __attribute__((always_inline)) void inner(void) { pages[1 << 19] = 1; }
		__attribute__((noinline)) void outer(void) { inner(); }
		int main(void) { outer(); }
	END
	has_inner() {
		record_by_perf --call-graph dwarf,1024 "$1"
		folded
		assert_has "$output" "outer;inner 1"
	}
	for version in 4 5; do
		cc -O1 -gdwarf-$version -gsplit-dwarf app.c -o split
		has_inner ./split
	done
	rm ./*.dwo
	folded
	assert_has "$stderr" ".dwo is missing"

	cc -O1 -g app.c -o app
	objcopy --compress-debug-sections=zstd app packed || skip "needs objcopy with zstd"
	has_inner ./packed
	objcopy --only-keep-debug --compress-debug-sections=zstd app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app bare
	has_inner ./bare
}

@test "code names: a segment of zeros, which the linker puts at offset 0, lends none to the code" {
	cc -O0 -static -nostdlib -xc - -o bare <<-'END'
		static char pages[20 << 12];
		void touch(void) { for (int i = 0; i < 20; i++) pages[i << 12] = 1; }
		void _start(void) { touch(); __builtin_trap(); }
	END
	ulimit -c 0
	run "$TOOL" record -e page-faults:u -c 1 ./bare
	assert_equal "$("$TOOL" script -F ip,sym | grep -c ' touch$')" 20
}
