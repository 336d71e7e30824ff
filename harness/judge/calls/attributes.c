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

void bfj_check_returned(struct calls *calls, const struct call *call, enum bf_field field,
			uint64_t wanted)
{
	uint64_t seen = value_or(call->result, field, wanted);

	if (seen != wanted)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_RETURNED, field, wanted, "as_set", "other"),
			   "%s is %#" PRIx64 " and should be %#" PRIx64, bf_fields[field].name,
			   seen, wanted);
}

static void check_member(struct calls *calls, const struct bf_record *result, enum bf_field field,
			 const char *holder)
{
	const char *member = bfj_word(bf_words_member, bf_get(result, field));

	bfj_report(calls->checks,
		   SYMPTOM(CHECK_MEMBER, .aspect = member, .expected = "as_given",
			   .observed = holder, .field = field, .wanted = bf_get(result, field)),
		   "the %s has another %s", holder, member);
}

void bfj_check_members(struct calls *calls, const struct bf_record *result)
{
	if (bf_has(result, BF_F_WRONG_MEMBER))
		check_member(calls, result, BF_F_WRONG_MEMBER, "handle");
	if (bf_has(result, BF_F_WRONG_INIT))
		check_member(calls, result, BF_F_WRONG_INIT, "init_attr");
}
