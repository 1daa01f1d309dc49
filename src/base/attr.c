/* attr.c: copy a perf_event_attr between sizes. */
#include "base/attr.h"

#include <errno.h>
#include <string.h>

int evs_attr_copy(void *to, size_t to_size, const void *from, size_t from_size)
{
	const unsigned char *bytes = from;
	uint32_t shared = (uint32_t)(to_size < from_size ? to_size : from_size);
	size_t beyond = from_size - shared;

	if (shared < EVS_ATTR_MIN_SIZE)
		return -EINVAL;
	/* Each byte equals the next, and the first is zero. */
	if (beyond &&
	    (bytes[shared] || memcmp(bytes + shared, bytes + shared + 1, beyond - 1) != 0))
		return -E2BIG;
	memcpy(to, from, shared);
	memset((char *)to + shared, 0, to_size - shared);
	memcpy((char *)to + offsetof(struct evs_attr, size), &shared, sizeof(shared));
	return 0;
}
