#include "harness/worker/collect.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "src/util/process.h"

void bf_attempt_free(struct bf_attempt *attempt)
{
	bf_findings_free(&attempt->findings);
	bf_findings_free(&attempt->expectations);
	free(attempt->program);
	free(attempt->trace);
	*attempt = (struct bf_attempt){ 0 };
}

static void add_incident(const struct bf_finished_job *job, const struct bf_incident *incident,
			 const char *check, const char *observed, struct bf_attempt *attempt)
{
	const struct bf_breadcrumb *breadcrumb =
		incident->happened ? &incident->breadcrumb : &job->child->mailbox->breadcrumb;
	struct bf_finding finding;
	bool in_library;

	bf_finding_from_crash(&finding, job->device, breadcrumb, check, observed);
	finding.candidates.met = finding.candidates.touched = attempt->met;
	in_library = bf_stack_attach(&incident->stack, &finding);
	/* A wait may be the device's fault, and anyone may have damaged what an abort noticed. */
	if (!strcmp(check, "hang") || incident->signal == SIGABRT)
		finding.site[0] = '\0';
	else if (in_library)
		finding.layer = BF_LAYER_LIBRARY;
	bf_findings_add(&attempt->findings, &finding);
}

static void collect_death(const struct bf_finished_job *job, struct bf_attempt *attempt)
{
	const struct bf_incident *death = &job->child->mailbox->death;
	const char *check = job->child->state == BF_CHILD_HUNG ? "hang"
			    : death->report[0]		       ? "sanitizer"
							       : "crash";
	char cause[32];

	attempt->unkillable = !job->child->reaped;
	add_incident(job, death, check, bf_child_cause_of_death(job->child, cause, sizeof(cause)),
		     attempt);
}

static void collect_answer(const struct bf_mailbox *mailbox, struct bf_attempt *attempt)
{
	struct bf_verdict *verdict = &attempt->outcome.verdict;

	if (mailbox->failed) {
		BF_SET_TEXT(attempt->outcome.skipped, mailbox->error.message);
		return;
	}
	attempt->outcome = mailbox->outcome;
	attempt->outcome.observations = NULL;
	verdict->violations = NULL;
	verdict->violation_count = 0;
	verdict->features = NULL;
	verdict->feature_count = 0;
}

/* What a program showed before it died counts too. */
static void collect_observations(const struct bf_finished_job *job, struct bf_attempt *attempt)
{
	const struct bf_observations *observations = &job->child->mailbox->observations;
	struct bf_finding finding;

	attempt->met = observations->met;
	for (size_t i = 0; i < observations->count && i < BF_MAX_OBSERVATIONS; i++) {
		const struct bf_observation *observation = &observations->items[i];

		bf_finding_from_observation(&finding, job->device, observation);
		if (observation->violation.law == BF_LAW_EXPECTATION)
			bf_findings_add(&attempt->expectations, &finding);
		if (!observation->is_duplicate)
			bf_findings_add(&attempt->findings, &finding);
	}
}

static void add_context(const struct bf_finished_job *job, struct bf_finding *finding,
			const char *output)
{
	const struct bf_statement *statement = bf_finding_statement(finding, job->program);

	bf_finding_set_options(finding, job->target);
	bf_finding_log(finding, output);
	if (statement) {
		FILE *out = fmemopen(finding->statement, sizeof(finding->statement) - 1, "w");

		bf_statement_print(out, job->program, statement);
		fclose(out);
	}
}

static char *take_trace(const struct bf_child *child, bool died)
{
	const struct bf_breadcrumb *breadcrumb = &child->mailbox->breadcrumb;
	char *trace = bf_memory_file_take(child->files.trace, SIZE_MAX);
	char *last = strrchr(trace, '\n'), *longer;

	/* A death can come in the middle of a line. */
	if (last)
		last[1] = '\0';
	if (!died || !breadcrumb->in_library || !breadcrumb->polled_cq)
		return trace;
	/* A reproducer needs the poll that the worker died in. */
	longer =
		bf_format("%scall %s target=%u%s\n", trace, bf_operations[breadcrumb->poll].name,
			  breadcrumb->polled_cq, breadcrumb->poll == BF_OP_POLL ? " count=16" : "");
	free(trace);
	return longer;
}

void bf_attempt_collect(const struct bf_finished_job *job, struct bf_attempt *attempt)
{
	const struct bf_mailbox *mailbox = job->child->mailbox;
	char *output =
		bf_memory_file_take(job->child->files.output, sizeof(attempt->findings.items->log));

	bf_attempt_free(attempt);
	collect_observations(job, attempt);
	attempt->died = job->child->state != BF_CHILD_ANSWERED;
	attempt->killed = bf_child_was_killed(job->child);
	if (!attempt->died)
		collect_answer(mailbox, attempt);
	else if (attempt->killed)
		BF_SET_TEXT(attempt->outcome.skipped, BF_KILLED_ERROR);
	else if (mailbox->breadcrumb.is_excused)
		attempt->outcome.abandoned = true;
	else
		collect_death(job, attempt);
	if (mailbox->undefined.happened)
		add_incident(job, &mailbox->undefined, "sanitizer", mailbox->undefined.report,
			     attempt);
	for (size_t i = 0; i < attempt->findings.count; i++)
		add_context(job, &attempt->findings.items[i], output);
	free(output);
	if (job->has_trace)
		attempt->trace = take_trace(job->child, attempt->died);
}
