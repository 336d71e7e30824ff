#include "fuzz/mutator/names.h"

bf_name_id bf_pick_name(struct mutation *mutation, unsigned kinds)
{
	const struct bf_program *program = mutation->program;
	bf_name_id picked = BF_NO_NAME;
	size_t total = 0;

	/* Later names weigh more, as they are the likelier to be alive and in use. */
	for (size_t i = 0, weight = 2; i < mutation->at; i++) {
		for (size_t j = 0; j < BF_COUNT(program->statements[i].results); j++) {
			bf_name_id name = program->statements[i].results[j];

			if (!name || !(program->names[name].kind & kinds))
				continue;
			if (replaces(mutation, weight, &total))
				picked = name;
			weight += j == 0;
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

struct bf_statement *bf_insert_ahead(struct mutation *mutation, enum bf_op op)
{
	size_t block = bf_enclosing(mutation->program, mutation->at);
	size_t index =
		mutation->program->statements[block].op == BF_OP_BATCH ? block : mutation->at;

	mutation->at++;
	return bf_program_insert(mutation->program, index, op);
}
