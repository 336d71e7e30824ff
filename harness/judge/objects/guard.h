/* The guard of one block: the CRC or checksum with which its signature field starts. */
#ifndef BF_HARNESS_JUDGE_OBJECTS_GUARD_H
#define BF_HARNESS_JUDGE_OBJECTS_GUARD_H

#include "src/program/words.h"

/* Writes the guard as it lies in the field, by the standard that the man page names. */
void bfj_guard(enum bf_signature type, enum bf_seed seed, const uint8_t *data, size_t length,
	       uint8_t *guard);

/* Whether a card is known to start from this seed, and not from the other. */
bool bfj_seed_is_witnessed(enum bf_signature type, enum bf_seed seed);

#endif
