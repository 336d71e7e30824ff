#include "cli/command.h"
#include "cli/exec/choices_file.h"
#include "src/util/resource.h"
#include "src/vnic/choices.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void append(const char *variable, const char *separator, const char *value)
{
	const char *before = getenv(variable);
	char *joined = before && *before ? bf_format("%s%s%s", before, separator, value) : NULL;

	setenv(variable, joined ? joined : value, true);
	free(joined);
}

static int show_device(const char *name, struct bf_error *error)
{
	if (!bf_vnic_is_device(name))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s is not a virtual device; `badflow exec --help` lists them",
			       name);
	append(BF_VNIC_DEVICES_VARIABLE, ",", name);
	return 0;
}

static int make_choices(const char *path, struct bf_error *error)
{
	char *choices = bf_choices_file_read(path, error);

	if (!choices)
		return -1;
	append(BF_VNIC_CHOICES_VARIABLE, "", choices);
	free(choices);
	return 0;
}

static int parse_options(int argc, char **argv, struct bf_error *error)
{
	static const struct option options[] = {
		{ "ib-dev", required_argument, NULL, 'd' },
		{ "choices", required_argument, NULL, 'c' },
		{ 0 },
	};
	int option, word = 1;

	unsetenv(BF_VNIC_DEVICES_VARIABLE);
	unsetenv(BF_VNIC_CHOICES_VARIABLE);
	for (; (option = getopt_long(argc, argv, "+:d:", options, NULL)) != -1; word = optind) {
		if (option == '?' || option == ':')
			return bf_fail(error, BF_EXIT_USAGE,
				       option == ':'
					       ? "%s needs a value"
					       : "unknown option %s; see `badflow exec --help`",
				       argv[word]);
		if (option == 'd' ? show_device(optarg, error) : make_choices(optarg, error))
			return -1;
	}
	if (optind == argc)
		return bf_fail(error, BF_EXIT_USAGE, "exec needs a command to run, after --");
	return 0;
}

static int preload(struct bf_error *error)
{
	char *library = bf_resource_path("libbadflow-vnic.so", error);
	int result = 0;

	if (!library)
		return -1;
	if (strpbrk(library, " :"))
		result = bf_fail(error, BF_EXIT_ENVIRONMENT,
				 "cannot preload %s: its path has a space or a colon", library);
	else
		append("LD_PRELOAD", ":", library);
	free(library);
	/* A shared AddressSanitizer wants to come first, and works as well when it does not. */
	append("ASAN_OPTIONS", ":", "verify_asan_link_order=0");
	return result;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	const char *fabric = getenv(BF_VNIC_FABRIC_VARIABLE);

	if (fabric && strlen(fabric) > BF_VNIC_MAX_FABRIC_NAME)
		return bf_fail(error, BF_EXIT_USAGE, "%s may have at most %d characters",
			       BF_VNIC_FABRIC_VARIABLE, BF_VNIC_MAX_FABRIC_NAME);
	if (parse_options(line->argc, line->argv, error) || preload(error))
		return -1;
	execvp(line->argv[optind], line->argv + optind);
	return bf_fail(error, BF_EXIT_USAGE, "cannot run %s: %s", line->argv[optind],
		       strerror(errno));
}

const struct bf_command bf_command_exec = {
	.name = "exec",
	.summary = "run any verbs program on the virtual NICs",
	.help = "Usage: badflow exec [-d DEV]... [--choices FILE] -- COMMAND [ARGUMENT]...\n"
		"\n"
		"Runs a dynamically linked program, which then sees the virtual NICs and no other\n"
		"RDMA device. All that one user runs in this way can reach each other, unless\n"
		"BADFLOW_FABRIC gives them different names. The exit status is the command's.\n"
		"\n"
		"  -d, --ib-dev DEV     show only this device; may be repeated. There are those of\n"
		"                       `badflow devices`, and each with the suffix _peer. With no -d\n"
		"                       those of mlx5 and EFA are shown\n"
		"      --choices FILE   make the device's free choices. After `badflow-choices 1`\n"
		"                       each line is an argument of `choose`, such as reuse_qpn\n"
		"                       or fail_command, and a number\n"
		"\n"
		"Examples:\n"
		"  badflow exec -- ibv_devinfo\n"
		"  badflow exec -d virt_mlx5 -- ibv_rc_pingpong -c &\n"
		"  badflow exec -d virt_mlx5 -- ibv_rc_pingpong -c localhost\n",
	.run = run,
};
