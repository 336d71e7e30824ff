/* Follows each work request from its post to its completions. */
#ifndef BF_HARNESS_PLANNER_REQUESTS_H
#define BF_HARNESS_PLANNER_REQUESTS_H

#include "harness/planner/objects.h"
#include "harness/trace/packed.h"

#define GRH_BYTES 40

struct request {
	struct request *previous; /* of the same name, in an earlier round */
	struct object *queue, *destination, *ah;
	struct object *window; /* of a bind */
	struct contents *contents;
	uint64_t grh_at;      /* as its record has it, or 0 */
	uint32_t rkey_before; /* of that window */
	uint32_t position;    /* its queue's `posted`, with it counted */
	int result;
	bool is_receive, signalled;
	bool is_listed; /* a tagged buffer that has not been removed, or seen to end */
	uint32_t tag_handle;
	uint32_t completions;
	struct bf_packed_request *completion; /* the last, if the program reads any */
};

struct requests {
	struct request *table; /* by wr_id */
	size_t count;
	uint64_t completions;
	uint64_t moved; /* bytes */
	bool keeps_completions;
};

uint64_t plan_wr_id(const struct bf_planner *p, const struct request *request);
/* That of the call's `wr_id`. */
struct request *plan_named_request(struct bf_planner *p, const struct bf_record *call);
void plan_accept_request(struct request *request);
void plan_note_completion(struct bf_planner *p, const struct bf_record *completion);
bool plan_request_field(const struct request *request, enum bf_field field, uint64_t *value);

#endif
