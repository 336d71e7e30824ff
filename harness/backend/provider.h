/*
 * What is particular to a provider. The planner asks only for what `describe` has offered, so the
 * rest may be NULL. A new provider is a file in providers/ and a row in devices.c.
 */
#ifndef BF_HARNESS_BACKEND_PROVIDER_H
#define BF_HARNESS_BACKEND_PROVIDER_H

#include "harness/backend/objects.h"

/* Adds one request to an ibv_wr_start session. */
typedef void backend_builder(struct bf_backend *b, const struct object *qp,
			     const struct bf_record *request);

/* Adds the driver's own answers to those of a query of the device: see answers.h. */
struct ib_uverbs_query_device_resp;
typedef void backend_device_witness(struct bf_backend *b, const struct bf_record *call,
				    const struct ib_uverbs_query_device_resp *base);

struct provider {
	const char *name; /* as in the file name of its library */
	/* Is tried on every device, and gives NULL for one that it cannot open. */
	struct ibv_context *(*open_context)(struct ibv_device *device);
	/* Once both sides are open. `close` follows even if it fails. */
	int (*open)(struct devices *devices, struct bf_error *error);
	void (*close)(struct devices *devices);
	/* Adds to the features and limits that verbs report. */
	void (*describe)(const struct probe *probe);
	backend_device_witness *witness_device;
	/* Adds to what a second host needs to reach it. */
	void (*describe_port)(const struct devices *devices, struct bf_port_address *port);

	/* With direct verbs. */
	struct ibv_cq_ex *(*create_cq)(struct bf_backend *b, struct ibv_context *context,
				       const struct bf_record *call,
				       struct ibv_cq_init_attr_ex *attributes);
	struct ibv_qp *(*create_qp)(struct ibv_context *context, const struct bf_record *call,
				    struct ibv_qp_init_attr_ex *attributes);
	/* From raw commands. They set the object's `ops`, and return its handle. */
	void *(*create_own_cq)(struct bf_backend *b, const struct bf_record *call,
			       struct object *cq);
	void *(*create_own_qp)(struct bf_backend *b, const struct bf_record *call,
			       struct object *qp);
	/* A QP of verbs, by a raw command. */
	int (*modify_by_command)(struct bf_backend *b, const struct bf_record *call,
				 struct object *qp, const struct ibv_qp_attr *attributes);
	/* After the destruction of a verbs object that has `own`. */
	void (*release)(struct bf_backend *b, struct object *object);

	/* Calls its own readers on the current completion. */
	void (*read_completion)(const struct object *cq, bool is_received,
				struct bf_record *completion);
	backend_builder *set_dc_address, *set_hints, *build_raw;
	backend_builder *builders[BF_OP_COUNT]; /* its own kinds of work request */
	backend_handler *calls[BF_OP_COUNT];	/* its own calls */
};

/* For an object that verbs cannot handle. Each behaves as its verb does. */
struct object_ops {
	int (*destroy)(struct object *object);
	int (*modify_qp)(struct bf_backend *b, const struct bf_record *call, struct object *qp,
			 const struct ibv_qp_attr *attributes);
	int (*query_qp)(const struct object *qp, enum ibv_qp_state *state);
	int (*post)(struct bf_backend *b, struct object *qp, size_t count);
	int (*poll)(struct bf_backend *b, struct object *cq, int most, struct ibv_wc *completions);
};

backend_device_witness backend_mlx5_witness_device, backend_efa_witness_device;
extern const struct provider backend_mlx5, backend_efa, backend_hns, backend_iwarp;

#endif
