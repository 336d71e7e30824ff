#include "src/vnic/shim/bus.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/shim/driver.h"
#include "src/vnic/shim/pin.h"

#include <sys/uio.h>
#include <unistd.h>

#define WINDOW_SHIFT 53
#define WINDOW_MASK (3ULL << WINDOW_SHIFT)
/* In the window of pages, an address has their mmap offset above their own offsets. */
#define PAGES_SHIFT 18
#define WITHIN_PAGES (NIC_MEMORY_SIZE - 1)
/* From here on a piece is taken to be part of a huge transfer, which may be sparse. */
#define BULK (32U << 10)

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* Rings and doorbells order DMA, and not any lock, so ThreadSanitizer is not shown it. */
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
#define UNSEEN_BEGIN() AnnotateIgnoreWritesBegin(__FILE__, __LINE__)
#define UNSEEN_END() AnnotateIgnoreWritesEnd(__FILE__, __LINE__)
#else
#define UNSEEN_BEGIN() (void)0
#define UNSEEN_END() (void)0
#endif

uint32_t bf_shim_load(const uint32_t *word)
{
	uint32_t value;

	UNSEEN_BEGIN();
	value = __atomic_load_n(word, __ATOMIC_SEQ_CST);
	UNSEEN_END();
	return value;
}

bool bf_shim_replace(uint32_t *word, uint32_t expected, uint32_t value)
{
	bool replaced;

	UNSEEN_BEGIN();
	replaced = __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_SEQ_CST,
					       __ATOMIC_SEQ_CST);
	UNSEEN_END();
	return replaced;
}

void bf_shim_store(uint32_t *word, uint32_t value)
{
	UNSEEN_BEGIN();
	__atomic_store_n(word, value, __ATOMIC_RELEASE);
	UNSEEN_END();
}

uint64_t bf_shim_bus_address(enum shim_window window, uint64_t address)
{
	return (uint64_t)window << WINDOW_SHIFT | (address & ~WINDOW_MASK);
}

uint64_t bf_shim_pages_address(const struct shim_pages *pages, uint32_t offset)
{
	return bf_shim_bus_address(SHIM_PAGES,
				   (pages->offset - SHIM_FIRST_OFFSET) << PAGES_SHIFT | offset);
}

uint64_t bf_shim_region_start(const struct nic_key *key)
{
	return key->memory & ~WINDOW_MASK;
}

static enum shim_window window_of(uint64_t address)
{
	return (address & WINDOW_MASK) >> WINDOW_SHIFT;
}

void bf_shim_unmap_regions(uint64_t address, uint64_t length)
{
	uint64_t end = bf_nic_round_up(address + length, bf_nic.page_size);
	struct nic_key *key;

	NIC_EACH(key, NIC_KEY) {
		uint64_t start = bf_shim_region_start(key);

		if (key->is_region && !key->is_on_demand &&
		    window_of(key->memory) == SHIM_REGISTERED && start < end &&
		    address < start + key->length)
			key->memory = bf_shim_bus_address(SHIM_UNMAPPED, start);
	}
}

/* NULL if the range is not on the bus. */
static inline void *translate(uint64_t address, size_t length)
{
	uint64_t offset = address & WITHIN_PAGES;
	const struct shim_pages *pages;

	if (window_of(address) != SHIM_PAGES)
		return (void *)(uintptr_t)(address & ~WINDOW_MASK);
	pages = bf_shim_pages_at(SHIM_FIRST_OFFSET +
				 (((address & ~WINDOW_MASK) - offset) >> PAGES_SHIFT));
	return pages && pages->context && offset + length <= pages->size ? pages->bytes + offset
									 : NULL;
}

static bool is_word(uint64_t address, size_t length)
{
	return length == sizeof(uint32_t) && address % sizeof(uint32_t) == 0;
}

/*
 * Another program may free or protect memory that is still registered, which pinned pages would
 * survive. The kernel's copy fails where ours would crash.
 */
static bool move_guarded(void *memory, void *bytes, size_t length, bool is_write)
{
	struct iovec ours = { bytes, length }, theirs = { memory, length };
	ssize_t count = is_write ? process_vm_writev(getpid(), &ours, 1, &theirs, 1, 0)
				 : process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0);

	if (count < 0 && errno != EFAULT)
		return false;
	if (!is_write && count != (ssize_t)length)
		memset(bytes, 0, length);
	return true;
}

static bool is_guarded(uint64_t address)
{
	return window_of(address) == SHIM_REGISTERED && bf_shim.free_running;
}

static bool dma_read(uint64_t address, void *to, size_t length)
{
	void *memory = translate(address, length);

	if (!memory)
		return false;
	if (is_guarded(address) && move_guarded(memory, to, length, false))
		return true;
	UNSEEN_BEGIN();
	if (window_of(address) == SHIM_UNMAPPED)
		memset(to, 0, length);
	else if (is_word(address, length))
		memcpy(to, &(uint32_t){ bf_shim_load(memory) }, sizeof(uint32_t));
	else
		memcpy(to, memory, length);
	UNSEEN_END();
	return true;
}

static bool dma_write(uint64_t address, const void *from, size_t length)
{
	void *memory = translate(address, length);
	uint32_t word;

	if (!memory || window_of(address) == SHIM_UNMAPPED ||
	    (is_guarded(address) && move_guarded(memory, (void *)from, length, true)))
		return memory;
	UNSEEN_BEGIN();
	if (is_word(address, length)) {
		memcpy(&word, from, sizeof(word));
		bf_shim_store(memory, word);
	} else if (length < BULK || !bf_nic_is_blank(from, length) ||
		   !bf_nic_is_blank(memory, length)) {
		/* Writing zeros onto zeros would only make the kernel find pages for them. */
		memcpy(memory, from, length);
	}
	UNSEEN_END();
	return true;
}

static bool page_in(uint64_t start, uint64_t offset, uint64_t length, bool is_write)
{
	return !bf_shim_pin((start & ~WINDOW_MASK) + offset, length, is_write);
}

void bf_shim_check_arm_sequence(const struct shim_handle *cq, uint32_t sequence)
{
	/* Another thread may have read an event since. */
	if ((cq->completions.events_read - sequence) % 4 > 1 && !bf_shim.free_running)
		bf_nic_complain("cq.arm_sequence", 0,
				"a CQ was armed with number %u after %u events", sequence % 4,
				cq->completions.events_read);
}

static bool doorbell(struct nic_object *queue, enum nic_doorbell which, uint32_t *value)
{
	struct shim_handle *handle = bf_shim_handle(queue);

	/* Either the program's poll after arming sees the CQE, or this sees the CQ armed. */
	if (which == NIC_CQ_DOORBELL)
		__sync_synchronize();
	return handle->context && handle->context->driver->doorbell(handle, which, value);
}

static void interrupt(struct nic_object *object, int event)
{
	struct shim_handle *handle = bf_shim_handle(object);

	bf_shim_queue_event(event == NIC_COMPLETION_EVENT ? &handle->completions : &handle->events,
			    event);
	if (handle->context && handle->context->driver->notify)
		handle->context->driver->notify(object, event);
}

const struct nic_bus bf_shim_bus = {
	.read = dma_read,
	.write = dma_write,
	.page_in = page_in,
	.doorbell = doorbell,
	.interrupt = interrupt,
	.user_size = sizeof(struct shim_handle),
};
