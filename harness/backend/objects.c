/* What all calls have in common: the result in the reply, and the life of an object. */
#include "harness/backend/objects.h"

#include <errno.h>
#include <stdlib.h>

#include "config.h"
#include "harness/backend/provider.h"
#include "harness/backend/threads.h"

struct object *backend_new_object(struct bf_backend *b, const struct bf_record *call)
{
	struct object *object = OBJECT(b, call, ID);

	/* The ids in between are those of a second host. */
	while (b->object_count < GET(call, ID))
		b->objects[b->object_count++].handle = NULL;
	*object = (struct object){
		.kind = bf_operations[call->op].result,
		.id = GET(call, ID),
		.side = GET(call, SIDE),
		.pd = OBJECT(b, call, PD),
		.owner = b,
	};
	if (object->pd)
		object->context = object->pd->context;
	else
		object->context = HANDLE(b, call, CONTEXT) ?: backend_context(b, object->side);
	return object;
}

static int cause_in_errno(void)
{
	return errno ? abs(errno) : BF_RESULT_REFUSED;
}

int backend_returned(struct bf_backend *b, int returned)
{
	int result = returned == -1 ? cause_in_errno() : abs(returned);

	SET(b->reply, RESULT, result);
	SET(b->reply, RETURNED, (int64_t)returned);
	return result;
}

int backend_created(struct bf_backend *b, struct object *object, void *handle)
{
	int result = handle ? 0 : cause_in_errno();

	SET(b->reply, RESULT, result);
	if (!handle && errno < 0)
		SET(b->reply, RETURNED, (int64_t)errno);
	object->handle = handle;
	if (handle && object->ops)
		TAILQ_INSERT_TAIL(&b->own_objects, object, link);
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
	case BF_KIND_DM:      return ibv_free_dm(handle);
#ifdef HAVE_REG_MR_EX
	case BF_KIND_DMAH:    return ibv_dealloc_dmah(handle);
	case BF_KIND_BUF:     ibv_free_buf(handle); return 0;
#endif
	case BF_KIND_CHANNEL: return ibv_destroy_comp_channel(handle);
	case BF_KIND_SRQ:     return ibv_destroy_srq(handle);
	case BF_KIND_XRCD:    return ibv_close_xrcd(handle);
	case BF_KIND_AH:      return ibv_destroy_ah(handle);
	case BF_KIND_CQ:      return ibv_destroy_cq(handle);
	default:	      return ibv_destroy_qp(handle);
	}
	/* clang-format on */
}

void backend_destroy(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *object)
{
	if (backend_returned(b, object->ops ? object->ops->destroy(object)
					    : OVERLAPPING(call_destructor(object))))
		return;
	object->handle = NULL;
	if (object->ops)
		TAILQ_REMOVE(&b->own_objects, object, link);
	else if (object->own)
		b->devices->provider->release(b, object);
}
