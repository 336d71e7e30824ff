/* The ways to change a program, and the choice among them. */
#include "fuzz/mutator/mutator.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/mutator/boundaries.h"
#include "fuzz/mutator/cursor.h"
#include "fuzz/mutator/faults.h"
#include "fuzz/mutator/lifetimes.h"
#include "fuzz/mutator/mend.h"
#include "fuzz/mutator/motifs.h"
#include "fuzz/mutator/products.h"
#include "fuzz/mutator/splice.h"
#include "fuzz/mutator/statements.h"
#include "fuzz/mutator/threads.h"

/* Short programs run fast, and their parts work on the same objects. */
#define COMFORTABLE_STATEMENTS 32
#define MAX_STATEMENTS 64
#define MAX_ATTEMPTS 16
/* One mutant in so many keeps what went wrong in its parent. */
#define UNMENDED_SHARE 6

static bool is_action(const struct bf_statement *statement)
{
	return is_not_end(statement) && !bf_is_creation(statement);
}

static bool has_hopeless_argument(struct mutation *mutation)
{
	for (size_t i = 0; i < current(mutation)->argument_count; i++)
		if (bf_is_hopeless(mutation, &current(mutation)->arguments[i]))
			return true;
	return false;
}

/* A creation that will be refused is tried ahead of the one that was there, which must still work.
 */
static bool change(struct mutation *mutation)
{
	struct bf_statement *copy, changed;
	bool is_changed;

	if (!bf_go_to(mutation, is_changeable))
		return false;
	if (!bf_is_creation(current(mutation)))
		return bf_change_argument(mutation);
	bf_put_copy(mutation, mutation->at);
	mutation->at--;
	is_changed = bf_change_argument(mutation);
	if (is_changed && has_hopeless_argument(mutation))
		return true;
	copy = current(mutation);
	changed = copy[0];
	memcpy(changed.results, copy[1].results, sizeof(changed.results));
	copy[0] = copy[1];
	copy[1] = changed;
	bf_program_remove(mutation->program, mutation->at, 1);
	return is_changed;
}

static bool change_request(struct mutation *mutation)
{
	return bf_go_to(mutation, bf_is_request) && bf_change_argument(mutation);
}

static bool add_options(struct mutation *mutation)
{
	if (!bf_go_to(mutation, bf_is_creation))
		return false;
	bf_add_options(mutation);
	return true;
}

static bool plain(struct mutation *mutation)
{
	return bf_go_to(mutation, one_in(mutation, 2) ? bf_is_creation : is_changeable) &&
	       bf_drop_some_options(mutation);
}

/* Gives one argument to every statement that takes it, so that both ends of a flow still agree. */
static bool spread(struct mutation *mutation)
{
	struct bf_program *program = mutation->program;
	struct bf_argument argument;

	if (!bf_go_to(mutation, bf_is_request) || !bf_change_argument(mutation))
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
	enum bf_op op = BF_OP_SETTLE;
	size_t total = 0;

	for (enum bf_op each = 0; each < BF_OP_COUNT; each++)
		if (replaces(mutation, bf_operation_weight(mutation, each), &total))
			op = each;
	bf_go_to_gap(mutation);
	if (!bf_generate(mutation, op))
		return false;
	for (size_t count = below(mutation, 4); count > 0; count--)
		bf_change_argument(mutation);
	bf_support_request(mutation);
	return true;
}

static bool insert_motif(struct mutation *mutation)
{
	bf_go_to_gap(mutation);
	return bf_insert_motif(mutation, one_in(mutation, 2) ? BF_MOTIF_TRAFFIC : BF_MOTIF_ANY);
}

static bool disrupt(struct mutation *mutation)
{
	if (!bf_go_to(mutation, bf_is_request))
		return false;
	mutation->at++;
	bf_leave_batch(mutation);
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
	if (!bf_go_to(mutation, bf_is_request) || !bf_plant_fault(mutation))
		return false;
	mutation->at++;
	bf_leave_batch(mutation);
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
	if (!bf_go_to(mutation, one_in(mutation, 4) ? is_not_end : is_action))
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

	if (!bf_go_to(mutation, is_action) || bf_is_block(current(mutation)))
		return false;
	from = mutation->at;
	moved = statements[from];
	bf_go_to_gap(mutation);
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

static bool splice_from(struct mutation *mutation, const struct bf_program *donor)
{
	size_t first = bf_pick_statement(mutation, donor, is_not_end);
	size_t count = bf_run_length(donor, first, 1 + below(mutation, 8));

	if (count) {
		bf_go_to_gap(mutation);
		bf_splice(mutation, donor, first, count);
	}
	return count;
}

static void parse(struct bf_program *program, struct bf_text text)
{
	struct bf_error error;

	*program = (struct bf_program){ 0 };
	if (text.length)
		bf_program_parse(program, text.bytes, text.length, "input", &error);
}

/* A mutant runs on whatever the device has of it, so it needs and expects nothing. */
static void drop_demands(struct bf_program *program)
{
	bf_edit_drop_expectations(program);
	program->needs = 0;
	program->shuns = 0;
}

static void load(struct bf_program *program, struct bf_text text)
{
	parse(program, text);
	drop_demands(program);
}

static bool with_donor(struct mutation *mutation,
		       bool (*apply)(struct mutation *, const struct bf_program *))
{
	struct bf_program donor;
	bool is_applied;

	load(&donor, mutation->donor);
	is_applied = apply(mutation, &donor);
	bf_program_free(&donor);
	return is_applied;
}

static bool overlay_donor(struct mutation *mutation)
{
	return with_donor(mutation, bf_overlay);
}

static bool borrow_from_donor(struct mutation *mutation)
{
	return with_donor(mutation, bf_borrow_arguments);
}

static bool splice(struct mutation *mutation)
{
	return with_donor(mutation, splice_from);
}

static bool duplicate(struct mutation *mutation)
{
	struct bf_program copy = { 0 };
	bool is_spliced;

	bf_program_copy(&copy, mutation->program);
	is_spliced = splice_from(mutation, &copy);
	bf_program_free(&copy);
	return is_spliced;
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
	if (!bf_go_to(mutation, one_in(mutation, 8) ? is_not_end : is_action))
		return false;
	if (is_send(current(mutation)) && mutation->at &&
	    current(mutation)[-1].op == BF_OP_POST_RECV && !one_in(mutation, 8)) {
		mutation->at--;
		count++;
	}
	wrap(mutation, BF_OP_REPEAT, bf_run_length(mutation->program, mutation->at, count));
	return bf_draw_argument(mutation, bf_parameter_at(BF_OP_REPEAT, 0));
}

static bool batch(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;
	bf_name_id target;
	size_t count = 0;

	if (!bf_go_to(mutation, bf_is_request))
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
	{ change, 44, 30, false },
	{ change_request, 30, 40, false },
	{ add_options, 20, 8, false },
	{ borrow_from_donor, 16, 10, false },
	{ bf_use_idle_object, 10, 6, false },
	{ bf_cross_width, 6, 3, false },
	{ plain, 10, 12, false },
	{ spread, 8, 8, false },
	{ remove_run, 14, 10, false },
	{ reorder, 8, 8, false },
	{ start_over, 8, 3, false },
	{ insert_operation, 28, 16, true },
	{ insert_motif, 22, 24, true },
	{ bf_overlay_motif, 12, 6, true },
	{ overlay_donor, 12, 6, true },
	{ bf_make_choice, 8, 0, true },
	{ bf_use_own_context, 8, 2, true },
	{ bf_interrupt, 20, 12, true },
	{ bf_inject_failure, 10, 0, true },
	{ bf_advance_rings, 6, 6, true },
	{ bf_fill_table, 2, 1, true },
	{ disrupt, 8, 10, true },
	{ fault_and_carry_on, 10, 24, true },
	{ chain_faults, 1, 30, true },
	{ splice, 12, 12, true },
	{ duplicate, 6, 6, true },
	{ repeat, 8, 6, true },
	{ batch, 4, 4, true },
	{ bf_run_side_by_side, 4, 2, true },
	{ bf_reschedule, 16, 4, false },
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

static bool carries_traffic(struct mutation *mutation)
{
	return bf_go_to(mutation, is_pair) && bf_go_to(mutation, is_send);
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
	bf_put_options_to_use(mutation);
	bf_provide_receives(mutation);
	while (program->statement_count > MAX_STATEMENTS)
		remove_run(mutation);
	return !bf_program_check(program, &where);
}

size_t bf_mutate(struct bf_text input, struct bf_text donor, struct bf_mutator_device device,
		 uint64_t seed, char *out, size_t capacity)
{
	struct bf_program program;
	struct mutation mutation = { &program, donor, device.features, device.experience,
				     .random = seed };
	struct bf_run_summary summary;
	bool has_run =
		device.experience && bf_experience_recall(device.experience, input, &summary);
	size_t length = 0;

	if (device.experience && !has_run && input.length && input.length <= capacity &&
	    one_in(&mutation, 2)) {
		memmove(out, input.bytes, input.length);
		return input.length;
	}
	for (unsigned attempt = 0; attempt < 2 * MAX_ATTEMPTS && !length; attempt++) {
		parse(&program, attempt < MAX_ATTEMPTS ? input : (struct bf_text){ 0 });
		if (has_run && !one_in(&mutation, UNMENDED_SHARE))
			bf_mend(&mutation, &summary);
		drop_demands(&program);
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
