/* The calls on domains and what is registered in them: PDs, TDs, MRs and windows. */
#include "harness/backend/handlers.h"

static void alloc_pd(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *pd)
{
	backend_created(b, pd, ibv_alloc_pd(backend_context(b, pd->side)));
}

static void alloc_td(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *td)
{
	struct ibv_td_init_attr attributes = { 0 };

	backend_created(b, td, ibv_alloc_td(backend_context(b, td->side), &attributes));
}

static void parent_domain(struct bf_backend *b, const struct bf_record *call, struct object *parent)
{
	struct ibv_parent_domain_init_attr attributes = { .pd = parent->pd->handle,
							  .td = HANDLE(b, call, TD) };

	backend_created(b, parent,
			ibv_alloc_parent_domain(backend_context(b, parent->pd->side), &attributes));
}

static void report_keys(struct bf_backend *b, const struct ibv_mr *mr)
{
	SET(b->reply, LKEY, mr->lkey);
	SET(b->reply, RKEY, mr->rkey);
}

static void reg_mr(struct bf_backend *b, const struct bf_record *call, struct object *mr)
{
	if (!backend_created(b, mr,
			     ibv_reg_mr_iova2(mr->pd->handle, (void *)(uintptr_t)GET(call, ADDRESS),
					      GET(call, LEN), GET(call, IOVA), GET(call, ACCESS))))
		report_keys(b, mr->handle);
}

static void rereg_mr(struct bf_backend *b, const struct bf_record *call, struct object *mr)
{
	int returned = ibv_rereg_mr(mr->handle, GET(call, CHANGE), HANDLE(b, call, PD),
				    (void *)(uintptr_t)GET(call, ADDRESS), GET(call, LEN),
				    GET(call, ACCESS));

	/* The return value is an ibv_rereg_mr_err_code, and the cause is in errno. */
	backend_returned(b, returned ? -1 : 0);
	SET(b->reply, RETURNED, (int64_t)returned);
	report_keys(b, mr->handle);
}

static void alloc_mw(struct bf_backend *b, const struct bf_record *call, struct object *mw)
{
	struct ibv_mw *handle = ibv_alloc_mw(mw->pd->handle, GET(call, MW_TYPE));

	if (!backend_created(b, mw, handle))
		SET(b->reply, RKEY, handle->rkey);
}

backend_calls backend_region_calls = {
	[BF_OP_ALLOC_PD] = alloc_pd,	       [BF_OP_ALLOC_TD] = alloc_td,
	[BF_OP_PARENT_DOMAIN] = parent_domain, [BF_OP_REG_MR] = reg_mr,
	[BF_OP_REREG_MR] = rereg_mr,	       [BF_OP_ALLOC_MW] = alloc_mw,
};
