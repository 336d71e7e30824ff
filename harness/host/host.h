/*
 * Watches the host while programs run on a real device. It only reads: nothing here resets a
 * device or changes a setting. A watcher that cannot work says why, and then reports nothing.
 */
#ifndef BF_HARNESS_HOST_HOST_H
#define BF_HARNESS_HOST_HOST_H

#include <jansson.h>
#include <sys/types.h>

#include "harness/host/qp_numbers.h"
#include "harness/peer/connection.h"

enum bf_watcher {
	BF_WATCHER_KERNEL_LOG,
	BF_WATCHER_COUNTERS,
	BF_WATCHER_HEALTH,
	BF_WATCHER_OBJECTS,
	BF_WATCHER_COUNT
};

/* Something that is a finding. `check` and `subject` are its key, free of addresses and counts. */
struct bf_host_report {
	char check[40];	  /* "kernel.warning", "kernel.kasan", "device.health", "kernel.leak" */
	char subject[96]; /* "rxe_qp_do_cleanup", "slab-use-after-free in rxe_completer", "qp" */
	char title[160];
	char *text;	/* the log lines or figures behind it */
	bool in_device; /* it names RDMA code, so the layer is `device`; otherwise `unknown` */
	bool fatal;	/* the device or the kernel cannot be trusted to go on */
	bool is_far;	/* of the second host */
};

/* What a watcher saw since it was last asked. Start from all zeros; the calls below append. */
struct bf_host_events {
	struct bf_host_report *reports;
	size_t report_count;
	char *evidence; /* other log lines about RDMA, such as expected errors cause; or NULL */
};

/* Frees the contents and leaves all zeros. */
void bf_host_events_clear(struct bf_host_events *events);

struct bf_host;

struct bf_host_target {
	const char *device;
	const char *peer_device;       /* NULL for the same name */
	unsigned port;		       /* 0 means 1 */
	struct bf_peer_host peer_host; /* has the peer device, and is watched too */
	double timeout_scale;
};

/* Starts watching from now. */
struct bf_host *bf_host_open(const struct bf_host_target *target);
void bf_host_close(struct bf_host *host);

/* Fails if the second host can no longer be watched. */
int bf_host_check_link(const struct bf_host *host, struct bf_error *error);
/* {"facts": its bf_host_facts, "unwatched": {watcher: why}}, borrowed; or NULL. */
json_t *bf_host_second(const struct bf_host *host);

/* "kernel_log", "counters", "health", "objects" */
const char *bf_watcher_name(enum bf_watcher watcher);
/* Why the watcher does not work here and what would cure it, or NULL if it works. */
const char *bf_host_unavailable(const struct bf_host *host, enum bf_watcher watcher);

/* One system call when the log is quiet, so it can follow every program. */
void bf_host_check_log(struct bf_host *host, struct bf_host_events *events);

/*
 * After a program has given the card a fault on purpose. The driver's reports of failing firmware
 * become mere evidence. If the fault was that of a command, so do the kernel's warnings of objects
 * that it could not destroy.
 */
void bf_host_excuse_fault(bool of_command, struct bf_host_events *events);

/*
 * The kernel objects (PDs, CQs, QPs, MRs, SRQs) that a process holds beyond those of the previous
 * call for it; the first call for a process only takes note. Call it between programs. It costs
 * a netlink round trip, and several if the device's totals have moved. The kernel asks the
 * firmware about each QP that it lists, so only those in `qps` are looked for: the device's and
 * then the peer device's. It may be NULL. The second of the processes is on the second host.
 */
void bf_host_check_objects(struct bf_host *host, const pid_t processes[2],
			   const struct bf_qp_numbers *qps, struct bf_host_events *events);

/* Errors that devlink's health reporters have counted. It starts a process: use it sparingly. */
void bf_host_check_health(struct bf_host *host, struct bf_host_events *events);

/*
 * The port and hardware counters that have moved since bf_host_open, as {device: {name: growth}}.
 * A device of the second host is peer:DEVICE.
 * They are shared with all users of the port, so they are evidence and never a finding.
 */
json_t *bf_host_counters(struct bf_host *host);

/*
 * For run.json: {"host", "kernel", "machine", "system", "cpus", "guest", "memlock", "tainted",
 * "environment": {the MLX5_*, EFA_* and RDMAV_* variables}}. Only "host" identifies the machine.
 */
json_t *bf_host_facts(void);

/* Gives up CAP_SYS_RAWIO and CAP_NET_RAW for good. Call it before starting threads. */
int bf_host_drop_capabilities(struct bf_error *error);

/* Whether this process runs under `badflow guest`. */
bool bf_host_is_guest(void);

#endif
