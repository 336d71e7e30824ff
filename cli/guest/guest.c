/* The host's side: boots a machine, gives its agent the command, and relays until either ends. */
#include "cli/guest/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/guest/machine.h"
#include "cli/guest/postmortem.h"
#include "cli/guest/second.h"
#include "harness/peer/connection.h"

#define TICK_MS 100
#define SECOND 1000000000ULL
#define BOOT_SECONDS 300
#define KVM_BOOT_SECONDS 15
#define GRACE_SECONDS 15

enum ending {
	RUNNING,
	EXITED,
	DIED,
	HUNG,
	TIMED_OUT,
	CANCELLED,
	LOST_SECOND, /* the second guest has ended */
};

struct relay {
	const struct bf_guest *guest;
	const char *folder;
	struct bf_machine machine;
	struct bf_second_guest *second; /* NULL unless this is the first of two */
	enum ending ending;
	int status;	  /* if it exited or was cancelled */
	bool started;	  /* the agent has the command */
	bool wants_input; /* and has room for it */
	uint64_t deadline;
	uint64_t grace_ends; /* after a signal was passed on */
	char *runs;
};

static const int passed_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static volatile sig_atomic_t caught_signal;

static void note_signal(int number)
{
	caught_signal = number;
}

static void catch_signals(void)
{
	/* No SA_RESTART: a write to a reader that has stalled must give way. */
	const struct sigaction action = { .sa_handler = note_signal };

	for (size_t i = 0; i < BF_COUNT(passed_signals); i++) {
		struct sigaction before;

		sigaction(passed_signals[i], &action, &before);
		if (passed_signals[i] == SIGHUP && before.sa_handler == SIG_IGN)
			signal(SIGHUP, SIG_IGN);
	}
	signal(SIGPIPE, SIG_IGN);
}

static void cancel(struct relay *relay, int status)
{
	relay->ending = CANCELLED;
	relay->status = status;
}

/* The command handles the first signal. A second, or the end of the grace, ends the guest. */
static void pass_signal(struct relay *relay)
{
	uint8_t number = caught_signal;

	caught_signal = 0;
	relay->status = 128 + number;
	if (relay->started && !relay->grace_ends) {
		relay->grace_ends = bf_now() + GRACE_SECONDS * SECOND;
		bf_channel_send(&relay->machine.channel, BF_MESSAGE_SIGNAL, &number, 1);
	} else if (!relay->started || bf_now() + (GRACE_SECONDS - 1) * SECOND > relay->grace_ends) {
		/* Not within a second, since timeout(1) sends each signal twice. */
		cancel(relay, relay->status);
	}
}

static void send_texts(struct relay *relay, enum bf_message_type type, char *const *texts)
{
	for (; *texts; texts++)
		bf_channel_send(&relay->machine.channel, type, *texts, strlen(*texts) + 1);
}

static void send_command(struct relay *relay)
{
	send_texts(relay, BF_MESSAGE_ARGUMENT, relay->guest->command);
	send_texts(relay, BF_MESSAGE_VARIABLE, environ);
	send_texts(relay, BF_MESSAGE_START, (char *[]){ (char *)relay->folder, NULL });
	relay->started = true;
	if (relay->guest->timeout)
		relay->deadline = bf_now() + relay->guest->timeout * SECOND;
}

static void send_input(struct relay *relay)
{
	char bytes[BF_CHANNEL_CHUNK];
	ssize_t length = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (length < 0 && (errno == EINTR || errno == EAGAIN))
		return;
	relay->wants_input = false;
	bf_channel_send(&relay->machine.channel, BF_MESSAGE_INPUT, bytes, BF_MAX(length, 0));
}

static void show(struct relay *relay, int stream, const struct bf_message *message)
{
	size_t done = 0;

	while (done < message->length) {
		struct pollfd room = { .fd = stream, .events = POLLOUT };
		ssize_t length;

		if (poll(&room, 1, TICK_MS) <= 0) {
			if (caught_signal || relay->grace_ends)
				return;
			continue;
		}
		length = write(stream, message->bytes + done, message->length - done);
		if (length >= 0) {
			done += length;
		} else if (errno == EPIPE) {
			cancel(relay, 128 + SIGPIPE);
			return;
		} else if (errno != EINTR && errno != EAGAIN) {
			perror("badflow: cannot write the command's output");
			cancel(relay, BF_EXIT_ENVIRONMENT);
			return;
		}
	}
}

static void take(struct relay *relay, const struct bf_message *message)
{
	char *earlier = relay->runs;

	switch (message->type) {
	case BF_MESSAGE_WANT_INPUT:
		relay->wants_input = true;
		break;
	case BF_MESSAGE_OUTPUT:
		show(relay, STDOUT_FILENO, message);
		break;
	case BF_MESSAGE_ERRORS:
		show(relay, STDERR_FILENO, message);
		break;
	case BF_MESSAGE_RUNS:
		relay->runs = bf_format("%s%.*s", earlier, (int)message->length, message->bytes);
		free(earlier);
		break;
	case BF_MESSAGE_EXIT:
		relay->status = (uint8_t)message->bytes[0];
		relay->ending = EXITED;
		break;
	default:
		if (!relay->started)
			send_command(relay);
	}
}

static void listen_to_agent(struct relay *relay)
{
	struct bf_message message;

	if (!bf_channel_fill(&relay->machine.channel))
		relay->ending = DIED;
	while (relay->ending == RUNNING && bf_channel_next(&relay->machine.channel, &message))
		take(relay, &message);
}

/* Reading a terminal from the background would stop us. */
static bool may_read_input(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);

	return foreground < 0 || foreground == getpgrp();
}

static void relay_until_end(struct relay *relay, double boot_seconds)
{
	/* Counted in ticks, so that time for which we were suspended is not held against it. */
	double silence = 0;

	for (relay->ending = RUNNING; relay->ending == RUNNING;) {
		struct pollfd sources[] = {
			{ .fd = relay->machine.channel.descriptor, .events = POLLIN },
			{ .fd = STDIN_FILENO, .events = POLLIN },
		};

		if (!poll(sources, relay->wants_input && may_read_input() ? 2 : 1, TICK_MS))
			silence += TICK_MS / 1000.0;
		if (sources[1].revents)
			send_input(relay);
		if (sources[0].revents) {
			silence = 0;
			listen_to_agent(relay);
		}
		if (relay->ending != RUNNING)
			break;
		if (caught_signal)
			pass_signal(relay);
		else if (relay->second && bf_second_guest_has_ended(relay->second))
			relay->ending = LOST_SECOND;
		else if (relay->grace_ends && bf_now() > relay->grace_ends)
			cancel(relay, relay->status);
		else if (silence > (relay->started ? relay->guest->hang_timeout : boot_seconds))
			relay->ending = HUNG;
		else if (relay->deadline && bf_now() > relay->deadline)
			relay->ending = TIMED_OUT;
	}
}

static int run_machine(struct relay *relay, bool kvm, double boot_seconds, struct bf_error *error)
{
	if (bf_machine_start(&relay->machine, relay->guest, relay->folder, kvm, error))
		return -1;
	relay_until_end(relay, boot_seconds);
	if (relay->ending == DIED)
		bf_machine_await_end(&relay->machine);
	bf_machine_stop(&relay->machine);
	return 0;
}

static int run_accelerated(struct relay *relay, struct bf_error *error)
{
	const char *choice = relay->guest->accelerator;

	if (choice)
		return run_machine(relay, !strcmp(choice, "kvm"), BOOT_SECONDS, error);
	if (!bf_machine_may_use_kvm(&relay->machine) ||
	    (relay->guest->nic && relay->guest->cpus > 1))
		return run_machine(relay, false, BOOT_SECONDS, error);
	/* In a nested machine /dev/kvm may open and still not run a guest, so only a boot tells. */
	if (run_machine(relay, true, KVM_BOOT_SECONDS, error))
		return -1;
	if (relay->started || relay->ending == CANCELLED || relay->ending == LOST_SECOND)
		return 0;
	if (run_machine(relay, false, BOOT_SECONDS, error))
		return -1;
	if (relay->started)
		bf_machine_note_kvm_failure(&relay->machine);
	return 0;
}

/* The second guest's own process has said why, unless its kernel died. */
static int conclude_for_second(const struct relay *relay, struct bf_error *error)
{
	char *console;

	if (relay->second->status != BF_EXIT_FINDINGS) {
		bf_clear_journals(relay->runs);
		return bf_fail(error,
			       relay->second->status == BF_EXIT_USAGE ? BF_EXIT_USAGE
								      : BF_EXIT_ENVIRONMENT,
			       "the second guest is gone; the same command resumes a run");
	}
	console = bf_console_text(relay->second->console);
	bf_postmortem(relay->guest, "lost the second guest's kernel", console, relay->runs);
	free(console);
	return BF_EXIT_FINDINGS;
}

static int conclude(const struct relay *relay, struct bf_error *error)
{
	static const char *const causes[] = {
		[DIED] = "died",
		[HUNG] = "hung",
		[TIMED_OUT] = "ran out of time",
	};
	int status = BF_EXIT_FINDINGS;
	char *console;

	if (!relay->machine.nic.has_failed &&
	    (relay->ending == EXITED || relay->ending == CANCELLED)) {
		bf_clear_journals(relay->runs);
		return relay->status;
	}
	if (relay->ending == LOST_SECOND)
		return conclude_for_second(relay, error);
	if (relay->machine.was_killed) {
		bf_clear_journals(relay->runs);
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "QEMU was killed from outside");
	}
	console = bf_console_text(relay->machine.console);
	if (relay->machine.nic.has_failed) {
		fputs(console, stderr);
		status = bf_fail(error, BF_EXIT_ENVIRONMENT, "the virtual NIC's process died");
	} else if (!relay->started) {
		fputs(console, stderr);
		status = bf_fail(error, BF_EXIT_ENVIRONMENT, "the guest %s while it booted",
				 causes[relay->ending]);
	} else if (relay->machine.place.number != 2) {
		bf_postmortem(relay->guest, causes[relay->ending], console, relay->runs);
	}
	free(console);
	return status;
}

static int run_guest(struct relay *relay, const struct bf_host_place *place, struct bf_error *error)
{
	int status = bf_machine_prepare(&relay->machine, relay->guest, place, error);

	relay->runs = bf_strdup("");
	if (!status) {
		catch_signals();
		status = run_accelerated(relay, error);
	}
	if (!status)
		status = conclude(relay, error);
	bf_machine_close(&relay->machine);
	free(relay->runs);
	return status;
}

static int run_second(const struct bf_guest *guest, const struct bf_host_place *place, void *folder,
		      struct bf_error *error)
{
	return run_guest(&(struct relay){ .guest = guest, .folder = folder }, place, error);
}

static int run_two(struct relay *relay, struct bf_error *error)
{
	struct bf_second_guest second;
	int status = bf_second_guest_start(&second, relay->guest, run_second, (void *)relay->folder,
					   error);

	relay->second = &second;
	status = status ?: run_guest(relay, &second.first_place, error);
	relay->second = NULL;
	bf_second_guest_stop(&second);
	return status;
}

int bf_guest_run(const struct bf_guest *guest, struct bf_error *error)
{
	char *folder = getcwd(NULL, 0);
	struct relay relay = { .guest = guest, .folder = folder };
	int status;

	if (!folder)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "the current folder: %s",
			       strerror(errno));
	if (!strcmp(folder, "/"))
		fputs("badflow: the current folder is /, which stays read-only\n", stderr);
	/* A standard stream that is closed would lend its number to one of our own files. */
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		if (fcntl(stream, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	if (bf_link_is_lossy(&guest->faults))
		setenv(BF_LOSSY_VARIABLE, "1", true);
	status = guest->hosts == 2 ? run_two(&relay, error)
				   : run_guest(&relay, &(struct bf_host_place){ 0 }, error);
	free(folder);
	return status;
}
