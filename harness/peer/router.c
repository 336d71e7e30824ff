#include "harness/peer/router.h"

#include <stdlib.h>
#include <string.h>

#include "harness/peer/ends.h"
#include "harness/trace/access.h"
#include "harness/trace/pattern.h"
#include "harness/worker/deaths.h"
#include "src/util/json.h"

/* Addresses that are free on both hosts: above a sanitizer's shadow, and far below all else. */
#define WINDOW_START 0x300000000000ULL
#define WINDOW_BYTES BF_BIT(44)
#define WINDOW_STEP BF_BIT(21)
#define BOTH_SIDES (BF_BIT(BF_SIDES) - 1)

struct bf_router {
	struct bf_backend *near;
	struct bf_connection connection;
	struct bf_backend_end far;
	struct bf_budgets budgets;
	unsigned far_sides; /* a bit for each */
	uint64_t buffers;
	bool is_ahead; /* it has told the peer things that may not have happened yet */
	bool *is_awaited;
	bool is_far[BF_MAX_OBJECTS + 1];
	enum bf_kind kinds[BF_MAX_OBJECTS + 1];
	struct bf_wire_storage results, returned, shown;
	char complaint[200]; /* the text of a RETURN, which has to outlast its program */
};

/* The routers of a process's threads share the window. What a program maps is soon free again. */
static uint64_t take_addresses(uint64_t length, uint64_t start, uint64_t *taken)
{
	uint64_t room = (length / WINDOW_STEP + 1) * WINDOW_STEP;

	return start + __atomic_fetch_add(taken, room, __ATOMIC_RELAXED) % WINDOW_BYTES;
}

static __attribute__((noreturn)) void end_process(const struct bf_router *router)
{
	bf_end_for_lost_peer(&router->connection.loss);
}

/* Fails only with the peer's own error. */
static json_t *ask(struct bf_router *router, json_t *question, struct bf_error *error)
{
	json_t *answer = bf_connection_ask(&router->connection, question, error);

	if (router->connection.loss.status)
		end_process(router);
	return answer;
}

/* Takes the answer, which has the far end as it is now. */
static int meet(struct bf_router *router, json_t *answer, struct bf_error *error)
{
	struct bf_backend_end near;

	if (!answer)
		return -1;
	bf_end_from_json(json_object_get(answer, "end"), &router->far);
	router->far.process = bf_json_count(answer, "process");
	router->budgets = (struct bf_budgets){ bf_json_count(answer, "pin_budget"),
					       bf_json_count(answer, "object_budget") };
	json_decref(answer);
	bf_backend_describe_end(router->near, &near);
	if (bf_backend_meet(router->near, &router->far, error))
		return -1;
	answer = ask(router, json_pack("{ss so}", "do", "meet", "end", bf_end_to_json(&near)),
		     error);
	json_decref(answer);
	return answer ? 0 : -1;
}

struct bf_router *bf_router_open(const struct bf_router_target *target, struct bf_backend *near,
				 struct bf_error *error)
{
	static uint64_t taken;
	const struct bf_backend_target *far = &target->far;
	struct bf_router *router = bf_alloc(1, sizeof(*router));
	json_t *question = json_pack(
		"{ss so si si si sb sI sI sI}", "do", "open", "device", bf_json_text(far->device),
		"port", far->port, "gid_index", far->gid_index, "pkey_index", far->pkey_index,
		"exclusive", far->exclusive, "like_hardware", (json_int_t)far->like_hardware,
		"pin_budget", (json_int_t)BF_MIN(target->budgets.pinned, INT64_MAX),
		"object_budget", (json_int_t)target->budgets.objects);

	router->near = near;
	router->buffers = take_addresses(BF_BUFFER_BYTES, WINDOW_START - WINDOW_BYTES / 2, &taken);
	bf_router_place(router, BF_PLACE_ACROSS);
	bf_connection_open(&router->connection, &target->host, target->timeout_scale);
	if (!meet(router, ask(router, question, error), error))
		return router;
	bf_router_close(router);
	return NULL;
}

void bf_router_close(struct bf_router *router)
{
	if (!router)
		return;
	bf_connection_close(&router->connection);
	bf_wire_storage_free(&router->results);
	bf_wire_storage_free(&router->returned);
	bf_wire_storage_free(&router->shown);
	free(router);
}

const struct bf_backend_end *bf_router_far_end(const struct bf_router *router)
{
	return &router->far;
}

struct bf_budgets bf_router_budgets(const struct bf_router *router)
{
	return router->budgets;
}

int bf_router_reopen(struct bf_router *router, struct bf_error *error)
{
	return meet(router, ask(router, json_pack("{ss}", "do", "reopen"), error), error);
}

bool bf_router_choose_gids(struct bf_router *router, unsigned rank)
{
	struct bf_error error;

	return !meet(router, ask(router, json_pack("{ss si}", "do", "gids", "rank", rank), &error),
		     &error);
}

void bf_router_place(struct bf_router *router, enum bf_placement placement)
{
	static const unsigned sides[] = {
		[BF_PLACE_ACROSS] = BF_BIT(BF_SIDE_PEER),
		[BF_PLACE_MIRRORED] = BF_BIT(BF_SIDE_LOCAL),
		[BF_PLACE_FAR] = BOTH_SIDES,
	};

	router->far_sides = sides[placement];
}

unsigned bf_router_far_sides(const struct bf_router *router)
{
	return router->far_sides;
}

/* A bit for each host that has one of the record's operands: 1 for this one, and 2 for the other.
 */
static unsigned hosts_of(const struct bf_router *router, const struct bf_record *record)
{
	unsigned hosts = 0;

	for (enum bf_field field = 0; (field = bf_next_operand(record, field));)
		hosts |= BF_BIT(router->is_far[record->values[field]]);
	return hosts;
}

bool bf_router_makes_call(const struct bf_router *router, const struct bf_record *call)
{
	unsigned hosts = hosts_of(router, call);

	return hosts ? hosts & BF_BIT(true) : router->far_sides & BF_BIT(GET(call, SIDE));
}

bool bf_router_is_split(const struct bf_router *router, const struct bf_record *record)
{
	return hosts_of(router, record) == (BF_BIT(false) | BF_BIT(true));
}

static void tell(struct bf_router *router, const struct bf_record *record)
{
	bf_stream_put_record(&router->connection.stream, BF_FRAME_TOLD, record);
	router->is_ahead = true;
}

static void start_call(struct bf_router *router, const struct bf_record *call)
{
	bf_stream_put_record(&router->connection.stream, BF_FRAME_CALL, call);
	if (bf_connection_flush(&router->connection))
		end_process(router);
	router->is_ahead = false;
}

static bool is_far(const struct bf_router *router, uint64_t id, unsigned kinds)
{
	return id <= BF_MAX_OBJECTS && router->is_far[id] && (router->kinds[id] & kinds);
}

/* The planner and the judge follow the ids that a backend reports. */
static bool is_plausible(const struct bf_router *router, const struct bf_record *result)
{
	if (result->kind == BF_RECORD_COMPLETION)
		return is_far(router, GET(result, CQ), BF_KIND_CQ);
	if (result->kind == BF_RECORD_EVENT)
		return !HAS(result, TARGET) || is_far(router, GET(result, TARGET), UINT32_MAX);
	return result->kind == BF_RECORD_PROGRESS || result->kind == BF_RECORD_CONFLICT;
}

static bool answers(const struct bf_router *router, const struct bf_record *reply,
		    const struct bf_record *call)
{
	if (call->kind == BF_RECORD_CALL)
		return reply->kind == BF_RECORD_RETURN && reply->op == call->op &&
		       (call->op != BF_OP_GET_CQ_EVENT || !HAS(reply, CQ) ||
			is_far(router, GET(reply, CQ), BF_KIND_CQ));
	if (call->kind == BF_RECORD_READ)
		return reply->kind == BF_RECORD_MEMORY && reply->byte_count == GET(call, LEN);
	return reply->kind == (call->kind == BF_RECORD_FINISH ? BF_RECORD_CENSUS : call->kind);
}

static void take_incident(struct bf_router *router, struct bf_wire_input contents, bool is_death)
{
	struct bf_incident incident;

	memcpy(&incident, contents.next, sizeof(incident));
	if (is_death) {
		char *output = bf_connection_last_output(&router->connection);

		fputs(output, stderr);
		free(output);
	}
	bf_take_far_incident(&incident, is_death);
}

static void finish_call(struct bf_router *router, const struct bf_record *call,
			const struct bf_backend_sink *sink, struct bf_record *reply)
{
	struct bf_wire_storage *kept =
		call->kind == BF_RECORD_CALL ? &router->returned : &router->shown;
	struct bf_wire_input contents;
	enum bf_frame_type type;
	struct bf_record result;

	*router->is_awaited = true;
	while (!bf_connection_take(&router->connection, &type, &contents)) {
		if (type == BF_FRAME_REPLY && bf_wire_take_record(contents, kept, reply) &&
		    answers(router, reply, call)) {
			*router->is_awaited = false;
			return;
		}
		if (type == BF_FRAME_RESULT &&
		    bf_wire_take_record(contents, &router->results, &result) &&
		    is_plausible(router, &result))
			sink->take(sink->context, &result);
		else if ((type == BF_FRAME_DIED || type == BF_FRAME_UNDEFINED) &&
			 contents.end - contents.next == sizeof(struct bf_incident))
			take_incident(router, contents, type == BF_FRAME_DIED);
		else
			bf_connection_reject(&router->connection, type, contents);
	}
	end_process(router);
}

static void call_far(struct bf_router *router, const struct bf_record *call,
		     const struct bf_backend_sink *sink, struct bf_record *reply)
{
	start_call(router, call);
	finish_call(router, call, sink, reply);
}

/* The two work at once. The peer's results come second, and its reply is `other`. */
static void call_both(struct bf_router *router, const struct bf_record *call,
		      const struct bf_backend_sink *sink, struct bf_record *reply,
		      struct bf_record *other)
{
	start_call(router, call);
	bf_backend_call(router->near, call, NULL, sink, reply);
	finish_call(router, call, sink, other);
}

/* A near call may send traffic to memory that the peer has only been told to fill. */
static void catch_up(struct bf_router *router, const struct bf_backend_sink *sink)
{
	struct bf_record nothing, reply;

	bf_record_init(&nothing, BF_RECORD_YIELD, 0);
	if (router->is_ahead)
		call_far(router, &nothing, sink, &reply);
}

/* The calls of free threads overlap only on this host. A poll session keeps its turn. */
static void await_other_threads(struct bf_router *router, const struct bf_record *call,
				const struct bf_backend_sink *sink)
{
	struct bf_record yield, reply;

	bf_record_init(&yield, BF_RECORD_YIELD, 0);
	SET(&yield, IDLE, true);
	if (call->op != BF_OP_NEXT_POLL && call->op != BF_OP_END_POLL)
		bf_backend_call(router->near, &yield, NULL, sink, &reply);
}

/* Each backend plays its own QP's part in the handshake, and knows the other's by the cookie. */
static void connect_across(struct bf_router *router, const struct bf_record *call,
			   const struct bf_backend_sink *sink, struct bf_record *reply)
{
	struct bf_record halves = *call, other;

	SET(&halves, WR_ID, bf_now() ^ router->far.process);
	call_both(router, &halves, sink, reply, &other);
	if (!GET(reply, RESULT) && !GET(&other, RESULT))
		return;
	SET(reply, COUNT,
	    GET(reply, COUNT) + !GET(reply, RESULT) + GET(&other, COUNT) + !GET(&other, RESULT));
	if (GET(reply, RESULT))
		return;
	SET(reply, RESULT, GET(&other, RESULT));
	SET(reply, RETURNED, GET(&other, RETURNED));
}

static void make_call(struct bf_router *router, const struct bf_record *call,
		      const struct bf_packed_request *requests, const struct bf_backend_sink *sink,
		      struct bf_record *reply)
{
	bool goes_far = bf_router_makes_call(router, call);
	bool is_across = call->op == BF_OP_CONNECT && router->is_far[GET(call, PEER)] != goes_far;
	struct bf_record request;

	if (HAS(call, ID)) {
		router->is_far[GET(call, ID)] = goes_far;
		router->kinds[GET(call, ID)] = bf_operations[call->op].result;
	}
	if (!goes_far && !is_across) {
		catch_up(router, sink);
		bf_backend_call(router->near, call, requests, sink, reply);
		return;
	}
	await_other_threads(router, call, sink);
	for (size_t i = 0; requests && i < GET(call, COUNT); i++) {
		bf_request_unpack(&requests[i], &request);
		tell(router, &request);
	}
	if (is_across)
		connect_across(router, call, sink, reply);
	else
		call_far(router, call, sink, reply);
	if (!reply->text)
		return;
	snprintf(router->complaint, sizeof(router->complaint), "%s", reply->text);
	reply->text = router->complaint;
}

static void begin(struct bf_router *router, const struct bf_backend_sink *sink,
		  struct bf_record *reply)
{
	struct bf_record control;

	bf_record_init(&control, BF_RECORD_BEGIN, 0);
	SET(&control, ADDRESS, router->buffers);
	SET(&control, MASK, router->far_sides);
	bf_backend_call(router->near, &control, NULL, sink, reply);
	SET(&control, ADDRESS, GET(reply, ADDRESS));
	SET(&control, MASK, BOTH_SIDES & ~router->far_sides);
	tell(router, &control);
}

static void finish(struct bf_router *router, const struct bf_record *control,
		   const struct bf_backend_sink *sink, struct bf_record *census)
{
	static const enum bf_field gauges[] = { BF_F_HEAP, BF_F_MAPPINGS, BF_F_DESCRIPTORS,
						BF_F_PINNED, BF_F_FORK_RANGES };
	struct bf_record other;

	call_both(router, control, sink, census, &other);
	for (size_t i = 0; i < BF_COUNT(gauges); i++)
		if (bf_has(&other, gauges[i]))
			bf_set(census, gauges[i],
			       bf_get(census, gauges[i]) + other.values[gauges[i]]);
}

static void map(struct bf_router *router, const struct bf_record *control,
		const struct bf_backend_sink *sink, struct bf_record *reply)
{
	static uint64_t taken;
	struct bf_record placed = *control, other;

	SET(&placed, ADDRESS, take_addresses(GET(control, LEN), WINDOW_START, &taken));
	call_both(router, &placed, sink, reply, &other);
	if (!HAS(&other, ADDRESS))
		UNSET(reply, ADDRESS);
}

/* The reply says what the peer is going to write. */
static void write_far(struct bf_router *router, const struct bf_record *control,
		      struct bf_record *reply)
{
	struct bf_buffer *bytes = &router->shown.bytes;

	tell(router, control);
	bf_record_init(reply, BF_RECORD_WRITE, 0);
	SET(reply, ADDRESS, GET(control, ADDRESS));
	SET(reply, SIDE, GET(control, SIDE));
	reply->bytes = control->bytes;
	reply->byte_count = control->byte_count;
	if (control->kind == BF_RECORD_WRITE)
		return;
	bytes->count = 0;
	bf_pattern_fill(bf_buffer_grow(bytes, GET(control, LEN)), GET(control, LEN),
			GET(control, OFFSET));
	reply->bytes = bytes->bytes;
	reply->byte_count = bytes->count;
}

void bf_router_call(struct bf_router *router, const struct bf_record *call,
		    const struct bf_packed_request *requests, const struct bf_backend_sink *sink,
		    struct bf_record *reply, bool *is_awaited)
{
	enum bf_record_kind kind = call->kind;
	struct bf_record other;

	router->is_awaited = is_awaited;
	if (kind == BF_RECORD_CALL && call->op != BF_OP_GET_ASYNC_EVENTS) {
		make_call(router, call, requests, sink, reply);
	} else if (kind == BF_RECORD_CALL || kind == BF_RECORD_GET_EVENTS) {
		await_other_threads(router, call, sink);
		call_both(router, call, sink, reply, &other);
		SET(reply, COUNT, GET(reply, COUNT) + GET(&other, COUNT));
	} else if (kind == BF_RECORD_BEGIN) {
		begin(router, sink, reply);
	} else if (kind == BF_RECORD_FINISH) {
		finish(router, call, sink, reply);
	} else if (kind == BF_RECORD_MAP) {
		map(router, call, sink, reply);
	} else if ((kind == BF_RECORD_PATTERN || kind == BF_RECORD_WRITE) &&
		   bf_router_makes_call(router, call)) {
		write_far(router, call, reply);
	} else if ((kind == BF_RECORD_READ || kind == BF_RECORD_PEEK) &&
		   bf_router_makes_call(router, call)) {
		call_far(router, call, sink, reply);
	} else {
		bf_backend_call(router->near, call, NULL, sink, reply);
	}
}
