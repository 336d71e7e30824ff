#include "fuzz/reduce.h"

#include <string.h>

#include "fuzz/minimizer.h"
#include "run/terminal.h"

struct search {
	struct bf_reduction *reduction;
	struct bf_attempt attempt;
	struct bf_error *error;
	uint64_t deadline;
	bool must_lead;	 /* no other finding may come before it */
	bool is_visible; /* an application could see it, which a reproducer needs */
	int status;
};

static bool is_same_crash(const struct bf_finding *one, const struct bf_finding *other)
{
	return !strcmp(one->key.operation, other->key.operation) &&
	       !strcmp(one->key.check, other->key.check) &&
	       !strcmp(one->key.observed, other->key.observed) && !strcmp(one->site, other->site);
}

const struct bf_finding *bf_attempt_shows(const struct bf_attempt *attempt,
					  const struct bf_finding *wanted)
{
	for (size_t i = 0; i < attempt->findings.count; i++) {
		const struct bf_finding *finding = &attempt->findings.items[i];

		if (bf_key_is_crash(&wanted->key) ? is_same_crash(finding, wanted)
						  : !strcmp(finding->id, wanted->id))
			return finding;
	}
	return NULL;
}

/* A finding stays the same if its symptom does and it loses its suspect, or gets another. */
static const struct bf_finding *find_again(const struct bf_attempt *attempt,
					   const struct bf_finding *wanted)
{
	const struct bf_finding *shown = bf_attempt_shows(attempt, wanted);
	const struct bf_finding *first = attempt->findings.items;

	if (!wanted->has_suspect)
		return shown;
	if (shown)
		return shown->symptom == wanted->symptom ? shown : NULL;
	return first->symptom == wanted->symptom ? first : NULL;
}

static bool run(struct search *search, const struct bf_program *program, bool ignore_wqes)
{
	struct bf_job job = search->reduction->job;

	job.execution.ignore_wqes = ignore_wqes;
	search->status = search->status
				 ?: bf_worker_run(search->reduction->worker, program, &job,
						  &search->attempt, search->error);
	return !search->status && search->attempt.findings.count;
}

static enum bf_trial test(void *context, const struct bf_program *program)
{
	struct search *search = context;
	const struct bf_finding *shown;
	struct bf_finding finding;

	if (search->status || bf_now() > search->deadline || bf_stop_requested())
		return BF_TRIAL_GIVE_UP;
	if (!run(search, program, false))
		return BF_TRIAL_LOST;
	shown = find_again(&search->attempt, &search->reduction->finding);
	if (!shown || (search->must_lead && shown != search->attempt.findings.items))
		return BF_TRIAL_LOST;
	finding = *shown;
	if (search->is_visible && !run(search, program, true))
		return BF_TRIAL_LOST;
	search->reduction->finding = finding;
	return BF_TRIAL_KEPT;
}

int bf_reduce(struct bf_reduction *reduction, struct bf_program *program, struct bf_error *error)
{
	struct search search = { reduction, .error = error,
				 .deadline = bf_now() + reduction->seconds * 1e9 };
	const struct bf_device *device = bf_worker_device(reduction->worker);

	if (run(&search, program, false))
		search.must_lead = bf_attempt_shows(&search.attempt, &reduction->finding) ==
				   search.attempt.findings.items;
	if ((device->features & BF_BIT(BF_HAS_VIRTUAL)) &&
	    !bf_key_is_crash(&reduction->finding.key))
		search.is_visible = run(&search, program, true);
	bf_minimize(program, test, &search);
	bf_tidy_names(program);
	bf_attempt_free(&search.attempt);
	return search.status;
}
