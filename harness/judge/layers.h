/* The state of each layer, lowest first. Only the entry points see them all. */
#ifndef BF_HARNESS_JUDGE_LAYERS_H
#define BF_HARNESS_JUDGE_LAYERS_H

#include "harness/judge/calls/calls.h"

struct bf_judge {
	struct base base;
	struct objects objects;
	struct memory memory;
	struct queues queues;
	struct transport transport;
	struct checks checks;
	struct calls calls;
};

#endif
