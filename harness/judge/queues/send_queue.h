/* Sends, from their post to their completion, and the outcomes that are predicted for them. */
#ifndef BF_HARNESS_JUDGE_QUEUES_SEND_QUEUE_H
#define BF_HARNESS_JUDGE_QUEUES_SEND_QUEUE_H

#include "harness/judge/queues/queues.h"

enum request_state {
	REQUEST_PROPOSED,
	REQUEST_REFUSED,
	REQUEST_ABORTED,
	REQUEST_POSTED,
	REQUEST_COMPLETED,
	REQUEST_PASSED,	   /* a later completion has implied its success */
	REQUEST_DISCARDED, /* by a destroy or a RESET; a completion may linger */
};

/* The outcomes of one run of a send, or of all its runs so far. */
struct outcome {
	uint32_t statuses;
	uint32_t departures; /* those that the profile allows, and that change what follows */
	uint32_t tolerated;  /* others that it allows. The model follows only once one comes */
	enum fault fault;
	const char *cause;	 /* what is wrong with the key that fails it */
	enum certainty fails;	 /* that it stops its QP */
	enum certainty delivery; /* that it has its effect */
	bool may_stall, slow;
};

struct send_entry {
	struct owed owed;
	bool cancelled;
	bool followed;	    /* a later send has been received */
	bool cut_off;	    /* it failed with no word from its responder */
	bool may_have_come; /* to a QP that has been reset since, or in the name of another */
};

struct send_queue {
	struct request_list posted; /* whose completions have not been polled or implied */
	struct request *undecoded;  /* the first whose WQE a virtual NIC has not shown */
	enum certainty halted;	    /* the next send that is run follows one that failed */
	enum certainty halted_base; /* the same for the first unconfirmed one */
	bool may_stall;		    /* the next send may wait behind another for ever */
	bool malformed;		    /* it was given a request that no WQE can express */
	uint32_t extra_slots;	    /* that its sends may hold, beyond one each */
	uint32_t trailing_slots;    /* those of them that belong to the last one retired */
};

void bfj_enqueue(struct queues *queues, struct request *request);
void bfj_hold_slots(struct qp *qp, uint32_t count);
void bfj_cancel_send(struct request *request);
/* Takes the next send whose WQE a virtual NIC should show, or NULL. */
struct request *bfj_next_undecoded(struct qp *qp);

/* The unconfirmed sends are about to be run again. */
void bfj_rewind_sends(struct qp *qp);
/* These join what one run has found to the prediction. */
void bfj_predict(struct queues *queues, struct request *request, const struct outcome *run);
void bfj_predict_delivery(struct request *request, enum certainty delivery);
void bfj_revise_fault(struct request *request, enum fault fault);

void bfj_learn_from_success(struct queues *queues, struct request *request);
void bfj_learn_from_error(struct queues *queues, struct request *request, uint32_t status);
void bfj_end_access(struct queues *queues, struct request *request);
void bfj_end_sender_access(struct queues *queues, struct request *sender);
/* Confirms the QP's sends up to this one. */
void bfj_confirm(struct queues *queues, struct request *request);
void bfj_retire(struct queues *queues, struct request *request, enum request_state state);
void bfj_discard_sends(struct queues *queues, struct qp *qp);

#endif
