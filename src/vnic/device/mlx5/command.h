/*
 * A command to the firmware, and its answer. A field is named by its offset and its width in bits,
 * counted from the most significant bit of big-endian words.
 */
#ifndef BF_VNIC_DEVICE_MLX5_COMMAND_H
#define BF_VNIC_DEVICE_MLX5_COMMAND_H

#include "src/vnic/device/mlx5/mlx5.h"

enum mlx5_command_opcode {
	MLX5_QUERY_HCA_CAP = 0x100,
	MLX5_CREATE_MKEY = 0x200,
	MLX5_QUERY_MKEY = 0x201,
	MLX5_CREATE_CQ = 0x400,
	MLX5_QUERY_CQ = 0x402,
	MLX5_MODIFY_CQ = 0x403,
	MLX5_CREATE_QP = 0x500,
	MLX5_RST2INIT_QP = 0x502,
	MLX5_INIT2RTR_QP = 0x503,
	MLX5_RTR2RTS_QP = 0x504,
	MLX5_RTS2RTS_QP = 0x505,
	MLX5_SQERR2RTS_QP = 0x506,
	MLX5_2ERR_QP = 0x507,
	MLX5_2RST_QP = 0x50a,
	MLX5_QUERY_QP = 0x50b,
	MLX5_SQD2RTS_QP = 0x50c,
	MLX5_INIT2INIT_QP = 0x50e,
	MLX5_CREATE_PSV = 0x600,
	MLX5_QUERY_XRC_SRQ = 0x707,
	MLX5_ARM_XRC_SRQ = 0x708,
	MLX5_QUERY_ROCE_ADDRESS = 0x760,
	MLX5_QUERY_HCA_VPORT_CONTEXT = 0x762,
	MLX5_QUERY_HCA_VPORT_GID = 0x764,
	MLX5_ALLOC_PD = 0x800,
	MLX5_NOP = 0x80d,
	MLX5_ALLOC_TRANSPORT_DOMAIN = 0x816,
	MLX5_QUERY_LAG = 0x842,
	MLX5_MODIFY_RMP = 0x90d,
	MLX5_QUERY_RMP = 0x90f,
	MLX5_ALLOC_FLOW_COUNTER = 0x939,
	MLX5_QUERY_FLOW_COUNTER = 0x93b,
	MLX5_CREATE_GENERAL_OBJECT = 0xa00,
};

enum mlx5_status {
	MLX5_OK,
	MLX5_BAD_OPERATION = 0x02,
	MLX5_BAD_PARAMETER = 0x03,
	MLX5_BAD_RESOURCE = 0x05,
	MLX5_LIMIT_EXCEEDED = 0x08,
	MLX5_BAD_QP_STATE = 0x10,
	MLX5_BAD_INPUT_LENGTH = 0x50,
};

/* The sizes in bytes of the shortest commands, and of those that hold a context. */
#define MLX5_SHORT_COMMAND 0x10
#define MLX5_LONG_COMMAND 0x110
/* No field that the firmware reads or writes lies beyond this. */
#define MLX5_MAILBOX 0x140

#define IN_OPCODE 0x00, 16
#define IN_MODIFIER 0x30, 16
#define IN_NUMBER 0x48, 24
#define OUT_STATUS 0x00, 8
#define OUT_SYNDROME 0x20, 32
#define OUT_NUMBER 0x48, 24

/* The user copies the input in and the output out. Input that is not there reads as zeros. */
struct mlx5_command {
	struct nic_device *device;
	uint64_t lacks;	   /* enum bf_vnic_lack: what the caller is to be told that it is without */
	size_t input_size; /* as it was given, which may be more than fits */
	uint8_t input[MLX5_MAILBOX];
	uint8_t output[MLX5_MAILBOX]; /* zeros at first */
	struct nic_object *object;    /* that it acts on, or that it has made */
};

uint64_t bf_mlx5_get(const struct mlx5_command *command, unsigned offset, unsigned width);
void bf_mlx5_set(struct mlx5_command *command, unsigned offset, unsigned width, uint64_t value);

#endif
