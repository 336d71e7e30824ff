#include "harness/worker/child.h"

#include <signal.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

#include "harness/trace/text.h"

#define MAX_TRACE_BYTES (64 << 20)

static struct bf_mailbox *own_mailbox;

struct child {
	struct bf_mailbox *mailbox;
	struct bf_executor *executor;
	FILE *trace;
	struct bf_trace_writer *writer;
	bool trace_is_full;
};

static void note_lost_peer(const struct bf_error *error)
{
	own_mailbox->error = *error;
	own_mailbox->has_lost_peer = true;
}

static void catch_deaths(struct bf_mailbox *mailbox)
{
	static struct bf_death_watch watch;

	own_mailbox = mailbox;
	watch = (struct bf_death_watch){ &mailbox->breadcrumb, &mailbox->death,
					 .undefined = &mailbox->undefined };
	bf_catch_deaths(&watch);
	bf_on_lost_peer(note_lost_peer);
	/* Terminals and schedulers signal the whole job. Stopping is the parent's business. */
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
}

/* A call may not return, so its record must be out of this process first. */
static void write_record(void *context, const struct bf_record *record)
{
	struct child *child = context;

	if (child->trace_is_full)
		return;
	bf_trace_write(child->writer, record);
	/* A poll is recorded only after it has returned, so any record may be the last. */
	fflush(child->trace);
	if (record->kind != BF_RECORD_CALL)
		return;
	child->trace_is_full = ftell(child->trace) > MAX_TRACE_BYTES;
	if (child->trace_is_full)
		fputs(BF_TRACE_CUT_MARK, child->trace);
}

static void start_trace(struct child *child)
{
	rewind(child->trace);
	child->trace_is_full = false;
	child->writer = bf_trace_writer_new(child->trace, bf_executor_device(child->executor));
}

static void restart_trace(void *context)
{
	struct child *child = context;

	bf_trace_writer_free(child->writer);
	fflush(child->trace);
	if (ftruncate(fileno(child->trace), 0))
		_exit(BF_EXIT_ENVIRONMENT);
	start_trace(child);
}

static int execute(struct child *child)
{
	struct bf_mailbox *mailbox = child->mailbox;
	struct bf_execution execution = mailbox->job.execution;
	struct bf_trace_sink sink = { write_record, child };
	struct bf_program program = { 0 };

	if (bf_program_parse(&program, mailbox->text, strlen(mailbox->text), "program.bf",
			     &mailbox->error))
		return -1;
	execution.breadcrumb = &mailbox->breadcrumb;
	execution.avoid = mailbox->avoid;
	execution.observations = &mailbox->observations;
	execution.sink = mailbox->job.trace ? &sink : NULL;
	execution.restart_sink = restart_trace;
	if (execution.sink)
		start_trace(child);
	bf_execute(child->executor, &program, &execution, &mailbox->outcome);
	if (execution.sink) {
		bf_trace_writer_free(child->writer);
		fflush(child->trace);
	}
	bf_program_free(&program);
	return 0;
}

/* Buffers that stdio would allocate in the middle of a program would look like leaks. */
static void redirect_streams(struct child *child, const struct bf_child_files *files)
{
	static char trace_buffer[1 << 16];

	__fpurge(stdout);
	dup2(files->output, STDOUT_FILENO);
	dup2(files->output, STDERR_FILENO);
	setvbuf(stdout, NULL, _IONBF, 0);
	child->trace = fdopen(files->trace, "w");
	if (!child->trace)
		_exit(BF_EXIT_ENVIRONMENT);
	setvbuf(child->trace, trace_buffer, _IOFBF, sizeof(trace_buffer));
}

void bf_child_main(const struct bf_target *target, struct bf_mailbox *mailbox,
		   const struct bf_child_files *files)
{
	struct child child = { .mailbox = mailbox };
	char token = 0;

	redirect_streams(&child, files);
	catch_deaths(mailbox);
	child.executor = bf_executor_open(target, &mailbox->error);
	mailbox->failed = !child.executor;
	if (child.executor) {
		mailbox->device = *bf_executor_device(child.executor);
		BF_SET_TEXT(mailbox->summary, bf_executor_summary(child.executor));
	}
	while (write(files->socket, &token, 1) == 1 && read(files->socket, &token, 1) == 1 &&
	       child.executor) {
		if (mailbox->task == BF_CHILD_EXECUTE)
			mailbox->failed = execute(&child);
		else
			mailbox->failed = bf_executor_check_health(child.executor, &mailbox->error);
	}
	_exit(BF_EXIT_OK);
}
