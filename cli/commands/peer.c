#include "cli/command.h"
#include "harness/peer/server.h"

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_budgets budgets = { 0 };
	unsigned objects = 0;
	const struct bf_option options[] = {
		{ "pin-budget", 0, BF_OPTION_SIZE, .value = &budgets.pinned },
		{ "object-budget", 0, BF_OPTION_COUNT, &objects, 1, 0 },
		{ 0 },
	};

	if (bf_options_parse(line, options, 0, error))
		return -1;
	budgets.objects = objects;
	bf_peer_serve(budgets);
}

const struct bf_command bf_command_peer = {
	.name = "peer",
	.summary = "be the other end for a badflow on another host",
	.help = "Usage: badflow peer [OPTION]...\n"
		"\n"
		"This is what --peer-host starts on the second host. It speaks a binary protocol on its\n"
		"standard input and output, and listens on no port. It ends when its input does, and\n"
		"then leaves nothing behind.\n"
		"\n"
		"Options:\n"
		"      --pin-budget SIZE  the most memory that it pins (as the first host asks)\n"
		"      --object-budget N  the most device objects that it holds (the same)\n"
		"\n"
		"Examples:\n"
		"  badflow sweep -d mlx5_0 --peer-host node2\n"
		"  badflow sweep -d mlx5_0 --peer-host node2 --peer-command 'ssh $1 /opt/badflow peer'\n",
	.run = run,
};
