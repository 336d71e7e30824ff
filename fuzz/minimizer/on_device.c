#include "fuzz/minimizer/on_device.h"

#include <string.h>

#include "fuzz/minimizer/minimizer.h"
#include "src/util/terminal.h"

struct search {
	struct bf_minimization *minimization;
	struct bf_job job;
	struct bf_attempt attempt;
	struct bf_error *error;
	uint64_t deadline;
	size_t place;	 /* no more findings may come before it than did at first */
	bool is_visible; /* an application could see it, which a reproducer needs */
	bool is_virtual;
	int status;
};

static bool has_symptom(const struct bf_finding *one, const struct bf_finding *wanted)
{
	if (!bf_key_is_crash(&wanted->key))
		return bf_key_covers(&wanted->key, &one->key);
	return !strcmp(one->key.operation, wanted->key.operation) &&
	       !strcmp(one->key.check, wanted->key.check) &&
	       !strcmp(one->key.observed, wanted->key.observed) && !strcmp(one->site, wanted->site);
}

const struct bf_finding *bf_findings_show(const struct bf_findings *findings,
					  const struct bf_finding *wanted)
{
	for (size_t i = 0; i < findings->count; i++)
		if (has_symptom(&findings->items[i], wanted))
			return &findings->items[i];
	return NULL;
}

struct bf_conclusion *bf_conclusions_find(const struct bf_conclusions *conclusions,
					  const struct bf_finding *wanted)
{
	struct bf_conclusion *best = NULL;

	for (size_t i = 0; i < conclusions->count; i++) {
		struct bf_conclusion *next = &conclusions->items[i];

		if (!strcmp(next->finding.id, wanted->id))
			return next;
		if ((has_symptom(&next->finding, wanted) ||
		     bf_findings_show(&next->others, wanted)) &&
		    (!best || next->finding.known == wanted->known))
			best = next;
	}
	return best;
}

static bool run(struct search *search, const struct bf_program *program, bool ignore_wqes)
{
	struct bf_job job = search->job;

	job.execution.ignore_wqes = ignore_wqes;
	search->status = search->status
				 ?: bf_worker_run(search->minimization->worker, program, &job,
						  &search->attempt, search->error);
	return !search->status && search->attempt.findings.count;
}

static const struct bf_finding *shows(struct search *search, const struct bf_program *program)
{
	const struct bf_findings *findings = &search->attempt.findings;
	const struct bf_finding *shown = NULL;

	if (run(search, program, false))
		shown = bf_findings_show(findings, &search->minimization->finding);
	return shown && (size_t)(shown - findings->items) <= search->place ? shown : NULL;
}

/* An earlier trial may have damaged the process. A real device takes long to open, though. */
static const struct bf_finding *shows_afresh(struct search *search,
					     const struct bf_program *program)
{
	struct bf_worker *worker = search->minimization->worker;
	bool is_fresh = !bf_worker_is_running(worker);
	const struct bf_finding *shown = shows(search, program);

	if (!shown || is_fresh || !(search->is_virtual || bf_key_is_crash(&shown->key)))
		return shown;
	bf_worker_refresh(worker);
	return shows(search, program);
}

/* After a run that has shown it. The findings before it are of something else. */
static bool is_visible(struct search *search, const struct bf_program *program,
		       const struct bf_finding *shown)
{
	size_t before = shown - search->attempt.findings.items;

	return run(search, program, true) && search->attempt.findings.count > before;
}

static enum bf_test_result test(void *context, const struct bf_program *program)
{
	struct search *search = context;
	const struct bf_finding *shown;
	struct bf_finding finding;

	if (search->status || bf_now() > search->deadline || bf_stop_requested())
		return BF_TEST_GIVE_UP;
	shown = shows_afresh(search, program);
	if (!shown)
		return BF_TEST_LOST;
	finding = *shown;
	if (search->is_visible && !is_visible(search, program, shown))
		return BF_TEST_LOST;
	search->minimization->finding = finding;
	return BF_TEST_KEPT;
}

static bf_trigger_set other_triggers(const struct bf_minimization *minimization)
{
	bf_trigger_set triggers = bf_known_triggers(minimization->defects);

	for (size_t i = 0; i < minimization->defects->count; i++) {
		const struct bf_known_defect *defect = &minimization->defects->items[i];

		if (!strcmp(defect->entry->name ?: "", minimization->finding.defect))
			triggers &= ~defect->trigger;
	}
	return triggers;
}

int bf_minimize_on_device(struct bf_minimization *minimization, struct bf_program *program,
			  struct bf_error *error)
{
	const struct bf_device *device = bf_worker_device(minimization->worker);
	struct search search = {
		minimization,	   minimization->job,
		.error = error,	   .deadline = bf_now() + minimization->seconds * 1e9,
		.place = SIZE_MAX, .is_virtual = device->features & BF_BIT(BF_HAS_VIRTUAL)
	};
	const struct bf_finding *shown;
	bf_trigger_set given;

	bf_job_protect_host(&search.job, minimization->defects);
	search.job.trace = false;
	given = search.job.execution.repairs;
	search.job.execution.repairs |= other_triggers(minimization);
	shown = shows_afresh(&search, program);
	if (!shown) {
		search.job.execution.repairs = given;
		shown = shows_afresh(&search, program);
	}
	if (shown)
		search.place = shown - search.attempt.findings.items;
	if (shown && search.is_virtual && !bf_key_is_crash(&minimization->finding.key))
		search.is_visible = is_visible(&search, program, shown);
	bf_minimize(program, test, &search);
	bf_tidy_names(program);
	bf_attempt_free(&search.attempt);
	return search.status;
}
