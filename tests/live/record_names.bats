#!/usr/bin/env bats
# That a recording keeps the names of the code that ran, and the cache its binaries.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # run sets $stderr; inner shells expand their own words; each test is a subshell
# bats file_tags=host

load ../support/common
load ../support/record

FAULTS=(-e page-faults:u -c 1)

# build NAME [OPTION...]: ./app, which takes its page faults in NAME, and then runs its arguments.
build() {
	cc -O0 -DNAME="$1" "${@:2}" -xc - -o app <<-'END'
		#include <stdlib.h>
		static char pages[200 << 12];
		void NAME(void) { for (int i = 0; i < 200; i++) pages[i << 12] = 1; }
		int main(int count, char **words) { NAME(); return count > 1 && system(words[1]); }
	END
}

# has_faults_in NAME [OPTION...]: with no cache, and without a warning.
has_faults_in() {
	run -0 --separate-stderr env HOME=/nowhere "$TOOL" report -d app "${@:2}"
	assert_has "$output" "[.] $1"
	assert_lacks "$stderr" "/app"
}

@test "names: every form of a recording keeps them, with or without a build id" {
	for id in sha1 none; do
		build before -Wl,--build-id=$id
		record -N "${FAULTS[@]}" -o plain ./app
		record -N "${FAULTS[@]}" -z -g -o packed ./app
		record -N "${FAULTS[@]}" --overwrite -o overwritten ./app
		"$TOOL" record -N "${FAULTS[@]}" -o - ./app >stream
		build after -Wl,--build-id=$id
		for file in plain packed overwritten stream; do
			has_faults_in before -i $file
			assert_lacks "$output" after
			perf script -i $file -F ip >/dev/null
		done
	done
}

@test "names: a killed recording keeps them" {
	build before
	run -137 "$TOOL" record -N "${FAULTS[@]}" sh -c './app
		timeout 20 sh -c "until grep -aq befor[e] perf.data; do sleep 0.1; done"
		sleep 0.5; kill -KILL $PPID'
	rm app
	has_faults_in before
}

@test "names: a file without a build id that is overwritten lends none to what ran before" {
	build second -Wl,--build-id=none
	mv app next
	build first -Wl,--build-id=none
	record "${FAULTS[@]}" sh -c 'ln -s app old; ./old; sleep 0.1; cat next >app; ./app'
	run -0 "$TOOL" report -c old
	assert_lacks "$output" second
	run -0 "$TOOL" report -c app
	assert_lacks "$output" first
}

@test "names: a container that has ended keeps them, whatever is at its paths outside" {
	unshare -m true || skip_kernel_lacks "mount namespaces"
	for id in sha1 none; do
		build inside -Wl,--build-id=$id
		mv app other
		build outside -Wl,--build-id=$id
		record -N "${FAULTS[@]}" timeout 20 unshare -m sh -c 'mount --bind "$0" app
			./app "until grep -aq insid[e] perf.data; do sleep 0.1; done"' other
		has_faults_in inside
		assert_lacks "$output" outside
	done
}

@test "names: the kernel's need no kallsyms, which is kept for the user alone" {
	need_root
	export XDG_RUNTIME_DIR=$PWD
	for file in read kept; do
		record -e cpu-clock:k -o $file dd if=/dev/zero of=/dev/null bs=1M count=500 status=none
		run -0 --separate-stderr unshare -m sh -c \
			'mount --bind /dev/null /proc/kallsyms; "$0" report -i "$1"' "$TOOL" $file
		[[ $output =~ \[k\]\ [a-z_] ]]
		assert_lacks "$stderr" "no kernel symbols"
	done
	assert_equal "$(stat -c %a .evsel-tool/kallsyms)" 600
}

@test "names: a reader keeps kallsyms too, and does not use it while the kernel hides its own" {
	need_root
	need_program perf
	export XDG_RUNTIME_DIR=$PWD
	perf record -q --no-bpf-event -N -e cpu-clock:k dd if=/dev/zero of=/dev/null bs=1M count=500 status=none
	"$TOOL" script -F ip,sym,symoff >first
	grep -Eq ' [a-z_]+\+0x' first
	touch -c -d @1 .evsel-tool/kallsyms
	assert_equal "$("$TOOL" script -F ip,sym,symoff)" "$(<first)"
	assert_equal "$(stat -c %Y .evsel-tool/kallsyms)" 1
	# A kill may leave half a file on NFS. This one ends in a whole name.
	truncate -s "$(LC_ALL=C grep -obUaP '_stext.{200}\w*\K\x00' .evsel-tool/kallsyms | awk -F: '{ print $1 + 1; exit }')" \
		.evsel-tool/kallsyms
	assert_equal "$("$TOOL" script -F ip,sym,symoff)" "$(<first)"
	run -0 unshare -m sh -c 'mount --bind /dev/null /proc/kallsyms; "$0" script -F ip,sym' "$TOOL"
	assert_has "$output" "no kernel symbols"
}

@test "names: a user without privileges keeps them too" {
	need_root
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] ||
		skip_kernel_lacks "events for users without privileges"
	build before
	setpriv --bounding-set=-all --inh-caps=-all "$TOOL" record -N -g "${FAULTS[@]}" ./app \
		'timeout 20 sh -c "until grep -aq befor[e] perf.data; do sleep 0.1; done"; rm app'
	build after
	has_faults_in before
	assert_lacks "$output" after
}

@test "cache: perf finds a private copy of a program that has been rebuilt" {
	HOME=$PWD
	build before
	record "${FAULTS[@]}" ./app
	copy=$(echo .debug/.build-id/*/"$(readelf -n app | sed -n 's/.*Build ID: ..//p')"/elf)
	cmp app "$copy"
	assert_equal "$(stat -c '%a %h' "$copy")" "600 1"
	build after
	assert_has "$(perf script -F ip,sym)" before
}

@test "cache: readers look in the one that PERF_BUILDID_DIR names too" {
	export PERF_BUILDID_DIR=$PWD/elsewhere
	build before -g
	record "${FAULTS[@]}" ./app
	build after
	assert_has "$("$TOOL" report -d app -s srcline)" "<stdin>:3"
}

@test "cache: past 2 GiB our oldest copies go, and nothing else" {
	HOME=$PWD
	ours=.debug/.evsel-tool/binaries
	mkdir -p $ours/{aa01,aa02} .debug/perfs/aa03 .debug/.build-id/aa
	truncate -s 1G $ours/{aa01,aa02}/elf .debug/perfs/aa03/elf
	touch -d '2 days ago' $ours/aa01 $ours/aa02/elf .debug/perfs/aa03
	ln -s ../../.evsel-tool/binaries/aa01 .debug/.build-id/aa/01
	build before
	record "${FAULTS[@]}" ./app
	[[ ! -e $ours/aa01 && ! -L .debug/.build-id/aa/01 ]]
	[[ -e $ours/aa02/elf && -e .debug/perfs/aa03/elf ]]
}

@test "names: a BPF program has its own, whether it was loaded before the run or during it" {
	need_root
	[ "$(cat /proc/sys/net/core/bpf_jit_kallsyms)" = 1 ] || skip_kernel_lacks "BPF in kallsyms"
	record -e cpu-clock -o during "$PROGRAMS/bpf_loop" 300 >/dev/null
	"$PROGRAMS/bpf_loop" 60000 >loaded 3>&- &
	started+=($!)
	until [ -s loaded ]; do kill -0 $! && sleep 0.05; done
	record -e cpu-clock -o before -p $! sleep 1
	kill $!
	for file in during before; do
		run -0 "$TOOL" report -i $file -s symbol
		[[ $output =~ \[k\]\ bpf_prog_[0-9a-f]+_multiplies ]]
	done
}
