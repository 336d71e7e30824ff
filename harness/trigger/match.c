#include "harness/trigger/match.h"

#include <string.h>

#include "harness/trigger/table.h"

enum presence {
	UNREAD,
	ABSENT,
	PRESENT,
};

struct match {
	const struct bf_match_scope *scope;
	const struct bf_record *record;
	size_t sge;
	bool has_asked_for_sge;
	/* By subject. Many patterns ask about the same things, which are read once. */
	uint8_t presences[BF_MAX_TERMS + 1];
	uint64_t values[BF_MAX_TERMS + 1];
};

static bool fact_of_record(struct match *match, enum bf_fact fact, uint64_t *value)
{
	/* A tagged buffer has one SGE, which is among the arguments of its call. */
	if (fact == BF_FACT_NULL_SGE && match->record->op == BF_OP_ADD_TAG) {
		*value = BF_BIT(bf_judge_is_null_key(match->scope->judge,
						     bf_get(match->record, BF_F_LKEY)));
		return true;
	}
	if (bf_facts[fact].owners == BF_KIND_WR && match->record->kind != BF_RECORD_REQUEST)
		return false;
	return bf_judge_fact(match->scope->judge, 0, fact, value);
}

/* Of the object with this id, or with 0 of the record. A key leads to its region. */
static bool take_step(struct match *match, uint64_t id, uint16_t step, uint64_t *value)
{
	const struct bf_match_scope *scope = match->scope;

	if (step >= BF_FIRST_FACT)
		return id ? bf_judge_fact(scope->judge, id, step - BF_FIRST_FACT, value)
			  : fact_of_record(match, step - BF_FIRST_FACT, value);
	if (!id)
		*value = bf_get(match->record, step);
	if (id ? !bf_object_field(scope->objects, id, step, value) : !bf_has(match->record, step))
		return false;
	if (bf_fields[step].type != BF_TYPE_KEY)
		return true;
	*value = bf_judge_key_owner(scope->judge, *value);
	return *value;
}

static bool read_operand(struct match *match, const struct bf_operand *operand, uint64_t *value)
{
	*value = operand->constant;
	if (operand->source == BF_FROM_DEVICE) {
		*value = operand->path[0] < BF_FIRST_FACT
				 ? bf_get(&match->scope->device->limits, operand->path[0])
				 : 0;
		return *value;
	}
	if (operand->source == BF_FROM_SGE) {
		match->has_asked_for_sge = true;
		if (match->sge >= match->record->sge_count)
			return false;
		*value = match->record->sges[match->sge].length;
	}
	for (size_t i = 0; i < operand->length; i++)
		if ((i && !*value) || !take_step(match, *value, operand->path[i], value))
			return false;
	return true;
}

/* From left to right. A difference stops at 0. */
static bool add_up(struct match *match, const struct bf_sum *sum, uint64_t *total)
{
	*total = 0;
	for (size_t i = 0; i < sum->count; i++) {
		uint64_t value;

		if (!read_operand(match, &sum->operands[i], &value))
			return false;
		if (sum->operands[i].joint == '+')
			*total += value;
		else if (sum->operands[i].joint == '-')
			*total -= BF_MIN(value, *total);
		else if (value && sum->operands[i].joint == '/')
			*total /= value;
		else if (value)
			*total %= value;
	}
	return true;
}

/* Most sums are nothing, a constant or a field of the record, and every call meets many. */
static inline bool read_sum(struct match *match, const struct bf_sum *sum, uint64_t *total)
{
	const struct bf_operand *first = sum->operands;
	uint16_t step = first->path[0];

	if (!sum->count || (sum->count == 1 && first->source == BF_FROM_CONSTANT)) {
		*total = sum->count ? first->constant : 0;
		return true;
	}
	if (sum->count > 1 || first->source != BF_FROM_RECORD || first->length != 1 ||
	    step >= BF_FIRST_FACT || bf_fields[step].type == BF_TYPE_KEY)
		return add_up(match, sum, total);
	*total = bf_get(match->record, step);
	return bf_has(match->record, step);
}

static bool is_listed(const struct bf_term *term, uint64_t value)
{
	for (size_t i = 0; i < term->value_count; i++)
		if (term->values[i] == value)
			return true;
	return false;
}

static bool compares(enum bf_test test, uint64_t left, uint64_t right)
{
	if (test == BF_TEST_LESS)
		return left < right;
	return test == BF_TEST_GREATER ? left > right : left == right;
}

static void read_subject(struct match *match, const struct bf_term *term)
{
	uint64_t *value = &match->values[term->subject];
	bool is_there = read_sum(match, &term->left, value);

	if (term->test == BF_TEST_KIND) {
		*value = is_there ? bf_object_kind(match->scope->objects, *value) : 0;
		is_there = true;
	}
	match->presences[term->subject] = is_there ? PRESENT : ABSENT;
}

/* A term about something that is not there is false, but for the kind of an object. */
static bool holds(struct match *match, const struct bf_term *term)
{
	uint64_t left, right;

	if (term->subject == SUBJECT_OF_SGE || match->presences[term->subject] == UNREAD)
		read_subject(match, term);
	if (match->presences[term->subject] == ABSENT)
		return false;
	left = match->values[term->subject];
	if (term->test == BF_TEST_POSSIBLE)
		return left & (term->is_negated ? ~term->mask : term->mask);
	if (term->test == BF_TEST_FLAGS || term->test == BF_TEST_KIND)
		return (term->mask ? (left & term->mask) != 0 : !left) != term->is_negated;
	if (term->value_count)
		return is_listed(term, left) != term->is_negated;
	return read_sum(match, &term->right, &right) &&
	       compares(term->test, left, right) != term->is_negated;
}

static bool meets(struct match *match, const struct bf_term *terms, size_t count)
{
	match->sge = 0;
	match->has_asked_for_sge = false;
	do {
		size_t held = 0;

		while (held < count && holds(match, &terms[held]))
			held++;
		if (held == count)
			return true;
	} while (match->has_asked_for_sge && ++match->sge < match->record->sge_count);
	return false;
}

bf_trigger_set bf_triggers_match(const struct bf_triggers *triggers,
				 const struct bf_match_scope *scope, const struct bf_record *record)
{
	const uint64_t *candidates = triggers->patterns_of[record->op];
	bf_trigger_set met = 0;
	struct match match;

	match.scope = scope;
	match.record = record;
	memset(match.presences, UNREAD, triggers->subject_count + 1);
	for (size_t word = 0; word * 64 < triggers->pattern_count; word++) {
		for (uint64_t bits = candidates[word]; bits; bits &= bits - 1) {
			const struct bf_pattern *pattern =
				&triggers->patterns[word * 64 + __builtin_ctzll(bits)];

			if (meets(&match, &triggers->terms[pattern->first_term],
				  pattern->term_count))
				met |= BF_TRIGGER(pattern->trigger);
		}
	}
	return met;
}
