#include "harness/run/rejudge.h"

#include <stdlib.h>
#include <string.h>

#include "harness/results/ledger.h"
#include "harness/trace/text.h"
#include "src/util/files.h"
#include "src/util/terminal.h"

#define MAX_TRACE_BYTES (256 << 20)

struct appeal {
	const char *recorded;
	json_t *facts;
	struct bf_results results;
	struct bf_findings findings;
	struct bf_run run;
	struct bf_ledger ledger;
};

/* One trace before the judge. */
struct hearing {
	struct appeal *appeal;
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

static const char *recorded_standing(const struct hearing *hearing, const struct bf_known *entry)
{
	return bf_json_string(json_object_get(json_object_get(hearing->appeal->facts, "entries"),
					      hearing->device.name),
			      entry->name ?: "");
}

/* No reproducer can be tried here, so an entry stands as it did in the run, or by its versions. */
static int find_defects(struct hearing *hearing)
{
	struct bf_known_defects *defects =
		bf_run_defects(&hearing->appeal->run, &hearing->device, hearing->error);

	for (size_t i = 0; defects && i < defects->count; i++) {
		struct bf_known_defect *defect = &defects->items[i];
		const char *recorded = recorded_standing(hearing, defect->entry);

		if (defect->standing != BF_STANDING_UNTRIED)
			continue;
		bf_known_presume(defects, defect);
		for (enum bf_standing standing = 1; standing < BF_STANDINGS; standing++)
			if (!strcmp(recorded, bf_standing_names[standing]))
				defect->standing = standing == BF_STANDING_SHOWN
							   ? BF_STANDING_PRESUMED
							   : standing;
	}
	hearing->defects = defects;
	return defects ? 0 : -1;
}

static int start_tracker(struct hearing *hearing)
{
	if (find_defects(hearing))
		return -1;
	hearing->profile =
		bf_profile_load(&hearing->device, hearing->evidence.profile, hearing->error);
	if (!hearing->profile)
		return -1;
	hearing->tracker = bf_tracker_new(&hearing->device, hearing->profile);
	hearing->observations = bf_alloc(1, sizeof(*hearing->observations));
	bf_tracker_start(hearing->tracker, &hearing->defects->triggers, false,
			 hearing->observations);
	return 0;
}

/* The device is known only when the first record comes. */
static void hear_record(void *context, const struct bf_record *record)
{
	struct hearing *hearing = context;

	if (!hearing->tracker && !hearing->failed)
		hearing->failed = start_tracker(hearing);
	if (hearing->tracker && record->kind == BF_RECORD_CALL)
		bf_tracker_announce(hearing->tracker, record);
	if (hearing->tracker)
		bf_tracker_record(hearing->tracker, record);
	hearing->has_teardown |= record->kind == BF_RECORD_TEARDOWN;
	hearing->is_whole = record->kind == BF_RECORD_CENSUS;
}

static int add_finding(struct hearing *hearing, struct bf_finding *finding,
		       const struct bf_evidence *evidence)
{
	struct bf_run *run = &hearing->appeal->run;

	if (!bf_run_recognise(run, &hearing->device, finding) &&
	    bf_run_add_finding(run, finding, evidence, hearing->error))
		return -1;
	if (!bf_findings_find(&hearing->trial.findings, finding->id))
		bf_findings_add(&hearing->trial.findings, finding);
	return 0;
}

/*
 * No experiment can be made on a trace, so what the run found new stays so, unless that run is from
 * before there were triggers. Otherwise a trigger that touched its objects is presumed to be the
 * cause.
 */
static void presume(const struct hearing *hearing, struct bf_finding *finding)
{
	const struct bf_finding *old = bf_findings_find(&hearing->appeal->findings, finding->id);
	bool was_new = old && !old->known &&
		       (!hearing->recorded_ids || strstr(hearing->recorded_ids, old->id));

	if (!was_new || !json_object_get(hearing->appeal->facts, "baseline"))
		bf_known_presume_cause(hearing->defects, finding);
}

static int add_violations(struct hearing *hearing, bool was_flaky)
{
	json_t *facts = hearing->appeal->run.folder.run;
	struct bf_verdict verdict;

	bf_judge_verdict(bf_tracker_judge(hearing->tracker), &verdict);
	hearing->trial.gave_up = verdict.gave_up;
	bf_json_tally(facts, "gave_up", !!verdict.gave_up);
	bf_json_tally(facts, "requests", verdict.requests);
	bf_json_tally(facts, "exact_requests", verdict.exact_requests);
	for (size_t i = 0; i < hearing->observations->count; i++) {
		struct bf_finding finding;

		bf_finding_from_observation(&finding, &hearing->device,
					    &hearing->observations->items[i]);
		presume(hearing, &finding);
		BF_SET_TEXT(finding.name, hearing->trial.name ?: "");
		bf_finding_quote(&finding, hearing->evidence.program);
		if (finding.late && was_flaky)
			BF_SET_TEXT(hearing->trial.flaky, finding.title);
		else if (add_finding(hearing, &finding, &hearing->evidence))
			return -1;
	}
	return 0;
}

static int hear(struct hearing *hearing, const char *path, bool was_flaky)
{
	struct bf_trace_sink sink = { hear_record, hearing };
	const char *trace = hearing->evidence.trace, *last = strrchr(trace, '\n');
	/* Half a line could read as another record. */
	FILE *in = fmemopen((char *)trace, last ? last + 1 - trace : 0, "r");
	int status;

	if (!in)
		return bf_file_fail(hearing->error, "read", path);
	status =
		bf_trace_read(in, path, &hearing->device, &sink, hearing->error) || hearing->failed;
	fclose(in);
	hearing->appeal->run.folder.executions++;
	if (hearing->tracker) {
		status = status || add_violations(hearing, was_flaky);
		hearing->met = hearing->observations->met;
		bf_tracker_free(hearing->tracker);
		free(hearing->observations);
		bf_profile_free(hearing->profile);
	}
	return -status;
}

static char *read_evidence(const struct appeal *appeal, const char *id, const char *name)
{
	struct bf_error ignored;

	return bf_file_read(BF_PATH("%s/findings/%s/%s", appeal->recorded, id, name),
			    MAX_TRACE_BYTES, NULL, &ignored);
}

/* The trigger that the run found to be the cause. For a finding that it did not know, any. */
static struct bf_suspicion suspicion_of(const struct hearing *hearing, const struct bf_finding *old)
{
	bf_trigger_set triggers = bf_key_is_crash(&old->key) && !old->repairs[0] ? hearing->met : 0;

	for (size_t i = 0; i < hearing->defects->count; i++)
		if (!strcmp(hearing->defects->items[i].entry->name ?: "", old->defect))
			triggers |= hearing->defects->items[i].trigger;
	return (struct bf_suspicion){ triggers, triggers, 0 };
}

/* What no trace can show again, such as a crash, stands as it was found. */
static int carry_over(struct hearing *hearing, const struct bf_finding *old)
{
	struct bf_finding finding = *old;
	char *program = read_evidence(hearing->appeal, old->id, "program.bf");
	char *trace = read_evidence(hearing->appeal, old->id, "trace.txt");
	int status = find_defects(hearing);

	if (!status) {
		bf_finding_forget(&finding);
		finding.suspicion = suspicion_of(hearing, old);
		presume(hearing, &finding);
		status = add_finding(hearing, &finding,
				     &(struct bf_evidence){ program, trace, NULL });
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

static void start_hearing(struct hearing *hearing, struct appeal *appeal, const char *device,
			  struct bf_error *error)
{
	json_t *entry;
	size_t index;

	*hearing = (struct hearing){ appeal, .error = error,
				     .evidence.profile = appeal->run.settings->target.profile };
	BF_SET_TEXT(hearing->device.name, device);
	BF_SET_TEXT(hearing->device.library, bf_json_string(appeal->facts, "rdma-core"));
	json_array_foreach(json_object_get(appeal->facts, "devices"), index, entry) {
		if (strcmp(bf_json_string(entry, "name"), device) != 0)
			continue;
		BF_SET_TEXT(hearing->device.provider, bf_json_string(entry, "provider"));
		BF_SET_TEXT(hearing->device.firmware, bf_json_string(entry, "firmware"));
	}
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

static int hear_case(struct hearing *hearing, const struct bf_result *result, const char *path)
{
	char *trace = bf_file_read(path, MAX_TRACE_BYTES, NULL, hearing->error);
	char *program = trace ? take_program(trace) : NULL;
	int status;

	hearing->evidence.trace = trace;
	hearing->evidence.program = program;
	status = trace ? hear(hearing, path, result->kind == BF_FLAKY) : -1;
	/* Not every program gets a census, but its text is always the end of the file. */
	if (!status && hearing->has_teardown && *program && !strstr(trace, BF_TRACE_CUT_MARK))
		hearing->is_whole = true;
	free(program);
	free(trace);
	return status;
}

static bool lacks_a_finding(const struct appeal *appeal, const struct bf_result *result)
{
	size_t missing = (strlen(result->findings) + 1) / BF_FINDING_ID_SIZE;

	for (size_t i = 0; i < appeal->findings.count; i++)
		missing -= !!strstr(result->findings, appeal->findings.items[i].id);
	return missing;
}

/* A case with no finding passes only if all that it did has been judged. */
static int add_result(struct hearing *hearing, const struct bf_result *result)
{
	struct bf_ledger *ledger = &hearing->appeal->ledger;
	struct bf_case unrun = { .name = result->name, .family = result->family };
	bool has_findings = hearing->trial.findings.count;

	/* It skipped, and is required; or it never ran. */
	if (!has_findings && !*result->findings &&
	    (result->kind == BF_FAIL || result->kind == BF_SKIP || result->kind == BF_INCOMPLETE))
		return bf_ledger_add_unrun(ledger, &unrun, result->device, result->kind,
					   result->reason, hearing->error);
	if (lacks_a_finding(hearing->appeal, result))
		return bf_ledger_add_unrun(ledger, &unrun, result->device, BF_INCOMPLETE,
					   "the recorded run lacks one of its findings",
					   hearing->error);
	if (!has_findings && !hearing->is_whole)
		return bf_ledger_add_unrun(ledger, &unrun, result->device, BF_INCOMPLETE,
					   "its trace is missing or cut short", hearing->error);
	return bf_ledger_add_trial(ledger, &hearing->trial, &hearing->device, hearing->error);
}

static int judge_case(struct appeal *appeal, const struct bf_result *result, struct bf_error *error)
{
	char *name = bf_trace_path(result->device, result->name);
	const char *path = BF_PATH("%s/%s", appeal->recorded, name);
	struct hearing hearing;
	int status;

	free(name);
	start_hearing(&hearing, appeal, result->device, error);
	hearing.trial =
		(struct bf_trial){ .name = result->name, .family = result->family, .path = "" };
	hearing.recorded_ids = result->findings;
	status = bf_file_exists(path) ? hear_case(&hearing, result, path) : 0;
	for (size_t i = 0; i < appeal->findings.count && !status; i++) {
		const struct bf_finding *old = &appeal->findings.items[i];

		/* A case's trace is of its run as it stands, with no repair. */
		if (strstr(result->findings, old->id) &&
		    !(hearing.is_whole && is_the_judges(old) && !old->repairs[0]))
			status = carry_over(&hearing, old);
	}
	status = status ?: add_result(&hearing, result);
	bf_trial_free(&hearing.trial);
	return status;
}

static bool belongs_to_a_case(const struct appeal *appeal, const char *id)
{
	for (size_t i = 0; i < appeal->results.count; i++)
		if (strstr(appeal->results.items[i].findings, id))
			return true;
	return false;
}

/* By its own trace: a campaign has no other, and a case's may not show what is rare. */
static int judge_finding(struct appeal *appeal, const struct bf_finding *old,
			 struct bf_error *error)
{
	char *program = read_evidence(appeal, old->id, "program.bf");
	char *trace = read_evidence(appeal, old->id, "trace.txt");
	struct hearing hearing;
	int status = 0;

	start_hearing(&hearing, appeal, old->device, error);
	hearing.evidence.program = program;
	hearing.evidence.trace = trace;
	if (trace && *trace && (is_the_judges(old) || bf_key_is_crash(&old->key)))
		status =
			hear(&hearing,
			     BF_PATH("%s/findings/%s/trace.txt", appeal->recorded, old->id), false);
	if (!status && !(hearing.is_whole && is_the_judges(old)))
		status = carry_over(&hearing, old);
	bf_trial_free(&hearing.trial);
	free(trace);
	free(program);
	return status;
}

static int judge_all(struct appeal *appeal, struct bf_error *error)
{
	int status = 0;

	for (size_t i = 0; i < appeal->results.count && !status; i++) {
		bf_progress("%zu of %zu", i, appeal->results.count);
		status = bf_stop_requested() ? bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted")
					     : judge_case(appeal, &appeal->results.items[i], error);
	}
	for (size_t i = 0; i < appeal->findings.count && !status; i++) {
		const struct bf_finding *old = &appeal->findings.items[i];

		if (!belongs_to_a_case(appeal, old->id) || old->reproduced < old->tries)
			status = judge_finding(appeal, old, error);
	}
	if (status || bf_ledger_finish(&appeal->ledger, error))
		return -1;
	return bf_folder_save(&appeal->run.folder, "complete", error);
}

static int load(struct appeal *appeal, struct bf_error *error)
{
	appeal->facts = bf_run_load(appeal->recorded, error);
	if (!appeal->facts ||
	    bf_results_load_checked(&appeal->results, appeal->recorded, appeal->facts, error) ||
	    bf_findings_load(&appeal->findings, appeal->recorded, error))
		return -1;
	if (appeal->results.count ? bf_file_exists(BF_PATH("%s/traces", appeal->recorded))
				  : appeal->findings.count)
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
static int open_run(struct appeal *appeal, const struct bf_settings *settings,
		    struct bf_error *error)
{
	static const char *const members[] = { "host",		 "kernel",	"machine",
					       "system",	 "firmware",	"devices",
					       "rdma-core",	 "environment", "counters",
					       "shard",		 "catalogue",	"unwatched",
					       "device_requests" };
	static const struct bf_required nothing;
	struct bf_run *run = &appeal->run;

	if (bf_run_open(run, settings, "", error) ||
	    (run->folder.resumed && bf_run_restart(run, error)))
		return -1;
	for (size_t i = 0; i < BF_COUNT(members); i++) {
		json_object_del(run->folder.run, members[i]);
		json_object_set(run->folder.run, members[i],
				json_object_get(appeal->facts, members[i]));
	}
	json_object_set_new(run->folder.run, "results", json_integer(appeal->results.count));
	inherit_problems(run->folder.run, appeal->facts);
	bf_folder_check_profile(&run->folder, settings->target.profile);
	run->kernel = bf_json_string(appeal->facts, "kernel");
	return bf_ledger_open(&appeal->ledger, run, &nothing, error);
}

int bf_rejudge(const struct bf_settings *given, const char *recorded, char **folder,
	       struct bf_error *error)
{
	struct appeal appeal = { .recorded = recorded };
	struct bf_settings settings = *given;
	int status = load(&appeal, error);
	const char *devices = bf_json_string(appeal.facts, "device");

	settings.devices = (struct bf_strings){ .items = &devices, .count = 1 };
	settings.strict |= json_is_true(json_object_get(appeal.facts, "strict"));
	status = status || open_run(&appeal, &settings, error) || judge_all(&appeal, error);
	*folder = status ? NULL : bf_strdup(appeal.run.folder.path);
	bf_ledger_close(&appeal.ledger);
	bf_run_close(&appeal.run);
	bf_findings_free(&appeal.findings);
	bf_results_free(&appeal.results);
	json_decref(appeal.facts);
	return -status;
}
