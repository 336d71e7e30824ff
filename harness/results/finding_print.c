/* A finding as a bug report. */
#include <stdlib.h>
#include <string.h>

#include "harness/results/account.h"
#include "harness/results/finding.h"
#include "src/util/files.h"
#include "src/util/terminal.h"

#define TITLE_WIDTH 72
#define STACK_LINES 6
#define LOG_LINES 8

/* Prints up to `most` lines of a text, with the label before the first. */
static void print_lines(FILE *out, const char *label, const char *text, unsigned most)
{
	for (unsigned i = 0; *text && i < most; i++) {
		size_t length = strcspn(text, "\n");
		char *line = strndup(text, length);

		fprintf(out, "  %s%-8s%s ", bf_colour(out, BF_DIM), i ? "" : label,
			bf_colour(out, BF_PLAIN));
		bf_print_text(out, line ?: "");
		fputc('\n', out);
		free(line);
		text += length + (text[length] == '\n');
	}
}

static void print_row(FILE *out, const char *label, const char *text)
{
	print_lines(out, label, text, LOG_LINES);
}

static void print_headline(FILE *out, const struct bf_finding *finding, const char *headline)
{
	int width = strlen(finding->key.provider) + strlen(": ") + strlen(headline);

	fputs(bf_colour(out, finding->known ? BF_YELLOW : BF_RED), out);
	bf_print_text(out, finding->key.provider);
	fputs(": ", out);
	bf_print_text(out, headline);
	fprintf(out, "%s%*s  [%s%s%s", bf_colour(out, BF_PLAIN), BF_MAX(TITLE_WIDTH - width, 0), "",
		!finding->known	    ? ""
		: finding->presumed ? "presumed known, "
				    : "known, ",
		finding->layer == BF_LAYER_UNKNOWN ? "layer " : "", bf_layer_name(finding->layer));
	if (finding->tries > 1)
		fprintf(out, ", reproduces %u/%u", finding->reproduced, finding->tries);
	fputs("]\n", out);
}

char *bf_finding_replay_command(const struct bf_finding *finding, const char *path)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	fprintf(out, "badflow replay %s %s", finding->options, path[0] == '-' ? "-- " : "");
	bf_print_quoted(out, path);
	fclose(out);
	return text;
}

void bf_finding_print(FILE *out, const struct bf_finding *finding, const char *path)
{
	char *replay = path ? bf_finding_replay_command(finding, path) : NULL;
	struct bf_account account;

	bf_finding_account(finding, &account);
	bf_progress_clear();
	print_headline(out, finding, account.headline);
	print_row(out, BF_PATH("line %u", finding->line), finding->statement);
	print_row(out, "expected", account.expected);
	print_row(out, "observed", account.observed);
	print_row(out, "rule", account.rule);
	print_row(out, "seen on", account.seen_on);
	print_lines(out, "stack", finding->stack, STACK_LINES);
	print_row(out, "log", finding->log);
	print_row(out, "case", finding->name);
	print_row(out, "source", finding->source);
	print_row(out, "known", finding->reason);
	print_row(out, "entry", finding->defect);
	if (finding->repairs[0])
		print_row(out, "shows",
			  BF_PATH("once the program is taken around %s", finding->repairs));
	if (finding->model[0])
		print_row(out, "model",
			  BF_PATH("unconfirmed on hardware; depends on the virtual NIC for %s",
				  finding->model));
	print_row(out, "replay", replay ?: "");
	free(replay);
	fputc('\n', out);
	fflush(out);
}
