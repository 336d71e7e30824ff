/*
 * What every part of the virtual NIC shares: its lock, clock, choices, complaints and memory.
 *
 * Everything under src/vnic runs with the lock held, unless it says otherwise. Nothing here takes
 * memory from the heap. A function that returns int returns 0 or a positive errno.
 */
#ifndef BF_VNIC_CORE_NIC_H
#define BF_VNIC_CORE_NIC_H

#include "vnic/control.h"

#include <errno.h>
#include <string.h>
#include <sys/queue.h>

#define NIC_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

struct nic_context;

struct nic {
	uint64_t choices[BF_VNIC_CHOICE_COUNT];
	struct bf_vnic_census census;
	uint64_t clock; /* virtual nanoseconds */
	size_t page_size;
	/* Under `badflow exec`: the device runs beside the program, and sees rings change. */
	bool free_running;
};

/* One a process, as the hooks are. */
extern struct nic bf_nic;

/* The lock nests. */
void bf_nic_lock(void);
void bf_nic_unlock(void);

/* Reports something that no correct library would give the device. `check` is a literal. */
void bf_nic_complain(const char *check, uint32_t qp_num, const char *format, ...) BF_PRINTF(3, 4);

/* The device's own memory, zeroed, or NULL. It is freed with the size that it was asked with. */
void *bf_nic_alloc(size_t size);
void bf_nic_free(void *memory, size_t size);

bool bf_nic_is_blank(const void *bytes, size_t length);

/* As the kernel would pin the program's pages: EFAULT unless they are mapped with the right. */
int bf_nic_pin(uint64_t address, uint64_t length, bool writable);

/* Zeroed pages of the device that the program may map. They live while either side holds them. */
struct nic_pages {
	uint8_t *bytes;
	size_t size;	 /* whole pages */
	uint64_t offset; /* the mmap offset that finds them, if the driver has no `map` */
	struct nic_context *context;
	unsigned mappings;
	LIST_ENTRY(nic_pages) by_offset;
	LIST_ENTRY(nic_pages) by_address;
};

struct nic_pages *bf_nic_pages_new(struct nic_context *context, size_t size);

/* The device lets go of the pages. Accepts NULL. */
void bf_nic_pages_release(struct nic_pages *pages);

#endif
