/*
 * The list of a tag matching SRQ. Which message finds which tag depends on a race between two
 * queues. The model predicts the matches for as long as there has been no such race, and from then
 * on only the completions of operations, while it follows those of tags.
 */
#ifndef BF_HARNESS_JUDGE_QUEUES_TAGS_H
#define BF_HARNESS_JUDGE_QUEUES_TAGS_H

#include "harness/judge/queues/queues.h"

struct tag_message {
	const struct qp *target;
	uint64_t tag;
	uint32_t app_ctx, length;
	uint64_t generation; /* the shadow's */
	unsigned resets;     /* the target's */
};

/* What has a wr_id: an operation, or the buffer that one has added. */
struct list_entry {
	struct srq *srq;
	uint64_t wr_id;
	unsigned line;
	enum ibv_wc_opcode opcode; /* of its completion */
	struct list_entry *next;   /* of an operation, the next that is signalled */
	struct list_entry *buffer; /* that it adds or removes */
	uint32_t position;	   /* of an operation: how many were posted up to it */
	struct owed owed;
	bool done; /* it has had its last completion, or has been removed */

	uint64_t tag, mask;
	struct bf_sge sge;
	struct list_entry *earlier;
	unsigned operations;  /* on it, whose completions are to come */
	uint32_t removed_at;  /* the position of its removal, or 0 */
	bool leaves_silently; /* that has no completion */
	bool is_taken;	      /* the model has given it a message, which may be in doubt since */
	bool is_expected;     /* and it is not */
	struct tag_message message;
	bool matched;
};

struct tag_list {
	struct tag_list *next;
	struct srq *srq;
	uint32_t max_tags, max_ops;
	uint32_t held; /* places that may be taken */
	uint32_t posted, executed, retired;
	struct list_entry *first, *last; /* signalled operations that have not completed */
	struct list_entry *buffers;
	struct usage senders;
	uint32_t last_silent_removal;
	bool is_doubtful; /* which tags it holds, or whether they count yet */
	bool has_raced;	  /* a message may have taken a tag whose removal has no completion */
};

/* Gives the SRQ that the current call has created its list. */
void bfj_start_tags(struct queues *queues, struct srq *srq);
/* The current call has posted its unsignalled SYNCs, and with `whole` its own operation too. */
void bfj_post_list_operation(struct queues *queues, struct srq *srq, uint32_t syncs, bool whole);
void bfj_complete_list_operation(struct queues *queues, struct list_entry *operation,
				 bool succeeded);
/* A completion of a buffer has come. */
void bfj_advance_tag(struct queues *queues, struct list_entry *buffer, bool ends);
/* The listed buffer that a message would surely take now, or NULL. */
struct list_entry *bfj_find_tag(const struct srq *srq, uint64_t tag);
/* The buffers that a message has surely taken, and that have not had their last completion. */
uint32_t bfj_count_matches(const struct srq *srq);
/* Finds the first `length` bytes of a buffer, in the scratch place. `user` may be NULL. */
struct place *bfj_resolve_tag(struct queues *queues, const struct list_entry *buffer,
			      struct progress *user, uint64_t length);
void bfj_take_tag(struct queues *queues, struct list_entry *buffer,
		  const struct tag_message *message);
/* A message that the model cannot place is on its way, so any listed buffer may be written. */
void bfj_doubt_tags(struct queues *queues, const struct srq *srq);
/* Call it after each record. It withdraws the matches whose bytes or QPs are in doubt since. */
void bfj_review_matches(struct queues *queues);
/* The device has nothing left to do. */
void bfj_settle_tags(struct queues *queues);
void bfj_destroy_tags(struct queues *queues, struct srq *srq);

#endif
