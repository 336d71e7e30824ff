/* Corpora: folders of programs, each named by a hash of its text, so that any two can be joined. */
#ifndef BF_FUZZ_CORPUS_CORPUS_H
#define BF_FUZZ_CORPUS_CORPUS_H

#include "fuzz/mutator/mutator.h"
#include "src/util/string_list.h"

/* Beyond this a campaign keeps no more entries; `badflow distill` makes room. */
#define BF_MAX_CORPUS 100000

/* Appends the entries of a folder. A missing folder has none. */
void bf_corpus_read(struct bf_texts *texts, const char *folder);

/* Writes an entry unless it is there. Returns 1 if it is new, 0 if not, or -1. */
int bf_corpus_write(const char *folder, const char *text, struct bf_error *error);

/* Remembers which files it has dealt with. All zeros is a new one. */
struct bf_corpus_copier {
	void *seen;
};

/*
 * Copies the programs that have appeared in one folder to another, but for those younger than
 * `seconds`, and at most `most`. Returns how many were new there, or -1.
 */
int bf_corpus_copy_new(struct bf_corpus_copier *copier, const char *from, const char *to,
		       unsigned seconds, size_t most, struct bf_error *error);
void bf_corpus_copier_free(struct bf_corpus_copier *copier);

#endif
