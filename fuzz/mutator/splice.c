#include "fuzz/mutator/splice.h"

#include <string.h>

#include "fuzz/mutator/cursor.h"
#include "fuzz/mutator/names.h"
#include "fuzz/mutator/statements.h"

#define MAX_OVERLAID 12 /* whole statements after the pair */

struct splice {
	struct mutation *mutation;
	const struct bf_program *from;
	bf_name_id *meaning; /* of each of the source's names, in the program */
};

static void copy_statement(struct splice *splice, size_t index);

/* Lets an object of the program stand in for a name, and its partner for the name's partner. */
static void adopt(struct splice *splice, bf_name_id name)
{
	struct mutation *mutation = splice->mutation;
	const struct bf_program *program = mutation->program;
	bf_name_id own = bf_pick_name(mutation, splice->from->names[name].kind);
	bf_name_id partner = bf_partner(splice->from, name);
	bf_name_id own_partner = bf_partner(program, own);

	if (own_partner && bf_definition(program, own_partner) >= mutation->at)
		own_partner = BF_NO_NAME;
	if (!own || (partner && !own_partner))
		return;
	/* The ends of an XRC or DC pair differ, so they mostly keep their parts. */
	if (partner && (own < own_partner) != (name < partner) && !one_in(mutation, 6)) {
		bf_name_id other = own;

		own = own_partner;
		own_partner = other;
	}
	splice->meaning[name] = own;
	if (partner && !splice->meaning[partner])
		splice->meaning[partner] = own_partner;
}

/* Makes sure that each name that a statement uses, if defined before `first`, has a meaning. */
static void resolve(struct splice *splice, size_t index, size_t first)
{
	const struct bf_statement *statement = &splice->from->statements[index];

	for (size_t i = 0; i < statement->argument_count; i++) {
		bf_name_id *names[] = BF_ARGUMENT_NAMES(&statement->arguments[i]);

		for (size_t j = 0; j < BF_COUNT(names); j++) {
			bf_name_id name = *names[j];
			size_t definition;

			if (!name || splice->meaning[name])
				continue;
			definition = bf_definition(splice->from, name);
			if (definition >= first)
				continue;
			if (splice->from->names[name].kind == BF_KIND_QP ||
			    one_in(splice->mutation, 2))
				adopt(splice, name);
			if (!splice->meaning[name]) {
				resolve(splice, definition, first);
				copy_statement(splice, definition);
			}
		}
	}
}

static struct bf_argument translate(const struct splice *splice, struct bf_argument argument)
{
	bf_name_id *names[] = BF_ARGUMENT_NAMES(&argument);

	for (size_t i = 0; i < BF_COUNT(names); i++)
		*names[i] = splice->meaning[*names[i]];
	return argument;
}

static void copy_statement(struct splice *splice, size_t index)
{
	const struct bf_statement *source = &splice->from->statements[index];
	struct bf_program *program = splice->mutation->program;
	struct bf_statement *copy = bf_program_insert(program, splice->mutation->at++, source->op);

	for (size_t i = 0; i < source->argument_count; i++)
		*bf_statement_add(copy, source->arguments[i].field) =
			translate(splice, source->arguments[i]);
	for (size_t i = 0; i < BF_COUNT(source->results) && source->results[i]; i++) {
		bf_name_id name = source->results[i];

		copy->results[i] =
			bf_program_add_name(program, NULL, splice->from->names[name].kind);
		splice->meaning[name] = copy->results[i];
	}
}

size_t bf_splice(struct mutation *mutation, const struct bf_program *from, size_t first,
		 size_t count)
{
	bf_name_id meaning[from->name_count + 1];
	struct splice splice = { mutation, from, meaning };
	size_t start;

	memset(meaning, 0, sizeof(meaning));
	for (size_t i = first; i < first + count; i++)
		resolve(&splice, i, first);
	start = mutation->at;
	for (size_t i = first; i < first + count; i++)
		copy_statement(&splice, i);
	return start;
}

static bool creates_pair(const struct bf_statement *statement)
{
	return statement->op == BF_OP_PAIR;
}

/* The current statement, a pair, takes the arguments of the source's and stands for it. */
static void merge_pair(struct splice *splice, const struct bf_statement *source)
{
	struct bf_statement *pair = current(splice->mutation);

	for (size_t i = 0; i < source->argument_count; i++) {
		struct bf_argument argument = translate(splice, source->arguments[i]);

		if (!bf_is_hopeless(splice->mutation, &argument))
			bf_edit_set(pair, &argument);
	}
	for (size_t i = 0; i < BF_COUNT(pair->results); i++)
		splice->meaning[source->results[i]] = pair->results[i];
}

bool bf_overlay(struct mutation *mutation, const struct bf_program *from)
{
	const struct bf_program *program = mutation->program;
	bf_name_id meaning[from->name_count + 1];
	struct splice splice = { mutation, from, meaning };
	size_t pair = 0, opening = 0, host, count;

	while (pair < from->statement_count && !creates_pair(&from->statements[pair]))
		pair = bf_program_block_end(from, pair) + 1;
	if (pair == from->statement_count || !bf_go_to(mutation, creates_pair))
		return false;
	memset(meaning, 0, sizeof(meaning));
	/* A context is the program's only if it comes before every other object. */
	for (size_t i = 0; i < pair; i = bf_program_block_end(from, i) + 1)
		if (opens_context(&from->statements[i]))
			opening = i + 1;
	host = mutation->at;
	mutation->at = 0;
	for (size_t i = 0; i < opening; i++)
		copy_statement(&splice, i);
	mutation->at += host;
	for (size_t i = opening; i < pair; i++)
		copy_statement(&splice, i);
	merge_pair(&splice, &from->statements[pair]);
	mutation->at += 1 + below(mutation, program->statement_count - mutation->at);
	bf_leave_batch(mutation);
	count = bf_run_length(from, pair + 1, one_in(mutation, 4) ? 0 : MAX_OVERLAID);
	for (size_t i = 1; i <= count; i++)
		copy_statement(&splice, pair + i);
	return true;
}
