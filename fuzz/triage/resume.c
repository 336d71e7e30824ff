#include "fuzz/triage/resume.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/engine/shared_state.h"
#include "fuzz/minimizer/on_device.h"
#include "harness/results/journal.h"
#include "harness/run/fingerprint.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

#define TRIES 10

struct resumption {
	struct bf_run *run;
	const struct bf_device *device;
	struct bf_target target;
	unsigned journal_number;
	const struct bf_known_defects *defects;
	struct bf_worker *worker;
	char *text;			   /* of the latest program */
	struct bf_conclusions conclusions; /* of that */
	struct bf_error *error;
};

enum outcome {
	UNTRIED, /* so it stands as it was found */
	SHOWN,
	NOT_SHOWN,
};

/* A rare finding may stay away by chance, and what harmed the host is not run again unasked. */
static bool can_be_tried(const struct bf_finding *finding)
{
	return finding->reproduced > 1 && 2 * finding->reproduced > finding->tries &&
	       strcmp(finding->kind, "kernel") != 0 && strcmp(finding->kind, "fatal") != 0 &&
	       strcmp(finding->kind, "host_death") != 0;
}

static int run_once(struct resumption *resumption, const struct bf_program *program,
		    const char *text)
{
	struct bf_experiment experiment = { resumption->defects, .program = program,
					    .job = { bf_fuzz_execution(true), .trace = true },
					    .tries_repairs = true };
	struct bf_journal_program entry = { .text = text };
	struct bf_error *error = resumption->error;
	struct bf_journal *journal =
		bf_journal_open(resumption->run->folder.path, resumption->journal_number,
				&resumption->target, resumption->device, error);
	int status = journal ? bf_journal_write(journal, &entry, 1, error) : -1;

	bf_job_protect_host(&experiment.job, resumption->defects);
	if (resumption->worker)
		bf_worker_refresh(resumption->worker);
	else if (!status)
		resumption->worker = bf_worker_new(&resumption->target, error);
	experiment.runner = bf_worker_runner(resumption->worker);
	status = status || !resumption->worker ||
		 bf_experiment_run(&experiment, &resumption->conclusions, error);
	bf_journal_close(journal);
	return -status;
}

static void copy_marks(struct bf_finding *saved, const struct bf_finding *shown)
{
	saved->known = shown->known;
	saved->presumed = shown->presumed;
	BF_SET_TEXT(saved->defect, shown->defect);
	BF_SET_TEXT(saved->reason, shown->reason);
}

/* Whether the latest run shows the finding. If so, it is marked as that occurrence is. */
static bool mark_if_shown(const struct resumption *resumption, struct bf_finding *saved)
{
	const struct bf_conclusions *conclusions = &resumption->conclusions;
	struct bf_finding plain = *saved;
	const struct bf_conclusion *same;

	bf_finding_forget(&plain);
	same = bf_conclusions_find(conclusions, saved) ?: bf_conclusions_find(conclusions, &plain);
	if (same)
		copy_marks(saved, &same->finding);
	/* A defect with a trigger has its own id, or it would stand for all that has its key. */
	if (same && (bf_finding_is_of_trigger(saved) || bf_finding_is_of_trigger(&same->finding))) {
		saved->key = same->finding.key;
		BF_SET_TEXT(saved->id, same->finding.id);
	}
	return same;
}

/* Returns the outcome, or -1. */
static int try_again(struct resumption *resumption, struct bf_finding *saved, const char *folder)
{
	const char *path =
		BF_PATH("%s/%s/%s/program.bf", resumption->run->folder.path, folder, saved->id);
	struct bf_program program = { 0 };
	int outcome = NOT_SHOWN;
	size_t length;
	char *text;

	if (!can_be_tried(saved) || !bf_file_exists(path))
		return UNTRIED;
	text = bf_file_read(path, BF_MAX_FILE_BYTES, &length, resumption->error);
	if (!text || bf_program_parse(&program, text, length, path, resumption->error))
		outcome = -1;
	for (unsigned i = 0; i < TRIES && outcome == NOT_SHOWN; i++) {
		if (run_once(resumption, &program, text))
			outcome = -1;
		else if (mark_if_shown(resumption, saved))
			outcome = SHOWN;
		else if (resumption->conclusions.is_partial)
			outcome = UNTRIED;
	}
	free(resumption->text);
	resumption->text = bf_program_text(&program, NULL);
	bf_program_free(&program);
	free(text);
	return outcome;
}

static bool has_trigger(const struct bf_known_defects *defects, const char *name)
{
	for (size_t i = 0; i < defects->count; i++)
		if (defects->items[i].trigger && !strcmp(defects->items[i].entry->name ?: "", name))
			return true;
	return false;
}

/* Today's versions have no part in it, since they have not shown it. */
static void mark_as_found(const struct resumption *resumption, struct bf_finding *saved)
{
	struct bf_device device = *resumption->device;
	struct bf_finding probe = *saved;

	BF_SET_TEXT(device.library, saved->library);
	BF_SET_TEXT(device.firmware, saved->firmware);
	bf_finding_forget(&probe);
	if (bf_baseline_presume(&resumption->run->baseline, &device, saved->kernel, &probe) ||
	    !has_trigger(resumption->defects, saved->defect))
		copy_marks(saved, &probe);
	if (!saved->known && bf_finding_is_of_trigger(saved))
		bf_finding_forget(saved);
}

/* Moves a finding's folder between two folders of the run, over any that is there. */
static int move(const struct resumption *resumption, const char *from, const char *old_id,
		const char *to, const char *id)
{
	const char *run = resumption->run->folder.path;
	const char *source = BF_PATH("%s/%s/%s", run, from, old_id),
		   *goal = BF_PATH("%s/%s/%s", run, to, id);

	if (bf_make_folders(BF_PATH("%s/%s", run, to), resumption->error))
		return -1;
	bf_remove_tree(goal);
	return rename(source, goal) ? bf_file_fail(resumption->error, "move", source) : 0;
}

/* A program that has lost its finding may show another now, as after half a fix. */
static int save_successor(struct resumption *resumption)
{
	const struct bf_conclusions *conclusions = &resumption->conclusions;
	struct bf_conclusion *next = bf_first_new(conclusions) ?: conclusions->items;

	if (!next || next->finding.late ||
	    bf_run_recognise(resumption->run, resumption->device, &next->finding))
		return 0;
	return bf_run_add_finding(
		resumption->run, &next->finding,
		&(struct bf_evidence){ resumption->text, next->trace, resumption->target.profile },
		resumption->error);
}

static void drop(struct bf_findings *findings, const char *id)
{
	*bf_findings_find(findings, id) = findings->items[findings->count - 1];
	findings->count--;
}

/* If the run has the new id already, the finding is one more occurrence, and is put aside. */
static int change_id(struct resumption *resumption, struct bf_finding *saved, const char *old_id)
{
	struct bf_run *run = resumption->run;

	drop(&run->findings, old_id);
	if (bf_findings_find(&run->findings, saved->id)) {
		snprintf(saved->gone, sizeof(saved->gone), "it has become a part of finding %s",
			 saved->id);
		BF_SET_TEXT(saved->id, old_id);
		return bf_finding_update(run->folder.path, saved, resumption->error)
			       ?: move(resumption, "findings", old_id, BF_GONE_FOLDER, old_id);
	}
	bf_run_print_finding(run, bf_findings_add(&run->findings, saved));
	return move(resumption, "findings", old_id, "findings", saved->id)
		       ?: bf_finding_update(run->folder.path, saved, resumption->error);
}

static int move_to_gone(struct resumption *resumption, struct bf_finding *saved)
{
	struct bf_run *run = resumption->run;

	snprintf(saved->gone, sizeof(saved->gone),
		 "its program no longer shows it with rdma-core %s, kernel %.90s and firmware %s",
		 resumption->device->library, bf_json_string(run->folder.run, "kernel"),
		 resumption->device->firmware);
	if (bf_finding_update(run->folder.path, saved, resumption->error) ||
	    move(resumption, "findings", saved->id, BF_GONE_FOLDER, saved->id))
		return -1;
	drop(&run->findings, saved->id);
	return save_successor(resumption);
}

static int review(struct resumption *resumption, struct bf_finding *saved)
{
	struct bf_run *run = resumption->run;
	const char *old_id = BF_PATH("%s", saved->id);
	int outcome = try_again(resumption, saved, "findings");

	bf_finding_set_versions(saved, run->folder.earlier);
	if (outcome < 0)
		return -1;
	if (outcome == NOT_SHOWN)
		return move_to_gone(resumption, saved);
	if (outcome == UNTRIED)
		mark_as_found(resumption, saved);
	saved->gone[0] = '\0';
	if (strcmp(old_id, saved->id) != 0)
		return change_id(resumption, saved, old_id);
	*bf_findings_find(&run->findings, saved->id) = *saved;
	bf_run_print_finding(run, saved);
	return bf_finding_update(run->folder.path, saved, resumption->error);
}

/* A finding that had gone comes back with the build that has its defect. */
static int review_gone(struct resumption *resumption, struct bf_finding *gone)
{
	struct bf_run *run = resumption->run;
	const char *old_id = BF_PATH("%s", gone->id);
	int outcome;

	if (bf_findings_find(&run->findings, gone->id))
		return 0;
	outcome = try_again(resumption, gone, BF_GONE_FOLDER);
	if (outcome != SHOWN || bf_findings_find(&run->findings, gone->id))
		return BF_MIN(outcome, 0);
	gone->gone[0] = '\0';
	bf_run_print_finding(run, bf_findings_add(&run->findings, gone));
	return move(resumption, BF_GONE_FOLDER, old_id, "findings", gone->id)
		       ?: bf_finding_update(run->folder.path, gone, resumption->error);
}

static int review_all(struct resumption *resumption)
{
	const char *path = resumption->run->folder.path, *device = resumption->device->name;
	struct bf_findings saved = { 0 }, gone = { 0 };
	struct bf_error *error = resumption->error;
	int status = bf_findings_load(&saved, path, error) ||
		     bf_findings_load_from(&gone, BF_PATH("%s/" BF_GONE_FOLDER, path), error);

	for (size_t i = 0; i < saved.count && !status; i++) {
		bf_progress("%s: trying the saved findings again", device);
		if (!strcmp(saved.items[i].device, device))
			status = review(resumption, &saved.items[i]);
	}
	for (size_t i = 0; i < gone.count && !status; i++)
		if (!strcmp(gone.items[i].device, device))
			status = review_gone(resumption, &gone.items[i]);
	bf_findings_free(&gone);
	bf_findings_free(&saved);
	return status ? -1 : 0;
}

static int resume_device(struct bf_run *run, size_t index, struct bf_supervisor *supervisor,
			 struct bf_error *error)
{
	const struct bf_device *device = bf_supervisor_device(supervisor);
	struct resumption resumption = { run,
					 device,
					 .journal_number = index,
					 .target = bf_settings_target(run->settings, index, 1),
					 .defects = bf_supervisor_defects(supervisor),
					 .error = error };
	const char *earlier =
		bf_json_string(json_object_get(run->folder.run, "device_inputs"), device->name);
	char *inputs = bf_fingerprint(run, &(struct bf_cases){ 0 }, "");
	bool has_changed = strcmp(inputs, earlier) != 0;
	int status = bf_supervisor_try_known(supervisor, error)
			     ?: has_changed ? review_all(&resumption)
					    : 0;

	for (size_t i = 0; i < run->findings.count && !has_changed; i++)
		if (!strcmp(run->findings.items[i].device, device->name))
			bf_run_print_finding(run, &run->findings.items[i]);
	if (!status)
		bf_run_note(run, "device_inputs", device->name, json_string(inputs));
	free(inputs);
	bf_worker_free(resumption.worker);
	bf_conclusions_free(&resumption.conclusions);
	free(resumption.text);
	return status;
}

int bf_resume(struct bf_run *run, const struct bf_settings *settings,
	      struct bf_supervisor *const *supervisors, struct bf_error *error)
{
	if (bf_run_open(run, settings, "", error) || bf_supervisors_attach(supervisors, run, error))
		return -1;
	for (size_t i = 0; i < settings->devices.count; i++)
		if (resume_device(run, i, supervisors[i], error))
			return -1;
	return 0;
}
