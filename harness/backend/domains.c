/* The calls on protection, thread and parent domains, and on imported handles of any kind. */
#include "harness/backend/allocators.h"
#include "harness/backend/handlers.h"

int backend_created_in_context(struct bf_backend *b, struct object *object, void *handle)
{
	int result = backend_created(b, object, handle);

	if (!result)
		SET(b->reply, IN_CONTEXT, *(struct ibv_context **)handle == object->context);
	return result;
}

static void alloc_pd(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *pd)
{
	backend_created_in_context(b, pd, ibv_alloc_pd(pd->context));
}

static void alloc_td(struct bf_backend *b, const struct bf_record *call, struct object *td)
{
	struct ibv_td_init_attr attributes = { .comp_mask = GET(call, EXTRA_MASK) };

	backend_created_in_context(b, td, ibv_alloc_td(td->context, &attributes));
}

static void parent_domain(struct bf_backend *b, const struct bf_record *call, struct object *parent)
{
	struct ibv_parent_domain_init_attr attributes = {
		.pd = parent->pd->handle,
		.td = HANDLE(b, call, TD),
		.comp_mask = GET(call, DOMAIN_FLAGS) |
			     (GET(call, ALLOCATOR) ? IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS : 0),
	};

	backend_add_allocator(b, call, parent, &attributes);
	backend_created_in_context(b, parent,
				   ibv_alloc_parent_domain(parent->context, &attributes));
}

static void import_pd(struct bf_backend *b, const struct bf_record *call, struct object *pd)
{
	const struct ibv_pd *original = HANDLE(b, call, TARGET);

	backend_created_in_context(b, pd, ibv_import_pd(pd->context, original->handle));
}

static void unimport(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *object)
{
	if (object->kind == BF_KIND_PD)
		ibv_unimport_pd(object->handle);
	else if (object->kind == BF_KIND_MR)
		ibv_unimport_mr(object->handle);
	else
		ibv_unimport_dm(object->handle);
	object->handle = NULL;
	backend_returned(b, 0);
}

backend_calls backend_domain_calls = {
	[BF_OP_ALLOC_PD] = alloc_pd,	       [BF_OP_ALLOC_TD] = alloc_td,
	[BF_OP_PARENT_DOMAIN] = parent_domain, [BF_OP_IMPORT_PD] = import_pd,
	[BF_OP_UNIMPORT] = unimport,
};
