/* formats.c: find the formats in a recording's tracing data, and load them into libtraceevent.
 *
 * libtraceevent can crash or spin on a damaged format. So a child process tries each one first.
 */
#include "tracepoints/state.h"

#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIAL_SECONDS 2

/* The rest of the line that starts with `key`, or NULL. Free it. */
static char *line_value(struct cursor text, const char *key)
{
	const char *found = memmem(text.at, text.left, key, strlen(key));

	if (!found)
		return NULL;
	cursor_take(&text, found - text.at + strlen(key), 1);

	const char *end = memchr(text.at, '\n', text.left);

	return end ? allocated(strndup(text.at, end - text.at)) : NULL;
}

static void add_format(struct tracepoints *all, const char *system, struct cursor format)
{
	char *name = line_value(format, "name: ");
	char *id_text = line_value(format, "\nID: ");
	uint64_t id = id_text ? strtoull(id_text, NULL, 10) : 0;

	if (name && id && !tracepoints_find(all, id)) {
		struct tracepoint *tracepoint = xcalloc(1, sizeof(*tracepoint));

		*tracepoint = (struct tracepoint){ .all = all,
						   .name = xasprintf("%.255s:%s", system, name),
						   .system = system,
						   .format = format };
		map_put(&all->by_id, id, 0, tracepoint);
	}
	free(name);
	free(id_text);
}

static void add_system(struct tracepoints *all, const char *system, struct cursor *data)
{
	for (uint32_t left = cursor_u32(data); left && !data->overrun; left--)
		add_format(all, system, cursor_part(data, cursor_u64(data)));
}

static bool skip_header(struct cursor *data, const char *name)
{
	return !strcmp(cursor_text(data), name) && cursor_take(data, cursor_u64(data), 1);
}

static bool index_formats(struct tracepoints *all, struct cursor data)
{
	const char *magic = cursor_take(&data, strlen(TRACING_DATA_MAGIC), 1);
	struct {
		uint8_t big_endian, long_size, page_size[4];
	} machine;

	if (!magic || memcmp(magic, TRACING_DATA_MAGIC, strlen(TRACING_DATA_MAGIC)) != 0)
		return false;
	cursor_text(&data);
	cursor_copy(&data, &machine, sizeof(machine));
	all->long_size = machine.long_size == 4 ? 4 : 8;
	if (!skip_header(&data, "header_page") || !skip_header(&data, "header_event"))
		return false;
	add_system(all, "ftrace", &data);
	for (uint32_t left = cursor_u32(&data); left && !data.overrun; left--)
		add_system(all, cursor_text(&data), &data);
	cursor_take(&data, cursor_u32(&data), 1);
	all->printk_formats = cursor_part(&data, cursor_u32(&data));
	return !data.overrun;
}

struct tracepoints *tracepoints_new(struct cursor data)
{
	struct tracepoints *all = xcalloc(1, sizeof(*all));

	all->data = memcpy(xcalloc(data.left, 1), data.at, data.left);
	if (index_formats(all, (struct cursor){ all->data, data.left, false }))
		return all;
	tracepoints_free(all);
	return NULL;
}

static void free_tracepoint(void *value)
{
	struct tracepoint *tracepoint = value;

	free(tracepoint->name);
	free(tracepoint->lengths);
	free(tracepoint->steps);
	free(tracepoint);
}

void tracepoints_free(struct tracepoints *all)
{
	if (!all)
		return;
	if (all->tep) {
		trace_seq_destroy(&all->printed);
		tep_free(all->tep);
	}
	map_clear(&all->by_id, free_tracepoint);
	free(all->padded);
	free(all->data);
	free(all);
}

void tracepoints_set_namer(struct tracepoints *all, kernel_namer *namer, void *state)
{
	all->namer = namer;
	all->namer_state = state;
}

struct tracepoint *tracepoints_find(const struct tracepoints *all, uint64_t id)
{
	return map_get(&all->by_id, id, 0);
}

const char *tracepoint_name(const struct tracepoint *tracepoint)
{
	return tracepoint->name;
}

/* What follows the name and the id. */
static struct cursor fields_part(struct cursor format)
{
	const char *at = memmem(format.at, format.left, "\nformat:", strlen("\nformat:"));

	cursor_take(&format, at ? at - format.at : 0, 1);
	return format;
}

bool tracepoints_are_alike(const struct tracepoint *a, const struct tracepoint *b)
{
	struct cursor left = fields_part(a->format), right = fields_part(b->format);

	return left.left == right.left && !memcmp(left.at, right.at, left.left);
}

static char *name_function(void *state, unsigned long long *address, char **module)
{
	struct tracepoints *all = state;
	uint64_t start;
	const char *name = all->namer ? all->namer(all->namer_state, *address, &start) : NULL;

	if (name)
		*address = start;
	*module = NULL;
	return (char *)name;
}

/* The kernel's constant strings, which some fields point at. A line is: 0xffff... : "text" */
static void add_printk_formats(struct tracepoints *all)
{
	char *text = allocated(strndup(all->printk_formats.at, all->printk_formats.left));
	char *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *quoted = strstr(line, " : \"");

		if (quoted && strlen(quoted) > strlen(" : \"..\""))
			tep_register_print_string(all->tep, quoted + strlen(" : "),
						  strtoull(line, NULL, 16));
	}
	free(text);
}

static void start_library(struct tracepoints *all)
{
	enum tep_endian endian = tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;

	tep_set_loglevel(TEP_LOG_NONE);
	all->tep = allocated(tep_alloc());
	all->padded = xcalloc(PADDED_SAMPLE_SIZE, 1);
	trace_seq_init(&all->printed);
	tep_set_file_bigendian(all->tep, endian);
	tep_set_local_bigendian(all->tep, endian);
	tep_set_long_size(all->tep, all->long_size);
	tep_set_function_resolver(all->tep, name_function, all);
	add_printk_formats(all);
}

static struct tep_event *parse(const struct tracepoint *tracepoint, struct cursor format)
{
	struct tep_event *event = NULL;

	if (tep_parse_format(tracepoint->all->tep, &event, format.at, format.left,
			     tracepoint->system))
		return NULL;
	return event;
}

static bool run_trial(const struct tracepoint *tracepoint, struct cursor format)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT };
	static const char zeros[UINT16_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		signal(faults[i], SIG_DFL);
	setrlimit(RLIMIT_CPU, &(struct rlimit){ TRIAL_SECONDS, TRIAL_SECONDS });
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	tracepoint->all->namer = NULL;

	struct tep_event *event = parse(tracepoint, format);

	if (!event || !tracepoint_run_print_format(tracepoint->all, event, zeros, sizeof(zeros)))
		return false;
	tep_free(tracepoint->all->tep);
	return true;
}

static struct tep_event *parse_after_trial(const struct tracepoint *tracepoint,
					   struct cursor format)
{
	int status;

	signal(SIGCHLD, SIG_DFL);

	pid_t child = fork();

	if (!child)
		_exit(!run_trial(tracepoint, format));
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status)
		return NULL;
	return parse(tracepoint, format);
}

static struct tep_event *parse_fields_only(const struct tracepoint *tracepoint)
{
	static const char key[] = "\nprint fmt:";
	struct cursor format = tracepoint->format;
	const char *found = memmem(format.at, format.left, key, strlen(key));

	if (!found)
		return NULL;

	char *text = xasprintf("%.*s%s \"\"\n", (int)(found - format.at), format.at, key);
	struct tep_event *event =
		parse_after_trial(tracepoint, (struct cursor){ text, strlen(text), false });

	free(text);
	return event;
}

static void find_lengths(struct tracepoint *tracepoint, const struct tep_print_arg *arg,
			 bool is_length)
{
	if (!arg)
		return;
	if (arg->type == TEP_PRINT_FIELD && is_length) {
		const struct tep_format_field *field =
			tep_find_any_field(tracepoint->event, arg->field.name);

		if (field)
			APPEND(tracepoint->lengths, tracepoint->length_count) = field;
	} else if (arg->type == TEP_PRINT_HEX || arg->type == TEP_PRINT_HEX_STR) {
		find_lengths(tracepoint, arg->hex.size, true);
	} else if (arg->type == TEP_PRINT_INT_ARRAY) {
		find_lengths(tracepoint, arg->int_array.count, true);
	} else if (arg->type == TEP_PRINT_TYPE) {
		find_lengths(tracepoint, arg->typecast.item, is_length);
	} else if (arg->type == TEP_PRINT_OP) {
		find_lengths(tracepoint, arg->op.left, is_length);
		find_lengths(tracepoint, arg->op.right, is_length || !strcmp(arg->op.op, "["));
	}
}

/* Turns `arg` into "arg OP number", in the library's own kind of memory. */
static void apply(struct tep_print_arg *arg, const char *op, unsigned int number)
{
	struct tep_print_arg *left = xcalloc(1, sizeof(*left)), *right = xcalloc(1, sizeof(*right));

	*left = *arg;
	left->next = NULL;
	right->type = TEP_PRINT_ATOM;
	right->atom.atom = xasprintf("%u", number);
	arg->type = TEP_PRINT_OP;
	arg->op = (struct tep_print_arg_op){ .op = xstrdup(op), .left = left, .right = right };
}

/* C widens a signed char or short with its sign, and libtraceevent with zeros. */
static void extend_sign(struct tep_event *event, struct tep_print_arg *arg)
{
	const struct tep_format_field *field =
		arg->type == TEP_PRINT_FIELD ? tep_find_any_field(event, arg->field.name) : NULL;

	if (!field || (field->size != 1 && field->size != 2) ||
	    (field->flags & (TEP_FIELD_IS_SIGNED | TEP_FIELD_IS_ARRAY)) != TEP_FIELD_IS_SIGNED)
		return;

	unsigned int sign = 1U << (8 * field->size - 1);

	apply(arg, "+", sign);
	apply(arg, "&", 2 * sign - 1);
	apply(arg, "-", sign);
}

bool tracepoint_can_decode(struct tracepoint *tracepoint)
{
	if (tracepoint->tried)
		return tracepoint->event;
	tracepoint->tried = true;
	if (!tracepoint->all->tep)
		start_library(tracepoint->all);

	tracepoint->event = parse_after_trial(tracepoint, tracepoint->format);
	tracepoint->has_print_format = tracepoint->event;
	if (!tracepoint->event)
		tracepoint->event = parse_fields_only(tracepoint);
	if (!tracepoint->event) {
		warning("the format of %s cannot be read, so its samples are shown as bytes",
			tracepoint->name);
		return false;
	}
	for (struct tep_print_arg *arg = tracepoint->event->print_fmt.args; arg; arg = arg->next) {
		find_lengths(tracepoint, arg, false);
		extend_sign(tracepoint->event, arg);
	}
	if (tracepoint->has_print_format)
		tracepoint_plan_plain(tracepoint);
	return true;
}
