#include "harness/export/values.h"

#include <ctype.h>
#include <string.h>

#include "harness/export/hosts.h"
#include "src/program/requests.h"

#define MARGIN 65536	    /* mapped around each area, for addresses that are a little off */
#define FARTHEST BF_BIT(42) /* from an area; beyond it an address is an iova or an offset */
#define BESIDE_BUFFER 16ULL /* a library's buffers lie closer together than areas */
#define OLDER_WR_ID_BASE 0xbf00000000ULL /* of stored traces */

static const char *const prefixes[BF_FIELD_COUNT] = {
	[BF_F_ACCESS] = "IBV_ACCESS_",
	[BF_F_FLAGS] = "IBV_SEND_",
	[BF_F_STATE] = "IBV_QPS_",
	[BF_F_CUR_STATE] = "IBV_QPS_",
	[BF_F_MIG_STATE] = "IBV_MIG_",
	[BF_F_CREATE_FLAGS] = "IBV_QP_CREATE_",
	[BF_F_MASK] = "IBV_QP_",
	[BF_F_OP] = "IBV_WR_",
	[BF_F_OPS] = "IBV_QP_EX_WITH_",
	[BF_F_STATUS] = "IBV_WC_",
	[BF_F_EVENT] = "IBV_EVENT_",
	[BF_F_READERS] = "IBV_WC_EX_WITH_",
	[BF_F_MTU] = "IBV_MTU_",
	[BF_F_CHANGE] = "IBV_REREG_MR_CHANGE_",
	[BF_F_MKEY_FLAGS] = "MLX5DV_MKEY_INIT_ATTR_FLAGS_",
	[BF_F_RESULT] = "",
};

/* Where verbs spells a word otherwise. NULL: not every version has a name for it. */
static const struct spelling {
	enum bf_field field;
	const char *word, *verbs;
} spellings[] = {
	{ BF_F_ACCESS, "flush_global", NULL },
	{ BF_F_ACCESS, "flush_persistent", NULL },
	{ BF_F_MASK, "sqd_notify", "en_sqd_async_notify" },
	{ BF_F_MASK, "access", "access_flags" },
	{ BF_F_MASK, "mtu", "path_mtu" },
	{ BF_F_MASK, "retry", "retry_cnt" },
	{ BF_F_MASK, "max_rd_atomic", "max_qp_rd_atomic" },
	{ BF_F_MASK, "rnr_timer", "min_rnr_timer" },
	{ BF_F_READERS, "timestamp", "completion_timestamp" },
	{ BF_F_READERS, "wallclock", "completion_timestamp_wallclock" },
	{ BF_F_MTU, "zero", NULL },
	{ BF_F_MTU, "invalid", NULL },
	{ BF_F_MKEY_FLAGS, "signature", "block_signature" },
	{ BF_F_MKEY_FLAGS, "update_tag", NULL },
	{ BF_F_MKEY_FLAGS, "remote_invalidate", NULL },
	{ BF_F_RESULT, "ok", NULL },
	{ BF_F_RESULT, "refused", NULL },
};

static const char *verbs_word(enum bf_field field, uint64_t value)
{
	const char *word = bf_word_text(bf_fields[field].words, value);

	if (field == BF_F_OP)
		return bf_request_kind(value)->verbs;
	for (const struct bf_request_kind *kind = bf_request_kinds; kind->word; kind++)
		if (field == BF_F_OPS && kind->builder == value && kind->verbs)
			return kind->verbs;
	for (size_t i = 0; word && i < BF_COUNT(spellings); i++)
		if (spellings[i].field == field && !strcmp(spellings[i].word, word))
			return spellings[i].verbs;
	return word;
}

static const char *constant(struct writer *w, enum bf_field field, uint64_t value)
{
	const char *word = verbs_word(field, value);
	char *text;

	if (!word)
		return export_phrase(w, "%#" PRIx64, value);
	text = (char *)export_phrase(
		w, "%s%s", value >> BF_OPS_DV_SHIFT ? "MLX5DV_QP_EX_WITH_" : prefixes[field], word);
	for (char *letter = text; *letter; letter++)
		*letter = toupper((unsigned char)*letter);
	return text;
}

const char *export_value(struct writer *w, enum bf_field field, uint64_t value)
{
	bool is_flags = bf_fields[field].type == BF_TYPE_FLAGS;
	char text[PHRASE_BYTES] = "0";
	unsigned phrase = w->next_phrase;
	size_t used = 0;

	if (!prefixes[field] && (is_flags || bf_field_is_hex(field) || value > UINT32_MAX))
		return export_phrase(w, "%#" PRIx64, value);
	if (!prefixes[field])
		return export_phrase(w, "%" PRIu64, value);
	if (!is_flags)
		return constant(w, field, value);
	for (; value && used < sizeof(text); value &= value - 1) {
		used += snprintf(text + used, sizeof(text) - used, "%s%s", used ? " | " : "",
				 constant(w, field, value & -value));
		w->next_phrase = phrase;
	}
	return export_phrase(w, "%s", text);
}

const char *export_wr_id(struct writer *w, uint64_t wr_id)
{
	uint64_t base = wr_id >> 32 == OLDER_WR_ID_BASE >> 32 ? OLDER_WR_ID_BASE : BF_WR_ID_BASE;

	return export_phrase(w, "ID(%" PRId64 ")", (int64_t)(wr_id - base));
}

void export_remember(struct writer *w, enum bf_field field, uint64_t id, uint32_t value,
		     const char *source)
{
	struct object *object = export_object(w, id);
	struct symbol symbol = { field, value, "" };

	snprintf(symbol.name, sizeof(symbol.name), object->keys ? "%s%u_%u" : "%s%u",
		 bf_fields[field].name, (unsigned)id, object->keys);
	object->keys += field != BF_F_LKEY;
	w->symbols =
		bf_reserve(w->symbols, &w->symbol_capacity, w->symbol_count + 1, sizeof(symbol));
	w->symbols[w->symbol_count++] = symbol;
	fprintf(w->variables, "%s uint32_t %s;\n", export_shared(w), symbol.name);
	export_line(w, "%s = %s;", symbol.name, source);
}

/* A bad key was made from a good one, so it is written as its distance from the nearest. */
const char *export_symbol(struct writer *w, enum bf_field field, uint32_t value)
{
	bool is_key = field == BF_F_LKEY || field == BF_F_RKEY;
	const struct symbol *best = NULL;
	uint64_t least = UINT64_MAX;

	for (const struct symbol *symbol = w->symbols; symbol < w->symbols + w->symbol_count;
	     symbol++) {
		bool fits = is_key ? symbol->field == BF_F_LKEY || symbol->field == BF_F_RKEY
				   : symbol->field == field;
		uint64_t distance = 2ULL * BF_MIN(value - symbol->value, symbol->value - value) +
				    (symbol->field != field);

		if (fits && distance <= least) {
			best = symbol;
			least = distance;
		}
	}
	if (!best)
		return export_phrase(w, "%#x", value);
	return value == best->value ? export_phrase(w, "%s", best->name)
				    : export_phrase(w, "%s + %#x", best->name, value - best->value);
}

void export_add_area(struct writer *w, uint64_t start, uint64_t length)
{
	struct area added = { start & ~(MARGIN - 1ULL), start + length };
	size_t kept = 0;

	for (size_t i = 0; i < w->area_count; i++) {
		const struct area *area = &w->areas[i];

		if (area->start <= added.end + MARGIN && added.start <= area->end + MARGIN)
			added = (struct area){ BF_MIN(area->start, added.start),
					       BF_MAX(area->end, added.end) };
		else
			w->areas[kept++] = *area;
	}
	w->areas = bf_reserve(w->areas, &w->area_capacity, kept + 1, sizeof(added));
	w->areas[kept] = added;
	w->area_count = kept + 1;
}

void export_add_buffer(struct writer *w, uint64_t id, uint64_t start, uint64_t length)
{
	w->buffers = bf_reserve(w->buffers, &w->buffer_capacity, w->buffer_count + 1,
				sizeof(*w->buffers));
	w->buffers[w->buffer_count++] = (struct library_buffer){ id, start, length };
}

static const char *relative(struct writer *w, uint64_t address)
{
	uint64_t least = FARTHEST;
	size_t best = w->area_count;

	for (size_t i = w->buffer_count; i-- > 0;) {
		const struct library_buffer *buffer = &w->buffers[i];

		if (address - buffer->start + BESIDE_BUFFER < buffer->length + 2 * BESIDE_BUFFER)
			return export_phrase(w, "buf%" PRIu64 "_bytes + %" PRId64, buffer->id,
					     (int64_t)(address - buffer->start));
	}
	for (size_t i = 0; i < w->area_count; i++) {
		const struct area *area = &w->areas[i];
		uint64_t distance = address < area->start ? area->start - address
							  : address - BF_MIN(address, area->end);

		if (distance < least) {
			least = distance;
			best = i;
		}
	}
	if (best == w->area_count)
		return NULL;
	return export_phrase(w, "memory%zu + %" PRId64, best,
			     (int64_t)(address - w->areas[best].start));
}

const char *export_pointer(struct writer *w, uint64_t address)
{
	return relative(w, address) ?: export_phrase(w, "(uint8_t *)%#" PRIx64, address);
}

const char *export_address(struct writer *w, uint64_t address)
{
	const char *pointer = relative(w, address);

	return pointer ? export_phrase(w, "(uintptr_t)%s", pointer)
		       : export_phrase(w, "%#" PRIx64, address);
}
