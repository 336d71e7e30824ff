/*
 * Left out: MLX5_FREEZE_ON_ERROR_CQE, which hangs by design; MLX5_DEBUG_FILE, a path; those of raw
 * packet queues; MLX5_LOCAL_CPUS, which is read only on Sandy Bridge; and those of libibverbs,
 * which it reads once, before any program runs. libefa has none.
 */
#include "harness/trace/environment.h"

/* clang-format off */
const struct bf_variable bf_variables[] = {
	{ "MLX5_SINGLE_THREADED", BF_F_ENV_SINGLE_THREADED, 0, "0" },
	{ "MLX5_CQE_SIZE", BF_F_ENV_CQE_SIZE, BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "MLX5_SCATTER_TO_CQE", BF_F_ENV_SCATTER, BF_VARIABLE_CHANGES_LIMITS, NULL },
	{ "MLX5_QP_SIGNATURE", BF_F_ENV_QP_SIGNATURE, BF_VARIABLE_BY_PRESENCE | BF_VARIABLE_CHANGES_LIMITS, NULL },
	{ "MLX5_SRQ_SIGNATURE", BF_F_ENV_SRQ_SIGNATURE, BF_VARIABLE_BY_PRESENCE, NULL },
	{ "MLX5_POST_SEND_PREFER_BF", BF_F_ENV_PREFER_BF, 0, NULL },
	{ "MLX5_SHUT_UP_BF", BF_F_ENV_SHUT_UP_BF, 0, NULL },
	{ "MLX5_TOTAL_UUARS", BF_F_ENV_UUARS, BF_VARIABLE_SIGNED, NULL },
	{ "MLX5_NUM_LOW_LAT_UUARS", BF_F_ENV_FAST_UUARS, BF_VARIABLE_SIGNED, NULL },
	{ "MLX5_STALL_CQ_POLL", BF_F_ENV_STALL, 0, NULL },
	{ "MLX5_STALL_NUM_LOOP", BF_F_ENV_STALL_LOOPS, BF_VARIABLE_SIGNED, "60" },
	{ "MLX5_STALL_CQ_POLL_MIN", BF_F_ENV_STALL_MIN, 0, "60" },
	{ "MLX5_STALL_CQ_POLL_MAX", BF_F_ENV_STALL_MAX, 0, "100000" },
	{ "MLX5_STALL_CQ_INC_STEP", BF_F_ENV_STALL_UP, 0, "100" },
	{ "MLX5_STALL_CQ_DEC_STEP", BF_F_ENV_STALL_DOWN, 0, "10" },
	{ "MLX5_DEBUG_MASK", BF_F_ENV_DEBUG_MASK, 0, "0" },
	{ "MLX_CQ_ALLOC_TYPE", BF_F_ENV_CQ_PAGES, BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "MLX_QP_ALLOC_TYPE", BF_F_ENV_QP_PAGES, BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "MLX_SRQ_ALLOC_TYPE", BF_F_ENV_SRQ_PAGES, BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "MLX_MR_ALLOC_TYPE", BF_F_ENV_MR_PAGES, BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "HUGE_CQ", BF_F_ENV_HUGE, BF_VARIABLE_BY_PRESENCE | BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "HUGE_RC", BF_F_ENV_HUGE, BF_VARIABLE_BY_PRESENCE | BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "HUGE_UC", BF_F_ENV_HUGE, BF_VARIABLE_BY_PRESENCE | BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "HUGE_UD", BF_F_ENV_HUGE, BF_VARIABLE_BY_PRESENCE | BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "HUGE_NA", BF_F_ENV_HUGE, BF_VARIABLE_BY_PRESENCE | BF_VARIABLE_FAILS_CREATIONS, NULL },
	{ "MLX_CQ_MIN_LOG2_CONTIG_BSIZE", BF_F_ENV_MIN_BLOCK, 0, NULL },
	{ "MLX_QP_MIN_LOG2_CONTIG_BSIZE", BF_F_ENV_MIN_BLOCK, 0, NULL },
	{ "MLX_SRQ_MIN_LOG2_CONTIG_BSIZE", BF_F_ENV_MIN_BLOCK, 0, NULL },
	{ "MLX_CQ_MAX_LOG2_CONTIG_BSIZE", BF_F_ENV_MAX_BLOCK, 0, NULL },
	{ "MLX_QP_MAX_LOG2_CONTIG_BSIZE", BF_F_ENV_MAX_BLOCK, 0, NULL },
	{ "MLX_SRQ_MAX_LOG2_CONTIG_BSIZE", BF_F_ENV_MAX_BLOCK, 0, NULL },
};
/* clang-format on */

int bf_variable_number(const struct bf_record *call, enum bf_field field, int absent)
{
	int sign = BF_BIT(bf_fields[field].bits - 1);

	return bf_has(call, field) ? ((uint16_t)call->values[field] ^ sign) - sign : absent;
}

const char *bf_variable_text(const struct bf_variable *variable, const struct bf_record *call,
			     char text[BF_VARIABLE_BYTES])
{
	uint64_t value = bf_get(call, variable->field);

	if (variable->traits & BF_VARIABLE_BY_PRESENCE)
		return value ? "y" : NULL;
	if (bf_fields[variable->field].words == bf_words_pages)
		return bf_word_text(bf_words_pages, value);
	snprintf(text, BF_VARIABLE_BYTES, "%d",
		 variable->traits & BF_VARIABLE_SIGNED
			 ? bf_variable_number(call, variable->field, 0)
			 : (int)value);
	return text;
}

void bf_copy_limits(struct bf_record *copy, const struct bf_record *original)
{
	for (enum bf_field field = 0; field < BF_FIELD_COUNT; field++)
		if (bf_has(original, field) && (bf_fields[field].owners & BF_KIND_DEVICE))
			bf_set(copy, field, original->values[field]);
}

void bf_device_follow(struct bf_device *device, const struct bf_record *reply)
{
	if (!bf_has(reply, BF_F_FEATURES))
		return;
	device->features = reply->values[BF_F_FEATURES];
	bf_copy_limits(&device->limits, reply);
}
