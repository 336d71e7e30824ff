#include "fuzz/mutator/cursor.h"

#include "fuzz/mutator/names.h"

#define TRAFFIC_WEIGHT 3

size_t bf_pick_statement(struct mutation *mutation, const struct bf_program *program,
			 bf_statement_test *wanted)
{
	size_t picked = program->statement_count;

	for (size_t i = 0, seen = 0; i < program->statement_count; i++)
		if (wanted(&program->statements[i]) && one_in(mutation, ++seen))
			picked = i;
	return picked;
}

bool bf_go_to(struct mutation *mutation, bf_statement_test *wanted)
{
	const struct bf_program *program = mutation->program;
	bool in_traffic[program->name_count + 1];
	size_t total = 0;

	bf_find_traffic(program, in_traffic);
	mutation->at = program->statement_count;
	for (size_t i = 0; i < program->statement_count; i++) {
		const struct bf_statement *statement = &program->statements[i];
		bool matters = in_traffic[statement->results[0]] ||
			       in_traffic[bf_named(statement, BF_F_TARGET)];

		if (wanted(statement) && replaces(mutation, matters ? TRAFFIC_WEIGHT : 1, &total))
			mutation->at = i;
	}
	return total;
}

void bf_go_to_gap(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;
	size_t first = 0;

	if (!one_in(mutation, 12)) {
		while (first < program->statement_count && !is_pair(&program->statements[first]))
			first++;
		first = BF_MIN(first + 1, program->statement_count);
	}
	mutation->at = first + below(mutation, program->statement_count - first + 1);
	bf_leave_batch(mutation);
}

void bf_leave_batch(struct mutation *mutation)
{
	size_t batch = bf_enclosing_batch(mutation->program, mutation->at);

	if (batch != mutation->at)
		mutation->at = bf_program_block_end(mutation->program, batch) + 1;
}

void bf_go_before_blocks(struct mutation *mutation)
{
	for (size_t block; (block = bf_enclosing(mutation->program, mutation->at)) != mutation->at;)
		mutation->at = block;
}

size_t bf_run_length(const struct bf_program *program, size_t first, size_t wanted)
{
	size_t end = first;

	while (wanted-- > 0 && end < program->statement_count &&
	       is_not_end(&program->statements[end]))
		end = bf_program_block_end(program, end) + 1;
	return end - first;
}

struct bf_statement *bf_put(struct mutation *mutation, enum bf_op op)
{
	return bf_program_insert(mutation->program, mutation->at++, op);
}

struct bf_statement *bf_put_on(struct mutation *mutation, enum bf_op op, bf_name_id target)
{
	struct bf_statement *statement = bf_put(mutation, op);

	bf_edit_set_name(statement, BF_F_TARGET, target);
	return statement;
}

struct bf_statement *bf_put_copy(struct mutation *mutation, size_t original)
{
	struct bf_program *program = mutation->program;
	struct bf_statement source = program->statements[original];
	struct bf_statement *copy = bf_put(mutation, source.op);

	for (size_t i = 0; i < source.argument_count; i++)
		*bf_statement_add(copy, source.arguments[i].field) = source.arguments[i];
	for (size_t i = 0; i < BF_COUNT(source.results) && source.results[i]; i++)
		copy->results[i] =
			bf_program_add_name(program, NULL, program->names[source.results[i]].kind);
	return copy;
}
