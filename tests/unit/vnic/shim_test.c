/* What control.h promises and no scenario can show, through the real libraries. */
#include "src/vnic/control.h"

#include <errno.h>
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#define RIGHTS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)
#define THREADS 4

/* A QP that is its own peer. */
struct loop {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	uint8_t bytes[128];
};

static struct ibv_context *mlx5, *efa;
static struct bf_vnic_census at_start;

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	for (size_t i = 0; list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), name))
			context = ibv_open_device(list[i]);
	ibv_free_device_list(list);
	assert_non_null(context);
	return context;
}

static void connect_to_itself(struct ibv_qp *qp)
{
	static const int masks[] = {
		IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_MAX_QP_RD_ATOMIC,
	};
	struct ibv_port_attr port;
	struct ibv_qp_attr attributes = { .port_num = 1,
					  .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
					  .path_mtu = IBV_MTU_1024,
					  .dest_qp_num = qp->qp_num,
					  .rnr_retry = 7,
					  .ah_attr.port_num = 1 };

	assert_int_equal(ibv_query_port(qp->context, 1, &port), 0);
	attributes.ah_attr.dlid = port.lid;
	for (size_t i = 0; i < BF_COUNT(masks); i++) {
		attributes.qp_state = IBV_QPS_INIT + i;
		assert_int_equal(ibv_modify_qp(qp, &attributes, IBV_QP_STATE | masks[i]), 0);
	}
}

static void make_loop(struct loop *loop, struct ibv_comp_channel *channel)
{
	struct ibv_qp_init_attr wanted = { .cap = { 10, 8, 1, 1, 0 }, .qp_type = IBV_QPT_RC };

	loop->pd = ibv_alloc_pd(mlx5);
	loop->cq = wanted.send_cq = wanted.recv_cq = ibv_create_cq(mlx5, 16, NULL, channel, 0);
	loop->mr = ibv_reg_mr(loop->pd, loop->bytes, sizeof(loop->bytes), RIGHTS);
	loop->qp = ibv_create_qp(loop->pd, &wanted);
	assert_non_null(loop->qp);
	connect_to_itself(loop->qp);
}

static void end_loop(struct loop *loop)
{
	assert_int_equal(ibv_destroy_qp(loop->qp), 0);
	assert_int_equal(ibv_dereg_mr(loop->mr), 0);
	assert_int_equal(ibv_destroy_cq(loop->cq), 0);
	assert_int_equal(ibv_dealloc_pd(loop->pd), 0);
}

static void post(struct loop *loop, enum ibv_wr_opcode opcode, const struct ibv_mr *from,
		 const struct ibv_mr *to, uint32_t length)
{
	struct ibv_sge sge = { (uintptr_t)from->addr, length, from->lkey };
	struct ibv_send_wr *bad, request = { .sg_list = &sge,
					     .num_sge = 1,
					     .opcode = opcode,
					     .send_flags = IBV_SEND_SIGNALED,
					     .wr.rdma = { (uintptr_t)to->addr, to->rkey } };

	assert_int_equal(ibv_post_send(loop->qp, &request, &bad), 0);
}

static void post_write(struct loop *loop)
{
	post(loop, IBV_WR_RDMA_WRITE, loop->mr, loop->mr, 8);
}

static void expect(struct loop *loop, int count, enum ibv_wc_status status)
{
	struct ibv_wc completions[8];

	assert_int_equal(ibv_poll_cq(loop->cq, BF_COUNT(completions), completions), count);
	for (int i = 0; i < count; i++)
		assert_int_equal(completions[i].status, status);
}

static void expect_complaint(const char *check)
{
	struct bf_vnic_complaint complaint;

	assert_true(bf_vnic_take_complaint(&complaint));
	assert_string_equal(complaint.check, check);
}

static uint8_t *map(size_t size, int protection)
{
	void *memory =
		mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	assert_ptr_not_equal(memory, MAP_FAILED);
	return memory;
}

static void runs_only_in_steps(void **state BF_UNUSED)
{
	struct loop loop;

	make_loop(&loop, NULL);
	bf_vnic_choose(BF_VNIC_BURST, 2);
	for (int i = 0; i < 3; i++)
		post_write(&loop);
	expect(&loop, 0, IBV_WC_SUCCESS);
	assert_true(bf_vnic_step());
	expect(&loop, 2, IBV_WC_SUCCESS);
	assert_true(bf_vnic_step());
	expect(&loop, 1, IBV_WC_SUCCESS);
	assert_false(bf_vnic_step());
	end_loop(&loop);
}

static void endless_retries_are_no_progress(void **state BF_UNUSED)
{
	struct ibv_recv_wr receive = { 0 }, *bad;
	struct loop loop;

	make_loop(&loop, NULL);
	post(&loop, IBV_WR_SEND, loop.mr, loop.mr, 0);
	bf_vnic_step();
	assert_false(bf_vnic_advance());
	assert_int_equal(ibv_post_recv(loop.qp, &receive, &bad), 0);
	assert_false(bf_vnic_step());
	assert_true(bf_vnic_advance());
	expect(&loop, 2, IBV_WC_SUCCESS);
	end_loop(&loop);
}

static uint64_t next_numbers(void)
{
	struct loop loop;
	uint64_t numbers;

	make_loop(&loop, NULL);
	numbers = (uint64_t)loop.qp->qp_num << 32 | loop.mr->lkey;
	end_loop(&loop);
	return numbers;
}

static void numbers_repeat_only_when_asked(void **state BF_UNUSED)
{
	uint64_t first = next_numbers(), second = next_numbers();

	assert_int_not_equal(first >> 32, second >> 32);
	assert_int_not_equal((uint32_t)first, (uint32_t)second);
	bf_vnic_choose(BF_VNIC_REUSE_QPN, true);
	bf_vnic_choose(BF_VNIC_REUSE_KEYS, true);
	assert_int_equal(next_numbers(), second);
	bf_vnic_begin();
	assert_int_equal(next_numbers(), first);
	assert_int_equal(next_numbers(), second);
}

static void the_chosen_call_fails(void **state BF_UNUSED)
{
	struct bf_vnic_census census;

	bf_vnic_choose(BF_VNIC_FAIL_COMMAND, 2);
	assert_int_equal(ibv_dealloc_pd(ibv_alloc_pd(efa)), 0);
	assert_null(ibv_alloc_pd(efa));
	assert_int_equal(errno, ENOMEM);
	bf_vnic_choose(BF_VNIC_FAIL_MMAP, 1);
	assert_null(ibv_create_cq(efa, 8, NULL, NULL, 0));
	assert_int_equal(ibv_destroy_cq(ibv_create_cq(efa, 8, NULL, NULL, 0)), 0);
	bf_vnic_census(&census);
	assert_int_equal(census.injected_failures, at_start.injected_failures + 2);
}

static void only_mapped_memory_registers(void **state BF_UNUSED)
{
	size_t page = sysconf(_SC_PAGESIZE);
	uint8_t *memory = map(3 * page, PROT_READ | PROT_WRITE);
	struct ibv_pd *pd = ibv_alloc_pd(mlx5);

	assert_int_equal(mprotect(memory + page, page, PROT_READ), 0);
	assert_int_equal(munmap(memory + 2 * page, page), 0);
	assert_int_equal(ibv_dereg_mr(ibv_reg_mr(pd, memory, page, RIGHTS)), 0);
	assert_int_equal(ibv_dereg_mr(ibv_reg_mr(pd, memory, 2 * page, 0)), 0);
	assert_null(ibv_reg_mr(pd, memory, page + 1, RIGHTS));
	assert_int_equal(errno, EFAULT);
	assert_null(ibv_reg_mr(pd, memory, 2 * page + 1, 0));
	assert_null(ibv_reg_mr(pd, (void *)16, 8, 0));
	assert_null(ibv_reg_mr(pd, memory, SIZE_MAX, 0));
	assert_int_equal(errno, EINVAL);
	munmap(memory, 2 * page);
	ibv_dealloc_pd(pd);
}

static void unmapped_memory_stays_pinned(void **state BF_UNUSED)
{
	uint8_t *memory = map(64, PROT_READ | PROT_WRITE);
	struct ibv_mr *gone;
	struct loop loop;

	make_loop(&loop, NULL);
	gone = ibv_reg_mr(loop.pd, memory, 64, RIGHTS);
	munmap(memory, 64);
	post(&loop, IBV_WR_RDMA_WRITE, loop.mr, gone, 64);
	post(&loop, IBV_WR_RDMA_WRITE, gone, loop.mr, 64);
	bf_vnic_step();
	expect(&loop, 2, IBV_WC_SUCCESS);
	ibv_dereg_mr(gone);
	end_loop(&loop);
}

static size_t resident_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	size_t pages = 0;

	assert_int_equal(fscanf(file, "%*u %zu", &pages), 1);
	fclose(file);
	return pages * sysconf(_SC_PAGESIZE);
}

static void sparse_memory_stays_sparse(void **state BF_UNUSED)
{
	const size_t size = 256 << 20, before = resident_bytes();
	uint8_t *memory = map(2 * size, PROT_READ | PROT_WRITE);
	struct ibv_mr *from, *to;
	struct loop loop;

	make_loop(&loop, NULL);
	from = ibv_reg_mr(loop.pd, memory, size, 0);
	to = ibv_reg_mr(loop.pd, memory + size, size, RIGHTS);
	memory[size - 1] = 7;
	memory[size + size / 2] = 9;
	post(&loop, IBV_WR_RDMA_WRITE, from, to, size);
	bf_vnic_step();
	expect(&loop, 1, IBV_WC_SUCCESS);
	assert_int_equal(memory[2 * size - 1], 7);
	assert_int_equal(memory[size + size / 2], 0);
	assert_true(resident_bytes() < before + size / 4);
	ibv_dereg_mr(from);
	ibv_dereg_mr(to);
	munmap(memory, 2 * size);
	end_loop(&loop);
}

static uint8_t *send_ring(struct loop *loop, size_t *size)
{
	struct mlx5dv_qp rings = { 0 };
	struct mlx5dv_obj objects = { .qp = { loop->qp, &rings } };

	assert_int_equal(mlx5dv_init_obj(&objects, MLX5DV_OBJ_QP), 0);
	*size = rings.sq.wqe_cnt * rings.sq.stride;
	return rings.sq.buf;
}

static void damaged_wqes_draw_complaints(void **state BF_UNUSED)
{
	static const struct {
		size_t byte;
		const char *check;
	} damages[] = { { 2, "wqe.index" }, { 6, "wqe.qpn" }, { 7, "wqe.size" } };

	for (size_t i = 0; i < BF_COUNT(damages); i++) {
		struct loop loop;
		size_t size;

		make_loop(&loop, NULL);
		post_write(&loop);
		send_ring(&loop, &size)[damages[i].byte] ^= 0x10;
		bf_vnic_step();
		expect(&loop, 1, IBV_WC_LOC_QP_OP_ERR);
		expect_complaint("doorbell.copy");
		expect_complaint(damages[i].check);
		end_loop(&loop);
	}
}

static void stray_writes_draw_complaints(void **state BF_UNUSED)
{
	struct loop loop;
	uint8_t *ring;
	size_t size;

	make_loop(&loop, NULL);
	ring = send_ring(&loop, &size);
	ring[size] ^= 1;
	bf_vnic_step();
	expect_complaint("ring.padding");
	bf_vnic_choose(BF_VNIC_BURST, 1);
	post_write(&loop);
	post_write(&loop);
	bf_vnic_step();
	ring[2 * MLX5_SEND_WQE_BB - 1] ^= 1;
	bf_vnic_step();
	expect_complaint("wqe.rewritten");
	end_loop(&loop);
}

static void unread_events_die_with_their_cq(void **state BF_UNUSED)
{
	struct ibv_comp_channel *channel = ibv_create_comp_channel(mlx5);
	struct loop loops[2];
	struct ibv_cq *cq;
	void *context;

	fcntl(channel->fd, F_SETFL, O_NONBLOCK);
	for (int i = 0; i < 2; i++) {
		make_loop(&loops[i], channel);
		ibv_req_notify_cq(loops[i].cq, false);
		post_write(&loops[i]);
	}
	bf_vnic_step();
	end_loop(&loops[0]);
	assert_int_equal(ibv_get_cq_event(channel, &cq, &context), 0);
	assert_ptr_equal(cq, loops[1].cq);
	ibv_ack_cq_events(cq, 1);
	assert_int_equal(ibv_get_cq_event(channel, &cq, &context), -1);
	assert_int_equal(errno, EAGAIN);
	end_loop(&loops[1]);
	ibv_destroy_comp_channel(channel);
}

static void *run_loops(void *argument)
{
	for (int round = 0; round < 500; round++) {
		make_loop(argument, NULL);
		post_write(argument);
		bf_vnic_step();
		expect(argument, 1, IBV_WC_SUCCESS);
		end_loop(argument);
	}
	return NULL;
}

static void threads_share_the_device(void **state BF_UNUSED)
{
	static struct loop loops[THREADS];
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, run_loops, &loops[i]), 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static int begin(void **state BF_UNUSED)
{
	bf_vnic_begin();
	bf_vnic_census(&at_start);
	return 0;
}

static int end(void **state BF_UNUSED)
{
	struct bf_vnic_complaint complaint;

	return -bf_vnic_take_complaint(&complaint);
}

static void closing_gives_everything_back(void **state BF_UNUSED)
{
	struct bf_vnic_census census;

	assert_int_not_equal(at_start.objects, 0);
	ibv_close_device(mlx5);
	ibv_close_device(efa);
	bf_vnic_census(&census);
	assert_int_equal(census.objects, 0);
	assert_int_equal(census.mappings, 0);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)
	const struct CMUnitTest tests[] = {
		TEST(runs_only_in_steps),
		TEST(endless_retries_are_no_progress),
		TEST(numbers_repeat_only_when_asked),
		TEST(the_chosen_call_fails),
		TEST(only_mapped_memory_registers),
		TEST(unmapped_memory_stays_pinned),
		TEST(sparse_memory_stays_sparse),
		TEST(damaged_wqes_draw_complaints),
		TEST(stray_writes_draw_complaints),
		TEST(unread_events_die_with_their_cq),
		TEST(threads_share_the_device),
		TEST(closing_gives_everything_back),
	};
	struct bf_error error;

	if (bf_vnic_attach(&error)) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	mlx5 = open_device("virt_mlx5");
	efa = open_device("virt_efa");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
