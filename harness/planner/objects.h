/* What the planner knows of each object: what it asked for, and what the replies have said. */
#ifndef BF_HARNESS_PLANNER_OBJECTS_H
#define BF_HARNESS_PLANNER_OBJECTS_H

#include <sys/queue.h>

#include "harness/planner/progress.h"
#include "harness/trace/address.h"

#define OBJECT_KINDS 17

struct span {
	struct object *region;
	uint64_t address;
	uint64_t length;
};

/* What an mkey was last configured with. */
struct layout {
	uint32_t skip, rounds;
	bool has_signature;
	size_t count;
	struct span *pieces;
};

struct domain {
	struct object *root; /* the PD itself, or the one under a parent domain */
	struct object *pool; /* the MR that implicit buffers come from */
	uint64_t pool_used;
	struct object *ah;
	struct object *td; /* of a parent domain */
	bool has_allocator;
	bool is_foreign; /* it has been imported into another context than the program's */
};

/* An MR, a window or an mkey. Device memory and a buffer have only `memory` and `length`. */
struct region {
	uint64_t base; /* the address by which the key reaches the first byte */
	uint64_t length;
	uint64_t memory;       /* the virtual address of that byte */
	uint64_t first_memory; /* what an MR was registered on */
	uint64_t first_length;
	uint32_t lkey, rkey, old_rkey;
	uint32_t max_entries;
	enum ibv_mw_type mw_type;
	enum bf_backing backing;
	bool is_watched; /* of a buffer: it has been registered */
	bool unusable;	 /* after a failed re-registration it can only be deregistered */
	struct layout layout;
};

enum session {
	SESSION_NONE,
	SESSION_OPEN,
	SESSION_FAILED, /* ibv_next_poll has failed, so only ibv_end_poll is left */
};

struct cq {
	struct object *channel;
	bool extended, devx, compresses;
	bool is_wide; /* it was asked to have entries of 128 bytes */
	uint64_t flags;
	uint32_t unacknowledged; /* events */
	uint32_t entries;
	uint32_t completions, notifications, errors;
	uint64_t empty_at; /* the planner's `changes` if the last poll found nothing, or else 0 */
	enum session session;
	unsigned session_thread; /* that opened it */
	bool is_direct;		 /* mlx5dv_init_obj has taken it from the library */
	bool session_locks;	 /* so whatever else takes the CQ's lock would wait for ever */
};

struct srq {
	struct object *cq, *xrcd;
	uint32_t max_wr, max_sge, limit, number;
	bool matches_tags;
};

/* Slots of a work queue that have been filled, and that are known to be free again. */
struct queue_usage {
	uint32_t posted, retired;
	uint32_t discarded; /* `posted` at the last RESET */
};

struct qp {
	enum bf_qp_type type;
	bool extended, devx;
	bool has_cm_id; /* rdma_cm has been asked to connect it */
	struct object *cq, *recv_cq, *srq, *peer;
	struct ibv_qp_cap caps;
	uint64_t ops;
	uint32_t number, qkey, flags;
	uint8_t groups; /* a bit for each multicast group that it is attached to */
	uint16_t mlids[BF_GROUPS];
	enum ibv_qp_state state; /* after the last modify or query */
	enum ibv_qp_state queried_state;
	bool queried, numbered, signals_all;
	bool scatters_receives, scatters_reads;
	uint8_t timeout, retry, rnr_retry, rnr_timer;
	struct queue_usage sends, receives;
};

struct devx {
	enum bf_devx_object object;
	uint32_t number;
	uint64_t ring_bytes; /* of a UMEM, those that a ring can use */
	uint32_t answers;    /* that a cmd_comp owes */
};

struct object {
	enum bf_kind kind;
	uint32_t id;
	enum bf_side side;
	bool alive, implicit;
	bool is_stale;		 /* it has been destroyed through another handle */
	struct object *original; /* the first handle, once there have been several */
	uint32_t copy_of; /* of an imported context: the id of the program's then, plus one */
	bool mutated;	  /* it came from a DevX command with an overwritten field */
	bool has_tag;	  /* a request has named a `key_tag` for this mkey */
	bool has_grh;	  /* its receives do: it is a UD QP, or an SRQ that one takes from */
	struct object *pd;
	uint64_t pinned;
	uint32_t in_use;       /* requests that may still need this AH, or be sent to this QP */
	uint64_t events;       /* a bit for each async event that it has had */
	uint8_t users, owners; /* a bit for each thread of the `parallel` that has claimed it */
	TAILQ_ENTRY(object) living;
	union {
		const struct bf_device *device; /* of a context, if it was adopted */
		struct domain domain;
		struct region region;
		struct cq cq;
		struct srq srq;
		struct devx devx;
		struct qp qp;
		unsigned group; /* that an AH leads to, or 0 */
	};
};

TAILQ_HEAD(object_list, object);

struct objects {
	struct object *table; /* by id, from 1 */
	size_t count;
	struct object_list living[OBJECT_KINDS];
	const struct bf_device *runs_device; /* once the program has adopted a context */
	bool is_single_threaded;	     /* it has opened one without locks */
	struct object *own_pd[BF_SIDES], *own_xrcd[BF_SIDES], *decoys[BF_SIDES][BF_QP_TYPE_COUNT];
};

static inline struct object *plan_object(const struct objects *objects, uint64_t id)
{
	return id ? &objects->table[id - 1] : NULL;
}

bool plan_same_device(const struct bf_planner *p, enum bf_side one, enum bf_side other);
int plan_choose_side(struct bf_planner *p, struct bf_record *call);
/* Chooses the side and, if the call has no PD, gives it the side's own. */
struct object *plan_choose_pd(struct bf_planner *p, struct bf_record *call);
/* The side's own PD or XRC domain, by the operation that makes it. */
struct object *plan_own_domain(struct bf_planner *p, enum bf_op op, enum bf_side side);
int plan_check_ring_size(struct bf_planner *p, uint64_t bytes);
/* Makes a creating call within the budgets, and leaves the new object in its `id`. */
int plan_create(struct bf_planner *p, struct bf_record *call, uint64_t pinned);
/* Given a handler's result, the object that the program did not name. NULL skips the statement. */
struct object *plan_implicit(struct bf_planner *p, const struct bf_record *call, int result);
/* Makes a call on its `target`, which takes the keys and sizes that the reply has. */
int plan_call_on_target(struct bf_planner *p, struct bf_record *call);
int plan_destroy_object(struct bf_planner *p, struct object *object);
int plan_unimport_object(struct bf_planner *p, struct object *object);
/* The next handle of the same object after `handle`, or the first after NULL, but not its own. */
struct object *plan_other_handle(struct bf_planner *p, const struct object *object,
				 const struct object *handle);
/* For an operation that needs no more planning than its declaration gives. */
plan_handler plan_simple_call;

#endif
