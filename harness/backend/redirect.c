#include "harness/backend/redirect.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/util/util.h"

struct library {
	ElfW(Addr) base;
	ElfW(Addr) tags[DT_NUM];
	ElfW(Addr) read_only_start, read_only_end; /* since it was relocated */
	const struct replacement *replacements;
};

static void redirect_table(const struct library *library, int table_tag, int size_tag)
{
	const ElfW(Rela) *table = (const void *)library->tags[table_tag];
	const ElfW(Sym) *symbols = (const void *)library->tags[DT_SYMTAB];
	const char *names = (const char *)library->tags[DT_STRTAB];

	for (size_t i = 0; table && i < library->tags[size_tag] / sizeof(*table); i++) {
		const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;

		for (const struct replacement *r = library->replacements; *name && r->name; r++)
			if (*name == *r->name && !strcmp(name, r->name))
				*(void **)(library->base + table[i].r_offset) = r->function;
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

/* As the loader does it: a page that lies only in part in that range stays writable. */
static int protect(const struct library *library, int protection)
{
	ElfW(Addr) page_mask = -(ElfW(Addr))getpagesize();
	ElfW(Addr) start = library->read_only_start & page_mask;

	return mprotect((void *)start, (library->read_only_end & page_mask) - start, protection);
}

static int redirect_library(struct dl_phdr_info *info, BF_UNUSED size_t size, void *replacements)
{
	struct library library = { .base = info->dlpi_addr, .replacements = replacements };
	const char *name = basename(info->dlpi_name);

	if (!strstr(name, "libibverbs.so") && !strstr(name, "libmlx5.so") &&
	    !strstr(name, "libefa.so") && !strstr(name, "libhns.so") && !strstr(name, "-rdmav"))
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
	if (sizeof(void *) != sizeof(uint64_t) || library.tags[DT_PLTREL] == DT_REL ||
	    protect(&library, PROT_READ | PROT_WRITE))
		return 0;
	redirect_table(&library, DT_JMPREL, DT_PLTRELSZ);
	redirect_table(&library, DT_RELA, DT_RELASZ);
	protect(&library, PROT_READ);
	return 0;
}

void backend_redirect(const struct replacement *replacements)
{
	dl_iterate_phdr(redirect_library, (void *)replacements);
}

static int take_load_count(struct dl_phdr_info *info, BF_UNUSED size_t size, void *count)
{
	*(uint64_t *)count = info->dlpi_adds;
	return 1;
}

uint64_t backend_libraries_loaded(void)
{
	uint64_t count = 0;

	dl_iterate_phdr(take_load_count, &count);
	return count;
}
