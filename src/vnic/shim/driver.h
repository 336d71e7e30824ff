/*
 * What a provider's kernel driver implements.
 *
 * For a command the uverbs layer first makes its own checks, then makes the object and fills it in
 * from the request, and then calls the driver, which checks, reads its own request, adjusts the
 * object (caps, entries, transport), gives the device its rings and writes its own response. If the
 * driver refuses, the object is destroyed. A command whose entry is NULL gets EOPNOTSUPP, unless
 * the entry is marked optional.
 */
#ifndef BF_VNIC_SHIM_DRIVER_H
#define BF_VNIC_SHIM_DRIVER_H

#include "src/vnic/shim/call.h"

struct shim_driver {
	const struct nic_model *model; /* of the devices that it drives */
	uint32_t driver_id;	       /* RDMA_DRIVER_* */
	unsigned abi_version;
	enum ibv_node_type node_type;
	size_t context_size; /* of the context's `data` */
	/* Methods of its own. */
	const struct shim_method *methods;
	size_t method_count;

	int (*open)(struct shim_call *call);
	/* Optional: describes an open context again, to a library that imports it. */
	void (*import)(struct shim_call *call);
	/* Optional. Called after the context's objects are gone. */
	void (*close)(struct shim_context *context);
	/* Optional: writes the driver's part of the response. */
	void (*query_device)(struct shim_call *call);
	/* Optional: finds the pages for an mmap offset that has a meaning of its own. */
	struct shim_pages *(*map)(struct shim_context *context, uint64_t offset, int protection);
	/* Optional: whether the driver once gave pages at the offset, and now says ENOSYS. */
	bool (*is_retired)(uint64_t offset);

	void (*alloc_pd)(struct shim_call *call, struct nic_pd *pd);
	/* Those of enum ibv_access_flags that an MR may have. */
	unsigned memory_rights;
	bool has_rereg;
	bool has_dmah;
	bool lacks_port_speed;
	int (*create_ah)(struct shim_call *call, struct nic_ah *ah);
	int (*create_cq)(struct shim_call *call, struct nic_cq *cq);
	/* Sets cq->entries. */
	int (*resize_cq)(struct shim_call *call, struct nic_cq *cq, uint32_t entries);
	/* The limit is as asked: a driver that ignores it at creation clears it. */
	int (*create_srq)(struct shim_call *call, struct nic_srq *srq);
	/* Only checks. Uverbs then sets the limit. */
	int (*modify_srq)(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request);
	int (*create_qp)(struct shim_call *call, struct nic_qp *qp);
	/*
	 * Checks, the transition too (bf_shim_transition_is_legal), and may edit the request.
	 * Uverbs then stores the attributes and, if the mask has a state, moves the QP. Both states
	 * are filled in, whatever the mask says.
	 */
	int (*modify_qp)(struct shim_call *call, struct nic_qp *qp,
			 struct ib_uverbs_modify_qp *request);
	/* Optional: edits the response that uverbs has filled in. */
	int (*query_qp)(struct nic_qp *qp, uint32_t mask, struct ib_uverbs_query_qp_resp *response);
	/* Optional: the handle of any object, which may be half made, is about to be closed. */
	void (*release)(struct nic_object *object);
	/* Optional: gives the errno of a command that is chosen to fail, in place of its handler.
	 */
	int (*fail)(struct shim_call *call, int (*handler)(struct shim_call *call));
	/* Optional: is told of each event, after its usual channel. */
	void (*notify)(struct nic_object *object, int event);
	/* Fills in the rings of a CQ, an SRQ or a QP that verbs has made. */
	void (*inspect)(const struct nic_object *object, struct bf_vnic_queue *queue);
	/* If it has a page of stores.h: the library has stored the value there. */
	void (*store)(const struct shim_pages *page, size_t offset, uint64_t value);
	/* Optional: the library polls a CQ by a command. */
	int (*poll_cq)(struct nic_cq *cq);
	/* Optional, the bus's `doorbell`: finds what the library has written for the device. */
	bool (*doorbell)(struct shim_handle *queue, enum nic_doorbell which, uint32_t *value);
};

extern const struct shim_driver bf_bnxt_driver, bf_efa_driver, bf_hns_driver, bf_mlx5_driver;

#endif
