/* culprit.c: find what in a request the kernel objects to, since EINVAL does not say. */
#include "base/util.h"
#include "open/refusal.h"

#define SAMPLE_READ	    (1ULL << 4)
#define SAMPLE_RAW	    (1ULL << 10)
#define SAMPLE_BRANCH_STACK (1ULL << 11)
#define SAMPLE_REGS_USER    (1ULL << 12)
#define SAMPLE_STACK_USER   (1ULL << 13)
#define SAMPLE_REGS_INTR    (1ULL << 18)
#define SAMPLE_PHYS_ADDR    (1ULL << 19)
#define SAMPLE_AUX	    (1ULL << 20)
#define SAMPLE_SINCE_5_7    (~0ULL << 21)

static void no_group(struct evs_request *request)
{
	request->group_fd = -1;
}

static void no_aux(struct evs_request *request)
{
	struct evs_attr *attr = &request->attr.known;

	attr->aux_output = 0;
	attr->aux_sample_size = 0;
	attr->aux_start_paused = attr->aux_pause = attr->aux_resume = 0;
}

static void no_precision(struct evs_request *request)
{
	request->attr.known.precise_ip = 0;
}

static void no_branches(struct evs_request *request)
{
	request->attr.known.branch_sample_type = 0;
}

static void no_registers(struct evs_request *request)
{
	struct evs_attr *attr = &request->attr.known;

	attr->sample_regs_user = attr->sample_regs_intr = 0;
	attr->sample_stack_user = 0;
}

static void no_clock(struct evs_request *request)
{
	request->attr.known.use_clockid = 0;
	request->attr.known.clockid = 0;
}

static void no_late_additions(struct evs_request *request)
{
	struct evs_attr *attr = &request->attr.known;

	attr->read_format &= EVS_READ_LOST - 1;
	attr->cgroup = attr->text_poke = attr->build_id = attr->inherit_thread = 0;
	attr->remove_on_exec = attr->sigtrap = 0;
	attr->later_flags = 0;
}

static void no_inherit(struct evs_request *request)
{
	request->attr.known.inherit = 0;
}

static void no_sampling(struct evs_request *request)
{
	request->attr.known.sample_period = 0;
	request->attr.known.freq = 0;
}

static void no_idle(struct evs_request *request)
{
	request->attr.known.exclude_idle = 0;
}

static void no_sides(struct evs_request *request)
{
	request->attr.known.exclude_guest = request->attr.known.exclude_host = 0;
}

static void no_levels(struct evs_request *request)
{
	struct evs_attr *attr = &request->attr.known;

	attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 0;
}

static void no_pinning(struct evs_request *request)
{
	request->attr.known.pinned = request->attr.known.exclusive = 0;
}

static void no_cgroup(struct evs_request *request)
{
	request->cgroup_fd = -1;
}

/* What depends on another feature comes before it. */
static const struct evs_feature features[] = {
	{ EVS_FEATURE_OTHER, "the aux terms", "put it in a group that an AUX event leads", no_aux,
	  SAMPLE_AUX },
	{ EVS_FEATURE_GROUP, "a place in this group", "take it out of the group", no_group, 0 },
	{ EVS_FEATURE_OTHER, "branch stacks", "leave out -b, -j, branch_type and lbr call graphs",
	  no_branches, SAMPLE_BRANCH_STACK },
	{ EVS_FEATURE_OTHER, "registers and user stacks in samples", "use fp call graphs",
	  no_registers, SAMPLE_REGS_USER | SAMPLE_STACK_USER | SAMPLE_REGS_INTR },
	{ EVS_FEATURE_PRECISION, "precise samples", "leave out the 'p', or write :P", no_precision,
	  0 },
	{ EVS_FEATURE_OTHER, "physical addresses in samples", "leave out --phys-data", NULL,
	  SAMPLE_PHYS_ADDR },
	{ EVS_FEATURE_OTHER, "raw data in samples", "count the event instead", NULL, SAMPLE_RAW },
	{ EVS_FEATURE_OTHER, "this clock", "choose another, such as CLOCK_MONOTONIC", no_clock, 0 },
	{ EVS_FEATURE_OTHER, "settings of newer kernels", "use Linux 6.1 or later",
	  no_late_additions, SAMPLE_SINCE_5_7 },
	{ EVS_FEATURE_OTHER, "counts in samples (:S) of inherited events",
	  "add the no-inherit term, or use Linux 6.12 or later", NULL, SAMPLE_READ },
	{ EVS_FEATURE_OTHER, "call chains", "leave out -g and call-graph", NULL,
	  EVS_SAMPLE_CALLCHAIN },
	{ EVS_FEATURE_OTHER, "following children", "add the no-inherit term", no_inherit, 0 },
	{ EVS_FEATURE_SAMPLING, "sampling", "count it instead", no_sampling, ~0ULL },
	{ EVS_FEATURE_OTHER, "the modifier :I", "leave it out", no_idle, 0 },
	{ EVS_FEATURE_OTHER, "the modifiers :G and :H", "leave them out", no_sides, 0 },
	{ EVS_FEATURE_OTHER, "the modifiers :u, :k and :h", "leave them out", no_levels, 0 },
	{ EVS_FEATURE_OTHER, "the modifiers :D and :e", "leave them out", no_pinning, 0 },
	{ EVS_FEATURE_OTHER, "this cgroup",
	  "if it is a folder of cgroup2, enable any controller in the root's "
	  "cgroup.subtree_control",
	  no_cgroup, 0 },
};

static bool same_request(const struct evs_request *a, const struct evs_request *b)
{
	return !memcmp(a->attr.bytes, b->attr.bytes, sizeof(a->attr.bytes)) &&
	       a->group_fd == b->group_fd && a->cgroup_fd == b->cgroup_fd;
}

const struct evs_feature *evs_find_culprit(const struct evs_request *request)
{
	struct evs_request simpler = *request;

	for (size_t i = 0; i < EVS_COUNT(features); i++) {
		struct evs_request before = simpler;

		if (features[i].remove)
			features[i].remove(&simpler);
		simpler.attr.known.sample_type &= ~features[i].sample_bits;
		if (!same_request(&before, &simpler) && !evs_kernel_probe(&simpler))
			return &features[i];
	}
	return NULL;
}
