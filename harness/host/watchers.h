/* What the watchers behind host.h share, and the parts that work on text alone. */
#ifndef BF_HARNESS_HOST_WATCHERS_H
#define BF_HARNESS_HOST_WATCHERS_H

#include <string.h>

#include "harness/host/host.h"

#define BF_DEVICES_FOLDER "/sys/class/infiniband"

static inline bool bf_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Reads a file of sysfs or procfs that holds one decimal number. */
bool bf_read_number(const char *path, long long *number);

/* Appends a line to a text that may be NULL so far. */
void bf_append_line(char **text, const char *line);

/* Appends a report whose title and text are left to the caller. */
struct bf_host_report *bf_host_events_add(struct bf_host_events *events, const char *check,
					  const char *subject);

/* The counters in a port's folder of sysfs, as {name: value}. */
json_t *bf_counters_read(const char *port_folder);
/* Those that differ, as {name: growth}. */
json_t *bf_counters_growth(json_t *before, json_t *after);

/* The health reporters of a device, as {name: {"state", "error", ...}}, or NULL. */
json_t *bf_health_read(const char *device, struct bf_error *error);
/* The same from what `devlink -j health show` printed, for a device such as "0000:3b:00.0". */
json_t *bf_health_select(json_t *output, const char *bus_address);
void bf_health_compare(const char *device, json_t *before, json_t *after,
		       struct bf_host_events *events);

/* Counts a device's kernel objects through RDMA netlink. */
struct bf_object_watcher;

struct bf_object_watcher *bf_object_watcher_open(const char *device, unsigned port,
						 struct bf_error *error);
void bf_object_watcher_close(struct bf_object_watcher *objects);
void bf_object_watcher_check(struct bf_object_watcher *objects, pid_t process,
			     const struct bf_qp_numbers *qps, struct bf_host_events *events);

#endif
