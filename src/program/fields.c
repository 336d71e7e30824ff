#include "program/fields.h"

/* Short names for the kinds, as fields.def uses them. */
enum {
	PD = BF_KIND_PD,
	TD = BF_KIND_TD,
	MR = BF_KIND_MR,
	MW = BF_KIND_MW,
	MKEY = BF_KIND_MKEY,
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
	[BF_F_##id] = { #name, BF_TYPE_NUMBER, bits, NULL, 0, owners, help },
#define KEY(id, name, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_KEY, 32, NULL, 0, owners, help },
#define CHOICE(id, name, words, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_CHOICE, 32, bf_words_##words, 0, owners, help },
#define FLAGS(id, name, words, owners, help) \
	[BF_F_##id] = { #name, BF_TYPE_FLAGS, 64, bf_words_##words, 0, owners, help },
#define OBJECT(id, name, kinds, help) \
	[BF_F_##id] = { #name, BF_TYPE_OBJECT, 32, NULL, kinds, 0, help },
#define SPAN(id, name, kinds, help) \
	[BF_F_##id] = { #name, BF_TYPE_SPAN, 64, NULL, kinds, 0, help },
#define PLACE(id, name, kinds, help) \
	[BF_F_##id] = { #name, BF_TYPE_PLACE, 64, NULL, kinds, 0, help },

const struct bf_field_info bf_fields[BF_FIELD_COUNT] = {
	[BF_F_NONE] = { .name = "" },
#include "program/fields.def"
};

static const char *const kind_names[] = {
	"PD", "TD", "MR", "MW", "mkey", "channel", "CQ", "SRQ", "XRCD", "QP", "AH", "request",
	"call", "device",
};
/* clang-format on */

enum bf_field bf_field_find(const char *name, size_t length)
{
	for (enum bf_field field = BF_F_NONE + 1; field < BF_FIELD_COUNT; field++)
		if (bf_word_is(bf_fields[field].name, name, length))
			return field;
	return BF_F_NONE;
}

const char *bf_kind_name(enum bf_kind kind)
{
	return kind_names[__builtin_ctz(kind)];
}
