/* Makes a dma-buf of memory that the process goes on seeing. */
#ifndef BF_HARNESS_BACKEND_DMABUF_H
#define BF_HARNESS_BACKEND_DMABUF_H

#include "harness/backend/devices.h"

/*
 * Moves whole pages into a file, which is mapped in their place. Returns its descriptor for a
 * virtual NIC, that of a udmabuf on it for a real device, or -1.
 */
int backend_make_dmabuf(const struct devices *devices, void *start, size_t length);

#endif
