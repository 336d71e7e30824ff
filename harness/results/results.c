#include "harness/results/results.h"

#include <stdlib.h>
#include <string.h>

#include "src/util/files.h"
#include "src/util/json.h"

#define MAX_RESULTS_BYTES (1UL << 30)

const char *const bf_result_names[BF_RESULT_KINDS] = {
	[BF_PASS] = "pass",
	[BF_FAIL] = "fail",
	[BF_KNOWN] = "known",
	[BF_FIXED] = "fixed",
	[BF_FLAKY] = "flaky",
	[BF_SKIP] = "skip",
	[BF_INCOMPLETE] = "incomplete",
};

void bf_results_add(struct bf_results *results, const struct bf_result *result)
{
	results->items =
		bf_reserve(results->items, &results->capacity, results->count + 1, sizeof(*result));
	results->items[results->count++] = (struct bf_result){
		.name = bf_strdup(result->name ?: ""),
		.device = bf_strdup(result->device ?: ""),
		.family = bf_strdup(result->family ?: ""),
		.kind = result->kind,
		.reason = bf_strdup(result->reason ?: ""),
		.findings = bf_strdup(result->findings ?: ""),
	};
}

void bf_results_free(struct bf_results *results)
{
	for (size_t i = 0; i < results->count; i++) {
		free(results->items[i].name);
		free(results->items[i].device);
		free(results->items[i].family);
		free(results->items[i].reason);
		free(results->items[i].findings);
	}
	free(results->items);
	*results = (struct bf_results){ 0 };
}

int bf_result_order(const void *left, const void *right)
{
	const struct bf_result *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->device, b->device);
}

void bf_results_sort(struct bf_results *results)
{
	if (results->count)
		qsort(results->items, results->count, sizeof(*results->items), bf_result_order);
}

struct bf_result *bf_results_find(const struct bf_results *results, const char *name,
				  const char *device)
{
	struct bf_result wanted = { .name = (char *)name, .device = (char *)device };

	if (!results->count)
		return NULL;
	return bsearch(&wanted, results->items, results->count, sizeof(wanted), bf_result_order);
}

json_t *bf_result_json(const struct bf_result *result)
{
	json_t *ids = json_array();

	for (const char *id = result->findings ?: ""; *id;) {
		size_t length = strcspn(id, " ");

		json_array_append_new(ids, json_stringn(id, length));
		id += length + (id[length] == ' ');
	}
	return json_pack("{so so ss so so so}", "name", bf_json_text(result->name), "device",
			 bf_json_text(result->device), "result", bf_result_names[result->kind],
			 "reason", bf_json_text(result->reason ?: ""), "family",
			 bf_json_text(result->family ?: ""), "findings", ids);
}

char *bf_result_line(const struct bf_result *result)
{
	json_t *object = bf_result_json(result);
	char *json = json_dumps(object, JSON_COMPACT), *line = bf_format("%s\n", json);

	free(json);
	json_decref(object);
	return line;
}

static char *join_ids(const json_t *ids)
{
	char *joined = bf_strdup("");
	const json_t *id;
	size_t index;

	json_array_foreach(ids, index, id) {
		char *longer =
			bf_format("%s%s%s", joined, index ? " " : "", json_string_value(id) ?: "");

		free(joined);
		joined = longer;
	}
	return joined;
}

/* Returns NULL, or what is wrong with the line. */
static const char *add_object(struct bf_results *results, const json_t *object)
{
	struct bf_result result = {
		.name = (char *)bf_json_string(object, "name"),
		.device = (char *)bf_json_string(object, "device"),
		.family = (char *)bf_json_string(object, "family"),
		.reason = (char *)bf_json_string(object, "reason"),
	};

	while (result.kind < BF_RESULT_KINDS &&
	       strcmp(bf_result_names[result.kind], bf_json_string(object, "result")) != 0)
		result.kind++;
	if (!result.name[0] || !result.device[0])
		return "a result needs a \"name\" and a \"device\"";
	if (result.kind == BF_RESULT_KINDS)
		return "its \"result\" is not one that this badflow knows";
	result.findings = join_ids(json_object_get(object, "findings"));
	bf_results_add(results, &result);
	free(result.findings);
	return NULL;
}

static int read_lines(struct bf_results *results, const char *path, bool is_finished,
		      struct bf_error *error)
{
	const char *problem = NULL;
	json_error_t cause;
	unsigned number = 0;
	char *text, *line, *end;
	size_t length;

	if (!bf_file_exists(path))
		return 0;
	text = bf_file_read(path, MAX_RESULTS_BYTES, &length, error);
	if (!text)
		return -1;
	for (line = text; !problem && (end = strchr(line, '\n')); line = end + 1) {
		json_t *object = json_loadb(line, end - line, 0, &cause);

		number++;
		problem = object ? add_object(results, object) : cause.text;
		json_decref(object);
	}
	if (!problem && is_finished && line != text + length) {
		number++;
		problem = strlen(text) < length ? "a NUL byte; the file is damaged"
						: "the line has no end; the file is damaged";
	}
	free(text);
	return problem ? bf_fail(error, BF_EXIT_USAGE, "%s:%u: %s", path, number, problem) : 0;
}

int bf_results_load(struct bf_results *results, const char *run, struct bf_error *error)
{
	return read_lines(results, BF_PATH("%s/results.jsonl", run), false, error);
}

int bf_results_load_checked(struct bf_results *results, const char *run, const json_t *facts,
			    struct bf_error *error)
{
	const char *path = BF_PATH("%s/results.jsonl", run);
	bool is_finished = !strcmp(bf_json_string(facts, "state"), "complete");
	size_t expected = bf_json_count(facts, "results");

	if (read_lines(results, path, is_finished, error))
		return -1;
	if (is_finished && results->count < expected)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s: it has %zu of the run's %zu results; the file is damaged", path,
			       results->count, expected);
	return 0;
}

int bf_results_save(const struct bf_results *results, const char *run, struct bf_error *error)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);
	int status;

	for (size_t i = 0; i < results->count; i++) {
		char *line = bf_result_line(&results->items[i]);

		fputs(line, out);
		free(line);
	}
	fclose(out);
	status = bf_file_write(BF_PATH("%s/results.jsonl", run), text, length, error);
	free(text);
	return status;
}
