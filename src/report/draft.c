#include "report/draft.h"

#include <stdlib.h>
#include <string.h>

#include "run/baseline.h"
#include "run/files.h"
#include "run/version.h"

#define CASES_LISTED 10

static const json_t *device_of(const struct bf_merged_defect *defect)
{
	json_t *device;
	size_t index;

	json_array_foreach(json_object_get(defect->run->facts, "devices"), index, device)
		if (!strcmp(bf_json_string(device, "name"), defect->finding->device))
			return device;
	return NULL;
}

static void set_range(json_t *entry, const char *name, const char *version)
{
	if (*version && !bf_range_problem(version))
		json_object_set_new(entry, name, bf_json_text(version));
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
	const json_t *device = device_of(defect);

	set_range(entry, "rdma-core", libraries);
	if (!json_is_true(json_object_get(device, "virtual"))) {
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

static json_t *draft_entry(const struct bf_combined *combined,
			   const struct bf_merged_defect *defect)
{
	const struct bf_finding *finding = defect->finding;
	char *folder = bf_defect_folder(defect);
	char *program = realpath(BF_PATH("%s/program.bf", folder), NULL);
	json_t *entry = json_object();

	json_object_set_new(entry, "reason",
			    bf_json_text(finding->known
						 ? finding->reason
						 : BF_PATH(BF_UNREVIEWED "%s", finding->title)));
	json_object_set_new(entry, "kind", json_string("defect"));
	for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++)
		json_object_set_new(entry, bf_key_part_name(part),
				    bf_json_text(bf_key_part(&finding->key, part)));
	set_versions(entry, combined, defect);
	set_cases(entry, &combined->results, finding->id);
	if (program)
		json_object_set_new(entry, "reproducer", bf_json_text(program));
	free(program);
	free(folder);
	return entry;
}

json_t *bf_draft_baseline(const struct bf_combined *combined)
{
	json_t *entries = json_array();

	for (size_t i = 0; i < combined->defect_count; i++) {
		const char *kind = combined->defects[i].finding->kind;

		/* A dead device or host cuts the run short, which no baseline should make green. */
		if (strcmp(kind, "fatal") != 0 && strcmp(kind, "host_death") != 0)
			json_array_append_new(entries,
					      draft_entry(combined, &combined->defects[i]));
	}
	return json_pack("{si so}", "format", BF_BASELINE_FORMAT, "entries", entries);
}
