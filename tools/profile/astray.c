/* astray.c: follow a user's frames outwards, to the first that is in no mapping. */
#include "profile/astray.h"

#include "common/memory.h"
#include "symbols/stack_end.h"

#include <string.h>

/* The C library's start-up code may keep anything in the frame pointer. */
static bool is_root(const struct frame *frame)
{
	static const char *const roots[] = { "main", "__libc_start_call_main", "__libc_start_main",
					     "start_thread", "_start" };

	for (size_t i = 0; frame->symbol && i < ARRAY_SIZE(roots); i++)
		if (!strcmp(frame->symbol->name->text, roots[i]))
			return true;
	return false;
}

bool stack_goes_astray(const struct frame *stack, size_t depth)
{
	size_t first = 0, end;

	while (first < depth && stack[first].kernel)
		first++;
	for (end = first; end < depth && stack[end].dso;)
		end++;
	/* Some runtimes end a whole chain with the address 0. */
	if (end == first || end == depth || (end == depth - 1 && !stack[end].ip) ||
	    stack_end_of(stack[depth - 1].ip))
		return false;
	while (end > first)
		if (is_root(&stack[--end]))
			return false;
	return true;
}
