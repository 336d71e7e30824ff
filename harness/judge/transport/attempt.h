/* One run of a send through the model, and its stages. Private to the transport. */
#ifndef BF_HARNESS_JUDGE_TRANSPORT_ATTEMPT_H
#define BF_HARNESS_JUDGE_TRANSPORT_ATTEMPT_H

#include "harness/judge/transport/transport.h"

struct attempt {
	struct transport *transport;
	struct objects *objects;
	struct memory *memory;
	struct queues *queues;
	struct request *request;
	struct qp *qp, *target;
	struct srq *srq;	 /* that an XRC request names */
	enum certainty reach;	 /* that it gets as far as the current stage */
	enum certainty failing;	 /* that the current stage stops it */
	enum certainty success;	 /* that its requester sees it succeed */
	enum certainty whole;	 /* that all of it leaves the requester */
	enum certainty delivery; /* that it has its effect */
	enum certainty fatal;	 /* that it stops its QP */
	enum certainty stops_responder;
	enum certainty stalls;
	uint32_t statuses;
	uint32_t departures, tolerated; /* as in struct outcome */
	enum fault fault;
	enum certainty fault_certainty;
	uint32_t events;	   /* of which the responder raises one */
	uint32_t receive_statuses; /* with which it may fail a receive */
	enum fault receive_fault;
	enum certainty arrives; /* that it completes a receive */
	bool fits;		/* that completion may be a success */
	bool silent;		/* the requester hears nothing of the current stage */
	bool slow;
	bool changed;	    /* memory that it reaches has moved since its last run */
	bool payload_taken; /* it has passed the signature of its own keys */
	bool waits;
	bool runs_ahead;   /* it will be flushed, but may have its effect first */
	const char *cause; /* what is wrong with the key that fails it */
};

void bfj_fail(struct attempt *attempt, enum fault fault, enum certainty certainty);
/* The same in a situation to which the profile adds these statuses. */
void bfj_fail_or(struct attempt *attempt, enum fault fault, enum certainty certainty,
		 uint32_t also);
/* Where the contract has no failure, the profile may allow one with these statuses. */
void bfj_may_fail(struct attempt *attempt, enum fault fault, uint32_t statuses);
/* The responder drops it, or else a reliable requester learns why. */
void bfj_drop(struct attempt *attempt, enum fault fault, enum certainty certainty);
/* On a card, the responder's memory or that of a response may have to be paged in first. */
void bfj_meet_page_fault(struct attempt *attempt, bool at_responder);
void bfj_next_stage(struct attempt *attempt);
/* No document says what happens from here on. */
void bfj_allow_any_outcome(struct attempt *attempt);
/* It may be held up. Returns true if the model can simply run it later. */
bool bfj_stall(struct attempt *attempt, enum certainty certainty);
/* How surely an effect is still to be entered in the model. */
enum certainty bfj_new_effect(const struct attempt *attempt, enum certainty certainty);

/* Runs a send, for the first time or again. Returns false if it has to wait. */
bool bfj_attempt(struct transport *transport, struct request *request);
void bfj_respond(struct attempt *attempt);
/* Returns true if the message surely finds a tag, and so needs no receive. */
bool bfj_match_tag(struct attempt *attempt);
/* The two stages at a receive queue: finding a receive, and filling it. */
void bfj_seek_receive(struct attempt *attempt);
void bfj_fill_receive(struct attempt *attempt);

/* Whether a bind, an invalidation or an mkey's configuration at a QP is faulty. */
enum certainty bfj_key_fault(struct transport *transport, struct request *request,
			     const struct qp *at);
/* With no `user`, it is a look that depends on nothing. */
enum certainty bfj_bind_fault(struct transport *transport, const struct request *request,
			      struct progress *user);
/* Its effect. A request that is run again can only make its region doubtful. */
void bfj_change_key(struct transport *transport, struct request *request, enum certainty certainty);

/* Read a place into the request's payload, write it to one, or do both as an atomic does. */
void bfj_gather(struct attempt *attempt, const struct place *place, enum role role);
void bfj_scatter(struct attempt *attempt, const struct place *place, enum role role,
		 enum certainty certainty);
void bfj_apply_atomic(struct attempt *attempt, const struct place *place, enum certainty certainty);
/* Passes the request's payload through the signature of a place, if it has one. */
void bfj_sign(struct attempt *attempt, const struct place *place, struct qp *at, bool to_wire,
	      enum certainty certainty);

/* The send is run again if this changes before it is confirmed. */
static inline void depend_on(struct attempt *attempt, struct usage *usage)
{
	bfj_note_usage(attempt->objects, usage, &attempt->request->progress);
}

#endif
