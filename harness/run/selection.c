#include "harness/run/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/resource.h"
#include "src/util/suggest.h"
#include "src/util/terminal.h"

/* A pattern with no wildcard may match any part of the name. */
static bool name_matches(const char *pattern, const char *name)
{
	char *valid = bf_valid_text(pattern);
	bool matches = strpbrk(valid, "*?[") ? !fnmatch(valid, name, 0) : !!strstr(name, valid);

	free(valid);
	return matches;
}

static bool is_finding(const char *path)
{
	return bf_file_exists(BF_PATH("%s/finding.json", path));
}

static int load_finding(struct bf_cases *cases, const char *program, struct bf_error *error)
{
	return bf_check_plain(program, error) ?: bf_cases_load(cases, program, error);
}

/* A finding may have no program, as when a device died before anything ran. */
static int load_findings(struct bf_cases *cases, const char *folder, struct bf_error *error)
{
	char **names = bf_list_folder(folder);
	int status = 0;

	for (size_t i = 0; names[i] && !status; i++) {
		const char *program = BF_PATH("%s/%s/program.bf", folder, names[i]);

		if (bf_file_exists(program))
			status = load_finding(cases, program, error);
	}
	bf_free_names(names);
	return status;
}

static bool holds_only_findings(const char *path)
{
	char **names = bf_list_folder(path);
	size_t count = 0;
	bool only;

	while (names[count] && is_finding(BF_PATH("%s/%s", path, names[count])))
		count++;
	only = count && !names[count];
	bf_free_names(names);
	return only;
}

/* The suspects of a finding and the corpus of a run are left out unless they are named. */
static int load_path(struct bf_cases *cases, const char *path, struct bf_error *error)
{
	int folder_length = basename(path) - path;

	if (!strcmp(basename(path), "finding.json"))
		return load_finding(cases, BF_PATH("%.*sprogram.bf", folder_length, path), error);
	if (is_finding(path))
		return load_finding(cases, BF_PATH("%s/program.bf", path), error);
	if (bf_file_exists(BF_PATH("%s/run.json", path)))
		return load_findings(cases, BF_PATH("%s/findings", path), error);
	if (holds_only_findings(path))
		return load_findings(cases, path, error);
	return bf_cases_load(cases, path, error);
}

static int compare_cases(const void *left, const void *right)
{
	const struct bf_case *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->path, b->path);
}

static bool is_same_file(const char *left, const char *right)
{
	struct stat a, b;

	return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void keep(struct bf_cases *cases, size_t index, size_t *kept)
{
	struct bf_case displaced = cases->cases[*kept];

	cases->cases[(*kept)++] = cases->cases[index];
	cases->cases[index] = displaced;
}

static void make_names_unique(struct bf_cases *cases)
{
	size_t kept = 0;

	/* A case has the name that results.jsonl can hold, so that its result is found again. */
	for (size_t i = 0; i < cases->count; i++) {
		char *name = cases->cases[i].name;

		cases->cases[i].name = bf_valid_text(name);
		free(name);
	}
	qsort(cases->cases, cases->count, sizeof(*cases->cases), compare_cases);
	for (size_t i = 0, first = 0; i < cases->count; i++) {
		struct bf_case *next = &cases->cases[i];

		if (!kept || strcmp(next->name, cases->cases[first].name) != 0) {
			first = kept;
		} else if (is_same_file(next->path, cases->cases[kept - 1].path)) {
			continue;
		} else {
			free(next->name);
			next->name =
				bf_format("%s~%zu", cases->cases[first].name, kept - first + 1);
		}
		keep(cases, i, &kept);
	}
	bf_cases_truncate(cases, kept);
	qsort(cases->cases, cases->count, sizeof(*cases->cases), compare_cases);
}

int bf_selection_load(const struct bf_selection *selection, struct bf_cases *cases,
		      struct bf_error *error)
{
	int status = 0;

	if (!selection->paths.count) {
		char *shipped = bf_resource_path("scenarios", error);

		status = shipped ? bf_cases_load(cases, shipped, error) : -1;
		free(shipped);
	}
	for (size_t i = 0; i < selection->paths.count && !status; i++) {
		size_t before = cases->count;

		status = load_path(cases, selection->paths.items[i], error);
		if (!status && cases->count == before && selection->paths.count > 1)
			bf_say(stderr, BF_YELLOW, "%s holds no program or finding.",
			       selection->paths.items[i]);
	}
	if (status)
		return -1;
	if (!cases->count)
		return bf_fail(error, BF_EXIT_USAGE, "%s holds no program or finding",
			       selection->paths.count ? selection->paths.items[0] : "scenarios");
	make_names_unique(cases);
	return 0;
}

static int check_pattern(const char *pattern, const struct bf_cases *cases, struct bf_error *error)
{
	struct bf_suggestion family = { .text = pattern, .length = strcspn(pattern, "/*") };

	for (size_t i = 0; i < cases->count; i++)
		if (name_matches(pattern, cases->cases[i].name))
			return 0;
	for (size_t i = 0; i < cases->count; i++)
		bf_suggest(&family, cases->cases[i].family);
	if (family.best && family.distance)
		return bf_fail(error, BF_EXIT_USAGE, "no case matches '%s'; did you mean '%s%s'?",
			       pattern, family.best, pattern + family.length);
	return bf_fail(error, BF_EXIT_USAGE, "no case matches '%s'; `badflow list` shows the names",
		       pattern);
}

static bool is_wanted(const struct bf_strings *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (name_matches(patterns->items[i], name))
			return true;
	return !patterns->count;
}

int bf_selection_narrow(const struct bf_selection *selection, struct bf_cases *cases,
			struct bf_error *error)
{
	const struct bf_shard *shard = &selection->shard;
	size_t matched = 0, kept = 0;

	for (size_t i = 0; i < selection->patterns.count; i++)
		if (check_pattern(selection->patterns.items[i], cases, error))
			return -1;
	for (size_t i = 0; i < cases->count; i++)
		if (is_wanted(&selection->patterns, cases->cases[i].name) &&
		    (!shard->count || matched++ % shard->count == shard->index - 1))
			keep(cases, i, &kept);
	bf_cases_truncate(cases, kept);
	return 0;
}

char *bf_selection_text(const struct bf_selection *selection)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	for (size_t i = 0; i < selection->patterns.count; i++) {
		fputs(ftell(out) ? " -k " : "-k ", out);
		bf_print_quoted(out, selection->patterns.items[i]);
	}
	if (selection->shard.count)
		fprintf(out, "%s--shard %u/%u", ftell(out) ? " " : "", selection->shard.index,
			selection->shard.count);
	for (size_t i = 0; i < selection->paths.count; i++) {
		fputs(ftell(out) ? " " : "", out);
		bf_print_quoted(out, selection->paths.items[i]);
	}
	bf_text_close(out);
	return text;
}
