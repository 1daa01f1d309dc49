#!/usr/bin/env bats
# What probes find in programs, libraries and the kernel, as explain and list show it. readelf, nm
# and objdump are the peers.

load ../support/common

SOURCES=$ROOT/tests/support/symbols

teardown() {
	[ -z "${pid:-}" ] || kill "$pid"
}

# probe QUERY ARGUMENT...: jq's answer about the probes of explain.
probe() {
	"$TOOL" explain --json "${@:2}" | jq -r "(.error.message // empty), (.events[]?.probe | $1)" | xargs -d '\n'
}

offsets() {
	probe '.sites[].offset' "$@"
}

# addresses NAME FILE [OPTION...]: nm's, which in a position-independent file are its offsets too.
addresses() {
	nm "${@:2}" | sed -nE "s/^0*([0-9a-f]+) [TtWi] $1(@.*)?\$/0x\1/p" | sort -u | xargs
}

libc() {
	realpath "$(ldd "$TOOL" | grep -o '/.*/libc.so.6')"
}

need_x86() {
	[ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
}

@test "a name is a program in PATH, or a library as the loader finds it" {
	assert_equal "$(probe .file uprobe:libc:malloc uprobe:libc.so.6:malloc)" "$(libc) $(libc)"
	assert_equal "$(offsets uprobe:libc:malloc)" "$(addresses malloc -D "$(libc)")"
	assert_equal "$(probe .file uprobe:bash:main)" "$(realpath "$(command -v bash)")"

	mkdir own
	echo 'void f(void) {}' | cc -shared -xc - -o own/libown.so.1
	echo 'INPUT(libown.so.1)' >own/libown.so
	assert_has "$(probe .file uprobe:libown:f)" "cannot find the program or library 'libown'"
	assert_equal "$(LD_LIBRARY_PATH=/none:own probe .file uprobe:libown:f)" "$PWD/own/libown.so.1"
	cp own/libown.so.1 own/libown.so.2
	assert_has "$(LD_LIBRARY_PATH=own probe .file uprobe:libown:f)" "'libown' may be"
	assert_equal "$(LD_LIBRARY_PATH=own probe .file uprobe:libown.so.2:f)" "$PWD/own/libown.so.2"
}

@test "a file that is no program is refused by its cause" {
	echo '#!/bin/sh' >script
	mkfifo pipe
	head -c 3000 "$TOOL" >short
	for name in script pipe ""; do
		assert_has "$(probe .file "uprobe:./$name:f")" "is no ELF program or library"
	done
	assert_has "$(probe .file uprobe:./none:f)" "No such file"
	assert_has "$(probe .file uprobe:./short:main)" "no function in"
	run -1 "$TOOL" explain uprobe:short:main
	assert_has "$output" "write ./short"
}

@test "a stripped file has its exports, and the rest from a debug file that is its own" {
	for id in --build-id --build-id=none; do
		cc -g -O1 -Wl,$id -rdynamic "$SOURCES/calls.c" -o whole
		objcopy --only-keep-debug whole app.debug
		objcopy --strip-all --add-gnu-debuglink=app.debug whole app
		assert_equal "$(offsets 'uprobe:./app:drops_first(v12)')" "$(addresses drops_first whole)"
		cc -g -O0 -Wl,$id "$SOURCES/calls.c" -o app.debug
		assert_has "$(offsets uprobe:./app:drops_first)" "no function in"
		assert_equal "$(offsets uprobe:./app:nine)" "$(addresses nine whole)"
	done
}

@test "Debian's libc has parameters and members from its debug file" {
	id=$(readelf -n "$(libc)" | sed -n 's/.*Build ID: //p')
	[ -e "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ] || skip "needs libc6-dbg"
	need_x86
	assert_equal "$(probe '.fields[].type, .sites[].fetches[]' 'uprobe:libc:fputs(str:string,fp->_fileno)')" \
		'string s32 +0(%di) +112(%si)'
	assert_has "$("$TOOL" list uprobe:libc:malloc)" '(size_t bytes) -> void *'
}

@test "a version picks one address, and a name alone has all" {
	cat >two.c <<-'END'
		int before(void) { return 1; }
		int now(void) { return 2; }
		__asm__(".symver before,f@OLD; .symver now,f@@NEW");
	END
	echo 'OLD { local: before; now; }; NEW { } OLD;' >map
	cc -shared -fPIC two.c -Wl,--version-script=map -o whole.so
	strip whole.so -o two.so
	assert_equal "$(offsets uprobe:./two.so:f@OLD)" "$(addresses before whole.so)"
	assert_equal "$(offsets uprobe:./two.so:f@NEW)" "$(addresses now whole.so)"
	assert_equal "$(offsets uprobe:./two.so:f)" "$(addresses f -D two.so)"
}

@test "an indirect function is its implementations, however it is built" {
	cat >pick.c <<-'END'
		volatile int fast;
		static int one(void) { return 1; }
		int two(void) { return 2; }
		static void *pick(void) { return fast ? (void *)one : (void *)two; }
		int f(void) __attribute__((ifunc("pick")));
		static void *table[] = { one, two };
		static void *look_up(void) { return table[fast]; }
		int g(void) __attribute__((ifunc("look_up")));
		int main(void) { return f(); }
	END
	for build in 'cc -O2' 'cc -O2 -fno-pie -no-pie' 'cc -O0 -shared -fPIC' \
		'clang -O2 -shared -fPIC'; do
		$build pick.c -o whole
		cp whole pick
		[[ $build != *-shared* ]] || strip pick
		assert_equal "$(offsets uprobe:./pick:f | xargs -n1 | sort)" \
			"$(offsets uprobe:./whole:one uprobe:./whole:two | xargs -n1 | sort)"
	done
	assert_equal "$(probe .remark uprobe:./pick:f)" indirect
	assert_has "$(offsets uprobe:./pick:g)" "is not to be found in this file"
	assert_has "$(probe .remark uprobe:libc:memcpy)" indirect
}

@test "a function whose choice is the vdso is refused, since it would count nothing" {
	need_x86
	assert_has "$(offsets uprobe:libc:gettimeofday)" "is not to be found in this file"
}

@test "folded and inlined functions are remarked on, and aliases are not" {
	echo 'int add(int a) { return a + 7; } int add2(int b) { return b + 7; } int main(void) {}' >fold.c
	clang -g -O1 -ffunction-sections -fuse-ld=lld -Wl,--icf=all fold.c -o fold
	assert_equal "$(probe .remark uprobe:./fold:add)" "shares its code with add2"
	assert_lacks "$(probe .remark uprobe:libc:malloc)" shares
	for compiler in cc clang; do
		$compiler -g -O2 "$SOURCES/calls.c" -o app
		assert_equal "$(probe .remark uprobe:./app:{sometimes_inlined,nine})" "partly inlined null"
		assert_has "$(offsets uprobe:./app:always_inlined)" "is inlined wherever"
	done
}

@test "what is inlined in a large file is kept for later runs, until the file changes" {
	export XDG_RUNTIME_DIR=$PWD
	# build OPTION: in place, so that the inode and the size stay.
	build() {
		cc -g -O2 "$1" "$SOURCES/calls.c" -o built
		truncate -s 2M built
		cat built >app
	}
	build -finline
	assert_equal "$(probe .remark uprobe:./app:{sometimes_inlined,nine})" "partly inlined null"
	saved=$(echo .evsel-tool/inlined/*)
	assert_equal "$(stat -c %a "$saved")" 600
	touch -d @1 "$saved"
	assert_equal "$(probe .remark uprobe:./app:{sometimes_inlined,nine})" "partly inlined null"
	assert_has "$(offsets uprobe:./app:always_inlined)" "is inlined wherever"
	assert_equal "$(stat -c %Y "$saved")" 1

	truncate -s -16 "$saved"
	assert_equal "$(probe .remark uprobe:./app:sometimes_inlined)" "partly inlined"
	[ "$(stat -c %Y "$saved")" != 1 ]
	build -g0
	assert_equal "$(probe .remark uprobe:./app:sometimes_inlined)" null

	# A file of split DWARF may come later.
	build -gsplit-dwarf
	mv built-calls.dwo away
	assert_equal "$(probe .remark uprobe:./app:sometimes_inlined)" null
	mv away built-calls.dwo
	assert_equal "$(probe .remark uprobe:./app:sometimes_inlined)" "partly inlined"
}

@test "a parameter that the optimiser has dropped is refused, as are all without types" {
	for compiler in cc clang; do
		$compiler -g -O2 "$SOURCES/calls.c" -o app
		run -2 "$TOOL" explain 'uprobe:./app:drops_first(lost11)'
		assert_has "$("$TOOL" list uprobe:./app:drops_first)" "lost11 [no field]"
	done
	cc -g1 "$SOURCES/calls.c" -o app
	assert_has "$(offsets 'uprobe:./app:nine(*)')" DWARF
}

@test "a struct that one unit only declares has the members of the unit that defines it" {
	echo 'struct s; int f(struct s *p) { return !p; } int main(void) {}' >user.c
	echo 'struct s { int a, b; } one;' >owner.c
	echo 'struct s { long b, a; } two;' >rival.c
	cc -g user.c owner.c -o app
	assert_has "$(probe '.sites[].fetches[]' 'uprobe:./app:f(p->b)')" '+4('
	cc -g user.c owner.c rival.c -o app
	run -2 "$TOOL" explain 'uprobe:./app:f(p->b)'
}

@test "C++ functions go by their names in the source" {
	c++ -O1 "$SOURCES/names.cc" -o app
	assert_equal "$(offsets uprobe:./app:app::server::handle | wc -w)" 2
	assert_equal "$(offsets "uprobe:./app:'app::server::handle(int) const'")" \
		"$(addresses _ZNK3app6server6handleEi app)"
	assert_equal "$(probe .name uprobe:./app:{app::label,hidden,'app::twice<long>'})" \
		"app::label hidden app::twice<long>"
	run -2 "$TOOL" explain uprobe:./app:handle
	assert_has "$output" app::server::handle
	assert_equal "$(probe .name uprobe:libstdc++:std::terminate)" std::terminate
}

@test "an offset is taken just where objdump starts an instruction" {
	need_x86
	cc -O3 -march=skylake-avx512 -xc - -o app <<<'void f(double *restrict a, short *b) {
		for (int i = 0; i < 16; i++) a[i] = a[i] * 3 + (b[i] += 300); } int main(void) {}'
	read -r start size < <(nm -S app | awk '$4 == "f" { print "0x" $1, "0x" $2 }')
	for ((i = 0; i < size; i++)); do
		! "$TOOL" explain "uprobe:./app:f+$i" &>/dev/null || printf '%x\n' $((start + i))
	done >ours
	objdump --disassemble=f --no-show-raw-insn app | sed -nE 's/^ +([0-9a-f]+):.*/\1/p' | diff - ours
}

@test "markers have readelf's places, and their semaphores" {
	library=$(c++ -print-file-name=libstdc++.so.6)
	wanted=$(readelf -n "$library" | grep -A1 'Name: throw' | sed -nE 's/.*Location: 0x0*([0-9a-f]+),.*/0x\1/p')
	assert_equal "$(offsets usdt:libstdc++:libstdcxx:throw)" "$wanted"
	cc -xc - -o app <<-'END'
		#define _SDT_HAS_SEMAPHORES 1
		#include <sys/sdt.h>
		unsigned short shop_sale_semaphore __attribute__((section(".probes")));
		int main(int count, char **words) { DTRACE_PROBE2(shop, sale, count, words); }
	END
	assert_equal "$(probe '.sites[].semaphore' usdt:./app:shop:sale)" \
		"$(objdump -h app | awk '$2 == ".probes" { sub(/^0*/, "0x", $6); print $6 }')"
	for pattern in 'usdt:./app:*' usdt:./app 'usdt:./app:shop:s*'; do
		assert_equal "$("$TOOL" list "$pattern" | xargs)" "usdt events: usdt:./app:shop:sale (s32 arg1, u64 arg2)"
	done
}

@test "with -p a name means the process's own file, in its mount namespace, and when replaced" {
	need_root
	mkdir seen hidden
	echo 'void f(void) {}' | cc -shared -xc - -o hidden/libown.so.1
	echo 'void g(void) {}' | cc -shared -xc - -o seen/libown.so.1
	ln -s "$PWD/seen/libown.so.1" hidden/link
	unshare -m sh -c "mount --bind hidden seen && LD_PRELOAD='$PWD/seen/libown.so.1' exec sleep 600" 3>&- &
	pid=$!
	until grep -q libown "/proc/$pid/maps"; do sleep 0.05; done
	for name in libown "$PWD/seen/libown.so.1" "$PWD/seen/../seen/link"; do
		assert_equal "$(probe .file -p $pid "uprobe:$name:f")" "/proc/$pid/root$PWD/seen/libown.so.1"
	done
	mv seen/libown.so.1 hidden
	assert_has "$(probe .file -p $pid uprobe:libown:f)" "/proc/$pid/map_files/"
}

@test "every row that list prints resolves" {
	c++ -g -O2 "$SOURCES/names.cc" -o 'the app'
	mapfile -t specs < <("$TOOL" list --names 'uprobe:./the app:*' 'uprobe:libc:mem*')
	[ ${#specs[@]} -gt 20 ]
	"$TOOL" explain "${specs[@]}" >/dev/null
	run -1 "$TOOL" list 'uprobe:libc:nothing_*'
}

@test "the kernel's functions have BTF's parameters and members" {
	[ -e /sys/kernel/btf/vmlinux ] || skip_kernel_lacks BTF
	assert_equal "$(probe '.fields[].type' 'kprobe:vfs_read(count,file->f_inode->i_mode,buf)')" "u64 u16 x64"
	assert_equal "$(probe '.fields[].type' 'kprobe:vfs_read(buf:string,file->f_inode->i_sb->s_id:string)')" "string string"
	run -2 "$TOOL" explain 'kprobe:vfs_read(pos:string)'
	assert_has "$output" "'pos' is loff_t *, which points at no string"
	run -2 "$TOOL" explain 'kprobe:do_sys_openat2(how:string)'
	assert_has "$output" "points at no string"
	assert_has "$("$TOOL" list 'kprobe:vfs_rea*')" \
		'(struct file *file, char *buf, size_t count, loff_t *pos) -> ssize_t'
}

@test "explain shows the file, the fields and each site" {
	need_x86
	cc -g "$SOURCES/calls.c" -o app
	run -0 "$TOOL" explain 'uprobe:./app:members(nested->v42)'
	assert_has "$output" "file     $PWD/app
  field    v42:s16, from nested->v42
  site     offset $(addresses members app) in members: v42=+4(%di)"
}
