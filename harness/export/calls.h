/* Writes any call of a trace as C: from its declaration, unless it needs code of its own. */
#ifndef BF_HARNESS_EXPORT_CALLS_H
#define BF_HARNESS_EXPORT_CALLS_H

#include "harness/export/writer.h"

export_handler export_call;

/* Polls every live CQ until it is empty. */
void export_drain_all(struct writer *w);

#endif
