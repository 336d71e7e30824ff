#include "harness/run/run.h"

#include <stdlib.h>
#include <string.h>

#include "harness/run/recovery.h"
#include "harness/worker/stack.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

static void note_baseline(struct bf_run *run)
{
	const char *option = run->settings->baseline;
	char *path = option && run->baseline.path ? realpath(option, NULL) : NULL;

	json_object_set_new(run->folder.run, "baseline", bf_json_text(path ?: option ?: "shipped"));
	free(path);
}

int bf_run_open(struct bf_run *run, const struct bf_settings *settings, const char *selection,
		struct bf_error *error)
{
	struct bf_findings deaths = { 0 };
	int status;

	*run = (struct bf_run){ .settings = settings, .print_known = settings->strict };
	bf_catch_stop_signals();
	status = bf_baseline_load(&run->baseline, settings->baseline, error) ||
		 bf_folder_open(&run->folder, bf_settings_invocation(settings, selection), error) ||
		 bf_journal_recover(run->folder.path, &run->baseline, NULL, &deaths, error) ||
		 bf_findings_load(&run->findings, run->folder.path, error);
	if (!status)
		note_baseline(run);
	for (size_t i = 0; i < deaths.count; i++)
		bf_say(stderr, BF_RED,
		       "The host died while this run was under way; see %s/findings/%s.",
		       run->folder.path, deaths.items[i].id);
	bf_findings_free(&deaths);
	if (status)
		bf_run_close(run);
	return -status;
}

int bf_run_restart(struct bf_run *run, struct bf_error *error)
{
	static const char *const tallies[] = { "requests", "exact_requests", "counters", "gave_up",
					       "entries" };

	for (size_t i = 0; i < BF_COUNT(tallies); i++)
		json_object_del(run->folder.run, tallies[i]);
	bf_findings_free(&run->findings);
	return bf_folder_restart(&run->folder, error);
}

static struct bf_known_defects *find_defects(const struct bf_run *run, const char *device)
{
	for (size_t i = 0; i < run->device_count; i++)
		if (!strcmp(run->defects[i]->device.name, device))
			return run->defects[i];
	return NULL;
}

struct bf_known_defects *bf_run_defects(struct bf_run *run, const struct bf_device *device,
					struct bf_error *error)
{
	struct bf_known_defects *defects = find_defects(run, device->name);

	if (defects)
		return defects;
	defects = bf_known_defects_new(&run->baseline, device, run->kernel, error);
	run->defects = bf_resize(run->defects, run->device_count + 1, sizeof(void *));
	if (defects)
		run->defects[run->device_count++] = defects;
	return defects;
}

/* An earlier invocation may have tried entries that this one had no need of. */
void bf_run_note_entry_states(struct bf_run *run, const struct bf_known_defects *defects)
{
	json_t *states = bf_known_states(defects);

	json_object_update_missing(
		states,
		json_object_get(json_object_get(run->folder.run, "entries"), defects->device.name));
	bf_run_note(run, "entries", defects->device.name, states);
}

bool bf_run_recognise(struct bf_run *run, const struct bf_device *device,
		      struct bf_finding *finding)
{
	const struct bf_known_defects *defects = find_defects(run, device->name);

	if (defects && !finding->known)
		bf_known_mark_by_symptom(defects, finding);
	return bf_finding_adopt(finding, &run->findings);
}

void bf_run_print_finding(const struct bf_run *run, const struct bf_finding *finding)
{
	if (!finding->known || run->print_known)
		bf_finding_print(stdout, finding,
				 BF_PATH("%s/findings/%s", run->folder.path, finding->id));
}

/* With the run's own baseline, a replay gives the same exit status. */
static void add_baseline_option(struct bf_finding *finding, const char *baseline)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	fprintf(out, "%s --baseline ", finding->options);
	bf_print_quoted(out, baseline);
	bf_text_close(out);
	if (length < sizeof(finding->options))
		BF_SET_TEXT(finding->options, text);
	free(text);
}

int bf_run_add_finding(struct bf_run *run, struct bf_finding *finding,
		       const struct bf_evidence *evidence, struct bf_error *error)
{
	if (!run->defers_stacks || !finding->known || run->print_known)
		bf_findings_symbolize(finding, 1);
	bf_finding_set_versions(finding, run->folder.run);
	if (run->settings->baseline && !strstr(finding->options, " --baseline "))
		add_baseline_option(finding, run->settings->baseline);
	if (bf_finding_save(run->folder.path, finding, evidence, error) < 0)
		return -1;
	bf_run_print_finding(run, bf_findings_add(&run->findings, finding));
	return 0;
}

static int add_saved(const struct bf_run *run, const char *id, struct bf_findings *findings,
		     struct bf_error *error)
{
	struct bf_finding saved;

	if (bf_finding_load(&saved, BF_PATH("%s/findings/%s", run->folder.path, id), error))
		return -1;
	bf_findings_add(findings, &saved);
	return 0;
}

int bf_run_symbolize_known(const struct bf_run *run, struct bf_error *error)
{
	struct bf_findings saved = { 0 };
	int status = 0;

	for (size_t i = 0; i < run->findings.count && !status; i++) {
		const struct bf_finding *finding = &run->findings.items[i];

		if (finding->known && bf_finding_has_addresses(finding))
			status = add_saved(run, finding->id, &saved, error);
	}
	if (!status)
		bf_findings_symbolize(saved.items, saved.count);
	for (size_t i = 0; i < saved.count && !status; i++)
		status = bf_finding_update(run->folder.path, &saved.items[i], error);
	bf_findings_free(&saved);
	return status;
}

size_t bf_run_new_findings(const struct bf_run *run)
{
	size_t count = 0;

	for (size_t i = 0; i < run->findings.count; i++)
		count += !run->findings.items[i].known;
	return count;
}

void bf_run_note(struct bf_run *run, const char *member, const char *device, json_t *value)
{
	json_object_set_new(bf_folder_by_device(&run->folder, member), device, value);
}

void bf_run_close(struct bf_run *run)
{
	bf_findings_free(&run->findings);
	bf_folder_close(&run->folder);
	while (run->device_count)
		bf_known_defects_free(run->defects[--run->device_count]);
	free(run->defects);
	run->defects = NULL;
	bf_baseline_free(&run->baseline);
}
