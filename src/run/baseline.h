/* Known findings, as data. docs/baselines.md describes the file. */
#ifndef BF_RUN_BASELINE_H
#define BF_RUN_BASELINE_H

#include "run/finding.h"
#include "run/settings.h"

#define BF_BASELINE_FORMAT 1

/* The parts of a key, in the order of struct bf_key. */
enum bf_key_part {
	BF_KEY_PROVIDER,
	BF_KEY_OPERATION,
	BF_KEY_CHECK,
	BF_KEY_FAULT,
	BF_KEY_EXPECTED,
	BF_KEY_OBSERVED,
	BF_KEY_PARTS,
};

/* "provider", "operation" and so on. */
const char *bf_key_part_name(enum bf_key_part part);
const char *bf_key_part(const struct bf_key *key, enum bf_key_part part);

struct bf_known {
	struct bf_strings key[BF_KEY_PARTS];	 /* the alternatives for each part */
	const char *kernel, *library, *firmware; /* version ranges; NULL is any */
	const char *device;			 /* a shell pattern; NULL is any */
	const char *kind;			 /* "defect" or "deviation" */
	const char *reason;
	const char *avoid;	 /* "OPERATION CIRCUMSTANCE,...", or NULL */
	char *reproducer;	 /* the path of a program, or NULL */
	struct bf_strings cases; /* shell patterns of the cases that fail by it */
};

/* All zeros is the empty baseline. */
struct bf_baseline {
	char *path;
	struct bf_known *entries;
	size_t count;
	json_t *document; /* owns the strings */
};

/* `choice` is a file, "none", or NULL for the shipped one. Errors read "PATH:LINE:COLUMN: cause".
 */
int bf_baseline_load(struct bf_baseline *baseline, const char *choice, struct bf_error *error);
int bf_baseline_parse(struct bf_baseline *baseline, const char *text, size_t length,
		      const char *path, struct bf_error *error);
void bf_baseline_free(struct bf_baseline *baseline);

/* Whether an entry is about this device and these versions. A NULL `kernel` is the running one. */
bool bf_known_applies(const struct bf_known *known, const struct bf_device *device,
		      const char *kernel);

/*
 * Returns the entry that knows the finding, or NULL. If there is one, the finding is marked as
 * known, and a crash takes the entry's circumstances and so its id.
 */
const struct bf_known *bf_baseline_mark(const struct bf_baseline *baseline,
					const struct bf_device *device, const char *kernel,
					struct bf_finding *finding);

/* False if the text of an entry's `avoid` names no operation and circumstances. */
bool bf_parse_avoidance(const char *text, struct bf_avoidance *avoidance);

/* The entry by which a case would take this host down, or NULL. */
const struct bf_known *bf_baseline_forbids(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *name);

/* The entry by which a case should fail on this device, or NULL. `path` is the case's file. */
const struct bf_known *bf_baseline_expects(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *kernel,
					   const char *name, const char *path);

#endif
