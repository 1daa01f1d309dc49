/* text.c: keep other people's bytes harmless on a terminal and in JSON. */
#include "common/text.h"

#include "common/memory.h"

#include <evspec/diag.h>
#include <float.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

char *printable(const char *text)
{
	size_t size = evspec_escape(text, NULL, 0) + 1;
	char *copy = xcalloc(size, 1);

	evspec_escape(text, copy, size);
	return copy;
}

void put_printable(const char *text, FILE *out)
{
	char *copy = printable(text);

	fputs(copy, out);
	free(copy);
}

void print_safely(const char *format, ...)
{
	bool ends_line = *format && format[strlen(format) - 1] == '\n';
	va_list args;
	char *text;

	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	text = allocated(length < 0 ? NULL : text);
	text[length - ends_line] = '\0';
	put_printable(text, stdout);
	if (ends_line)
		putchar('\n');
	free(text);
}

struct double_text shortest_double(double number)
{
	struct double_text out;

	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(out.text, sizeof(out.text), "%.*g", digits, number);
		if (strtod(out.text, NULL) == number)
			break;
	}
	return out;
}

char *valid_utf8(const char *text)
{
	static const char replacement[] = "\xef\xbf\xbd";
	char *copy = xcalloc(strlen(text) + 1, strlen(replacement));
	char *end = copy;

	while (*text) {
		size_t length = evspec_utf8_length(text);

		end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
		text += length ? length : 1;
	}
	return copy;
}

struct json_object *json_text(const char *text)
{
	if (!text)
		return NULL;

	char *valid = valid_utf8(text);
	struct json_object *string = allocated(json_object_new_string(valid));

	free(valid);
	return string;
}

void put_json(struct json_object *object, FILE *out)
{
	fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE), out);
	fputc('\n', out);
	json_object_put(object);
}
