#include "fuzz/triage/triage.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/minimizer/on_device.h"

#define MINIMIZE_SECONDS 10.0
#define KNOWN_MINIMIZE_SECONDS 2.0
#define SLOW_EXPERIMENT 3000000000ULL
#define LEAST_MINIMIZE_SECONDS 0.3
#define FIRST_BACKOFF_SECONDS 60
#define TRIES 10
#define FEW_TRIES 2 /* for a known finding, and for a hang, of which each try is slow */
#define CONFIRMING_TRIES 3
#define VIRTUAL_HANG_SECONDS 1
#define TRIAL_HANG_SECONDS 0.1 /* while minimising a hang; the result gets the full time */
#define MOST_CHANCES 8	/* inputs with one key that may fail to repeat before we stop asking */
#define SAMPLE_SHARE 25 /* samples get one part of the time in this many */
#define FIRST_SAMPLE_TIME 2000000000ULL

/* What became of one of the keys that the engines saw. */
struct key_state {
	char id[BF_FINDING_ID_SIZE];
	uint64_t counted;
	unsigned chances;
	bool was_tried; /* the host has let an experiment run to its end */
	bool is_of_one_host;
	struct bf_candidate *unrepeated;
};

struct bf_triage {
	struct bf_run *run;
	struct bf_shared_state *shared;
	struct bf_target target;
	struct bf_worker *worker;
	const struct bf_known_defects *defects;
	uint64_t last_experiment; /* how long it took */
	uint64_t sample_time;	  /* spent so far */
	struct key_state keys[BF_MAX_SEEN_KEYS];
};

/* The work on one candidate. */
struct candidate_work {
	struct bf_triage *triage;
	const struct bf_candidate *candidate;
	struct bf_program program;
	struct bf_job job; /* with the engine's limits and back-offs, and the fewest repairs */
	double seconds;	   /* for minimising */
	struct bf_error *error;
};

struct bf_triage *bf_triage_new(struct bf_run *run, struct bf_shared_state *shared,
				const struct bf_known_defects *defects)
{
	struct bf_triage *triage = bf_alloc(1, sizeof(*triage));

	triage->run = run;
	triage->shared = shared;
	triage->target = bf_shared_target(shared);
	triage->defects = defects;
	bf_shared_avoid_known(shared, defects);
	bf_shared_ask_for_sample(shared, shared->known & ~defects->fatal);
	return triage;
}

void bf_triage_free(struct bf_triage *triage)
{
	if (!triage)
		return;
	for (size_t i = 0; i < BF_MAX_SEEN_KEYS; i++)
		free(triage->keys[i].unrepeated);
	bf_worker_free(triage->worker);
	free(triage);
}

static bool is_virtual(const struct bf_triage *triage)
{
	return triage->shared->device.features & BF_BIT(BF_HAS_VIRTUAL);
}

static bool is_hang(const struct bf_finding *finding)
{
	return !strcmp(finding->kind, "hang");
}

/* In a fresh process. False if that was cut short, which proves nothing. */
static bool run_experiment(const struct candidate_work *work, const struct bf_program *program,
			   const struct bf_job *job, struct bf_conclusions *conclusions)
{
	struct bf_triage *triage = work->triage;
	struct bf_experiment experiment = { triage->defects, bf_worker_runner(triage->worker),
					    program, *job, .tries_repairs = true };
	uint64_t start = bf_now();
	struct bf_error cut_short;

	bf_worker_refresh(triage->worker);
	if (bf_experiment_run(&experiment, conclusions, &cut_short))
		return false;
	triage->last_experiment = bf_now() - start;
	if (!work->candidate->is_sample)
		triage->keys[work->candidate->seen_key].was_tried = true;
	return true;
}

static int save(struct bf_triage *triage, struct bf_finding *finding, const char *program,
		const char *trace, struct bf_error *error)
{
	struct bf_evidence evidence = { program, trace, triage->target.profile };

	if (bf_run_recognise(triage->run, &triage->shared->device, finding))
		return 0;
	bf_finding_set_options(finding, &triage->target);
	return bf_run_add_finding(triage->run, finding, &evidence, error);
}

/*
 * Runs a program as a replay would, and counts the runs that show the finding. Returns the trace of
 * the first, whose values the finding takes, or NULL.
 */
static char *measure(const struct candidate_work *work, const struct bf_program *program,
		     struct bf_finding *finding)
{
	unsigned wanted = finding->known || is_hang(finding) ? FEW_TRIES : TRIES, tries = 0,
		 shown = 0;
	struct bf_conclusions conclusions = { 0 };
	struct bf_job job = work->job;
	char *trace = NULL;

	job.trace = true;
	for (; tries < wanted && run_experiment(work, program, &job, &conclusions); tries++) {
		const struct bf_conclusion *again = bf_conclusions_find(&conclusions, finding);

		if (!again || again->finding.known != finding->known ||
		    strcmp(again->finding.defect, finding->defect) != 0 || shown++)
			continue;
		*finding = again->finding;
		trace = bf_strdup(again->trace ?: "");
		job.trace = false;
	}
	finding->reproduced = shown ?: 1;
	finding->tries = tries + !shown;
	bf_conclusions_free(&conclusions);
	return trace;
}

/* `small` has shown it as `finding` says. If a replay would not, the engine's program is saved. */
static int measure_and_save(const struct candidate_work *work, const struct bf_program *small,
			    const struct bf_finding *original, struct bf_finding *finding)
{
	char *trace = measure(work, small, finding), *text;
	int status = 0;

	if (!trace) {
		small = &work->program;
		*finding = *original;
		trace = measure(work, small, finding);
	}
	text = bf_program_text(small, NULL);
	/* A busy host can make anything late, so a missed deadline has to repeat. */
	if (!finding->late || (trace && 2 * finding->reproduced > finding->tries))
		status = save(work->triage, finding, text, trace, work->error);
	free(trace);
	free(text);
	return status;
}

static void shrink(const struct candidate_work *work, const struct bf_conclusion *conclusion,
		   struct bf_program *program, struct bf_finding *finding)
{
	struct bf_minimization minimization = { work->triage->worker, work->triage->defects,
						bf_conclusion_job(conclusion, work->job), *finding,
						work->seconds };
	struct bf_error cut_short;

	if (finding->known)
		minimization.seconds = BF_MIN(minimization.seconds, KNOWN_MINIMIZE_SECONDS);
	if (is_hang(finding) && minimization.job.hang_seconds)
		minimization.job.hang_seconds = TRIAL_HANG_SECONDS;
	bf_minimize_on_device(&minimization, program, &cut_short);
	/* The small program has lost the circumstances that the crash does not need. */
	if (!finding->known)
		*finding = minimization.finding;
}

/* Saves a conclusion unless the run has it, and leaves it with the id under which it is saved. */
static int record(const struct candidate_work *work, struct bf_conclusion *conclusion)
{
	struct bf_triage *triage = work->triage;
	struct bf_finding finding = conclusion->finding;
	bool is_new_crash = bf_key_is_crash(&finding.key) && !finding.known;
	/* A known defect is not worth the many runs that shrinking and measuring would take. */
	bool stays =
		finding.known && !is_virtual(triage) && triage->last_experiment > SLOW_EXPERIMENT;
	struct bf_program small = { 0 };
	struct bf_avoidance avoidance;
	int status = 0;

	bf_program_copy(&small, &work->program);
	if (is_new_crash ||
	    (!stays && !bf_run_recognise(triage->run, &triage->shared->device, &finding)))
		shrink(work, conclusion, &small, &finding);
	if (!bf_finding_is_of_trigger(&finding) && bf_key_avoidance(&finding.key, &avoidance))
		bf_shared_add_backoff(triage->shared, avoidance, FIRST_BACKOFF_SECONDS);
	if (stays) {
		finding.reproduced = finding.tries = 1;
		status = save(triage, &finding, work->candidate->input.text, NULL, work->error);
	} else if (!bf_run_recognise(triage->run, &triage->shared->device, &finding)) {
		status = measure_and_save(work, &small, &conclusion->finding, &finding);
	}
	conclusion->finding = finding;
	bf_program_free(&small);
	return status;
}

/* What follows a new finding is often its consequence. */
static int record_all(const struct candidate_work *work, const struct bf_conclusions *conclusions,
		      const struct bf_conclusion *wanted)
{
	const struct bf_conclusion *first_new = bf_first_new(conclusions);

	for (size_t i = 0; i < conclusions->count; i++) {
		struct bf_conclusion *next = &conclusions->items[i];

		if ((next->finding.known || next == first_new || next == wanted) &&
		    record(work, next))
			return -1;
	}
	return 0;
}

/* A dying engine knows less of its crash than a worker does, so any crash will do. */
static struct bf_conclusion *confirmation(const struct bf_conclusions *conclusions,
					  const struct bf_finding *seen)
{
	struct bf_conclusion *same = bf_conclusions_find(conclusions, seen);

	for (size_t i = 0; i < conclusions->count && !same; i++)
		if (bf_key_is_crash(&conclusions->items[i].finding.key))
			same = &conclusions->items[i];
	return same || !bf_key_is_crash(&seen->key) ? same : bf_first_new(conclusions);
}

/* Returns 1, with the finding as it is saved, if the candidate shows it again. */
static int confirm(const struct candidate_work *work, struct bf_finding *finding)
{
	struct bf_conclusions conclusions = { 0 };
	const struct bf_conclusion *shown = NULL;
	struct bf_job job = work->job;
	int status = 0;

	job.execution.repairs = work->candidate->repairs;
	for (unsigned i = 0; i < CONFIRMING_TRIES && !shown &&
			     run_experiment(work, &work->program, &job, &conclusions);
	     i++)
		shown = confirmation(&conclusions, finding);
	if (shown) {
		status = record_all(work, &conclusions, shown) ?: 1;
		*finding = shown->finding;
	}
	bf_conclusions_free(&conclusions);
	return status;
}

static int take_sample(const struct candidate_work *work)
{
	struct bf_triage *triage = work->triage;
	struct bf_conclusions conclusions = { 0 };
	uint64_t start = bf_now();
	size_t saved = triage->run->findings.count;
	int status = run_experiment(work, &work->program, &work->job, &conclusions)
			     ? record_all(work, &conclusions, NULL)
			     : 0;

	if (saved == triage->run->findings.count)
		triage->sample_time += bf_now() - start;
	bf_conclusions_free(&conclusions);
	return status;
}

static void give_another_chance(struct bf_triage *triage, const struct bf_candidate *candidate)
{
	struct key_state *state = &triage->keys[candidate->seen_key];

	if (!state->unrepeated && !candidate->finding.late && !is_hang(&candidate->finding))
		state->unrepeated =
			memcpy(bf_alloc(1, sizeof(*candidate)), candidate, sizeof(*candidate));
	if (++state->chances < MOST_CHANCES)
		triage->shared->seen_keys[candidate->seen_key].is_queued = false;
}

/* Returns 1 if `finding` has been confirmed, and always 0 or -1 for a sample. */
static int reproduce(struct bf_triage *triage, const struct bf_candidate *candidate, double seconds,
		     struct bf_finding *finding, struct bf_error *error)
{
	struct candidate_work work = { triage, candidate,
				       .job.execution = bf_candidate_execution(candidate),
				       .seconds = seconds, .error = error };
	struct bf_journal_program entry = { .text = candidate->input.text };
	struct bf_journal *journal = NULL;
	struct bf_error cut_short;
	int status = 0;

	if (is_virtual(triage))
		work.job.hang_seconds =
			VIRTUAL_HANG_SECONDS * BF_MAX(triage->target.timeout_scale, 1);
	/* Or an earlier crash would come first, and hide this. The minimiser drops those calls. */
	work.job.execution.avoid = candidate->avoided.items;
	work.job.execution.avoid_count = candidate->avoided.count;
	bf_job_protect_host(&work.job, triage->defects);
	if (triage->shared->fatal)
		return 0;
	triage->worker = triage->worker ?: bf_worker_new(&triage->target, &cut_short);
	if (triage->worker)
		journal = bf_shared_journal(triage->shared, triage->shared->slot_count, &cut_short);
	if (journal && !bf_journal_write(journal, &entry, 1, &cut_short) &&
	    !bf_program_parse(&work.program, candidate->input.text, candidate->input.length,
			      "input", &cut_short))
		status = candidate->is_sample ? take_sample(&work) : confirm(&work, finding);
	bf_journal_close(journal);
	bf_program_free(&work.program);
	return status;
}

static int examine(struct bf_triage *triage, struct bf_worker_slot *slot,
		   const struct bf_candidate *candidate, double seconds, struct bf_error *error)
{
	struct key_state *state = &triage->keys[candidate->seen_key];
	struct bf_finding finding = candidate->finding;
	size_t saved = triage->run->findings.count;
	const struct bf_finding *same;
	uint64_t start = bf_now();
	int repeats = 1;

	if (candidate->is_sample)
		return reproduce(triage, candidate, seconds, &finding, error);
	/* The kernel warns once of many things, and may not survive a second time. */
	if (!strcmp(finding.kind, "kernel"))
		repeats = save(triage, &finding, candidate->input.text, NULL, error) ?: 1;
	else if (bf_key_is_crash(&finding.key) ||
		 !bf_run_recognise(triage->run, &triage->shared->device, &finding))
		repeats = reproduce(triage, candidate, seconds, &finding, error);
	if (!repeats && is_virtual(triage) && !is_hang(&candidate->finding) &&
	    !triage->shared->has_threads)
		slot->needs_restart = true;
	if (!repeats)
		give_another_chance(triage, candidate);
	same = repeats > 0 ? bf_findings_find(&triage->run->findings, finding.id) : NULL;
	/* The key may yet come from the other host, so it is examined while samples have time. */
	if (repeats > 0 && finding.is_of_one_host) {
		triage->sample_time += bf_now() - start;
		state->is_of_one_host = true;
	} else if (repeats > 0) {
		state->is_of_one_host = false;
	}
	if (same) {
		BF_SET_TEXT(state->id, same->id);
		state->counted += same >= triage->run->findings.items + saved;
		triage->shared->seen_keys[candidate->seen_key].is_known = same->known;
	}
	return BF_MIN(repeats, 0);
}

static bool has_shown(const struct bf_triage *triage, const struct bf_known_defect *defect)
{
	for (size_t i = 0; i < triage->run->findings.count; i++)
		if (!strcmp(triage->run->findings.items[i].defect, defect->entry->name))
			return true;
	return false;
}

/* A defect that has not shown yet gets a head start. What takes the host down never runs. */
static void ask_for_samples(struct bf_triage *triage)
{
	struct bf_shared_state *shared = triage->shared;
	uint64_t share = (bf_now() - shared->started) / SAMPLE_SHARE;

	for (size_t i = 0; i < triage->defects->count; i++) {
		const struct bf_known_defect *defect = &triage->defects->items[i];

		if (bf_known_needs_experiment(defect->entry) &&
		    triage->sample_time <
			    share + (has_shown(triage, defect) ? 0 : FIRST_SAMPLE_TIME))
			bf_shared_ask_for_sample(shared, defect->trigger);
	}
	for (size_t i = 0; i < BF_MAX_SEEN_KEYS && triage->sample_time < share + FIRST_SAMPLE_TIME;
	     i++) {
		if (triage->keys[i].is_of_one_host)
			shared->seen_keys[i].is_queued = false;
		triage->keys[i].is_of_one_host = false;
	}
}

int bf_triage_candidates(struct bf_triage *triage, uint64_t deadline, struct bf_error *error)
{
	struct bf_shared_state *shared = triage->shared;

	for (struct bf_worker_slot *slot = shared->slots; slot < shared->slots + shared->slot_count;
	     slot++) {
		for (unsigned sent = slot->queued; slot->taken != sent; slot->taken++) {
			const struct bf_candidate *next =
				&slot->queue[slot->taken % BF_SLOT_QUEUE_SIZE];
			uint64_t now = bf_now();
			double seconds = now < deadline
						 ? BF_MIN((deadline - now) / 1e9, MINIMIZE_SECONDS)
						 : 0;

			if ((seconds || !next->is_sample) &&
			    examine(triage, slot, next, BF_MAX(seconds, LEAST_MINIMIZE_SECONDS),
				    error))
				return -1;
		}
	}
	ask_for_samples(triage);
	return 0;
}

/*
 * A virtual NIC leaves nothing to chance, so what a program does not show alone is the work of an
 * earlier one, which has damaged the library's memory. Any symptom can follow from that.
 */
static void blame_earlier_program(struct bf_finding *finding)
{
	char *title = bf_format("an earlier program has damaged the process: %s", finding->title);

	BF_SET_TEXT(finding->key.operation, "harness");
	BF_SET_TEXT(finding->key.check, "damaged_process");
	BF_SET_TEXT(finding->key.fault, "earlier_program");
	BF_SET_TEXT(finding->key.expected, "no_harm");
	BF_SET_TEXT(finding->key.observed, "harm");
	BF_SET_TEXT(finding->title, title);
	bf_finding_forget(finding);
	free(title);
}

static int save_unrepeated(struct bf_triage *triage, struct key_state *state,
			   struct bf_error *error)
{
	struct bf_finding *finding = &state->unrepeated->finding;
	size_t saved = triage->run->findings.count;

	finding->tries += state->was_tried ? CONFIRMING_TRIES : 0;
	finding->candidates.met &= ~state->unrepeated->repairs;
	finding->candidates.touched &= ~state->unrepeated->repairs;
	if (is_virtual(triage) && !triage->shared->has_threads && state->was_tried)
		blame_earlier_program(finding);
	else
		bf_known_presume_cause(triage->defects, finding);
	bf_finding_log(finding, state->was_tried ? "The program alone did not show this again; "
						   "one before it may have a part in it."
						 : "The program could not be run again.");
	bf_finding_quote(finding, state->unrepeated->input.text);
	if (save(triage, finding, state->unrepeated->input.text, NULL, error))
		return -1;
	BF_SET_TEXT(state->id, finding->id);
	state->counted += triage->run->findings.count - saved;
	return 0;
}

int bf_triage_flush(struct bf_triage *triage, bool is_last, struct bf_error *error)
{
	for (size_t i = 0; i < BF_MAX_SEEN_KEYS; i++) {
		struct key_state *state = &triage->keys[i];
		uint64_t count = triage->shared->seen_keys[i].count;

		if (!state->id[0] && state->unrepeated &&
		    (is_last || state->chances >= MOST_CHANCES) &&
		    save_unrepeated(triage, state, error))
			return -1;
		if (!state->id[0] || count <= state->counted)
			continue;
		if (bf_finding_count(triage->run->folder.path, state->id, count - state->counted,
				     error))
			return -1;
		state->counted = count;
	}
	return 0;
}
