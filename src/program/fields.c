#include "src/program/fields.h"

#include <inttypes.h>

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
#include "src/program/fields.def"
};

static const char *const kind_names[] = {
	"PD", "TD", "MR", "MW", "mkey", "channel", "CQ", "SRQ", "XRCD", "QP", "AH", "request",
	"call", "device",
};

static const bool in_hex[BF_FIELD_COUNT] = {
	[BF_F_ADDRESS] = true, [BF_F_IOVA] = true, [BF_F_WR_ID] = true, [BF_F_IMM] = true,
	[BF_F_QKEY] = true, [BF_F_BYTE] = true, [BF_F_XOR] = true, [BF_F_NUMBER] = true,
	[BF_F_APP_TAG] = true, [BF_F_REF_TAG] = true, [BF_F_CHECK_MASK] = true,
	[BF_F_COPY_MASK] = true, [BF_F_ACTUAL] = true, [BF_F_EXPECTED] = true,
	[BF_F_VENDOR_ERR] = true,
};
/* clang-format on */

enum bf_field bf_field_find(const char *name, size_t length)
{
	for (enum bf_field field = BF_F_NONE + 1; field < BF_FIELD_COUNT; field++)
		if (bf_word_is(bf_fields[field].name, name, length))
			return field;
	return BF_F_NONE;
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
	const char *word;

	if (info->type == BF_TYPE_FLAGS) {
		print_flags(out, info->words, value);
		return;
	}
	word = bf_word_text(info->words, value);
	if (word)
		fputs(word, out);
	else
		fprintf(out, "0x%" PRIx64, value);
}

bool bf_field_is_hex(enum bf_field field)
{
	return in_hex[field] || bf_fields[field].type == BF_TYPE_KEY;
}

const char *bf_kind_name(enum bf_kind kind)
{
	return kind_names[__builtin_ctz(kind)];
}
