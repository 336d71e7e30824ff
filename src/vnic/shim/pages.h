/* Zeroed pages that a driver makes and the program may map. They live while either holds them. */
#ifndef BF_VNIC_SHIM_PAGES_H
#define BF_VNIC_SHIM_PAGES_H

#include "src/vnic/shim/shim.h"

struct shim_context;

struct shim_pages {
	uint8_t *bytes;		      /* may move while the program has no mapping */
	uint8_t *address;	      /* where the program sees them */
	size_t size;		      /* whole pages */
	uint64_t offset;	      /* the mmap offset that finds them */
	struct shim_context *context; /* NULL once the driver has let go */
	unsigned mappings;
	unsigned holders; /* dma-bufs */
	uint32_t index;	  /* the driver's own name for them */
	bool is_uar;
	bool traps_stores; /* see stores.h */
	bool is_to_hide;
	LIST_ENTRY(shim_pages) link;
};

/* Keeps these offsets apart from those to which a driver gives a meaning of its own. */
#define SHIM_FIRST_OFFSET (1ULL << 40)

/* They come from the device's memory, which starts at `base`. */
int bf_shim_pages_start(uint8_t *base);

struct shim_pages *bf_shim_pages_new(struct shim_context *context, size_t size);

/* The driver lets go of the pages. Accepts NULL. */
void bf_shim_pages_release(struct shim_pages *pages);

/* Takes one from `holders`. */
void bf_shim_pages_drop(struct shim_pages *pages);

/* Those with that mmap offset, or NULL. */
struct shim_pages *bf_shim_pages_at(uint64_t offset);

/* Those whose first page has an address that the shim owns, or NULL. */
struct shim_pages *bf_shim_pages_of(const void *address);

void *bf_shim_pages_map(struct shim_pages *pages);

/* Needs no lock. */
bool bf_shim_owns(const void *address);
void bf_shim_unmap(void *address, size_t length);

/* Makes pages fault that the program has unmapped and that the driver still holds. */
void bf_shim_hide_unmapped(void);

#endif
