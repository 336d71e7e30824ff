/*
 * The table of operations. The parser, printer, mutator, minimiser and language reference all
 * follow from it.
 */
#ifndef BF_PROGRAM_OPERATIONS_H
#define BF_PROGRAM_OPERATIONS_H

#include "src/program/fields.h"

enum bf_op {
	BF_OP_ALLOC_PD,
	BF_OP_ALLOC_TD,
	BF_OP_PARENT_DOMAIN,
	BF_OP_REG_MR,
	BF_OP_REREG_MR,
	BF_OP_ALLOC_MW,
	BF_OP_CREATE_MKEY,
	BF_OP_CHECK_MKEY,
	BF_OP_CREATE_CHANNEL,
	BF_OP_CREATE_CQ,
	BF_OP_RESIZE_CQ,
	BF_OP_ARM_CQ,
	BF_OP_GET_CQ_EVENT,
	BF_OP_OPEN_XRCD,
	BF_OP_CREATE_SRQ,
	BF_OP_MODIFY_SRQ,
	BF_OP_QUERY_SRQ,
	BF_OP_CREATE_AH,
	BF_OP_CREATE_QP,
	BF_OP_MODIFY_QP,
	BF_OP_QUERY_QP,
	BF_OP_CONNECT,
	BF_OP_PAIR,
	BF_OP_DESTROY,
	BF_OP_POST,
	BF_OP_POST_RECV,
	BF_OP_POST_BIND,
	BF_OP_POST_MEMCPY,
	BF_OP_POST_MKEY,
	BF_OP_BATCH,
	BF_OP_CANCEL,
	BF_OP_POLL,
	BF_OP_START_POLL,
	BF_OP_NEXT_POLL,
	BF_OP_END_POLL,
	BF_OP_SETTLE,
	BF_OP_STEP,
	BF_OP_CHOOSE,
	BF_OP_FILL,
	BF_OP_REPEAT,
	BF_OP_END,
	BF_OP_EXPECT,
	BF_OP_EXPECT_BYTES,
	BF_OP_COUNT,
};

enum bf_presence {
	BF_POSITIONAL, /* required, and written without its name */
	BF_REQUIRED,
	BF_DEFAULTED, /* has `fallback` when it is not given */
	BF_OPTIONAL,  /* `absent` says what happens when it is not given */
};

struct bf_parameter {
	enum bf_field field; /* BF_F_NONE ends a list */
	enum bf_presence presence;
	uint64_t fallback;
	const char *absent;
	unsigned kinds;	     /* narrows what the field may name; 0 leaves it */
	enum bf_field limit; /* where the boundary lies: a field of the target or of the device */
};

enum bf_trait {
	BF_TRAIT_REQUEST = 1 << 0, /* posts a work request, so it may stand in a batch */
	BF_TRAIT_BLOCK = 1 << 1,   /* `end` closes it */
	BF_TRAIT_EXPECTATION = 1 << 2,
};

#define BF_MAX_PARAMETER_LISTS 3

struct bf_operation {
	const char *name;
	enum bf_kind result; /* what a name before `=` stands for; 0 if it can have none */
	unsigned traits;
	uint64_t needs; /* features without which the executor skips it */
	/* Use bf_parameter_at: operations share lists. */
	const struct bf_parameter *lists[BF_MAX_PARAMETER_LISTS];
	const char *help;
};

extern const struct bf_operation bf_operations[BF_OP_COUNT];

/* Finds an operation by name, in any letter case. Returns BF_OP_COUNT if there is none. */
enum bf_op bf_operation_find(const char *name, size_t length);

/* The operation's parameters in order, positional ones first; NULL past the last. */
const struct bf_parameter *bf_parameter_at(enum bf_op op, size_t index);

/* NULL if the operation does not take the field. */
const struct bf_parameter *bf_parameter_find(enum bf_op op, enum bf_field field);

/* The kinds that an argument may name. */
unsigned bf_parameter_kinds(const struct bf_parameter *parameter);

#endif
