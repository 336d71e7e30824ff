#include "harness/baseline/blame.h"

int bf_blame(const struct bf_runner *runner, const struct bf_program *program, struct bf_job job,
	     struct bf_finding *finding, struct bf_error *error)
{
	struct bf_attempt attempt = { 0 };
	enum bf_blame blame = 0;
	int status = 0;

	if (finding->blames)
		return 0;
	job.trace = false;
	for (enum bf_side host = 0; host < BF_SIDES && !status; host++) {
		job.execution.placement = bf_placement_on(host);
		status = runner->run(runner->context, program, &job, &attempt, error);
		/* Where both ends have the defect, it may show at an earlier line. */
		if (!status && (bf_attempt_repeats(&attempt, finding) ||
				bf_findings_find(&attempt.findings, finding->id)))
			blame |= BF_BIT(host);
	}
	bf_attempt_free(&attempt);
	finding->blames = blame ?: BF_BLAME_UNKNOWN;
	return status;
}
