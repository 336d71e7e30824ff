/* Opens and closes a backend, and hands each record to its handler. */
#include "harness/backend/backend.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/backend/allocators.h"
#include "harness/backend/forks.h"
#include "harness/backend/handlers.h"
#include "harness/backend/lock_order.h"
#include "harness/backend/locks.h"
#include "harness/backend/own_memory.h"
#include "harness/backend/threads.h"
#include "harness/trace/pattern.h"
#include "src/vnic/control.h"

#define LEAST_MEMLOCK (2 << 20)

static backend_handler *const *const call_tables[] = {
	backend_device_query_calls, backend_port_query_calls, backend_mlx5_query_calls,
	backend_efa_query_calls,    backend_domain_calls,     backend_dm_calls,
	backend_context_calls,	    backend_region_calls,     backend_queue_calls,
	backend_qp_calls,	    backend_post_calls,	      backend_poll_calls,
	backend_event_calls,	    backend_virtual_calls,    backend_address_calls,
	backend_qp_attribute_calls, backend_tag_calls,	      backend_counter_calls,
	backend_fork_calls,	    backend_fault_calls,
};

static int attach(struct bf_backend *b, struct bf_error *error)
{
	b->calls[BF_OP_DESTROY] = backend_destroy;
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		for (size_t i = 0; i < BF_COUNT(call_tables); i++)
			b->calls[op] = call_tables[i][op] ?: b->calls[op];
		b->calls[op] = b->devices->provider->calls[op] ?: b->calls[op];
	}
	return backend_reserve_memory(b, error);
}

static struct devices *new_devices(const struct bf_backend_target *target)
{
	struct devices *devices = bf_alloc(1, sizeof(*devices));
	bool has_peer = target->peer_device && strcmp(target->peer_device, target->device) != 0;

	devices->is_virtual = bf_vnic_is_device(target->device) && !target->like_hardware;
	devices->function =
		bf_vnic_is_device(target->device) ? -1 : bf_vnic_function_open(target->device);
	devices->target = (struct bf_backend_target){
		.device = bf_strdup(target->device),
		.peer_device = has_peer ? bf_strdup(target->peer_device) : NULL,
		.port = target->port ?: 1,
		.gid_index = target->gid_index,
		.pkey_index = target->pkey_index,
		.exclusive = target->exclusive || devices->is_virtual,
		.inits_fork = target->inits_fork,
		.like_hardware = target->like_hardware,
		.max_rq_wr = target->max_rq_wr,
		.has_second_host = target->has_second_host,
	};
	pthread_mutex_init(&devices->lock, NULL);
	return devices;
}

void bf_backend_prepare(void)
{
	bf_pattern_prepare();
	backend_interpose(false);
}

static struct bf_backend *new_backend(struct devices *devices)
{
	struct bf_backend *b = bf_alloc(1, sizeof(*b));

	b->devices = devices;
	b->lock_order = lock_order_new();
	return b;
}

struct bf_backend *bf_backend_open(const struct bf_backend_target *target, struct bf_error *error)
{
	struct bf_backend *b = new_backend(new_devices(target));
	bool is_open;

	b->owns_devices = true;
	backend_enter_function(b);
	is_open = !backend_open_devices(b->devices, error) &&
		  !backend_describe_devices(b->devices, error) && !attach(b, error);
	backend_leave_function(b);
	if (is_open) {
		/* A context that a program opens may have other limits. */
		b->devices->target.max_rq_wr = 0;
		return b;
	}
	bf_backend_close(b);
	return NULL;
}

struct bf_backend *bf_backend_share(struct bf_backend *original, struct bf_error *error)
{
	struct bf_backend *b = new_backend(original->devices);

	b->devices->shared = true;
	if (!attach(b, error))
		return b;
	bf_backend_close(b);
	return NULL;
}

void bf_backend_close(struct bf_backend *b)
{
	if (b->owns_devices) {
		backend_close_devices(b->devices);
		if (b->devices->function >= 0)
			close(b->devices->function);
		pthread_mutex_destroy(&b->devices->lock);
		free((char *)b->devices->target.device);
		free((char *)b->devices->target.peer_device);
		free(b->devices);
	}
	backend_free_threads(b);
	lock_order_free(b->lock_order);
	backend_release_memory(b);
	free(b->answer);
	backend_close_xrcd_files(b);
	free(b);
}

const struct bf_backend_info *bf_backend_info(const struct bf_backend *b)
{
	return &b->devices->info;
}

int bf_backend_reopen(struct bf_backend *b, struct bf_error *error)
{
	int status;

	backend_close_devices(b->devices);
	/* Or the context's own objects would take their numbers from the program before. */
	if (b->devices->is_virtual)
		bf_vnic_begin();
	backend_enter_function(b);
	status = backend_open_devices(b->devices, error);
	backend_leave_function(b);
	return status;
}

int bf_backend_check_memlock(struct bf_backend *b, uint64_t *pin_budget, struct bf_error *error)
{
	static const size_t enough = LEAST_MEMLOCK;
	struct ibv_pd *pd = ibv_alloc_pd(backend_context(b, BF_SIDE_LOCAL));
	void *memory = bf_alloc(enough, 1);
	struct ibv_mr *mr = pd ? ibv_reg_mr(pd, memory, enough, IBV_ACCESS_LOCAL_WRITE) : NULL;
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
	int cause = errno;

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (mr)
		ibv_dereg_mr(mr);
	if (pd)
		ibv_dealloc_pd(pd);
	free(memory);
	if (!mr)
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "cannot register 2 MiB on %s: %s. The memlock limit is %llu KiB; "
			       "raise it with `ulimit -l`, limits.conf or systemd's LimitMEMLOCK",
			       b->devices->info.device.name, strerror(cause),
			       (unsigned long long)limit.rlim_cur >> 10);
	if (geteuid() != 0)
		*pin_budget = BF_MIN(*pin_budget, limit.rlim_cur / 2);
	return 0;
}

static void take_census(const struct bf_backend *b, struct bf_census *census)
{
	bf_take_census(census);
	if (!bf_vnic_attached())
		census->pinned = backend_pinned_kib();
	if (b->devices->function >= 0)
		census->objects = bf_vnic_function_objects(b->devices->function);
}

static void begin(struct bf_backend *b, const struct bf_record *control)
{
	b->object_count = 0;
	b->far_sides = GET(control, MASK);
	b->imports_memory = false;
	TAILQ_INIT(&b->own_objects);
	backend_place_buffers(b, control);
	backend_begin_virtual(b);
	take_census(b, &b->census);
}

static void finish(struct bf_backend *b, const struct bf_record *control)
{
	int64_t lent_buffers = backend_finish_contexts(b);
	int descriptors = backend_finish_events(b);
	struct bf_census now;

	backend_kill_children(b);
	take_census(b, &now);
	b->has_stray_fork_ranges |= now.fork_ranges != b->census.fork_ranges;
	b->reply->kind = BF_RECORD_CENSUS;
	SET(b->reply, HEAP, BF_MAX(now.heap - b->census.heap, 0) + lent_buffers);
	SET(b->reply, MAPPINGS, BF_MAX(now.mappings - b->census.mappings, 0));
	SET(b->reply, DESCRIPTORS, BF_MAX(descriptors, 0));
	if (now.fork_ranges != b->census.fork_ranges && !b->imports_memory)
		SET(b->reply, FORK_RANGES, 1);
	if (now.pinned > b->census.pinned)
		SET(b->reply, PINNED, now.pinned - b->census.pinned);
	if (b->devices->is_virtual || b->devices->function >= 0)
		SET(b->reply, OBJECTS, BF_MAX(now.objects - b->census.objects, 0));
	backend_forget_locks();
	lock_order_finish(b->lock_order, b->sink);
	backend_finish_virtual(b);
	backend_recycle_memory(b, GET(control, LEN));
}

/* No library can undo a creation, whatever made it fail, if the destroy that does so fails too. */
static void dispatch(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	bool may_undo = HAS(call, ID) && b->injecting && backend_drives_device(b);

	if (may_undo)
		bf_vnic_spare_destroys(true);
	if (b->calls[call->op])
		b->calls[call->op](b, call, object);
	else
		backend_returned(b, EOPNOTSUPP);
	if (may_undo)
		bf_vnic_spare_destroys(false);
}

static void make_call(struct bf_backend *b, const struct bf_record *call)
{
	struct object *object =
		HAS(call, ID) ? backend_new_object(b, call) : OBJECT(b, call, TARGET);
	bool was_injecting = b->injecting;
	uint64_t injected;

	backend_enter_call(b, call);
	injected = was_injecting ? backend_all_injected(b) : 0;
	b->reply->kind = BF_RECORD_RETURN;
	b->imports_memory |= call->op == BF_OP_IMPORT_MR || call->op == BF_OP_REIMPORT_DEVX;
	b->contexts.choices += call->op == BF_OP_CHOOSE;
	backend_take_told(b, call->op, NULL);
	errno = 0;
	backend_guard_memory(b);
	backend_begin_locks(b, call);
	dispatch(b, call, object);
	backend_end_locks(b->reply);
	backend_guard_memory(NULL);
	/* After a switch, the NIC may have been told something by another call. */
	backend_take_told(b, call->op, backend_leave_call(b, call) ? NULL : b->reply);
	if (!bf_op_is(call->op, BF_TRAIT_POLL))
		bf_vnic_wake();
	if (b->allocators)
		backend_report_callbacks(b, call);
	if (was_injecting && backend_all_injected(b) != injected)
		SET(b->reply, INJECTED, true);
}

static backend_control *const handlers[BF_RECORD_KIND_COUNT] = {
	[BF_RECORD_CALL] = make_call,
	[BF_RECORD_WRITE] = backend_write,
	[BF_RECORD_BEGIN] = begin,
	[BF_RECORD_FINISH] = finish,
	[BF_RECORD_MAP] = backend_map,
	[BF_RECORD_PATTERN] = backend_pattern,
	[BF_RECORD_READ] = backend_read,
	[BF_RECORD_RUN] = backend_run,
	[BF_RECORD_ADVANCE] = backend_run,
	[BF_RECORD_GET_EVENTS] = backend_get_events,
	[BF_RECORD_GET_COMPLAINTS] = backend_get_complaints,
	[BF_RECORD_PEEK] = backend_peek,
	[BF_RECORD_YIELD] = backend_yield,
};

void bf_backend_call(struct bf_backend *b, const struct bf_record *call,
		     const struct bf_packed_request *requests, const struct bf_backend_sink *sink,
		     struct bf_record *reply)
{
	b->requests = requests;
	b->sink = sink;
	b->reply = reply;
	bf_record_init(reply, call->kind, call->op);
	bf_vnic_keep_time();
	if (handlers[call->kind])
		handlers[call->kind](b, call);
}
