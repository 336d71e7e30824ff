#include "fuzz/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/host/host.h"
#include "run/journal.h"

#define SLOW_SHARE 25 /* programs over the usual limits get one part of the time in this many */
#define LEAST_SLOW_TIME 500000000 /* nanoseconds for one of them, however little is saved up */
#define MOST_UNTIDY_PROGRAMS 1000
#define SIGNAL_STACK_BYTES (64 << 10)

struct bf_harness {
	struct bf_board *board;
	struct bf_seat *seat;
	struct bf_baseline *baseline; /* only when there is no campaign */
	struct bf_executor *executor;
	struct bf_feedback *feedback;
	struct bf_journal *journal;
	struct bf_host *host;
	struct bf_program program;
	bool was_cut;
	unsigned untidy_programs;
};

/* For the signal handler. */
static _Thread_local struct bf_seat *own_seat;

static void note_signal(int number)
{
	if (own_seat)
		own_seat->signal = number;
	raise(number);
}

/* A campaign takes the stack from a second run, so a death needs only to be quick. */
static void catch_deaths(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP };
	static char stack[SIGNAL_STACK_BYTES];
	struct sigaction action = { .sa_handler = note_signal,
				    .sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER };

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t i = 0; i < BF_COUNT(fatal); i++)
		sigaction(fatal[i], &action, NULL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

static bool watch_host(struct bf_harness *harness, const struct bf_target *target)
{
	struct bf_board *board = harness->board;
	unsigned slot = board->first_journal + (harness->seat - board->seats);

	if (board->device.features & BF_BIT(BF_HAS_VIRTUAL))
		return true;
	harness->host = bf_host_open(target->device, target->peer_device, target->port);
	if (board->run[0])
		harness->journal = bf_journal_open(board->run, slot, target, &board->device,
						   &harness->seat->error);
	return (harness->journal || !board->run[0]) &&
	       !bf_host_drop_capabilities(&harness->seat->error);
}

struct bf_harness *bf_harness_join(struct bf_board *board, struct bf_seat *seat)
{
	struct bf_harness *harness = bf_alloc(1, sizeof(*harness));
	struct bf_target target = bf_board_target(board);

	bf_board_bury(board, seat);
	seat->process = getpid();
	seat->generation++;
	harness->board = board;
	harness->seat = seat;
	if (watch_host(harness, &target))
		harness->executor = bf_executor_open(&target, &seat->error);
	if (!harness->executor) {
		free(harness);
		return NULL;
	}
	harness->feedback = bf_feedback_new(&board->device, board->features);
	catch_deaths();
	return harness;
}

struct bf_harness *bf_harness_share(struct bf_harness *original, struct bf_seat *seat)
{
	struct bf_harness *harness = bf_alloc(1, sizeof(*harness));
	struct bf_board *board = original->board;
	struct bf_target target = bf_board_target(board);

	*harness = (struct bf_harness){ .board = board, .seat = seat };
	seat->process = getpid();
	harness->journal = bf_journal_open(board->run, board->first_journal + (seat - board->seats),
					   &target, &board->device, &seat->error);
	harness->executor =
		harness->journal ? bf_executor_share(original->executor, &seat->error) : NULL;
	if (harness->executor)
		return harness;
	free(harness);
	return NULL;
}

static void step_around_known_crashes(struct bf_harness *harness)
{
	static const double for_ever = 1e9;

	for (size_t i = 0; i < harness->baseline->count; i++) {
		const struct bf_known *known = &harness->baseline->entries[i];
		const struct bf_strings *operations = &known->key[BF_KEY_OPERATION];
		const struct bf_strings *faults = &known->key[BF_KEY_FAULT];
		const struct bf_strings *checks = &known->key[BF_KEY_CHECK];
		struct bf_avoidance avoidance;
		struct bf_key key = { 0 };

		if (!checks->count || !bf_known_applies(known, &harness->board->device, NULL))
			continue;
		BF_SET_TEXT(key.check, checks->items[0]);
		for (size_t j = 0; j < operations->count * faults->count; j++) {
			BF_SET_TEXT(key.operation, operations->items[j / faults->count]);
			BF_SET_TEXT(key.fault, faults->items[j % faults->count]);
			if (bf_key_avoidance(&key, &avoidance))
				bf_board_add_detour(harness->board, avoidance, for_ever);
		}
	}
}

static int stand_alone(struct bf_harness *harness, struct bf_error *error)
{
	struct bf_target target = { .device = getenv("BADFLOW_DEVICE") ?: "virt_mlx5",
				    .gid_index = -1 };

	harness->baseline = bf_alloc(1, sizeof(*harness->baseline));
	if (bf_baseline_load(harness->baseline, getenv("BADFLOW_BASELINE"), error))
		return -1;
	harness->executor = bf_executor_open(&target, error);
	if (harness->executor)
		harness->board =
			bf_board_new(&target, bf_executor_device(harness->executor), 1, error);
	if (!harness->board)
		return -1;
	harness->seat = harness->board->seats;
	harness->feedback = bf_feedback_new(&harness->board->device, NULL);
	step_around_known_crashes(harness);
	return 0;
}

struct bf_harness *bf_harness_start(void)
{
	static struct bf_harness alone;
	const char *variable = getenv(BF_BOARD_VARIABLE);
	struct bf_harness *harness = NULL;
	struct bf_board *board;
	struct bf_error error;
	struct bf_seat *seat;

	if (!variable) {
		harness = stand_alone(&alone, &error) ? NULL : &alone;
	} else if ((board = bf_board_join(variable, &seat, &error))) {
		harness = bf_harness_join(board, seat);
		error = seat->error;
	}
	if (harness)
		return harness;
	fprintf(stderr, "badflow: %s\n", error.message);
	_exit(error.status);
}

uint64_t bf_harness_features(const struct bf_harness *harness)
{
	return harness->board->device.features;
}

static void report(struct bf_harness *harness, struct bf_finding *finding)
{
	if (!harness->baseline) {
		bf_board_report(harness->board, harness->seat, finding);
	} else if (!bf_baseline_mark(harness->baseline, &harness->board->device, NULL, finding)) {
		bf_finding_print(stderr, finding, NULL);
		abort();
	}
}

static void read_kernel_log(struct bf_harness *harness)
{
	struct bf_host_news news = { 0 };
	struct bf_finding finding;

	bf_host_check_log(harness->host, &news);
	for (size_t i = 0; i < news.report_count; i++) {
		bf_finding_from_report(&finding, &harness->board->device, &news.reports[i]);
		report(harness, &finding);
		if (news.reports[i].fatal)
			harness->board->fatal = true;
	}
	bf_host_news_clear(&news);
}

static void write_journal(struct bf_harness *harness)
{
	struct bf_seat *seat = harness->seat;
	struct bf_suspect suspect = { .text = seat->input.text };

	/* The campaign decides whether the device is dead, and ends this process if it is. */
	while (harness->board->fatal)
		sleep(1);
	if (harness->journal && bf_journal_write(harness->journal, &suspect, 1, &seat->error))
		_exit(seat->error.status);
}

/* With a deadline, that stands in for the usual limits. */
static void execute(struct bf_harness *harness, uint64_t deadline, uint8_t *map,
		    struct bf_outcome *outcome)
{
	bool unbounded = deadline;
	struct bf_execution execution = bf_fuzz_execution(unbounded);
	struct bf_seat *seat = harness->seat;
	struct bf_finding finding;

	write_journal(harness);
	execution.deadline = deadline;
	execution.breadcrumb = &seat->breadcrumb;
	seat->avoided.count = bf_board_avoidances(harness->board, bf_now(), seat->avoided.items);
	execution.avoid = seat->avoided.items;
	execution.avoid_count = seat->avoided.count;
	own_seat = seat;
	seat->unbounded = unbounded;
	seat->breadcrumb.progress++;
	seat->running = true;
	if (map)
		bf_feedback_execute(harness->feedback, harness->executor, &harness->program,
				    execution, outcome, map);
	else
		bf_execute(harness->executor, &harness->program, &execution, outcome);
	seat->running = false;
	/* What follows a first violation is often its echo. A second defect will come on its own.
	 */
	if (outcome->verdict.violation_count) {
		bf_finding_from_violation(&finding, &harness->board->device,
					  outcome->verdict.violations);
		report(harness, &finding);
	}
	if (harness->host)
		read_kernel_log(harness);
	if (outcome->fatal)
		harness->board->fatal = true;
	/* What a library holds for objects that were not destroyed goes only with the process. */
	if (outcome->left_objects && !(++harness->untidy_programs % MOST_UNTIDY_PROGRAMS) &&
	    !harness->baseline && !harness->board->has_threads)
		seat->is_spoilt = true;
}

static void count(struct bf_tally *tally, const struct bf_outcome *outcome)
{
	tally->executions++;
	tally->completing += outcome->verdict.completions > 0;
	tally->requests += outcome->verdict.requests;
	tally->exact_requests += outcome->verdict.exact_requests;
	tally->commands += outcome->commands;
}

bool bf_harness_run(struct bf_harness *harness, struct bf_text input, uint8_t *map)
{
	struct bf_seat *seat = harness->seat;
	struct bf_outcome outcome;
	struct bf_error error;

	if (atomic_exchange(&seat->is_spoilt, false))
		_exit(0);
	harness->was_cut = false;
	bf_program_free(&harness->program);
	harness->program = (struct bf_program){ 0 };
	if (map)
		map[0] = 1; /* an engine gives up on an input with no coverage at all */
	if (!input.length || input.length >= BF_MAX_INPUT_BYTES ||
	    bf_board_is_poison(harness->board, input) ||
	    bf_program_parse(&harness->program, input.bytes, input.length, "input", &error))
		return false;
	seat->input.length = input.length;
	memcpy(seat->input.text, input.bytes, input.length);
	seat->input.text[input.length] = '\0';
	execute(harness, 0, map, &outcome);
	count(&seat->tally, &outcome);
	harness->was_cut = (outcome.cut || outcome.slow) && !outcome.verdict.violation_count;
	return !outcome.verdict.violation_count;
}

void bf_harness_catch_up(struct bf_harness *harness)
{
	struct bf_outcome outcome;
	uint64_t start, share;

	if (!harness->was_cut || harness->baseline)
		return;
	harness->was_cut = false;
	start = bf_now();
	share = (start - harness->board->started) / SLOW_SHARE;
	if (harness->seat->slow_time > share)
		return;
	execute(harness, start + share - harness->seat->slow_time + LEAST_SLOW_TIME, NULL,
		&outcome);
	harness->seat->slow_time += bf_now() - start;
}
