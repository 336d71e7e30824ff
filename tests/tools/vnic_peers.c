/*
 * Two ends of a connection that compare every byte, for `badflow exec`. It uses verbs alone.
 *
 *   vnic_peers DEVICE threads|fork      both ends
 *   vnic_peers DEVICE first|second      one end, which meets the other on stdin and stdout
 *   vnic_peers NAME knock               connects to an abstract socket; fails if it is hung up on
 */
#include <infiniband/efadv.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGEST 300007
#define MARGIN 64
#define AREA (LARGEST + 2 * MARGIN)
#define QKEY 0x1111
#define UNTOUCHED 0xee
#define REQUIRE(condition) require(condition, #condition, __LINE__)

struct card {
	union ibv_gid gid;
	uint16_t lid;
	uint32_t qp_num;
	uint32_t rkey;
	uint64_t address;
};

struct end {
	const char *device;
	bool is_first;
	int from_peer;
	int to_peer;
	bool is_efa;
	struct ibv_context *context;
	struct ibv_port_attr port;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
	uint8_t *memory;
	struct card peer;
};

static void require(bool holds, const char *text, int line)
{
	if (holds)
		return;
	fprintf(stderr, "vnic_peers.c:%d: not so: %s\n", line, text);
	exit(1);
}

static void trade(const struct end *end, const void *ours, void *theirs, size_t size)
{
	REQUIRE(write(end->to_peer, ours, size) == (ssize_t)size);
	REQUIRE(read(end->from_peer, theirs, size) == (ssize_t)size);
}

static void meet(const struct end *end)
{
	char byte = 0;

	trade(end, &byte, &byte, 1);
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	for (size_t i = 0; list && list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), name))
			context = ibv_open_device(list[i]);
	REQUIRE(context);
	ibv_free_device_list(list);
	return context;
}

static void create(struct end *end)
{
	struct ibv_qp_init_attr_ex wanted = {
		.cap = { 4, 4, 1, 1, 0 },
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.send_ops_flags = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_READ,
	};
	int rights = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE;

	end->is_efa = strstr(end->device, "efa");
	end->context = end->context ?: open_device(end->device);
	REQUIRE(!ibv_query_port(end->context, 1, &end->port));
	REQUIRE((wanted.pd = end->pd = ibv_alloc_pd(end->context)));
	end->cq = ibv_create_cq(end->context, 8, NULL, ibv_create_comp_channel(end->context), 0);
	REQUIRE((wanted.send_cq = wanted.recv_cq = end->cq));
	REQUIRE((end->memory = malloc(AREA)));
	wanted.qp_type = end->is_efa ? IBV_QPT_DRIVER : IBV_QPT_RC;
	if (end->is_efa) {
		struct efadv_qp_init_attr srd = { .driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD };

		end->qp = efadv_create_qp_ex(end->context, &wanted, &srd, sizeof(srd));
	} else {
		wanted.send_ops_flags |= IBV_QP_EX_WITH_RDMA_WRITE;
		end->qp = ibv_create_qp_ex(end->context, &wanted);
	}
	REQUIRE(end->qp);
	REQUIRE((end->mr = ibv_reg_mr(end->pd, end->memory, AREA, rights)));
}

static void connect_to_peer(struct end *end)
{
	const int masks[2][3] = {
		{ IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		  IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			  IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		  IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			  IBV_QP_MAX_QP_RD_ATOMIC },
		{ IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN },
	};
	struct ibv_qp_attr attributes = {
		.port_num = 1,
		.qkey = QKEY,
		.qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
		.path_mtu = IBV_MTU_1024,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 12,
		.timeout = 8,
		.retry_cnt = 2,
		.rnr_retry = 7,
		.ah_attr = { .is_global = true, .port_num = 1, .grh.hop_limit = 1 },
	};
	struct card own;

	memset(&own, 0, sizeof(own));
	own.lid = end->port.lid;
	own.qp_num = end->qp->qp_num;
	own.rkey = end->mr->rkey;
	own.address = (uintptr_t)end->memory + MARGIN;
	REQUIRE(!ibv_query_gid(end->context, 1, 0, &own.gid));
	trade(end, &own, &end->peer, sizeof(own));
	attributes.dest_qp_num = end->peer.qp_num;
	attributes.ah_attr.dlid = end->peer.lid;
	attributes.ah_attr.grh.dgid = end->peer.gid;
	REQUIRE((end->ah = ibv_create_ah(end->pd, &attributes.ah_attr)));
	for (int i = 0; i < 3; i++) {
		attributes.qp_state = IBV_QPS_INIT + i;
		REQUIRE(!ibv_modify_qp(end->qp, &attributes, IBV_QP_STATE | masks[end->is_efa][i]));
	}
}

/*
 * Sleeps on the channel, so that only the device's own thread can bring the completion. Gives up if
 * the pipe `needed` (or -1) is closed.
 */
static struct ibv_wc await(const struct end *end, int needed)
{
	struct pollfd waits[] = { { end->cq->channel->fd, POLLIN, 0 }, { needed, 0, 0 } };

	for (;;) {
		struct ibv_wc completion;
		struct ibv_cq *cq;
		void *context;

		REQUIRE(!ibv_req_notify_cq(end->cq, false));
		if (ibv_poll_cq(end->cq, 1, &completion) == 1)
			return completion;
		REQUIRE(poll(waits, 2, -1) > 0 && waits[0].revents);
		REQUIRE(!ibv_get_cq_event(end->cq->channel, &cq, &context));
		ibv_ack_cq_events(cq, 1);
	}
}

static enum ibv_wc_status request(const struct end *end, enum ibv_wr_opcode opcode, uint32_t size)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(end->qp);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	if (opcode == IBV_WR_SEND)
		ibv_wr_send(qp);
	else if (opcode == IBV_WR_RDMA_READ)
		ibv_wr_rdma_read(qp, end->peer.rkey, end->peer.address);
	else
		ibv_wr_rdma_write(qp, end->peer.rkey, end->peer.address);
	if (end->is_efa)
		ibv_wr_set_ud_addr(qp, end->ah, end->peer.qp_num, QKEY);
	ibv_wr_set_sge(qp, end->mr->lkey, (uintptr_t)end->memory + MARGIN, size);
	REQUIRE(!ibv_wr_complete(qp));
	return await(end, -1).status;
}

static void receive(const struct end *end, uint32_t size)
{
	struct ibv_sge sge = { (uintptr_t)end->memory + MARGIN, size, end->mr->lkey };
	struct ibv_recv_wr wanted = { .sg_list = &sge, .num_sge = 1 }, *bad;
	struct ibv_wc completion;

	REQUIRE(!ibv_post_recv(end->qp, &wanted, &bad));
	completion = await(end, end->from_peer);
	REQUIRE(completion.status == IBV_WC_SUCCESS && completion.byte_len == size);
}

static uint8_t pattern(uint32_t index, uint32_t size, enum ibv_wr_opcode opcode)
{
	if (index < MARGIN || index >= MARGIN + size)
		return UNTOUCHED;
	return (index * 2654435761U + size) >> 24 ^ opcode;
}

/* A receive is posted only after the send may have been, which exercises the RNR retry. */
static void transfer(const struct end *end, enum ibv_wr_opcode opcode, uint32_t size, bool is_ours)
{
	bool is_source = is_ours != (opcode == IBV_WR_RDMA_READ);

	for (uint32_t i = 0; i < AREA; i++)
		end->memory[i] = is_source ? pattern(i, size, opcode) : UNTOUCHED;
	meet(end);
	if (is_ours)
		REQUIRE(request(end, opcode, size) == IBV_WC_SUCCESS);
	else if (opcode == IBV_WR_SEND)
		receive(end, size);
	meet(end);
	for (uint32_t i = 0; i < AREA; i++)
		REQUIRE(end->memory[i] == pattern(i, size, opcode));
}

static void *run(void *argument)
{
	static const uint32_t sizes[] = { 1, 32, 33, 4097, 65536, 65537, LARGEST };
	struct end *end = argument;
	char byte;

	create(end);
	connect_to_peer(end);
	for (size_t i = 0; i < 2 * sizeof(sizes) / sizeof(sizes[0]); i++) {
		bool is_ours = i % 2 == end->is_first;

		if (sizes[i / 2] <= end->port.max_msg_sz)
			transfer(end, IBV_WR_SEND, sizes[i / 2], is_ours);
		if (!end->is_efa)
			transfer(end, IBV_WR_RDMA_WRITE, sizes[i / 2], is_ours);
		transfer(end, IBV_WR_RDMA_READ, sizes[i / 2], is_ours);
	}
	/* The second end leaves, and the first must be told so and not wait for ever. */
	if (end->is_first) {
		REQUIRE(read(end->from_peer, &byte, 1) == 0);
		REQUIRE(request(end, IBV_WR_RDMA_READ, 1) != IBV_WC_SUCCESS);
	}
	REQUIRE(!ibv_destroy_qp(end->qp));
	close(end->to_peer);
	return NULL;
}

static int knock(const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int length = snprintf(address.sun_path, sizeof(address.sun_path), "%c%s", 0, name);
	struct pollfd link = { .fd = socket(AF_UNIX, SOCK_SEQPACKET, 0), .events = POLLIN };

	REQUIRE(!connect(link.fd, (struct sockaddr *)&address,
			 offsetof(struct sockaddr_un, sun_path) + length));
	if (!poll(&link, 1, getuid() ? 30000 : 300))
		return 0;
	puts("hung up on");
	return 1;
}

int main(int argc, char **argv)
{
	static struct end first, second;
	int there[2], back[2], status;
	pthread_t thread;

	REQUIRE(argc == 3 && !pipe(there) && !pipe(back));
	first = (struct end){ argv[1], true, back[0], .to_peer = there[1] };
	second = (struct end){ argv[1], false, there[0], .to_peer = back[1] };
	if (!strcmp(argv[2], "knock"))
		return knock(argv[1]);
	if (!strcmp(argv[2], "threads")) {
		REQUIRE(!pthread_create(&thread, NULL, run, &second));
		run(&first);
		return pthread_join(thread, NULL);
	}
	if (strcmp(argv[2], "fork") != 0) {
		first = (struct end){ argv[1], !strcmp(argv[2], "first"), 0, .to_peer = 1 };
		run(&first);
		return 0;
	}
	/* The child must get a place on the fabric of its own, though its parent has one. */
	first.context = open_device(argv[1]);
	if (!fork()) {
		close(there[1]);
		run(&second);
		_exit(0);
	}
	close(back[1]);
	run(&first);
	REQUIRE(wait(&status) > 0 && status == 0);
	return 0;
}
