/*
 * The executor runs programs through the real libraries, records what it saw, and has it judged.
 * It joins a planner, which decides what to call, a backend, which calls it, and the judge.
 * Misuse of the API is not a finding: a statement that fails a precondition is skipped and
 * recorded. On a real device it enforces the safety rules for every program.
 *
 * A crash or hang in a library is the caller's to survive: it runs the executor in a child process.
 */
#ifndef BF_HARNESS_EXECUTOR_EXECUTOR_H
#define BF_HARNESS_EXECUTOR_EXECUTOR_H

#include "harness/backend/census.h"
#include "harness/host/host.h"
#include "harness/planner/execution.h"

#define BF_DEFAULT_PIN_BUDGET (256 << 20)
#define BF_DEFAULT_OBJECT_BUDGET 4096

/* Where programs run. Zero and NULL give the defaults, but an index is picked if it is -1. */
struct bf_target {
	const char *device;
	const char *peer_device; /* of the second host, if there is one */
	struct bf_peer_host peer_host;
	unsigned port;
	int gid_index, pkey_index;
	double timeout_scale;
	bool exclusive;		/* implied in the guest, and on a virtual NIC that is stepped */
	bool inits_fork;	/* ibv_fork_init comes before all else */
	unsigned like_hardware; /* a seed: the virtual NIC is treated as a real device */
	uint64_t pin_budget;	/* bytes that this executor may register at once */
	unsigned object_budget;
	const char *profile; /* a site's overrides */
	const struct bf_prepared *prepared;
};

/*
 * For a process that forks many to open one virtual NIC: does once what each of them would do in
 * the same way, and opens nothing. `device` is what the first one found. Returns NULL if that
 * fails, and each then meets the failure itself. The result must outlive their executors.
 */
struct bf_prepared *bf_executor_prepare(const struct bf_target *target,
					const struct bf_device *device);
/* Takes NULL. */
void bf_prepared_free(struct bf_prepared *prepared);

/* Whether the device is a virtual NIC that runs only when badflow lets it. */
bool bf_target_is_stepped(const struct bf_target *target);

/* What has to be watched while programs run there. */
struct bf_host_target bf_target_hosts(const struct bf_target *target);

struct bf_executor;

/*
 * Attaches the virtual NICs if the device is one of them, so a process uses virtual or real devices
 * but never both. Runs the preflight, whose errors name the cause and the cure.
 */
struct bf_executor *bf_executor_open(const struct bf_target *target, struct bf_error *error);
void bf_executor_close(struct bf_executor *executor);

/*
 * Another executor on the same device context, for another thread. From then on all of them treat
 * a virtual NIC as they would a real device, since any thread may let it run, and none takes the
 * census. Call it before the threads start, and close the original last.
 */
struct bf_executor *bf_executor_share(struct bf_executor *original, struct bf_error *error);

const struct bf_device *bf_executor_device(const struct bf_executor *executor);

/* What the preflight picked and measured, as one line: "port 1, GID 1 (RoCE v2, ...), ...". */
const char *bf_executor_summary(const struct bf_executor *executor);

/* Adds what its peer on a second host holds, if it has one. */
void bf_executor_add_far_census(struct bf_executor *executor, struct bf_peer_census *census);

/* A healthy round trip on fresh objects. */
int bf_executor_check_health(struct bf_executor *executor, struct bf_error *error);

/* Runs a program and tears it down. The outcome lasts until the next call. */
void bf_execute(struct bf_executor *executor, const struct bf_program *program,
		const struct bf_execution *execution, struct bf_outcome *outcome);

/* Why a program cannot run on a device, or NULL. Needs no open device. */
const char *bf_unmet_need(const struct bf_device *device, const struct bf_program *program,
			  char *reason, size_t size);

#endif
