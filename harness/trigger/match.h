/* Which triggers a record meets. */
#ifndef BF_HARNESS_TRIGGER_MATCH_H
#define BF_HARNESS_TRIGGER_MATCH_H

#include "harness/trigger/objects.h"

/* What the terms of a pattern can ask about. */
struct bf_match_scope {
	const struct bf_device *device;
	struct bf_judge *judge;
	const struct bf_objects *objects;
};

/* A CALL that the judge has not been given yet, or the REQUEST that it was given last. */
bf_trigger_set bf_triggers_match(const struct bf_triggers *triggers,
				 const struct bf_match_scope *scope,
				 const struct bf_record *record);

#endif
