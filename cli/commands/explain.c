#include "harness/results/explain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "src/util/suggest.h"
#include "src/util/terminal.h"

static void print_heading(const struct bf_explanation *entry, enum bf_colour colour)
{
	if (entry->topic == BF_TOPIC_VENDOR)
		bf_say(stdout, colour, "%s vendor_err %u (%#x), with %s: %s", entry->provider,
		       entry->code, entry->code, entry->name, entry->meaning);
	else
		bf_say(stdout, colour, "%s (%s %u): %s", entry->name,
		       entry->topic == BF_TOPIC_STATUS ? "status" : "event", entry->code,
		       entry->meaning);
}

static void print_entry(const struct bf_explanation *entry)
{
	print_heading(entry, BF_BOLD);
	for (const char *cause = entry->causes ?: bf_explain_name(entry->name)->causes; *cause;) {
		int length = strcspn(cause, "\n");

		printf("  - %.*s\n", length, cause);
		cause += length + (cause[length] == '\n');
	}
}

/* A number does not say what it is, so it gets every meaning that it has. */
static bool explain_number(const char *word)
{
	bool is_hex = strpbrk(word, "xXabcdefABCDEF"), found = false;
	char *end;
	unsigned long code = strtoul(word, &end, is_hex ? 16 : 10);

	if (*end || !isxdigit((unsigned char)*word))
		return false;
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++) {
		if (entry->code == code) {
			print_entry(entry);
			found = true;
		}
	}
	return found;
}

static int explain(const char *word, struct bf_error *error)
{
	const struct bf_explanation *named = bf_explain_name(word);
	struct bf_suggestion suggestion = { .text = word, .length = strlen(word) };

	if (named)
		print_entry(named);
	if (named || explain_number(word))
		return 0;
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		bf_suggest(&suggestion, entry->name);
	if (suggestion.best)
		return bf_fail(error, BF_EXIT_USAGE,
			       "there is no status or event '%s'; did you mean '%s'?", word,
			       suggestion.best);
	return bf_fail(error, BF_EXIT_USAGE,
		       "'%s' is no status, vendor code or event that badflow knows; `badflow "
		       "explain` lists them",
		       word);
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	int status = bf_options_parse(line, NULL, BF_TAKES_OPERANDS, error);

	for (size_t i = 0; !status && !line->operands.count && bf_explanations[i].name; i++)
		print_heading(&bf_explanations[i], BF_PLAIN);
	for (size_t i = 0; i < line->operands.count && !status; i++)
		status = explain(line->operands.items[i], error);
	return status;
}

const struct bf_command bf_command_explain = {
	.name = "explain",
	.summary = "give the likely causes of a status, a vendor code or an event",
	.help = "Usage: badflow explain [STATUS|VENDOR_ERR|EVENT]...\n"
		"\n"
		"Takes a name in any spelling, or a number. With no argument it lists all that it knows.\n"
		"\n"
		"Examples:\n"
		"  badflow explain IBV_WC_REM_ACCESS_ERR\n"
		"  badflow explain 'transport retry counter exceeded'\n"
		"  badflow explain 0x81\n",
	.run = run,
};
