/* The fields of mlx5 commands that DevX objects need. A command is big-endian, counted in bits. */
#ifndef BF_HARNESS_BACKEND_PROVIDERS_MLX5_PRM_H
#define BF_HARNESS_BACKEND_PROVIDERS_MLX5_PRM_H

#include <endian.h>
#include <stdint.h>

enum prm_opcode {
	PRM_CREATE_CQ = 0x400,
	PRM_CREATE_QP = 0x500,
	PRM_RST2INIT = 0x502,
	PRM_INIT2RTR = 0x503,
	PRM_RTR2RTS = 0x504,
	PRM_RTS2RTS = 0x505,
	PRM_2ERR = 0x507,
	PRM_2RST = 0x50a,
	PRM_QUERY_QP = 0x50b,
	PRM_INIT2INIT = 0x50e,
};

#define PRM_SHORT_WORDS 4 /* a command or an answer with no context */
#define PRM_LONG_WORDS 68
#define PRM_QUERY_QP_WORDS 116

/* Each is an offset and a width. */
#define PRM_OPCODE 0x00, 16
#define PRM_OP_MOD 0x30, 16
#define PRM_NUMBER 0x48, 24

#define CQC(offset) (0x80 + (offset))
#define CQC_DOORBELL_UMEM_VALID CQC(0x06), 1
#define CQC_CQE_SIZE CQC(0x08), 3
#define CQC_DOORBELL_UMEM CQC(0x20), 32
#define CQC_LOG_SIZE CQC(0x63), 5
#define CQC_UAR_PAGE CQC(0x68), 24
#define CQC_EQN CQC(0xa0), 32
#define CQC_DOORBELL_OFFSET CQC(0x1e0), 32
#define CQ_UMEM 0x2c0, 32
#define CQ_UMEM_VALID 0x2e0, 1

#define QPC(offset) (0xc0 + (offset))
#define QPC_STATE QPC(0x00), 4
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

#define PRM_MIGRATED 3
#define PRM_ATOMIC_8_BYTES 3
#define PRM_DEFAULT_TIMESTAMPS 1
#define PRM_OPTIONAL_RIGHTS 0x0e /* read, atomic and write */

static inline void prm_set(uint32_t *command, unsigned offset, unsigned width, uint32_t value)
{
	unsigned shift = 32 - offset % 32 - width;
	uint32_t mask = (uint32_t)((1ULL << width) - 1) << shift;

	command[offset / 32] =
		htobe32((be32toh(command[offset / 32]) & ~mask) | (value << shift & mask));
}

static inline uint32_t prm_get(const uint32_t *command, unsigned offset, unsigned width)
{
	return be32toh(command[offset / 32]) >> (32 - offset % 32 - width) & ((1ULL << width) - 1);
}

#endif
