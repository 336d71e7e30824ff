/* The QPs that a program made, so that the kernel can be asked about those and no others. */
#ifndef BF_HARNESS_HOST_QP_NUMBERS_H
#define BF_HARNESS_HOST_QP_NUMBERS_H

#include <stdint.h>

/* A leaked QP that is not found by its number still shows, by the PD and CQ that it holds. */
#define BF_MAX_QP_NUMBERS 15

struct bf_qp_numbers {
	unsigned count;
	uint32_t items[BF_MAX_QP_NUMBERS];
};

static inline void bf_qp_numbers_add(struct bf_qp_numbers *numbers, uint32_t number)
{
	for (unsigned i = 0; i < numbers->count; i++)
		if (numbers->items[i] == number)
			return;
	if (numbers->count < BF_MAX_QP_NUMBERS)
		numbers->items[numbers->count++] = number;
}

#endif
