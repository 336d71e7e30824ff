/* A planner is the state of each of its layers, which that layer's header defines. */
#ifndef BF_HARNESS_PLANNER_CONTEXT_H
#define BF_HARNESS_PLANNER_CONTEXT_H

#include "harness/planner/calls.h"
#include "harness/planner/memory.h"
#include "harness/planner/names.h"
#include "harness/planner/post.h"
#include "harness/planner/threads.h"
#include "harness/trace/hosts.h"
#include "src/util/arena.h"

struct bf_planner {
	struct bf_link *link;
	struct bf_arena tables, scratch;
	struct run run;
	struct requests requests;
	struct calls calls;
	struct objects objects;
	struct memory memory;
	struct names names;
	struct batch batch;
	struct threads threads;
};

#define FEATURE(p, name) bf_link_has((p)->link, BF_HAS_##name)
/* For what has to be avoided on a device, which only one of two hosts may have. */
#define EITHER_HAS(p, name) (!!(bf_features_of_either(&(p)->link->device) & BF_BIT(BF_HAS_##name)))
#define LIMIT(p, field) GET(&(p)->link->device.limits, field)
#define OBJECT(p, record, field) plan_object(&(p)->objects, GET(record, field))
#define LIVING(p, kind) (&(p)->objects.living[__builtin_ctz(kind)])

#endif
