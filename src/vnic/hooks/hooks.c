/*
 * The C library's functions, as rdma-core sees them. Each passes through, without taking the lock,
 * unless its path, descriptor or address is the virtual NIC's.
 */
#undef _FORTIFY_SOURCE /* it defines some of these inline */

#include "src/vnic/core/call.h"
#include "src/vnic/core/events.h"
#include "src/vnic/core/keys.h"
#include "src/vnic/hooks/descriptors.h"
#include "src/vnic/hooks/sysfs.h"

#include <fcntl.h>
#include <linux/netlink.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

_Static_assert(sizeof(off_t) == 8 && sizeof(long) == 8, "the names that end in 64 are aliases");

#define ALIAS(name, target) extern __typeof__(name)(name) __attribute__((alias(#target)))

#define LOCKED(expression)                                                                         \
	({                                                                                         \
		bf_nic_lock();                                                                     \
		__auto_type locked_result = (expression);                                          \
		bf_nic_unlock();                                                                   \
		locked_result;                                                                     \
	})

#define LAST_ARGUMENT(type, previous)                                                              \
	({                                                                                         \
		va_list arguments;                                                                 \
		va_start(arguments, previous);                                                     \
		type last = va_arg(arguments, type);                                               \
		va_end(arguments);                                                                 \
		last;                                                                              \
	})

void bf_nic_link_hooks(void)
{
}

static int result_of(int error)
{
	if (!error)
		return 0;
	errno = error;
	return -1;
}

static bool takes_mode(int flags)
{
	return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

int open(const char *path, int flags, ...)
{
	if (bf_nic_sysfs_covers(AT_FDCWD, path))
		return LOCKED(bf_nic_sysfs_open(AT_FDCWD, path, flags));
	return bf_real()->open(path, flags, takes_mode(flags) ? LAST_ARGUMENT(mode_t, flags) : 0);
}
ALIAS(open64, open);

int openat(int folder, const char *path, int flags, ...)
{
	if (bf_nic_sysfs_covers(folder, path))
		return LOCKED(bf_nic_sysfs_open(folder, path, flags));
	return bf_real()->openat(folder, path, flags,
				 takes_mode(flags) ? LAST_ARGUMENT(mode_t, flags) : 0);
}
ALIAS(openat64, openat);

int close(int descriptor)
{
	if (bf_nic_descriptor_kind(descriptor) != NIC_NOT_OURS) {
		bf_nic_lock();
		bf_nic_descriptor_forget(descriptor);
		bf_nic_unlock();
	}
	return bf_real()->close(descriptor);
}

int stat(const char *path, struct stat *status)
{
	if (bf_nic_sysfs_covers(AT_FDCWD, path))
		return LOCKED(bf_nic_sysfs_stat(path, status));
	return bf_real()->stat(path, status);
}

int fstat(int descriptor, struct stat *status)
{
	int result = bf_real()->fstat(descriptor, status);

	if (!result && bf_nic_descriptor_kind(descriptor) == NIC_DEVICE_FILE) {
		struct nic_context *context;

		bf_nic_lock();
		context = bf_nic_descriptor_object(descriptor, NIC_DEVICE_FILE);
		if (context)
			status->st_rdev = bf_nic_sysfs_number(context->device);
		bf_nic_unlock();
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
	if (bf_nic_sysfs_covers(AT_FDCWD, path))
		return LOCKED(bf_nic_sysfs_opendir(path));
	return bf_real()->opendir(path);
}

struct dirent *readdir(DIR *folder)
{
	if (bf_nic_descriptor_kind(dirfd(folder)) == NIC_CLASS_FOLDER)
		return LOCKED(bf_nic_sysfs_readdir(folder));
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

	if (checked && bf_nic_descriptor_kind(dirfd(folder)) == NIC_CLASS_FOLDER) {
		bf_nic_lock();
		bf_nic_sysfs_closedir(folder);
		bf_nic_unlock();
	}
	return bf_real()->closedir(folder);
}

/* libibverbs looks in sysfs only if it cannot ask the kernel. */
int socket(int domain, int type, int protocol)
{
	if (domain == AF_NETLINK && protocol == NETLINK_RDMA && bf_vnic_attached())
		return result_of(EPROTONOSUPPORT);
	return bf_real()->socket(domain, type, protocol);
}

static int run_command(int descriptor, struct ib_uverbs_ioctl_hdr *header)
{
	struct nic_context *context = bf_nic_descriptor_object(descriptor, NIC_DEVICE_FILE);

	return context ? bf_nic_dispatch(context, header) : EBADF;
}

static void note_blocking(int descriptor, bool is_nonblocking)
{
	struct nic_channel *channel;

	if (bf_nic_descriptor_kind(descriptor) != NIC_CHANNEL_FILE)
		return;
	bf_nic_lock();
	channel = bf_nic_descriptor_object(descriptor, NIC_CHANNEL_FILE);
	if (channel)
		channel->is_nonblocking = is_nonblocking;
	bf_nic_unlock();
}

int ioctl(int descriptor, unsigned long request, ...)
{
	void *argument = LAST_ARGUMENT(void *, request);

	if (request == RDMA_VERBS_IOCTL && bf_nic_descriptor_kind(descriptor) == NIC_DEVICE_FILE)
		return result_of(LOCKED(run_command(descriptor, argument)));
	if (request == FIONBIO)
		note_blocking(descriptor, false);
	return bf_real()->ioctl(descriptor, request, argument);
}

static ssize_t read_event(int descriptor, void *to, size_t size)
{
	struct nic_channel *channel = bf_nic_descriptor_object(descriptor, NIC_CHANNEL_FILE);

	if (!channel)
		return result_of(EBADF);
	if (bf_nic.on_command)
		bf_nic.on_command();
	return bf_nic_channel_read(channel, descriptor, to, size);
}

ssize_t read(int descriptor, void *to, size_t size)
{
	if (bf_nic_descriptor_kind(descriptor) == NIC_CHANNEL_FILE)
		return LOCKED(read_event(descriptor, to, size));
	return bf_real()->read(descriptor, to, size);
}

static int copied(int original, int copy)
{
	if (bf_nic_descriptor_kind(original) == NIC_NOT_OURS &&
	    bf_nic_descriptor_kind(copy) == NIC_NOT_OURS)
		return copy;
	return LOCKED(bf_nic_descriptor_copied(original, copy));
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
	struct nic_context *context = bf_nic_descriptor_object(descriptor, NIC_DEVICE_FILE);
	void *address = MAP_FAILED;

	if (!context || (flags & MAP_FIXED) || !(flags & MAP_SHARED))
		result_of(EINVAL);
	else
		result_of(bf_nic_map(context, offset, length, protection, &address));
	return address;
}

void *mmap(void *hint, size_t length, int protection, int flags, int descriptor, off_t offset)
{
	void *address;

	if (!(flags & MAP_ANONYMOUS) && bf_nic_descriptor_kind(descriptor) == NIC_DEVICE_FILE)
		return LOCKED(map_device(descriptor, offset, length, protection, flags));
	if (!bf_vnic_attached())
		return bf_real()->mmap(hint, length, protection, flags, descriptor, offset);
	bf_nic_lock();
	address = bf_real()->mmap(hint, length, protection, flags, descriptor, offset);
	if (address != MAP_FAILED) {
		if (flags & MAP_FIXED)
			bf_nic_keys_orphan((uintptr_t)address, length);
		bf_nic_note_mapping((uintptr_t)address, length, protection);
	}
	bf_nic_unlock();
	return address;
}
ALIAS(mmap64, mmap);

int munmap(void *address, size_t length)
{
	int result = 0;

	if (!bf_vnic_attached())
		return bf_real()->munmap(address, length);
	bf_nic_lock();
	if (bf_nic_owns(address)) {
		bf_nic_unmap(address, length);
	} else {
		result = bf_real()->munmap(address, length);
		if (!result) {
			bf_nic_keys_orphan((uintptr_t)address, length);
			bf_nic_note_mapping((uintptr_t)address, length, PROT_NONE);
		}
	}
	bf_nic_unlock();
	return result;
}

int mprotect(void *address, size_t length, int protection)
{
	int result = bf_real()->mprotect(address, length, protection);

	if (bf_vnic_attached()) {
		bf_nic_lock();
		bf_nic_note_mapping((uintptr_t)address, length, result ? PROT_NONE : protection);
		bf_nic_unlock();
	}
	return result;
}
