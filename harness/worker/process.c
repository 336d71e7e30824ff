#include "harness/worker/process.h"

#include <errno.h>
#include <execinfo.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/util/process.h"

#define STACK_SECONDS 1
#define KILL_SECONDS 3
#define SPARE_DESCRIPTORS 16 /* for the device, and for what a program creates */

static void kill_process(struct bf_child *child)
{
	if (child->id <= 0 || child->reaped)
		return;
	kill(child->id, SIGKILL);
	child->reaped = bf_process_reap(child->id, KILL_SECONDS, &child->exit_status);
	/* One that cannot be killed is left behind. */
	child->id = 0;
}

void bf_child_stop(struct bf_child *child)
{
	const int files[] = { child->files.socket, child->files.output, child->files.trace };

	kill_process(child);
	if (child->mailbox)
		munmap((char *)child->mailbox - getpagesize(),
		       getpagesize() + sizeof(*child->mailbox));
	for (size_t i = 0; i < BF_COUNT(files); i++)
		if (files[i] >= 0)
			close(files[i]);
	*child = BF_NO_CHILD;
}

/* A library that finds no free descriptor reports no device, or refuses a valid call. */
static bool has_spare_descriptors(int highest)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) ||
	    (rlim_t)highest + SPARE_DESCRIPTORS < limit.rlim_cur)
		return true;
	errno = EMFILE;
	return false;
}

/* The page before it stops a library that writes on beyond a ring, which may be mapped just below.
 */
static struct bf_mailbox *map_mailbox(void)
{
	char *memory = mmap(NULL, getpagesize() + sizeof(struct bf_mailbox), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	mprotect(memory, getpagesize(), PROT_NONE);
	return (struct bf_mailbox *)(memory + getpagesize());
}

int bf_child_start(struct bf_child *child, const struct bf_target *target)
{
	pid_t parent = getpid();
	int sockets[2];
	void *frame;

	/* The first call loads the unwinder for all children, whose signal handlers could not. */
	backtrace(&frame, 1);
	child->mailbox = map_mailbox();
	child->files.output = memfd_create("output", MFD_CLOEXEC);
	child->files.trace = memfd_create("trace", MFD_CLOEXEC);
	if (!child->mailbox || child->files.output < 0 || child->files.trace < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return -1;
	child->id = has_spare_descriptors(sockets[1]) ? fork() : -1;
	child->files.socket = sockets[!child->id];
	close(sockets[!!child->id]);
	if (child->id)
		return child->id;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(BF_EXIT_ENVIRONMENT);
	bf_child_main(target, child->mailbox, &child->files);
}

void bf_child_hand_over(struct bf_child *child, enum bf_child_task task)
{
	child->mailbox->task = task;
	send(child->files.socket, "", 1, MSG_NOSIGNAL);
}

void bf_child_wait_a_tick(struct bf_child *child)
{
	struct pollfd answer = { .fd = child->files.socket, .events = POLLIN };
	bool is_readable = poll(&answer, 1, bf_watchdog_milliseconds(&child->watchdog)) > 0;
	char token;

	if (is_readable && read(child->files.socket, &token, 1) == 1) {
		child->state = BF_CHILD_ANSWERED;
	} else if (is_readable) {
		child->state = BF_CHILD_DIED;
		kill_process(child);
	} else if (bf_watchdog_expired(&child->watchdog, child->id,
				       child->mailbox->breadcrumb.progress)) {
		/* It may have hung in its handler, after a crash. */
		child->state = child->mailbox->death.happened ? BF_CHILD_DIED : BF_CHILD_HUNG;
		kill(child->id, BF_STACK_SIGNAL);
		child->reaped = bf_process_reap(child->id, STACK_SECONDS, &child->exit_status);
		kill_process(child);
	}
}

const char *bf_child_cause_of_death(const struct bf_child *child, char *buffer, size_t size)
{
	const struct bf_incident *death = &child->mailbox->death;
	int signal_number = death->happened ? death->signal : WTERMSIG(child->exit_status);

	if (child->state == BF_CHILD_HUNG)
		return "hang";
	if (death->report[0])
		return death->report;
	if (!signal_number)
		return "exit";
	return bf_signal_name(signal_number, buffer, size);
}

bool bf_child_was_killed(const struct bf_child *child)
{
	return child->state == BF_CHILD_DIED && child->reaped && !child->mailbox->death.happened &&
	       !child->mailbox->has_lost_peer && bf_process_was_killed(child->exit_status);
}
