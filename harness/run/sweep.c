#include "harness/run/sweep.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "harness/results/inputs.h"
#include "harness/results/ledger.h"
#include "src/util/files.h"
#include "src/util/terminal.h"
#include "src/vnic/control.h"

#define MOST_DEFAULT_JOBS 8
#define CASES_WORTH_A_WORKER 50
/* Cases that wait for a real device's retries do so side by side. */
#define SLOW_TOGETHER 8
#define SLOW_CASES_WORTH_A_WORKER 3

enum progress {
	WAITING,
	POSTPONED,
	FINISHED,
};

struct sweep {
	const struct bf_settings *settings;
	const struct bf_sweep_options *options;
	struct bf_cases cases;
	char *catalogue; /* of a shard: the fingerprint of the cases that it is cut from */
	struct bf_required required;
	struct bf_supervisor **supervisors; /* of each device */
	struct bf_run run;
	struct bf_ledger ledger;
};

/* The work on one device. */
struct pass {
	struct sweep *sweep;
	struct bf_supervisor *supervisor;
	const struct bf_device *device;
	enum progress *progress; /* of each case */
};

static int show_progress(const struct pass *pass, struct bf_error *error)
{
	struct sweep *sweep = pass->sweep;
	const size_t *tally = sweep->ledger.tally;

	bf_progress("%s: %zu of %zu; %zu pass, %zu fail, %zu known, %zu skip", pass->device->name,
		    sweep->ledger.results.count,
		    sweep->cases.count * sweep->settings->devices.count, tally[BF_PASS],
		    tally[BF_FAIL], tally[BF_KNOWN], tally[BF_SKIP]);
	return bf_folder_sample(&sweep->run.folder,
				&(struct bf_sample){ .findings = sweep->run.findings.count },
				error);
}

static int add_result(const struct pass *pass, const struct bf_case *done,
		      const struct bf_trial *trial, struct bf_error *error)
{
	struct bf_ledger *ledger = &pass->sweep->ledger;

	if (trial->attempt.killed && !trial->findings.count)
		return bf_ledger_add_unrun(ledger, done, pass->device->name, BF_INCOMPLETE,
					   trial->attempt.outcome.skipped, error);
	return bf_ledger_add_trial(ledger, trial, pass->device, error);
}

static int run_wave(struct pass *pass, const size_t *indices, size_t count, bool may_postpone,
		    struct bf_error *error)
{
	const struct bf_sweep_options *options = pass->sweep->options;
	struct bf_trial *trials = bf_alloc(count, sizeof(*trials));
	int status;

	for (size_t i = 0; i < count; i++) {
		const struct bf_case *next = &pass->sweep->cases.cases[indices[i]];

		trials[i] = (struct bf_trial){
			&next->program,
			next->name,
			next->family,
			next->path,
			.job.execution = { .ignore_expectations = options->no_expect,
					   .no_slow_waits = may_postpone },
			.repeat = options->repeat,
			.tries_repairs = options->is_replay,
		};
	}
	status = bf_supervise(pass->supervisor, trials, count, error);
	for (size_t i = 0; i < count; i++) {
		if (trials[i].postponed)
			pass->progress[indices[i]] = POSTPONED;
		if (trials[i].done) {
			pass->progress[indices[i]] = FINISHED;
			if (add_result(pass, &pass->sweep->cases.cases[indices[i]], &trials[i],
				       error))
				status = -1;
		}
		bf_trial_free(&trials[i]);
	}
	free(trials);
	if (!status && bf_stop_requested())
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted");
	return status ?: show_progress(pass, error);
}

static size_t count_cases(const struct pass *pass, enum progress progress)
{
	size_t count = 0;

	for (size_t i = 0; i < pass->sweep->cases.count; i++)
		count += pass->progress[i] == progress;
	return count;
}

static int run_waves(struct pass *pass, enum progress which, size_t together, bool may_postpone,
		     struct bf_error *error)
{
	size_t indices[BF_MAX_TOGETHER], count = 0;

	for (size_t i = 0; i < pass->sweep->cases.count; i++) {
		if (pass->progress[i] != which)
			continue;
		indices[count++] = i;
		if (count < together)
			continue;
		if (run_wave(pass, indices, count, may_postpone, error))
			return -1;
		count = 0;
	}
	return count ? run_wave(pass, indices, count, may_postpone, error) : 0;
}

static size_t default_jobs(const struct pass *pass)
{
	cpu_set_t cpus;

	if (!bf_vnic_is_device(pass->device->name) || sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return BF_MIN((size_t)BF_MIN(CPU_COUNT(&cpus), MOST_DEFAULT_JOBS),
		      count_cases(pass, WAITING) / CASES_WORTH_A_WORKER + 1);
}

/* Why a case does not run, or NULL. */
static const char *obstacle(const struct pass *pass, const struct bf_case *next, char *reason,
			    size_t size)
{
	const char *unmet = bf_unmet_need(pass->device, &next->program, reason, size);
	const struct bf_known *known;

	if (unmet || pass->sweep->options->is_replay)
		return unmet;
	known = bf_baseline_forbids(&pass->sweep->run.baseline, pass->device, next->name);
	if (!known)
		return NULL;
	snprintf(reason, size, "it would take the host down: %s", known->reason);
	return reason;
}

static int skip_unmet(struct pass *pass, struct bf_error *error)
{
	struct sweep *sweep = pass->sweep;
	char reason[600];

	for (size_t i = 0; i < sweep->cases.count; i++) {
		const struct bf_case *next = &sweep->cases.cases[i];
		const char *unmet = obstacle(pass, next, reason, sizeof(reason));

		if (pass->progress[i] != WAITING || !unmet)
			continue;
		pass->progress[i] = FINISHED;
		if (bf_ledger_add_unrun(&sweep->ledger, next, pass->device->name, BF_SKIP, unmet,
					error))
			return -1;
	}
	return 0;
}

/* Otherwise an entry is tried only when a finding may be its defect. */
static bool tries_every_entry(const struct sweep *sweep)
{
	const struct bf_choice *choice = &sweep->options->choice;

	return !sweep->options->is_replay &&
	       (sweep->settings->baseline || !(choice->paths.count + choice->patterns.count));
}

static int run_pass(struct pass *pass, struct bf_error *error)
{
	const struct bf_sweep_options *options = pass->sweep->options;
	/* With an explicit -j 1, nothing ever overlaps. */
	bool may_postpone =
		!bf_vnic_is_device(pass->device->name) && !options->is_replay && options->jobs != 1;
	size_t slow;

	if (skip_unmet(pass, error))
		return -1;
	if (!count_cases(pass, WAITING))
		return 0;
	if (tries_every_entry(pass->sweep) && bf_supervisor_try_known(pass->supervisor, error))
		return -1;
	if (run_waves(pass, WAITING, options->jobs ?: default_jobs(pass), may_postpone, error))
		return -1;
	slow = count_cases(pass, POSTPONED) / SLOW_CASES_WORTH_A_WORKER + 1;
	if (run_waves(pass, POSTPONED, BF_MAX(BF_MIN(slow, SLOW_TOGETHER), options->jobs), false,
		      error))
		return -1;
	return bf_supervisor_check(pass->supervisor, error);
}

/* If `status` says that the sweep has failed already, the cases are only marked as incomplete. */
static int sweep_device(struct sweep *sweep, size_t index, int status, struct bf_error *error)
{
	struct pass pass = { sweep, sweep->supervisors[index],
			     bf_supervisor_device(sweep->supervisors[index]),
			     bf_alloc(sweep->cases.count, sizeof(*pass.progress)) };

	for (size_t i = 0; i < sweep->cases.count; i++)
		if (bf_ledger_has(&sweep->ledger, sweep->cases.cases[i].name, pass.device->name))
			pass.progress[i] = FINISHED;
	status = status ?: run_pass(&pass, error);
	for (size_t i = 0; i < sweep->cases.count; i++)
		if (pass.progress[i] != FINISHED)
			bf_ledger_add_unrun(&sweep->ledger, &sweep->cases.cases[i],
					    pass.device->name, BF_INCOMPLETE, error->message, NULL);
	free(pass.progress);
	bf_supervisor_free(pass.supervisor);
	sweep->supervisors[index] = NULL;
	return status;
}

/* Everything that can be wrong with the command shows here, before there is a folder. */
static int prepare(struct sweep *sweep, struct bf_error *error)
{
	const struct bf_settings *settings = sweep->settings;

	if (bf_choice_load(&sweep->options->choice, &sweep->cases, error) ||
	    (settings->require &&
	     bf_required_load(&sweep->required, settings->require, &sweep->cases, error)))
		return -1;
	if (sweep->options->choice.shard.count)
		sweep->catalogue = bf_cases_fingerprint(&sweep->cases);
	if (bf_choice_narrow(&sweep->options->choice, &sweep->cases, error))
		return -1;
	const char *stray = bf_required_stray_device(&sweep->required, &settings->devices);

	if (stray)
		bf_say(stderr, BF_RED,
		       "%s: no device of this run matches '%s', so its lines require nothing.",
		       settings->require, stray);
	for (size_t i = 0; i < settings->devices.count; i++) {
		sweep->supervisors[i] = bf_supervisor_prepare(settings, i, error);
		if (!sweep->supervisors[i])
			return -1;
	}
	return 0;
}

static int resume_or_restart(struct sweep *sweep, struct bf_error *error)
{
	struct bf_run *run = &sweep->run;
	char *inputs = bf_inputs_fingerprint(run, &sweep->cases,
					     sweep->options->no_expect ? "--no-expect" : "");
	bool changed = strcmp(inputs, bf_json_string(run->folder.run, "inputs")) != 0;
	int status = 0;

	if (run->folder.resumed && changed && !sweep->options->is_replay && run->folder.executions)
		bf_say(stderr, BF_PLAIN,
		       "The cases, options or versions have changed. The old results go to "
		       "%s/previous.",
		       run->folder.path);
	if (run->folder.resumed && (changed || sweep->options->is_replay))
		status = bf_run_restart(run, error);
	if (!status)
		json_object_set_new(run->folder.run, "inputs", json_string(inputs));
	free(inputs);
	return status ?: bf_folder_save(&run->folder, "running", error);
}

static void recall(const struct sweep *sweep)
{
	size_t total = sweep->cases.count * sweep->settings->devices.count;
	const struct bf_run *run = &sweep->run;

	if (sweep->ledger.earlier == total && total)
		bf_say(stderr, BF_PLAIN,
		       "%s holds this sweep, finished, so nothing runs again. For that, give -o a "
		       "new folder.",
		       run->folder.path);
	else if (sweep->ledger.earlier)
		bf_say(stderr, BF_PLAIN, "Resuming %s after %zu of %zu results.", run->folder.path,
		       sweep->ledger.earlier, total);
	for (size_t i = 0; i < run->findings.count; i++)
		bf_run_print_finding(run, &run->findings.items[i]);
}

static int open_run(struct sweep *sweep, char **folder, struct bf_error *error)
{
	const struct bf_choice *choice = &sweep->options->choice;
	char *selection =
		bf_choice_text(sweep->options->is_replay ? &(struct bf_choice){ 0 } : choice);
	int status = bf_run_open(&sweep->run, sweep->settings, selection, error);

	free(selection);
	if (status)
		return -1;
	sweep->run.print_known |= sweep->options->is_replay;
	if (choice->shard.count)
		json_object_update_new(
			sweep->run.folder.run,
			json_pack("{so ss}", "shard",
				  json_sprintf("%u/%u", choice->shard.index, choice->shard.count),
				  "catalogue", sweep->catalogue));
	json_object_set_new(sweep->run.folder.run, "results",
			    json_integer(sweep->cases.count * sweep->settings->devices.count));
	for (size_t i = 0; i < sweep->settings->devices.count; i++)
		if (bf_supervisor_attach(sweep->supervisors[i], &sweep->run, error))
			return -1;
	bf_folder_check_profile(&sweep->run.folder, sweep->settings->target.profile);
	if (resume_or_restart(sweep, error) ||
	    bf_ledger_open(&sweep->ledger, &sweep->run, &sweep->required, error))
		return -1;
	*folder = bf_strdup(sweep->run.folder.path);
	recall(sweep);
	return 0;
}

static int sweep_devices(struct sweep *sweep, struct bf_error *error)
{
	struct bf_error later, *next_error;
	const char *state = "complete";
	int status = 0;

	for (size_t i = 0; i < sweep->settings->devices.count; i++)
		status = sweep_device(sweep, i, status, error);
	if (status)
		state = bf_stop_requested() ? "interrupted" : "aborted";
	next_error = status ? &later : error;
	if (bf_ledger_finish(&sweep->ledger, next_error) ||
	    bf_folder_save(&sweep->run.folder, state, next_error))
		return -1;
	return status;
}

int bf_sweep(const struct bf_settings *settings, const struct bf_sweep_options *options,
	     char **folder, struct bf_error *error)
{
	struct sweep sweep = { settings, options,
			       .supervisors = bf_alloc(settings->devices.count, sizeof(void *)) };
	int status;

	*folder = NULL;
	status = prepare(&sweep, error) || open_run(&sweep, folder, error) ||
		 sweep_devices(&sweep, error);
	for (size_t i = 0; i < settings->devices.count; i++)
		bf_supervisor_free(sweep.supervisors[i]);
	free(sweep.supervisors);
	free(sweep.catalogue);
	bf_ledger_close(&sweep.ledger);
	bf_run_close(&sweep.run);
	bf_required_free(&sweep.required);
	bf_cases_free(&sweep.cases);
	return -status;
}
