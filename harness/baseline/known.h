/* The entries of a baseline that are about one device, and which of them count there. */
#ifndef BF_HARNESS_BASELINE_KNOWN_H
#define BF_HARNESS_BASELINE_KNOWN_H

#include "harness/baseline/baseline.h"

#define BF_MAX_AVOIDANCES 32

/* Calls that a program is run around, by their circumstances. */
struct bf_avoidances {
	struct bf_avoidance items[BF_MAX_AVOIDANCES];
	size_t count;
};

enum bf_entry_state {
	BF_ENTRY_UNTRIED,
	BF_ENTRY_SHOWN,	   /* by all of its reproducers, on this build and device */
	BF_ENTRY_PRESUMED, /* it cannot be tried, and its versions hold */
	BF_ENTRY_FIXED,	   /* a reproducer does not show it, though its versions hold */
	BF_ENTRY_ABSENT,
	BF_ENTRY_STATES,
};

extern const char *const bf_entry_state_names[BF_ENTRY_STATES];

struct bf_known_defect {
	const struct bf_known *entry;
	bf_trigger_set trigger; /* one bit, or 0 */
	enum bf_entry_state state;
	enum bf_blame concerns;	 /* the hosts on which it may count; one host is both */
	char provider[32];	 /* of the first of them */
	enum bf_blame lacked_by; /* the one of two hosts that does not have it, or 0 */
};

struct bf_known_defects {
	const struct bf_baseline *baseline;
	struct bf_device device;
	const char *kernel;
	struct bf_known_defect *items;
	size_t count;
	/* The calls that take the host down. */
	bf_trigger_set fatal;
	struct bf_avoidances fatal_calls;
	bf_trigger_set damaging; /* those that may end their process, or damage or exhaust it */
	bf_trigger_set shaped;	 /* the requests that "none" does not cover in format 1 */
	struct bf_triggers triggers;
};

/* The baseline must outlive them. A NULL `kernel` is the running one. */
struct bf_known_defects *bf_known_defects_new(const struct bf_baseline *baseline,
					      const struct bf_device *device, const char *kernel,
					      struct bf_error *error);
/* Takes NULL. */
void bf_known_defects_free(struct bf_known_defects *defects);

/* Settles an entry by its versions alone. */
void bf_known_presume(const struct bf_known_defects *defects, struct bf_known_defect *defect);

static inline bool bf_known_counts(const struct bf_known_defect *defect)
{
	return defect->state == BF_ENTRY_SHOWN || defect->state == BF_ENTRY_PRESUMED;
}

/* Whether the finding is blamed on no host that lacks the defect. */
static inline bool bf_known_fits_blame(const struct bf_known_defect *defect,
				       const struct bf_finding *finding)
{
	return !defect->lacked_by || (finding->blames && !(finding->blames & defect->lacked_by));
}

/* The triggers of all the entries that count. */
bf_trigger_set bf_known_triggers(const struct bf_known_defects *defects);

/* Whether the entry has the finding's exact symptom, and needs no experiment. */
bool bf_known_has_symptom(const struct bf_known_defects *defects,
			  const struct bf_known_defect *defect, const struct bf_finding *finding);

/* Whether the entry's trigger may have caused the finding, and the entry allows its symptom. */
bool bf_known_may_cause(const struct bf_known_defect *defect, const struct bf_finding *finding);

/* Whether some entry that has not been ruled out does one or the other. */
bool bf_known_may_explain(const struct bf_known_defects *defects, const struct bf_finding *finding);

/* Marks a finding if an entry that counts has its exact symptom. Returns whether one has. */
bool bf_known_mark_by_symptom(const struct bf_known_defects *defects, struct bf_finding *finding);

/* Where no experiment can be made: presumes it known if a trigger that counts may be its cause. */
void bf_known_presume_cause(const struct bf_known_defects *defects, struct bf_finding *finding);

void bf_known_defect_mark(const struct bf_known_defect *defect, struct bf_finding *finding);

/* The state of each entry that has a name and has been settled. */
json_t *bf_known_states(const struct bf_known_defects *defects);

#endif
