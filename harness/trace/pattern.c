#include "harness/trace/pattern.h"

#include <pthread.h>
#include <string.h>

#include "src/util/util.h"

static uint8_t pattern[BF_PATTERN_BYTES];

static void make_pattern(void)
{
	for (size_t i = 0; i < BF_PATTERN_BYTES; i++)
		pattern[i] = bf_pattern_byte(i);
}

void bf_pattern_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, make_pattern);
}

void bf_pattern_fill(uint8_t *bytes, size_t count, uint64_t offset)
{
	bf_pattern_prepare();
	for (size_t done = 0, from = offset % BF_PATTERN_BYTES; done < count; from = 0) {
		size_t part = BF_MIN(count - done, BF_PATTERN_BYTES - from);

		memcpy(bytes + done, pattern + from, part);
		done += part;
	}
}
