/* pprof.c: trees as a gzipped protocol buffer, in the layout of pprof's profile.proto. */
#include "profile/views/views.h"

#include "common/memory.h"
#include "common/text.h"
#include "symbols/lines.h"

#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define GZIP_MEMORY	 8
#define CHUNK_SIZE	 (16 << 10)

/* The numbers of the fields. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	VALUE_TYPE_TYPE = 1,
	VALUE_TYPE_UNIT = 2,
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,
	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	MAPPING_ID = 1,
	MAPPING_START = 2,
	MAPPING_LIMIT = 3,
	MAPPING_OFFSET = 4,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID = 6,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILES = 8,
	MAPPING_HAS_LINES = 9,
	MAPPING_HAS_INLINES = 10,
	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_ADDRESS = 3,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

struct encoder {
	struct bytes profile; /* what is not compressed yet */
	const struct dsos *dsos;
	struct map names;
	struct map strings, mappings, functions, locations; /* each to its uint64_t number */
	z_stream gzip;
	FILE *out;
};

static void put_varint(struct bytes *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		bytes_add_char(out, (char)(number | 0x80));
	bytes_add_char(out, (char)number);
}

static void put_number(struct bytes *out, unsigned int field, uint64_t number)
{
	put_varint(out, field << 3 | WIRE_NUMBER);
	put_varint(out, number);
}

static void put_bytes(struct bytes *out, unsigned int field, const char *data, size_t size)
{
	put_varint(out, field << 3 | WIRE_BYTES);
	put_varint(out, size);
	bytes_add(out, data, size);
}

/* Leaves the message empty. */
static void put_message(struct bytes *out, unsigned int field, struct bytes *message)
{
	put_bytes(out, field, bytes_text(message), message->size);
	free(message->data);
	*message = (struct bytes){ 0 };
}

/* Numbers keys from 1. Returns true for one that is new. */
static bool number_of(struct map *numbers, const void *key, const void *second_key,
		      uint64_t *number)
{
	uint64_t *known = map_get(numbers, (uintptr_t)key, (uintptr_t)second_key);
	bool is_new = !known;

	if (is_new) {
		known = xcalloc(1, sizeof(*known));
		*known = numbers->count + 1;
		map_put(numbers, (uintptr_t)key, (uintptr_t)second_key, known);
	}
	*number = *known;
	return is_new;
}

/* pprof prints these to a terminal, so they are made printable. */
static uint64_t string_index(struct encoder *encoder, const char *text)
{
	const struct name *name = name_of(&encoder->names, text);
	uint64_t number;

	if (number_of(&encoder->strings, name, NULL, &number))
		put_bytes(&encoder->profile, PROFILE_STRING, name->shown, name->shown_length);
	return number - 1;
}

/* Processes load a file at many addresses, so it is given where it was linked. */
static void put_extent(struct bytes *mapping, const struct dso *dso)
{
	const struct image *image = dso ? dso_code(dso) : NULL;
	const GElf_Phdr *first = NULL, *last = NULL;

	for (size_t i = 0; image && i < image->segment_count; i++) {
		if (image->segments[i].p_flags & PF_X) {
			last = &image->segments[i];
			first = first ?: last;
		}
	}
	if (!first) {
		put_number(mapping, MAPPING_LIMIT, UINT64_MAX);
		return;
	}
	put_number(mapping, MAPPING_START, first->p_vaddr);
	put_number(mapping, MAPPING_LIMIT, last->p_vaddr + last->p_memsz);
	put_number(mapping, MAPPING_OFFSET, first->p_offset);
}

static void put_build_id(struct encoder *encoder, struct bytes *mapping, const struct dso *dso)
{
	struct build_id id =
		dso_code(dso) ? dso_code(dso)->build_id : dsos_recorded_id(encoder->dsos, dso);
	char text[BUILD_ID_TEXT_SIZE];

	put_number(mapping, MAPPING_BUILD_ID, string_index(encoder, build_id_text(&id, text)));
}

static uint64_t mapping_id(struct encoder *encoder, const struct dso *dso)
{
	struct bytes mapping = { 0 };
	uint64_t id;

	if (!number_of(&encoder->mappings, dso, NULL, &id))
		return id;
	put_number(&mapping, MAPPING_ID, id);
	put_extent(&mapping, dso);
	put_number(&mapping, MAPPING_FILE, string_index(encoder, dso ? dso->path->text : ""));
	if (dso)
		put_build_id(encoder, &mapping, dso);
	/* Or pprof would look for the file, and name it all again, perhaps from another build. */
	for (unsigned int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		put_number(&mapping, field, true);
	put_message(&encoder->profile, PROFILE_MAPPING, &mapping);
	return id;
}

static uint64_t function_id(struct encoder *encoder, const struct frame *frame,
			    const struct source_file *file)
{
	struct bytes label = { 0 }, function = { 0 };
	uint64_t id;

	if (!number_of(&encoder->functions, key_by_function(frame), file, &id))
		return id;
	node_add_label(&(struct node){ .frame = *frame, .depth = THREAD_DEPTH + 1 }, &label);
	put_number(&function, FUNCTION_ID, id);
	put_number(&function, FUNCTION_NAME, string_index(encoder, bytes_text(&label)));
	put_number(&function, FUNCTION_FILE, string_index(encoder, file ? file->path->text : ""));
	put_message(&encoder->profile, PROFILE_FUNCTION, &function);
	free(label.data);
	return id;
}

/* One for each function that is inlined there, and then the one that holds the code. */
static void put_lines(struct encoder *encoder, struct bytes *location, struct frame frame)
{
	if (frame.instruction)
		frame.symbol = frame.instruction->function;
	do {
		const struct source_line *line = frame.line;
		struct frame inner = frame_innermost(frame);
		struct bytes message = { 0 };

		put_number(&message, LINE_FUNCTION,
			   function_id(encoder, &inner, line ? line->file : NULL));
		put_number(&message, LINE_NUMBER, line ? line->number : 0);
		put_message(location, LOCATION_LINE, &message);
		frame.line = line ? line->caller : NULL;
	} while (frame.line);
}

/* A caller's address lies inside its call. */
static uint64_t location_id(struct encoder *encoder, const struct node *node)
{
	const struct frame *frame = &node->frame;
	uint64_t id, address = frame->place - frame->is_return;
	struct bytes location = { 0 };

	if (!number_of(&encoder->locations, key_by_address(frame), NULL, &id))
		return id;
	if (frame->dso && dso_code(frame->dso))
		dso_address_of(frame->dso, address, &address);
	put_number(&location, LOCATION_ID, id);
	put_number(&location, LOCATION_MAPPING, mapping_id(encoder, frame->dso));
	put_number(&location, LOCATION_ADDRESS, frame->dso ? address : 0);
	put_lines(encoder, &location, *frame);
	put_message(&encoder->profile, PROFILE_LOCATION, &location);
	return id;
}

static void compress_profile(struct encoder *encoder, int flush)
{
	unsigned char chunk[CHUNK_SIZE];

	encoder->gzip.next_in = (Bytef *)encoder->profile.data;
	encoder->gzip.avail_in = encoder->profile.size;
	do {
		encoder->gzip.next_out = chunk;
		encoder->gzip.avail_out = sizeof(chunk);
		deflate(&encoder->gzip, flush);
		fwrite(chunk, 1, sizeof(chunk) - encoder->gzip.avail_out, encoder->out);
	} while (!encoder->gzip.avail_out);
	encoder->profile.size = 0;
}

/* Past the frames that the node is inlined into. */
static const struct node *caller_of(const struct node *node)
{
	while (node->frame.inlined && node->parent->depth > THREAD_DEPTH)
		node = node->parent;
	return node->parent;
}

/* Each tree has two columns of values: its samples, and their periods. */
static void put_sample(struct encoder *encoder, const struct node *leaf, size_t column,
		       size_t tree_count, bool has_waits)
{
	struct bytes sample = { 0 }, part = { 0 };

	/* A wait's state is a label here, or pprof would take it for the function that waits. */
	for (const struct node *node = leaf->wait ? leaf->parent : leaf; node->depth > THREAD_DEPTH;
	     node = caller_of(node))
		put_varint(&part, location_id(encoder, node));
	put_message(&sample, SAMPLE_LOCATION, &part);
	for (size_t i = 0; i < tree_count; i++) {
		put_varint(&part, i == column ? leaf->self.samples : 0);
		put_varint(&part, i == column ? leaf->self.weight : 0);
	}
	put_message(&sample, SAMPLE_VALUE, &part);
	put_number(&part, LABEL_KEY, string_index(encoder, "comm"));
	put_number(&part, LABEL_TEXT, string_index(encoder, leaf->comm->text));
	put_message(&sample, SAMPLE_LABEL, &part);
	if (has_waits) {
		put_number(&part, LABEL_KEY, string_index(encoder, "state"));
		put_number(&part, LABEL_TEXT, string_index(encoder, thread_state_name(leaf->wait)));
		put_message(&sample, SAMPLE_LABEL, &part);
	}
	put_message(&encoder->profile, PROFILE_SAMPLE, &sample);
	if (encoder->profile.size >= CHUNK_SIZE)
		compress_profile(encoder, Z_NO_FLUSH);
}

static void put_sample_type(struct encoder *encoder, const char *type, const char *unit)
{
	struct bytes message = { 0 };

	put_number(&message, VALUE_TYPE_TYPE, string_index(encoder, type));
	put_number(&message, VALUE_TYPE_UNIT, string_index(encoder, unit));
	put_message(&encoder->profile, PROFILE_SAMPLE_TYPE, &message);
}

/* pprof takes the first mapping for the program's. */
static void put_program(struct encoder *encoder, const struct call_tree *tree)
{
	const struct node *hottest = NULL;

	for (const struct node *node = &tree->root; node; node = node_next(node))
		if (node->frame.dso && node->frame.dso->kind == DSO_FILE &&
		    !strstr(node->frame.dso->short_name->text, ".so") &&
		    (!hottest || node->total.weight > hottest->total.weight))
			hottest = node;
	if (hottest)
		mapping_id(encoder, hottest->frame.dso);
}

static void put_gaps(struct encoder *encoder, const struct gaps *gaps)
{
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++) {
		if (!gaps_has(gaps, kind))
			continue;

		char *comment = xasprintf(INCOMPLETE "%s", gaps_words_of(gaps, kind).text);

		put_number(&encoder->profile, PROFILE_COMMENT, string_index(encoder, comment));
		free(comment);
	}
}

void write_pprof(const struct call_tree *const *trees, size_t tree_count, const struct gaps *gaps,
		 const struct dsos *dsos, FILE *out)
{
	struct encoder encoder = { .dsos = dsos, .out = out };

	if (deflateInit2(&encoder.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 GZIP_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
		allocated(NULL);
	string_index(&encoder, "");
	for (size_t i = 0; i < tree_count; i++) {
		char *samples = xasprintf("%s_samples", trees[i]->name);

		put_sample_type(&encoder, tree_count > 1 ? samples : "samples", "count");
		put_sample_type(&encoder, trees[i]->name, tree_unit(trees[i]));
		free(samples);
	}
	put_number(&encoder.profile, PROFILE_DEFAULT_SAMPLE_TYPE,
		   string_index(&encoder, trees[0]->name));
	put_gaps(&encoder, gaps);
	put_program(&encoder, trees[0]);
	for (size_t i = 0; i < tree_count; i++)
		for (const struct node *node = &trees[i]->root; node; node = node_next(node))
			if (node->self.samples)
				put_sample(&encoder, node, i, tree_count, trees[i]->has_waits);
	compress_profile(&encoder, Z_FINISH);

	deflateEnd(&encoder.gzip);
	free(encoder.profile.data);
	map_clear(&encoder.names, free);
	map_clear(&encoder.strings, free);
	map_clear(&encoder.mappings, free);
	map_clear(&encoder.functions, free);
	map_clear(&encoder.locations, free);
}
