#include "harness/judge/queues/qp_settings.h"

#include "harness/judge/queues/address.h"

static const struct {
	enum bf_field field;
	uint32_t mask;
	enum bf_field otherwise;
	uint32_t most;
} rows[SETTING_COUNT] = {
#define SETTING(field, mask, otherwise, most, ...)                                                 \
	{ BF_F_##field, IBV_QP_##mask, BF_F_##otherwise, most },
#include "harness/judge/queues/qp_settings.def"
#undef SETTING
};

static_assert(SETTING_COUNT <= 64, "each setting has a bit of `known`");

void bfj_note_settings(const struct queues *queues, struct qp_settings *settings,
		       const struct bf_record *result)
{
	const struct bf_record *call = &queues->base->call;
	uint64_t mask = ARGUMENT(queues, MASK);

	for (size_t i = 0; i < SETTING_COUNT; i++) {
		enum bf_field field = rows[i].field;
		uint64_t value;

		if (!(mask & rows[i].mask))
			continue;
		/* Only the RETURN has the parts of an address as they were passed. */
		value = value_or(result, rows[i].otherwise,
				 value_or(call, rows[i].otherwise, UINT64_MAX));
		value = value_or(result, field, value_or(call, field, value));
		settings->values[i] = value;
		settings->known &= ~BF_BIT(i);
		if (value <= rows[i].most)
			settings->known |= BF_BIT(i);
	}
}
