#include "src/program/words.h"

#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <string.h>
#include <strings.h>

/* clang-format off */
#define WORDS(name, ...) const struct bf_word bf_words_##name[] = { __VA_ARGS__, { NULL, 0 } }
#define HAS(text, feature) { text, BF_BIT(BF_HAS_##feature) }
#define DV(flag) ((uint64_t)(flag) << BF_OPS_DV_SHIFT)

WORDS(features,
	HAS("rc", RC), HAS("uc", UC), HAS("ud", UD), HAS("srd", SRD), HAS("xrc", XRC), HAS("dc", DC),
	HAS("devx", DEVX), HAS("read", READ), HAS("write", WRITE), HAS("immediate", IMMEDIATE),
	HAS("atomic", ATOMIC), HAS("invalidate", INVALIDATE), HAS("srq", SRQ),
	HAS("srq_resize", SRQ_RESIZE), HAS("mw1", MW1), HAS("mw2", MW2), HAS("rereg_mr", REREG_MR),
	HAS("resize_cq", RESIZE_CQ), HAS("wr_api", WR_API), HAS("cq_ex", CQ_EX),
	HAS("timestamp", TIMESTAMP), HAS("channel", CHANNEL), HAS("async_events", ASYNC_EVENTS),
	HAS("parent_domain", PARENT_DOMAIN), HAS("memcpy", MEMCPY), HAS("mkey", MKEY),
	HAS("signature", SIGNATURE), HAS("raw_wqe", RAW_WQE), HAS("scatter_to_cqe", SCATTER_TO_CQE),
	HAS("unsolicited", UNSOLICITED), HAS("mlx5", MLX5), HAS("efa", EFA), HAS("rxe", RXE),
	HAS("siw", SIW), HAS("infiniband", INFINIBAND), HAS("roce", ROCE), HAS("iwarp", IWARP),
	HAS("virtual", VIRTUAL), HAS("exclusive", EXCLUSIVE), HAS("loopback", LOOPBACK));

WORDS(boolean, { "no", 0 }, { "yes", 1 });
WORDS(side, { "local", BF_SIDE_LOCAL }, { "peer", BF_SIDE_PEER });

WORDS(via,
	{ "auto", BF_VIA_AUTO }, { "plain", BF_VIA_PLAIN }, { "ex", BF_VIA_EX },
	{ "dv", BF_VIA_DV }, { "devx", BF_VIA_DEVX });

WORDS(access,
	{ "local_write", IBV_ACCESS_LOCAL_WRITE }, { "remote_write", IBV_ACCESS_REMOTE_WRITE },
	{ "remote_read", IBV_ACCESS_REMOTE_READ }, { "remote_atomic", IBV_ACCESS_REMOTE_ATOMIC },
	{ "mw_bind", IBV_ACCESS_MW_BIND }, { "zero_based", IBV_ACCESS_ZERO_BASED },
	{ "relaxed_ordering", IBV_ACCESS_RELAXED_ORDERING });

WORDS(changes,
	{ "translation", IBV_REREG_MR_CHANGE_TRANSLATION }, { "pd", IBV_REREG_MR_CHANGE_PD },
	{ "access", IBV_REREG_MR_CHANGE_ACCESS });

WORDS(readers,
	{ "byte_len", IBV_WC_EX_WITH_BYTE_LEN }, { "imm", IBV_WC_EX_WITH_IMM },
	{ "qp_num", IBV_WC_EX_WITH_QP_NUM }, { "src_qp", IBV_WC_EX_WITH_SRC_QP },
	{ "slid", IBV_WC_EX_WITH_SLID }, { "sl", IBV_WC_EX_WITH_SL },
	{ "dlid_path_bits", IBV_WC_EX_WITH_DLID_PATH_BITS },
	{ "timestamp", IBV_WC_EX_WITH_COMPLETION_TIMESTAMP }, { "cvlan", IBV_WC_EX_WITH_CVLAN },
	{ "flow_tag", IBV_WC_EX_WITH_FLOW_TAG },
	{ "wallclock", IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK },
	{ "sgid", BF_READER_SGID }, { "unsolicited", BF_READER_UNSOLICITED });

WORDS(cq_flags,
	{ "single_threaded", BF_CQ_SINGLE_THREADED }, { "ignore_overrun", BF_CQ_IGNORE_OVERRUN },
	{ "pad", BF_CQ_PAD });

WORDS(type,
	{ "reliable", BF_QP_RELIABLE }, { "rc", BF_QP_RC }, { "uc", BF_QP_UC }, { "ud", BF_QP_UD },
	{ "srd", BF_QP_SRD }, { "xrc", BF_QP_XRC }, { "xrc_recv", BF_QP_XRC_RECV },
	{ "dc", BF_QP_DC }, { "dct", BF_QP_DCT }, { "devx", BF_QP_DEVX });

#define OPCODE(word, verbs, ...) { #word, IBV_QP_EX_WITH_##verbs },
#define BUILDER(word, flag, ...) { #word, flag },
const struct bf_word bf_words_ops[] = {
#include "src/program/requests.def"
	{ NULL, 0 },
};
#undef OPCODE
#undef BUILDER

WORDS(qp_flags, { "sig_pipelining", BF_QP_SIG_PIPELINING }, { "unsolicited", BF_QP_UNSOLICITED });

WORDS(scatter,
	{ "default", BF_SCATTER_DEFAULT }, { "off", BF_SCATTER_OFF }, { "on", BF_SCATTER_ON });

WORDS(state,
	{ "reset", IBV_QPS_RESET }, { "init", IBV_QPS_INIT }, { "rtr", IBV_QPS_RTR },
	{ "rts", IBV_QPS_RTS }, { "sqd", IBV_QPS_SQD }, { "sqe", IBV_QPS_SQE },
	{ "err", IBV_QPS_ERR }, { "unknown", IBV_QPS_UNKNOWN });

WORDS(attributes,
	{ "state", IBV_QP_STATE }, { "cur_state", IBV_QP_CUR_STATE },
	{ "sqd_notify", IBV_QP_EN_SQD_ASYNC_NOTIFY }, { "access", IBV_QP_ACCESS_FLAGS },
	{ "pkey_index", IBV_QP_PKEY_INDEX }, { "port", IBV_QP_PORT }, { "qkey", IBV_QP_QKEY },
	{ "av", IBV_QP_AV }, { "mtu", IBV_QP_PATH_MTU }, { "timeout", IBV_QP_TIMEOUT },
	{ "retry", IBV_QP_RETRY_CNT }, { "rnr_retry", IBV_QP_RNR_RETRY },
	{ "rq_psn", IBV_QP_RQ_PSN }, { "max_rd_atomic", IBV_QP_MAX_QP_RD_ATOMIC },
	{ "alt_path", IBV_QP_ALT_PATH }, { "rnr_timer", IBV_QP_MIN_RNR_TIMER },
	{ "sq_psn", IBV_QP_SQ_PSN }, { "max_dest_rd_atomic", IBV_QP_MAX_DEST_RD_ATOMIC },
	{ "path_mig_state", IBV_QP_PATH_MIG_STATE }, { "cap", IBV_QP_CAP },
	{ "dest_qpn", IBV_QP_DEST_QPN });

WORDS(mtu,
	{ "256", IBV_MTU_256 }, { "512", IBV_MTU_512 }, { "1024", IBV_MTU_1024 },
	{ "2048", IBV_MTU_2048 }, { "4096", IBV_MTU_4096 }, { "zero", 0 },
	{ "invalid", IBV_MTU_4096 + 1 });

WORDS(api,
	{ "auto", BF_API_AUTO }, { "post_send", BF_API_POST_SEND }, { "wr", BF_API_WR },
	{ "raw", BF_API_RAW }, { "bind_mw", BF_API_BIND_MW });

#define OPCODE(word, verbs, ...) { #word, IBV_WR_##verbs },
#define BUILDER(...)
const struct bf_word bf_words_op[] = {
#include "src/program/requests.def"
	{ "invalid", BF_WR_INVALID },
	{ NULL, 0 },
};
#undef OPCODE

WORDS(flags,
	{ "signaled", IBV_SEND_SIGNALED }, { "inline", IBV_SEND_INLINE },
	{ "fence", IBV_SEND_FENCE }, { "solicited", IBV_SEND_SOLICITED },
	{ "ip_csum", IBV_SEND_IP_CSUM });

WORDS(setter, { "auto", BF_SETTER_AUTO }, { "list", BF_SETTER_LIST });
WORDS(finish, { "complete", BF_FINISH_COMPLETE }, { "abort", BF_FINISH_ABORT });

WORDS(wqe_field,
	{ "none", BF_WQE_NONE }, { "opcode", BF_WQE_OPCODE }, { "opmod", BF_WQE_OPMOD },
	{ "index", BF_WQE_INDEX }, { "qpn", BF_WQE_QPN }, { "ds", BF_WQE_DS },
	{ "flags", BF_WQE_FLAGS }, { "byte_count", BF_WQE_BYTE_COUNT });

WORDS(command_field,
	{ "none", BF_COMMAND_NONE }, { "opcode", BF_COMMAND_OPCODE }, { "op_mod", BF_COMMAND_OP_MOD },
	{ "length", BF_COMMAND_LENGTH }, { "log_size", BF_COMMAND_LOG_SIZE },
	{ "log_rq_size", BF_COMMAND_LOG_RQ_SIZE }, { "log_rq_stride", BF_COMMAND_LOG_RQ_STRIDE },
	{ "cqe_size", BF_COMMAND_CQE_SIZE }, { "service_type", BF_COMMAND_SERVICE_TYPE },
	{ "pd", BF_COMMAND_PD }, { "cqn", BF_COMMAND_CQN }, { "eqn", BF_COMMAND_EQN },
	{ "uar_page", BF_COMMAND_UAR_PAGE }, { "umem_id", BF_COMMAND_UMEM_ID },
	{ "doorbell_offset", BF_COMMAND_DOORBELL_OFFSET }, { "port", BF_COMMAND_PORT },
	{ "mtu", BF_COMMAND_MTU }, { "log_msg_max", BF_COMMAND_LOG_MSG_MAX });

WORDS(mkey_flags,
	{ "indirect", MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT },
	{ "signature", MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE },
	{ "update_tag", 1 << 3 }, { "remote_invalidate", 1 << 4 });

WORDS(builder, { "configure", BF_BUILDER_CONFIGURE }, { "legacy", BF_BUILDER_LEGACY });

WORDS(layout,
	{ "list", BF_LAYOUT_LIST }, { "interleaved", BF_LAYOUT_INTERLEAVED },
	{ "keep", BF_LAYOUT_KEEP });

WORDS(signature,
	{ "none", BF_SIGNATURE_NONE }, { "t10dif_crc", BF_SIGNATURE_T10DIF_CRC },
	{ "t10dif_csum", BF_SIGNATURE_T10DIF_CSUM }, { "crc32", BF_SIGNATURE_CRC32 },
	{ "crc32c", BF_SIGNATURE_CRC32C }, { "crc64", BF_SIGNATURE_CRC64 });

WORDS(block,
	{ "512", 512 }, { "520", 520 }, { "4048", 4048 }, { "4096", 4096 }, { "4160", 4160 },
	{ "invalid", 0 });

WORDS(seed, { "ones", BF_SEED_ONES }, { "zeros", BF_SEED_ZEROS }, { "invalid", BF_SEED_INVALID });

WORDS(dif_flags,
	{ "ref_remap", MLX5DV_SIG_T10DIF_FLAG_REF_REMAP },
	{ "app_escape", MLX5DV_SIG_T10DIF_FLAG_APP_ESCAPE },
	{ "app_ref_escape", MLX5DV_SIG_T10DIF_FLAG_APP_REF_ESCAPE });

WORDS(mkey_error,
	{ "none", MLX5DV_MKEY_NO_ERR }, { "bad_guard", MLX5DV_MKEY_SIG_BLOCK_BAD_GUARD },
	{ "bad_reftag", MLX5DV_MKEY_SIG_BLOCK_BAD_REFTAG },
	{ "bad_apptag", MLX5DV_MKEY_SIG_BLOCK_BAD_APPTAG });

WORDS(result,
	{ "ok", 0 }, { "refused", BF_RESULT_REFUSED }, { "eperm", EPERM }, { "enoent", ENOENT },
	{ "eio", EIO }, { "e2big", E2BIG }, { "ebadf", EBADF }, { "eagain", EAGAIN },
	{ "enomem", ENOMEM }, { "eacces", EACCES }, { "efault", EFAULT }, { "ebusy", EBUSY },
	{ "enodev", ENODEV }, { "einval", EINVAL }, { "enospc", ENOSPC }, { "erange", ERANGE },
	{ "enosys", ENOSYS }, { "eoverflow", EOVERFLOW }, { "emsgsize", EMSGSIZE },
	{ "eprotonosupport", EPROTONOSUPPORT }, { "eopnotsupp", EOPNOTSUPP },
	{ "enotconn", ENOTCONN }, { "etimedout", ETIMEDOUT }, { "eremoteio", EREMOTEIO },
	{ "ecanceled", ECANCELED });

WORDS(status,
	{ "success", IBV_WC_SUCCESS }, { "loc_len_err", IBV_WC_LOC_LEN_ERR },
	{ "loc_qp_op_err", IBV_WC_LOC_QP_OP_ERR }, { "loc_eec_op_err", IBV_WC_LOC_EEC_OP_ERR },
	{ "loc_prot_err", IBV_WC_LOC_PROT_ERR }, { "wr_flush_err", IBV_WC_WR_FLUSH_ERR },
	{ "mw_bind_err", IBV_WC_MW_BIND_ERR }, { "bad_resp_err", IBV_WC_BAD_RESP_ERR },
	{ "loc_access_err", IBV_WC_LOC_ACCESS_ERR }, { "rem_inv_req_err", IBV_WC_REM_INV_REQ_ERR },
	{ "rem_access_err", IBV_WC_REM_ACCESS_ERR }, { "rem_op_err", IBV_WC_REM_OP_ERR },
	{ "retry_exc_err", IBV_WC_RETRY_EXC_ERR }, { "rnr_retry_exc_err", IBV_WC_RNR_RETRY_EXC_ERR },
	{ "loc_rdd_viol_err", IBV_WC_LOC_RDD_VIOL_ERR },
	{ "rem_inv_rd_req_err", IBV_WC_REM_INV_RD_REQ_ERR },
	{ "rem_abort_err", IBV_WC_REM_ABORT_ERR }, { "inv_eecn_err", IBV_WC_INV_EECN_ERR },
	{ "inv_eec_state_err", IBV_WC_INV_EEC_STATE_ERR }, { "fatal_err", IBV_WC_FATAL_ERR },
	{ "resp_timeout_err", IBV_WC_RESP_TIMEOUT_ERR }, { "general_err", IBV_WC_GENERAL_ERR },
	{ "tm_err", IBV_WC_TM_ERR }, { "tm_rndv_incomplete", IBV_WC_TM_RNDV_INCOMPLETE });

WORDS(opcode,
	{ "send", IBV_WC_SEND }, { "write", IBV_WC_RDMA_WRITE }, { "read", IBV_WC_RDMA_READ },
	{ "cmp_swap", IBV_WC_COMP_SWAP }, { "fetch_add", IBV_WC_FETCH_ADD },
	{ "bind_mw", IBV_WC_BIND_MW }, { "local_inv", IBV_WC_LOCAL_INV }, { "tso", IBV_WC_TSO },
	{ "recv", IBV_WC_RECV }, { "recv_write_imm", IBV_WC_RECV_RDMA_WITH_IMM },
	{ "mkey", MLX5DV_WC_UMR }, { "raw_wqe", MLX5DV_WC_RAW_WQE }, { "memcpy", MLX5DV_WC_MEMCPY });

WORDS(wc_flags,
	{ "grh", IBV_WC_GRH }, { "with_imm", IBV_WC_WITH_IMM }, { "ip_csum_ok", IBV_WC_IP_CSUM_OK },
	{ "with_inv", IBV_WC_WITH_INV }, { "unsolicited", BF_WC_UNSOLICITED });

WORDS(event,
	{ "none", BF_EVENT_NONE }, { "cq_err", IBV_EVENT_CQ_ERR }, { "qp_fatal", IBV_EVENT_QP_FATAL },
	{ "qp_req_err", IBV_EVENT_QP_REQ_ERR }, { "qp_access_err", IBV_EVENT_QP_ACCESS_ERR },
	{ "comm_est", IBV_EVENT_COMM_EST }, { "sq_drained", IBV_EVENT_SQ_DRAINED },
	{ "path_mig", IBV_EVENT_PATH_MIG }, { "path_mig_err", IBV_EVENT_PATH_MIG_ERR },
	{ "device_fatal", IBV_EVENT_DEVICE_FATAL }, { "port_active", IBV_EVENT_PORT_ACTIVE },
	{ "port_err", IBV_EVENT_PORT_ERR }, { "lid_change", IBV_EVENT_LID_CHANGE },
	{ "pkey_change", IBV_EVENT_PKEY_CHANGE }, { "sm_change", IBV_EVENT_SM_CHANGE },
	{ "srq_err", IBV_EVENT_SRQ_ERR }, { "srq_limit_reached", IBV_EVENT_SRQ_LIMIT_REACHED },
	{ "qp_last_wqe_reached", IBV_EVENT_QP_LAST_WQE_REACHED },
	{ "client_reregister", IBV_EVENT_CLIENT_REREGISTER }, { "gid_change", IBV_EVENT_GID_CHANGE },
	{ "wq_fatal", IBV_EVENT_WQ_FATAL });

/* The prefixes of verbs constants, longest first, and what they lead to that we spell otherwise. */
static const char *const verbs_prefixes[] = {
	"ibv_wc_ex_with_", "ibv_qp_ex_with_", "ibv_access_", "ibv_event_", "ibv_send_", "ibv_qps_",
	"ibv_qpt_", "ibv_mtu_", "ibv_wc_", "ibv_wr_", "ibv_qp_",
};

#define OPCODE(word, verbs, ...) { #verbs, #word },
static const char *const other_spellings[][2] = {
#include "src/program/requests.def"
	{ "comp_swap", "cmp_swap" }, { "recv_rdma_with_imm", "recv_write_imm" },
	{ "signalled", "signaled" }, { "true", "yes" }, { "false", "no" }, { "on", "yes" },
	{ "off", "no" },
};
/* clang-format on */

unsigned bf_signature_crc_type(enum bf_signature signature)
{
	if (signature == BF_SIGNATURE_CRC32)
		return MLX5DV_SIG_CRC_TYPE_CRC32;
	return signature == BF_SIGNATURE_CRC32C ? MLX5DV_SIG_CRC_TYPE_CRC32C
						: MLX5DV_SIG_CRC_TYPE_CRC64_XP10;
}

const char *bf_word_text(const struct bf_word *words, uint64_t value)
{
	while (words->text && words->value != value)
		words++;
	return words->text;
}

static const struct bf_word *find_exactly(const struct bf_word *words, const char *text,
					  size_t length)
{
	for (; words->text; words++)
		if (bf_word_is(words->text, text, length))
			return words;
	return NULL;
}

static size_t verbs_prefix_length(const char *text, size_t length)
{
	for (size_t i = 0; i < BF_COUNT(verbs_prefixes); i++) {
		size_t prefix = strlen(verbs_prefixes[i]);

		if (prefix < length && bf_word_is(verbs_prefixes[i], text, prefix))
			return prefix;
	}
	return 0;
}

const struct bf_word *bf_word_find(const struct bf_word *words, const char *text, size_t length)
{
	const struct bf_word *word = find_exactly(words, text, length);
	size_t prefix;

	if (word)
		return word;
	prefix = verbs_prefix_length(text, length);
	word = find_exactly(words, text + prefix, length - prefix);
	for (size_t i = 0; !word && i < BF_COUNT(other_spellings); i++)
		if (strlen(other_spellings[i][0]) == length - prefix &&
		    !strncasecmp(other_spellings[i][0], text + prefix, length - prefix))
			word = find_exactly(words, other_spellings[i][1],
					    strlen(other_spellings[i][1]));
	return word;
}
