#include "harness/worker/worker.h"

#include <stdlib.h>
#include <string.h>

#include "harness/worker/collect.h"
#include "src/util/files.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define VIRTUAL_HANG_SECONDS 3
#define REAL_SPIN_SECONDS 20
/* A firmware command may block for 60 seconds. */
#define REAL_SLEEP_SECONDS 75
/* The preflight and the health check leave no breadcrumbs, and may wait for retries. */
#define UNWATCHED_SECONDS 150
#define MOST_KILLS 5 /* from outside, of one task */

struct bf_worker {
	struct bf_target target;
	struct bf_prepared *prepared;
	struct bf_device device;
	char summary[512];

	struct bf_child child;
	struct bf_triggers *triggers; /* a copy of the latest, for the next child to inherit */
	uint64_t inherited_edition;

	const struct bf_program *program;
	struct bf_job job;
	char *text;
	unsigned kills;
};

void bf_worker_refresh(struct bf_worker *worker)
{
	bf_child_stop(&worker->child);
}

static void expect_answer(struct bf_worker *worker, double spin_limit, double sleep_limit)
{
	double scale = BF_MAX(worker->target.timeout_scale, 1);

	worker->child.state = BF_CHILD_BUSY;
	worker->child.watchdog = (struct bf_watchdog){ .spin_limit = spin_limit * scale,
						       .sleep_limit = sleep_limit * scale };
}

static int interrupted(struct bf_worker *worker, struct bf_error *error)
{
	bf_worker_refresh(worker);
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted");
}

static int lost_peer(struct bf_worker *worker, struct bf_error *error)
{
	*error = worker->child.mailbox->error;
	bf_worker_refresh(worker);
	return BF_WORKER_NO_PEER;
}

static void say_killed(const struct bf_worker *worker)
{
	bf_say(stderr, BF_YELLOW, "%s: " BF_KILLED_NOTE, worker->target.device);
}

/* For a task in which a death is an error, not a finding. */
static int await_success(struct bf_worker *worker, const char *task, struct bf_error *error)
{
	char cause[32], *output;
	int status;

	expect_answer(worker, UNWATCHED_SECONDS, UNWATCHED_SECONDS);
	while (worker->child.state == BF_CHILD_BUSY && !bf_stop_requested())
		bf_child_wait_a_tick(&worker->child);
	if (worker->child.state == BF_CHILD_BUSY)
		return interrupted(worker, error);
	if (worker->child.mailbox->has_lost_peer)
		return lost_peer(worker, error);
	output = bf_memory_file_take(worker->child.files.output, sizeof(error->message) / 2);
	if (worker->child.state == BF_CHILD_ANSWERED && !worker->child.mailbox->failed) {
		free(output);
		worker->child.state = BF_CHILD_IDLE;
		return 0;
	}
	status = bf_child_was_killed(&worker->child) ? BF_WORKER_NO_PROCESS : -1;
	if (worker->child.state == BF_CHILD_ANSWERED)
		*error = worker->child.mailbox->error;
	else if (bf_child_was_killed(&worker->child))
		bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR, worker->target.device);
	else
		bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: %s ended with %s%s%.*s",
			worker->target.device, task,
			bf_child_cause_of_death(&worker->child, cause, sizeof(cause)),
			*output ? ": " : "", (int)strcspn(output, "\n"), output);
	free(output);
	bf_worker_refresh(worker);
	return status;
}

/* From the second process on, since many workers never need one. */
static void prepare(struct bf_worker *worker)
{
	if (worker->prepared || !worker->device.name[0] || !bf_target_is_stepped(&worker->target))
		return;
	worker->prepared = bf_executor_prepare(&worker->target, &worker->device);
	worker->target.prepared = worker->prepared;
}

int bf_worker_process(struct bf_worker *worker, struct bf_error *error)
{
	int status = BF_WORKER_NO_PROCESS;

	if (worker->child.mailbox)
		return worker->child.id;
	prepare(worker);
	worker->inherited_edition = worker->triggers->edition;
	for (unsigned kills = 0; status == BF_WORKER_NO_PROCESS && kills < MOST_KILLS; kills++) {
		if (kills)
			say_killed(worker);
		if (bf_child_start(&worker->child, &worker->target) < 0) {
			bf_file_fail(error, "start a process for", worker->target.device);
			bf_worker_refresh(worker);
			return BF_WORKER_NO_PROCESS;
		}
		status = await_success(worker, "the preflight", error);
	}
	if (status)
		return status;
	worker->device = worker->child.mailbox->device;
	BF_SET_TEXT(worker->summary, worker->child.mailbox->summary);
	return worker->child.id;
}

bool bf_worker_is_running(const struct bf_worker *worker)
{
	return worker->child.mailbox;
}

struct bf_worker *bf_worker_new(const struct bf_target *target, struct bf_error *error)
{
	struct bf_worker *worker = bf_alloc(1, sizeof(*worker));

	worker->target = *target;
	worker->child = BF_NO_CHILD;
	worker->triggers = bf_alloc(1, sizeof(*worker->triggers));
	if (bf_worker_process(worker, error) >= 0)
		return worker;
	bf_worker_free(worker);
	return NULL;
}

void bf_worker_free(struct bf_worker *worker)
{
	if (!worker)
		return;
	bf_worker_refresh(worker);
	bf_prepared_free(worker->prepared);
	free(worker->triggers);
	free(worker->text);
	free(worker);
}

const struct bf_device *bf_worker_device(const struct bf_worker *worker)
{
	return &worker->device;
}

const char *bf_worker_summary(const struct bf_worker *worker)
{
	return worker->summary;
}

int bf_worker_check_health(struct bf_worker *worker, struct bf_error *error)
{
	int process = bf_worker_process(worker, error);

	if (process < 0)
		return process;
	bf_child_hand_over(&worker->child, BF_CHILD_CHECK_HEALTH);
	return await_success(worker, "a healthy round trip", error);
}

/* Returns the table's address in the child. */
static const struct bf_triggers *send_triggers(struct bf_worker *worker,
					       const struct bf_triggers *triggers)
{
	if (triggers->edition == worker->inherited_edition)
		return worker->triggers;
	bf_triggers_copy(worker->triggers, triggers);
	bf_triggers_copy(&worker->child.mailbox->triggers, triggers);
	return &worker->child.mailbox->triggers;
}

static int send_program(struct bf_worker *worker, struct bf_error *error)
{
	const struct bf_job *job = &worker->job;
	double limit = job->hang_seconds;
	struct bf_mailbox *mailbox;

	if (bf_worker_process(worker, error) < 0)
		return -1;
	mailbox = worker->child.mailbox;
	mailbox->job = *job;
	mailbox->job.execution.avoid_count =
		BF_MIN(job->execution.avoid_count, BF_CHILD_MAX_AVOIDANCES);
	for (size_t i = 0; i < mailbox->job.execution.avoid_count; i++)
		mailbox->avoid[i] = job->execution.avoid[i];
	if (job->execution.triggers)
		mailbox->job.execution.triggers = send_triggers(worker, job->execution.triggers);
	mailbox->observations.count = mailbox->observations.met = 0;
	BF_SET_TEXT(mailbox->text, worker->text);
	mailbox->breadcrumb = (struct bf_breadcrumb){ 0 };
	mailbox->undefined.happened = false;
	bf_child_hand_over(&worker->child, BF_CHILD_EXECUTE);
	if (!limit && bf_target_is_stepped(&worker->target))
		limit = VIRTUAL_HANG_SECONDS;
	expect_answer(worker, limit ?: REAL_SPIN_SECONDS, limit ?: REAL_SLEEP_SECONDS);
	return 0;
}

bool bf_worker_makes_fault(const struct bf_worker *worker, const struct bf_program *program)
{
	return (worker->device.features & BF_BIT(BF_HAS_FAULTS)) &&
	       bf_program_has(program, BF_OP_FAULT);
}

void bf_worker_suit(struct bf_worker *worker, const struct bf_program *program)
{
	if (worker->target.inits_fork == bf_program_inits_fork(program))
		return;
	worker->target.inits_fork = !worker->target.inits_fork;
	bf_worker_refresh(worker);
}

int bf_worker_start(struct bf_worker *worker, const struct bf_program *program,
		    const struct bf_job *job, struct bf_error *error)
{
	bf_worker_suit(worker, program);
	free(worker->text);
	worker->text = bf_program_text(program, NULL);
	worker->program = program;
	worker->job = *job;
	worker->kills = 0;
	return send_program(worker, error);
}

static void retry_if_killed(struct bf_worker *worker)
{
	struct bf_worker fresh = *worker;
	struct bf_error ignored;

	if (!bf_child_was_killed(&worker->child) || worker->kills == MOST_KILLS)
		return;
	say_killed(worker);
	fresh.kills++;
	worker->kills = MOST_KILLS;
	fresh.child = BF_NO_CHILD;
	if (send_program(&fresh, &ignored)) {
		worker->target.prepared = worker->prepared = fresh.prepared;
		return;
	}
	bf_worker_refresh(worker);
	*worker = fresh;
}

/*
 * A process restores a card as it opens it. The one that made the fault cannot: efa.ko's unbind
 * would wait for any mapping or descriptor that a program has left there.
 */
static void restore_card(struct bf_worker *worker, struct bf_attempt *attempt)
{
	struct bf_error ignored;

	bf_worker_refresh(worker);
	attempt->outcome.fatal |= bf_worker_process(worker, &ignored) == -1 && !bf_stop_requested();
	bf_worker_refresh(worker);
}

int bf_worker_collect(struct bf_worker *worker, struct bf_attempt *attempt, struct bf_error *error)
{
	struct bf_finished_job job = { &worker->child, &worker->target, &worker->device,
				       worker->program, worker->job.trace };

	while (worker->child.state == BF_CHILD_BUSY) {
		bf_child_wait_a_tick(&worker->child);
		retry_if_killed(worker);
		if (worker->child.state == BF_CHILD_BUSY && bf_stop_requested())
			return interrupted(worker, error);
	}
	if (worker->child.mailbox->has_lost_peer)
		return lost_peer(worker, error);
	bf_attempt_collect(&job, attempt);
	attempt->program = worker->text;
	worker->text = NULL;
	worker->child.state = BF_CHILD_IDLE;
	/* UBSan reports each place only once in a process. */
	if (attempt->died || worker->child.mailbox->undefined.happened ||
	    attempt->outcome.has_killed_peer)
		bf_worker_refresh(worker);
	if (attempt->outcome.faulted || (attempt->died && !attempt->unkillable &&
					 bf_worker_makes_fault(worker, worker->program)))
		restore_card(worker, attempt);
	return 0;
}

int bf_worker_run(struct bf_worker *worker, const struct bf_program *program,
		  const struct bf_job *job, struct bf_attempt *attempt, struct bf_error *error)
{
	if (bf_worker_start(worker, program, job, error) ||
	    bf_worker_collect(worker, attempt, error))
		return -1;
	if (attempt->killed)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR,
			       worker->target.device);
	return 0;
}
