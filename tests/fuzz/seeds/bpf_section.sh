#!/bin/sh
# bpf_section.sh DIR: one seed for each form of a section's name.
set -eu
number=0
while IFS= read -r name; do
	number=$((number + 1))
	printf %s "$name" >"$1/$number"
done <<'END'
tp/sched/sched_switch
kprobe/visit+0x10
kretsyscall/read
uretprobe.s//usr/bin/a b:main.(*T).Run
perf_event
raw_tp/sched_switch
a:b fd nodes[1]->next->when.tv_nsec odd:u8
f=visit node->next->pair.right x=when->tv_sec i
f=visit node->high node->row[3] node[2].byte
f=visit%return $retval:s16 %ax %x0
f=copy after whole
exec = /a b ; f = main+4 %di %sp:x32
exec=a.so;f=g $arg1 $arg9
f=visit node->next->next->next->next->next->next->next->when.tv_nsec node->next->next->next->next->next->next->next->when.tv_nsec node->next->next->next->next->next->next->next->when.tv_nsec
END
