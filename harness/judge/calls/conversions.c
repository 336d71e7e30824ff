/* The pure functions of verbs.h and mlx5dv.h. */
#include <ctype.h>
#include <string.h>

#include "harness/judge/calls/rules.h"
#include "harness/trace/access.h"

#define BASE_MBPS 2500
#define NO_RATE UINT32_MAX
#define FIRST_UDP_PORT 0xc000
#define UDP_PORT_BITS 14
#define FLOW_LABEL_BITS 20
#define WIDE_FIELDS 4
#define LONGEST_NAME 80

/* By enum ibv_rate, which is the specification's. */
static const struct rate {
	uint32_t nominal, signalled; /* Mbit/s */
	bool may_lack_multiple;	     /* of the base rate */
	bool is_recent;		     /* so that a library may not know it */
} rates[] = {
	/* clang-format off */
	[2] = { 2500, 2500, false, false },	 [3] = { 10000, 10000, false, false },
	[4] = { 30000, 30000, false, false },	 [5] = { 5000, 5000, false, false },
	[6] = { 20000, 20000, false, false },	 [7] = { 40000, 40000, false, false },
	[8] = { 60000, 60000, false, false },	 [9] = { 80000, 80000, false, false },
	[10] = { 120000, 120000, false, false }, [11] = { 14000, 14062, true, false },
	[12] = { 56000, 56250, true, false },	 [13] = { 112000, 112500, true, false },
	[14] = { 168000, 168750, true, false },	 [15] = { 25000, 25781, true, false },
	[16] = { 100000, 103125, true, false },	 [17] = { 200000, 206250, true, false },
	[18] = { 300000, 309375, true, false },	 [19] = { 28000, 28125, false, false },
	[20] = { 50000, 53125, false, false },	 [21] = { 400000, 425000, false, false },
	[22] = { 600000, 637500, false, false }, [23] = { 800000, 850000, false, true },
	[24] = { 1200000, 1275000, false, true },
	/* clang-format on */
};

/* The words that a value's description has, in this order and any letter case. */
/* clang-format off */
static const char *const statuses[] = {
	"success", "local length", "local qp op", "local ee op", "local prot", "flush",
	"memory op", "bad resp", "local access", "remote invalid request", "remote access",
	"remote op", "transport retry", "rnr retry", "local rdd", "remote invalid rd",
	"abort", "invalid ee number", "invalid ee state", "fatal", "timeout", "general",
	"tm err", "tm rendezvous",
};
static const char *const events[] = {
	"cq err", "queue catastrophic", "invalid request", "access violation", "established",
	"drained", "path migrated", "path err", "local catastrophic", "port active", "port err",
	"lid change", "p_key change", "sm change", "srq err", "srq limit", "last wqe",
	"reregist", "gid change", "wq fatal",
};
static const char *const port_states[] = { "nop", "down", "init", "armed", "active", "defer" };
static const char *const node_types[] = {
	NULL, "adapter", "switch", "router", "iwarp", "usnic", "usnic udp", "unspecified",
};
static const char *const opcodes[] = {
	"write", "write imm", "send", "send imm", "read", "cmp", "fetch add", "local inv", "bind",
	"send inv", "tso", "driver", NULL, NULL, "flush", "atomic write",
};
#define NAMES(words) { words, BF_COUNT(words) }
static const struct names {
	const char *const *words;
	size_t count;
} names[] = {
	[BF_WC_STATUS_STR] = NAMES(statuses),	  [BF_EVENT_TYPE_STR] = NAMES(events),
	[BF_PORT_STATE_STR] = NAMES(port_states), [BF_NODE_TYPE_STR] = NAMES(node_types),
	[BF_WR_OPCODE_STR] = NAMES(opcodes),
};
/* clang-format on */

static bool has_words(const char *name, const char *words)
{
	char copy[LONGEST_NAME], *rest = copy;

	snprintf(copy, sizeof(copy), "%s", words);
	while (name && rest)
		name = strcasestr(name, strsep(&rest, " "));
	return name;
}

static void report(struct calls *calls, uint32_t wanted, const char *got, const char *right)
{
	const char *function = bfj_word(bf_words_function, ARGUMENT(calls, FUNCTION));

	bfj_report(calls->checks,
		   SYMPTOM(CHECK_QUERY, .aspect = function, .expected = "as_documented",
			   .observed = "other", .field = BF_F_OUTPUT, .wanted = wanted),
		   "%s of %d gives %s, not %s", function, (int)ARGUMENT(calls, INPUT), got, right);
}

/* Of a number that stands for nothing, the man page asks only for some string. */
static void check_name(struct calls *calls, const struct bf_record *result,
		       const struct names *known, uint32_t input)
{
	size_t length = BF_MIN(result->byte_count, (size_t)LONGEST_NAME - 1);
	const char *words = input < known->count ? known->words[input] : NULL;
	char name[LONGEST_NAME] = "";

	if (known->words == opcodes && input < known->count && !words)
		return;
	for (size_t i = 0; i < length; i++)
		name[i] = isprint(result->bytes[i]) ? result->bytes[i] : '?';
	if (!length || strchr(name, '?') || (words && !has_words(name, words)))
		report(calls, 0, length ? name : "nothing", words ?: "a string");
}

static uint32_t measure(const struct rate *rate, bool as_multiple)
{
	return as_multiple ? rate->nominal / BASE_MBPS : rate->signalled;
}

/* Returns what it must give, which is what it gave if the library is free to. */
static uint32_t from_rate(uint32_t input, bool as_multiple, uint32_t got)
{
	const struct rate *rate = input < BF_COUNT(rates) ? &rates[input] : NULL;

	if (!rate || !rate->nominal)
		return input >= BF_COUNT(rates) && input < 2 * BF_COUNT(rates) ? got : NO_RATE;
	if (got == NO_RATE && (rate->is_recent || (as_multiple && rate->may_lack_multiple)))
		return got;
	return measure(rate, as_multiple);
}

static uint32_t to_rate(uint32_t input, bool as_multiple, uint32_t got)
{
	for (uint32_t i = 0; i < BF_COUNT(rates); i++)
		if (rates[i].nominal && measure(&rates[i], as_multiple) == input)
			return !got && from_rate(i, as_multiple, NO_RATE) == NO_RATE ? got : i;
	return got >= BF_COUNT(rates) ? got : IBV_RATE_MAX;
}

static uint32_t right_number(const struct bf_record *call, uint32_t got)
{
	enum bf_function function = GET(call, FUNCTION);
	uint32_t input = GET(call, INPUT), label = low_bits(input, FLOW_LABEL_BITS);
	uint32_t high_word = 2 * (GET(call, INDEX) % WIDE_FIELDS);

	switch (function) {
	case BF_RATE_TO_MULT:
	case BF_RATE_TO_MBPS:
		return from_rate(input, function == BF_RATE_TO_MULT, got);
	case BF_MULT_TO_RATE:
	case BF_MBPS_TO_RATE:
		return to_rate(input, function == BF_MULT_TO_RATE, got);
	case BF_INC_RKEY:
		return (input & ~UINT8_MAX) | (uint8_t)(input + 1);
	case BF_DEVX_SET64:
		return input * (high_word + 1) + ~input * (high_word + 2);
	case BF_DEVX_GET64:
		return 2 * (input + high_word) + input + high_word + 1;
	case BF_IS_QPT_SUPPORTED:
		return input >> GET(call, INDEX) % 32 & 1;
	default:
		return FIRST_UDP_PORT | (low_bits(label, UDP_PORT_BITS) ^ label >> UDP_PORT_BITS);
	}
}

void bfj_check_conversion(struct calls *calls, struct call *call)
{
	uint64_t function = ARGUMENT(calls, FUNCTION);
	uint32_t got = GET(call->result, OUTPUT), right;
	char texts[2][16];

	if (function < BF_COUNT(names) && names[function].words) {
		check_name(calls, call->result, &names[function], ARGUMENT(calls, INPUT));
		return;
	}
	right = right_number(&calls->base->call, got);
	snprintf(texts[0], sizeof(texts[0]), "%d", (int)got);
	snprintf(texts[1], sizeof(texts[1]), "%d", (int)right);
	if (got != right)
		report(calls, right, texts[0], texts[1]);
}
