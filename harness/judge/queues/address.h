/* Addresses, as AHs and paths have them, and the multicast groups that QPs are attached to. */
#ifndef BF_HARNESS_JUDGE_QUEUES_ADDRESS_H
#define BF_HARNESS_JUDGE_QUEUES_ADDRESS_H

#include "harness/judge/queues/queues.h"

#define MOST_SL 15
#define MOST_FLOW_LABEL 0xfffff

/* What a datagram that is sent by it says of its way. */
struct address {
	bool known;    /* the trace describes it */
	bool doubtful; /* a device may refuse it, or lose what is sent by it */
	bool global, has_slid;
	uint8_t sl, dlid_path_bits, traffic_class, hop_limit, group;
	uint8_t path_bits, static_rate, sgid_index;
	uint32_t flow_label, slid, dlid, sgid, dgid;
};

struct ah {
	struct object object;
	struct address address;
};

/* This module's part of a QP. */
struct membership {
	uint8_t groups; /* a bit for each */
	uint16_t mlids[BF_GROUPS];
};

/* The address of the current call, which its RETURN describes. */
struct address bfj_read_address(const struct queues *queues, const struct bf_record *result);
/* The effect of a successful attach or detach. */
void bfj_set_membership(struct queues *queues, struct qp *qp, unsigned group, bool is_member);
/* The QP may get messages of which the model knows nothing. */
void bfj_expect_unknown_messages(struct queues *queues, struct qp *qp);

#endif
