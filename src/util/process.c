#include "src/util/process.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/util/files.h"
#include "src/util/terminal.h"

#define FIRST_PAUSE_MICROSECONDS 50
#define LONGEST_PAUSE_MICROSECONDS 5000
#define TICK_SECONDS 0.1
#define KILL_SECONDS 2
#define MAX_OUTPUT_BYTES (16 << 20)

bool bf_process_reap(pid_t child, double seconds, int *status)
{
	uint64_t deadline = bf_now() + (uint64_t)(seconds * 1e9);

	for (unsigned pause = FIRST_PAUSE_MICROSECONDS; !waitpid(child, status, WNOHANG);
	     pause = BF_MIN(2 * pause, LONGEST_PAUSE_MICROSECONDS)) {
		if (bf_now() >= deadline)
			return false;
		usleep(pause);
	}
	return true;
}

bool bf_process_was_killed(int status)
{
	static const int signals[] = { SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGXCPU };

	for (size_t i = 0; i < BF_COUNT(signals); i++)
		if (WIFSIGNALED(status) && WTERMSIG(status) == signals[i])
			return true;
	return WIFEXITED(status) && WEXITSTATUS(status) == BF_EXIT_ENVIRONMENT;
}

const char *bf_signal_name(int signal_number, char *buffer, size_t size)
{
	static const char *const names[NSIG] = {
		[SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
		[SIGILL] = "SIGILL",   [SIGKILL] = "SIGKILL", [SIGPIPE] = "SIGPIPE",
		[SIGSEGV] = "SIGSEGV", [SIGSYS] = "SIGSYS",   [SIGTRAP] = "SIGTRAP",
		[SIGXCPU] = "SIGXCPU",
	};

	if (signal_number > 0 && signal_number < NSIG && names[signal_number])
		return names[signal_number];
	snprintf(buffer, size, "signal %d", signal_number);
	return buffer;
}

char *bf_memory_file_take(int descriptor, size_t limit)
{
	off_t size = lseek(descriptor, 0, SEEK_END);
	size_t length = BF_MIN((size_t)BF_MAX(size, 0), limit);
	char *text = bf_alloc(length + 1, 1);

	if (size > 0 && (pread(descriptor, text, length, 0) < 0 || ftruncate(descriptor, 0)))
		text[0] = '\0';
	if (size > 0)
		lseek(descriptor, 0, SEEK_SET);
	return text;
}

static int await(pid_t child, const struct bf_process *process, struct bf_error *error)
{
	uint64_t started = bf_now();
	int status = 0;

	while (!bf_process_reap(child, TICK_SECONDS, &status)) {
		if (!bf_stop_requested() &&
		    (!process->seconds || (bf_now() - started) / 1e9 < process->seconds))
			continue;
		kill(child, SIGKILL);
		bf_process_reap(child, KILL_SECONDS, NULL);
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s did not finish",
			       process->arguments[0]);
	}
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: %s", process->arguments[0],
		       strsignal(WTERMSIG(status)));
}

static int spawn(const struct bf_process *process, int input, int output, struct bf_error *error)
{
	posix_spawn_file_actions_t actions;
	pid_t child;
	int cause;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	if (output >= 0) {
		posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
		posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	}
	fflush(NULL);
	cause = posix_spawnp(&child, process->arguments[0], &actions, NULL,
			     (char **)process->arguments,
			     process->environment ? (char **)process->environment : environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!cause)
		return await(child, process, error);
	bf_fail(error, BF_EXIT_ENVIRONMENT, "cannot run %s: %s", process->arguments[0],
		strerror(cause));
	return BF_PROCESS_MISSING;
}

int bf_process_run(const struct bf_process *process, char **output, struct bf_error *error)
{
	const char *text = process->input ?: "";
	int input = memfd_create("input", MFD_CLOEXEC);
	int printed = output ? memfd_create("output", MFD_CLOEXEC) : -1;
	int status;

	if (input < 0 || (output && printed < 0) || bf_write_all(input, text, strlen(text)) ||
	    lseek(input, 0, SEEK_SET))
		status = bf_file_fail(error, "run", process->arguments[0]);
	else
		status = spawn(process, input, printed, error);
	if (printed >= 0 && status >= 0)
		*output = bf_memory_file_take(printed, MAX_OUTPUT_BYTES);
	if (printed >= 0)
		close(printed);
	if (input >= 0)
		close(input);
	return status;
}
