#include "src/vnic/pci/dma.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/pci/guest_memory.h"

/* An address in a range has the top bit, then the range's index, and then its offset. */
#define IN_RANGE BF_BIT(63)
#define OFFSET_BITS 45
#define MAX_RANGES (1U << (63 - OFFSET_BITS))
#define MAX_PAGES (1U << 22)

static struct {
	bool is_allowed;
	struct pci_range *ranges[MAX_RANGES];
	uint32_t count;
	uint32_t next; /* where the search for a free index starts */
} dma;

static size_t struct_size(uint32_t page_count)
{
	return sizeof(struct pci_range) + page_count * sizeof(uint64_t);
}

static uint32_t index_of(uint64_t address)
{
	return (address & ~IN_RANGE) >> OFFSET_BITS;
}

static struct pci_range *make(uint64_t size, uint32_t page_count)
{
	struct pci_range *range =
		dma.count < MAX_RANGES ? bf_nic_alloc_raw(struct_size(page_count)) : NULL;

	if (!range)
		return NULL;
	do
		dma.next = (dma.next + 1) % MAX_RANGES;
	while (dma.ranges[dma.next]);
	dma.ranges[dma.next] = range;
	dma.count++;
	*range = (struct pci_range){ .address = IN_RANGE | (uint64_t)dma.next << OFFSET_BITS,
				     .size = size,
				     .page_count = page_count };
	return range;
}

struct pci_range *bf_pci_list_new(uint64_t page_count, unsigned page_shift)
{
	struct pci_range *range;

	if (page_shift >= OFFSET_BITS || page_count > MAX_PAGES ||
	    page_count >= BF_BIT(OFFSET_BITS - page_shift))
		return NULL;
	range = make(page_count << page_shift, page_count);
	if (!range)
		return NULL;
	range->page_shift = page_shift;
	for (uint32_t i = 0; i < page_count; i++)
		range->pages[i] = PCI_NO_PAGE;
	return range;
}

struct pci_range *bf_pci_range_new(void *bytes, uint32_t size)
{
	struct pci_range *range = make(size, 0);

	if (range)
		range->bytes = bytes;
	return range;
}

void bf_pci_range_free(struct pci_range *range)
{
	if (!range)
		return;
	dma.ranges[index_of(range->address)] = NULL;
	dma.count--;
	bf_nic_free(range, struct_size(range->page_count));
}

void bf_pci_allow_dma(bool is_allowed)
{
	dma.is_allowed = is_allowed;
}

static void *in_ram(uint64_t address, size_t length)
{
	return dma.is_allowed ? bf_pci_ram(address, length) : NULL;
}

/* Shortens the length to what lies in one piece. NULL if that is not on the bus. */
static void *translate(uint64_t address, size_t *length)
{
	uint64_t offset = address % BF_BIT(OFFSET_BITS), page;
	const struct pci_range *range;

	if (!(address & IN_RANGE))
		return in_ram(address, *length);
	range = dma.ranges[index_of(address)];
	if (!range || offset >= range->size || *length > range->size - offset)
		return NULL;
	if (range->bytes)
		return range->bytes + offset;
	page = range->pages[offset >> range->page_shift];
	offset %= BF_BIT(range->page_shift);
	*length = BF_MIN(*length, BF_BIT(range->page_shift) - offset);
	return page & IN_RANGE ? NULL : in_ram(page + offset, *length);
}

static bool is_on_bus(uint64_t address, size_t length)
{
	for (size_t piece; length; address += piece, length -= piece) {
		piece = length;
		if (!translate(address, &piece))
			return false;
	}
	return true;
}

static bool is_word(const void *memory, size_t length)
{
	return length == sizeof(uint32_t) && (uintptr_t)memory % sizeof(uint32_t) == 0;
}

static void load(void *to, const void *memory, size_t length)
{
	if (is_word(memory, length))
		memcpy(to,
		       &(uint32_t){ __atomic_load_n((const uint32_t *)memory, __ATOMIC_ACQUIRE) },
		       length);
	else
		memcpy(to, memory, length);
}

static void store(void *memory, const void *from, size_t length)
{
	uint32_t word;

	if (is_word(memory, length)) {
		memcpy(&word, from, sizeof(word));
		__atomic_store_n((uint32_t *)memory, word, __ATOMIC_RELEASE);
	} else {
		memcpy(memory, from, length);
	}
}

bool bf_pci_dma_read(uint64_t address, void *to, size_t length)
{
	if (!is_on_bus(address, length))
		return false;
	for (size_t done = 0, piece; done < length; done += piece) {
		const void *memory;

		piece = length - done;
		memory = translate(address + done, &piece);
		load((uint8_t *)to + done, memory, piece);
	}
	return true;
}

bool bf_pci_dma_write(uint64_t address, const void *from, size_t length)
{
	if (!is_on_bus(address, length))
		return false;
	for (size_t done = 0, piece; done < length; done += piece) {
		void *memory;

		piece = length - done;
		memory = translate(address + done, &piece);
		store(memory, (const uint8_t *)from + done, piece);
	}
	return true;
}
