/*
 * What every part of the virtual NIC shares: its lock, clock, choices, complaints and memory.
 *
 * Everything under src/vnic runs with the lock held, unless it says otherwise. Nothing here takes
 * memory from the heap. A function that returns int returns 0 or a positive errno.
 */
#ifndef BF_VNIC_CORE_NIC_H
#define BF_VNIC_CORE_NIC_H

#include "src/vnic/control.h"

#include <errno.h>
#include <string.h>
#include <sys/queue.h>

#define NIC_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

struct nic_context;

struct nic {
	uint64_t choices[BF_VNIC_CHOICE_COUNT];
	struct bf_vnic_census census;
	uint64_t clock; /* nanoseconds */
	uint64_t ticks; /* added to timestamps, so that no two are equal */
	uint64_t random;
	size_t page_size;
	void (*watch)(const struct bf_vnic_wqe *wqe, void *context);
	void *watch_context;
	/* Under `badflow exec`: the device runs beside the program, on the real clock. */
	bool free_running;
	/* Optional. Called before a device is opened, and before and after each command. */
	int (*on_open)(void);
	void (*on_command)(void);
};

/* One a process, as the hooks are. */
extern struct nic bf_nic;

/* The lock nests. */
void bf_nic_lock(void);
void bf_nic_unlock(void);
bool bf_nic_locked_by_me(void);

/* Reports something that no correct library would give the device. `check` is a literal. */
void bf_nic_complain(const char *check, uint32_t qp_num, const char *format, ...) BF_PRINTF(3, 4);
void bf_nic_forget_complaints(void);

/* Counts down one of the BF_VNIC_FAIL_ choices, and returns whether this is the call to fail. */
bool bf_nic_must_fail(enum bf_vnic_choice choice);

int bf_nic_memory_start(void);

/* The device's own memory, or NULL. It is freed with the size that it was asked with. */
void *bf_nic_alloc(size_t size); /* zeroed */
void *bf_nic_alloc_raw(size_t size);
void bf_nic_free(void *memory, size_t size);

/*
 * Accesses to memory that the program shares with the device. Rings and doorbells order these, and
 * not any lock, so ThreadSanitizer is not shown them.
 */
void bf_nic_dma(void *to, const void *from, size_t length);
bool bf_nic_is_blank(const void *bytes, size_t length);
uint32_t bf_nic_load(const uint32_t *word);
void bf_nic_publish(void *word, uint32_t value);
bool bf_nic_replace(uint32_t *word, uint32_t expected, uint32_t value);

/* As the kernel would pin the program's pages: EFAULT unless they are mapped with the right. */
int bf_nic_pin(uint64_t address, uint64_t length, bool writable);

/* The program has changed a mapping. One that is gone has PROT_NONE. */
void bf_nic_note_mapping(uint64_t address, uint64_t length, int protection);

/* Zeroed pages of the device that the program may map. They live while either side holds them. */
struct nic_pages {
	uint8_t *bytes;		     /* may move while the program has no mapping */
	uint8_t *home;		     /* where the program sees them */
	size_t size;		     /* whole pages */
	uint64_t offset;	     /* the mmap offset that finds them */
	struct nic_context *context; /* NULL once the device has let go */
	unsigned mappings;
	bool is_leaving;
	LIST_ENTRY(nic_pages) leaving;
};

struct nic_pages *bf_nic_pages_new(struct nic_context *context, size_t size);

/* The device lets go of the pages. Accepts NULL. */
void bf_nic_pages_release(struct nic_pages *pages);

int bf_nic_map(struct nic_context *context, uint64_t offset, size_t length, int protection,
	       void **address);

/* Needs no lock. */
bool bf_nic_owns(const void *address);
void bf_nic_unmap(void *address, size_t length);

/* Makes pages fault that the program has unmapped and that the device still holds. */
void bf_nic_hide_unmapped(void);

static inline uint64_t bf_nic_round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

/* The exponent of the smallest power of two that is at least `value`. */
static inline unsigned bf_nic_order(uint64_t value)
{
	return value < 2 ? 0 : 64 - __builtin_clzll(value - 1);
}

#endif
