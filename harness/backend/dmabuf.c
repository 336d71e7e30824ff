#include "harness/backend/dmabuf.h"

#include <fcntl.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/vnic/control.h"

static int make_udmabuf(int file, size_t length)
{
	struct udmabuf_create request = { file, UDMABUF_FLAGS_CLOEXEC, 0, length };
	int maker = open("/dev/udmabuf", O_RDWR | O_CLOEXEC), dmabuf;

	if (maker < 0)
		return -1;
	dmabuf = ioctl(maker, UDMABUF_CREATE, &request);
	close(maker);
	return dmabuf;
}

int backend_make_dmabuf(const struct devices *devices, void *start, size_t length)
{
	int file = memfd_create("badflow", MFD_CLOEXEC | MFD_ALLOW_SEALING), dmabuf = -1;

	if (file < 0)
		return -1;
	if (write(file, start, length) == (ssize_t)length &&
	    !fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) &&
	    mmap(start, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == start) {
		if (bf_vnic_is_device(devices->target.device))
			return file;
		dmabuf = make_udmabuf(file, length);
	}
	close(file);
	return dmabuf;
}
