/* Receive queues and SRQs: their receives, and the messages that are on their way to them. */
#ifndef BF_HARNESS_JUDGE_QUEUES_RECEIVE_QUEUE_H
#define BF_HARNESS_JUDGE_QUEUES_RECEIVE_QUEUE_H

#include "harness/judge/queues/send_queue.h"

#define GRH_BYTES 40

/* What a send or a write with immediate does at the receive queue. */
struct arrival {
	unsigned resets;   /* that its target had had */
	struct qp *target; /* NULL if it does nothing there */
	struct receive_queue *queue;
	struct cq *cq;
	struct request *next, *previous;
	struct request *receive; /* the one that it takes, unless the queue is mixed */
	enum certainty certainty;
	bool pending, certain;
	bool scattered; /* its bytes may travel in the CQE */
	bool offered;
	bool converted;	 /* its payload has passed the signature of its receive */
	uint64_t length; /* of the receive that it needs */
	uint32_t statuses;
	enum fault fault;
	struct owed owed;
};

struct receive_entry {
	bool matched; /* a message may be writing to it */
	bool unknown_bytes;
	bool has_known_source; /* it has completed, with a message that can be no other */
	uint64_t generation;   /* the shadow's, when it was matched */
	struct request *sender;
	struct place place;
};

struct receive_queue {
	struct object *owner;
	uint32_t depth, max_sge;
	struct request_list posted; /* whose completions have not been polled */
	struct request *cursor;	    /* the first that is not matched with a message */
	uint32_t matched;
	struct request *first_arrival, *last_arrival;
	uint32_t arrivals;
	/* Since it last had no arrivals: */
	bool mixed;		    /* nobody can say which arrival takes which receive */
	bool oversubscribed;	    /* and there are more of them than receives */
	bool faulty;		    /* some matched receive may be faulty */
	bool may_not_fit;	    /* its senders have been told that they may not fit */
	uint64_t shortest, longest; /* receive and message */
	struct usage senders, starved, waiters;
	bool undefined;
	bool paged; /* one of its receives may meet a page fault */
	bool listed;
	bool used;	/* it has had a receive */
	bool discarded; /* some of its receives */
};

struct srq {
	struct object object;
	struct receive_queue queue;
	struct cq *cq;	       /* of an XRC or tag matching SRQ */
	struct tag_list *tags; /* or NULL */
	struct object *xrcd;
	uint32_t limit, number;
	bool has_number;
	enum certainty armed;
	unsigned spare_events; /* that earlier limits may still raise */
};

/* A QP's ways to receive. */
struct receive_side {
	struct receive_queue own;
	struct receive_queue unsolicited; /* writes that complete with no receive */
	struct receive_queue *queue;	  /* its own, its SRQ's, or NULL */
	uint32_t arrivals, certain_arrivals;
	struct owed flushes;
};

struct receive_queue *bfj_queue_of(const struct request *receive);
bool bfj_is_purged_queue(const struct queues *queues, const struct receive_queue *queue);
/* Finds the first `length` bytes of a receive, in the scratch place. `user` may be NULL. */
struct place *bfj_resolve_receive(struct queues *queues, const struct request *receive,
				  struct request *user, uint64_t length);
void bfj_post_receive(struct queues *queues, struct request *receive);
/* The next receive is in flight from now on. Returns it, or NULL if there is none. */
struct request *bfj_match_receive(struct queues *queues, struct receive_queue *queue,
				  struct request *sender);
void bfj_place_receive(struct queues *queues, struct request *receive, const struct place *place);
/* A place may be written by a receive, though nobody can say with what. */
void bfj_forget_receive(struct queues *queues, struct request *receive, const struct place *place);
void bfj_forget_receives(struct queues *queues, struct receive_queue *queue);
void bfj_offer_message(struct queues *queues, struct request *request);
bool bfj_may_not_fit(const struct receive_queue *queue);
void bfj_mix_queue(struct queues *queues, struct receive_queue *queue);
void bfj_mark_queue_undefined(struct queues *queues, struct receive_queue *queue);
/* Receives may meet more page faults. An SRQ's is then posted again, behind the others. */
void bfj_allow_page_faults(struct queues *queues, struct receive_queue *queue);
/* The region is about to change. */
void bfj_doubt_mixed_queues(struct queues *queues, const struct region *region);
/* Call it when arrivals or receives have gone. */
void bfj_tidy_queue(struct queues *queues, struct receive_queue *queue);
void bfj_retire_receive(struct queues *queues, struct request *receive, enum request_state state);
void bfj_check_srq_limit(struct queues *queues, struct receive_queue *queue,
			 enum certainty consumed);

/* A message's page faults in an SRQ take entries of its CQ, which no poll shows. */
void bfj_make_room_for_faults(struct queues *queues, const struct receive_queue *queue,
			      struct cq *cq);
void bfj_add_arrival(struct queues *queues, struct request *request, struct qp *target,
		     struct receive_queue *queue, struct cq *cq);
/* Joins what one run of the send has found. */
void bfj_predict_arrival(struct queues *queues, struct request *request, enum certainty arrives,
			 uint32_t statuses, enum fault fault);
void bfj_doubt_arrival(struct queues *queues, struct request *sender);
/* It is no longer pending, and may come once more. */
void bfj_forget_arrival(struct request *sender);
void bfj_allow_statuses(struct request *sender, uint32_t statuses);
/* The payload has passed the signature of its receive, which lies at this place. */
void bfj_note_conversion(struct queues *queues, struct request *sender, struct request *receive,
			 const struct place *place);
/* The send may find no receive, or one that cannot hold it. */
void bfj_note_starved(struct queues *queues, struct receive_queue *queue, struct request *request);
void bfj_note_misfit(struct queues *queues, struct receive_queue *queue);
void bfj_note_sender(struct request *receive, struct request *sender, bool failed);
/* A receive has completed with this message. If it is not `identified`, its bytes are unknown. */
void bfj_deliver(struct queues *queues, struct request *receive, struct request *sender,
		 bool identified);
void bfj_remove_arrival(struct queues *queues, struct request *request);
void bfj_drop_arrivals(struct queues *queues, struct receive_queue *queue);
/* `drained` says that the device is idle and the CQs are empty. */
void bfj_tidy_queues(struct queues *queues, bool drained);
void bfj_discard_receives(struct queues *queues, struct qp *qp);

#endif
