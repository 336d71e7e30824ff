/* The guest's first process: it runs the command, carries its streams and shows signs of life. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/guest/channel.h"
#include "cli/guest/child.h"
#include "cli/guest/guest.h"
#include "harness/results/folder.h"
#include "src/util/files.h"

#define RUN_LIST "/dev/badflow/runs"
#define HEARTBEAT_MS 1000
#define PORT_TRIES 600
#define PORT_PAUSE_US 50000

/* No cache: what a program wrote must be on the host when the kernel dies a moment later. */
#define FOLDER_OPTIONS "trans=virtio,version=9p2000.L,msize=512000,cache=none"

/* What the agent waits on. */
enum source {
	OUTPUT,
	ERRORS,
	RUNS,
	HOST,
	CHILDREN,
	INPUT,
	SOURCE_COUNT
};

/* The sources whose bytes go to the host. */
static const struct stream {
	enum source source;
	enum bf_message_type message;
} streams[] = {
	{ OUTPUT, BF_MESSAGE_OUTPUT },
	{ ERRORS, BF_MESSAGE_ERRORS },
	{ RUNS, BF_MESSAGE_RUNS },
};

struct agent {
	struct bf_channel channel;
	struct pollfd sources[SOURCE_COUNT];
	char **arguments;
	size_t argument_count, argument_capacity;
	pid_t command;
	char input[BF_CHANNEL_CHUNK]; /* that the command has not taken yet */
	size_t input_length;
};

/* The port appears some time after its driver has loaded. */
static int open_port(void)
{
	int port = -1;

	for (unsigned i = 0; i < PORT_TRIES && port < 0; i++) {
		glob_t found;

		if (!glob("/dev/vport*", 0, NULL, &found)) {
			port = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
			globfree(&found);
		}
		if (port < 0)
			usleep(PORT_PAUSE_US);
	}
	return port;
}

static int enter_folder(const char *folder)
{
	struct bf_error ignored;

	if (!strcmp(folder, "/"))
		return 0;
	/* It is there already, unless it lies under /dev/shm. */
	bf_make_folders(folder, &ignored);
	return mount(BF_FOLDER_TAG, folder, "9p", 0, FOLDER_OPTIONS) || chdir(folder);
}

static void set_environment(const char *folder)
{
	setenv("PATH", BF_PATH(BF_GUEST_PROGRAMS ":%s", getenv("PATH") ?: "/usr/bin:/bin"), 1);
	setenv("PWD", folder, 1);
	setenv("TMPDIR", "/dev/shm", 1);
	setenv("BADFLOW_GUEST", "1", 1);
	setenv(BF_RUN_LIST_VARIABLE, RUN_LIST, 1);
	if (!access(BF_ON_PEER, X_OK))
		setenv(BF_PEER_COMMAND_VARIABLE, "exec badflow guest --on-peer badflow peer", 1);
}

static __attribute__((noreturn)) void become_command(char **arguments, const char *folder)
{
	const struct rlimit unlimited = { RLIM_INFINITY, RLIM_INFINITY };
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	setrlimit(RLIMIT_MEMLOCK, &unlimited);
	if (enter_folder(folder)) {
		fprintf(stderr, "badflow: cannot mount %s in the guest: %s\n", folder,
			strerror(errno));
		_exit(BF_EXIT_ENVIRONMENT);
	}
	set_environment(folder);
	bf_become_command(arguments);
}

static int start_command(struct agent *agent, const char *folder)
{
	int input[2], output[2], errors[2];

	if (!agent->arguments || pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC) ||
	    pipe2(errors, O_CLOEXEC))
		return -1;
	agent->command = fork();
	if (!agent->command) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		dup2(errors[1], STDERR_FILENO);
		become_command(agent->arguments, folder);
	}
	close(input[0]);
	close(output[1]);
	close(errors[1]);
	fcntl(input[1], F_SETFL, O_NONBLOCK);
	agent->sources[INPUT] = (struct pollfd){ .fd = input[1] };
	agent->sources[OUTPUT].fd = output[0];
	agent->sources[ERRORS].fd = errors[0];
	if (agent->command < 0)
		return -1;
	return bf_channel_send(&agent->channel, BF_MESSAGE_WANT_INPUT, NULL, 0);
}

static void close_source(struct agent *agent, enum source source)
{
	close(agent->sources[source].fd);
	agent->sources[source].fd = -1;
}

static void feed_command(struct agent *agent)
{
	ssize_t taken = write(agent->sources[INPUT].fd, agent->input, agent->input_length);

	if (taken < 0 && errno == EAGAIN)
		return;
	if (taken <= 0) {
		close_source(agent, INPUT);
		return;
	}
	agent->input_length -= taken;
	memmove(agent->input, agent->input + taken, agent->input_length);
	if (!agent->input_length) {
		agent->sources[INPUT].events = 0;
		bf_channel_send(&agent->channel, BF_MESSAGE_WANT_INPUT, NULL, 0);
	}
}

static int handle_message(struct agent *agent, const struct bf_message *message)
{
	switch (message->type) {
	case BF_MESSAGE_ARGUMENT:
		agent->arguments = bf_reserve(agent->arguments, &agent->argument_capacity,
					      agent->argument_count + 2, sizeof(char *));
		agent->arguments[agent->argument_count++] = bf_strdup(message->bytes);
		agent->arguments[agent->argument_count] = NULL;
		return 0;
	case BF_MESSAGE_VARIABLE:
		putenv(bf_strdup(message->bytes));
		return 0;
	case BF_MESSAGE_START:
		return start_command(agent, message->bytes);
	case BF_MESSAGE_INPUT:
		memcpy(agent->input, message->bytes, message->length);
		agent->input_length = message->length;
		agent->sources[INPUT].events = POLLOUT;
		return 0;
	case BF_MESSAGE_SIGNAL:
		/* To its whole group, as a terminal does. */
		if (kill(-agent->command, message->bytes[0]))
			kill(agent->command, message->bytes[0]);
		return 0;
	default:
		errno = EPROTO;
		return -1;
	}
}

static int listen_to_host(struct agent *agent)
{
	struct bf_message message;

	if (!bf_channel_fill(&agent->channel))
		return -1;
	while (bf_channel_next(&agent->channel, &message))
		if (handle_message(agent, &message))
			return -1;
	return 0;
}

static ssize_t forward(struct agent *agent, const struct stream *stream)
{
	char bytes[BF_CHANNEL_CHUNK];
	ssize_t length = read(agent->sources[stream->source].fd, bytes, sizeof(bytes));

	if (length > 0)
		bf_channel_send(&agent->channel, stream->message, bytes, length);
	else
		close_source(agent, stream->source);
	return length;
}

/* Only what is in the pipes now: a child that was left behind may never close them. */
static void finish(struct agent *agent, int status)
{
	uint8_t code = bf_shell_status(status);

	for (size_t i = 0; i < BF_COUNT(streams); i++) {
		int waiting = 0;

		ioctl(agent->sources[streams[i].source].fd, FIONREAD, &waiting);
		while (waiting > 0 && agent->sources[streams[i].source].fd >= 0)
			waiting -= forward(agent, &streams[i]);
	}
	bf_channel_send(&agent->channel, BF_MESSAGE_EXIT, &code, sizeof(code));
}

static void reap(struct agent *agent)
{
	struct signalfd_siginfo ignored;
	pid_t child;
	int status;

	if (read(agent->sources[CHILDREN].fd, &ignored, sizeof(ignored)) < 0)
		return;
	while ((child = waitpid(-1, &status, WNOHANG)) > 0)
		if (child == agent->command)
			finish(agent, status);
}

static int open_sources(struct agent *agent)
{
	sigset_t children;

	for (size_t i = 0; i < SOURCE_COUNT; i++)
		agent->sources[i] = (struct pollfd){ .fd = -1, .events = POLLIN };
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, NULL);
	agent->sources[CHILDREN].fd = signalfd(-1, &children, SFD_CLOEXEC);
	mkfifo(RUN_LIST, 0600);
	chmod(RUN_LIST, 0622);
	/* Open for writing too, so that it does not end when a run closes it. */
	agent->sources[RUNS].fd = open(RUN_LIST, O_RDWR | O_CLOEXEC);
	agent->channel.descriptor = agent->sources[HOST].fd = open_port();
	if (agent->sources[CHILDREN].fd < 0 || agent->sources[RUNS].fd < 0 ||
	    agent->sources[HOST].fd < 0)
		return -1;
	return 0;
}

static int serve(struct agent *agent)
{
	uint64_t next_heartbeat = 0;

	for (;;) {
		if (bf_now() >= next_heartbeat) {
			bf_channel_send(&agent->channel, BF_MESSAGE_ALIVE, NULL, 0);
			next_heartbeat = bf_now() + HEARTBEAT_MS * 1000000ULL;
		}
		if (poll(agent->sources, SOURCE_COUNT, HEARTBEAT_MS) <= 0)
			continue;
		for (size_t i = 0; i < BF_COUNT(streams); i++)
			if (agent->sources[streams[i].source].revents)
				forward(agent, &streams[i]);
		if (agent->sources[INPUT].revents)
			feed_command(agent);
		if (agent->sources[HOST].revents && listen_to_host(agent))
			return -1;
		if (agent->sources[CHILDREN].revents)
			reap(agent);
	}
}

int bf_guest_serve(struct bf_error *error)
{
	/* A busy command must not silence the heartbeat, or delay the news of a run. */
	const struct sched_param priority = { .sched_priority = 1 };
	static struct agent agent;

	if (getpid() != 1 || access(BF_GUEST_PROGRAMS, F_OK))
		return bf_fail(error, BF_EXIT_USAGE, "--agent is only for the guest's own use");
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
	clearenv();
	if (!open_sources(&agent))
		serve(&agent);
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "the guest's agent failed: %s", strerror(errno));
}
