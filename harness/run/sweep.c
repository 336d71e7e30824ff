#include "harness/run/sweep.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "harness/run/fingerprint.h"
#include "harness/run/packed_cases.h"
#include "harness/run/result_log.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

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
	struct bf_arena packed; /* holds the cases, unless it is empty */
	char *catalogue;	/* of a shard: the fingerprint of the cases that it is cut from */
	struct bf_required required;
	struct bf_supervisor **supervisors; /* of each device */
	struct bf_run run;
	struct bf_result_log log;
};

/* The work on one device. */
struct device_sweep {
	struct sweep *sweep;
	struct bf_supervisor *supervisor;
	const struct bf_device *device;
	enum progress *progress; /* of each case */
};

static int show_progress(const struct device_sweep *part, struct bf_error *error)
{
	struct sweep *sweep = part->sweep;
	const size_t *tally = sweep->log.tally;

	bf_progress("%s: %zu of %zu; %zu pass, %zu fail, %zu known, %zu skip", part->device->name,
		    sweep->log.results.count, sweep->cases.count * sweep->settings->devices.count,
		    tally[BF_PASS], tally[BF_FAIL], tally[BF_KNOWN], tally[BF_SKIP]);
	return bf_folder_sample(&sweep->run.folder,
				&(struct bf_sample){ .findings = sweep->run.findings.count },
				error);
}

static int add_result(const struct device_sweep *part, const struct bf_case *done,
		      const struct bf_trial *trial, struct bf_error *error)
{
	struct bf_result_log *log = &part->sweep->log;

	if (trial->attempt.killed && !trial->findings.count)
		return bf_result_log_add_unrun(log, done, part->device->name, BF_INCOMPLETE,
					       trial->attempt.outcome.skipped, error);
	return bf_result_log_add_trial(log, trial, part->device, error);
}

static int run_group(struct device_sweep *part, const size_t *indices, size_t count,
		     bool may_postpone, struct bf_error *error)
{
	const struct bf_sweep_options *options = part->sweep->options;
	struct bf_trial *trials = bf_alloc(count, sizeof(*trials));
	int status;

	for (size_t i = 0; i < count; i++) {
		const struct bf_case *next = &part->sweep->cases.cases[indices[i]];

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
	status = bf_supervise(part->supervisor, trials, count, error);
	for (size_t i = 0; i < count; i++) {
		if (trials[i].postponed)
			part->progress[indices[i]] = POSTPONED;
		if (trials[i].done) {
			part->progress[indices[i]] = FINISHED;
			if (add_result(part, &part->sweep->cases.cases[indices[i]], &trials[i],
				       error))
				status = -1;
		}
		bf_trial_free(&trials[i]);
	}
	free(trials);
	if (!status && bf_stop_requested())
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted");
	return status ?: show_progress(part, error);
}

static size_t count_cases(const struct device_sweep *part, enum progress progress)
{
	size_t count = 0;

	for (size_t i = 0; i < part->sweep->cases.count; i++)
		count += part->progress[i] == progress;
	return count;
}

static int run_groups(struct device_sweep *part, enum progress which, size_t together,
		      bool may_postpone, struct bf_error *error)
{
	size_t indices[BF_MAX_TOGETHER], count = 0;

	for (size_t i = 0; i < part->sweep->cases.count; i++) {
		if (part->progress[i] != which)
			continue;
		indices[count++] = i;
		if (count < together)
			continue;
		if (run_group(part, indices, count, may_postpone, error))
			return -1;
		count = 0;
	}
	return count ? run_group(part, indices, count, may_postpone, error) : 0;
}

static bool is_stepped(const struct device_sweep *part)
{
	return part->device->features & BF_BIT(BF_HAS_VIRTUAL);
}

static size_t default_jobs(const struct device_sweep *part)
{
	cpu_set_t cpus;

	if (!is_stepped(part) || sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return BF_MIN((size_t)BF_MIN(CPU_COUNT(&cpus), MOST_DEFAULT_JOBS),
		      count_cases(part, WAITING) / CASES_WORTH_A_WORKER + 1);
}

/* Why a case does not run, or NULL. */
static const char *skip_reason(const struct device_sweep *part, const struct bf_case *next,
			       char *reason, size_t size)
{
	const char *unmet = bf_unmet_need(part->device, &next->program, reason, size);
	const struct bf_known *known;

	if (unmet || part->sweep->options->is_replay)
		return unmet;
	known = bf_baseline_forbids(&part->sweep->run.baseline, part->device, next->name);
	if (!known)
		return NULL;
	snprintf(reason, size, "it would take the host down: %s", known->reason);
	return reason;
}

static int skip_unmet(struct device_sweep *part, struct bf_error *error)
{
	struct sweep *sweep = part->sweep;
	char reason[600];

	for (size_t i = 0; i < sweep->cases.count; i++) {
		const struct bf_case *next = &sweep->cases.cases[i];
		const char *unmet = skip_reason(part, next, reason, sizeof(reason));

		if (part->progress[i] != WAITING || !unmet)
			continue;
		part->progress[i] = FINISHED;
		if (bf_result_log_add_unrun(&sweep->log, next, part->device->name, BF_SKIP, unmet,
					    error))
			return -1;
	}
	return 0;
}

/* Otherwise an entry is tried only when a finding may be its defect. */
static bool tries_every_entry(const struct sweep *sweep)
{
	const struct bf_selection *selection = &sweep->options->selection;

	return !sweep->options->is_replay &&
	       (sweep->settings->baseline || !(selection->paths.count + selection->patterns.count));
}

static int run_cases(struct device_sweep *part, struct bf_error *error)
{
	const struct bf_sweep_options *options = part->sweep->options;
	/* With an explicit -j 1, nothing ever overlaps. */
	bool may_postpone = !is_stepped(part) && !options->is_replay && options->jobs != 1;
	size_t slow;

	if (skip_unmet(part, error))
		return -1;
	if (!count_cases(part, WAITING))
		return 0;
	if (tries_every_entry(part->sweep) && bf_supervisor_try_known(part->supervisor, error))
		return -1;
	if (run_groups(part, WAITING, options->jobs ?: default_jobs(part), may_postpone, error))
		return -1;
	slow = count_cases(part, POSTPONED) / SLOW_CASES_WORTH_A_WORKER + 1;
	if (run_groups(part, POSTPONED, BF_MAX(BF_MIN(slow, SLOW_TOGETHER), options->jobs), false,
		       error))
		return -1;
	return bf_supervisor_check(part->supervisor, error);
}

/* If `status` says that the sweep has failed already, the cases are only marked as incomplete. */
static int sweep_device(struct sweep *sweep, size_t index, int status, struct bf_error *error)
{
	struct device_sweep part = { sweep, sweep->supervisors[index],
				     bf_supervisor_device(sweep->supervisors[index]),
				     bf_alloc(sweep->cases.count, sizeof(*part.progress)) };

	for (size_t i = 0; i < sweep->cases.count; i++)
		if (bf_result_log_has(&sweep->log, sweep->cases.cases[i].name, part.device->name))
			part.progress[i] = FINISHED;
	status = status ?: run_cases(&part, error);
	for (size_t i = 0; i < sweep->cases.count; i++)
		if (part.progress[i] != FINISHED)
			bf_result_log_add_unrun(&sweep->log, &sweep->cases.cases[i],
						part.device->name, BF_INCOMPLETE, error->message,
						NULL);
	free(part.progress);
	bf_supervisor_free(part.supervisor);
	sweep->supervisors[index] = NULL;
	return status;
}

/* Everything that can be wrong with the command shows here, before there is a folder. */
static int prepare(struct sweep *sweep, struct bf_error *error)
{
	const struct bf_settings *settings = sweep->settings;

	if (bf_selection_load(&sweep->options->selection, &sweep->cases, error) ||
	    (settings->require &&
	     bf_required_load(&sweep->required, settings->require, &sweep->cases, error)))
		return -1;
	if (sweep->options->selection.shard.count)
		sweep->catalogue = bf_fingerprint(NULL, &sweep->cases, "");
	if (bf_selection_narrow(&sweep->options->selection, &sweep->cases, error))
		return -1;
	bf_cases_pack(&sweep->cases, &sweep->packed);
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
	char *inputs =
		bf_fingerprint(run, &sweep->cases, sweep->options->no_expect ? "--no-expect" : "");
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

static void print_earlier_results(const struct sweep *sweep)
{
	size_t total = sweep->cases.count * sweep->settings->devices.count;
	const struct bf_run *run = &sweep->run;

	if (sweep->log.earlier == total && total)
		bf_say(stderr, BF_PLAIN,
		       "%s holds this sweep, finished, so nothing runs again. For that, give -o a "
		       "new folder.",
		       run->folder.path);
	else if (sweep->log.earlier)
		bf_say(stderr, BF_PLAIN, "Resuming %s after %zu of %zu results.", run->folder.path,
		       sweep->log.earlier, total);
	for (size_t i = 0; i < run->findings.count; i++)
		bf_run_print_finding(run, &run->findings.items[i]);
}

static int open_run(struct sweep *sweep, char **folder, struct bf_error *error)
{
	const struct bf_selection *selection = &sweep->options->selection;
	char *text = bf_selection_text(sweep->options->is_replay ? &(struct bf_selection){ 0 }
								 : selection);
	int status = bf_run_open(&sweep->run, sweep->settings, text, error);

	free(text);
	if (status)
		return -1;
	sweep->run.print_known |= sweep->options->is_replay;
	sweep->run.defers_stacks = true;
	if (selection->shard.count)
		json_object_update_new(sweep->run.folder.run,
				       json_pack("{so ss}", "shard",
						 json_sprintf("%u/%u", selection->shard.index,
							      selection->shard.count),
						 "catalogue", sweep->catalogue));
	json_object_set_new(sweep->run.folder.run, "results",
			    json_integer(sweep->cases.count * sweep->settings->devices.count));
	if (bf_supervisors_attach(sweep->supervisors, &sweep->run, error) ||
	    resume_or_restart(sweep, error) ||
	    bf_result_log_open(&sweep->log, &sweep->run, &sweep->required, error))
		return -1;
	*folder = bf_strdup(sweep->run.folder.path);
	print_earlier_results(sweep);
	return 0;
}

static int sweep_devices(struct sweep *sweep, struct bf_error *error)
{
	struct bf_error later;
	int status = 0;

	for (size_t i = 0; i < sweep->settings->devices.count; i++)
		status = sweep_device(sweep, i, status, error);
	if (bf_result_log_finish(&sweep->log, status ? &later : error) ||
	    bf_run_symbolize_known(&sweep->run, status ? &later : error))
		return -1;
	return bf_folder_finish(&sweep->run.folder, status, error);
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
	bf_result_log_close(&sweep.log);
	bf_run_close(&sweep.run);
	bf_required_free(&sweep.required);
	if (!sweep.packed.base)
		bf_cases_free(&sweep.cases);
	bf_arena_release(&sweep.packed);
	return -status;
}
