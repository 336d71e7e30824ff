/* A ring in the guest's memory that the card fills: the admin CQ, the AENQ or an EQ. */
#ifndef BF_VNIC_PCI_EFA_RING_H
#define BF_VNIC_PCI_EFA_RING_H

#include "src/vnic/pci/dma.h"

struct efa_ring {
	uint64_t address;
	uint32_t entries; /* a power of two, or 0 if there is no ring */
	uint32_t count;	  /* that have passed through it */
	unsigned vector;
};

static inline bool bf_efa_ring_phase(const struct efa_ring *ring)
{
	return !(ring->count & ring->entries);
}

static inline uint64_t bf_efa_ring_advance(struct efa_ring *ring, size_t entry_size)
{
	return ring->address + (ring->count++ & (ring->entries - 1)) * entry_size;
}

/* The word at `last` has the phase, so it is written after the others. */
static inline void bf_efa_ring_put(struct efa_ring *ring, const void *entry, size_t size,
				   size_t last)
{
	uint64_t slot = bf_efa_ring_advance(ring, size);
	size_t rest = last + sizeof(uint32_t);

	bf_pci_dma_write(slot, entry, last);
	bf_pci_dma_write(slot + rest, (const uint8_t *)entry + rest, size - rest);
	bf_pci_dma_write(slot + last, (const uint8_t *)entry + last, sizeof(uint32_t));
}

#endif
