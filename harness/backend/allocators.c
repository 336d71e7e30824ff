#include "harness/backend/allocators.h"

#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>

#define ARENA_BYTES (64 << 20)
#define LARGEST_BLOCK (4 << 20) /* larger ones are left to the library */
#define GUARD_BYTES 64UL
#define GUARD_BYTE 0xa5
#define FREED_BYTE 0x5a

struct block {
	const struct object *domain;
	uint8_t *start;
	size_t size;
	uint64_t type;
	bool is_freed;
};

/* No block is given out twice in a program, so one that has been freed must stay as it was left. */
struct allocators {
	struct bf_arena arena;
	struct block *blocks;
	size_t count, capacity, held;
	/* Of the call under way. */
	uint64_t asked, wrong;
	bool was_called, has_failed;
};

/* A callback cannot trust its arguments to lead it to the backend. */
static _Thread_local struct bf_backend *current;

static struct object *domain_of(const struct ibv_pd *pd, const void *context)
{
	struct allocators *all = current->allocators;

	all->was_called = true;
	for (size_t i = current->object_count; i-- > 0;) {
		struct object *domain = &current->objects[i];

		if (domain->kind != BF_KIND_PD || domain->handle != pd || !domain->allocator.kind)
			continue;
		if (context != (domain->allocator.has_context ? domain : NULL))
			all->wrong |= BF_CALLBACK_CONTEXT;
		return domain;
	}
	all->wrong |= BF_CALLBACK_PD;
	return NULL;
}

/* The block starts at an odd multiple of its alignment. */
static void *new_block(struct allocators *all, struct block block, size_t alignment)
{
	size_t lead = (GUARD_BYTES / alignment + 1) * alignment;
	uint8_t *room;

	if (block.size > LARGEST_BLOCK || alignment > LARGEST_BLOCK)
		return IBV_ALLOCATOR_USE_DEFAULT;
	room = bf_arena_take(&all->arena, lead + 2 * alignment + block.size + GUARD_BYTES, 1);
	if (!room)
		return IBV_ALLOCATOR_USE_DEFAULT;
	block.start = room + lead + (alignment - (uintptr_t)(room + lead)) % (2 * alignment);
	memset(block.start - GUARD_BYTES, GUARD_BYTE, block.size + 2 * GUARD_BYTES);
	memset(block.start, 0, block.size);
	all->blocks = bf_reserve(all->blocks, &all->capacity, all->count + 1, sizeof(block));
	all->blocks[all->count++] = block;
	all->held++;
	return block.start;
}

static void *allocate(struct ibv_pd *pd, void *context, size_t size, size_t alignment,
		      uint64_t type)
{
	struct allocators *all = current->allocators;
	struct object *domain = domain_of(pd, context);
	bool is_mlx5 = type >= MLX5DV_RES_TYPE_QP && type <= MLX5DV_RES_TYPE_CQ;
	unsigned nth = domain ? ++domain->allocator.calls : 0;

	all->asked |= is_mlx5 ? BF_ASKED(type) : BF_ASKED_OTHER;
	if (!alignment || (alignment & (alignment - 1))) {
		all->wrong |= BF_CALLBACK_ALIGNMENT;
		return IBV_ALLOCATOR_USE_DEFAULT;
	}
	if (domain && nth == domain->allocator.fail_at) {
		all->has_failed = true;
		errno = ENOMEM;
		return NULL;
	}
	if (!domain || domain->allocator.kind == BF_ALLOCATOR_DEFAULT ||
	    (domain->allocator.kind == BF_ALLOCATOR_ALTERNATE && nth % 2 == 0))
		return IBV_ALLOCATOR_USE_DEFAULT;
	return new_block(all, (struct block){ domain, .size = size, .type = type }, alignment);
}

static bool holds_only(const uint8_t *bytes, size_t count, uint8_t byte)
{
	return !count || (bytes[0] == byte && !memcmp(bytes, bytes + 1, count - 1));
}

static void inspect(struct allocators *all, const struct block *block)
{
	if (!holds_only(block->start - GUARD_BYTES, GUARD_BYTES, GUARD_BYTE) ||
	    !holds_only(block->start + block->size, GUARD_BYTES, GUARD_BYTE))
		all->wrong |= BF_CALLBACK_OVERRUN;
	if (block->is_freed && !holds_only(block->start, block->size, FREED_BYTE))
		all->wrong |= BF_CALLBACK_LATE_WRITE;
}

static int compare_start(const void *start, const void *block)
{
	uintptr_t own = (uintptr_t)((const struct block *)block)->start;

	return ((uintptr_t)start > own) - ((uintptr_t)start < own);
}

static void release(struct ibv_pd *pd, void *context, void *start, uint64_t type)
{
	struct allocators *all = current->allocators;
	const struct object *domain = domain_of(pd, context);
	struct block *block =
		all->count ? bsearch(start, all->blocks, all->count, sizeof(*block), compare_start)
			   : NULL;

	if (!block || block->is_freed) {
		all->wrong |= BF_CALLBACK_POINTER;
		return;
	}
	if (block->domain != domain)
		all->wrong |= BF_CALLBACK_PD;
	if (block->type != type)
		all->wrong |= BF_CALLBACK_TYPE;
	inspect(all, block);
	memset(block->start - GUARD_BYTES, GUARD_BYTE, block->size + 2 * GUARD_BYTES);
	memset(block->start, FREED_BYTE, block->size);
	block->is_freed = true;
	all->held--;
}

void backend_add_allocator(struct bf_backend *b, const struct bf_record *call,
			   struct object *parent, struct ibv_parent_domain_init_attr *attributes)
{
	if (!b->allocators)
		b->allocators = bf_alloc(1, sizeof(*b->allocators));
	/* An arena that cannot be reserved is one that is full. */
	if (GET(call, ALLOCATOR) && !b->allocators->arena.base)
		bf_arena_reserve(&b->allocators->arena, 0, ARENA_BYTES);
	current = b;
	parent->allocator = (struct allocator){
		.kind = GET(call, ALLOCATOR),
		.fail_at = GET(call, FAIL_AT),
		.has_context = attributes->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
	};
	attributes->alloc = allocate;
	attributes->free = release;
	attributes->pd_context = parent;
}

void backend_expect_callbacks(struct bf_backend *b)
{
	current = b;
}

bool backend_has_callbacks(const struct bf_backend *b)
{
	return b->allocators && b->allocators->arena.base;
}

void backend_report_callbacks(struct bf_backend *b, const struct bf_record *call)
{
	struct allocators *all = b->allocators;
	const struct object *gone = call->op == BF_OP_DESTROY ? OBJECT(b, call, TARGET) : NULL;

	if (!all->was_called && !(all->arena.base && (gone || HAS(call, ID))))
		return;
	for (size_t i = 0; gone && gone->kind == BF_KIND_PD && !gone->handle && i < all->count; i++)
		if (all->blocks[i].domain == gone)
			inspect(all, &all->blocks[i]);
	SET(b->reply, BLOCKS, all->held);
	SET(b->reply, ASKED, all->asked);
	if (all->wrong)
		SET(b->reply, WRONG_CALLBACK, all->wrong);
	if (all->has_failed)
		SET(b->reply, INJECTED, true);
	all->asked = all->wrong = 0;
	all->was_called = all->has_failed = false;
}

const struct bf_arena *backend_allocators_arena(const struct bf_backend *b)
{
	return b->allocators ? &b->allocators->arena : NULL;
}

void backend_release_allocators(struct bf_backend *b)
{
	if (!b->allocators)
		return;
	bf_arena_release(&b->allocators->arena);
	free(b->allocators->blocks);
	free(b->allocators);
	b->allocators = NULL;
}
