#!/usr/bin/env bats
# That the places and fetches from ELF and DWARF give the calls and values of the running program.
# shellcheck disable=SC2154 # the files that it loads set $pid and $section
# bats file_tags=host

load ../support/common
load ../support/record
load ../support/bpf

SOURCES=$ROOT/tests/support/symbols

need_uprobes() {
	need_bpf
	need_probes uprobe
}

counts() {
	"$TOOL" stat -x, -o counts.csv "$@" && summary counts.csv /dev/null
}

# numbered_values PATTERN [SPEC...]: records every parameter named vN or lostN that list offers for
# ./app, and fails unless it is N. Prints "FUNCTION.NAME" for each.
numbered_values() {
	local spec rest names events=()

	while read -r spec rest; do
		names=$(sed -E 's/\w+ \[no field\]//g' <<<"$rest" | grep -oE '\b(v|lost)[0-9]+' | paste -sd,)
		[ -z "$names" ] || events+=(-e "$spec($names)")
	done < <("$TOOL" list "uprobe:./app:$1")
	for spec in "${@:2}"; do
		events+=(-e "uprobe:./app:$spec")
	done
	record -q "${events[@]}" ./app || return
	"$TOOL" script --json | jq -nr 'inputs | (.event | sub("^uprobe:./app:"; "") | sub("\\(.*"; "")) as $f |
		.fields | to_entries[] | select(.key | test("^(v|lost)[0-9]")) |
		if (.key | sub("^[a-z]+"; "") | tonumber) == .value then "\($f).\(.key)"
		else error("\($f) has \(.key)=\(.value)") end' >values || return
	sort -u values | xargs
}

@test "parameters have their values under gcc and clang, optimised or not, in each form of DWARF" {
	need_uprobes
	for build in 'cc -O0 -g' 'cc -O2 -g' 'clang -O0 -g' 'clang -O2 -g' 'cc -O2 -g -fno-var-tracking' \
		'cc -O1 -gdwarf-2' 'cc -O2 -g -flto' 'clang -O1 -g -gsplit-dwarf'; do
		echo "$build"
		$build -c "$SOURCES/calls.c" -o app.o && $build app.o -o app
		found=$(numbered_values '*' \
			'members(nested->v41,nested->v5,nested->v300,nested->v42,nested->inner.v22,nested->next->v33)')
		assert_has "$found" members.v300
		[[ $build == *-O[02]\ -g ]] || continue
		for name in nine.v{1,6,7,8,9} after_floats.v{11,12,1,7} after_structs.v1{1,2} after_split.v6 \
			large_result.v11 address_taken.v12 swaps.v13 variadic.v11 {drops_first,promoted}.v12; do
			assert_has "$found" "$name"
		done
	done
}

@test "C++ has this, references, base classes and hidden results" {
	need_uprobes
	for build in {c++,clang++}\ -O{0,2}; do
		echo "$build"
		$build -g "$SOURCES/names.cc" -o app
		found=$(numbered_values 'app::[lmat]*' 'app::server::handle(v11,this->v51,this->v52)')
		for name in app::server::handle.v{11,51,52} 'app::twice<long>.v11'; do
			assert_has "$found" "$name"
		done
		# clang only declares std::string, so nothing says how it is returned.
		[[ $build == clang* ]] || assert_has "$found" app::label.v11
	done
}

@test "a destructor counts once, though one of its symbols calls the other" {
	need_uprobes
	echo 'struct A { virtual ~A(); }; volatile int n; A::~A() { n = 1; } A *make() { return new A; }' >a.cc
	echo 'struct A { virtual ~A(); }; A *make(); int main() { A a; delete make(); }' >main.cc
	for level in 0 2; do
		c++ -O$level a.cc main.cc -o app
		assert_equal "$(counts -e 'uprobe:./app:A::~A' ./app)" 2
		c++ -O$level -shared -fPIC a.cc -o liba.so
		c++ main.cc ./liba.so -o app
		assert_equal "$(counts -e 'uprobe:./liba.so:A::~A' ./app)" 2
	done
}

@test "Rust has its names and parameters" {
	need_uprobes
	HOME=~root rustc --version &>/dev/null || skip "needs rustc"
	cat >app.rs <<-'END'
		use std::hint::black_box;
		#[inline(never)] fn plain(v11: u32, v12: i64) -> i64 { black_box(v11 as i64) + v12 }
		#[inline(never)] fn sliced(text: &str, lost13: u64) -> u64 { text.len() as u64 + lost13 }
		fn main() { black_box(plain(black_box(11), black_box(12)) as u64 + sliced(black_box("a"), black_box(13))); }
	END
	for level in 0 2; do
		HOME=~root rustc -g -C opt-level=$level app.rs
		assert_has "$(numbered_values 'app::*')" "app::plain.v11 app::plain.v12"
	done
}

@test "a Go function counts once a call, though its stack grows" {
	need_uprobes
	need_program go
	cat >app.go <<-'END'
		package main
		//go:noinline
		func deep(v11 int, depth int) int {
			var room [200]int
			room[depth%200] = v11
			if depth == 0 { return 0 }
			return deep(v11, depth-1) + room[v11]
		}
		func main() { deep(11, 499) }
	END
	go build app.go
	assert_equal "$(counts -e uprobe:./app:main.deep ./app)" 500
	assert_equal "$(numbered_values main.deep)" main.deep.v11
	with_section uretprobe/./app:main.deep
	refused 2 "kills a Go program" "${section[@]}"
}

@test "each call of libc's indirect functions is counted" {
	need_uprobes
	cc -fno-builtin -xc - -o app <<-'END'
		#include <stdlib.h>
		#include <string.h>
		int main(int count, char **words) {
			for (int i = atoi(words[1]); i--;) memcpy(&count, words, strlen("abc"));
		}
	END
	read -ra few < <(counts -e uprobe:libc:memcpy,uprobe:libc:strlen ./app 0)
	assert_equal "$(counts -e uprobe:libc:memcpy,uprobe:libc:strlen ./app 70)" "$((few[0] + 70)) $((few[1] + 70))"
}

@test "-p counts in a library of another mount namespace, and refuses a name that means two files" {
	need_uprobes
	mkdir seen hidden
	echo 'void f(void) {}' | cc -shared -xc - -o hidden/libown.so
	cp hidden/libown.so seen
	cc -xc - -Lseen -lown -Wl,-rpath,"$PWD/seen" -o app <<-'END'
		#include <unistd.h>
		void f(void);
		int main(void) { while (access("go", F_OK)) usleep(10000); f(), f(), f(); }
	END
	in_background ./app
	outside=$pid
	in_background unshare -m sh -c 'mount --bind hidden seen && exec ./app'
	wait_until grep -q libown "/proc/$outside/maps"
	wait_until grep -q libown "/proc/$pid/maps"
	run -2 "$TOOL" stat -e uprobe:libown:f -p "$pid,$outside" true
	assert_has "$output" "but $PWD/seen/libown.so to task $outside"
	assert_equal "$(counts -e uprobe:libown:f -p "$pid" sh -c 'touch go; exec sleep 60')" 3
}

@test "a program on a marker gets the arguments of each site, and its hits are one count" {
	need_uprobes
	cc -O2 "$SOURCES/marked.c" -o app
	cat >marker.c <<-'END'
		#include "vmlinux.h"
		#include <bpf/bpf_helpers.h>
		#include <bpf/usdt.bpf.h>
		long deltas, prices;
		SEC("usdt/./app:shop:sale") int BPF_USDT(sale, long change, long price) {
			deltas += change;
			prices += price;
			return change != 1;
		}
		char licence[] SEC("license") = "GPL";
	END
	run -0 counted -e marker.c ./app
	[[ $output == "4 "* ]]
	assert_has "$output" "deltas: -6"
	assert_has "$output" "prices: 600"
	record -e marker.c ./app
	assert_equal "$("$TOOL" script --json | jq -r '"\(.event) \(.fields.arg1)"' | xargs -d '\n')" \
		"usdt:shop:sale 0 usdt:shop:sale 2 usdt:shop:sale -4 usdt:shop:sale -5"
}

@test "a sleepable program on a marker may call a helper that sleeps" {
	need_uprobes
	cc -O2 "$SOURCES/marked.c" -o app
	cat >sleeps.c <<-'END'
		#include <linux/bpf.h>
		#include <bpf/bpf_helpers.h>
		SEC("usdt.s/./app:shop:sale") int sale(void *context) {
			char byte;
			return bpf_copy_from_user(&byte, 1, 0) != 0;
		}
		char licence[] SEC("license") = "GPL";
	END
	assert_equal "$(counted -e sleeps.c ./app)" 5
}

@test "a section takes a C++ name, and its return probe needs no-throw" {
	need_uprobes
	c++ -O1 "$SOURCES/names.cc" -o app
	with_section uprobe/./app:app::server::handle
	assert_equal "$(counted "${section[@]}" ./app)" 2
	with_section uretprobe/./app:app::server::handle
	refused 2 "write section.c/no-throw/" "${section[@]}"
	assert_equal "$(counted "${section[@]:0:3}" section.c/no-throw/ ./app)" 2
}

@test "a string is read from characters and from std::string, and refused on other types" {
	need_uprobes
	cat >app.cc <<-'END'
		#include <string>
		struct peer { int port; char host[8]; };
		struct request { int ids[2]; peer from; std::string path; char *words[2]; std::wstring wide; };
		struct opaque;
		extern "C" void take(const std::string &text, request *req, const void *any, char **list, int *number, opaque *handle) {}
		int main() {
			request req = { {}, { 1, "here" }, "longer than a small string" };
			take("short", &req, "bytes", 0, 0, 0);
		}
	END
	c++ -g app.cc -o app
	record -q -e 'uprobe:./app:take(text:string,req->path:string,req->from.host:string,any:string)' ./app
	assert_equal "$("$TOOL" script --json | jq -c '.fields | [.text, .path, .host, .any]')" \
		'["short","longer than a small string","here","bytes"]'
	for value in list number handle 'req->ids' 'req->words' 'req->wide' req; do
		run -2 "$TOOL" explain "uprobe:./app:take($value:string)"
		assert_has "$output" "no string of char"
	done
	assert_has "$output" "as in req->from.host:string"
}
