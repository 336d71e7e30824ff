/* Parsing the values of arguments. These return 0, or -1 with the source's error filled in. */
#ifndef BF_PROGRAM_VALUE_H
#define BF_PROGRAM_VALUE_H

#include "src/program/program.h"
#include "src/program/source.h"

/* What follows the `=` of an argument whose field is set. */
int bf_parse_argument_value(struct bf_line *line, const struct bf_program *program,
			    struct bf_argument *argument);

/* 64, 0x40, 4k or 2^16. */
int bf_parse_number(struct bf_line *line, uint64_t *value);

/* One of the words. `what` names them in an error. */
int bf_parse_word(struct bf_line *line, const struct bf_word *words, const char *what,
		  uint64_t *value);

/* The width of the length of a span, or of any other field's number. */
unsigned bf_value_bits(enum bf_field field);

#endif
