/* program.h: what the loader and the BPF program share: a filter as a list of steps, and the code
 * that runs them on a sample. Tests run the same code on samples that they make up. */
#ifndef EVS_FILTER_PROGRAM_H
#define EVS_FILTER_PROGRAM_H

#include <evspec/filter_term.h>
#include <linux/types.h>

#define EVS_FILTER_STEPS 64
/* Where a step goes when the answer is known. */
#define EVS_FILTER_KEEP EVS_FILTER_STEPS
#define EVS_FILTER_DROP (EVS_FILTER_STEPS + 1)

#ifdef __bpf__
#define EVS_UNROLL _Pragma("unroll")
#else
#define EVS_UNROLL
#endif
#define EVS_INLINE static inline __attribute__((always_inline))

/* Every comparison has this one form: is (value & mask) - low at most `span`? The verifier learns
 * nothing about the value from it, so its work cannot grow with the number of paths. */
struct evs_filter_step {
	__u64 mask, low, span;
	__u32 term;
	__u16 if_true, if_false; /* a later step, KEEP or DROP */
};

struct evs_filter_program {
	__u64 terms; /* bit N: a step compares term N */
	__u64 step_count;
	struct evs_filter_step steps[EVS_FILTER_STEPS];
};

struct evs_filter_counts {
	__u64 kept, dropped;
	__u64 zero; /* never written, which the verifier cannot know */
};

/* The fields as a recorded sample holds them. */
struct evs_filter_sample {
	__u64 ip, id, time, addr, period, txn, weight, phys_addr, code_page_size, data_page_size;
	__u64 data_src, cgroup;
	__u32 pid, tid, cpu, uid, gid;
	__u32 weight_is_struct;
	__u64 zero; /* from the counts */
};

_Static_assert(EVSPEC_FILTER_TERM_COUNT <= 64, "`terms` has a bit for each");

EVS_INLINE __u64 evs_filter_bits(__u64 word, unsigned int shift, unsigned int width)
{
	return word >> shift & ((1ULL << width) - 1);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"

/* The positions are those of perf_sample_weight and perf_mem_data_src, in either byte order. */
EVS_INLINE __u64 evs_filter_term_value(const struct evs_filter_sample *sample,
				       enum evspec_filter_term term)
{
	switch (term) {
	case EVSPEC_FILTER_IP:
		return sample->ip;
	case EVSPEC_FILTER_ID:
		return sample->id;
	case EVSPEC_FILTER_TID:
		return sample->tid;
	case EVSPEC_FILTER_PID:
		return sample->pid;
	case EVSPEC_FILTER_CPU:
		return sample->cpu;
	case EVSPEC_FILTER_TIME:
		return sample->time;
	case EVSPEC_FILTER_ADDR:
		return sample->addr;
	case EVSPEC_FILTER_PERIOD:
		return sample->period;
	case EVSPEC_FILTER_TXN:
		return sample->txn;
	case EVSPEC_FILTER_WEIGHT:
		return sample->weight_is_struct ? (__u32)sample->weight : sample->weight;
	case EVSPEC_FILTER_WEIGHT1:
		return evs_filter_bits(sample->weight, 0, 32);
	case EVSPEC_FILTER_WEIGHT2:
		return evs_filter_bits(sample->weight, 32, 16);
	case EVSPEC_FILTER_WEIGHT3:
		return evs_filter_bits(sample->weight, 48, 16);
	case EVSPEC_FILTER_PHYS_ADDR:
		return sample->phys_addr;
	case EVSPEC_FILTER_CODE_PGSZ:
		return sample->code_page_size;
	case EVSPEC_FILTER_DATA_PGSZ:
		return sample->data_page_size;
	case EVSPEC_FILTER_MEM_OP:
		return evs_filter_bits(sample->data_src, 0, 5);
	case EVSPEC_FILTER_MEM_LVL:
		return evs_filter_bits(sample->data_src, 33, 4);
	case EVSPEC_FILTER_MEM_SNOOP:
		return evs_filter_bits(sample->data_src, 19, 5) |
		       evs_filter_bits(sample->data_src, 38, 2) << 5;
	case EVSPEC_FILTER_MEM_REMOTE:
		return evs_filter_bits(sample->data_src, 37, 1);
	case EVSPEC_FILTER_MEM_LOCK:
		return evs_filter_bits(sample->data_src, 24, 2);
	case EVSPEC_FILTER_MEM_DTLB:
		return evs_filter_bits(sample->data_src, 26, 7);
	case EVSPEC_FILTER_MEM_BLK:
		return evs_filter_bits(sample->data_src, 40, 3);
	case EVSPEC_FILTER_MEM_HOPS:
		return evs_filter_bits(sample->data_src, 43, 3);
	case EVSPEC_FILTER_UID:
		return sample->uid;
	case EVSPEC_FILTER_GID:
		return sample->gid;
	case EVSPEC_FILTER_CGROUP:
		return sample->cgroup;
	case EVSPEC_FILTER_TERM_COUNT:
		break;
	}
	return 0;
}

#pragma GCC diagnostic pop

/* `program` is frozen, so the verifier keeps only the terms and steps in use, as straight code. */
EVS_INLINE int evs_filter_keeps(const volatile struct evs_filter_program *program,
				const struct evs_filter_sample *sample)
{
	__u64 values[EVSPEC_FILTER_TERM_COUNT];
	__u64 terms = program->terms;
	__u64 count = program->step_count;
	__u32 next = 0;

	/* `zero` hides each value's range. Where two paths give a slot different ranges, the
	 * verifier of Linux 6.1 can else remove a branch that only one of them rules out. */
	EVS_UNROLL
	for (unsigned int term = 0; term < EVSPEC_FILTER_TERM_COUNT; term++)
		if (terms >> term & 1)
			values[term] = evs_filter_term_value(sample, term) ^ sample->zero;

	EVS_UNROLL
	for (__u32 i = 0; i < EVS_FILTER_STEPS; i++) {
		const volatile struct evs_filter_step *step = &program->steps[i];

		if (i == count)
			break;
		if (next == i)
			next = (values[step->term] & step->mask) - step->low <= step->span
				       ? step->if_true
				       : step->if_false;
	}
	return next == EVS_FILTER_KEEP;
}

#endif
