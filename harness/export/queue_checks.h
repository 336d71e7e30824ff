/* The tests for what differs from run to run, or is no member of a struct: addresses and pointers.
 */
#ifndef BF_HARNESS_EXPORT_QUEUE_CHECKS_H
#define BF_HARNESS_EXPORT_QUEUE_CHECKS_H

#include "harness/export/writer.h"
#include "harness/judge/judge.h"

bool export_is_queue_check(const struct bf_record *record, enum bf_field field);
/* An expression that is true if the defect shows, after the record at `index`. */
const char *export_queue_check(struct writer *w, size_t index,
			       const struct bf_violation *violation);

#endif
