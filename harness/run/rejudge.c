#include "harness/run/rejudge.h"

#include <stdlib.h>
#include <string.h>

#include "harness/run/result_log.h"
#include "harness/trace/text.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

#define MAX_TRACE_BYTES (256 << 20)

struct rejudging {
	const char *recorded;
	json_t *facts;
	struct bf_results results;
	struct bf_findings findings;
	struct bf_run run;
	struct bf_result_log log;
};

/* One trace before the judge. */
struct trace_check {
	struct rejudging *rejudging;
	struct bf_device device;
	struct bf_profile *profile;
	struct bf_known_defects *defects;
	struct bf_tracker *tracker;
	struct bf_observations *observations;
	struct bf_error *error;
	const char *recorded_ids; /* of the case's findings; NULL if the trace is a finding's */
	bf_trigger_set met;
	bool failed;
	bool has_teardown;
	bool is_whole; /* the trace goes to the end of its program */
	struct bf_evidence evidence;
	struct bf_trial trial;
};

/* No reproducer can be tried here, so an entry stands as it did in the run, or by its versions. */
static int find_defects(struct trace_check *check)
{
	const json_t *entries = json_object_get(check->rejudging->facts, "entries");
	const json_t *states = json_object_get(entries, check->device.name);
	struct bf_known_defects *defects =
		bf_run_defects(&check->rejudging->run, &check->device, check->error);

	for (size_t i = 0; defects && i < defects->count; i++) {
		struct bf_known_defect *defect = &defects->items[i];
		const char *recorded = bf_json_string(states, defect->entry->name ?: "");

		if (defect->state != BF_ENTRY_UNTRIED)
			continue;
		bf_known_presume(defects, defect);
		for (enum bf_entry_state state = 0; state < BF_ENTRY_STATES; state++)
			if (state != BF_ENTRY_UNTRIED &&
			    !strcmp(recorded, bf_entry_state_names[state]))
				defect->state = state == BF_ENTRY_SHOWN ? BF_ENTRY_PRESUMED : state;
	}
	check->defects = defects;
	return defects ? 0 : -1;
}

static int start_tracker(struct trace_check *check)
{
	if (find_defects(check))
		return -1;
	check->profile = bf_profile_load(&check->device, check->evidence.profile, check->error);
	if (!check->profile)
		return -1;
	check->tracker = bf_tracker_new(&check->device, check->profile);
	check->observations = bf_alloc(1, sizeof(*check->observations));
	bf_tracker_start(check->tracker, &check->defects->triggers, false, check->observations);
	return 0;
}

/* The device is known only when the first record comes. */
static void judge_record(void *context, const struct bf_record *record)
{
	struct trace_check *check = context;

	if (!check->tracker && !check->failed)
		check->failed = start_tracker(check);
	if (check->tracker && record->kind == BF_RECORD_CALL)
		bf_tracker_announce(check->tracker, record);
	if (check->tracker)
		bf_tracker_record(check->tracker, record);
	check->has_teardown |= record->kind == BF_RECORD_TEARDOWN;
	check->is_whole = record->kind == BF_RECORD_CENSUS;
}

static int add_finding(struct trace_check *check, struct bf_finding *finding,
		       const struct bf_evidence *evidence)
{
	struct bf_run *run = &check->rejudging->run;

	if (!bf_run_recognise(run, &check->device, finding) &&
	    bf_run_add_finding(run, finding, evidence, check->error))
		return -1;
	if (!bf_findings_find(&check->trial.findings, finding->id))
		bf_findings_add(&check->trial.findings, finding);
	return 0;
}

/*
 * No experiment can be made on a trace, so what the run found new stays so, unless that run is from
 * before there were triggers. Otherwise a trigger that touched its objects is presumed to be the
 * cause.
 */
static void presume(const struct trace_check *check, struct bf_finding *finding)
{
	const struct bf_finding *old = bf_findings_find(&check->rejudging->findings, finding->id);
	bool was_new = old && !old->known &&
		       (!check->recorded_ids || strstr(check->recorded_ids, old->id));

	if (!was_new || !json_object_get(check->rejudging->facts, "baseline"))
		bf_known_presume_cause(check->defects, finding);
}

static int add_violations(struct trace_check *check, bool was_flaky)
{
	json_t *facts = check->rejudging->run.folder.run;
	struct bf_verdict verdict;

	bf_judge_verdict(bf_tracker_judge(check->tracker), &verdict);
	check->trial.gave_up = verdict.gave_up;
	bf_json_tally(facts, "gave_up", !!verdict.gave_up);
	bf_json_tally(facts, "requests", verdict.requests);
	bf_json_tally(facts, "exact_requests", verdict.exact_requests);
	for (size_t i = 0; i < check->observations->count; i++) {
		struct bf_finding finding;

		bf_finding_from_observation(&finding, &check->device,
					    &check->observations->items[i]);
		presume(check, &finding);
		BF_SET_TEXT(finding.name, check->trial.name ?: "");
		bf_finding_quote(&finding, check->evidence.program);
		if (finding.late && was_flaky)
			BF_SET_TEXT(check->trial.flaky, finding.title);
		else if (add_finding(check, &finding, &check->evidence))
			return -1;
	}
	return 0;
}

static int judge_trace(struct trace_check *check, const char *path, bool was_flaky)
{
	struct bf_trace_sink sink = { judge_record, check };
	const char *trace = check->evidence.trace, *last = strrchr(trace, '\n');
	/* Half a line could read as another record. */
	FILE *in = fmemopen((char *)trace, last ? last + 1 - trace : 0, "r");
	int status;

	if (!in)
		return bf_file_fail(check->error, "read", path);
	status = bf_trace_read(in, path, &check->device, &sink, check->error) || check->failed;
	fclose(in);
	check->rejudging->run.folder.executions++;
	if (check->tracker) {
		status = status || add_violations(check, was_flaky);
		check->met = check->observations->met;
		bf_tracker_free(check->tracker);
		free(check->observations);
		bf_profile_free(check->profile);
	}
	return -status;
}

static char *read_evidence(const struct rejudging *rejudging, const char *id, const char *name)
{
	struct bf_error ignored;

	return bf_file_read(BF_PATH("%s/findings/%s/%s", rejudging->recorded, id, name),
			    MAX_TRACE_BYTES, NULL, &ignored);
}

/* The trigger that the run found to be the cause. For a finding that it did not know, any. */
static struct bf_candidates candidates_of(const struct trace_check *check,
					  const struct bf_finding *old)
{
	bf_trigger_set triggers = bf_key_is_crash(&old->key) && !old->repairs[0] ? check->met : 0;

	for (size_t i = 0; i < check->defects->count; i++)
		if (!strcmp(check->defects->items[i].entry->name ?: "", old->defect))
			triggers |= check->defects->items[i].trigger;
	return (struct bf_candidates){ triggers, triggers, 0 };
}

/* What no trace can show again, such as a crash, stands as it was found. */
static int carry_over(struct trace_check *check, const struct bf_finding *old)
{
	struct bf_finding finding = *old;
	char *program = read_evidence(check->rejudging, old->id, "program.bf");
	char *trace = read_evidence(check->rejudging, old->id, "trace.txt");
	int status = find_defects(check);

	if (!status) {
		bf_finding_forget(&finding);
		finding.candidates = candidates_of(check, old);
		presume(check, &finding);
		status =
			add_finding(check, &finding, &(struct bf_evidence){ program, trace, NULL });
	}
	free(trace);
	free(program);
	return status;
}

static bool is_the_judges(const struct bf_finding *finding)
{
	struct bf_violation violation;

	return bf_finding_to_violation(finding, &violation) && violation.law != BF_LAW_EXPECTATION;
}

static void start_check(struct trace_check *check, struct rejudging *rejudging, const char *device,
			struct bf_error *error)
{
	const json_t *entry = bf_device_facts(rejudging->facts, device);

	*check =
		(struct trace_check){ rejudging, .error = error,
				      .evidence.profile = rejudging->run.settings->target.profile };
	BF_SET_TEXT(check->device.name, device);
	BF_SET_TEXT(check->device.library, bf_json_string(rejudging->facts, "rdma-core"));
	BF_SET_TEXT(check->device.provider, bf_json_string(entry, "provider"));
	BF_SET_TEXT(check->device.firmware, bf_json_string(entry, "firmware"));
}

/* Cuts the program off the end of a recorded trace, and returns it for the caller to free. */
static char *take_program(char *trace)
{
	char *start = strstr(trace, "\n" BF_PROGRAM_MARK), *program;
	size_t length;
	FILE *out = bf_text_open(&program, &length);

	for (char *line = start; line; line = strstr(line, "\n" BF_PROGRAM_MARK)) {
		line += strlen("\n" BF_PROGRAM_MARK);
		fprintf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
	}
	bf_text_close(out);
	if (start)
		start[1] = '\0';
	return program;
}

static int judge_case_trace(struct trace_check *check, const struct bf_result *result,
			    const char *path)
{
	char *trace = bf_file_read(path, MAX_TRACE_BYTES, NULL, check->error);
	char *program = trace ? take_program(trace) : NULL;
	int status;

	check->evidence.trace = trace;
	check->evidence.program = program;
	status = trace ? judge_trace(check, path, result->kind == BF_FLAKY) : -1;
	/* Not every program gets a census, but its text is always the end of the file. */
	if (!status && check->has_teardown && *program && !strstr(trace, BF_TRACE_CUT_MARK))
		check->is_whole = true;
	free(program);
	free(trace);
	return status;
}

static bool lacks_a_finding(const struct rejudging *rejudging, const struct bf_result *result)
{
	size_t missing = (strlen(result->findings) + 1) / BF_FINDING_ID_SIZE;

	for (size_t i = 0; i < rejudging->findings.count; i++)
		missing -= !!strstr(result->findings, rejudging->findings.items[i].id);
	return missing;
}

/* A case with no finding passes only if all that it did has been judged. */
static int add_result(struct trace_check *check, const struct bf_result *result)
{
	struct bf_result_log *log = &check->rejudging->log;
	struct bf_case unrun = { .name = result->name, .family = result->family };
	const char *reason = "its trace is missing or cut short";
	bool has_findings = check->trial.findings.count;

	/* It skipped, and is required; or it never ran. */
	if (!has_findings && !*result->findings &&
	    (result->kind == BF_FAIL || result->kind == BF_SKIP || result->kind == BF_INCOMPLETE))
		return bf_result_log_add_unrun(log, &unrun, result->device, result->kind,
					       result->reason, check->error);
	if (lacks_a_finding(check->rejudging, result))
		reason = "the recorded run lacks one of its findings";
	else if (has_findings || check->is_whole)
		return bf_result_log_add_trial(log, &check->trial, &check->device, check->error);
	return bf_result_log_add_unrun(log, &unrun, result->device, BF_INCOMPLETE, reason,
				       check->error);
}

static int judge_case(struct rejudging *rejudging, const struct bf_result *result,
		      struct bf_error *error)
{
	char *name = bf_trace_path(result->device, result->name);
	const char *path = BF_PATH("%s/%s", rejudging->recorded, name);
	struct trace_check check;
	int status;

	free(name);
	start_check(&check, rejudging, result->device, error);
	check.trial =
		(struct bf_trial){ .name = result->name, .family = result->family, .path = "" };
	check.recorded_ids = result->findings;
	status = bf_file_exists(path) ? judge_case_trace(&check, result, path) : 0;
	for (size_t i = 0; i < rejudging->findings.count && !status; i++) {
		const struct bf_finding *old = &rejudging->findings.items[i];

		/* A case's trace is of its run as it stands, with no repair. */
		if (strstr(result->findings, old->id) &&
		    !(check.is_whole && is_the_judges(old) && !old->repairs[0]))
			status = carry_over(&check, old);
	}
	status = status ?: add_result(&check, result);
	bf_trial_free(&check.trial);
	return status;
}

static bool belongs_to_a_case(const struct rejudging *rejudging, const char *id)
{
	for (size_t i = 0; i < rejudging->results.count; i++)
		if (strstr(rejudging->results.items[i].findings, id))
			return true;
	return false;
}

/* By its own trace: a campaign has no other, and a case's may not show what is rare. */
static int judge_finding(struct rejudging *rejudging, const struct bf_finding *old,
			 struct bf_error *error)
{
	char *program = read_evidence(rejudging, old->id, "program.bf");
	char *trace = read_evidence(rejudging, old->id, "trace.txt");
	struct trace_check check;
	int status = 0;

	start_check(&check, rejudging, old->device, error);
	check.evidence.program = program;
	check.evidence.trace = trace;
	if (trace && *trace && (is_the_judges(old) || bf_key_is_crash(&old->key)))
		status = judge_trace(
			&check, BF_PATH("%s/findings/%s/trace.txt", rejudging->recorded, old->id),
			false);
	if (!status && !(check.is_whole && is_the_judges(old)))
		status = carry_over(&check, old);
	bf_trial_free(&check.trial);
	free(trace);
	free(program);
	return status;
}

static int judge_all(struct rejudging *rejudging, struct bf_error *error)
{
	int status = 0;

	for (size_t i = 0; i < rejudging->results.count && !status; i++) {
		bf_progress("%zu of %zu", i, rejudging->results.count);
		status = bf_stop_requested()
				 ? bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted")
				 : judge_case(rejudging, &rejudging->results.items[i], error);
	}
	for (size_t i = 0; i < rejudging->findings.count && !status; i++) {
		const struct bf_finding *old = &rejudging->findings.items[i];

		if (!belongs_to_a_case(rejudging, old->id) || old->reproduced < old->tries)
			status = judge_finding(rejudging, old, error);
	}
	if (status || bf_result_log_finish(&rejudging->log, error))
		return -1;
	return bf_folder_save(&rejudging->run.folder, "complete", error);
}

static int load(struct rejudging *rejudging, struct bf_error *error)
{
	rejudging->facts = bf_run_load(rejudging->recorded, error);
	if (!rejudging->facts ||
	    bf_results_load_checked(&rejudging->results, rejudging->recorded, rejudging->facts,
				    error) ||
	    bf_findings_load(&rejudging->findings, rejudging->recorded, error))
		return -1;
	if (rejudging->results.count ? bf_file_exists(BF_PATH("%s/traces", rejudging->recorded))
				     : rejudging->findings.count)
		return 0;
	return bf_fail(error, BF_EXIT_USAGE,
		       "that run has no traces to judge; make it with --record");
}

static void inherit_problems(json_t *facts, const json_t *recorded)
{
	const char *state = bf_json_string(recorded, "state");
	json_t *problems = json_array();

	json_array_extend(problems, json_object_get(recorded, "problems"));
	if (strcmp(state, "complete") != 0)
		json_array_append_new(
			problems,
			json_sprintf("the recorded run did not finish: its state is '%s'", state));
	json_object_set_new(facts, "problems", problems);
}

/* The new run is about the recorded host, and not this one. */
static int open_run(struct rejudging *rejudging, const struct bf_settings *settings,
		    struct bf_error *error)
{
	static const char *const members[] = {
		"host",	     "kernel",	  "machine",	     "system",	 "firmware",
		"devices",   "rdma-core", "environment",     "counters", "shard",
		"catalogue", "unwatched", "device_requests", "peer"
	};
	static const struct bf_required nothing;
	struct bf_run *run = &rejudging->run;

	if (bf_run_open(run, settings, "", error) ||
	    (run->folder.resumed && bf_run_restart(run, error)))
		return -1;
	for (size_t i = 0; i < BF_COUNT(members); i++) {
		json_object_del(run->folder.run, members[i]);
		json_object_set(run->folder.run, members[i],
				json_object_get(rejudging->facts, members[i]));
	}
	json_object_set_new(run->folder.run, "results", json_integer(rejudging->results.count));
	inherit_problems(run->folder.run, rejudging->facts);
	bf_folder_check_profile(&run->folder, settings->target.profile);
	run->kernel = bf_json_string(rejudging->facts, "kernel");
	return bf_result_log_open(&rejudging->log, run, &nothing, error);
}

int bf_rejudge(const struct bf_settings *given, const char *recorded, char **folder,
	       struct bf_error *error)
{
	struct rejudging rejudging = { .recorded = recorded };
	struct bf_settings settings = *given;
	int status = load(&rejudging, error);
	const char *devices = bf_json_string(rejudging.facts, "device");

	settings.devices = (struct bf_strings){ .items = &devices, .count = 1 };
	settings.strict |= json_is_true(json_object_get(rejudging.facts, "strict"));
	status = status || open_run(&rejudging, &settings, error) || judge_all(&rejudging, error);
	*folder = status ? NULL : bf_strdup(rejudging.run.folder.path);
	bf_result_log_close(&rejudging.log);
	bf_run_close(&rejudging.run);
	bf_findings_free(&rejudging.findings);
	bf_results_free(&rejudging.results);
	json_decref(rejudging.facts);
	return -status;
}
