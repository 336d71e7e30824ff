/*
 * Bytes on the wire. Every buffer starts as a part of one pattern, so nearly all that traffic
 * leaves in memory is parts of that too. Such a piece is sent as its place in the pattern, which
 * says exactly what a buffer of any length holds in a few bytes.
 */
#ifndef BF_HARNESS_PEER_PIECES_H
#define BF_HARNESS_PEER_PIECES_H

#include "harness/peer/wire.h"

void bf_pieces_put(struct bf_buffer *out, const uint8_t *bytes, size_t count);
/* Appends at most `most` bytes. */
void bf_pieces_take(struct bf_wire_input *in, struct bf_buffer *bytes, size_t most);

#endif
