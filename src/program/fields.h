/* The fields of vocabulary.def, as an enumeration and a table. */
#ifndef BF_PROGRAM_FIELDS_H
#define BF_PROGRAM_FIELDS_H

#include "src/program/words.h"

/* What a name stands for. These are bits, so that an argument can take several kinds. */
enum bf_kind {
	BF_KIND_PD = 1 << 0,
	BF_KIND_TD = 1 << 1,
	BF_KIND_MR = 1 << 2,
	BF_KIND_MW = 1 << 3,
	BF_KIND_MKEY = 1 << 4,
	BF_KIND_CHANNEL = 1 << 5,
	BF_KIND_CQ = 1 << 6,
	BF_KIND_SRQ = 1 << 7,
	BF_KIND_XRCD = 1 << 8,
	BF_KIND_QP = 1 << 9,
	BF_KIND_AH = 1 << 10,
	BF_KIND_DM = 1 << 11,
	BF_KIND_DMAH = 1 << 12,
	BF_KIND_BUF = 1 << 13,
	BF_KIND_CONTEXT = 1 << 14,
	BF_KIND_DEVX = 1 << 15, /* a UMEM, a UAR, a channel or another of enum bf_devx_object */
	BF_KIND_COUNTER = 1 << 16,
	BF_KIND_WR = 1 << 28,
	BF_KIND_CALL = 1 << 29, /* the result of any other call */
	BF_KIND_DEVICE = 1 << 30,
	BF_KIND_REGION = BF_KIND_MR | BF_KIND_MW | BF_KIND_MKEY,
	BF_KIND_ANY_OBJECT = BF_KIND_PD | BF_KIND_TD | BF_KIND_REGION | BF_KIND_CHANNEL |
			     BF_KIND_CQ | BF_KIND_SRQ | BF_KIND_XRCD | BF_KIND_QP | BF_KIND_AH |
			     BF_KIND_DM | BF_KIND_DMAH | BF_KIND_BUF | BF_KIND_CONTEXT |
			     BF_KIND_DEVX | BF_KIND_COUNTER,
};

enum bf_type {
	BF_TYPE_NUMBER, /* 64, 4k, 2^32-1, a.max_send_wr+1, dev.max_cqe/2, i*64 */
	BF_TYPE_KEY,	/* mr.lkey, mw.old_rkey, mr.rkey+1: never a bare number */
	BF_TYPE_CHOICE, /* one word */
	BF_TYPE_FLAGS,	/* words and numbers joined by |, or `none` */
	BF_TYPE_OBJECT, /* a name */
	BF_TYPE_SPAN,	/* REGION:OFFSET:LENGTH[:KEY] */
	BF_TYPE_PLACE,	/* REGION:OFFSET[:KEY] */
};

enum bf_field {
	BF_F_NONE,
#define NUMBER(id, ...) BF_F_##id,
#define HEX(id, ...) BF_F_##id,
#define KEY(id, ...) BF_F_##id,
#define CHOICE(id, ...) BF_F_##id,
#define FLAGS(id, ...) BF_F_##id,
#define OBJECT(id, ...) BF_F_##id,
#define SPAN(id, ...) BF_F_##id,
#define PLACE(id, ...) BF_F_##id,
#include "src/program/vocabulary.def"
	BF_FIELD_COUNT,
	BF_BEFORE_MEMBERS = BF_FIELD_COUNT - 1, /* of answers: see members.h */
#define MEMBER(answer, name, ...) BF_M_##answer##_##name,
#define DERIVED MEMBER
#include "src/program/members.def"
	BF_MEMBERS_END,
};

struct bf_field_info {
	const char *name;
	enum bf_type type;
	unsigned bits;		     /* a number is cut to this width when it is resolved */
	const struct bf_word *words; /* of a choice or flags */
	unsigned kinds;		     /* what an object, span or place may name */
	unsigned owners;	     /* the kinds that have this field */
	const char *help;
	bool is_hex;
};

extern const struct bf_field_info bf_fields[BF_MEMBERS_END];

/* Finds a field by name, in any letter case. Returns BF_F_NONE if there is none. */
enum bf_field bf_field_find(const char *name, size_t length);

/* Prints a choice's word, or flags joined by |. Whatever has no word is printed in hex. */
void bf_field_print_words(FILE *out, enum bf_field field, uint64_t value);

/* Whether people read the field's numbers in hex: keys, tags, addresses and masks. */
bool bf_field_is_hex(enum bf_field field);

/* "QP", "MR" and so on, for one kind. */
const char *bf_kind_name(enum bf_kind kind);

#endif
