/* browser.c: the pages on the screen, and the keys that lead through them. */
#include "cmd/top/browser.h"

#include "cmd/top/keys.h"
#include "common/memory.h"
#include "common/text.h"

#include <stdlib.h>
#include <sys/param.h>

#define ESCAPE	  '\033'
#define BACKSPACE '\177'
#define NO_ROW	  SIZE_MAX
#define FAR	  (INT32_MAX / 2)

static const char help[] =
	"Up, Down, k, j     move; also PageUp, PageDown, Home and End\n"
	"Enter, Right, c    the callers of the row\n"
	"e                  its callees\n"
	"Esc, Left          back to the table\n"
	"/                  only rows with this name; Enter keeps it, Esc ends it\n"
	"t                  order by total shares, or by self shares again\n"
	"z                  only the last interval, or the last five again\n"
	"Space              hold the numbers still, or let them go on\n"
	"Tab                the next event\n"
	"o                  what the command has written\n"
	"m                  warnings\n"
	"q                  quit, and end the command\n";

/* What tells a row from the others in any span. Free it. */
static char *identity_of(const struct browser *browser, const struct row *row)
{
	const struct sort_order *order = &browser->history->options->order;
	const struct symbol *symbol = row->node->frame.symbol;
	struct bytes text = { 0 };

	for (size_t i = 0; i < order->count; i++) {
		/* A short name changes when another comes to look like it. */
		if (symbol && !strcmp(order->keys[i]->name, "symbol")) {
			bytes_add_hex(&text, symbol->start, 0, ' ');
			bytes_add_text(&text, symbol->name->text);
		} else {
			bytes_add_text(&text, row->cells[i]);
		}
		bytes_add_char(&text, '\n');
	}
	return bytes_text(&text);
}

/* Its place among all rows, shown or not; or NO_ROW. */
static size_t find_chosen(const struct browser *browser)
{
	const struct rows *rows = &browser->listing.rows;
	size_t found = NO_ROW;

	for (size_t i = 0; browser->chosen && found == NO_ROW && i < rows->count; i++) {
		char *identity = identity_of(browser, rows->items[i]);

		if (!strcmp(identity, browser->chosen))
			found = i;
		free(identity);
	}
	return found;
}

static void choose(struct browser *browser, bool follows)
{
	const struct listing *listing = &browser->listing;

	free(browser->chosen);
	browser->chosen = follows && browser->cursor < listing->shown
				  ? identity_of(browser, listing->rows.items[browser->cursor])
				  : NULL;
}

static void list_rows(struct browser *browser)
{
	const struct top_options *options = browser->history->options;
	struct listing *listing = &browser->listing;

	listing_release(listing);
	listing_init(listing, options, browser->span, browser->span->profile.trees[browser->event],
		     browser->by_total, options->entries, browser->search);

	size_t chosen = find_chosen(browser);

	browser->cursor =
		MIN(chosen < listing->shown ? chosen : browser->cursor, MAX(listing->shown, 1) - 1);
}

static void add_up(struct browser *browser)
{
	listing_release(&browser->listing);
	span_free(browser->span);
	browser->span = history_sum(browser->history, browser->only_last);
	list_rows(browser);
}

void browser_start(struct browser *browser)
{
	browser->only_last = browser->history->options->zeroes;
	browser->by_total = browser->history->options->by_total;
	add_up(browser);
}

void browser_update(struct browser *browser)
{
	if (!browser->is_paused)
		add_up(browser);
}

void browser_release(struct browser *browser)
{
	listing_release(&browser->listing);
	span_free(browser->span);
	free(browser->chosen);
}

static size_t next_event(const struct browser *browser)
{
	const struct profile *profile = &browser->span->profile;
	size_t event = browser->event;

	do
		event = (event + 1) % profile->tree_count;
	while (event != browser->event && event_is_dummy(profile->trees[event]->parts[0]));
	return event;
}

static size_t moved(size_t place, long steps)
{
	return steps < 0 ? place - MIN(place, (size_t)-steps) : MIN(place + steps, FAR);
}

static void move(struct browser *browser, long steps)
{
	if (browser->page != PAGE_TABLE) {
		browser->first_line = moved(browser->first_line, steps);
		browser->follows_end = false;
		return;
	}
	browser->cursor = MIN(moved(browser->cursor, steps), MAX(browser->listing.shown, 1) - 1);
	choose(browser, browser->cursor);
}

static bool is_zoomed(const struct browser *browser)
{
	return browser->page == PAGE_CALLERS || browser->page == PAGE_CALLEES;
}

static bool is_log(enum page page)
{
	return page == PAGE_OUTPUT || page == PAGE_MESSAGES;
}

static void turn_to(struct browser *browser, enum page page)
{
	if (!is_zoomed(browser) && (page == PAGE_CALLERS || page == PAGE_CALLEES)) {
		if (!browser->listing.shown)
			return;
		choose(browser, true);
	}
	if (page == PAGE_TABLE)
		choose(browser, browser->cursor);
	browser->page = page;
	browser->first_line = 0;
	browser->follows_end = is_log(page);
}

static long steps_of(const struct browser *browser, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PAGE_UP:
		return -(long)browser->page_lines;
	case KEY_PAGE_DOWN:
		return (long)browser->page_lines;
	case KEY_HOME:
		return -FAR;
	case KEY_END:
		return FAR;
	default:
		return 0;
	}
}

static const struct {
	int key;
	enum page page;
} page_keys[] = {
	{ '\n', PAGE_CALLERS },	   { '\r', PAGE_CALLERS }, { KEY_RIGHT, PAGE_CALLERS },
	{ 'c', PAGE_CALLERS },	   { 'e', PAGE_CALLEES },  { ESCAPE, PAGE_TABLE },
	{ BACKSPACE, PAGE_TABLE }, { '\b', PAGE_TABLE },   { KEY_LEFT, PAGE_TABLE },
	{ 'o', PAGE_OUTPUT },	   { 'm', PAGE_MESSAGES }, { 'h', PAGE_HELP },
	{ '?', PAGE_HELP },
};

static void type_search(struct browser *browser, int key)
{
	char *search = browser->search;
	size_t length = strlen(search);

	if (key == BACKSPACE || key == '\b') {
		/* All the bytes of a character go. */
		while (length && (search[--length] & 0xc0) == 0x80)
			continue;
	} else if (key == ESCAPE) {
		length = 0;
	} else if (key >= ' ' && key < KEY_UNKNOWN && length + 1 < sizeof(browser->search)) {
		search[length++] = (char)key;
	}
	search[length] = '\0';
	browser->is_typing = key != ESCAPE && key != '\n' && key != '\r';
	browser->cursor = 0;
	choose(browser, false);
	list_rows(browser);
}

bool browser_take_key(struct browser *browser, int key)
{
	bool is_known = steps_of(browser, key);

	browser->notice = NULL;
	if (browser->is_typing ||
	    (key == ESCAPE && browser->page == PAGE_TABLE && *browser->search)) {
		type_search(browser, key);
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(page_keys); i++) {
		if (page_keys[i].key == key)
			turn_to(browser, page_keys[i].page);
		is_known |= page_keys[i].key == key;
	}
	if (steps_of(browser, key))
		move(browser, steps_of(browser, key));
	switch (key) {
	case '/':
		turn_to(browser, PAGE_TABLE);
		browser->is_typing = true;
		break;
	case 'a':
		browser->notice =
			"To annotate: evsel-tool record, then evsel-tool annotate FUNCTION";
		break;
	case 't':
		browser->by_total ^= true;
		browser->cursor = 0;
		if (!is_zoomed(browser))
			choose(browser, false);
		list_rows(browser);
		break;
	case '\t':
		browser->event = next_event(browser);
		list_rows(browser);
		break;
	case 'z':
		browser->only_last ^= true;
		browser->is_paused = false;
		browser_update(browser);
		break;
	case ' ':
		browser->is_paused ^= true;
		browser_update(browser);
		break;
	default:
		browser->notice =
			is_known ? NULL : "That key does nothing here; h lists the keys, q quits";
		break;
	}
	return key != 'q' && key != 'Q';
}

/* Lines that are written to a stream, and then taken one by one. */
struct text {
	FILE *out;
	char *all, *rest;
	size_t size, lines;
};

static void text_open(struct text *text)
{
	*text = (struct text){ 0 };
	text->out = allocated(open_memstream(&text->all, &text->size));
}

static void text_close(struct text *text)
{
	text->rest = allocated(fclose(text->out) ? NULL : text->all);
	for (const char *at = text->all; (at = strchr(at, '\n')); at++)
		text->lines++;
}

static const char *text_next(struct text *text)
{
	return strsep(&text->rest, "\n") ?: "";
}

static void write_zoom(struct browser *browser, size_t columns, FILE *head, FILE *body)
{
	struct listing *listing = &browser->listing;
	size_t place = find_chosen(browser);
	bool is_callers = browser->page == PAGE_CALLERS;

	if (place == NO_ROW) {
		fputs("The row has no samples in this time.\n", body);
		return;
	}
	listing_write_row(listing, NULL, columns, head);
	listing_write_row(listing, listing->rows.items[place], columns, head);
	fputs(is_callers ? "Its callers, as shares of all samples:\n"
			 : "Its callees, as shares of all samples:\n",
	      head);
	if (listing->tree->has_stacks)
		listing_write_branches(listing, listing->rows.items[place],
				       is_callers ? BRANCH_CALLERS : BRANCH_CALLEES, columns, body);
	else
		fputs("This event's samples have no stacks.\n", body);
}

/* Of the table it writes only the titles. */
static void write_page(struct browser *browser, size_t columns, FILE *head, FILE *body)
{
	listing_write_summary(&browser->listing, "", head);
	switch (browser->page) {
	case PAGE_TABLE:
		if (browser->is_typing || *browser->search) {
			fputs("Only rows with: ", head);
			put_printable(browser->search, head);
			fputs(browser->is_typing ? "_\n" : "  (Esc shows all)\n", head);
		}
		listing_write_row(&browser->listing, NULL, columns, head);
		break;
	case PAGE_CALLERS:
	case PAGE_CALLEES:
		write_zoom(browser, columns, head, body);
		break;
	case PAGE_OUTPUT:
		fputs("What the command has written:\n", head);
		tail_write(browser->output, body);
		break;
	case PAGE_MESSAGES:
		fputs("Warnings:\n", head);
		tail_write(browser->messages, body);
		break;
	case PAGE_HELP:
		fputs("Keys:\n", head);
		fputs(help, body);
		break;
	}
}

/* Those that fit, with the cursor's among them. */
static void write_rows(struct browser *browser, size_t columns, FILE *body)
{
	const struct listing *listing = &browser->listing;
	size_t room = browser->page_lines, first = MIN(browser->first_row, browser->cursor);

	first = MIN(first, listing->shown - MIN(listing->shown, room));
	if (browser->cursor >= first + room)
		first = browser->cursor + 1 - room;
	browser->first_row = first;
	for (size_t i = first; i < MIN(listing->shown, first + room); i++)
		listing_write_row(listing, listing->rows.items[i], columns, body);
}

/* At its end, a page of output stays there while that grows. */
static void skip_to_first_line(struct browser *browser, struct text *body)
{
	size_t last = body->lines - MIN(body->lines, browser->page_lines);

	browser->first_line = browser->follows_end ? last : MIN(browser->first_line, last);
	browser->follows_end = is_log(browser->page) && browser->first_line == last;
	for (size_t i = 0; i < browser->first_line; i++)
		text_next(body);
}

static char *footer_of(const struct browser *browser)
{
	static const char *const ways[] = { [PAGE_TABLE] = "Enter callers  e callees",
					    [PAGE_CALLERS] = "Esc back  e callees",
					    [PAGE_CALLEES] = "Esc back  c callers" };

	if (browser->notice)
		return xstrdup(browser->notice);
	if (browser->is_typing)
		return xstrdup("Type a name; Enter keeps it, Esc shows all rows");
	return xasprintf("%sq quit  %s  h keys%s%s%s", browser->is_paused ? "HELD (Space)  " : "",
			 browser->page < ARRAY_SIZE(ways) ? ways[browser->page] : "Esc back",
			 tail_is_empty(browser->messages) ? "" : "  m WARNINGS",
			 tail_is_empty(browser->output) ? "" : "  o output",
			 next_event(browser) == browser->event ? "" : "  Tab next event");
}

void browser_draw(struct browser *browser, const struct screen *screen)
{
	struct screen_size size = screen_size(screen);
	bool is_table = browser->page == PAGE_TABLE;
	struct bytes picture = { 0 };
	struct text head, body;
	size_t line = 0;

	text_open(&head);
	text_open(&body);
	write_page(browser, size.columns, head.out, body.out);
	text_close(&head);
	browser->page_lines = size.lines > head.lines + 1 ? size.lines - head.lines - 1 : 1;
	if (is_table)
		write_rows(browser, size.columns, body.out);
	text_close(&body);
	if (!is_table)
		skip_to_first_line(browser, &body);

	while (line < head.lines)
		picture_add_line(&picture, size, line++, text_next(&head), LINE_BOLD);
	for (size_t i = 0; i < browser->page_lines; i++) {
		bool is_cursor =
			is_table && body.lines && browser->first_row + i == browser->cursor;

		picture_add_line(&picture, size, line++, text_next(&body),
				 is_cursor ? LINE_REVERSE : LINE_PLAIN);
	}

	char *footer = footer_of(browser);

	picture_add_line(&picture, size, line, footer, LINE_BOLD);
	screen_draw(screen, &picture);
	free(footer);
	free(picture.data);
	free(head.all);
	free(body.all);
}
