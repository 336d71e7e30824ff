#include "harness/trace/ranges.h"

#include <stdlib.h>
#include <string.h>

struct bf_trace_range *bf_trace_ranges_find(const struct bf_trace_ranges *ranges, uint64_t address,
					    size_t size)
{
	for (size_t i = 0; i < ranges->count; i++)
		if (ranges->ranges[i].address == address && ranges->ranges[i].size == size)
			return &ranges->ranges[i];
	return NULL;
}

void bf_trace_ranges_update(struct bf_trace_ranges *ranges, const struct bf_record *record)
{
	uint64_t address = bf_get(record, BF_F_ADDRESS);
	size_t size = record->byte_count;
	bool is_inside = false;

	if ((record->kind != BF_RECORD_WRITE && record->kind != BF_RECORD_MEMORY) || !size)
		return;
	for (size_t i = 0; i < ranges->count; i++) {
		struct bf_trace_range *range = &ranges->ranges[i];
		uint64_t offset = address - range->address;

		if (offset < range->size && size <= range->size - offset) {
			memcpy(range->bytes + offset, record->bytes, size);
			is_inside = true;
		}
	}
	if (is_inside)
		return;
	ranges->ranges = bf_reserve(ranges->ranges, &ranges->capacity, ranges->count + 1,
				    sizeof(*ranges->ranges));
	ranges->ranges[ranges->count++] =
		(struct bf_trace_range){ address, size,
					 memcpy(bf_resize(NULL, size, 1), record->bytes, size) };
	ranges->total_size += size;
}

void bf_trace_ranges_free(struct bf_trace_ranges *ranges)
{
	for (size_t i = 0; i < ranges->count; i++)
		free(ranges->ranges[i].bytes);
	free(ranges->ranges);
}
