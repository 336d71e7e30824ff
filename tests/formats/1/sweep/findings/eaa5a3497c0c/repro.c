/*
 * efa: post.read: a wrong field in the completion (opcode send, not read)
 *
 * Found by badflow with rdma-core 44.0, on a virtual NIC; not confirmed on hardware.
 *
 *   cc repro.c -o repro -libverbs -lefa -ldl
 *   ./repro [DEVICE [GID_INDEX]]
 *   badflow exec -- ./repro          with no hardware
 *
 * It crashes or exits with 1 if the defect shows, with 0 if not, and with 2 if it cannot tell.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <infiniband/verbs.h>
#include <infiniband/efadv.h>

#define NEED(...) do { if (!(__VA_ARGS__)) { fprintf(stderr, "line %d failed: %s\n", __LINE__, strerror(errno)); exit(2); } } while (0)
#define ID(n) (0xbf00000000ULL + (n))
static struct ibv_context *context;
static int gid_index;
static int result;
static int count;
static struct ibv_qp_attr attr;
static struct ibv_ah_attr ah_attr;
static struct ibv_qp_init_attr_ex qp_init;
static struct ibv_qp_ex *qpx;

/* Under `badflow exec` this steers the virtual NIC. On hardware it returns -1. */
static long virtual_nic(const char *request, long value)
{
	long (*device)(const char *, long) = dlsym(RTLD_DEFAULT, "badflow_device");

	return device ? device(request, value) : -1;
}

static void let_device_run(void)
{
	if (virtual_nic("step", 0) < 0)
		usleep(2000);
}

static void let_time_pass(void)
{
	let_device_run();
	for (int i = 0; i < 32; i++)
		if (virtual_nic("advance", 0) < 0)
			usleep(500);
}

static uint8_t *map(size_t length)
{
	uint8_t *memory = mmap(NULL, length + 0x30000, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	NEED(memory != MAP_FAILED);
	return memory + 0x20000 - (uintptr_t)memory % 0x10000;
}

static void pattern(uint8_t *bytes, size_t length, uint32_t start)
{
	for (size_t i = 0; i < length; i++) {
		uint32_t mixed = (start + i) % 65521 * 2654435761U;

		bytes[i] = 1 + ((mixed ^ mixed >> 15) * 2246822519U >> 16) % 254;
	}
}

static struct ibv_ah_attr own_address(int port)
{
	struct ibv_ah_attr address = { .port_num = port, .grh = { .sgid_index = gid_index, .hop_limit = 64 } };
	struct ibv_port_attr state;

	if (!ibv_query_port(context, port, &state) && !ibv_query_gid(context, port, gid_index, &address.grh.dgid)) {
		address.dlid = state.lid;
		address.is_global = state.link_layer != IBV_LINK_LAYER_INFINIBAND;
	}
	return address;
}

/* What has been polled for a wr_id. Those that were never posted share one entry. */
static struct seen { unsigned times, order; struct ibv_wc wc; } *completion(uint64_t wr_id)
{
	static struct seen all[20000];

	return &all[wr_id - ID(0) < 20000 ? wr_id - ID(0) : 0];
}

static void note(const struct ibv_wc *wc)
{
	static unsigned order;

	printf("request %lld: %s\n", (long long)(wc->wr_id - ID(0)), ibv_wc_status_str(wc->status));
	*completion(wc->wr_id) = (struct seen){ completion(wc->wr_id)->times + 1, ++order, *wc };
}

static int poll_for(struct ibv_cq *cq, int wanted, int at_once)
{
	struct ibv_wc wc[at_once];

	let_device_run();
	for (int tries = count = 0; tries < 300; tries++, let_time_pass()) {
		int polled = ibv_poll_cq(cq, at_once, memset(wc, 0xa5, sizeof(wc)));

		for (int i = 0; i < polled; i++, count++)
			note(&wc[i]);
		if (polled < 0 || count >= wanted)
			return polled < 0 ? polled : 0;
	}
	return 0;
}

static uint8_t *memory0;
static struct ibv_pd *pd1;
static struct ibv_cq *cq2;
static struct ibv_qp *qp3;
static uint32_t qp_num3;
static struct ibv_pd *pd4;
static struct ibv_cq *cq5;
static struct ibv_qp *qp6;
static uint32_t qp_num6;
static struct ibv_ah *ah7;
static struct ibv_ah *ah8;
static struct ibv_mr *mr9;
static uint32_t lkey9;
static uint32_t rkey9;
static struct ibv_mr *mr10;
static uint32_t lkey10;
static uint32_t rkey10;

static int scenario(void)
{
	memory0 = map(32768);

	/* line 2 */
	NEED(pd1 = ibv_alloc_pd(context));
	NEED(cq2 = ibv_create_cq(context, 127, NULL, NULL, 0));
	qp_init = (struct ibv_qp_init_attr_ex){ .qp_type = IBV_QPT_DRIVER, .pd = pd1,
		.send_cq = cq2, .recv_cq = cq2, .srq = NULL,
		.cap = { .max_send_wr = 16, .max_recv_wr = 16, .max_send_sge = 2, .max_recv_sge = 2, .max_inline_data = 32 },
		.send_ops_flags = IBV_QP_EX_WITH_RDMA_READ,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS };
	NEED(qp3 = efadv_create_qp_ex(context, &qp_init, &(struct efadv_qp_init_attr){
		.driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD }, sizeof(struct efadv_qp_init_attr)));
	qp_num3 = qp3->qp_num;
	NEED(pd4 = ibv_alloc_pd(context));
	NEED(cq5 = ibv_create_cq(context, 127, NULL, NULL, 0));
	qp_init = (struct ibv_qp_init_attr_ex){ .qp_type = IBV_QPT_DRIVER, .pd = pd4,
		.send_cq = cq5, .recv_cq = cq5, .srq = NULL,
		.cap = { .max_send_wr = 16, .max_recv_wr = 16, .max_send_sge = 2, .max_recv_sge = 2, .max_inline_data = 32 },
		.comp_mask = IBV_QP_INIT_ATTR_PD };
	NEED(qp6 = efadv_create_driver_qp(qp_init.pd, (struct ibv_qp_init_attr *)&qp_init, EFADV_QP_DRIVER_TYPE_SRD));
	qp_num6 = qp6->qp_num;
	attr = (struct ibv_qp_attr){ .qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = 4369, };
	NEED(!ibv_modify_qp(qp3, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
	attr = (struct ibv_qp_attr){ .qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = 4369, };
	NEED(!ibv_modify_qp(qp6, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
	attr = (struct ibv_qp_attr){ .qp_state = IBV_QPS_RTR, };
	NEED(!ibv_modify_qp(qp3, &attr, IBV_QP_STATE));
	attr = (struct ibv_qp_attr){ .qp_state = IBV_QPS_RTR, };
	NEED(!ibv_modify_qp(qp6, &attr, IBV_QP_STATE));
	attr = (struct ibv_qp_attr){ .qp_state = IBV_QPS_RTS, .rnr_retry = 7, };
	NEED(!ibv_modify_qp(qp3, &attr, IBV_QP_STATE | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN));
	attr = (struct ibv_qp_attr){ .qp_state = IBV_QPS_RTS, .rnr_retry = 7, };
	NEED(!ibv_modify_qp(qp6, &attr, IBV_QP_STATE | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN));
	ah_attr = own_address(1);
	NEED(ah7 = ibv_create_ah(pd1, &ah_attr));
	ah_attr = own_address(1);
	NEED(ah8 = ibv_create_ah(pd4, &ah_attr));

	/* line 3 */
	NEED(mr9 = ibv_reg_mr(pd1, memory0 + 0, 16384,
		IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ));
	lkey9 = mr9->lkey;
	rkey9 = mr9->rkey;
	pattern(memory0 + 0, 96, 0);
	NEED(mr10 = ibv_reg_mr(pd4, memory0 + 16384, 16384,
		IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ));
	lkey10 = mr10->lkey;
	rkey10 = mr10->rkey;
	pattern(memory0 + 16384, 96, 4099);
	qpx = ibv_qp_to_qp_ex(qp3);
	ibv_wr_start(qpx);
	qpx->wr_id = ID(1);
	qpx->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_read(qpx, rkey10, (uintptr_t)memory0 + 16400);
	ibv_wr_set_ud_addr(qpx, ah7, qp_num6, 0x1111);
	ibv_wr_set_sge(qpx, lkey9, (uintptr_t)memory0 + 16, 64);
	NEED(!ibv_wr_complete(qpx));

	/* the end of the program */
	result = poll_for(cq2, 1, 16);
	return completion(ID(1))->times && completion(ID(1))->wc.opcode != (2);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "virt_efa";
	struct ibv_device **device;
	int shows;

	setvbuf(stdout, NULL, _IONBF, 0);
	gid_index = argc > 2 ? atoi(argv[2]) : 0;
	alarm(virtual_nic("manual", 1) < 0 ? 300 : 10); /* ends a hang */
	NEED(device = ibv_get_device_list(NULL));
	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	errno = ENODEV;
	NEED(*device && (context = ibv_open_device(*device)));
	shows = scenario();
	puts(shows ? "The defect shows." : "The defect does not show.");
	_exit(shows);
}
