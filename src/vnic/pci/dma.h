/*
 * The addresses of the function's bus. A physical address of the guest is one as it stands. A list
 * of pages, or some of the card's own memory, gets a range above those, so that the device sees
 * each ring and each MR in one piece.
 */
#ifndef BF_VNIC_PCI_DMA_H
#define BF_VNIC_PCI_DMA_H

#include "src/util/util.h"

struct pci_range {
	uint64_t address; /* on the bus, of its first byte */
	uint64_t size;
	uint8_t *bytes; /* the card's own memory, or NULL for a list */
	unsigned page_shift;
	uint32_t page_count;
	uint64_t pages[]; /* physical addresses, which may be changed at any time */
};

/* Its pages start as PCI_NO_PAGE. NULL if it is too large, or memory or ranges have run out. */
struct pci_range *bf_pci_list_new(uint64_t page_count, unsigned page_shift);
#define PCI_NO_PAGE UINT64_MAX

/* The caller keeps the bytes for as long as the range lives. */
struct pci_range *bf_pci_range_new(void *bytes, uint32_t size);

/* Takes NULL too. From then on the bus refuses its addresses, until they are given out again. */
void bf_pci_range_free(struct pci_range *range);

/* As `read` and `write` of struct nic_bus. */
bool bf_pci_dma_read(uint64_t address, void *to, size_t length);
bool bf_pci_dma_write(uint64_t address, const void *from, size_t length);

/* The guest's RAM is out of reach unless the function is a bus master. */
void bf_pci_allow_dma(bool is_allowed);

#endif
