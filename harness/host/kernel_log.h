/*
 * Sorts kernel messages by pattern, never by level: drivers log the errors that a bad flow is meant
 * to cause as loudly as their own defects.
 */
#ifndef BF_HARNESS_HOST_KERNEL_LOG_H
#define BF_HARNESS_HOST_KERNEL_LOG_H

#include "harness/host/host.h"

/*
 * Appends the reports and the evidence in a text of whole lines, which may start with the
 * console's timestamps. `devices` is NULL-terminated: a line that has one of these names is
 * evidence, and a driver's cry for help counts only if it has one, unless the list is empty.
 */
void bf_kernel_log_sort(const char *text, const char *const *devices,
			struct bf_host_events *events);

/* Opens /dev/kmsg at its end, or returns -1. */
int bf_kernel_log_open(struct bf_error *error);

/* The messages since the last call, as lines for the caller to free, or NULL. */
char *bf_kernel_log_read(int log);

#endif
