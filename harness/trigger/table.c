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

void trigger_add_pattern(struct bf_triggers *triggers, struct bf_pattern pattern,
			 const bool operations[BF_OP_COUNT])
{
	unsigned index = triggers->pattern_count++;

	triggers->patterns[index] = pattern;
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
		if (operations[op])
			triggers->patterns_of[op][index / 64] |= BF_BIT(index % 64);
}

void trigger_truncate(struct bf_triggers *triggers, unsigned pattern_count, unsigned term_count)
{
	for (unsigned i = pattern_count; i < triggers->pattern_count; i++)
		for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
			triggers->patterns_of[op][i / 64] &= ~BF_BIT(i % 64);
	triggers->pattern_count = pattern_count;
	triggers->term_count = term_count;
}

int trigger_finish(struct bf_triggers *triggers, unsigned first_term)
{
	for (unsigned i = first_term; i < triggers->term_count; i++)
		triggers->terms[i].subject = find_subject(triggers, &triggers->terms[i]);
	triggers->edition = new_edition();
	return triggers->count++;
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
