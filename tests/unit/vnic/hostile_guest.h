/*
 * A guest that brings a card up, and then does what some bytes tell it: sound commands and requests
 * with parts changed, accesses to any register, and writes to any ring.
 */
#ifndef BF_TESTS_UNIT_VNIC_HOSTILE_GUEST_H
#define BF_TESTS_UNIT_VNIC_HOSTILE_GUEST_H

#include "src/util/util.h"

/* Once in a process, with "efa" or "mlx5". */
bool hostile_guest_attach(const char *card);

/* Ends with a reset. Returns the number of CQEs that the card wrote before that. */
uint64_t hostile_guest_run(const uint8_t *bytes, size_t size);

#endif
