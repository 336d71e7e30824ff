/*
 * The members of a query's answer travel in the bytes of its RETURN, and a trace shows each as
 * NAME=VALUE or NAME=VALUE/WITNESS. The witness is what the kernel or a virtual NIC told the
 * backend when it asked them the same, without the library.
 */
#ifndef BF_HARNESS_TRACE_ANSWERS_H
#define BF_HARNESS_TRACE_ANSWERS_H

#include "harness/trace/record.h"
#include "src/program/members.h"

#define BF_JUNK 0xa5	      /* what a query's buffer starts as */
#define BF_MOST_ROOM 512      /* of one struct */
#define BF_SECOND_ANSWER 2048 /* where in the buffer a second struct lies */
#define BF_ANSWER_BYTES (1 << 17)

struct bf_answered {
	enum bf_field member;
	bool has_witness;
	uint64_t value, witness;
};

static inline bool bf_has_answer(const struct bf_record *record)
{
	return record->kind == BF_RECORD_RETURN && record->op < BF_OP_COUNT &&
	       bf_operations[record->op].answers;
}

static inline size_t bf_answered_count(const struct bf_record *reply)
{
	return bf_has_answer(reply) ? reply->byte_count / sizeof(struct bf_answered) : 0;
}

static inline const struct bf_answered *bf_answered_at(const struct bf_record *reply, size_t index)
{
	return (const struct bf_answered *)reply->bytes + index;
}

/* NULL if the reply lacks the member. */
static inline const struct bf_answered *bf_answered_find(const struct bf_record *reply,
							 enum bf_field member)
{
	for (size_t i = 0; i < bf_answered_count(reply); i++)
		if (bf_answered_at(reply, i)->member == member)
			return bf_answered_at(reply, i);
	return NULL;
}

#endif
