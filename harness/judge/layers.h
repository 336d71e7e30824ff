/* The state of each layer, lowest first. Only the entry points see them all. */
#ifndef BF_HARNESS_JUDGE_LAYERS_H
#define BF_HARNESS_JUDGE_LAYERS_H

#include "harness/judge/calls/calls.h"

struct bf_judge {
	struct bf_device *own_devices; /* of each of two hosts, or NULL */
	struct base base;
	struct objects objects;
	struct memory memory;
	struct queues queues;
	struct transport transport;
	struct checks checks;
	struct calls calls;
};

#endif
