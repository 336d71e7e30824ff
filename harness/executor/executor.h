/*
 * The executor runs programs through the real libraries, records what it saw, and has it judged.
 * Misuse of the API is not a finding: a statement that fails a precondition is skipped and
 * recorded. On a real device it enforces the safety rules for every program.
 *
 * A crash or hang in a library is the caller's to survive: it runs the executor in a child process.
 */
#ifndef BF_HARNESS_EXECUTOR_EXECUTOR_H
#define BF_HARNESS_EXECUTOR_EXECUTOR_H

#include "harness/trigger/tracker.h"
#include "src/program/program.h"

#define BF_DEFAULT_PIN_BUDGET (256 << 20)
#define BF_DEFAULT_OBJECT_BUDGET 4096

/* Where programs run. Zero and NULL give the defaults, except that gid_index -1 means "pick one".
 */
struct bf_target {
	const char *device;
	const char *peer_device;
	unsigned port;
	int gid_index;
	double timeout_scale;
	bool exclusive;	     /* implied on a virtual NIC and in the guest */
	uint64_t pin_budget; /* bytes that this executor may register at once */
	unsigned object_budget;
	const char *profile; /* a site's overrides */
};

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

/* What the libraries hold in this process, over all executors. Only differences mean anything. */
struct bf_census {
	int64_t heap; /* blocks */
	int64_t mappings;
	int64_t objects; /* known only on a virtual NIC */
};

void bf_take_census(struct bf_census *census);

const struct bf_device *bf_executor_device(const struct bf_executor *executor);

/* What the preflight picked and measured, as one line: "port 1, GID 1 (RoCE v2, ...), ...". */
const char *bf_executor_summary(const struct bf_executor *executor);

/* A healthy round trip on fresh objects. */
int bf_executor_check_health(struct bf_executor *executor, struct bf_error *error);

/* Kept up to date before each call. In shared memory, it tells a parent where its child died. */
struct bf_breadcrumb {
	uint64_t progress; /* grows with every call and every turn of a wait: still means hung */
	enum bf_op op;	   /* the primitive call, as in the trace */
	unsigned line;
	uint64_t circumstances;
	enum bf_op poll;    /* a poll is recorded only once it has found something; */
	uint32_t polled_cq; /* until then this is its CQ, and otherwise 0 */
	bool in_library; /* otherwise the process was in badflow's own code, or the virtual NIC's */
};

/* A call is stepped around if it is this operation and has all of these circumstances. */
struct bf_avoidance {
	enum bf_op op;
	uint64_t circumstances;
	unsigned line; /* only there; 0 is anywhere */
};

/* All zeros gives the defaults. */
struct bf_execution {
	bool ignore_expectations;
	bool ignore_wqes;   /* judge only what an application could see of a virtual NIC */
	bool no_slow_waits; /* stop the program where it would wait for retries on a real device */
	unsigned max_steps; /* stop after this many statements; BF_MAX_STEPS by default */
	uint64_t deadline;  /* stop once bf_now() has passed this; none by default */
	uint64_t max_bytes; /* skip requests once they have moved this much; no limit by default */
	struct bf_breadcrumb *breadcrumb;
	const struct bf_avoidance *avoid;
	size_t avoid_count;
	const struct bf_triggers *triggers;   /* to watch for */
	bf_trigger_set repairs;		      /* those of them that no call may meet */
	struct bf_observations *observations; /* where to keep them, if not in the executor */
	const struct bf_trace_sink *sink;
};

struct bf_outcome {
	bool left_objects; /* some could not be destroyed, so the device was opened again */
	/*
	 * Why the program proves nothing, or "": the device lacks what it needs, it is over a
	 * budget, it was stopped, all its operations were skipped, or a statement that an `expect`
	 * line depends on was. Violations count all the same.
	 */
	char skipped[200];
	struct bf_verdict verdict;
	const struct bf_observations *observations; /* its violations, and failed `expect` lines */
	bf_trigger_set repaired;
	/* Bit N: statement N met no trigger, and was left out with one that it depends on. */
	uint64_t lost_statements[BF_MAX_STATEMENTS / 64];
	bool abandoned; /* a call was left out that the judge cannot do without */
	unsigned skipped_statements;
	unsigned avoided_calls;
	unsigned commands; /* calls that go to the kernel or the firmware */
	bool slow;	   /* it waited for retries to run out */
	bool cut;	   /* it met max_steps, the deadline or max_bytes */
	bool fatal;	   /* the device raised DEVICE_FATAL or lost its port */
};

/* Runs a program and tears it down. The outcome lasts until the next call. */
void bf_execute(struct bf_executor *executor, const struct bf_program *program,
		const struct bf_execution *execution, struct bf_outcome *outcome);

/* Why a program cannot run on a device, or NULL. Needs no open device. */
const char *bf_unmet_need(const struct bf_device *device, const struct bf_program *program,
			  char *reason, size_t size);

#endif
