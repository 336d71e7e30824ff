/* The objects of a trace: the arguments that each was made with, and which can affect which. */
#ifndef BF_HARNESS_TRIGGER_OBJECTS_H
#define BF_HARNESS_TRIGGER_OBJECTS_H

#include "harness/trigger/trigger.h"

struct bf_objects;

struct bf_objects *bf_objects_new(struct bf_judge *judge);
void bf_objects_free(struct bf_objects *objects);
void bf_objects_reset(struct bf_objects *objects);
void bf_objects_record(struct bf_objects *objects, const struct bf_record *record);

/* 0 if there is no such object. */
enum bf_kind bf_object_kind(const struct bf_objects *objects, uint64_t id);

/* What the creating call returned for the field, or else was given. `peer` is a QP's latest. */
bool bf_object_field(const struct bf_objects *objects, uint64_t id, enum bf_field field,
		     uint64_t *value);

/* With id 0, everything is touched. */
void bf_objects_touch(struct bf_objects *objects, uint64_t id, bf_trigger_set triggers);

/*
 * The triggers that have touched the object. QPs touch their peers, CQs, SRQs, channels, windows
 * and mkeys, and the other way round. A domain, MR or address handle touches its users, which do
 * not touch it.
 */
bf_trigger_set bf_objects_touched_by(struct bf_objects *objects, uint64_t id);

/* The same for all the objects that have used it. */
bf_trigger_set bf_objects_touched_users(struct bf_objects *objects, uint64_t id);

#endif
