/* XRC domains, which a file lets several handles share, and the QPs that are opened in them. */
#include "harness/judge/calls/rules.h"

/* The `domain` of its object is the first handle of its domain. */
struct xrcd {
	struct object object;
	unsigned file;
};

static const struct object *open_handle(const struct calls *calls)
{
	bool side = !DEVICE_HAS(calls, LOOPBACK) && ARGUMENT(calls, SIDE);
	uint64_t file = ARGUMENT(calls, FILE);

	for (const struct object *each = calls->objects->latest; each && file; each = each->earlier)
		if (each->kind == BF_KIND_XRCD && each->alive && each->side == side &&
		    ((const struct xrcd *)each)->file == file)
			return each;
	return NULL;
}

void bfj_rule_on_open_xrcd(struct calls *calls, struct call *call)
{
	uint64_t flags = value_or(&calls->base->call, BF_F_OFLAGS, BF_XRCD_CREATE);
	bool exists = open_handle(calls), creates = flags & BF_XRCD_CREATE;

	bfj_must_refuse(call, exists && creates && (flags & BF_XRCD_EXCLUSIVE), "exists");
	bfj_must_refuse(call, !exists && !creates && ARGUMENT(calls, FILE), "absent");
	bfj_may_refuse(call, !creates && (!exists || (flags & BF_XRCD_EXCLUSIVE)), "oflags");
	bfj_rule_on_unknown(calls, call);
}

void bfj_open_xrcd(struct calls *calls, struct call *call BF_UNUSED)
{
	const struct object *other = open_handle(calls);
	struct xrcd *xrcd = bfj_create(calls->objects, BF_KIND_XRCD, sizeof(*xrcd), MAYBE);

	xrcd->file = ARGUMENT(calls, FILE);
	xrcd->object.domain = other ? other->domain : &xrcd->object;
}

void bfj_rule_on_open_qp(struct calls *calls, struct call *call)
{
	const struct object *xrcd = bfj_argument(calls->objects, BF_F_XRCD, BF_KIND_XRCD);
	const struct qp *qp = call->target;

	bfj_must_refuse(call, qp->type != BF_QP_XRC_RECV, "type");
	bfj_must_refuse(call, xrcd && xrcd->domain != qp->xrcd, "other_domain");
	bfj_rule_on_unknown(calls, call);
}

void bfj_open_qp(struct calls *calls, struct call *call)
{
	bfj_check_returned(calls, call, BF_F_QP_NUM, ((const struct qp *)call->target)->number);
	bfj_query_qp(calls, call);
}
