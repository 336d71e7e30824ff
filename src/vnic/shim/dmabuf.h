/*
 * dma-bufs. No other device exports one here, so a memfd stands for it. The NIC exports its own
 * pages.
 */
#ifndef BF_VNIC_SHIM_DMABUF_H
#define BF_VNIC_SHIM_DMABUF_H

#include "src/vnic/shim/pages.h"

/* An object's hold on one, which outlasts the descriptor. */
struct shim_dmabuf {
	void *mapping;
	size_t size;
	struct shim_pages *pages; /* in place of the mapping */
};

/* Gives the bus address of the byte at `offset`. */
int bf_shim_dmabuf_attach(struct shim_dmabuf *dmabuf, int descriptor, uint64_t offset,
			  uint64_t length, uint64_t *address);

/* Does nothing if it is not attached. */
void bf_shim_dmabuf_detach(struct shim_dmabuf *dmabuf);

/* Returns a new descriptor, or -1. Once the driver lets go of the pages, no DMA reaches them. */
int bf_shim_dmabuf_export(struct shim_pages *pages);

#endif
