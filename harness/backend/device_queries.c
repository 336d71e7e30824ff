/* The queries of the device and its list, and those that need no context. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "harness/backend/answers.h"
#include "harness/backend/handlers.h"
#include "harness/backend/kernel.h"

#define WIDE_FIELDS 4
#define ENDS(member) END_OF(struct ibv_device_attr_ex, member)

static void witness_limits(struct bf_backend *b, const struct ib_uverbs_query_device_resp *said)
{
	/* clang-format off */
#define SAME(name) WITNESS(b, device_##name, said->name)
	SAME(max_mr_size); SAME(page_size_cap); SAME(vendor_id); SAME(vendor_part_id); SAME(hw_ver);
	SAME(max_qp); SAME(max_sge); SAME(max_sge_rd); SAME(max_cq); SAME(max_cqe); SAME(max_mr);
	SAME(max_pd); SAME(max_qp_rd_atom); SAME(max_ee_rd_atom); SAME(max_res_rd_atom);
	SAME(max_qp_init_rd_atom); SAME(max_ee_init_rd_atom); SAME(atomic_cap); SAME(max_ee);
	SAME(max_rdd); SAME(max_mw); SAME(max_raw_ipv6_qp); SAME(max_raw_ethy_qp);
	SAME(max_mcast_grp); SAME(max_mcast_qp_attach); SAME(max_total_mcast_qp_attach);
	SAME(max_ah); SAME(max_fmr); SAME(max_map_per_fmr); SAME(max_srq); SAME(max_srq_wr);
	SAME(max_srq_sge); SAME(max_pkeys); SAME(local_ca_ack_delay); SAME(phys_port_cnt);
#undef SAME
	/* clang-format on */
	WITNESS(b, device_node_guid, be64toh(said->node_guid));
	WITNESS(b, device_sys_image_guid, be64toh(said->sys_image_guid));
	WITNESS(b, device_cap_flags, said->device_cap_flags);
	/* libefa lowers it. */
	if (!IS_PROVIDER(b, EFA))
		WITNESS(b, device_max_qp_wr, said->max_qp_wr);
}

static void witness_device(struct bf_backend *b, const struct bf_record *call)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct ib_uverbs_ex_query_device_resp said;

	if (backend_kernel_device(b, context, &said, NULL, 0))
		return;
	witness_limits(b, &said.base);
	WITNESS(b, device_odp_caps, said.odp_caps.general_caps);
	WITNESS(b, device_rc_odp_caps, said.odp_caps.per_transport_caps.rc_odp_caps);
	WITNESS(b, device_uc_odp_caps, said.odp_caps.per_transport_caps.uc_odp_caps);
	WITNESS(b, device_ud_odp_caps, said.odp_caps.per_transport_caps.ud_odp_caps);
	WITNESS(b, device_timestamp_mask, said.timestamp_mask);
	WITNESS(b, device_hca_core_clock, said.hca_core_clock);
	WITNESS(b, device_cap_flags_ex, said.device_cap_flags_ex);
	WITNESS(b, device_tm_max_rndv_hdr_size, said.tm_caps.max_rndv_hdr_size);
	WITNESS(b, device_tm_max_num_tags, said.tm_caps.max_num_tags);
	WITNESS(b, device_tm_flags, said.tm_caps.flags);
	WITNESS(b, device_tm_max_ops, said.tm_caps.max_ops);
	WITNESS(b, device_tm_max_sge, said.tm_caps.max_sge);
	WITNESS(b, device_max_cq_count, said.cq_moderation_caps.max_cq_moderation_count);
	WITNESS(b, device_max_cq_period, said.cq_moderation_caps.max_cq_moderation_period);
	WITNESS(b, device_max_dm_size, said.max_dm_size);
	WITNESS(b, device_xrc_odp_caps, said.xrc_odp_caps);
	WITNESS(b, device_rss_qpts, said.rss_caps.supported_qpts);
	WITNESS(b, device_rss_tables, said.rss_caps.max_rwq_indirection_tables);
	WITNESS(b, device_rss_table_size, said.rss_caps.max_rwq_indirection_table_size);
	WITNESS(b, device_max_wq_type_rq, said.max_wq_type_rq);
	WITNESS(b, device_raw_packet_caps, said.raw_packet_caps);
	if (said.base.phys_port_cnt < UINT8_MAX)
		WITNESS(b, device_phys_port_cnt_ex, said.base.phys_port_cnt);
	if (b->devices->provider->witness_device)
		b->devices->provider->witness_device(b, call, &said.base);
}

/* Its numbers, in 16 bits each. */
static uint64_t firmware_number(const struct ibv_device_attr *attributes)
{
	char text[sizeof(attributes->fw_ver) + 1] = "", *next = text;
	uint64_t number = 0;

	memcpy(text, attributes->fw_ver, sizeof(attributes->fw_ver));
	do
		number = number << 16 | (uint16_t)strtoul(next, &next, 10);
	while (*next++ == '.');
	return number;
}

static void read_device(struct bf_backend *b, const struct bf_record *call,
			const struct ibv_device_attr_ex *answer, size_t size)
{
	SET_MEMBER(b, device_fw_ver, firmware_number(&answer->orig_attr));
	backend_read_members(b, BF_ANSWER_device, answer, size, 0);
	witness_device(b, call);
}

static void query_device(struct bf_backend *b, const struct bf_record *call,
			 BF_UNUSED struct object *object)
{
	struct ibv_device_attr_ex *answer = backend_new_answer(b, 0);

	if (!backend_returned(b,
			      ibv_query_device(backend_named_context(b, call), &answer->orig_attr)))
		read_device(b, call, answer, sizeof(answer->orig_attr));
	backend_look_beyond(b, sizeof(answer->orig_attr));
}

/* A library fills an inner struct whole or not at all. */
static size_t whole_members(size_t size)
{
	static const size_t inner[][2] = {
#define INNER(member) { offsetof(struct ibv_device_attr_ex, member), ENDS(member) }
		INNER(odp_caps),	   INNER(tso_caps), INNER(rss_caps),
		INNER(packet_pacing_caps), INNER(tm_caps),  INNER(cq_mod_caps),
		INNER(pci_atomic_caps),
	};

	for (size_t i = 0; i < BF_COUNT(inner); i++)
		if (size > inner[i][0] && size < inner[i][1])
			return inner[i][0];
	return size;
}

static void query_device_ex(struct bf_backend *b, const struct bf_record *call,
			    BF_UNUSED struct object *object)
{
	struct ibv_query_device_ex_input given = { GET(call, QUERY_MASK) };
	struct ibv_query_device_ex_input *input = HAS(call, QUERY_MASK) ? &given : NULL;
	struct ibv_context *context = backend_named_context(b, call);
	struct ibv_device_attr_ex *answer = backend_new_answer(b, 0);
	size_t size = HAS(call, ROOM) ? GET(call, ROOM) : sizeof(*answer);
	int returned = HAS(call, ROOM) ? verbs_get_ctx(context)->query_device_ex(context, input,
										 answer, size)
				       : ibv_query_device_ex(context, input, answer);

	if (!backend_returned(b, returned)) {
		read_device(b, call, answer, whole_members(size));
		backend_look_for_junk(b, sizeof(*answer), size);
	}
	backend_look_beyond(b, size);
}

/* Whether `dev_path` is the folder of the device's node, whose file `ibdev` names the device. */
static bool has_own_path(const struct ibv_device *device)
{
	char path[PATH_MAX], name[sizeof(device->name) + 1] = "";
	ssize_t length;
	int file;

	snprintf(path, sizeof(path), "%s/ibdev", device->dev_path);
	file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return false;
	length = read(file, name, sizeof(name) - 1);
	close(file);
	name[strcspn(name, "\n")] = 0;
	return length > 0 && !strcmp(name, device->name);
}

static void describe_listed(struct bf_backend *b, struct ibv_context *context,
			    struct ibv_device *device)
{
	struct ib_uverbs_ex_query_device_resp said;
	uint32_t vectors = 0;
	uint64_t type;

	SET_MEMBER(b, list_guid, be64toh(ibv_get_device_guid(device)));
	SET_MEMBER(b, list_index, (uint32_t)ibv_get_device_index(device));
	SET_MEMBER(b, list_node_type, (uint32_t)device->node_type);
	SET_MEMBER(b, list_transport, (uint32_t)device->transport_type);
	SET_MEMBER(b, list_is_mlx5, mlx5dv_is_supported(device));
	SET_MEMBER(b, list_vectors, context->num_comp_vectors);
	if (!backend_kernel_device(b, context, &said, NULL, 0))
		WITNESS(b, list_guid, be64toh(said.base.node_guid));
	if (!backend_kernel_number(b, context, &type, "node_type")) {
		WITNESS(b, list_node_type, type);
		SET_MEMBER(b, list_has_own_path, has_own_path(device));
	}
	if (IS_PROVIDER(b, MLX5) && !backend_mlx5_vectors(b, context, &vectors))
		WITNESS(b, list_vectors, vectors);
}

static void list_devices(struct bf_backend *b, const struct bf_record *call,
			 BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct ibv_device **list, *own = NULL;
	int count = -1, length = 0, matches = 0;

	backend_new_answer(b, 0);
	backend_note_descriptors(b);
	errno = 0;
	list = ibv_get_device_list(&count);
	backend_returned(b, list ? 0 : -1);
	if (!list)
		return;
	for (; list[length]; length++) {
		if (strcmp(ibv_get_device_name(list[length]), b->devices->target.device) != 0)
			continue;
		own = list[length];
		matches++;
	}
	SET_MEMBER(b, list_count, count);
	WITNESS(b, list_count, length);
	SET_MEMBER(b, list_matches, matches);
	if (own)
		describe_listed(b, context, own);
	ibv_free_device_list(list);
}

/* libibverbs exports it, and declares it only for providers. */
int ibv_dontfork_range(void *base, size_t size);

/* As after any registration, it is too late for ibv_fork_init to change what later programs meet.
 */
static void query_fork(struct bf_backend *b, const struct bf_record *call,
		       BF_UNUSED struct object *object)
{
	backend_new_answer(b, 0);
	ibv_dontfork_range(NULL, 0);
	backend_returned(b, call->op == BF_OP_FORK_INIT ? ibv_fork_init() : 0);
	SET_MEMBER(b, fork_status, ibv_is_fork_initialized());
}

static void query_rt_values(struct bf_backend *b, const struct bf_record *call,
			    BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct ibv_values_ex *answer = backend_new_answer(b, 0);
	uint64_t clock;

	answer->comp_mask = GET(call, QUERY_MASK);
	if (!backend_returned(b, ibv_query_rt_values_ex(context, answer))) {
		backend_read_members(b, BF_ANSWER_values, answer, sizeof(*answer),
				     answer->comp_mask);
		if (IS_PROVIDER(b, MLX5) && !backend_mlx5_clock(b, context, &clock))
			WITNESS(b, values_raw_clock, clock);
	}
	backend_look_beyond(b, sizeof(*answer));
}

static const char *name_of(enum bf_function function, int input)
{
	/* clang-format off */
	switch (function) {
	case BF_WC_STATUS_STR:	return ibv_wc_status_str(input);
	case BF_EVENT_TYPE_STR: return ibv_event_type_str(input);
	case BF_PORT_STATE_STR: return ibv_port_state_str(input);
	case BF_NODE_TYPE_STR:	return ibv_node_type_str(input);
#ifdef HAVE_WR_OPCODE_STR
	case BF_WR_OPCODE_STR:	return ibv_wr_opcode_str(input);
#endif
	default:		return NULL;
	}
	/* clang-format on */
}

static uint32_t set_wide_field(uint32_t input, size_t field)
{
	uint64_t command[WIDE_FIELDS] = { 0 };
	uint32_t words[2 * WIDE_FIELDS], sum = 0;

	_devx_set64(command, (uint64_t)input << 32 | ~input, field * 64);
	memcpy(words, command, sizeof(words));
	for (uint32_t i = 0; i < BF_COUNT(words); i++)
		sum += be32toh(words[i]) * (i + 1);
	return sum;
}

static uint32_t get_wide_field(uint32_t input, size_t field)
{
	uint64_t answer[WIDE_FIELDS], value;
	uint32_t words[2 * WIDE_FIELDS];

	for (uint32_t i = 0; i < BF_COUNT(words); i++)
		words[i] = htobe32(input + i);
	value = _devx_get64(memcpy(answer, words, sizeof(answer)), field * 64);
	return value + 2 * (value >> 32);
}

static uint32_t number_of(enum bf_function function, int input, unsigned index)
{
	/* clang-format off */
	switch (function) {
	case BF_RATE_TO_MULT:		 return ibv_rate_to_mult(input);
	case BF_MULT_TO_RATE:		 return mult_to_ibv_rate(input);
	case BF_RATE_TO_MBPS:		 return ibv_rate_to_mbps(input);
	case BF_MBPS_TO_RATE:		 return mbps_to_ibv_rate(input);
	case BF_INC_RKEY:		 return ibv_inc_rkey(input);
	case BF_IS_QPT_SUPPORTED:	 return ibv_is_qpt_supported(input, index);
	case BF_FLOW_LABEL_TO_UDP_SPORT: return ibv_flow_label_to_udp_sport(input);
	case BF_DEVX_SET64:		 return set_wide_field(input, index % WIDE_FIELDS);
	case BF_DEVX_GET64:		 return get_wide_field(input, index % WIDE_FIELDS);
	default:			 return 0;
	}
	/* clang-format on */
}

static void convert(struct bf_backend *b, const struct bf_record *call,
		    BF_UNUSED struct object *object)
{
	const char *name = name_of(GET(call, FUNCTION), GET(call, INPUT));

	backend_returned(b, 0);
	b->reply->bytes = (const uint8_t *)name;
	b->reply->byte_count = name ? strlen(name) : 0;
	SET(b->reply, OUTPUT,
	    name ? b->reply->byte_count
		 : number_of(GET(call, FUNCTION), GET(call, INPUT), GET(call, INDEX)));
}

backend_calls backend_device_query_calls = {
	[BF_OP_LIST_DEVICES] = list_devices,
	[BF_OP_QUERY_FORK] = query_fork,
	[BF_OP_FORK_INIT] = query_fork,
	[BF_OP_QUERY_DEVICE] = query_device,
	[BF_OP_QUERY_DEVICE_EX] = query_device_ex,
	[BF_OP_QUERY_RT_VALUES] = query_rt_values,
	[BF_OP_CONVERT] = convert,
};
