/* Passes payloads through signature mkeys, and judges what mlx5dv_mkey_check reports. */
#include <infiniband/mlx5dv.h>
#include <inttypes.h>

#include "harness/judge/parts.h"

#define LONGEST_SIGNED (4 << 20)

/* The reference tag runs on from one transfer to the next, in a way that no page describes. */
static bool is_predictable(const struct region *mkey, const struct place *place, enum odds odds)
{
	return odds == SURELY && !place->vague && !place->faulty && !mkey->transfers;
}

static bool convert(struct bf_judge *judge, struct payload *payload,
		    const struct signature *signature, bool to_wire, struct signature_error *error)
{
	const struct signature_domain *from = to_wire ? &signature->memory : &signature->wire;
	const struct signature_domain *to = to_wire ? &signature->wire : &signature->memory;
	uint64_t length = payload->length;
	uint8_t *in, *out;

	if (length > LONGEST_SIGNED || payload->blurs != judge->shadow.blurs)
		return false;
	in = bfj_arena_take(&judge->payloads, 2 * length);
	if (!bfj_payload_copy(payload, 0, length, in))
		return false;
	*payload = (struct payload){ .blurs = payload->blurs };
	out = bfj_payload_extend(payload, bfj_stream_length(to, bfj_data_length(from, length)),
				 &judge->payloads);
	bfj_convert(signature, to_wire, in, length, in + length, out, error);
	return true;
}

static void note_error(struct bf_judge *judge, struct region *mkey, struct request *request,
		       const struct signature_error *error, enum odds odds)
{
	if (mkey->error_odds || mkey->error_at)
		odds = MAYBE;
	mkey->error_odds = odds;
	mkey->error = *error;
	mkey->error_request = request;
	mkey->error_at = judge->run.now;
}

static void stop_pipeline(struct bf_judge *judge, struct request *request, struct qp *at,
			  enum odds odds)
{
	bfj_expect_event(judge, &at->object, EVENT(SQ_DRAINED), MAYBE);
	if (odds != SURELY || at != request->qp || at->brake) {
		if (at->brake != request || odds != SURELY)
			bfj_lose(judge, at);
		return;
	}
	at->brake = request;
	at->states |= STATE(SQD);
}

void bfj_sign(struct bf_judge *judge, struct request *request, const struct place *place,
	      struct qp *at, bool to_wire, enum odds odds)
{
	struct region *mkey = place->signer;
	struct signature_error error = { 0 };
	enum odds fails = MAYBE;

	if (!mkey || !odds)
		return;
	if (is_predictable(mkey, place, odds) &&
	    convert(judge, &request->payload, &mkey->signature, to_wire, &error)) {
		fails = error.doubtful ? MAYBE : surely_if(error.type);
	} else {
		bfj_forget_payload(request);
		/* No signature is longer than its block, so this covers the place. */
		request->payload.length = to_wire ? request->length : 2 * request->length;
	}
	mkey->transfers++;
	judge->run.has_signatures = true;
	mkey->checked_blurs = judge->shadow.blurs;
	bfj_feature(judge, FEATURE_SIGNATURE,
		    mkey->signature.memory.type << 8 | mkey->signature.wire.type, to_wire,
		    error.type << 2 | fails);
	if (!fails)
		return;
	note_error(judge, mkey, at == request->qp ? request : NULL, &error, fails);
	/* The error takes an entry of its own in a CQ. */
	bfj_add_stale(judge, at->send_cq);
	bfj_add_stale(judge, at->receive_cq);
	if (at->flags & BF_QP_SIG_PIPELINING)
		stop_pipeline(judge, request, at, fails);
}

/* The library learns of an error when it polls the entry that reports it. */
static enum odds error_is_known(const struct bf_judge *judge, const struct region *mkey)
{
	const struct request *request = mkey->error_request;

	if (mkey->doubtful || mkey->signature_doubtful || judge->run.blind ||
	    (mkey->transfers && mkey->checked_blurs != judge->shadow.blurs))
		return MAYBE;
	/* The library reads an error by its latest signature, which may be waiting or flushed. */
	if (mkey->error_odds == SURELY &&
	    (judge->run.signatures_doubtful || mkey->library_doubtful || mkey->awaited_change))
		return MAYBE;
	if (mkey->error_odds != SURELY)
		return mkey->error_odds;
	if (request)
		return request->fate == FATE_COMPLETED && !request->inexact ? SURELY : MAYBE;
	return judge->run.drained_at > mkey->error_at && !judge->run.inexact_requests ? SURELY
										      : MAYBE;
}

static void check_detail(struct bf_judge *judge, const struct bf_record *result,
			 enum bf_field field, uint64_t wanted, uint64_t also)
{
	uint64_t seen = bf_get(result, field);

	if (seen != wanted && seen != also)
		bfj_report(judge,
			   &(struct charge){ CHECK_SIGNATURE, .aspect = bf_fields[field].name,
					     .expected = "right", .observed = "wrong",
					     .field = field, .wanted = wanted },
			   "%s is %#" PRIx64 " and not %#" PRIx64, bf_fields[field].name, seen,
			   wanted);
}

/* For a tag nothing is calculated, so the man page leaves open which value is the actual one. */
static void check_details(struct bf_judge *judge, const struct bf_record *result,
			  const struct signature_error *error)
{
	bool swapped = error->type != MLX5DV_MKEY_SIG_BLOCK_BAD_GUARD &&
		       bf_get(result, BF_F_ACTUAL) == error->stored;
	uint64_t actual = swapped ? error->stored : error->correct;
	uint64_t expected = swapped ? error->correct : error->stored;

	check_detail(judge, result, BF_F_ACTUAL, actual, actual);
	check_detail(judge, result, BF_F_EXPECTED, expected, expected);
	check_detail(judge, result, BF_F_OFFSET, error->first_offset, error->last_offset);
}

void bfj_check_mkey(struct bf_judge *judge, const struct bf_record *result)
{
	struct region *mkey = bfj_argument(judge, BF_F_TARGET, BF_KIND_MKEY);
	uint64_t seen = bf_get(result, BF_F_ERROR), wanted;
	struct ruling ruling = { 0 };
	enum odds known;

	if (!mkey)
		return;
	known = error_is_known(judge, mkey);
	bfj_rule(&ruling,
		 maybe_if(!(mkey->mkey_flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE)),
		 "no_signature");
	bfj_rule(&ruling, maybe_if(known == MAYBE), "reconfigured");
	if (!bfj_check_result(judge, result, &ruling))
		return;
	wanted = known ? mkey->error.type : MLX5DV_MKEY_NO_ERR;
	if (known != MAYBE && seen != wanted)
		bfj_report(judge,
			   &(struct charge){ CHECK_SIGNATURE, .aspect = "error",
					     .expected = bfj_word(bf_words_mkey_error, wanted),
					     .observed = bfj_word(bf_words_mkey_error, seen),
					     .field = BF_F_ERROR, .wanted = wanted },
			   "the first bad block is at offset %" PRIu64, mkey->error.first_offset);
	else if (known == SURELY)
		check_details(judge, result, &mkey->error);
	if (known == SURELY) {
		mkey->error_odds = NEVER;
		mkey->error_at = 0;
	} else if (seen) {
		mkey->error_odds = MAYBE;
	}
}

static bool is_mkey(const struct region *region)
{
	return region && region->object.kind == BF_KIND_MKEY;
}

bool bfj_may_be_signed(struct bf_judge *judge, const struct request *request)
{
	bool side = request->owner->side;
	bool has_mkey;

	if (!judge->run.has_signatures)
		return false;
	has_mkey = is_mkey(bfj_find_key(judge, NULL, !DEVICE_HAS(judge, LOOPBACK) && !side,
					request->rkey, true));
	for (size_t i = 0; i < request->sge_count; i++)
		has_mkey |= is_mkey(bfj_find_key(judge, NULL, side, request->sges[i].key, false));
	return has_mkey;
}
