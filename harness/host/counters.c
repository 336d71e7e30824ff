/* A port's counters, from sysfs. */
#include <dirent.h>

#include "harness/host/watchers.h"
#include "src/util/files.h"

bool bf_read_number(const char *path, long long *number)
{
	FILE *file = fopen(path, "re");
	bool found = file && fscanf(file, "%lld", number) == 1;

	if (file)
		fclose(file);
	return found;
}

static void read_group(const char *folder, json_t *counters)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;

	if (!listing)
		return;
	while ((entry = readdir(listing))) {
		const char *path = BF_PATH("%s/%s", folder, entry->d_name);
		long long value;

		/* "lifespan" is a setting: how long the others are cached. */
		if (strcmp(entry->d_name, "lifespan") != 0 && bf_read_number(path, &value))
			json_object_set_new(counters, entry->d_name, json_integer(value));
	}
	closedir(listing);
}

json_t *bf_counters_read(const char *port_folder)
{
	json_t *counters = json_object();

	/* EFA keeps the counters of its admin queue with the device, not the port. */
	read_group(BF_PATH("%s/../../hw_counters", port_folder), counters);
	read_group(BF_PATH("%s/counters", port_folder), counters);
	read_group(BF_PATH("%s/hw_counters", port_folder), counters);
	return counters;
}

json_t *bf_counters_growth(json_t *before, json_t *after)
{
	json_t *growth = json_object();
	const char *name;
	json_t *value;

	json_object_foreach(after, name, value) {
		json_t *old = json_object_get(before, name);

		if (old && !json_equal(old, value))
			json_object_set_new(
				growth, name,
				json_integer(json_integer_value(value) - json_integer_value(old)));
	}
	return growth;
}
