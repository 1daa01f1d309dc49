#!/usr/bin/env bats
# The hardware path on a real PMU driver: an example, on QEMU's emulated arm64 PMU.

load ../common

@test "the example counts cycles on arm64, by name and by code, and tells a group that does not fit" {
	need_root
	examples=$BUILD/open-arm64/tests/open
	cat >job <<'END'
#!/bin/sh
./count cycles
./count cpu/event=0x11/
./count cache-misses
./count '{r11,r11,r11,r11,r11,r11,r11,r11,r11}'
END
	chmod +x job
	VM_FILES="$examples/count" run "$ROOT/tests/vm/guest-arm64" job
	[[ ${lines[0]} =~ ^[1-9][0-9]{5,}\ cycles$ ]]
	[[ ${lines[1]} =~ ^[1-9][0-9]{5,}\ cpu/event=0x11/$ ]]
	assert_has "$output" "'cache-misses': this machine does not have that event"
	assert_has "$output" "its group does not fit the PMU's counters"
}
