#include "harness/trace/ranges.h"

#include <stdlib.h>
#include <string.h>

/* The index of the first range that starts at or after the address. */
static size_t first_from(const struct bf_trace_bin *bin, uint64_t address)
{
	size_t low = 0, high = bin->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (bin->ranges[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static unsigned bin_for(size_t size)
{
	return size ? 63 - __builtin_clzll(size) : 0;
}

struct bf_trace_range *bf_trace_ranges_find(const struct bf_trace_ranges *ranges, uint64_t address,
					    size_t size)
{
	const struct bf_trace_bin *bin = &ranges->bins[bin_for(size)];

	for (size_t i = first_from(bin, address);
	     i < bin->count && bin->ranges[i].address == address; i++)
		if (bin->ranges[i].size == size)
			return &bin->ranges[i];
	return NULL;
}

/* Returns whether some range holds all of the record. None is longer than `longest`. */
static bool update_bin(struct bf_trace_bin *bin, uint64_t longest, const struct bf_record *record)
{
	uint64_t address = bf_get(record, BF_F_ADDRESS);
	bool is_inside = false;

	for (size_t i = first_from(bin, address - BF_MIN(address, longest));
	     i < bin->count && bin->ranges[i].address <= address; i++) {
		struct bf_trace_range *range = &bin->ranges[i];
		uint64_t offset = address - range->address;

		if (offset < range->size && record->byte_count <= range->size - offset) {
			memcpy(range->bytes + offset, record->bytes, record->byte_count);
			is_inside = true;
		}
	}
	return is_inside;
}

void bf_trace_ranges_update(struct bf_trace_ranges *ranges, const struct bf_record *record)
{
	uint64_t address = bf_get(record, BF_F_ADDRESS);
	size_t size = record->byte_count, at;
	struct bf_trace_bin *bin = &ranges->bins[bin_for(size)];
	bool is_inside = false;

	if ((record->kind != BF_RECORD_WRITE && record->kind != BF_RECORD_MEMORY) || !size)
		return;
	for (unsigned i = bin_for(size); i < BF_COUNT(ranges->bins); i++)
		is_inside |= update_bin(&ranges->bins[i], 2 * BF_BIT(i) - 1, record);
	if (is_inside)
		return;
	at = first_from(bin, address);
	bin->ranges = bf_reserve(bin->ranges, &bin->capacity, bin->count + 1, sizeof(*bin->ranges));
	memmove(&bin->ranges[at + 1], &bin->ranges[at], (bin->count++ - at) * sizeof(*bin->ranges));
	bin->ranges[at] =
		(struct bf_trace_range){ address, size,
					 memcpy(bf_resize(NULL, size, 1), record->bytes, size) };
	ranges->total_size += size;
}

void bf_trace_ranges_free(struct bf_trace_ranges *ranges)
{
	for (size_t i = 0; i < BF_COUNT(ranges->bins); i++) {
		for (size_t j = 0; j < ranges->bins[i].count; j++)
			free(ranges->bins[i].ranges[j].bytes);
		free(ranges->bins[i].ranges);
	}
}
