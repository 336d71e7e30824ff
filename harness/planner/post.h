/* Work requests: post.c completes each one, and batch.c gathers them and posts them in one call. */
#ifndef BF_HARNESS_PLANNER_POST_H
#define BF_HARNESS_PLANNER_POST_H

#include "harness/planner/requests.h"

/* A request that waits for the end of its batch. */
struct pending {
	const struct bf_statement *statement;
	struct request *request;
	enum bf_api plainest_api;
	struct object *changed; /* a window or mkey, and what it was, in case the post is refused */
	struct region *before;
};

struct batch {
	const struct bf_statement *statement; /* NULL unless one is open */
	struct object *target;
	enum bf_api api;
	enum bf_finish finish;
	bool receives;
	struct pending *requests;
	struct bf_packed_request *packed; /* their records */
	size_t count, capacity, packed_capacity;
};

plan_handler plan_request, plan_cancel, plan_open_batch;
/* Outside a batch, this posts the request. */
int plan_add_to_batch(struct bf_planner *p, struct pending *pending,
		      const struct bf_record *request);
/* A lone send must be unpacked in `request`. Others are unpacked there. */
void plan_record_requests(struct bf_planner *p, struct bf_record *request);
int plan_post_batch(struct bf_planner *p);

#endif
