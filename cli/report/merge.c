#include "cli/report/merge.h"

#include <stdlib.h>

#include "cli/report/combined.h"
#include "cli/report/problems.h"
#include "harness/results/bundle.h"
#include "harness/results/folder.h"
#include "src/util/files.h"
#include "src/util/json.h"

static void describe_devices(json_t *facts, const struct bf_combined *combined)
{
	json_t *devices = json_array(), *seen = json_object(), *device;
	size_t index;

	for (size_t i = 0; i < combined->run_count; i++) {
		json_array_foreach(json_object_get(combined->runs[i]->facts, "devices"), index,
				   device) {
			const char *key = BF_PATH("%s %s", bf_json_string(device, "name"),
						  bf_json_string(device, "firmware"));

			if (bf_json_tally(seen, key, 1) == 1)
				json_array_append(devices, device);
		}
	}
	json_object_set_new(facts, "devices", devices);
	json_decref(seen);
}

/* The findings name the second hosts, so a bundle has to know them. */
static void describe_peers(json_t *facts, const struct bf_combined *combined)
{
	json_t *set = json_object();
	char *text;

	for (size_t i = 0; i < combined->run_count; i++) {
		text = bf_run_peer_names(combined->runs[i]->facts);
		bf_add_parts(set, text);
		free(text);
	}
	text = bf_join_keys(set, ",");
	if (*text)
		json_object_set_new(facts, "peer_names", bf_json_text(text));
	free(text);
	json_decref(set);
}

static json_t *describe_problems(const struct bf_combined *combined)
{
	json_t *problems = json_copy(combined->problems);

	/* A lone shard is no problem in its own report, but a merge claims to be the whole. */
	if (combined->run_count == 1)
		bf_add_missing_shards(problems, combined->runs, 1);
	return problems;
}

/* The facts of the runs take the place of those of the host that merges them. */
static void describe(struct bf_folder *folder, const struct bf_combined *combined)
{
	static const char *const texts[] = { "host",	  "kernel",   "machine", "system",
					     "rdma-core", "firmware", "badflow" };
	static const char *const sums[] = { "requests", "exact_requests", "gave_up" };
	static const char *const objects[] = { "environment", "unwatched" };
	static const char *const own[] = { "cpus", "guest", "memlock", "tainted" };
	json_t *facts = folder->run, *merged = json_array();

	for (size_t i = 0; i < BF_COUNT(texts); i++) {
		char *text = bf_combined_text(combined, texts[i]);

		json_object_set_new(facts, texts[i], bf_json_text(text));
		free(text);
	}
	for (size_t i = 0; i < BF_COUNT(sums); i++)
		json_object_set_new(facts, sums[i],
				    json_integer(bf_combined_sum(combined, sums[i])));
	for (size_t i = 0; i < BF_COUNT(own); i++)
		json_object_del(facts, own[i]);
	for (size_t i = 0; i < BF_COUNT(objects); i++) {
		json_t *all = json_object();

		for (size_t run = 0; run < combined->run_count; run++)
			json_object_update(all,
					   json_object_get(combined->runs[run]->facts, objects[i]));
		json_object_set_new(facts, objects[i], all);
	}
	for (size_t i = 0; i < combined->run_count; i++)
		json_array_append_new(merged, bf_json_text(combined->runs[i]->path));
	describe_devices(facts, combined);
	describe_peers(facts, combined);
	json_object_set_new(facts, "results", json_integer(combined->results.count));
	json_object_update_new(facts,
			       json_pack("{so so sb ss}", "merged", merged, "problems",
					 describe_problems(combined), "strict", combined->strict,
					 "started", bf_run_text(combined->runs[0], "started")));
	folder->executions = bf_combined_sum(combined, "executions");
	folder->earlier_seconds = combined->seconds;
}

static int merge_findings(struct bf_folder *folder, const struct bf_combined *combined,
			  struct bf_error *error)
{
	json_t *hosts = json_object();
	int status = 0;

	for (size_t i = 0; i < combined->defect_count && !status; i++) {
		const struct bf_merged_defect *defect = &combined->defects[i];
		struct bf_finding finding = *defect->finding;
		char *from = bf_defect_folder(defect), *names = bf_join_keys(defect->hosts, ",");
		const char *to = BF_PATH("%s/findings/%s", folder->path, finding.id);
		char partial[BF_PATH_SIZE];

		finding.count = defect->count;
		json_object_set_new(hosts, finding.id, bf_json_text(names));
		status = bf_copy_tree(from, bf_partial_path(partial, to), error);
		if (!status && rename(partial, to))
			status = bf_file_fail(error, "write", to);
		status = status ?: bf_finding_update(folder->path, &finding, error);
		free(names);
		free(from);
	}
	json_object_set_new(folder->run, "finding_hosts", hosts);
	return status;
}

/* Corpus entries are named by their content, so a name that is there already is the same entry. */
static int merge_files(const char *folder, const struct bf_combined *combined,
		       struct bf_error *error)
{
	static const char *const trees[] = { "corpus", "traces" };

	for (size_t run = 0; run < combined->run_count; run++)
		for (size_t i = 0; i < BF_COUNT(trees); i++)
			if (bf_copy_tree(BF_PATH("%s/%s", combined->runs[run]->path, trees[i]),
					 BF_PATH("%s/%s", folder, trees[i]), error))
				return -1;
	return 0;
}

static int fill(struct bf_folder *folder, const struct bf_combined *combined,
		struct bf_error *error)
{
	if ((folder->resumed && bf_folder_restart(folder, error)) ||
	    merge_findings(folder, combined, error) || merge_files(folder->path, combined, error) ||
	    bf_results_save(&combined->results, folder->path, error) ||
	    bf_timeline_save(&combined->timeline, folder->path, error))
		return -1;
	describe(folder, combined);
	folder->opened = bf_now();
	return bf_folder_save(folder, "complete", error);
}

int bf_merge(const struct bf_settings *settings, const struct bf_strings *paths, char **path,
	     struct bf_error *error)
{
	struct bf_combined combined;
	struct bf_loaded_runs runs;
	struct bf_invocation invocation = bf_settings_invocation(settings, "");
	struct bf_folder folder;
	char *devices;
	int status;

	if (bf_loaded_runs_read(&runs, paths, error))
		return -1;
	bf_combine_all(&combined, &runs);
	devices = bf_combined_text(&combined, "device");
	invocation.devices = &(struct bf_strings){ .items = (const char **)&devices, .count = 1 };
	status = bf_folder_open(&folder, invocation, error) ?: fill(&folder, &combined, error);
	*path = status ? NULL : bf_strdup(folder.path);
	bf_folder_close(&folder);
	free(devices);
	bf_combined_free(&combined);
	bf_loaded_runs_free(&runs);
	return status;
}
