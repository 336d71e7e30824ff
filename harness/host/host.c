#include "harness/host/host.h"

#include <stdlib.h>
#include <unistd.h>

#include "harness/host/far.h"
#include "harness/host/kernel_log.h"
#include "harness/host/watchers.h"
#include "src/util/files.h"
#include "src/vnic/control.h"

#define MAX_DEVICES 2

struct watched_device {
	char *name;
	char *parent; /* its path on the bus, or NULL */
	char *port_folder;
	json_t *counters;
	json_t *health;
	struct bf_object_watcher *objects;
};

struct bf_host {
	struct watched_device devices[MAX_DEVICES];
	size_t device_count;
	const char *log_names[2 * MAX_DEVICES + 1]; /* what the kernel calls them */
	int log;
	struct bf_far_host *far;
	struct bf_error unavailable[BF_WATCHER_COUNT];
};

const char *bf_watcher_name(enum bf_watcher watcher)
{
	static const char *const names[BF_WATCHER_COUNT] = {
		[BF_WATCHER_KERNEL_LOG] = "kernel_log",
		[BF_WATCHER_COUNTERS] = "counters",
		[BF_WATCHER_HEALTH] = "health",
		[BF_WATCHER_OBJECTS] = "objects",
	};

	return names[watcher];
}

/* The IOMMU names a PCI device without its domain: "3b:00.0" of "0000:3b:00.0". */
static const char *bus_address(const char *parent)
{
	const char *name = strrchr(parent, '/') + 1;
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

static void watch_device(struct bf_host *host, const char *name, unsigned port)
{
	struct watched_device *device = &host->devices[host->device_count++];
	const char **log_name = host->log_names;

	device->name = bf_strdup(name);
	device->parent = realpath(BF_PATH(BF_DEVICES_FOLDER "/%s/device", name), NULL);
	while (*log_name)
		log_name++;
	log_name[0] = device->name;
	if (device->parent)
		log_name[1] = bus_address(device->parent);

	device->port_folder = bf_format(BF_DEVICES_FOLDER "/%s/ports/%u", name, port);
	device->counters = bf_counters_read(device->port_folder);
	if (!json_object_size(device->counters))
		bf_fail(&host->unavailable[BF_WATCHER_COUNTERS], BF_EXIT_ENVIRONMENT,
			"%s has no counters", device->port_folder);
	device->health = bf_health_read(name, &host->unavailable[BF_WATCHER_HEALTH]);
	device->objects =
		bf_object_watcher_open(device->name, port, &host->unavailable[BF_WATCHER_OBJECTS]);
}

struct bf_host *bf_host_open(const struct bf_host_target *target)
{
	const char *device = target->device, *peer_device = target->peer_device;
	struct bf_host *host = bf_alloc(1, sizeof(*host));

	host->log = bf_vnic_is_device(device)
			    ? bf_fail(&host->unavailable[BF_WATCHER_KERNEL_LOG],
				      BF_EXIT_ENVIRONMENT, "%s is virtual", device)
			    : bf_kernel_log_open(&host->unavailable[BF_WATCHER_KERNEL_LOG]);
	watch_device(host, device, target->port ?: 1);
	if (target->peer_host.name)
		host->far = bf_far_host_open(target);
	else if (peer_device && strcmp(peer_device, device) != 0)
		watch_device(host, peer_device, target->port ?: 1);
	return host;
}

int bf_host_check_link(const struct bf_host *host, struct bf_error *error)
{
	if (!host || !host->far || !host->far->failure.status)
		return 0;
	*error = host->far->failure;
	return -1;
}

json_t *bf_host_second(const struct bf_host *host)
{
	return host->far ? host->far->opening : NULL;
}

void bf_host_close(struct bf_host *host)
{
	if (!host)
		return;
	for (size_t i = 0; i < host->device_count; i++) {
		struct watched_device *device = &host->devices[i];

		bf_object_watcher_close(device->objects);
		json_decref(device->health);
		json_decref(device->counters);
		free(device->port_folder);
		free(device->parent);
		free(device->name);
	}
	if (host->log >= 0)
		close(host->log);
	bf_far_host_close(host->far);
	free(host);
}

const char *bf_host_unavailable(const struct bf_host *host, enum bf_watcher watcher)
{
	return host->unavailable[watcher].status ? host->unavailable[watcher].message : NULL;
}

void bf_host_check_log(struct bf_host *host, struct bf_host_events *events)
{
	char *text = host->log >= 0 ? bf_kernel_log_read(host->log) : NULL;

	if (text)
		bf_kernel_log_sort(text, host->log_names, events);
	free(text);
	if (host->far && !host->far->has_fresh_log) {
		bf_far_host_start_check(host->far, json_pack("{ss}", "do", "log"));
		bf_far_host_finish_check(host->far, events);
	}
	if (host->far)
		host->far->has_fresh_log = false;
}

static bool follows_from_fault(const struct bf_host_report *report, bool of_command)
{
	if (of_command && !strcmp(report->check, "kernel.warning"))
		return !strcmp(report->subject, "uverbs_destroy_ufile_hw") ||
		       !strcmp(report->subject, "rdma_restrack_clean");
	return !strcmp(report->check, "device.firmware");
}

void bf_host_excuse_fault(bool of_command, struct bf_host_events *events)
{
	size_t kept = 0;

	for (size_t i = 0; i < events->report_count; i++) {
		struct bf_host_report *report = &events->reports[i];

		if (!follows_from_fault(report, of_command)) {
			events->reports[kept++] = *report;
			continue;
		}
		bf_append_line(&events->evidence, report->title);
		free(report->text);
	}
	events->report_count = kept;
}

void bf_host_check_objects(struct bf_host *host, const pid_t processes[2],
			   const struct bf_qp_numbers *qps, struct bf_host_events *events)
{
	bool asks_far = host->far && processes[1];

	if (asks_far)
		bf_far_host_start_check(
			host->far, bf_far_objects_question(processes[1], qps ? &qps[1] : NULL));
	for (size_t i = 0; i < host->device_count; i++)
		if (host->devices[i].objects)
			bf_object_watcher_check(host->devices[i].objects, processes[0],
						qps ? &qps[i] : NULL, events);
	if (asks_far)
		bf_far_host_finish_check(host->far, events);
}

void bf_host_check_health(struct bf_host *host, struct bf_host_events *events)
{
	for (size_t i = 0; i < host->device_count; i++) {
		struct watched_device *device = &host->devices[i];
		struct bf_error ignored;
		json_t *health = device->health ? bf_health_read(device->name, &ignored) : NULL;

		if (!health)
			continue;
		bf_health_compare(device->name, device->health, health, events);
		json_decref(device->health);
		device->health = health;
	}
	if (!host->far)
		return;
	bf_far_host_start_check(host->far, json_pack("{ss}", "do", "health"));
	bf_far_host_finish_check(host->far, events);
}

json_t *bf_host_counters(struct bf_host *host)
{
	json_t *devices = json_object();

	for (size_t i = 0; i < host->device_count; i++) {
		const struct watched_device *device = &host->devices[i];
		json_t *now = bf_counters_read(device->port_folder);

		json_object_set_new(devices, device->name,
				    bf_counters_growth(device->counters, now));
		json_decref(now);
	}
	if (host->far)
		bf_far_host_add_counters(host->far, devices);
	return devices;
}
