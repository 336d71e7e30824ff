/*
 * The list of a tag matching SRQ. Which message finds which tag depends on a race between two
 * queues, so the model predicts only the completions of operations, and follows those of tags.
 */
#ifndef BF_HARNESS_JUDGE_QUEUES_TAGS_H
#define BF_HARNESS_JUDGE_QUEUES_TAGS_H

#include "harness/judge/queues/queues.h"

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
	unsigned operations; /* on it, whose completions are to come */
	bool matched;
};

struct tag_list {
	uint32_t max_tags, max_ops;
	uint32_t held; /* places that may be taken */
	uint32_t posted, retired;
	struct list_entry *first, *last; /* signalled operations that have not completed */
	struct list_entry *buffers;
	bool has_lost_track; /* a tag was removed with no completion to say when */
};

/* Gives the SRQ that the current call has created its list. */
void bfj_start_tags(struct queues *queues, struct srq *srq);
/* The current call has posted its unsignalled SYNCs, and with `whole` its own operation too. */
void bfj_post_list_operation(struct queues *queues, struct srq *srq, uint32_t syncs, bool whole);
void bfj_complete_list_operation(struct queues *queues, struct list_entry *operation,
				 bool succeeded);
/* A completion of a buffer has come. */
void bfj_advance_tag(struct queues *queues, struct list_entry *buffer, bool ends);
/* A message is on its way, so any listed buffer may be written. */
void bfj_expose_tags(struct queues *queues, const struct srq *srq);
void bfj_destroy_tags(struct queues *queues, struct srq *srq);

#endif
