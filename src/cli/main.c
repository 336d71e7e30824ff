#include <stdio.h>
#include <string.h>

#include "cli/command.h"

#define COMMAND(name) extern const struct bf_command bf_command_##name;
#include "commands.inc"
#undef COMMAND

static const struct bf_command *const commands[] = {
#define COMMAND(name) &bf_command_##name,
#include "commands.inc"
#undef COMMAND
	NULL,
};

int main(int argc, char **argv)
{
	struct bf_error error;

	for (size_t i = 0; argc > 1 && commands[i]; i++) {
		int status;

		if (strcmp(commands[i]->name, argv[1]) != 0)
			continue;
		if (argc > 2 && !strcmp(argv[2], "--help")) {
			fputs(commands[i]->help, stdout);
			return BF_EXIT_OK;
		}
		status = commands[i]->run(argc - 1, argv + 1, &error);
		if (status >= 0)
			return status;
		fprintf(stderr, "badflow: %s\n", error.message);
		return error.status;
	}
	fputs("usage: badflow COMMAND [OPTION]...\n", stderr);
	return BF_EXIT_USAGE;
}
