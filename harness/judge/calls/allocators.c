/* What a call may do with the alloc and free callbacks of parent domains. */
#include <infiniband/mlx5dv.h>
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

#define ASKED(type) BF_ASKED(MLX5DV_RES_TYPE_##type)

static void check_arguments(struct calls *calls, uint64_t wrong)
{
	static const struct bf_word details[] = {
		{ "a callback got another PD than its parent domain", BF_CALLBACK_PD },
		{ "a callback got another pd_context than was given", BF_CALLBACK_CONTEXT },
		{ "the alignment is no power of two", BF_CALLBACK_ALIGNMENT },
		{ "free got a pointer that is no live buffer", BF_CALLBACK_POINTER },
		{ "free got another resource type than alloc", BF_CALLBACK_TYPE },
		{ "bytes beside a buffer have changed", BF_CALLBACK_OVERRUN },
		{ "a buffer was written after it had been freed", BF_CALLBACK_LATE_WRITE },
		{ 0 },
	};

	for (; wrong; wrong &= wrong - 1)
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_ALLOCATOR, .aspect = "callback", .expected = "right",
				   .operation = bfj_call_name(calls), .field = BF_F_WRONG_CALLBACK,
				   .observed = bfj_word(bf_words_wrong_callback, wrong & -wrong)),
			   "%s", bfj_word(details, wrong & -wrong));
}

/* The resource types that libmlx5 needs for the new object, or 0 if it has no rings of its own. */
static uint64_t types_needed(const struct calls *calls)
{
	enum bf_qp_type type = ARGUMENT(calls, TYPE);

	if (ARGUMENT(calls, VIA) == BF_VIA_DEVX)
		return 0;
	if (calls->base->call.op == BF_OP_CREATE_CQ)
		return ASKED(CQ) | ASKED(DBR);
	if (calls->base->call.op == BF_OP_CREATE_SRQ)
		return ASKED(SRQ) | ASKED(DBR);
	if (calls->base->call.op == BF_OP_CREATE_QP && type != BF_QP_DCT &&
	    type != BF_QP_XRC_RECV && type != BF_QP_DEVX)
		return ASKED(QP) | ASKED(DBR);
	return 0;
}

static const char *type_names(uint64_t types, char text[WORDS_SIZE])
{
	size_t length = 0;

	for (const struct bf_word *word = bf_words_asked; word->text; word++)
		if (types & word->value)
			length += snprintf(text + length, WORDS_SIZE - length, "%s%s",
					   length ? "|" : "", word->text);
	return length ? text : "none";
}

/* An SRQ that matches tags has a QP of its own. */
static void check_types(struct calls *calls, const struct object *object)
{
	const struct object *pd = bfj_argument(calls->objects, BF_F_PD, BF_KIND_PD);
	uint64_t needed = types_needed(calls), spare = object->kind == BF_KIND_SRQ ? ASKED(QP) : 0;
	char wanted[WORDS_SIZE], seen[WORDS_SIZE];

	if (pd && pd->allocator && needed && (object->asked & ~spare) != needed)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_ALLOCATOR, BF_F_ASKED, needed,
				       type_names(needed, wanted), type_names(object->asked, seen)),
			   "the provider's memory is to come from the callback, by resource type");
}

static void check_balance(struct calls *calls, int64_t surplus)
{
	if (surplus)
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_ALLOCATOR, .aspect = "blocks", .field = BF_F_BLOCKS,
				   .operation = bfj_call_name(calls),
				   .expected = surplus > 0 ? "freed" : "kept",
				   .observed = surplus > 0 ? "kept" : "freed"),
			   "%" PRId64 " buffers too %s were freed",
			   surplus > 0 ? surplus : -surplus, surplus > 0 ? "few" : "many");
}

void bfj_check_callbacks(struct calls *calls, const struct bf_record *result)
{
	const struct bf_record *call = &calls->base->call;
	enum bf_field subject = GIVEN(calls, ID) ? BF_F_ID : BF_F_TARGET;
	struct object *object = bfj_object(calls->objects, call, subject, BF_KIND_ANY_OBJECT);
	int64_t growth = bf_get(result, BF_F_BLOCKS) - calls->objects->blocks;

	calls->objects->blocks += growth;
	check_arguments(calls, bf_get(result, BF_F_WRONG_CALLBACK));
	bfj_feature(calls->base, FEATURE_SHAPE, call->op, bf_get(result, BF_F_ASKED), growth);
	if (!object) {
		check_balance(calls, growth);
		return;
	}
	object->blocks += growth;
	object->asked |= bf_get(result, BF_F_ASKED);
	if (!object->alive)
		check_balance(calls, object->blocks);
	else if (subject == BF_F_ID)
		check_types(calls, object);
	else if (bf_get(result, BF_F_RESULT))
		check_balance(calls, growth);
}
