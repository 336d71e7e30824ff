#include "harness/judge/objects/objects.h"

#include <stdlib.h>

void bfj_objects_reset(struct objects *objects)
{
	bfj_map_empty(&objects->by_id);
	bfj_map_empty(&objects->keys);
	bfj_map_empty(&objects->devx_facts);
	objects->active.count = objects->with_events.count = 0;
	CLEAR_FROM(objects, latest);
}

void bfj_objects_free(struct objects *objects)
{
	bfj_map_free(&objects->by_id);
	bfj_map_free(&objects->keys);
	bfj_map_free(&objects->devx_facts);
	free(objects->active.items);
	free(objects->with_events.items);
}

void bfj_keep(struct object *object, void *parent, enum certainty certainty)
{
	for (size_t i = 0; parent && i < MAX_PARENTS; i++) {
		if (object->parents[i].object)
			continue;
		object->parents[i].object = parent;
		object->parents[i].certainty = certainty;
		object->parents[i].object->users[certainty]++;
		return;
	}
}

void bfj_release_parents(struct object *object)
{
	for (size_t i = 0; i < MAX_PARENTS && object->parents[i].object; i++) {
		object->parents[i].object->users[object->parents[i].certainty]--;
		object->parents[i].object = NULL;
	}
}

/* A parent domain lives in the library, which counts only the QPs and CQs that it has made. */
void bfj_set_domain(struct object *object, struct object *pd, enum certainty hold)
{
	bool is_counted = object->kind & (BF_KIND_QP | BF_KIND_CQ);

	if (!pd)
		return;
	object->domain = pd->domain;
	bfj_keep(object, pd->domain, hold);
	if (pd != pd->domain)
		bfj_keep(object, pd, is_counted ? SURELY : MAYBE);
}

void *bfj_create(struct objects *objects, enum bf_kind kind, size_t size, enum certainty hold)
{
	struct object *object = bfj_arena_zeroed(&objects->base->arena, size);
	struct object *pd = bfj_argument(objects, BF_F_PD, BF_KIND_PD);

	object->kind = kind;
	object->id = ARGUMENT(objects, ID);
	object->line = objects->base->call.line;
	object->side = !DEVICE_HAS(objects, LOOPBACK) && ARGUMENT(objects, SIDE);
	object->alive = true;
	object->earlier = objects->latest;
	objects->latest = object;
	if (pd && (ARGUMENT(objects, VIA) == BF_VIA_DEVX || ARGUMENT(objects, TYPE) == BF_QP_DEVX))
		pd = pd->domain;
	bfj_set_domain(object, pd, hold);
	bfj_map_put(&objects->by_id, ARGUMENT(objects, ID), object);
	if (ARGUMENT(objects, COMMAND_FIELD))
		bfj_give_up(objects->base, MUTATED_COMMAND);
	return object;
}

/* The events of a failed responder are alternatives, so together they count as one. */
static unsigned count_events(uint32_t events)
{
	return __builtin_popcount(events & ~ERROR_EVENTS) + !!(events & ERROR_EVENTS);
}

static void set_due(struct objects *objects, struct object *object, uint32_t due)
{
	objects->events_due += count_events(due) - count_events(object->events_due);
	object->events_due = due;
	if (due && !object->on_event_list) {
		APPEND(objects->with_events) = object;
		object->on_event_list = true;
	}
}

static bool hears_events(const struct objects *objects, const struct object *object)
{
	return DEVICE_HAS(objects, ASYNC_EVENTS) && object->alive && !object->tainted &&
	       !object->undefined && !object->hides_events;
}

void bfj_depart(struct objects *objects, struct object *object, const char *reason)
{
	object->departure = object->departure ?: reason;
	objects->departure = objects->departure ?: reason;
}

void bfj_expect_event(struct objects *objects, struct object *object, uint32_t events,
		      enum certainty certainty)
{
	if (certainty) {
		object->events_allowed |= events;
		object->events_ever |= events;
	}
	if (certainty == SURELY && object->hides_events)
		object->hidden_events_due |= events;
	if (certainty == SURELY && hears_events(objects, object))
		set_due(objects, object, object->events_due | events);
}

void bfj_waive_events(struct objects *objects, struct object *object, uint32_t events)
{
	object->hidden_events_due &= ~events;
	if (object->events_due & events)
		set_due(objects, object, object->events_due & ~events);
}
