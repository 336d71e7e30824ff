/* What the calls with structs of attributes share: their extension, and what they give back. */
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

#define OLDEST_STRUCT 16 /* bytes, of those of efadv that creating calls take */
#define FIRST_MEMBER 8	 /* where each has the member after its comp_mask */

/* What a later version adds must fail in this one, or a program could not tell that it is lacking.
 */
void bfj_rule_on_unknown(struct calls *calls, struct call *call)
{
	uint64_t member = ARGUMENT(calls, UNKNOWN);

	bfj_must_refuse(call, member, bfj_word(bf_words_unknown, member));
}

/* To rdma-core a struct has a member once it has that member's first byte. */
void bfj_rule_on_inlen(const struct calls *calls, struct call *call)
{
	uint64_t length = value_or(&calls->base->call, BF_F_INLEN, OLDEST_STRUCT);

	bfj_must_refuse(call, length <= FIRST_MEMBER, "inlen");
	bfj_may_refuse(call, length < OLDEST_STRUCT, "inlen");
}

static void check_value(struct calls *calls, const struct call *call, struct symptom *symptom)
{
	uint64_t seen = value_or(call->result, symptom->field, symptom->wanted);

	if (seen != symptom->wanted)
		bfj_report(calls->checks, symptom, "%s is %#" PRIx64 " and should be %#" PRIx64,
			   bf_fields[symptom->field].name, seen, symptom->wanted);
}

void bfj_check_returned(struct calls *calls, const struct call *call, enum bf_field field,
			uint64_t wanted)
{
	check_value(calls, call, WRONG_FIELD(CHECK_RETURNED, field, wanted, "as_set", "other"));
}

void bfj_check_member(struct calls *calls, const struct call *call, enum bf_field field,
		      uint64_t wanted)
{
	check_value(calls, call, WRONG_FIELD(CHECK_MEMBER, field, wanted, "right", "wrong"));
}

void bfj_check_answer(struct calls *calls, const struct call *call, enum bf_field field,
		      uint64_t wanted)
{
	const struct object *target = call->target;

	if (!target || !target->tainted)
		check_value(calls, call, WRONG_FIELD(CHECK_QUERY, field, wanted, "right", "wrong"));
}

/* A library makes each type of SRQ in its own way. */
static const char *type_of_srq(const struct calls *calls)
{
	if (calls->base->call.op != BF_OP_CREATE_SRQ)
		return NULL;
	return GIVEN(calls, XRCD) ? "xrc" : GIVEN(calls, MAX_TAGS) ? "tags" : NULL;
}

static void report_members(struct calls *calls, const struct bf_record *result, enum bf_field field,
			   const char *holder)
{
	for (const struct bf_word *member = bf_words_member; member->text; member++)
		if (bf_get(result, field) & member->value)
			bfj_report(calls->checks,
				   SYMPTOM(CHECK_MEMBER, .aspect = member->text,
					   .fault = type_of_srq(calls), .expected = "as_given",
					   .observed = holder, .field = field,
					   .wanted = bfj_lowest(member->value)),
				   "the %s has another %s", holder, member->text);
}

void bfj_check_handle(struct calls *calls, const struct bf_record *result)
{
	if (bf_has(result, BF_F_WRONG_MEMBER))
		report_members(calls, result, BF_F_WRONG_MEMBER, "handle");
	if (bf_has(result, BF_F_WRONG_INIT))
		report_members(calls, result, BF_F_WRONG_INIT, "init_attr");
}
