#include "cli/report/timeline.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "cli/report/document.h"
#include "src/util/files.h"

static const char *const measure_names[BF_MEASURES] = {
	[BF_MEASURE_SECONDS] = "seconds",   [BF_MEASURE_EXECUTIONS] = "executions",
	[BF_MEASURE_CORPUS] = "corpus",	    [BF_MEASURE_FEATURES] = "features",
	[BF_MEASURE_COVERAGE] = "coverage", [BF_MEASURE_FINDINGS] = "findings",
};

static void add_point(struct bf_timeline *timeline, const struct bf_point *point)
{
	/* A run that was killed resumes from its last run.json, which may be a little earlier. */
	while (timeline->count && timeline->points[timeline->count - 1].value[BF_MEASURE_SECONDS] >=
					  point->value[BF_MEASURE_SECONDS])
		timeline->count--;
	timeline->points = bf_reserve(timeline->points, &timeline->capacity, timeline->count + 1,
				      sizeof(*point));
	timeline->points[timeline->count++] = *point;
}

int bf_timeline_load(struct bf_timeline *timeline, const char *run, struct bf_error *error)
{
	const char *path = BF_PATH("%s/timeline.jsonl", run);
	FILE *in = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	if (!in)
		return errno == ENOENT ? 0 : bf_file_fail(error, "read", path);
	while (getline(&line, &size, in) > 0) {
		json_t *sample = json_loads(line, 0, NULL);
		struct bf_point point;

		for (size_t i = 0; i < BF_MEASURES; i++)
			point.value[i] = fmax(
				0, json_number_value(json_object_get(sample, measure_names[i])));
		if (json_is_object(sample))
			add_point(timeline, &point);
		json_decref(sample);
	}
	free(line);
	fclose(in);
	return 0;
}

int bf_timeline_save(const struct bf_timeline *timeline, const char *run, struct bf_error *error)
{
	struct bf_document document;
	FILE *out = bf_document_open(&document);

	for (size_t i = 0; i < timeline->count; i++) {
		for (size_t measure = 0; measure < BF_MEASURES; measure++)
			fprintf(out, "%c\"%s\":%.*f", measure ? ',' : '{', measure_names[measure],
				measure == BF_MEASURE_SECONDS, timeline->points[i].value[measure]);
		fputs("}\n", out);
	}
	return bf_document_save(&document, BF_PATH("%s/timeline.jsonl", run), error);
}

/* Adds a run's state at the point's time. `next` is its first sample after the previous point. */
static void add_part(struct bf_point *point, const struct bf_timeline *part, size_t *next)
{
	static const struct bf_point origin;
	double now = point->value[BF_MEASURE_SECONDS];
	const double *before;

	while (*next < part->count && part->points[*next].value[BF_MEASURE_SECONDS] <= now)
		++*next;
	before = *next ? part->points[*next - 1].value : origin.value;
	point->value[BF_MEASURE_EXECUTIONS] += before[BF_MEASURE_EXECUTIONS];
	if (*next < part->count) {
		const double *after = part->points[*next].value;
		double share = (now - before[BF_MEASURE_SECONDS]) /
			       (after[BF_MEASURE_SECONDS] - before[BF_MEASURE_SECONDS]);

		point->value[BF_MEASURE_EXECUTIONS] +=
			share * (after[BF_MEASURE_EXECUTIONS] - before[BF_MEASURE_EXECUTIONS]);
	}
	for (size_t i = 0; i < BF_MEASURES; i++)
		if (i != BF_MEASURE_SECONDS && i != BF_MEASURE_EXECUTIONS)
			point->value[i] = fmax(point->value[i], before[i]);
}

static double length_of(const struct bf_timeline *timeline)
{
	return timeline->count ? timeline->points[timeline->count - 1].value[BF_MEASURE_SECONDS]
			       : 0;
}

void bf_timeline_join(struct bf_timeline *joined, const struct bf_timeline *const *parts,
		      size_t count)
{
	const struct bf_timeline *longest = parts[0];
	size_t *next = bf_alloc(count, sizeof(*next));

	for (size_t i = 1; i < count; i++)
		if (length_of(parts[i]) > length_of(longest))
			longest = parts[i];
	for (size_t at = 0; at < longest->count; at++) {
		struct bf_point point = { 0 };

		point.value[BF_MEASURE_SECONDS] = longest->points[at].value[BF_MEASURE_SECONDS];
		for (size_t i = 0; i < count; i++)
			add_part(&point, parts[i], &next[i]);
		add_point(joined, &point);
	}
	free(next);
}
