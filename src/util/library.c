#include "src/util/library.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_SIZE 32

/* Behind its links, the file is libibverbs.so.1.ABI.VERSION. */
static int read_version(struct dl_phdr_info *object, size_t size, void *version)
{
	char path[PATH_MAX];

	(void)size;
	return strstr(object->dlpi_name, "libibverbs.so") && realpath(object->dlpi_name, path) &&
	       sscanf(basename(path), "libibverbs.so.1.%*[0-9].%31s", (char *)version) == 1;
}

const char *bf_library_version(void)
{
	static _Thread_local char version[VERSION_SIZE];

	return dl_iterate_phdr(read_version, version) ? version : "unknown";
}
