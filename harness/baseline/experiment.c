#include "harness/baseline/experiment.h"

#include <stdlib.h>
#include <string.h>

#include "harness/baseline/blame.h"

#define MOST_RUNS 48
#define LATE_TRIES 5
#define FRESH_TRIES 3

/* One run of the program. */
struct variant {
	bf_trigger_set repairs;
	struct bf_avoidances avoided;
	struct bf_attempt attempt;
};

struct search {
	const struct bf_experiment *experiment;
	const struct bf_known_defects *defects;
	struct bf_conclusions *conclusions;
	struct variant *variants[MOST_RUNS]; /* the first borrows its attempt */
	size_t variant_count;
	struct variant next; /* what the next run is taken around */
	unsigned extra_runs; /* in which a repair has to keep the current finding away */
	bool has_failed;
	struct bf_error *error;
};

void bf_conclusions_free(struct bf_conclusions *conclusions)
{
	for (size_t i = 0; i < conclusions->count; i++) {
		free(conclusions->items[i].trace);
		bf_findings_free(&conclusions->items[i].others);
	}
	free(conclusions->items);
	*conclusions = (struct bf_conclusions){ 0 };
}

struct bf_conclusion *bf_first_new(const struct bf_conclusions *conclusions)
{
	for (size_t i = 0; i < conclusions->count; i++)
		if (!conclusions->items[i].finding.known)
			return &conclusions->items[i];
	return NULL;
}

struct bf_job bf_conclusion_job(const struct bf_conclusion *conclusion, struct bf_job job)
{
	job.execution.repairs = conclusion->repairs;
	job.execution.avoid = conclusion->avoided.items;
	job.execution.avoid_count = conclusion->avoided.count;
	return job;
}

static bool is_same_avoidance(const struct bf_avoidance *one, const struct bf_avoidance *other)
{
	return one->op == other->op && one->circumstances == other->circumstances &&
	       one->line == other->line;
}

static void avoid(struct bf_avoidances *avoided, const struct bf_avoidance *calls)
{
	for (size_t i = 0; i < avoided->count; i++)
		if (is_same_avoidance(&avoided->items[i], calls))
			return;
	if (avoided->count < BF_COUNT(avoided->items))
		avoided->items[avoided->count++] = *calls;
}

static bool is_same_variant(const struct variant *one, const struct variant *other)
{
	if (one->repairs != other->repairs || one->avoided.count != other->avoided.count)
		return false;
	for (size_t i = 0; i < one->avoided.count; i++)
		if (!is_same_avoidance(&one->avoided.items[i], &other->avoided.items[i]))
			return false;
	return true;
}

/* With a variant's repairs and avoidances. It points into `avoided`. */
static struct bf_job job_of(const struct search *search, const struct variant *variant,
			    struct bf_avoidances *avoided)
{
	struct bf_job job = search->experiment->job;

	*avoided = variant->avoided;
	for (size_t i = 0; i < search->defects->fatal_calls.count; i++)
		avoid(avoided, &search->defects->fatal_calls.items[i]);
	job.execution.repairs = variant->repairs;
	job.execution.avoid = avoided->items;
	job.execution.avoid_count = avoided->count;
	bf_job_protect_host(&job, search->defects);
	return job;
}

static void run_around(struct search *search, const struct variant *variant,
		       struct bf_attempt *attempt)
{
	const struct bf_experiment *experiment = search->experiment;
	struct bf_avoidances avoided;
	struct bf_job job = job_of(search, variant, &avoided);

	search->has_failed = search->has_failed ||
			     experiment->runner.run(experiment->runner.context, experiment->program,
						    &job, attempt, search->error) ||
			     (attempt->killed && bf_fail(search->error, BF_EXIT_ENVIRONMENT, "%s",
							 attempt->outcome.skipped));
}

/* The same, unless it has been run so. NULL if it cannot be. */
static const struct variant *run_variant(struct search *search, const struct variant *wanted)
{
	struct variant *variant;

	for (size_t i = 0; i < search->variant_count; i++)
		if (is_same_variant(search->variants[i], wanted))
			return search->variants[i];
	if (search->has_failed || search->variant_count == MOST_RUNS)
		return NULL;
	variant = search->variants[search->variant_count++] = bf_alloc(1, sizeof(*variant));
	*variant = (struct variant){ wanted->repairs, .avoided = wanted->avoided };
	run_around(search, wanted, &variant->attempt);
	return search->has_failed ? NULL : variant;
}

static const struct variant *run_repaired(struct search *search, const struct variant *base,
					  bf_trigger_set more)
{
	return run_variant(search,
			   &(struct variant){ base->repairs | more, .avoided = base->avoided });
}

/* A line that asks for a completion or for bytes cannot pass where their call is left out. */
static bool lacks_call(const struct search *search, const struct variant *variant,
		       const struct bf_finding *line)
{
	static const char *const of_bytes[] = { "expect.bytes", "expect.data", "expect.number" };
	bool asks_for_effect = !strcmp(line->key.observed, "missing") ||
			       (!strcmp(line->key.check, "expect.unchanged") &&
				!strcmp(line->key.observed, "yes"));

	for (size_t i = 0; i < BF_COUNT(of_bytes); i++)
		asks_for_effect |= !strcmp(line->key.check, of_bytes[i]);
	return asks_for_effect && !strcmp(line->kind, "expectation") &&
	       (line->candidates.touched & variant->repairs & ~search->variants[0]->repairs &
		~bf_triggers_with_settings(&search->defects->triggers));
}

/* The finding as a repaired run shows it, or NULL. */
static const struct bf_finding *remains(const struct search *search, const struct variant *repaired,
					const struct bf_finding *finding)
{
	const struct bf_finding *again = bf_attempt_repeats(&repaired->attempt, finding);

	return again && !lacks_call(search, repaired, again) ? again : NULL;
}

/*
 * A repair that takes the finding's own statement along removes every defect of it. That is
 * evidence only for an entry that names the check.
 */
static bool proves_nothing(const struct search *search, const struct variant *repaired,
			   const struct bf_known_defect *defect, const struct bf_finding *finding)
{
	const struct bf_program *program = search->experiment->program;
	const struct bf_statement *statement = bf_finding_statement(finding, program);
	size_t index = statement ? statement - program->statements : 0;

	return statement && !defect->entry->key[BF_KEY_CHECK].count &&
	       (repaired->attempt.outcome.lost_statements[index / 64] & BF_BIT(index % 64));
}

static bool counts(struct search *search, struct bf_known_defect *defect)
{
	search->has_failed =
		search->has_failed ||
		bf_known_try(search->defects, defect, &search->experiment->runner, search->error);
	return bf_known_counts(defect);
}

/* A line that fails beside a defect's own symptom may follow from it, whatever the entry lists. */
static bool may_cause(const struct bf_known_defect *defect, const struct variant *variant,
		      const struct bf_finding *finding)
{
	const struct bf_findings *others = &variant->attempt.findings;
	bool is_line = !strcmp(finding->kind, "expectation");

	if (defect->trigger & variant->repairs)
		return false;
	for (size_t i = 0; is_line && i < others->count; i++)
		if ((defect->trigger & finding->candidates.touched) &&
		    bf_known_may_cause(defect, &others->items[i]))
			return true;
	return bf_known_may_cause(defect, finding);
}

/* The first possible cause from `start` on, or NULL. */
static struct bf_known_defect *next_possible_cause(struct search *search,
						   struct bf_known_defect *start,
						   const struct variant *variant,
						   const struct bf_finding *finding)
{
	for (; start < search->defects->items + search->defects->count; start++)
		if (may_cause(start, variant, finding) && counts(search, start))
			return start;
	return NULL;
}

/* How many runs in a row do not show the finding, up to `most`. */
static unsigned count_misses(struct search *search, const struct variant *variant,
			     const struct bf_finding *finding, unsigned most)
{
	struct bf_attempt again = { 0 };
	unsigned misses = 0;

	for (; misses < most; misses++) {
		run_around(search, variant, &again);
		if (bf_attempt_repeats(&again, finding))
			break;
	}
	bf_attempt_free(&again);
	return misses;
}

/*
 * What was late only once is gone with any repair, so unless its request was unusual it has to
 * repeat. If it does so only now and then, a repair has to keep it away for several runs.
 */
static bool may_be_chance(struct search *search, const struct variant *variant,
			  const struct bf_finding *finding)
{
	unsigned misses;

	search->extra_runs = 0;
	if (!finding->late || finding->candidates.direct ||
	    strcmp(finding->key.fault, "none") != 0 ||
	    !next_possible_cause(search, search->defects->items, variant, finding))
		return false;
	misses = count_misses(search, variant, finding, LATE_TRIES);
	search->extra_runs = misses * LATE_TRIES;
	return misses == LATE_TRIES;
}

static bool stays_away(struct search *search, const struct variant *repaired,
		       const struct bf_finding *finding)
{
	return count_misses(search, repaired, finding, search->extra_runs) == search->extra_runs;
}

static const struct bf_known_defect *find_single_cause(struct search *search,
						       const struct variant *variant,
						       const struct bf_finding *finding)
{
	for (struct bf_known_defect *defect = search->defects->items;
	     (defect = next_possible_cause(search, defect, variant, finding)); defect++) {
		const struct variant *repaired = run_repaired(search, variant, defect->trigger);

		if (repaired && !remains(search, repaired, finding) &&
		    !proves_nothing(search, repaired, defect, finding) &&
		    stays_away(search, repaired, finding)) {
			search->next.repairs |= defect->trigger;
			return defect;
		}
	}
	return NULL;
}

/* Each of several defects may be enough to give a symptom. It goes to the last that had to go. */
static const struct bf_known_defect *find_joint_cause(struct search *search,
						      const struct variant *variant,
						      const struct bf_finding *finding)
{
	const struct bf_finding *original = finding;
	const struct bf_known_defect *defect = NULL;
	unsigned causes = 0;

	for (; finding; causes++) {
		defect = next_possible_cause(search, search->defects->items, variant, finding);
		variant = defect ? run_repaired(search, variant, defect->trigger) : NULL;
		if (!variant)
			return NULL;
		finding = remains(search, variant, finding);
	}
	if (causes == 1 || proves_nothing(search, variant, defect, original) ||
	    !stays_away(search, variant, original))
		return NULL;
	search->next.repairs |= variant->repairs;
	return defect;
}

static const struct bf_known_defect *find_symptom(struct search *search,
						  const struct bf_finding *finding)
{
	for (size_t i = 0; i < search->defects->count; i++) {
		struct bf_known_defect *defect = &search->defects->items[i];

		if (bf_known_has_symptom(search->defects, defect, finding) &&
		    counts(search, defect))
			return defect;
	}
	return NULL;
}

/* Whether the crash goes with the calls that an entry's own crash would have come in. */
static bool follows_known_crash(struct search *search, const struct variant *variant,
				const struct bf_finding *finding, struct bf_known_defect *defect)
{
	const struct bf_strings *operations = &defect->entry->key[BF_KEY_OPERATION];
	const struct bf_strings *faults = &defect->entry->key[BF_KEY_FAULT];

	for (size_t i = 0; i < operations->count * faults->count; i++) {
		struct variant wanted = { variant->repairs, .avoided = variant->avoided };
		const struct variant *without;
		struct bf_key key = finding->key;
		struct bf_avoidance calls;

		BF_SET_TEXT(key.operation, operations->items[i / faults->count]);
		BF_SET_TEXT(key.fault, faults->items[i % faults->count]);
		bf_circumstances_sort(key.fault, sizeof(key.fault));
		if (!bf_known_fits(defect->entry, &key) || !bf_key_avoidance(&key, &calls) ||
		    !counts(search, defect))
			continue;
		avoid(&wanted.avoided, &calls);
		without = run_variant(search, &wanted);
		if (without && without->attempt.outcome.avoided_calls &&
		    !without->attempt.outcome.abandoned) {
			avoid(&search->next.avoided, &calls);
			return true;
		}
	}
	return false;
}

/* A stray write kills its own call or something later, as the layout of the heap has it. */
static const struct bf_known_defect *find_earlier_call(struct search *search,
						       const struct variant *variant,
						       const struct bf_finding *finding)
{
	if (!bf_key_is_crash(&finding->key) || strcmp(finding->key.operation, "harness") != 0)
		return NULL;
	for (size_t i = 0; i < search->defects->count; i++) {
		struct bf_known_defect *defect = &search->defects->items[i];

		if (!defect->trigger && follows_known_crash(search, variant, finding, defect))
			return defect;
	}
	return NULL;
}

/*
 * A virtual NIC repeats itself, and shares the heap with the libraries and the judge. So what other
 * processes do not show comes of a stray write, whichever objects that has hit.
 */
static const struct bf_known_defect *find_stray_write(struct search *search,
						      const struct variant *variant,
						      const struct bf_finding *finding)
{
	const struct bf_known_defects *defects = search->defects;
	bf_trigger_set suspects = finding->candidates.met & defects->damaging & ~variant->repairs;

	if (!(defects->device.features & BF_BIT(BF_HAS_VIRTUAL)))
		return NULL;
	for (struct bf_known_defect *defect = defects->items;
	     defect < defects->items + defects->count; defect++) {
		if (!(defect->trigger & suspects) || defect->entry->key[BF_KEY_CHECK].count ||
		    !counts(search, defect))
			continue;
		if (count_misses(search, variant, finding, FRESH_TRIES) < FRESH_TRIES)
			return NULL;
		search->next.repairs |= defect->trigger;
		return defect;
	}
	return NULL;
}

/* So that the rest of the program is judged. */
static void leave_out_crash(struct search *search, const struct bf_finding *crash)
{
	struct bf_avoidance calls;

	if (!bf_key_avoidance(&crash->key, &calls))
		calls = (struct bf_avoidance){ calls.op, 0, crash->line };
	if (bf_key_is_crash(&crash->key) && calls.op != BF_OP_COUNT &&
	    (calls.circumstances || calls.line))
		avoid(&search->next.avoided, &calls);
}

/*
 * A line was written for the program as it stands, and says nothing where a call on its objects is
 * left out. Where one is changed, it counts if it failed in the same way before, or was never
 * reached.
 */
static bool is_repairs_doing(const struct search *search, const struct variant *variant,
			     const struct bf_finding *finding)
{
	const struct variant *first = search->variants[0];
	bf_trigger_set touched = finding->candidates.touched & variant->repairs & ~first->repairs;
	const struct bf_findings *before = &first->attempt.findings;
	unsigned last_line =
		first->attempt.died && before->count ? before->items[before->count - 1].line : 0;

	if (strcmp(finding->kind, "expectation") != 0)
		return false;
	if (touched & (variant->attempt.outcome.left_out |
		       ~bf_triggers_with_settings(&search->defects->triggers)))
		return true;
	return (touched || variant->avoided.count > first->avoided.count) &&
	       (!last_line || finding->line < last_line) &&
	       !bf_attempt_repeats(&first->attempt, finding);
}

static void name_repairs(const struct search *search, const struct variant *variant,
			 struct bf_finding *finding)
{
	size_t used = 0;

	finding->repairs[0] = '\0';
	for (size_t i = 0; i < search->defects->count && used < sizeof(finding->repairs); i++) {
		const struct bf_known_defect *defect = &search->defects->items[i];

		if (defect->trigger & variant->repairs & variant->attempt.met)
			used += snprintf(finding->repairs + used, sizeof(finding->repairs) - used,
					 "%s%s", used ? " " : "", defect->entry->name);
	}
	if (!used && variant->avoided.count > search->variants[0]->avoided.count)
		BF_SET_TEXT(finding->repairs, "a known crash");
}

static void add_conclusion(struct search *search, const struct variant *variant,
			   struct bf_finding *finding)
{
	struct bf_conclusions *conclusions = search->conclusions;
	const char *trace = variant->attempt.trace;

	for (size_t i = 0; i < conclusions->count; i++) {
		if (strcmp(conclusions->items[i].finding.id, finding->id) != 0)
			continue;
		bf_findings_add(&conclusions->items[i].others, finding);
		return;
	}
	name_repairs(search, variant, finding);
	conclusions->items = bf_reserve(conclusions->items, &conclusions->capacity,
					conclusions->count + 1, sizeof(*conclusions->items));
	conclusions->items[conclusions->count++] =
		(struct bf_conclusion){ *finding, trace ? bf_strdup(trace) : NULL, variant->repairs,
					.avoided = variant->avoided };
}

static void blame(struct search *search, const struct variant *variant, struct bf_finding *finding)
{
	const struct bf_experiment *experiment = search->experiment;
	struct bf_avoidances avoided;

	search->has_failed = search->has_failed ||
			     bf_blame(&experiment->runner, experiment->program,
				      job_of(search, variant, &avoided), finding, search->error);
}

/*
 * A trigger comes before an exact symptom, as its repair lets the rest of the connection be judged.
 * The kernel says some things only once, so a second run would prove nothing about its reports.
 */
static void explain(struct search *search, const struct variant *variant, struct bf_finding finding)
{
	const struct bf_known_defect *cause = NULL;

	if (is_repairs_doing(search, variant, &finding))
		return;
	if (strcmp(finding.kind, "kernel") != 0 && !may_be_chance(search, variant, &finding))
		cause = find_single_cause(search, variant, &finding)
				?: find_joint_cause(search, variant, &finding);
	cause = cause ?: find_symptom(search, &finding) ?: find_earlier_call(search, variant, &finding);
	cause = cause ?: find_stray_write(search, variant, &finding);
	if (finding.peer[0] && (!cause || cause->lacked_by))
		blame(search, variant, &finding);
	if (cause && !bf_known_fits_blame(cause, &finding))
		cause = NULL;
	if (cause)
		bf_known_defect_mark(cause, &finding);
	if (cause && !cause->trigger)
		leave_out_crash(search, &finding);
	/* What an experiment was to decide is left open if it could not be made. */
	if (cause || !search->has_failed || !bf_known_may_explain(search->defects, &finding))
		add_conclusion(search, variant, &finding);
}

static bf_trigger_set counting_triggers(struct search *search, bf_trigger_set among)
{
	bf_trigger_set triggers = 0;

	for (size_t i = 0; i < search->defects->count; i++) {
		struct bf_known_defect *defect = &search->defects->items[i];

		if ((defect->trigger & among) && bf_known_needs_experiment(defect->entry) &&
		    counts(search, defect))
			triggers |= defect->trigger;
	}
	return triggers;
}

static const char *what_was_not_judged(const struct bf_attempt *last)
{
	if (last->died)
		return "the program ended its process";
	return last->outcome.abandoned ? "a poll or the teardown met a known defect"
				       : last->outcome.verdict.gave_up;
}

/* Each round takes the program around the defects that the last has shown. */
static void run_rounds(struct search *search)
{
	const struct variant *variant = search->variants[0], *last = NULL;

	while (variant && variant != last) {
		search->next = (struct variant){ variant->repairs, .avoided = variant->avoided };
		for (size_t i = 0; i < variant->attempt.findings.count; i++)
			explain(search, variant, variant->attempt.findings.items[i]);
		if (search->experiment->tries_repairs && is_same_variant(&search->next, variant))
			search->next.repairs |= counting_triggers(search, variant->attempt.met);
		last = variant;
		variant = run_variant(search, &search->next);
	}
	search->conclusions->gave_up = variant ? what_was_not_judged(&variant->attempt)
					       : "it meets too many known defects";
}

int bf_experiment_conclude(const struct bf_experiment *experiment, const struct bf_attempt *first,
			   struct bf_conclusions *conclusions, struct bf_error *error)
{
	const struct bf_execution *execution = &experiment->job.execution;
	struct variant given = { .repairs = execution->repairs, .attempt = *first };
	struct search search = { experiment, experiment->defects, conclusions, { &given },
				 1,	     .error = error };

	bf_conclusions_free(conclusions);
	conclusions->is_partial = first->outcome.skipped[0] || first->outcome.avoided_calls ||
				  first->outcome.repaired;
	for (size_t i = 0; i < execution->avoid_count; i++)
		avoid(&given.avoided, &execution->avoid[i]);
	run_rounds(&search);
	for (size_t i = 1; i < search.variant_count; i++) {
		bf_attempt_free(&search.variants[i]->attempt);
		free(search.variants[i]);
	}
	return -search.has_failed;
}

int bf_experiment_run(const struct bf_experiment *experiment, struct bf_conclusions *conclusions,
		      struct bf_error *error)
{
	struct bf_job job = experiment->job;
	struct bf_attempt first = { 0 };
	int status;

	job.execution.triggers = &experiment->defects->triggers;
	status = experiment->runner.run(experiment->runner.context, experiment->program, &job,
					&first, error)
			 ?: bf_experiment_conclude(experiment, &first, conclusions, error);
	bf_attempt_free(&first);
	return status;
}
