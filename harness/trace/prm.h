/* The fields of mlx5 commands that DevX objects need. A command is big-endian, counted in bits. */
#ifndef BF_HARNESS_TRACE_PRM_H
#define BF_HARNESS_TRACE_PRM_H

#include <infiniband/mlx5dv.h>
#include <stdint.h>

enum prm_opcode {
	PRM_QUERY_HCA_CAP = 0x100,
	PRM_CREATE_EQ = 0x301,
	PRM_CREATE_CQ = 0x400,
	PRM_QUERY_CQ = 0x402,
	PRM_MODIFY_CQ = 0x403,
	PRM_CREATE_QP = 0x500,
	PRM_RST2INIT = 0x502,
	PRM_INIT2RTR = 0x503,
	PRM_RTR2RTS = 0x504,
	PRM_RTS2RTS = 0x505,
	PRM_2ERR = 0x507,
	PRM_2RST = 0x50a,
	PRM_QUERY_QP = 0x50b,
	PRM_INIT2INIT = 0x50e,
	PRM_QUERY_XRC_SRQ = 0x707,
	PRM_ARM_XRC_SRQ = 0x708,
	PRM_ALLOC_PD = 0x800,
	PRM_NOP = 0x80d,
	PRM_ALLOC_TRANSPORT_DOMAIN = 0x816,
	PRM_QUERY_LAG = 0x842,
	PRM_MODIFY_RMP = 0x90d,
	PRM_QUERY_RMP = 0x90f,
	PRM_ALLOC_FLOW_COUNTER = 0x939,
	PRM_QUERY_FLOW_COUNTER = 0x93b,
	PRM_CREATE_GENERAL_OBJECT = 0xa00,
};

#define PRM_SHORT_WORDS 4 /* a command or an answer with no context */
#define PRM_LONG_WORDS 68
#define PRM_QUERY_QP_WORDS 116
#define PRM_CAPS_WORDS 1028

/* Each is an offset and a width. */
#define PRM_OPCODE 0x00, 16
#define PRM_OP_MOD 0x30, 16
#define PRM_NUMBER 0x48, 24
#define PRM_WIDE_NUMBER 0x40, 32
#define PRM_OBJECT_TYPE 0x30, 16
#define FLOW_COUNTER_NUMBER 0xe0, 32
#define CAP_LAG_PORTS 0x2fc, 4
#define LAG_REMAP_PORTS 0x70, 16

#define RMP_OLD_STATE 0x40, 4
#define RMP_CHANGES_LIMIT 0xbf, 1
#define RMP_STATE 0x108, 4
#define RMP_LIMIT 0x2b0, 16
#define RMP_LOG_SIZE 0x39b, 5
#define XRC_SRQ_NEW_LIMIT 0x70, 16
#define XRC_SRQ_LOG_SIZE 0x84, 4
#define XRC_SRQ_LIMIT 0x160, 16

#define CQC(offset) (0x80 + (offset))
#define CQC_DOORBELL_UMEM_VALID CQC(0x06), 1
#define CQC_CQE_SIZE CQC(0x08), 3
#define CQC_DOORBELL_UMEM CQC(0x20), 32
#define CQC_LOG_SIZE CQC(0x63), 5
#define CQC_UAR_PAGE CQC(0x68), 24
#define CQC_PERIOD CQC(0x84), 12
#define CQC_MAX_COUNT CQC(0x90), 16
#define CQC_EQN CQC(0xa0), 32
#define CQC_DOORBELL_OFFSET CQC(0x1e0), 32
#define CQ_CHANGES 0x60, 32
#define CQ_UMEM 0x2c0, 32
#define CQ_UMEM_VALID 0x2e0, 1

#define QPC(offset) (0xc0 + (offset))
#define QPC_STATE QPC(0x00), 4
#define QPC_LAG_PORT QPC(0x04), 4
#define QPC_SERVICE_TYPE QPC(0x08), 8
#define QPC_MIGRATION QPC(0x13), 2
#define QPC_PD QPC(0x28), 24
#define QPC_MTU QPC(0x40), 3
#define QPC_LOG_MSG_MAX QPC(0x43), 5
#define QPC_LOG_RQ_SIZE QPC(0x49), 4
#define QPC_LOG_RQ_STRIDE QPC(0x4d), 3
#define QPC_LOG_SQ_SIZE QPC(0x51), 4
#define QPC_TIMESTAMP_FORMAT QPC(0x58), 2
#define QPC_UAR_PAGE QPC(0x68), 24
#define QPC_REMOTE_QPN QPC(0xa8), 24
#define QPC_LOG_SRA_MAX QPC(0x388), 3
#define QPC_RETRY QPC(0x38d), 3
#define QPC_RNR_RETRY QPC(0x390), 3
#define QPC_SEND_PSN QPC(0x3c8), 24
#define QPC_SEND_CQN QPC(0x3e8), 24
#define QPC_LOG_RRA_MAX QPC(0x488), 3
#define QPC_ATOMIC_MODE QPC(0x48c), 4
#define QPC_REMOTE_READ QPC(0x490), 1
#define QPC_REMOTE_WRITE QPC(0x491), 1
#define QPC_REMOTE_ATOMIC QPC(0x492), 1
#define QPC_RNR_TIMER QPC(0x4a3), 5
#define QPC_RECEIVE_PSN QPC(0x4a8), 24
#define QPC_RECEIVE_CQN QPC(0x4e8), 24
#define QPC_DOORBELL_OFFSET QPC(0x520), 32
#define QPC_DOORBELL_UMEM_VALID QPC(0x683), 1
#define QPC_DOORBELL_UMEM QPC(0x720), 32
#define QP_OPTIONAL_FIELDS 0x80, 32
#define QP_UMEM 0x840, 32
#define QP_UMEM_VALID 0x860, 1

#define PATH(offset) QPC(0xc0 + (offset))
#define PATH_PKEY_INDEX PATH(0x10), 16
#define PATH_GRH PATH(0x28), 1
#define PATH_LID PATH(0x30), 16
#define PATH_TIMEOUT PATH(0x40), 5
#define PATH_GID_INDEX PATH(0x48), 8
#define PATH_HOP_LIMIT PATH(0x58), 8
#define PATH_GID_BYTE (PATH(0x80) / 8)
#define PATH_UDP_PORT PATH(0x110), 16
#define PATH_PORT PATH(0x128), 8
#define PATH_MAC_BYTE (PATH(0x130) / 8)

#define PRM_RESERVED_QPN 0x2c
#define PRM_CQ_MODERATION 3 /* the period and the count */
#define PRM_RMP_READY 1
#define PRM_ARM_XRC 1
#define PRM_CURRENT_CAPS 1
#define PRM_MIGRATED 3
#define PRM_ATOMIC_8_BYTES 3
#define PRM_DEFAULT_TIMESTAMPS 1
#define PRM_OPTIONAL_RIGHTS 0x0e /* read, atomic and write */

static inline void prm_set(uint32_t *command, unsigned offset, unsigned width, uint32_t value)
{
	_devx_set(command, value, offset, width);
}

static inline uint32_t prm_get(const uint32_t *command, unsigned offset, unsigned width)
{
	return _devx_get(command, offset, width);
}

static inline enum ibv_qp_state prm_qp_state(uint32_t code)
{
	static const enum ibv_qp_state states[] = {
		IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS,
		IBV_QPS_SQE,   IBV_QPS_SQD,  IBV_QPS_ERR, IBV_QPS_SQD,
	};

	return code < sizeof(states) / sizeof(states[0]) ? states[code] : IBV_QPS_UNKNOWN;
}

#endif
