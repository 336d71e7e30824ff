#include "harness/trace/devx.h"

#include <infiniband/mlx5dv.h>

#include "config.h"
#include "harness/trace/prm.h"

#define UNKNOWN_OP_MOD 0xffff
#define UNKNOWN_EVENT 0x1234

#ifndef HAVE_MLX5_DEDICATED_UAR
#define MLX5DV_UAR_ALLOC_TYPE_NC_DEDICATED (1U << 31)
#endif
#ifndef HAVE_MLX5_TLP_VAR
#define MLX5DV_VAR_ALLOC_FLAG_TLP 1
#endif

struct form {
	enum prm_opcode opcode;
	unsigned in_bytes, out_bytes;
	const struct bf_devx_reading *readings;
};

/* clang-format off */
#define READ(id, place) { BF_F_##id, place, BF_DEVX_PLAIN }
#define DECODE(id, place, coding) { BF_F_##id, place, BF_DEVX_##coding }
#define READINGS(...) (const struct bf_devx_reading[]){ __VA_ARGS__, { .field = BF_F_NONE } }
#define SHORT BF_DEVX_HEADER
#define LONG (PRM_LONG_WORDS * 4)

static const struct form creations[BF_DEVX_OBJECT_COUNT] = {
	[BF_DEVX_EQ] = { PRM_CREATE_EQ, LONG, SHORT, NULL },
	[BF_DEVX_PD] = { PRM_ALLOC_PD, SHORT, SHORT, READINGS(READ(DEVX_NUMBER, PRM_NUMBER)) },
	[BF_DEVX_TRANSPORT_DOMAIN] = { PRM_ALLOC_TRANSPORT_DOMAIN, SHORT, SHORT, READINGS(READ(DEVX_NUMBER, PRM_NUMBER)) },
	[BF_DEVX_FLOW_COUNTER] = { PRM_ALLOC_FLOW_COUNTER, SHORT, SHORT, READINGS(READ(DEVX_NUMBER, PRM_WIDE_NUMBER)) },
	[BF_DEVX_QPN_RANGE] = { PRM_CREATE_GENERAL_OBJECT, 2 * SHORT, SHORT, READINGS(READ(DEVX_NUMBER, PRM_WIDE_NUMBER)) },
	[BF_DEVX_CQ] = { PRM_CREATE_CQ, LONG, SHORT, READINGS(READ(DEVX_NUMBER, PRM_NUMBER)) },
};

static const struct form generals[] = {
	[BF_GENERAL_NOP] = { PRM_NOP, SHORT, SHORT, NULL },
	[BF_GENERAL_QUERY_CAPS] = { PRM_QUERY_HCA_CAP, SHORT, PRM_CAPS_WORDS * 4, NULL },
	[BF_GENERAL_QUERY_LAG] = { PRM_QUERY_LAG, SHORT, SHORT, READINGS(READ(LAG_REMAP, LAG_REMAP_PORTS)) },
};

static const struct form queries[BF_CONTEXT_COUNT] = {
	[BF_CONTEXT_QP] = { PRM_QUERY_QP, SHORT, LONG, READINGS(DECODE(STATE, QPC_STATE, QP_STATE),
		READ(LAG_PORT, QPC_LAG_PORT), READ(UDP_SPORT, PATH_UDP_PORT)) },
	[BF_CONTEXT_CQ] = { PRM_QUERY_CQ, SHORT, LONG, READINGS(DECODE(CQE, CQC_LOG_SIZE, LOG_RING),
		READ(DEVX_PERIOD, CQC_PERIOD), READ(DEVX_MAX_COUNT, CQC_MAX_COUNT)) },
	[BF_CONTEXT_RMP] = { PRM_QUERY_RMP, SHORT, LONG, READINGS(DECODE(MAX_WR, RMP_LOG_SIZE, LOG_RING),
		READ(LIMIT, RMP_LIMIT)) },
	[BF_CONTEXT_XRC_SRQ] = { PRM_QUERY_XRC_SRQ, SHORT, LONG, READINGS(DECODE(MAX_WR, XRC_SRQ_LOG_SIZE, LOG_RING),
		READ(LIMIT, XRC_SRQ_LIMIT)) },
	[BF_CONTEXT_FLOW_COUNTER] = { PRM_QUERY_FLOW_COUNTER, 2 * SHORT, 2 * SHORT, NULL },
};

static const struct form modifies[BF_CONTEXT_COUNT] = {
	[BF_CONTEXT_QP] = { PRM_RTS2RTS, LONG, SHORT, NULL },
	[BF_CONTEXT_CQ] = { PRM_MODIFY_CQ, LONG, SHORT, NULL },
	[BF_CONTEXT_RMP] = { PRM_MODIFY_RMP, LONG, SHORT, NULL },
	[BF_CONTEXT_XRC_SRQ] = { PRM_ARM_XRC_SRQ, SHORT, SHORT, NULL },
};

#define PUT_NUMBER(command, place, value, field) \
	((command)->settings[(command)->count++] = (struct bf_devx_setting){ #place, place, value, field })
#define PUT(command, place, value) \
	((command)->settings[(command)->count++] = (struct bf_devx_setting){ #place, place, value, BF_F_NONE })
/* clang-format on */

static struct form row(const struct form *table, size_t count, uint64_t index)
{
	return index < count ? table[index] : (struct form){ 0 };
}

static struct form form_of(const struct bf_record *call)
{
	if (call->op == BF_OP_CREATE_DEVX)
		return row(creations, BF_COUNT(creations), GET(call, DEVX_OBJECT));
	if (call->op == BF_OP_DEVX_GENERAL)
		return row(generals, BF_COUNT(generals), GET(call, GENERAL));
	return row(call->op == BF_OP_DEVX_QUERY ? queries : modifies, BF_CONTEXT_COUNT,
		   GET(call, DEVX_CONTEXT));
}

/* A ring has one entry more than it holds. */
static unsigned log_ring(uint64_t entries)
{
	return entries ? 64 - __builtin_clzll(entries) : 0;
}

uint64_t bf_devx_cq_bytes(uint64_t entries)
{
	return BF_BIT(log_ring((uint32_t)entries)) * BF_DEVX_CQE + BF_DEVX_RECORD;
}

static void describe_cq(struct bf_devx_command *command, uint64_t entries)
{
	PUT(command, CQC_LOG_SIZE, log_ring(entries));
	PUT_NUMBER(command, CQC_UAR_PAGE, 0, BF_F_UAR);
	PUT_NUMBER(command, CQC_EQN, 0, BF_F_VECTOR);
	PUT(command, CQC_DOORBELL_UMEM_VALID, 1);
	PUT_NUMBER(command, CQC_DOORBELL_UMEM, 0, BF_F_UMEM);
	PUT(command, CQC_DOORBELL_OFFSET, bf_devx_cq_bytes(entries) - BF_DEVX_RECORD);
	PUT(command, CQ_UMEM_VALID, 1);
	PUT_NUMBER(command, CQ_UMEM, 0, BF_F_UMEM);
}

static void describe_change(struct bf_devx_command *command, const struct bf_record *call)
{
	switch (GET(call, DEVX_CONTEXT)) {
	case BF_CONTEXT_CQ:
		PUT(command, CQ_CHANGES, PRM_CQ_MODERATION);
		PUT(command, CQC_PERIOD, GET(call, DEVX_PERIOD));
		PUT(command, CQC_MAX_COUNT, GET(call, DEVX_MAX_COUNT));
		break;
	case BF_CONTEXT_RMP:
		PUT(command, RMP_OLD_STATE, PRM_RMP_READY);
		PUT(command, RMP_STATE, PRM_RMP_READY);
		PUT(command, RMP_CHANGES_LIMIT, 1);
		PUT(command, RMP_LIMIT, GET(call, LIMIT));
		break;
	case BF_CONTEXT_XRC_SRQ:
		PUT(command, PRM_OP_MOD, PRM_ARM_XRC);
		PUT(command, XRC_SRQ_NEW_LIMIT, GET(call, LIMIT));
		break;
	default:
		break;
	}
}

static void describe(struct bf_devx_command *command, const struct bf_record *call)
{
	bool is_misnamed = GET(call, DEVX_FAULT) == BF_DEVX_WRONG_NUMBER;

	if (GET(call, DEVX_CONTEXT) == BF_CONTEXT_FLOW_COUNTER)
		PUT_NUMBER(command, FLOW_COUNTER_NUMBER, is_misnamed, BF_F_TARGET);
	else if (HAS(call, TARGET))
		PUT_NUMBER(command, PRM_NUMBER, is_misnamed, BF_F_TARGET);
	if (call->op == BF_OP_DEVX_MODIFY)
		describe_change(command, call);
	else if (GET(call, DEVX_OBJECT) == BF_DEVX_CQ)
		describe_cq(command, GET(call, CQE));
	else if (GET(call, DEVX_OBJECT) == BF_DEVX_QPN_RANGE)
		PUT(command, PRM_OBJECT_TYPE, PRM_RESERVED_QPN);
}

struct bf_devx_command bf_devx_command(const struct bf_record *call)
{
	struct form form = form_of(call);
	struct bf_devx_command command = {
		.own_in = form.in_bytes,
		.own_out = form.out_bytes,
		.in_len = HAS(call, IN_LEN) ? GET(call, IN_LEN) : form.in_bytes,
		.out_len = HAS(call, OUT_LEN) ? GET(call, OUT_LEN) : form.out_bytes,
		.readings = form.readings,
	};

	if (!form.opcode)
		return command;
	if (GET(call, DEVX_FAULT) == BF_DEVX_WRONG_CALL)
		form.opcode = call->op == BF_OP_DEVX_GENERAL ? PRM_ALLOC_PD : PRM_NOP;
	PUT(&command, PRM_OPCODE, form.opcode);
	describe(&command, call);
	if (GET(call, DEVX_FAULT) == BF_DEVX_WRONG_OP_MOD)
		PUT(&command, PRM_OP_MOD, UNKNOWN_OP_MOD);
	return command;
}

size_t bf_devx_event_numbers(uint64_t events, uint16_t numbers[BF_DEVX_MAX_EVENTS])
{
	static const uint16_t by_event[BF_DEVX_MAX_EVENTS] = {
		[IBV_EVENT_CQ_ERR] = 0x04,     [IBV_EVENT_QP_FATAL] = 0x05,
		[IBV_EVENT_QP_REQ_ERR] = 0x10, [IBV_EVENT_QP_ACCESS_ERR] = 0x11,
		[IBV_EVENT_COMM_EST] = 0x02,   [IBV_EVENT_PORT_ACTIVE] = 0x09,
	};
	size_t count = 0;

	for (unsigned event = 0; event < BF_DEVX_MAX_EVENTS; event++)
		if (events & BF_BIT(event))
			numbers[count++] = by_event[event] ?: UNKNOWN_EVENT;
	return count;
}

uint32_t bf_devx_flags(const struct bf_record *call)
{
	static const uint32_t flags[BF_DEVX_OBJECT_COUNT] = {
		[BF_DEVX_UAR] = MLX5DV_UAR_ALLOC_TYPE_BF,
		[BF_DEVX_UAR_NC] = MLX5DV_UAR_ALLOC_TYPE_NC,
		[BF_DEVX_UAR_DEDICATED] = MLX5DV_UAR_ALLOC_TYPE_NC_DEDICATED,
		[BF_DEVX_VAR_TLP] = MLX5DV_VAR_ALLOC_FLAG_TLP,
		[BF_DEVX_PACING_DEDICATED] = MLX5DV_PP_ALLOC_FLAGS_DEDICATED_INDEX,
		[BF_DEVX_COOKIE_CHANNEL] = MLX5DV_DEVX_CREATE_EVENT_CHANNEL_FLAGS_OMIT_EV_DATA,
	};

	return flags[GET(call, DEVX_OBJECT) % BF_DEVX_OBJECT_COUNT] |
	       (GET(call, DEVX_UNKNOWN_FLAG) ? BF_DEVX_UNKNOWN_FLAG : 0);
}
