/*
 * The memory that programs use. It is reserved once and recycled, so a program lies at the same
 * addresses with the same contents whatever ran before it. Each buffer is filled with a pattern of
 * its own, between guard zones, and watched by the judge.
 */
#include "harness/executor/internal.h"

#include <sys/mman.h>

#include "harness/trace/pattern.h"

#define KIB 1024ULL
#define MIB (1024 * KIB)

#define BUFFERS_BYTES (64 * MIB)
#define RINGS_BYTES (64 * MIB)
#define SCRATCH_BYTES (512 * MIB)
#define KEPT_BYTES (8 * MIB) /* an arena gives back what a large program touched beyond this */
#define MARGIN (64 * KIB)    /* around all buffers, for addresses that are a little off */
#define MAX_WATCHES (2 * BF_MAX_STEPS)

#define GUARD 64
#define POOL_GUARD 16
#define FIRST_POOL_BYTES (16 * KIB)
#define LAST_POOL_BYTES MIB
#define LARGEST_POOLED (8 * KIB)
#define LARGEST_DENSE (2 * MIB)
#define LARGEST_SPARSE BF_BIT(40)
#define SPARSE_END (4 * KIB) /* what is filled and watched at each end of a sparse buffer */

static const char out_of_memory[] = "the program needs more memory than the executor keeps";

static uint64_t round_up(uint64_t number, uint64_t unit)
{
	return (number + unit - 1) & ~(unit - 1);
}

static bool reserve(struct arena *arena, size_t size)
{
	void *base = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (base == MAP_FAILED)
		return false;
	*arena = (struct arena){ .base = base, .size = size };
	return true;
}

void *exec_take(struct arena *arena, size_t length, size_t alignment)
{
	size_t start = round_up(arena->used, alignment);

	if (start > arena->size || length > arena->size - start)
		return NULL;
	arena->used = start + length;
	return arena->base + start;
}

int exec_map_memory(struct bf_executor *x, struct bf_error *error)
{
	size_t objects = MAX_OBJECTS * sizeof(*x->objects);
	size_t requests = BF_MAX_STEPS * sizeof(*x->requests);
	size_t watches = MAX_WATCHES * sizeof(*x->watches);

	if (!reserve(&x->tables, objects + requests + watches + BF_PATTERN_BYTES) ||
	    !reserve(&x->buffers, BUFFERS_BYTES) || !reserve(&x->rings, RINGS_BYTES) ||
	    !reserve(&x->scratch, SCRATCH_BYTES))
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "cannot reserve 1 GiB of address space: %s. Raise `ulimit -v`",
			       strerror(errno));
	x->objects = exec_take(&x->tables, objects, 1);
	x->requests = exec_take(&x->tables, requests, 1);
	x->watches = exec_take(&x->tables, watches, 1);
	x->pattern = exec_take(&x->tables, BF_PATTERN_BYTES, 1);
	for (size_t i = 0; i < BF_PATTERN_BYTES; i++)
		x->pattern[i] = bf_pattern_byte(i);
	x->buffers.size -= MARGIN;
	x->buffers.used = MARGIN;
	return 0;
}

static void release(struct arena *arena, size_t size)
{
	if (arena->base)
		munmap(arena->base, size);
}

void exec_unmap_memory(struct bf_executor *x)
{
	release(&x->tables, x->tables.size);
	release(&x->buffers, BUFFERS_BYTES);
	release(&x->rings, RINGS_BYTES);
	release(&x->scratch, SCRATCH_BYTES);
}

static void recycle(struct arena *arena, size_t start)
{
	if (arena->used > KEPT_BYTES)
		madvise(arena->base + KEPT_BYTES, arena->used - KEPT_BYTES, MADV_DONTNEED);
	arena->used = start;
}

void exec_recycle_memory(struct bf_executor *x)
{
	for (const struct sparse *sparse = x->run.sparse; sparse; sparse = sparse->next)
		munmap(sparse->start, sparse->length);
	x->run.sparse = NULL;
	recycle(&x->buffers, MARGIN);
	recycle(&x->rings, 0);
	recycle(&x->scratch, 0);
}

static void *run_out(struct bf_executor *x)
{
	exec_stop(x, out_of_memory);
	exec_skip(x, out_of_memory);
	return NULL;
}

void *exec_scratch(struct bf_executor *x, size_t count, size_t size)
{
	void *memory = exec_take(&x->scratch, count * size, sizeof(uint64_t));

	return memory ? memory : run_out(x);
}

static void record_bytes(struct bf_executor *x, enum bf_record_kind kind, const uint8_t *start,
			 size_t length)
{
	struct bf_record record;

	bf_record_init(&record, kind, 0);
	SET(&record, ADDRESS, (uintptr_t)start);
	record.bytes = start;
	record.byte_count = length;
	exec_record(x, &record);
}

static void write_pattern(const struct bf_executor *x, uint8_t *start, size_t length)
{
	/* Each buffer starts at another part of the pattern. */
	size_t from = x->run.watch_count * 4099;

	while (length) {
		size_t part;

		from %= BF_PATTERN_BYTES;
		part = BF_MIN(length, BF_PATTERN_BYTES - from);
		memcpy(start, x->pattern + from, part);
		start += part;
		length -= part;
		from = 0;
	}
}

static bool watch(struct bf_executor *x, uint8_t *start, size_t length, struct request *owner)
{
	struct watch *new = &x->watches[x->run.watch_count];

	if (x->run.watch_count == MAX_WATCHES)
		return run_out(x);
	*new = (struct watch){ start, length, NULL, owner, x->run.active_watches };
	write_pattern(x, start, length);
	if (x->run.keeps_shadows) {
		new->shadow = exec_scratch(x, length, 1);
		if (!new->shadow)
			return false;
		memcpy(new->shadow, start, length);
	}
	x->run.watch_count++;
	x->run.active_watches = new;
	record_bytes(x, BF_RECORD_WRITE, start, length);
	return true;
}

static uint8_t *new_sparse_buffer(struct bf_executor *x, uint64_t length, uint64_t offset)
{
	struct sparse *sparse = exec_scratch(x, 1, sizeof(*sparse));
	struct arena mapping;
	uint8_t *start;

	if (!sparse)
		return NULL;
	if (length > LARGEST_SPARSE || !reserve(&mapping, offset + length + 2 * MARGIN)) {
		exec_forbid(x, "a buffer of this length cannot be mapped");
		return NULL;
	}
	*sparse = (struct sparse){ mapping.base, mapping.size, x->run.sparse };
	x->run.sparse = sparse;
	start = mapping.base + MARGIN + offset;
	if (!watch(x, start - GUARD, GUARD + SPARSE_END, NULL) ||
	    !watch(x, start + length - SPARSE_END, SPARSE_END + GUARD, NULL))
		return NULL;
	return start;
}

uint8_t *exec_new_buffer(struct bf_executor *x, uint64_t length, uint64_t offset, size_t alignment)
{
	uint8_t *start;

	offset %= MARGIN;
	if (length > LARGEST_DENSE)
		return new_sparse_buffer(x, length, offset);
	x->buffers.used += GUARD;
	start = exec_take(&x->buffers, offset + length + GUARD, alignment);
	if (!start)
		return run_out(x);
	start += offset;
	return watch(x, start - GUARD, length + 2 * GUARD, NULL) ? start : NULL;
}

static int grow_pool(struct bf_executor *x, struct object *pd)
{
	struct domain *domain = &pd->domain;
	uint64_t length = FIRST_POOL_BYTES;
	uint8_t *memory;

	if (domain->pool)
		length = BF_MIN(4 * domain->pool->region.length, LAST_POOL_BYTES);
	memory = exec_take(&x->buffers, length, GUARD);
	if (!memory) {
		run_out(x);
		return SKIPPED;
	}
	domain->pool = exec_register_pool(x, pd, memory, length);
	domain->pool_used = 0;
	return domain->pool ? 0 : SKIPPED;
}

/* Finds span->length patterned bytes that an MR with every right covers. */
int exec_fresh_bytes(struct bf_executor *x, struct object *pd, struct request *owner,
		     struct span *span)
{
	struct domain *domain = &pd->domain.root->domain;
	uint64_t room = round_up(span->length, POOL_GUARD) + 2 * POOL_GUARD;
	uint8_t *start;

	if (span->length > LARGEST_POOLED) {
		start = exec_new_buffer(x, span->length, 0, GUARD);
		span->region =
			start ? exec_register_pool(x, domain->root, start, span->length) : NULL;
		span->address = (uintptr_t)start;
		return span->region ? 0 : SKIPPED;
	}
	if ((!domain->pool || !domain->pool->alive ||
	     domain->pool_used + room > domain->pool->region.length) &&
	    grow_pool(x, domain->root))
		return SKIPPED;
	assert(domain->pool);
	start = domain->pool->region.memory + domain->pool_used;
	domain->pool_used += room;
	span->region = domain->pool;
	span->address = (uintptr_t)start + POOL_GUARD;
	return watch(x, start, room, owner) ? 0 : SKIPPED;
}

static bool lies_in(uint64_t address, uint64_t length, const uint8_t *start, size_t size)
{
	uint64_t offset = address - (uintptr_t)start;

	return offset <= size && length <= size - offset;
}

bool exec_is_mapped(const struct bf_executor *x, uint64_t address, uint64_t length)
{
	if (lies_in(address, length, x->buffers.base, BUFFERS_BYTES))
		return true;
	for (const struct sparse *sparse = x->run.sparse; sparse; sparse = sparse->next)
		if (lies_in(address, length, sparse->start, sparse->length))
			return true;
	return false;
}

static bool is_finished(const struct request *request)
{
	return request && (request->completions || request->result ||
			   (!request->is_receive && !request->signalled));
}

/*
 * The buffer of a finished request is shown once more and then left until teardown. Otherwise a
 * loop that posts and settles would take quadratic time.
 */
void exec_record_memory(struct bf_executor *x, bool everything)
{
	struct watch **next = &x->run.active_watches;

	if (everything) {
		for (size_t i = 0; i < x->run.watch_count; i++)
			record_bytes(x, BF_RECORD_MEMORY, x->watches[i].start,
				     x->watches[i].length);
		return;
	}
	while (*next) {
		record_bytes(x, BF_RECORD_MEMORY, (*next)->start, (*next)->length);
		if (is_finished((*next)->owner))
			*next = (*next)->next_active;
		else
			next = &(*next)->next_active;
	}
}

static uint8_t filled_byte(const struct bf_record *call, size_t index, uint8_t old)
{
	size_t from_end = GET(call, LEN) - 1 - index;

	if (HAS(call, NUMBER))
		return from_end < sizeof(uint64_t) ? GET(call, NUMBER) >> (8 * from_end) : 0;
	if (HAS(call, XOR))
		return (HAS(call, BYTE) ? GET(call, BYTE) : old) ^ GET(call, XOR);
	return GET(call, BYTE);
}

int exec_fill(struct bf_executor *x, struct bf_record *call)
{
	uint8_t *start = (uint8_t *)(uintptr_t)GET(call, BYTES);
	size_t length = GET(call, LEN);

	for (const struct watch *watch = x->run.active_watches; watch; watch = watch->next_active) {
		if (!lies_in(GET(call, BYTES), length, watch->start, watch->length))
			continue;
		assert(start);
		for (size_t i = 0; i < length; i++)
			start[i] = filled_byte(call, i, start[i]);
		if (watch->shadow)
			memcpy(watch->shadow + (start - watch->start), start, length);
		if (length)
			record_bytes(x, BF_RECORD_WRITE, start, length);
		return 0;
	}
	return exec_skip(x, "the bytes lie outside a buffer and its guard zones");
}
