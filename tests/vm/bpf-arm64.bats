#!/usr/bin/env bats
# The prologue on arm64: the same objects as on x86-64, loaded by an arm64 build of the library.

load ../common

@test "kprobes, uprobes and tracepoints get their arguments on arm64" {
	need_root
	cp "$BUILD"/tests/bpf/{kprobes,uprobes,fields}.o "$BUILD"/tests/bpf/arm64/* .
	cat >job <<'END'
#!/bin/sh
cp bpf_subject "the sübject"
./count_hits kprobes.o ./bpf_subject calls 4 sleep 1000000123 | xargs
./count_hits uprobes.o "./the sübject" calls 5 child 2 | xargs
./count_hits fields.o ./bpf_subject sleep 1234 | xargs
END
	chmod +x job
	VM_FILES="count_hits bpf_subject kprobes.o uprobes.o fields.o" run -0 "$ROOT/tests/vm/guest-arm64" job
	for part in "1 nap 1 find 1 found 3 kprobe:find_task_by_vpid 4 kretsyscall:getpgid" \
		' seconds: 1 ' 'nanoseconds: 123 ' 'whole: 1000000123' 'numbers: 6' 'initial: 107'; do
		assert_has "${lines[0]} " "$part"
	done
	for part in "5 entry 1 exit 7 uprobe:marked 0 uretprobe:marked" 'firsts: 11' 'seconds: -11' \
		'ninths: 6311' 'results: 22'; do
		assert_has "${lines[1]}" "$part"
	done
	for part in 'nanoseconds: 1234' 'low_byte: -46' 'good_error: 0' 'bad_error: -14'; do
		assert_has "${lines[2]}" "$part"
	done
}
