/* The C of queries. They write to `filled`, which starts as junk. */
#ifndef BF_HARNESS_EXPORT_QUERIES_H
#define BF_HARNESS_EXPORT_QUERIES_H

#include "harness/export/writer.h"

export_handler export_query;

/* Whether the field is a member of an answer, or says what happened to its buffer. */
bool export_is_of_answer(enum bf_field field);
/* The condition that it is again as the RETURN has it. */
const char *export_test_answer(struct writer *w, const struct bf_record *reply,
			       enum bf_field field);

#endif
