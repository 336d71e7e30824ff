#include "fuzz/mutator/names.h"

#include <string.h>

#include "fuzz/mutator/cursor.h"

#define TRAFFIC_WEIGHT 3
#define ALIVE_WEIGHT 8

void bf_find_traffic(const struct bf_program *program, bool *in_traffic)
{
	memset(in_traffic, 0, program->name_count + 1);
	for (size_t i = program->statement_count; i-- > 0;) {
		const struct bf_statement *statement = &program->statements[i];
		const bf_name_id *results = statement->results;

		if (!bf_is_request(statement) && !opens_context(statement) &&
		    !in_traffic[results[0]] && !in_traffic[results[1]])
			continue;
		for (size_t j = 0; j < statement->argument_count; j++)
			in_traffic[statement->arguments[j].name] = true;
		if (bf_is_creation(statement))
			in_traffic[results[0]] = in_traffic[results[1]] = true;
		in_traffic[BF_NO_NAME] = false;
	}
}

bf_name_id bf_pick_name(struct mutation *mutation, unsigned kinds)
{
	const struct bf_program *program = mutation->program;
	bool in_traffic[program->name_count + 1], destroyed[program->name_count + 1];
	bf_name_id picked = BF_NO_NAME;
	size_t total = 0;

	bf_find_traffic(program, in_traffic);
	memset(destroyed, 0, sizeof(destroyed));
	for (size_t i = mutation->at; i-- > 0;) {
		const struct bf_statement *statement = &program->statements[i];

		if (statement->op == BF_OP_DESTROY)
			destroyed[bf_named(statement, BF_F_TARGET)] = true;
		for (size_t j = 0; j < BF_COUNT(statement->results); j++) {
			bf_name_id name = statement->results[j];
			size_t weight = in_traffic[name] ? TRAFFIC_WEIGHT : 1;

			if (name && (program->names[name].kind & kinds) &&
			    replaces(mutation, destroyed[name] ? 1 : weight * ALIVE_WEIGHT, &total))
				picked = name;
		}
	}
	return picked;
}

bf_name_id bf_partner(const struct bf_program *program, bf_name_id qp)
{
	for (size_t i = 0; qp && i < program->statement_count; i++) {
		const struct bf_statement *statement = &program->statements[i];
		bf_name_id ends[2] = { statement->results[0], statement->results[1] };

		if (statement->op == BF_OP_CONNECT) {
			ends[0] = bf_named(statement, BF_F_TARGET);
			ends[1] = bf_named(statement, BF_F_PEER);
		} else if (statement->op != BF_OP_PAIR) {
			continue;
		}
		if (ends[0] == qp || ends[1] == qp)
			return ends[ends[0] == qp];
	}
	return BF_NO_NAME;
}

bf_name_id bf_receive_queue(const struct bf_program *program, bf_name_id qp)
{
	const struct bf_statement *creation = &program->statements[bf_definition(program, qp)];

	if (program->names[qp].kind != BF_KIND_QP ||
	    (creation->op == BF_OP_PAIR && creation->results[1] != qp))
		return qp;
	return bf_named(creation, BF_F_SRQ) ?: qp;
}

struct bf_statement *bf_insert_ahead(struct mutation *mutation, enum bf_op op)
{
	size_t block = bf_enclosing(mutation->program, mutation->at);
	size_t index =
		mutation->program->statements[block].op == BF_OP_BATCH ? block : mutation->at;

	mutation->at++;
	return bf_program_insert(mutation->program, index, op);
}
