/* flamegraph.c: a tree as one SVG file, which is a whole picture without its script too.
 *
 * The root is at the top, where every viewer opens a page, and widths are percentages of the
 * window's. Each label is in a viewport of its own, which clips it at any width. */
#include "profile/views/flamegraph.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/prefix.h"
#include "common/text.h"
#include "profile/views/views.h"
#include "symbols/short_names.h"

#include <evspec/diag.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* In pixels. flamegraph.js reads the ones that it needs from the drawing. */
#define IMAGE_WIDTH    1200 /* where no window decides it */
#define ROW_HEIGHT     18
#define HEAD_HEIGHT    68
#define WARNING_HEIGHT 16
#define FOOT_HEIGHT    12
#define TEXT_INSET     4
#define BASELINE       13

/* In percent of the width. */
#define MARGIN 1

/* A frame of less than this share is left out, which bounds the frames in a row. */
#define SHARE_MIN 0.00005
/* One of less than this has no label until the script finds room for it. */
#define LABELLED_SHARE_MIN 0.025

__asm__(".pushsection .rodata\n"
	"flamegraph_script: .incbin \"tools/profile/views/flamegraph.js\"\n"
	".byte 0\n"
	".popsection");
extern const char flamegraph_script[] __attribute__((visibility("hidden")));

static const char style[] =
	"svg:root { width: 100%; background: #fff }\n"
	"text { font: 12px 'DejaVu Sans Mono', Menlo, Consolas, monospace; fill: #1f2328 }\n"
	"#heading { font: bold 16px system-ui, sans-serif }\n"
	".quiet, .button { font: 13px system-ui, sans-serif; fill: #59636e }\n"
	".gap { font: bold 13px system-ui, sans-serif; fill: #cf222e }\n"
	".button { fill: #0969da; cursor: pointer }\n"
	"#frames g { cursor: pointer }\n"
	"#labels { pointer-events: none }\n"
	"#frames rect { stroke: #fff; stroke-width: 0.25 }\n"
	"#frames g:hover rect { stroke: #1f2328; stroke-width: 1 }\n"
	"#frames .found rect { fill: #d98cf5 }\n"
	".above { opacity: 0.5 }\n"
	".hidden { display: none }\n";

struct drawing {
	const struct flamegraph *graph;
	uint32_t deepest;
	bool has_left_out;
	struct bytes name, numbers; /* of the frame at hand */
	FILE *out;
};

typedef void frame_writer(struct drawing *drawing, const struct node *node, uint64_t start);

static uint64_t weight_of(const struct flamegraph *graph, const struct node *node)
{
	return graph->by_samples ? node->total.samples : node->total.weight;
}

static double part_of_root(const struct flamegraph *graph, uint64_t weight)
{
	return (double)weight / (double)MAX(weight_of(graph, &graph->tree->root), 1);
}

static double share_of(const struct flamegraph *graph, const struct node *node)
{
	return node->depth ? part_of_root(graph, weight_of(graph, node)) : 1;
}

bool flamegraph_shows(const struct flamegraph *graph, const struct node *node)
{
	return share_of(graph, node) >= SHARE_MIN &&
	       !(graph->tree->merges_threads && node->depth == THREAD_DEPTH);
}

static unsigned int top_of(const struct flamegraph *graph, uint32_t depth)
{
	return (depth - (graph->tree->merges_threads && depth)) * ROW_HEIGHT;
}

/* Writes printable text, up to its end or a newline. */
static void put_xml(const char *text, FILE *out)
{
	for (size_t length; *text && *text != '\n'; text += length) {
		length = MAX(evspec_utf8_length(text), 1);
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else if (starts_with(text, "\xef\xbf\xbe") || starts_with(text, "\xef\xbf\xbf"))
			fputs("&#xfffd;", out); /* XML has no U+FFFE or U+FFFF */
		else
			fwrite(text, 1, length, out);
	}
}

static const char *name_of_frame(struct drawing *drawing, const struct node *node)
{
	drawing->name.size = 0;
	if (node->depth)
		node_add_label(node, &drawing->name);
	return node->depth ? bytes_text(&drawing->name) : "all";
}

/* Brackets in the names of Go and of JIT code are no lists to leave out. Free it. */
static char *label_of(const struct node *node, const char *name)
{
	bool is_compiled =
		node->frame.symbol && node->frame.dso && node->frame.dso->kind != DSO_JIT;

	return is_compiled && (strchr(name, '<') || strstr(name, "::")) ? short_name_text(name)
									: xstrdup(name);
}

static void put_box(const struct drawing *drawing, const struct node *node, uint64_t start)
{
	const struct flamegraph *graph = drawing->graph;

	fprintf(drawing->out, " x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%d\"",
		100 * part_of_root(graph, start), top_of(graph, node->depth),
		100 * share_of(graph, node), ROW_HEIGHT - 1);
}

static void write_frame(struct drawing *drawing, const struct node *node, uint64_t start)
{
	const struct flamegraph *graph = drawing->graph;
	const char *name = name_of_frame(drawing, node);
	struct colour colour = graph->colour_of(graph, node, name);
	char *label = label_of(node, name);
	FILE *out = drawing->out;

	fprintf(out, "<g data-start=\"%" PRIu64 "\" data-weight=\"%" PRIu64, start,
		weight_of(graph, node));
	if (strcmp(label, name) != 0) {
		fputs("\" data-label=\"", out);
		put_xml(label, out);
	}
	fputs("\"><title>", out);
	put_xml(name, out);
	fputs(" (", out);
	drawing->numbers.size = 0;
	graph->add_numbers(graph, node, &drawing->numbers);
	put_xml(bytes_text(&drawing->numbers), out);
	fputs(")</title><rect", out);
	put_box(drawing, node, start);
	fprintf(out, " rx=\"2\" fill=\"hsl(%u,%u%%,%u%%)\"/></g>\n", colour.hue, colour.saturation,
		colour.lightness);
	free(label);
}

static void write_label(struct drawing *drawing, const struct node *node, uint64_t start)
{
	if (share_of(drawing->graph, node) < LABELLED_SHARE_MIN)
		return;

	char *label = label_of(node, name_of_frame(drawing, node));

	fputs("<svg", drawing->out);
	put_box(drawing, node, start);
	fprintf(drawing->out, "><text x=\"%d\" y=\"%d\">", TEXT_INSET, BASELINE);
	put_xml(label, drawing->out);
	fputs("</text></svg>\n", drawing->out);
	free(label);
}

static void write_each(struct drawing *drawing, frame_writer *write)
{
	const struct flamegraph *graph = drawing->graph;
	/* Where the next frame of each depth starts. */
	uint64_t *starts = xcalloc(drawing->deepest + 2, sizeof(*starts));

	for (const struct node *node = &graph->tree->root; node; node = node_next(node)) {
		if (node->depth > drawing->deepest)
			continue;

		uint64_t start = starts[node->depth];

		starts[node->depth] += weight_of(graph, node);
		starts[node->depth + 1] = start;
		if (flamegraph_shows(graph, node))
			write(drawing, node, start);
	}
	free(starts);
}

static void write_text(const char *attributes, unsigned int y, const char *text, FILE *out)
{
	fprintf(out, "<text %s x=\"%d%%\" y=\"%u\">", attributes, MARGIN, y);
	put_xml(text, out);
	fputs("</text>\n", out);
}

/* It comes last, so that the script can keep it over the frames that scroll by. */
static void write_head(const struct flamegraph *graph, unsigned int height, FILE *out)
{
	unsigned int y = 42;

	fprintf(out, "<g id=\"head\">\n<rect width=\"100%%\" height=\"%u\" fill=\"#fff\"/>\n",
		height);
	write_text("id=\"heading\"", 22, graph->heading, out);
	write_text("class=\"quiet\"", y, graph->caption, out);
	for (const char *line = graph->warnings; *line; line = strchr(line, '\n') + 1)
		write_text("class=\"gap\"", y += WARNING_HEIGHT, line, out);
	write_text("id=\"details\"", height - 7, "", out);
	fprintf(out,
		"<g text-anchor=\"end\">\n"
		"<text id=\"matched\" class=\"quiet\" x=\"%1$d%%\" dx=\"-150\" y=\"22\"/>\n"
		"<text id=\"reset\" class=\"button hidden\" x=\"%1$d%%\" dx=\"-60\" y=\"22\">"
		"Reset zoom</text>\n"
		"<text id=\"search\" class=\"button hidden\" x=\"%1$d%%\" y=\"22\">Search</text>\n"
		"</g></g>\n",
		100 - MARGIN);
}

void flamegraph_draw(const struct flamegraph *graph, FILE *out)
{
	struct drawing drawing = { .graph = graph, .out = out };
	unsigned int head = HEAD_HEIGHT;

	for (const char *at = graph->warnings; *at; at++)
		head += *at == '\n' ? WARNING_HEIGHT : 0;
	for (const struct node *node = node_next(&graph->tree->root); node;
	     node = node_next(node)) {
		if (share_of(graph, node) >= SHARE_MIN)
			drawing.deepest = MAX(drawing.deepest, node->depth);
		else
			drawing.has_left_out = true;
	}
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\">\n"
		"<style>\n%s</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		IMAGE_WIDTH, head + top_of(graph, drawing.deepest) + ROW_HEIGHT + FOOT_HEIGHT,
		style);
	fprintf(out,
		"<svg x=\"%d%%\" y=\"%u\" width=\"%d%%\">\n<g id=\"frames\" data-whole=\"%s\">\n",
		MARGIN, head, 100 - 2 * MARGIN, drawing.has_left_out ? "no" : "yes");
	write_each(&drawing, write_frame);
	fputs("</g>\n<g id=\"labels\">\n", out);
	write_each(&drawing, write_label);
	fputs("</g>\n</svg>\n", out);
	write_head(graph, head, out);
	fprintf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flamegraph_script);
	free(drawing.name.data);
	free(drawing.numbers.data);
}

static void add_samples(const struct flamegraph *graph, const struct node *node, struct bytes *out)
{
	char text[64];

	if (graph->tree->has_waits && !graph->by_samples)
		snprintf(text, sizeof(text), "%.3f ms, %.2f%%",
			 (double)node->total.weight / NS_PER_MS, 100 * share_of(graph, node));
	else
		snprintf(text, sizeof(text), "%" PRIu64 " sample%s, %.2f%%", node->total.samples,
			 node->total.samples == 1 ? "" : "s", 100 * share_of(graph, node));
	bytes_add_text(out, text);
}

/* The hue says whose code it is; the name picks the shade, so that a function keeps its colour. */
static struct colour colour_by_owner(const struct flamegraph *graph, const struct node *node,
				     const char *name)
{
	unsigned int hash = (unsigned int)(hash_text(name) >> 20), shade = hash / 64 % 9;

	(void)graph;
	if (node->depth <= THREAD_DEPTH)
		return (struct colour){ 215, 14, 80 + shade };
	if (node->wait)
		return (struct colour){ node->wait == THREAD_RUNNABLE ? 320 : 260, 55, 78 };
	if (node->frame.kernel)
		return (struct colour){ 190 + hash % 24, 68, 66 + shade };
	if (node->frame.dso && node->frame.dso->kind == DSO_JIT)
		return (struct colour){ 100 + hash % 40, 52, 66 + shade };
	return (struct colour){ 8 + hash % 40, 92, 66 + shade };
}

void write_flamegraph(const struct call_tree *tree, bool by_samples, const struct gaps *gaps,
		      FILE *out)
{
	char *heading = printable(tree->name);
	char *caption = xasprintf("%" PRIu64 " samples. Callees are below their callers, the "
				  "kernel is blue, and width is the share of %s.",
				  tree->root.total.samples,
				  by_samples	    ? "the samples"
				  : tree->has_waits ? "the time"
						    : "the event");
	struct bytes warnings = { 0 };

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++) {
		if (gaps_has(gaps, kind)) {
			bytes_add_text(&warnings, INCOMPLETE);
			bytes_add_text(&warnings, gaps_words_of(gaps, kind).text);
			bytes_add_char(&warnings, '\n');
		}
	}

	const struct flamegraph graph = { .tree = tree,
					  .by_samples = by_samples,
					  .heading = heading,
					  .caption = caption,
					  .warnings = bytes_text(&warnings),
					  .add_numbers = add_samples,
					  .colour_of = colour_by_owner };

	flamegraph_draw(&graph, out);
	free(heading);
	free(caption);
	free(warnings.data);
}
