#include "cli/report/problems.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/document.h"
#include "src/util/files.h"
#include "src/util/json.h"

#define SHARDS_NAMED 20
#define ADD_PROBLEM(list, ...) json_array_append_new(list, bf_json_text(BF_PATH(__VA_ARGS__)))

static const struct {
	const char *state, *problem;
} unfinished[] = {
	{ "running", "is still running, or was killed" },
	{ "interrupted", "was interrupted" },
	{ "aborted", "was aborted by an error or a dead device" },
};

/* The members of run.json in which the shards of one sweep agree. */
static const char *const shared_by_shards[] = { "rdma-core", "badflow", "catalogue" };

static void add_state(json_t *problems, const struct bf_loaded_run *run)
{
	json_t *inherited = json_object_get(run->facts, "problems");
	const char *state = bf_run_text(run, "state"), *problem = "does not say that it finished";
	json_t *sentence;
	size_t index;

	json_array_foreach(inherited, index, sentence)
		if (json_is_string(sentence))
			json_array_append(problems, sentence);
	for (size_t i = 0; i < BF_COUNT(unfinished); i++)
		if (!strcmp(state, unfinished[i].state))
			problem = unfinished[i].problem;
	if (strcmp(state, "complete") != 0)
		ADD_PROBLEM(problems, "%s %s", run->path, problem);
}

/* Programs that post nothing put no question to the device. */
static void add_idle_devices(json_t *problems, const struct bf_loaded_run *run)
{
	const char *device;
	json_t *requests;

	json_object_foreach(json_object_get(run->facts, "device_requests"), device, requests)
		if (!json_integer_value(requests))
			ADD_PROBLEM(problems,
				    "%s made no work request on %s; give it more time, larger "
				    "budgets or other programs",
				    run->path, device);
}

static size_t shard_count(const struct bf_loaded_run *run)
{
	const char *slash = strchr(bf_run_text(run, "shard"), '/');

	return slash ? strtoul(slash + 1, NULL, 10) : 0;
}

/* Shards belong together if they chose the same cases, for devices of the same providers. */
static char *sweep_of(const struct bf_loaded_run *run)
{
	struct bf_document document;
	FILE *out = bf_document_open(&document);
	const char *option = BF_PATH("--shard %s", bf_run_text(run, "shard"));
	const char *selection = bf_run_text(run, "selection"), *own = strstr(selection, option);
	const json_t *device;
	size_t index;

	fprintf(out, "%zu ", shard_count(run));
	if (own)
		fprintf(out, "%.*s%s", (int)(own - selection), selection, own + strlen(option));
	json_array_foreach(json_object_get(run->facts, "devices"), index, device)
		fprintf(out, " %s", bf_json_string(device, "provider"));
	return bf_document_text(&document);
}

static void add_missing_shards(json_t *problems, json_t *present, size_t count)
{
	struct bf_document document;
	FILE *out = bf_document_open(&document);
	size_t missing = 0;
	char *list;

	for (size_t index = 1; index <= count && missing <= SHARDS_NAMED; index++) {
		if (json_object_get(present, BF_PATH("%zu/%zu", index, count)))
			continue;
		if (missing++ == SHARDS_NAMED)
			fputs(" and more", out);
		else
			fprintf(out, "%s%zu", missing > 1 ? ", " : "", index);
	}
	list = bf_document_text(&document);
	if (missing)
		ADD_PROBLEM(problems, "shard%s %s of %zu %s missing", bf_plural(missing), list,
			    count, missing == 1 ? "is" : "are");
	free(list);
}

/* The member in which two shards differ, or NULL. */
static const char *difference(const struct bf_loaded_run *a, const struct bf_loaded_run *b)
{
	for (size_t i = 0; i < BF_COUNT(shared_by_shards); i++) {
		if (strcmp(bf_run_text(a, shared_by_shards[i]),
			   bf_run_text(b, shared_by_shards[i])) != 0)
			return shared_by_shards[i];
	}
	return NULL;
}

/* Checks that the shards which agree with `first` are all there, and marks them in `taken`. */
static void check_shards(json_t *problems, const struct bf_loaded_run *const *runs, size_t count,
			 size_t first, bool *taken)
{
	const struct bf_loaded_run *run = runs[first], *stranger = NULL;
	size_t before = json_array_size(problems);
	json_t *present = json_object();
	char *sweep = sweep_of(run);

	for (size_t i = first; i < count; i++) {
		char *other = sweep_of(runs[i]);

		if (!strcmp(sweep, other) && difference(run, runs[i])) {
			stranger = runs[i];
		} else if (!strcmp(sweep, other)) {
			json_object_set_new(present, bf_run_text(runs[i], "shard"), json_true());
			taken[i] = true;
		}
		free(other);
	}
	add_missing_shards(problems, present, shard_count(run));
	if (stranger && json_array_size(problems) > before) {
		const char *member = difference(run, stranger);

		ADD_PROBLEM(problems,
			    "%s and %s are not shards of one sweep: their %s differs, "
			    "'%s' and '%s'",
			    run->path, stranger->path, member, bf_run_text(run, member),
			    bf_run_text(stranger, member));
	}
	free(sweep);
	json_decref(present);
}

void bf_add_missing_shards(json_t *problems, const struct bf_loaded_run *const *runs, size_t count)
{
	bool *taken = bf_alloc(count, sizeof(*taken));

	for (size_t i = 0; i < count; i++)
		if (!taken[i] && shard_count(runs[i]))
			check_shards(problems, runs, count, i, taken);
	free(taken);
}

json_t *bf_problems_of(const struct bf_loaded_run *const *runs, size_t count)
{
	json_t *problems = json_array();

	for (size_t i = 0; i < count; i++) {
		add_state(problems, runs[i]);
		add_idle_devices(problems, runs[i]);
	}
	/* The report of one shard does not claim to be the whole. */
	if (count > 1)
		bf_add_missing_shards(problems, runs, count);
	return problems;
}
