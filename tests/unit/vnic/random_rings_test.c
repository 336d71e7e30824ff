/* The device, on rings of random WQEs. */
#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/layout.h"
#include "tests/unit/vnic/random.h"

static void fill_sges(uint64_t address, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (draw(8))
			mlx5dv_set_data_seg(at(address + i * MLX5_SEGMENT), draw(2) ? 8 : draw(600),
					    loop.key->value + (draw(4) ? 0 : 0x101),
					    draw(REGION_SIZE / 8) * 8);
}

/* A UMR that may give the key after the region's a layout, which may name that key itself. */
static unsigned post_random_umr(const struct nic_key *key)
{
	struct mlx5_wqe_umr_ctrl_seg *control = at(SEND_RING + MLX5_SEGMENT);
	struct mlx5_wqe_mkey_context_seg *context = (void *)(control + 1);

	frame(0, MLX5_OPCODE_UMR, 16, htobe32(key->value));
	control->flags = MLX5_WQE_UMR_CTRL_FLAG_INLINE;
	control->klm_octowords = htobe16(draw(10));
	control->bsf_octowords = htobe16(draw(4) ? 0 : 4);
	control->mkey_mask = draw(4) ? ~htobe64(MLX5_WQE_UMR_CTRL_MKEY_MASK_MKEY |
						MLX5_WQE_UMR_CTRL_MKEY_MASK_QPN)
				     : control->mkey_mask;
	context->free = 0;
	context->access_flags = UINT8_MAX;
	context->start_addr = 0;
	fill_sges(SEND_RING + 2 * STRIDE, 8);
	return 4;
}

static void post_random_mlx5(void)
{
	static const uint8_t opcodes[] = {
		MLX5_OPCODE_SEND,	MLX5_OPCODE_SEND_INVAL,
		MLX5_OPCODE_RDMA_WRITE, MLX5_OPCODE_RDMA_WRITE_IMM,
		MLX5_OPCODE_RDMA_READ,	MLX5_OPCODE_ATOMIC_CS,
		MLX5_OPCODE_MMO,	MLX5_OPCODE_UMR,
		MLX5_OPCODE_SET_PSV,	MLX5_OPCODE_NOP,
	};
	struct nic_key *key = bf_nic_object_new(mlx5, NIC_KEY);

	key->pd = loop.pd;
	((struct mlx5_key *)key->object.data)->max_entries = 8;
	((struct mlx5_key *)key->object.data)->may_sign = true;
	fill(at(RECEIVE_RING), 2 * RING_SIZE, true);
	fill_sges(RECEIVE_RING, RING_SIZE / MLX5_SEGMENT);
	for (unsigned index = draw(2) ? post_random_umr(key) : 0; index < DEPTH; index++) {
		uint64_t wqe = SEND_RING + index * STRIDE;

		fill_sges(wqe + MLX5_SEGMENT, 3);
		if (draw(2))
			*(struct mlx5_wqe_raddr_seg *)at(wqe + MLX5_SEGMENT) =
				(struct mlx5_wqe_raddr_seg){
					htobe64(draw(64) * 8),
					htobe32(draw(2) ? key->value : loop.key->value), 0
				};
		if (draw(16))
			frame(index, opcodes[draw(BF_COUNT(opcodes))],
			      draw(8) ? 2 + draw(3) : draw(128), draw(2) ? htobe32(key->value) : 0);
	}
	record(MLX5_RCV_DBR, draw(2 * DEPTH));
	record(MLX5_SND_DBR, draw(8) ? DEPTH : draw(64));
}

static void post_random_efa(void)
{
	const struct efa_send_wqe good = *post_efa(greeting());
	struct efa_receive_descriptor *receives = at(RECEIVE_RING);
	struct efa_send_wqe *sends = at(SEND_RING);

	for (unsigned i = 1; i < DEPTH; i++) {
		receives[i] = receives[0];
		sends[i] = good;
		sends[i].kind |= draw(4) | (draw(2) ? 0 : EFA_HAS_IMMEDIATE << draw(2));
		fill((uint32_t *)&receives[i] + draw(4), sizeof(uint32_t), false);
		fill((uint32_t *)&sends[i] + draw(16), sizeof(uint32_t), false);
	}
	if (draw(2))
		fill(at(RECEIVE_RING + draw(2) * RING_SIZE), RING_SIZE, false);
	ring(NIC_RECEIVE_DOORBELL, draw(2 * DEPTH));
	ring(NIC_SEND_DOORBELL, draw(2 * DEPTH));
}

/* Every ring and key lies on the bus, so nothing in them can excuse an access outside them. */
static void random_rings_stay_within_their_memory(void **state BF_UNUSED)
{
	static const enum nic_transport transports[] = {
		NIC_RC, NIC_RC, NIC_RC, NIC_UC, NIC_UD, NIC_XRC_SEND, NIC_DC_SEND, NIC_SRD
	};
	unsigned failed = 0, wrote = 0;

	for (unsigned round = 0; round < ROUNDS; round++) {
		enum nic_transport transport = transports[round % BF_COUNT(transports)];

		seed = round;
		if (transport == NIC_SRD) {
			make_efa();
			post_random_efa();
		} else {
			make_mlx5(transport)->run.can_copy = true;
			post_random_mlx5();
		}
		memset(at(REGION), 1, REGION_SIZE / 2);
		ring(NIC_CQ_DOORBELL, draw(BF_BIT(32)));
		bf_nic_step();
		assert_int_equal(bus.refusals, 0);
		failed += loop.qp->state != IBV_QPS_RTS;
		wrote += !bf_nic_is_blank(at(REGION + REGION_SIZE / 2), REGION_SIZE / 2);
	}
	assert_true(failed > ROUNDS / 2);
	assert_true(wrote > ROUNDS / 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUS_TEST(random_rings_stay_within_their_memory),
	};

	return cmocka_run_group_tests(tests, start_device, NULL);
}
