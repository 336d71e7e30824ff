/*
 * The tracker passes the records of a program on to the judge, notes which triggers they meet, and
 * says of each violation which triggers had touched its objects.
 */
#ifndef BF_HARNESS_TRIGGER_TRACKER_H
#define BF_HARNESS_TRIGGER_TRACKER_H

#include "harness/trigger/trigger.h"

#define BF_MAX_OBSERVATIONS 32

/* The triggers that may explain a violation: those that had been met when it was seen. */
struct bf_candidates {
	bf_trigger_set met;	/* by any call so far */
	bf_trigger_set touched; /* by a call on its objects */
	bf_trigger_set direct;	/* by its own request, or that one's counterpart */
};

struct bf_observation {
	struct bf_violation violation;
	struct bf_candidates candidates;
	bool is_duplicate; /* a failed `expect` line that says again what the judge has said */
};

/* Up to date after each record, so in shared memory it outlives a crash. */
struct bf_observations {
	bf_trigger_set met;
	size_t count;
	struct bf_observation items[BF_MAX_OBSERVATIONS];
};

/* What a call meets, with its requests if it is a batch. */
struct bf_matches {
	bf_trigger_set triggers;
	uint64_t circumstances;
	const bf_trigger_set *of_part; /* each request, or else the call */
	size_t part_count;
};

struct bf_tracker;

/* The device and the profile must outlive it. */
struct bf_tracker *bf_tracker_new(const struct bf_device *device, const struct bf_profile *profile);
void bf_tracker_free(struct bf_tracker *tracker);
struct bf_judge *bf_tracker_judge(const struct bf_tracker *tracker);

/* Starts a program. `triggers` may be NULL. Finding circumstances takes time, so it is a choice. */
void bf_tracker_start(struct bf_tracker *tracker, const struct bf_triggers *triggers,
		      bool wants_circumstances, struct bf_observations *observations);

/*
 * For a call that is about to be made, after its REQUESTs. The triggers count as met, whether the
 * CALL follows or a SKIP. It lasts until the next record.
 */
const struct bf_matches *bf_tracker_announce(struct bf_tracker *tracker,
					     const struct bf_record *call);

/* For a call that a repair has changed, so that it no longer meets them. */
void bf_tracker_touch(struct bf_tracker *tracker, const struct bf_record *call,
		      bf_trigger_set triggers);
/* For an object that has lost a statement to their repairs. */
void bf_tracker_touch_object(struct bf_tracker *tracker, uint32_t id, bf_trigger_set triggers);

/* A CALL that has not been announced meets no trigger. */
void bf_tracker_record(struct bf_tracker *tracker, const struct bf_record *record);

void bf_tracker_fail_expectation(struct bf_tracker *tracker, const struct bf_violation *violation);

#endif
