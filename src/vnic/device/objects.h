/*
 * Devices and their objects. A device names each object by a number.
 *
 * The user makes an object here, fills in its fields, holds what they point to, and has the model
 * check and start its rings. The model's own state lies behind `data`, zeroed.
 */
#ifndef BF_VNIC_DEVICE_OBJECTS_H
#define BF_VNIC_DEVICE_OBJECTS_H

#include "src/vnic/device/numbers.h"

#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>

#define NIC_MAX_HELD 10
#define NIC_RKEY_FLIP 0x80 /* where rkeys have been chosen to differ */

enum nic_kind {
	NIC_PD,
	NIC_XRCD,
	NIC_KEY,
	NIC_AH,
	NIC_CQ,
	NIC_SRQ,
	NIC_QP,
	NIC_OTHER, /* a bare struct nic_object, such as a UMEM or a UAR */
	NIC_KIND_COUNT,
};

/* A port on the fabric: part of its LIDs and of its GIDs. Nothing answers at zero. */
typedef uint16_t nic_address;

TAILQ_HEAD(nic_objects, nic_object);

struct nic_device {
	const char *name;
	const struct nic_model *model;
	bool is_roce;
	bool is_older; /* of its model's two chips */
	unsigned index;
	nic_address address;
	/* The model's `describe` fills these in, but for GUIDs, the LID and the port's state. */
	struct ib_uverbs_ex_query_device_resp attributes;
	struct ib_uverbs_query_port_resp port;
	unsigned vectors;
	struct nic_table numbers[NIC_KIND_COUNT];
	uint32_t null_key; /* if not 0, a local key that reads as zeros and takes any write */
	uint8_t key_tag;
	uint32_t key_freed_last;
	uint32_t mkey_freed_last; /* the number of a key that is no region */
	uint32_t qp_freed_last;
};

struct nic_object {
	enum nic_kind kind;
	uint32_t number;     /* the PDN, CQN, QPN, ...; for a key, its upper 24 bits */
	bool is_released;    /* by the user, while other objects hold it */
	bool is_suspended;   /* the user wants no work done for it */
	bool is_unreachable; /* the bus has refused its ring or its doorbell record */
	struct nic_device *device;
	void *data;
	void *user;
	unsigned users;
	unsigned held_count;
	struct nic_object *held[NIC_MAX_HELD];
	TAILQ_ENTRY(nic_object) in_kind;
};

struct nic_pd {
	struct nic_object object;
};

struct nic_xrcd {
	struct nic_object object;
	uint32_t domain; /* several objects may stand for one */
};

struct nic_ah {
	struct nic_object object;
	struct nic_pd *pd;
	nic_address address;
	uint8_t gid[16];
};

struct nic_key {
	struct nic_object object;
	uint32_t value; /* a bind may change the low byte */
	struct nic_pd *pd;
	bool is_region;	   /* it maps its range straight onto the bus, and no WQE can change it */
	bool is_on_demand; /* a region whose pages are found at each access */
	uint8_t rkey_flip; /* the bits in which a region's rkey differs from `value` */
	bool is_valid;
	bool remote_invalidate; /* a send with invalidate may clear is_valid */
	uint8_t window_type;	/* 0, or enum ibv_mw_type; a window serves no local access */
	uint32_t bound_qp;	/* if not zero, the only QP that may use it */
	unsigned rights;	/* enum ibv_access_flags */
	uint64_t start;
	uint64_t length;
	uint64_t memory;		 /* of a region: the bus address of its first byte */
	const struct nic_layout *layout; /* NULL for a region */
};

struct nic_cq {
	struct nic_object object;
	uint32_t entries;	   /* that it can hold */
	uint16_t moderation_count; /* moderation only delays events, so these have no effect */
	uint16_t moderation_period;
	bool has_interrupt;
	bool overrun;
};

struct nic_srq {
	struct nic_object object;
	struct nic_pd *pd;
	struct nic_xrcd *xrcd; /* XRC only */
	struct nic_tags *tags; /* tag matching only */
	struct nic_cq *cq;     /* of those two */
	uint32_t max_wr;
	uint32_t max_sge;
	uint32_t limit; /* armed unless zero */
};

enum nic_transport {
	NIC_RC,
	NIC_UC,
	NIC_UD,
	NIC_XRC_SEND,
	NIC_XRC_TARGET,
	NIC_DC_SEND,
	NIC_DC_TARGET,
	NIC_SRD,
	NIC_TRANSPORT_COUNT,
};

#define NIC_LOG_MAX_FAILED_STREAMS 4

/* An error of a DC initiator that has streams stops only the request's stream. */
struct nic_streams {
	uint8_t limit; /* the QP fails when so many have; 0 if it has no streams */
	uint8_t failed_count;
	uint16_t failed[BF_BIT(NIC_LOG_MAX_FAILED_STREAMS)];
};

/* What a completion counter may count, in the order of the bits that verbs has for them. */
enum nic_counted {
	NIC_COUNTS_SEND,
	NIC_COUNTS_RECEIVE,
	NIC_COUNTS_READ,
	NIC_COUNTS_REMOTE_READ,
	NIC_COUNTS_WRITE,
	NIC_COUNTS_REMOTE_WRITE,
	NIC_COUNTED_KINDS,
};

struct nic_qp {
	struct nic_object object;
	enum nic_transport transport;
	struct nic_pd *pd; /* any of these four may be NULL */
	struct nic_cq *send_cq;
	struct nic_cq *receive_cq;
	struct nic_srq *srq;
	enum ibv_qp_state state; /* change it with bf_nic_qp_move */
	/* What modifies have set. The PSNs move on with the traffic, and RESET clears it all. */
	struct ib_uverbs_modify_qp attributes;
	nic_address peer; /* of a connected QP */
	uint64_t dc_key;  /* of a DC target */
	uint32_t domain;  /* of an XRC target */
	struct nic_streams streams;
	struct nic_counter *counters[NIC_COUNTED_KINDS];
	LIST_HEAD(, nic_membership) groups;
	bool lacks_atomics;   /* its context was told that the device has none */
	bool blocks_loopback; /* it gets none of its own multicasts */
	/* Messages of up to this many bytes go into the receive's CQE, with no key check. */
	uint32_t scatter_limit;
	/* Writes with immediate take no receive. Both ends must agree. */
	bool is_unsolicited;

	/* The transport's own. */
	bool is_established; /* a packet has come since RESET */
	bool announce_drain;
	bool announce_last_wqe;
	bool corrupts_next_packet; /* by the lie that is aimed at a bystander */
	uint64_t last_step;
	uint64_t taken_in_step;
	uint64_t work_since_idle; /* requests and packets */
	nic_address answered_by;  /* the last port that did */
	TAILQ_HEAD(nic_transfers, nic_transfer) transfers;
	struct nic_transfers rendezvous; /* the device's own requests, which go before the ring's */
	LIST_HEAD(, nic_inbound) inbounds;
};

/* The live objects of each kind, on all devices, oldest first. */
extern struct nic_objects bf_nic_live[NIC_KIND_COUNT];

#define NIC_EACH(variable, kind)                                                                   \
	for ((variable) = (void *)TAILQ_FIRST(&bf_nic_live[kind]); (variable);                     \
	     (variable) = (void *)TAILQ_NEXT(&(variable)->object, in_kind))

/* Takes any number, and returns NULL if there is no such object. */
static inline void *bf_nic_by_number(const struct nic_device *device, enum nic_kind kind,
				     uint32_t number)
{
	return bf_nic_table_find(&device->numbers[kind], number);
}

/* These return NULL if numbers or memory have run out. A QP starts in RESET and a key invalid. */
void *bf_nic_object_new(struct nic_device *device, enum nic_kind kind);
struct nic_key *bf_nic_region_new(struct nic_device *device);
struct nic_key *bf_nic_mkey_new(struct nic_device *device);

/* Keeps `held` (which may be NULL) alive for as long as `object` lives, and returns it. */
void *bf_nic_object_hold(struct nic_object *object, void *held);
void bf_nic_object_drop(struct nic_object *object, void *held);

/* Destroys an object and discards its work: now, or when the last that holds it is destroyed. */
void bf_nic_object_release(struct nic_object *object);

/* The oldest address handle in the PD for that port, or NULL. */
struct nic_ah *bf_nic_ah_for(const struct nic_pd *pd, nic_address address);

#endif
