/* Seeded contents for the device's rings and commands. */
#ifndef BF_TESTS_UNIT_VNIC_RANDOM_H
#define BF_TESTS_UNIT_VNIC_RANDOM_H

#include "tests/unit/vnic/bus.h"

#define ROUNDS 4000

extern uint64_t seed;

uint32_t draw(uint64_t limit);
void fill(void *bytes, size_t size, bool is_big_endian);

#endif
