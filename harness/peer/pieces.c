#include "harness/peer/pieces.h"

#include <pthread.h>
#include <string.h>

#include "harness/trace/pattern.h"

#define SHORTEST_PIECE 8
#define INDEX_BITS 17
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL
#define COMPARED_AT_ONCE 256

enum piece {
	PIECE_END,
	PIECE_LITERAL, /* length, bytes */
	PIECE_RUN,     /* length, the byte */
	PIECE_PATTERN, /* length, offset */
};

/* For each hash of SHORTEST_PIECE bytes, their offset in the pattern plus one. */
static uint16_t places[1 << INDEX_BITS];
static uint8_t pattern[BF_PATTERN_BYTES + COMPARED_AT_ONCE];

/* The slot that has these bytes, or else an empty one. */
static uint16_t *slot_of(const uint8_t *bytes)
{
	uint64_t word, slot;

	memcpy(&word, bytes, sizeof(word));
	slot = word * GOLDEN_RATIO >> (64 - INDEX_BITS);
	while (places[slot] && memcmp(pattern + places[slot] - 1, bytes, SHORTEST_PIECE) != 0)
		slot = (slot + 1) % BF_COUNT(places);
	return &places[slot];
}

static void index_pattern(void)
{
	bf_pattern_fill(pattern, sizeof(pattern), 0);
	for (size_t offset = 0; offset < BF_PATTERN_BYTES; offset++)
		*slot_of(pattern + offset) = offset + 1;
}

static size_t pattern_length(const uint8_t *bytes, size_t count, size_t offset)
{
	size_t length = 0;

	while (count - length >= COMPARED_AT_ONCE &&
	       !memcmp(bytes + length, pattern + (offset + length) % BF_PATTERN_BYTES,
		       COMPARED_AT_ONCE))
		length += COMPARED_AT_ONCE;
	while (length < count && bytes[length] == pattern[(offset + length) % BF_PATTERN_BYTES])
		length++;
	return length;
}

/* Returns the length of the run or the part of the pattern that the bytes start with, or 0. */
static size_t find_piece(const uint8_t *bytes, size_t count, enum piece *piece, size_t *value)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t length = 1;

	if (count < SHORTEST_PIECE)
		return 0;
	while (length < count && bytes[length] == bytes[0])
		length++;
	*piece = PIECE_RUN;
	*value = bytes[0];
	if (length >= SHORTEST_PIECE)
		return length;
	pthread_once(&once, index_pattern);
	*piece = PIECE_PATTERN;
	*value = *slot_of(bytes);
	return *value ? pattern_length(bytes, count, --*value) : 0;
}

static void put_literal(struct bf_buffer *out, const uint8_t *bytes, size_t count)
{
	bf_wire_put_number(out, PIECE_LITERAL);
	bf_wire_put_number(out, count);
	memcpy(bf_buffer_grow(out, count), bytes, count);
}

void bf_pieces_put(struct bf_buffer *out, const uint8_t *bytes, size_t count)
{
	size_t done = 0, value;
	enum piece piece;

	for (size_t at = 0; at < count; at++) {
		size_t length = find_piece(bytes + at, count - at, &piece, &value);

		if (!length)
			continue;
		if (at > done)
			put_literal(out, bytes + done, at - done);
		bf_wire_put_number(out, piece);
		bf_wire_put_number(out, length);
		bf_wire_put_number(out, value);
		done = at + length;
		at = done - 1;
	}
	if (count > done)
		put_literal(out, bytes + done, count - done);
	bf_wire_put_number(out, PIECE_END);
}

void bf_pieces_take(struct bf_wire_input *in, struct bf_buffer *bytes, size_t most)
{
	for (enum piece piece; (piece = bf_wire_take_number(in, PIECE_PATTERN));) {
		size_t length = bf_wire_take_number(in, most);
		uint8_t *place = bf_buffer_grow(bytes, length);

		most -= length;
		if (piece == PIECE_RUN) {
			memset(place, bf_wire_take_number(in, UINT8_MAX), length);
		} else if (piece == PIECE_PATTERN) {
			bf_pattern_fill(place, length,
					bf_wire_take_number(in, BF_PATTERN_BYTES - 1));
		} else if (length <= (size_t)(in->end - in->next)) {
			memcpy(place, in->next, length);
			in->next += length;
		} else {
			in->is_bad = true;
		}
	}
}
