#include "harness/worker/deaths.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "src/util/terminal.h"

#define SIGNAL_STACK_BYTES (256 << 10)

/* Present only in a process that has the sanitizer. */
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));
const char *__asan_get_report_description(void) __attribute__((weak));
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
				     unsigned *line, unsigned *column, char **address)
	__attribute__((weak));

/* A library may ask for any size, as long as it copes with a refusal. */
const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1";
}

static const int fatal_signals[] = { SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
				     SIGABRT, SIGTRAP, SIGSYS, BF_STACK_SIGNAL };

/* For the handlers, which take no context. */
static const struct bf_death_watch *own_watch;
static bool aborts_on_undefined;
static void (*note_lost_peer)(const struct bf_error *error);

static void note(struct bf_incident *incident, const char *report, const void *above)
{
	if (incident->happened)
		return;
	BF_SET_TEXT(incident->report, report);
	incident->breadcrumb = *own_watch->breadcrumb;
	incident->happened = true;
	bf_stack_capture(&incident->stack, above);
}

static void on_fatal_signal(int signal_number)
{
	if (!own_watch->death->happened)
		own_watch->death->signal = signal_number;
	/* A handler returns to the kernel's trampoline, and below that lies the faulting frame. */
	note(own_watch->death, "", __builtin_return_address(0));
	if (own_watch->last_words)
		own_watch->last_words();
	_exit(BF_EXIT_FINDINGS);
}

/* Its report may take so long that the watchdog ends it, and that is still no hang. */
void __asan_on_error(void)
{
	const char *kind = __asan_get_report_description ? __asan_get_report_description() : NULL;

	if (own_watch)
		note(own_watch->death, kind && *kind ? kind : "sanitizer-error", NULL);
}

static void on_sanitizer_death(void)
{
	__asan_on_error();
	if (own_watch->last_words)
		own_watch->last_words();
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

	if (!own_watch && aborts_on_undefined)
		abort();
	if (!own_watch || !__ubsan_get_current_report_data)
		return;
	__ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
	note(own_watch->undefined, kind, NULL);
}

void bf_catch_deaths(const struct bf_death_watch *watch)
{
	static char signal_stack[SIGNAL_STACK_BYTES];
	struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK };

	own_watch = watch;
	sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) }, NULL);
	for (size_t i = 0; i < BF_COUNT(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, NULL);
	if (__sanitizer_set_death_callback)
		__sanitizer_set_death_callback(on_sanitizer_death);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

/* This host's files of those paths may be others, so the frames keep only their names. */
static void copy_far_stack(struct bf_stack *stack, const struct bf_stack *far)
{
	stack->count = BF_MIN(far->count, BF_STACK_FRAMES);
	for (unsigned i = 0; i < stack->count; i++) {
		char path[sizeof(far->frames[i].module)] = "";

		memcpy(path, far->frames[i].module, sizeof(path) - 1);
		stack->frames[i] =
			(struct bf_frame){ .offset = far->frames[i].offset,
					   .is_ours = *(const uint8_t *)&far->frames[i].is_ours };
		BF_SET_TEXT(stack->frames[i].module, *path ? basename(path) : BF_FAR_PROGRAM);
	}
}

static int fatal_signal(int wanted)
{
	for (size_t i = 0; i < BF_COUNT(fatal_signals); i++)
		if (fatal_signals[i] == wanted)
			return wanted;
	return 0;
}

void bf_take_far_incident(const struct bf_incident *far, bool is_death)
{
	struct bf_incident *incident;

	if (!own_watch && (is_death || aborts_on_undefined)) {
		raise(fatal_signal(far->signal));
		abort();
	}
	if (!own_watch)
		return;
	incident = is_death ? own_watch->death : own_watch->undefined;
	if (!incident->happened) {
		*incident = (struct bf_incident){ true, .signal = fatal_signal(far->signal),
						  .breadcrumb = *own_watch->breadcrumb };
		memcpy(incident->report, far->report, sizeof(far->report) - 1);
		incident->breadcrumb.is_far = true;
		copy_far_stack(&incident->stack, &far->stack);
	}
	if (is_death)
		_exit(BF_EXIT_FINDINGS);
}

void bf_on_lost_peer(void (*note_error)(const struct bf_error *error))
{
	note_lost_peer = note_error;
}

void bf_end_for_lost_peer(const struct bf_error *error)
{
	if (note_lost_peer)
		note_lost_peer(error);
	else
		bf_say(stderr, BF_PLAIN, "badflow: %s", error->message);
	_exit(BF_EXIT_ENVIRONMENT);
}
