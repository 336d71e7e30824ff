#include "src/vnic/device/memory.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GROWTH (1UL << 20)
#define SMALLEST_ORDER 6
/* Larger blocks are zeroed by giving their pages back, as most of such a ring is never touched. */
#define LARGE (128UL << 10)

struct free_block {
	struct free_block *next;
};

static struct {
	uint8_t *base;
	size_t used;
	size_t usable;
	struct free_block *free[NIC_MEMORY_ORDERS];
} arena;

/* The user may stand in front of the C library's mmap and mprotect, so these go round it. */
uint8_t *bf_nic_memory_start(void)
{
	void *base = (void *)syscall(SYS_mmap, NULL, NIC_MEMORY_SIZE, (long)PROT_NONE,
				     (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L);

	bf_nic.page_size = sysconf(_SC_PAGESIZE);
	arena.base = base == MAP_FAILED ? NULL : base;
	return arena.base;
}

void *bf_nic_alloc_fresh(size_t size)
{
	size_t start = bf_nic_round_up(arena.used, BF_MIN(size, bf_nic.page_size));
	size_t needed = bf_nic_round_up(start + size, GROWTH);

	if (needed > NIC_MEMORY_SIZE)
		return NULL;
	if (needed > arena.usable) {
		if (syscall(SYS_mprotect, arena.base + arena.usable, needed - arena.usable,
			    (long)(PROT_READ | PROT_WRITE)))
			return NULL;
		arena.usable = needed;
	}
	arena.used = start + size;
	return arena.base + start;
}

static unsigned order_of(size_t size)
{
	return BF_MAX(bf_nic_order(size), SMALLEST_ORDER);
}

void bf_nic_zero(void *memory, size_t size)
{
	if (size < LARGE || madvise(memory, size, MADV_DONTNEED))
		memset(memory, 0, size);
}

void *bf_nic_alloc_raw(size_t size)
{
	unsigned order = order_of(size);
	struct free_block *block;

	if (order >= NIC_MEMORY_ORDERS)
		return NULL;
	block = arena.free[order];
	if (!block)
		return bf_nic_alloc_fresh(BF_BIT(order));
	arena.free[order] = block->next;
	return block;
}

void *bf_nic_alloc(size_t size)
{
	void *memory = bf_nic_alloc_raw(size);

	if (memory)
		bf_nic_zero(memory, size);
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
