/*
 * A program in memory: a flat list of statements over numbered names. It is one case: `vary` and
 * `when` have been expanded (scenario.h). Printing a program and parsing the text gives it back.
 */
#ifndef BF_PROGRAM_PROGRAM_H
#define BF_PROGRAM_PROGRAM_H

#include "src/program/operations.h"

#define BF_PROGRAM_FORMAT 1

/* Limits, well above real use. */
#define BF_MAX_FILE_BYTES (1 << 20)
#define BF_MAX_STATEMENTS 4096
#define BF_MAX_ARGUMENTS 96
#define BF_MAX_NAME_LENGTH 31
#define BF_MAX_DEPTH 4			 /* of blocks */
#define BF_MAX_THREADS 8		 /* of one `parallel` */
#define BF_MAX_STEPS (1 << 20)		 /* statements run, with every `repeat` counted */
#define BF_MAX_CASES 10000		 /* of one file */
#define BF_MAX_EXPANDED_BYTES (16 << 20) /* of all the cases of one file */

/* An index into a program's names. */
typedef uint16_t bf_name_id;
#define BF_NO_NAME 0

enum bf_base {
	BF_BASE_NONE,	/* a constant */
	BF_BASE_NAME,	/* name.field */
	BF_BASE_DEVICE, /* dev.field */
	BF_BASE_ROUND,	/* i */
};

/* base * multiplier / divisor + constant, modulo 2^64. A multiplier or divisor of 0 means 1. */
struct bf_value {
	enum bf_base base;
	enum bf_field field;
	bf_name_id name;
	uint16_t divisor;
	uint32_t multiplier;
	uint64_t constant;
};

/* What stands between an argument's name and its value. Only an expect line has any but `=`. */
enum bf_relation {
	BF_IS,
	BF_IS_NOT,
	BF_AT_LEAST,
	BF_AT_MOST,
	BF_ABOVE,
	BF_BELOW,
};

extern const struct bf_word bf_relations[];

struct bf_argument {
	enum bf_field field;
	enum bf_relation relation;
	bool is_range;		/* from `value` to `length` */
	bf_name_id name;	/* an object, or the region of a span or place */
	struct bf_value value;	/* a number, key, choice or flags; the offset of a span or place */
	struct bf_value length; /* of a span */
	struct bf_value key;	/* of a span or place; with BF_BASE_NONE, the region's own */
};

/*
 * Only `sge` may be repeated, and what an expect line checks, as alternatives. An expect
 * line takes any field that its target has, beside the operation's parameters.
 */
struct bf_statement {
	enum bf_op op;
	unsigned line;	       /* in the source; 0 if it has none */
	bf_name_id results[2]; /* only `pair` has a second */
	size_t argument_count;
	struct bf_argument *arguments;
};

struct bf_name {
	char text[BF_MAX_NAME_LENGTH + 1];
	enum bf_kind kind;
};

/* All zeros is the empty program. */
struct bf_program {
	uint64_t needs; /* features that the device must have */
	uint64_t shuns; /* and must not have: `needs !iwarp` */
	struct bf_statement *statements;
	size_t statement_count, statement_capacity;
	struct bf_name *names; /* names[BF_NO_NAME] is not used */
	size_t name_count, name_capacity;
};

/*
 * Parses one case into an empty program, which stays empty on failure. `path` is only for messages,
 * which read "PATH:LINE:COLUMN: cause". The text need not end in a NUL.
 */
int bf_program_parse(struct bf_program *program, const char *text, size_t length, const char *path,
		     struct bf_error *error);

/* The canonical text, for the caller to free. Statement N is on line N + bf_program_first_line. */
char *bf_program_text(const struct bf_program *program, size_t *length);
unsigned bf_program_first_line(const struct bf_program *program);

/* Prints one statement, with no indent and no newline. */
void bf_statement_print(FILE *out, const struct bf_program *program,
			const struct bf_statement *statement);

/*
 * Checks what the parser would: each name is defined once, before its uses, and has a kind that
 * fits; required arguments are there; blocks close; a batch holds only requests for its target.
 * Returns NULL, or the cause, which lasts until the next call, with the statement's index in
 * *where.
 */
const char *bf_program_check(const struct bf_program *program, size_t *where);

/* Whether it starts with `fork_init early=yes`. */
bool bf_program_inits_fork(const struct bf_program *program);
bool bf_program_has(const struct bf_program *program, enum bf_op op);

void bf_program_copy(struct bf_program *copy, const struct bf_program *program);
void bf_program_free(struct bf_program *program);

/* Adds a name. With NULL for the text, it makes up one that is free, such as "qp3". */
bf_name_id bf_program_add_name(struct bf_program *program, const char *text, enum bf_kind kind);

/* Finds a name in any letter case. Returns BF_NO_NAME if there is none. */
bf_name_id bf_program_find_name(const struct bf_program *program, const char *text, size_t length);

/* Inserts a statement with no arguments before `index`. Pointers to statements go stale. */
struct bf_statement *bf_program_insert(struct bf_program *program, size_t index, enum bf_op op);
void bf_program_remove(struct bf_program *program, size_t index, size_t count);

/* The index of the `end` that closes the block at `index`; `index` itself if it is no block. */
size_t bf_program_block_end(const struct bf_program *program, size_t index);

/* The first argument for a field, or NULL. */
struct bf_argument *bf_statement_find(const struct bf_statement *statement, enum bf_field field);

/* Appends a zeroed argument. Pointers to the statement's arguments go stale. */
struct bf_argument *bf_statement_add(struct bf_statement *statement, enum bf_field field);
void bf_statement_remove(struct bf_statement *statement, size_t index);

/* Whether any argument mentions the name. */
bool bf_statement_uses(const struct bf_statement *statement, bf_name_id name);

/* Applies a value's arithmetic to its base, which is 0 for a constant. */
static inline uint64_t bf_value_apply(const struct bf_value *value, uint64_t base)
{
	if (value->multiplier)
		base *= value->multiplier;
	if (value->divisor)
		base /= value->divisor;
	return base + value->constant;
}

#endif
