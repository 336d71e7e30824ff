#include "harness/backend/census.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "harness/backend/fork_ranges.h"
#include "harness/backend/locks.h"
#include "harness/backend/own_memory.h"
#include "harness/backend/redirect.h"
#include "harness/backend/threads.h"
#include "src/util/files.h"
#include "src/vnic/control.h"

#define MAX_STATUS_BYTES (64 << 10)
#define JUNK 0xbe
#define MOST_JUNK (16UL << 10) /* bytes of a block */

static int64_t blocks, mappings;
static bool counts_mappings;
static unsigned countdown, mapping_countdown;
static uint64_t failures;

static bool runs_out(unsigned *remaining)
{
	if (!*remaining || --*remaining)
		return false;
	failures++;
	errno = ENOMEM;
	return true;
}

static bool is_to_fail(void)
{
	return runs_out(&countdown);
}

static void *counted(void *memory)
{
	if (memory)
		__atomic_add_fetch(&blocks, 1, __ATOMIC_RELAXED);
	backend_forget_block(memory);
	return memory;
}

/* So that a library that reads what it never wrote does the same in every process, as under ASan.
 */
static void *with_junk(void *block, size_t size)
{
	return block ? memset(block, JUNK, BF_MIN(size, MOST_JUNK)) : NULL;
}

static void *watched_malloc(size_t size)
{
	return is_to_fail() ? NULL : counted(with_junk(malloc(size), size));
}

static void *watched_calloc(size_t count, size_t size)
{
	return is_to_fail() ? NULL : counted(calloc(count, size));
}

static void *watched_realloc(void *old, size_t size)
{
	if (!old)
		return watched_malloc(size);
	backend_forget_block(old);
	return is_to_fail() ? NULL : realloc(old, size);
}

static int watched_posix_memalign(void **memory, size_t alignment, size_t size)
{
	int result = is_to_fail() ? ENOMEM : posix_memalign(memory, alignment, size);

	if (!result)
		counted(*memory);
	return result;
}

static char *watched_strndup(const char *text, size_t most)
{
	return is_to_fail() ? NULL : counted(strndup(text, most));
}

static char *watched_strdup(const char *text)
{
	return watched_strndup(text, strlen(text));
}

static BF_PRINTF(2, 0) int watched_vasprintf(char **text, const char *format, va_list arguments)
{
	int length = is_to_fail() ? -1 : vasprintf(text, format, arguments);

	if (length >= 0)
		counted(*text);
	return length;
}

static BF_PRINTF(2, 3) int watched_asprintf(char **text, const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = watched_vasprintf(text, format, arguments);
	va_end(arguments);
	return length;
}

/* The forms that _FORTIFY_SOURCE calls. */
static BF_PRINTF(3, 0) int checked_vasprintf(char **text, BF_UNUSED int flag, const char *format,
					     va_list arguments)
{
	return watched_vasprintf(text, format, arguments);
}

static BF_PRINTF(3, 4) int checked_asprintf(char **text, BF_UNUSED int flag, const char *format,
					    ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = watched_vasprintf(text, format, arguments);
	va_end(arguments);
	return length;
}

static void watched_free(void *memory)
{
	if (memory)
		__atomic_sub_fetch(&blocks, 1, __ATOMIC_RELAXED);
	backend_forget_block(memory);
	free(memory);
}

static void *watched_mmap(void *address, size_t length, int protection, int flags, int descriptor,
			  off_t offset)
{
	void *memory;

	if (descriptor >= 0 && runs_out(&mapping_countdown))
		return MAP_FAILED;
	memory = mmap(address, length, protection, flags, descriptor, offset);
	if (memory != MAP_FAILED)
		__atomic_add_fetch(&mappings, 1, __ATOMIC_RELAXED);
	return memory;
}

static int watched_munmap(void *address, size_t length)
{
	int result;

	if (backend_refuse_unmap(address, length))
		return 0;
	result = munmap(address, length);
	if (!result && counts_mappings)
		__atomic_sub_fetch(&mappings, 1, __ATOMIC_RELAXED);
	return result;
}

static const struct replacement allocators[] = {
	{ "malloc", watched_malloc },
	{ "calloc", watched_calloc },
	{ "realloc", watched_realloc },
	{ "posix_memalign", watched_posix_memalign },
	{ "strdup", watched_strdup },
	{ "__strdup", watched_strdup },
	{ "strndup", watched_strndup },
	{ "__strndup", watched_strndup },
	{ "asprintf", watched_asprintf },
	{ "__asprintf_chk", checked_asprintf },
	{ "vasprintf", watched_vasprintf },
	{ "__vasprintf_chk", checked_vasprintf },
	{ "free", watched_free },
	{ "munmap", watched_munmap },
	{ 0 },
};

static const struct replacement mappers[] = {
	{ "mmap", watched_mmap },
	{ "mmap64", watched_mmap },
	{ 0 },
};

void backend_unmap_for_library(void *address, size_t length)
{
	watched_munmap(address, length);
}

void backend_interpose(bool maps)
{
	static uint64_t interposed;
	uint64_t loaded = backend_libraries_loaded();

	/* A device is opened again after many programs, and the links are as they were left. */
	if (loaded == interposed && (counts_mappings || !maps))
		return;
	interposed = loaded;
	counts_mappings |= maps;
	backend_redirect(allocators);
	if (counts_mappings)
		backend_redirect(mappers);
	backend_watch_locks();
	backend_watch_commands();
	backend_watch_fork_ranges();
}

void backend_fail_allocation(unsigned nth)
{
	countdown = nth;
}

void backend_fail_mapping(unsigned nth)
{
	mapping_countdown = nth;
}

uint64_t backend_injected_failures(void)
{
	struct bf_vnic_census device = { 0 };

	bf_vnic_census(&device);
	return failures + backend_failed_fork_ranges() + device.injected_failures;
}

void bf_take_census(struct bf_census *census)
{
	struct bf_vnic_census device = { 0 };

	bf_vnic_census(&device);
	census->heap = __atomic_load_n(&blocks, __ATOMIC_RELAXED);
	census->mappings = __atomic_load_n(&mappings, __ATOMIC_RELAXED) + device.mappings;
	census->objects = device.objects;
	census->pinned = 0;
	census->fork_ranges = backend_fork_ranges();
}

static int64_t number_after(const char *text, const char *label)
{
	const char *line = text ? strstr(text, label) : NULL;

	return line ? strtoll(line + strlen(label), NULL, 10) : 0;
}

int64_t backend_pinned_kib(void)
{
	struct bf_error ignored;
	char *status = bf_file_read("/proc/self/status", MAX_STATUS_BYTES, NULL, &ignored);
	int64_t total = number_after(status, "\nVmPin:") + number_after(status, "\nVmLck:");

	free(status);
	return total;
}
