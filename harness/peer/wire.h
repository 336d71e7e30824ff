/*
 * Records as they travel between two hosts. Numbers take seven bits a byte, lowest first, and
 * operations and fields go by their place in the vocabulary, so both ends need the same one.
 */
#ifndef BF_HARNESS_PEER_WIRE_H
#define BF_HARNESS_PEER_WIRE_H

#include "harness/trace/record.h"

#define BF_WIRE_MAX_BYTES (8 << 20) /* of one record */

/* All zeros is empty. */
struct bf_buffer {
	uint8_t *bytes;
	size_t count, capacity;
};

/* Returns the new bytes, which are not initialised. Earlier pointers into the buffer go stale. */
uint8_t *bf_buffer_grow(struct bf_buffer *buffer, size_t more);
void bf_wire_put_number(struct bf_buffer *out, uint64_t number);
void bf_wire_put_record(struct bf_buffer *out, const struct bf_record *record);

/* What is left to read. A read that goes wrong sets `is_bad`, and gives 0. */
struct bf_wire_input {
	const uint8_t *next, *end;
	bool is_bad;
};

uint64_t bf_wire_take_number(struct bf_wire_input *in, uint64_t most);

/* What the pointers of a record that has been read point at. All zeros is empty. */
struct bf_wire_storage {
	struct bf_buffer sges, text, bytes;
};

/* Returns false unless the input is one well-formed record. Any input is safe. */
bool bf_wire_take_record(struct bf_wire_input in, struct bf_wire_storage *storage,
			 struct bf_record *record);
void bf_wire_storage_free(struct bf_wire_storage *storage);

/* Differs between builds whose numbers mean different things. */
uint32_t bf_wire_vocabulary(void);

#endif
