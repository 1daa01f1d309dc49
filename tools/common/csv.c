/* csv.c: the fields of a line of separated values. */
#include "common/csv.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

int csv_take_separator(const char *option, const char *text, const char **separator)
{
	if (!*text || strpbrk(text, "\"\r\n"))
		return fail_usage("%s needs a separator, and one with no quote or line break",
				  option);
	*separator = strcmp(text, "\\t") ? text : "\t";
	return 0;
}

/* The separator may also start in the field's last bytes, if it has several. */
static bool needs_quotes(const char *field, const char *separator)
{
	char *joined = xasprintf("%s%s", field, separator);
	bool cut_early = strstr(joined, separator) != joined + strlen(field);

	free(joined);
	return cut_early || strchr(field, '"');
}

/* Frees the field. */
void csv_put_field(struct csv *csv, char *field)
{
	const char *quote = needs_quotes(field, csv->separator) ? "\"" : "";

	fprintf(csv->file, "%s%s", csv->begun ? csv->separator : "", quote);
	for (const char *c = field; *c; c++) {
		if (*c == '"')
			fputc('"', csv->file);
		fputc(*c, csv->file);
	}
	fputs(quote, csv->file);
	csv->begun = true;
	free(field);
}

void csv_put_text(struct csv *csv, const char *text)
{
	csv_put_field(csv, spreadsheet_text(text ? text : ""));
}

void blot_separator(char *text, const char *separator)
{
	for (; *text; text++)
		if (*text == *separator || *text == '"')
			*text = *separator == '.' ? '_' : '.';
}
