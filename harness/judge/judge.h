/*
 * The judge: a reference model of the verbs contract. It is a deterministic state machine with no
 * I/O. A device description, a profile and the records of one program go in; violations come out.
 * After a violation it marks the affected objects unknown and goes on. It knows no defect: a
 * violation is a symptom, with the objects that it concerns.
 */
#ifndef BF_HARNESS_JUDGE_JUDGE_H
#define BF_HARNESS_JUDGE_JUDGE_H

#include "harness/trace/record.h"

enum bf_law {
	BF_LAW_EXPECTATION, /* an `expect` line, which the executor checks */
	BF_LAW_COMPLETION,
	BF_LAW_STATUS,
	BF_LAW_MEMORY,
	BF_LAW_RETURN,
	BF_LAW_STATE,
	BF_LAW_RESOURCES,
};

enum bf_layer {
	BF_LAYER_UNKNOWN,
	BF_LAYER_LIBRARY,
	BF_LAYER_DEVICE,
	BF_LAYER_BADFLOW
};

/* How sure a rule is, on the device under test. */
enum bf_standing {
	BF_STANDING_UNWITNESSED, /* our reading of the specification; nobody has published a run */
	BF_STANDING_WITNESSED,	 /* others have seen it on this kind of card, or test for it */
	BF_STANDING_DOCUMENTED,	 /* a man page, the vendor's document or the source says so */
};

extern const struct bf_word bf_words_standing[];

/*
 * The five strings from `check` to `observed`, with the provider, are a finding's key. So they are
 * classes: stable, free of addresses and counts, and the same however one defect was reached.
 */
struct bf_violation {
	enum bf_law law;
	char check[40];	    /* "completion.status" */
	char operation[40]; /* "post.read", "create_qp" */
	char fault[40];	    /* what was wrong with the request on purpose: "bad_rkey", or "none" */
	char expected[96];  /* "rem_access_err" */
	char observed[96];  /* "general_err" */
	char title[160];    /* one line for a bug report */
	char detail[320];   /* the values of this instance */
	char basis[128];    /* what the rule rests on: "ibv_post_send(3)", "spec, from memory" */
	enum bf_standing standing;
	unsigned line;	     /* of the statement at fault */
	enum bf_layer layer; /* unknown unless the trace proves it */
	bool late;	     /* it rests on a missed deadline */
	unsigned serial;     /* from 1, in the order in which they were found */
	/* The ids of what it concerns, and the wr_ids of its request and that one's counterpart. */
	uint32_t objects[2];
	uint64_t requests[2];
	/*
	 * For a reproducer's check: what is wrong in the record that showed it. WR_ID stands for a
	 * completion that should not have come, COMPLETIONS for a missing one (`subject` is its
	 * wr_id), EVENT for a missing or extra event (its type), BYTES for memory (the address).
	 */
	enum bf_field field;
	uint64_t subject;
	uint64_t wanted; /* one allowed value; for EVENT, whether it should have come */
};

/* Where a provider differs from the contract on purpose. */
struct bf_profile;

/*
 * Loads the shipped profile of the device's provider, then the site's file over it if `override` is
 * not NULL. A provider with no profile gets the contract alone. A second host gets its own.
 */
struct bf_profile *bf_profile_load(const struct bf_device *device, const char *override,
				   struct bf_error *error);
void bf_profile_free(struct bf_profile *profile);

struct bf_judge;

/* The device and the profile must outlive the judge. */
struct bf_judge *bf_judge_new(const struct bf_device *device, const struct bf_profile *profile);
/* With a second host, before a reset: a bit for each side that it has. At first that is the peer.
 */
void bf_judge_place(struct bf_judge *judge, unsigned far_sides);
void bf_judge_free(struct bf_judge *judge);

/* Forgets the last program, and keeps its memory for the next. */
void bf_judge_reset(struct bf_judge *judge);
void bf_judge_record(struct bf_judge *judge, const struct bf_record *record);

/* What the device must still deliver, with no further call by the program. */
struct bf_owed {
	unsigned completions;
	unsigned events;
	unsigned notifications; /* completion events */
	bool possible;		/* more may come, though it need not */
	bool slow;		/* some of it comes only when retries have run out */
};

/* For one CQ or channel, by its id, or for everything with id 0. */
void bf_judge_owed(struct bf_judge *judge, uint32_t id, struct bf_owed *owed);

/* Whether a violation has put the model out of step with this object. */
bool bf_judge_has_lost(const struct bf_judge *judge, uint32_t id);

/*
 * For a request's `status` or `result`: whether it got a value that only the profile allows, in
 * place of the contract's `wanted`.
 */
bool bf_judge_stands_for(const struct bf_judge *judge, uint64_t wr_id, enum bf_field field,
			 uint64_t wanted);

/*
 * How the profile has let this object take another course than the contract's, or NULL. A QP is
 * affected by its own requests and its peers', and any other object by those of any QP.
 */
const char *bf_judge_departure(const struct bf_judge *judge, uint32_t id);

struct bf_verdict {
	const struct bf_violation *violations;
	size_t violation_count;
	unsigned reports;	 /* the latest serial */
	unsigned requests;	 /* accepted */
	unsigned exact_requests; /* of those, the ones with a single allowed outcome */
	uint64_t inexact_lines;	 /* where the others stand: a bit for each line, modulo 64 */
	unsigned completions;
	const char *gave_up; /* why only crashes and leaks were still checked, or NULL */
	/* For feedback: hashes of operations, states, faults, outcomes and ring positions. */
	const uint32_t *features;
	size_t feature_count;
};

/* The verdict so far. It lasts until the next record or reset. */
void bf_judge_verdict(const struct bf_judge *judge, struct bf_verdict *verdict);

#endif
