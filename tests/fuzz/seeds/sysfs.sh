#!/bin/sh
# sysfs.sh DIR: a sound machine of each architecture, in the order of fuzz_sysfs.c's files.
seed() {
	printf '%s\f' 4 0-3 config:0-7,32-35 config1:0 event=0,umask=4 'event=0x3c,x=?,period=9' 6.1e-5 MiB \
		9 0,2 demo_ddr0 rev-b7 config:14-17 1 249 7 0-3 0x410fd034 "$2" \
		"$(printf 'Manufacturer: IBM\nType: 3931\nModel: 704 A01')" \
		'CPU-MF: Counter facility: version=3.7 authorization=002f' >"$dir/$1"
}

dir=$1
seed x86 "$(printf 'vendor_id : GenuineIntel\ncpu family : 6\nmodel : 106\nstepping : 6')"
seed arm64 'CPU implementer : 0x41'
seed powerpc 'revision : 2.0 (pvr 0080 0200)'
seed s390 'vendor_id : IBM/S390'
seed riscv "$(printf 'mvendorid : 0x123\nmarchid : 0x8000000000000001\nmimpid : 0x1')"
