#include "src/vnic/device/mlx5/cq.h"

#include "src/vnic/device/junk.h"
#include "src/vnic/device/mlx5/doorbells.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/transport.h"

#define CQE_SIZE 64
#define SMALL_SCATTER 32
#define OPCODE_SHIFT 4
#define SOLICITED 0x02
#define TAG_MATCHING 1
#define MATCH_CANCELED 0xc
#define PATH_BITS_MASK 0x7f
#define SENDER_BITS 30 /* its QP, its service level, and whether it sent a GRH */
#define HAS_GRH (1U << 28)
#define SIGNATURE_FIELD_MASK 7
#define ARM_RESERVED 0xce000000U
#define BAD_RECEIVE_KEY 0x32
#define UNKNOWN_SYNDROME 0xff /* libmlx5 has none for GENERAL_ERR, but gives it for any other */

union cqe {
	struct mlx5_cqe64 good;
	struct mlx5_err_cqe error;
	struct {
		uint8_t reserved[16];
		uint32_t computed_high; /* "expected", as in the vendor's tests */
		uint32_t found_high;
		uint32_t computed_low;
		uint32_t found_low;
		uint16_t syndrome;
		uint8_t kind;
		uint8_t is_in_memory;
		uint32_t key;
		uint64_t offset;
	} signature;
	uint8_t bytes[CQE_SIZE];
};

/* docs/virtual-nic.md says which vendor codes have a source, and which are our own choice. */
static const struct {
	uint8_t syndrome;
	uint8_t vendor;
} errors[] = {
	[IBV_WC_LOC_LEN_ERR] = { MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR, 0x68 },
	[IBV_WC_LOC_QP_OP_ERR] = { MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR, 0x68 },
	[IBV_WC_LOC_PROT_ERR] = { MLX5_CQE_SYNDROME_LOCAL_PROT_ERR, 0x52 },
	[IBV_WC_LOC_ACCESS_ERR] = { MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR, BAD_RECEIVE_KEY },
	[IBV_WC_WR_FLUSH_ERR] = { MLX5_CQE_SYNDROME_WR_FLUSH_ERR, 0xf9 },
	[IBV_WC_MW_BIND_ERR] = { MLX5_CQE_SYNDROME_MW_BIND_ERR, 0x78 },
	[IBV_WC_REM_INV_REQ_ERR] = { MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR, 0x8a },
	[IBV_WC_REM_ACCESS_ERR] = { MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR, 0x88 },
	[IBV_WC_REM_OP_ERR] = { MLX5_CQE_SYNDROME_REMOTE_OP_ERR, 0x89 },
	[IBV_WC_RETRY_EXC_ERR] = { MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR, 0x81 },
	[IBV_WC_RNR_RETRY_EXC_ERR] = { MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR, 0x87 },
	[IBV_WC_REM_ABORT_ERR] = { MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR, 0x99 },
	[IBV_WC_BAD_RESP_ERR] = { MLX5_CQE_SYNDROME_BAD_RESP_ERR, 0x87 },
	[IBV_WC_GENERAL_ERR] = { UNKNOWN_SYNDROME, 0 },
};

static bool ring_is_legal(uint64_t ring, uint32_t size, uint32_t entry_size)
{
	return size && size <= BF_BIT(MLX5_LOG_MAX_CQ_SIZE) &&
	       (entry_size == CQE_SIZE || entry_size == 2 * CQE_SIZE) &&
	       bf_nic_ring_is_legal(ring, size, entry_size);
}

bool bf_mlx5_start_cq(struct nic_cq *cq, uint64_t ring, uint64_t record, uint32_t size,
		      uint32_t entry_size)
{
	if (!ring_is_legal(ring, size, entry_size))
		return false;
	cq->entries = size - 1;
	*(struct mlx5_cq *)cq->object.data = (struct mlx5_cq){
		.ring = ring, .record = record, .entry_size = entry_size, .armed = MLX5_NOT_ARMED
	};
	return true;
}

void bf_mlx5_show_time(uint64_t address)
{
	uint64_t now = htobe64(bf_nic.clock + bf_nic.ticks);

	bf_nic.bus->write(address, &now, sizeof(now));
}

/* Whether one 24-bit count has got further than another. */
static bool is_ahead(uint32_t count, uint32_t other)
{
	return ((other - count) & MLX5_24_BITS) > MLX5_24_BITS / 2;
}

static uint32_t outstanding(struct nic_cq *cq)
{
	struct mlx5_cq *mlx5 = cq->object.data;
	uint32_t recorded = bf_mlx5_read_record(&cq->object, mlx5->record, mlx5->consumed);

	if (mlx5->uar && (recorded > MLX5_24_BITS || is_ahead(recorded, mlx5->written)))
		bf_nic_complain("cq.consumer", 0,
				"a CQ's record says that %u CQEs were polled of %u", recorded,
				mlx5->written);
	/* After a resize the library is one ahead of its record. */
	if (is_ahead(recorded, mlx5->consumed))
		mlx5->consumed = recorded;
	return is_ahead(mlx5->written, mlx5->consumed)
		       ? (mlx5->written - mlx5->consumed) & MLX5_24_BITS
		       : 0;
}

static bool is_full(struct nic_cq *cq)
{
	const struct mlx5_cq *mlx5 = cq->object.data;

	return !mlx5->ignores_overrun &&
	       (outstanding(cq) >= BF_MAX(cq->entries, 1) || cq->object.is_unreachable);
}

static uint64_t next_slot(const struct nic_cq *cq)
{
	const struct mlx5_cq *mlx5 = cq->object.data;

	return mlx5->ring + (size_t)(mlx5->written & cq->entries) * mlx5->entry_size;
}

/* The first half of a large CQE has a meaning only if it carries a payload. */
static void spoil_first_half(const struct nic_cq *cq, size_t used)
{
	uint8_t bytes[CQE_SIZE];

	if (!bf_nic_has_junk(cq->object.device) || used >= CQE_SIZE ||
	    ((const struct mlx5_cq *)cq->object.data)->entry_size == CQE_SIZE)
		return;
	bf_nic_junk(cq->object.device, bytes, sizeof(bytes));
	bf_nic.bus->write(next_slot(cq) + used, bytes, sizeof(bytes) - used);
}

/* A CQE in which all is junk, but for the byte of its opcode. */
static union cqe new_cqe(const struct nic_device *device)
{
	union cqe cqe = { .bytes = { 0 } };

	bf_nic_junk(device, &cqe, offsetof(struct mlx5_cqe64, op_own));
	return cqe;
}

/* Sets the low bits of a word, and leaves the others. */
static void set_low_bits(__be32 *word, unsigned bits, uint32_t value)
{
	*word = htobe32(be32toh(*word) >> bits << bits | value);
}

/* The last word has the owner bit, so it goes last. */
static bool push(struct nic_cq *cq, union cqe *cqe, uint8_t opcode)
{
	struct mlx5_cq *mlx5 = cq->object.data;
	uint64_t slot = next_slot(cq) + mlx5->entry_size - CQE_SIZE;
	const size_t body = CQE_SIZE - sizeof(uint32_t);

	spoil_first_half(cq, cqe->good.op_own & MLX5_INLINE_SCATTER_64 ? be32toh(cqe->good.byte_cnt)
								       : 0);
	cqe->good.op_own |= opcode << OPCODE_SHIFT;
	if (mlx5->written & (cq->entries + 1))
		cqe->good.op_own |= MLX5_CQE_OWNER_MASK;
	mlx5->written++;
	return bf_nic.bus->write(slot, cqe, body) &&
	       bf_nic.bus->write(slot + body, cqe->bytes + body, sizeof(uint32_t));
}

static uint8_t describe_receive(const struct nic_device *device,
				const struct nic_completion *completion, struct mlx5_cqe64 *cqe)
{
	uint32_t level = device->is_roce ? 0 : completion->service_level & 0xf;

	cqe->slid = htobe16(device->is_roce ? 0
					    : bf_nic_lid(completion->source) |
						      completion->source_path_bits);
	cqe->ml_path = (cqe->ml_path & ~PATH_BITS_MASK) | completion->path_bits;
	set_low_bits(&cqe->flags_rqpn, SENDER_BITS,
		     (completion->has_grh ? HAS_GRH : 0) | level << 24 | completion->source_qp);
	cqe->op_own = completion->is_solicited ? SOLICITED : 0;
	switch (completion->opcode) {
	case NIC_OP_WRITE_IMMEDIATE:
		cqe->imm_inval_pkey = completion->immediate;
		return MLX5_CQE_RESP_WR_IMM;
	case NIC_OP_SEND_IMMEDIATE:
		cqe->imm_inval_pkey = completion->immediate;
		return MLX5_CQE_RESP_SEND_IMM;
	case NIC_OP_SEND_INVALIDATE:
		cqe->imm_inval_pkey = htobe32(completion->immediate);
		return MLX5_CQE_RESP_SEND_INV;
	default:
		set_low_bits(&cqe->imm_inval_pkey, 16, 0); /* the P_Key's index */
		return MLX5_CQE_RESP_SEND;
	}
}

/* Returns the CQE's opcode, which is `opcode` if a packet has brought the match about. */
static uint8_t describe_match(const struct nic_completion *completion, uint8_t opcode,
			      struct mlx5_cqe64 *cqe)
{
	static const uint8_t codes[] = {
		[NIC_MATCH_FOUND] = 0x1,	[NIC_MATCH_DELIVERED] = 0x2,
		[NIC_MATCH_UNEXPECTED] = 0x3,	[NIC_MATCH_NO_TAG] = 0x4,
		[NIC_MATCH_ADD] = 0x5,		[NIC_MATCH_REMOVE] = 0x6,
		[NIC_MATCH_SYNC] = 0x7,		[NIC_MATCH_WHOLE] = 0xa,
		[NIC_MATCH_HEADERS_ONLY] = 0xb,
	};

	cqe->app = TAG_MATCHING;
	cqe->app_op = completion->status ? MATCH_CANCELED : codes[completion->match];
	if (!completion->is_receive) {
		cqe->tm_cqe.success &= ~htobe32(MLX5_TMC_SUCCESS);
		cqe->tm_cqe.success |= htobe32(completion->tag_was_gone ? 0 : MLX5_TMC_SUCCESS);
		cqe->tm_cqe.hw_phase_cnt = htobe16(completion->unexpected);
		return MLX5_CQE_NO_PACKET;
	}
	if (bf_nic_is_of_tag(completion->match)) {
		cqe->tmh = completion->header;
		cqe->app_info = htobe16(completion->id);
	}
	return completion->match == NIC_MATCH_FOUND ? MLX5_CQE_NO_PACKET : opcode;
}

/* A small payload takes the place of the CQE's first fields, and a larger one lies before it. */
static bool carry(const struct nic_cq *cq, const struct nic_completion *completion, union cqe *cqe)
{
	if (completion->length > SMALL_SCATTER || bf_nic_is_of_tag(completion->match)) {
		cqe->good.op_own |= MLX5_INLINE_SCATTER_64;
		return bf_nic.bus->write(next_slot(cq), completion->payload, completion->length);
	}
	memset(cqe->bytes, 0, SMALL_SCATTER);
	bf_nic_junk(cq->object.device, cqe->bytes, SMALL_SCATTER);
	memcpy(cqe->bytes, completion->payload, completion->length);
	cqe->good.op_own |= MLX5_INLINE_SCATTER_32;
	return true;
}

static uint32_t user_index(const struct nic_completion *completion)
{
	const struct mlx5_qp *qp = completion->qp->object.data;

	if (completion->srq && completion->srq->cq && completion->is_receive)
		return ((const struct mlx5_srq *)completion->srq->object.data)->user_index;
	return qp->names_srq && !completion->is_receive && !completion->match ? 0 : qp->user_index;
}

static uint8_t vendor_code(const struct nic_completion *completion)
{
	if (completion->status == IBV_WC_LOC_PROT_ERR && completion->is_receive)
		return BAD_RECEIVE_KEY;
	if (completion->fault == NIC_FAULT_PAGE)
		return MLX5_CQE_VENDOR_SYNDROME_ODP_PFAULT;
	return errors[completion->status].vendor;
}

bool bf_mlx5_complete(struct nic_cq *cq, const struct nic_completion *completion)
{
	struct mlx5_cq *mlx5 = cq->object.data;
	union cqe cqe = new_cqe(cq->object.device);
	uint8_t opcode = MLX5_CQE_REQ;

	if (is_full(cq))
		return false;
	set_low_bits(&cqe.good.srqn_uidx, 24, user_index(completion));
	if (!completion->is_receive)
		cqe.good.sop_drop_qpn = htobe32(completion->device_opcode << 24);
	set_low_bits(&cqe.good.sop_drop_qpn, 24, completion->qp_num);
	cqe.good.wqe_counter = htobe16(completion->id);
	/* An error CQE could name only a receive, and no tag. */
	if (completion->status && !bf_nic_is_of_tag(completion->match)) {
		opcode = completion->is_receive ? MLX5_CQE_RESP_ERR : MLX5_CQE_REQ_ERR;
		cqe.error.syndrome = errors[completion->status].syndrome;
		cqe.error.vendor_err_synd = vendor_code(completion);
	} else {
		cqe.good.app = 0;
		set_low_bits(&cqe.good.flags_rqpn, SENDER_BITS, 0);
		if (completion->is_receive || bf_nic_fetches(completion->opcode) ||
		    !bf_nic_has_junk(cq->object.device))
			cqe.good.byte_cnt = htobe32(completion->length);
		cqe.good.timestamp = htobe64(completion->time);
		if (completion->is_receive)
			opcode = describe_receive(cq->object.device, completion, &cqe.good);
		if (completion->match)
			opcode = describe_match(completion, opcode, &cqe.good);
		if (completion->payload && !carry(cq, completion, &cqe))
			return false;
	}
	if (mlx5->clock)
		bf_mlx5_show_time(mlx5->clock);
	if (!push(cq, &cqe, opcode))
		return false;
	if (completion->status || completion->is_solicited)
		mlx5->solicited = mlx5->written;
	return true;
}

void bf_mlx5_report_bad_block(const struct nic_access *access, const struct nic_key *key,
			      const struct bf_mlx5_bad_block *bad)
{
	static const uint16_t syndromes[] = {
		[BF_MLX5_BAD_REF_TAG] = 1 << 11,
		[BF_MLX5_BAD_APP_TAG] = 1 << 12,
		[BF_MLX5_BAD_GUARD] = 1 << 13,
	};
	union cqe cqe = new_cqe(key->object.device);

	cqe.signature.found_high = htobe32(bad->found >> 32);
	cqe.signature.found_low = htobe32(bad->found);
	cqe.signature.computed_high = htobe32(bad->computed >> 32);
	cqe.signature.computed_low = htobe32(bad->computed);
	cqe.signature.syndrome = htobe16(syndromes[bad->part]);
	cqe.signature.kind &= ~SIGNATURE_FIELD_MASK;
	cqe.signature.is_in_memory =
		(cqe.signature.is_in_memory & ~SIGNATURE_FIELD_MASK) | bad->in_memory;
	cqe.signature.key = htobe32(key->value);
	cqe.signature.offset = htobe64(bad->offset);
	cqe.good.sop_drop_qpn = htobe32(access->qp->object.number);
	if (access->cq->overrun || is_full(access->cq) || !push(access->cq, &cqe, MLX5_CQE_SIG_ERR))
		bf_nic_cq_overrun(access->cq, access->qp);
}

/* The device marks the end of the old ring. The library moves what lies before the mark. */
bool bf_mlx5_resize_cq(struct nic_cq *cq, uint64_t ring, uint32_t size)
{
	struct mlx5_cq *mlx5 = cq->object.data;
	union cqe mark = new_cqe(cq->object.device);

	if (!ring_is_legal(ring, size, mlx5->entry_size) || cq->overrun ||
	    outstanding(cq) > BF_MIN(size - 1, cq->entries) || !push(cq, &mark, MLX5_CQE_RESIZE_CQ))
		return false;
	mlx5->consumed++;
	mlx5->solicited++;
	if (mlx5->armed != MLX5_NOT_ARMED)
		mlx5->armed = (mlx5->armed & ~MLX5_24_BITS) | ((mlx5->armed + 1) & MLX5_24_BITS);
	mlx5->ring = ring;
	cq->entries = size - 1;
	return true;
}

static void check_arm(struct nic_cq *cq, uint32_t word)
{
	const struct mlx5_cq *mlx5 = cq->object.data;

	if (!mlx5->uar)
		return;
	outstanding(cq);
	if (word & ARM_RESERVED)
		bf_nic_complain("doorbell.reserved", 0, "a CQ was armed with %#x", word);
	else if (is_ahead(word, mlx5->written) || is_ahead(mlx5->consumed, word))
		bf_nic_complain("cq.consumer", 0, "a CQ was armed at CQE %u, with %u polled of %u",
				word & MLX5_24_BITS, mlx5->consumed, mlx5->written);
	else
		bf_mlx5_check_arm_doorbell(cq, word);
}

bool bf_mlx5_take_notification(struct nic_cq *cq)
{
	struct mlx5_cq *mlx5 = cq->object.data;
	uint32_t word;

	/* Asking for solicited events only does not undo asking for all. */
	if (bf_nic.bus->doorbell(&cq->object, NIC_CQ_DOORBELL, &word)) {
		check_arm(cq, word);
		mlx5->armed = word & (mlx5->armed | ~MLX5_CQ_DB_REQ_NOT_SOL);
	}
	if (mlx5->armed == MLX5_NOT_ARMED ||
	    !is_ahead(mlx5->armed & MLX5_CQ_DB_REQ_NOT_SOL ? mlx5->solicited : mlx5->written,
		      mlx5->armed))
		return false;
	mlx5->armed = MLX5_NOT_ARMED;
	return true;
}
