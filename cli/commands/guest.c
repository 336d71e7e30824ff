#include "cli/guest/guest.h"

#include <string.h>

#include "cli/command.h"
#include "cli/guest/commands.h"
#include "src/vnic/pci/cards.h"

#define LEAST_MEMORY (256ULL << 20)
#define MOST_CPUS 64
#define LEAST_MTU 256
#define MOST_MTU 4096

static int check_nic(const struct bf_guest *guest, struct bf_error *error)
{
	if (!bf_pci_find_card(guest->nic))
		return bf_fail(error, BF_EXIT_USAGE, "--nic %s: it is efa or mlx5", guest->nic);
	if (guest->cpus > 1 && guest->accelerator && !strcmp(guest->accelerator, "kvm"))
		return bf_fail(error, BF_EXIT_USAGE,
			       "--nic: with KVM, the guest can have only one processor");
#ifdef __x86_64__
	return 0;
#else
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "--nic needs an x86-64 host");
#endif
}

static int check_hosts(const struct bf_guest *guest, struct bf_error *error)
{
	const struct bf_link_faults *faults = &guest->faults;

	if (guest->hosts == 1 &&
	    (guest->peer_kernel || guest->peer_mtu || bf_link_is_lossy(faults) ||
	     faults->delay > 0 || guest->control_delay > 0))
		return bf_fail(error, BF_EXIT_USAGE,
			       "the options for a second guest and its links need --hosts 2");
	if (guest->peer_mtu & (guest->peer_mtu - 1))
		return bf_fail(error, BF_EXIT_USAGE,
			       "--peer-mtu: it is 256, 512, 1024, 2048 or 4096");
	if (faults->drop > 100 || faults->duplicate > 100 || faults->reorder > 100)
		return bf_fail(error, BF_EXIT_USAGE, "a share of packets is at most 100 percent");
	return 0;
}

static int check(const struct bf_guest *guest, struct bf_error *error)
{
	const char *accelerator = guest->accelerator;

	if (accelerator && strcmp(accelerator, "kvm") != 0 && strcmp(accelerator, "tcg") != 0)
		return bf_fail(error, BF_EXIT_USAGE, "--accel %s: it is kvm or tcg", accelerator);
	if (guest->memory < LEAST_MEMORY)
		return bf_fail(error, BF_EXIT_USAGE, "--memory: a guest needs at least 256MiB");
	if (guest->hang_timeout < 3)
		return bf_fail(error, BF_EXIT_USAGE,
			       "--hang-timeout: at least 3 s, as a guest reports once a second");
	return check_hosts(guest, error) ?: guest->nic ? check_nic(guest, error) : 0;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_guest guest = {
		.kernel = "6.12",
		.cpus = 1,
		.memory = 2ULL << 30,
		.hang_timeout = 60,
		.hosts = 1,
		.mtu = MOST_MTU,
	};
	const struct bf_option options[] = {
		{ "kernel", 0, BF_OPTION_TEXT, .value = &guest.kernel },
		{ "nic", 0, BF_OPTION_TEXT, .value = &guest.nic },
		{ "accel", 0, BF_OPTION_TEXT, .value = &guest.accelerator },
		{ "console", 0, BF_OPTION_TEXT, .value = &guest.console },
		{ "cpus", 0, BF_OPTION_COUNT, &guest.cpus, 1, MOST_CPUS },
		{ "memory", 0, BF_OPTION_SIZE, .value = &guest.memory },
		{ "timeout", 0, BF_OPTION_DURATION, .value = &guest.timeout },
		{ "hang-timeout", 0, BF_OPTION_DURATION, .value = &guest.hang_timeout },
		{ "hosts", 0, BF_OPTION_COUNT, &guest.hosts, 1, 2 },
		{ "peer-kernel", 0, BF_OPTION_TEXT, .value = &guest.peer_kernel },
		{ "peer-mtu", 0, BF_OPTION_COUNT, &guest.peer_mtu, LEAST_MTU, MOST_MTU },
		{ "link-drop", 0, BF_OPTION_FACTOR, .value = &guest.faults.drop },
		{ "link-duplicate", 0, BF_OPTION_FACTOR, .value = &guest.faults.duplicate },
		{ "link-reorder", 0, BF_OPTION_FACTOR, .value = &guest.faults.reorder },
		{ "link-delay", 0, BF_OPTION_DURATION, .value = &guest.faults.delay },
		{ "link-cut", 0, BF_OPTION_DURATION, .value = &guest.faults.cut },
		{ "link-seed", 0, BF_OPTION_COUNT, &guest.faults.seed, 0, 0 },
		{ "control-delay", 0, BF_OPTION_DURATION, .value = &guest.control_delay },
		{ 0 },
	};
	char **argv = line->argv;
	int argc = line->argc, separator = 1;

	if (argc == 2 && !strcmp(argv[1], "--agent"))
		return bf_guest_serve(error);
	if (argc == 2 && !strcmp(argv[1], "--serve-commands"))
		return bf_guest_serve_commands(error);
	if (argc > 2 && !strcmp(argv[1], "--on-peer"))
		return bf_guest_run_on_peer(&argv[2], error);
	while (separator < argc && strcmp(argv[separator], "--") != 0)
		separator++;
	if (separator + 1 >= argc)
		return bf_fail(
			error, BF_EXIT_USAGE,
			"guest needs a command after --, as in: badflow guest -- ibv_devinfo");
	line->argc = separator;
	if (bf_options_parse(line, options, 0, error) || check(&guest, error))
		return -1;
	guest.command = &argv[separator + 1];
	return bf_guest_run(&guest, error);
}

const struct bf_command bf_command_guest = {
	.name = "guest",
	.summary = "run a command in a QEMU guest that has software RDMA devices",
	.help = "Usage: badflow guest [OPTION]... -- COMMAND [ARGUMENT]...\n"
		"\n"
		"Runs a command as root in a guest with rxe0 and rxe1 (and siw0, if the kernel has\n"
		"siw) and no network. The guest sees the host's files at the same paths, read-only\n"
		"but for the current folder. The exit status is the command's, or 1 if the guest dies.\n"
		"\n"
		"Options:\n"
		"      --kernel K         6.1 or 6.12 (Debian's, downloaded once), or a build tree (6.12)\n"
		"      --nic efa|mlx5     add efa_0 or mlx5_0: a virtual NIC under the kernel's own driver\n"
		"      --accel kvm|tcg    how QEMU runs it (KVM if that works)\n"
		"      --cpus N           its processors (1)\n"
		"      --memory SIZE      its memory (2GiB)\n"
		"      --console FILE     write its console log there, even if it lives\n"
		"      --timeout T        treat a command that runs for longer as hung (no limit)\n"
		"      --hang-timeout T   how long its kernel may be unresponsive (60s)\n"
		"Two hosts:\n"
		"      --hosts 2          boot a second guest, which is --peer-host peer. Their devices are\n"
		"                         on private links, and `on-peer COMMAND` runs a command there\n"
		"      --peer-kernel K    its kernel (the same)\n"
		"      --peer-mtu BYTES   the MTU of its rxe0 and siw0 (4096, as in the first)\n"
		"      --link-drop P      the link loses P percent of its packets\n"
		"      --link-duplicate P it delivers P percent twice\n"
		"      --link-reorder P   it holds P percent back for 3 ms\n"
		"      --link-delay T     each takes this long\n"
		"      --link-cut T       it is cut for this long, a tenth of the time\n"
		"      --link-seed N      picks those packets and times (0)\n"
		"      --control-delay T  added to each round trip of `on-peer` and `badflow peer`\n"
		"\n"
		"Examples:\n"
		"  badflow guest -- badflow sweep -d rxe0\n"
		"  badflow guest --nic efa -- badflow sweep -d efa_0\n"
		"  badflow guest --hosts 2 -- badflow sweep -d rxe0 --peer-host peer\n"
		"  badflow guest --kernel 6.1 -- badflow sweep -d rxe0 --peer-dev rxe1 -o old\n"
		"  badflow guest --kernel ~/linux -- badflow fuzz -d rxe0 -D 10m\n",
	.run = run,
};
