#include "harness/judge/base/base.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL /* a feature is 16 bytes, and most records have several */
#include <xxhash.h>

void bfj_base_reset(struct base *base)
{
	bfj_arena_empty(&base->arena);
	bfj_map_empty(&base->seen_features);
	base->features.count = 0;
	base->device = base->near_device = base->hosts[0].device;
	base->profile = base->hosts[0].profile;
	CLEAR_FROM(base, now);
}

void bfj_base_free(struct base *base)
{
	bfj_arena_free(&base->arena);
	bfj_map_free(&base->seen_features);
	free(base->features.items);
}

void bfj_turn_to(struct base *base, bool side)
{
	bool is_far = base->far_sides & BF_BIT(side);

	base->device = is_far ? base->hosts[1].device : base->near_device;
	base->profile = base->hosts[is_far].profile;
}

static void note_choices(struct base *base, const struct bf_record *record)
{
	uint64_t status = bf_get(record, BF_F_TIMEOUT_STATUS);

	if (bf_has(record, BF_F_ANNOUNCE)) {
		uint32_t event = bfj_bit(bf_get(record, BF_F_ANNOUNCE));

		base->announced |= event;
		base->port_events_due |= base->context ? 0 : event;
	}
	if (status && status <= IBV_WC_GENERAL_ERR && status != IBV_WC_WR_FLUSH_ERR)
		base->timeout_statuses |= BF_BIT(status);
}

/* Most of a record's values are absent, so copying only the others is several times faster. */
void bfj_note_call(struct base *base, const struct bf_record *record)
{
	memcpy(&base->call, record, offsetof(struct bf_record, values));
	for (size_t word = 0; word < BF_FIELD_WORDS; word++)
		for (uint64_t bits = record->present[word]; bits; bits &= bits - 1) {
			size_t field = word * 64 + __builtin_ctzll(bits);

			base->call.values[field] = record->values[field];
		}
	base->has_call = true;
	base->has_choices |= record->op == BF_OP_CHOOSE;
	base->failure_armed |= bf_arms_failure(record) || bf_get(record, BF_F_REFUSED_BUFFER);
	if (record->sge_count)
		base->call.sges = memcpy(
			bfj_arena_take(&base->arena, record->sge_count * sizeof(*record->sges)),
			record->sges, record->sge_count * sizeof(*record->sges));
	if (record->op == BF_OP_CHOOSE)
		note_choices(base, record);
}

void bfj_give_up(struct base *base, const char *reason)
{
	base->gave_up = base->gave_up ?: reason;
}

void bfj_feature(struct base *base, enum feature_kind kind, uint32_t first, uint32_t second,
		 uint32_t third)
{
	const uint32_t parts[] = { kind, first, second, third };
	uint32_t hash = XXH3_64bits(parts, sizeof(parts));

	if (bfj_map_get(&base->seen_features, hash))
		return;
	bfj_map_put(&base->seen_features, hash, base);
	APPEND(base->features) = hash;
}
