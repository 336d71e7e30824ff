/*
 * The words that arguments take. Where verbs has a constant, the word's value is that constant; the
 * enumerations here are for the rest. Values are never stored, only words.
 */
#ifndef BF_PROGRAM_WORDS_H
#define BF_PROGRAM_WORDS_H

#include "src/program/counters.h"
#include "src/program/devx.h"
#include "src/util/util.h"

struct bf_word {
	const char *text; /* NULL ends a table */
	uint64_t value;
};

/* What `needs` asks of a device. A set of features is a mask of BF_BIT(feature). */
enum bf_feature {
	BF_HAS_RC,
	BF_HAS_UC,
	BF_HAS_UD,
	BF_HAS_SRD,
	BF_HAS_XRC,
	BF_HAS_DC,
	BF_HAS_DEVX,
	BF_HAS_DEVX_EXPORT, /* the library exports and imports DevX objects */
	BF_HAS_DATA_DIRECT_PATH,
	BF_HAS_LAG,
	BF_HAS_COUNTERS,
	BF_HAS_READ,
	BF_HAS_WRITE,
	BF_HAS_IMMEDIATE,
	BF_HAS_ATOMIC,
	BF_HAS_INVALIDATE,
	BF_HAS_FLUSH, /* and atomic writes */
	BF_HAS_SRQ,
	BF_HAS_SRQ_RESIZE,
	BF_HAS_MW1,
	BF_HAS_MW2,
	BF_HAS_REREG_MR,
	BF_HAS_REG_MR_EX, /* the library has it, with DMA handles and its own buffers */
	BF_HAS_NULL_MR,
	BF_HAS_ODP,
	BF_HAS_IMPLICIT_ODP,
	BF_HAS_DMABUF,
	BF_HAS_DM,
	BF_HAS_IMPORT,
	BF_HAS_RESIZE_CQ,
	BF_HAS_WR_API,
	BF_HAS_CQ_EX,
	BF_HAS_TIMESTAMP,
	BF_HAS_CHANNEL,
	BF_HAS_ASYNC_EVENTS,
	BF_HAS_PARENT_DOMAIN,
	BF_HAS_MEMCPY,
	BF_HAS_MKEY,
	BF_HAS_SIGNATURE,
	BF_HAS_RAW_WQE,
	BF_HAS_SCATTER_TO_CQE,
	BF_HAS_INLINE_RECEIVE, /* likewise, for receives only, and with no way to turn it off */
	BF_HAS_UNSOLICITED,
	BF_HAS_INLINE_WRITE,
	BF_HAS_HINTS,
	BF_HAS_MULTICAST,
	BF_HAS_MODERATION,
	BF_HAS_ECE,
	BF_HAS_COMPRESSION,
	BF_HAS_DCI_STREAMS,
	BF_HAS_TAG_MATCHING,
	BF_HAS_CONGESTION, /* hnsdv_create_qp takes an algorithm */
	BF_HAS_MLX5,
	BF_HAS_EFA,
	BF_HAS_RXE,
	BF_HAS_SIW,
	BF_HAS_INFINIBAND,
	BF_HAS_ROCE,
	BF_HAS_IWARP,
	BF_HAS_VIRTUAL,
	BF_HAS_EXCLUSIVE,
	BF_HAS_LOOPBACK, /* both sides are one device context */
	BF_HAS_MODEL,  /* the firmware is ours and makes choices, under the shim or a real driver */
	BF_HAS_FAULTS, /* the same, under a real driver in our own guest */
	BF_FEATURE_COUNT,
};

enum bf_card_fault {
	BF_CARD_FAILS_COMMAND,
	BF_CARD_LOSES_COMMAND,
	BF_CARD_PORT_DOWN,
	BF_CARD_PORT_UP,
	BF_CARD_DIES,
	BF_CARD_UNBOUND,
};

enum bf_side {
	BF_SIDE_LOCAL,
	BF_SIDE_PEER
};

/* The pure functions of verbs.h and mlx5dv.h. */
enum bf_function {
	BF_RATE_TO_MULT,
	BF_MULT_TO_RATE,
	BF_RATE_TO_MBPS,
	BF_MBPS_TO_RATE,
	BF_INC_RKEY,
	BF_IS_QPT_SUPPORTED,
	BF_FLOW_LABEL_TO_UDP_SPORT,
	BF_WC_STATUS_STR,
	BF_EVENT_TYPE_STR,
	BF_PORT_STATE_STR,
	BF_NODE_TYPE_STR,
	BF_WR_OPCODE_STR,
	BF_DEVX_SET64,
	BF_DEVX_GET64,
};

/* What ibv_import_device is given. */
enum bf_descriptor {
	BF_DESCRIPTOR_COPY,
	BF_DESCRIPTOR_CLOSED,
	BF_DESCRIPTOR_FOLDER,
	BF_DESCRIPTOR_NULL,
};

/* Where libmlx5 takes a queue's buffer from. */
enum bf_pages {
	BF_PAGES_ANON,
	BF_PAGES_HUGE,
	BF_PAGES_CONTIG,
	BF_PAGES_PREFER_HUGE,
	BF_PAGES_PREFER_CONTIG,
	BF_PAGES_ALL,
	BF_PAGES_INVALID,
};

enum bf_qp_type {
	BF_QP_RELIABLE, /* RC, or SRD where there is no RC; never in a trace */
	BF_QP_RC,
	BF_QP_UC,
	BF_QP_UD,
	BF_QP_SRD,
	BF_QP_XRC,
	BF_QP_XRC_RECV,
	BF_QP_DC,
	BF_QP_DCT,
	BF_QP_DEVX, /* RC, built from raw commands */
	BF_QP_TYPE_COUNT,
};

/* Which call creates an object. AUTO takes the plainest that the arguments allow. */
enum bf_via {
	BF_VIA_AUTO,
	BF_VIA_PLAIN,
	BF_VIA_EX,
	BF_VIA_DV,
	BF_VIA_DEVX
};

enum bf_api {
	BF_API_AUTO,	  /* post_send if it can carry the request on this QP, else wr */
	BF_API_POST_SEND, /* ibv_post_send */
	BF_API_WR,	  /* ibv_wr_* and mlx5dv_wr_* */
	BF_API_RAW,	  /* a WQE written by hand: mlx5dv_wr_raw_wqe, or a DevX QP's ring */
	BF_API_BIND_MW,	  /* ibv_bind_mw */
};

/* As `op`: an opcode that no library has. */
#define BF_WR_INVALID 200
/* Older headers lack these, and the table of ibv_post_send(3) has neither. */
#define BF_WR_FLUSH 14
#define BF_WR_ATOMIC_WRITE 15

/* `ops`: the low half is enum ibv_qp_create_send_ops_flags, the high half mlx5dv's. */
#define BF_OPS_DV_SHIFT 32

enum bf_qp_flag {
	BF_QP_SIG_PIPELINING = 1 << 0,
	BF_QP_UNSOLICITED = 1 << 1,
	BF_QP_INLINE_WRITE = 1 << 2,
	BF_QP_HINTS = 1 << 3,
	BF_QP_TUNNEL_OFFLOADS = 1 << 4,
	BF_QP_SELF_UNICAST = 1 << 5,
	BF_QP_SELF_MULTICAST = 1 << 6,
	BF_QP_PACKET_CREDITS = 1 << 7,
	BF_QP_OUT_OF_ORDER = 1 << 8,
	BF_QP_MLX5_FLAGS = BF_QP_TUNNEL_OFFLOADS | BF_QP_SELF_UNICAST | BF_QP_SELF_MULTICAST |
			   BF_QP_PACKET_CREDITS | BF_QP_OUT_OF_ORDER,
};

/* The member of a call's attributes that gets BF_UNKNOWN_BIT, or a type that does not exist. */
enum bf_unknown {
	BF_UNKNOWN_NONE,
	BF_UNKNOWN_COMP_MASK,
	BF_UNKNOWN_FLAGS,
	BF_UNKNOWN_OPS,
	BF_UNKNOWN_TYPE,
	BF_UNKNOWN_DV_MASK,
	BF_UNKNOWN_DV_FLAGS,
	BF_UNKNOWN_DV_OPS,
	BF_UNKNOWN_DV_TYPE,
	BF_UNKNOWN_RESERVED,
	BF_UNKNOWN_TAIL,
};

#define BF_UNKNOWN_BIT (1U << 30)
#define BF_UNKNOWN_SHORT_BIT (1U << 15) /* for a member of 16 bits */
#define BF_UNKNOWN_KIND 0x7f
#define BF_MOST_INLEN 256 /* that a creating call is given */

/* The public members of a handle, which hold pointers and so stand in no trace. */
enum bf_member {
	BF_MEMBER_CONTEXT,
	BF_MEMBER_USER_CONTEXT,
	BF_MEMBER_PD,
	BF_MEMBER_SEND_CQ,
	BF_MEMBER_RECV_CQ,
	BF_MEMBER_SRQ,
	BF_MEMBER_CHANNEL,
	BF_MEMBER_TYPE,
	BF_MEMBER_STATE,
	BF_MEMBER_CAP,
	BF_MEMBER_RKEY,
	BF_MEMBER_COUNT,
};

#define BF_BURST_HINT 1 /* in `hints` */

/* The rates that older headers lack. */
#define BF_RATE_800_GBPS 23
#define BF_RATE_1200_GBPS 24

enum bf_xrcd_flag {
	BF_XRCD_CREATE = 1 << 0,
	BF_XRCD_EXCLUSIVE = 1 << 1,
};

enum bf_ece_vendor {
	BF_ECE_OWN,
	BF_ECE_ZERO,
	BF_ECE_OTHER
};

/* The flags and the answers of ibv_query_qp_data_in_order, which older headers do not name. */
enum {
	BF_ORDER_RETURN_CAPS = 1 << 0,
	BF_ORDER_DEVICE_ONLY = 1 << 1,
	BF_ORDER_WHOLE_MESSAGE = 1 << 0,
	BF_ORDER_128_BYTES = 1 << 1,
};

/* DEFAULT passes no flag; ON also allows scatter for reads and atomics. */
enum bf_scatter {
	BF_SCATTER_DEFAULT,
	BF_SCATTER_OFF,
	BF_SCATTER_ON
};

/* `readers`: the low half is enum ibv_create_cq_wc_flags, the high half efadv's. */
#define BF_READER_SGID BF_BIT(32)
#define BF_READER_UNSOLICITED BF_BIT(33)

/* In `wc_flags`, beside enum ibv_wc_flags. */
#define BF_WC_UNSOLICITED BF_BIT(32)

enum bf_cq_flag {
	BF_CQ_SINGLE_THREADED = 1 << 0,
	BF_CQ_IGNORE_OVERRUN = 1 << 1,
	BF_CQ_PAD = 1 << 2,
};

/* How the new API is given the data. AUTO takes the single form for one SGE, else the list. */
enum bf_setter {
	BF_SETTER_AUTO,
	BF_SETTER_LIST
};

enum bf_finish {
	BF_FINISH_COMPLETE,
	BF_FINISH_ABORT
};

/* What a parent domain's alloc callback returns. ALTERNATE takes turns, starting with its own. */
enum bf_allocator {
	BF_ALLOCATOR_NONE,
	BF_ALLOCATOR_OWN,
	BF_ALLOCATOR_DEFAULT,
	BF_ALLOCATOR_ALTERNATE,
};

/* As `domain_flags`, beside IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT; newer than the oldest verbs.h.
 */
#define BF_DOMAIN_UNPROTECTED (1 << 2)

/* As `asked`: a bit for the lower half of each resource type. This is the bit of all the others. */
#define BF_ASKED_OTHER (1 << 0)
#define BF_ASKED(type) BF_BIT((uint32_t)(type))

enum bf_wrong_callback {
	BF_CALLBACK_PD = 1 << 0,
	BF_CALLBACK_CONTEXT = 1 << 1,
	BF_CALLBACK_ALIGNMENT = 1 << 2,
	BF_CALLBACK_POINTER = 1 << 3,
	BF_CALLBACK_TYPE = 1 << 4,
	BF_CALLBACK_OVERRUN = 1 << 5,
	BF_CALLBACK_LATE_WRITE = 1 << 6,
};

/* The call that registers an MR. */
enum bf_verb {
	BF_VERB_IOVA2,
	BF_VERB_PLAIN,
	BF_VERB_IOVA,
	BF_VERB_EX,
	BF_VERB_BUF,
	BF_VERB_DMABUF,
	BF_VERB_DV_DMABUF,
};

/* What lies behind an MR. The last two have calls of their own, and no word. */
enum bf_backing {
	BF_BACKING_HOST,
	BF_BACKING_DMABUF,
	BF_BACKING_UNMAPPED,
	BF_BACKING_IMPLICIT,
	BF_BACKING_DM,
	BF_BACKING_NULL,
};

/* No process has memory below this address. */
#define BF_NEVER_MAPPED (1 << 20)

/* Constants of registration that older headers lack. harness/backend/regions.c checks them. */
enum bf_reg_mask {
	BF_REG_IOVA = 1 << 0,
	BF_REG_ADDR = 1 << 1,
	BF_REG_FD = 1 << 2,
	BF_REG_FD_OFFSET = 1 << 3,
	BF_REG_DMAH = 1 << 4,
	BF_REG_BUF = 1 << 5,
};

enum bf_dmah_mask {
	BF_DMAH_CPU_ID = 1 << 0,
	BF_DMAH_PH = 1 << 1,
	BF_DMAH_MEM_TYPE = 1 << 2,
};

#define BF_ACCESS_FLUSH_GLOBAL (1 << 8)
#define BF_ACCESS_FLUSH_PERSISTENT (1 << 9)
#define BF_ACCESS_DATA_DIRECT (1 << 0) /* as `dv_access` */
#define BF_MEM_VOLATILE 0
#define BF_MEM_PERSISTENT 1
#define BF_DM_TYPE_ENCAP 4
#define BF_OPS_FLUSH (1 << 11)
#define BF_OPS_ATOMIC_WRITE (1 << 12)
#define BF_WC_FLUSH 8
#define BF_WC_ATOMIC_WRITE 9
#define BF_FLUSH_GLOBAL (1 << 0)
#define BF_FLUSH_PERSISTENT (1 << 1)
#define BF_FLUSH_RANGE 0
#define BF_FLUSH_MR 1
#define BF_ODP_FLUSH (1 << 6)
#define BF_ODP_ATOMIC_WRITE (1 << 7)

enum bf_layout {
	BF_LAYOUT_LIST,
	BF_LAYOUT_INTERLEAVED,
	BF_LAYOUT_KEEP
};

/* CONFIGURE is mlx5dv_wr_mkey_configure; LEGACY is mlx5dv_wr_mr_list or _mr_interleaved. */
enum bf_builder {
	BF_BUILDER_CONFIGURE,
	BF_BUILDER_LEGACY
};

/* The calls after mlx5dv_wr_mkey_configure. From BF_SETTERS_ACCESS_TWICE on they are wrong. */
enum bf_setters {
	BF_SETTERS_USUAL,
	BF_SETTERS_NO_ACCESS,
	BF_SETTERS_ACCESS_LAST,
	BF_SETTERS_ACCESS_TWICE,
	BF_SETTERS_LAYOUT_TWICE,
	BF_SETTERS_CONF_FLAGS,
	BF_SETTERS_CONF_MASK,
	BF_SETTERS_SIG_TWICE, /* from here on they need a signature */
	BF_SETTERS_SIG_FLAGS,
	BF_SETTERS_SIG_MASK,
	BF_SETTERS_DOMAIN_MASK,
};

/* Of enum mlx5dv_mkey_init_attr_flags, and newer than the oldest mlx5dv.h. */
#define BF_MKEY_UPDATE_TAG (1 << 3)
#define BF_MKEY_REMOTE_INVALIDATE (1 << 4)

enum bf_signature {
	BF_SIGNATURE_NONE,
	BF_SIGNATURE_T10DIF_CRC,
	BF_SIGNATURE_T10DIF_CSUM,
	BF_SIGNATURE_CRC32,
	BF_SIGNATURE_CRC32C,
	BF_SIGNATURE_CRC64,
};

static inline bool bf_signature_is_t10dif(enum bf_signature signature)
{
	return signature == BF_SIGNATURE_T10DIF_CRC || signature == BF_SIGNATURE_T10DIF_CSUM;
}

/* The enum mlx5dv_sig_crc_type of a signature that is a plain CRC. */
unsigned bf_signature_crc_type(enum bf_signature signature);

enum bf_seed {
	BF_SEED_ONES,
	BF_SEED_ZEROS,
	BF_SEED_INVALID
};

/* The field of a hand-written WQE that `wqe_value` overwrites. */
enum bf_wqe_field {
	BF_WQE_NONE,
	BF_WQE_OPCODE,
	BF_WQE_OPMOD,
	BF_WQE_INDEX,
	BF_WQE_QPN,
	BF_WQE_DS,
	BF_WQE_FLAGS,
	BF_WQE_BYTE_COUNT,
};

/* The field of a DevX command that `command_value` overwrites. */
enum bf_command_field {
	BF_COMMAND_NONE,
	BF_COMMAND_OPCODE,
	BF_COMMAND_OP_MOD,
	BF_COMMAND_LENGTH,
	BF_COMMAND_LOG_SIZE,
	BF_COMMAND_LOG_RQ_SIZE,
	BF_COMMAND_LOG_RQ_STRIDE,
	BF_COMMAND_CQE_SIZE,
	BF_COMMAND_SERVICE_TYPE,
	BF_COMMAND_PD,
	BF_COMMAND_CQN,
	BF_COMMAND_EQN,
	BF_COMMAND_UAR_PAGE,
	BF_COMMAND_UMEM_ID,
	BF_COMMAND_DOORBELL_OFFSET,
	BF_COMMAND_PORT,
	BF_COMMAND_MTU,
	BF_COMMAND_LOG_MSG_MAX,
};

/* From the least to the worst. */
enum bf_lock {
	BF_LOCK_KEPT = 1,
	BF_LOCK_DESTROYED, /* while it was held */
	BF_LOCK_NOT_HELD,  /* when it was released */
	BF_LOCK_TAKEN_TWICE,
};

enum bf_conflict {
	BF_CONFLICT_WRITE_WRITE,
	BF_CONFLICT_READ_WRITE,
	BF_CONFLICT_BOTH_ORDERS, /* of two locks */
	BF_CONFLICT_DEADLOCK,
};

enum bf_child_role {
	BF_CHILD_EXITS,
	BF_CHILD_WAITS,
	BF_CHILD_WORKS,
};

/* What a child of `fork` did that it was not meant to. */
enum bf_child_failure {
	BF_CHILD_CRASHED = 1,
	BF_CHILD_HANGS,
	BF_CHILD_CANNOT_WORK,
};

/* As `event`: IBV_EVENT_DEVICE_SPEED_CHANGE, which older headers lack. */
#define BF_EVENT_SPEED_CHANGE 20
/* As `event`: no async event was seen. */
#define BF_EVENT_NONE 63
/* As `result`: any error. Only `expect` uses it. */
#define BF_RESULT_REFUSED 4096

#define WORDS(name, ...) extern const struct bf_word bf_words_##name[];
#include "src/program/vocabulary.def"
extern const struct bf_word bf_words_features[], bf_words_op[], bf_words_ops[];

/* Whether the text, which need not end in a NUL, is the word in any letter case. */
static inline bool bf_word_is(const char *word, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		bool is_capital = text[i] >= 'A' && text[i] <= 'Z';

		if (!word[i] || (word[i] != text[i] && !(is_capital && word[i] == (text[i] | ' '))))
			return false;
	}
	return !word[length];
}

/* The word for a value, or NULL. */
const char *bf_word_text(const struct bf_word *words, uint64_t value);

/* Finds a word in any letter case, also as verbs spells it: IBV_WC_LOC_PROT_ERR. */
const struct bf_word *bf_word_find(const struct bf_word *words, const char *text, size_t length);

#endif
