#include "fuzz/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/baseline/reproducer.h"
#include "harness/host/host.h"
#include "harness/results/journal.h"

#define SLOW_SHARE 25 /* programs over the usual limits get one part of the time in this many */
#define LEAST_SLOW_TIME 500000000 /* nanoseconds for one of them, however little is saved up */
#define MOST_UNTIDY_PROGRAMS 1000
#define SIGNAL_STACK_BYTES (64 << 10)

struct bf_harness {
	struct bf_board *board;
	struct bf_seat *seat;
	struct bf_executor *executor;
	struct bf_feedback *feedback;
	struct bf_journal *journal;
	struct bf_host *host;
	struct bf_program program;
	bool was_cut;
	unsigned untidy_programs;
};

/* Only when there is no campaign. */
static struct bf_known_defects *own_defects;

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

/* An entry that has no trigger knows its crash by the circumstances. */
static void step_around_crashes(struct bf_board *board, const struct bf_known *known)
{
	const struct bf_strings *operations = &known->key[BF_KEY_OPERATION];
	const struct bf_strings *faults = &known->key[BF_KEY_FAULT];
	struct bf_avoidance avoidance;
	struct bf_key key = { 0 };

	BF_SET_TEXT(key.check, known->key[BF_KEY_CHECK].items[0]);
	for (size_t i = 0; i < operations->count * faults->count; i++) {
		BF_SET_TEXT(key.operation, operations->items[i / faults->count]);
		BF_SET_TEXT(key.fault, faults->items[i % faults->count]);
		if (bf_key_avoidance(&key, &avoidance))
			bf_board_add_detour(board, avoidance, BF_FOR_EVER);
	}
}

static struct bf_target own_target(void)
{
	return (struct bf_target){ .device = getenv("BADFLOW_DEVICE") ?: "virt_mlx5",
				   .gid_index = -1 };
}

static __attribute__((noreturn)) void die(const struct bf_error *error)
{
	fprintf(stderr, "badflow: %s\n", error->message);
	_exit(error->status);
}

void bf_harness_prepare(void)
{
	static struct bf_baseline baseline;
	struct bf_target target = own_target();
	struct bf_worker *worker;
	struct bf_error error;

	if (own_defects || getenv(BF_BOARD_VARIABLE))
		return;
	if (bf_baseline_load(&baseline, getenv("BADFLOW_BASELINE"), &error))
		die(&error);
	worker = bf_worker_new(&target, &error);
	own_defects = worker ? bf_known_defects_tried(&baseline, worker, &error) : NULL;
	bf_worker_free(worker);
	if (!own_defects)
		die(&error);
}

static int stand_alone(struct bf_harness *harness, struct bf_error *error)
{
	struct bf_target target = own_target();

	bf_harness_prepare();
	harness->executor = bf_executor_open(&target, error);
	if (harness->executor)
		harness->board =
			bf_board_new(&target, bf_executor_device(harness->executor), 1, error);
	if (!harness->board)
		return -1;
	harness->board->keeps_known = true;
	harness->seat = harness->board->seats;
	harness->feedback = bf_feedback_new(&harness->board->device, NULL);
	bf_board_avoid_known(harness->board, own_defects);
	for (size_t i = 0; i < own_defects->count; i++)
		if (bf_known_counts(&own_defects->items[i]) && !own_defects->items[i].trigger)
			step_around_crashes(harness->board, own_defects->items[i].entry);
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
	if (!harness)
		die(&error);
	return harness;
}

uint64_t bf_harness_features(const struct bf_harness *harness)
{
	return harness->board->device.features;
}

/* Returns whether it is known. */
static bool report(struct bf_harness *harness, struct bf_finding *finding)
{
	if (!own_defects)
		return bf_board_report(harness->board, harness->seat, finding);
	/* The run with every repair will tell. */
	if ((finding->suspicion.met & harness->board->known & ~harness->seat->repairs) ||
	    bf_known_mark_by_symptom(own_defects, finding))
		return true;
	bf_finding_print(stderr, finding, NULL);
	abort();
}

/* What follows a new violation is often its echo. A second defect will come on its own. */
static bool report_observations(struct bf_harness *harness, const struct bf_observations *seen)
{
	struct bf_finding finding;

	for (size_t i = 0; i < seen->count; i++) {
		bf_finding_from_observation(&finding, &harness->board->device, &seen->items[i]);
		if (!report(harness, &finding))
			return false;
	}
	return !seen->count || harness->board->keeps_known;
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

/* With a deadline, that stands in for the usual limits. Returns whether the program is sound. */
static bool execute(struct bf_harness *harness, bf_trigger_set repairs, uint64_t deadline,
		    uint8_t *map, struct bf_outcome *outcome)
{
	bool unbounded = deadline;
	struct bf_execution execution = bf_fuzz_execution(unbounded);
	struct bf_seat *seat = harness->seat;
	bool is_sound;

	write_journal(harness);
	execution.deadline = deadline;
	execution.breadcrumb = &seat->breadcrumb;
	execution.triggers = &harness->board->triggers;
	execution.repairs = seat->repairs = repairs;
	bf_board_avoidances(harness->board, &seat->avoided);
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
	is_sound = report_observations(harness, outcome->observations);
	if (is_sound && outcome->repaired && !own_defects)
		bf_board_offer(harness->board, seat, outcome->repaired);
	if (harness->host)
		read_kernel_log(harness);
	if (outcome->fatal)
		harness->board->fatal = true;
	/* What a library holds for objects that were not destroyed goes only with the process. */
	if (outcome->left_objects && !(++harness->untidy_programs % MOST_UNTIDY_PROGRAMS) &&
	    !own_defects && !harness->board->has_threads)
		seat->is_spoilt = true;
	return is_sound;
}

/*
 * A defect that harms no process is not stepped around, so that its neighbourhood is fuzzed. Where
 * it may have shown, the program runs again with every repair, and that run is judged afresh.
 */
static bool examine(struct bf_harness *harness, uint64_t deadline, uint8_t *map,
		    struct bf_outcome *outcome)
{
	const struct bf_board *board = harness->board;
	bool is_sound = execute(harness, board->has_threads ? board->known : board->damaging,
				deadline, map, outcome);
	const struct bf_observations *seen = outcome->observations;

	if (!seen->count || !(seen->met & board->known & ~harness->seat->repairs))
		return is_sound;
	if (map)
		memset(map + 1, 0, BF_MAP_SIZE - 1);
	return execute(harness, board->known, deadline, map, outcome);
}

static void count(struct bf_tally *tally, const struct bf_outcome *outcome)
{
	tally->executions++;
	tally->completing += outcome->verdict.completions > 0;
	tally->requests += outcome->verdict.requests;
	tally->exact_requests += outcome->verdict.exact_requests;
	tally->commands += outcome->commands;
	tally->gave_up += outcome->verdict.gave_up || outcome->abandoned;
}

bool bf_harness_run(struct bf_harness *harness, struct bf_text input, uint8_t *map)
{
	struct bf_seat *seat = harness->seat;
	struct bf_outcome outcome;
	struct bf_error error;
	bool is_sound;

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
	is_sound = examine(harness, 0, map, &outcome);
	count(&seat->tally, &outcome);
	harness->was_cut = (outcome.cut || outcome.slow) && is_sound;
	/* The offspring of a program that shows a defect would mostly show it again. */
	if (map && !is_sound)
		memset(map + 1, 0, BF_MAP_SIZE - 1);
	return is_sound;
}

void bf_harness_catch_up(struct bf_harness *harness)
{
	struct bf_outcome outcome;
	uint64_t start, share;

	if (!harness->was_cut || own_defects)
		return;
	harness->was_cut = false;
	start = bf_now();
	share = (start - harness->board->started) / SLOW_SHARE;
	if (harness->seat->slow_time > share)
		return;
	examine(harness, start + share - harness->seat->slow_time + LEAST_SLOW_TIME, NULL,
		&outcome);
	harness->seat->slow_time += bf_now() - start;
}
