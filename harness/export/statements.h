/* Statements of C from templates, in which `$field` stands for that field of a record. */
#ifndef BF_HARNESS_EXPORT_STATEMENTS_H
#define BF_HARNESS_EXPORT_STATEMENTS_H

#include "harness/export/values.h"

const char *export_expand(struct writer *w, const struct bf_record *record, const char *template);

/* Expands a line and writes it. */
void export_template(struct writer *w, const struct bf_record *record, const char *template);

/* A call that returns 0 or an errno. If it succeeded in the trace, the reproducer needs it to. */
void export_attempt(struct writer *w, const struct bf_record *reply, const char *expression);

/*
 * The same for the template of a call that creates an object. Returns whether the reproducer goes
 * on with that object.
 */
bool export_creation(struct writer *w, const struct bf_record *call, const struct bf_record *reply,
		     const char *template);

export_handler export_choose;

/* Ends the failures that have been chosen and not injected yet. */
void export_stop_injecting(struct writer *w);

#endif
