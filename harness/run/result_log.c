#include "harness/run/result_log.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "src/util/files.h"

#define SYNC_INTERVAL_NANOSECONDS 1000000000
#define RESULTS_PATH(log) BF_PATH("%s/results.jsonl", (log)->run->folder.path)

int bf_result_log_open(struct bf_result_log *log, struct bf_run *run,
		       const struct bf_required *required, struct bf_error *error)
{
	struct bf_results saved = { 0 };
	int status = bf_results_load(&saved, run->folder.path, error);

	*log = (struct bf_result_log){ run, required, .descriptor = -1, .synced = bf_now() };
	bf_results_sort(&saved);
	for (size_t i = 0; i < saved.count; i++) {
		if (saved.items[i].kind == BF_INCOMPLETE)
			continue;
		bf_results_add(&log->results, &saved.items[i]);
		log->tally[saved.items[i].kind]++;
	}
	bf_results_free(&saved);
	log->earlier = log->results.count;
	/* This also takes away a line that a killed run left unfinished. */
	if (status || bf_results_save(&log->results, run->folder.path, error))
		return -1;
	log->descriptor = open(RESULTS_PATH(log), O_WRONLY | O_APPEND | O_CLOEXEC);
	return log->descriptor < 0 ? bf_file_fail(error, "write", RESULTS_PATH(log)) : 0;
}

bool bf_result_log_has(const struct bf_result_log *log, const char *name, const char *device)
{
	struct bf_results earlier = { .items = log->results.items, .count = log->earlier };

	return bf_results_find(&earlier, name, device);
}

static int append(struct bf_result_log *log, const struct bf_result *result, struct bf_error *error)
{
	char *line = bf_result_line(result);
	int status = bf_file_append(log->descriptor, RESULTS_PATH(log), line, error);

	free(line);
	if (status || bf_now() - log->synced < SYNC_INTERVAL_NANOSECONDS)
		return status;
	log->synced = bf_now();
	return fdatasync(log->descriptor) ? bf_file_fail(error, "write", RESULTS_PATH(log)) : 0;
}

static int add(struct bf_result_log *log, struct bf_result result, struct bf_error *error)
{
	char *reason = NULL;
	int status;

	if (result.kind == BF_SKIP && bf_required_has(log->required, result.name, result.device)) {
		result.kind = BF_FAIL;
		result.reason = reason =
			bf_format("it is required, and skipped: %s", result.reason);
	}
	bf_results_add(&log->results, &result);
	log->tally[result.kind]++;
	status = result.kind == BF_INCOMPLETE ? 0 : append(log, &result, error);
	free(reason);
	return status;
}

int bf_result_log_add_unrun(struct bf_result_log *log, const struct bf_case *unrun,
			    const char *device, enum bf_result_kind kind, const char *reason,
			    struct bf_error *error)
{
	return add(log,
		   (struct bf_result){ unrun->name, (char *)device, unrun->family, kind,
				       (char *)reason, NULL },
		   error);
}

/* The circumstances of a crash are left out: they are those of whichever case met it first. */
static char *key_in_words(const struct bf_key *key)
{
	bool has_fault = !bf_key_is_crash(key) && strcmp(key->fault, "none") != 0;

	return bf_format("%s: %s%s%s: expected %s, observed %s", key->check, key->operation,
			 has_fault ? " with " : "", has_fault ? key->fault : "", key->expected,
			 key->observed);
}

static void decide_by_findings(struct bf_result *result, const struct bf_findings *findings)
{
	const struct bf_finding *deciding = &findings->items[0];
	size_t length;
	FILE *ids = bf_text_open(&result->findings, &length);

	for (size_t i = 0; i < findings->count; i++) {
		if (deciding->known && !findings->items[i].known)
			deciding = &findings->items[i];
		fprintf(ids, "%s%s", i ? " " : "", findings->items[i].id);
	}
	bf_text_close(ids);
	result->kind = deciding->known ? BF_KNOWN : BF_FAIL;
	result->reason =
		deciding->known ? bf_strdup(deciding->reason) : key_in_words(&deciding->key);
}

static void decide_without_findings(struct bf_result *result, const struct bf_trial *trial,
				    const struct bf_known *expected)
{
	const char *reason = "";

	if (trial->flaky[0]) {
		result->kind = BF_FLAKY;
		reason = trial->flaky;
	} else if (trial->attempt.outcome.skipped[0]) {
		result->kind = BF_SKIP;
		reason = trial->attempt.outcome.skipped;
	} else if (expected) {
		result->kind = BF_FIXED;
		reason = expected->reason;
	} else if (trial->gave_up) {
		result->reason =
			bf_format("the judge gave up part of the way, as %s", trial->gave_up);
		return;
	}
	result->reason = bf_strdup(reason);
}

/* The entry by which a case should have failed, unless its reproducers still show it. Or NULL. */
static const struct bf_known *fixed_entry(struct bf_result_log *log, const struct bf_device *device,
					  const struct bf_trial *trial)
{
	struct bf_run *run = log->run;
	const struct bf_known *entry =
		bf_baseline_expects(&run->baseline, device, run->kernel, trial->name, trial->path);
	const struct bf_known_defects *defects = bf_run_defects(run, device, NULL);

	for (size_t i = 0; entry && i < defects->count; i++)
		if (defects->items[i].entry == entry && defects->items[i].state == BF_ENTRY_SHOWN)
			return NULL;
	/* Without the sanitizer, a pass says nothing. */
	return entry && entry->needs_sanitizer && !bf_has_sanitizer() ? NULL : entry;
}

static unsigned long long hash_of(const char *name)
{
	return XXH3_64bits(name, strlen(name));
}

char *bf_trace_path(const char *device, const char *name)
{
	return bf_format("traces/%s/%016llx.txt", device, hash_of(name));
}

/* The program follows as comments, so that a finding of a later judge can name its statement. */
static int keep_trace(const char *run, const struct bf_result *result,
		      const struct bf_attempt *attempt, struct bf_error *error)
{
	char *path = bf_trace_path(result->device, result->name), *text;
	size_t length;
	FILE *out = bf_text_open(&text, &length);
	int status;

	fputs(attempt->trace, out);
	for (const char *line = attempt->program, *end; (end = strchr(line, '\n')); line = end + 1)
		fprintf(out, BF_PROGRAM_MARK "%.*s\n", (int)(end - line), line);
	bf_text_close(out);
	status =
		bf_make_folders(BF_PATH("%s/traces/%s", run, result->device), error)
			?: bf_file_write_unsynced(BF_PATH("%s/%s", run, path), text, length, error);
	free(text);
	free(path);
	return status;
}

/* One symptom may have several causes, and `badflow baseline` has to see them all. */
static int keep_program(const struct bf_run *run, const struct bf_trial *trial,
			struct bf_error *error)
{
	const char *program = trial->attempt.program;
	int status = 0;

	for (size_t i = 0; program && i < trial->findings.count && !status; i++) {
		const struct bf_finding *finding = &trial->findings.items[i];
		const struct bf_finding *saved = bf_findings_find(&run->findings, finding->id);
		const char *folder =
			BF_PATH("%s/findings/%s/" BF_CASES_FOLDER, run->folder.path, finding->id);

		if (!finding->known && saved && strcmp(saved->name, trial->name) != 0)
			status = bf_make_folders(folder, error)
					 ?: bf_file_write_unsynced(BF_PATH("%s/%016llx.bf", folder,
									   hash_of(trial->name)),
								   program, strlen(program), error);
	}
	return status;
}

int bf_result_log_add_trial(struct bf_result_log *log, const struct bf_trial *trial,
			    const struct bf_device *device, struct bf_error *error)
{
	const struct bf_run *run = log->run;
	struct bf_result result = { (char *)trial->name, (char *)device->name,
				    (char *)trial->family, .kind = BF_PASS };
	int status = 0;

	if (trial->findings.count)
		decide_by_findings(&result, &trial->findings);
	else
		decide_without_findings(&result, trial, fixed_entry(log, device, trial));
	if (result.kind == BF_FAIL)
		status = keep_program(run, trial, error);
	if (!status && run->settings->record && trial->attempt.trace)
		status = keep_trace(run->folder.path, &result, &trial->attempt, error);
	status = status ?: add(log, result, error);
	free(result.reason);
	free(result.findings);
	return status;
}

/* Counted afresh, so a case that ran twice around a kill counts once. */
static int recount(const struct bf_result_log *log, const struct bf_finding *finding,
		   struct bf_error *error)
{
	const char *run = log->run->folder.path;
	struct bf_finding saved;
	uint64_t count = 0;

	for (size_t i = 0; i < log->results.count; i++)
		count += !!strstr(log->results.items[i].findings, finding->id);
	if (!count || count == finding->count)
		return 0;
	if (bf_finding_load(&saved, BF_PATH("%s/findings/%s", run, finding->id), error))
		return -1;
	saved.count = count;
	return bf_finding_update(run, &saved, error);
}

int bf_result_log_finish(struct bf_result_log *log, struct bf_error *error)
{
	const struct bf_run *run = log->run;
	int status;

	bf_results_sort(&log->results);
	status = bf_results_save(&log->results, run->folder.path, error);
	for (size_t i = 0; i < run->findings.count && !status; i++)
		status = recount(log, &run->findings.items[i], error);
	return status;
}

void bf_result_log_close(struct bf_result_log *log)
{
	if (log->run && log->descriptor >= 0)
		close(log->descriptor);
	bf_results_free(&log->results);
}
