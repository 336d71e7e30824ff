#include "harness/peer/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "harness/trace/access.h"
#include "harness/worker/deaths.h"

static __attribute__((noreturn)) void end_process(const struct bf_router *router)
{
	bf_end_for_lost_peer(&router->connection.loss);
}

json_t *peer_ask(struct bf_router *router, json_t *question, struct bf_error *error)
{
	json_t *answer = bf_connection_ask(&router->connection, question, error);

	if (router->connection.loss.status)
		end_process(router);
	return answer;
}

void peer_tell(struct bf_router *router, const struct bf_record *record)
{
	bf_stream_put_record(&router->connection.stream, BF_FRAME_TOLD, record);
	router->has_told = true;
}

void peer_start_call(struct bf_router *router, const struct bf_record *call)
{
	if (router->calls_ahead)
		router->calls_ahead--;
	else
		bf_stream_put_record(&router->connection.stream, BF_FRAME_CALL, call);
	if (bf_connection_flush(&router->connection))
		end_process(router);
	router->has_told = false;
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

void peer_finish_call(struct bf_router *router, const struct bf_record *call,
		      const struct bf_backend_sink *sink, struct bf_record *reply)
{
	struct bf_wire_storage *kept =
		call->kind == BF_RECORD_CALL ? &router->returned : &router->shown;
	struct bf_wire_input contents;
	enum bf_frame_type type;
	struct bf_record result;

	*router->is_awaited = router->has_no_events = true;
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
		else if (type == BF_FRAME_EVENTS)
			router->has_no_events = false;
		else if ((type == BF_FRAME_DIED || type == BF_FRAME_UNDEFINED) &&
			 contents.end - contents.next == sizeof(struct bf_incident))
			take_incident(router, contents, type == BF_FRAME_DIED);
		else
			bf_connection_reject(&router->connection, type, contents);
	}
	end_process(router);
}

void peer_await_end(struct bf_router *router)
{
	if (bf_connection_await_end(&router->connection))
		end_process(router);
}
