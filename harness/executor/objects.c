/* What all objects have in common: a side, a PD, the budgets, creation and destruction. */
#include "harness/executor/internal.h"

#include "harness/executor/devx.h"

static const enum bf_field placing_fields[] = {
	BF_F_PD, BF_F_CQ, BF_F_RECV_CQ, BF_F_SRQ, BF_F_XRCD, BF_F_CHANNEL, BF_F_TD,
};

bool exec_same_device(const struct bf_executor *x, enum bf_side one, enum bf_side other)
{
	return one == other || FEATURE(x, LOOPBACK);
}

/* With two devices, an object goes where the objects that it is made from are. */
int exec_choose_side(struct bf_executor *x, struct bf_record *call)
{
	const struct object *first = NULL;

	if (FEATURE(x, LOOPBACK)) {
		SET_DEFAULT(call, SIDE, HAS(call, PD) ? OBJECT(x, call, PD)->side : BF_SIDE_LOCAL);
		return 0;
	}
	for (size_t i = 0; i < BF_COUNT(placing_fields); i++) {
		const struct object *object = exec_object(x, bf_get(call, placing_fields[i]));

		if (object && first && object->side != first->side)
			return exec_skip(x, "the objects belong to different devices");
		if (object)
			first = object;
	}
	SET(call, SIDE, first ? first->side : GET(call, SIDE));
	return 0;
}

static struct object *own(struct bf_executor *x, struct object **kept, enum bf_op op,
			  enum bf_side side)
{
	struct bf_record call;

	if (!*kept) {
		exec_new_call(x, &call, op);
		SET(&call, SIDE, side);
		*kept = exec_implicit(x, &call);
	}
	return *kept;
}

struct object *exec_choose_pd(struct bf_executor *x, struct bf_record *call)
{
	struct object *pd = OBJECT(x, call, PD);

	if (exec_choose_side(x, call))
		return NULL;
	if (!pd)
		pd = own(x, &x->run.own_pd[GET(call, SIDE)], BF_OP_ALLOC_PD, GET(call, SIDE));
	if (pd)
		SET(call, PD, pd->id);
	return pd;
}

struct object *exec_own_xrcd(struct bf_executor *x, enum bf_side side)
{
	return own(x, &x->run.own_xrcd[side], BF_OP_OPEN_XRCD, side);
}

/* The libraries write a ring from end to end, so a huge one costs as much as a huge message. */
int exec_afford_ring(struct bf_executor *x, uint64_t bytes)
{
	uint64_t most = x->run.execution->max_bytes;

	if (most && bytes > most)
		return exec_skip(x, "the queue is larger than this run allows");
	return 0;
}

static void charge(struct link *link, int64_t objects, int64_t bytes)
{
	__atomic_add_fetch(&link->objects, objects, __ATOMIC_RELAXED);
	__atomic_add_fetch(&link->pinned, bytes, __ATOMIC_RELAXED);
}

static const char *budget_obstacle(const struct bf_executor *x, uint64_t pinned)
{
	const struct link *link = x->link;
	uint64_t already = __atomic_load_n(&link->pinned, __ATOMIC_RELAXED);

	if (x->run.object_count == MAX_OBJECTS ||
	    __atomic_load_n(&link->objects, __ATOMIC_RELAXED) >= link->object_budget)
		return "over the budget of device objects";
	if (pinned > link->pin_budget || already > link->pin_budget - pinned)
		return "over the budget of pinned memory";
	return NULL;
}

struct object *exec_create(struct bf_executor *x, struct bf_record *call, uint64_t pinned)
{
	struct object *object = &x->objects[x->run.object_count];
	const char *obstacle = budget_obstacle(x, pinned);

	if (obstacle) {
		exec_forbid(x, obstacle);
		return NULL;
	}
	memset(object, 0, sizeof(*object));
	object->kind = bf_operations[call->op].result;
	object->id = x->run.object_count + 1;
	object->side = GET(call, SIDE);
	object->pd = OBJECT(x, call, PD);
	object->owner = x;
	object->pinned = pinned;
	SET(call, ID, object->id);
	if (!exec_enter(x, call)) {
		UNSET(call, ID);
		return NULL;
	}
	x->run.object_count++;
	return object;
}

int exec_created(struct bf_executor *x, struct object *object, void *handle)
{
	int result = exec_leave_with(x, handle);

	if (handle) {
		object->handle = handle;
		object->alive = true;
		TAILQ_INSERT_TAIL(LIVING(x, object->kind), object, living);
		charge(x->link, 1, object->pinned);
	}
	return result;
}

static int call_destructor(struct object *object)
{
	void *handle = object->handle;

	/* clang-format off */
	switch (object->kind) {
	case BF_KIND_PD:      return ibv_dealloc_pd(handle);
	case BF_KIND_TD:      return ibv_dealloc_td(handle);
	case BF_KIND_MR:      return ibv_dereg_mr(handle);
	case BF_KIND_MW:      return ibv_dealloc_mw(handle);
	case BF_KIND_MKEY:    return mlx5dv_destroy_mkey(handle);
	case BF_KIND_CHANNEL: return ibv_destroy_comp_channel(handle);
	case BF_KIND_SRQ:     return ibv_destroy_srq(handle);
	case BF_KIND_XRCD:    return ibv_close_xrcd(handle);
	case BF_KIND_AH:      return ibv_destroy_ah(handle);
	case BF_KIND_CQ:      return object->cq.devx ? exec_devx_destroy_cq(object) : ibv_destroy_cq(handle);
	default:	      return object->qp.devx ? exec_devx_destroy_qp(object) : ibv_destroy_qp(handle);
	}
	/* clang-format on */
}

int exec_destroy_object(struct bf_executor *x, struct object *object)
{
	struct bf_record call;
	int result;

	bf_record_init(&call, BF_RECORD_CALL, BF_OP_DESTROY);
	SET(&call, TARGET, object->id);
	if (!exec_enter(x, &call))
		return SKIPPED;
	result = exec_return(x, call_destructor(object));
	if (result)
		return result;
	object->alive = false;
	TAILQ_REMOVE(LIVING(x, object->kind), object, living);
	charge(x->link, -1, -(int64_t)object->pinned);
	if (object->kind == BF_KIND_QP && object->qp.cm_id)
		exec_iwarp_release(x, object);
	return 0;
}

/* The program cannot name a PD's implicit MRs and AHs, so they go when nothing else holds it. */
static void vacate(struct bf_executor *x, const struct object *pd)
{
	for (size_t i = pd->id; i < x->run.object_count; i++)
		if (x->objects[i].alive && x->objects[i].pd == pd && !x->objects[i].implicit)
			return;
	for (size_t i = x->run.object_count; i-- > pd->id;)
		if (x->objects[i].alive && x->objects[i].pd == pd)
			exec_destroy_object(x, &x->objects[i]);
}

int exec_destroy(struct bf_executor *x, struct bf_record *call)
{
	struct object *object = OBJECT(x, call, TARGET);
	const char *obstacle = exec_destroy_obstacle(x, object);

	if (obstacle)
		return exec_skip(x, obstacle);
	if (object->kind == BF_KIND_QP && object->in_use &&
	    exec_check_exclusive(x, "destroying a QP with traffic on its way needs --exclusive"))
		return SKIPPED;
	if (object->kind == BF_KIND_PD)
		vacate(x, object);
	/* The kernel discards the events of a destroyed object that have not been read. */
	if (object->kind & (BF_KIND_QP | BF_KIND_CQ | BF_KIND_SRQ))
		exec_collect_events(x);
	return exec_destroy_object(x, object);
}
