/* Finds the command, and gives every command the same help, errors and exit. */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/summary.h"
#include "config.h"
#include "src/util/library.h"
#include "src/util/suggest.h"
#include "src/util/terminal.h"

#define COMMAND(name) extern const struct bf_command bf_command_##name;
#include "commands.inc"
#undef COMMAND

static const struct bf_command *const commands[] = {
#define COMMAND(name) &bf_command_##name,
#include "commands.inc"
#undef COMMAND
	NULL,
};

static void print_help(FILE *out)
{
	fputs("Usage: badflow COMMAND [OPTION]...\n"
	      "\n"
	      "Makes RDMA go wrong on purpose, and checks that it goes wrong correctly.\n"
	      "\n"
	      "Commands:\n",
	      out);
	for (size_t i = 0; commands[i]; i++)
		fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\n"
	      "Options:\n"
	      "  -h, --help     this text; after a command, that command's options and examples\n"
	      "  -V, --version  the versions of badflow and of the rdma-core in use\n"
	      "\n"
	      "Exit status:\n"
	      "  0  nothing new\n"
	      "  1  new findings\n"
	      "  2  bad usage or input\n"
	      "  3  the environment is broken, or nothing could run\n"
	      "\n"
	      "Examples:\n"
	      "  badflow sweep                   every scenario, on the virtual NICs\n"
	      "  badflow sweep -d mlx5_0 -o out  the same on a lab NIC\n"
	      "  badflow fuzz -D 10m             look for new defects\n",
	      out);
}

static const struct bf_command *find_command(const char *name, struct bf_error *error)
{
	struct bf_suggestion suggestion = { .text = name, .length = strlen(name) };

	for (size_t i = 0; commands[i]; i++) {
		if (!strcmp(commands[i]->name, name))
			return commands[i];
		bf_suggest(&suggestion, commands[i]->name);
	}
	if (name[0] == '-')
		bf_fail(error, BF_EXIT_USAGE, "a command comes before %s; see `badflow --help`",
			name);
	else if (suggestion.best)
		bf_fail(error, BF_EXIT_USAGE, "there is no command '%s'; did you mean '%s'?", name,
			suggestion.best);
	else
		bf_fail(error, BF_EXIT_USAGE, "there is no command '%s'; see `badflow --help`",
			name);
	return NULL;
}

static bool is_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

/* What follows `--` belongs to another program, and so does what follows its name. */
static bool asks_for_help(int argc, char **argv)
{
	bool runs_another =
		!strcmp(argv[0], "exec") || !strcmp(argv[0], "guest") || !strcmp(argv[0], "submit");

	for (int i = 1; i < (runs_another ? BF_MIN(argc, 2) : argc) && strcmp(argv[i], "--") != 0;
	     i++)
		if (is_help(argv[i]))
			return true;
	return false;
}

static int run(const struct bf_command *command, int argc, char **argv, struct bf_error *error)
{
	struct bf_command_line line = { argc, argv, command->without_effect,
					.settings.target.gid_index = -1,
					.settings.target.pkey_index = -1 };
	int status;

	line.settings.arguments = (struct bf_strings){ (const char **)argv, .count = argc };
	status = command->run(&line, error);
	if (line.folder)
		status = bf_conclude(line.folder, status, error);
	free(line.folder);
	bf_strings_free(&line.operands);
	bf_strings_free(&line.settings.devices);
	return status;
}

static int dispatch(int argc, char **argv, struct bf_error *error)
{
	bool help = is_help(argv[0]) || !strcmp(argv[0], "help");
	const struct bf_command *command;

	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		printf("badflow %s\nrdma-core %s (built against %s)\n", BF_VERSION,
		       bf_library_version(), BF_RDMA_CORE_VERSION);
		return BF_EXIT_OK;
	}
	if (help && argc == 1) {
		print_help(stdout);
		return BF_EXIT_OK;
	}
	command = find_command(argv[help], error);
	if (!command)
		return -1;
	if (!help && !asks_for_help(argc, argv))
		return run(command, argc, argv, error);
	fputs(command->help, stdout);
	return BF_EXIT_OK;
}

int main(int argc, char **argv)
{
	struct bf_error error;
	int status;

	if (argc < 2) {
		print_help(stderr);
		return BF_EXIT_USAGE;
	}
	status = dispatch(argc - 1, argv + 1, &error);
	bf_progress_clear();
	if ((fflush(stdout) || ferror(stdout)) && status >= 0)
		status = bf_fail(&error, BF_EXIT_ENVIRONMENT, "cannot write to standard output");
	if (status >= 0)
		return status;
	fputs("badflow: ", stderr);
	bf_print_text(stderr, error.message);
	fputc('\n', stderr);
	return error.status;
}
