/* Feeds a backend from text, with no planner. */
#include <stdlib.h>

#include "harness/backend/backend.h"
#include "harness/trace/access.h"
#include "harness/trace/text.h"

struct replay {
	struct bf_backend *backend;
	const struct bf_backend_sink *sink;
	struct bf_packed_request *requests; /* of the coming batch */
	size_t count, capacity;
	bool is_misplaced; /* the plan's memory could not be mapped where it was */
};

static void drop_requests(struct replay *replay)
{
	while (replay->count)
		free(replay->requests[--replay->count].fields);
}

static void take_record(void *context, const struct bf_record *record)
{
	struct replay *replay = context;
	struct bf_record reply;

	if (replay->is_misplaced)
		return;
	if (record->kind == BF_RECORD_REQUEST) {
		replay->requests = bf_reserve(replay->requests, &replay->capacity,
					      replay->count + 1, sizeof(*replay->requests));
		bf_request_pack(record, bf_alloc(bf_packed_size(record), 1),
				&replay->requests[replay->count++]);
		return;
	}
	bf_backend_call(replay->backend, record, replay->requests, replay->sink, &reply);
	drop_requests(replay);
	if (record->kind == BF_RECORD_BEGIN || record->kind == BF_RECORD_MAP)
		replay->is_misplaced =
			GET(record, ADDRESS) && GET(&reply, ADDRESS) != GET(record, ADDRESS);
	replay->sink->take(replay->sink->context, &reply);
}

int bf_backend_replay(struct bf_backend *b, FILE *plan, const char *path,
		      const struct bf_backend_sink *sink, struct bf_error *error)
{
	struct replay replay = { .backend = b, .sink = sink };
	struct bf_trace_sink reader = { take_record, &replay };
	struct bf_device device;
	int result = bf_trace_read(plan, path, &device, &reader, error);

	drop_requests(&replay);
	free(replay.requests);
	if (!result && replay.is_misplaced)
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "%s: the addresses of its buffers are in use", path);
	return result;
}
