/* The handlers that every provider shares. A file with calls has a table of them, by operation. */
#ifndef BF_HARNESS_BACKEND_HANDLERS_H
#define BF_HARNESS_BACKEND_HANDLERS_H

#include "harness/backend/provider.h"

typedef backend_handler *const backend_calls[BF_OP_COUNT];
typedef void backend_control(struct bf_backend *b, const struct bf_record *control);

extern backend_calls backend_region_calls, backend_queue_calls, backend_qp_calls,
	backend_post_calls, backend_poll_calls, backend_event_calls, backend_virtual_calls;
extern backend_calls backend_address_calls, backend_qp_attribute_calls, backend_tag_calls;

/* post.c. Which element of a list a `bad_wr` points at. */
uint32_t backend_index_in(const void *list, size_t count, size_t size, const void *bad);

/* queues.c */
void backend_close_xrcd_files(struct bf_backend *b);

/* contexts.c */
extern backend_calls backend_context_calls;
/* Returns to the run's context. Returns how many buffers have not come back to an allocator. */
int64_t backend_finish_contexts(struct bf_backend *b);
/* Whether no choice has been made since it was opened. */
bool backend_opened_as_now(const struct bf_backend *b, const struct ibv_context *context);

/* The queries. Those of one provider are also made on the devices of others, which must refuse. */
extern backend_calls backend_device_query_calls, backend_port_query_calls, backend_mlx5_query_calls,
	backend_efa_query_calls;
backend_handler backend_mlx5_init_obj, backend_resolve_eth_l2;
/* As kernel.h asks. */
int backend_mlx5_vectors(const struct bf_backend *b, struct ibv_context *context,
			 uint32_t *vectors);
int backend_mlx5_clock(const struct bf_backend *b, struct ibv_context *context, uint64_t *clock);

/* counters.c */
extern backend_calls backend_counter_calls;
void backend_describe_counters(const struct probe *probe);

/* builders.c */
struct ibv_mw_bind_info backend_bind_info(struct bf_backend *b, const struct bf_record *request);
int backend_post_with_builders(struct bf_backend *b, const struct bf_record *call,
			       const struct object *qp);

/* domains.c, device_memory.c and regions.c */
extern backend_calls backend_domain_calls, backend_dm_calls;
/* As backend_created, for a PD, TD or DM, each of which starts with its context. */
int backend_created_in_context(struct bf_backend *b, struct object *object, void *handle);
void backend_created_mr(struct bf_backend *b, struct object *mr, struct ibv_mr *handle);

/* memory.c */
int backend_reserve_memory(struct bf_backend *b, struct bf_error *error);
void backend_release_memory(struct bf_backend *b);
/* Moves the buffers to the record's `address`, if it has one, and replies where they are. */
void backend_place_buffers(struct bf_backend *b, const struct bf_record *control);
/* Zeros that last until the program ends, at `address` unless that is 0. NULL if there is no room.
 */
void *backend_map_for_program(struct bf_backend *b, uint64_t address, size_t length);
void backend_recycle_memory(struct bf_backend *b, size_t used);
backend_control backend_map, backend_pattern, backend_write, backend_read;

/* events.c */
backend_control backend_get_events, backend_peek;
/* Before a call that may open a descriptor. */
void backend_note_descriptors(struct bf_backend *b);
/* Drops events, closes channels that are left, and returns how many descriptors have leaked. */
int backend_finish_events(struct bf_backend *b);
/* Emits the async events that have come, and returns a bit for each of their types. */
uint64_t backend_take_events(struct bf_backend *b);

/* faults.c */
extern backend_calls backend_fault_calls;

/* virtual.c */
/* What the NIC has been told since it was last asked, for the reply or for nobody. */
void backend_take_told(struct bf_backend *b, enum bf_op op, struct bf_record *reply);
void backend_begin_virtual(struct bf_backend *b);
void backend_finish_virtual(struct bf_backend *b);
void backend_stop_injecting(const struct bf_backend *b);
/* Around each use of a virtual NIC under a real driver, which other processes share. */
void backend_enter_function(const struct bf_backend *b);
void backend_leave_function(const struct bf_backend *b);
/* As backend_injected_failures, with those of such a NIC. */
uint64_t backend_all_injected(const struct bf_backend *b);
backend_control backend_run, backend_get_complaints;

#endif
