#include "cli/report/draft.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/inherited.h"
#include "fuzz/draft/drafter.h"
#include "fuzz/draft/entry.h"
#include "harness/results/folder.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"
#include "src/util/version.h"
#include "src/vnic/control.h"

#define CASES_LISTED 10

struct draft {
	const struct bf_combined *combined;
	const struct bf_settings *settings;
	json_t *entries;
	const struct bf_merged_defect **origins; /* of each entry; NULL if it is inherited */
	struct bf_error *error;
};

/* Reproducers say whether a later version still has the defect. */
static void set_range(json_t *entry, const char *name, const char *version)
{
	bool is_open = json_object_get(entry, "program") && !strchr(version, ',');
	const char *range = BF_PATH("%s%s", version, is_open ? ".." : "");

	if (*version && !bf_range_problem(range))
		json_object_set_new(entry, name, bf_json_text(range));
}

/* A kernel is held to its series, since a lab takes stable updates all the time. */
static void set_kernel(json_t *entry, const char *releases)
{
	size_t major = strspn(releases, "0123456789");
	int length =
		releases[major] == '.' ? major + 1 + strspn(releases + major + 1, "0123456789") : 0;

	if (!strchr(releases, ','))
		set_range(entry, "kernel", BF_PATH("%.*s", length, releases));
}

/* With several runs the versions may differ, and the entry has to hold for them all. */
static void set_versions(json_t *entry, const struct bf_combined *combined,
			 const struct bf_merged_defect *defect)
{
	char *libraries = bf_combined_text(combined, "rdma-core");
	char *kernels = bf_combined_text(combined, "kernel");
	const json_t *device = bf_device_facts(defect->run->facts, defect->finding->device);

	set_range(entry, "rdma-core", libraries);
	if (!bf_vnic_is_device(defect->finding->device)) {
		set_kernel(entry, kernels);
		if (combined->run_count == 1 && !json_object_get(defect->run->facts, "merged"))
			set_range(entry, "firmware", bf_json_string(device, "firmware"));
	}
	free(kernels);
	free(libraries);
}

/* A few are enough to show the entry as fixed one day. */
static void set_cases(json_t *entry, const struct bf_results *results, const char *id)
{
	json_t *cases = json_array();

	for (size_t i = 0; i < results->count && json_array_size(cases) < CASES_LISTED; i++)
		if (strstr(results->items[i].findings, id))
			json_array_append_new(cases, bf_json_text(results->items[i].name));
	if (json_array_size(cases))
		json_object_set(entry, "cases", cases);
	json_decref(cases);
}

static void note_origin(struct draft *draft, size_t first, const struct bf_merged_defect *defect)
{
	size_t count = json_array_size(draft->entries);

	draft->origins = bf_resize(draft->origins, count + 1, sizeof(void *));
	while (first < count)
		draft->origins[first++] = defect;
}

static bool is_of_host(const struct bf_finding *finding)
{
	return !strcmp(finding->key.operation, "host") || !strcmp(finding->key.operation, "stress");
}

/* A dead device or host cuts the run short, and a damaged process has a cause to be found. */
static bool can_be_accepted(const struct bf_finding *finding)
{
	return strcmp(finding->kind, "fatal") != 0 && strcmp(finding->kind, "host_death") != 0 &&
	       strcmp(finding->key.fault, "earlier_program") != 0;
}

static int explain_file(struct draft *draft, struct bf_drafter *drafter,
			const struct bf_finding *finding, const char *path)
{
	char *text = bf_file_read(path, BF_MAX_FILE_BYTES, NULL, draft->error);
	int shows = text ? bf_drafter_explain(drafter, finding, text, draft->error) : -1;

	free(text);
	return shows;
}

/* Returns whether the finding shows on the drafter's device, or -1. */
static int explain(struct draft *draft, struct bf_drafter *drafter,
		   const struct bf_merged_defect *defect)
{
	char *folder = bf_defect_folder(defect);
	const char *program = BF_PATH("%s/program.bf", folder);
	char **cases = bf_list_folder(BF_PATH("%s/" BF_CASES_FOLDER, folder));
	size_t first = json_array_size(draft->entries);
	int shows = 0;

	bf_progress("%s: drafting an entry for %s", defect->finding->device, defect->finding->id);
	if (bf_file_exists(program))
		shows = explain_file(draft, drafter, defect->finding, program);
	for (char **name = cases; *name && shows > 0; name++)
		if (explain_file(draft, drafter, defect->finding,
				 BF_PATH("%s/" BF_CASES_FOLDER "/%s", folder, *name)) < 0)
			shows = -1;
	note_origin(draft, first, defect);
	bf_free_names(cases);
	free(folder);
	return shows;
}

/* Sets `is_done` for the device's findings that show again. */
static int draft_on(struct draft *draft, const char *device, bool *is_done)
{
	const struct bf_combined *combined = draft->combined;
	struct bf_target target = bf_settings_target(draft->settings, 0, 1);
	struct bf_findings findings = { 0 };
	struct bf_drafter *drafter;
	int shows = 0;

	target.device = device;
	for (size_t i = 0; i < combined->defect_count; i++)
		bf_findings_add(&findings, combined->defects[i].finding);
	drafter = bf_drafter_new(&target, draft->entries, &findings, draft->error);
	/* A failed line often follows from a violation, whose own cases an entry should list. */
	for (int lines = 0; lines < 2; lines++) {
		for (size_t i = 0; drafter && i < findings.count && shows >= 0; i++) {
			const struct bf_finding *finding = &findings.items[i];

			if ((strcmp(finding->kind, "expectation") == 0) != lines || is_done[i] ||
			    is_of_host(finding) || strcmp(finding->device, device) != 0)
				continue;
			shows = explain(draft, drafter, &combined->defects[i]);
			is_done[i] = shows;
		}
	}
	bf_drafter_free(drafter);
	bf_findings_free(&findings);
	bf_progress_clear();
	return drafter ? BF_MIN(shows, 0) : -1;
}

/* An older run's key may hold words that only format 1 has. */
static void add_symptom(struct draft *draft, const struct bf_merged_defect *defect)
{
	const struct bf_finding *finding = defect->finding;
	json_t *entry = bf_entry_append(draft->entries, finding);
	char *folder = bf_defect_folder(defect), *program = NULL;
	struct bf_error unreadable;

	if (!json_object_get(defect->run->facts, "baseline")) {
		json_object_del(entry, "name");
		json_object_set_new(entry, "format", json_integer(1));
	} else if (finding->tries > 1 && finding->reproduced == finding->tries &&
		   !finding->repairs[0] && !is_of_host(finding)) {
		program = bf_file_read(BF_PATH("%s/program.bf", folder), BF_MAX_FILE_BYTES, NULL,
				       &unreadable);
	}
	if (program)
		json_object_set_new(entry, "program", bf_json_text(program));
	note_origin(draft, json_array_size(draft->entries) - 1, defect);
	free(program);
	free(folder);
}

static int draft_all(struct draft *draft, size_t *untried)
{
	const struct bf_combined *combined = draft->combined;
	bool *is_done = bf_alloc(combined->defect_count, sizeof(*is_done));
	struct bf_strings tried = { 0 };
	int status = 0;

	for (size_t i = 0; i < combined->defect_count; i++)
		is_done[i] = !can_be_accepted(combined->defects[i].finding) ||
			     bf_inherited_knows(draft->entries, combined->defects[i].finding);
	for (size_t i = 0; i < combined->defect_count && !status; i++) {
		const char *device = combined->defects[i].finding->device;

		if (is_done[i] || bf_strings_contain(&tried, device) ||
		    !(bf_vnic_is_device(device) ||
		      bf_strings_contain(&draft->settings->devices, device)))
			continue;
		bf_strings_add(&tried, device);
		status = draft_on(draft, device, is_done);
	}
	for (size_t i = 0; i < combined->defect_count && !status; i++) {
		if (!is_done[i])
			add_symptom(draft, &combined->defects[i]);
		*untried += !is_done[i] && !is_of_host(combined->defects[i].finding);
	}
	bf_strings_free(&tried);
	free(is_done);
	return status;
}

json_t *bf_draft_baseline(const struct bf_combined *combined, const struct bf_settings *settings,
			  size_t *untried, struct bf_error *error)
{
	struct draft draft = { combined, settings,
			       bf_inherited_entries(combined, settings->baseline, error),
			       .error = error };
	json_t *baseline = NULL, *entry;
	size_t index;

	*untried = 0;
	note_origin(&draft, 0, NULL);
	if (draft.entries && !draft_all(&draft, untried)) {
		json_array_foreach(draft.entries, index, entry) {
			if (!draft.origins[index])
				continue;
			set_versions(entry, combined, draft.origins[index]);
			set_cases(entry, &combined->results, draft.origins[index]->finding->id);
		}
		baseline = json_pack("{si sO}", "format", BF_BASELINE_FORMAT, "entries",
				     draft.entries);
	}
	json_decref(draft.entries);
	free(draft.origins);
	return baseline;
}
