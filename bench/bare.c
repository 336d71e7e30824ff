/*
 * The limit that checking is measured against: the verbs calls of bench/mix, made by a plain loop
 * with no parsing, no buffer patterns and no judging.
 *
 * usage: bare DEVICE SECONDS [GID_INDEX]       prints programs a second, and commands in one lap
 */
#include <infiniband/efadv.h>
#include <infiniband/verbs.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "src/vnic/control.h"

#define POOL_BYTES 16384
#define QKEY 0x1111
#define PROGRAMS 4
#define COMMAND(call) (commands++, need(!!(call), #call))

struct end {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
	_Alignas(64) uint8_t memory[POOL_BYTES];
};

static struct ibv_context *context;
static struct ibv_ah_attr address;
static struct end a, b;
static bool is_efa;
static unsigned long commands;

static void need(bool condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "bare: failed: %s\n", what);
		exit(1);
	}
}

static void create(struct end *end)
{
	struct ibv_qp_init_attr_ex attributes = {
		.cap = { 16, 16, 2, 2, 32 },
		.qp_type = is_efa ? IBV_QPT_DRIVER : IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.send_ops_flags = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_READ,
	};
	struct efadv_qp_init_attr direct = { .driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD };

	COMMAND(attributes.pd = end->pd = ibv_alloc_pd(context));
	COMMAND(attributes.send_cq = attributes.recv_cq = end->cq =
			ibv_create_cq(context, 127, NULL, NULL, 0));
	COMMAND(end->qp = is_efa ? efadv_create_qp_ex(context, &attributes, &direct, sizeof(direct))
				 : ibv_create_qp_ex(context, &attributes));
	COMMAND(end->mr = ibv_reg_mr(end->pd, end->memory, POOL_BYTES,
				     IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ));
	if (is_efa)
		COMMAND(end->ah = ibv_create_ah(end->pd, &address));
}

static void bring_up(const struct end *end, const struct end *peer)
{
	static const int masks[2][3] = {
		{ IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		  IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			  IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		  IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			  IBV_QP_MAX_QP_RD_ATOMIC },
		{ IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY, 0,
		  IBV_QP_SQ_PSN | IBV_QP_RNR_RETRY },
	};
	struct ibv_qp_attr attributes = {
		.path_mtu = IBV_MTU_4096,
		.qkey = QKEY,
		.dest_qp_num = peer->qp->qp_num,
		.qp_access_flags = IBV_ACCESS_REMOTE_READ,
		.ah_attr = address,
		.max_rd_atomic = 16,
		.max_dest_rd_atomic = 16,
		.min_rnr_timer = 1,
		.port_num = 1,
		.timeout = 14,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	for (attributes.qp_state = IBV_QPS_INIT; attributes.qp_state <= IBV_QPS_RTS;
	     attributes.qp_state++)
		COMMAND(!ibv_modify_qp(end->qp, &attributes,
				       IBV_QP_STATE |
					       masks[is_efa][attributes.qp_state - IBV_QPS_INIT]));
}

static void receive(void)
{
	struct ibv_sge sge = { (uintptr_t)b.memory, 64, b.mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	need(!ibv_post_recv(b.qp, &wr, &bad), "ibv_post_recv");
}

static void send_from(uint32_t lkey)
{
	struct ibv_sge sge = { (uintptr_t)a.memory, 64, lkey };
	struct ibv_send_wr *bad, wr = { .sg_list = &sge,
					.num_sge = 1,
					.opcode = IBV_WR_SEND,
					.send_flags = IBV_SEND_SIGNALED,
					.wr.ud = { a.ah, b.qp->qp_num, QKEY } };

	need(!ibv_post_send(a.qp, &wr, &bad), "ibv_post_send");
}

static void build(unsigned count, bool reads)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(a.qp);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	while (count--) {
		if (reads)
			ibv_wr_rdma_read(qp, b.mr->rkey, (uintptr_t)b.memory);
		else
			ibv_wr_send(qp);
		if (is_efa)
			ibv_wr_set_ud_addr(qp, a.ah, b.qp->qp_num, QKEY);
		ibv_wr_set_sge(qp, a.mr->lkey, (uintptr_t)a.memory, reads ? 256 : 64);
	}
	need(!ibv_wr_complete(qp), "ibv_wr_complete");
}

static void collect(int count)
{
	struct ibv_wc completions[16];

	for (bf_vnic_step(); count > 0; bf_vnic_step()) {
		int polled =
			ibv_poll_cq(a.cq, 16, completions) + ibv_poll_cq(b.cq, 16, completions);

		if (!polled)
			sched_yield();
		count -= polled;
	}
}

static void destroy(const struct end *end)
{
	COMMAND(!ibv_destroy_qp(end->qp));
	if (is_efa)
		COMMAND(!ibv_destroy_ah(end->ah));
	COMMAND(!ibv_dereg_mr(end->mr));
	COMMAND(!ibv_destroy_cq(end->cq));
	COMMAND(!ibv_dealloc_pd(end->pd));
}

static void tear_down(int flushed)
{
	struct ibv_qp_init_attr creation;
	struct ibv_qp_attr attributes;

	for (const struct end *end = &a; end; end = end == &a ? &b : NULL) {
		COMMAND(!ibv_query_qp(end->qp, &attributes, IBV_QP_STATE | IBV_QP_CAP, &creation));
		if (attributes.qp_state != IBV_QPS_ERR)
			COMMAND(!ibv_modify_qp(end->qp,
					       &(struct ibv_qp_attr){ .qp_state = IBV_QPS_ERR },
					       IBV_QP_STATE));
	}
	collect(flushed);
	destroy(&a);
	destroy(&b);
}

/* In the order of the files of bench/mix: bad_key, fill, reads and sends. */
static void run(unsigned program)
{
	static const int receives[PROGRAMS] = { 1, 16, 0, 4 },
			 completions[PROGRAMS] = { 1, 32, 8, 8 };

	create(&a);
	create(&b);
	bring_up(&a, &b);
	bring_up(&b, &a);
	for (int i = 0; i < receives[program]; i++)
		receive();
	if (program == 0)
		send_from(b.mr->lkey);
	for (int i = 0; program == 1 && i < 16; i++)
		build(1, false);
	if (program == 2)
		build(8, true);
	for (int i = 0; program == 3 && i < 4; i++)
		send_from(a.mr->lkey);
	collect(completions[program]);
	tear_down(program == 0);
}

static void open_device(const char *name, int gid_index)
{
	struct ibv_device **devices, **device;
	struct efadv_device_attr efa;
	struct ibv_port_attr port;
	struct bf_error error;

	setenv("MLX5_DEBUG_FILE", "/dev/null", false);
	need(!bf_vnic_is_device(name) || !bf_vnic_attach(&error), "attaching the virtual NIC");
	device = devices = ibv_get_device_list(NULL);
	while (device && *device && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	need(device && *device, "finding the device");
	context = ibv_open_device(*device);
	need(context && !ibv_query_port(context, 1, &port) &&
		     !ibv_query_gid(context, 1, gid_index, &address.grh.dgid),
	     "opening it");
	ibv_free_device_list(devices);
	is_efa = !efadv_query_device(context, &efa, sizeof(efa));
	address.dlid = port.lid;
	address.port_num = 1;
	address.is_global = port.link_layer != IBV_LINK_LAYER_INFINIBAND;
	address.grh.sgid_index = gid_index;
	address.grh.hop_limit = 64;
}

int main(int argc, char **argv)
{
	unsigned long laps = 0;
	uint64_t start;

	need(argc > 2, "usage: bare DEVICE SECONDS [GID_INDEX]");
	open_device(argv[1], argc > 3 ? strtol(argv[3], NULL, 10) : 0);
	for (start = bf_now(); bf_now() - start < strtod(argv[2], NULL) * 1e9; laps++)
		for (unsigned program = 0; program < PROGRAMS; program++)
			run(program);
	printf("%.0f %lu\n", laps * PROGRAMS * 1e9 / (bf_now() - start),
	       commands / BF_MAX(laps, 1));
	return 0;
}
