#include "fuzz/minimizer/minimizer.h"

#include <ctype.h>
#include <string.h>

#include "fuzz/edit/edit.h"

struct search {
	struct bf_program *program;
	struct bf_program candidate;
	bf_test *test;
	void *context;
	bool progress, over;
};

/* A copy of the program, to edit and then `try_candidate`. */
static struct bf_program *begin(struct search *search)
{
	search->candidate = (struct bf_program){ 0 };
	bf_program_copy(&search->candidate, search->program);
	return &search->candidate;
}

static bool try_candidate(struct search *search)
{
	enum bf_test_result result = BF_TEST_LOST;
	size_t where;

	if (!search->over && !bf_program_check(&search->candidate, &where))
		result = search->test(search->context, &search->candidate);
	search->over |= result == BF_TEST_GIVE_UP;
	if (result != BF_TEST_KEPT) {
		bf_program_free(&search->candidate);
		return false;
	}
	bf_program_free(search->program);
	*search->program = search->candidate;
	search->progress = true;
	return true;
}

static void remove_statements(struct search *search)
{
	const struct bf_program *program = search->program;

	for (size_t size = (program->statement_count + 1) / 2; size; size /= 2) {
		for (size_t end = program->statement_count; end && !search->over;) {
			size_t first = end > size ? end - size : 0;

			bf_edit_remove(begin(search), first, end - first);
			if (search->candidate.statement_count < program->statement_count)
				try_candidate(search);
			else
				bf_program_free(&search->candidate);
			end = BF_MIN(first, program->statement_count);
		}
	}
}

/* The requests of a batch take its API with them. */
static void unwrap_blocks(struct search *search)
{
	const struct bf_program *program = search->program;

	for (size_t i = program->statement_count; i-- > 0;) {
		const struct bf_argument *api =
			bf_statement_find(&program->statements[i], BF_F_API);
		struct bf_program *candidate;

		if (!bf_is_block(&program->statements[i]))
			continue;
		candidate = begin(search);
		for (size_t j = i + 1; api && j < bf_program_block_end(program, i); j++)
			if (bf_parameter_find(candidate->statements[j].op, BF_F_API))
				bf_edit_set(&candidate->statements[j], api);
		bf_edit_unwrap(candidate, i);
		try_candidate(search);
	}
}

/* Lets an earlier object do a later one's part, so that the later one can go. */
static void merge_into_earlier(struct search *search, size_t index)
{
	const struct bf_program *program = search->program;
	const struct bf_statement *later = &program->statements[index];

	for (size_t i = 0; i < index; i++) {
		const struct bf_statement *earlier = &program->statements[i];

		if (earlier->op != later->op || !earlier->results[0] || !later->results[0])
			continue;
		begin(search);
		for (size_t j = 0; j < BF_COUNT(later->results) && later->results[j]; j++)
			bf_edit_rename(&search->candidate, later->results[j], earlier->results[j]);
		bf_edit_remove(&search->candidate, index, 1);
		if (try_candidate(search))
			return;
	}
}

static void merge_objects(struct search *search)
{
	for (size_t i = search->program->statement_count; i-- > 0;)
		if (i < search->program->statement_count &&
		    bf_is_creation(&search->program->statements[i]))
			merge_into_earlier(search, i);
}

static struct bf_argument *argument_at(const struct bf_program *program, size_t index, size_t slot)
{
	return &program->statements[index].arguments[slot];
}

static bool try_value(struct search *search, size_t index, size_t slot, struct bf_value value)
{
	argument_at(begin(search), index, slot)->value = value;
	return try_candidate(search);
}

/* Towards 1 and never to 0, which is a case of its own. */
static void shrink_number(struct search *search, size_t index, size_t slot)
{
	struct bf_value value = argument_at(search->program, index, slot)->value;
	uint64_t fails = 0, works = value.constant;

	if (value.base == BF_BASE_ROUND &&
	    try_value(search, index, slot, (struct bf_value){ .constant = value.constant }))
		return;
	if (value.base) {
		if (try_value(search, index, slot, (struct bf_value){ .constant = 1 }) ||
		    try_value(search, index, slot, (struct bf_value){ .constant = 2 }) ||
		    value.multiplier < 2)
			return;
		value.multiplier = 0;
		try_value(search, index, slot, value);
		return;
	}
	while (works > fails + 1 && !search->over) {
		value.constant = fails ? fails + (works - fails) / 2 : 1;
		if (try_value(search, index, slot, value))
			works = value.constant;
		else
			fails = value.constant;
	}
}

static void shrink_flags(struct search *search, size_t index, size_t slot, uint64_t fallback)
{
	struct bf_value value = argument_at(search->program, index, slot)->value;

	for (uint64_t changed = value.constant ^ fallback; changed; changed &= changed - 1) {
		struct bf_value fewer = argument_at(search->program, index, slot)->value;

		fewer.constant ^= changed & -changed;
		try_value(search, index, slot, fewer);
	}
}

/* A span in some MR may matter only by its length. */
static bool drop_argument(struct search *search, size_t index, size_t slot)
{
	struct bf_argument argument = *argument_at(search->program, index, slot);
	struct bf_statement *statement = &begin(search)->statements[index];

	bf_statement_remove(statement, slot);
	if (try_candidate(search))
		return true;
	if (argument.field != BF_F_SGE)
		return false;
	statement = &begin(search)->statements[index];
	statement->arguments[slot] = (struct bf_argument){ BF_F_LEN, .value = argument.length };
	bf_edit_unset(statement, BF_F_SGE);
	return try_candidate(search);
}

static void shrink_argument(struct search *search, size_t index, size_t slot)
{
	enum bf_field field = argument_at(search->program, index, slot)->field;
	const struct bf_parameter *parameter =
		bf_parameter_find(search->program->statements[index].op, field);

	if (bf_parameter_is_optional(parameter) && drop_argument(search, index, slot))
		return;
	if (field == BF_F_SWITCHES ||
	    (bf_fields[field].type == BF_TYPE_NUMBER && bf_fields[field].bits > 8 &&
	     (field == BF_F_COUNT || parameter->limit)))
		shrink_number(search, index, slot);
	else if (bf_fields[field].type == BF_TYPE_FLAGS)
		shrink_flags(search, index, slot, parameter->fallback);
}

/* What several statements have in common, such as a length, may have to go from all at once. */
static void drop_field_everywhere(struct search *search, enum bf_field field)
{
	const struct bf_program *program = search->program;
	size_t holders = 0;

	for (size_t i = 0; i < program->statement_count; i++)
		holders += bf_statement_find(&program->statements[i], field) &&
			   bf_is_optional(program->statements[i].op, field);
	if (holders < 2)
		return;
	begin(search);
	for (size_t i = 0; i < program->statement_count; i++)
		if (bf_is_optional(program->statements[i].op, field))
			bf_edit_unset(&search->candidate.statements[i], field);
	try_candidate(search);
}

static void shrink_arguments(struct search *search)
{
	const struct bf_program *program = search->program;

	for (enum bf_field field = 1; field < BF_FIELD_COUNT; field++)
		drop_field_everywhere(search, field);
	for (size_t i = program->statement_count; i-- > 0 && !search->over;) {
		if (bf_op_is(program->statements[i].op, BF_TRAIT_EXPECTATION))
			continue;
		for (size_t slot = program->statements[i].argument_count; slot-- > 0;)
			if (slot < program->statements[i].argument_count)
				shrink_argument(search, i, slot);
	}
}

void bf_minimize(struct bf_program *program, bf_test *test, void *context)
{
	struct search search = { .program = program, .test = test, .context = context };

	do {
		search.progress = false;
		remove_statements(&search);
		unwrap_blocks(&search);
		merge_objects(&search);
		shrink_arguments(&search);
	} while (search.progress && !search.over);
}

size_t bf_operation_count(const struct bf_program *program)
{
	size_t count = 0;

	for (size_t i = 0; i < program->statement_count; i++)
		count += program->statements[i].op != BF_OP_END &&
			 !bf_op_is(program->statements[i].op, BF_TRAIT_EXPECTATION);
	return count;
}

static bool is_used(const struct bf_program *program, bf_name_id name)
{
	for (size_t i = 0; i < program->statement_count; i++)
		if (bf_statement_uses(&program->statements[i], name))
			return true;
	return false;
}

/* `number` counts the names of the kind so far. */
static void name_plainly(struct bf_name *name, unsigned number)
{
	static const char letters[] = "abcdefgh";

	if (name->kind == BF_KIND_QP && number < strlen(letters))
		snprintf(name->text, sizeof(name->text), "%c", letters[number]);
	else
		snprintf(name->text, sizeof(name->text), "%s%u", bf_kind_name(name->kind),
			 number + 1);
	for (char *letter = name->text; *letter; letter++)
		*letter = isalnum(*letter) ? tolower(*letter) : '_';
}

void bf_tidy_names(struct bf_program *program)
{
	unsigned counts[32] = { 0 };

	for (size_t i = 0; i < program->statement_count; i++) {
		bf_name_id *results = program->statements[i].results;

		for (size_t j = 0; j < 2 && results[j]; j++) {
			struct bf_name *name = &program->names[results[j]];

			if (name->kind & BF_KIND_ANY_OBJECT || is_used(program, results[j]))
				name_plainly(name, counts[__builtin_ctz(name->kind)]++);
			else
				results[j] = BF_NO_NAME;
		}
	}
}
