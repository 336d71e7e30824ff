#include "src/vnic/pci/guest_memory.h"

#include <sys/mman.h>
#include <sys/stat.h>

#define MAX_PIECES 32

static struct {
	struct piece {
		uint64_t address;
		uint64_t size;
		uint8_t *bytes;
	} pieces[MAX_PIECES];
	unsigned count;
} ram;

bool bf_pci_add_ram(uint64_t address, uint64_t size, int descriptor, uint64_t offset)
{
	struct stat file;
	void *bytes;

	/* An access beyond the end of the file would be a SIGBUS. */
	if (ram.count == MAX_PIECES || fstat(descriptor, &file) || size > (uint64_t)file.st_size ||
	    offset > file.st_size - size || address + size < address)
		return false;
	bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
	if (bytes == MAP_FAILED)
		return false;
	ram.pieces[ram.count++] = (struct piece){ address, size, bytes };
	return true;
}

void bf_pci_remove_ram(uint64_t address, uint64_t size)
{
	for (unsigned i = ram.count; i--;) {
		if (ram.pieces[i].address - address >= size)
			continue;
		munmap(ram.pieces[i].bytes, ram.pieces[i].size);
		ram.pieces[i] = ram.pieces[--ram.count];
	}
}

void *bf_pci_ram(uint64_t address, uint64_t length)
{
	for (const struct piece *piece = ram.pieces; piece < ram.pieces + ram.count; piece++) {
		uint64_t offset = address - piece->address;

		if (offset < piece->size && length <= piece->size - offset)
			return piece->bytes + offset;
	}
	return NULL;
}
