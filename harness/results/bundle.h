/* A bundle is a run folder in a .tar.gz, without host names, network addresses or home folders. */
#ifndef BF_HARNESS_RESULTS_BUNDLE_H
#define BF_HARNESS_RESULTS_BUNDLE_H

#include <jansson.h>

#include "src/util/util.h"

/* What a run.json calls its second hosts, with commas between, for the caller to free. */
char *bf_run_peer_names(const json_t *facts);

int bf_bundle_pack(const char *run, const char *path, struct bf_error *error);

/* Returns a new temporary run folder, for the caller to remove and free, or NULL. */
char *bf_bundle_unpack(const char *path, struct bf_error *error);

#endif
