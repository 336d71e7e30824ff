#include "src/vnic/pci/efa/page_lists.h"

#define PAGES_PER_LIST 512
#define LISTS_PER_CHUNK 510

/* The last chunk may stop short, but its length always counts the pointer. */
struct chunk {
	uint64_t lists[LISTS_PER_CHUNK];
	struct efa_pointer next;
};

static bool read_chain(struct efa_pointer pointer, struct pci_range *range)
{
	struct chunk chunk;
	uint32_t lists = 0;

	for (uint32_t done = 0; done < range->page_count; done += PAGES_PER_LIST) {
		uint32_t index = done / PAGES_PER_LIST % LISTS_PER_CHUNK;
		uint32_t count = BF_MIN(range->page_count - done, PAGES_PER_LIST);

		if (!index) {
			chunk.next.length = 0;
			if (pointer.length < sizeof(pointer) ||
			    pointer.length > offsetof(struct chunk, next) + sizeof(pointer) ||
			    !bf_pci_dma_read(pointer.address, &chunk, pointer.length))
				return false;
			lists = (pointer.length - sizeof(pointer)) / sizeof(uint64_t);
			pointer = chunk.next;
		}
		if (index >= lists || !bf_pci_dma_read(chunk.lists[index], &range->pages[done],
						       count * sizeof(uint64_t)))
			return false;
	}
	return true;
}

static bool read_list(const struct efa_command *command, struct pci_range *range)
{
	const struct efa_mr_request *request = &command->mr;
	size_t size = range->page_count * sizeof(uint64_t);

	if (command->flags & EFA_LIST_IS_CHAINED)
		return read_chain(request->list, range);
	if (command->flags & EFA_HAS_LIST)
		return request->list.length >= size &&
		       bf_pci_dma_read(request->list.address, range->pages, size);
	if (range->page_count > EFA_INLINE_PAGES)
		return false;
	memcpy(range->pages, request->pages, size);
	return true;
}

bool bf_efa_read_pages(const struct efa_command *command, struct pci_range *range)
{
	if (!read_list(command, range))
		return false;
	for (uint32_t i = 0; i < range->page_count; i++)
		if (range->pages[i] % BF_BIT(range->page_shift))
			return false;
	return true;
}
