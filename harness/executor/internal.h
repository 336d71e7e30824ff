/*
 * What the executor's files offer each other.
 *
 * A statement is resolved into a CALL record, which a handler completes with its own choices and
 * then carries out. Implicit calls go through the same handlers. A handler returns 0, the call's
 * errno, or SKIPPED.
 */
#ifndef BF_HARNESS_EXECUTOR_INTERNAL_H
#define BF_HARNESS_EXECUTOR_INTERNAL_H

#include <errno.h>
#include <string.h>

#include "harness/executor/state.h"
#include "harness/executor/wqe.h"

#define SKIPPED (-1)

#define HAS(record, field) bf_has(record, BF_F_##field)
#define GET(record, field) bf_get(record, BF_F_##field)
#define SET(record, field, value) bf_set(record, BF_F_##field, value)
#define UNSET(record, field) ((record)->present[BF_F_##field / 64] &= ~BF_BIT(BF_F_##field % 64))
#define SET_DEFAULT(record, field, value) (HAS(record, field) ? (void)0 : SET(record, field, value))
#define OBJECT(x, record, field) exec_object(x, GET(record, field))
#define FEATURE(x, name) (!!((x)->link->device.features & BF_BIT(BF_HAS_##name)))
#define LIMIT(x, field) GET(&(x)->link->device.limits, field)
#define LIVING(x, kind) (&(x)->living[__builtin_ctz(kind)])
#define DV_OP(name) ((uint64_t)MLX5DV_QP_EX_WITH_##name << BF_OPS_DV_SHIFT)
#define MKEY_OPS (DV_OP(MKEY_CONFIGURE) | DV_OP(MR_LIST) | DV_OP(MR_INTERLEAVED))

typedef int exec_handler(struct bf_executor *x, struct bf_record *call);

static inline struct object *exec_object(struct bf_executor *x, uint64_t id)
{
	return id ? &x->objects[id - 1] : NULL;
}

static inline struct ibv_context *exec_context(struct bf_executor *x, enum bf_side side)
{
	return x->link->sides[side].context;
}

/* Whether the device runs only when this executor lets it. */
static inline bool exec_drives_device(const struct bf_executor *x)
{
	return x->link->is_virtual && !x->link->shared;
}

static inline bool exec_is_datagram(enum bf_qp_type type)
{
	return type == BF_QP_UD || type == BF_QP_SRD;
}

/* Whether each request names its destination. */
static inline bool exec_is_addressed(enum bf_qp_type type)
{
	return exec_is_datagram(type) || type == BF_QP_DC;
}

static inline bool exec_is_target(enum bf_qp_type type)
{
	return type == BF_QP_XRC_RECV || type == BF_QP_DCT;
}

static inline bool exec_is_atomic(uint64_t op)
{
	return op == IBV_WR_ATOMIC_CMP_AND_SWP || op == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

static inline bool exec_is_write(uint64_t op)
{
	return op == IBV_WR_RDMA_WRITE || op == IBV_WR_RDMA_WRITE_WITH_IMM;
}

/* Whether the request's SGEs are written, not read. */
static inline bool exec_fetches(uint64_t op)
{
	return op == IBV_WR_RDMA_READ || exec_is_atomic(op);
}

/* device.c, features.c, preflight.c */
/* Opens the devices of link->target. After exec_close_link it can open them again. */
int exec_open_link(struct link *link, struct bf_error *error);
void exec_close_link(struct link *link);
/* Takes each side's best GID but `rank`. Returns false if a side has no such GID. */
bool exec_choose_gids(struct link *link, unsigned rank);
void exec_address(const struct link *link, enum bf_side from, enum bf_side to,
		  struct ibv_ah_attr *address);
int exec_describe_devices(struct link *link, struct bf_error *error);
int exec_preflight(struct bf_executor *x, struct bf_error *error);
void exec_warm_up(struct bf_executor *x);

/* calls.c */
void exec_record(struct bf_executor *x, struct bf_record *record);
/* Notes why the statement cannot run, and returns SKIPPED. */
int exec_skip(struct bf_executor *x, const char *reason);
/* The same, where the whole case then proves nothing. */
int exec_forbid(struct bf_executor *x, const char *reason);
void exec_stop(struct bf_executor *x, const char *reason);
void exec_record_skip(struct bf_executor *x);
/* Leaves the breadcrumb. Returns false if the call is to be stepped around. */
bool exec_announce(struct bf_executor *x, struct bf_record *call);
/* Announces and records a call, after which the library is entered. */
bool exec_enter(struct bf_executor *x, struct bf_record *call);
void exec_enter_library(struct bf_executor *x);
/* Starts x->reply, which exec_reply records. Both return the result. */
int exec_leave(struct bf_executor *x, int returned);
int exec_leave_with(struct bf_executor *x, const void *handle);
int exec_reply(struct bf_executor *x);
int exec_return(struct bf_executor *x, int returned);

/* repair.c */
/* The reason for a skip that is a repair, or follows from one. */
extern const char exec_left_out[];
/* Whether the call must not be made as it is. */
bool exec_needs_repair(struct bf_executor *x, const struct bf_record *call,
		       const struct bf_meeting *meeting);
/* Repairs the arguments of a CALL that has been resolved, or the SGEs of a whole REQUEST. */
void exec_repair(struct bf_executor *x, struct bf_record *call);

/* values.c */
void exec_index_signatures(struct bf_executor *x);
void exec_new_call(struct bf_executor *x, struct bf_record *call, enum bf_op op);
/* A new call with those arguments of `whole` that it takes too. */
void exec_derive_call(struct bf_executor *x, struct bf_record *call, enum bf_op op,
		      const struct bf_record *whole);
int exec_resolve(struct bf_executor *x, const struct bf_statement *statement,
		 struct bf_record *call);
int exec_evaluate(struct bf_executor *x, const struct bf_value *value, uint64_t *number);
bool exec_fact(const struct binding *binding, enum bf_field field, uint64_t *value);
bool exec_request_fact(const struct request *request, enum bf_field field, uint64_t *value);
void exec_keep_completion(struct request *request, const struct bf_record *completion);

/* survey.c, interpret.c */
void exec_survey(struct bf_executor *x);
uint64_t exec_ops_of_type(enum bf_qp_type type);
uint64_t exec_builder_of(uint64_t op);
uint64_t exec_default_ops(struct bf_executor *x, const struct binding *uses, enum bf_qp_type type);
void exec_interpret(struct bf_executor *x);
/* Makes an object that the program did not name. NULL skips the statement. */
struct object *exec_implicit(struct bf_executor *x, struct bf_record *call);
struct binding *exec_bind_result(struct bf_executor *x, bf_name_id name, int result);

/* memory.c */
int exec_map_memory(struct bf_executor *x, struct bf_error *error);
void exec_unmap_memory(struct bf_executor *x);
void exec_recycle_memory(struct bf_executor *x);
void *exec_take(struct arena *arena, size_t length, size_t alignment);
/* Memory that lasts until the program ends. NULL stops the program. */
void *exec_scratch(struct bf_executor *x, size_t count, size_t size);
uint8_t *exec_new_buffer(struct bf_executor *x, uint64_t length, uint64_t offset, size_t alignment);
int exec_fresh_bytes(struct bf_executor *x, struct object *pd, struct request *owner,
		     struct span *span);
bool exec_is_mapped(const struct bf_executor *x, uint64_t address, uint64_t length);
void exec_record_memory(struct bf_executor *x, bool everything);
exec_handler exec_fill;

/* objects.c */
int exec_choose_side(struct bf_executor *x, struct bf_record *call);
/* Chooses the side and, if the call has no PD, gives it the side's own. */
struct object *exec_choose_pd(struct bf_executor *x, struct bf_record *call);
struct object *exec_own_xrcd(struct bf_executor *x, enum bf_side side);
bool exec_same_device(const struct bf_executor *x, enum bf_side one, enum bf_side other);
int exec_afford_ring(struct bf_executor *x, uint64_t bytes);
/* Enters a creating call within the budgets; exec_created leaves it. NULL if it is skipped. */
struct object *exec_create(struct bf_executor *x, struct bf_record *call, uint64_t pinned);
int exec_created(struct bf_executor *x, struct object *object, void *handle);
int exec_destroy_object(struct bf_executor *x, struct object *object);
exec_handler exec_destroy;

/* regions.c, queues.c, qp.c, connect.c, iwarp.c */
exec_handler exec_alloc_pd, exec_alloc_td, exec_parent_domain, exec_reg_mr, exec_rereg_mr,
	exec_alloc_mw, exec_create_mkey, exec_check_mkey;
struct object *exec_register_pool(struct bf_executor *x, struct object *pd, uint8_t *memory,
				  uint64_t length);
uint64_t exec_remote_rights(const struct bf_executor *x);
exec_handler exec_create_channel, exec_create_cq, exec_resize_cq, exec_arm_cq, exec_open_xrcd,
	exec_create_srq, exec_modify_srq, exec_query_srq, exec_create_ah;
struct object *exec_own_cq(struct bf_executor *x, enum bf_side side, uint64_t completions,
			   enum bf_via via, uint64_t readers);
struct object *exec_own_ah(struct bf_executor *x, struct object *pd);
int exec_check_port(struct bf_executor *x, struct bf_record *call);
exec_handler exec_create_qp, exec_pair, exec_modify_qp, exec_query_qp, exec_connect;
struct object *exec_decoy(struct bf_executor *x, const struct object *qp);
void exec_report_caps(struct bf_executor *x, const struct ibv_qp_cap *caps);
int exec_move_qp(struct bf_executor *x, struct object *qp, enum ibv_qp_state state);
int exec_iwarp_open(struct link *link, struct bf_error *error);
void exec_iwarp_close(struct link *link);
exec_handler exec_iwarp_connect;
void exec_iwarp_release(struct bf_executor *x, struct object *qp);

/* requests.c, preconditions.c, batch.c, post.c, builders.c, wqe.c */
exec_handler exec_request, exec_open_batch, exec_cancel;
uint64_t exec_wr_id(const struct bf_executor *x, const struct request *request);
struct request *exec_find_request(struct bf_executor *x, uint64_t wr_id);
void exec_unpack(const struct pending *pending, struct bf_record *request);
void exec_withdraw(const struct pending *pending);
/* Why a call would misuse the API, or NULL. */
const char *exec_request_obstacle(struct bf_executor *x, const struct bf_record *request);
const char *exec_api_obstacle(struct bf_executor *x, const struct bf_record *request);
const char *exec_batch_obstacle(struct bf_executor *x);
const char *exec_destroy_obstacle(struct bf_executor *x, const struct object *object);
bool exec_in_session(const struct object *object);
const char *exec_modify_obstacle(struct bf_executor *x, const struct object *qp,
				 const struct bf_record *call);
int exec_check_destination(struct bf_executor *x, const struct object *peer);
int exec_check_exclusive(struct bf_executor *x, const char *reason);
/* Outside a batch, this posts the request. */
int exec_add_to_batch(struct bf_executor *x, struct pending *pending,
		      const struct bf_record *request);
void exec_note_completion(struct bf_executor *x, const struct bf_record *completion);
int exec_post_batch(struct bf_executor *x);
/* These post x->batch and return what the library did. */
int exec_post_receives(struct bf_executor *x, uint32_t *bad_wr);
int exec_post_sends(struct bf_executor *x, uint32_t *bad_wr);
int exec_post_bind_mw(struct bf_executor *x);
int exec_post_with_builders(struct bf_executor *x);
void exec_build_mkey(struct bf_executor *x, struct mlx5dv_qp_ex *qp,
		     const struct bf_record *request);
void exec_bind_info(struct bf_executor *x, const struct bf_record *request,
		    struct ibv_mw_bind_info *info);
uint64_t exec_builder_needed(const struct bf_record *request);

#define WQE_MAX_BYTES 1024
size_t exec_wqe_bytes(const struct bf_record *request);
void exec_write_wqe(uint8_t wqe[WQE_MAX_BYTES], const struct bf_record *request,
		    const struct qp *qp, uint16_t index);

/* contents.c, expect.c */
void exec_keep_contents(struct bf_executor *x, struct request *request,
			const struct bf_record *call);
bool exec_wrote(const struct bf_executor *x, const struct contents *writer,
		const struct contents *carrier);
bool exec_is_unchanged(const struct bf_executor *x, const struct extent *extent);
void exec_expect(struct bf_executor *x, const struct bf_statement *statement);

/* poll.c, events.c, wait.c */
/* Polls for up to `most` completions. Returns whether the CQ gave anything, an error too. */
bool exec_drain(struct bf_executor *x, struct object *cq, uint32_t most);
void exec_end_sessions(struct bf_executor *x);
exec_handler exec_poll, exec_start_poll, exec_next_poll, exec_end_poll;
bool exec_collect_events(struct bf_executor *x);
void exec_watch_device(struct bf_executor *x);
/* Lets a virtual NIC run. Returns whether it did anything. */
bool exec_run_device(struct bf_executor *x, bool move_clock);
void exec_collect_complaints(struct bf_executor *x);
exec_handler exec_get_cq_event, exec_step, exec_choose, exec_settle;
void exec_stop_injecting(struct bf_executor *x);

enum goal {
	GOAL_EVERYTHING,
	GOAL_EVENTS, /* completions stay in their CQs */
	GOAL_COMPLETIONS,
	GOAL_NOTIFICATION,
};

struct wait {
	enum goal goal;
	uint32_t id;	/* of the CQ or channel */
	uint64_t turns; /* since the last progress */
	bool started;
	uint64_t waited;  /* nanoseconds, since then */
	uint64_t checked; /* when the clock was last read */
	bool late, idle;
};

/* Lets the device run. Returns true at first, and false when looking again would be in vain. */
bool exec_wait(struct bf_executor *x, struct wait *wait, bool progress);
void exec_record_settled(struct bf_executor *x, const struct wait *wait);
void exec_await(struct bf_executor *x, enum goal goal);

/* teardown.c, interpose.c */
void exec_flush_qp(struct bf_executor *x, struct object *qp);
/* Returns whether every object is gone. */
bool exec_tear_down(struct bf_executor *x);
void exec_note_descriptors(struct bf_executor *x);
int exec_descriptor_growth(const struct bf_executor *x);
void exec_interpose(bool mappings);
void exec_fail_allocation(unsigned nth);
uint64_t exec_failed_allocations(void);

#endif
