#include "src/program/fields.h"

#include <inttypes.h>

#include "src/program/name_index.h"

/* Short names for the kinds, as vocabulary.def uses them. */
enum {
	PD = BF_KIND_PD,
	TD = BF_KIND_TD,
	CONTEXT = BF_KIND_CONTEXT,
	MR = BF_KIND_MR,
	MW = BF_KIND_MW,
	MKEY = BF_KIND_MKEY,
	DEVX = BF_KIND_DEVX,
	COUNTER = BF_KIND_COUNTER,
	DM = BF_KIND_DM,
	DMAH = BF_KIND_DMAH,
	BUF = BF_KIND_BUF,
	CHANNEL = BF_KIND_CHANNEL,
	CQ = BF_KIND_CQ,
	SRQ = BF_KIND_SRQ,
	XRCD = BF_KIND_XRCD,
	QP = BF_KIND_QP,
	AH = BF_KIND_AH,
	WR = BF_KIND_WR,
	CALL = BF_KIND_CALL,
	DEVICE = BF_KIND_DEVICE,
	ANY_OBJECT = BF_KIND_ANY_OBJECT,
	REGION = BF_KIND_REGION,
};

/* clang-format off */
#define NUMBER(id, name, bits, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_NUMBER, bits, NULL, 0, owners, help, false },
#define HEX(id, name, bits, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_NUMBER, bits, NULL, 0, owners, help, true },
#define KEY(id, name, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_KEY, 32, NULL, 0, owners, help, true },
#define CHOICE(id, name, words, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_CHOICE, 32, bf_words_##words, 0, owners, help, false },
#define FLAGS(id, name, words, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_FLAGS, 64, bf_words_##words, 0, owners, help, false },
#define OBJECT(id, name, kinds, help) \
	[BF_F_##id] = { #name, BF_TYPE_OBJECT, 32, NULL, kinds, 0, help, false },
#define SPAN(id, name, kinds, help) \
	[BF_F_##id] = { #name, BF_TYPE_SPAN, 64, NULL, kinds, 0, help, false },
#define PLACE(id, name, kinds, help) \
	[BF_F_##id] = { #name, BF_TYPE_PLACE, 64, NULL, kinds, 0, help, false },

const struct bf_field_info bf_fields[BF_MEMBERS_END] = {
	[BF_F_NONE] = { .name = "" },
#include "src/program/vocabulary.def"
#define bf_words_none NULL
#define TYPED(traits, type, words, ...) BF_TYPE_##type, 64, bf_words_##words
#define MEMBER(answer, name, path, ...) \
	[BF_M_##answer##_##name] = { #answer "_" #name, TYPED(__VA_ARGS__, NUMBER, none, 0), 0, 0, "", false },
#define DERIVED MEMBER
#include "src/program/members.def"
};

static const struct bf_word kind_names[] = {
	{ "PD", PD }, { "TD", TD }, { "MR", MR }, { "MW", MW }, { "mkey", MKEY },
	{ "DM", DM }, { "DMA handle", DMAH }, { "buffer", BUF }, { "context", CONTEXT },
	{ "DevX object", DEVX }, { "counter", COUNTER },
	{ "channel", CHANNEL }, { "CQ", CQ }, { "SRQ", SRQ }, { "XRCD", XRCD }, { "QP", QP },
	{ "AH", AH }, { "request", WR }, { "call", CALL }, { "device", DEVICE }, { NULL, 0 },
};
/* clang-format on */

static struct name_index names;
_Static_assert(BF_MEMBERS_END <= NAME_INDEX_ROWS, "the index has room for every field");

__attribute__((constructor)) static void index_names(void)
{
	for (enum bf_field field = BF_F_NONE + 1; field < BF_MEMBERS_END; field++)
		bf_name_index_add(&names, bf_fields[field].name, field);
}

enum bf_field bf_field_find(const char *name, size_t length)
{
	return bf_name_index_find(&names, name, length, BF_F_NONE);
}

static void print_flags(FILE *out, const struct bf_word *words, uint64_t value)
{
	const char *separator = "";

	if (!value)
		fputs("none", out);
	for (; words->text && value; words++) {
		if (words->value && (value & words->value) == words->value) {
			fputs(separator, out);
			fputs(words->text, out);
			value &= ~words->value;
			separator = "|";
		}
	}
	if (value)
		fprintf(out, "%s%#" PRIx64, separator, value);
}

void bf_field_print_words(FILE *out, enum bf_field field, uint64_t value)
{
	const struct bf_field_info *info = &bf_fields[field];
	const char *word = info->type == BF_TYPE_FLAGS ? NULL : bf_word_text(info->words, value);

	if (info->type == BF_TYPE_FLAGS)
		print_flags(out, info->words, value);
	else if (word)
		fputs(word, out);
	else
		fprintf(out, "0x%" PRIx64, value);
}

bool bf_field_is_hex(enum bf_field field)
{
	return bf_fields[field].is_hex;
}

const char *bf_kind_name(enum bf_kind kind)
{
	return bf_word_text(kind_names, kind & -kind);
}
