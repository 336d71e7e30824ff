#include "harness/worker/child.h"

#include <signal.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/trace/text.h"

#define MAX_TRACE_BYTES (64 << 20)
#define SIGNAL_STACK_BYTES (256 << 10)

/* Present only in a process that has the sanitizer. */
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));
const char *__asan_get_report_description(void) __attribute__((weak));

/* A library may ask for any size, as long as it copes with a refusal. */
const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1";
}
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
				     unsigned *line, unsigned *column, char **address)
	__attribute__((weak));

/* For the handlers, which take no context. NULL in a process that is no worker. */
static struct bf_mailbox *own_mailbox;
static bool aborts_on_undefined;

struct child {
	struct bf_mailbox *mailbox;
	struct bf_executor *executor;
	FILE *trace;
	struct bf_trace_writer *writer;
	bool trace_is_full;
};

static void note(struct bf_incident *incident, const char *report, const void *above)
{
	if (incident->happened)
		return;
	BF_SET_TEXT(incident->report, report);
	incident->breadcrumb = own_mailbox->breadcrumb;
	incident->happened = true;
	bf_stack_capture(&incident->stack, above);
}

static void on_fatal_signal(int signal_number)
{
	if (!own_mailbox->death.happened)
		own_mailbox->death.signal = signal_number;
	/* A handler returns to the kernel's trampoline, and below that lies the faulting frame. */
	note(&own_mailbox->death, "", __builtin_return_address(0));
	_exit(BF_EXIT_FINDINGS);
}

static void on_sanitizer_death(void)
{
	const char *kind = __asan_get_report_description ? __asan_get_report_description() : NULL;

	note(&own_mailbox->death, kind && *kind ? kind : "sanitizer-error", NULL);
}

/* Its report may take so long that the watchdog ends it, and that is still no hang. */
void __asan_on_error(void)
{
	if (own_mailbox)
		on_sanitizer_death();
}

void bf_abort_on_undefined(void)
{
	aborts_on_undefined = true;
}

void __ubsan_on_report(void)
{
	const char *kind, *message, *file;
	unsigned line, column;
	char *address;

	if (!own_mailbox && aborts_on_undefined)
		abort();
	if (!own_mailbox || !__ubsan_get_current_report_data)
		return;
	__ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
	note(&own_mailbox->undefined, kind, NULL);
}

/* Ours replace a sanitizer's handlers, so that a crash has the same key in every build. */
static void catch_deaths(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
				     SIGABRT, SIGTRAP, SIGSYS, BF_CHILD_STACK_SIGNAL };
	static char signal_stack[SIGNAL_STACK_BYTES];
	struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK };

	sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) }, NULL);
	for (size_t i = 0; i < BF_COUNT(fatal); i++)
		sigaction(fatal[i], &action, NULL);
	if (__sanitizer_set_death_callback)
		__sanitizer_set_death_callback(on_sanitizer_death);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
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

	own_mailbox = mailbox;
	redirect_streams(&child, files);
	catch_deaths();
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
