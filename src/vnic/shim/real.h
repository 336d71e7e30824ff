/* The functions that the hooks stand in front of: the C library's, or a sanitizer's. */
#ifndef BF_VNIC_SHIM_REAL_H
#define BF_VNIC_SHIM_REAL_H

#include <dirent.h>
#include <sys/ipc.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
#define BF_REAL_FUNCTIONS(X) \
	X(void *, mmap, (void *, size_t, int, int, int, off_t)) \
	X(int, munmap, (void *, size_t)) \
	X(int, mprotect, (void *, size_t, int)) \
	X(int, shmget, (key_t, size_t, int)) \
	X(int, open, (const char *, int, ...)) \
	X(int, openat, (int, const char *, int, ...)) \
	X(int, close, (int)) \
	X(ssize_t, read, (int, void *, size_t)) \
	X(ssize_t, write, (int, const void *, size_t)) \
	X(int, ioctl, (int, unsigned long, ...)) \
	X(int, fcntl, (int, int, ...)) \
	X(int, dup, (int)) \
	X(int, dup2, (int, int)) \
	X(int, dup3, (int, int, int)) \
	X(int, socket, (int, int, int)) \
	X(DIR *, opendir, (const char *)) \
	X(struct dirent *, readdir, (DIR *)) \
	X(int, closedir, (DIR *)) \
	X(int, stat, (const char *, struct stat *)) \
	X(int, fstat, (int, struct stat *))
/* clang-format on */

struct bf_real {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define MEMBER(type, name, parameters) type(*name) parameters;
	BF_REAL_FUNCTIONS(MEMBER)
#undef MEMBER
};

/* Needs no lock. */
const struct bf_real *bf_real(void);

#endif
