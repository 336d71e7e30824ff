/*
 * Devices, their open contexts, and the objects that the kernel would keep for them.
 *
 * An object has a handle, by which its context names it, and a number, by which the device does.
 * The front end's own state lies behind `data`, zeroed, in the size that its driver asks for.
 */
#ifndef BF_VNIC_CORE_OBJECTS_H
#define BF_VNIC_CORE_OBJECTS_H

#include "src/vnic/core/nic.h"

#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>

#define NIC_DEVICE_COUNT 6
#define NIC_PORTS_PER_NODE 8
#define NIC_MAX_HELD 8
#define NIC_NO_HANDLE UINT32_MAX

enum nic_kind {
	NIC_PD,
	NIC_XRCD,
	NIC_KEY,
	NIC_AH,
	NIC_CQ,
	NIC_SRQ,
	NIC_QP,
	NIC_OTHER, /* a bare struct nic_object: a UMEM, a UAR, a second handle for an XRC target */
	NIC_KIND_COUNT,
};

/* The numbers of one kind on one device, or the handles of one context. */
struct nic_table {
	struct nic_object **slots;
	uint32_t capacity;
	uint32_t first;
	uint32_t limit; /* how many there may be */
	uint32_t used;
	uint32_t next; /* the slot at which the search for a free one starts */
};

/* A port on the fabric: its LID, which is also part of its GIDs. Nothing answers at zero. */
typedef uint16_t nic_address;

TAILQ_HEAD(nic_objects, nic_object);

struct nic_device {
	const char *name;
	const struct nic_driver *driver;
	bool is_roce;
	bool is_hidden;
	unsigned index;
	nic_address address;
	/* The driver's `describe` fills these in, but for GUIDs, the LID and the port's state. */
	struct ib_uverbs_ex_query_device_resp attributes;
	struct ib_uverbs_query_port_resp port;
	unsigned vectors;
	struct nic_table numbers[NIC_KIND_COUNT];
	uint8_t key_tag;
	uint32_t key_freed_last;
	uint32_t qp_freed_last;
};

struct nic_context {
	struct nic_device *device;
	void *data;
	bool is_open; /* GET_CONTEXT has succeeded */
	unsigned descriptors;
	struct nic_table handles;
	struct nic_objects objects;
	struct nic_channel *events;
};

struct nic_object {
	enum nic_kind kind;
	uint16_t type;	   /* what its handle is: UVERBS_OBJECT_QP, MLX5_IB_OBJECT_DEVX_OBJ, ... */
	bool is_inherited; /* from the parent of a fork, for whom it works */
	uint32_t handle;
	uint32_t number; /* the PDN, CQN, QPN, ...; for a key, its upper 24 bits */
	struct nic_context *context;
	struct nic_device *device;
	void *data;
	uint64_t user_handle;
	struct nic_channel *events; /* where its async events go; NULL drops them */
	uint32_t events_read;
	uint32_t completion_events_read;
	unsigned users;
	unsigned held_count;
	struct nic_object *held[NIC_MAX_HELD];
	TAILQ_ENTRY(nic_object) in_context;
	TAILQ_ENTRY(nic_object) in_kind;
};

struct nic_pd {
	struct nic_object object;
};

struct nic_xrcd {
	struct nic_object object;
	uint32_t domain;  /* the same for all that were opened on one file */
	uint64_t file[2]; /* its device and inode, or zeros */
};

struct nic_ah {
	struct nic_object object;
	struct nic_pd *pd;
	nic_address address;
};

struct nic_cq {
	struct nic_object object;
	uint32_t entries; /* as asked; the driver's `create_cq` sets what it gives */
	uint32_t flags;	  /* IB_UVERBS_CQ_FLAGS_* */
	bool overrun;
	struct nic_channel *channel;
};

struct nic_srq {
	struct nic_object object;
	struct nic_pd *pd;
	struct nic_xrcd *xrcd; /* XRC only, as is the CQ */
	struct nic_cq *cq;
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

struct nic_qp {
	struct nic_object object;
	enum ibv_qp_type type;
	enum nic_transport transport; /* follows from the type, but for IBV_QPT_DRIVER */
	struct nic_pd *pd;	      /* any of these five may be NULL */
	struct nic_xrcd *xrcd;
	struct nic_cq *send_cq;
	struct nic_cq *receive_cq;
	struct nic_srq *srq;
	struct ibv_qp_cap cap;
	uint32_t create_flags; /* IB_UVERBS_QP_CREATE_*, without SQ_SIG_ALL */
	bool signal_all;       /* only for queries: the core goes by each WQE's flags */

	enum ibv_qp_state state;       /* the device's; change it with bf_nic_qp_move */
	enum ibv_qp_state known_state; /* the kernel's: what the last modify set */
	/* What modifies have set. The PSNs move on with the traffic, and RESET clears it all. */
	struct ib_uverbs_modify_qp attributes;
	nic_address peer; /* of a connected QP */
	uint64_t dc_key;  /* of a DC target */
	/* Messages of up to this many bytes go into the receive's CQE, with no key check. */
	uint32_t scatter_limit;
	/* Writes with immediate take no receive. Both ends must agree. */
	bool is_unsolicited;

	/* The core's own. */
	bool announce_drain;
	bool is_harmed; /* by the lie that is aimed at a bystander */
	uint64_t last_step;
	uint64_t taken_in_step;
	TAILQ_HEAD(nic_transfers, nic_transfer) transfers;
	LIST_HEAD(, nic_arrival) arrivals;
};

extern struct nic_device bf_nic_devices[NIC_DEVICE_COUNT];

/* The live objects of each kind, on all devices, oldest first. */
extern struct nic_objects bf_nic_live[NIC_KIND_COUNT];

#define NIC_EACH(variable, kind)                                                                   \
	for ((variable) = (void *)TAILQ_FIRST(&bf_nic_live[kind]); (variable);                     \
	     (variable) = (void *)TAILQ_NEXT(&(variable)->object, in_kind))

void bf_nic_devices_start(void);

/* Gives the devices the addresses of a node on the fabric. A process on its own is node 0. */
void bf_nic_devices_place(unsigned node);

/* Numbers and keys are issued from the start again. */
void bf_nic_devices_rewind(void);

/* NULL unless the address is in this process. */
struct nic_device *bf_nic_device_at(nic_address address);

struct nic_context *bf_nic_context_new(struct nic_device *device);

/* Drops a descriptor's reference. The last one destroys all of the context's objects. */
void bf_nic_context_release(struct nic_context *context);

/*
 * Makes an object of the kind's struct, with a handle and a number. Returns NULL if either has run
 * out. The generic commands do this themselves; a front end does it for what DevX creates, and then
 * fills in the fields and holds what they point to. A QP starts in RESET and a key invalid.
 */
void *bf_nic_object_new(struct nic_context *context, enum nic_kind kind, uint16_t type);

/* Keeps `held` (which may be NULL) busy for as long as `object` lives, and returns it. */
void *bf_nic_object_hold(struct nic_object *object, void *held);
void bf_nic_object_drop(struct nic_object *object, void *held);

/*
 * Returns EBUSY if the object is held. Otherwise calls the driver's `destroy`, discards the
 * object's work and unread events, and frees it.
 */
int bf_nic_object_destroy(struct nic_object *object);

/* Takes a held object's handle away. It is destroyed when its last user is. */
void bf_nic_object_abandon(struct nic_object *object);

/* These return NULL if there is no such object. */
void *bf_nic_by_handle(const struct nic_context *context, uint16_t type, uint64_t handle);
void *bf_nic_by_number(const struct nic_device *device, enum nic_kind kind, uint32_t number);

/* Returns false if the port's table has no GID at the index. */
bool bf_nic_gid(const struct nic_device *device, unsigned index, uint8_t gid[16]);

/* Whom a packet from `device` reaches: by LID on InfiniBand, otherwise by GID. */
nic_address bf_nic_route(const struct nic_device *device, uint16_t lid, const uint8_t gid[16]);

/* The Ethernet address that the kernel would resolve for a port. */
void bf_nic_mac(nic_address address, uint8_t mac[6]);

/* The kernel's ib_modify_qp_is_ok, and EFA's variant for SRD. `mask` is an ibv_qp_attr_mask. */
bool bf_nic_transition_is_legal(enum nic_transport transport, enum ibv_qp_state from,
				enum ibv_qp_state to, uint32_t mask);

/* Stores the attributes that the request's mask names. */
void bf_nic_qp_store(struct nic_qp *qp, const struct ib_uverbs_modify_qp *request);

/*
 * Changes the device's state of a QP, with no check. RESET discards its work and calls the driver's
 * `reset`. ERR flushes from the next step on, and raises LAST_WQE_REACHED on a QP with an SRQ.
 */
void bf_nic_qp_move(struct nic_qp *qp, enum ibv_qp_state state);

/* Takes a QP from RTS to SQD, and raises SQ_DRAINED when the WQEs that it has taken are done. */
void bf_nic_qp_drain(struct nic_qp *qp);

#endif
