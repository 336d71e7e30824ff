/*
 * The judge's picture of a program's objects and requests.
 *
 * The model runs each request as soon as it can, like an infinitely fast device, and predicts a set
 * of outcomes. The request stays *unconfirmed* until something shows that the real device has got
 * that far. If its world changes before then, it is run again in the new world and the sets are
 * joined. A QP whose requests may end in any way is *lost*. After a violation it is *tainted*:
 * nothing more is reported about it.
 */
#ifndef BF_HARNESS_JUDGE_MODEL_H
#define BF_HARNESS_JUDGE_MODEL_H

#include "harness/judge/contract.h"
#include "harness/judge/odds.h"
#include "harness/judge/shadow.h"
#include "harness/judge/signature.h"

#define GRH_BYTES 40
#define ATOMIC_BYTES 8
#define SMALL_CQE_PAYLOAD 32
#define SMALLEST_MTU 256 /* a longer message may fail after part of it has landed */
#define ENDLESS_RNR_RETRY 7
#define CONTROLLED_QKEY 0x80000000
#define MUTATED_COMMAND "a DevX command has a mutated field"
#define MAX_PARENTS 6
#define MAX_VIOLATIONS 16
#define ERROR_STATES (STATE(SQE) | STATE(ERR))
#define LISTENING_STATES (STATE(RTR) | STATE(RTS) | STATE(SQD) | STATE(SQE))
#define ERROR_EVENTS (EVENT(QP_FATAL) | EVENT(QP_REQ_ERR) | EVENT(QP_ACCESS_ERR))
#define REMOTE_RIGHTS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define WRITING_RIGHTS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

/* Completions that have not been polled. */
struct debt {
	uint32_t certain, possible, slow;
	bool solicits; /* surely, so it wakes a CQ that waits for solicited completions */
};

/* The unconfirmed requests that depend on something. */
struct usage {
	struct request *last;
	uint64_t epoch;
	bool shared; /* by more than one ordered stream */
};

struct object {
	enum bf_kind kind;
	uint32_t id;
	unsigned line;
	bool side;
	bool alive;
	bool tainted;
	bool destroy_refused;
	unsigned users[SURELY + 1]; /* live objects, by the odds that they keep it from going */
	struct {
		struct object *object;
		enum odds odds;
	} parents[MAX_PARENTS];
	struct object *earlier; /* in the program */
	struct object *domain;	/* the PD that it is in; for a PD, the one that protects */
	struct object *pd;	/* the one that it was made with, which may be a parent domain */
	struct usage usage;
	uint32_t events_due, events_allowed, events_seen;
	const struct request *event_cause;
	bool on_event_list;
};

struct layout {
	struct bf_sge *entries;
	size_t count;
	uint64_t skip, rounds;
	uint64_t round_length;
};

/* An MR, a window or an mkey. */
struct region {
	struct object object;
	uint32_t lkey, rkey;
	bool valid;    /* registered, bound or configured */
	bool doubtful; /* it may or may not reach anything within its hull */
	bool receives; /* a message has met a receive in it */
	uint32_t access;
	uint64_t start, length; /* as its keys address it */
	uint64_t address;	/* of the first byte: virtual for an MR, in the MR for a window */
	uint64_t low, high;	/* the hull of all the memory that it has ever reached */
	uint64_t changed_at;
	struct request *changer; /* the last request to change it */

	bool has_windows; /* one has been bound to this MR, or an mkey laid over it */
	unsigned window_type;
	struct region *mr;
	struct qp *bound_through;
	unsigned bound_resets; /* of that QP, at the bind */

	uint32_t max_entries, mkey_flags;
	struct layout layout;
	struct signature signature;
	bool signature_doubtful;
	bool library_doubtful; /* a batch that set its signature was dropped */
	/* The latest request to set or reset its signature, until the device has run that. */
	const struct mkey_change *awaited_change;
	unsigned transfers; /* since its signature was configured */
	enum odds error_odds;
	struct signature_error error;
	struct request *error_request; /* whose completion follows the error's */
	uint64_t error_at, checked_blurs;
};

struct channel {
	struct object object;
	unsigned due;
};

struct cq {
	struct object object;
	struct cq *next;
	struct channel *channel;
	uint32_t size;
	uint32_t scatter_bytes;
	bool extended, devx, ignores_overrun, tells_unsolicited;
	struct debt debt;
	uint32_t stale; /* entries that may lie in it and stand for no live request */
	uint32_t held;	/* entries that an open session has read, and not yet given back */
	bool strained;	/* it may have overrun */
	bool lapsed;	/* since then, an entry that it may have got was written off */
	bool was_strained, resized;
	bool saw_reset, saw_destroy; /* of a QP that had completions outstanding */
	bool in_session;
	uint64_t polled;
	bool armed, solicited_only, stirred, notification_due;
	unsigned arms; /* that no completion event has answered */
};

struct list {
	struct request *first, *last;
	uint32_t count;
};

struct receive_queue {
	struct object *owner;
	uint32_t depth, max_sge;
	struct list posted;	/* whose completions have not been polled */
	struct request *cursor; /* the first that no message has met */
	uint32_t met;
	struct request *first_arrival, *last_arrival;
	uint32_t arrivals;
	uint64_t total;
	/* Since it last had no arrivals: */
	bool mixed;		    /* nobody can say which arrival takes which receive */
	bool crowded;		    /* and there are more of them than receives */
	bool faulty;		    /* some receive that has been met may be faulty */
	bool risky;		    /* its senders have been told that they may not fit */
	uint64_t shortest, longest; /* receive and message */
	struct usage senders, starved, waiters;
	bool lost;
	bool listed;
	bool discarded; /* some of its receives */
};

struct srq {
	struct object object;
	struct receive_queue queue;
	struct cq *cq; /* of an XRC SRQ */
	struct object *xrcd;
	uint32_t limit;
	enum odds armed;
	unsigned spare_events; /* that earlier limits may still raise */
};

/* Why a QP may be in error, if that is not known yet. */
struct threat {
	struct request *first;
	struct request *unheard; /* the first that may stop it and succeed all the same */
	bool several;		 /* requests */
	bool mixed;		 /* they are of several streams, or a call is among them */
	bool outside;		 /* it may fail through no send of its own */
};

struct qp {
	struct object object;
	struct qp *next;
	enum bf_qp_type type;
	uint32_t number;
	struct cq *send_cq, *receive_cq;
	struct srq *srq;
	struct object *xrcd;
	uint32_t depth, max_sge, max_inline, flags;
	bool signals_all, scatters_receives, scatters_responses;
	bool acknowledged, connected, ordered;

	uint32_t states;		  /* those that it may be in now */
	enum ibv_qp_state software_state; /* the last that a call set or returned */
	struct threat threat;
	struct request *doom; /* once this has run, it has failed */
	bool error_seen;      /* a send has completed in error */
	bool reached_rts;
	bool last_wqe_seen;
	bool draining; /* it is in SQD, and has not said that it has drained */
	unsigned resets;
	bool error_unheard; /* the event of an error before a RESET may still come */
	bool lost;
	bool garbled; /* it was given a request that no WQE can express */
	bool has_windows;

	uint32_t access, qkey, mtu, timeout, retry, rnr_retry, reads_out, reads_in;
	uint32_t send_psn, receive_psn, remote_number;
	bool remote_side;
	uint64_t send_session, receive_session; /* 0 until a message has used the PSNs */
	struct qp *sent_to, *heard_from;

	struct list sends;	     /* whose completions have not been polled or implied */
	struct request *unconfirmed; /* the first */
	struct request *queued;	     /* the first that the model has not run */
	struct request *last_send;
	struct request *undecoded;
	struct request *brake;	 /* its signature error stops the queue */
	enum odds halted;	 /* the next send that is run follows one that failed */
	enum odds halted_base;	 /* the same for the first unconfirmed one */
	bool may_stall;		 /* the next send may wait behind another for ever */
	bool overshoots;	 /* a send fails only after later ones have left */
	bool impatient;		 /* a queued request needs no peer, so it may overtake */
	uint32_t extra_slots;	 /* that its sends may hold, beyond one each */
	uint32_t trailing_slots; /* those of them that belong to the last one retired */
	uint64_t total_sends;
	uint64_t first_position; /* of the first send after the last RESET */
	uint64_t drain_position; /* of the first send after the last move to SQD */
	bool dirty, awake;

	struct receive_queue own_queue;
	struct receive_queue unsolicited; /* writes that complete with no receive */
	struct receive_queue *queue;	  /* its own, its SRQ's, or NULL */
	uint32_t arrivals, certain_arrivals;
	struct debt flush_debt;
};

enum action {
	ACTION_SEND,
	ACTION_WRITE,
	ACTION_READ,
	ACTION_ATOMIC,
	ACTION_INVALIDATE,
	ACTION_BIND,
	ACTION_MEMCPY,
	ACTION_MKEY,
	ACTION_INVALID,
	ACTION_RECEIVE,
	ACTION_COUNT,
};

enum fate {
	FATE_PROPOSED,
	FATE_REFUSED,
	FATE_ABORTED,
	FATE_POSTED,
	FATE_COMPLETED,
	FATE_PASSED,	/* a later completion has implied its success */
	FATE_DISCARDED, /* by a destroy or a RESET; a completion may linger */
};

struct extent {
	uint64_t address, length;
};

/* The memory that some keys, addresses and lengths reach. If it is faulty, the granted part. */
struct place {
	enum odds faulty;
	const char *cause;     /* of a sure fault */
	bool vague;	       /* the extents only bound it */
	bool changed;	       /* since its user was last run */
	struct region *signer; /* the mkey whose signature applies */
	struct extent *extents;
	size_t count, capacity;
};

/* What a send or a write with immediate does at the receive queue. */
struct arrival {
	struct qp *target; /* NULL if it does nothing there */
	struct receive_queue *queue;
	struct cq *cq;
	struct request *next, *previous;
	struct request *receive; /* the one that it takes, unless the queue is mixed */
	enum odds odds;
	bool pending, certain;
	bool scattered; /* its bytes may travel in the CQE */
	bool offered;
	bool converted;	 /* its payload has passed the signature of its receive */
	uint64_t length; /* of the receive that it needs */
	uint32_t statuses;
	enum fault fault;
	struct debt debt;
};

struct mkey_change {
	struct layout layout;
	struct signature signature;
	bool interleaved, keeps_layout, resets_signature;
};

struct request {
	uint64_t wr_id;
	unsigned line;
	enum action action;
	enum fate fate;
	enum bf_api api;
	uint32_t opcode, flags;
	struct object *owner;
	struct qp *qp;			 /* NULL on an SRQ */
	struct request *next, *previous; /* in its list */
	struct request *successor;	 /* the next posted to its send queue */
	struct request *predecessor;
	struct request *earlier; /* in the program */
	uint64_t posted_at, ran_at, position;

	struct bf_sge *sges;
	size_t sge_count;
	uint64_t length;
	uint64_t remote, compare, swap;
	uint32_t rkey, immediate, invalidate, remote_number, qkey, srq_number, access;
	struct object *ah;
	struct region *region, *mr; /* the window or mkey; what the window is bound to */
	struct mkey_change *change;
	unsigned extra_slots;
	bool signaled, is_inline, cancelled, mutated;
	bool odd_atomic; /* its list is not one SGE of 8 bytes */

	uint32_t statuses;
	enum fault fault;
	const char *cause;
	enum odds fails;     /* that it stops its QP */
	enum odds delivery;  /* that it has its effect */
	enum odds key_fault; /* of a bind, an invalidation or an mkey's configuration */
	bool ran, waited, confirmed, failed;
	/* Something that depends on it went wrong: what it was to get, and the violation that its
	 * own can replace. */
	uint32_t foretold;
	enum fault foretold_fault;
	size_t stand_in;
	bool may_have_come; /* to a QP that has been reset or destroyed since */
	bool followed;	    /* a later send has been received */
	bool cut_off;	    /* it failed with no word from its responder */
	bool landed;	    /* it touches no more memory */
	bool may_stall, stranded, slow, inexact;
	bool scattered;	   /* its response may travel in the CQE */
	struct qp *victim; /* the responder that it may take to ERR */
	size_t first_deed, deed_count;
	struct debt debt;
	struct payload payload;
	struct arrival arrival;

	/* Of a receive: */
	bool met, soiled;
	struct request *sender;
	struct place place;
};

/* Who wrote where, to take it back or to name the culprit of a wrong byte. */
struct deed {
	struct extent extent;
	struct request *request;
};

/* A receive that holds one of several messages. */
struct claim {
	struct request *receive;
	uint64_t skipped, length;
};

/* An event with no known cause. A completion that is polled after it may yet name the defect. */
struct surprise {
	struct object *object;
	uint64_t event;
	unsigned line;
};

/* What a reset clears. */
struct progress {
	uint64_t now;
	uint64_t epoch;	     /* grows whenever nothing is unconfirmed */
	uint64_t drained_at; /* when the device was last idle with its CQs empty */
	uint64_t reruns, searched, sessions;
	struct object *objects; /* the latest */
	struct cq *cqs;
	struct qp *qps;
	struct request *last_request;
	struct debt debt;
	unsigned unconfirmed, unlanded, arrivals;
	unsigned events_due, notifications_due, strained;
	unsigned blames;
	bool dirty;
	bool tearing_down;
	bool failure_armed, failure_injected;
	bool blind;	     /* bytes that nobody was to write may change */
	const char *gave_up; /* why only crashes and leaks can still be told, or NULL */
	bool claims_opaque;  /* some offered message has unknown bytes */
	bool memory_shown;
	bool has_signatures, signatures_doubtful;
	bool has_call;
	const char *last_refusal;
	uint32_t replaced;    /* the violations that have given way to their cause, as bits */
	uint32_t batch_slots; /* that the requests of the coming batch may take */
	unsigned requests, inexact_requests, completions, reports;
	size_t violation_count;
};

enum {
	PLACE_LOCAL,
	PLACE_REMOTE,
	PLACE_SPARE,
	PLACE_COUNT
};

struct bf_judge {
	const struct bf_device *device;
	const struct bf_profile *profile;
	struct progress run;
	struct bf_record call;
	struct arena arena, payloads;
	struct shadow shadow;
	struct map objects, requests, keys, numbers, messages, seen_features;
	VECTOR(struct request *) batch;
	VECTOR(struct qp *) busy;
	VECTOR(struct receive_queue *) queues; /* that have had arrivals of late */
	VECTOR(struct object *) eventful;
	VECTOR(struct surprise) surprises;
	VECTOR(struct deed) deeds;
	VECTOR(struct claim) claims;
	VECTOR(uint32_t) features;
	struct place places[PLACE_COUNT];
	struct bf_violation violations[MAX_VIOLATIONS];
};

#define DEVICE_HAS(judge, feature) (!!((judge)->device->features & BF_BIT(BF_HAS_##feature)))
#define ARGUMENT(judge, field) bf_get(&(judge)->call, BF_F_##field)
#define GIVEN(judge, field) bf_has(&(judge)->call, BF_F_##field)

/* A limit that the device does not state is no limit. */
static inline uint64_t device_limit(const struct bf_judge *judge, enum bf_field field)
{
	return bf_has(&judge->device->limits, field) ? judge->device->limits.values[field]
						     : UINT64_MAX;
}

static inline bool takes_receive(const struct request *request)
{
	return request->action == ACTION_SEND ||
	       (request->action == ACTION_WRITE && request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM);
}

static inline bool has_immediate(const struct request *request)
{
	return request->opcode == IBV_WR_SEND_WITH_IMM ||
	       request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

static inline bool has_response(const struct request *request)
{
	return request->action == ACTION_READ || request->action == ACTION_ATOMIC;
}

static inline bool needs_peer(const struct request *request)
{
	return request->action <= ACTION_ATOMIC;
}

/* Whether a RESET removes the completions of an SRQ. A QP does not know the CQs of XRC's. */
static inline bool is_purged_queue(const struct bf_judge *judge, const struct receive_queue *queue)
{
	return judge->profile->purges_completions && !queue->lost &&
	       !((const struct srq *)queue->owner)->xrcd;
}

static inline bool is_datagram(const struct qp *qp)
{
	return qp->type == BF_QP_UD || qp->type == BF_QP_SRD;
}

static inline uint64_t low_bits(uint64_t value, uint64_t bits)
{
	return value & (BF_BIT(bits) - 1);
}

#endif
