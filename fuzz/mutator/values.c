#include "fuzz/mutator/values.h"

#include "fuzz/mutator/experience.h"
#include "fuzz/mutator/names.h"
#include "fuzz/mutator/vocabulary.h"

static int64_t nudge(struct mutation *mutation)
{
	return (int64_t)below(mutation, 3) - 1;
}

static uint64_t width_mask(enum bf_field field)
{
	return bf_fields[field].bits >= 64 ? UINT64_MAX : BF_BIT(bf_fields[field].bits) - 1;
}

/* About the depth of some queue, or a multiple of it: what fills a ring and wraps it. */
static struct bf_value ring_count(struct mutation *mutation)
{
	static const enum bf_field depths[] = { BF_F_MAX_SEND_WR, BF_F_MAX_SEND_WR,
						BF_F_MAX_RECV_WR, BF_F_MAX_WR, BF_F_CQE };
	enum bf_field field = ONE_OF(mutation, depths);
	bf_name_id name = bf_pick_name(mutation, bf_fields[field].owners & BF_KIND_ANY_OBJECT);
	struct bf_value value = field_of(name, field, nudge(mutation));

	if (!name)
		return constant(1 + below(mutation, 70));
	if (one_in(mutation, 3))
		value.multiplier = 2 + below(mutation, 2);
	return value;
}

static struct bf_value near_limit(struct mutation *mutation, const struct bf_parameter *parameter)
{
	static const enum bf_field lengths[] = { BF_F_MTU_BYTES, BF_F_MTU_BYTES, BF_F_MAX_MESSAGE,
						 BF_F_MAX_RDMA };
	bf_name_id target = bf_named(current(mutation), BF_F_TARGET);
	unsigned kind = target ? mutation->program->names[target].kind : 0;
	enum bf_field limit = parameter->limit;

	if (parameter->field == BF_F_COUNT || parameter->field == BF_F_CQE)
		if (!limit || one_in(mutation, 2))
			return ring_count(mutation);
	if (parameter->field == BF_F_LEN && current(mutation)->op == BF_OP_POST &&
	    one_in(mutation, 2))
		limit = ONE_OF(mutation, lengths);
	if (limit == BF_F_MAX_RECV_SGE && kind == BF_KIND_SRQ)
		limit = BF_F_MAX_SGE;
	if (bf_fields[limit].owners & kind)
		return field_of(target, limit, nudge(mutation));
	if (bf_fields[limit].owners & BF_KIND_DEVICE)
		return field_of(BF_NO_NAME, limit, nudge(mutation));
	return constant(below(mutation, 256) & width_mask(parameter->field));
}

/* Where a narrower type would cut the value short, or a rounding would change. */
static uint64_t near_power_of_two(struct mutation *mutation, enum bf_field field)
{
	static const unsigned widths[] = { 8, 15, 16, 16, 24, 31, 32 };
	unsigned exponent = one_in(mutation, 2) ? ONE_OF(mutation, widths) : below(mutation, 18);
	uint64_t extra = one_in(mutation, 6) ? below(mutation, 65) : (uint64_t)nudge(mutation);

	/* A library multiplies a count by the size of its entries, which is 4 to 256 bytes. */
	if (exponent >= 31 && one_in(mutation, 2))
		exponent -= 2 + below(mutation, 7);
	return (BF_BIT(exponent) + extra) & width_mask(field);
}

struct bf_value bf_draw_number(struct mutation *mutation, const struct bf_parameter *parameter)
{
	const struct bf_statement *statement = current(mutation);
	const struct bf_argument *old = bf_statement_find(statement, parameter->field);
	struct bf_value value = old ? old->value : constant(parameter->fallback);
	uint64_t mask = width_mask(parameter->field);
	uint64_t extremes[] = { 0, 0, 0, 1, mask, mask / 2, mask / 2 + 1 };
	size_t block;

	switch (mutation->valid_only ? 0 : below(mutation, 16)) {
	case 6 ... 8:
		return near_limit(mutation, parameter);
	case 9 ... 10:
		return constant(near_power_of_two(mutation, parameter->field));
	case 11 ... 12:
		return constant(ONE_OF(mutation, extremes));
	case 13 ... 14:
		value.constant += one_in(mutation, 2) ? 1 + below(mutation, 4) : UINT64_MAX;
		if (!value.base)
			value.constant &= mask;
		return value;
	case 15:
		block = bf_enclosing(mutation->program, mutation->at);
		if (block == mutation->at ||
		    mutation->program->statements[block].op != BF_OP_REPEAT)
			return constant(below(mutation, 600) & mask);
		return (struct bf_value){ .base = BF_BASE_ROUND,
					  .multiplier = 2 + below(mutation, 15),
					  .constant = below(mutation, 2) };
	default:
		return constant(bf_usual_number(mutation, statement->op, parameter->field));
	}
}

uint64_t bf_draw_word(struct mutation *mutation, enum bf_field field)
{
	bool any = !mutation->valid_only && one_in(mutation, 8);
	uint64_t value = 0;
	size_t seen = 0;

	for (const struct bf_word *word = bf_fields[field].words; word->text; word++)
		if ((any || bf_word_suits(mutation, field, word)) && one_in(mutation, ++seen))
			value = word->value;
	return value;
}

static uint64_t suitable_flags(const struct mutation *mutation, enum bf_field field)
{
	uint64_t flags = 0;

	for (const struct bf_word *word = bf_fields[field].words; word->text; word++) {
		struct bf_argument alone = { .field = field, .value = constant(word->value) };

		if (bf_word_suits(mutation, field, word) &&
		    !bf_argument_fails(mutation->experience, mutation->program,
				       current(mutation)->op, &alone))
			flags |= word->value;
	}
	return flags;
}

uint64_t bf_draw_flags(struct mutation *mutation, const struct bf_parameter *parameter)
{
	enum bf_field field = parameter->field;
	uint64_t flags = bf_constant(current(mutation), field);

	/* Left out, these mean "what is needed", so most of them is the nearest thing to it. */
	if (parameter->presence == BF_OPTIONAL && !bf_statement_find(current(mutation), field)) {
		flags = suitable_flags(mutation, field);
		if (!mutation->valid_only && one_in(mutation, 2))
			flags &= one_in(mutation, 2) ? draw(mutation) : 0;
	}
	if (!mutation->valid_only && one_in(mutation, 40))
		return flags ^ BF_BIT(below(mutation, 32));
	do
		flags ^= bf_draw_word(mutation, field);
	while (one_in(mutation, 4));
	return flags;
}

struct bf_value bf_draw_offset(struct mutation *mutation, bf_name_id region, uint64_t length)
{
	switch (mutation->valid_only ? 0 : below(mutation, 10)) {
	case 6 ... 7:
		return field_of(region, BF_F_END, nudge(mutation) - length);
	case 8:
		return constant(-1 - below(mutation, 8));
	case 9:
		return field_of(region, one_in(mutation, 2) ? BF_F_WRAP : BF_F_END,
				nudge(mutation));
	default:
		return constant(bf_usual_number(mutation, BF_OP_POST, BF_F_OFFSET));
	}
}

struct bf_value bf_draw_length(struct mutation *mutation, bf_name_id region)
{
	if (mutation->valid_only || !one_in(mutation, 4))
		return constant(bf_usual_number(mutation, BF_OP_POST, BF_F_LEN));
	if (one_in(mutation, 2))
		return field_of(region, BF_F_LEN, nudge(mutation));
	return constant(near_power_of_two(mutation, BF_F_BYTE_LEN));
}
