/* Edits that the mutator and the minimiser share. Each leaves no use of a name that it removed. */
#ifndef BF_FUZZ_EDIT_EDIT_H
#define BF_FUZZ_EDIT_EDIT_H

#include "src/program/program.h"

/* The places in which an argument can mention a name. */
/* clang-format off */
#define BF_ARGUMENT_NAMES(of) { &(of)->name, &(of)->value.name, &(of)->length.name, &(of)->key.name }
/* clang-format on */

static inline bool bf_is_creation(const struct bf_statement *statement)
{
	return bf_operations[statement->op].result & BF_KIND_ANY_OBJECT;
}

static inline bool bf_is_block(const struct bf_statement *statement)
{
	return bf_op_is(statement->op, BF_TRAIT_BLOCK);
}

static inline bool bf_is_request(const struct bf_statement *statement)
{
	return bf_op_is(statement->op, BF_TRAIT_REQUEST);
}

/* Whether a statement is whole without an argument for this field. */
bool bf_is_optional(enum bf_op op, enum bf_field field);

/* The name that an argument holds, or BF_NO_NAME. */
bf_name_id bf_named(const struct bf_statement *statement, enum bf_field field);

/* The constant part of an argument, or the parameter's default. */
uint64_t bf_constant(const struct bf_statement *statement, enum bf_field field);

/* The index of the statement that defines a name; the statement count if none does. */
size_t bf_definition(const struct bf_program *program, bf_name_id name);

/* The innermost block that is open before a statement; `index` itself if none is. */
size_t bf_enclosing(const struct bf_program *program, size_t index);
/* The same for the outermost batch. */
size_t bf_enclosing_batch(const struct bf_program *program, size_t index);

/* Replaces the first argument for the field, or adds one. */
void bf_edit_set(struct bf_statement *statement, const struct bf_argument *argument);
void bf_edit_set_constant(struct bf_statement *statement, enum bf_field field, uint64_t constant);
void bf_edit_set_name(struct bf_statement *statement, enum bf_field field, bf_name_id name);
void bf_edit_unset(struct bf_statement *statement, enum bf_field field);

/* Makes every use of one name a use of another. */
void bf_edit_rename(struct bf_program *program, bf_name_id from, bf_name_id to);

/*
 * Removes statements, with the rest of any block that opens among them. What used their names loses
 * that argument, or goes too if it cannot do without. An `end` stays while its block does.
 */
void bf_edit_remove(struct bf_program *program, size_t index, size_t count);

/* Removes a block's first and last lines, and keeps its body. */
void bf_edit_unwrap(struct bf_program *program, size_t index);

void bf_edit_drop_expectations(struct bf_program *program);

#endif
