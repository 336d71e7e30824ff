/* The device's queues, with good and with bad rings, keys and counts. */
#include "src/vnic/device/mlx5/cq.h"
#include "tests/unit/vnic/bus.h"

#include <dlfcn.h>

static uint8_t mlx5_opcode(unsigned index)
{
	return mlx5dv_get_cqe_opcode(at(CQ_RING + index * STRIDE));
}

static void expect_mlx5_error(uint8_t syndrome)
{
	assert_int_equal(mlx5_opcode(0), MLX5_CQE_REQ_ERR);
	assert_int_equal(((struct mlx5_err_cqe *)at(CQ_RING))->syndrome, syndrome);
	assert_int_equal(loop.qp->state, IBV_QPS_ERR);
}

static struct efa_cqe *efa_cqe(unsigned sub_cq)
{
	return at(CQ_RING + sub_cq * DEPTH * sizeof(struct efa_cqe));
}

static void links_without_the_shim(void **state BF_UNUSED)
{
	assert_non_null(dlsym(RTLD_DEFAULT, "bf_nic_step"));
	assert_null(dlsym(RTLD_DEFAULT, "bf_shim"));
	assert_null(dlsym(RTLD_DEFAULT, "bf_real"));
}

static void mlx5_send_completes_and_interrupts(void **state BF_UNUSED)
{
	make_mlx5(NIC_RC);
	ring(NIC_CQ_DOORBELL, 0);
	assert_false(bf_nic_step());
	assert_int_equal(bus.completion_events, 0);
	post_mlx5(greeting());
	assert_true(bf_nic_step());
	assert_string_equal(at(REGION + REGION_SIZE / 2), "hello");
	assert_int_equal(mlx5_opcode(0), MLX5_CQE_RESP_SEND);
	assert_int_equal(be32toh(((struct mlx5_cqe64 *)at(CQ_RING))->byte_cnt), 6);
	assert_int_equal(be32toh(((struct mlx5_cqe64 *)at(CQ_RING + STRIDE))->sop_drop_qpn),
			 MLX5_OPCODE_SEND << 24 | loop.qp->object.number);
	assert_int_equal(mlx5_opcode(1), MLX5_CQE_REQ);
	assert_int_equal(bus.completion_events, 1);
	assert_int_equal(bus.refusals + bus.async_events, 0);
}

static void efa_send_completes_and_interrupts(void **state BF_UNUSED)
{
	make_efa();
	ring(NIC_CQ_DOORBELL, EFA_CQ_ARMED);
	post_efa(greeting());
	assert_true(bf_nic_step());
	assert_string_equal(at(REGION + REGION_SIZE / 2), "hello");
	assert_int_equal(efa_cqe(EFA_SEND_SUB_CQ)->flags, EFA_PHASE | EFA_CQE_OF_SEND);
	assert_int_equal(efa_cqe(EFA_SEND_SUB_CQ)->status, 0);
	assert_int_equal(efa_cqe(EFA_RECEIVE_SUB_CQ)->length, 6);
	assert_int_equal(bus.completion_events, 1);
	assert_int_equal(bus.refusals, 0);
}

static void bad_ring_shapes_are_refused(void **state BF_UNUSED)
{
	static const struct {
		uint64_t ring;
		uint32_t size;
		uint32_t stride;
	} shapes[] = {
		{ START, DEPTH - 1, STRIDE }, { START, 1U << 31, STRIDE },
		{ START, DEPTH, 0 },	      { START, DEPTH, STRIDE + 1 },
		{ START, DEPTH, 2048 },	      { -(uint64_t)STRIDE, DEPTH, STRIDE },
	};
	struct nic_srq *srq;

	make_mlx5(NIC_RC);
	srq = bf_nic_object_new(mlx5, NIC_SRQ);
	assert_true(bf_mlx5_start_srq(srq, START, QP_RECORD, DEPTH, STRIDE));
	for (size_t i = 0; i < BF_COUNT(shapes); i++) {
		uint64_t address = shapes[i].ring;
		uint32_t size = shapes[i].size, stride = shapes[i].stride;
		struct mlx5_rings sends = { .send_ring = address, .send_blocks = size };
		struct mlx5_rings receives = { .receive_ring = address,
					       .receive_depth = size,
					       .receive_stride = stride };

		assert_false(bf_mlx5_start_cq(loop.cq, address, CQ_RECORD, size, stride));
		assert_false(bf_mlx5_start_srq(srq, address, QP_RECORD, size, stride));
		assert_false(bf_mlx5_start_qp(loop.qp, &receives));
		assert_false(stride == STRIDE && bf_mlx5_start_qp(loop.qp, &sends));
		assert_false(stride == STRIDE && bf_mlx5_resize_cq(loop.cq, address, size));
	}
	assert_false(bf_mlx5_start_cq(loop.cq, START, CQ_RECORD, 0, STRIDE));
	assert_false(bf_mlx5_start_srq(srq, START, QP_RECORD, 0, STRIDE));
	make_efa();
	for (size_t i = 0; i < BF_COUNT(shapes); i++)
		assert_false(bf_efa_start_cq(loop.cq, shapes[i].ring, shapes[i].size,
					     shapes[i].stride / 2 + shapes[i].stride % 2, false));
	assert_false(bf_efa_start_qp(loop.qp, START, DEPTH - 1, START, DEPTH));
	assert_false(bf_efa_start_qp(loop.qp, START, DEPTH, -1ULL, DEPTH));
}

static void mlx5_queues_off_the_bus_fail(void **state BF_UNUSED)
{
	enum {
		SEND,
		RECEIVE,
		RECORD,
		SHARED,
		COMPLETIONS,
		CONSUMER,
		PLACES
	};

	for (int place = 0; place < PLACES; place++) {
		struct mlx5_rings rings = good_rings;
		bool of_cq = place == COMPLETIONS || place == CONSUMER;

		make_mlx5(NIC_RC);
		rings.send_ring = place == SEND ? END - 1 : SEND_RING;
		rings.receive_ring = place == RECEIVE ? END : RECEIVE_RING;
		rings.record = place == RECORD ? 0 : QP_RECORD;
		assert_true(bf_mlx5_start_qp(loop.qp, &rings));
		assert_true(bf_mlx5_start_cq(loop.cq, place == COMPLETIONS ? END : CQ_RING,
					     place == CONSUMER ? -1ULL : CQ_RECORD, DEPTH, STRIDE));
		if (place == SHARED) {
			loop.qp->srq = bf_nic_object_hold(&loop.qp->object,
							  bf_nic_object_new(mlx5, NIC_SRQ));
			assert_true(bf_mlx5_start_srq(loop.qp->srq, END, QP_RECORD, DEPTH, STRIDE));
		}
		/* The sender waits for its receive, so only the refusal can fail the QP. */
		loop.qp->attributes.rnr_retry = 7;
		post_mlx5(greeting());
		bf_nic_step();
		assert_int_not_equal(bus.refusals, 0);
		assert_int_equal(loop.qp->state, IBV_QPS_ERR);
		assert_true(bus.async_events & BF_BIT(IBV_EVENT_QP_FATAL));
		assert_int_equal(!!(bus.async_events & BF_BIT(IBV_EVENT_CQ_ERR)), of_cq);
	}
}

static void efa_queues_off_the_bus_fail(void **state BF_UNUSED)
{
	for (int place = 0; place < 3; place++) {
		uint64_t rings[] = { SEND_RING, RECEIVE_RING, CQ_RING };

		make_efa();
		rings[place] = END - 1;
		assert_true(bf_efa_start_qp(loop.qp, rings[0], DEPTH, rings[1], DEPTH));
		assert_true(
			bf_efa_start_cq(loop.cq, rings[2], DEPTH, sizeof(struct efa_cqe), false));
		post_efa(greeting());
		bf_nic_step();
		assert_int_not_equal(bus.refusals, 0);
		assert_int_equal(loop.qp->state, IBV_QPS_ERR);
	}
}

static void bad_sges_fail_before_the_bus(void **state BF_UNUSED)
{
	/* Each key is what is added to the right one. */
	static const struct nic_sge sges[] = {
		{ REGION_SIZE - 1, 2, 0 },
		{ -1ULL, 2, 0 },
		{ -(uint64_t)RING_SIZE, 2, 0 },
		{ 0, 2, 1 },
		{ 0, 2, 0xff0000 },
	};

	for (size_t i = 0; i < BF_COUNT(sges); i++) {
		make_mlx5(NIC_RC);
		post_mlx5((struct nic_sge){ sges[i].address, 2, loop.key->value + sges[i].key });
		bf_nic_step();
		expect_mlx5_error(MLX5_CQE_SYNDROME_LOCAL_PROT_ERR);
		assert_int_equal(bus.refusals, 0);
		make_efa();
		post_efa((struct nic_sge){ sges[i].address, 2, loop.key->value + sges[i].key });
		bf_nic_step();
		assert_int_not_equal(efa_cqe(EFA_SEND_SUB_CQ)->status, 0);
		assert_int_equal(bus.refusals, 0);
	}
}

static void a_region_off_the_bus_fails_the_request(void **state BF_UNUSED)
{
	make_mlx5(NIC_RC);
	post_mlx5(greeting());
	loop.key->memory = END - 1;
	bf_nic_step();
	expect_mlx5_error(MLX5_CQE_SYNDROME_LOCAL_PROT_ERR);

	/* Only the receive's half is off the bus. */
	make_mlx5(NIC_RC);
	post_mlx5(greeting());
	loop.key->memory = END - REGION_SIZE / 2;
	bf_nic_step();
	assert_int_equal(mlx5_opcode(0), MLX5_CQE_RESP_ERR);
	assert_int_equal(mlx5_opcode(1), MLX5_CQE_REQ_ERR);
}

static void bad_counts_fail_the_request(void **state BF_UNUSED)
{
	make_mlx5(NIC_RC);
	post_mlx5(greeting());
	record(MLX5_SND_DBR, DEPTH + 1);
	bf_nic_step();
	expect_mlx5_error(MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR);
	expect_complaint("ring.overflow");

	make_mlx5(NIC_RC);
	frame(0, MLX5_OPCODE_SEND, 0x7f, 0);
	record(MLX5_SND_DBR, DEPTH);
	bf_nic_step();
	expect_mlx5_error(MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR);
	expect_complaint("wqe.size");

	make_efa();
	post_efa(greeting())->length = UINT16_MAX;
	bf_nic_step();
	assert_int_not_equal(efa_cqe(EFA_SEND_SUB_CQ)->status, 0);
	expect_complaint("wqe.size");

	make_efa();
	ring(NIC_SEND_DOORBELL, UINT32_MAX);
	bf_nic_step();
	expect_complaint("ring.overflow");
	assert_int_equal(bus.refusals, 0);
}

/* Each CQE's WQE counter lands in the doorbell record, and so posts 65,535 more. */
static void a_step_ends_though_dma_keeps_posting(void **state BF_UNUSED)
{
	const uint64_t counter = CQ_RING + offsetof(struct mlx5_cqe64, wqe_counter);

	for (unsigned which = 0; which < 2; which++) {
		struct mlx5_qp *qp = make_mlx5(NIC_RC);

		assert_true(bf_mlx5_start_cq(loop.cq, CQ_RING, CQ_RECORD, 1, STRIDE));
		((struct mlx5_cq *)loop.cq->object.data)->ignores_overrun = true;
		qp->rings.record = counter - sizeof(uint16_t) - which * sizeof(uint32_t);
		*(which == MLX5_SND_DBR ? &qp->rings.receive_depth : &qp->rings.send_blocks) = 0;
		*(uint16_t *)at(counter) = htobe16(1);
		bf_nic_qp_move(loop.qp, IBV_QPS_ERR);
		assert_true(bf_nic_step());
		assert_int_equal(((struct mlx5_cq *)loop.cq->object.data)->written,
				 NIC_MAX_WQES_PER_STEP);
	}
}

static void junk_is_chosen(void **state BF_UNUSED)
{
	const struct mlx5_cqe64 *cqe = at(CQ_RING);

	for (unsigned junk = 0; junk < 2; junk++) {
		make_mlx5(NIC_RC);
		bf_nic.choices[BF_VNIC_JUNK] = junk;
		post_mlx5(greeting());
		bf_nic_step();
		assert_int_equal(be32toh(cqe->byte_cnt), 6);
		assert_int_equal(cqe->signature, junk ? 0xff : 0);
	}
	bf_nic.choices[BF_VNIC_JUNK] = 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUS_TEST(links_without_the_shim),
		BUS_TEST(mlx5_send_completes_and_interrupts),
		BUS_TEST(efa_send_completes_and_interrupts),
		BUS_TEST(bad_ring_shapes_are_refused),
		BUS_TEST(mlx5_queues_off_the_bus_fail),
		BUS_TEST(efa_queues_off_the_bus_fail),
		BUS_TEST(bad_sges_fail_before_the_bus),
		BUS_TEST(a_region_off_the_bus_fails_the_request),
		BUS_TEST(bad_counts_fail_the_request),
		BUS_TEST(a_step_ends_though_dma_keeps_posting),
		BUS_TEST(junk_is_chosen),
	};

	return cmocka_run_group_tests(tests, start_device, NULL);
}
