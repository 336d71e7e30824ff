/* Each file commands/NAME.c defines `const struct bf_command bf_command_NAME`. */
#ifndef BF_CLI_COMMAND_H
#define BF_CLI_COMMAND_H

#include "src/util/util.h"

struct bf_command {
	const char *name;
	const char *summary; /* one line, for `badflow --help` */
	const char *help;    /* usage, options and examples, for `badflow NAME --help` */
	/*
	 * argv[0] is the command's name. Returns the exit status, or -1 with the error filled in.
	 */
	int (*run)(int argc, char **argv, struct bf_error *error);
};

#endif
