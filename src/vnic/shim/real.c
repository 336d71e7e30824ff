#include "src/vnic/shim/real.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/syscall.h>

/*
 * A sanitizer that is linked into the same program has lost these names to the hooks, and must
 * still see the calls. Hidden references leave out one in another module, which comes before us.
 */
#define INTERCEPTOR(type, name, parameters)                                                        \
	type __interceptor_##name parameters __attribute__((weak, visibility("hidden")));
BF_REAL_FUNCTIONS(INTERCEPTOR)

static void *raw_mmap(void *address, size_t length, int protection, int flags, int descriptor,
		      off_t offset)
{
	return (void *)syscall(SYS_mmap, address, length, (long)protection, (long)flags,
			       (long)descriptor, (long)offset);
}

static int raw_munmap(void *address, size_t length)
{
	return syscall(SYS_munmap, address, length);
}

static int raw_mprotect(void *address, size_t length, int protection)
{
	return syscall(SYS_mprotect, address, length, (long)protection);
}

static ssize_t raw_write(int descriptor, const void *bytes, size_t size)
{
	return syscall(SYS_write, (long)descriptor, bytes, size);
}

/* Before 2.33 glibc exported neither stat nor fstat. */
static int stat_by_name(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, 0);
}

static int stat_by_descriptor(int descriptor, struct stat *status)
{
	return syscall(SYS_fstat, (long)descriptor, status);
}

/* These serve while dlsym runs, which may call an allocator that maps memory. */
static struct bf_real functions = {
	.mmap = raw_mmap,
	.munmap = raw_munmap,
	.mprotect = raw_mprotect,
	.write = raw_write,
	.stat = stat_by_name,
	.fstat = stat_by_descriptor,
};

static void *choose(void *interceptor, const char *name, void *fallback)
{
	return interceptor ?: dlsym(RTLD_NEXT, name) ?: fallback;
}

const struct bf_real *bf_real(void)
{
	static bool started;

	if (__builtin_expect(started, true))
		return &functions;
	started = true;
#define RESOLVE(type, name, parameters)                                                            \
	functions.name = choose(__interceptor_##name, #name, functions.name);
	BF_REAL_FUNCTIONS(RESOLVE)
	return &functions;
}

/* So that it is done before the program can have a second thread. */
__attribute__((constructor)) static void resolve_early(void)
{
	bf_real();
}
