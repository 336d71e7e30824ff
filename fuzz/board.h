/*
 * The board is the memory that a campaign shares with the engines on one device. It outlives their
 * crashes, so it is where a dying process leaves its input and a new one learns what to avoid.
 */
#ifndef BF_FUZZ_BOARD_H
#define BF_FUZZ_BOARD_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "fuzz/feedback.h"
#include "fuzz/mutator/mutator.h"
#include "harness/baseline/known.h"

/* "DESCRIPTOR:SEAT", in the environment of an engine that a campaign started. */
#define BF_BOARD_VARIABLE "BADFLOW_BOARD"

#define BF_BOARD_SIGHTINGS 4096
#define BF_BOARD_POISONS 4096
#define BF_SEAT_MAIL 32

struct bf_input {
	size_t length;
	char text[BF_MAX_INPUT_BYTES];
};

/* A program that showed something, before triage. */
struct bf_candidate {
	struct bf_finding finding;
	struct bf_input input;
	unsigned sighting;
	bool unbounded; /* it ran with slow waits and all its steps */
	bool is_sample; /* it was repaired, and is to be run as it stands */
	bf_trigger_set repairs;
	struct bf_avoidances avoided;
};

/* One key as the engines saw it. Triage decides which finding it counts for. */
struct bf_sighting {
	_Atomic uint64_t key;
	_Atomic uint64_t count;
	atomic_bool mailed;
	atomic_bool is_known;
};

/*
 * A crash is stepped around after each time that it happens, for four times as long as before. So a
 * frequent one costs little, and a condition that is wider than the defect does not close off its
 * neighbourhood.
 */
struct bf_detour {
	struct bf_avoidance avoidance;
	uint64_t duration;
	_Atomic uint64_t until; /* by bf_now */
};

struct bf_tally {
	uint64_t executions;
	uint64_t completing; /* programs that reached a completion */
	uint64_t requests, exact_requests;
	uint64_t commands;
	uint64_t gave_up; /* programs that the judge did not follow to their end */
	uint64_t deaths;
};

/* What one worker is doing. Only it writes here, but for `hung` and `mail_taken`. */
struct bf_seat {
	_Atomic pid_t process;
	atomic_bool running; /* still set when the next process comes, if this one died */
	atomic_bool hung;
	atomic_bool is_spoilt; /* an earlier program may have damaged its process */
	int signal;	       /* by which its process died, unless that came from outside */
	bool exited;	       /* something in its process called exit */
	bool unbounded;
	bool is_bystander;		 /* its program is healthy, in a stress run */
	unsigned generation;		 /* of processes */
	uint64_t slow_time;		 /* spent on programs that are over the usual limits */
	uint64_t seen_progress, seen_at; /* the campaign's, to tell a hang */
	struct bf_breadcrumb breadcrumb;
	struct bf_input input;
	bf_trigger_set repairs;
	struct bf_avoidances avoided;
	struct bf_tally tally;
	struct bf_error error; /* why it cannot work */
	_Atomic unsigned mail_sent, mail_taken;
	struct bf_candidate mail[BF_SEAT_MAIL];
};

struct bf_board {
	bool has_threads; /* its seats share one process, in a stress run */
	bool keeps_known; /* a program that shows only known symptoms counts as sound */
	/* The target's strings, which mean nothing in another process; "" stands for NULL. */
	char peer_device[64], profile[PATH_MAX];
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
	_Atomic unsigned detour_count;
	struct bf_detour detours[BF_MAX_AVOIDANCES];
	struct bf_sighting sightings[BF_BOARD_SIGHTINGS];
	uint64_t poisons[BF_BOARD_POISONS]; /* hashes of inputs that killed a process */
	uint8_t features[BF_MAP_SIZE];
	unsigned seat_count;
	struct bf_seat seats[];
};

struct bf_board *bf_board_new(const struct bf_target *target, const struct bf_device *device,
			      unsigned seats, struct bf_error *error);
void bf_board_free(struct bf_board *board);

/* Maps the board that BF_BOARD_VARIABLE describes. */
struct bf_board *bf_board_join(const char *variable, struct bf_seat **seat, struct bf_error *error);

struct bf_target bf_board_target(const struct bf_board *board);

/*
 * Counts a finding of the seat's input, and mails it to the campaign if its key is new. Returns
 * whether triage has found that key to be known.
 */
bool bf_board_report(struct bf_board *board, struct bf_seat *seat,
		     const struct bf_finding *finding);

void bf_board_ask_for_sample(struct bf_board *board, bf_trigger_set triggers);

/* Mails the seat's input as a sample, if triage wants one of a trigger that it met. */
void bf_board_offer(struct bf_board *board, struct bf_seat *seat, bf_trigger_set repaired);

/*
 * If the seat's last process died in a program, reports that and clears the seat. A death with no
 * `signal`, `exited` or `hung` is a kill from outside, and no finding.
 */
void bf_board_bury(struct bf_board *board, struct bf_seat *seat);

/*
 * The same for a parent, which has the wait status of the process of `count`
 * seats. Returns whether it was killed from outside.
 */
bool bf_board_reap(struct bf_board *board, struct bf_seat *seats, unsigned count, int status);

/* Tells the user of the kills from outside since the last call, and returns their number. */
unsigned bf_board_report_kills(struct bf_board *board);

/* Kills the seat's process if its program has stood still for too long. */
void bf_board_watch(const struct bf_board *board, struct bf_seat *seat);

/* Says that nothing runs on the seat any more. */
void bf_board_drop_journal(const struct bf_board *board, unsigned seat);

bool bf_board_is_poison(const struct bf_board *board, struct bf_text input);

/* The oldest candidate, or NULL. It stays until `mail_taken` is increased. */
const struct bf_candidate *bf_seat_mail(const struct bf_seat *seat);

#define BF_FOR_EVER 1e9
void bf_board_add_detour(struct bf_board *board, struct bf_avoidance avoidance, double seconds);

/* Has the engines step around the entries that count, all of which must have been tried. */
void bf_board_avoid_known(struct bf_board *board, const struct bf_known_defects *defects);

/* The detours that hold now. */
void bf_board_avoidances(const struct bf_board *board, struct bf_avoidances *avoid);

/* The limits within which a campaign runs its programs. */
struct bf_execution bf_fuzz_execution(bool unbounded);

#endif
