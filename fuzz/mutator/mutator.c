/* The ways to change a program, and the choice among them. */
#include "fuzz/mutator/mutator.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/mutator/faults.h"
#include "fuzz/mutator/motifs.h"
#include "fuzz/mutator/splice.h"
#include "fuzz/mutator/statements.h"

/* Short programs run fast, and their parts work on the same objects. */
#define COMFORTABLE_STATEMENTS 32
#define MAX_STATEMENTS 64
#define MAX_ATTEMPTS 16
/* More rounds than a 16-bit ring counter can count. */
#define SOAK_ROUNDS 66000

static bool is_changeable(const struct bf_statement *statement)
{
	return bf_parameter_at(statement->op, 0);
}

static bool is_pair(const struct bf_statement *statement)
{
	return statement->op == BF_OP_PAIR || statement->op == BF_OP_CONNECT;
}

static bool is_send(const struct bf_statement *statement)
{
	return bf_is_request(statement) && statement->op != BF_OP_POST_RECV;
}

static bool is_not_end(const struct bf_statement *statement)
{
	return statement->op != BF_OP_END;
}

static bool is_action(const struct bf_statement *statement)
{
	return is_not_end(statement) && !bf_is_creation(statement);
}

static bool is_repeat(const struct bf_statement *statement)
{
	return statement->op == BF_OP_REPEAT;
}

/* The index of any statement that passes a test; the statement count if none does. */
static size_t pick(struct mutation *mutation, const struct bf_program *program,
		   bool (*wanted)(const struct bf_statement *))
{
	size_t picked = program->statement_count;

	for (size_t i = 0, seen = 0; i < program->statement_count; i++)
		if (wanted(&program->statements[i]) && one_in(mutation, ++seen))
			picked = i;
	return picked;
}

static bool go_to(struct mutation *mutation, bool (*wanted)(const struct bf_statement *))
{
	mutation->at = pick(mutation, mutation->program, wanted);
	return mutation->at < mutation->program->statement_count;
}

static void leave_batch(struct mutation *mutation)
{
	size_t batch = bf_enclosing_batch(mutation->program, mutation->at);

	if (batch != mutation->at)
		mutation->at = bf_program_block_end(mutation->program, batch) + 1;
}

/* Puts the cursor between two statements, mostly where there is a pair to work on. */
static void go_to_gap(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;
	size_t first = 0;

	if (!one_in(mutation, 12)) {
		while (first < program->statement_count && !is_pair(&program->statements[first]))
			first++;
		first = BF_MIN(first + 1, program->statement_count);
	}
	mutation->at = first + below(mutation, program->statement_count - first + 1);
	leave_batch(mutation);
}

/* How many statements a run of up to `wanted` whole ones takes, within its block. */
static size_t run_length(const struct bf_program *program, size_t first, size_t wanted)
{
	size_t end = first;

	while (wanted-- > 0 && end < program->statement_count &&
	       is_not_end(&program->statements[end]))
		end = bf_program_block_end(program, end) + 1;
	return end - first;
}

static bool change(struct mutation *mutation)
{
	return go_to(mutation, is_changeable) && bf_change_argument(mutation);
}

static bool change_request(struct mutation *mutation)
{
	return go_to(mutation, bf_is_request) && bf_change_argument(mutation);
}

static bool add_options(struct mutation *mutation)
{
	if (!go_to(mutation, bf_is_creation))
		return false;
	bf_add_options(mutation);
	return true;
}

/* Takes a statement back towards its defaults, which also heals one that can only fail. */
static bool plain(struct mutation *mutation)
{
	struct bf_statement *statement;
	bool changed = false;

	if (!go_to(mutation, one_in(mutation, 2) ? bf_is_creation : is_changeable))
		return false;
	statement = current(mutation);
	for (size_t i = statement->argument_count; i-- > 0;) {
		if (bf_is_optional(statement->op, statement->arguments[i].field) &&
		    one_in(mutation, 2)) {
			bf_statement_remove(statement, i);
			changed = true;
		}
	}
	return changed;
}

/* Gives one argument to every statement that takes it, so that both ends of a flow still agree. */
static bool spread(struct mutation *mutation)
{
	struct bf_program *program = mutation->program;
	struct bf_argument argument;

	if (!go_to(mutation, bf_is_request) || !bf_change_argument(mutation))
		return false;
	argument = current(mutation)->arguments[below(mutation, current(mutation)->argument_count)];
	if (argument.name || argument.value.base == BF_BASE_NAME)
		return true;
	for (size_t i = 0; i < program->statement_count; i++) {
		struct bf_statement *other = &program->statements[i];

		if (bf_is_request(other) && bf_parameter_find(other->op, argument.field) &&
		    !bf_statement_find(other, BF_F_SGE))
			bf_edit_set(other, &argument);
	}
	return true;
}

static bool insert_operation(struct mutation *mutation)
{
	enum bf_op op = below(mutation, BF_OP_COUNT);
	const struct bf_operation *operation = &bf_operations[op];

	if (op == BF_OP_END || (operation->traits & (BF_TRAIT_BLOCK | BF_TRAIT_EXPECTATION)) ||
	    !device_has(mutation, operation->needs))
		return false;
	go_to_gap(mutation);
	if (!bf_generate(mutation, op))
		return false;
	for (size_t count = below(mutation, 4); count > 0; count--)
		bf_change_argument(mutation);
	bf_support_request(mutation);
	return true;
}

/* The call is refused if the object is in use, and the program goes on using it. */
static bool insert_destroy(struct mutation *mutation)
{
	go_to_gap(mutation);
	return bf_generate(mutation, BF_OP_DESTROY);
}

static bool insert_motif(struct mutation *mutation)
{
	go_to_gap(mutation);
	return bf_insert_motif(mutation, one_in(mutation, 2) ? BF_MOTIF_TRAFFIC : BF_MOTIF_ANY);
}

static bool disrupt(struct mutation *mutation)
{
	if (!go_to(mutation, bf_is_request))
		return false;
	mutation->at++;
	leave_batch(mutation);
	return bf_insert_motif(mutation, BF_MOTIF_DISRUPTION) &&
	       (one_in(mutation, 2) || bf_insert_motif(mutation, BF_MOTIF_RECOVERY));
}

static bool start_over(struct mutation *mutation)
{
	bf_program_free(mutation->program);
	mutation->at = 0;
	return bf_insert_motif(mutation, BF_MOTIF_SETUP) &&
	       (one_in(mutation, 2) || bf_insert_motif(mutation, BF_MOTIF_TRAFFIC));
}

static bool fault_and_carry_on(struct mutation *mutation)
{
	if (!go_to(mutation, bf_is_request) || !bf_plant_fault(mutation))
		return false;
	mutation->at++;
	leave_batch(mutation);
	return one_in(mutation, 2) || bf_insert_motif(mutation, BF_MOTIF_RECOVERY);
}

/* On hardware a set-up costs as much as many requests, so each one is made to serve several. */
static bool chain_faults(struct mutation *mutation)
{
	struct bf_program *program = mutation->program;

	for (size_t count = 2 + below(mutation, 4); count > 0; count--) {
		size_t start = program->statement_count;

		mutation->at = start;
		if (!bf_insert_motif(mutation, BF_MOTIF_RECOVERY))
			return false;
		while (mutation->at > start && !is_send(&program->statements[--mutation->at]))
			;
		if (mutation->at < program->statement_count && is_send(current(mutation)))
			bf_plant_fault(mutation);
	}
	return true;
}

static bool remove_run(struct mutation *mutation)
{
	if (!go_to(mutation, one_in(mutation, 4) ? is_not_end : is_action))
		return false;
	if (bf_is_block(current(mutation)) && one_in(mutation, 2))
		bf_edit_unwrap(mutation->program, mutation->at);
	else
		bf_edit_remove(mutation->program, mutation->at, 1 + below(mutation, 3));
	return true;
}

static bool reorder(struct mutation *mutation)
{
	struct bf_statement *statements = mutation->program->statements;
	struct bf_statement moved;
	size_t from;

	if (!go_to(mutation, is_action) || bf_is_block(current(mutation)))
		return false;
	from = mutation->at;
	moved = statements[from];
	go_to_gap(mutation);
	if (mutation->at > from) {
		mutation->at--;
		memmove(&statements[from], &statements[from + 1],
			(mutation->at - from) * sizeof(moved));
	} else {
		memmove(&statements[mutation->at + 1], &statements[mutation->at],
			(from - mutation->at) * sizeof(moved));
	}
	statements[mutation->at] = moved;
	return mutation->at != from;
}

/* Frees the donor. */
static bool splice_from(struct mutation *mutation, struct bf_program *donor)
{
	size_t first = pick(mutation, donor, is_not_end);
	size_t count = run_length(donor, first, 1 + below(mutation, 8));

	if (count) {
		go_to_gap(mutation);
		bf_splice(mutation, donor, first, count);
	}
	bf_program_free(donor);
	return count;
}

/* A mutant runs on whatever the device has of it, so it needs and expects nothing. */
static void load(struct bf_program *program, struct bf_text text)
{
	struct bf_error error;

	*program = (struct bf_program){ 0 };
	if (!text.length || bf_program_parse(program, text.bytes, text.length, "input", &error))
		return;
	bf_edit_drop_expectations(program);
	program->needs = 0;
	program->shuns = 0;
}

static bool splice(struct mutation *mutation)
{
	struct bf_program donor;

	load(&donor, mutation->donor);
	return splice_from(mutation, &donor);
}

static bool duplicate(struct mutation *mutation)
{
	struct bf_program copy = { 0 };

	bf_program_copy(&copy, mutation->program);
	return splice_from(mutation, &copy);
}

/* Puts the current statement and those after it into a new block, and the cursor on its head. */
static void wrap(struct mutation *mutation, enum bf_op op, size_t count)
{
	bf_program_insert(mutation->program, mutation->at + count, BF_OP_END);
	bf_program_insert(mutation->program, mutation->at, op);
}

static bool repeat(struct mutation *mutation)
{
	size_t count = 1 + below(mutation, 4);
	if (!go_to(mutation, one_in(mutation, 8) ? is_not_end : is_action))
		return false;
	if (is_send(current(mutation)) && mutation->at &&
	    current(mutation)[-1].op == BF_OP_POST_RECV && !one_in(mutation, 8)) {
		mutation->at--;
		count++;
	}
	wrap(mutation, BF_OP_REPEAT, run_length(mutation->program, mutation->at, count));
	return bf_draw_argument(mutation, bf_parameter_at(BF_OP_REPEAT, 0));
}

static bool soak(struct mutation *mutation)
{
	if (!one_in(mutation, 8) || !go_to(mutation, is_repeat))
		return false;
	bf_edit_set_constant(current(mutation), BF_F_COUNT, SOAK_ROUNDS);
	return true;
}

static bool batch(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;
	bf_name_id target;
	size_t count = 0;

	if (!go_to(mutation, bf_is_request))
		return false;
	target = bf_named(current(mutation), BF_F_TARGET);
	for (struct bf_statement *request = current(mutation);
	     mutation->at + count < program->statement_count && bf_is_request(request) &&
	     bf_named(request, BF_F_TARGET) == target &&
	     is_send(request) == is_send(current(mutation));
	     request++, count++)
		bf_edit_unset(request, BF_F_API);
	wrap(mutation, BF_OP_BATCH, count);
	bf_edit_set_name(current(mutation), BF_F_TARGET, target);
	if (is_send(current(mutation) + 1))
		bf_add_options(mutation);
	return true;
}

static const struct strategy {
	bool (*apply)(struct mutation *mutation);
	unsigned weight;
	unsigned weight_on_hardware;
	bool grows;
} strategies[] = {
	{ change, 44, 30, false },	{ change_request, 30, 40, false },
	{ add_options, 20, 8, false },	{ plain, 12, 12, false },
	{ spread, 8, 8, false },	{ remove_run, 14, 10, false },
	{ reorder, 8, 8, false },	{ start_over, 8, 3, false },
	{ soak, 1, 0, false },		{ insert_operation, 24, 16, true },
	{ insert_destroy, 6, 4, true }, { insert_motif, 24, 24, true },
	{ disrupt, 10, 10, true },	{ fault_and_carry_on, 10, 24, true },
	{ chain_faults, 1, 30, true },	{ splice, 12, 12, true },
	{ duplicate, 6, 6, true },	{ repeat, 8, 6, true },
	{ batch, 4, 4, true },
};

static bool apply_one(struct mutation *mutation)
{
	bool roomy = mutation->program->statement_count < COMFORTABLE_STATEMENTS;
	const struct strategy *picked = NULL;
	size_t total = 0;

	for (const struct strategy *way = strategies; way < strategies + BF_COUNT(strategies);
	     way++) {
		size_t weight =
			device_has(mutation, HAS(VIRTUAL)) ? way->weight : way->weight_on_hardware;

		if (way->grows && !roomy)
			weight /= 4;
		if (replaces(mutation, weight, &total))
			picked = way;
	}
	return picked && picked->apply(mutation);
}

static bool has_receive(const struct bf_program *program, size_t first, size_t end)
{
	while (first < end && program->statements[first].op != BF_OP_POST_RECV)
		first++;
	return first < end;
}

/* A loop of sends with no receives only waits, and so would the programs made from it. */
static void feed_loops(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;

	for (mutation->at = 0; mutation->at < program->statement_count; mutation->at++) {
		size_t loop;

		if (current(mutation)->op != BF_OP_POST)
			continue;
		loop = bf_enclosing(program, mutation->at);
		if (is_repeat(&program->statements[loop]) &&
		    !has_receive(program, loop - BF_MIN(loop, 2),
				 bf_program_block_end(program, loop)))
			bf_support_request(mutation);
	}
}

static bool carries_traffic(struct mutation *mutation)
{
	return go_to(mutation, is_pair) && go_to(mutation, is_send);
}

/* False if the result is of no use, in which case the program must be dropped. */
static bool mutate(struct mutation *mutation)
{
	size_t wanted = 1 + below(mutation, 2) + (one_in(mutation, 4) ? below(mutation, 5) : 0);
	struct bf_program *program = mutation->program;
	size_t where;

	for (size_t done = 0, tries = 0; done < wanted && tries < MAX_ATTEMPTS; tries++)
		done += apply_one(mutation);
	if (!carries_traffic(mutation) && (!program->statement_count || !one_in(mutation, 8))) {
		mutation->at = program->statement_count;
		bf_insert_motif(mutation, BF_MOTIF_TRAFFIC);
	}
	feed_loops(mutation);
	while (program->statement_count > MAX_STATEMENTS)
		remove_run(mutation);
	return !bf_program_check(program, &where);
}

size_t bf_mutate(struct bf_text input, struct bf_text donor, uint64_t features, uint64_t seed,
		 char *out, size_t capacity)
{
	struct bf_program program;
	struct mutation mutation = { &program, donor, .features = features, .random = seed };
	size_t length = 0;

	for (unsigned attempt = 0; attempt < 2 * MAX_ATTEMPTS && !length; attempt++) {
		load(&program, attempt < MAX_ATTEMPTS ? input : (struct bf_text){ 0 });
		if (mutate(&mutation)) {
			char *text = bf_program_text(&program, &length);

			if (length > capacity)
				length = 0;
			memcpy(out, text, length);
			free(text);
		}
		bf_program_free(&program);
	}
	return length;
}
