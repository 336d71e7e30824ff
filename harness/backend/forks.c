#include "harness/backend/forks.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/trace/answers.h"
#include "src/util/files.h"
#include "src/vnic/control.h"

#define TICK_MILLISECONDS 100
#define MOST_TICKS 600
#define NO_TRAFFIC 99 /* an exit status that no sanitizer has */

/* A handler of the parent's would write to memory that it shares with its own parent. */
static void detach(pid_t parent)
{
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(0);
}

static bool start_work(struct bf_backend *b)
{
	struct bf_error error;

	bf_vnic_leave_to_parent();
	backend_stop_injecting(b);
	/* The parent's contexts are forgotten, since even to close them would change its state. */
	memset(b->devices->sides, 0, sizeof(b->devices->sides));
	b->devices->own = NULL;
	return !backend_open_devices(b->devices, &error) && b->child_work(b->child_context);
}

static __attribute__((noreturn)) void be_child(struct bf_backend *b, const struct bf_record *call,
					       size_t count, int report)
{
	enum bf_child_role role = GET(call, CHILD);
	size_t size = getpagesize();
	uint8_t resident;

	for (size_t i = 0; i < count; i++) {
		uint8_t *page = b->buffers.base + i * size;

		b->inherited[i] = !mincore(page, size, &resident);
		if (b->inherited[i] && role == BF_CHILD_EXITS)
			memset(page, BF_JUNK, size);
	}
	if (role == BF_CHILD_WORKS && !start_work(b))
		_exit(NO_TRAFFIC);
	bf_write_all(report, b->inherited, count);
	if (role == BF_CHILD_EXITS)
		_exit(0);
	while (role == BF_CHILD_WAITS ? pause() : b->child_work(b->child_context))
		continue;
	_exit(NO_TRAFFIC);
}

/* Returns how many bytes came before the child's end, or -1 if that does not come. */
static ssize_t read_report(struct bf_backend *b, int report, size_t count)
{
	struct pollfd readable = { .fd = report, .events = POLLIN };
	struct bf_record progress;
	size_t done = 0;

	bf_record_init(&progress, BF_RECORD_PROGRESS, 0);
	for (unsigned ticks = 0; done < count;) {
		ssize_t length;

		if (poll(&readable, 1, TICK_MILLISECONDS) <= 0) {
			backend_emit(b, &progress);
			if (++ticks == MOST_TICKS)
				return -1;
			continue;
		}
		length = read(report, b->inherited + done, count - done);
		if (length <= 0)
			break;
		done += length;
	}
	return done;
}

/* SIGKILL is ours, or the host's. */
static enum bf_child_failure reap(pid_t child)
{
	int status = 0;

	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	if (!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
		return 0;
	return WIFEXITED(status) && WEXITSTATUS(status) == NO_TRAFFIC ? BF_CHILD_CANNOT_WORK
								      : BF_CHILD_CRASHED;
}

static void follow_child(struct bf_backend *b, const struct bf_record *call, pid_t child,
			 int report)
{
	size_t count = GET(call, LEN) / getpagesize();
	ssize_t length = read_report(b, report, count);
	enum bf_child_failure failure = 0;

	if (length < 0)
		kill(child, SIGKILL);
	if (length < (ssize_t)count || GET(call, CHILD) == BF_CHILD_EXITS)
		failure = reap(child);
	else
		b->children[b->child_count++] = child;
	if (failure || length < 0)
		SET(b->reply, CHILD_FAILURE, failure ?: BF_CHILD_HANGS);
	if (length == (ssize_t)count && !b->has_stray_fork_ranges && !b->imports_memory) {
		b->reply->bytes = b->inherited;
		b->reply->byte_count = count;
	}
}

static void fork_child(struct bf_backend *b, const struct bf_record *call,
		       BF_UNUSED struct object *object)
{
	size_t count = GET(call, LEN) / getpagesize();
	pid_t parent = getpid(), child = -1;
	int report[2] = { -1, -1 };

	if (count <= sizeof(b->inherited) && b->child_count < BF_MAX_CHILDREN &&
	    !pipe2(report, O_CLOEXEC))
		child = fork();
	if (!child) {
		detach(parent);
		be_child(b, call, count, report[1]);
	}
	close(report[1]);
	backend_returned(b, 0);
	if (child < 0)
		b->reply->text = "the host refuses another process";
	else
		follow_child(b, call, child, report[0]);
	close(report[0]);
}

enum bf_child_failure backend_kill_children(struct bf_backend *b)
{
	enum bf_child_failure worst = 0;

	for (size_t i = 0; i < b->child_count; i++)
		kill(b->children[i], SIGKILL);
	while (b->child_count) {
		enum bf_child_failure failure = reap(b->children[--b->child_count]);

		worst = BF_MAX(worst, failure);
	}
	return worst;
}

static void kill_children(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
			  BF_UNUSED struct object *object)
{
	enum bf_child_failure failure = backend_kill_children(b);

	backend_returned(b, 0);
	if (failure)
		SET(b->reply, CHILD_FAILURE, failure);
}

void bf_backend_set_child_work(struct bf_backend *b, bool (*work)(void *context), void *context)
{
	b->child_work = work;
	b->child_context = context;
}

backend_calls backend_fork_calls = {
	[BF_OP_FORK] = fork_child,
	[BF_OP_KILL_CHILDREN] = kill_children,
};
