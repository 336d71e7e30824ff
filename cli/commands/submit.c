#include <string.h>

#include "cli/command.h"
#include "harness/run/slurm.h"

#define DEFAULT_TASKS 8
#define MOST_TASKS 100000

static bool is_option(const char *word, const char *name)
{
	size_t length = strlen(name);

	return !strncmp(word, name, length) &&
	       (length == strlen("-o") || strchr("=", word[length]));
}

static int check_command(const struct bf_submission *submission, struct bf_error *error)
{
	static const char *const reserved[] = { "-o", "--output", "--shard", "--seed",
						"--exchange" };
	const struct bf_strings *command = &submission->command;

	if (!command->count ||
	    (strcmp(command->items[0], "sweep") != 0 && strcmp(command->items[0], "fuzz") != 0))
		return bf_fail(error, BF_EXIT_USAGE,
			       "submit needs `-- sweep` or `-- fuzz`, with their options");
	for (size_t i = 1; i < command->count; i++)
		for (size_t option = 0; option < BF_COUNT(reserved); option++)
			if (is_option(command->items[i], reserved[option]))
				return bf_fail(error, BF_EXIT_USAGE,
					       "submit gives each task its own %s; see `badflow "
					       "submit --help`",
					       reserved[option]);
	if (!submission->folder)
		return bf_fail(error, BF_EXIT_USAGE,
			       "submit needs -o, with a folder that every node can reach");
	return 0;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_submission submission = { .tasks = DEFAULT_TASKS };
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &submission.folder },
		{ "tasks", 'n', BF_OPTION_COUNT, &submission.tasks, 1, MOST_TASKS },
		{ "seed", 0, BF_OPTION_NUMBER, .value = &submission.seed },
		{ "sbatch", 0, BF_OPTION_LIST, .value = &submission.sbatch },
		{ "two-nodes", 0, BF_OPTION_FLAG, .value = &submission.two_nodes },
		{ "wait", 0, BF_OPTION_FLAG, .value = &submission.wait },
		{ "dry-run", 0, BF_OPTION_FLAG, .value = &submission.dry_run },
		{ 0 },
	};
	int status = bf_options_parse(line, options, BF_TAKES_OPERANDS, error);

	submission.command = line->operands;
	status = status ?: check_command(&submission, error);
	status = status ?: bf_submit(&submission, error);
	bf_strings_free(&submission.sbatch);
	return status;
}

const struct bf_command bf_command_submit = {
	.name = "submit",
	.summary = "run a sweep or a campaign on many hosts, with Slurm",
	.help = "Usage: badflow submit -o FOLDER [OPTION]... -- sweep|fuzz [ARGUMENT]...\n"
		"\n"
		"Submits a job array, and a job that merges its tasks into FOLDER/merged. A sweep is\n"
		"split into shards; the tasks of a campaign trade corpus entries. A task that is\n"
		"requeued resumes, and so does the whole job if it is submitted again.\n"
		"\n"
		"Options:\n"
		"  -o, --output FOLDER    a folder that every node can reach\n"
		"  -n, --tasks N          tasks in the array (8)\n"
		"      --seed N           task I of a campaign has the seed N + I (0)\n"
		"      --sbatch OPTION    an option for sbatch, as one word; may be repeated\n"
		"      --two-nodes        give each task a second node, as its --peer-host\n"
		"      --wait             wait for the merge, print its summary, and exit as it did\n"
		"      --dry-run          write the scripts, and print the sbatch commands\n"
		"\n"
		"Examples:\n"
		"  badflow submit -o /shared/night -n 16 --sbatch=--exclusive -- sweep -d mlx5_0\n"
		"  badflow submit -o /shared/weekend --sbatch=--partition=lab -- fuzz -D 60h\n",
	.run = run,
};
