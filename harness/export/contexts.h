/* The C of the contexts that a program opens. `context` is always the program's. */
#ifndef BF_HARNESS_EXPORT_CONTEXTS_H
#define BF_HARNESS_EXPORT_CONTEXTS_H

#include "harness/export/writer.h"

export_handler export_open_context;
/* Once one has been closed. */
void export_follow_context(struct writer *w);

#endif
