/*
 * The libraries' own links to the allocator are redirected, so nothing else in the process is
 * counted and sanitizers still work.
 */
#include "harness/backend/census.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/vnic/control.h"

static int64_t blocks, mappings;
static unsigned countdown;
static uint64_t failures;

static bool is_to_fail(void)
{
	if (!countdown || --countdown)
		return false;
	failures++;
	errno = ENOMEM;
	return true;
}

static void *counted(void *memory)
{
	if (memory)
		__atomic_add_fetch(&blocks, 1, __ATOMIC_RELAXED);
	return memory;
}

static void *watched_malloc(size_t size)
{
	return is_to_fail() ? NULL : counted(malloc(size));
}

static void *watched_calloc(size_t count, size_t size)
{
	return is_to_fail() ? NULL : counted(calloc(count, size));
}

static void *watched_realloc(void *old, size_t size)
{
	if (!old)
		return watched_malloc(size);
	return is_to_fail() ? NULL : realloc(old, size);
}

static int watched_posix_memalign(void **memory, size_t alignment, size_t size)
{
	int result = is_to_fail() ? ENOMEM : posix_memalign(memory, alignment, size);

	if (!result)
		counted(*memory);
	return result;
}

static void watched_free(void *memory)
{
	if (memory)
		__atomic_sub_fetch(&blocks, 1, __ATOMIC_RELAXED);
	free(memory);
}

static void *watched_mmap(void *address, size_t length, int protection, int flags, int descriptor,
			  off_t offset)
{
	void *memory = mmap(address, length, protection, flags, descriptor, offset);

	if (memory != MAP_FAILED)
		__atomic_add_fetch(&mappings, 1, __ATOMIC_RELAXED);
	return memory;
}

static int watched_munmap(void *address, size_t length)
{
	int result = munmap(address, length);

	if (!result)
		__atomic_sub_fetch(&mappings, 1, __ATOMIC_RELAXED);
	return result;
}

static const struct {
	const char *name;
	void *function;
	bool maps;
} replacements[] = {
	{ "malloc", watched_malloc, false },   { "calloc", watched_calloc, false },
	{ "realloc", watched_realloc, false }, { "posix_memalign", watched_posix_memalign, false },
	{ "free", watched_free, false },       { "mmap", watched_mmap, true },
	{ "mmap64", watched_mmap, true },      { "munmap", watched_munmap, true },
};

struct library {
	ElfW(Addr) base;
	ElfW(Addr) tags[DT_NUM];
	ElfW(Addr) read_only_start, read_only_end; /* since it was relocated */
	bool maps;
};

static void redirect(const struct library *library, ElfW(Addr) slot, void *function)
{
	size_t size = getpagesize();
	ElfW(Addr) page = slot & ~(size - 1);
	bool read_only = slot >= library->read_only_start && page + size <= library->read_only_end;

	if (read_only && mprotect((void *)page, size, PROT_READ | PROT_WRITE))
		return;
	*(void **)slot = function;
	if (read_only)
		mprotect((void *)page, size, PROT_READ);
}

static void redirect_table(const struct library *library, int table_tag, int size_tag)
{
	const ElfW(Rela) *table = (const void *)library->tags[table_tag];
	const ElfW(Sym) *symbols = (const void *)library->tags[DT_SYMTAB];
	const char *names = (const char *)library->tags[DT_STRTAB];

	for (size_t i = 0; table && i < library->tags[size_tag] / sizeof(*table); i++) {
		const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;

		for (size_t j = 0; *name && j < BF_COUNT(replacements); j++)
			if (!strcmp(name, replacements[j].name) &&
			    replacements[j].maps <= library->maps)
				redirect(library, library->base + table[i].r_offset,
					 replacements[j].function);
	}
}

static void read_dynamic(struct library *library, const ElfW(Dyn) * entry)
{
	for (; entry->d_tag != DT_NULL; entry++) {
		ElfW(Sxword) tag = entry->d_tag;
		bool is_address =
			tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_JMPREL || tag == DT_RELA;

		if (tag < 0 || tag >= DT_NUM)
			continue;
		library->tags[tag] = entry->d_un.d_ptr;
		/* Some loaders relocate these entries and some do not. */
		if (is_address && entry->d_un.d_ptr < library->base)
			library->tags[tag] += library->base;
	}
}

static int redirect_library(struct dl_phdr_info *info, BF_UNUSED size_t size, void *maps)
{
	struct library library = { .base = info->dlpi_addr, .maps = *(bool *)maps };
	const char *name = basename(info->dlpi_name);

	if (!strstr(name, "libibverbs.so") && !strstr(name, "libmlx5.so") &&
	    !strstr(name, "libefa.so") && !strstr(name, "-rdmav"))
		return 0;
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];

		if (header->p_type == PT_DYNAMIC)
			read_dynamic(&library, (const void *)(library.base + header->p_vaddr));
		if (header->p_type == PT_GNU_RELRO) {
			library.read_only_start = library.base + header->p_vaddr;
			library.read_only_end = library.read_only_start + header->p_memsz;
		}
	}
	if (sizeof(void *) == sizeof(uint64_t) && library.tags[DT_PLTREL] != DT_REL) {
		redirect_table(&library, DT_JMPREL, DT_PLTRELSZ);
		redirect_table(&library, DT_RELA, DT_RELASZ);
	}
	return 0;
}

void backend_interpose(bool maps)
{
	dl_iterate_phdr(redirect_library, &maps);
}

void backend_fail_allocation(unsigned nth)
{
	countdown = nth;
}

uint64_t backend_injected_failures(void)
{
	struct bf_vnic_census device = { 0 };

	bf_vnic_census(&device);
	return failures + device.injected_failures;
}

void bf_take_census(struct bf_census *census)
{
	struct bf_vnic_census device = { 0 };

	bf_vnic_census(&device);
	census->heap = __atomic_load_n(&blocks, __ATOMIC_RELAXED);
	census->mappings = __atomic_load_n(&mappings, __ATOMIC_RELAXED) + device.mappings;
	census->objects = device.objects;
}
