/*
 * What the model knows at a point of a trace, beyond the arguments of the calls: how full a queue
 * is, which states a QP may be in, why a request may be refused. Triggers are written in these
 * terms.
 */
#ifndef BF_HARNESS_JUDGE_FACTS_H
#define BF_HARNESS_JUDGE_FACTS_H

#include "harness/judge/judge.h"

enum bf_fact {
#define FACT(id, ...) BF_FACT_##id,
#include "harness/judge/facts.def"
#undef FACT
	BF_FACT_COUNT,
};

enum bf_fact_type {
	BF_FACT_IS_NUMBER,
	BF_FACT_IS_FLAGS,
	BF_FACT_IS_POSSIBILITIES, /* bit N: the word whose value is N may be the true one */
};

extern const struct bf_fact_info {
	const char *name;
	enum bf_fact_type type;
	const struct bf_word *words;
	unsigned owners; /* kinds of objects, BF_KIND_WR, or BF_KIND_CALL for any record */
	const char *help;
} bf_facts[BF_FACT_COUNT];

/*
 * A fact of the object with this id or, with id 0, of the request that was recorded last and has
 * not been posted yet. False if that has no such fact.
 */
bool bf_judge_fact(struct bf_judge *judge, uint32_t id, enum bf_fact fact, uint64_t *value);

/* The id of the MR, window or mkey that has this key, or 0. */
uint32_t bf_judge_key_owner(struct bf_judge *judge, uint32_t key);
/* Whether a null MR, which may have gone, was the last to have this lkey. */
bool bf_judge_is_null_key(struct bf_judge *judge, uint32_t key);

#endif
