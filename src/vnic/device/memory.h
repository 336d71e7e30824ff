/*
 * The device's own memory. It lies in one reserved range, so that it costs no system call once the
 * range has grown, and the heap holds nothing but the libraries'.
 */
#ifndef BF_VNIC_DEVICE_MEMORY_H
#define BF_VNIC_DEVICE_MEMORY_H

#include "src/vnic/device/nic.h"

#define NIC_MEMORY_SIZE (1UL << 30)
#define NIC_MEMORY_ORDERS 31

/* Reserves the range and returns its start, or NULL with errno set. */
uint8_t *bf_nic_memory_start(void);

/* These return NULL when the range is full. Memory is freed with the size that was asked for. */
void *bf_nic_alloc(size_t size); /* zeroed */
void *bf_nic_alloc_raw(size_t size);
void bf_nic_free(void *memory, size_t size);

/* Zeroed memory that has never been used, and is never freed. `size` is a power of two. */
void *bf_nic_alloc_fresh(size_t size);
void bf_nic_zero(void *memory, size_t size);

#endif
