/* Every way to register the process's memory: the call, the memory, and what goes with them. */

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"

#define BUFFER_ALIGNMENT 64
#define UNMAPPED_START (BF_NEVER_MAPPED / 8)
#define LARGEST_BUFFER (64 << 20)

uint64_t plan_remote_rights(const struct bf_planner *p)
{
	return (FEATURE(p, WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
	       (FEATURE(p, READ) ? IBV_ACCESS_REMOTE_READ : 0) |
	       (FEATURE(p, ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

uint64_t plan_every_right(const struct bf_planner *p)
{
	return IBV_ACCESS_LOCAL_WRITE | plan_remote_rights(p) |
	       (FEATURE(p, MW1) || FEATURE(p, MW2) ? IBV_ACCESS_MW_BIND : 0);
}

static uint64_t default_access(const struct bf_planner *p, enum bf_backing backing)
{
	if (backing == BF_BACKING_HOST)
		return plan_every_right(p);
	return IBV_ACCESS_LOCAL_WRITE | plan_remote_rights(p) |
	       (backing == BF_BACKING_DMABUF ? 0 : IBV_ACCESS_ON_DEMAND);
}

uint64_t plan_part_of(struct bf_planner *p, const struct region *region, uint64_t offset,
		      uint64_t length)
{
	if (region->first_memory && offset <= region->first_length &&
	    length <= region->first_length - offset)
		return region->first_memory + offset;
	plan_skip(p, "the range lies outside the MR's memory");
	return 0;
}

static bool is_dmabuf_verb(enum bf_verb verb)
{
	return verb == BF_VERB_DMABUF || verb == BF_VERB_DV_DMABUF;
}

static enum bf_verb plainest_verb(const struct bf_record *call)
{
	if (HAS(call, DMAH) || HAS(call, REG_MASK) || (HAS(call, BUF) && HAS(call, IOVA)))
		return BF_VERB_EX;
	if (HAS(call, DV_ACCESS))
		return BF_VERB_DV_DMABUF;
	if (GET(call, BACKING) == BF_BACKING_DMABUF || HAS(call, FILE_LEN))
		return BF_VERB_DMABUF;
	if (HAS(call, BUF))
		return BF_VERB_BUF;
	if (HAS(call, CONSTANT))
		return HAS(call, IOVA) ? BF_VERB_IOVA : BF_VERB_PLAIN;
	return BF_VERB_IOVA2;
}

static uint64_t implied_mask(const struct bf_record *call)
{
	return (GET(call, BACKING) == BF_BACKING_DMABUF ? BF_REG_FD | BF_REG_FD_OFFSET | BF_REG_IOVA
							: BF_REG_ADDR) |
	       (HAS(call, IOVA) ? BF_REG_IOVA : 0) | (HAS(call, DMAH) ? BF_REG_DMAH : 0) |
	       (HAS(call, BUF) ? BF_REG_BUF : 0);
}

/* The usual verb and backing stay out of the record. */
static void choose_verb(struct bf_record *call)
{
	if (!HAS(call, VERB) && plainest_verb(call) != BF_VERB_IOVA2)
		SET(call, VERB, plainest_verb(call));
	if (is_dmabuf_verb(GET(call, VERB)))
		SET_DEFAULT(call, BACKING, BF_BACKING_DMABUF);
	if (GET(call, VERB) != BF_VERB_EX)
		return;
	SET_DEFAULT(call, REG_MASK, implied_mask(call));
	if (!(GET(call, REG_MASK) & BF_REG_IOVA))
		UNSET(call, IOVA);
}

static bool fits_verb(const struct bf_record *call)
{
	enum bf_backing backing = GET(call, BACKING);
	uint64_t mask = GET(call, REG_MASK);
	enum bf_verb verb = GET(call, VERB);

	if (HAS(call, OVER) + HAS(call, BUF) + (backing != BF_BACKING_HOST) > 1 ||
	    (HAS(call, DV_ACCESS) && verb != BF_VERB_DV_DMABUF) ||
	    (HAS(call, FILE_LEN) && backing != BF_BACKING_DMABUF) ||
	    (HAS(call, IOVA) && backing == BF_BACKING_IMPLICIT))
		return false;
	if (verb == BF_VERB_EX)
		return (HAS(call, DMAH) || !(mask & BF_REG_DMAH)) &&
		       (HAS(call, BUF) || !(mask & BF_REG_BUF));
	if (HAS(call, DMAH) || HAS(call, REG_MASK) ||
	    is_dmabuf_verb(verb) != (backing == BF_BACKING_DMABUF))
		return false;
	if (verb == BF_VERB_BUF)
		return HAS(call, BUF) && !HAS(call, IOVA);
	return verb != BF_VERB_PLAIN || !HAS(call, IOVA);
}

static const char *registration_obstacle(const struct bf_planner *p, const struct bf_record *call)
{
	enum bf_backing backing = GET(call, BACKING);
	enum bf_verb verb = GET(call, VERB);

	if (!fits_verb(call))
		return WRONG_ARGUMENTS;
	if ((verb == BF_VERB_EX || verb == BF_VERB_BUF) && !FEATURE(p, REG_MR_EX))
		return "the library lacks ibv_reg_mr_ex";
	if (verb == BF_VERB_DV_DMABUF && !FEATURE(p, MLX5))
		return "only mlx5 has this call";
	if (backing == BF_BACKING_DMABUF && !FEATURE(p, DMABUF))
		return "the device takes no dma-buf, or the host has no /dev/udmabuf";
	if (backing == BF_BACKING_IMPLICIT && p->memory.has_stray_range)
		return "an implicit MR could let an earlier request reach the process's own memory";
	return NULL;
}

static uint64_t choose_unmapped(struct bf_planner *p, const struct bf_record *call)
{
	uint64_t start = UNMAPPED_START + GET(call, OFFSET) % UNMAPPED_START;

	if (GET(call, LEN) <= BF_NEVER_MAPPED - start)
		return start;
	plan_skip(p, "no range of this length is sure to be unmapped");
	return 0;
}

static uint64_t choose_dmabuf(struct bf_planner *p, struct bf_record *call)
{
	uint64_t page = plan_page_size(p), offset = GET(call, OFFSET), length = GET(call, LEN);
	uint64_t start;

	if (offset > LARGEST_DENSE || length > LARGEST_DENSE) {
		plan_skip(p, "the executor builds no dma-buf of this size");
		return 0;
	}
	SET_DEFAULT(call, FILE_LEN, offset + length);
	SET(call, FILE_LEN, BF_MAX((GET(call, FILE_LEN) + page - 1) / page * page, page));
	start = plan_map(p, GET(call, SIDE), BF_MAX(GET(call, FILE_LEN), offset + length));
	if (!start || plan_watch(p,
				 &(struct extent){ GET(call, SIDE), start + offset - GUARD,
						   length + 2ULL * GUARD },
				 NULL))
		return 0;
	return start + offset;
}

/* Only the calls that are told of the buffer can refuse a range outside it. */
static uint64_t choose_in_buffer(struct bf_planner *p, const struct bf_record *call)
{
	struct object *buffer = OBJECT(p, call, BUF);
	struct region *region = &buffer->region;
	bool is_checked = GET(call, VERB) == BF_VERB_BUF || (GET(call, REG_MASK) & BF_REG_BUF);

	if (!region->is_watched &&
	    plan_adopt_memory(p, &(struct extent){ buffer->side, region->memory, region->length }))
		return 0;
	region->is_watched = true;
	if (is_checked && region->memory + GET(call, OFFSET))
		return region->memory + GET(call, OFFSET);
	return plan_part_of(p, region, GET(call, OFFSET), GET(call, LEN));
}

static uint64_t choose_memory(struct bf_planner *p, struct bf_record *call)
{
	const struct object *over = OBJECT(p, call, OVER);

	if (HAS(call, ADDRESS))
		return GET(call, ADDRESS);
	if (over && over->region.backing == BF_BACKING_UNMAPPED)
		SET(call, BACKING, BF_BACKING_UNMAPPED);
	if (over)
		return plan_part_of(p, &over->region, GET(call, OFFSET), GET(call, LEN));
	if (HAS(call, BUF))
		return choose_in_buffer(p, call);
	if (GET(call, BACKING) == BF_BACKING_UNMAPPED)
		return choose_unmapped(p, call);
	if (GET(call, BACKING) == BF_BACKING_DMABUF)
		return choose_dmabuf(p, call);
	/* The kernel wants the iova and the address to lie at the same offset in their pages. */
	return plan_new_buffer(p, GET(call, SIDE), GET(call, LEN), GET(call, OFFSET),
			       HAS(call, IOVA) ? plan_page_size(p) : BUFFER_ALIGNMENT);
}

static void place_region(struct region *region, enum bf_backing backing, uint64_t base,
			 uint64_t memory, uint64_t length)
{
	region->backing = backing;
	region->base = base;
	region->length = region->first_length = length;
	region->memory = region->first_memory = memory;
}

/* Pages that were mapped for an MR stay resident until the program ends, and so in the budget. */
static void keep_charged(struct bf_planner *p, struct object *mr)
{
	p->memory.resident += mr->pinned;
	mr->pinned = 0;
}

int plan_reg_mr(struct bf_planner *p, struct bf_record *call)
{
	const struct mapping *newest = p->memory.mappings;
	uint64_t length = GET(call, LEN), memory, base;
	int result;

	choose_verb(call);
	if (HAS(call, BUF))
		SET_DEFAULT(call, PD, OBJECT(p, call, BUF)->pd->id);
	if (plan_skip(p, registration_obstacle(p, call)) || !plan_choose_pd(p, call))
		return SKIPPED;
	memory = choose_memory(p, call);
	if (!memory)
		return SKIPPED;
	SET(call, ADDRESS, memory);
	SET_DEFAULT(call, IOVA, memory);
	SET_DEFAULT(call, ACCESS, default_access(p, GET(call, BACKING)));
	base = GET(call, IOVA);
	if (GET(call, BACKING) == BF_BACKING_IMPLICIT) {
		SET(call, ADDRESS, 0);
		SET(call, IOVA, 0);
		SET(call, LEN, SIZE_MAX);
	}
	result = plan_create(p, call, BF_MAX(length, GET(call, FILE_LEN)));
	if (result)
		return result;
	place_region(&OBJECT(p, call, ID)->region, GET(call, BACKING), base, memory, length);
	if (HAS(call, OVER))
		OBJECT(p, call, ID)->region.first_length =
			OBJECT(p, call, OVER)->region.first_length - GET(call, OFFSET);
	if (p->memory.mappings != newest && !HAS(call, BUF))
		keep_charged(p, OBJECT(p, call, ID));
	p->memory.has_implicit_mr |= GET(call, BACKING) == BF_BACKING_IMPLICIT;
	return 0;
}

int plan_alloc_null_mr(struct bf_planner *p, struct bf_record *call)
{
	uint64_t length = GET(call, LEN), memory;
	int result;

	memory =
		plan_choose_pd(p, call) ? plan_new_buffer(p, GET(call, SIDE), length, 0, GUARD) : 0;
	/* It pins nothing, but an implicit MR's key can fault in all that stands for it. */
	result = memory ? plan_create(p, call, length) : SKIPPED;
	if (result)
		return result;
	place_region(&OBJECT(p, call, ID)->region, BF_BACKING_NULL, memory, memory, length);
	if (length > LARGEST_DENSE)
		keep_charged(p, OBJECT(p, call, ID));
	return 0;
}

int plan_alloc_dmah(struct bf_planner *p, struct bf_record *call)
{
	SET_DEFAULT(call, DMAH_MASK,
		    BF_DMAH_PH | (HAS(call, CPU_ID) ? BF_DMAH_CPU_ID : 0) |
			    (HAS(call, MEM_TYPE) ? BF_DMAH_MEM_TYPE : 0));
	SET(call, DMAH_MASK, (uint32_t)GET(call, DMAH_MASK));
	return plan_create(p, call, 0);
}

int plan_alloc_buf(struct bf_planner *p, struct bf_record *call)
{
	uint64_t memory;
	int result;

	if (GET(call, LEN) > LARGEST_BUFFER)
		return plan_skip(p, "the executor asks for no buffer of this size");
	result = plan_choose_pd(p, call) ? plan_create(p, call, GET(call, LEN)) : SKIPPED;
	memory = GET(&p->calls.reply, ADDRESS);
	if (!result)
		place_region(&OBJECT(p, call, ID)->region, BF_BACKING_HOST, memory, memory,
			     GET(call, LEN));
	return result;
}
