/*
 * The exporter: a trace in, one C file out. The file needs only rdma-core, makes the calls of the
 * trace up to the defect, and exits with 1 where it meets the defect, 0 if it does not, and 2 if it
 * could not get that far. A crash or hang shows as itself. DevX objects are not exported.
 */
#ifndef BF_HARNESS_EXPORT_EXPORT_H
#define BF_HARNESS_EXPORT_EXPORT_H

#include "harness/judge/judge.h"

struct bf_defect {
	const char *title;
	/* NULL for a crash or hang, whose trace ends with the CALL that did not return. */
	const struct bf_violation *violation;
	const char *profile; /* the site's overrides under which it was judged, or NULL */
	bool has_two_hosts;  /* the file is to run as a server and a client */
};

/* Reads a trace as text (harness/trace/text.h). `path` is only for messages. */
int bf_export(FILE *trace, const char *path, const struct bf_defect *defect, FILE *out,
	      struct bf_error *error);

#endif
