#include "fuzz/corpus/corpus.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

#include "src/util/files.h"

/* The canonical text, or NULL: an engine that is killed can leave half a file. */
static char *read_entry(const char *path)
{
	struct bf_program program = { 0 };
	struct bf_error ignored;
	size_t length;
	char *text, *canonical = NULL;

	if (bf_check_plain(path, &ignored))
		return NULL;
	text = bf_file_read(path, BF_MAX_INPUT_BYTES, &length, &ignored);
	if (text && !bf_program_parse(&program, text, length, path, &ignored) &&
	    program.statement_count)
		canonical = bf_program_text(&program, NULL);
	bf_program_free(&program);
	free(text);
	return canonical;
}

void bf_corpus_read(struct bf_texts *texts, const char *folder)
{
	char **names = bf_list_folder(folder);

	for (char **name = names; *name; name++) {
		char *text = read_entry(BF_PATH("%s/%s", folder, *name));

		if (text)
			bf_texts_add(texts, text);
	}
	bf_free_names(names);
}

int bf_corpus_write(const char *folder, const char *text, struct bf_error *error)
{
	size_t length = strlen(text);
	const char *path =
		BF_PATH("%s/%016" PRIx64 ".bf", folder, (uint64_t)XXH3_64bits(text, length));

	if (bf_file_exists(path))
		return 0;
	return bf_file_write_unsynced(path, text, length, error) ?: 1;
}

static int compare_hashes(const void *left, const void *right)
{
	return (left > right) - (left < right);
}

int bf_corpus_copy_new(struct bf_corpus_copier *copier, const char *from, const char *to,
		       unsigned seconds, size_t most, struct bf_error *error)
{
	char **names = bf_list_folder(from);
	uint64_t route = XXH3_64bits_withSeed(from, strlen(from), XXH3_64bits(to, strlen(to)));
	int count = 0, written = 0;

	for (char **name = names; *name && written >= 0 && (size_t)count < most; name++) {
		void *hash = (void *)(uintptr_t)XXH3_64bits_withSeed(*name, strlen(*name), route);
		struct stat status;
		const char *path;
		char *text;

		if (tfind(hash, &copier->seen, compare_hashes))
			continue;
		path = BF_PATH("%s/%s", from, *name);
		if (stat(path, &status) || (seconds && status.st_mtime + seconds > time(NULL)))
			continue;
		tsearch(hash, &copier->seen, compare_hashes);
		text = read_entry(path);
		written = text ? bf_corpus_write(to, text, error) : 0;
		count += written > 0;
		free(text);
	}
	bf_free_names(names);
	return written < 0 ? -1 : count;
}

static void keep_hash(BF_UNUSED void *hash)
{
}

void bf_corpus_copier_free(struct bf_corpus_copier *copier)
{
	tdestroy(copier->seen, keep_hash);
	copier->seen = NULL;
}
