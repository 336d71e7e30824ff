/* Known defects, as data. docs/baselines.md describes the file. */
#ifndef BF_HARNESS_BASELINE_BASELINE_H
#define BF_HARNESS_BASELINE_BASELINE_H

#include "harness/results/finding.h"
#include "src/util/string_list.h"

#define BF_BASELINE_FORMAT 2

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
	unsigned format;
	const char *name; /* NULL in format 1, but for an entry that stands for a word */
	/* The alternatives for each part. With a trigger, a part that has none fits everything. */
	struct bf_strings key[BF_KEY_PARTS];
	struct bf_strings trigger;		 /* patterns, of which any will do */
	const char *repair;			 /* NULL leaves the call out */
	const char *kernel, *library, *firmware; /* version ranges; NULL is any */
	const char *fixed_in;			 /* the rdma-core in which its return is new */
	const char *device;			 /* a shell pattern; NULL is any */
	const char *kind;			 /* "defect" or "deviation" */
	const char *reason;
	bool takes_host_down;
	const char *avoid; /* in format 1, the calls that do: "OPERATION CIRCUMSTANCE,..." */
	bool needs_sanitizer;
	struct bf_strings reproducers; /* paths, relative to the baseline's file */
	struct bf_strings programs;    /* the texts of further reproducers */
	struct bf_strings cases;       /* shell patterns of the cases that fail by it */
	json_t *source;		       /* as it stands in the file; NULL if it stands for a word */
};

/* All zeros is the empty baseline. */
struct bf_baseline {
	char *path;
	struct bf_known *entries;
	size_t count, capacity;
	json_t *document; /* owns the strings */
};

/* `option` is a file, "none", or NULL for the shipped one. Errors start "PATH:LINE:COLUMN:". */
int bf_baseline_load(struct bf_baseline *baseline, const char *option, struct bf_error *error);
int bf_baseline_parse(struct bf_baseline *baseline, const char *text, size_t length,
		      const char *path, struct bf_error *error);
void bf_baseline_free(struct bf_baseline *baseline);

/* Appends an empty entry. Earlier pointers to entries go stale. */
struct bf_known *bf_baseline_add(struct bf_baseline *baseline);

/* The path of one of an entry's reproducers, for the caller to free. */
char *bf_reproducer_path(const struct bf_baseline *baseline, const char *reproducer);

/* Whether an entry may count on this device, if its reproducers show it. */
bool bf_known_concerns(const struct bf_known *known, const struct bf_device *device);

/* The same, and its versions hold. A NULL `kernel` is the running one. */
bool bf_known_applies(const struct bf_known *known, const struct bf_device *device,
		      const char *kernel);

/* Whether a `*` may stand in this text of the entry. */
bool bf_known_takes_wildcard(const struct bf_known *known, enum bf_key_part part, const char *text);

/* Whether the entry allows this symptom. A crash that fits takes the entry's circumstances. */
bool bf_known_fits(const struct bf_known *known, struct bf_key *key);

/* Makes the finding one of this entry, and gives it its id. */
void bf_known_mark(const struct bf_known *known, bool is_presumed, struct bf_finding *finding);

/*
 * For what cannot be tried again, such as a dead host: marks the finding if an entry has its exact
 * symptom and holds for these versions. Returns that entry, or NULL.
 */
const struct bf_known *bf_baseline_presume(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *kernel,
					   struct bf_finding *finding);

/* Whether a finding is of this entry only by experiment. */
static inline bool bf_known_needs_experiment(const struct bf_known *known)
{
	return known->trigger.count && !known->takes_host_down;
}

/* False if the text of an entry's `avoid` names no operation and circumstances. */
bool bf_parse_avoidance(const char *text, struct bf_avoidance *avoidance);

/* Those of the hosts to which it applies. One host counts as both. */
enum bf_blame bf_known_hosts(const struct bf_known *known, const struct bf_device *device,
			     const char *kernel);

/* The entry by which a case would take either host down, or NULL. */
const struct bf_known *bf_baseline_forbids(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *name);

/* The entry by which a case should fail on this device, or NULL. `path` is the case's file. */
const struct bf_known *bf_baseline_expects(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *kernel,
					   const char *name, const char *path);

#endif
