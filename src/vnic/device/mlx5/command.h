/*
 * A command to the firmware, and its answer. A field is named by its offset and its width in bits,
 * counted from the most significant bit of big-endian words.
 */
#ifndef BF_VNIC_DEVICE_MLX5_COMMAND_H
#define BF_VNIC_DEVICE_MLX5_COMMAND_H

#include "src/vnic/device/mlx5/mlx5.h"

enum mlx5_command_opcode {
	MLX5_QUERY_HCA_CAP = 0x100,
	MLX5_QUERY_ADAPTER = 0x101,
	MLX5_INIT_HCA = 0x102,
	MLX5_TEARDOWN_HCA = 0x103,
	MLX5_ENABLE_HCA = 0x104,
	MLX5_DISABLE_HCA = 0x105,
	MLX5_QUERY_PAGES = 0x107,
	MLX5_SET_HCA_CAP = 0x109,
	MLX5_QUERY_ISSI = 0x10a,
	MLX5_SET_ISSI = 0x10b,
	MLX5_CREATE_MKEY = 0x200,
	MLX5_QUERY_MKEY = 0x201,
	MLX5_DESTROY_MKEY = 0x202,
	MLX5_QUERY_SPECIAL_CONTEXTS = 0x203,
	MLX5_PAGE_FAULT_RESUME = 0x204,
	MLX5_ALLOC_MEMIC = 0x205,
	MLX5_DEALLOC_MEMIC = 0x206,
	MLX5_MODIFY_MEMIC = 0x207,
	MLX5_CREATE_EQ = 0x301,
	MLX5_DESTROY_EQ = 0x302,
	MLX5_CREATE_CQ = 0x400,
	MLX5_DESTROY_CQ = 0x401,
	MLX5_QUERY_CQ = 0x402,
	MLX5_MODIFY_CQ = 0x403,
	MLX5_CREATE_QP = 0x500,
	MLX5_DESTROY_QP = 0x501,
	MLX5_RST2INIT_QP = 0x502,
	MLX5_INIT2RTR_QP = 0x503,
	MLX5_RTR2RTS_QP = 0x504,
	MLX5_RTS2RTS_QP = 0x505,
	MLX5_SQERR2RTS_QP = 0x506,
	MLX5_2ERR_QP = 0x507,
	MLX5_2RST_QP = 0x50a,
	MLX5_QUERY_QP = 0x50b,
	MLX5_SQD2RTS_QP = 0x50c,
	MLX5_MAD_IFC = 0x50d,
	MLX5_INIT2INIT_QP = 0x50e,
	MLX5_CREATE_PSV = 0x600,
	MLX5_DESTROY_PSV = 0x601,
	MLX5_ARM_RQ = 0x703,
	MLX5_CREATE_XRC_SRQ = 0x705,
	MLX5_DESTROY_XRC_SRQ = 0x706,
	MLX5_QUERY_XRC_SRQ = 0x707,
	MLX5_ARM_XRC_SRQ = 0x708,
	MLX5_CREATE_DCT = 0x710,
	MLX5_DESTROY_DCT = 0x711,
	MLX5_DRAIN_DCT = 0x712,
	MLX5_QUERY_DCT = 0x713,
	MLX5_CREATE_XRQ = 0x717,
	MLX5_DESTROY_XRQ = 0x718,
	MLX5_QUERY_XRQ = 0x719,
	MLX5_QUERY_ROCE_ADDRESS = 0x760,
	MLX5_QUERY_HCA_VPORT_CONTEXT = 0x762,
	MLX5_MODIFY_HCA_VPORT_CONTEXT = 0x763,
	MLX5_QUERY_HCA_VPORT_GID = 0x764,
	MLX5_QUERY_HCA_VPORT_PKEY = 0x765,
	MLX5_QUERY_VPORT_COUNTER = 0x770,
	MLX5_ALLOC_Q_COUNTER = 0x771,
	MLX5_DEALLOC_Q_COUNTER = 0x772,
	MLX5_QUERY_Q_COUNTER = 0x773,
	MLX5_SET_PP_RATE_LIMIT = 0x780,
	MLX5_ALLOC_PD = 0x800,
	MLX5_DEALLOC_PD = 0x801,
	MLX5_ALLOC_UAR = 0x802,
	MLX5_DEALLOC_UAR = 0x803,
	MLX5_ACCESS_REG = 0x805,
	MLX5_ATTACH_TO_MCG = 0x806,
	MLX5_DETACH_FROM_MCG = 0x807,
	MLX5_NOP = 0x80d,
	MLX5_ALLOC_XRCD = 0x80e,
	MLX5_DEALLOC_XRCD = 0x80f,
	MLX5_ALLOC_TRANSPORT_DOMAIN = 0x816,
	MLX5_DEALLOC_TRANSPORT_DOMAIN = 0x817,
	MLX5_QUERY_LAG = 0x842,
	MLX5_CREATE_SQ = 0x904,
	MLX5_MODIFY_SQ = 0x905,
	MLX5_DESTROY_SQ = 0x906,
	MLX5_CREATE_RMP = 0x90c,
	MLX5_MODIFY_RMP = 0x90d,
	MLX5_DESTROY_RMP = 0x90e,
	MLX5_QUERY_RMP = 0x90f,
	MLX5_ALLOC_FLOW_COUNTER = 0x939,
	MLX5_DEALLOC_FLOW_COUNTER = 0x93a,
	MLX5_QUERY_FLOW_COUNTER = 0x93b,
	MLX5_CREATE_GENERAL_OBJECT = 0xa00,
	MLX5_DESTROY_GENERAL_OBJECT = 0xa03,
	MLX5_CREATE_UCTX = 0xa04,
	MLX5_DESTROY_UCTX = 0xa06,
	MLX5_CREATE_UMEM = 0xa08,
	MLX5_DESTROY_UMEM = 0xa0a,
};

enum mlx5_status {
	MLX5_OK,
	MLX5_INTERNAL_ERROR = 0x01,
	MLX5_BAD_OPERATION = 0x02,
	MLX5_BAD_PARAMETER = 0x03,
	MLX5_BAD_RESOURCE = 0x05,
	MLX5_LIMIT_EXCEEDED = 0x08,
	MLX5_BAD_RESOURCE_STATE = 0x09,
	MLX5_NO_RESOURCES = 0x0f,
	MLX5_BAD_QP_STATE = 0x10,
	MLX5_TOO_MANY_CQES = 0x40,
	MLX5_BAD_INPUT_LENGTH = 0x50,
};

/* The sizes in bytes of the shortest commands, and of those that hold a context. */
#define MLX5_SHORT_COMMAND 0x10
#define MLX5_LONG_COMMAND 0x110
/* No field that the firmware reads or writes lies beyond this. */
#define MLX5_MAILBOX 0x140

#define IN_OPCODE 0x00, 16
#define IN_CONTEXT 0x10, 16 /* of DevX, or 0 */
#define IN_MODIFIER 0x30, 16
#define IN_NUMBER 0x48, 24
#define OUT_STATUS 0x00, 8
#define OUT_SYNDROME 0x20, 32
#define OUT_NUMBER 0x48, 24

#define MLX5_LOG_LARGEST_PAGE 31

struct mlx5_command;

/* What the firmware has only on a card, where the kernel's driver sends it commands too. */
struct mlx5_card {
	/*
	 * Puts `size` bytes of the pages that the command lists from the bit `list` on onto the
	 * bus, for as long as its object lives. Returns their address, or 0.
	 */
	uint64_t (*map_pages)(struct mlx5_command *command, unsigned list, unsigned page_shift,
			      uint64_t size);
	/* Runs a request of the QP through which the driver changes regions. */
	enum ibv_wc_status (*change_region)(struct nic_qp *qp, const struct nic_send *send);
};

/* The user copies the input in and the output out. Input that is not there reads as zeros. */
struct mlx5_command {
	struct nic_device *device;
	const struct mlx5_card *card; /* NULL under the shim, where all commands are of DevX */
	const uint8_t *whole_input;   /* on a card, all `input_size` bytes */
	uint64_t lacks;	   /* enum bf_vnic_lack: what the caller is to be told that it is without */
	size_t input_size; /* as it was given, which may be more than fits */
	uint8_t input[MLX5_MAILBOX];
	uint8_t output[MLX5_MAILBOX]; /* zeros at first */
	struct nic_object *object;    /* that it acts on, or that it has made */
};

uint64_t bf_mlx5_get(const struct mlx5_command *command, unsigned offset, unsigned width);
void bf_mlx5_set(struct mlx5_command *command, unsigned offset, unsigned width, uint64_t value);

#endif
