/*
 * A page on which each store is seen, for doorbells that many queues share. It is read-only, and
 * the handler of the fault takes the value from the instruction and steps over it.
 */
#ifndef BF_VNIC_SHIM_STORES_H
#define BF_VNIC_SHIM_STORES_H

#include "src/vnic/shim/pages.h"

/* Its stores of 8 bytes go to the `store` of its context's driver. Any other is a crash. */
struct shim_pages *bf_shim_doorbell_page_new(struct shim_context *context);

/* The queue of the page's context that a doorbell names. If there is none, it complains. */
struct nic_object *bf_shim_rung_queue(const struct shim_pages *page, enum nic_kind kind,
				      uint32_t number);

/* Puts the handler back in front, if the program has installed one of its own since. */
void bf_shim_keep_trap(void);

#endif
