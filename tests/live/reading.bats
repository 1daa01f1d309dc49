#!/usr/bin/env bats
# script and report beside perf, on real recordings by each of the two tools.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common
load ../support/reading

STACKS=$PROGRAMS/known_stacks
FAULTS=(-e page-faults -c 1)

setup() {
	common_setup
	need_perf_events
	need_program perf
	export HOME=$BATS_TEST_TMPDIR
}

record_by_us() {
	"$TOOL" record -q "$@"
}

record_by_perf() {
	perf record -q --no-bpf-event --no-buildid-cache "$@"
}

# Leaves out the names on which perf is known to be wrong: those of PLT stubs, and of a caller
# whose return address lies past its end; and those of stripped functions, which perf lacks.
# Only a line's address and file remain then.
without_disputed_names() {
	awk '
		NR == FNR { ours[FNR] = $0; next }
		ours[FNR] ~ /@(plt|0x[0-9a-f]+)\+/ || (/^\t/ && $2 ~ /\+0x0$|^\[unknown\]$/) {
			sub(/ [^ ]+ \(/, " (")
			sub(/ [^ ]+ \(/, " (", ours[FNR])
		}
		{ print >"perf.txt"; print ours[FNR] >"ours.txt" }
		END { exit FNR != length(ours) }
	' "$1" "$2"
}

# Whether perf shows a C++ function's parameters depends on the library that it was built with.
same_as_perf() {
	"$TOOL" script "$@" >ours.raw
	perf script -i perf.data "$@" >perf.raw 2>perf.err
	sed -i 's/::spin(long, char const\*) const/::spin/' perf.raw
	without_disputed_names ours.raw perf.raw
	diff <(as_any_perf <perf.txt) <(as_any_perf <ours.txt)
}

has_stack() {
	grep -qE -- "$1 [0-9]+\$" folded.txt || {
		echo "no stack like: $1" >&2
		grep leaf folded.txt >&2
		return 1
	}
}

has_known_stacks() {
	"$TOOL" report --folded "$@" >folded.txt
	has_stack '^known_stacks;.*main;outer;middle;leaf'
	has_stack ';main;recurse;recurse;recurse;leaf'
	has_stack ';main;ns::Box<long>::spin;leaf'
	has_stack '^second thread;.*in_thread;leaf'
	has_stack '^known_stacks;.*main;in_child;leaf'
	has_stack ';main;ends_in_a_call;never_returns;leaf'
}

@test "reading: the same samples, threads, symbols and stacks as perf, across fork and exec" {
	record_by_us -g "${FAULTS[@]}" "$STACKS" "$PROGRAMS/fault_pages" 5
	same_as_perf --ns -F +pid
	has_known_stacks
	has_stack '^fault_pages;.*touch_page'
}

# bats test_tags=host
@test "reading: the same as perf on each form of each tool's recordings" {
	# Without privileges, perf refuses some of these forms.
	need_root
	for recorder in us perf; do
		for form in '-z -d -e cpu-clock/period=50000/' --overwrite; do
			# shellcheck disable=SC2086 # several options
			record_by_$recorder --call-graph fp "${FAULTS[@]}" $form -o perf.data "$STACKS"
			same_as_perf --ns
			has_known_stacks
		done
		record_by_$recorder -g "${FAULTS[@]}" -o - "$STACKS" | tee perf.data | has_known_stacks -i -
		same_as_perf
		# perf 6.1 does not keep apart the counts of threads that inherited the group.
		record_by_$recorder --no-inherit -e '{page-faults/period=7/,minor-faults,task-clock}:S' -o perf.data "$STACKS"
		same_as_perf
		grep -q ' minor-faults' ours.txt
	done
	record_by_perf -g "${FAULTS[@]}" --threads -o folder "$STACKS"
	has_known_stacks -i folder
}

# bats test_tags=host
@test "reading: user frames that the kernel deferred give the same stacks" {
	run "$PROGRAMS/defer_chains" perf.data "$PROGRAMS/fault_pages" 100
	[ "$status" != 77 ] || skip_kernel_lacks "deferred call chains"
	assert_equal "$status" 0
	# The mark of a deferred chain. A kernel that cannot unwind later takes the bits and ignores them.
	od -An -v -tx8 -w8 perf.data | grep fffffffffffffd80 >/dev/null || skip_kernel_lacks "deferred call chains"
	deferred=$("$TOOL" report --folded -n | grep touch_page)
	record_by_us -g "${FAULTS[@]}" -o usual.data "$PROGRAMS/fault_pages" 100
	assert_equal "$deferred" "$("$TOOL" report --folded -n -i usual.data | grep touch_page)"
	assert_has "$deferred" "touch_page 100"
}

# bats test_tags=host
@test "reading: the same shares as perf report" {
	record_by_us -g "${FAULTS[@]}" "$STACKS"
	rows() {
		squeezed "$@" -n --sort comm,symbol | sed 's/ - -$//' |
			grep -E ' (leaf|recurse|main|in_thread)$' | sort
	}
	diff <(rows perf report -i perf.data --stdio -g none) <(rows "$TOOL" report)
	assert_equal "$(rows "$TOOL" report | wc -l)" 5
}

# bats test_tags=host
@test "reading: DWARF stacks, through libc, a signal handler and inlined calls" {
	need_root
	# The ring holds every sample, so that none is lost however late it is read.
	dwarf=(--call-graph 'dwarf,16384' -m 1024 -e page-faults:u -c 1)
	record_by_us "${dwarf[@]}" "$STACKS"
	has_known_stacks
	has_stack '^known_stacks;_start;.*;main;inlines;inlined;leaf'
	has_stack ';main;raises;.*;on_signal;leaf'
	has_known_stacks --no-inline
	has_stack ';main;inlines;leaf'
	record_by_perf "${dwarf[@]}" -o perf.data "$STACKS"
	has_known_stacks
	same_as_perf --no-inline --symbols leaf --max-stack 2
	same_as_perf --no-inline --symbols leaf --comms 'second thread'
}

@test "reading: tracepoints are decoded as perf decodes them" {
	need_root
	record_by_us -e 'sched:sched_process_e*,sched:sched_switch,raw_syscalls:*,signal:signal_generate' \
		-e kmem:kmalloc,task:task_rename "$STACKS" "$PROGRAMS/fault_pages" 1
	same_as_perf
	grep -qE 'sched_process_exec: filename=.*/fault_pages pid=' ours.txt
	grep -qE 'kmalloc: call_site=[a-z_]' ours.txt
	"$TOOL" script --json >out.json
	grep -q '"newcomm":"second thread"' out.json
}

# bats test_tags=host
@test "reading: a killed recorder's file gives its samples" {
	for recorder in us perf; do
		rm -f perf.data
		# shellcheck disable=SC2016 # the inner shell expands these
		run -137 record_by_$recorder -m 8 "${FAULTS[@]}" -o perf.data sh -c '
			until [ "$(stat -c %s perf.data || echo 0)" -gt 200000 ]; do "$0" 500; done
			kill -KILL $PPID' "$PROGRAMS/fault_pages"
		run -0 "$TOOL" report -s symbol
		assert_has "$output" "[.] touch_page"
		assert_has "$output" "of event 'page-faults"
	done
	assert_has "$output" "never finished"
}

# bats test_tags=host
@test "reading: a program that has changed gives no names, and our recordings keep their own" {
	for recorder in us perf; do
		for build_id in .note.none .note.gnu.build-id; do
			objcopy --remove-section $build_id "$STACKS" program 2>/dev/null
			record_by_$recorder -N "${FAULTS[@]}" -o perf.data ./program
			"$TOOL" report | grep -q ' leaf$'
			rm program
			objcopy --remove-section $build_id "$PROGRAMS/known_faults" program 2>/dev/null
			touch -r perf.data -d '+1 second' program
			run -0 --separate-stderr squeezed "$TOOL" report -s dso,symbol -d program
			if [ $recorder = us ]; then
				assert_has "$output" "program [.] leaf"
				assert_lacks "$stderr" "has changed"
				continue
			fi
			assert_has "$stderr" "program has changed since the recording"
			assert_equal "$(grep -v '^#' <<<"$output" | cut -d' ' -f2-)" "program [.] [unknown]"
		done
	done
}

# bats test_tags=host
@test "reading: a program that was replaced during the recording lends no names to the old one" {
	for recorder in us perf; do
		cp "$STACKS" program
		cp "$PROGRAMS/fault_pages" next
		record_by_$recorder "${FAULTS[@]}" -o perf.data \
			sh -c 'ln -s program old; ./old; rm old; mv next program; ./program 5'
		"$TOOL" report -s symbol -d program -c program | grep -q ' touch_page$'
		run -0 --separate-stderr squeezed "$TOOL" report -s symbol -d program -c old
		# We may have reached the old file in time.
		[[ $recorder == us && $output == *"[.] leaf"* && $output != *touch_page* ]] ||
			assert_equal "$(grep -v '^#' <<<"$output" | cut -d' ' -f2-)" "[.] [unknown]"
	done
}

# bats test_tags=host
@test "reading: a stripped program's symbols are found by build id or link, and not on the network" {
	objcopy --only-keep-debug "$STACKS" symbols
	objcopy --strip-all --add-gnu-debuglink=symbols "$STACKS" known_stacks
	# Without its debug file, so that the recording holds none of these names.
	mv symbols later
	record_by_us -N -g "${FAULTS[@]}" ./known_stacks
	mv later symbols
	has_known_stacks

	id=$(readelf -n known_stacks | sed -n 's/.*Build ID: //p')
	mkdir -p "root$PWD" "root/usr/lib/debug/.build-id/${id:0:2}"
	mv symbols "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	cp "$PROGRAMS/known_faults" symbols
	export DEBUGINFOD_URLS=file://$PWD/no-server
	run -0 env LD_DEBUG=libs "$TOOL" report -d known_stacks
	assert_lacks "$output" leaf
	assert_lacks "$output" libdebuginfod
	run -0 env LD_DEBUG=libs "$TOOL" report -d known_stacks --debuginfod
	assert_has "$output" libdebuginfod

	mv known_stacks "root$PWD"
	has_known_stacks --symfs root
}

@test "reading: the vdso has its symbols" {
	record_by_us -e cpu-clock:u "$PROGRAMS/vdso_loop"
	run -0 "$TOOL" report -s symbol -d '[vdso]'
	assert_has "$output" "time"
	assert_lacks "$output" "no symbols"
}

# bats test_tags=guest
@test "reading: a module has its symbols" {
	grep -q '^fuse ' /proc/modules || skip_kernel_lacks "fuse as a module"
	record_by_us -g -e kmem:kmalloc cat "$ROOT/LICENSE" >/dev/null
	run -0 "$TOOL" report -s dso,symbol
	[[ $output =~ \[fuse\]\ +\[k\]\ fuse_ ]]
}

# bats test_tags=guest
@test "reading: a module that is loaded during the run has its symbols, also once it is gone" {
	[ -e /spare-modules/binfmt_misc.ko ] || skip_kernel_lacks "binfmt_misc as a module"
	mkdir formats
	record_by_us -g -e kmem:kmalloc sh -ec '
		insmod /spare-modules/binfmt_misc.ko
		mount -t binfmt_misc none formats
		echo :test:E::test::/bin/true: >formats/register
		umount formats
		timeout 60 sh -c "until grep -aq bm_register_writ[e] perf.data; do sleep 0.2; done"'
	rmmod binfmt_misc
	run -0 "$TOOL" report -s dso,symbol
	[[ $output =~ \[binfmt_misc\]\ +\[k\]\ bm_register_write ]]
}
