#include "harness/peer/connection.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/util/json.h"
#include "src/util/process.h"

#define GREETING_SECONDS 120 /* a scheduler may have to start the peer first */
#define SILENT_SECONDS 30
#define EXIT_SECONDS 3
#define MOST_OUTPUT (64 << 10)
#define LINE_SIZE 200
#define NOT_FOUND 127 /* as a shell exits */

static BF_PRINTF(2, 3) int lose(struct bf_connection *connection, const char *format, ...)
{
	char cause[sizeof(connection->loss.message)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	for (char *letter = cause; *letter; letter++)
		*letter = iscntrl((unsigned char)*letter) ? '?' : *letter;
	return bf_fail(&connection->loss, BF_EXIT_ENVIRONMENT, "%.100s: %.900s", connection->host,
		       cause);
}

/* In a session of its own it has no terminal to ask for a password on, and gets no Ctrl-C. */
static int spawn(struct bf_connection *connection, const char *const *arguments, int socket)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int cause;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, socket, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, connection->output, STDERR_FILENO);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	posix_spawnattr_init(&attributes);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETSIGMASK);
	cause = posix_spawnp(&connection->process, arguments[0], &files, &attributes,
			     (char *const *)arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	return cause;
}

static int start(struct bf_connection *connection, const struct bf_peer_host *host)
{
	/* clang-format off */
	const char *const ssh[] = {
		"ssh", "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=30",
		"-o", "ServerAliveInterval=15", "--", host->name, "badflow", "peer", NULL,
	};
	/* clang-format on */
	const char *command = host->command ?: getenv(BF_PEER_COMMAND_VARIABLE);
	const char *const shell[] = { "/bin/sh", "-c", command, "sh", host->name, NULL };
	int ends[2], cause;

	connection->output = memfd_create("peer", MFD_CLOEXEC);
	if (connection->output < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return lose(connection, "cannot make a connection: %s", strerror(errno));
	connection->stream = (struct bf_stream){ ends[0], ends[0], .is_socket = true };
	cause = spawn(connection, command ? shell : ssh, ends[1]);
	close(ends[1]);
	if (!cause)
		return 0;
	connection->process = 0;
	return lose(connection,
		    "cannot run %s: %s. Install openssh-client, or name another way with "
		    "--peer-command",
		    command ? *shell : *ssh, strerror(cause));
}

/* Returns its wait status. */
static int end_process(struct bf_connection *connection)
{
	int status = 0;

	if (!connection->process)
		return 0;
	shutdown(connection->stream.out, SHUT_RDWR);
	if (!bf_process_reap(connection->process, EXIT_SECONDS, &status)) {
		kill(-connection->process, SIGKILL);
		bf_process_reap(connection->process, EXIT_SECONDS, NULL);
	}
	connection->process = 0;
	return status;
}

char *bf_connection_last_output(struct bf_connection *connection)
{
	end_process(connection);
	return bf_memory_file_take(connection->output, MOST_OUTPUT);
}

/* " (LINE)" with the last that the command has printed, or "". */
static const char *last_words(struct bf_connection *connection, char words[LINE_SIZE])
{
	char *output = bf_connection_last_output(connection), *rest = NULL;

	*words = '\0';
	for (char *line = strtok_r(output, "\r\n", &rest); line;
	     line = strtok_r(NULL, "\r\n", &rest))
		snprintf(words, LINE_SIZE, " (%.*s)", LINE_SIZE - 4, line);
	free(output);
	return words;
}

static bool wants_password(const char *text)
{
	return strcasestr(text, "password") || strcasestr(text, "passphrase") ||
	       strstr(text, "Permission denied (");
}

static int explain_silence(struct bf_connection *connection, int cause, const char *printed)
{
	int status = end_process(connection);
	char words[LINE_SIZE];

	last_words(connection, words);
	if (wants_password(words) || wants_password(printed))
		return lose(
			connection,
			"the login wants a password or a key%s. badflow logs in many times, "
			"so set up a key with ssh-copy-id, and hold its passphrase in ssh-agent",
			words);
	if (strstr(words, "Host key verification failed"))
		return lose(connection, "ssh does not know or accept its host key. Log in once by "
					"hand to check it");
	if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
		return lose(
			connection,
			"badflow is not there, or not on the PATH of a login%s. Install it, "
			"or give its path, as in --peer-command 'ssh HOST /opt/bin/badflow peer'",
			words);
	if (strstr(words, "there is no command 'peer'"))
		return lose(connection,
			    "its badflow is too old to be a peer. Install this one there");
	return lose(connection,
		    "no peer has answered%s%s. Try the command by hand: it must print "
		    "one line that starts with \"" BF_PEER_GREETING "\"",
		    cause == EAGAIN ? " in time" : "", words);
}

static int await_greeting(struct bf_connection *connection)
{
	char ours[BF_GREETING_SIZE], line[LINE_SIZE];
	int cause = bf_stream_take_line(&connection->stream, line, sizeof(line));
	size_t prefix = strlen(BF_PEER_GREETING);

	bf_peer_greeting(ours);
	if (cause && (!*line || wants_password(line)))
		return explain_silence(connection, cause, line);
	if (!strcmp(line, ours))
		return 0;
	if (strncmp(line, BF_PEER_GREETING, prefix) != 0)
		return lose(
			connection,
			"its login prints \"%.80s\" on standard output, which the protocol needs "
			"for itself. Make the shell's start-up files print only to a terminal",
			line);
	if (strchr(line, '\r'))
		return lose(connection, "the peer runs on a terminal, which changes bytes. Give "
					"ssh -T, and leave out srun's --pty");
	return lose(connection,
		    "its badflow speaks protocol %.40s, and this one %s. Install the same release "
		    "on both hosts",
		    line + prefix, ours + prefix);
}

static void allow_silence(const struct bf_connection *connection, double seconds)
{
	struct timeval limit = { .tv_sec = (time_t)seconds };

	setsockopt(connection->stream.in, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(connection->stream.out, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
}

int bf_connection_open(struct bf_connection *connection, const struct bf_peer_host *host,
		       double timeout_scale)
{
	*connection =
		(struct bf_connection){ bf_strdup(host->name), .stream = { .in = -1, .out = -1 } };
	if (start(connection, host))
		return -1;
	allow_silence(connection, GREETING_SECONDS * BF_MAX(timeout_scale, 1));
	if (await_greeting(connection))
		return -1;
	allow_silence(connection, SILENT_SECONDS * BF_MAX(timeout_scale, 1));
	return 0;
}

void bf_connection_close(struct bf_connection *connection)
{
	end_process(connection);
	if (connection->stream.in >= 0)
		close(connection->stream.in);
	if (connection->output >= 0)
		close(connection->output);
	bf_stream_free(&connection->stream);
	free(connection->host);
}

static int break_off(struct bf_connection *connection, int cause)
{
	char words[LINE_SIZE];

	if (cause == EPROTO)
		return lose(
			connection,
			"the peer has sent what is not of the protocol%s. Nothing else may write "
			"to its standard output",
			last_words(connection, words));
	return lose(
		connection,
		"the connection %s%s. When the host answers again, the same command resumes a run",
		cause == EAGAIN ? "has fallen silent" : "is lost", last_words(connection, words));
}

int bf_connection_flush(struct bf_connection *connection)
{
	int cause;

	if (connection->loss.status)
		return -1;
	cause = bf_stream_flush(&connection->stream);
	/* A peer that has gone may have left its last words, which the next read finds. */
	return cause && cause != EPIPE && cause != ECONNRESET ? break_off(connection, cause) : 0;
}

int bf_connection_take(struct bf_connection *connection, enum bf_frame_type *type,
		       struct bf_wire_input *contents)
{
	int cause;

	if (bf_connection_flush(connection))
		return -1;
	do
		cause = bf_stream_take(&connection->stream, type, contents);
	while (!cause && *type == BF_FRAME_ALIVE);
	return cause ? break_off(connection, cause) : 0;
}

int bf_connection_reject(struct bf_connection *connection, enum bf_frame_type type,
			 struct bf_wire_input contents)
{
	json_t *answer = type == BF_FRAME_ANSWER ? bf_frame_object(contents) : NULL;
	const char *message = bf_json_string(answer, "error");

	if (type == BF_FRAME_DIED)
		lose(connection, "the peer has crashed outside a program");
	else if (*message)
		lose(connection, "%s", message);
	else
		break_off(connection, EPROTO);
	json_decref(answer);
	return -1;
}

int bf_connection_await_end(struct bf_connection *connection)
{
	struct bf_wire_input contents;
	enum bf_frame_type type;
	int cause;

	while (!(cause = bf_stream_take(&connection->stream, &type, &contents)))
		continue;
	if (cause == EAGAIN)
		return break_off(connection, cause);
	end_process(connection);
	return 0;
}

void bf_connection_pose(struct bf_connection *connection, json_t *question)
{
	bf_stream_put_json(&connection->stream, BF_FRAME_QUESTION, question);
	bf_connection_flush(connection);
}

json_t *bf_connection_ask(struct bf_connection *connection, json_t *question,
			  struct bf_error *error)
{
	bf_connection_pose(connection, question);
	return bf_connection_answer(connection, error);
}

json_t *bf_connection_answer(struct bf_connection *connection, struct bf_error *error)
{
	struct bf_wire_input contents;
	enum bf_frame_type type;
	json_t *answer = NULL;

	if (!bf_connection_take(connection, &type, &contents) &&
	    (type != BF_FRAME_ANSWER || !(answer = bf_frame_object(contents))))
		bf_connection_reject(connection, type, contents);
	if (!answer) {
		*error = connection->loss;
		return NULL;
	}
	if (!json_object_get(answer, "error"))
		return answer;
	bf_set_error(error,
		     bf_json_count(answer, "status") == BF_EXIT_USAGE ? BF_EXIT_USAGE
								      : BF_EXIT_ENVIRONMENT,
		     "%.100s: %.900s", connection->host, bf_json_string(answer, "error"));
	json_decref(answer);
	return NULL;
}
