/* What becomes of the saved findings when a campaign or a stress run goes on in a used folder. */
#ifndef BF_FUZZ_TRIAGE_RESUME_H
#define BF_FUZZ_TRIAGE_RESUME_H

#include "harness/run/supervisor.h"

/*
 * Call it for the device at each `index` of the settings, once all are attached to the run. It
 * tries the entries of the baseline. If the build, kernel, firmware, baseline or options differ
 * from the earlier invocation's, it runs the programs of the device's findings again. Those that
 * still show are marked by today's baseline, and the others move to BF_GONE_FOLDER. It then prints
 * the device's findings.
 */
int bf_resume(struct bf_run *run, size_t index, struct bf_supervisor *supervisor,
	      struct bf_error *error);

#endif
