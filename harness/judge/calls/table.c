/* The rule of each call, as a row. A call without one is not judged. */
#include "harness/judge/calls/devx.h"
#include "harness/judge/calls/rules.h"

enum call_trait {
	APPLIES_ON_FAILURE = 1 << 0,
	OWN_RESULT = 1 << 1,	      /* `apply` judges the result, whatever it is */
	MAY_RETURN_NEGATIVE = 1 << 2, /* its man page does not promise an errno */
};

struct call_rule {
	unsigned target;  /* the kinds of object that it acts on; 0 if it has no target */
	call_step *rule;  /* when it may or must be refused; without one it must succeed */
	call_step *apply; /* checks what else it returned, and enters its effect in the model */
	unsigned traits;
};

static void create_channel(struct calls *calls, struct call *call BF_UNUSED)
{
	bfj_create(calls->objects, BF_KIND_CHANNEL, sizeof(struct channel), MAYBE);
}

/* clang-format off */
#define QUERY(kinds, more) { kinds, bfj_rule_on_query, bfj_query, APPLIES_ON_FAILURE | (more) }

static const struct call_rule rules[BF_OP_COUNT] = {
	[BF_OP_CHOOSE] = { .apply = bfj_choose, OWN_RESULT },
	[BF_OP_FAULT] = { .apply = bfj_fault, OWN_RESULT },
	[BF_OP_FORK] = { .apply = bfj_check_child },
	[BF_OP_KILL_CHILDREN] = { .apply = bfj_check_child },
	[BF_OP_OPEN_DEVICE] = { .rule = bfj_rule_on_open_device, .apply = bfj_open_context },
	[BF_OP_IMPORT_DEVICE] = { .rule = bfj_rule_on_import_device, .apply = bfj_open_context },
	[BF_OP_SET_CONTEXT_ATTR] = { BF_KIND_CONTEXT, .rule = bfj_rule_on_set_context_attr, .apply = bfj_set_context_attr },

	[BF_OP_LIST_DEVICES] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_QUERY_FORK] = QUERY(0, 0),
	[BF_OP_FORK_INIT] = QUERY(0, 0),
	[BF_OP_QUERY_DEVICE] = QUERY(0, 0),
	[BF_OP_QUERY_DEVICE_EX] = QUERY(0, 0),
	[BF_OP_QUERY_PORT] = QUERY(0, 0),
	[BF_OP_QUERY_PORT_SPEED] = QUERY(0, 0),
	[BF_OP_QUERY_GID] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_QUERY_GID_EX] = QUERY(0, 0),
	[BF_OP_QUERY_GID_TABLE] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_QUERY_PKEY] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_GET_PKEY_INDEX] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_RESOLVE_ETH_L2] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_QUERY_RT_VALUES] = QUERY(0, 0),
	[BF_OP_QUERY_MLX5_DEVICE] = QUERY(0, 0),
	[BF_OP_QUERY_MLX5_PORT] = QUERY(0, 0),
	[BF_OP_GET_CLOCK_INFO] = QUERY(0, 0),
	[BF_OP_INIT_OBJ] = QUERY(BF_KIND_ANY_OBJECT, 0),
	[BF_OP_QUERY_EFA_DEVICE] = QUERY(0, 0),
	[BF_OP_QUERY_AH] = QUERY(BF_KIND_AH, 0),
	[BF_OP_QUERY_EFA_MR] = QUERY(BF_KIND_MR, 0),
	[BF_OP_QUERY_EFA_QP] = QUERY(BF_KIND_QP, 0),
	[BF_OP_QUERY_EFA_CQ] = QUERY(BF_KIND_CQ, 0),
	[BF_OP_GET_MAX_SQ_DEPTH] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_GET_MAX_RQ_DEPTH] = QUERY(0, MAY_RETURN_NEGATIVE),
	[BF_OP_CONVERT] = { .apply = bfj_check_conversion },

	[BF_OP_ALLOC_PD] = { .apply = bfj_create_bare },
	[BF_OP_ALLOC_TD] = { .rule = bfj_rule_on_alloc_td, .apply = bfj_create_bare },
	[BF_OP_PARENT_DOMAIN] = { .rule = bfj_rule_on_parent_domain, .apply = bfj_parent_domain },
	[BF_OP_IMPORT_PD] = { BF_KIND_PD, .rule = bfj_rule_on_ioctl, .apply = bfj_import },
	[BF_OP_CREATE_CHANNEL] = { .apply = create_channel },
	[BF_OP_OPEN_XRCD] = { .rule = bfj_rule_on_open_xrcd, .apply = bfj_open_xrcd },
	[BF_OP_CREATE_AH] = { .rule = bfj_rule_on_create_ah, .apply = bfj_create_ah },
	[BF_OP_CREATE_AH_FROM_WC] = { .rule = bfj_rule_on_ah_from_wc, .apply = bfj_create_ah },
	[BF_OP_INIT_AH_FROM_WC] = { 0, bfj_rule_on_ah_from_wc, bfj_init_ah_from_wc, MAY_RETURN_NEGATIVE },
	[BF_OP_ATTACH_MCAST] = { BF_KIND_QP, .rule = bfj_rule_on_attach, .apply = bfj_change_membership },
	[BF_OP_DETACH_MCAST] = { BF_KIND_QP, .rule = bfj_rule_on_detach, .apply = bfj_change_membership },
	[BF_OP_DESTROY] = { BF_KIND_ANY_OBJECT, bfj_rule_on_destroy, bfj_destroy, APPLIES_ON_FAILURE },

	[BF_OP_REG_MR] = { .rule = bfj_rule_on_reg_mr, .apply = bfj_reg_mr },
	[BF_OP_REREG_MR] = { BF_KIND_MR, bfj_rule_on_rereg_mr, bfj_rereg_mr, APPLIES_ON_FAILURE | MAY_RETURN_NEGATIVE },
	[BF_OP_ALLOC_NULL_MR] = { .apply = bfj_alloc_null_mr },
	[BF_OP_IMPORT_MR] = { BF_KIND_MR, .rule = bfj_rule_on_ioctl, .apply = bfj_import },
	[BF_OP_ADVISE_MR] = { .rule = bfj_rule_on_advise_mr },
	[BF_OP_ALLOC_DMAH] = { .rule = bfj_rule_on_alloc_dmah, .apply = bfj_create_bare },
	[BF_OP_ALLOC_BUF] = { .rule = bfj_rule_on_alloc_buf, .apply = bfj_alloc_buf },
	[BF_OP_EXPORT_FD] = { BF_KIND_DM | BF_KIND_BUF, .rule = bfj_rule_on_export_fd },
	[BF_OP_ALLOC_DM] = { .rule = bfj_rule_on_alloc_dm, .apply = bfj_alloc_dm },
	[BF_OP_IMPORT_DM] = { BF_KIND_DM, .rule = bfj_rule_on_ioctl, .apply = bfj_import },
	[BF_OP_COPY_TO_DM] = { BF_KIND_DM, .rule = bfj_rule_on_copy_dm, .apply = bfj_copy_dm },
	[BF_OP_COPY_FROM_DM] = { BF_KIND_DM, .rule = bfj_rule_on_copy_dm, .apply = bfj_copy_dm },
	[BF_OP_REG_DM_MR] = { BF_KIND_DM, .rule = bfj_rule_on_reg_dm_mr, .apply = bfj_reg_dm_mr },
	[BF_OP_MAP_DM_OP] = { BF_KIND_DM, .rule = bfj_rule_on_map_dm_op },
	[BF_OP_ALLOC_MW] = { .rule = bfj_rule_on_alloc_mw, .apply = bfj_alloc_mw },
	[BF_OP_CREATE_MKEY] = { .rule = bfj_rule_on_create_mkey, .apply = bfj_create_mkey },
	[BF_OP_CHECK_MKEY] = { BF_KIND_MKEY, .rule = bfj_rule_on_check_mkey, .apply = bfj_check_mkey },

	[BF_OP_CREATE_CQ] = { .rule = bfj_rule_on_create_cq, .apply = bfj_create_cq },
	[BF_OP_RESIZE_CQ] = { BF_KIND_CQ, .rule = bfj_rule_on_resize_cq, .apply = bfj_resize_cq },
	[BF_OP_MODIFY_CQ] = { BF_KIND_CQ, .rule = bfj_rule_on_modify_cq, .apply = bfj_modify_cq },
	[BF_OP_ACK_CQ_EVENTS] = { BF_KIND_CQ, .apply = bfj_ack_cq_events },
	[BF_OP_ARM_CQ] = { BF_KIND_CQ, .rule = bfj_rule_on_arm_cq, .apply = bfj_arm_cq },
	[BF_OP_GET_CQ_EVENT] = { BF_KIND_CHANNEL, .apply = bfj_get_cq_event, OWN_RESULT },
	[BF_OP_POLL] = { BF_KIND_CQ, .apply = bfj_poll, OWN_RESULT },
	[BF_OP_START_POLL] = { BF_KIND_CQ, .apply = bfj_poll, OWN_RESULT },
	[BF_OP_NEXT_POLL] = { BF_KIND_CQ, .apply = bfj_poll, OWN_RESULT },
	[BF_OP_END_POLL] = { BF_KIND_CQ, .apply = bfj_poll, OWN_RESULT },

	[BF_OP_QUERY_COUNTERS] = { .rule = bfj_rule_on_counters, .apply = bfj_query_counters },
	[BF_OP_CREATE_COUNTER] = { .rule = bfj_rule_on_create_counter, .apply = bfj_create_counter },
	[BF_OP_ATTACH_COUNTER] = { BF_KIND_QP, .rule = bfj_rule_on_attach_counter, .apply = bfj_attach_counter },
	[BF_OP_UPDATE_COUNTER] = { BF_KIND_COUNTER, .rule = bfj_rule_on_update_counter, .apply = bfj_update_counter },
	[BF_OP_READ_COUNTER] = { BF_KIND_COUNTER, bfj_rule_on_read_counter, bfj_read_counter, APPLIES_ON_FAILURE },

	[BF_OP_REG_UMEM] = { 0, bfj_rule_on_reg_umem, bfj_create_devx, 0 },
	[BF_OP_CREATE_DEVX] = { 0, bfj_rule_on_create_devx, bfj_create_devx, APPLIES_ON_FAILURE },
	[BF_OP_MAP_DEVX] = { BF_KIND_DEVX, .rule = bfj_rule_on_page },
	[BF_OP_EXPORT_UAR] = { BF_KIND_DEVX, .rule = bfj_rule_on_page },
	[BF_OP_REIMPORT_DEVX] = { DEVX_TARGETS, .apply = bfj_reimport_devx },
	[BF_OP_FREE_QPN] = { .rule = bfj_rule_on_free_qpn },
	[BF_OP_QUERY_EQN] = { .rule = bfj_rule_on_query_eqn, .apply = bfj_query_eqn },
	[BF_OP_DEVX_GENERAL] = { 0, bfj_rule_on_devx_general, bfj_devx_general, APPLIES_ON_FAILURE },
	[BF_OP_DEVX_QUERY] = { DEVX_TARGETS, bfj_rule_on_devx_command, bfj_devx_query, APPLIES_ON_FAILURE },
	[BF_OP_DEVX_MODIFY] = { DEVX_TARGETS, bfj_rule_on_devx_modify, bfj_devx_modify, APPLIES_ON_FAILURE },
	[BF_OP_SUBSCRIBE_DEVX] = { BF_KIND_DEVX, .rule = bfj_rule_on_subscribe, .apply = bfj_subscribe },
	[BF_OP_READ_DEVX] = { BF_KIND_DEVX, bfj_rule_on_read_devx, bfj_read_devx, APPLIES_ON_FAILURE },
	[BF_OP_QUERY_LAG_PORT] = { BF_KIND_QP, .rule = bfj_rule_on_lag, .apply = bfj_query_lag_port },
	[BF_OP_SET_LAG_PORT] = { BF_KIND_QP, .rule = bfj_rule_on_lag, .apply = bfj_set_lag_port },
	[BF_OP_SET_UDP_SPORT] = { BF_KIND_QP, .rule = bfj_rule_on_udp_sport, .apply = bfj_set_udp_sport },
	[BF_OP_MAP_AH] = { BF_KIND_AH, .rule = bfj_rule_on_map_ah, .apply = bfj_map_ah },
	[BF_OP_QUERY_DATA_DIRECT] = { .rule = bfj_rule_on_data_direct, .apply = bfj_query_data_direct },

	[BF_OP_CREATE_SRQ] = { .rule = bfj_rule_on_create_srq, .apply = bfj_create_srq },
	[BF_OP_MODIFY_SRQ] = { BF_KIND_SRQ, .rule = bfj_rule_on_modify_srq, .apply = bfj_modify_srq },
	[BF_OP_ADD_TAG] = { BF_KIND_SRQ, bfj_rule_on_list_operation, bfj_list_operation, APPLIES_ON_FAILURE },
	[BF_OP_REMOVE_TAG] = { BF_KIND_SRQ, bfj_rule_on_list_operation, bfj_list_operation, APPLIES_ON_FAILURE },
	[BF_OP_SYNC_TAGS] = { BF_KIND_SRQ, bfj_rule_on_list_operation, bfj_list_operation, APPLIES_ON_FAILURE },
	[BF_OP_GET_SRQ_NUM] = { BF_KIND_SRQ, .rule = bfj_rule_on_get_srq_num, .apply = bfj_get_srq_num },
	[BF_OP_QUERY_SRQ] = { BF_KIND_SRQ, .apply = bfj_query_srq },

	[BF_OP_CREATE_QP] = { .rule = bfj_rule_on_create_qp, .apply = bfj_create_qp },
	[BF_OP_MODIFY_QP] = { BF_KIND_QP, bfj_rule_on_transition, bfj_modify_qp, APPLIES_ON_FAILURE },
	[BF_OP_QUERY_QP] = { BF_KIND_QP, .rule = bfj_rule_on_query_qp, .apply = bfj_query_qp },
	[BF_OP_OPEN_QP] = { BF_KIND_QP, .rule = bfj_rule_on_open_qp, .apply = bfj_open_qp },
	[BF_OP_MODIFY_QP_RATE_LIMIT] = { BF_KIND_QP, .rule = bfj_rule_on_rate_limit, .apply = bfj_rate_limit },
	[BF_OP_SET_ECE] = { BF_KIND_QP, .rule = bfj_rule_on_set_ece, .apply = bfj_set_ece },
	[BF_OP_QUERY_ECE] = { BF_KIND_QP, .rule = bfj_rule_on_query_ece, .apply = bfj_query_ece },
	[BF_OP_QUERY_QP_DATA_IN_ORDER] = { BF_KIND_QP, .apply = bfj_data_in_order },
	[BF_OP_RESET_STREAM] = { BF_KIND_QP, .rule = bfj_rule_on_reset_stream },
	[BF_OP_CONNECT] = { BF_KIND_QP, .apply = bfj_connect, OWN_RESULT },
	[BF_OP_BATCH] = { .apply = bfj_batch, OWN_RESULT },
	[BF_OP_CANCEL] = { BF_KIND_QP, bfj_rule_on_cancel, bfj_cancel, MAY_RETURN_NEGATIVE },
};
/* clang-format on */

void bfj_check_return(struct calls *calls, const struct bf_record *result)
{
	const struct call_rule *row = &rules[result->op];
	struct call call = { result, .succeeded = !bf_get(result, BF_F_RESULT) };

	bfj_check_locks(calls, result);
	bfj_check_unmapped(calls, result);
	if (row->target)
		call.target = bfj_argument(calls->objects, BF_F_TARGET, row->target);
	if (row->target ? !call.target : !row->apply && !row->rule)
		return;
	bfj_check_handle(calls, result);
	bfj_check_told(calls, &call);
	if (call.target)
		bfj_forget_devx(calls, call.target);
	if (row->rule)
		row->rule(calls, &call);
	if (calls->base->context)
		bfj_rule_on_settings(calls, &call);
	if (!(row->traits & OWN_RESULT))
		bfj_check_result(calls, &call, !(row->traits & MAY_RETURN_NEGATIVE));
	if (row->apply && (call.succeeded || (row->traits & (APPLIES_ON_FAILURE | OWN_RESULT))))
		row->apply(calls, &call);
	if (bf_has(result, BF_F_BLOCKS))
		bfj_check_callbacks(calls, result);
}
