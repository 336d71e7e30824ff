/* The watchers of a second host: a peer of their own runs them, and answers questions in JSON. */
#ifndef BF_HARNESS_HOST_FAR_H
#define BF_HARNESS_HOST_FAR_H

#include "harness/host/host.h"

/* In the peer. The first question opens `host`. Returns NULL on failure. */
json_t *bf_host_answer(struct bf_host **host, const json_t *question, struct bf_error *error);

/* On the first host. */
struct bf_far_host {
	struct bf_connection connection;
	json_t *opening; /* the first answer, with "facts" and "unwatched"; NULL if it failed */
	struct bf_error failure;
	bool has_fresh_log; /* from the last answer */
};

struct bf_far_host *bf_far_host_open(const struct bf_host_target *target);
void bf_far_host_close(struct bf_far_host *far);
/* Takes the question. Returns the answer, or NULL once anything has failed. */
json_t *bf_far_host_ask(struct bf_far_host *far, json_t *question);
/* The same in two steps, for a question whose answer has events, which the second appends. */
void bf_far_host_start_check(struct bf_far_host *far, json_t *question);
void bf_far_host_finish_check(struct bf_far_host *far, struct bf_host_events *events);
void bf_far_host_add_counters(struct bf_far_host *far, json_t *devices);
/* With `qps`, which follow a program, the answer also has the kernel's log. */
json_t *bf_far_objects_question(pid_t process, const struct bf_qp_numbers *qps);

#endif
