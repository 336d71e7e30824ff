#include "harness/trigger/tracker.h"

#include <stdlib.h>
#include <string.h>

#include "harness/trigger/circumstances.h"
#include "harness/trigger/match.h"

struct met_request {
	bf_trigger_set triggers;
	uint64_t wr_id;
};

struct bf_tracker {
	struct bf_match_scope scope;
	struct bf_objects *objects;
	const struct bf_triggers *triggers;
	bool wants_circumstances;
	struct bf_observations *observations;
	unsigned reports; /* of the judge, that are among the observations */
	struct bf_matches matches;
	bf_trigger_set *parts;
	struct met_request *requests;
	size_t part_capacity, request_count, request_capacity;
};

struct bf_tracker *bf_tracker_new(const struct bf_device *device, const struct bf_profile *profile)
{
	struct bf_tracker *tracker = bf_alloc(1, sizeof(*tracker));
	struct bf_judge *judge = bf_judge_new(device, profile);

	tracker->objects = bf_objects_new(judge);
	tracker->scope = (struct bf_match_scope){ device, judge, tracker->objects };
	return tracker;
}

void bf_tracker_free(struct bf_tracker *tracker)
{
	if (!tracker)
		return;
	bf_judge_free(tracker->scope.judge);
	bf_objects_free(tracker->objects);
	free(tracker->parts);
	free(tracker->requests);
	free(tracker);
}

struct bf_judge *bf_tracker_judge(const struct bf_tracker *tracker)
{
	return tracker->scope.judge;
}

void bf_tracker_start(struct bf_tracker *tracker, const struct bf_triggers *triggers,
		      bool wants_circumstances, struct bf_observations *observations)
{
	bf_judge_reset(tracker->scope.judge);
	bf_objects_reset(tracker->objects);
	tracker->triggers = triggers && triggers->count ? triggers : NULL;
	tracker->wants_circumstances = wants_circumstances;
	tracker->observations = observations;
	tracker->matches = (struct bf_matches){ 0 };
	tracker->reports = 0;
	tracker->request_count = 0;
	observations->met = 0;
	observations->count = 0;
}

static bf_trigger_set match(struct bf_tracker *tracker, const struct bf_record *record)
{
	bf_trigger_set met = tracker->triggers
				     ? bf_triggers_match(tracker->triggers, &tracker->scope, record)
				     : 0;

	tracker->matches.triggers |= met;
	if (tracker->wants_circumstances)
		tracker->matches.circumstances |=
			bf_triggers_match(bf_circumstances(), &tracker->scope, record);
	return met;
}

static void add_part(struct bf_tracker *tracker, bf_trigger_set met)
{
	struct bf_matches *matches = &tracker->matches;

	tracker->parts = bf_reserve(tracker->parts, &tracker->part_capacity,
				    matches->part_count + 1, sizeof(*tracker->parts));
	tracker->parts[matches->part_count++] = met;
	matches->of_part = tracker->parts;
}

static void take_request(struct bf_tracker *tracker, const struct bf_record *request)
{
	bf_trigger_set met = match(tracker, request);

	add_part(tracker, met);
	if (!met)
		return;
	tracker->requests = bf_reserve(tracker->requests, &tracker->request_capacity,
				       tracker->request_count + 1, sizeof(*tracker->requests));
	tracker->requests[tracker->request_count++] =
		(struct met_request){ met, bf_get(request, BF_F_WR_ID) };
}

void bf_tracker_touch_object(struct bf_tracker *tracker, uint32_t id, bf_trigger_set triggers)
{
	if (triggers)
		bf_objects_touch(tracker->objects, id, triggers);
}

void bf_tracker_touch(struct bf_tracker *tracker, const struct bf_record *call,
		      bf_trigger_set triggers)
{
	bf_tracker_touch_object(tracker, bf_get(call, BF_F_TARGET) ?: bf_get(call, BF_F_ID),
				triggers);
}

const struct bf_matches *bf_tracker_announce(struct bf_tracker *tracker,
					     const struct bf_record *call)
{
	struct bf_matches *matches = &tracker->matches;
	bf_trigger_set met;

	if (call->op != BF_OP_BATCH)
		*matches = (struct bf_matches){ 0 };
	met = match(tracker, call);
	if (!matches->part_count)
		add_part(tracker, 0);
	tracker->parts[0] |= met;
	bf_tracker_touch(tracker, call, matches->triggers);
	tracker->observations->met |= matches->triggers;
	return matches;
}

static struct bf_candidates find_candidates(struct bf_tracker *tracker,
					    const struct bf_violation *violation)
{
	struct bf_candidates candidates = { .met = tracker->observations->met };
	enum bf_kind kind = bf_object_kind(tracker->objects, violation->objects[0]);

	if (!candidates.met)
		return candidates;
	if (!violation->objects[0])
		candidates.touched = candidates.met;
	else if (kind == BF_KIND_PD || (violation->law == BF_LAW_EXPECTATION && kind == BF_KIND_MR))
		candidates.touched =
			bf_objects_touched_users(tracker->objects, violation->objects[0]);
	for (size_t i = 0; i < BF_COUNT(violation->objects); i++)
		candidates.touched |=
			bf_objects_touched_by(tracker->objects, violation->objects[i]);
	for (size_t i = 0; i < tracker->request_count; i++)
		if (tracker->requests[i].wr_id == violation->requests[0] ||
		    tracker->requests[i].wr_id == violation->requests[1])
			candidates.direct |= tracker->requests[i].triggers;
	return candidates;
}

/* Whether the judge has found the same thing wrong with the same request or object. */
static bool is_duplicate_of(const struct bf_violation *line, const struct bf_violation *found)
{
	bool is_of_completion =
		line->requests[0] && found->requests[0] && line->field != BF_F_RESULT;
	bool lacks_answer = found->field == BF_F_RESULT && !strcmp(line->observed, "missing") &&
			    !strcmp(line->operation, found->operation);

	if (found->law == BF_LAW_EXPECTATION || line->law != BF_LAW_EXPECTATION)
		return false;
	if (is_of_completion)
		return line->requests[0] == found->requests[0] &&
		       (line->field == found->field || found->field == BF_F_STATUS);
	/* A call that should have been refused may show only by what it has granted. */
	return line->objects[0] == found->objects[0] &&
	       (line->field == found->field || lacks_answer ||
		(line->field == BF_F_RESULT && found->law == BF_LAW_RETURN && !found->requests[0] &&
		 !line->requests[0]));
}

static void observe(struct bf_tracker *tracker, const struct bf_violation *violation,
		    bool is_duplicate)
{
	struct bf_observations *observations = tracker->observations;

	if (observations->count == BF_MAX_OBSERVATIONS)
		return;
	for (size_t i = 0; i < observations->count; i++) {
		struct bf_observation *earlier = &observations->items[i];

		is_duplicate |= is_duplicate_of(violation, &earlier->violation);
		earlier->is_duplicate |= is_duplicate_of(&earlier->violation, violation);
	}
	observations->items[observations->count] =
		(struct bf_observation){ *violation, find_candidates(tracker, violation),
					 is_duplicate };
	observations->count++;
}

static bool is_still_reported(const struct bf_verdict *verdict,
			      const struct bf_violation *violation)
{
	for (size_t i = 0; i < verdict->violation_count; i++)
		if (verdict->violations[i].serial == violation->serial)
			return true;
	return violation->law == BF_LAW_EXPECTATION;
}

/* The judge may also have withdrawn a violation in favour of its cause. */
static void take_violations(struct bf_tracker *tracker)
{
	struct bf_observations *observations = tracker->observations;
	struct bf_verdict verdict;
	size_t kept = 0;

	bf_judge_verdict(tracker->scope.judge, &verdict);
	if (verdict.reports == tracker->reports)
		return;
	for (size_t i = 0; i < observations->count; i++)
		if (is_still_reported(&verdict, &observations->items[i].violation))
			memmove(&observations->items[kept++], &observations->items[i],
				sizeof(*observations->items));
	observations->count = kept;
	for (size_t i = 0; i < verdict.violation_count; i++)
		if (verdict.violations[i].serial > tracker->reports)
			observe(tracker, &verdict.violations[i], false);
	tracker->reports = verdict.reports;
}

void bf_tracker_record(struct bf_tracker *tracker, const struct bf_record *record)
{
	bool follows_objects = tracker->triggers || tracker->wants_circumstances;
	struct bf_matches *matches = &tracker->matches;

	bf_judge_record(tracker->scope.judge, record);
	if (follows_objects)
		bf_objects_record(tracker->objects, record);
	if (record->kind == BF_RECORD_REQUEST)
		take_request(tracker, record);
	else if (matches->part_count)
		*matches = (struct bf_matches){ 0 };
	take_violations(tracker);
}

void bf_tracker_fail_expectation(struct bf_tracker *tracker, const struct bf_violation *violation)
{
	const struct bf_observations *observations = tracker->observations;
	size_t failed = 0;

	/* A line counts once, and half of the room is the judge's. */
	for (size_t i = 0; i < observations->count; i++) {
		const struct bf_violation *earlier = &observations->items[i].violation;

		if (earlier->law == BF_LAW_EXPECTATION &&
		    (earlier->line == violation->line || ++failed == BF_MAX_OBSERVATIONS / 2))
			return;
	}
	observe(tracker, violation, bf_judge_has_lost(tracker->scope.judge, violation->objects[0]));
}
