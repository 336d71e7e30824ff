/*
 * What a front end implements: the part of the kernel's driver that checks commands, and the part
 * of the device that knows the formats of rings.
 *
 * For a command the core first makes the checks of the kernel's uverbs layer, then makes the object
 * and fills it in from the request, and then calls the driver, which checks, reads its own request,
 * adjusts the object (caps, entries, transport) and writes its own response. If the driver refuses,
 * the object is destroyed, so `destroy` must cope with a half-made one. A command whose entry is
 * NULL gets EOPNOTSUPP, unless the entry is marked optional.
 */
#ifndef BF_VNIC_CORE_DRIVER_H
#define BF_VNIC_CORE_DRIVER_H

#include "src/vnic/core/call.h"
#include "src/vnic/core/work.h"

struct nic_driver {
	uint32_t driver_id; /* RDMA_DRIVER_* */
	unsigned abi_version;
	enum ibv_node_type node_type;
	uint16_t pci_vendor;
	uint16_t pci_device;
	size_t context_size;		  /* of the context's `data` */
	size_t data_size[NIC_KIND_COUNT]; /* of an object's */
	uint32_t first_qp_number;	  /* there are attributes.base.max_qp of them */
	bool has_async_events;
	bool survives_receive_errors; /* a receive that fails leaves its QP as it was */
	/* Methods of its own. */
	const struct nic_method *methods;
	size_t method_count;

	/* Fills in the device's attributes, port and vectors. Called once. */
	void (*describe)(struct nic_device *device);
	int (*open)(struct nic_call *call);
	/* Optional: describes an open context again, to a library that imports it. */
	void (*import)(struct nic_call *call);
	/* Optional. Called after the context's objects are gone. */
	void (*close)(struct nic_context *context);
	/* Writes the driver's part of the response. */
	void (*query_device)(struct nic_call *call);
	/* Optional: finds the pages for an mmap offset that has a meaning of its own. */
	struct nic_pages *(*map)(struct nic_context *context, uint64_t offset, int protection);

	int (*alloc_pd)(struct nic_call *call, struct nic_pd *pd);
	/* Those of enum ibv_access_flags that an MR may have. */
	unsigned memory_rights;
	bool has_rereg;
	int (*create_ah)(struct nic_call *call, struct nic_ah *ah);
	int (*create_cq)(struct nic_call *call, struct nic_cq *cq);
	/* Sets cq->entries. */
	int (*resize_cq)(struct nic_call *call, struct nic_cq *cq, uint32_t entries);
	/* The limit is as asked: a driver that ignores it at creation clears it. */
	int (*create_srq)(struct nic_call *call, struct nic_srq *srq);
	/* Only checks. The core then sets the limit. */
	int (*modify_srq)(struct nic_call *call, struct nic_srq *srq,
			  const struct ib_uverbs_modify_srq *request);
	int (*create_qp)(struct nic_call *call, struct nic_qp *qp);
	/*
	 * Checks, the transition too (bf_nic_transition_is_legal), and may edit the request. The
	 * core then stores the attributes and, if the mask has a state, moves the QP. Both states
	 * are filled in, whatever the mask says.
	 */
	int (*modify_qp)(struct nic_call *call, struct nic_qp *qp,
			 struct ib_uverbs_modify_qp *request);
	/* Edits the response that the core has filled in. */
	int (*query_qp)(struct nic_call *call, struct nic_qp *qp, uint32_t mask,
			struct ib_uverbs_query_qp_resp *response);
	/* Any object, however it was made, is about to be freed. */
	void (*destroy)(struct nic_object *object);

	/*
	 * Optional: called in every step for every QP, in any state, before work is taken: the
	 * place to look for stray writes into rings.
	 */
	void (*observe)(struct nic_qp *qp);
	/* The QP has entered RESET: its rings start again. */
	void (*reset)(struct nic_qp *qp);
	/*
	 * Decodes and consumes the next WQE, or returns false. On an ordered transport it is called
	 * only when all earlier WQEs have completed, so fences hold by themselves. It is called in
	 * RTS, and in ERR and SQE to flush, when only `id` and `device_opcode` matter. To stop
	 * before a WQE, call bf_nic_qp_drain and return false.
	 */
	bool (*take_send)(struct nic_qp *qp, struct nic_send *send);
	/* Likewise; never called for a QP that has an SRQ. */
	bool (*take_receive)(struct nic_qp *qp, struct nic_receive *receive);
	bool (*take_shared_receive)(struct nic_srq *srq, struct nic_receive *receive);
	/* How many receives are posted and not taken. */
	uint32_t (*shared_receives)(struct nic_srq *srq);
	/* Runs a NIC_OP_LOCAL request. */
	enum ibv_wc_status (*execute)(struct nic_qp *qp, const struct nic_send *send);
	/* Writes a CQE. Returns false, having written nothing, if the CQ is full. */
	bool (*complete)(struct nic_cq *cq, const struct nic_completion *completion);
	/*
	 * Whether the CQ is armed and holds what it was armed for; if so, disarms it. Asked of a CQ
	 * with a channel at the start of each step and after each CQE.
	 */
	bool (*take_notification)(struct nic_cq *cq);
};

extern const struct nic_driver bf_nic_efa;
extern const struct nic_driver bf_nic_mlx5;

#endif
