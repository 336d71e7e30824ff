/* Decides which host carries out a record, and joins the replies where both do. */
#include <signal.h>

#include "harness/peer/exchange.h"
#include "harness/trace/access.h"
#include "harness/trace/failures.h"
#include "harness/trace/pattern.h"

#define BOTH_SIDES (BF_BIT(BF_SIDES) - 1)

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

bool bf_router_has_object(const struct bf_router *router, uint64_t id)
{
	return router->is_far[id] && !router->is_gone;
}

bool bf_router_is_split(const struct bf_router *router, const struct bf_record *record)
{
	return hosts_of(router, record) == (BF_BIT(false) | BF_BIT(true));
}

static void call_far(struct bf_router *router, const struct bf_record *call,
		     const struct bf_backend_sink *sink, struct bf_record *reply)
{
	peer_start_call(router, call);
	peer_finish_call(router, call, sink, reply);
}

/* The two work at once. The peer's results come second, and its reply is `other`. */
static void call_both(struct bf_router *router, const struct bf_record *call,
		      const struct bf_backend_sink *sink, struct bf_record *reply,
		      struct bf_record *other)
{
	peer_start_call(router, call);
	bf_backend_call(router->near, call, NULL, sink, reply);
	peer_finish_call(router, call, sink, other);
}

/* A near call may send traffic to memory that the peer has only been told to fill. */
static void catch_up(struct bf_router *router, const struct bf_record *call,
		     const struct bf_backend_sink *sink)
{
	struct bf_record nothing, reply;

	bf_record_init(&nothing, BF_RECORD_YIELD, 0);
	if (router->has_told && !HAS(call, ID) &&
	    !bf_op_is(call->op, BF_TRAIT_POLL | BF_TRAIT_QUERY))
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

/* Each host counts towards a failure that `choose` has asked for, and the first has it. */
static void end_failures(struct bf_router *router, bool is_far, const struct bf_backend_sink *sink)
{
	struct bf_record choose, reply;

	bf_end_failures(&choose);
	if (is_far)
		peer_tell(router, &choose);
	else
		bf_backend_call(router->near, &choose, NULL, sink, &reply);
}

static void make_call(struct bf_router *router, const struct bf_record *call,
		      const struct bf_packed_request *requests, const struct bf_backend_sink *sink,
		      struct bf_record *reply)
{
	bool goes_far = bf_router_makes_call(router, call);
	bool is_across = call->op == BF_OP_CONNECT && router->is_far[GET(call, PEER)] != goes_far;
	struct bf_record request;

	if (!goes_far && !is_across) {
		catch_up(router, call, sink);
		bf_backend_call(router->near, call, requests, sink, reply);
		if (HAS(reply, INJECTED))
			end_failures(router, true, sink);
		return;
	}
	await_other_threads(router, call, sink);
	for (size_t i = 0; requests && i < GET(call, COUNT); i++) {
		bf_request_unpack(&requests[i], &request);
		peer_tell(router, &request);
	}
	if (is_across)
		connect_across(router, call, sink, reply);
	else
		call_far(router, call, sink, reply);
	if (HAS(reply, INJECTED))
		end_failures(router, false, sink);
	router->is_gone = call->op == BF_OP_SIGNAL_PEER && GET(call, PEER_SIGNAL) == SIGKILL;
	if (router->is_gone)
		peer_await_end(router);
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
	peer_tell(router, &control);
}

static void finish(struct bf_router *router, const struct bf_record *control,
		   const struct bf_backend_sink *sink, struct bf_record *census)
{
	static const enum bf_field gauges[] = { BF_F_HEAP,    BF_F_MAPPINGS, BF_F_DESCRIPTORS,
						BF_F_OBJECTS, BF_F_PINNED,   BF_F_FORK_RANGES };
	struct bf_record other;

	call_both(router, control, sink, census, &other);
	router->has_no_events = false;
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

	SET(&placed, ADDRESS, peer_take_addresses(GET(control, LEN), WINDOW_START, &taken));
	call_both(router, &placed, sink, reply, &other);
	if (!HAS(&other, ADDRESS))
		UNSET(reply, ADDRESS);
}

/* The reply says what the peer is going to write. */
static void write_far(struct bf_router *router, const struct bf_record *control,
		      struct bf_record *reply)
{
	struct bf_buffer *bytes = &router->shown.bytes;

	peer_tell(router, control);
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

bool bf_router_send_ahead(struct bf_router *router, const struct bf_record *call)
{
	if (router->is_gone || router->calls_ahead == BF_MOST_AHEAD)
		return false;
	bf_stream_put_record(&router->connection.stream, BF_FRAME_CALL, call);
	router->calls_ahead++;
	router->has_told = false;
	return true;
}

static void get_events(struct bf_router *router, const struct bf_record *call,
		       const struct bf_backend_sink *sink, struct bf_record *reply)
{
	struct bf_record other;

	await_other_threads(router, call, sink);
	if (router->has_no_events && !router->calls_ahead && call->kind == BF_RECORD_GET_EVENTS) {
		bf_backend_call(router->near, call, NULL, sink, reply);
	} else {
		call_both(router, call, sink, reply, &other);
		SET(reply, COUNT, GET(reply, COUNT) + GET(&other, COUNT));
	}
	router->has_no_events = false;
}

/* The planner goes on to destroy its objects, which the kernel has done. */
static void call_without_peer(struct bf_router *router, const struct bf_record *call,
			      const struct bf_packed_request *requests,
			      const struct bf_backend_sink *sink, struct bf_record *reply)
{
	if (call->kind != BF_RECORD_CALL || !bf_router_makes_call(router, call)) {
		bf_backend_call(router->near, call, requests, sink, reply);
		return;
	}
	bf_record_init(reply, BF_RECORD_RETURN, call->op);
	SET(reply, RESULT, 0);
	SET(reply, RETURNED, 0);
	if (call->op != BF_OP_DESTROY && call->op != BF_OP_UNIMPORT &&
	    call->op != BF_OP_ACK_CQ_EVENTS && call->op != BF_OP_DETACH_MCAST)
		reply->text = "the peer has been killed";
}

void bf_router_call(struct bf_router *router, const struct bf_record *call,
		    const struct bf_packed_request *requests, const struct bf_backend_sink *sink,
		    struct bf_record *reply, bool *is_awaited)
{
	enum bf_record_kind kind = call->kind;

	router->is_awaited = is_awaited;
	if (kind == BF_RECORD_CALL && HAS(call, ID)) {
		router->is_far[GET(call, ID)] = bf_router_makes_call(router, call);
		router->kinds[GET(call, ID)] = bf_operations[call->op].result;
	}
	if (router->is_gone) {
		call_without_peer(router, call, requests, sink, reply);
	} else if (kind == BF_RECORD_GET_EVENTS || call->op == BF_OP_GET_ASYNC_EVENTS) {
		get_events(router, call, sink, reply);
	} else if (call->op == BF_OP_CHOOSE) {
		peer_tell(router, call);
		bf_backend_call(router->near, call, NULL, sink, reply);
	} else if (kind == BF_RECORD_CALL) {
		make_call(router, call, requests, sink, reply);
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
