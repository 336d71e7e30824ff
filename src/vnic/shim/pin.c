#include "src/vnic/shim/pin.h"

#include "src/vnic/shim/real.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAX_KNOWN 64

struct range {
	uint64_t start;
	uint64_t end;
	bool writable;
};

static struct {
	struct range ranges[MAX_KNOWN];
	unsigned count;
	unsigned victim;
} known;

static void remember(struct range range)
{
	if (known.count < MAX_KNOWN)
		known.ranges[known.count++] = range;
	else
		known.ranges[known.victim++ % MAX_KNOWN] = range;
}

static void forget(uint64_t start, uint64_t end)
{
	for (unsigned i = 0; i < known.count;) {
		struct range range = known.ranges[i];

		if (range.end <= start || end <= range.start) {
			i++;
			continue;
		}
		known.ranges[i] = known.ranges[--known.count];
		if (range.start < start)
			remember((struct range){ range.start, start, range.writable });
		if (end < range.end)
			remember((struct range){ end, range.end, range.writable });
	}
}

void bf_shim_note_mapping(uint64_t address, uint64_t length, int protection)
{
	uint64_t end = bf_nic_round_up(address + length, bf_nic.page_size);

	forget(address, end);
	if (protection & (PROT_READ | PROT_WRITE))
		remember((struct range){ address, end, protection & PROT_WRITE });
}

static bool is_known(uint64_t start, uint64_t end, bool writable)
{
	for (unsigned i = 0; i < known.count && start < end; i++) {
		const struct range *range = &known.ranges[i];

		if (range->start <= start && start < range->end && range->writable >= writable) {
			start = range->end;
			i = -1U;
		}
	}
	return start >= end;
}

/* Returns where the part of the wanted range that is still unaccounted for starts. */
static uint64_t read_line(const char *line, uint64_t start, bool writable)
{
	char *rest;
	uint64_t first = strtoull(line, &rest, 16);
	uint64_t end = strtoull(rest + 1, &rest, 16);
	int protection = (rest[1] == 'r' ? PROT_READ : 0) | (rest[2] == 'w' ? PROT_WRITE : 0);

	if (start < first || start >= end || !protection || (writable && rest[2] != 'w'))
		return start;
	bf_shim_note_mapping(first, end - first, protection);
	return end;
}

static bool is_listed(int maps, uint64_t start, uint64_t end, bool writable)
{
	char text[4096], line[64] = "";
	size_t used = 0;
	ssize_t count;

	while (start < end && (count = bf_real()->read(maps, text, sizeof(text))) > 0) {
		for (ssize_t i = 0; i < count && start < end; i++) {
			if (text[i] == '\n') {
				start = read_line(line, start, writable);
				used = 0;
			} else if (used < sizeof(line) - 1) {
				line[used++] = text[i];
			}
		}
	}
	return start >= end;
}

int bf_shim_pin(uint64_t address, uint64_t length, bool writable)
{
	uint64_t end = address + length;
	bool mapped;
	int maps;

	if (!length || end < address || end + bf_nic.page_size - 1 < end)
		return EINVAL;
	if ((end - address) / bf_nic.page_size > UINT32_MAX)
		return EINVAL;
	/* Another program's allocator unmaps memory without the hooks seeing it. */
	if (!bf_shim.free_running && is_known(address, end, writable))
		return 0;
	maps = bf_real()->openat(AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
	if (maps < 0) {
		uint64_t page = address - address % bf_nic.page_size;

		return msync((void *)(uintptr_t)page, end - page, MS_ASYNC) ? EFAULT : 0;
	}
	mapped = is_listed(maps, address, end, writable);
	bf_real()->close(maps);
	return mapped ? 0 : EFAULT;
}
