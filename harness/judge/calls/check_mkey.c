/* What mlx5dv_mkey_check must report. */
#include <infiniband/mlx5dv.h>
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

/* The library learns of an error when it polls the entry that reports it. */
static enum certainty error_is_known(const struct calls *calls, const struct region *mkey)
{
	const struct request *request = request_of(mkey->error_request);

	if (mkey->doubtful || mkey->signature_doubtful || calls->queues->may_stray ||
	    (mkey->transfers && mkey->checked_generation != calls->memory->shadow.generation))
		return MAYBE;
	/* The library reads an error by its latest signature, which may be waiting or flushed. */
	if (mkey->has_error == SURELY && (calls->transport->signatures_doubtful ||
					  mkey->library_doubtful || mkey->awaited_change))
		return MAYBE;
	if (mkey->has_error != SURELY)
		return mkey->has_error;
	if (request)
		return request->entry.state == REQUEST_COMPLETED && !request->entry.inexact ? SURELY
											    : MAYBE;
	return calls->checks->drained_at > mkey->error_at && !calls->queues->inexact_requests
		       ? SURELY
		       : MAYBE;
}

static void check_detail(struct calls *calls, const struct bf_record *result, enum bf_field field,
			 uint64_t wanted, bool is_right)
{
	if (!is_right)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_SIGNATURE, field, wanted, "right", "wrong"),
			   "%s is %#" PRIx64 " and not %#" PRIx64, bf_fields[field].name,
			   bf_get(result, field), wanted);
}

static uint64_t bad_block_start(const struct signature_error *error)
{
	return error->block * error->domain.block;
}

/* The man page's actual value is the computed one, and the vendor's tests' the stored one. */
static void check_details(struct calls *calls, const struct bf_record *result,
			  const struct signature_error *error)
{
	bool swapped = bf_get(result, BF_F_ACTUAL) == error->stored;
	enum bf_field computed = swapped ? BF_F_EXPECTED : BF_F_ACTUAL;
	enum bf_field stored = swapped ? BF_F_ACTUAL : BF_F_EXPECTED;
	uint64_t seen = bf_get(result, computed);

	check_detail(calls, result, computed, error->correct[0],
		     seen == error->correct[0] || seen == error->correct[1]);
	check_detail(calls, result, stored, error->stored, bf_get(result, stored) == error->stored);
	check_detail(calls, result, BF_F_OFFSET, bad_block_start(error),
		     bfj_names_bad_block(error, bf_get(result, BF_F_OFFSET)));
}

void bfj_rule_on_check_mkey(struct calls *calls, struct call *call)
{
	const struct region *mkey = call->target;

	bfj_may_refuse(call, !(mkey->mkey_flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE),
		       "no_signature");
	bfj_may_refuse(call, error_is_known(calls, mkey) == MAYBE, "reconfigured");
}

void bfj_check_mkey(struct calls *calls, struct call *call)
{
	struct region *mkey = call->target;
	enum certainty known = error_is_known(calls, mkey);
	uint64_t seen = bf_get(call->result, BF_F_ERROR);
	uint64_t wanted = known ? mkey->error.type : MLX5DV_MKEY_NO_ERR;

	if (known != MAYBE && seen != wanted)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_SIGNATURE, BF_F_ERROR, wanted,
				       bfj_word(bf_words_mkey_error, wanted),
				       bfj_word(bf_words_mkey_error, seen)),
			   "the first bad block is at offset %" PRIu64,
			   bad_block_start(&mkey->error));
	else if (known == SURELY)
		check_details(calls, call->result, &mkey->error);
	if (known == SURELY) {
		mkey->has_error = NEVER;
		mkey->error_at = 0;
	} else if (seen) {
		mkey->has_error = MAYBE;
	}
}
