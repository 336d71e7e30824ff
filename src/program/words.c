#include "src/program/words.h"

#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <infiniband/tm_types.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "config.h"
#include "src/program/freedoms/words.h"

_Static_assert(BF_FEATURE_COUNT <= 64, "a set of features must fit 64 bits");

/* clang-format off */
#define WORDS(name, ...) const struct bf_word bf_words_##name[] = { __VA_ARGS__, { NULL, 0 } };
#define HAS(text, feature) { text, BF_BIT(BF_HAS_##feature) }
#define DV(flag) ((uint64_t)(flag) << BF_OPS_DV_SHIFT)

WORDS(features,
	HAS("rc", RC), HAS("uc", UC), HAS("ud", UD), HAS("srd", SRD), HAS("xrc", XRC), HAS("dc", DC),
	HAS("devx_export", DEVX_EXPORT), HAS("data_direct_path", DATA_DIRECT_PATH), HAS("lag", LAG),
	HAS("counters", COUNTERS),
	HAS("devx", DEVX), HAS("read", READ), HAS("write", WRITE), HAS("immediate", IMMEDIATE),
	HAS("atomic", ATOMIC), HAS("invalidate", INVALIDATE), HAS("flush", FLUSH), HAS("srq", SRQ),
	HAS("srq_resize", SRQ_RESIZE), HAS("mw1", MW1), HAS("mw2", MW2), HAS("rereg_mr", REREG_MR),
	HAS("reg_mr_ex", REG_MR_EX), HAS("null_mr", NULL_MR), HAS("odp", ODP),
	HAS("implicit_odp", IMPLICIT_ODP), HAS("dmabuf", DMABUF), HAS("dm", DM), HAS("import", IMPORT),
	HAS("resize_cq", RESIZE_CQ), HAS("wr_api", WR_API), HAS("cq_ex", CQ_EX),
	HAS("timestamp", TIMESTAMP), HAS("channel", CHANNEL), HAS("async_events", ASYNC_EVENTS),
	HAS("parent_domain", PARENT_DOMAIN), HAS("memcpy", MEMCPY), HAS("mkey", MKEY),
	HAS("signature", SIGNATURE), HAS("raw_wqe", RAW_WQE), HAS("scatter_to_cqe", SCATTER_TO_CQE),
	HAS("unsolicited", UNSOLICITED), HAS("mlx5", MLX5), HAS("efa", EFA), HAS("rxe", RXE),
	HAS("inline_write", INLINE_WRITE), HAS("hints", HINTS), HAS("multicast", MULTICAST),
	HAS("moderation", MODERATION), HAS("ece", ECE), HAS("compression", COMPRESSION),
	HAS("dci_streams", DCI_STREAMS), HAS("tag_matching", TAG_MATCHING),
	HAS("inline_receive", INLINE_RECEIVE), HAS("congestion", CONGESTION),
	HAS("siw", SIW), HAS("infiniband", INFINIBAND), HAS("roce", ROCE), HAS("iwarp", IWARP),
	HAS("virtual", VIRTUAL), HAS("exclusive", EXCLUSIVE), HAS("loopback", LOOPBACK),
	HAS("model", MODEL), HAS("faults", FAULTS))

#include "src/program/vocabulary.def"

#define OPCODE(word, verbs, ...) { #word, IBV_QP_EX_WITH_##verbs },
#define BUILDER(word, flag, ...) { #word, flag },
const struct bf_word bf_words_ops[] = {
#include "src/program/requests.def"
	{ NULL, 0 },
};
#undef OPCODE
#undef BUILDER

#define OPCODE(word, verbs, ...) { #word, IBV_WR_##verbs },
#define BUILDER(...)
const struct bf_word bf_words_op[] = {
#include "src/program/requests.def"
	{ "flush", BF_WR_FLUSH },
	{ "atomic_write", BF_WR_ATOMIC_WRITE },
	{ "invalid", BF_WR_INVALID },
	{ NULL, 0 },
};
#undef OPCODE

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
