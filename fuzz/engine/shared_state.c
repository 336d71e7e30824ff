#include "fuzz/engine/shared_state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "src/util/files.h"

#define MAX_STEPS 1200
#define MAX_BYTES (1 << 19)
#define MAX_UNBOUNDED_BYTES (1 << 26)

static size_t shared_size(unsigned slots)
{
	return sizeof(struct bf_shared_state) + slots * sizeof(struct bf_worker_slot);
}

static struct bf_shared_state *map_shared(int descriptor, size_t size, struct bf_error *error)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

	if (shared != MAP_FAILED)
		return shared;
	bf_file_fail(error, "map", "the campaign's memory");
	return NULL;
}

struct bf_shared_state *bf_shared_new(const struct bf_target *target,
				      const struct bf_device *device, unsigned slots,
				      struct bf_error *error)
{
	int descriptor = memfd_create("badflow-shared", MFD_CLOEXEC);
	struct bf_shared_state *shared;

	if (descriptor < 0 || ftruncate(descriptor, shared_size(slots))) {
		bf_file_fail(error, "create", "the campaign's memory");
		return NULL;
	}
	shared = map_shared(descriptor, shared_size(slots), error);
	if (!shared)
		return NULL;
	shared->target = *target;
	shared->device = *device;
	BF_SET_TEXT(shared->peer_device, target->peer_device ?: "");
	BF_SET_TEXT(shared->peer_host, target->peer_host.name ?: "");
	BF_SET_TEXT(shared->peer_command, target->peer_host.command ?: "");
	BF_SET_TEXT(shared->profile, target->profile ?: "");
	shared->slot_count = slots;
	shared->started = bf_now();
	shared->descriptor = descriptor;
	return shared;
}

void bf_shared_free(struct bf_shared_state *shared)
{
	if (!shared)
		return;
	close(shared->descriptor);
	munmap(shared, shared_size(shared->slot_count));
}

/* AFL++ keeps its children's wait status to itself. */
static void note_exit(int status BF_UNUSED, void *slot)
{
	((struct bf_worker_slot *)slot)->exited = true;
}

struct bf_shared_state *bf_shared_join(const char *variable, struct bf_worker_slot **slot,
				       struct bf_error *error)
{
	char *rest;
	int descriptor = strtol(variable, &rest, 10);
	unsigned index = *rest ? strtoul(rest + 1, NULL, 10) : 0;
	struct bf_shared_state *shared;
	struct stat status;

	if (fstat(descriptor, &status) || (size_t)status.st_size < shared_size(index + 1)) {
		bf_fail(error, BF_EXIT_USAGE,
			BF_SHARED_STATE_VARIABLE " is for `badflow fuzz` to set");
		return NULL;
	}
	shared = map_shared(descriptor, status.st_size, error);
	if (!shared)
		return NULL;
	*slot = &shared->slots[index];
	on_exit(note_exit, *slot);
	return shared;
}

struct bf_target bf_shared_target(const struct bf_shared_state *shared)
{
	struct bf_target target = shared->target;

	target.device = shared->device.name;
	target.peer_device = shared->peer_device[0] ? shared->peer_device : NULL;
	target.peer_host.name = shared->peer_host[0] ? shared->peer_host : NULL;
	target.peer_host.command = shared->peer_command[0] ? shared->peer_command : NULL;
	target.profile = shared->profile[0] ? shared->profile : NULL;
	return target;
}

struct bf_journal *bf_shared_journal(const struct bf_shared_state *shared, unsigned slot,
				     struct bf_error *error)
{
	struct bf_target target = bf_shared_target(shared);

	return bf_journal_open(shared->run, shared->first_journal + slot, &target, &shared->device,
			       error);
}

struct bf_tally bf_shared_tally(const struct bf_shared_state *shared, struct bf_tally sum)
{
	for (unsigned slot = 0; slot < shared->slot_count; slot++) {
		const struct bf_tally *tally = &shared->slots[slot].tally;

		sum.executions += tally->executions;
		sum.completing += tally->completing;
		sum.requests += tally->requests;
		sum.exact_requests += tally->exact_requests;
		sum.commands += tally->commands;
		sum.free_runs += tally->free_runs;
		sum.gave_up += tally->gave_up;
		sum.deaths += tally->deaths;
	}
	return sum;
}

/* NULL if the table is full. */
static struct bf_seen_key *find_seen_key(struct bf_shared_state *shared,
					 const struct bf_worker_slot *slot,
					 const struct bf_finding *finding)
{
	/* A key may be known after a trigger and new without it; in format 1, the reverse. */
	uint64_t seed = finding->candidates.met & shared->known & ~slot->repairs
				? 2
				: !(finding->candidates.direct & ~shared->known);
	uint64_t key = XXH3_64bits_withSeed(finding->id, strlen(finding->id), seed) | 1;

	for (size_t i = 0; i < BF_MAX_SEEN_KEYS; i++) {
		struct bf_seen_key *seen_key = &shared->seen_keys[(key / 2 + i) % BF_MAX_SEEN_KEYS];
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&seen_key->key, &found, key) || found == key)
			return seen_key;
	}
	return NULL;
}

static void enqueue(struct bf_worker_slot *slot, struct bf_candidate *candidate)
{
	candidate->input = slot->input;
	candidate->unbounded = slot->unbounded;
	candidate->steps = slot->breadcrumb.steps;
	candidate->needs_free_threads = slot->breadcrumb.is_free_run;
	candidate->repairs = slot->repairs;
	candidate->avoided = slot->avoided;
	slot->queued++;
}

bool bf_shared_report(struct bf_shared_state *shared, struct bf_worker_slot *slot,
		      const struct bf_finding *finding)
{
	struct bf_seen_key *seen_key = find_seen_key(shared, slot, finding);
	struct bf_candidate *candidate = &slot->queue[slot->queued % BF_SLOT_QUEUE_SIZE];

	if (!seen_key)
		return false;
	seen_key->count++;
	if (slot->queued - slot->taken == BF_SLOT_QUEUE_SIZE ||
	    atomic_exchange(&seen_key->is_queued, true))
		return seen_key->is_known;
	candidate->finding = *finding;
	if (slot->is_healthy) {
		BF_SET_TEXT(candidate->finding.name, "bystander");
		snprintf(candidate->finding.title, sizeof(finding->title),
			 "healthy traffic beside bad flows: %.160s", finding->title);
	}
	candidate->seen_key = seen_key - shared->seen_keys;
	candidate->is_sample = false;
	enqueue(slot, candidate);
	return false;
}

void bf_shared_ask_for_sample(struct bf_shared_state *shared, bf_trigger_set triggers)
{
	for (unsigned i = 0; i < shared->triggers.count; i++)
		if (triggers & BF_TRIGGER(i))
			shared->wants_sample[i] = true;
}

void bf_shared_offer_sample(struct bf_shared_state *shared, struct bf_worker_slot *slot,
			    bf_trigger_set repaired)
{
	struct bf_candidate *candidate = &slot->queue[slot->queued % BF_SLOT_QUEUE_SIZE];
	bool is_wanted = false;

	/* Most of the room is for findings, and a short program will do as a sample. */
	if (slot->queued - slot->taken >= BF_SLOT_QUEUE_SIZE / 2 || shared->has_threads ||
	    slot->unbounded)
		return;
	for (unsigned i = 0; i < shared->triggers.count; i++)
		is_wanted |= (repaired & BF_TRIGGER(i)) &&
			     atomic_exchange(&shared->wants_sample[i], false);
	candidate->is_sample = true;
	if (is_wanted)
		enqueue(slot, candidate);
}

void bf_shared_add_backoff(struct bf_shared_state *shared, struct bf_avoidance avoidance,
			   double seconds)
{
	struct bf_backoff *backoff = shared->backoffs;

	for (; backoff < shared->backoffs + shared->backoff_count; backoff++)
		if (backoff->avoidance.op == avoidance.op &&
		    backoff->avoidance.circumstances == avoidance.circumstances)
			return;
	if (shared->backoff_count == BF_MAX_AVOIDANCES)
		return;
	backoff->avoidance = avoidance;
	backoff->duration = seconds * 1e9;
	backoff->until = bf_now() + backoff->duration;
	shared->backoff_count++;
}

void bf_shared_avoid_known(struct bf_shared_state *shared, const struct bf_known_defects *defects)
{
	bf_triggers_copy(&shared->triggers, &defects->triggers);
	shared->known = bf_known_triggers(defects);
	shared->damaging = shared->known & (defects->damaging | defects->fatal);
	for (size_t i = 0; i < defects->fatal_calls.count; i++)
		bf_shared_add_backoff(shared, defects->fatal_calls.items[i], BF_FOR_EVER);
}

void bf_shared_avoidances(const struct bf_shared_state *shared, struct bf_avoidances *avoid)
{
	uint64_t now = bf_now();

	avoid->count = 0;
	for (unsigned i = 0; i < shared->backoff_count; i++)
		if (now < shared->backoffs[i].until)
			avoid->items[avoid->count++] = shared->backoffs[i].avoidance;
}

struct bf_execution bf_fuzz_execution(bool unbounded)
{
	return (struct bf_execution){ .ignore_expectations = true,
				      .no_slow_waits = !unbounded,
				      .most_free_runs = 1,
				      .max_steps = unbounded ? 0 : MAX_STEPS,
				      .max_bytes = unbounded ? MAX_UNBOUNDED_BYTES : MAX_BYTES };
}

struct bf_execution bf_candidate_execution(const struct bf_candidate *candidate)
{
	struct bf_execution execution = bf_fuzz_execution(candidate->unbounded);

	execution.max_steps = BF_MAX(candidate->steps, MAX_STEPS);
	if (candidate->needs_free_threads)
		execution.most_free_runs = 0;
	return execution;
}
