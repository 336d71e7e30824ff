/* Each file commands/NAME.c defines `const struct bf_command bf_command_NAME`. */
#ifndef BF_CLI_COMMAND_H
#define BF_CLI_COMMAND_H

#include "cli/options.h"

struct bf_command {
	const char *name;
	const char *summary; /* one line, for `badflow --help` */
	const char *help;    /* usage, options and examples, for `badflow NAME --help` */
	const char *without_effect[BF_MAX_WITHOUT_EFFECT]; /* shared options that get a warning */
	/* Returns the exit status, or -1 with the error filled in. */
	int (*run)(struct bf_command_line *line, struct bf_error *error);
};

#endif
