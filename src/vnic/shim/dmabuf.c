#include "src/vnic/shim/dmabuf.h"

#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/descriptors.h"
#include "src/vnic/shim/real.h"

#include <fcntl.h>
#include <sys/mman.h>

int bf_shim_dmabuf_attach(struct shim_dmabuf *dmabuf, int descriptor, uint64_t offset,
			  uint64_t length, uint64_t *address)
{
	struct shim_pages *pages = bf_shim_descriptor_object(descriptor, SHIM_DMABUF_FILE);
	struct stat file;
	void *mapping;

	if (bf_real()->fstat(descriptor, &file))
		return EBADF;
	if (bf_real()->fcntl(descriptor, F_GET_SEALS) < 0 || !length || offset + length < offset ||
	    offset + length > (uint64_t)file.st_size)
		return EINVAL;
	if (pages) {
		pages->holders++;
		dmabuf->pages = pages;
		*address = bf_shim_pages_address(pages, offset);
		return 0;
	}
	mapping = bf_real()->mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED,
				  descriptor, 0);
	if (mapping == MAP_FAILED)
		return errno;
	*dmabuf = (struct shim_dmabuf){ .mapping = mapping, .size = file.st_size };
	*address = bf_shim_bus_address(SHIM_REGISTERED, (uintptr_t)mapping + offset);
	return 0;
}

void bf_shim_dmabuf_detach(struct shim_dmabuf *dmabuf)
{
	if (dmabuf->pages)
		bf_shim_pages_drop(dmabuf->pages);
	if (dmabuf->mapping)
		bf_real()->munmap(dmabuf->mapping, dmabuf->size);
	*dmabuf = (struct shim_dmabuf){ 0 };
}

/* The file gives only its size. */
int bf_shim_dmabuf_export(struct shim_pages *pages)
{
	int descriptor = memfd_create("dmabuf", MFD_CLOEXEC);

	if (descriptor >= 0 && ftruncate(descriptor, pages->size)) {
		bf_real()->close(descriptor);
		return -1;
	}
	descriptor = bf_shim_descriptor_claim(descriptor, SHIM_DMABUF_FILE, pages);
	pages->holders += descriptor >= 0;
	return descriptor;
}
