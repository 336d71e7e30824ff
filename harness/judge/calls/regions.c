/* The calls that make and change MRs, windows and mkeys. */
#include <infiniband/mlx5dv.h>
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

#define FIRST_WITH_DV_DMABUF 56
#define MODEST_BYTES (16 << 20)
#define MODEST_ENTRIES 256
#define KEY_TAG_BITS 8
#define UNDEFINED_MKEY_FLAGS 16 /* from this bit on */
#define FLUSH_RIGHTS (BF_ACCESS_FLUSH_GLOBAL | BF_ACCESS_FLUSH_PERSISTENT)
#define FILE_BITS (BF_REG_FD | BF_REG_FD_OFFSET)

/* A device ignores the optional flags that it does not know. */
static uint32_t plain_rights(const struct calls *calls)
{
	return IBV_ACCESS_LOCAL_WRITE | (DEVICE_HAS(calls, WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
	       (DEVICE_HAS(calls, READ) ? IBV_ACCESS_REMOTE_READ : 0) |
	       (DEVICE_HAS(calls, ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0) |
	       (DEVICE_HAS(calls, MW1) || DEVICE_HAS(calls, MW2) ? IBV_ACCESS_MW_BIND : 0) |
	       (DEVICE_HAS(calls, ODP) ? IBV_ACCESS_ON_DEMAND : 0) | IBV_ACCESS_OPTIONAL_RANGE;
}

void bfj_rule_on_access(const struct calls *calls, struct call *call, uint64_t access)
{
	bfj_must_refuse(call, (access & WRITING_RIGHTS) && !(access & IBV_ACCESS_LOCAL_WRITE),
			"access");
	bfj_may_refuse(call, access & ~(uint64_t)plain_rights(calls), "access");
}

static void set_range(struct region *mr, uint64_t address, uint64_t start, uint64_t length)
{
	mr->address = address;
	mr->start = start;
	mr->length = length;
	mr->low = mr->high ? BF_MIN(mr->low, address) : address;
	mr->high = BF_MAX(mr->high, bfj_end_of(address, length));
	mr->doubtful |=
		bfj_end_of(start, length) == UINT64_MAX && mr->backing != BF_BACKING_IMPLICIT;
}

static void set_access(const struct calls *calls, struct region *mr)
{
	uint32_t known = plain_rights(calls) | REMOTE_RIGHTS | IBV_ACCESS_MW_BIND | FLUSH_RIGHTS |
			 (mr->backing == BF_BACKING_DM ? IBV_ACCESS_ZERO_BASED : 0);

	mr->access = ARGUMENT(calls, ACCESS);
	mr->doubtful |= (mr->access & ~known) != 0;
}

static void take_keys(struct calls *calls, struct region *region, const struct bf_record *result)
{
	region->changed_at = calls->base->now;
	region->lkey = bf_get(result, BF_F_LKEY);
	region->rkey = bf_get(result, BF_F_RKEY);
	if (region->object.kind != BF_KIND_MW)
		bfj_publish_key(calls->objects, region, region->lkey, false);
	if (region->backing != BF_BACKING_NULL)
		bfj_publish_key(calls->objects, region, region->rkey, true);
	/* A receive that was posted before may have this key. */
	bfj_doubt_mixed_queues(calls->queues, region);
}

static void check_range_members(struct calls *calls, const struct call *call,
				const struct region *mr)
{
	bfj_check_member(calls, call, BF_F_MR_ADDR, mr->members.addr);
	bfj_check_member(calls, call, BF_F_MR_LENGTH, mr->members.length);
}

/* With `reg_mask`, the memory of a dma-buf may also be registered by its address. */
static bool is_by_descriptor(const struct calls *calls)
{
	if (GIVEN(calls, REG_MASK))
		return ARGUMENT(calls, REG_MASK) & BF_REG_FD;
	return ARGUMENT(calls, BACKING) == BF_BACKING_DMABUF;
}

static void rule_on_dmabuf(struct calls *calls, struct call *call)
{
	uint64_t offset = ARGUMENT(calls, OFFSET);

	bfj_must_refuse(call, ARGUMENT(calls, BACKING) != BF_BACKING_DMABUF, "fd");
	bfj_must_refuse(call, (ARGUMENT(calls, IOVA) - offset) % SMALLEST_PAGE, "iova");
	bfj_must_refuse(call, bfj_end_of(offset, ARGUMENT(calls, LEN)) > ARGUMENT(calls, FILE_LEN),
			"range");
	bfj_may_refuse(call, ARGUMENT(calls, ACCESS) & (IBV_ACCESS_MW_BIND | IBV_ACCESS_ON_DEMAND),
		       "access");
	/* Of the optional flags, the kernel's method takes only the first: relaxed ordering. */
	bfj_may_refuse(call,
		       ARGUMENT(calls, ACCESS) & IBV_ACCESS_OPTIONAL_RANGE &
			       ~IBV_ACCESS_OPTIONAL_FIRST,
		       "access");
	bfj_must_refuse(call, (uint32_t)ARGUMENT(calls, DV_ACCESS) & ~BF_ACCESS_DATA_DIRECT,
			"dv_access");
	bfj_may_refuse(call, ARGUMENT(calls, DV_ACCESS), "dv_access");
	if (ARGUMENT(calls, VERB) == BF_VERB_DV_DMABUF)
		bfj_may_refuse(call, ARGUMENT(calls, IOVA) % SMALLEST_PAGE, "iova");
	bfj_rule_on_ioctl(calls, call);
	/* The other calls need a newer kernel or library. */
	if (ARGUMENT(calls, VERB) != BF_VERB_DMABUF)
		bfj_may_lack(calls, call, "dmabuf");
	bfj_may_refuse(call,
		       ARGUMENT(calls, VERB) == BF_VERB_DV_DMABUF &&
			       bfj_is_older_than(calls, FIRST_WITH_DV_DMABUF),
		       "old_library");
}

static void rule_on_buffer(struct calls *calls, struct call *call)
{
	const struct region *buffer = bfj_argument(calls->objects, BF_F_BUF, BF_KIND_BUF);
	uint64_t offset = buffer ? ARGUMENT(calls, ADDRESS) - buffer->address : 0;
	uint64_t end = bfj_end_of(offset, ARGUMENT(calls, LEN));

	if (!buffer)
		return;
	bfj_must_refuse(call, ARGUMENT(calls, PD) != buffer->members.pd, "pd");
	/* A provider may round a buffer up to whole pages. */
	bfj_must_refuse(call,
			end > (buffer->length + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE,
			"range");
	bfj_may_refuse(call, end > buffer->length, "range");
	bfj_may_refuse(call, buffer->doubtful, "dmabuf");
}

static void rule_on_reg_mask(struct calls *calls, struct call *call, uint64_t mask)
{
	uint64_t by_file = FILE_BITS | BF_REG_IOVA;
	bool is_whole = mask & BF_REG_ADDR ? !(mask & FILE_BITS)
					   : (mask & by_file) == by_file && !(mask & BF_REG_BUF);

	bfj_must_refuse(call, !is_whole, "reg_mask");
	bfj_may_refuse(call, mask >= 2 * BF_REG_BUF, "reg_mask");
	if (mask & BF_REG_BUF)
		rule_on_buffer(calls, call);
	/* Older kernels have only the command that takes an address. */
	if (!DEVICE_HAS(calls, MLX5) || (mask & BF_REG_DMAH))
		bfj_may_lack(calls, call, NULL);
}

void bfj_rule_on_reg_mr(struct calls *calls, struct call *call)
{
	enum bf_backing backing = ARGUMENT(calls, BACKING);
	uint64_t access = ARGUMENT(calls, ACCESS);

	bfj_rule_on_access(calls, call, access);
	if (backing == BF_BACKING_IMPLICIT)
		bfj_may_refuse(call, !DEVICE_HAS(calls, IMPLICIT_ODP), "implicit");
	else
		bfj_rule_on_size(calls, call, BF_F_LEN, BF_F_MAX_MR_SIZE, MODEST_BYTES);
	bfj_may_refuse(call,
		       GIVEN(calls, IOVA) && ARGUMENT(calls, IOVA) != ARGUMENT(calls, ADDRESS),
		       "iova");
	bfj_must_refuse(call,
			(backing == BF_BACKING_UNMAPPED || backing == BF_BACKING_IMPLICIT) &&
				ARGUMENT(calls, LEN) && !(access & IBV_ACCESS_ON_DEMAND),
			"unmapped");
	if (ARGUMENT(calls, VERB) == BF_VERB_EX)
		rule_on_reg_mask(calls, call, ARGUMENT(calls, REG_MASK));
	if (ARGUMENT(calls, VERB) == BF_VERB_BUF)
		rule_on_reg_mask(calls, call, BF_REG_BUF | BF_REG_ADDR);
	if (is_by_descriptor(calls))
		rule_on_dmabuf(calls, call);
}

struct region *bfj_new_mr(struct calls *calls, const struct call *call, enum bf_backing backing,
			  uint64_t address, uint64_t start)
{
	struct region *mr = bfj_create_in_context(calls, call, sizeof(*mr), SURELY);

	mr->valid = true;
	mr->backing = backing;
	mr->doubtful = call->ruling.refused == SURELY;
	mr->members.pd = ARGUMENT(calls, PD);
	mr->members.length = ARGUMENT(calls, LEN);
	if (backing != BF_BACKING_DM)
		mr->members.addr = backing == BF_BACKING_DMABUF ? ARGUMENT(calls, OFFSET) : address;
	set_range(mr, address, start, ARGUMENT(calls, LEN));
	set_access(calls, mr);
	take_keys(calls, mr, call->result);
	check_range_members(calls, call, mr);
	return mr;
}

void bfj_reg_mr(struct calls *calls, struct call *call)
{
	uint64_t address = ARGUMENT(calls, ADDRESS);
	enum bf_backing backing = ARGUMENT(calls, BACKING);
	struct region *mr;

	if (backing == BF_BACKING_DMABUF && !is_by_descriptor(calls))
		backing = BF_BACKING_HOST;
	mr = bfj_new_mr(calls, call, backing, address,
			value_or(&calls->base->call, BF_F_IOVA, address));
	if (ARGUMENT(calls, REG_MASK) & BF_REG_DMAH)
		bfj_keep(&mr->object, bfj_argument(calls->objects, BF_F_DMAH, BF_KIND_DMAH),
			 SURELY);
}

/* The library makes it without the kernel, so it need not keep its PD. */
void bfj_alloc_null_mr(struct calls *calls, struct call *call)
{
	struct region *mr = bfj_create_in_context(calls, call, sizeof(*mr), MAYBE);

	mr->backing = BF_BACKING_NULL;
	mr->members.pd = ARGUMENT(calls, PD);
	mr->members.length = SIZE_MAX;
	if (mr->object.domain)
		mr->object.domain->null_mrs++;
	take_keys(calls, mr, call->result);
	check_range_members(calls, call, mr);
}

/* The DM or DMA handle that the MR holds, or NULL. */
static struct object *held_besides_pd(const struct region *mr)
{
	for (size_t i = 0; i < MAX_PARENTS && mr->object.parents[i].object; i++)
		if (mr->object.parents[i].object->kind != BF_KIND_PD)
			return mr->object.parents[i].object;
	return NULL;
}

void bfj_rule_on_rereg_mr(struct calls *calls, struct call *call)
{
	const struct region *mr = call->target;
	uint64_t change = ARGUMENT(calls, CHANGE);

	bfj_may_refuse(call, !change || (change & ~IBV_REREG_MR_FLAGS_SUPPORTED), "change");
	bfj_may_refuse(call, mr->object.has_windows || mr->doubtful, "in_use");
	bfj_must_refuse(call, mr->backing == BF_BACKING_NULL, "null_mr");
	/* No page says that these can be changed. */
	bfj_may_refuse(call,
		       mr->backing || ARGUMENT(calls, TARGET) != mr->object.id ||
			       ((mr->access | ARGUMENT(calls, ACCESS)) & IBV_ACCESS_ON_DEMAND) ||
			       held_besides_pd(mr),
		       "kind");
	if (change & IBV_REREG_MR_CHANGE_ACCESS)
		bfj_rule_on_access(calls, call, ARGUMENT(calls, ACCESS));
	else
		bfj_may_refuse(call, ARGUMENT(calls, ACCESS), "access");
	if (!(change & IBV_REREG_MR_CHANGE_TRANSLATION))
		return;
	bfj_rule_on_size(calls, call, BF_F_LEN, BF_F_MAX_MR_SIZE, MODEST_BYTES);
	/* Some kernels can change only the PD and the rights. */
	bfj_may_refuse(call, PROFILE(calls)->rereg_keeps_translation, "translation");
}

/* Whatever the result, the members say what the MR now is. An imported one has its own. */
static void check_rereg_members(struct calls *calls, const struct call *call)
{
	struct region *mr = call->target;
	uint64_t change = call->succeeded ? ARGUMENT(calls, CHANGE) : 0;

	if (ARGUMENT(calls, TARGET) != mr->object.id || mr->object.tainted)
		return;
	if (change & IBV_REREG_MR_CHANGE_PD)
		mr->members.pd = ARGUMENT(calls, PD);
	if (change & IBV_REREG_MR_CHANGE_TRANSLATION) {
		mr->members.addr = ARGUMENT(calls, ADDRESS);
		mr->members.length = ARGUMENT(calls, LEN);
	}
	bfj_check_member(calls, call, BF_F_IN_CONTEXT, true);
	bfj_check_member(calls, call, BF_F_ITS_PD, mr->members.pd);
	check_range_members(calls, call, mr);
}

/* Returns whether the old MR is still valid. An injected failure is no error of the input. */
static bool check_rereg_code(struct calls *calls, const struct call *call)
{
	int64_t code = bf_get(call->result, BF_F_RETURNED);
	bool is_of_command =
		code == IBV_REREG_MR_ERR_CMD || code == IBV_REREG_MR_ERR_CMD_AND_DO_FORK_NEW;
	bool is_defined = code <= 0 && code >= IBV_REREG_MR_ERR_CMD_AND_DO_FORK_NEW;
	const struct region *mr = call->target;

	if (!is_defined || (code == IBV_REREG_MR_ERR_INPUT && bf_get(call->result, BF_F_INJECTED)))
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_RESULT, BF_F_REREG_CODE, -IBV_REREG_MR_ERR_CMD, "cmd",
				       bfj_word(bf_words_rereg_code, -code)),
			   "it returned %" PRId64, code);
	if (!code || is_of_command || code == IBV_REREG_MR_ERR_DO_FORK_OLD || !is_defined)
		return false;
	if (ARGUMENT(calls, TARGET) == mr->object.id) {
		bfj_check_member(calls, call, BF_F_LKEY, mr->lkey);
		bfj_check_member(calls, call, BF_F_RKEY, mr->rkey);
	}
	return true;
}

void bfj_rereg_mr(struct calls *calls, struct call *call)
{
	struct region *mr = call->target;
	struct object *held = held_besides_pd(mr);
	uint64_t change = ARGUMENT(calls, CHANGE);

	check_rereg_members(calls, call);
	if (check_rereg_code(calls, call))
		return;
	/* The key is dead for a moment, so whatever is in flight through it may fail. */
	if (bfj_in_use(calls->objects, &mr->object.usage) || !call->succeeded ||
	    call->ruling.refused == SURELY)
		mr->doubtful = true;
	bfj_change_region(calls->transport, mr, NULL);
	mr->reregistered = true;
	if (!call->succeeded || mr->backing == BF_BACKING_NULL)
		return;
	if (change & IBV_REREG_MR_CHANGE_PD) {
		bfj_release_parents(&mr->object);
		bfj_set_domain(&mr->object, bfj_argument(calls->objects, BF_F_PD, BF_KIND_PD),
			       SURELY);
		bfj_keep(&mr->object, held, MAYBE);
	}
	if (change & IBV_REREG_MR_CHANGE_ACCESS) {
		/* Linux's mlx5 takes the flag for pages that are pinned, and leaves them so. */
		mr->doubtful |= !(change & IBV_REREG_MR_CHANGE_TRANSLATION) &&
				((mr->access ^ ARGUMENT(calls, ACCESS)) & IBV_ACCESS_ON_DEMAND);
		set_access(calls, mr);
	}
	if (change & IBV_REREG_MR_CHANGE_TRANSLATION) {
		if (mr->backing != BF_BACKING_UNMAPPED)
			mr->backing = BF_BACKING_HOST;
		set_range(mr, ARGUMENT(calls, ADDRESS), ARGUMENT(calls, ADDRESS),
			  ARGUMENT(calls, LEN));
	}
	take_keys(calls, mr, call->result);
}

void bfj_rule_on_alloc_mw(struct calls *calls, struct call *call)
{
	uint64_t type = ARGUMENT(calls, MW_TYPE);

	bfj_must_refuse(call, type != IBV_MW_TYPE_1 && type != IBV_MW_TYPE_2, "mw_type");
}

/* A request names its mkey or window by the index, which a new key may have by then. */
static void check_inheritance(struct calls *calls, const struct region *key)
{
	bool is_mkey = key->object.kind == BF_KIND_MKEY;

	for (const struct qp *qp = calls->queues->qps; qp; qp = qp->next)
		for (const struct request *send = qp->sq.posted.first; send;
		     send = send->entry.next)
			if ((send->action == ACTION_MKEY ||
			     (send->action == ACTION_BIND && is_mkey)) &&
			    !send->progress.confirmed && qp->object.side == key->object.side &&
			    send->region->rkey >> KEY_TAG_BITS == key->rkey >> KEY_TAG_BITS)
				bfj_give_up(calls->base,
					    "a request on a destroyed key may reach a new one");
}

void bfj_alloc_mw(struct calls *calls, struct call *call)
{
	struct region *window = bfj_create_in_context(calls, call, sizeof(*window), SURELY);

	bfj_check_member(calls, call, BF_F_MW_TYPE, ARGUMENT(calls, MW_TYPE));
	window->window_type = ARGUMENT(calls, MW_TYPE);
	window->doubtful = call->ruling.refused == SURELY;
	take_keys(calls, window, call->result);
	check_inheritance(calls, window);
}

void bfj_rule_on_create_mkey(struct calls *calls, struct call *call)
{
	uint64_t flags = ARGUMENT(calls, MKEY_FLAGS), entries = ARGUMENT(calls, MAX_ENTRIES);
	uint64_t known = MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT;

	if (DEVICE_HAS(calls, SIGNATURE))
		known |= MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE;
	/* A library with ibv_reg_mr_ex is newer than this flag. */
	if (DEVICE_HAS(calls, REG_MR_EX))
		known |= BF_MKEY_REMOTE_INVALIDATE;
	bfj_must_refuse(call, (uint32_t)flags >> UNDEFINED_MKEY_FLAGS, "mkey_flags");
	bfj_may_refuse(call, !(flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT) || (flags & ~known),
		       "mkey_flags");
	bfj_may_refuse(call, !entries || entries > MODEST_ENTRIES, "max_entries");
}

void bfj_create_mkey(struct calls *calls, struct call *call)
{
	struct region *mkey = bfj_create(calls->objects, BF_KIND_MKEY, sizeof(*mkey), MAYBE);

	mkey->mkey_flags = ARGUMENT(calls, MKEY_FLAGS);
	mkey->max_entries = bfj_check_cap(calls, call, BF_F_MAX_ENTRIES);
	take_keys(calls, mkey, call->result);
	check_inheritance(calls, mkey);
}
