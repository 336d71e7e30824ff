/* Turns a trace's numbers back into C: constants by name, and addresses and keys as variables. */
#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "harness/export/writer.h"

#define MARGIN 65536	    /* mapped around each area, for addresses that are a little off */
#define FARTHEST BF_BIT(42) /* from an area; beyond it an address is an iova or an offset */
#define WR_ID_BASE 0xbf00000000ULL

static const char *const prefixes[BF_FIELD_COUNT] = {
	[BF_F_ACCESS] = "IBV_ACCESS_",
	[BF_F_FLAGS] = "IBV_SEND_",
	[BF_F_STATE] = "IBV_QPS_",
	[BF_F_MASK] = "IBV_QP_",
	[BF_F_OP] = "IBV_WR_",
	[BF_F_OPS] = "IBV_QP_EX_WITH_",
	[BF_F_STATUS] = "IBV_WC_",
	[BF_F_EVENT] = "IBV_EVENT_",
	[BF_F_READERS] = "IBV_WC_EX_WITH_",
	[BF_F_MTU] = "IBV_MTU_",
	[BF_F_CHANGE] = "IBV_REREG_MR_CHANGE_",
	[BF_F_RESULT] = "",
};

/* Where verbs spells a word otherwise. NULL: it has no name for it. */
static const struct spelling {
	enum bf_field field;
	const char *word, *verbs;
} spellings[] = {
	{ BF_F_OP, "send_imm", "send_with_imm" },
	{ BF_F_OP, "send_inv", "send_with_inv" },
	{ BF_F_OP, "write", "rdma_write" },
	{ BF_F_OP, "write_imm", "rdma_write_with_imm" },
	{ BF_F_OP, "read", "rdma_read" },
	{ BF_F_OP, "cmp_swap", "atomic_cmp_and_swp" },
	{ BF_F_OP, "fetch_add", "atomic_fetch_and_add" },
	{ BF_F_OP, "invalid", NULL },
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
	{ BF_F_RESULT, "ok", NULL },
	{ BF_F_RESULT, "refused", NULL },
};

static const struct {
	const char *name, *type;
} kinds[] = {
	{ "pd", "ibv_pd" }, { "td", "ibv_td" },	       { "mr", "ibv_mr" },
	{ "mw", "ibv_mw" }, { "mkey", "mlx5dv_mkey" }, { "channel", "ibv_comp_channel" },
	{ "cq", "ibv_cq" }, { "srq", "ibv_srq" },      { "xrcd", "ibv_xrcd" },
	{ "qp", "ibv_qp" }, { "ah", "ibv_ah" },
};

const char *export_phrase(struct writer *w, const char *format, ...)
{
	char *phrase = w->phrases[w->next_phrase++ % PHRASES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phrase, PHRASE_BYTES, format, arguments);
	va_end(arguments);
	return phrase;
}

void export_line(struct writer *w, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputc('\t', w->body);
	vfprintf(w->body, format, arguments);
	fputc('\n', w->body);
	va_end(arguments);
}

struct thing *export_thing(struct writer *w, uint64_t id)
{
	return &w->things[id < w->thing_count ? id : 0];
}

const char *export_object(struct writer *w, uint64_t id)
{
	enum bf_kind kind = export_thing(w, id)->kind;

	return kind ? export_phrase(w, "%s%" PRIu64, kinds[__builtin_ctz(kind)].name, id) : "NULL";
}

bool export_creation(struct writer *w, const struct bf_record *call, const struct bf_record *reply,
		     const char *expression)
{
	struct thing *thing = export_thing(w, GET(call, ID));
	const char *name;

	if (thing == w->things) {
		w->obstacle = "an object has no number";
		return false;
	}
	thing->kind = bf_operations[call->op].result;
	thing->alive = reply && !GET(reply, RESULT);
	name = NAME(w, call, ID);
	fprintf(w->variables, "static struct %s *%s;\n",
		thing->extended ? "ibv_cq_ex" : kinds[__builtin_ctz(thing->kind)].type, name);
	if (thing->alive && !w->is_decisive) {
		export_line(w, "NEED(%s = %s);", name, expression);
	} else {
		export_line(w, "%s = %s;", name, expression);
		if (reply)
			export_line(w, "result = %s ? 0 : errno;", name);
	}
	return thing->alive;
}

static const char *constant(struct writer *w, enum bf_field field, uint64_t value)
{
	const char *word = bf_word_text(bf_fields[field].words, value);
	enum bf_field like = field == BF_F_OPS ? BF_F_OP : field;
	char *text;

	for (size_t i = 0; word && i < BF_COUNT(spellings); i++)
		if (spellings[i].field == like && !strcmp(spellings[i].word, word))
			word = spellings[i].verbs;
	if (!word || !prefixes[field])
		return export_phrase(w, "%#" PRIx64, value);
	text = (char *)export_phrase(
		w, "%s%s", value >> BF_OPS_DV_SHIFT ? "MLX5DV_QP_EX_WITH_" : prefixes[field], word);
	for (char *letter = text; *letter; letter++)
		*letter = toupper((unsigned char)*letter);
	return text;
}

const char *export_words(struct writer *w, enum bf_field field, uint64_t value)
{
	char text[PHRASE_BYTES] = "0";
	unsigned phrase = w->next_phrase;
	size_t used = 0;

	if (bf_fields[field].type != BF_TYPE_FLAGS)
		return bf_fields[field].words ? constant(w, field, value)
					      : export_phrase(w, "%" PRIu64, value);
	for (; value && used < sizeof(text); value &= value - 1) {
		used += snprintf(text + used, sizeof(text) - used, "%s%s", used ? " | " : "",
				 constant(w, field, value & -value));
		w->next_phrase = phrase;
	}
	return export_phrase(w, "%s", text);
}

const char *export_wr_id(struct writer *w, uint64_t wr_id)
{
	return export_phrase(w, "ID(%" PRId64 ")", (int64_t)(wr_id - WR_ID_BASE));
}

void export_remember(struct writer *w, enum bf_field field, uint64_t id, uint32_t value,
		     const char *source)
{
	struct thing *thing = export_thing(w, id);
	struct symbol symbol = { field, value, "" };

	snprintf(symbol.name, sizeof(symbol.name), thing->keys ? "%s%u_%u" : "%s%u",
		 bf_fields[field].name, (unsigned)id, thing->keys);
	thing->keys += field != BF_F_LKEY;
	w->symbols =
		bf_reserve(w->symbols, &w->symbol_capacity, w->symbol_count + 1, sizeof(symbol));
	w->symbols[w->symbol_count++] = symbol;
	fprintf(w->variables, "static uint32_t %s;\n", symbol.name);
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

static const char *relative(struct writer *w, uint64_t address)
{
	uint64_t least = FARTHEST;
	size_t best = w->area_count;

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
