#include "fuzz/mutator/vocabulary.h"

#include <infiniband/verbs.h>
#include <string.h>

#include "fuzz/mutator/experience.h"
#include "src/program/requests.h"

struct usual {
	const uint64_t *values;
	size_t count;
};

/* clang-format off */
#define VALUES(...) { (const uint64_t[]){ __VA_ARGS__ }, BF_COUNT(((uint64_t[]){ __VA_ARGS__ })) }
#define DEPTHS VALUES(1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 100, 128)
#define ELEMENTS VALUES(1, 1, 1, 2, 2, 2, 3, 4, 5, 7, 8, 12, 13, 16)
#define WORDS_64 VALUES(0, 1, 2, 0xff, 0x100000000, 0x8192a3b4c5d6e7f9, UINT64_MAX)

static const struct usual usual_numbers[BF_FIELD_COUNT] = {
	[BF_F_LEN] = VALUES(0, 1, 2, 3, 4, 7, 8, 12, 13, 15, 16, 17, 20, 24, 28, 31, 32, 33, 40, 44,
			    48, 60, 63, 64, 65, 100, 124, 128, 200, 255, 256, 257, 512, 1024, 4096),
	[BF_F_OFFSET] = VALUES(0, 0, 1, 4, 7, 8, 16, 63, 64, 100, 512, 2048),
	[BF_F_SGES] = VALUES(0, 1, 1, 2, 2, 2, 2, 3, 4),
	[BF_F_IOVA] = VALUES(0, 8, 4096, 0xfffff000, 0x100000000, 0x7ffffffffffff000),
	[BF_F_MW_TYPE] = VALUES(1, 2),
	[BF_F_FAIL_AT] = VALUES(0, 1, 2, 3, 4, 5, 6),
	[BF_F_FILE_LEN] = VALUES(4096, 8192, 65536),
	[BF_F_LOG_ALIGN] = VALUES(0, 2, 3, 6, 7, 12),
	[BF_F_DM_OP] = VALUES(0, 1),
	[BF_F_PH] = VALUES(0, 1, 2, 3),
	[BF_F_CPU_ID] = VALUES(0),
	[BF_F_KEY_TAG] = VALUES(0, 1, 0x7f, 0x80, 0xff),
	[BF_F_CQE] = VALUES(1, 2, 3, 4, 7, 8, 15, 16, 17, 31, 32, 63, 64, 100, 128, 255, 256),
	[BF_F_CQE_SIZE] = VALUES(64, 128, 128),
	[BF_F_VECTOR] = VALUES(0),
	[BF_F_COUNT] = VALUES(1, 1, 2, 2, 3, 4, 5, 8, 16, 17, 33),
	[BF_F_MAX_SEND_WR] = DEPTHS,
	[BF_F_MAX_RECV_WR] = DEPTHS,
	[BF_F_MAX_WR] = DEPTHS,
	[BF_F_MAX_SEND_SGE] = ELEMENTS,
	[BF_F_MAX_RECV_SGE] = ELEMENTS,
	[BF_F_MAX_SGE] = ELEMENTS,
	[BF_F_MAX_ENTRIES] = ELEMENTS,
	[BF_F_MAX_INLINE] = VALUES(0, 1, 12, 16, 28, 32, 44, 60, 61, 64, 124, 128, 188, 256, 512),
	[BF_F_TIMEOUT] = VALUES(8, 10, 12, 14),
	[BF_F_RETRY] = VALUES(0, 1, 7),
	[BF_F_RNR_RETRY] = VALUES(0, 0, 1, 6, 7),
	[BF_F_RNR_TIMER] = VALUES(1, 2, 12, 17),
	[BF_F_RD_ATOMIC] = VALUES(1, 2, 4, 16),
	[BF_F_PSN] = VALUES(0, 1, 0x7fffff, 0xfffffe, 0xffffff),
	[BF_F_PORT] = VALUES(1),
	[BF_F_PKEY_INDEX] = VALUES(0),
	[BF_F_QKEY] = VALUES(0, 1, 0x1111, 0x12345678, 0x7fffffff),
	[BF_F_SQ_PSN] = VALUES(0, 1, 0xffffff),
	[BF_F_RQ_PSN] = VALUES(0, 1, 0xffffff),
	[BF_F_READS_OUT] = VALUES(1, 2, 3, 16),
	[BF_F_READS_IN] = VALUES(1, 2, 3, 16),
	[BF_F_SL] = VALUES(0, 1, 5, 7, 10, 13, 15),
	[BF_F_PATH_BITS] = VALUES(0, 1, 3, 0x41),
	[BF_F_TRAFFIC_CLASS] = VALUES(0, 4, 0xa4, 0xff),
	[BF_F_FLOW_LABEL] = VALUES(0, 1, 0xabcde, 0xfffff),
	[BF_F_HOP_LIMIT] = VALUES(2, 9, 255),
	[BF_F_SGID_INDEX] = VALUES(0, 1, 2, 3),
	[BF_F_ALT_PORT] = VALUES(1),
	[BF_F_GROUP] = VALUES(1, 1, 2),
	[BF_F_MLID] = VALUES(0xc000, 0xfffe),
	[BF_F_INLEN] = VALUES(16, 24, 56, 64),
	[BF_F_LOG_STREAMS] = VALUES(1, 2, 4),
	[BF_F_LOG_ERRORED] = VALUES(0, 1),
	[BF_F_STREAM] = VALUES(0, 1, 3, 15),
	[BF_F_DMABUF_LEN] = VALUES(4096, 16384, 65536),
	[BF_F_DMABUF_OFFSET] = VALUES(0, 4096),
	[BF_F_HINTS] = VALUES(0, 1),
	[BF_F_TAG] = VALUES(1, 1, 2, 0x8192a3b4c5d6e7f9),
	[BF_F_TAG_MASK] = VALUES(0, 0xff, UINT64_MAX),
	[BF_F_MAX_TAGS] = VALUES(1, 2, 3, 8, 63),
	[BF_F_MAX_OPS] = VALUES(1, 2, 4, 16),
	[BF_F_UNEXPECTED] = VALUES(0, 1, 2),
	[BF_F_SYNCS] = VALUES(0, 1, 3),
	[BF_F_RENDEZVOUS] = VALUES(0, 1, 64, 65, 5000),
	[BF_F_LIMIT] = VALUES(0, 1, 2, 4),
	[BF_F_IN_LEN] = VALUES(15, 16, 32, 48, 271, 272, 4096, 65535, 65536),
	[BF_F_OUT_LEN] = VALUES(7, 8, 15, 16, 71, 72, 272, 279, 280, 4112, 65535, 65536),
	[BF_F_UMEM_PAGE_SIZES] = VALUES(0x800, 0x1000, 0x1000, 0x201000, 0x200000, UINT64_MAX),
	[BF_F_DEVX_COOKIE] = WORDS_64,
	[BF_F_LAG_PORT] = VALUES(1, 1, 2, 2, 0, 3),
	[BF_F_UDP_SPORT] = VALUES(0, 0xc000, 0xc123, 0xfe12, 0xffff),
	[BF_F_IMM] = VALUES(0, 1, 0x01020304, 0x80000000, 0xffffffff),
	[BF_F_COMPARE] = WORDS_64,
	[BF_F_SWAP] = WORDS_64,
	[BF_F_NUMBER] = WORDS_64,
	[BF_F_SKIP] = VALUES(0, 1, 4, 8, 64, 0x8001),
	[BF_F_ROUNDS] = VALUES(1, 2, 3, 4),
	[BF_F_APP_TAG] = VALUES(0, 0x1234, 0xffff),
	[BF_F_REF_TAG] = VALUES(0, 0x01020304, 0xfffffffe, 0xffffffff),
	[BF_F_CHECK_MASK] = VALUES(0, 0x0f, 0x30, 0xc0, 0xf0, 0xff),
	[BF_F_COPY_MASK] = VALUES(0, 0x0f, 0x30, 0xc0, 0xf0, 0xff),
#define FREEDOM(id, name, type, detail, help, ...) [BF_F_##id] = VALUES(__VA_ARGS__),
#include "src/program/freedoms/all.def"
	[BF_F_FAIL_FORK] = VALUES(1, 1, 2, 3),
	[BF_F_FAIL_ALLOC] = VALUES(1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 10, 12),
};

/* A word suits a device that has any of the features. NEVER marks those that are meant to fail. */
#define NEVER 0

struct word_need {
	const char *word;
	uint64_t any_of;
};

#define NEEDS(...) (const struct word_need[]){ __VA_ARGS__, { NULL, 0 } }

static const struct word_need invalid[] = {
	{ "invalid", NEVER }, { "zero", NEVER }, { "unknown", NEVER }, { "sqe", NEVER }, { NULL, 0 },
};

static const struct word_need *const word_needs[BF_FIELD_COUNT] = {
	[BF_F_OP] = invalid,
	[BF_F_MTU] = invalid,
	[BF_F_STATE] = invalid,
	[BF_F_PEER_STATE] = invalid,
	[BF_F_BLOCK] = invalid,
	[BF_F_WIRE_BLOCK] = invalid,
	[BF_F_SEED] = invalid,
	[BF_F_STATIC_RATE] = invalid,
	[BF_F_ADVICE] = invalid,
	[BF_F_MEM_TYPE] = invalid,
	[BF_F_VERB] = NEEDS({ "ex", HAS(REG_MR_EX) }, { "buf", NEVER }, { "dmabuf", HAS(DMABUF) },
		{ "dv_dmabuf", HAS(MLX5) }),
	[BF_F_BACKING] = NEEDS({ "dmabuf", HAS(DMABUF) }, { "unmapped", HAS(ODP) },
		{ "implicit", HAS(IMPLICIT_ODP) }),
	[BF_F_SETTERS] = NEEDS({ "access_twice", NEVER }, { "layout_twice", NEVER },
		{ "sig_twice", NEVER }, { "conf_flags", NEVER }, { "conf_mask", NEVER },
		{ "sig_flags", NEVER }, { "sig_mask", NEVER }, { "domain_mask", NEVER }),
	[BF_F_TYPE] = NEEDS({ "rc", HAS(RC) }, { "uc", HAS(UC) }, { "ud", HAS(UD) },
		{ "srd", HAS(SRD) }, { "xrc", HAS(XRC) }, { "dc", HAS(DC) }, { "devx", HAS(DEVX) },
		{ "xrc_recv", NEVER }, { "dct", NEVER }),
	[BF_F_VIA] = NEEDS({ "ex", HAS(CQ_EX) | HAS(WR_API) }, { "dv", HAS(MLX5) | HAS(EFA) | HAS(CONGESTION) },
		{ "plain", NEVER }, { "devx", NEVER }),
	[BF_F_API] = NEEDS({ "wr", HAS(WR_API) }, { "raw", HAS(RAW_WQE) }, { "bind_mw", NEVER }),
	[BF_F_ACCESS] = NEEDS({ "remote_write", HAS(WRITE) }, { "remote_atomic", HAS(ATOMIC) },
		{ "mw_bind", HAS(MW1) | HAS(MW2) }, { "zero_based", HAS(MW2) },
		{ "on_demand", HAS(ODP) }, { "hugetlb", NEVER }, { "flush_global", HAS(RXE) },
		{ "flush_persistent", NEVER }),
	[BF_F_FLAGS] = NEEDS({ "fence", HAS(RC) }, { "solicited", HAS(RC) },
		{ "ip_csum", NEVER }),
	[BF_F_READERS] = NEEDS({ "timestamp", HAS(TIMESTAMP) }, { "wallclock", HAS(TIMESTAMP) },
		{ "cvlan", HAS(MLX5) }, { "flow_tag", HAS(MLX5) }, { "sgid", HAS(EFA) },
		{ "tm_info", HAS(TAG_MATCHING) },
		{ "unsolicited", HAS(UNSOLICITED) }),
	[BF_F_CQ_FLAGS] = NEEDS({ "single_threaded", HAS(MLX5) }, { "ignore_overrun", HAS(MLX5) },
		{ "pad", HAS(MLX5) }),
	[BF_F_QP_FLAGS] = NEEDS({ "sig_pipelining", HAS(SIGNATURE) },
		{ "unsolicited", HAS(UNSOLICITED) }, { "inline_write", HAS(INLINE_WRITE) },
		{ "hints", HAS(HINTS) }, { "tunnel_offloads", NEVER }, { "self_unicast", NEVER },
		{ "self_multicast", NEVER }, { "packet_credits", HAS(MLX5) },
		{ "out_of_order", HAS(MLX5) }),
	[BF_F_CREATE_FLAGS] = NEEDS({ "scatter_fcs", NEVER }, { "cvlan_stripping", NEVER },
		{ "source_qpn", NEVER }),
};

#define ON(weight, any_of) { weight, any_of, false }
#define RISKY(weight, any_of) { weight, any_of, true }

/* A parameter is worth `weight` on a device with any of the features, and little elsewhere. */
static const struct parameter_worth {
	unsigned weight;
	uint64_t any_of;
	bool often_fails; /* any value is likely to make the call fail */
} worth[BF_FIELD_COUNT] = {
	[BF_F_LEN] = ON(40, 0), [BF_F_OP] = ON(40, 0), [BF_F_FLAGS] = ON(30, 0), [BF_F_API] = ON(30, 0),
	[BF_F_SGES] = ON(24, 0), [BF_F_SGE] = ON(16, 0), [BF_F_COUNT] = ON(30, 0), [BF_F_CQ] = ON(24, 0),
	[BF_F_MAX_SEND_WR] = ON(20, 0), [BF_F_MAX_RECV_WR] = ON(16, 0), [BF_F_MAX_SEND_SGE] = ON(16, 0),
	[BF_F_MAX_RECV_SGE] = ON(16, 0), [BF_F_MAX_INLINE] = ON(20, 0), [BF_F_PEER_CQ] = ON(16, 0),
	[BF_F_VIA] = ON(12, 0), [BF_F_SIDE] = RISKY(2, 0), [BF_F_VECTOR] = ON(2, 0),
	[BF_F_TIMEOUT] = ON(2, HAS(RC)), [BF_F_RETRY] = ON(2, HAS(RC)),
	[BF_F_RNR_TIMER] = ON(2, HAS(RC)), [BF_F_RD_ATOMIC] = ON(3, HAS(RC)),
	[BF_F_MTU] = ON(3, HAS(RC)), [BF_F_PSN] = ON(3, 0), [BF_F_QKEY] = ON(3, 0),
	[BF_F_PORT] = ON(2, 0), [BF_F_PKEY_INDEX] = ON(2, 0), [BF_F_PEER] = RISKY(4, 0),
	[BF_F_STATE] = RISKY(6, 0), [BF_F_PEER_STATE] = RISKY(4, 0),
	[BF_F_WITH] = RISKY(8, 0), [BF_F_WITHOUT] = RISKY(4, 0),
	[BF_F_ACCESS] = RISKY(6, 0), [BF_F_TARGET] = RISKY(6, 0),
	[BF_F_SQ_PSN] = ON(1, 0), [BF_F_RQ_PSN] = ON(1, 0), [BF_F_SL] = ON(2, 0),
	[BF_F_READS_OUT] = ON(1, HAS(RC)), [BF_F_READS_IN] = ON(1, HAS(RC)),
	[BF_F_PATH_BITS] = ON(1, HAS(INFINIBAND)), [BF_F_DLID_PATH_BITS] = ON(1, HAS(INFINIBAND)),
	[BF_F_STATIC_RATE] = ON(1, HAS(RC)), [BF_F_GRH] = ON(2, HAS(INFINIBAND)),
	[BF_F_TRAFFIC_CLASS] = ON(1, HAS(RC)), [BF_F_FLOW_LABEL] = ON(1, HAS(RC)),
	[BF_F_HOP_LIMIT] = ON(1, HAS(RC)), [BF_F_SGID_INDEX] = ON(1, HAS(ROCE)),
	[BF_F_ALT_PORT] = RISKY(1, 0), [BF_F_ALT_PKEY_INDEX] = RISKY(1, 0),
	[BF_F_ALT_TIMEOUT] = RISKY(1, 0), [BF_F_ALT_SL] = RISKY(1, 0),
	[BF_F_ALT_PATH_BITS] = RISKY(1, 0), [BF_F_ALT_STATIC_RATE] = RISKY(1, 0),
	[BF_F_ALT_GRH] = RISKY(1, 0), [BF_F_ALT_TRAFFIC_CLASS] = RISKY(1, 0),
	[BF_F_ALT_FLOW_LABEL] = RISKY(1, 0), [BF_F_ALT_HOP_LIMIT] = RISKY(1, 0),
	[BF_F_ALT_SGID_INDEX] = RISKY(1, 0), [BF_F_CUR_STATE] = RISKY(1, 0),
	[BF_F_MIG_STATE] = RISKY(1, 0), [BF_F_SQD_NOTIFY] = ON(1, 0), [BF_F_RATE_LIMIT] = ON(1, 0),
	[BF_F_LEFTOVERS] = ON(3, HAS(VIRTUAL)),
	[BF_F_UNKNOWN] = RISKY(2, 0), [BF_F_INLEN] = RISKY(2, HAS(EFA)),
	[BF_F_CREATE_FLAGS] = ON(3, HAS(MLX5)), [BF_F_COMPRESSION] = RISKY(1, HAS(COMPRESSION)),
	[BF_F_LOG_STREAMS] = ON(2, HAS(DCI_STREAMS)), [BF_F_LOG_ERRORED] = ON(1, HAS(DCI_STREAMS)),
	[BF_F_CONGESTION] = ON(2, HAS(CONGESTION)),
	[BF_F_STREAM] = ON(1, HAS(DCI_STREAMS)), [BF_F_HINTS] = RISKY(1, HAS(HINTS)),
	[BF_F_TMH] = ON(1, HAS(TAG_MATCHING)), [BF_F_TAG] = ON(1, HAS(TAG_MATCHING)),
	[BF_F_APP_CTX] = RISKY(1, HAS(TAG_MATCHING)), [BF_F_RENDEZVOUS] = RISKY(1, HAS(TAG_MATCHING)),
	[BF_F_MAX_TAGS] = ON(2, HAS(TAG_MATCHING)), [BF_F_MAX_OPS] = ON(1, HAS(TAG_MATCHING)),
	[BF_F_FROM] = ON(3, HAS(MEMCPY)),
	[BF_F_DMABUF_LEN] = ON(3, HAS(HINTS)), [BF_F_DMABUF_OFFSET] = RISKY(1, HAS(HINTS)),
	[BF_F_GROUP] = ON(2, HAS(MULTICAST)), [BF_F_MLID] = RISKY(1, 0),
	[BF_F_OPS] = ON(10, HAS(WR_API)), [BF_F_AH] = ON(3, 0),
	[BF_F_SRQ] = ON(8, HAS(SRQ)), [BF_F_XRCD] = RISKY(2, HAS(XRC)),
	[BF_F_ALLOCATOR] = ON(24, HAS(MLX5)), [BF_F_FAIL_AT] = RISKY(6, HAS(MLX5)),
	[BF_F_EXTRA_MASK] = RISKY(2, 0), [BF_F_EXTRA_DV_MASK] = RISKY(2, 0), [BF_F_DM_TYPE] = RISKY(3, 0),
	[BF_F_REG_MASK] = RISKY(2, HAS(REG_MR_EX)), [BF_F_DMAH_MASK] = RISKY(3, 0),
	[BF_F_FILE_LEN] = RISKY(2, HAS(DMABUF)), [BF_F_DV_ACCESS] = RISKY(1, HAS(MLX5)),
	[BF_F_CONSTANT] = ON(3, 0), [BF_F_DMAH] = ON(4, HAS(MLX5)), [BF_F_BUF] = ON(4, HAS(REG_MR_EX)),
	[BF_F_TD] = ON(8, HAS(PARENT_DOMAIN)), [BF_F_CHANNEL] = ON(6, HAS(CHANNEL)),
	[BF_F_SCATTER] = ON(16, HAS(SCATTER_TO_CQE)), [BF_F_CQE_SIZE] = ON(16, HAS(MLX5)),
	[BF_F_NO_SCATTER] = ON(8, HAS(SCATTER_TO_CQE)), [BF_F_REORDER] = ON(8, HAS(SRD)),
	[BF_F_COMPARE] = ON(3, HAS(ATOMIC)), [BF_F_SWAP] = ON(3, HAS(ATOMIC)),
	[BF_F_INVALIDATE] = RISKY(2, HAS(INVALIDATE)), [BF_F_IMM] = ON(4, 0),
	[BF_F_MEM_SIG] = ON(12, HAS(SIGNATURE)), [BF_F_WIRE_SIG] = ON(12, HAS(SIGNATURE)),
	[BF_F_WQE_FIELD] = RISKY(1, HAS(RAW_WQE)), [BF_F_WQE_VALUE] = RISKY(1, HAS(RAW_WQE)),
	[BF_F_COMMAND_FIELD] = RISKY(1, HAS(DEVX)), [BF_F_COMMAND_VALUE] = RISKY(1, HAS(DEVX)),
	[BF_F_FAIL_COMMAND] = RISKY(4, 0), [BF_F_FAIL_MMAP] = RISKY(2, 0),
	[BF_F_FAIL_ALLOC] = RISKY(4, 0), [BF_F_FAIL_FORK] = RISKY(2, 0),
	[BF_F_FREE_RUNS] = RISKY(1, 0),
};
/* clang-format on */

#define USUAL_WEIGHT 8

/* For a field with no row: one that has worked, or else a small one. */
static uint64_t guess_number(struct mutation *mutation, enum bf_field field)
{
	const struct bf_examples *examples =
		mutation->experience ? &mutation->experience->examples[field] : NULL;
	unsigned bits = bf_fields[field].bits;

	if (examples && examples->count && !one_in(mutation, 3))
		return examples->values[below(mutation, examples->count)];
	if (bits > 8 && one_in(mutation, 2))
		return BF_BIT(below(mutation, 9));
	return below(mutation, bits > 3 ? 9 : BF_BIT(bits));
}

uint64_t bf_usual_number(struct mutation *mutation, enum bf_op op, enum bf_field field)
{
	static const uint64_t region_lengths[] = { 64, 100, 512, 4095, 4096, 4097, 8192, 16384 };
	const struct usual *usual = &usual_numbers[field];
	uint64_t value;

	if (op == BF_OP_REG_MR && field == BF_F_LEN)
		return ONE_OF(mutation, region_lengths);
	if (!usual->count)
		return guess_number(mutation, field);
	value = usual->values[below(mutation, usual->count)];
	if (!device_has(mutation, HAS(EFA)))
		return value;
	/* EFA's limits are so low that most of the usual values would only be refused. */
	if (field == BF_F_MAX_INLINE)
		return BF_MIN(value, 32);
	if (field == BF_F_MAX_SEND_SGE || field == BF_F_MAX_RECV_SGE)
		return value > 2 ? 1 + value % 2 : value;
	return value;
}

bool bf_word_suits(const struct mutation *mutation, enum bf_field field, const struct bf_word *word)
{
	if (field == BF_F_OP || field == BF_F_OPS)
		for (const struct bf_request_kind *kind = bf_request_kinds; kind->word; kind++)
			if (!strcmp(kind->word, word->text))
				return device_has(mutation, kind->needs) &&
				       !(kind->traits & BF_REQUEST_NEVER_POSTED);
	for (const struct word_need *need = word_needs[field]; need && need->word; need++)
		if (!strcmp(need->word, word->text))
			return mutation->features & need->any_of;
	return true;
}

unsigned bf_parameter_weight(const struct mutation *mutation, enum bf_op op,
			     const struct bf_parameter *parameter)
{
	const struct parameter_worth *entry = &worth[parameter->field];

	if (entry->any_of && !(mutation->features & entry->any_of))
		return !mutation->valid_only;
	if (op == BF_OP_MODIFY_QP && parameter->field == BF_F_STATE)
		return 8 * USUAL_WEIGHT;
	if (entry->often_fails && mutation->valid_only)
		return 0;
	return entry->weight ?: USUAL_WEIGHT;
}
