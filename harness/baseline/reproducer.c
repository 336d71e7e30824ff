#include "harness/baseline/reproducer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "config.h"
#include "harness/trace/hosts.h"
#include "src/vnic/control.h"

#define VIRTUAL_TRIES 2
#define REAL_TRIES 4
#define EXPECTED_HANG_SECONDS 0.05 /* of the processor, on a virtual NIC */
#define EXPECTED_HANG_SECONDS_LIKE_HARDWARE 1

static int run_in_worker(void *worker, const struct bf_program *program, const struct bf_job *job,
			 struct bf_attempt *attempt, struct bf_error *error)
{
	if (bf_worker_run(worker, program, job, attempt, error))
		return -1;
	if (attempt->findings.count || (attempt->met & ~job->execution.repairs))
		bf_worker_refresh(worker);
	return 0;
}

struct bf_runner bf_worker_runner(struct bf_worker *worker)
{
	return (struct bf_runner){ run_in_worker, worker };
}

void bf_job_protect_host(struct bf_job *job, const struct bf_known_defects *defects)
{
	job->execution.triggers = &defects->triggers;
	job->execution.repairs |= defects->fatal;
	if (job->execution.avoid_count)
		return;
	job->execution.avoid = defects->fatal_calls.items;
	job->execution.avoid_count = defects->fatal_calls.count;
}

/* A crash may have other circumstances once the program has changed. */
static bool is_same(const struct bf_finding *one, const struct bf_finding *other)
{
	if (one->line != other->line || strcmp(one->key.check, other->key.check) != 0 ||
	    strcmp(one->key.operation, other->key.operation) != 0 ||
	    strcmp(one->key.observed, other->key.observed) != 0)
		return false;
	if (!strcmp(one->kind, "expectation"))
		return !strcmp(one->detail, other->detail);
	return bf_key_is_crash(&one->key) || (!strcmp(one->key.fault, other->key.fault) &&
					      !strcmp(one->key.expected, other->key.expected));
}

const struct bf_finding *bf_attempt_repeats(const struct bf_attempt *attempt,
					    const struct bf_finding *finding)
{
	const struct bf_findings *list =
		strcmp(finding->kind, "expectation") ? &attempt->findings : &attempt->expectations;

	for (size_t i = 0; i < list->count; i++)
		if (is_same(&list->items[i], finding))
			return &list->items[i];
	return NULL;
}

static int load_reproducers(struct bf_cases *cases, const struct bf_baseline *baseline,
			    const struct bf_known *entry, struct bf_error *error)
{
	struct bf_error cause;
	int status = 0;

	for (size_t i = 0; i < entry->reproducers.count && !status; i++) {
		char *path = bf_reproducer_path(baseline, entry->reproducers.items[i]);

		status = bf_cases_load(cases, path, &cause);
		free(path);
	}
	for (size_t i = 0; i < entry->programs.count && !status; i++)
		status = bf_cases_parse(cases, entry->programs.items[i],
					strlen(entry->programs.items[i]), "program.bf", &cause);
	if (!status)
		return 0;
	return bf_fail(error, BF_EXIT_USAGE, "%s: the reproducer of %s: %.700s", baseline->path,
		       entry->name, cause.message);
}

int bf_reproducers_check(const struct bf_known_defects *defects, struct bf_error *error)
{
	struct bf_cases cases = { 0 };
	int status = 0;

	for (size_t i = 0; i < defects->count && !status; i++)
		if (defects->items[i].state == BF_ENTRY_UNTRIED)
			status = load_reproducers(&cases, defects->baseline,
						  defects->items[i].entry, error);
	bf_cases_free(&cases);
	return status;
}

struct trial {
	const struct bf_known_defects *defects;
	const struct bf_known_defect *defect;
	const struct bf_runner *runner;
	struct bf_job job;
	struct bf_attempt plain, repaired;
	enum bf_blame lacked_by;
	struct bf_error *error;
};

enum answer {
	FAILED = -1,
	DOES_NOT_SHOW,
	SHOWS,
	CANNOT_RUN,
};

static enum answer goes_with_repair(struct trial *trial, const struct bf_program *program,
				    const struct bf_finding *finding)
{
	struct bf_job job = trial->job;

	job.execution.repairs |= trial->defect->trigger;
	if (trial->runner->run(trial->runner->context, program, &job, &trial->repaired,
			       trial->error))
		return FAILED;
	return bf_attempt_repeats(&trial->repaired, finding) ? DOES_NOT_SHOW : SHOWS;
}

static enum answer run_once(struct trial *trial, const struct bf_program *program)
{
	const struct bf_findings *findings = &trial->plain.findings;
	enum answer answer = DOES_NOT_SHOW;

	if (trial->runner->run(trial->runner->context, program, &trial->job, &trial->plain,
			       trial->error))
		return FAILED;
	for (size_t i = 0; i < findings->count && answer == DOES_NOT_SHOW; i++)
		if (bf_known_has_symptom(trial->defects, trial->defect, &findings->items[i]))
			answer = SHOWS;
		else if (bf_known_may_cause(trial->defect, &findings->items[i]))
			answer = goes_with_repair(trial, program, &findings->items[i]);
	return answer == DOES_NOT_SHOW && trial->plain.outcome.skipped[0] ? CANNOT_RUN : answer;
}

/* Every case that can run has to show it, so that half a fix does not pass for the whole defect. */
static enum answer run_cases(struct trial *trial, const struct bf_cases *cases, unsigned tries)
{
	enum answer overall = CANNOT_RUN;

	for (size_t i = 0; i < cases->count; i++) {
		enum answer answer = DOES_NOT_SHOW;

		for (unsigned j = 0; j < tries && answer == DOES_NOT_SHOW; j++)
			answer = run_once(trial, &cases->cases[i].program);
		if (answer == FAILED || answer == DOES_NOT_SHOW)
			return answer;
		overall = answer == SHOWS ? SHOWS : overall;
	}
	return overall;
}

/*
 * Equal versions are taken for equal defects, which saves two runs of every reproducer. Across a
 * lossy link a reproducer may fail for a good reason.
 */
static bool needs_each_host(const struct bf_known_defects *defects)
{
	const struct bf_device *device = &defects->device;
	struct utsname host = { 0 };

	uname(&host);
	return bf_has_second_host(device) &&
	       (bf_get(&device->limits, BF_F_LOSSY) ||
		strcmp(device->far.own.provider, device->provider) != 0 ||
		strcmp(device->far.library, device->library) != 0 ||
		strcmp(device->far.firmware, device->firmware) != 0 ||
		strcmp(device->far.kernel, host.release) != 0);
}

/* A defect that neither host shows by itself may still show between them, in either role. */
static enum answer run_on_each_host(struct trial *trial, const struct bf_cases *cases,
				    unsigned tries)
{
	enum answer answer = CANNOT_RUN;
	enum bf_blame shown = 0;

	for (enum bf_side host = 0; host < BF_SIDES && answer != FAILED; host++) {
		if (!(trial->defect->concerns & BF_BIT(host)))
			continue;
		trial->job.execution.placement = bf_placement_on(host);
		answer = run_cases(trial, cases, tries);
		shown |= answer == SHOWS ? BF_BIT(host) : 0;
	}
	trial->lacked_by = shown ? BF_BLAME_BOTH & ~shown : 0;
	if (shown || answer == FAILED)
		return answer == FAILED ? FAILED : SHOWS;
	if (trial->defect->concerns != BF_BLAME_BOTH)
		return answer;
	trial->job.execution.placement = BF_PLACE_ACROSS;
	answer = run_cases(trial, cases, tries);
	trial->job.execution.placement = BF_PLACE_MIRRORED;
	return answer == DOES_NOT_SHOW ? run_cases(trial, cases, tries) : answer;
}

bool bf_has_sanitizer(void)
{
#ifdef BF_RDMA_CORE_INSTRUMENTED
	return true;
#else
	return false;
#endif
}

/* Only firmware makes a call slow, so a hang that is looked for is soon told without it. */
static double expected_hang_seconds(const struct bf_device *device)
{
	if (device->features & BF_BIT(BF_HAS_VIRTUAL))
		return EXPECTED_HANG_SECONDS;
	return bf_vnic_is_device(device->name) ? EXPECTED_HANG_SECONDS_LIKE_HARDWARE : 0;
}

int bf_known_try(const struct bf_known_defects *defects, struct bf_known_defect *defect,
		 const struct bf_runner *runner, struct bf_error *error)
{
	bool is_virtual = defects->device.features & BF_BIT(BF_HAS_VIRTUAL);
	bool hangs = bf_strings_contain(&defect->entry->key[BF_KEY_CHECK], "hang");
	struct trial trial = { defects, defect, runner, .error = error,
			       .job.hang_seconds =
				       hangs ? expected_hang_seconds(&defects->device) : 0 };
	struct bf_cases cases = { 0 };
	enum answer answer = CANNOT_RUN;

	if (defect->state != BF_ENTRY_UNTRIED)
		return 0;
	bf_job_protect_host(&trial.job, defects);
	if (load_reproducers(&cases, defects->baseline, defect->entry, error))
		answer = FAILED;
	else if (bf_has_sanitizer() || !defect->entry->needs_sanitizer)
		answer = (needs_each_host(defects) ? run_on_each_host : run_cases)(
			&trial, &cases, is_virtual ? VIRTUAL_TRIES : REAL_TRIES);
	bf_cases_free(&cases);
	bf_attempt_free(&trial.plain);
	bf_attempt_free(&trial.repaired);
	if (answer == FAILED)
		return -1;
	bf_known_presume(defects, defect);
	if (answer == SHOWS) {
		defect->state = BF_ENTRY_SHOWN;
		defect->lacked_by = trial.lacked_by | (BF_BLAME_BOTH & ~defect->concerns);
	} else if (answer == DOES_NOT_SHOW && defect->state == BF_ENTRY_PRESUMED) {
		defect->state = BF_ENTRY_FIXED;
	}
	return 0;
}

int bf_known_try_all(const struct bf_known_defects *defects, const struct bf_runner *runner,
		     struct bf_error *error)
{
	for (size_t i = 0; i < defects->count; i++)
		if (bf_known_try(defects, &defects->items[i], runner, error))
			return -1;
	return 0;
}

struct bf_known_defects *bf_known_defects_tried(const struct bf_baseline *baseline,
						struct bf_worker *worker, struct bf_error *error)
{
	struct bf_known_defects *defects =
		bf_known_defects_new(baseline, bf_worker_device(worker), NULL, error);
	struct bf_runner runner = bf_worker_runner(worker);

	if (defects && !bf_known_try_all(defects, &runner, error))
		return defects;
	bf_known_defects_free(defects);
	return NULL;
}
