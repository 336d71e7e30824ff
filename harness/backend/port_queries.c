/* The queries of a port and of its tables. */
#include <endian.h>
#include <errno.h>

#include "config.h"
#include "harness/backend/answers.h"
#include "harness/backend/handlers.h"
#include "harness/backend/kernel.h"

/* The kernel's ABI, which its older headers lack. */
#define METHOD_QUERY_PORT_SPEED 7
#define ATTR_SPEED_PORT 0
#define ATTR_SPEED 1

static void witness_port(struct bf_backend *b, const struct kernel_port *said)
{
	/* clang-format off */
#define SAME(name) WITNESS(b, port_##name, said->base.name)
	SAME(state); SAME(max_mtu); SAME(active_mtu); SAME(gid_tbl_len); SAME(max_msg_sz);
	SAME(bad_pkey_cntr); SAME(qkey_viol_cntr); SAME(pkey_tbl_len); SAME(lid); SAME(sm_lid);
	SAME(lmc); SAME(max_vl_num); SAME(sm_sl); SAME(subnet_timeout); SAME(init_type_reply);
	SAME(active_width); SAME(active_speed); SAME(phys_state); SAME(link_layer); SAME(flags);
#undef SAME
	/* clang-format on */
	WITNESS(b, port_cap_flags, said->base.port_cap_flags);
	WITNESS(b, port_cap_flags2, said->port_cap_flags2);
	WITNESS_RECENT(b, port_active_speed_ex, said->active_speed_ex, 0);
}

static void query_port(struct bf_backend *b, const struct bf_record *call,
		       BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct ibv_port_attr *answer = backend_new_answer(b, 0);
	uint8_t port = GET(call, PORT_NUM);
	size_t size = GET(call, ROOM);
	struct kernel_port said;
	int returned;

	if (!HAS(call, ROOM)) {
		size = sizeof(*answer);
		returned = ibv_query_port(context, port, answer);
	} else if (size) {
		returned = verbs_get_ctx(context)->query_port(context, port, answer, size);
	} else {
		size = offsetof(struct ibv_port_attr, port_cap_flags2);
		returned = (ibv_query_port)(context, port, (struct _compat_ibv_port_attr *)answer);
	}
	if (!backend_returned(b, returned)) {
		backend_read_members(b, BF_ANSWER_port, answer, size, 0);
		backend_look_for_junk(b, sizeof(*answer), size);
	}
	/* The old struct has padding there. */
	backend_look_beyond(b,
			    HAS(call, ROOM) && !GET(call, ROOM) ? size + sizeof(uint16_t) : size);
	if (backend_kernel_agrees(b, backend_kernel_port(b, context, port, &said)))
		witness_port(b, &said);
}

#ifdef HAVE_QUERY_PORT_SPEED
static void query_port_speed(struct bf_backend *b, const struct bf_record *call,
			     BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	uint64_t *answer = backend_new_answer(b, 0), said = 0;

	if (!backend_returned(b, ibv_query_port_speed(context, GET(call, PORT_NUM), answer)))
		SET_MEMBER(b, speed_effective, *answer);
	backend_look_beyond(b, sizeof(*answer));
	if (backend_kernel_agrees(b, ASK_KERNEL(b, context->cmd_fd, UVERBS_OBJECT_DEVICE,
						METHOD_QUERY_PORT_SPEED,
						KERNEL_NUMBER(ATTR_SPEED_PORT, GET(call, PORT_NUM)),
						KERNEL_OUTPUT(ATTR_SPEED, said))))
		WITNESS(b, speed_effective, said);
}
#endif

static void witness_gid(struct bf_backend *b, const struct ibv_gid_entry *said)
{
	WITNESS(b, gid_prefix, be64toh(said->gid.global.subnet_prefix));
	WITNESS(b, gid_interface, be64toh(said->gid.global.interface_id));
	WITNESS(b, gid_at, said->gid_index);
	WITNESS(b, gid_port, said->port_num);
	WITNESS(b, gid_kind, said->gid_type);
	WITNESS(b, gid_ifindex, said->ndev_ifindex);
}

static void query_gid(struct bf_backend *b, const struct bf_record *call,
		      BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	union ibv_gid *answer = backend_new_answer(b, 0);
	uint8_t port = GET(call, PORT_NUM);
	struct ibv_gid_entry said;
	int result;

	if (!backend_returned(b, ibv_query_gid(context, port, GET(call, INDEX), answer)))
		backend_read_members(b, BF_ANSWER_gid, answer, sizeof(*answer), 0);
	backend_look_beyond(b, sizeof(*answer));
	result = backend_kernel_gid(b, context, port, GET(call, INDEX), &said);
	/* An empty entry reads as zeros. */
	if (backend_kernel_agrees(b, result == ENODATA ? 0 : result))
		witness_gid(b, &said);
}

static void query_gid_ex(struct bf_backend *b, const struct bf_record *call,
			 BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct ibv_gid_entry *answer = backend_new_answer(b, 0), said;
	uint32_t port = GET(call, PORT_NUM), index = GET(call, INDEX),
		 flags = GET(call, QUERY_MASK);
	size_t size = HAS(call, ROOM) ? GET(call, ROOM) : sizeof(*answer);

	if (!backend_returned(b,
			      HAS(call, ROOM)
				      ? _ibv_query_gid_ex(context, port, index, answer, flags, size)
				      : ibv_query_gid_ex(context, port, index, answer, flags)))
		backend_read_members(b, BF_ANSWER_gid, answer, size, 0);
	backend_look_beyond(b, size);
	if (backend_kernel_agrees(b, backend_kernel_gid(b, context, port, index, &said)))
		witness_gid(b, &said);
}

/* Goes through every port's entries. Returns how many are valid, or NO_WITNESS. */
static int count_gids(struct bf_backend *b, struct ibv_context *context, uint32_t wanted)
{
	struct ibv_gid_entry entry;
	struct kernel_port port;
	uint32_t count = 0;

	for (uint32_t number = 1; number <= GET(&b->devices->info.device.limits, PORTS); number++) {
		if (backend_kernel_port(b, context, number, &port))
			return NO_WITNESS;
		for (uint32_t index = 0; index < port.base.gid_tbl_len; index++) {
			int result = backend_kernel_gid(b, context, number, index, &entry);

			if (result && result != ENODATA)
				return NO_WITNESS;
			if (!result && count++ == wanted)
				witness_gid(b, &entry);
		}
	}
	return count;
}

static void query_gid_table(struct bf_backend *b, const struct bf_record *call,
			    BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	size_t size = HAS(call, ROOM) ? GET(call, ROOM) : sizeof(struct ibv_gid_entry);
	size_t entries = GET(call, ENTRIES), index = GET(call, INDEX);
	void *answer = backend_new_answer(b, entries * size);
	uint32_t flags = GET(call, QUERY_MASK);
	ssize_t count = HAS(call, ROOM)
				? _ibv_query_gid_table(context, answer, entries, flags, size)
				: ibv_query_gid_table(context, answer, entries, flags);

	if (backend_counted(b, BF_M_table_count, count) && index < BF_MIN((size_t)count, entries))
		backend_read_members(b, BF_ANSWER_gid, (uint8_t *)answer + index * size, size, 0);
	backend_look_beyond(b, entries * size);
	count = count_gids(b, context, index);
	if (count != NO_WITNESS && backend_kernel_agrees(b, (size_t)count > entries ? EINVAL : 0))
		WITNESS(b, table_count, count);
}

static int kernel_pkey(struct bf_backend *b, const struct bf_record *call, int index,
		       uint64_t *pkey)
{
	return backend_kernel_number(b, backend_named_context(b, call), pkey, "ports/%u/pkeys/%d",
				     (uint8_t)GET(call, PORT_NUM), index);
}

static void query_pkey(struct bf_backend *b, const struct bf_record *call,
		       BF_UNUSED struct object *object)
{
	__be16 *answer = backend_new_answer(b, 0);
	uint64_t said;

	if (!backend_returned(b, ibv_query_pkey(backend_named_context(b, call), GET(call, PORT_NUM),
						GET(call, INDEX), answer)))
		SET_MEMBER(b, pkey_value, be16toh(*answer));
	backend_look_beyond(b, sizeof(*answer));
	if (backend_kernel_agrees(b, kernel_pkey(b, call, GET(call, INDEX), &said)))
		WITNESS(b, pkey_value, said);
}

static void get_pkey_index(struct bf_backend *b, const struct bf_record *call,
			   BF_UNUSED struct object *object)
{
	int index = ibv_get_pkey_index(backend_named_context(b, call), GET(call, PORT_NUM),
				       htobe16(GET(call, PKEY)));
	uint64_t said;
	int result;

	backend_new_answer(b, 0);
	if (!backend_returned(b, BF_MIN(index, 0)))
		SET_MEMBER(b, found_index, index);
	for (index = 0; !(result = kernel_pkey(b, call, index, &said)) && said != GET(call, PKEY);)
		index++;
	if (backend_kernel_agrees(b, result))
		WITNESS(b, found_index, index);
}

backend_calls backend_port_query_calls = {
	[BF_OP_QUERY_PORT] = query_port,
#ifdef HAVE_QUERY_PORT_SPEED
	[BF_OP_QUERY_PORT_SPEED] = query_port_speed,
#endif
	[BF_OP_QUERY_GID] = query_gid,
	[BF_OP_QUERY_GID_EX] = query_gid_ex,
	[BF_OP_QUERY_GID_TABLE] = query_gid_table,
	[BF_OP_QUERY_PKEY] = query_pkey,
	[BF_OP_GET_PKEY_INDEX] = get_pkey_index,
	[BF_OP_RESOLVE_ETH_L2] = backend_resolve_eth_l2,
};
