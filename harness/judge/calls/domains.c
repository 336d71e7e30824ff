/* The calls that make domains, DMA handles, library buffers and further handles of an object. */
#include <errno.h>
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

#define MODEST_BYTES (16 << 20)
#define LARGEST_HINT 3
#define PLACEMENT (BF_DMAH_CPU_ID | BF_DMAH_MEM_TYPE)

void *bfj_create_in_context(struct calls *calls, const struct call *call, size_t size,
			    enum certainty hold)
{
	bfj_check_member(calls, call, BF_F_IN_CONTEXT, true);
	bfj_check_member(calls, call, BF_F_ITS_PD, ARGUMENT(calls, PD));
	return bfj_create(calls->objects, bf_operations[calls->base->call.op].result, size, hold);
}

void bfj_create_bare(struct calls *calls, struct call *call)
{
	struct object *object = bfj_create_in_context(calls, call, sizeof(*object), MAYBE);

	if (object->kind == BF_KIND_PD)
		object->domain = object;
}

void bfj_rule_on_alloc_td(struct calls *calls, struct call *call)
{
	bfj_must_refuse(call, ARGUMENT(calls, EXTRA_MASK), "comp_mask");
	bfj_may_refuse(call, !DEVICE_HAS(calls, EFA) && bfj_may_be_without(calls, "blueflame"),
		       "scarce");
}

void bfj_rule_on_parent_domain(struct calls *calls, struct call *call)
{
	uint64_t flags = ARGUMENT(calls, DOMAIN_FLAGS) & ~IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT;
	const struct object *pd = bfj_argument(calls->objects, BF_F_PD, BF_KIND_PD);

	/* libefa refuses it on purpose. */
	bfj_may_refuse(call, pd && pd->domain != pd && !DEVICE_HAS(calls, MLX5), "nested");
	bfj_must_refuse(call, flags & ~BF_DOMAIN_UNPROTECTED, "comp_mask");
	bfj_may_refuse(call, flags && !(DEVICE_HAS(calls, MLX5) && DEVICE_HAS(calls, REG_MR_EX)),
		       "comp_mask");
	bfj_may_refuse(call, ARGUMENT(calls, ALLOCATOR) && !DEVICE_HAS(calls, MLX5), "allocator");
	/* A pd_context is only for allocators. */
	bfj_may_refuse(call,
		       ARGUMENT(calls, DOMAIN_FLAGS) && !DEVICE_HAS(calls, MLX5) &&
			       !DEVICE_HAS(calls, EFA),
		       "comp_mask");
}

/* Unprotected memory may come from a heap of the kernel, whatever the allocator. */
void bfj_parent_domain(struct calls *calls, struct call *call)
{
	struct object *parent = bfj_create_in_context(calls, call, sizeof(*parent), SURELY);

	parent->domain = parent->domain ?: parent;
	if (DEVICE_HAS(calls, MLX5) && !(ARGUMENT(calls, DOMAIN_FLAGS) & BF_DOMAIN_UNPROTECTED))
		parent->allocator = ARGUMENT(calls, ALLOCATOR);
	bfj_keep(parent, bfj_argument(calls->objects, BF_F_TD, BF_KIND_TD), SURELY);
}

/* The new id is another name of the same object, so either can use it or destroy it. */
void bfj_import(struct calls *calls, struct call *call)
{
	struct object *object = call->target;
	const struct region *mr = call->target;

	object->is_imported = true;
	bfj_map_put(&calls->objects->by_id, ARGUMENT(calls, ID), object);
	bfj_check_member(calls, call, BF_F_IN_CONTEXT, true);
	if (object->kind != BF_KIND_MR)
		return;
	bfj_check_member(calls, call, BF_F_ITS_PD, ARGUMENT(calls, PD));
	bfj_check_member(calls, call, BF_F_MR_ADDR, 0);
	bfj_check_member(calls, call, BF_F_LKEY, mr->lkey);
	bfj_check_member(calls, call, BF_F_RKEY, mr->rkey);
	/* The kernel does not keep the length of an implicit MR. */
	if (mr->backing != BF_BACKING_IMPLICIT)
		bfj_check_member(calls, call, BF_F_MR_LENGTH, mr->length);
}

/* Older kernels have no DMA handles, and a device needs PCIe's processing hints for them. */
void bfj_rule_on_alloc_dmah(struct calls *calls, struct call *call)
{
	uint64_t mask = ARGUMENT(calls, DMAH_MASK), placement = mask & PLACEMENT;

	bfj_must_refuse(call, mask & ~(PLACEMENT | BF_DMAH_PH), "comp_mask");
	bfj_must_refuse(call, (mask & BF_DMAH_PH) && ARGUMENT(calls, PH) > LARGEST_HINT, "ph");
	bfj_must_refuse(call,
			(mask & BF_DMAH_MEM_TYPE) && ARGUMENT(calls, MEM_TYPE) > BF_MEM_PERSISTENT,
			"mem_type");
	bfj_must_refuse(call, (mask & BF_DMAH_CPU_ID) && ARGUMENT(calls, CPU_ID) > UINT16_MAX,
			"cpu_id");
	bfj_may_refuse(call, !(mask & BF_DMAH_PH) || (placement && placement != PLACEMENT),
		       "comp_mask");
	/* The process may not be allowed on that CPU. */
	bfj_may_refuse(call, placement, "cpu_id");
	bfj_may_lack(calls, call, NULL);
}

void bfj_rule_on_alloc_buf(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, !ARGUMENT(calls, LEN) || ARGUMENT(calls, LEN) > MODEST_BYTES, "len");
}

void bfj_alloc_buf(struct calls *calls, struct call *call)
{
	struct region *buffer = bfj_create(calls->objects, BF_KIND_BUF, sizeof(*buffer), MAYBE);

	buffer->members.pd = ARGUMENT(calls, PD);
	buffer->address = bf_get(call->result, BF_F_ADDRESS);
	buffer->length = ARGUMENT(calls, LEN);
	/* Only a parent domain can ask for memory in a dma-buf. */
	buffer->doubtful = buffer->object.parents[1].object && !DEVICE_HAS(calls, VIRTUAL);
}

void bfj_rule_on_export_fd(struct calls *calls, struct call *call)
{
	const struct region *memory = call->target;
	uint64_t error = bf_get(call->result, BF_F_RESULT);
	bool is_plain = memory->object.kind == BF_KIND_BUF && !memory->doubtful;

	bfj_must_refuse(call, is_plain, "no_dmabuf");
	bfj_may_refuse(call, memory->doubtful, "no_dmabuf");
	bfj_may_lack(calls, call, "dmabuf");
	if (is_plain && error && error != ENODATA && error != BF_RESULT_REFUSED)
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_ERRNO, .fault = "no_dmabuf", .expected = "enodata",
				   .observed = bfj_word(bf_words_result, error),
				   .field = BF_F_RESULT, .wanted = ENODATA),
			   "it failed with errno %" PRIu64, error);
}
