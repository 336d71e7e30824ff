/* How a program is to be run, and what came of it. */
#ifndef BF_HARNESS_PLANNER_EXECUTION_H
#define BF_HARNESS_PLANNER_EXECUTION_H

#include "harness/host/qp_numbers.h"
#include "harness/peer/router.h"
#include "harness/trigger/tracker.h"
#include "src/program/program.h"

/* Kept up to date before each call. In shared memory, it tells a parent where its child died. */
struct bf_breadcrumb {
	uint64_t progress; /* grows with every call and every turn of a wait: still means hung */
	enum bf_op op;	   /* the primitive call, as in the trace */
	unsigned line;
	unsigned steps; /* statements begun, as max_steps counts them */
	bool is_free_run;
	bool is_far; /* the second host makes the call */
	uint64_t circumstances;
	enum bf_op poll;    /* a poll is recorded only once it has found something; */
	uint32_t polled_cq; /* until then this is its CQ, and otherwise 0 */
	bool is_excused; /* the call came to meet a trigger when it was too late for the repair */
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
	unsigned most_free_runs;     /* as many as the program asks for by default */
	unsigned free_run;	     /* the executor's: which of them this is, from 1 */
	enum bf_placement placement; /* with a second host */
	struct bf_breadcrumb *breadcrumb;
	const struct bf_avoidance *avoid;
	size_t avoid_count;
	const struct bf_triggers *triggers;   /* to watch for */
	bf_trigger_set repairs;		      /* those of them that no call may meet */
	struct bf_observations *observations; /* where to keep them, if not in the executor */
	const struct bf_trace_sink *sink;
	void (*restart_sink)(void *context); /* optional: a free run begins a new trace */
	const struct bf_trace_sink *plan;    /* all that the backend is told: see backend.h */
};

struct bf_outcome {
	bool left_objects;    /* some could not be destroyed, so the device was opened again */
	bool faulted;	      /* `fault` has run, so the process can run nothing more */
	bool spoils_command;  /* and has made one fail, or lost it */
	bool has_killed_peer; /* so the process can run nothing more */
	bool injected;	      /* some call met a failure that `choose` had asked for */
	/*
	 * Why the program proves nothing, or "": the device lacks what it needs, it is over a
	 * budget, it was stopped, all its operations were skipped, or a statement that an `expect`
	 * line depends on was. Violations count all the same.
	 */
	char skipped[200];
	struct bf_verdict verdict;
	const struct bf_observations *observations; /* its violations, and failed `expect` lines */
	bf_trigger_set repaired;
	bf_trigger_set left_out; /* those of them that have cost a statement */
	/* Bit N: statement N met no trigger, and was left out with one that it depends on. */
	uint64_t lost_statements[BF_MAX_STATEMENTS / 64];
	bool abandoned; /* a call was left out that the judge cannot do without */
	unsigned skipped_statements;
	unsigned avoided_calls;
	unsigned commands;	     /* calls that go to the kernel or the firmware */
	unsigned free_runs;	     /* that its `parallel` statements ask for on this device */
	unsigned free_run;	     /* which of them this is the outcome of, or 0 */
	bool slow;		     /* it waited for retries to run out */
	bool cut;		     /* it met max_steps, the deadline or max_bytes */
	bool fatal;		     /* the device raised DEVICE_FATAL or lost its port */
	struct bf_qp_numbers qps[2]; /* on a real device, and on its peer device */
};

#endif
