#!/usr/bin/env bats
# Install from what users download, into a prefix of their own, and run the main job from there.

load ../support/common
load ../support/manual

# The folder's own make, with none of the settings of the make that runs this test.
build_in() {
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -s -j"$(nproc)" CFLAGS=-O0 -C "$@"
}

main_job_runs_from() {
	local tool=$PWD/$1/bin/evsel-tool program=$ROOT/Documentation/examples/large_writes.bpf.c
	need_root
	cp "$program" .
	"$tool" record -e 'large_writes.bpf.c/maps:minimum.value=4096/' \
		dd if=/dev/zero of=/dev/null bs=64k count=20 status=none
	assert_equal "$("$tool" script | grep -c sys_enter_write)" 20
	assert_equal "$(perf script | grep -c sys_enter_write)" 20
	check_tour "$PWD/$1"
}

refuse_generators() {
	local program
	mkdir refusing
	for program in flex bison lowdown; do ln -s /bin/false refusing/$program; done
	PATH=$PWD/refusing:$PATH
}

@test "the tarball builds and installs without flex, bison or lowdown, after a trip through git" {
	refuse_generators
	tar -xf "$BUILD"/libevspec-*.tar.gz
	git -C libevspec-* init -q
	git -C libevspec-* add .
	git -C libevspec-* -c user.name=test -c user.email= commit -qm import
	git clone -q libevspec-* clone
	# A checkout writes files in any order.
	touch -d yesterday clone/lexer/*.[ch] clone/grammar/*.[ch] clone/Documentation/*.[1-8]

	build_in clone install-libevspec PREFIX="$PWD/prefix" PKG_CONFIG=false CLANG=false CXX=false
	[ -f prefix/share/man/man3/libevspec.3 ]
	[ ! -e prefix/share/man/man1 ]
	cited=$(grep -ohP 'examples/\w+[a-z.]*\.c\b' clone/Documentation/*evspec*.[357].md)
	for example in $cited; do
		[ -f "prefix/share/doc/libevspec/$example" ]
	done
	cc -Iprefix/include prefix/share/doc/libevspec/examples/count.c prefix/lib/libevspec.a

	build_in clone install PREFIX="$PWD/prefix"
	echo >>clone/lexer/event.l
	run ! build_in clone libevspec
	assert_has "$output" event.lex
	rm -rf libevspec-* clone
	main_job_runs_from prefix
}

@test "the tarball is the same from another folder, at another time, with another umask" {
	(umask 077 && build_in "$ROOT" dist BUILD="$PWD/elsewhere")
	cmp "$BUILD"/libevspec-*.tar.gz elsewhere/libevspec-*.tar.gz
	tar -xf elsewhere/libevspec-*.tar.gz
	build_in libevspec-* dist
	cmp "$BUILD"/libevspec-*.tar.gz libevspec-*/build/libevspec-*.tar.gz
}

@test "a git clone installs, with its vendor tables, and uninstalls" {
	git -C "$ROOT" rev-parse --git-dir >/dev/null 2>&1 || skip "needs a git checkout"
	git clone -q "file://$ROOT" clone
	build_in clone tables install LINUX="$ROOT/tests/data/machines/pmu-events" PREFIX="$PWD/prefix"
	run -0 prefix/bin/evsel-tool explain --sysroot "$MACHINES/icelake-server" demo.loads
	assert_has "$output" 0x8d1
	main_job_runs_from prefix
	build_in clone uninstall PREFIX="$PWD/prefix"
	assert_equal "$(find prefix ! -type d)" ""
}
