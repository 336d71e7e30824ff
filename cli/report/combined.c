#include "cli/report/combined.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/document.h"
#include "cli/report/problems.h"
#include "src/util/json.h"

/* Adds each part of "a,b" to the set. */
void bf_add_parts(json_t *set, const char *list)
{
	char *copy = bf_strdup(list);
	char *rest = copy;

	for (const char *part; (part = strsep(&rest, ","));)
		if (*part)
			json_object_set_new(set, part, json_true());
	free(copy);
}

char *bf_join_keys(json_t *set, const char *separator)
{
	struct bf_document document;
	FILE *out = bf_document_open(&document);
	const char *key;
	json_t *value;

	json_object_foreach(set, key, value)
		fprintf(out, "%s%s", ftell(out) ? separator : "", key);
	return bf_document_text(&document);
}

char *bf_combined_text(const struct bf_combined *combined, const char *name)
{
	json_t *set = json_object();
	char *text;

	for (size_t i = 0; i < combined->run_count; i++)
		bf_add_parts(set, bf_run_text(combined->runs[i], name));
	text = bf_join_keys(set, ",");
	json_decref(set);
	return text;
}

double bf_combined_sum(const struct bf_combined *combined, const char *name)
{
	double sum = 0;

	for (size_t i = 0; i < combined->run_count; i++)
		sum += bf_run_number(combined->runs[i], name);
	return sum;
}

struct bf_merged_defect *bf_combined_defect(const struct bf_combined *combined, const char *id)
{
	const json_t *index = json_object_get(combined->defect_of, id);

	return index ? &combined->defects[json_integer_value(index)] : NULL;
}

/* Hosts reach one crash in different circumstances, and so give it different ids. */
static struct bf_merged_defect *find_same_crash(const struct bf_combined *combined,
						const struct bf_finding *finding)
{
	if (finding->known || !bf_key_is_crash(&finding->key))
		return NULL;
	for (size_t i = 0; i < combined->defect_count; i++) {
		const struct bf_finding *other =
			combined->defects[i].finding; // NOLINT: not NULL with a count

		if (!other->known &&
		    (bf_finding_repeats(finding, other) || bf_finding_repeats(other, finding)))
			return &combined->defects[i];
	}
	return NULL;
}

/* A new finding is never hidden behind a known one, and a crash keeps its fewest circumstances. */
static bool stands_better(const struct bf_finding *finding, const struct bf_finding *other)
{
	if (finding->known != other->known)
		return other->known;
	if (strcmp(finding->id, other->id) != 0)
		return bf_key_covers(&finding->key, &other->key);
	return finding->time < other->time;
}

/* A merged run names many hosts, so each of its findings records which of them met it. */
static void add_hosts(json_t *hosts, const struct bf_loaded_run *run, const char *id)
{
	const json_t *met = json_object_get(json_object_get(run->facts, "finding_hosts"), id);

	bf_add_parts(hosts,
		     json_is_string(met) ? json_string_value(met) : bf_run_text(run, "host"));
}

static void add_finding(struct bf_combined *combined, const struct bf_loaded_run *run,
			const struct bf_finding *finding)
{
	struct bf_merged_defect *defect = bf_combined_defect(combined, finding->id);

	if (!defect)
		defect = find_same_crash(combined, finding);
	if (!defect) {
		defect = &combined->defects[combined->defect_count++];
		defect->hosts = json_object();
	}
	if (!defect->finding || stands_better(finding, defect->finding)) {
		defect->finding = finding;
		defect->run = run;
	}
	defect->count += finding->count;
	add_hosts(defect->hosts, run, finding->id);
	json_object_set_new(combined->defect_of, finding->id,
			    json_integer(defect - combined->defects));
}

/* New before known; then the gravest kinds; then by title, which starts with the provider. */
static int compare_defects(const void *left, const void *right)
{
	const struct bf_finding *a = ((const struct bf_merged_defect *)left)->finding;
	const struct bf_finding *b = ((const struct bf_merged_defect *)right)->finding;
	int order = a->known - b->known;

	if (!order)
		order = bf_key_is_crash(&b->key) - bf_key_is_crash(&a->key);
	if (!order)
		order = strcmp(a->title, b->title);
	return order ? order : strcmp(a->id, b->id);
}

static void sort_defects(struct bf_combined *combined)
{
	size_t *place = bf_alloc(combined->defect_count, sizeof(*place));
	const char *id;
	json_t *index;

	qsort(combined->defects, combined->defect_count, sizeof(*combined->defects),
	      compare_defects);
	for (size_t i = 0; i < combined->defect_count; i++) {
		/* Its own id still leads to where it was. */
		place[bf_json_count(combined->defect_of, combined->defects[i].finding->id)] = i;
		combined->new_count += !combined->defects[i].finding->known;
	}
	json_object_foreach(combined->defect_of, id, index)
		json_integer_set(index, place[json_integer_value(index)]);
	free(place);
}

static void combine_findings(struct bf_combined *combined)
{
	size_t most = 0;

	for (size_t i = 0; i < combined->run_count; i++)
		most += combined->runs[i]->findings.count;
	combined->defects = bf_alloc(most, sizeof(*combined->defects));
	combined->defect_of = json_object();
	for (size_t i = 0; i < combined->run_count; i++) {
		const struct bf_loaded_run *run = combined->runs[i];

		for (size_t at = 0; at < run->findings.count; at++)
			add_finding(combined, run, &run->findings.items[at]);
	}
	sort_defects(combined);
}

/* By name and device, and of two results for one case, the one that must not be lost first. */
static int compare_results(const void *left, const void *right)
{
	static const int rank[BF_RESULT_KINDS] = {
		[BF_FAIL] = 0, [BF_FLAKY] = 1, [BF_KNOWN] = 2,	    [BF_FIXED] = 3,
		[BF_PASS] = 4, [BF_SKIP] = 5,  [BF_INCOMPLETE] = 6,
	};
	const struct bf_result *a = *(struct bf_result *const *)left;
	const struct bf_result *b = *(struct bf_result *const *)right;
	int order = bf_result_order(a, b) ?: rank[a->kind] - rank[b->kind];

	return order ? order : strcmp(a->reason, b->reason);
}

/* Adds the first of the results for one case, with the defects of them all. */
static void add_result(struct bf_combined *combined, const struct bf_result *const *same,
		       size_t count)
{
	struct bf_result result = *same[0];
	json_t *ids = json_object();

	for (size_t i = 0; i < count; i++) {
		char id[BF_FINDING_ID_SIZE];

		for (const char *cursor = same[i]->findings; bf_next_finding_id(&cursor, id);) {
			const struct bf_merged_defect *defect = bf_combined_defect(combined, id);

			json_object_set_new(ids, defect ? defect->finding->id : id, json_true());
		}
	}
	result.findings = json_object_size(ids) ? bf_join_keys(ids, " ") : NULL;
	bf_results_add(&combined->results, &result);
	free(result.findings);
	json_decref(ids);
}

static void combine_results(struct bf_combined *combined)
{
	const struct bf_result **all;
	size_t count = 0;

	for (size_t i = 0; i < combined->run_count; i++)
		count += combined->runs[i]->results.count;
	all = bf_alloc(count, sizeof(*all));
	count = 0;
	for (size_t i = 0; i < combined->run_count; i++) {
		for (size_t at = 0; at < combined->runs[i]->results.count; at++)
			all[count++] = &combined->runs[i]->results.items[at];
	}
	qsort(all, count, sizeof(*all), compare_results);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !bf_result_order(all[first], all[end]))
			end++;
		add_result(combined, all + first, end - first);
	}
	bf_results_tally(combined->results.items, combined->results.count, NULL, combined->tally);
	free(all);
}

void bf_combine(struct bf_combined *combined, const struct bf_loaded_run **runs, size_t count)
{
	const struct bf_timeline **timelines = bf_alloc(count, sizeof(*timelines));

	*combined = (struct bf_combined){ .runs = runs, .run_count = count };
	for (size_t i = 0; i < count; i++) {
		timelines[i] = &runs[i]->timeline;
		combined->seconds = BF_MAX(combined->seconds, bf_run_number(runs[i], "seconds"));
		combined->strict |= bf_run_is_strict(runs[i]);
	}
	bf_timeline_join(&combined->timeline, timelines, count);
	free(timelines);
	combine_findings(combined);
	combine_results(combined);
	combined->problems = bf_problems_of(runs, count);
}

void bf_combine_all(struct bf_combined *combined, const struct bf_loaded_runs *runs)
{
	const struct bf_loaded_run **all = bf_alloc(runs->count, sizeof(*all));

	for (size_t i = 0; i < runs->count; i++)
		all[i] = &runs->items[i];
	bf_combine(combined, all, runs->count);
}

void bf_combined_free(struct bf_combined *combined)
{
	for (size_t i = 0; i < combined->defect_count; i++)
		json_decref(combined->defects[i].hosts);
	free(combined->defects);
	json_decref(combined->defect_of);
	json_decref(combined->problems);
	bf_results_free(&combined->results);
	free(combined->timeline.points);
	free(combined->runs);
}

bool bf_defect_fails(const struct bf_combined *combined, const struct bf_merged_defect *defect)
{
	return !defect->finding->known || combined->strict;
}

char *bf_defect_folder(const struct bf_merged_defect *defect)
{
	return bf_format("%s/findings/%s", defect->run->path, defect->finding->id);
}

char *bf_defect_text(const struct bf_merged_defect *defect)
{
	char *folder = bf_defect_folder(defect);
	struct bf_document document;

	bf_finding_print(bf_document_open(&document), defect->finding, folder);
	free(folder);
	return bf_document_text(&document);
}
