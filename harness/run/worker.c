/* The parent's side of a worker. */
#include "harness/run/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/run/child.h"
#include "harness/run/watchdog.h"
#include "src/util/files.h"
#include "src/util/process.h"
#include "src/util/terminal.h"
#include "src/vnic/control.h"

#define VIRTUAL_HANG_SECONDS 3
#define REAL_SPIN_SECONDS 20
/* A firmware command may block for 60 seconds. */
#define REAL_SLEEP_SECONDS 75
/* The preflight and the health check leave no breadcrumbs, and may wait for retries. */
#define UNWATCHED_SECONDS 150
#define STACK_SECONDS 1
#define KILL_SECONDS 3
#define MOST_KILLS 5	     /* from outside, of one task */
#define SPARE_DESCRIPTORS 16 /* for the device, and for what a program creates */

enum state {
	IDLE,
	BUSY,
	ANSWERED,
	DIED,
	HUNG,
};

struct bf_worker {
	struct bf_target target;
	struct bf_device device;
	char summary[512];

	/* Of the process, if there is one. */
	pid_t process;
	struct bf_mailbox *mailbox;
	struct bf_child_files files;
	int exit_status;
	bool reaped;

	enum state state;
	struct bf_watchdog watchdog;
	const struct bf_program *program;
	struct bf_job job;
	char *text;
	unsigned kills;
};

static void close_file(int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
	*descriptor = -1;
}

static void kill_process(struct bf_worker *worker)
{
	if (worker->process <= 0 || worker->reaped)
		return;
	kill(worker->process, SIGKILL);
	worker->reaped = bf_process_reap(worker->process, KILL_SECONDS, &worker->exit_status);
	/* One that cannot be killed is left behind. */
	worker->process = 0;
}

void bf_worker_refresh(struct bf_worker *worker)
{
	kill_process(worker);
	if (worker->mailbox)
		munmap(worker->mailbox, sizeof(*worker->mailbox));
	close_file(&worker->files.socket);
	close_file(&worker->files.output);
	close_file(&worker->files.trace);
	worker->mailbox = NULL;
	worker->process = 0;
	worker->state = IDLE;
}

static void expect_answer(struct bf_worker *worker, double spin_limit, double sleep_limit)
{
	double scale = BF_MAX(worker->target.timeout_scale, 1);

	worker->state = BUSY;
	worker->watchdog = (struct bf_watchdog){ .spin_limit = spin_limit * scale,
						 .sleep_limit = sleep_limit * scale };
}

static void look_at(struct bf_worker *worker, bool is_readable)
{
	char token;

	if (is_readable && read(worker->files.socket, &token, 1) == 1) {
		worker->state = ANSWERED;
	} else if (is_readable) {
		worker->state = DIED;
		kill_process(worker);
	} else if (bf_watchdog_barks(&worker->watchdog, worker->process,
				     worker->mailbox->breadcrumb.progress)) {
		/* It may have hung in its handler, after a crash. */
		worker->state = worker->mailbox->death.happened ? DIED : HUNG;
		kill(worker->process, BF_CHILD_STACK_SIGNAL);
		worker->reaped =
			bf_process_reap(worker->process, STACK_SECONDS, &worker->exit_status);
		kill_process(worker);
	}
}

static void wait_a_tick(struct bf_worker *const *workers, size_t count)
{
	struct pollfd sockets[count];

	for (size_t i = 0; i < count; i++)
		sockets[i] =
			(struct pollfd){ .fd = workers[i]->state == BUSY ? workers[i]->files.socket
									 : -1,
					 .events = POLLIN };
	poll(sockets, count, BF_WATCHDOG_TICK_MILLISECONDS);
	for (size_t i = 0; i < count; i++)
		if (workers[i]->state == BUSY)
			look_at(workers[i], sockets[i].revents);
}

/* The signal or the kind of report by which the process ended. */
static const char *cause_of_death(const struct bf_worker *worker, char *buffer, size_t size)
{
	const struct bf_incident *death = &worker->mailbox->death;
	int signal_number = death->happened ? death->signal : WTERMSIG(worker->exit_status);

	if (worker->state == HUNG)
		return "hang";
	if (death->report[0])
		return death->report;
	if (!signal_number)
		return "exit";
	return bf_signal_name(signal_number, buffer, size);
}

static int interrupted(struct bf_worker *worker, struct bf_error *error)
{
	bf_worker_refresh(worker);
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted");
}

static bool was_killed(const struct bf_worker *worker)
{
	return worker->state == DIED && worker->reaped && !worker->mailbox->death.happened &&
	       bf_process_was_killed(worker->exit_status);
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
	while (worker->state == BUSY && !bf_stop_requested())
		wait_a_tick(&worker, 1);
	if (worker->state == BUSY)
		return interrupted(worker, error);
	output = bf_memory_file_take(worker->files.output, sizeof(error->message) / 2);
	if (worker->state == ANSWERED && !worker->mailbox->failed) {
		free(output);
		worker->state = IDLE;
		return 0;
	}
	status = was_killed(worker) ? BF_WORKER_NO_PROCESS : -1;
	if (worker->state == ANSWERED)
		*error = worker->mailbox->error;
	else if (was_killed(worker))
		bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR, worker->target.device);
	else
		bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: %s ended with %s%s%.*s",
			worker->target.device, task, cause_of_death(worker, cause, sizeof(cause)),
			*output ? ": " : "", (int)strcspn(output, "\n"), output);
	free(output);
	bf_worker_refresh(worker);
	return status;
}

/* A library that finds no free descriptor reports no device, or refuses a valid call. */
static bool has_spare_descriptors(int highest)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) ||
	    (rlim_t)highest + SPARE_DESCRIPTORS < limit.rlim_cur)
		return true;
	errno = EMFILE;
	return false;
}

static int fork_process(struct bf_worker *worker)
{
	pid_t parent = getpid();
	int sockets[2];
	void *memory = mmap(NULL, sizeof(*worker->mailbox), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	worker->mailbox = memory == MAP_FAILED ? NULL : memory;
	worker->files.output = memfd_create("output", MFD_CLOEXEC);
	worker->files.trace = memfd_create("trace", MFD_CLOEXEC);
	if (!worker->mailbox || worker->files.output < 0 || worker->files.trace < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return -1;
	worker->reaped = false;
	worker->process = has_spare_descriptors(sockets[1]) ? fork() : -1;
	worker->files.socket = sockets[!worker->process];
	close(sockets[!!worker->process]);
	if (worker->process)
		return worker->process;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(BF_EXIT_ENVIRONMENT);
	bf_child_main(&worker->target, worker->mailbox, &worker->files);
}

int bf_worker_process(struct bf_worker *worker, struct bf_error *error)
{
	int status = BF_WORKER_NO_PROCESS;

	if (worker->mailbox)
		return worker->process;
	for (unsigned kills = 0; status == BF_WORKER_NO_PROCESS && kills < MOST_KILLS; kills++) {
		if (kills)
			say_killed(worker);
		if (fork_process(worker) < 0) {
			bf_file_fail(error, "start a process for", worker->target.device);
			bf_worker_refresh(worker);
			return BF_WORKER_NO_PROCESS;
		}
		status = await_success(worker, "the preflight", error);
	}
	if (status)
		return status;
	worker->device = worker->mailbox->device;
	BF_SET_TEXT(worker->summary, worker->mailbox->summary);
	return worker->process;
}

bool bf_worker_is_running(const struct bf_worker *worker)
{
	return worker->mailbox;
}

struct bf_worker *bf_worker_new(const struct bf_target *target, struct bf_error *error)
{
	struct bf_worker *worker = bf_alloc(1, sizeof(*worker));

	worker->target = *target;
	worker->files = (struct bf_child_files){ -1, -1, -1 };
	if (bf_worker_process(worker, error) >= 0)
		return worker;
	free(worker);
	return NULL;
}

void bf_worker_free(struct bf_worker *worker)
{
	if (!worker)
		return;
	bf_worker_refresh(worker);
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

/* If the child has gone, the wait for its answer finds that out. */
static void hand_over(struct bf_worker *worker, enum bf_child_task task)
{
	worker->mailbox->task = task;
	send(worker->files.socket, "", 1, MSG_NOSIGNAL);
}

int bf_worker_check_health(struct bf_worker *worker, struct bf_error *error)
{
	int process = bf_worker_process(worker, error);

	if (process < 0)
		return process;
	hand_over(worker, BF_CHILD_CHECK_HEALTH);
	return await_success(worker, "a healthy round trip", error);
}

static int send_program(struct bf_worker *worker, struct bf_error *error)
{
	bool is_virtual = bf_vnic_is_device(worker->target.device);
	const struct bf_job *job = &worker->job;
	struct bf_mailbox *mailbox;

	if (bf_worker_process(worker, error) < 0)
		return -1;
	mailbox = worker->mailbox;
	mailbox->job = *job;
	mailbox->job.execution.avoid_count =
		BF_MIN(job->execution.avoid_count, BF_CHILD_MAX_AVOIDANCES);
	for (size_t i = 0; i < mailbox->job.execution.avoid_count; i++)
		mailbox->avoid[i] = job->execution.avoid[i];
	if (job->execution.triggers)
		bf_triggers_copy(&mailbox->triggers, job->execution.triggers);
	mailbox->observations.count = mailbox->observations.met = 0;
	BF_SET_TEXT(mailbox->text, worker->text);
	mailbox->breadcrumb = (struct bf_breadcrumb){ 0 };
	mailbox->undefined.happened = false;
	hand_over(worker, BF_CHILD_EXECUTE);
	expect_answer(worker,
		      job->hang_seconds
			      ?: is_virtual ? VIRTUAL_HANG_SECONDS
					    : REAL_SPIN_SECONDS,
		      job->hang_seconds
			      ?: is_virtual ? VIRTUAL_HANG_SECONDS
					    : REAL_SLEEP_SECONDS);
	return 0;
}

int bf_worker_start(struct bf_worker *worker, const struct bf_program *program,
		    const struct bf_job *job, struct bf_error *error)
{
	size_t length;

	free(worker->text);
	worker->text = bf_program_text(program, &length);
	worker->program = program;
	worker->job = *job;
	worker->kills = 0;
	return send_program(worker, error);
}

static void retry_if_killed(struct bf_worker *worker)
{
	struct bf_worker fresh = *worker;
	struct bf_error ignored;

	if (!was_killed(worker) || worker->kills == MOST_KILLS)
		return;
	say_killed(worker);
	fresh.kills++;
	worker->kills = MOST_KILLS;
	fresh.mailbox = NULL;
	fresh.files = (struct bf_child_files){ -1, -1, -1 };
	if (send_program(&fresh, &ignored))
		return;
	bf_worker_refresh(worker);
	*worker = fresh;
}

static int find_done(struct bf_worker *const *workers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		retry_if_killed(workers[i]);
		if (workers[i]->state != IDLE && workers[i]->state != BUSY)
			return i;
	}
	return -1;
}

int bf_workers_wait(struct bf_worker *const *workers, size_t count)
{
	if (find_done(workers, count) < 0)
		wait_a_tick(workers, count);
	return find_done(workers, count);
}

void bf_attempt_free(struct bf_attempt *attempt)
{
	bf_findings_free(&attempt->findings);
	bf_findings_free(&attempt->expectations);
	free(attempt->program);
	free(attempt->trace);
	free(attempt->features);
	*attempt = (struct bf_attempt){ 0 };
}

static void add_incident(const struct bf_worker *worker, const struct bf_incident *incident,
			 const char *check, const char *observed, struct bf_attempt *attempt)
{
	const struct bf_breadcrumb *breadcrumb =
		incident->happened ? &incident->breadcrumb : &worker->mailbox->breadcrumb;
	struct bf_finding finding;
	bool in_library;

	bf_finding_from_crash(&finding, &worker->device, breadcrumb, check, observed);
	finding.suspicion.met = finding.suspicion.touched = attempt->met;
	in_library = bf_stack_attach(&incident->stack, &finding);
	/* A wait may be the device's fault, and anyone may have damaged what an abort noticed. */
	if (!strcmp(check, "hang") || incident->signal == SIGABRT)
		finding.site[0] = '\0';
	else if (in_library)
		finding.layer = BF_LAYER_LIBRARY;
	bf_findings_add(&attempt->findings, &finding);
}

static void collect_death(const struct bf_worker *worker, struct bf_attempt *attempt)
{
	const struct bf_incident *death = &worker->mailbox->death;
	const char *check = worker->state == HUNG ? "hang"
			    : death->report[0]	  ? "sanitizer"
						  : "crash";
	char cause[32];

	attempt->died = true;
	attempt->unkillable = !worker->reaped;
	add_incident(worker, death, check, cause_of_death(worker, cause, sizeof(cause)), attempt);
}

static void collect_kill(struct bf_attempt *attempt)
{
	attempt->died = attempt->killed = true;
	BF_SET_TEXT(attempt->outcome.skipped, BF_KILLED_ERROR);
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
	verdict->feature_count = BF_MIN(verdict->feature_count, BF_CHILD_MAX_FEATURES);
	attempt->features = bf_alloc(verdict->feature_count, sizeof(*attempt->features));
	verdict->features = memcpy(attempt->features, mailbox->features,
				   verdict->feature_count * sizeof(*attempt->features));
}

/* What a program showed before it died counts too. */
static void collect_observations(const struct bf_worker *worker, struct bf_attempt *attempt)
{
	const struct bf_observations *observations = &worker->mailbox->observations;
	struct bf_finding finding;

	attempt->met = observations->met;
	for (size_t i = 0; i < observations->count && i < BF_MAX_OBSERVATIONS; i++) {
		const struct bf_observation *observation = &observations->items[i];

		bf_finding_from_observation(&finding, &worker->device, observation);
		if (observation->violation.law == BF_LAW_EXPECTATION)
			bf_findings_add(&attempt->expectations, &finding);
		if (!observation->is_echo)
			bf_findings_add(&attempt->findings, &finding);
	}
}

static void add_context(const struct bf_worker *worker, struct bf_finding *finding,
			const char *output)
{
	const struct bf_statement *statement = bf_finding_statement(finding, worker->program);

	bf_finding_set_options(finding, &worker->target);
	bf_finding_log(finding, output);
	if (statement) {
		FILE *out = fmemopen(finding->statement, sizeof(finding->statement) - 1, "w");

		bf_statement_print(out, worker->program, statement);
		fclose(out);
	}
}

/* A reproducer needs the call that the worker died in. */
static void add_fatal_poll(char **trace, const struct bf_breadcrumb *breadcrumb)
{
	char *before = *trace;

	if (!breadcrumb->in_library || !breadcrumb->polled_cq)
		return;
	*trace =
		bf_format("%scall %s target=%u%s\n", before, bf_operations[breadcrumb->poll].name,
			  breadcrumb->polled_cq, breadcrumb->poll == BF_OP_POLL ? " count=16" : "");
	free(before);
}

void bf_worker_collect(struct bf_worker *worker, struct bf_attempt *attempt)
{
	const struct bf_mailbox *mailbox = worker->mailbox;
	char *output =
		bf_memory_file_take(worker->files.output, sizeof(attempt->findings.items->log));

	bf_attempt_free(attempt);
	collect_observations(worker, attempt);
	if (worker->state == ANSWERED)
		collect_answer(mailbox, attempt);
	else if (was_killed(worker))
		collect_kill(attempt);
	else
		collect_death(worker, attempt);
	if (mailbox->undefined.happened)
		add_incident(worker, &mailbox->undefined, "sanitizer", mailbox->undefined.report,
			     attempt);
	for (size_t i = 0; i < attempt->findings.count; i++)
		add_context(worker, &attempt->findings.items[i], output);
	free(output);
	attempt->program = worker->text;
	worker->text = NULL;
	if (worker->job.trace)
		attempt->trace = bf_memory_file_take(worker->files.trace, SIZE_MAX);
	/* A death can come in the middle of a line. */
	if (attempt->trace && strrchr(attempt->trace, '\n'))
		strrchr(attempt->trace, '\n')[1] = '\0';
	if (attempt->trace && attempt->died)
		add_fatal_poll(&attempt->trace, &worker->mailbox->breadcrumb);
	worker->state = IDLE;
	if (attempt->died)
		bf_worker_refresh(worker);
}

int bf_worker_run(struct bf_worker *worker, const struct bf_program *program,
		  const struct bf_job *job, struct bf_attempt *attempt, struct bf_error *error)
{
	if (bf_worker_start(worker, program, job, error))
		return -1;
	while (bf_workers_wait(&worker, 1) < 0)
		if (bf_stop_requested())
			return interrupted(worker, error);
	bf_worker_collect(worker, attempt);
	if (attempt->killed)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR,
			       worker->target.device);
	return 0;
}
