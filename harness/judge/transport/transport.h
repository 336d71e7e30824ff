/*
 * The layer of transport: runs each send through the stages at its requester and its responder,
 * and gives the queues the set of outcomes that it finds.
 */
#ifndef BF_HARNESS_JUDGE_TRANSPORT_TRANSPORT_H
#define BF_HARNESS_JUDGE_TRANSPORT_TRANSPORT_H

#include "harness/judge/queues/qp.h"

#define SMALLEST_MTU 256 /* a longer message may fail after part of it has been placed */
#define CONTROLLED_QKEY 0x80000000

/* Every request is the start of one of these, and every QP of an endpoint. */
struct operation {
	struct request request;
	struct region *region;	     /* whose key it changes */
	enum certainty key_fault;    /* of a bind, an invalidation or an mkey's configuration */
	uint32_t key_also;	     /* the statuses that the profile adds to those of that fault */
	struct qp *failed_responder; /* that it may take to ERR */
	struct srq *matched_in;	     /* where its first run has found a tag */
	bool may_hang;
	bool read_early, wrote_early; /* while it waited for its responder */
};

struct endpoint {
	struct qp qp;
	uint64_t send_session, receive_session; /* 0 until a message has used the PSNs */
	const struct request *event_cause;	/* of the error event that is due */
	bool fails_late;			/* a send fails only after later ones have left */
	bool may_overtake;			/* a queued request needs no peer */
};

struct transport {
	struct base *base;
	struct objects *objects;
	struct memory *memory;
	struct queues *queues;
	struct place local, remote; /* of the send that is being run */

	uint64_t reruns, sessions;
	bool has_signatures, signatures_doubtful;
};

void bfj_transport_reset(struct transport *transport);
void bfj_transport_free(struct transport *transport);

/* Reads a REQUEST record. Returns NULL if it has no queue. */
struct request *bfj_new_request(struct transport *transport, const struct bf_record *record);
void bfj_submit(struct transport *transport, struct request *request);
/* Brings every prediction up to date. */
void bfj_advance(struct transport *transport);
void bfj_reset_qp(struct transport *transport, struct qp *qp);
/* Call it before a change. `request` is NULL if a call makes it. */
void bfj_change_region(struct transport *transport, struct region *region, struct request *request);
/* Whether one of its keys belongs to a region that passes the test. */
bool bfj_names_region(struct objects *objects, const struct request *request,
		      bool (*test)(const struct region *));
/* Whether a signature may change the length of its message. */
bool bfj_may_be_signed(struct transport *transport, const struct request *request);

static inline struct operation *operation_of(const struct request *request)
{
	return (struct operation *)request;
}

static inline struct endpoint *endpoint_of(const struct qp *qp)
{
	return (struct endpoint *)qp;
}

#endif
