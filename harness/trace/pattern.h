/* The bytes that buffers start with. A reproducer makes the same ones, so that its checks hold. */
#ifndef BF_HARNESS_TRACE_PATTERN_H
#define BF_HARNESS_TRACE_PATTERN_H

#include <stddef.h>
#include <stdint.h>

/* A prime, so that data which is off by a power of two never matches. */
#define BF_PATTERN_BYTES 65521

/* Never 0 or 0xff, which programs write. */
static inline uint8_t bf_pattern_byte(uint32_t index)
{
	uint32_t mixed = index % BF_PATTERN_BYTES * 2654435761U;

	return 1 + ((mixed ^ mixed >> 15) * 2246822519U >> 16) % 254;
}

/* Makes the table behind bf_pattern_fill, for the processes that this one forks. */
void bf_pattern_prepare(void);
void bf_pattern_fill(uint8_t *bytes, size_t count, uint64_t offset);

#endif
