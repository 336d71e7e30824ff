/* The calls that make, import and free DevX objects. */
#include <errno.h>
#include <stdlib.h>

#include "harness/judge/calls/devx.h"
#include "harness/trace/devx.h"

#define ADAPTER_PAGE 4096
#define MODEST_UMEM (16 << 20)
#define MODEST_ENTRIES 4096
#define LARGEST_QPN 0xffffff
#define UMEM_RIGHTS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)
#define CLASS_SHIFT 52
#define OFFSET_SHIFT 32

void bfj_rule_on_reg_umem(struct calls *calls, struct call *call)
{
	uint64_t page_sizes = value_or(&calls->base->call, BF_F_UMEM_PAGE_SIZES, UINT64_MAX);
	uint64_t access = ARGUMENT(calls, ACCESS), length = ARGUMENT(calls, LEN);

	bfj_must_refuse(call, ARGUMENT(calls, DEVX_UNKNOWN_FLAG), "comp_mask");
	bfj_must_refuse(call, ARGUMENT(calls, UMEM_SOURCE) > BF_UMEM_DMABUF, "dmabuf_fd");
	bfj_must_refuse(call, page_sizes < ADAPTER_PAGE, "page_sizes");
	bfj_must_refuse(call,
			(access & IBV_ACCESS_REMOTE_WRITE) && !(access & IBV_ACCESS_LOCAL_WRITE),
			"access");
	bfj_may_refuse(call, !(page_sizes & ADAPTER_PAGE), "page_sizes");
	bfj_may_refuse(call, access & ~UMEM_RIGHTS, "access");
	bfj_may_refuse(call, !length || length > MODEST_UMEM, "len");
	/* An old kernel takes neither page sizes nor a dma-buf. */
	if (bf_umem_needs_ex(&calls->base->call))
		bfj_may_lack_devx(calls, call, "dmabuf");
}

/* The first version of rdma-core that is known to have the object's flag. */
static unsigned first_version(enum bf_devx_object what)
{
	return what == BF_DEVX_VAR_TLP ? 65 : what == BF_DEVX_UAR_DEDICATED ? 56 : 0;
}

static void rule_on_cq(struct calls *calls, struct call *call)
{
	const struct devx_object *umem = bfj_argument(calls->objects, BF_F_UMEM, BF_KIND_DEVX);
	uint64_t entries = ARGUMENT(calls, CQE);

	bfj_may_refuse(call, !umem || umem->bytes < bf_devx_cq_bytes(entries), "umem");
	bfj_may_refuse(call, !entries || entries > MODEST_ENTRIES, "cqe");
}

static void rule_on_pacing(struct calls *calls, struct call *call)
{
	uint64_t length = value_or(&calls->base->call, BF_F_IN_LEN, BF_DEVX_PACING_CONTEXT);

	bfj_must_refuse(call, !length || length > LONGEST_ATTRIBUTE, "in_len");
	bfj_may_refuse(call, length < sizeof(uint32_t) || length > BF_DEVX_PACING_CONTEXT,
		       "in_len");
	bfj_may_refuse(call, !ARGUMENT(calls, PACING_RATE), "rate");
}

void bfj_rule_on_create_devx(struct calls *calls, struct call *call)
{
	enum bf_devx_object what = ARGUMENT(calls, DEVX_OBJECT);
	enum bf_devx_family family = bf_devx_family(what);
	bool takes_flags = family == BF_FAMILY_UAR || family == BF_FAMILY_VAR ||
			   family == BF_FAMILY_PACING || family == BF_FAMILY_EVENT_CHANNEL;

	bfj_must_refuse(call, takes_flags && ARGUMENT(calls, DEVX_UNKNOWN_FLAG), "flags");
	if (family == BF_FAMILY_OBJ)
		bfj_rule_on_devx_command(calls, call);
	if (family == BF_FAMILY_PACING)
		rule_on_pacing(calls, call);
	if (what == BF_DEVX_CQ)
		rule_on_cq(calls, call);
	else if (what != BF_DEVX_PD)
		bfj_may_lack_devx(calls, call,
				  family == BF_FAMILY_UAR ? "blueflame" : "general_objects");
	bfj_may_refuse(call, family == BF_FAMILY_MSI_VECTOR || family == BF_FAMILY_EQ, "vfio");
	bfj_may_refuse(call, bfj_is_older_than(calls, first_version(what)), "old_library");
	call->ruling.fault = call->ruling.fault ?: bfj_word(bf_words_devx_object, what);
}

/* Whether two live objects may have one number. */
static bool may_share(const struct devx_object *one, const struct devx_object *other)
{
	return one->what == other->what &&
	       (one->what == BF_DEVX_UAR_NC ||
		(one->what == BF_DEVX_PACING && one->pacing_rate == other->pacing_rate));
}

static void check_number(struct calls *calls, const struct call *call,
			 const struct devx_object *object)
{
	enum bf_devx_family family = bf_devx_family(object->what);
	uint64_t number = bf_get(call->result, BF_F_DEVX_NUMBER), place = number;
	uint64_t class = family == BF_FAMILY_OBJ ? BF_FAMILY_COUNT + object->what : family;
	struct devx_answer *fact;

	/* The registers of several UARs lie in one page. */
	if (family == BF_FAMILY_UAR)
		place |= bf_get(call->result, BF_F_DEVX_BYTES) % LARGEST_PAGE << OFFSET_SHIFT;
	fact = bfj_devx_fact(calls, FACT_NUMBER, object->object.side, class << CLASS_SHIFT | place);
	if (fact->holder && fact->holder->object.alive && !may_share(fact->holder, object))
		bfj_require_field(calls, call, BF_F_DEVX_NUMBER, false, "taken");
	fact->holder = object;
	if (family == BF_FAMILY_RESERVED_QPN) {
		const struct qp *qp = bfj_find_qp(calls->queues, object->object.side, number);

		bfj_require_field(calls, call, BF_F_DEVX_NUMBER, !qp || !qp->object.alive, "taken");
		bfj_require_field(calls, call, BF_F_DEVX_NUMBER, number > 1 && number < LARGEST_QPN,
				  "impossible");
	}
}

static void check_page(struct calls *calls, const struct call *call, enum bf_devx_family family)
{
	uint64_t bytes = bf_get(call->result, BF_F_DEVX_BYTES);

	if (family == BF_FAMILY_VAR)
		bfj_require_field(calls, call, BF_F_DEVX_BYTES, bytes && bytes % ADAPTER_PAGE == 0,
				  "impossible");
	if (family == BF_FAMILY_UAR)
		bfj_require_field(calls, call, BF_F_DEVX_BYTES,
				  bytes < LARGEST_PAGE && bytes % sizeof(uint64_t) == 0 &&
					  bytes % ADAPTER_PAGE >= ADAPTER_PAGE / 2,
				  "impossible");
}

void bfj_create_devx(struct calls *calls, struct call *call)
{
	enum bf_devx_object what = ARGUMENT(calls, DEVX_OBJECT);
	struct devx_object *object;

	if (bf_devx_family(what) == BF_FAMILY_OBJ)
		bfj_check_devx_answer(calls, call);
	if (!call->succeeded)
		return;
	object = bfj_create(calls->objects, BF_KIND_DEVX, sizeof(*object), NEVER);
	object->what = what;
	if (what == BF_DEVX_RESERVED_QPN)
		bfj_note_reserved_qpn(calls);
	if (what == BF_DEVX_CQ)
		object->entries = BF_BIT(bfj_magnitude(ARGUMENT(calls, CQE))) - 1;
	/* A short context holds only a part of the rate. */
	if (value_or(&calls->base->call, BF_F_IN_LEN, sizeof(uint32_t)) >= sizeof(uint32_t))
		object->pacing_rate = ARGUMENT(calls, PACING_RATE);
	else if (bf_devx_family(what) == BF_FAMILY_PACING)
		return;
	if (ARGUMENT(calls, ADDRESS) % ADAPTER_PAGE == 0 &&
	    (ARGUMENT(calls, ACCESS) & IBV_ACCESS_LOCAL_WRITE))
		object->bytes = ARGUMENT(calls, LEN);
	bfj_keep(&object->object, bfj_argument(calls->objects, BF_F_UMEM, BF_KIND_DEVX), MAYBE);
	bfj_feature(calls->base, FEATURE_SHAPE, calls->base->call.op, what,
		    bfj_magnitude(object->bytes));
	check_page(calls, call, bf_devx_family(what));
	if (bf_has(call->result, BF_F_DEVX_NUMBER))
		check_number(calls, call, object);
}

/* An old kernel maps a UAR only once, and only a new one exports it. */
void bfj_rule_on_page(struct calls *calls, struct call *call)
{
	bfj_may_lack_devx(calls, call, NULL);
}

void bfj_reimport_devx(struct calls *calls, struct call *call)
{
	bfj_check_answer(calls, call, BF_F_SAME_IMPORT, true);
}

void bfj_rule_on_free_qpn(struct calls *calls BF_UNUSED, struct call *call)
{
	bfj_must_refuse(call, true, "not_reserved");
}
