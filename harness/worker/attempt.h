/* What a worker is asked to do with a program, and what comes of it. */
#ifndef BF_HARNESS_WORKER_ATTEMPT_H
#define BF_HARNESS_WORKER_ATTEMPT_H

#include "harness/results/finding.h"

/* All zeros gives the defaults. */
struct bf_job {
	struct bf_execution execution; /* its breadcrumb, observations and sink are not used */
	bool trace;
	double hang_seconds; /* how long a call may take; by default as the device needs */
};

/* What came of one run of a program. All zeros is empty; one attempt may be filled many times. */
struct bf_attempt {
	struct bf_findings findings;	 /* in order; their lines are those of `program` */
	struct bf_findings expectations; /* every `expect` line that failed, finding or not */
	bf_trigger_set met;
	struct bf_outcome outcome; /* without violations, observations or features */
	bool died;		   /* it crashed or hung, so the outcome is empty */
	bool unkillable;	   /* and the process is still there */
	bool killed;   /* from outside, at every try, so it proves nothing and has skipped */
	char *program; /* the canonical text that ran */
	char *trace;   /* if asked, also of a program that died; otherwise NULL */
};

void bf_attempt_free(struct bf_attempt *attempt);

#endif
