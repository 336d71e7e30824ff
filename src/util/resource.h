/* Finds the files that ship with badflow, in a build folder or under an installation prefix. */
#ifndef BF_UTIL_RESOURCE_H
#define BF_UTIL_RESOURCE_H

#include "src/util/util.h"

/*
 * Returns the absolute path of "scenarios", "corpus/baseline.json", "libbadflow-vnic.so" and the
 * like, for the caller to free, or NULL.
 */
char *bf_resource_path(const char *name, struct bf_error *error);

#endif
