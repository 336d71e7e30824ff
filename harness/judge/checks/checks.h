/* The layer of checks: compares what the device was seen to do with what the model allows. */
#ifndef BF_HARNESS_JUDGE_CHECKS_CHECKS_H
#define BF_HARNESS_JUDGE_CHECKS_CHECKS_H

#include "harness/judge/transport/transport.h"

#define MAX_VIOLATIONS 16

/* An event with no known cause. A completion that is polled after it may yet name the defect. */
struct unexpected_event {
	struct object *object;
	uint64_t event;
	unsigned line;
};

struct checks {
	struct base *base;
	struct objects *objects;
	struct memory *memory;
	struct queues *queues;
	struct transport *transport;
	struct map suspects;	  /* from a send to its struct suspicion */
	struct map receive_lists; /* from the digest of its SGEs to a receive */
	VECTOR(struct unexpected_event) unexpected;
	struct bf_violation violations[MAX_VIOLATIONS];

	size_t violation_count;
	unsigned reports, completions, mismatches;
	uint32_t replaced;	  /* the violations that have given way to their cause, as bits */
	uint64_t searched;	  /* arrivals, for the sender of a receive */
	uint64_t drained_at;	  /* when the device was last idle with its CQs empty */
	const char *last_refusal; /* the call that a leak is put down to */
	bool memory_shown;
};

void bfj_checks_reset(struct checks *checks);
void bfj_checks_free(struct checks *checks);

/* One for each kind of record that tells what the device did. */
typedef void check_record(struct checks *checks, const struct bf_record *record);
check_record bfj_completion, bfj_event, bfj_compare_memory, bfj_settled, bfj_census;
check_record bfj_wqe, bfj_complaint;

/* conflicts.c */
check_record bfj_conflict;
/* The traffic class that a WQE or a GRH should have. */
uint8_t bfj_wanted_class(const struct checks *checks, const struct bf_record *seen, uint8_t given);
/* For a request that has an AH. Returns whether the WQE is right. */
bool bfj_check_wqe_address(struct checks *checks, const struct request *request,
			   const struct bf_record *wqe);
void bfj_note_receive(struct checks *checks, struct request *receive);
void bfj_check_receive_wqe(struct checks *checks, struct qp *qp, const struct bf_record *wqe);
/* Call it after the last of a series of MEMORY records. */
void bfj_check_claims(struct checks *checks);

void bfj_report_extra_events(struct checks *checks);
/* Those on lists of tags: of one CQ, or of any. */
void bfj_report_missing_operations(struct checks *checks, const struct cq *only, bool late);
void bfj_report_missing_matches(struct checks *checks);
void bfj_report_missing_events(struct checks *checks, bool late);
void bfj_report_missing_port_events(struct checks *checks);

#endif
