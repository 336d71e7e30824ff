#include "cli/report/loaded.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/results/folder.h"
#include "harness/run/slurm.h"
#include "src/util/files.h"
#include "src/util/json.h"

/* One that a campaign has met again is among the findings too. */
static int read_gone(struct bf_loaded_run *run, struct bf_error *error)
{
	struct bf_findings *gone = &run->gone;
	int status = bf_findings_load_from(gone, BF_PATH("%s/" BF_GONE_FOLDER, run->path), error);
	size_t kept = 0;

	for (size_t i = 0; i < gone->count; i++)
		if (!bf_findings_find(&run->findings, gone->items[i].id))
			gone->items[kept++] = gone->items[i];
	gone->count = kept;
	return status;
}

static int add_run(struct bf_loaded_runs *runs, const char *path, struct bf_error *error)
{
	size_t length = strlen(path);
	struct bf_loaded_run *run;

	while (length > 1 && path[length - 1] == '/')
		length--;
	runs->items = bf_reserve(runs->items, &runs->capacity, runs->count + 1, sizeof(*run));
	run = &runs->items[runs->count++];
	*run = (struct bf_loaded_run){ .path = bf_format("%.*s", (int)length, path) };
	run->facts = bf_run_load(run->path, error);
	if (!run->facts || bf_results_load_checked(&run->results, run->path, run->facts, error) ||
	    bf_findings_load(&run->findings, run->path, error) || read_gone(run, error))
		return -1;
	bf_results_sort(&run->results);
	return bf_timeline_load(&run->timeline, run->path, error);
}

/* Tasks that never started leave no folder, so one that did carries the problem. */
static int count_tasks(struct bf_loaded_run *task, size_t started, const char *job,
		       struct bf_error *error)
{
	const char *path = BF_PATH("%s/" BF_JOB_FILE, job), *problem;
	json_t *description;
	size_t tasks;

	if (!bf_file_exists(path))
		return 0;
	description = bf_check_plain(path, error) ? NULL : bf_json_read(path, BF_JOB_FORMAT, error);
	if (!description)
		return -1;
	tasks = bf_json_count(description, "tasks");
	json_decref(description);
	if (started >= tasks)
		return 0;
	problem = BF_PATH("only %zu of the %zu tasks of %s started; see %s/logs", started, tasks,
			  job, job);
	json_object_set_new(task->facts, "problems", json_pack("[o]", bf_json_text(problem)));
	return 0;
}

static int add_tasks(struct bf_loaded_runs *runs, const char *job, struct bf_error *error)
{
	char **names = bf_list_folder(BF_PATH("%s/" BF_TASKS_FOLDER, job));
	size_t before = runs->count;
	int status = 0;

	for (size_t i = 0; names[i] && !status; i++)
		if (bf_file_exists(BF_PATH("%s/" BF_TASKS_FOLDER "/%s/run.json", job, names[i])))
			status = add_run(runs, BF_PATH("%s/" BF_TASKS_FOLDER "/%s", job, names[i]),
					 error);
	bf_free_names(names);
	if (!status && runs->count == before)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "no task of %s has started; see %s/logs",
			       job, job);
	return status ?: count_tasks(&runs->items[before], runs->count - before, job, error);
}

int bf_loaded_runs_read(struct bf_loaded_runs *runs, const struct bf_strings *paths,
			struct bf_error *error)
{
	*runs = (struct bf_loaded_runs){ 0 };
	if (!paths->count)
		return bf_fail(error, BF_EXIT_USAGE,
			       "name a run folder, such as badflow-runs/latest");
	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->items[i];
		bool is_job = bf_file_exists(BF_PATH("%s/" BF_TASKS_FOLDER, path));

		if (is_job ? add_tasks(runs, path, error) : add_run(runs, path, error)) {
			bf_loaded_runs_free(runs);
			return -1;
		}
	}
	return 0;
}

void bf_loaded_runs_free(struct bf_loaded_runs *runs)
{
	for (size_t i = 0; i < runs->count; i++) {
		struct bf_loaded_run *run = &runs->items[i];

		free(run->path);
		json_decref(run->facts);
		bf_results_free(&run->results);
		bf_findings_free(&run->findings);
		bf_findings_free(&run->gone);
		free(run->timeline.points);
	}
	free(runs->items);
	*runs = (struct bf_loaded_runs){ 0 };
}

/* Enters a folder in the set, and returns whether it is new there. A missing one always is. */
static bool first_visit(json_t *visited, const char *path)
{
	struct stat status;
	const char *identity;

	if (!path || stat(path, &status))
		return true;
	identity = BF_PATH("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	if (json_object_get(visited, identity))
		return false;
	json_object_set_new(visited, identity, json_true());
	return true;
}

void bf_drop_repeated_paths(struct bf_strings *paths, const char *unwanted)
{
	json_t *visited = json_object();
	size_t kept = 0;

	first_visit(visited, unwanted);
	for (size_t i = 0; i < paths->count; i++)
		if (first_visit(visited, paths->items[i]))
			paths->items[kept++] = paths->items[i];
	paths->count = kept;
	json_decref(visited);
}

const char *bf_run_text(const struct bf_loaded_run *run, const char *name)
{
	return bf_json_string(run->facts, name);
}

double bf_run_number(const struct bf_loaded_run *run, const char *name)
{
	return json_number_value(json_object_get(run->facts, name));
}

bool bf_run_is_strict(const struct bf_loaded_run *run)
{
	return json_is_true(json_object_get(run->facts, "strict"));
}

void bf_results_tally(const struct bf_result *results, size_t count, const char *device,
		      size_t counts[BF_RESULT_KINDS])
{
	for (size_t i = 0; i < count; i++)
		counts[results[i].kind] += !device || !strcmp(results[i].device, device);
}

bool bf_next_finding_id(const char **cursor, char id[BF_FINDING_ID_SIZE])
{
	const char *start = *cursor + strspn(*cursor, " ");
	size_t length = strcspn(start, " ");

	snprintf(id, BF_FINDING_ID_SIZE, "%.*s", (int)length, start);
	*cursor = start + length;
	return length > 0;
}

/* A case is FAMILY/FILE/AXES, or FAMILY/FILE if its file has no axes. */
size_t bf_scenario_length(const char *name)
{
	const char *axes = memrchr(name, '/', strcspn(name, "="));

	return axes && strchr(name, '=') ? (size_t)(axes - name) : strlen(name);
}
