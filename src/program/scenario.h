/*
 * Program files. A file with `vary` lines has many cases: each combination of its axes is a
 * case with a stable name, such as "protection/wrong_pd/api=wr,op=send". Any other file is one
 * case.
 */
#ifndef BF_PROGRAM_SCENARIO_H
#define BF_PROGRAM_SCENARIO_H

#include "src/program/program.h"

struct bf_case {
	char *name;
	char *family; /* the folder that holds the file */
	char *path;
	char *contract; /* the file's first comment, or "" */
	char **mirrors; /* names of upstream tests */
	size_t mirror_count;
	struct bf_program program; /* its lines are those of the file */
};

/* All zeros is the empty list. */
struct bf_cases {
	struct bf_case *cases;
	size_t count, capacity;
};

/*
 * Appends the cases of a file, or of every *.bf file under a folder in byte order of their paths.
 * A case's name starts with the file's folder and its name without ".bf". On failure the list is as
 * it was.
 */
int bf_cases_load(struct bf_cases *cases, const char *path, struct bf_error *error);

/* The same for a file's text. */
int bf_cases_parse(struct bf_cases *cases, const char *text, size_t length, const char *path,
		   struct bf_error *error);

/* Frees all but the first `count`. */
void bf_cases_truncate(struct bf_cases *cases, size_t count);
void bf_cases_free(struct bf_cases *cases);

#endif
