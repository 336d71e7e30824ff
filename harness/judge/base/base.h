/*
 * The lowest layer: what every other one may know of the run. That is the device, its profile, the
 * time and the call under way. It also collects the features that guide the fuzzer.
 */
#ifndef BF_HARNESS_JUDGE_BASE_BASE_H
#define BF_HARNESS_JUDGE_BASE_BASE_H

#include "harness/judge/base/certainty.h"
#include "harness/judge/base/containers.h"
#include "harness/judge/contract.h"

/* What a context's variables and allocators mean for the objects that are made on it. */
struct context_settings {
	uint32_t cqe_size;
	bool may_lack_buffers;
};

struct base {
	const struct bf_device *device; /* of the record's host, as the program's context has it */
	const struct bf_profile *profile;
	const struct bf_device *runs_device; /* what both hosts have */
	struct host {
		const struct bf_device *device;
		const struct bf_profile *profile;
	} hosts[2];
	unsigned far_sides;		     /* a bit for each that the second host has */
	const struct bf_device *near_device; /* the first's, as the program's context has it */
	struct arena arena;		     /* for whatever lasts as long as the program */
	struct map seen_features;
	VECTOR(uint32_t) features;
	struct bf_record call; /* the latest */

	uint64_t now; /* counts records */
	bool has_call, tearing_down, in_thread;
	bool beside_poll;      /* another thread is in one, and may have freed slots */
	bool beside_stop;      /* another thread is destroying or resetting a queue */
	bool threads_are_free; /* so that call may have had its effect already */
	bool has_choices;
	uint64_t lacks; /* all that has been chosen so far */
	bool has_old_kernel;
	unsigned page_fault_choices, page_faults; /* those of the latest choice */
	uint32_t announced;	   /* events that a virtual NIC has been told to raise */
	uint32_t port_events_due;  /* those of them that the run's context has yet to give */
	uint32_t timeout_statuses; /* that a virtual NIC has been told to give where nobody answers
				    */
	struct context *context;   /* the program's, unless that is the run's */
	struct context_settings settings;
	bool failure_armed, failure_injected;
	bool has_faults, port_is_down, has_lost_driver, command_is_doomed; /* by `fault` */
	uint32_t fault_events; /* of the device, during the `fault` under way */
	const char *gave_up;   /* why only crashes and leaks can still be told, or NULL */
	const char *muted; /* the same, but the model goes on, for the facts that triggers read */
};

/* These take the state of any higher layer. */
#define DEVICE_HAS(layer, feature) (!!((layer)->base->device->features & BF_BIT(BF_HAS_##feature)))
/* Whether the device is ours, under the shim or a real driver. Older traces say only the first. */
#define IS_MODEL(layer) (DEVICE_HAS(layer, VIRTUAL) || DEVICE_HAS(layer, MODEL))
#define DEVICE_LIMIT(layer, field) device_limit((layer)->base, BF_F_##field)
#define PROFILE(layer) ((layer)->base->profile)
/* For what concerns a side, whichever the record is of. */
#define HOST_OF(layer, side) (&(layer)->base->hosts[!!((layer)->base->far_sides & BF_BIT(side))])
#define PROFILE_OF(layer, side) (HOST_OF(layer, side)->profile)
/* What a path between the two sides can be sure of. */
#define COMMON_LIMIT(layer, field)                                                                 \
	((layer)->base->far_sides                                                                  \
		 ? value_or(&(layer)->base->runs_device->limits, BF_F_##field, UINT64_MAX)         \
		 : DEVICE_LIMIT(layer, field))
#define ALSO(layer, situation) (PROFILE(layer)->also[SITUATION_##situation])
#define FAR_SIDE(layer, side) (!DEVICE_HAS(layer, LOOPBACK) && !(side))
#define ARGUMENT(layer, field) bf_get(&(layer)->base->call, BF_F_##field)
#define GIVEN(layer, field) bf_has(&(layer)->base->call, BF_F_##field)

enum feature_kind {
	FEATURE_CALL,
	FEATURE_POST,
	FEATURE_REFUSAL,
	FEATURE_OUTCOME,
	FEATURE_RING,
	FEATURE_SHAPE,
	FEATURE_TRANSITION,
	FEATURE_EVENT,
	FEATURE_DISCARD,
	FEATURE_SIGNATURE,
};

void bfj_base_reset(struct base *base);
void bfj_base_free(struct base *base);
/* Makes `device` and `profile` those of the host that has this side. */
void bfj_turn_to(struct base *base, bool side);
void bfj_note_call(struct base *base, const struct bf_record *record);
void bfj_give_up(struct base *base, const char *reason);
void bfj_feature(struct base *base, enum feature_kind kind, uint32_t first, uint32_t second,
		 uint32_t third);

static inline uint64_t value_or(const struct bf_record *record, enum bf_field field,
				uint64_t absent)
{
	return bf_has(record, field) ? record->values[field] : absent;
}

/* A limit that the device does not state is no limit. */
static inline uint64_t device_limit(const struct base *base, enum bf_field field)
{
	return value_or(&base->device->limits, field, UINT64_MAX);
}

static inline uint64_t low_bits(uint64_t value, uint64_t bits)
{
	return value & (BF_BIT(bits) - 1);
}

static inline uint32_t bfj_lowest(uint32_t set)
{
	return set ? __builtin_ctz(set) : 0;
}

/* The number of bits in a number, as a class of sizes. */
static inline uint32_t bfj_magnitude(uint64_t number)
{
	return number ? 64 - __builtin_clzll(number) : 0;
}

#endif
