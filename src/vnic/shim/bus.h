/* The shim's side of the device's bus: DMA to this process's memory, doorbells and interrupts. */
#ifndef BF_VNIC_SHIM_BUS_H
#define BF_VNIC_SHIM_BUS_H

#include "src/vnic/shim/context.h"

/* Two bits that no address of a process uses say what lies behind a bus address. */
enum shim_window {
	SHIM_QUEUES,	 /* a library's own rings, unchecked: the bus address is the pointer */
	SHIM_REGISTERED, /* the memory of an MR */
	SHIM_UNMAPPED,	 /* of an MR, since unmapped: it reads as zeros and takes any write */
	SHIM_PAGES,	 /* a struct shim_pages */
};

/* No process has an address from here on. */
#define SHIM_ADDRESSES BF_BIT(52)

extern const struct nic_bus bf_shim_bus;

uint64_t bf_shim_bus_address(enum shim_window window, uint64_t address);
uint64_t bf_shim_pages_address(const struct shim_pages *pages, uint32_t offset);

/* Where the program has, or had, a region's memory. */
uint64_t bf_shim_region_start(const struct nic_key *key);

/* The program has unmapped a range, whose pages hardware would still hold pinned. */
void bf_shim_unmap_regions(uint64_t address, uint64_t length);

/* For doorbells, which the program writes with no lock. */
uint32_t bf_shim_load(const uint32_t *word);
void bf_shim_store(uint32_t *word, uint32_t value);
bool bf_shim_replace(uint32_t *word, uint32_t expected, uint32_t value);

/* A library counts a CQ's events, modulo 4, and gives the count each time that it arms it. */
void bf_shim_check_arm_sequence(const struct shim_handle *cq, uint32_t sequence);

#endif
