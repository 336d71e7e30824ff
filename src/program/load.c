/* Finds and reads program files. */
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "src/program/scenario.h"
#include "src/util/files.h"
#include "src/util/string_list.h"

static int unreadable(struct bf_error *error, const char *path, int cause)
{
	return bf_fail(error, BF_EXIT_USAGE, "%s: %s", path, strerror(cause));
}

static int load_file(struct bf_cases *cases, const char *path, struct bf_error *error)
{
	size_t length;
	/* One byte more than the limit, so that the parser sees a file that is too long. */
	char *text = bf_file_read_start(path, BF_MAX_FILE_BYTES + 1, &length, error);
	int result = text ? bf_cases_parse(cases, text, length, path, error) : -1;

	free(text);
	return result;
}

static bool is_program_name(const FTSENT *entry)
{
	const char *suffix = strrchr(entry->fts_name, '.');

	return suffix && bf_word_is(".bf", suffix, strlen(suffix));
}

static int visit(FTS *walk, FTSENT *entry, struct bf_texts *found, struct bf_error *error)
{
	bool was_named = entry->fts_level == FTS_ROOTLEVEL;

	/* Hidden files are editors' locks and files that are still being written. */
	if (!was_named && entry->fts_name[0] == '.')
		return fts_set(walk, entry, FTS_SKIP);
	switch (entry->fts_info) {
	case FTS_D:
	case FTS_DC:
	case FTS_DP:
		return 0;
	case FTS_DNR:
	case FTS_ERR:
		return unreadable(error, entry->fts_path, entry->fts_errno);
	default:
		break;
	}
	if (!was_named && (!is_program_name(entry) || entry->fts_info == FTS_DEFAULT))
		return 0;
	bf_texts_add(found, bf_strdup(entry->fts_path));
	return 0;
}

static int find_programs(const char *path, struct bf_texts *found, struct bf_error *error)
{
	char *roots[] = { (char *)path, NULL };
	FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
	FTSENT *entry;
	int result = 0;

	if (!walk)
		return unreadable(error, path, errno);
	while (!result && (entry = fts_read(walk)))
		result = visit(walk, entry, found, error);
	fts_close(walk);
	return result;
}

int bf_cases_load(struct bf_cases *cases, const char *path, struct bf_error *error)
{
	struct bf_texts found = { 0 };
	size_t earlier = cases->count;
	int result = find_programs(path, &found, error);

	bf_texts_sort(&found);
	for (size_t i = 0; i < found.count && !result; i++)
		result = load_file(cases, found.items[i], error);
	bf_texts_free(&found);
	if (result)
		bf_cases_truncate(cases, earlier);
	return result;
}
