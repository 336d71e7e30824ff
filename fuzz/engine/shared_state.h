/*
 * The memory that a campaign shares with the engines on one device. It outlives their crashes, so
 * it is where a dying process leaves its input and a new one learns what to avoid.
 */
#ifndef BF_FUZZ_ENGINE_SHARED_STATE_H
#define BF_FUZZ_ENGINE_SHARED_STATE_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "fuzz/engine/feedback.h"
#include "fuzz/mutator/experience.h"
#include "harness/baseline/known.h"
#include "harness/results/journal.h"

/* "DESCRIPTOR:SLOT", in the environment of an engine that a campaign started. */
#define BF_SHARED_STATE_VARIABLE "BADFLOW_BOARD"

#define BF_MAX_SEEN_KEYS 4096
#define BF_MAX_CRASHING_INPUTS 4096
#define BF_SLOT_QUEUE_SIZE 32

struct bf_input {
	size_t length;
	char text[BF_MAX_INPUT_BYTES];
};

/* A program that showed something, before triage. */
struct bf_candidate {
	struct bf_finding finding;
	struct bf_input input;
	unsigned seen_key;
	bool unbounded;		 /* it ran with slow waits, until a deadline */
	unsigned steps;		 /* how far it had come */
	bool needs_free_threads; /* it passed by its schedule, and so gets all its free runs */
	bool is_sample;		 /* it was repaired, and is to be run as it stands */
	bf_trigger_set repairs;
	struct bf_avoidances avoided;
};

/* One key as the engines saw it. Triage decides which finding it counts for. */
struct bf_seen_key {
	_Atomic uint64_t key;
	_Atomic uint64_t count;
	atomic_bool is_queued;
	atomic_bool is_known;
};

/*
 * A crash is stepped around after each time that it happens, for four times as long as before. So a
 * frequent one costs little, and a condition that is wider than the defect does not close off its
 * neighbourhood.
 */
struct bf_backoff {
	struct bf_avoidance avoidance;
	uint64_t duration;
	_Atomic uint64_t until; /* by bf_now */
};

struct bf_tally {
	uint64_t executions;
	uint64_t completing; /* programs that reached a completion */
	uint64_t requests, exact_requests;
	uint64_t commands;
	uint64_t free_runs; /* of programs with threads */
	uint64_t gave_up;   /* programs that the judge did not follow to their end */
	uint64_t deaths;
};

/* What one worker is doing. Only it writes here, but for `hung` and `taken`. */
struct bf_worker_slot {
	_Atomic pid_t process;
	atomic_bool running; /* still set when the next process comes, if this one died */
	atomic_bool hung;
	atomic_bool needs_restart; /* an earlier program may have damaged its process */
	int signal;		   /* by which its process died, unless that came from outside */
	bool exited;		   /* something in its process called exit */
	bool unbounded;
	bool is_healthy;		 /* its program is healthy, in a stress run */
	unsigned generation;		 /* of processes */
	uint64_t slow_time;		 /* spent on programs that are over the usual limits */
	uint64_t seen_progress, seen_at; /* the campaign's, to tell a hang */
	struct bf_breadcrumb breadcrumb;
	struct bf_input input;
	bf_trigger_set repairs;
	struct bf_avoidances avoided;
	struct bf_tally tally;
	struct bf_error error; /* why it cannot work */
	_Atomic unsigned queued, taken;
	struct bf_candidate queue[BF_SLOT_QUEUE_SIZE];
};

struct bf_shared_state {
	bool has_threads; /* its slots share one process, in a stress run */
	bool keeps_known; /* a program that shows only known symptoms counts as clean */
	/* The target's strings, which mean nothing in another process; "" stands for NULL. */
	char peer_device[64], peer_host[256], peer_command[PATH_MAX], profile[PATH_MAX];
	struct bf_target target;
	struct bf_device device;
	char run[PATH_MAX];
	int descriptor; /* for the engines to inherit */
	unsigned first_journal;
	uint64_t started;
	atomic_bool fatal;	/* the device is gone, so the workers wait */
	_Atomic unsigned kills; /* of its processes from outside, since they were last reported */

	struct bf_triggers triggers;
	bf_trigger_set known;	 /* those of them whose entries count */
	bf_trigger_set damaging; /* and of these, the ones that the engines never meet */
	atomic_bool wants_sample[BF_MAX_TRIGGERS];
	_Atomic unsigned backoff_count;
	struct bf_backoff backoffs[BF_MAX_AVOIDANCES];
	struct bf_seen_key seen_keys[BF_MAX_SEEN_KEYS];
	uint64_t crashing_inputs[BF_MAX_CRASHING_INPUTS]; /* their hashes */
	uint8_t features[BF_MAP_SIZE];
	struct bf_experience experience;
	unsigned slot_count;
	struct bf_worker_slot slots[];
};

struct bf_shared_state *bf_shared_new(const struct bf_target *target,
				      const struct bf_device *device, unsigned slots,
				      struct bf_error *error);
void bf_shared_free(struct bf_shared_state *shared);

/* Maps the shared state that BF_SHARED_STATE_VARIABLE describes. */
struct bf_shared_state *bf_shared_join(const char *variable, struct bf_worker_slot **slot,
				       struct bf_error *error);

struct bf_target bf_shared_target(const struct bf_shared_state *shared);
/* The journal of a slot. That of triage comes after the last. */
struct bf_journal *bf_shared_journal(const struct bf_shared_state *shared, unsigned slot,
				     struct bf_error *error);
/* Adds the slots' tallies to a sum. */
struct bf_tally bf_shared_tally(const struct bf_shared_state *shared, struct bf_tally sum);

/*
 * Counts a finding of the slot's input, and queues it for the campaign if its key is new. Returns
 * whether triage has found that key to be known.
 */
bool bf_shared_report(struct bf_shared_state *shared, struct bf_worker_slot *slot,
		      const struct bf_finding *finding);

void bf_shared_ask_for_sample(struct bf_shared_state *shared, bf_trigger_set triggers);

/* Queues the slot's input as a sample, if triage wants one of a trigger that it met. */
void bf_shared_offer_sample(struct bf_shared_state *shared, struct bf_worker_slot *slot,
			    bf_trigger_set repaired);

#define BF_FOR_EVER 1e9
void bf_shared_add_backoff(struct bf_shared_state *shared, struct bf_avoidance avoidance,
			   double seconds);

/* Has the engines step around the entries that count, all of which must have been tried. */
void bf_shared_avoid_known(struct bf_shared_state *shared, const struct bf_known_defects *defects);

/* The back-offs that hold now. */
void bf_shared_avoidances(const struct bf_shared_state *shared, struct bf_avoidances *avoid);

/* The limits within which a campaign runs its programs. */
struct bf_execution bf_fuzz_execution(bool unbounded);

/* Those under which a candidate goes as far as it went in its engine, whatever the clock says. */
struct bf_execution bf_candidate_execution(const struct bf_candidate *candidate);

#endif
