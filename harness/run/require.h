/* The file of --require: cases that must not skip. A line is PATTERN, or PATTERN DEVICE-PATTERN. */
#ifndef BF_HARNESS_RUN_REQUIRE_H
#define BF_HARNESS_RUN_REQUIRE_H

#include "src/program/scenario.h"
#include "src/util/string_list.h"

/* All zeros requires nothing. */
struct bf_required {
	char *text;
	struct bf_strings names, devices; /* of each line */
};

/* A line that matches none of the cases is an error, since it would protect nothing. */
int bf_required_load(struct bf_required *required, const char *path, const struct bf_cases *cases,
		     struct bf_error *error);
/* The first device pattern that matches none of these, or NULL. It may be for another host. */
const char *bf_required_stray_device(const struct bf_required *required,
				     const struct bf_strings *devices);
bool bf_required_has(const struct bf_required *required, const char *name, const char *device);
void bf_required_free(struct bf_required *required);

#endif
