/* Checks the memory that a library has set up for a queue. */
#ifndef BF_VNIC_SHIM_RINGS_H
#define BF_VNIC_SHIM_RINGS_H

#include "src/vnic/shim/call.h"

/* Complains, and returns the errno of a driver that tries to pin it. Nothing is a fine range. */
int bf_shim_check_range(const char *what, uint64_t address, uint64_t size, uint32_t alignment);

/* Complains if the new queue has a ring or a doorbell record of a live one, by `inspect`. */
void bf_shim_check_unshared(const struct shim_context *context, const struct nic_object *queue,
			    void (*also)(const struct nic_object *queue,
					 const struct nic_object *other));

/* Both, for rings that start at a page and records of one word. */
int bf_shim_check_rings(const struct shim_context *context, const struct nic_object *queue);

#endif
