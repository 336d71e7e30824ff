/*
 * The operations of vocabulary.def, as an enumeration and a table. The parser, printer, mutator,
 * minimiser, triggers, exporter and reference page follow from it. Ask for a trait, and never
 * compare operations by their order.
 */
#ifndef BF_PROGRAM_OPERATIONS_H
#define BF_PROGRAM_OPERATIONS_H

#include "src/program/members.h"

enum bf_op {
#define OPERATION(id, ...) BF_OP_##id,
#include "src/program/vocabulary.def"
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
	BF_TRAIT_COMMAND = 1 << 3, /* control path: it sends the device a command */
	BF_TRAIT_POLL = 1 << 4,	   /* one of the ways to poll a CQ */
	BF_TRAIT_NO_CALL = 1 << 5, /* no library call bears its name, so no trigger can name it */
	BF_TRAIT_STARTS_WORK = 1 << 6, /* requests or flushes may complete because of it */
	BF_TRAIT_QUERY = 1 << 15,      /* it asks something, and changes no object */
};

/* A field that a call returns, and the C expression that holds it after the call. */
struct bf_c_result {
	enum bf_field field; /* BF_F_NONE ends a list */
	const char *expression;
};

/*
 * How a reproducer makes the call. In these templates `$field` stands for that field of the call's
 * record: an object's variable, a key's, a number, or the names of constants. They may use
 * `context` and the helpers of harness/export/helpers.c. With no `call`, the exporter has code of
 * its own for the operation.
 */
struct bf_c_form {
	const char *variable;	    /* the declaration of one that only this call uses */
	const char *before, *after; /* statements */
	/* An expression: the new object, a request's builder, or else 0 or an errno. */
	const char *call;
	const struct bf_c_result *results; /* lets `expect` and a reproducer test them */
};

#define BF_MAX_PARAMETER_LISTS 4

struct bf_operation {
	const char *name;
	enum bf_kind result; /* what a name before `=` stands for; 0 if it can have none */
	unsigned traits;
	uint64_t needs;	  /* features without which the executor skips it */
	uint64_t answers; /* a bit for each enum bf_answer whose members it returns */
	/* Use bf_parameter_at: operations share lists. */
	const struct bf_parameter *lists[BF_MAX_PARAMETER_LISTS];
	const char *help;
	struct bf_c_form c;
};

extern const struct bf_operation bf_operations[BF_OP_COUNT];

/* Whether the operation has any of the traits. */
static inline bool bf_op_is(enum bf_op op, unsigned traits)
{
	return bf_operations[op].traits & traits;
}

/* Whether the field is a member of what the operation answers. */
static inline bool bf_op_answers(enum bf_op op, enum bf_field field)
{
	return bf_is_member(field) &&
	       (bf_operations[op].answers & BF_BIT(bf_member(field)->answer));
}

/* Whether a statement may leave the argument out. */
static inline bool bf_parameter_is_optional(const struct bf_parameter *parameter)
{
	return parameter->presence == BF_DEFAULTED || parameter->presence == BF_OPTIONAL;
}

/* Finds an operation by name, in any letter case. Returns BF_OP_COUNT if there is none. */
enum bf_op bf_operation_find(const char *name, size_t length);

/* The operation's parameters in order, positional ones first; NULL past the last. */
const struct bf_parameter *bf_parameter_at(enum bf_op op, size_t index);

/* NULL if the operation does not take the field. */
const struct bf_parameter *bf_parameter_find(enum bf_op op, enum bf_field field);

/* NULL if the operation does not declare that it returns the field. */
const struct bf_c_result *bf_result_find(enum bf_op op, enum bf_field field);

/* The kinds that an argument may name. */
unsigned bf_parameter_kinds(const struct bf_parameter *parameter);

#endif
