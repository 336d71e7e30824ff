/* The layer of objects: which are alive, what keeps each from going, and which events it owes. */
#ifndef BF_HARNESS_JUDGE_OBJECTS_OBJECTS_H
#define BF_HARNESS_JUDGE_OBJECTS_OBJECTS_H

#include "harness/judge/objects/schedule.h"

#define MAX_PARENTS 6
#define MUTATED_COMMAND "a DevX command has a mutated field"
#define ERROR_EVENTS (EVENT(QP_FATAL) | EVENT(QP_REQ_ERR) | EVENT(QP_ACCESS_ERR))

struct object {
	enum bf_kind kind;
	uint32_t id;
	unsigned line;
	bool side, alive, destroy_refused;
	bool undefined;	  /* no document says how this QP's requests end, so any way will do */
	bool tainted;	  /* by a violation: nothing more is reported about it */
	bool has_windows; /* one has been bound to it or through it, or an mkey laid over it */
	unsigned users[SURELY + 1]; /* live objects, by how surely they keep it from going */
	struct {
		struct object *object;
		enum certainty certainty;
	} parents[MAX_PARENTS];
	struct object *earlier; /* in the program */
	struct object *domain;	/* the PD that it is in; for a PD, the one that protects */
	struct object *ah;	/* of a PD: one of its address handles, which may have gone */
	const char *departure;	/* the first of its requests from the contract's course */
	struct usage usage;
	enum bf_allocator allocator; /* of a parent domain, if the library has to use it */
	unsigned null_mrs;	     /* of a PD */
	bool is_imported;	     /* it has had several handles, which are all this object */
	uint64_t builders;	     /* of a PD: those of all the QPs that it has had */
	unsigned reserved_qpns;	     /* of a context: all that it has given out */
	int64_t blocks;		     /* that it has from an alloc callback */
	uint64_t asked;		     /* their resource types */
	uint32_t events_due, events_allowed, events_seen;
	bool on_event_list;
	bool hides_events; /* they do not come through ibv_get_async_event */
	uint32_t events_ever, hidden_events_due;
	struct devx_settings *devx;
	struct attachment *attachments; /* of counters to a QP */
};

struct objects {
	struct base *base;
	struct map by_id, keys, devx_facts;
	VECTOR(struct stream *) active;
	VECTOR(struct object *) with_events;

	struct object *latest;
	const char *departure; /* the first of any object */
	struct stream *streams;
	uint64_t epoch;	 /* grows whenever nothing is unconfirmed */
	uint64_t visits; /* to streams, in search of the users of something */
	unsigned unconfirmed, events_due;
	uint64_t blocks;	    /* that the alloc callbacks have given out */
	unsigned device_memories;   /* that are alive */
	uint64_t devx_answer_bytes; /* that asynchronous queries have asked for */
};

void bfj_objects_reset(struct objects *objects);
void bfj_objects_free(struct objects *objects);

/* Makes the object that the current call has created. `hold` is whether it keeps its PD. */
void *bfj_create(struct objects *objects, enum bf_kind kind, size_t size, enum certainty hold);
void bfj_keep(struct object *object, void *parent, enum certainty certainty);
void bfj_set_domain(struct object *object, struct object *pd, enum certainty hold);
void bfj_release_parents(struct object *object);

/* One of its requests has left the contract's course, as the profile allows. */
void bfj_depart(struct objects *objects, struct object *object, const char *reason);

/* With MAYBE the events are allowed, and with SURELY they are due. */
void bfj_expect_event(struct objects *objects, struct object *object, uint32_t events,
		      enum certainty certainty);
/* These events may still come, but need not. */
void bfj_waive_events(struct objects *objects, struct object *object, uint32_t events);

/* One error raises any one of the error events, so they count as one. */
static inline uint32_t event_family(uint32_t event)
{
	return event & ERROR_EVENTS ? ERROR_EVENTS : event;
}

/* The object that a field names, dead or alive, or NULL if it is none of these kinds. */
static inline void *bfj_object(const struct objects *objects, const struct bf_record *record,
			       enum bf_field field, unsigned kinds)
{
	struct object *object;

	if (!bf_has(record, field))
		return NULL;
	object = bfj_map_get(&objects->by_id, record->values[field]);
	return object && (object->kind & kinds) ? object : NULL;
}

/* The same for the current call, and only if it is alive. */
static inline void *bfj_argument(const struct objects *objects, enum bf_field field, unsigned kinds)
{
	struct object *object = bfj_object(objects, &objects->base->call, field, kinds);

	return object && object->alive ? object : NULL;
}

#endif
