/* A backend's state, and what a handler needs to make a library call and its reply. */
#ifndef BF_HARNESS_BACKEND_OBJECTS_H
#define BF_HARNESS_BACKEND_OBJECTS_H

#include <sys/queue.h>

#include "harness/backend/census.h"
#include "harness/backend/devices.h"
#include "src/util/arena.h"

#define EVENT_QUEUE_SIZE 1024

/* A parent domain's callbacks. */
struct allocator {
	enum bf_allocator kind;
	unsigned calls, fail_at;
	bool has_context;
};

struct object {
	enum bf_kind kind;
	uint32_t id;
	enum bf_side side;
	void *handle; /* NULL unless it is alive */
	struct object *pd;
	struct ibv_context *context; /* that it was made in */
	struct bf_backend *owner;
	const struct object_ops *ops; /* if it is a provider's own, which verbs cannot handle */
	void *own;		      /* what the provider keeps with it */
	TAILQ_ENTRY(object) link;
	union {
		struct ibv_srq_attr sizes;
		struct allocator allocator;
		struct {
			enum bf_devx_object object;
			uint32_t number;
			int eventfd; /* of a channel, or -1 */
		} devx;
		struct {
			uint8_t *
				page; /* that holds the values for which the program gives memory */
			bool is_given[BF_TALLY_COUNT];
		} counter;
		struct {
			struct ibv_cq_ex *cq_ex;
			uint64_t readers;
			uint32_t entries; /* of a provider's own */
		};
		struct {
			struct ibv_qp_ex *qp_ex;
			enum bf_qp_type type;
			enum ibv_qp_state state; /* after the last modify or query */
			struct ibv_qp_cap caps;
			uint32_t number;
			bool signals_all;
		};
	};
};

struct async_event {
	enum ibv_event_type type;
	uint32_t id; /* 0 for the port or the device */
};

struct grh_place {
	uint64_t wr_id, address;
};

/* `object` is the one that the call creates, or else its `target`, or NULL. */
typedef void backend_handler(struct bf_backend *b, const struct bf_record *call,
			     struct object *object);

/* What contexts.c keeps during a program. */
struct contexts {
	struct devices *runs; /* once the program has opened a context */
	unsigned choices;     /* `choose` calls so far */
	bool has_lasting_variables;
	int64_t lent_buffers;
};

struct bf_backend {
	struct devices *devices; /* with the program's context */
	bool owns_devices;
	unsigned far_sides; /* in this program: a bit for each that the second host has */
	struct bf_port_address far_port; /* each thread has a peer of its own */
	struct contexts contexts;
	backend_handler *calls[BF_OP_COUNT];

	/* Of the call under way. */
	const struct bf_packed_request *requests;
	const struct bf_backend_sink *sink;
	struct bf_record *reply;

	struct object *objects; /* by id, from 1 */
	size_t object_count;
	TAILQ_HEAD(, object) own_objects; /* the living that have `ops` */

	struct bf_arena tables, buffers;
	struct bf_arena rings; /* for a provider's own objects */
	struct bf_arena *mappings;
	size_t mapping_count, mapping_capacity;
	struct answer *answer;	       /* of the last query */
	struct threads *threads;       /* NULL until a program has had some */
	struct lock_order *lock_order; /* of the program */
	struct allocators *allocators; /* NULL until the program has a parent domain */

	struct async_event events[EVENT_QUEUE_SIZE]; /* read, perhaps by another thread */
	size_t event_count;
	uint64_t raised_events; /* by a virtual NIC, when its descriptors were last read */

	struct grh_place grhs[256]; /* of the latest receives, by wr_id */
	FILE *xrcd_files[4];	    /* by `file`, once it has been used */

	pid_t children[BF_MAX_CHILDREN];
	size_t child_count;
	uint8_t inherited[BF_BUFFER_BYTES / 4096]; /* for each page, by the last child */
	bool (*child_work)(void *context);
	void *child_context;
	bool has_stray_fork_ranges; /* an earlier program has left some wrongly protected, or not */

	bool injecting;
	bool imports_memory; /* only the first handle of an MR or UMEM undoes its protection from
				forks */
	struct bf_census census; /* before the program */
	int free_descriptor;	 /* the lowest, before the program opened any; 0 if not measured */
	int open_descriptors;
};

#define FEATURE(b, name) (!!((b)->devices->info.device.features & FEATURE_BIT(name)))
/* For the name of a provider, which a second host need not share. */
#define IS_PROVIDER(b, name) (!!((b)->devices->alone.device.features & FEATURE_BIT(name)))
#define OBJECT(b, record, field) backend_object(b, GET(record, field))
#define HANDLE(b, record, field) (GET(record, field) ? OBJECT(b, record, field)->handle : NULL)

static inline struct object *backend_object(const struct bf_backend *b, uint64_t id)
{
	return id ? &b->objects[id - 1] : NULL;
}

static inline struct ibv_context *backend_context(const struct bf_backend *b, enum bf_side side)
{
	return b->devices->sides[side].context;
}

/* The call's `context`, or else the program's on the call's side. */
static inline struct ibv_context *backend_named_context(const struct bf_backend *b,
							const struct bf_record *call)
{
	return HANDLE(b, call, CONTEXT) ?: backend_context(b, GET(call, SIDE));
}

static inline bool backend_is_far(const struct bf_backend *b, enum bf_side side)
{
	return b->far_sides & BF_BIT(side);
}

/* Whether the device runs only when this backend lets it. */
static inline bool backend_drives_device(const struct bf_backend *b)
{
	return b->devices->is_virtual && !b->devices->shared;
}

static inline void backend_emit(const struct bf_backend *b, struct bf_record *record)
{
	b->sink->take(b->sink->context, record);
}

struct object *backend_new_object(struct bf_backend *b, const struct bf_record *call);
/* These put into the reply what a library has returned, and return the `result`. */
int backend_returned(struct bf_backend *b, int returned);
int backend_created(struct bf_backend *b, struct object *object, void *handle);
backend_handler backend_destroy;

#endif
