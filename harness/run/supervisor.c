/* The upper half of the supervisor, which decides what a program has shown. */
#include "harness/run/supervisor.h"

#include <stdlib.h>
#include <string.h>

#include "harness/run/supervisor_workers.h"
#include "src/util/json.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define VIRTUAL_TRIES 3
#define REAL_TRIES 5
/* For a known finding, and for a hang, of which each try is slow. */
#define FEW_TRIES 2
#define HEALTH_INTERVAL_NANOSECONDS 30000000000ULL

/* The findings of one trial over all its tries, each with the first trace that shows it. */
struct trial_tally {
	struct bf_supervisor *supervisor;
	struct bf_trial *trial;
	struct bf_findings found;
	char **traces;
	unsigned tries, wanted;
	bool has_new_finding;
};

void bf_trial_free(struct bf_trial *trial)
{
	bf_attempt_free(&trial->attempt);
	bf_findings_free(&trial->findings);
}

static unsigned tries_for(const struct bf_supervisor *supervisor, const struct bf_finding *finding)
{
	if (finding->known || !strcmp(finding->kind, "hang"))
		return FEW_TRIES;
	return supervisor->host ? REAL_TRIES : VIRTUAL_TRIES;
}

static void take_finding(struct trial_tally *tally, struct bf_finding *finding, const char *trace)
{
	struct bf_supervisor *supervisor = tally->supervisor;
	bool is_saved = bf_run_recognise(supervisor->run, &supervisor->device, finding);
	struct bf_finding *same = bf_finding_adopt(finding, &tally->found);
	char **kept;

	if (!same) {
		tally->traces = bf_resize(tally->traces, tally->found.count + 1, sizeof(char *));
		tally->traces[tally->found.count] = NULL;
		same = bf_findings_add(&tally->found, finding);
	} else if (same->tries < tally->tries) {
		same->reproduced++;
	}
	same->tries = tally->tries;
	kept = &tally->traces[same - tally->found.items];
	if (trace && !*kept && !is_saved) {
		/* The values in the report are then those of the trace. */
		BF_SET_TEXT(same->detail, finding->detail);
		*kept = bf_strdup(trace);
	}
	if (!is_saved)
		tally->wanted = BF_MAX(tally->wanted, tries_for(supervisor, finding));
	tally->has_new_finding |= !finding->known;
}

static int take_attempt(struct trial_tally *tally, const struct bf_attempt *attempt,
			struct bf_error *error)
{
	struct bf_supervisor *supervisor = tally->supervisor;
	struct bf_trial *trial = tally->trial;
	struct bf_experiment experiment = { supervisor->defects, bf_supervisor_runner(supervisor),
					    trial->program, trial->job, trial->tries_repairs };
	struct bf_conclusions conclusions = { 0 };
	int status;

	experiment.job.trace = tally->tries++;
	experiment.job.execution.no_slow_waits = false;
	supervisor->examined = trial;
	status = bf_experiment_conclude(&experiment, attempt, &conclusions, error);
	supervisor->examined = NULL;
	for (size_t i = 0; i < conclusions.count; i++)
		take_finding(tally, &conclusions.items[i].finding, conclusions.items[i].trace);
	if (tally->tries == 1)
		trial->gave_up = conclusions.gave_up;
	bf_conclusions_free(&conclusions);
	return status;
}

static int try_again(struct trial_tally *tally, struct bf_error *error)
{
	struct bf_supervisor *supervisor = tally->supervisor;
	struct bf_attempt attempt = { 0 };
	int status = 0;

	if (tally->has_new_finding && tally->tries < tally->wanted)
		bf_worker_refresh(supervisor->single);
	while (!status && tally->tries < tally->wanted && !supervisor->death[0]) {
		status = bf_stop_requested() ? bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted")
					     : bf_supervisor_run_alone(supervisor, tally->trial,
								       true, &attempt, error);
		status = status ?: take_attempt(tally, &attempt, error);
	}
	bf_attempt_free(&attempt);
	return status;
}

/* A busy host can make anything late, so a missed deadline has to repeat more often than not. */
static bool is_flaky(const struct bf_finding *finding)
{
	return finding->late && !finding->known && finding->reproduced * 2 <= finding->tries;
}

static int save(struct bf_supervisor *supervisor, struct bf_finding *finding, const char *program,
		const char *trace, struct bf_error *error)
{
	struct bf_evidence evidence = { program, trace, supervisor->settings->target.profile };

	if (bf_run_add_finding(supervisor->run, finding, &evidence, error))
		return -1;
	/* What the program does not show again may be the work of one before it. */
	if (finding->reproduced == 1 && (finding->tries > 1 || !trace))
		return bf_supervisor_save_recent(supervisor, finding->id, error);
	return 0;
}

static int settle_finding(struct trial_tally *tally, size_t index, struct bf_error *error)
{
	struct bf_finding *finding = &tally->found.items[index];
	struct bf_trial *trial = tally->trial;
	const struct bf_statement *statement = bf_finding_statement(finding, trial->program);

	finding->tries = tally->tries;
	BF_SET_TEXT(finding->name, trial->name);
	if (statement)
		snprintf(finding->source, sizeof(finding->source), "%s:%u", trial->path,
			 statement->line);
	if (!bf_finding_adopt(finding, &tally->supervisor->run->findings)) {
		if (is_flaky(finding)) {
			BF_SET_TEXT(trial->flaky, finding->title);
			return 0;
		}
		if (save(tally->supervisor, finding, trial->attempt.program, tally->traces[index],
			 error))
			return -1;
	}
	bf_findings_add(&trial->findings, finding);
	return 0;
}

/* An attempt with such a finding is never given up. The kernel says some things only once. */
static bool shows_something_new(const struct bf_supervisor *supervisor,
				const struct bf_attempt *attempt, bool *late)
{
	for (size_t i = 0; i < attempt->findings.count; i++) {
		struct bf_finding finding = attempt->findings.items[i];

		if (bf_run_recognise(supervisor->run, &supervisor->device, &finding) ||
		    (bf_known_may_explain(supervisor->defects, &finding) &&
		     strcmp(finding.kind, "kernel") != 0))
			continue;
		if (!finding.late)
			return true;
		*late = true;
	}
	return false;
}

/* A case that stopped at a slow wait has not been checked to its end, so it runs again whole. */
static bool postpone(const struct bf_supervisor *supervisor, struct bf_trial *trial)
{
	const struct bf_outcome *outcome = &trial->attempt.outcome;
	bool late = false;

	if (!trial->job.execution.no_slow_waits || !outcome->slow || !outcome->skipped[0])
		return false;
	trial->job.execution.no_slow_waits = false;
	return !shows_something_new(supervisor, &trial->attempt, &late);
}

/* Even if the further tries are cut short, what has been seen is saved. */
static int conclude(struct bf_supervisor *supervisor, struct bf_trial *trial, bool *has_new_finding,
		    struct bf_error *error)
{
	struct trial_tally tally = { supervisor, trial, .wanted = trial->repeat };
	const struct bf_outcome *outcome = &trial->attempt.outcome;
	int status, unsaved = 0;
	bool is_open;

	trial->postponed = postpone(supervisor, trial);
	if (trial->postponed)
		return 0;
	status = take_attempt(&tally, &trial->attempt, error);
	/* A finding that an experiment has left open must not make a pass. */
	is_open = status && !tally.has_new_finding;
	status = status ?: try_again(&tally, error);
	for (size_t i = 0; i < tally.found.count; i++) {
		if (!unsaved && !(status && tally.found.items[i].late))
			unsaved = settle_finding(&tally, i, error);
		free(tally.traces[i]);
	}
	trial->done = !unsaved && !is_open && (!status || supervisor->death[0]);
	*has_new_finding |= tally.has_new_finding;
	bf_json_tally(supervisor->run->folder.run, "requests", outcome->verdict.requests);
	bf_json_tally(supervisor->run->folder.run, "exact_requests",
		      outcome->verdict.exact_requests);
	if (trial->done && trial->gave_up && !trial->attempt.killed)
		bf_json_tally(supervisor->run->folder.run, "gave_up", 1);
	bf_findings_free(&tally.found);
	free(tally.traces);
	return status ?: unsaved;
}

/* For what no single program showed. The latest one stands for them all. */
static int save_unclaimed(struct bf_supervisor *supervisor, struct bf_finding *finding,
			  struct bf_error *error)
{
	if (bf_run_recognise(supervisor->run, &supervisor->device, finding))
		return 0;
	BF_SET_TEXT(finding->name, supervisor->latest_name);
	if (!finding->detail[0])
		BF_SET_TEXT(finding->detail, "it came during or after the programs in suspects/");
	return save(supervisor, finding, supervisor->recent[0], NULL, error);
}

static void call_user(const struct bf_supervisor *supervisor)
{
	const char *arguments[] = { "/bin/sh", "-c", supervisor->settings->on_fatal, NULL };
	struct bf_error error;

	setenv("BADFLOW_DEVICE", supervisor->device.name, true);
	setenv("BADFLOW_RUN", supervisor->run->folder.path, true);
	if (bf_process_run(&(struct bf_process){ .arguments = arguments }, NULL, &error))
		bf_say(stderr, BF_PLAIN, "badflow: the --on-fatal command failed");
}

static int give_up(struct bf_supervisor *supervisor, struct bf_error *error)
{
	static const struct bf_key key = { .operation = "host",
					   .check = "device.dead",
					   .fault = "none",
					   .expected = "a working device",
					   .observed = "a dead device" };
	struct bf_finding finding;
	int status = 0;

	bf_finding_init(&finding, &supervisor->device, "fatal", &key);
	bf_finding_set_options(&finding, &supervisor->target);
	BF_SET_TEXT(finding.title, "the device stopped working");
	BF_SET_TEXT(finding.detail, supervisor->death);
	/* A kernel that has oopsed has its finding already. */
	if (!supervisor->death_is_reported)
		status = save_unclaimed(supervisor, &finding, error);
	/* The command may reboot the host, which is then no program's doing. */
	bf_journal_close(supervisor->journal);
	supervisor->journal = NULL;
	status = status ?: bf_folder_save(&supervisor->run->folder, "aborted", error);
	if (supervisor->settings->on_fatal)
		call_user(supervisor);
	return status
		       ?: bf_fail(error, BF_EXIT_ENVIRONMENT, "%s cannot go on: %s",
				  supervisor->device.name, supervisor->death);
}

/* Takes the status so far, and frees the reports. */
static int finish(struct bf_supervisor *supervisor, struct bf_findings *reports, int status,
		  struct bf_error *error)
{
	for (size_t i = 0; i < supervisor->reports.count; i++)
		bf_findings_add(reports, &supervisor->reports.items[i]);
	bf_findings_free(&supervisor->reports);
	for (size_t i = 0; i < reports->count; i++)
		if (save_unclaimed(supervisor, &reports->items[i], error))
			status = -1;
	bf_findings_free(reports);
	return supervisor->death[0] ? give_up(supervisor, error) : status;
}

int bf_supervisor_check(struct bf_supervisor *supervisor, struct bf_error *error)
{
	struct bf_findings reports = { 0 };

	if (supervisor->host)
		bf_supervisor_check_health(supervisor, &reports);
	return finish(supervisor, &reports, bf_host_check_link(supervisor->host, error), error);
}

int bf_supervisor_try_known(struct bf_supervisor *supervisor, struct bf_error *error)
{
	struct bf_runner runner = bf_supervisor_runner(supervisor);
	int status;

	bf_progress("%s: trying the baseline's reproducers", supervisor->device.name);
	status = bf_known_try_all(supervisor->defects, &runner, error);
	bf_journal_close(supervisor->journal);
	supervisor->journal = NULL;
	bf_run_note_entry_states(supervisor->run, supervisor->defects);
	return finish(supervisor, &(struct bf_findings){ 0 }, status, error);
}

/*
 * Beside others a program has a smaller budget, its neighbours can make it late, and a report from
 * the host does not say whose it is.
 */
static bool must_run_alone(const struct bf_supervisor *supervisor, const struct bf_trial *trial,
			   bool host_reported)
{
	const struct bf_attempt *attempt = &trial->attempt;
	bool late = false;

	return supervisor->host && !shows_something_new(supervisor, attempt, &late) &&
	       (late || host_reported || attempt->outcome.skipped[0]);
}

int bf_supervise(struct bf_supervisor *supervisor, struct bf_trial *trials, size_t count,
		 struct bf_error *error)
{
	struct bf_findings reports = { 0 };
	bool has_new_finding = false;
	int status =
		count > 1 ? bf_supervisor_run_together(supervisor, trials, count, &reports, error)
			  : 0;

	for (size_t i = 0; i < count && !status; i++) {
		struct bf_trial *trial = &trials[i];
		bool is_alive = !supervisor->death[0];

		if (count == 1 || (is_alive && must_run_alone(supervisor, trial, reports.count)))
			status = bf_supervisor_run_alone(supervisor, trial, false, &trial->attempt,
							 error);
		status = status ?: conclude(supervisor, trial, &has_new_finding, error);
	}
	if (!status && supervisor->host &&
	    (has_new_finding || bf_now() - supervisor->checked > HEALTH_INTERVAL_NANOSECONDS))
		bf_supervisor_check_health(supervisor, &reports);
	return finish(supervisor, &reports, status, error);
}
