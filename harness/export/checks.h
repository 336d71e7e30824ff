/* Ends a reproducer with the test for its defect: whether it sees what the trace saw. */
#ifndef BF_HARNESS_EXPORT_CHECKS_H
#define BF_HARNESS_EXPORT_CHECKS_H

#include "harness/export/writer.h"
#include "harness/judge/judge.h"

/* Whether an application can see the violation, which the record brought out. */
bool export_can_check(const struct bf_record *record, const struct bf_violation *violation);

/* Writes the test for a violation that record `index` brought out. */
void export_check(struct writer *w, size_t index, const struct bf_violation *violation);

/* With nothing sharper to go by, the defect is that all completes as it did in the trace. */
void export_check_history(struct writer *w, size_t count);

#endif
