/* Law 5 for QPs: the states that they may be in, and why. */
#ifndef BF_HARNESS_JUDGE_QUEUES_QP_STATE_H
#define BF_HARNESS_JUDGE_QUEUES_QP_STATE_H

#include "harness/judge/queues/queues.h"

#define ERROR_STATES (STATE(SQE) | STATE(ERR))
#define LISTENING_STATES (STATE(RTR) | STATE(RTS) | STATE(SQD) | STATE(SQE))

/* Why a QP may be in error, if that is not known yet. */
struct error_causes {
	struct request *first;
	struct request *unheard; /* the first that may stop it and succeed all the same */
	bool several;		 /* requests */
	bool mixed;		 /* they are of several streams, or a call is among them */
	bool outside;		 /* it may fail through no send of its own */
};

struct qp_state {
	uint32_t possible;	    /* the states that it may be in now */
	enum ibv_qp_state software; /* the last that a call set or returned */
	struct error_causes causes;
	struct request *fatal;	    /* once this has run, the QP has failed */
	struct request *stopped_by; /* its signature error stops the send queue */
	struct qp *sent_to, *heard_from;
	uint64_t drain_position; /* of the first send after the last move to SQD */
	bool error_seen;	 /* a send has completed in error */
	bool reached_rts, last_wqe_seen;
	bool keeps_work;	 /* it is in ERR, and has not flushed */
	bool draining;		 /* it is in SQD, and has not said that it has drained */
	uint32_t unheard_events; /* of an error before a RESET, which may still come */
};

/* A request may take the QP to one of these states. */
void bfj_predict_error(struct queues *queues, struct qp *qp, uint32_t states,
		       enum certainty certainty, struct request *cause, bool outside);
/* Whether the QP can fail only after this request, or through it. */
bool bfj_is_exempt(const struct qp *qp, const struct request *request);
/* The QP has been seen to be in error. */
void bfj_observe_error(struct queues *queues, struct qp *qp, uint32_t states);
/* A call has taken the QP to ERR. */
void bfj_force_error(struct queues *queues, struct qp *qp);
/* It is in one of these states, with no reason to fail. */
void bfj_set_states(struct queues *queues, struct qp *qp, uint32_t states);
/* Its requests may still be flushed, but need not. */
void bfj_waive_flushes(struct queues *queues, struct qp *qp);
void bfj_mark_undefined(struct queues *queues, struct qp *qp);
void bfj_mark_peer_undefined(struct queues *queues, const struct qp *qp);
/* A request has met a signature error at a QP that stops for one. */
void bfj_stop_pipeline(struct queues *queues, struct request *request, struct qp *at,
		       enum certainty certainty);
void bfj_learn_from_event(struct queues *queues, struct qp *qp, uint32_t event, bool was_due);
/* A query has returned this state. Returns false if the QP cannot be in it. */
bool bfj_learn_state(struct queues *queues, struct qp *qp, uint64_t state);

static inline void bfj_note_target(struct qp_state *state, struct qp *target)
{
	state->sent_to = target;
}

static inline void bfj_note_source(struct qp_state *state, struct qp *source)
{
	state->heard_from = source;
}

static inline void bfj_note_unheard(struct qp_state *state, struct request *cause)
{
	state->causes.unheard = state->causes.unheard ?: cause;
}

static inline void bfj_note_last_wqe(struct qp_state *state)
{
	state->last_wqe_seen = true;
}

#endif
