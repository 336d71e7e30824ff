/*
 * The order in which a card must see the CPU's accesses to its rings and doorbells. A card is
 * outside the CPUs' coherence domain and its register may be write-combining memory, so the fences
 * of C, which order only threads, do not serve. Every value here is big-endian already.
 */
#ifndef BF_HARNESS_BACKEND_PROVIDERS_MLX5_DOORBELL_H
#define BF_HARNESS_BACKEND_PROVIDERS_MLX5_DOORBELL_H

#include <stdint.h>

/* Writes a doorbell record, after the WQEs that it counts. */
void doorbell_post_receives(volatile uint32_t *record, uint32_t count);
/* The same, and then the register, which takes the last WQE's first eight bytes. */
void doorbell_post_sends(volatile uint32_t *record, uint32_t count, volatile uint64_t *reg,
			 uint64_t head);
/* Reads the byte that says who owns a CQE, before anything else of it is read. */
uint8_t doorbell_read_owner(const volatile uint8_t *op_own);
/* Gives CQEs back, after the last read of them. */
void doorbell_return_cqes(volatile uint32_t *record, uint32_t count);

#endif
