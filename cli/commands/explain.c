#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/explain/log.h"
#include "cli/explain/readings.h"
#include "src/util/files.h"
#include "src/util/suggest.h"

#define QUOTED_BYTES 80

static const char *likely_name(const char *word)
{
	struct bf_suggestion suggestion = { .text = word, .length = strlen(word) };

	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		bf_suggest(&suggestion, entry->name);
	return suggestion.best;
}

static int refuse(const char *text, struct bf_error *error)
{
	if (bf_file_exists(text))
		return bf_fail(error, BF_EXIT_USAGE,
			       "'%s' is a file; `badflow explain - <FILE` reads it", text);
	if (likely_name(text))
		return bf_fail(error, BF_EXIT_USAGE,
			       "there is no status or event '%s'; did you mean '%s'?", text,
			       likely_name(text));
	return bf_fail(
		error, BF_EXIT_USAGE,
		"'%.*s%s' holds no status, syndrome, vendor code or event that badflow knows; "
		"`badflow explain` lists them",
		QUOTED_BYTES, text, strlen(text) > QUOTED_BYTES ? "..." : "");
}

static int explain_input(struct bf_error *error)
{
	bool found = bf_explain_log(stdin);

	if (ferror(stdin))
		return bf_fail(error, BF_EXIT_USAGE, "cannot read standard input: %s",
			       strerror(errno));
	if (!found)
		return bf_fail(
			error, BF_EXIT_USAGE,
			"standard input holds no status, syndrome, vendor code or event that "
			"badflow knows");
	return 0;
}

static int explain(const char *text, struct bf_error *error)
{
	FILE *in;
	bool found;

	if (!strcmp(text, "-"))
		return explain_input(error);
	in = *text ? fmemopen((void *)text, strlen(text), "r") : NULL;
	found = in && bf_explain_log(in);
	if (in)
		fclose(in);
	return found ? 0 : refuse(text, error);
}

/* Otherwise they are the words of one line, which was pasted without quotes. */
static bool stand_alone(const struct bf_strings *operands)
{
	for (size_t i = 0; i < operands->count; i++) {
		const char *operand = operands->items[i];

		if (!bf_explain_knows(operand) && !strchr(operand, ' ') &&
		    !(strchr(operand, '_') && likely_name(operand)) && strcmp(operand, "-") != 0)
			return false;
	}
	return true;
}

static int explain_together(const struct bf_strings *operands, struct bf_error *error)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);
	int status;

	for (size_t i = 0; i < operands->count; i++)
		fprintf(out, "%s%s", i ? " " : "", operands->items[i]);
	bf_text_close(out);
	status = explain(text, error);
	free(text);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	int status = bf_options_parse(line, NULL, BF_TAKES_OPERANDS, error);

	if (status)
		return status;
	if (!line->operands.count)
		bf_explain_all();
	if (!stand_alone(&line->operands))
		return explain_together(&line->operands, error);
	for (size_t i = 0; i < line->operands.count && !status; i++)
		status = explain(line->operands.items[i], error);
	return status;
}

const struct bf_command bf_command_explain = {
	.name = "explain",
	.summary = "give the likely causes of a status, a code, an event or the errors in a log",
	.help = "Usage: badflow explain [TEXT|-]...\n"
		"\n"
		"Takes a name in any spelling, a number, or lines of NCCL, UCX, libfabric, perftest or an\n"
		"mlx5 CQE dump. - reads a log from standard input, and explains each kind of error once.\n"
		"A number with several readings gets them all. With no argument it lists all that it knows.\n"
		"\n"
		"Examples:\n"
		"  badflow explain IBV_WC_REM_ACCESS_ERR\n"
		"  badflow explain 0x81\n"
		"  badflow explain 'Failed status 4: wr_id 0 syndrom 0x51'\n"
		"  dmesg | badflow explain -\n",
	.run = run,
};
