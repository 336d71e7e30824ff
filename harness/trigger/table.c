#include "harness/trigger/table.h"

#include <string.h>

static uint64_t new_edition(void)
{
	static uint64_t editions;

	return __atomic_add_fetch(&editions, 1, __ATOMIC_RELAXED);
}

static bool is_same_operand(const struct bf_operand *one, const struct bf_operand *other)
{
	return one->source == other->source && one->joint == other->joint &&
	       one->length == other->length && one->constant == other->constant &&
	       !memcmp(one->path, other->path, one->length * sizeof(*one->path));
}

/* A test of a kind is about the object's kind, and any other about its id. */
static bool has_same_subject(const struct bf_term *one, const struct bf_term *other)
{
	if (one->left.count != other->left.count ||
	    (one->test == BF_TEST_KIND) != (other->test == BF_TEST_KIND))
		return false;
	for (size_t i = 0; i < one->left.count; i++)
		if (!is_same_operand(&one->left.operands[i], &other->left.operands[i]))
			return false;
	return true;
}

static uint16_t find_subject(struct bf_triggers *triggers, const struct bf_term *term)
{
	for (size_t i = 0; i < term->left.count; i++)
		if (term->left.operands[i].source == BF_FROM_SGE)
			return SUBJECT_OF_SGE;
	for (const struct bf_term *earlier = triggers->terms; earlier < term; earlier++)
		if (has_same_subject(earlier, term))
			return earlier->subject;
	return ++triggers->subject_count;
}

void trigger_index_patterns(struct bf_triggers *triggers, unsigned first_pattern)
{
	for (size_t i = first_pattern; i < triggers->pattern_count; i++) {
		const struct bf_pattern *pattern = &triggers->patterns[i];
		struct bf_term *terms = &triggers->terms[pattern->first_term];

		for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
			if (pattern->operations[op])
				triggers->patterns_of[op][i / 64] |= BF_BIT(i % 64);
		for (size_t j = 0; j < pattern->term_count; j++)
			terms[j].subject = find_subject(triggers, &terms[j]);
	}
	triggers->edition = new_edition();
}

void bf_triggers_clear(struct bf_triggers *triggers)
{
	memset(triggers, 0, offsetof(struct bf_triggers, repairs));
}

bf_trigger_set bf_triggers_with_settings(const struct bf_triggers *triggers)
{
	bf_trigger_set set = 0;

	for (unsigned i = 0; i < triggers->count; i++)
		set |= triggers->repairs[i].count ? BF_TRIGGER(i) : 0;
	return set;
}

void bf_triggers_copy(struct bf_triggers *copy, const struct bf_triggers *triggers)
{
	if (copy->edition == triggers->edition)
		return;
	memcpy(copy, triggers,
	       offsetof(struct bf_triggers, repairs) + triggers->count * sizeof(*copy->repairs));
	memcpy(copy->patterns, triggers->patterns,
	       triggers->pattern_count * sizeof(*copy->patterns));
	memcpy(copy->terms, triggers->terms, triggers->term_count * sizeof(*copy->terms));
}
