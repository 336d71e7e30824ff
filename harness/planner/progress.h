/* The lowest layer: where the program stands, what it records, and why it skips or stops. */
#ifndef BF_HARNESS_PLANNER_PROGRESS_H
#define BF_HARNESS_PLANNER_PROGRESS_H

#include "harness/planner/planner.h"
#include "harness/trace/access.h"

#define SKIPPED (-1)

/*
 * A statement is resolved into a CALL record, which its handler completes with its own choices and
 * then has carried out. Implicit calls take the same handlers. Returns 0, an errno, or SKIPPED.
 */
typedef int plan_handler(struct bf_planner *p, struct bf_record *call);

struct run {
	const struct bf_program *program;
	const struct bf_execution *execution;
	struct bf_outcome *outcome;
	struct bf_tracker *tracker;
	const struct bf_statement *statement; /* NULL in teardown */
	const char *skip_reason;	      /* of this statement */
	const char *first_skipped;	      /* the reason of the first statement that was */
	const char *danger;		      /* why the coming call may reach only a virtual NIC */
	unsigned first_skipped_line;
	bool stopped;
	bool abandoned;	  /* a call that the judge counts on was stepped around */
	bool settled;	  /* nothing has happened since a full settle */
	bool tries_again; /* the statement has met a trigger, and is to run again repaired */
	bf_trigger_set met_triggers; /* by the statement itself */
	size_t repaired_parts; /* of the statement or batch, that have an entry in calls.repairs */
	unsigned steps;	       /* statements begun */
	unsigned operations;   /* statements that reached the library */
	unsigned children;     /* of `fork`, that still live */
	bool eager, injecting; /* as `choose` has set them */
	bool port_is_down, has_lost_driver; /* by `fault` */
	bool has_killed_peer;		    /* and has taken its objects for destroyed */
	bool is_killing_peer; /* the kernel makes these calls, so none can be left out */
	bool expects, expectation_failed;
};

/* The reason for a skip that is a repair, or follows from one. */
extern const char plan_left_out[];

/* Gives a record the line and index of the statement. plan_record does so too. */
static inline void plan_locate(const struct run *run, struct bf_record *record)
{
	const struct bf_statement *statement = run->statement;

	record->line = statement ? statement->line : 0;
	record->statement = statement ? statement - run->program->statements + 1 : 0;
}

void plan_record(struct bf_planner *p, struct bf_record *record);
/* Notes why the statement cannot run, and returns SKIPPED. With a NULL reason it returns 0. */
int plan_skip(struct bf_planner *p, const char *reason);
/* The same, where the whole case then proves nothing. */
int plan_skip_case(struct bf_planner *p, const char *reason);
void plan_record_skip(struct bf_planner *p);
void plan_stop(struct bf_planner *p, const char *reason);
/* Stops, and records nothing further, since the judge could not follow. */
void plan_abandon(struct bf_planner *p, const char *reason);
/* Stops for want of memory, and returns SKIPPED. */
int plan_run_out(struct bf_planner *p);
/* Memory that lasts until the program ends. NULL stops the program. */
void *plan_scratch(struct bf_planner *p, size_t count, size_t size);

#endif
