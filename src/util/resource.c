#include "src/util/resource.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Relative to the running program, which is in a build folder, PREFIX/bin or PREFIX/lib/badflow. */
static const char *const folders[] = {
	".",
	"../lib/badflow",
	"../share/badflow",
	"../../share/badflow",
};

char *bf_resource_path(const char *name, struct bf_error *error)
{
	char program[PATH_MAX] = "";
	const char *home;

	/* The link still names the folder when an upgrade has replaced the program. */
	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0) {
		bf_fail(error, BF_EXIT_ENVIRONMENT, "/proc/self/exe: %s", strerror(errno));
		return NULL;
	}
	home = dirname(program);
	for (size_t i = 0; i < BF_COUNT(folders); i++) {
		char *candidate = bf_format("%s/%s/%s", home, folders[i], name);
		char *path = realpath(candidate, NULL);

		free(candidate);
		if (path)
			return path;
	}
	bf_fail(error, BF_EXIT_ENVIRONMENT, "cannot find %s in or near %s", name, home);
	return NULL;
}
