#include <stdlib.h>

#include "cli/command.h"
#include "cli/report/document.h"
#include "harness/run/selection.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

static void print_json(const struct bf_case *listed)
{
	json_t *mirrors = json_array(), *needs = json_array();
	json_t *line = json_pack("{so so so so so so}", "name", bf_json_text(listed->name),
				 "family", bf_json_text(listed->family), "mirrors", mirrors,
				 "needs", needs, "contract", bf_json_text(listed->contract), "path",
				 bf_json_text(listed->path));

	for (size_t i = 0; i < listed->mirror_count; i++)
		json_array_append_new(mirrors, bf_json_text(listed->mirrors[i]));
	for (const struct bf_word *word = bf_words_features; word->text; word++)
		if (listed->program.needs & word->value)
			json_array_append_new(needs, json_string(word->text));
	bf_print_json_line(stdout, line);
}

static void print_program(const struct bf_case *listed)
{
	char *text = bf_program_text(&listed->program, NULL);

	bf_say(stdout, BF_DIM, "# %s", listed->name);
	puts(text);
	free(text);
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_selection selection = { 0 };
	struct bf_cases cases = { 0 };
	bool json = false, programs = false;
	const struct bf_option options[] = {
		{ "match", 'k', BF_OPTION_LIST, .value = &selection.patterns },
		{ "shard", 0, BF_OPTION_SHARD, .value = &selection.shard },
		{ "json", 0, BF_OPTION_FLAG, .value = &json },
		{ "programs", 0, BF_OPTION_FLAG, .value = &programs },
		{ 0 },
	};
	int status = bf_options_parse(line, options, BF_TAKES_OPERANDS, error);

	selection.paths = line->operands;
	status = status || bf_selection_load(&selection, &cases, error) ||
		 bf_selection_narrow(&selection, &cases, error);
	for (size_t i = 0; i < cases.count && !status; i++) {
		if (json)
			print_json(&cases.cases[i]);
		else if (programs)
			print_program(&cases.cases[i]);
		else
			bf_say(stdout, BF_PLAIN, "%s", cases.cases[i].name);
	}
	bf_cases_free(&cases);
	bf_strings_free(&selection.patterns);
	return -status;
}

const struct bf_command bf_command_list = {
	.name = "list",
	.summary = "name the cases that a sweep runs",
	.help = "Usage: badflow list [OPTION]... [PATH]...\n"
		"\n"
		"Prints a line for each case of the shipped scenarios, or of the files and folders given.\n"
		"\n"
		"Options:\n"
		"  -k, --match PATTERN    only names that match a shell pattern or hold a word\n"
		"      --shard I/N        only the Ith of N equal parts, from 1\n"
		"      --json             an object a line: name, family, mirrors, needs, contract, path\n"
		"      --programs         print each case as the program that runs\n"
		"\n"
		"Examples:\n"
		"  badflow list -k wrong_pd\n"
		"  badflow list --json | jq -r .family | uniq -c\n",
	.run = run,
};
