/* The lower half of the supervisor: it runs programs, keeps the journal and watches the host. */
#ifndef BF_HARNESS_RUN_SUPERVISOR_WORKERS_H
#define BF_HARNESS_RUN_SUPERVISOR_WORKERS_H

#include "harness/host/host.h"
#include "harness/results/journal.h"
#include "harness/run/supervisor.h"

#define BF_RECENT_PROGRAMS 16

struct bf_supervisor {
	const struct bf_settings *settings;
	size_t index;		 /* of the device */
	struct bf_target target; /* with the whole budget */
	struct bf_run *run;
	struct bf_device device;
	struct bf_known_defects *defects;
	const struct bf_trial *examined; /* the one that experiments are being made for, or NULL */
	struct bf_worker *single;	 /* it has the whole budget */
	struct bf_worker *pool[BF_MAX_TOGETHER]; /* they share it */
	size_t pool_size;
	struct bf_host *host; /* NULL on a virtual NIC */
	struct bf_journal *journal;
	char *recent[BF_RECENT_PROGRAMS + BF_MAX_TOGETHER]; /* the newest first */
	struct bf_findings reports; /* from the host, during runs that are no trial's own */
	char latest_name[256];
	uint64_t checked;	/* when the device was last seen healthy, by bf_now */
	char death[512];	/* why the device cannot go on, or "" */
	bool death_is_reported; /* by the kernel, whose report is the finding */
};

/* Runs the trials at once, each into its `attempt`. What the host saw goes into `reports`. */
int bf_supervisor_run_together(struct bf_supervisor *supervisor, struct bf_trial *trials,
			       size_t count, struct bf_findings *reports, struct bf_error *error);

/* Runs a trial alone. What the host saw is among the attempt's findings. */
int bf_supervisor_run_alone(struct bf_supervisor *supervisor, const struct bf_trial *trial,
			    bool trace, struct bf_attempt *attempt, struct bf_error *error);

/* For experiments and reproducers, whose runs are not counted among the run's programs. */
struct bf_runner bf_supervisor_runner(struct bf_supervisor *supervisor);

/* Sets `death` if a real device fails a round trip. What the host saw goes into `reports`. */
void bf_supervisor_check_health(struct bf_supervisor *supervisor, struct bf_findings *reports);

/* Saves the latest programs beside a finding, in the order in which they ran. */
int bf_supervisor_save_recent(const struct bf_supervisor *supervisor, const char *id,
			      struct bf_error *error);

#endif
