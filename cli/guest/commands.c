/* One connection has the messages, and a second the command's standard input and output. */
#include "cli/guest/commands.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/guest/channel.h"
#include "cli/guest/child.h"
#include "harness/host/host.h"
#include "src/util/files.h"
#include "src/util/string_list.h"

#define PEER_ADDRESS "203.0.113.2" /* as in boot/init */
#define SERVICE 514
#define CONNECT_TRIES 3000 /* while the second guest boots */
#define CONNECT_PAUSE_US 100000

static int new_socket(struct sockaddr_in *address, uint16_t port)
{
	int stream = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	*address = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = port };
	inet_pton(AF_INET, PEER_ADDRESS, &address->sin_addr);
	setsockopt(stream, IPPROTO_TCP, TCP_NODELAY, &(int){ true }, sizeof(int));
	return stream;
}

/* The port is in the network's byte order, and is chosen if it is 0. */
static int listen_on(uint16_t *port)
{
	struct sockaddr_in address;
	int listener = new_socket(&address, *port);

	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(listener, SOMAXCONN) ||
	    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }))
		return -1;
	*port = address.sin_port;
	return listener;
}

static int connect_to(uint16_t port)
{
	for (unsigned i = 0; i < CONNECT_TRIES; i++) {
		struct sockaddr_in address;
		int stream = new_socket(&address, port);

		if (!connect(stream, (struct sockaddr *)&address, sizeof(address)))
			return stream;
		close(stream);
		if (errno != ECONNREFUSED && errno != EHOSTUNREACH && errno != ETIMEDOUT)
			break;
		usleep(CONNECT_PAUSE_US);
	}
	return -1;
}

static bool await_message(struct bf_channel *channel, struct bf_message *message)
{
	while (!bf_channel_next(channel, message))
		if (!bf_channel_fill(channel))
			return false;
	return true;
}

static int run_command(struct bf_channel *channel, char **arguments, int stream)
{
	char bytes[BF_CHANNEL_CHUNK];
	int errors[2], status;
	pid_t command = pipe2(errors, O_CLOEXEC) ? -1 : fork();
	uint8_t code;

	if (!command) {
		dup2(stream, STDIN_FILENO);
		dup2(stream, STDOUT_FILENO);
		dup2(errors[1], STDERR_FILENO);
		bf_become_command(arguments);
	}
	if (command < 0)
		return -1;
	close(stream);
	close(errors[1]);
	for (ssize_t length; (length = read(errors[0], bytes, sizeof(bytes))) > 0;)
		bf_channel_send(channel, BF_MESSAGE_ERRORS, bytes, length);
	waitpid(command, &status, 0);
	code = bf_shell_status(status);
	return bf_channel_send(channel, BF_MESSAGE_EXIT, &code, sizeof(code));
}

static int serve_command(int connection)
{
	struct bf_channel channel = { .descriptor = connection };
	struct bf_strings arguments = { 0 };
	struct bf_message message;
	uint16_t port = 0;
	int listener = listen_on(&port), stream;

	signal(SIGCHLD, SIG_DFL);
	if (listener < 0 || bf_channel_send(&channel, BF_MESSAGE_WANT_INPUT, &port, sizeof(port)))
		return -1;
	do {
		if (!await_message(&channel, &message))
			return -1;
		bf_strings_add(&arguments, message.length ? bf_strdup(message.bytes) : NULL);
	} while (message.type == BF_MESSAGE_ARGUMENT);
	stream = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	return stream < 0 ? -1 : run_command(&channel, (char **)arguments.items, stream);
}

static int check_place(struct bf_error *error)
{
	if (bf_host_is_guest() && !access(BF_ON_PEER, X_OK))
		return 0;
	return bf_fail(error, BF_EXIT_USAGE,
		       "that is only for the guests of `badflow guest --hosts 2`");
}

int bf_guest_serve_commands(struct bf_error *error)
{
	uint16_t port = htons(SERVICE);
	int listener, connection;

	if (check_place(error))
		return -1;
	listener = listen_on(&port);
	signal(SIGCHLD, SIG_IGN);
	while (listener >= 0 && (connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		if (!fork())
			_exit(-serve_command(connection));
		close(connection);
	}
	return bf_file_fail(error, "take", "commands from the first guest");
}

/* Returns false at the end of the source. */
static bool copy_some(int from, int to)
{
	char bytes[BF_CHANNEL_CHUNK];
	ssize_t length = read(from, bytes, sizeof(bytes));

	return length > 0 && !bf_write_all(to, bytes, length);
}

/* Each direction has a thread of its own, so that neither can block the other or die alone. */
static void *copy_input(void *descriptor)
{
	int stream = (int)(intptr_t)descriptor;

	while (copy_some(STDIN_FILENO, stream))
		continue;
	shutdown(stream, SHUT_WR);
	return NULL;
}

static int relay(struct bf_channel *channel, int stream)
{
	struct pollfd sources[] = { { .fd = stream, .events = POLLIN },
				    { .fd = channel->descriptor, .events = POLLIN } };
	struct bf_message message;
	int status = -1;

	while ((sources[0].fd >= 0 || sources[1].fd >= 0) &&
	       poll(sources, BF_COUNT(sources), -1) > 0) {
		if (sources[0].revents && !copy_some(stream, STDOUT_FILENO))
			sources[0].fd = -1;
		if (sources[1].revents && !bf_channel_fill(channel))
			sources[1].fd = -1;
		while (bf_channel_next(channel, &message))
			if (message.type == BF_MESSAGE_EXIT)
				status = (uint8_t)message.bytes[0];
			else
				bf_write_all(STDERR_FILENO, message.bytes, message.length);
	}
	return status;
}

int bf_guest_run_on_peer(char *const *command, struct bf_error *error)
{
	struct bf_channel channel = { 0 };
	struct bf_message message;
	int stream = -1, status = -1;
	pthread_t thread;
	uint16_t port;

	if (check_place(error))
		return -1;
	channel.descriptor = connect_to(htons(SERVICE));
	for (; channel.descriptor >= 0 && *command; command++)
		bf_channel_send(&channel, BF_MESSAGE_ARGUMENT, *command, strlen(*command) + 1);
	if (!bf_channel_send(&channel, BF_MESSAGE_START, NULL, 0) &&
	    await_message(&channel, &message)) {
		memcpy(&port, message.bytes, sizeof(port));
		stream = connect_to(port);
	}
	if (stream >= 0 && !pthread_create(&thread, NULL, copy_input, (void *)(intptr_t)stream))
		status = relay(&channel, stream);
	bf_channel_close(&channel);
	return status < 0 ? bf_fail(error, BF_EXIT_ENVIRONMENT, "the second guest does not answer")
			  : status;
}
