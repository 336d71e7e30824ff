/*
 * The C library's functions, as rdma-core sees them. Each passes through, without taking the lock,
 * unless its path, descriptor or address is the virtual NIC's.
 */
#undef _FORTIFY_SOURCE /* it defines some of these inline */

#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/descriptors.h"
#include "src/vnic/shim/hooks/sysfs.h"
#include "src/vnic/shim/pin.h"
#include "src/vnic/shim/uverbs/commands.h"

#include <fcntl.h>
#include <linux/netlink.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>

_Static_assert(sizeof(off_t) == 8 && sizeof(long) == 8, "the names that end in 64 are aliases");

#define ALIAS(name, target) extern __typeof__(name)(name) __attribute__((alias(#target)))

#define LAST_ARGUMENT(type, previous)                                                              \
	({                                                                                         \
		va_list arguments;                                                                 \
		va_start(arguments, previous);                                                     \
		type last = va_arg(arguments, type);                                               \
		va_end(arguments);                                                                 \
		last;                                                                              \
	})

void bf_shim_link_hooks(void)
{
}

static bool takes_mode(int flags)
{
	return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

int open(const char *path, int flags, ...)
{
	if (bf_shim_sysfs_covers(AT_FDCWD, path))
		return SHIM_LOCKED(bf_shim_sysfs_open(AT_FDCWD, path, flags));
	return bf_real()->open(path, flags, takes_mode(flags) ? LAST_ARGUMENT(mode_t, flags) : 0);
}
ALIAS(open64, open);

int openat(int folder, const char *path, int flags, ...)
{
	if (bf_shim_sysfs_covers(folder, path))
		return SHIM_LOCKED(bf_shim_sysfs_open(folder, path, flags));
	return bf_real()->openat(folder, path, flags,
				 takes_mode(flags) ? LAST_ARGUMENT(mode_t, flags) : 0);
}
ALIAS(openat64, openat);

int close(int descriptor)
{
	if (bf_shim_descriptor_kind(descriptor) != SHIM_NOT_OURS) {
		bf_shim_lock();
		bf_shim_descriptor_forget(descriptor);
		bf_shim_unlock();
	}
	return bf_real()->close(descriptor);
}

int stat(const char *path, struct stat *status)
{
	if (bf_shim_sysfs_covers(AT_FDCWD, path))
		return SHIM_LOCKED(bf_shim_sysfs_stat(path, status));
	return bf_real()->stat(path, status);
}

int fstat(int descriptor, struct stat *status)
{
	int result = bf_real()->fstat(descriptor, status);

	if (!result && bf_shim_descriptor_kind(descriptor) == SHIM_DEVICE_FILE) {
		struct shim_context *context;

		bf_shim_lock();
		context = bf_shim_descriptor_object(descriptor, SHIM_DEVICE_FILE);
		if (context)
			status->st_rdev = bf_shim_sysfs_number(context->device);
		bf_shim_unlock();
	}
	return result;
}

int stat64(const char *path, struct stat64 *status)
{
	return stat(path, (struct stat *)status);
}

int fstat64(int descriptor, struct stat64 *status)
{
	return fstat(descriptor, (struct stat *)status);
}

/* What libraries that were built against a glibc before 2.33 call. */
int __xstat(int version BF_UNUSED, const char *path, struct stat *status)
{
	return stat(path, status);
}

int __fxstat(int version BF_UNUSED, int descriptor, struct stat *status)
{
	return fstat(descriptor, status);
}

DIR *opendir(const char *path)
{
	if (bf_shim_sysfs_covers(AT_FDCWD, path))
		return SHIM_LOCKED(bf_shim_sysfs_opendir(path));
	return bf_real()->opendir(path);
}

struct dirent *readdir(DIR *folder)
{
	if (bf_shim_descriptor_kind(dirfd(folder)) == SHIM_CLASS_FOLDER)
		return SHIM_LOCKED(bf_shim_sysfs_readdir(folder));
	return bf_real()->readdir(folder);
}

struct dirent64 *readdir64(DIR *folder)
{
	return (struct dirent64 *)readdir(folder);
}

int closedir(DIR *folder)
{
	/* The C library accepts NULL, whatever its header promises the compiler. */
	DIR *volatile checked = folder;

	if (checked && bf_shim_descriptor_kind(dirfd(folder)) == SHIM_CLASS_FOLDER) {
		bf_shim_lock();
		bf_shim_sysfs_closedir(folder);
		bf_shim_unlock();
	}
	return bf_real()->closedir(folder);
}

/* libibverbs looks in sysfs only if it cannot ask the kernel. */
int socket(int domain, int type, int protocol)
{
	if (domain == AF_NETLINK && protocol == NETLINK_RDMA && bf_shim_is_attached())
		return bf_shim_result(EPROTONOSUPPORT);
	return bf_real()->socket(domain, type, protocol);
}

static int run_command(int descriptor, struct ib_uverbs_ioctl_hdr *header)
{
	struct shim_context *context = bf_shim_descriptor_object(descriptor, SHIM_DEVICE_FILE);

	return context ? bf_shim_dispatch(context, header) : EBADF;
}

static void note_blocking(int descriptor, bool is_nonblocking)
{
	struct shim_channel *channel;

	if (bf_shim_descriptor_kind(descriptor) != SHIM_CHANNEL_FILE)
		return;
	bf_shim_lock();
	channel = bf_shim_descriptor_object(descriptor, SHIM_CHANNEL_FILE);
	if (channel)
		channel->is_nonblocking = is_nonblocking;
	bf_shim_unlock();
}

int ioctl(int descriptor, unsigned long request, ...)
{
	void *argument = LAST_ARGUMENT(void *, request);

	if (request == RDMA_VERBS_IOCTL && bf_shim_descriptor_kind(descriptor) == SHIM_DEVICE_FILE)
		return bf_shim_result(SHIM_LOCKED(run_command(descriptor, argument)));
	if (request == FIONBIO)
		note_blocking(descriptor, false);
	return bf_real()->ioctl(descriptor, request, argument);
}

static ssize_t read_event(int descriptor, void *to, size_t size)
{
	struct shim_channel *channel = bf_shim_descriptor_object(descriptor, SHIM_CHANNEL_FILE);

	if (!channel)
		return bf_shim_result(EBADF);
	if (bf_shim.on_command)
		bf_shim.on_command();
	return bf_shim_channel_read(channel, descriptor, to, size);
}

ssize_t read(int descriptor, void *to, size_t size)
{
	if (bf_shim_descriptor_kind(descriptor) == SHIM_CHANNEL_FILE)
		return SHIM_LOCKED(read_event(descriptor, to, size));
	return bf_real()->read(descriptor, to, size);
}

static ssize_t write_command(int descriptor, const void *bytes, size_t size)
{
	struct shim_context *context = bf_shim_descriptor_object(descriptor, SHIM_DEVICE_FILE);

	return bf_shim_result(context ? bf_shim_write(context, bytes, size) : EBADF)
		       ?: (ssize_t)size;
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
	if (bf_shim_descriptor_kind(descriptor) == SHIM_DEVICE_FILE)
		return SHIM_LOCKED(write_command(descriptor, bytes, size));
	return bf_real()->write(descriptor, bytes, size);
}

static int copied(int original, int copy)
{
	if (bf_shim_descriptor_kind(original) == SHIM_NOT_OURS &&
	    bf_shim_descriptor_kind(copy) == SHIM_NOT_OURS)
		return copy;
	return SHIM_LOCKED(bf_shim_descriptor_copied(original, copy));
}

int dup(int descriptor)
{
	return copied(descriptor, bf_real()->dup(descriptor));
}

int dup2(int descriptor, int copy)
{
	return copied(descriptor, bf_real()->dup2(descriptor, copy));
}

int dup3(int descriptor, int copy, int flags)
{
	return copied(descriptor, bf_real()->dup3(descriptor, copy, flags));
}

int fcntl(int descriptor, int command, ...)
{
	void *argument = LAST_ARGUMENT(void *, command);
	int result = bf_real()->fcntl(descriptor, command, argument);

	if (command == F_SETFL && !result)
		note_blocking(descriptor, (uintptr_t)argument & O_NONBLOCK);
	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		return copied(descriptor, result);
	return result;
}
ALIAS(fcntl64, fcntl);

static void *map_device(int descriptor, off_t offset, size_t length, int protection, int flags)
{
	struct shim_context *context = bf_shim_descriptor_object(descriptor, SHIM_DEVICE_FILE);
	void *address = MAP_FAILED;

	if (!context || (flags & MAP_FIXED) || !(flags & MAP_SHARED))
		bf_shim_result(EINVAL);
	else
		bf_shim_result(bf_shim_map(context, offset, length, protection, &address));
	return address;
}

void *mmap(void *hint, size_t length, int protection, int flags, int descriptor, off_t offset)
{
	void *address;

	if (!(flags & MAP_ANONYMOUS) && bf_shim_descriptor_kind(descriptor) == SHIM_DEVICE_FILE)
		return SHIM_LOCKED(map_device(descriptor, offset, length, protection, flags));
	if (!bf_shim_is_attached())
		return bf_real()->mmap(hint, length, protection, flags, descriptor, offset);
	bf_shim_lock();
	address = bf_real()->mmap(hint, length, protection, flags, descriptor, offset);
	if (address != MAP_FAILED) {
		if (flags & MAP_FIXED)
			bf_shim_unmap_regions((uintptr_t)address, length);
		bf_shim_note_mapping((uintptr_t)address, length, protection);
	}
	bf_shim_unlock();
	return address;
}
ALIAS(mmap64, mmap);

int munmap(void *address, size_t length)
{
	int result = 0;

	if (!bf_shim_is_attached())
		return bf_real()->munmap(address, length);
	bf_shim_lock();
	if (bf_shim_owns(address)) {
		bf_shim_unmap(address, length);
	} else {
		result = bf_real()->munmap(address, length);
		if (!result) {
			bf_shim_unmap_regions((uintptr_t)address, length);
			bf_shim_note_mapping((uintptr_t)address, length, PROT_NONE);
		}
	}
	bf_shim_unlock();
	return result;
}

int mprotect(void *address, size_t length, int protection)
{
	int result = bf_real()->mprotect(address, length, protection);

	if (bf_shim_is_attached()) {
		bf_shim_lock();
		bf_shim_note_mapping((uintptr_t)address, length, result ? PROT_NONE : protection);
		bf_shim_unlock();
	}
	return result;
}

/* Whether libmlx5 gets huge pages is a choice. Somebody else's program may ask the host, though. */
int shmget(key_t key, size_t size, int flags)
{
	if (!(flags & SHM_HUGETLB) || !bf_shim_is_attached() || SHIM_LOCKED(bf_shim.free_running))
		return bf_real()->shmget(key, size, flags);
	if (SHIM_LOCKED(bf_nic.choices[BF_VNIC_NO_HUGE_PAGES]))
		return bf_shim_result(ENOMEM);
	return bf_real()->shmget(key, size, flags & ~SHM_HUGETLB);
}
