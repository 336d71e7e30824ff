#include "harness/peer/server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/backend/census.h"
#include "harness/host/far.h"
#include "harness/peer/admission.h"
#include "harness/peer/ends.h"
#include "harness/trace/access.h"
#include "harness/worker/deaths.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/vnic/control.h"

#define TICK_MILLISECONDS 100
#define ALIVE_TICKS 10
#define MOST_UNSENT (64 << 10)

/* One a process, as the handlers of its death take no context. */
static struct {
	struct bf_stream stream;
	pthread_mutex_t output;
	bool is_in_backend; /* so that the main thread adds nothing to the stream */
	struct bf_budgets budgets;
	struct bf_backend *backend;
	struct bf_admission *admission;
	struct bf_host *host;
	struct bf_wire_storage storage;
	struct bf_packed_request *requests; /* of the coming batch */
	size_t request_count, request_capacity;
	struct bf_incident death, undefined;
} server = { .output = PTHREAD_MUTEX_INITIALIZER };

/* The kernel frees all that the process holds, whatever state the libraries are in. */
static __attribute__((noreturn)) void hang_up(void)
{
	_exit(BF_EXIT_OK);
}

static void send_now(enum bf_frame_type type, const void *bytes, size_t count)
{
	pthread_mutex_lock(&server.output);
	if (bf_stream_send(&server.stream, type, bytes, count))
		hang_up();
	pthread_mutex_unlock(&server.output);
}

static void flush(void)
{
	pthread_mutex_lock(&server.output);
	if (bf_stream_flush(&server.stream))
		hang_up();
	pthread_mutex_unlock(&server.output);
}

static void note_backend(bool is_inside)
{
	pthread_mutex_lock(&server.output);
	server.is_in_backend = is_inside;
	pthread_mutex_unlock(&server.output);
}

/* Sends the replies to earlier calls, so that a crash or a hang is laid to the right one. */
static void flush_around_call(void)
{
	pthread_mutex_lock(&server.output);
	if (server.is_in_backend && bf_stream_flush(&server.stream))
		hang_up();
	pthread_mutex_unlock(&server.output);
}

static void *show_life(void *unused BF_UNUSED)
{
	struct pollfd input = { .fd = server.stream.in, .events = POLLRDHUP };

	for (unsigned tick = 1; poll(&input, 1, TICK_MILLISECONDS) <= 0; tick++) {
		flush_around_call();
		if (!(tick % ALIVE_TICKS))
			send_now(BF_FRAME_ALIVE, "", 0);
	}
	hang_up();
}

static void send_death(void)
{
	flush_around_call();
	send_now(BF_FRAME_DIED, &server.death, sizeof(server.death));
}

static json_t *failure(const struct bf_error *error)
{
	return json_pack("{so si}", "error", bf_json_text(error->message), "status", error->status);
}

static __attribute__((noreturn)) void give_up(const char *reason)
{
	struct bf_error error;

	bf_set_error(&error, BF_EXIT_ENVIRONMENT, "the peer refuses to go on: %s", reason);
	bf_stream_put_json(&server.stream, BF_FRAME_ANSWER, failure(&error));
	flush();
	_exit(error.status);
}

static json_t *describe(void)
{
	struct bf_backend_end end;

	bf_backend_describe_end(server.backend, &end);
	return json_pack("{so si sI sI}", "end", bf_end_to_json(&end), "process", getpid(),
			 "pin_budget", (json_int_t)server.budgets.pinned, "object_budget",
			 (json_int_t)server.budgets.objects);
}

static json_t *take_census(void)
{
	struct bf_census census;

	bf_take_census(&census);
	return json_pack("{sI sI sI}", "heap", (json_int_t)census.heap, "mappings",
			 (json_int_t)census.mappings, "descriptors",
			 (json_int_t)bf_count_entries("/proc/self/fd"));
}

static void lower(uint64_t *budget, uint64_t asked)
{
	*budget = BF_MIN(*budget ?: UINT64_MAX, asked);
}

static json_t *open_device(const json_t *question, struct bf_error *error)
{
	struct bf_backend_target target = {
		.device = bf_json_string(question, "device"),
		.port = bf_json_count(question, "port"),
		.gid_index = (int)json_integer_value(json_object_get(question, "gid_index")),
		.pkey_index = (int)json_integer_value(json_object_get(question, "pkey_index")),
		.exclusive = json_is_true(json_object_get(question, "exclusive")),
		.like_hardware = bf_json_count(question, "like_hardware"),
		.has_second_host = true,
	};

	lower(&server.budgets.pinned, bf_json_count(question, "pin_budget"));
	lower(&server.budgets.objects, bf_json_count(question, "object_budget"));
	if (bf_host_drop_capabilities(error))
		return NULL;
	server.backend = bf_backend_open(&target, error);
	if (!server.backend ||
	    bf_backend_check_memlock(server.backend, &server.budgets.pinned, error))
		return NULL;
	server.admission = bf_admission_new(server.budgets);
	return describe();
}

/* Returns NULL on failure. */
static json_t *answer(const json_t *question, struct bf_error *error)
{
	const char *task = bf_json_string(question, "do");
	struct bf_backend_end other;

	if (!strcmp(task, "open") && !server.backend && !server.host)
		return open_device(question, error);
	if (!server.backend)
		return bf_host_answer(&server.host, question, error);
	if (!server.admission || bf_admission_is_in_program(server.admission))
		give_up("a question has come at the wrong time");
	if (!strcmp(task, "meet")) {
		bf_end_from_json(json_object_get(question, "end"), &other);
		return bf_backend_meet(server.backend, &other, error) ? NULL : json_object();
	}
	if (!strcmp(task, "census"))
		return take_census();
	if (!strcmp(task, "reopen"))
		return bf_backend_reopen(server.backend, error) ? NULL : describe();
	if (strcmp(task, "gids") != 0)
		give_up("it does not know the question");
	if (bf_backend_choose_gids(server.backend, bf_json_count(question, "rank")))
		return describe();
	bf_set_error(error, BF_EXIT_ENVIRONMENT, "it has no further GID");
	return NULL;
}

static void take_question(struct bf_wire_input contents)
{
	json_t *question = bf_frame_object(contents);
	struct bf_error error = { 0 };

	if (!question)
		give_up("a question is malformed");
	bf_stream_put_json(&server.stream, BF_FRAME_ANSWER,
			   answer(question, &error) ?: failure(&error));
	json_decref(question);
}

static void put_result(void *context BF_UNUSED, struct bf_record *result)
{
	note_backend(false);
	bf_stream_put_record(&server.stream, BF_FRAME_RESULT, result);
	if (result->kind == BF_RECORD_PROGRESS)
		flush();
	note_backend(true);
}

static void keep_request(const struct bf_record *request)
{
	if (server.request_count == BF_MOST_REQUESTS)
		give_up("a batch is too long");
	server.requests = bf_reserve(server.requests, &server.request_capacity,
				     server.request_count + 1, sizeof(*server.requests));
	bf_request_pack(request, bf_alloc(bf_packed_size(request), 1),
			&server.requests[server.request_count++]);
}

/* A call that is refused ends its program. Anything else cannot be done without. */
static void carry_out(const struct bf_record *call, struct bf_record *reply)
{
	static const struct bf_backend_sink sink = { .take = put_result };
	static char text[200];
	const char *refusal =
		bf_admission_check(server.admission, call, server.requests, server.request_count);

	if (refusal && call->kind != BF_RECORD_CALL)
		give_up(refusal);
	if (refusal) {
		bf_record_init(reply, BF_RECORD_RETURN, call->op);
		snprintf(text, sizeof(text), "the peer refuses a call: %s", refusal);
		reply->text = text;
		SET(reply, RESULT, EPERM);
	} else {
		note_backend(true);
		bf_backend_call(server.backend, call, server.requests, &sink, reply);
		note_backend(false);
		bf_admission_note(server.admission, call, reply);
	}
	if (call->kind == BF_RECORD_BEGIN && GET(reply, ADDRESS) != GET(call, ADDRESS))
		give_up("it cannot put the buffers at the addresses that they have on the first "
			"host");
	while (server.request_count)
		free(server.requests[--server.request_count].fields);
}

/* A stopped process cannot look at its input, so another wakes it now and then. */
static void stop_until_needed(void)
{
	struct pollfd input = { .fd = server.stream.in, .events = POLLIN };
	char *const waker[] = { "sh", "-c", "while kill -CONT $PPID; do sleep 0.05; done", NULL };
	pid_t process;

	if (posix_spawnp(&process, *waker, NULL, NULL, waker, environ))
		give_up("it cannot run sh");
	flush();
	while (!poll(&input, 1, 0))
		raise(SIGSTOP);
	kill(process, SIGKILL);
	waitpid(process, NULL, 0);
}

static void signal_self(const struct bf_record *call)
{
	bool kills = GET(call, PEER_SIGNAL) == SIGKILL;
	struct bf_record reply;

	bf_record_init(&reply, BF_RECORD_RETURN, call->op);
	SET(&reply, RESULT, 0);
	SET(&reply, RETURNED, 0);
	if (!kills && bf_vnic_attached())
		reply.text = "a virtual NIC would stop with its process";
	if (!kills && bf_backend_has_events(server.backend))
		bf_stream_put_empty(&server.stream, BF_FRAME_EVENTS);
	bf_stream_put_record(&server.stream, BF_FRAME_REPLY, &reply);
	if (kills) {
		flush();
		raise(SIGKILL);
	} else if (!reply.text) {
		stop_until_needed();
	}
}

static void take_record(enum bf_frame_type type, struct bf_wire_input contents)
{
	struct bf_record record, reply;

	if (!server.admission)
		give_up("no device is open");
	if (!bf_wire_take_record(contents, &server.storage, &record))
		give_up("a record is malformed");
	if (record.kind == BF_RECORD_REQUEST) {
		keep_request(&record);
		return;
	}
	if (record.kind == BF_RECORD_CALL && record.op == BF_OP_SIGNAL_PEER) {
		signal_self(&record);
		return;
	}
	carry_out(&record, &reply);
	if (type == BF_FRAME_TOLD)
		return;
	if (server.undefined.happened) {
		flush();
		send_now(BF_FRAME_UNDEFINED, &server.undefined, sizeof(server.undefined));
	}
	server.undefined.happened = false;
	if (!bf_stream_has_input(&server.stream) && bf_backend_has_events(server.backend))
		bf_stream_put_empty(&server.stream, BF_FRAME_EVENTS);
	bf_stream_put_record(&server.stream, BF_FRAME_REPLY, &reply);
}

/* What a library prints must not get into the protocol. */
static void take_streams(void)
{
	char greeting[BF_GREETING_SIZE];

	server.stream.out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	setvbuf(stdout, NULL, _IONBF, 0);
	signal(SIGPIPE, SIG_IGN);
	bf_peer_greeting(greeting);
	dprintf(server.stream.out, "%s\n", greeting);
}

void bf_peer_serve(struct bf_budgets budgets)
{
	static const struct bf_breadcrumb nowhere;
	static const struct bf_death_watch watch = { &nowhere, &server.death, &server.undefined,
						     .last_words = send_death };
	struct bf_wire_input contents;
	enum bf_frame_type type;
	pthread_t thread;
	int cause;

	server.budgets = budgets;
	take_streams();
	bf_catch_deaths(&watch);
	if (pthread_create(&thread, NULL, show_life, NULL))
		give_up("it cannot start a thread");
	while (!(cause = bf_stream_take(&server.stream, &type, &contents))) {
		if (type == BF_FRAME_QUESTION)
			take_question(contents);
		else if (type == BF_FRAME_CALL || type == BF_FRAME_TOLD)
			take_record(type, contents);
		else
			give_up("a frame is of the wrong type");
		if (!bf_stream_has_input(&server.stream) ||
		    server.stream.unsent.count > MOST_UNSENT)
			flush();
	}
	if (cause == EPROTO)
		give_up("its input is not of the protocol, or a frame is too long");
	hang_up();
}
