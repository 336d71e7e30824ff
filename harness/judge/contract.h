/*
 * The contract as data: the faults that a request can have with the statuses that each allows, the
 * reasons for refusing a post with their errnos, and the profile, which is a copy of both that a
 * provider's file has amended.
 */
#ifndef BF_HARNESS_JUDGE_CONTRACT_H
#define BF_HARNESS_JUDGE_CONTRACT_H

#include <infiniband/verbs.h>

#include "harness/judge/judge.h"

/* Sets of statuses, QP states and events. */
#define STATUS(name) (1U << IBV_WC_##name)
#define STATE(name) (1U << IBV_QPS_##name)
#define EVENT(name) (1U << IBV_EVENT_##name)
#define ANY_STATUS UINT32_MAX
#define ANY_ERROR (~(STATUS(SUCCESS) | STATUS(WR_FLUSH_ERR)))

/* What a rule rests on. */
struct grounds {
	char basis[128];
	enum bf_standing standing;
};

/* clang-format off */
#define DOCUMENTED(basis) { basis, BF_STANDING_DOCUMENTED }
#define WITNESSED(basis) { basis, BF_STANDING_WITNESSED }
#define UNWITNESSED(basis) { basis, BF_STANDING_UNWITNESSED }
/* clang-format on */
#define UNIT_TEST(file) WITNESSED("google/rdma-unit-test, " file)
#define FROM_MEMORY UNWITNESSED("spec, from memory")

enum fault {
#define FAULT(id, ...) FAULT_##id,
#include "harness/judge/base/faults.def"
#undef FAULT
	FAULT_COUNT,
};

struct fault_rule {
	const char *name;
	uint32_t statuses;	   /* of the request */
	uint32_t receive_statuses; /* of the receive that it fails */
	uint32_t events;	   /* at the responder, one of these, if no receive tells it */
	struct grounds grounds;
	bool remote;	     /* the requester cannot find it by itself */
	bool may_go_unheard; /* the responder may acknowledge before it finds it */
};

extern const struct fault_rule bfj_faults[FAULT_COUNT];

enum situation {
#define SITUATION(id, ...) SITUATION_##id,
#include "harness/judge/base/situations.def"
#undef SITUATION
	SITUATION_COUNT,
};

struct situation_rule {
	const char *name;
	enum fault fault;
	bool at_receive;
};

extern const struct situation_rule bfj_situations[SITUATION_COUNT];

enum refusal {
	REFUSAL_NONE,
#define REFUSAL(id, ...) REFUSAL_##id,
#include "harness/judge/base/post_refusals.def"
#undef REFUSAL
	REFUSAL_COUNT,
};

#define MAX_ERRNOS 6

struct errnos {
	int values[MAX_ERRNOS]; /* 0 ends them; with none, any errno will do */
};

struct refusal_rule {
	const char *name;
	struct errnos errnos;
	struct grounds grounds;
};

extern const struct refusal_rule bfj_refusals[REFUSAL_COUNT];

#define VENDOR_CODES 32 /* those below it can be listed as newer than a library */

/* docs/judge.md explains each member, under its name. */
struct bf_profile {
	struct bf_profile *far; /* the second host's, or NULL */
	uint32_t statuses[FAULT_COUNT];
	uint32_t receive_statuses[FAULT_COUNT];
	uint32_t also[SITUATION_COUNT];
	struct errnos errnos[REFUSAL_COUNT];
	struct grounds fault_grounds[FAULT_COUNT], errno_grounds[REFUSAL_COUNT];
	/* The status of each vendor code that the library reports as general_err. */
	enum ibv_wc_status newer_codes[VENDOR_CODES];
	uint64_t lkey_bits;
	uint64_t qp_num_bits;
	uint64_t receive_length_bits;
	uint64_t send_flags;
	uint64_t post_send_opcodes;
	uint64_t qp_attributes;
	bool exact_queue_depth;
	bool refuses_posts_in_error;
	bool sends_need_rts_once;
	bool requires_signaled;
	bool ignores_empty_sges;
	bool has_list_end_key;
	bool checks_empty_rdma;
	bool unordered_queues;
	bool errors_may_spare_qp;
	bool purges_completions;
	bool stale_completions_fail_poll;
	bool omits_read_length;
	bool rereg_keeps_translation;
	bool refuses_sqd;
	bool lacks_sqe;
	bool drops_datagram_fence;
	bool drops_ecn_bits;
	bool flushes_take_no_room;
	bool answers_in_software;
	bool dm_refuses_optional_access;
	bool accepts_early_posts;
	bool may_not_flush;
	bool understates_send_depth;
	bool understates_roce_pkeys;
};

/* The statuses that the profile allows for a fault, in any situation. */
uint32_t bfj_profile_statuses(const struct bf_profile *profile, enum fault fault, bool at_receive);
/* Whether the list has the errno. An empty one has them all. */
bool bfj_has_errno(const struct errnos *errnos, uint64_t error);

static inline uint32_t bfj_bit(uint64_t number)
{
	return number < 32 ? 1U << number : 0;
}

#endif
