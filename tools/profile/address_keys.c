/* address_keys.c: a frame's line, source file and offset, as rows of a table. */
#include "profile/address_keys.h"

#include "common/memory.h"
#include "symbols/lines.h"

#include <inttypes.h>
#include <stdlib.h>

/* Free it. */
static char *address_text(const struct frame *frame)
{
	const struct instruction *at = frame->instruction;

	if (at && at->function)
		return xasprintf("%s+0x%" PRIx64, at->function->name->shown, frame->offset);
	if (at)
		return xasprintf("%s[%" PRIx64 "]", frame->dso->short_name->shown, frame->place);
	return xstrdup(frame->symbol ? frame->symbol->name->shown : "[unknown]");
}

static const struct source_file *file_of(const struct node *node)
{
	return node->frame.line ? node->frame.line->file : NULL;
}

uint64_t symoff_value(const struct node *node)
{
	const struct frame *frame = &node->frame;

	return (frame->instruction ? (uintptr_t)frame->instruction : (uintptr_t)frame->symbol) |
	       frame->kernel;
}

char *symoff_text(const struct node *node)
{
	char *address = address_text(&node->frame);
	char *text = xasprintf("[%c] %s", node->frame.kernel ? 'k' : '.', address);

	free(address);
	return text;
}

uint64_t srcline_value(const struct node *node)
{
	return file_of(node) ? (uintptr_t)node->frame.line->whole : symoff_value(node);
}

char *srcline_text(const struct node *node)
{
	if (!file_of(node))
		return address_text(&node->frame);
	return xasprintf("%s:%" PRIu32, source_file_label(file_of(node)), node->frame.line->number);
}

uint64_t srcfile_value(const struct node *node)
{
	if (file_of(node))
		return (uintptr_t)file_of(node)->path;
	return node->frame.dso ? (uintptr_t)node->frame.dso->path : 0;
}

/* Code without lines is known by its binary, in brackets. */
char *srcfile_text(const struct node *node)
{
	const char *binary = node->frame.dso ? node->frame.dso->short_name->shown : "unknown";

	if (file_of(node))
		return xstrdup(source_file_label(file_of(node)));
	return *binary == '[' ? xstrdup(binary) : xasprintf("[%s]", binary);
}
