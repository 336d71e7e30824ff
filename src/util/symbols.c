#include "src/util/symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A build may have replaced the file since it was loaded, so nothing in it is trusted. */
struct file {
	const char *bytes;
	size_t size;
};

static const void *part_of(const struct file *file, uint64_t offset, uint64_t size)
{
	return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static const char *search_table(const struct file *file, const ElfW(Shdr) * table,
				const ElfW(Shdr) * strings, uintptr_t offset)
{
	const ElfW(Sym) *symbols = part_of(file, table->sh_offset, table->sh_size);
	const char *names = part_of(file, strings->sh_offset, strings->sh_size);

	if (!symbols || !names || !strings->sh_size || names[strings->sh_size - 1])
		return NULL;
	for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++)
		if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
		    offset - symbols[i].st_value < symbols[i].st_size &&
		    symbols[i].st_name < strings->sh_size)
			return names + symbols[i].st_name;
	return NULL;
}

static const char *search(const struct file *file, uintptr_t offset)
{
	const ElfW(Ehdr) *header = part_of(file, 0, sizeof(*header));
	const ElfW(Shdr) *sections =
		header ? part_of(file, header->e_shoff, header->e_shnum * sizeof(*sections)) : NULL;

	for (size_t i = 0; sections && i < header->e_shnum; i++)
		if (sections[i].sh_type == SHT_SYMTAB && sections[i].sh_link < header->e_shnum)
			return search_table(file, &sections[i], &sections[sections[i].sh_link],
					    offset);
	return NULL;
}

/* A suffix such as ".part.0" or "@IBVERBS_1.1" is not the source's. */
void bf_function_name(const void *address, char *name, size_t size)
{
	Dl_info module;
	int descriptor = dladdr(address, &module) ? open(module.dli_fname, O_RDONLY) : -1;
	void *bytes = MAP_FAILED;
	const char *found;
	struct stat status;

	snprintf(name, size, BF_UNKNOWN_FUNCTION);
	if (descriptor < 0)
		return;
	if (!fstat(descriptor, &status))
		bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
	close(descriptor);
	if (bytes == MAP_FAILED)
		return;
	found = search(&(struct file){ bytes, status.st_size },
		       (uintptr_t)address - (uintptr_t)module.dli_fbase);
	if (found)
		snprintf(name, size, "%.*s", (int)strcspn(found, ".@"), found);
	munmap(bytes, status.st_size);
}
