/* CQs: what they owe, whether they may overrun, and the completion events of their channels. */
#ifndef BF_HARNESS_JUDGE_QUEUES_CQ_H
#define BF_HARNESS_JUDGE_QUEUES_CQ_H

#include "harness/judge/queues/queues.h"

struct channel {
	struct object object;
	unsigned due;
};

enum number_reuse {
	REUSE_SAME_DEPTH = 1 << 0,
	REUSE_OTHER_DEPTH = 1 << 1,
	REUSE_REPEATED = 1 << 2,
};

struct cq {
	struct object object;
	struct cq *next;
	struct channel *channel;
	uint32_t size;
	uint32_t scatter_bytes;
	bool extended, devx, ignores_overrun, tells_unsolicited;
	struct owed owed;
	uint32_t stale;		    /* entries that may lie in it and stand for no live request */
	uint32_t stale_writes;	    /* those of them that are of unsolicited writes */
	uint32_t page_faults;	    /* entries that may lie in it, and that no poll shows */
	unsigned page_fault_choice; /* the latest that is counted among them */
	uint32_t held;	       /* entries that an open session has read, and not yet given back */
	bool may_overrun;      /* it may hold more entries than its size */
	bool may_have_dropped; /* since then, an entry that it may have got was written off */
	bool ever_overfull, resized;
	bool saw_reset, saw_destroy; /* of a QP that had completions outstanding */
	unsigned number_reuse;	     /* of such a QP */
	bool in_session;
	uint64_t polled;
	bool armed, solicited_only, may_notify, notification_due;
	bool moderated;	       /* its events may be held back */
	uint32_t acknowledged; /* events */
	struct latest_time {
		const void *queue;
		uint64_t timestamp, wallclock;
	} latest;      /* of the last successful completion */
	unsigned arms; /* that no completion event has answered */
};

/* `solicited` is whether what is newly owed wakes a CQ that waits for such completions. */
void bfj_set_owed(struct queues *queues, struct cq *cq, struct owed *held, struct owed owed,
		  enum certainty solicited);
/* The completion has been polled. */
void bfj_take_owed(struct queues *queues, struct cq *cq, struct owed *held);
void bfj_waive_notification(struct queues *queues, struct cq *cq);
/* A card may hold an event back until it has `count` completions. */
void bfj_moderate(struct queues *queues, struct cq *cq, uint64_t count);
void bfj_add_stale(struct queues *queues, struct cq *cq);
/* A message may meet page faults on its way to an SRQ. */
void bfj_add_page_faults(struct queues *queues, struct cq *cq);
/* It has been polled empty, on an idle virtual NIC. */
void bfj_drain_page_faults(struct queues *queues, struct cq *cq);
void bfj_check_overrun(struct queues *queues, struct cq *cq);
void bfj_clear_overrun(struct queues *queues, struct cq *cq);

/* Bring what is owed into line with what is predicted. */
void bfj_update_owed_send(struct queues *queues, struct request *request);
void bfj_update_owed_arrival(struct queues *queues, struct request *request);
void bfj_update_owed_flushes(struct queues *queues, struct qp *qp);

/* The most entries that it may hold. */
static inline uint64_t pending_entries(const struct cq *cq)
{
	return (uint64_t)cq->owed.certain + cq->owed.possible + cq->stale + cq->page_faults;
}

#endif
