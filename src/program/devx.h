/* The values of the words in vocabulary/devx.def that describe DevX objects and their commands. */
#ifndef BF_PROGRAM_DEVX_H
#define BF_PROGRAM_DEVX_H

enum bf_devx_object {
	BF_DEVX_UMEM, /* reg_umem makes it, so it has no word */
	BF_DEVX_UAR,
	BF_DEVX_UAR_NC,
	BF_DEVX_UAR_DEDICATED,
	BF_DEVX_VAR,
	BF_DEVX_VAR_TLP,
	BF_DEVX_PACING,
	BF_DEVX_PACING_DEDICATED,
	BF_DEVX_RESERVED_QPN,
	BF_DEVX_MSI_VECTOR,
	BF_DEVX_EQ,
	BF_DEVX_CMD_COMP,
	BF_DEVX_EVENT_CHANNEL,
	BF_DEVX_COOKIE_CHANNEL, /* an event channel that omits the events' data */
	BF_DEVX_PD,
	BF_DEVX_TRANSPORT_DOMAIN,
	BF_DEVX_FLOW_COUNTER,
	BF_DEVX_QPN_RANGE,
	BF_DEVX_CQ,
	BF_DEVX_OBJECT_COUNT,
};

/* Objects that one pair of calls makes and destroys. */
enum bf_devx_family {
	BF_FAMILY_UMEM,
	BF_FAMILY_UAR,
	BF_FAMILY_VAR,
	BF_FAMILY_PACING,
	BF_FAMILY_RESERVED_QPN,
	BF_FAMILY_MSI_VECTOR,
	BF_FAMILY_EQ,
	BF_FAMILY_CMD_COMP,
	BF_FAMILY_EVENT_CHANNEL,
	BF_FAMILY_OBJ, /* mlx5dv_devx_obj_create */
	BF_FAMILY_COUNT,
};

enum bf_devx_family bf_devx_family(enum bf_devx_object object);

/* The firmware's object that a query or a modify names. */
enum bf_devx_context {
	BF_CONTEXT_NONE,
	BF_CONTEXT_QP,
	BF_CONTEXT_CQ,
	BF_CONTEXT_RMP, /* a basic SRQ */
	BF_CONTEXT_XRC_SRQ,
	BF_CONTEXT_FLOW_COUNTER,
	BF_CONTEXT_COUNT,
};

enum bf_devx_general {
	BF_GENERAL_NOP,
	BF_GENERAL_QUERY_CAPS,
	BF_GENERAL_QUERY_LAG,
};

enum bf_devx_fault {
	BF_DEVX_NO_FAULT,
	BF_DEVX_WRONG_CALL,   /* the opcode belongs to another of the calls */
	BF_DEVX_WRONG_NUMBER, /* the command names another object than the handle does */
	BF_DEVX_WRONG_OP_MOD,
};

enum bf_umem_source {
	BF_UMEM_MEMORY,
	BF_UMEM_DMABUF,
	BF_UMEM_NO_DESCRIPTOR,
	BF_UMEM_WRONG_DESCRIPTOR,
};

/* A flag, or a bit of a comp_mask, that no library knows. */
#define BF_DEVX_UNKNOWN_FLAG (1U << 30)
/* In `devx_events`, whose other bits are numbered by enum ibv_event_type: a number above 255. */
#define BF_DEVX_INVALID_EVENT 31

#endif
