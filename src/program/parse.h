/* The parser of one case, fed a line at a time so that a scenario can rewrite the lines first. */
#ifndef BF_PROGRAM_PARSE_H
#define BF_PROGRAM_PARSE_H

#include "src/program/check.h"
#include "src/program/source.h"

struct bf_parser {
	struct bf_program *program;
	struct bf_source *source;
	struct bf_checker checker;
	size_t block_origins[BF_MAX_DEPTH]; /* where each open block starts in the source */
};

void bf_parser_start(struct bf_parser *parser, struct bf_program *program,
		     struct bf_source *source);

/* These return 0, or -1 with the source's error filled in. The caller frees the program. */
int bf_parser_line(struct bf_parser *parser, struct bf_line *line);
int bf_parser_finish(struct bf_parser *parser);

#endif
