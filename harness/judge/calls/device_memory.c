/* The calls on device memory. The model knows it by the addresses of its image in the process. */
#include "harness/judge/calls/rules.h"

#define MODEST_ALIGNMENT 6 /* as a power of two */
#define COPIED_WORD 4

static bool is_beyond(const struct calls *calls, const struct region *dm)
{
	uint64_t offset = ARGUMENT(calls, OFFSET);

	return offset > dm->length || ARGUMENT(calls, LEN) > dm->length - offset;
}

/* All the users of a device share its memory. The other types are for a privileged one. */
void bfj_rule_on_alloc_dm(struct calls *calls, struct call *call)
{
	bfj_must_refuse(call, ARGUMENT(calls, EXTRA_MASK) || ARGUMENT(calls, EXTRA_DV_MASK),
			"comp_mask");
	bfj_must_refuse(call, ARGUMENT(calls, DM_TYPE) > BF_DM_TYPE_ENCAP, "dm_type");
	bfj_may_refuse(call, ARGUMENT(calls, DM_TYPE), "dm_type");
	if (!ARGUMENT(calls, DM_TYPE))
		bfj_rule_on_size(calls, call, BF_F_LEN, BF_F_MAX_DM, UINT64_MAX);
	bfj_may_refuse(call, ARGUMENT(calls, LOG_ALIGN) > MODEST_ALIGNMENT, "log_align");
	bfj_may_refuse(call, !DEVICE_HAS(calls, VIRTUAL) || calls->objects->device_memories,
		       "scarce");
	bfj_rule_on_ioctl(calls, call);
}

void bfj_alloc_dm(struct calls *calls, struct call *call)
{
	struct region *dm = bfj_create_in_context(calls, call, sizeof(*dm), MAYBE);

	bfj_check_member(calls, call, BF_F_HAS_HANDLE, true);
	dm->address = ARGUMENT(calls, ADDRESS);
	dm->length = ARGUMENT(calls, LEN);
	dm->doubtful = !dm->address;
	calls->objects->device_memories++;
}

/* Nothing brings its image up to date any more. */
void bfj_free_dm(struct calls *calls, struct call *call)
{
	const struct region *dm = call->target;

	if (dm->address)
		bfj_shadow_forget(&calls->memory->shadow, dm->address, dm->length);
	calls->objects->device_memories--;
}

void bfj_rule_on_copy_dm(struct calls *calls, struct call *call)
{
	bfj_must_refuse(call, is_beyond(calls, call->target),
			ARGUMENT(calls, OFFSET) + ARGUMENT(calls, LEN) < ARGUMENT(calls, LEN)
				? "wraps"
				: "range");
	bfj_may_refuse(call, (ARGUMENT(calls, OFFSET) | ARGUMENT(calls, LEN)) % COPIED_WORD,
		       "misaligned");
}

void bfj_copy_dm(struct calls *calls, struct call *call)
{
	const struct region *dm = call->target;
	uint64_t device = dm->address + ARGUMENT(calls, OFFSET), host = ARGUMENT(calls, ADDRESS);
	uint64_t length = ARGUMENT(calls, LEN);
	bool is_write = calls->base->call.op == BF_OP_COPY_TO_DM;

	if (is_beyond(calls, dm))
		bfj_shadow_forget(&calls->memory->shadow, is_write ? dm->address : host,
				  is_write ? dm->length : BF_MIN(length, UINT32_MAX));
	else if (length && host != device)
		bfj_copy_by_cpu(calls->memory, is_write ? device : host, is_write ? host : device,
				length);
}

void bfj_rule_on_reg_dm_mr(struct calls *calls, struct call *call)
{
	uint64_t access = ARGUMENT(calls, ACCESS);

	bfj_must_refuse(call, !(access & IBV_ACCESS_ZERO_BASED), "zero_based");
	bfj_must_refuse(call, is_beyond(calls, call->target), "range");
	bfj_rule_on_access(calls, call, access & ~IBV_ACCESS_ZERO_BASED);
	bfj_may_refuse(call, access & (IBV_ACCESS_MW_BIND | IBV_ACCESS_ON_DEMAND), "access");
	bfj_may_refuse(call,
		       (access & IBV_ACCESS_OPTIONAL_RANGE) &&
			       PROFILE(calls)->dm_refuses_optional_access,
		       "access");
	bfj_may_refuse(call, !ARGUMENT(calls, LEN), "len");
}

void bfj_reg_dm_mr(struct calls *calls, struct call *call)
{
	struct region *dm = call->target;
	struct region *mr =
		bfj_new_mr(calls, call, BF_BACKING_DM, dm->address + ARGUMENT(calls, OFFSET), 0);

	bfj_keep(&mr->object, dm, SURELY);
}

/* Which operations there are is the device's own matter, and a virtual NIC has the first two. */
void bfj_rule_on_map_dm_op(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, !DEVICE_HAS(calls, VIRTUAL) || ARGUMENT(calls, DM_OP) > 1, "dm_op");
	bfj_may_lack(calls, call, NULL);
}
