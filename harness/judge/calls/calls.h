/* The layer of calls: what each call may return, and what it changes. */
#ifndef BF_HARNESS_JUDGE_CALLS_CALLS_H
#define BF_HARNESS_JUDGE_CALLS_CALLS_H

#include "harness/judge/checks/checks.h"

struct calls {
	struct base *base;
	struct objects *objects;
	struct memory *memory;
	struct queues *queues;
	struct transport *transport;
	struct checks *checks;
	VECTOR(struct request *) batch; /* that is about to be posted */
	struct address way_back;	/* that ibv_init_ah_from_wc gave last */
	uint32_t batch_slots;		/* that its requests may take */
};

/* For each reason, whether a request is refused for it. */
struct admission {
	enum certainty reasons[REFUSAL_COUNT];
	enum refusal chief;
	uint32_t by_profile; /* as bits, the reasons that the contract does not give */
};

/* Judges the RETURN record of the current call. */
void bfj_check_return(struct calls *calls, const struct bf_record *result);
/* Adds a REQUEST record to the batch. */
void bfj_request(struct calls *calls, const struct bf_record *record);
/* `ahead` is the slots that earlier requests of its batch take: at least, and at most. */
void bfj_admit(const struct calls *calls, const struct request *request, const uint32_t ahead[2],
	       struct admission *admission);

#endif
