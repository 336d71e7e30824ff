#include "cli/guest/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/util/util.h"

static pid_t fork_mortal(int death_signal)
{
	pid_t parent = getpid(), child = fork();

	if (!child && (prctl(PR_SET_PDEATHSIG, death_signal) || getppid() != parent))
		_exit(BF_EXIT_ENVIRONMENT);
	return child;
}

pid_t bf_fork_mortal(void)
{
	return fork_mortal(SIGKILL);
}

static pid_t fork_with_console(int death_signal, int console, int *descriptors, int count)
{
	pid_t child = fork_mortal(death_signal);

	if (child)
		return child;
	if (console >= 0) {
		/* The terminal's signals are for the command, which needs its guest to tidy up. */
		setsid();
		dup2(console, STDOUT_FILENO);
		dup2(console, STDERR_FILENO);
	}
	for (int i = 0; i < count; i++)
		descriptors[i] = fcntl(descriptors[i], F_DUPFD_CLOEXEC, BF_FIRST_HANDED + count);
	for (int i = 0; i < count; i++)
		dup2(descriptors[i], BF_FIRST_HANDED + i);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	return 0;
}

pid_t bf_fork_tied(int death_signal, int *descriptors, int count)
{
	return fork_with_console(death_signal, -1, descriptors, count);
}

pid_t bf_fork_detached(int console, int *descriptors, int count)
{
	return fork_with_console(SIGKILL, console, descriptors, count);
}

void bf_kill_child(pid_t child)
{
	kill(child, SIGKILL);
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
}

void bf_become_command(char *const *arguments)
{
	execvp(arguments[0], arguments);
	fprintf(stderr, "badflow: cannot run %s in the guest: %s\n", arguments[0], strerror(errno));
	_exit(errno == ENOENT ? 127 : 126);
}

int bf_shell_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
