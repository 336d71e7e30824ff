#include "fuzz/engine/fuzz_target.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fuzz/engine/monitor.h"
#include "harness/baseline/reproducer.h"
#include "harness/host/host.h"
#include "harness/worker/deaths.h"

#define SLOW_SHARE 25 /* programs over the usual limits get one part of the time in this many */
#define LEAST_SLOW_TIME 500000000    /* nanoseconds for one of them, however little is saved up */
#define MOST_SLOW_TIME 4000000000ULL /* which a campaign that has run for long gives it */
#define MOST_PROGRAMS_LEAVING_OBJECTS 1000
#define SIGNAL_STACK_BYTES (64 << 10)

struct bf_fuzz_target {
	struct bf_shared_state *shared;
	struct bf_worker_slot *slot;
	struct bf_executor *executor;
	struct bf_feedback *feedback;
	struct bf_journal *journal;
	struct bf_host *host;
	struct bf_program program;
	bool was_cut;
	unsigned programs_leaving_objects;
};

/* Only when there is no campaign. */
static struct bf_known_defects *own_defects;

/* For the signal handler. */
static _Thread_local struct bf_worker_slot *own_slot;

static void note_signal(int number)
{
	if (own_slot)
		own_slot->signal = number;
	raise(number);
}

static void note_lost_peer(const struct bf_error *error)
{
	own_slot->running = false;
	own_slot->error = *error;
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
	bf_abort_on_undefined();
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

static bool watch_host(struct bf_fuzz_target *fuzz_target, const struct bf_target *target)
{
	struct bf_shared_state *shared = fuzz_target->shared;
	struct bf_worker_slot *slot = fuzz_target->slot;
	struct bf_host_target hosts = bf_target_hosts(target);

	if (shared->device.features & BF_BIT(BF_HAS_VIRTUAL))
		return true;
	fuzz_target->host = bf_host_open(&hosts);
	if (shared->run[0])
		fuzz_target->journal =
			bf_shared_journal(shared, slot - shared->slots, &slot->error);
	return fuzz_target->journal || !shared->run[0];
}

struct bf_fuzz_target *bf_fuzz_target_join(struct bf_shared_state *shared,
					   struct bf_worker_slot *slot)
{
	struct bf_fuzz_target *fuzz_target = bf_alloc(1, sizeof(*fuzz_target));
	struct bf_target target = bf_shared_target(shared);

	bf_monitor_record_death(shared, slot);
	slot->process = getpid();
	slot->generation++;
	own_slot = slot;
	bf_on_lost_peer(note_lost_peer);
	*fuzz_target = (struct bf_fuzz_target){ .shared = shared, .slot = slot };
	if (watch_host(fuzz_target, &target))
		fuzz_target->executor = bf_executor_open(&target, &slot->error);
	if (!fuzz_target->executor) {
		free(fuzz_target);
		return NULL;
	}
	fuzz_target->feedback = bf_feedback_new(&shared->device, shared->features);
	catch_deaths();
	return fuzz_target;
}

struct bf_fuzz_target *bf_fuzz_target_share(struct bf_fuzz_target *original,
					    struct bf_worker_slot *slot)
{
	struct bf_fuzz_target *fuzz_target = bf_alloc(1, sizeof(*fuzz_target));
	struct bf_shared_state *shared = original->shared;

	*fuzz_target = (struct bf_fuzz_target){ .shared = shared, .slot = slot };
	slot->process = getpid();
	fuzz_target->journal = bf_shared_journal(shared, slot - shared->slots, &slot->error);
	if (fuzz_target->journal)
		fuzz_target->executor = bf_executor_share(original->executor, &slot->error);
	if (fuzz_target->executor)
		return fuzz_target;
	free(fuzz_target);
	return NULL;
}

/* An entry that has no trigger knows its crash by the circumstances. */
static void step_around_crashes(struct bf_shared_state *shared, const struct bf_known *known)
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
			bf_shared_add_backoff(shared, avoidance, BF_FOR_EVER);
	}
}

static struct bf_target own_target(void)
{
	return (struct bf_target){ .device = getenv("BADFLOW_DEVICE") ?: "virt_mlx5",
				   .gid_index = -1,
				   .pkey_index = -1 };
}

static __attribute__((noreturn)) void die(const struct bf_error *error)
{
	fprintf(stderr, "badflow: %s\n", error->message);
	_exit(error->status);
}

void bf_fuzz_target_prepare(void)
{
	static struct bf_baseline baseline;
	struct bf_target target = own_target();
	struct bf_worker *worker;
	struct bf_error error;

	if (own_defects || getenv(BF_SHARED_STATE_VARIABLE))
		return;
	if (bf_baseline_load(&baseline, getenv("BADFLOW_BASELINE"), &error))
		die(&error);
	worker = bf_worker_new(&target, &error);
	own_defects = worker ? bf_known_defects_tried(&baseline, worker, &error) : NULL;
	bf_worker_free(worker);
	if (!own_defects)
		die(&error);
}

static int stand_alone(struct bf_fuzz_target *fuzz_target, struct bf_error *error)
{
	struct bf_target target = own_target();
	struct bf_executor *executor;
	struct bf_shared_state *shared;

	bf_fuzz_target_prepare();
	executor = bf_executor_open(&target, error);
	shared = executor ? bf_shared_new(&target, bf_executor_device(executor), 1, error) : NULL;
	if (!shared)
		return -1;
	*fuzz_target =
		(struct bf_fuzz_target){ shared, shared->slots, executor,
					 .feedback = bf_feedback_new(&shared->device, NULL) };
	shared->keeps_known = true;
	bf_shared_avoid_known(shared, own_defects);
	for (size_t i = 0; i < own_defects->count; i++)
		if (bf_known_counts(&own_defects->items[i]) && !own_defects->items[i].trigger)
			step_around_crashes(shared, own_defects->items[i].entry);
	return 0;
}

struct bf_fuzz_target *bf_fuzz_target_start(void)
{
	static struct bf_fuzz_target alone;
	const char *variable = getenv(BF_SHARED_STATE_VARIABLE);
	struct bf_fuzz_target *fuzz_target = NULL;
	struct bf_shared_state *shared;
	struct bf_error error;
	struct bf_worker_slot *slot;

	if (!variable) {
		fuzz_target = stand_alone(&alone, &error) ? NULL : &alone;
	} else if ((shared = bf_shared_join(variable, &slot, &error))) {
		fuzz_target = bf_fuzz_target_join(shared, slot);
		error = slot->error;
	}
	if (!fuzz_target)
		die(&error);
	return fuzz_target;
}

struct bf_mutator_device bf_fuzz_target_device(const struct bf_fuzz_target *fuzz_target)
{
	return (struct bf_mutator_device){ fuzz_target->shared->device.features,
					   &fuzz_target->shared->experience };
}

/* Returns whether it is known. */
static bool report(struct bf_fuzz_target *fuzz_target, struct bf_finding *finding)
{
	if (!own_defects)
		return bf_shared_report(fuzz_target->shared, fuzz_target->slot, finding);
	/* The run with every repair will tell. */
	if ((finding->candidates.met & fuzz_target->shared->known & ~fuzz_target->slot->repairs) ||
	    bf_known_mark_by_symptom(own_defects, finding))
		return true;
	bf_finding_print(stderr, finding, NULL);
	abort();
}

/* What follows a new violation is often its consequence. A second defect will come on its own. */
static bool report_observations(struct bf_fuzz_target *fuzz_target,
				const struct bf_observations *seen)
{
	struct bf_finding finding;

	for (size_t i = 0; i < seen->count; i++) {
		bf_finding_from_observation(&finding, &fuzz_target->shared->device,
					    &seen->items[i]);
		if (!report(fuzz_target, &finding))
			return false;
	}
	return !seen->count || fuzz_target->shared->keeps_known;
}

static void read_kernel_log(struct bf_fuzz_target *fuzz_target)
{
	struct bf_host_events events = { 0 };
	struct bf_finding finding;
	struct bf_error error;

	bf_host_check_log(fuzz_target->host, &events);
	for (size_t i = 0; i < events.report_count; i++) {
		bf_finding_from_report(&finding, &fuzz_target->shared->device, &events.reports[i]);
		report(fuzz_target, &finding);
		if (events.reports[i].fatal)
			fuzz_target->shared->fatal = true;
	}
	bf_host_events_clear(&events);
	if (bf_host_check_link(fuzz_target->host, &error))
		bf_end_for_lost_peer(&error);
}

static void write_journal(struct bf_fuzz_target *fuzz_target)
{
	struct bf_worker_slot *slot = fuzz_target->slot;
	struct bf_journal_program entry = { .text = slot->input.text };

	/* The campaign decides whether the device is dead, and ends this process if it is. */
	while (fuzz_target->shared->fatal)
		sleep(1);
	if (fuzz_target->journal && bf_journal_write(fuzz_target->journal, &entry, 1, &slot->error))
		_exit(slot->error.status);
}

/* With a deadline, that stands in for the usual limits. Returns whether the program is clean. */
static bool execute(struct bf_fuzz_target *fuzz_target, bf_trigger_set repairs, uint64_t deadline,
		    uint8_t *map, struct bf_outcome *outcome)
{
	struct bf_shared_state *shared = fuzz_target->shared;
	bool unbounded = deadline;
	struct bf_execution execution = bf_fuzz_execution(unbounded);
	struct bf_worker_slot *slot = fuzz_target->slot;
	bool is_clean;

	write_journal(fuzz_target);
	execution.deadline = deadline;
	execution.breadcrumb = &slot->breadcrumb;
	execution.triggers = &shared->triggers;
	execution.repairs = slot->repairs = repairs;
	bf_shared_avoidances(shared, &slot->avoided);
	execution.avoid = slot->avoided.items;
	execution.avoid_count = slot->avoided.count;
	own_slot = slot;
	slot->unbounded = unbounded;
	slot->breadcrumb.progress++;
	slot->running = true;
	if (map)
		bf_feedback_execute(fuzz_target->feedback, fuzz_target->executor,
				    &fuzz_target->program, execution, outcome, map);
	else
		bf_execute(fuzz_target->executor, &fuzz_target->program, &execution, outcome);
	slot->running = false;
	is_clean = report_observations(fuzz_target, outcome->observations);
	if (is_clean && outcome->repaired && !own_defects)
		bf_shared_offer_sample(shared, slot, outcome->repaired);
	if (fuzz_target->host)
		read_kernel_log(fuzz_target);
	if (outcome->fatal)
		shared->fatal = true;
	/* What a library holds for objects that were not destroyed goes only with the process. */
	if (outcome->left_objects &&
	    !(++fuzz_target->programs_leaving_objects % MOST_PROGRAMS_LEAVING_OBJECTS) &&
	    !own_defects && !shared->has_threads)
		slot->needs_restart = true;
	return is_clean;
}

/*
 * A defect that harms no process is not stepped around, so that its neighbourhood is fuzzed. Where
 * it may have shown, the program runs again with every repair, and that run is judged afresh.
 */
static bool examine(struct bf_fuzz_target *fuzz_target, uint64_t deadline, uint8_t *map,
		    struct bf_outcome *outcome)
{
	const struct bf_shared_state *shared = fuzz_target->shared;
	bool is_clean = execute(fuzz_target, shared->has_threads ? shared->known : shared->damaging,
				deadline, map, outcome);
	const struct bf_observations *seen = outcome->observations;

	if (!seen->count || !(seen->met & shared->known & ~fuzz_target->slot->repairs))
		return is_clean;
	if (map)
		memset(map + 1, 0, BF_MAP_SIZE - 1);
	return execute(fuzz_target, shared->known, deadline, map, outcome);
}

static void count(struct bf_tally *tally, const struct bf_outcome *outcome)
{
	tally->executions++;
	tally->completing += outcome->verdict.completions > 0;
	tally->requests += outcome->verdict.requests;
	tally->exact_requests += outcome->verdict.exact_requests;
	tally->commands += outcome->commands;
	tally->free_runs += outcome->free_run;
	tally->gave_up += outcome->verdict.gave_up || outcome->abandoned;
}

bool bf_fuzz_target_run(struct bf_fuzz_target *fuzz_target, struct bf_text input, uint8_t *map)
{
	struct bf_worker_slot *slot = fuzz_target->slot;
	struct bf_outcome outcome;
	struct bf_error error;
	bool is_clean;

	if (atomic_exchange(&slot->needs_restart, false))
		_exit(0);
	fuzz_target->was_cut = false;
	bf_program_free(&fuzz_target->program);
	if (map)
		map[0] = 1; /* an engine gives up on an input with no coverage at all */
	if (!input.length || input.length >= BF_MAX_INPUT_BYTES ||
	    bf_monitor_has_crashed(fuzz_target->shared, input) ||
	    bf_program_parse(&fuzz_target->program, input.bytes, input.length, "input", &error))
		return false;
	slot->input.length = input.length;
	memcpy(slot->input.text, input.bytes, input.length);
	slot->input.text[input.length] = '\0';
	is_clean = examine(fuzz_target, 0, map, &outcome);
	count(&slot->tally, &outcome);
	if (map)
		bf_experience_add(&fuzz_target->shared->experience, input, &fuzz_target->program,
				  bf_feedback_summary(fuzz_target->feedback));
	fuzz_target->was_cut = (outcome.cut || outcome.slow) && is_clean &&
			       !bf_program_has(&fuzz_target->program, BF_OP_SIGNAL_PEER);
	/* The offspring of a program that shows a defect would mostly show it again. */
	if (map && !is_clean)
		memset(map + 1, 0, BF_MAP_SIZE - 1);
	return is_clean;
}

void bf_fuzz_target_run_whole(struct bf_fuzz_target *fuzz_target)
{
	struct bf_outcome outcome;
	uint64_t start, share, granted;

	if (!fuzz_target->was_cut || own_defects)
		return;
	fuzz_target->was_cut = false;
	start = bf_now();
	share = (start - fuzz_target->shared->started) / SLOW_SHARE;
	if (fuzz_target->slot->slow_time > share)
		return;
	granted = BF_MIN(BF_MAX(share / 4, LEAST_SLOW_TIME), MOST_SLOW_TIME);
	examine(fuzz_target, start + share - fuzz_target->slot->slow_time + granted, NULL,
		&outcome);
	fuzz_target->slot->slow_time += bf_now() - start;
}

struct bf_executor *bf_fuzz_target_executor(const struct bf_fuzz_target *fuzz_target)
{
	return fuzz_target->executor;
}
