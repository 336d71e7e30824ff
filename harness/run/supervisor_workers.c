#include "harness/run/supervisor_workers.h"

#include <stdlib.h>
#include <string.h>

#include "src/util/json.h"
#include "src/util/terminal.h"

struct bf_supervisor *bf_supervisor_prepare(const struct bf_settings *settings, size_t index,
					    struct bf_error *error)
{
	struct bf_target target = bf_settings_target(settings, index, 1);
	struct bf_host_target hosts = bf_target_hosts(&target);
	struct bf_worker *single = bf_worker_new(&target, error);
	struct bf_supervisor *supervisor;

	if (!single)
		return NULL;
	supervisor = bf_alloc(1, sizeof(*supervisor));
	*supervisor = (struct bf_supervisor){ settings,		index,
					      target,		.device = *bf_worker_device(single),
					      .single = single, .checked = bf_now() };
	if (!bf_target_is_stepped(&target))
		supervisor->host = bf_host_open(&hosts);
	if (!bf_host_check_link(supervisor->host, error))
		return supervisor;
	bf_supervisor_free(supervisor);
	return NULL;
}

static void note_unwatched(const struct bf_supervisor *supervisor)
{
	json_t *unwatched = json_object();

	for (enum bf_watcher watcher = 0; watcher < BF_WATCHER_COUNT; watcher++) {
		const char *why = bf_host_unavailable(supervisor->host, watcher);

		if (!why)
			continue;
		json_object_set_new(unwatched, bf_watcher_name(watcher), bf_json_text(why));
		bf_say(stderr, BF_DIM, "%s: not watching %s: %s", supervisor->device.name,
		       bf_watcher_name(watcher), why);
	}
	bf_run_note(supervisor->run, "unwatched", supervisor->device.name, unwatched);
}

static void note_second_host(const struct bf_supervisor *supervisor)
{
	const struct bf_far_device *far = &supervisor->device.far;
	json_t *second = bf_host_second(supervisor->host), *facts, *why;
	const char *watcher;

	if (!second)
		return;
	facts = json_pack("{so so so so so}", "login", bf_json_text(far->host), "device",
			  bf_json_text(far->name), "firmware", bf_json_text(far->firmware),
			  "rdma-core", bf_json_text(far->library), "unwatched",
			  json_incref(json_object_get(second, "unwatched")) ?: json_object());
	json_object_update_missing(facts, json_object_get(second, "facts"));
	json_object_set_new(supervisor->run->folder.run, "peer", facts);
	json_object_foreach(json_object_get(facts, "unwatched"), watcher, why)
		if (!supervisor->target.like_hardware)
			bf_say(stderr, BF_DIM, "%s: not watching %s: %s", far->host, watcher,
			       json_string_value(why) ?: "");
}

static int attach(struct bf_supervisor *supervisor, struct bf_run *run, struct bf_error *error)
{
	const char *summary = bf_worker_summary(supervisor->single);

	supervisor->defects = bf_run_defects(run, &supervisor->device, error);
	if (!supervisor->defects || bf_reproducers_check(supervisor->defects, error))
		return -1;
	supervisor->run = run;
	bf_folder_describe(&run->folder, &supervisor->device, summary);
	if (!supervisor->host)
		return 0;
	bf_say(stderr, BF_PLAIN, "%s: %s", supervisor->device.name, summary);
	if (supervisor->target.like_hardware)
		bf_run_note(run, "like_hardware", supervisor->device.name,
			    bf_target_like_hardware(&supervisor->target));
	else
		note_unwatched(supervisor);
	note_second_host(supervisor);
	return 0;
}

int bf_supervisors_attach(struct bf_supervisor *const *supervisors, struct bf_run *run,
			  struct bf_error *error)
{
	for (size_t i = 0; i < run->settings->devices.count; i++)
		if (attach(supervisors[i], run, error))
			return -1;
	bf_folder_check_profile(&run->folder, run->settings->target.profile);
	return 0;
}

static void free_pool(struct bf_supervisor *supervisor)
{
	while (supervisor->pool_size)
		bf_worker_free(supervisor->pool[--supervisor->pool_size]);
}

void bf_supervisor_free(struct bf_supervisor *supervisor)
{
	if (!supervisor)
		return;
	free_pool(supervisor);
	bf_worker_free(supervisor->single);
	bf_journal_close(supervisor->journal);
	if (supervisor->run)
		bf_run_note_entry_states(supervisor->run, supervisor->defects);
	if (supervisor->host && supervisor->run && !supervisor->death[0]) {
		json_t *counters = bf_host_counters(supervisor->host), *moved;
		const char *device;

		json_object_foreach(counters, device, moved)
			bf_run_note(supervisor->run, "counters", device, json_incref(moved));
		json_decref(counters);
	}
	bf_host_close(supervisor->host);
	for (size_t i = 0; i < BF_COUNT(supervisor->recent); i++)
		free(supervisor->recent[i]);
	bf_findings_free(&supervisor->reports);
	free(supervisor);
}

const struct bf_device *bf_supervisor_device(const struct bf_supervisor *supervisor)
{
	return &supervisor->device;
}

struct bf_known_defects *bf_supervisor_defects(const struct bf_supervisor *supervisor)
{
	return supervisor->defects;
}

static void declare_dead(struct bf_supervisor *supervisor, const char *why)
{
	if (!supervisor->death[0] && !bf_stop_requested())
		BF_SET_TEXT(supervisor->death, why);
}

/* Takes the text. A program that runs again pushes no other out. */
static void remember(struct bf_supervisor *supervisor, char *text)
{
	char **recent = supervisor->recent;
	size_t last = 0;

	while (last < BF_COUNT(supervisor->recent) - 1 && recent[last] &&
	       strcmp(recent[last], text) != 0)
		last++;
	free(recent[last]);
	memmove(recent + 1, recent, last * sizeof(*recent));
	recent[0] = text;
}

int bf_supervisor_save_recent(const struct bf_supervisor *supervisor, const char *id,
			      struct bf_error *error)
{
	struct bf_strings programs = { 0 };
	int status;

	for (size_t i = BF_RECENT_PROGRAMS + supervisor->pool_size; i-- > 0;)
		if (supervisor->recent[i])
			bf_strings_add(&programs, supervisor->recent[i]);
	status = bf_finding_save_suspects(supervisor->run->folder.path, id, &programs, error);
	bf_strings_free(&programs);
	return status;
}

static int write_journal(struct bf_supervisor *supervisor, const struct bf_trial *trials,
			 size_t count, struct bf_error *error)
{
	struct bf_journal_program programs[BF_MAX_TOGETHER] = { 0 };
	char *texts[BF_MAX_TOGETHER];
	int status;

	if (!supervisor->journal)
		supervisor->journal =
			bf_journal_open(supervisor->run->folder.path, supervisor->index,
					&supervisor->target, &supervisor->device, error);
	if (!supervisor->journal)
		return -1;
	for (size_t i = 0; i < count; i++) {
		texts[i] = bf_program_text(trials[i].program, NULL);
		programs[i] =
			(struct bf_journal_program){ trials[i].name, trials[i].family, texts[i] };
	}
	status = bf_journal_write(supervisor->journal, programs, count, error);
	for (size_t i = 0; i < count; i++) {
		remember(supervisor, texts[i]);
		BF_SET_TEXT(supervisor->latest_name, trials[i].name ?: "");
	}
	return status;
}

/* An oops ends or blocks the process that met it, which is no second defect. */
static void drop_deaths(struct bf_findings *findings)
{
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++)
		if (!bf_key_is_crash(&findings->items[i].key))
			findings->items[kept++] = findings->items[i];
	findings->count = kept;
}

/* The log lines that are no finding themselves go with the findings that are there already. */
static void take_events(struct bf_supervisor *supervisor, struct bf_host_events *events,
			struct bf_findings *findings, const struct bf_attempt *with_fault)
{
	bf_host_check_log(supervisor->host, events);
	/* A process that died has left no outcome. */
	if (with_fault && (with_fault->outcome.faulted || with_fault->died))
		bf_host_excuse_fault(with_fault->outcome.spoils_command, events);
	for (size_t i = 0; i < findings->count && events->evidence; i++)
		bf_finding_log(&findings->items[i], events->evidence);
	for (size_t i = 0; i < events->report_count; i++) {
		struct bf_finding finding;

		bf_finding_from_report(&finding, &supervisor->device, &events->reports[i]);
		bf_finding_set_options(&finding, &supervisor->target);
		if (!bf_findings_find(findings, finding.id))
			bf_findings_add(findings, &finding);
		if (events->reports[i].fatal) {
			drop_deaths(findings);
			declare_dead(supervisor, events->reports[i].title);
			supervisor->death_is_reported = true;
		}
	}
	bf_host_events_clear(events);
}

static void check_objects(struct bf_supervisor *supervisor, const struct bf_worker *worker,
			  pid_t process, const struct bf_qp_numbers *qps,
			  struct bf_host_events *events)
{
	bf_host_check_objects(supervisor->host,
			      (pid_t[]){ process, bf_worker_device(worker)->far.process }, qps,
			      events);
}

static int start(struct bf_supervisor *supervisor, struct bf_worker *worker,
		 const struct bf_trial *trial, bool trace, struct bf_error *error)
{
	struct bf_job job = trial->job;
	bool is_new;
	int process;

	bf_worker_suit(worker, trial->program);
	is_new = !bf_worker_is_running(worker);
	process = bf_worker_process(worker, error);
	if (process < 0) {
		if (process == -1)
			declare_dead(supervisor, error->message);
		return -1;
	}
	if (supervisor->host && is_new) {
		struct bf_host_events held_from_the_start = { 0 };

		check_objects(supervisor, worker, process, NULL, &held_from_the_start);
		bf_host_events_clear(&held_from_the_start);
	}
	/* A real device may not do the same thing twice, so its first trace is kept. */
	job.trace |= trace || supervisor->host || supervisor->settings->record;
	job.execution.triggers = &supervisor->defects->triggers;
	return bf_worker_start(worker, trial->program, &job, error);
}

/* A library that has gone wrong may have harmed its heap. Only format 2 says which defects can. */
static bool may_have_harmed(const struct bf_known_defects *defects,
			    const struct bf_attempt *attempt)
{
	for (size_t i = 0; i < attempt->findings.count; i++)
		if (defects->shaped || !bf_known_may_explain(defects, &attempt->findings.items[i]))
			return true;
	return attempt->met & defects->damaging & ~attempt->outcome.repaired;
}

static int collect(struct bf_supervisor *supervisor, struct bf_worker *worker,
		   struct bf_attempt *attempt, struct bf_host_events *events,
		   struct bf_error *error)
{
	if (bf_worker_collect(worker, attempt, error))
		return -1;
	supervisor->run->folder.executions++;
	if (attempt->unkillable)
		declare_dead(supervisor, "a process that used it cannot be killed");
	if (attempt->outcome.fatal)
		declare_dead(supervisor, "it raised DEVICE_FATAL or lost its port");
	if (supervisor->host && !attempt->died && !supervisor->death[0] &&
	    !attempt->outcome.faulted && !attempt->outcome.has_killed_peer)
		check_objects(supervisor, worker, bf_worker_process(worker, error),
			      attempt->outcome.qps, events);
	if (!supervisor->host && may_have_harmed(supervisor->defects, attempt))
		bf_worker_refresh(worker);
	return 0;
}

int bf_supervisor_run_alone(struct bf_supervisor *supervisor, const struct bf_trial *trial,
			    bool trace, struct bf_attempt *attempt, struct bf_error *error)
{
	bool has_fault = bf_worker_makes_fault(supervisor->single, trial->program);
	struct bf_host_events events = { 0 };

	/* A fault is only done while no other process has the device open. */
	if (has_fault)
		free_pool(supervisor);
	if (write_journal(supervisor, trial, 1, error) ||
	    start(supervisor, supervisor->single, trial, trace, error) ||
	    collect(supervisor, supervisor->single, attempt, &events, error)) {
		/* An oops may be what has ended the peer, and a resumed run would not see it. */
		if (supervisor->host && bf_host_second(supervisor->host))
			take_events(supervisor, &events, &supervisor->reports, NULL);
		return -1;
	}
	if (supervisor->host)
		take_events(supervisor, &events, &attempt->findings, has_fault ? attempt : NULL);
	return bf_host_check_link(supervisor->host, error);
}

static int run_uncounted(void *context, const struct bf_program *program, const struct bf_job *job,
			 struct bf_attempt *attempt, struct bf_error *error)
{
	struct bf_supervisor *supervisor = context;
	const struct bf_trial *examined = supervisor->examined;
	struct bf_trial trial = { program, .job = *job };
	uint64_t executions = supervisor->run->folder.executions;
	int status;

	if (supervisor->death[0])
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s", supervisor->death);
	if (examined && examined->program == program) {
		trial.name = examined->name;
		trial.family = examined->family;
	}
	status = bf_supervisor_run_alone(supervisor, &trial, false, attempt, error);
	supervisor->run->folder.executions = executions;
	for (size_t i = 0; i < attempt->findings.count; i++)
		if (!strcmp(attempt->findings.items[i].kind, "kernel"))
			bf_findings_add(&supervisor->reports, &attempt->findings.items[i]);
	return status;
}

struct bf_runner bf_supervisor_runner(struct bf_supervisor *supervisor)
{
	return (struct bf_runner){ run_uncounted, supervisor };
}

static int fill_pool(struct bf_supervisor *supervisor, size_t count, struct bf_error *error)
{
	/* A virtual NIC pins nothing, and its results must not depend on the number of workers. */
	struct bf_target target = bf_settings_target(supervisor->settings, supervisor->index,
						     supervisor->host ? count : 1);

	if (supervisor->pool_size >= count)
		return 0;
	free_pool(supervisor);
	for (; supervisor->pool_size < count; supervisor->pool_size++) {
		supervisor->pool[supervisor->pool_size] = bf_worker_new(&target, error);
		if (!supervisor->pool[supervisor->pool_size])
			return -1;
	}
	return 0;
}

int bf_supervisor_run_together(struct bf_supervisor *supervisor, struct bf_trial *trials,
			       size_t count, struct bf_findings *reports, struct bf_error *error)
{
	struct bf_host_events events = { 0 };
	int status = fill_pool(supervisor, count, error)
			     ?: write_journal(supervisor, trials, count, error);

	for (size_t i = 0; i < count && !status; i++) {
		struct bf_trial beside_others = { trials[i].program, .job = trials[i].job };

		/* It then stops at its fault, and runs again alone. */
		beside_others.job.execution.no_slow_waits |=
			bf_program_has(trials[i].program, BF_OP_FAULT) && supervisor->host;
		status = start(supervisor, supervisor->pool[i], &beside_others, false, error);
	}
	for (size_t i = 0; i < count && !status; i++)
		status = collect(supervisor, supervisor->pool[i], &trials[i].attempt, &events,
				 error);
	if (supervisor->host)
		take_events(supervisor, &events, reports, NULL);
	return status ?: bf_host_check_link(supervisor->host, error);
}

void bf_supervisor_check_health(struct bf_supervisor *supervisor, struct bf_findings *reports)
{
	struct bf_host_events events = { 0 };
	struct bf_error error;

	/* The second try has a new process, in case the library has been harmed. */
	if (!supervisor->death[0] && bf_worker_check_health(supervisor->single, &error) &&
	    bf_worker_check_health(supervisor->single, &error) == -1)
		declare_dead(supervisor, error.message);
	supervisor->checked = bf_now();
	bf_host_check_health(supervisor->host, &events);
	take_events(supervisor, &events, reports, NULL);
}
