#include "src/vnic/shim/pages.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/shim/real.h"

#include <sys/mman.h>

void __asan_poison_memory_region(const volatile void *address, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *address, size_t size) __attribute__((weak));

static struct {
	uint8_t *base;
	unsigned page_order;
	struct shim_pages **by_page;
	/* Released pages wait here in place, poisoned, with their descriptions. */
	LIST_HEAD(, shim_pages) spare[NIC_MEMORY_ORDERS];
	LIST_HEAD(, shim_pages) to_hide;
} arena;

int bf_shim_pages_start(uint8_t *base)
{
	arena.page_order = bf_nic_order(bf_nic.page_size);
	__atomic_store_n(&arena.base, base, __ATOMIC_RELEASE);
	arena.by_page =
		bf_nic_alloc_fresh((NIC_MEMORY_SIZE >> arena.page_order) * sizeof(*arena.by_page));
	return arena.by_page ? 0 : ENOMEM;
}

static struct shim_pages **slot_of(const uint8_t *address)
{
	return &arena.by_page[(address - arena.base) >> arena.page_order];
}

static struct shim_pages *fresh_pages(unsigned order)
{
	struct shim_pages *pages = bf_nic_alloc(sizeof(*pages));

	if (!pages)
		return NULL;
	pages->address = bf_nic_alloc_fresh(BF_BIT(order));
	if (!pages->address) {
		bf_nic_free(pages, sizeof(*pages));
		return NULL;
	}
	pages->bytes = pages->address;
	pages->offset = SHIM_FIRST_OFFSET + (pages->address - arena.base);
	*slot_of(pages->address) = pages;
	return pages;
}

struct shim_pages *bf_shim_pages_new(struct shim_context *context, size_t size)
{
	unsigned order = BF_MAX(bf_nic_order(size), arena.page_order);
	struct shim_pages *pages;

	if (order >= NIC_MEMORY_ORDERS)
		return NULL;
	size = bf_nic_round_up(BF_MAX(size, 1), bf_nic.page_size);
	pages = LIST_FIRST(&arena.spare[order]);
	if (pages) {
		LIST_REMOVE(pages, link);
		if (__asan_unpoison_memory_region)
			__asan_unpoison_memory_region(pages->address, size);
		bf_nic_zero(pages->address, size);
	} else {
		pages = fresh_pages(order);
		if (!pages)
			return NULL;
	}
	pages->size = size;
	pages->context = context;
	pages->is_uar = false;
	return pages;
}

static void unhide(struct shim_pages *pages)
{
	if (pages->is_to_hide)
		LIST_REMOVE(pages, link);
	pages->is_to_hide = false;
	if (pages->bytes == pages->address)
		return;
	bf_real()->mprotect(pages->address, pages->size, PROT_READ | PROT_WRITE);
	memcpy(pages->address, pages->bytes, pages->size);
	bf_nic_free(pages->bytes, pages->size);
	pages->bytes = pages->address;
}

static void recycle(struct shim_pages *pages)
{
	unhide(pages);
	if (pages->traps_stores)
		bf_real()->mprotect(pages->address, pages->size, PROT_READ | PROT_WRITE);
	pages->traps_stores = false;
	if (__asan_poison_memory_region)
		__asan_poison_memory_region(pages->address, pages->size);
	LIST_INSERT_HEAD(&arena.spare[bf_nic_order(pages->size)], pages, link);
}

void bf_shim_pages_release(struct shim_pages *pages)
{
	if (!pages)
		return;
	pages->context = NULL;
	if (!pages->mappings && !pages->holders)
		recycle(pages);
}

void bf_shim_pages_drop(struct shim_pages *pages)
{
	if (!--pages->holders && !pages->context)
		bf_shim_pages_release(pages);
}

struct shim_pages *bf_shim_pages_at(uint64_t offset)
{
	offset -= SHIM_FIRST_OFFSET;
	return offset < NIC_MEMORY_SIZE ? *slot_of(arena.base + offset) : NULL;
}

struct shim_pages *bf_shim_pages_of(const void *address)
{
	return *slot_of(address);
}

void *bf_shim_pages_map(struct shim_pages *pages)
{
	unhide(pages);
	pages->mappings++;
	bf_shim.census.mappings++;
	return pages->address;
}

bool bf_shim_owns(const void *address)
{
	uintptr_t base = (uintptr_t)__atomic_load_n(&arena.base, __ATOMIC_ACQUIRE);

	return base && (uintptr_t)address - base < NIC_MEMORY_SIZE;
}

void bf_shim_unmap(void *address, size_t length)
{
	struct shim_pages *pages = *slot_of(address);

	if (!pages || !pages->mappings) {
		bf_nic_complain("munmap.address", 0,
				"the address that was unmapped is in no mapping of the device");
		return;
	}
	/* The mapping stays, and shows as a leak. */
	if (address != pages->address)
		return;
	if (bf_nic_round_up(length, bf_nic.page_size) != pages->size)
		bf_nic_complain("munmap.length", 0, "%zu bytes of a mapping of %zu were unmapped",
				length, pages->size);
	bf_shim.census.mappings--;
	if (--pages->mappings)
		return;
	if (!pages->context) {
		bf_shim_pages_release(pages);
		return;
	}
	if (pages->traps_stores)
		return;
	/* The command that destroys their object usually comes next, and saves the work. */
	pages->is_to_hide = true;
	LIST_INSERT_HEAD(&arena.to_hide, pages, link);
}

void bf_shim_hide_unmapped(void)
{
	struct shim_pages *pages;

	while ((pages = LIST_FIRST(&arena.to_hide))) {
		uint8_t *copy = bf_nic_alloc_raw(pages->size);

		LIST_REMOVE(pages, link);
		pages->is_to_hide = false;
		if (!copy)
			continue;
		pages->bytes = memcpy(copy, pages->address, pages->size);
		bf_real()->mprotect(pages->address, pages->size, PROT_NONE);
	}
}
