#include "cli/report/inherited.h"

#include <stdlib.h>
#include <string.h>

#include "harness/baseline/baseline.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

static bool concerns_runs(const struct bf_known *known, const struct bf_combined *combined)
{
	const struct bf_strings *providers = &known->key[BF_KEY_PROVIDER];
	json_t *device;
	size_t index;

	for (size_t i = 0; i < combined->run_count * providers->count; i++)
		json_array_foreach(
			json_object_get(combined->runs[i / providers->count]->facts, "devices"),
			index, device)
			if (!strcasecmp(bf_json_string(device, "provider"),
					providers->items[i % providers->count]))
				return true;
	return false;
}

/* Members may be written in any letter case. */
static void remove_member(json_t *entry, const char *name)
{
	const char *member;
	json_t *value;
	void *next;

	json_object_foreach_safe(entry, next, member, value) if (!strcasecmp(member, name))
		json_object_del(entry, member);
}

static int embed_reproducers(json_t *entry, const struct bf_baseline *baseline,
			     const struct bf_known *known, struct bf_error *error)
{
	json_t *programs = json_array();
	int status = 0;

	for (size_t i = 0; i < known->reproducers.count && !status; i++) {
		char *path = bf_reproducer_path(baseline, known->reproducers.items[i]);
		char *text = bf_file_read(path, BF_MAX_FILE_BYTES, NULL, error);

		status = text ? json_array_append_new(programs, bf_json_text(text)) : -1;
		free(text);
		free(path);
	}
	for (size_t i = 0; i < known->programs.count; i++)
		json_array_append_new(programs, bf_json_text(known->programs.items[i]));
	remove_member(entry, "reproducer");
	remove_member(entry, "program");
	if (json_array_size(programs))
		json_object_set(entry, "program", programs);
	json_decref(programs);
	return status;
}

static void keep_format_1(json_t *entry, const struct bf_baseline *baseline,
			  const struct bf_known *known)
{
	remove_member(entry, "format");
	json_object_set_new(entry, "format", json_integer(1));
	for (size_t i = 0; i < known->reproducers.count; i++) {
		char *path = bf_reproducer_path(baseline, known->reproducers.items[i]);
		char *whole = realpath(path, NULL);

		remove_member(entry, "reproducer");
		json_object_set_new(entry, "reproducer", bf_json_text(whole ?: path));
		free(whole);
		free(path);
	}
}

static bool holds(const json_t *entries, const json_t *entry, const char *name)
{
	for (size_t i = 0; i < json_array_size(entries); i++) {
		const json_t *other = json_array_get(entries, i);

		if (json_equal(other, entry) ||
		    (name && !strcmp(bf_json_string(other, "name"), name)))
			return true;
	}
	return false;
}

static int take_over(json_t *entries, const struct bf_combined *combined, const char *choice,
		     struct bf_error *error)
{
	struct bf_baseline baseline;
	int status = bf_baseline_load(&baseline, choice, error);

	for (size_t i = 0; i < baseline.count && !status; i++) {
		const struct bf_known *known = &baseline.entries[i];
		json_t *entry;

		if (!known->source || !concerns_runs(known, combined))
			continue;
		entry = json_deep_copy(known->source);
		if (known->format == 1)
			keep_format_1(entry, &baseline, known);
		else
			status = embed_reproducers(entry, &baseline, known, error);
		if (!holds(entries, entry, known->name))
			json_array_append(entries, entry);
		json_decref(entry);
	}
	bf_baseline_free(&baseline);
	return status;
}

json_t *bf_inherited_entries(const struct bf_combined *combined, const char *choice,
			     struct bf_error *error)
{
	json_t *entries = json_array();
	int status = choice ? take_over(entries, combined, choice, error) : 0;

	for (size_t i = 0; i < combined->run_count && !choice && !status; i++) {
		const char *own = bf_run_text(combined->runs[i], "baseline");

		if (own[0] == '/' && !bf_file_exists(own))
			bf_say(stderr, BF_YELLOW,
			       "%s ran with %s, which is not there. To keep its entries, name it "
			       "with --baseline.",
			       combined->runs[i]->path, own);
		else
			status = take_over(entries, combined,
					   own[0] && strcmp(own, "shipped") != 0 ? own : NULL,
					   error);
	}
	if (!status)
		return entries;
	json_decref(entries);
	return NULL;
}

bool bf_inherited_knows(const json_t *entries, const struct bf_finding *finding)
{
	for (size_t i = 0; i < json_array_size(entries) && finding->known; i++)
		if (!strcmp(bf_json_string(json_array_get(entries, i), "reason"), finding->reason))
			return true;
	return false;
}
