/* The firmware's and the driver's health reporters, through iproute2's devlink. */
#include <stdlib.h>

#include "harness/host/watchers.h"
#include "src/util/files.h"
#include "src/util/json.h"

/* A dying device can block devlink for a minute, and an ordinary user's PATH lacks sbin. */
#define DEVLINK "PATH=$PATH:/usr/sbin:/sbin timeout -s KILL 10 devlink -j health show 2>/dev/null"

json_t *bf_health_select(json_t *output, const char *bus_address)
{
	json_t *selected = json_object();
	json_t *reporters;
	const char *handle;

	/* A handle is "pci/0000:3b:00.0", and that of a port has "/65535" after it. */
	json_object_foreach(json_object_get(output, "health"), handle, reporters) {
		const char *address = strchr(handle, '/');
		json_t *reporter;
		size_t i;

		if (!address || strcspn(address + 1, "/") != strlen(bus_address) ||
		    !bf_starts_with(address + 1, bus_address))
			continue;
		json_array_foreach(reporters, i, reporter) {
			const char *name = json_string_value(json_object_get(reporter, "reporter"));

			if (name)
				json_object_set(selected, name, reporter);
		}
	}
	return selected;
}

static json_t *run_devlink(void)
{
	FILE *devlink = popen(DEVLINK, "re");
	json_t *output;

	if (!devlink)
		return NULL;
	output = json_loadf(devlink, 0, NULL);
	pclose(devlink);
	return output;
}

json_t *bf_health_read(const char *device, struct bf_error *error)
{
	char *parent = realpath(BF_PATH(BF_DEVICES_FOLDER "/%s/device", device), NULL);
	json_t *output = parent ? run_devlink() : NULL;
	json_t *reporters = output ? bf_health_select(output, strrchr(parent, '/') + 1) : NULL;

	if (parent && !output) {
		bf_fail(error, BF_EXIT_ENVIRONMENT,
			"`devlink -j health show` failed (it needs iproute2 and a kernel with "
			"devlink)");
	} else if (!json_object_size(reporters)) {
		bf_fail(error, BF_EXIT_ENVIRONMENT, "%s has no devlink health reporters", device);
		json_decref(reporters);
		reporters = NULL;
	}
	json_decref(output);
	free(parent);
	return reporters;
}

void bf_health_compare(const char *device, json_t *before, json_t *after,
		       struct bf_host_events *events)
{
	const char *name;
	json_t *reporter;

	json_object_foreach(after, name, reporter) {
		json_t *old = json_object_get(before, name);
		struct bf_host_report *report;

		if (!old || json_integer_value(json_object_get(reporter, "error")) <=
				    json_integer_value(json_object_get(old, "error")))
			continue;
		report = bf_host_events_add(events, "device.health", name);
		snprintf(report->title, sizeof(report->title),
			 "the health reporter %s of %s counted an error", name, device);
		report->text = json_dumps(reporter, JSON_INDENT(2));
		report->in_device = true;
		/* "tx" and "rx" belong to the Ethernet driver, and RDMA goes on without them. */
		report->fatal = strstr(name, "fatal") &&
				!strcmp(bf_json_string(reporter, "state"), "error");
	}
}
