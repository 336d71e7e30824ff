/* The calls on addresses: their handles, those that come from completions, and multicast groups. */
#include <errno.h>
#include <string.h>

#include "harness/backend/address.h"
#include "harness/backend/attributes.h"
#include "harness/backend/handlers.h"

static void finish_ah(struct bf_backend *b, struct object *ah, struct ibv_ah *handle)
{
	if (backend_created(b, ah, handle))
		return;
	MEMBER(b, CONTEXT, handle->context, ((struct ibv_pd *)ah->pd->handle)->context);
	MEMBER(b, PD, handle->pd, ah->pd->handle);
}

static void create_ah(struct bf_backend *b, const struct bf_record *call, struct object *ah)
{
	struct ibv_ah_attr address =
		backend_chosen_address(b, call, BF_PRIMARY_PATH, ah->side, !ah->side);

	address.port_num = GET(call, PORT);
	if (GET(call, GROUP)) {
		address.is_global = true;
		address.dlid = BF_FIRST_MLID + GET(call, GROUP);
		address.grh.dgid = backend_group_gid(GET(call, GROUP));
	}
	backend_report_address(b->reply, BF_PRIMARY_PATH, &address);
	backend_report_ends(b, &address, ah->side, !ah->side);
	errno = 0;
	finish_ah(b, ah, ibv_create_ah(ah->pd->handle, &address));
}

static struct ibv_wc completion_of(const struct bf_record *call)
{
	return (struct ibv_wc){
		.wr_id = GET(call, WR_ID),
		.opcode = IBV_WC_RECV,
		.src_qp = GET(call, REMOTE_QPN),
		.wc_flags = GET(call, WC_FLAGS),
		.slid = GET(call, SLID),
		.sl = GET(call, SL),
		.dlid_path_bits = GET(call, DLID_PATH_BITS),
	};
}

static struct ibv_grh grh_of(const struct bf_record *call)
{
	struct ibv_grh grh;

	memcpy(&grh, (void *)(uintptr_t)call->values[BF_F_ADDRESS], sizeof(grh));
	return grh;
}

static void init_ah_from_wc(struct bf_backend *b, const struct bf_record *call,
			    BF_UNUSED struct object *none)
{
	struct ibv_wc wc = completion_of(call);
	struct ibv_grh grh = grh_of(call);
	enum bf_side side = GET(call, SIDE);
	struct ibv_ah_attr address;

	memset(&address, UNWRITTEN, sizeof(address));
	if (backend_returned(b, ibv_init_ah_from_wc(backend_context(b, side), GET(call, PORT), &wc,
						    &grh, &address)))
		return;
	backend_report_address(b->reply, BF_PRIMARY_PATH, &address);
	backend_report_ends(b, &address, side, !side);
}

static void create_ah_from_wc(struct bf_backend *b, const struct bf_record *call, struct object *ah)
{
	struct ibv_wc wc = completion_of(call);
	struct ibv_grh grh = grh_of(call);

	finish_ah(b, ah, ibv_create_ah_from_wc(ah->pd->handle, &wc, &grh, GET(call, PORT)));
}

static void change_membership(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	union ibv_gid gid = backend_group_gid(GET(call, GROUP));

	backend_returned(b, call->op == BF_OP_ATTACH_MCAST
				    ? ibv_attach_mcast(qp->handle, &gid, GET(call, MLID))
				    : ibv_detach_mcast(qp->handle, &gid, GET(call, MLID)));
}

backend_calls backend_address_calls = {
	[BF_OP_CREATE_AH] = create_ah,
	[BF_OP_INIT_AH_FROM_WC] = init_ah_from_wc,
	[BF_OP_CREATE_AH_FROM_WC] = create_ah_from_wc,
	[BF_OP_ATTACH_MCAST] = change_membership,
	[BF_OP_DETACH_MCAST] = change_membership,
};
