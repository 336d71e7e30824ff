/* A QP: how it was made, its attributes, and a part for each module that follows it. */
#ifndef BF_HARNESS_JUDGE_QUEUES_QP_H
#define BF_HARNESS_JUDGE_QUEUES_QP_H

#include "harness/judge/queues/address.h"
#include "harness/judge/queues/cq.h"
#include "harness/judge/queues/qp_settings.h"
#include "harness/judge/queues/qp_state.h"
#include "harness/judge/queues/request.h"
#include "harness/judge/queues/tags.h"

struct qp_caps {
	uint32_t depth, max_sge, max_inline;
	uint32_t receive_depth, receive_sges;
};

/* What ibv_modify_qp sets. */
struct qp_attributes {
	uint32_t access, qkey, mtu, timeout, retry, rnr_retry, reads_out, reads_in;
	uint32_t send_psn, receive_psn, remote_number;
	bool remote_side;
	uint32_t ece; /* that the next modify asks for */
};

#define ENDLESS_RNR_RETRY 7

struct qp {
	/* As created. These never change, except that a DCT gets its number at RTR. */
	struct object object;
	struct qp *next;
	enum bf_qp_type type;
	uint32_t number, flags, create_flags;
	const struct qp *predecessor; /* the last with its number that may have left completions */
	uint8_t sl;		      /* of an SRD QP */
	uint32_t streams;	      /* of a DC initiator that has any */
	struct cq *send_cq, *receive_cq;
	struct srq *srq;
	struct object *xrcd; /* the first handle of its domain */
	struct qp_caps caps;
	bool signals_all, scatters_receives, scatters_responses;
	bool acknowledged, connected, ordered;

	struct qp_attributes attr;
	struct qp_settings settings;
	struct membership membership;
	struct qp_state state;
	struct stream stream;
	struct send_queue sq;
	struct receive_side rq;
};

/* Sets up the QP that the current call has created. */
void bfj_init_qp(struct queues *queues, struct qp *qp, const struct qp_caps *caps);
bool bfj_has_receive_queue(const struct queues *queues);
void bfj_set_qp_number(struct queues *queues, struct qp *qp, uint32_t number);
/* The last to have had the number, dead or alive. */
struct qp *bfj_find_qp(const struct queues *queues, bool side, uint32_t number);
struct srq *bfj_find_srq(const struct queues *queues, bool side, uint32_t number);
void bfj_set_srq_number(struct queues *queues, struct srq *srq, uint32_t number);
/* Where a send that fails takes its QP. */
uint32_t bfj_error_states(const struct queues *queues, const struct qp *qp);
enum certainty bfj_will_flush(const struct queues *queues, const struct qp *qp);

/* `sq_psn`, `rq_psn`, `reads_out` or `reads_in` of the current call, or what stands for both ways.
 */
uint64_t bfj_one_way(const struct base *base, enum bf_field field);
/* The effects of a successful call: any ibv_modify_qp but to RESET; RESET; a connect on iWARP. */
void bfj_apply_modify(struct queues *queues, struct qp *qp, uint64_t mask);
void bfj_clear_qp(struct queues *queues, struct qp *qp);
void bfj_connect_iwarp(struct queues *queues, struct qp *qp, const struct qp *peer);

static inline void bfj_ask_for_ece(struct qp *qp, uint32_t options)
{
	qp->attr.ece = options;
}

static inline bool is_datagram(const struct qp *qp)
{
	return qp->type == BF_QP_UD || qp->type == BF_QP_SRD;
}

static inline bool has_send_queue(enum bf_qp_type type)
{
	return type != BF_QP_XRC_RECV && type != BF_QP_DCT;
}

#endif
