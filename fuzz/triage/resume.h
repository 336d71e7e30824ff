/* What becomes of the saved findings when a campaign or a stress run goes on in a used folder. */
#ifndef BF_FUZZ_TRIAGE_RESUME_H
#define BF_FUZZ_TRIAGE_RESUME_H

#include "harness/run/supervisor.h"

/*
 * Opens the run, attaches the supervisor of each device, and tries the baseline's entries. If the
 * build, kernel, firmware, baseline or options differ from the earlier invocation's, it runs the
 * findings' programs again. Those that still show are marked by today's baseline, and the others
 * move to BF_GONE_FOLDER. It then prints the findings.
 */
int bf_resume(struct bf_run *run, const struct bf_settings *settings,
	      struct bf_supervisor *const *supervisors, struct bf_error *error);

#endif
