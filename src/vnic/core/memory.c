/*
 * One reserved range holds the device's objects and the pages that programs map, so that neither
 * costs a system call once the range has grown, and the heap holds nothing but the libraries'.
 */
#include "src/vnic/core/driver.h"
#include "src/vnic/hooks/real.h"

#include <sys/mman.h>

#define ARENA_SIZE (1UL << 30)
#define GROWTH (1UL << 20)
#define SMALLEST_ORDER 6
#define ORDERS 31
/* Larger blocks are zeroed by giving their pages back, as most of such a ring is never touched. */
#define LARGE (128UL << 10)
/* Keeps these offsets apart from those to which a driver gives a meaning of its own. */
#define FIRST_OFFSET (1ULL << 40)

void __asan_poison_memory_region(const volatile void *address, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *address, size_t size) __attribute__((weak));

struct free_block {
	struct free_block *next;
};

static struct {
	uint8_t *base;
	size_t used;
	size_t usable;
	unsigned page_order;
	struct free_block *free[ORDERS];
	struct nic_pages **by_page;
	/* Released pages wait here in place, poisoned, with their descriptions. */
	LIST_HEAD(, nic_pages) spare[ORDERS];
	LIST_HEAD(, nic_pages) leaving;
} arena;

static void *carve(size_t size)
{
	size_t start = bf_nic_round_up(arena.used, BF_MIN(size, bf_nic.page_size));
	size_t needed = bf_nic_round_up(start + size, GROWTH);

	if (needed > ARENA_SIZE)
		return NULL;
	if (needed > arena.usable) {
		if (bf_real()->mprotect(arena.base + arena.usable, needed - arena.usable,
					PROT_READ | PROT_WRITE))
			return NULL;
		arena.usable = needed;
	}
	arena.used = start + size;
	return arena.base + start;
}

int bf_nic_memory_start(void)
{
	void *base = bf_real()->mmap(NULL, ARENA_SIZE, PROT_NONE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (base == MAP_FAILED)
		return errno;
	bf_nic.page_size = sysconf(_SC_PAGESIZE);
	arena.page_order = bf_nic_order(bf_nic.page_size);
	__atomic_store_n(&arena.base, base, __ATOMIC_RELEASE);
	arena.by_page = carve((ARENA_SIZE >> arena.page_order) * sizeof(*arena.by_page));
	return arena.by_page ? 0 : ENOMEM;
}

static unsigned order_of(size_t size)
{
	return BF_MAX(bf_nic_order(size), SMALLEST_ORDER);
}

static void zero(void *memory, size_t size)
{
	if (size < LARGE || madvise(memory, size, MADV_DONTNEED))
		memset(memory, 0, size);
}

void *bf_nic_alloc_raw(size_t size)
{
	unsigned order = order_of(size);
	struct free_block *block;

	if (order >= ORDERS)
		return NULL;
	block = arena.free[order];
	if (!block)
		return carve(BF_BIT(order));
	arena.free[order] = block->next;
	return block;
}

void *bf_nic_alloc(size_t size)
{
	void *memory = bf_nic_alloc_raw(size);

	if (memory)
		zero(memory, size);
	return memory;
}

void bf_nic_free(void *memory, size_t size)
{
	struct free_block *block = memory;

	if (!block)
		return;
	block->next = arena.free[order_of(size)];
	arena.free[order_of(size)] = block;
}

static struct nic_pages **slot_of(const uint8_t *address)
{
	return &arena.by_page[(address - arena.base) >> arena.page_order];
}

static struct nic_pages *fresh_pages(unsigned order)
{
	struct nic_pages *pages = bf_nic_alloc(sizeof(*pages));

	if (!pages)
		return NULL;
	pages->home = carve(BF_BIT(order));
	if (!pages->home) {
		bf_nic_free(pages, sizeof(*pages));
		return NULL;
	}
	pages->bytes = pages->home;
	pages->offset = FIRST_OFFSET + (pages->home - arena.base);
	*slot_of(pages->home) = pages;
	return pages;
}

struct nic_pages *bf_nic_pages_new(struct nic_context *context, size_t size)
{
	unsigned order = BF_MAX(bf_nic_order(size), arena.page_order);
	struct nic_pages *pages;

	if (order >= ORDERS)
		return NULL;
	size = bf_nic_round_up(BF_MAX(size, 1), bf_nic.page_size);
	pages = LIST_FIRST(&arena.spare[order]);
	if (pages) {
		LIST_REMOVE(pages, leaving);
		if (__asan_unpoison_memory_region)
			__asan_unpoison_memory_region(pages->home, size);
		zero(pages->home, size);
	} else {
		pages = fresh_pages(order);
		if (!pages)
			return NULL;
	}
	pages->size = size;
	pages->context = context;
	return pages;
}

static void stay(struct nic_pages *pages)
{
	if (pages->is_leaving)
		LIST_REMOVE(pages, leaving);
	pages->is_leaving = false;
	if (pages->bytes == pages->home)
		return;
	bf_real()->mprotect(pages->home, pages->size, PROT_READ | PROT_WRITE);
	memcpy(pages->home, pages->bytes, pages->size);
	bf_nic_free(pages->bytes, pages->size);
	pages->bytes = pages->home;
}

static void recycle(struct nic_pages *pages)
{
	stay(pages);
	if (__asan_poison_memory_region)
		__asan_poison_memory_region(pages->home, pages->size);
	LIST_INSERT_HEAD(&arena.spare[bf_nic_order(pages->size)], pages, leaving);
}

void bf_nic_pages_release(struct nic_pages *pages)
{
	if (!pages)
		return;
	pages->context = NULL;
	if (!pages->mappings)
		recycle(pages);
}

static struct nic_pages *find_pages(struct nic_context *context, uint64_t offset, int protection)
{
	const struct nic_driver *driver = context->device->driver;

	if (offset < FIRST_OFFSET)
		return driver->map ? driver->map(context, offset, protection) : NULL;
	if (offset - FIRST_OFFSET >= ARENA_SIZE)
		return NULL;
	return *slot_of(arena.base + (offset - FIRST_OFFSET));
}

int bf_nic_map(struct nic_context *context, uint64_t offset, size_t length, int protection,
	       void **address)
{
	struct nic_pages *pages;

	if (!context->is_open || offset % bf_nic.page_size)
		return EINVAL;
	if (bf_nic_must_fail(BF_VNIC_FAIL_MMAP))
		return ENOMEM;
	pages = find_pages(context, offset, protection);
	if (!pages || pages->context != context ||
	    bf_nic_round_up(length, bf_nic.page_size) != pages->size)
		return EINVAL;
	stay(pages);
	pages->mappings++;
	bf_nic.census.mappings++;
	*address = pages->home;
	return 0;
}

bool bf_nic_owns(const void *address)
{
	uintptr_t base = (uintptr_t)__atomic_load_n(&arena.base, __ATOMIC_ACQUIRE);

	return base && (uintptr_t)address - base < ARENA_SIZE;
}

void bf_nic_unmap(void *address, size_t length)
{
	struct nic_pages *pages = *slot_of(address);

	/* The kernel would refuse an unaligned address, and the census shows the leak. */
	if (!pages || address != pages->home || !pages->mappings)
		return;
	if (bf_nic_round_up(length, bf_nic.page_size) != pages->size)
		bf_nic_complain("munmap.length", 0, "%zu bytes of a mapping of %zu were unmapped",
				length, pages->size);
	bf_nic.census.mappings--;
	if (--pages->mappings)
		return;
	if (!pages->context) {
		recycle(pages);
		return;
	}
	/* The command that destroys their object usually comes next, and saves the work. */
	pages->is_leaving = true;
	LIST_INSERT_HEAD(&arena.leaving, pages, leaving);
}

void bf_nic_hide_unmapped(void)
{
	struct nic_pages *pages;

	while ((pages = LIST_FIRST(&arena.leaving))) {
		uint8_t *copy = bf_nic_alloc_raw(pages->size);

		LIST_REMOVE(pages, leaving);
		pages->is_leaving = false;
		if (!copy)
			continue;
		pages->bytes = memcpy(copy, pages->home, pages->size);
		bf_real()->mprotect(pages->home, pages->size, PROT_NONE);
	}
}
