/* The helpers of a reproducer: its macros, shared variables and small functions. */
#ifndef BF_HARNESS_EXPORT_HELPERS_H
#define BF_HARNESS_EXPORT_HELPERS_H

#include <stdbool.h>
#include <stdio.h>

/* Writes those that the text uses, and those that they use in turn. */
void export_helpers(FILE *out, const char *body, bool has_threads, bool has_two_hosts);

#endif
