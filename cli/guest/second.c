#include "cli/guest/second.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/guest/child.h"
#include "src/util/files.h"
#include "src/util/process.h"

#define EXIT_SECONDS 10

static __attribute__((noreturn)) void look_after(const struct bf_second_guest *second,
						 const struct bf_guest *first, bf_guest_runner *run,
						 void *context)
{
	struct bf_host_place place = { 2,
				       { second->links[0].ends[1], second->links[1].ends[1] },
				       second->cable[1] };
	struct bf_guest guest = *first;
	struct bf_error error;
	int status;

	/* The terminal's signals and input are for the first guest's command. */
	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	guest.command = (char *[]){ "badflow", "guest", "--serve-commands", NULL };
	guest.kernel = first->peer_kernel ?: first->kernel;
	guest.console = bf_format("/proc/self/fd/%d", second->console);
	guest.timeout = 0;
	guest.mtu = first->peer_mtu ?: first->mtu;
	status = run(&guest, &place, context, &error);
	if (status >= 0)
		_exit(status);
	fprintf(stderr, "badflow: the second guest: %s\n", error.message);
	_exit(error.status);
}

int bf_second_guest_start(struct bf_second_guest *second, const struct bf_guest *first,
			  bf_guest_runner *run, void *context, struct bf_error *error)
{
	const struct bf_link_faults faults[] = { first->faults,
						 { .delay = first->control_delay / 2 } };
	const char *console = first->console ? BF_PATH("%s.peer", first->console) : NULL;
	int status = 0;

	*second = (struct bf_second_guest){ .first_place.number = 1, .cable = { -1, -1 } };
	for (size_t i = 0; i < BF_COUNT(faults); i++) {
		status |= bf_guest_link_open(&second->links[i], &faults[i], error);
		second->first_place.links[i] = second->links[i].ends[0];
	}
	if (!status && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, second->cable))
		status = bf_file_fail(error, "create", "a cable between the guests");
	second->first_place.cable = second->cable[0];
	second->console = bf_console_open(console);
	if (status || second->console < 0)
		return status ?: bf_file_fail(error, "create", console ?: "a file in memory");
	second->process = bf_fork_mortal();
	if (!second->process)
		look_after(second, first, run, context);
	return second->process < 0 ? bf_file_fail(error, "start", "the second guest") : 0;
}

bool bf_second_guest_has_ended(struct bf_second_guest *second)
{
	int status;

	if (second->process && waitpid(second->process, &status, WNOHANG) > 0) {
		second->status = bf_shell_status(status);
		second->process = 0;
	}
	return !second->process;
}

/* Its process ends its QEMU before it goes, unless it has to be killed. */
void bf_second_guest_stop(struct bf_second_guest *second)
{
	if (second->process > 0) {
		kill(second->process, SIGTERM);
		if (!bf_process_reap(second->process, EXIT_SECONDS, NULL))
			bf_kill_child(second->process);
	}
	for (size_t i = 0; i < BF_COUNT(second->links); i++)
		bf_guest_link_close(&second->links[i]);
	close(second->cable[0]);
	close(second->cable[1]);
	close(second->console);
}
