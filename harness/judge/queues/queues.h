/*
 * The layer of queues: requests, QPs, SRQs and CQs, with the outcomes that are predicted for each
 * request and the completions that are therefore owed. Only this layer writes to struct request and
 * struct qp, apart from the members that lower layers declare.
 */
#ifndef BF_HARNESS_JUDGE_QUEUES_QUEUES_H
#define BF_HARNESS_JUDGE_QUEUES_QUEUES_H

#include "harness/judge/memory/memory.h"
#include "harness/trace/address.h"

/* Completions that have not been polled. */
struct owed {
	uint32_t certain, possible, slow;
	bool solicits; /* surely, so it wakes a CQ that waits for solicited completions */
};

struct request_list {
	struct request *first, *last;
	uint32_t count;
};

struct queues {
	struct base *base;
	struct objects *objects;
	struct memory *memory;
	struct map by_wr_id, by_number;
	struct map list_entries;		  /* of tag matching, by wr_id */
	VECTOR(struct receive_queue *) receiving; /* that have had arrivals of late */

	struct cq *cqs;
	struct qp *qps;
	struct tag_list *tag_lists;
	unsigned expected_matches;
	struct request *last_request;
	struct usage groups[BF_GROUPS]; /* the sends to each multicast group */
	struct owed owed;
	unsigned accessing; /* sends that may still touch memory */
	unsigned arrivals, notifications_due, overrun_cqs;
	unsigned requests, inexact_requests;
	uint64_t inexact_lines;
	bool changes_keys; /* some request binds, invalidates or configures one */
	bool may_stray;	   /* bytes that nobody was to write may change */
};

void bfj_queues_reset(struct queues *queues);
void bfj_queues_free(struct queues *queues);

/* After a violation: gives up a QP with its peers, an SRQ, or a CQ with the QPs on it. */
void bfj_taint(struct queues *queues, struct object *object);

#endif
