/* Each test gives the device something sound, and then the same with one thing wrong. */
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/tags.h"
#include "tests/unit/vnic/bus.h"

#define BLUE_FLAME (REGION + 0x800)
#define SOUND NULL

struct damage {
	size_t byte;
	uint8_t bits;
	const char *check;
};

static void expect_of_step(const char *check)
{
	struct bf_vnic_complaint complaint;

	bf_nic_step();
	if (check)
		expect_complaint(check);
	else
		assert_false(bf_nic_take_complaint(&complaint));
}

static void try_each(void (*post)(void), const struct damage *damages, size_t count)
{
	post();
	expect_of_step(SOUND);
	for (size_t i = 0; i < count; i++) {
		post();
		*(uint8_t *)at(SEND_RING + damages[i].byte) ^= damages[i].bits;
		expect_of_step(damages[i].check);
	}
}

#define TRY(post, ...)                                                                             \
	try_each(post, (const struct damage[]){ __VA_ARGS__ },                                     \
		 sizeof((const struct damage[]){ __VA_ARGS__ }) / sizeof(struct damage))
#define IN(type, member) offsetof(struct type, member)

static void post_empty(uint8_t opcode, uint8_t segments)
{
	frame(0, opcode, segments, 0);
	record(MLX5_SND_DBR, (segments * MLX5_SEGMENT + STRIDE - 1) / STRIDE);
}

static void post_write(void)
{
	make_mlx5(NIC_RC);
	post_empty(MLX5_OPCODE_RDMA_WRITE, 2);
}

static void control_and_remote_segments(void **state BF_UNUSED)
{
	TRY(post_write, { 0, 1, "wqe.control" },
	    { IN(mlx5_wqe_ctrl_seg, fm_ce_se), 0x10, "wqe.control" },
	    { IN(mlx5_wqe_ctrl_seg, fm_ce_se), 0xe0, "wqe.control" },
	    { IN(mlx5_wqe_ctrl_seg, signature), 1, "wqe.control" },
	    { IN(mlx5_wqe_ctrl_seg, dci_stream_channel_id), 1, "wqe.control" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_raddr_seg, reserved), 1, "wqe.reserved" });
}

static void post_signed(void)
{
	struct mlx5_wqe_ctrl_seg *control = at(SEND_RING);
	uint8_t signature = 0xff;

	make_mlx5(NIC_RC)->rings.has_wqe_signatures = true;
	post_empty(MLX5_OPCODE_NOP, 1);
	for (size_t i = 0; i < sizeof(*control); i++)
		signature ^= ((uint8_t *)control)[i];
	control->signature = signature;
}

static void signatures(void **state BF_UNUSED)
{
	TRY(post_signed, { IN(mlx5_wqe_ctrl_seg, signature), 1, "wqe.signature" });
}

static void post_datagram(void)
{
	struct mlx5_wqe_av *av = at(SEND_RING + MLX5_SEGMENT);

	make_mlx5(NIC_UD);
	av->dqp_dct = htobe32(MLX5_EXTENDED_UD_AV);
	post_empty(MLX5_OPCODE_SEND, 4);
}

static void addresses(void **state BF_UNUSED)
{
	TRY(post_datagram, { MLX5_SEGMENT + IN(mlx5_wqe_av, dqp_dct), 0x80, "wqe.address" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_av, fl_mlid), 0x80, "wqe.address" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_av, reserved0), 1, "wqe.address" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_av, grh_gid_fl), 0x80, "wqe.address" });
}

static void post_umr(void)
{
	make_mlx5(NIC_RC);
	((struct mlx5_wqe_umr_ctrl_seg *)at(SEND_RING + MLX5_SEGMENT))->flags =
		MLX5_WQE_UMR_CTRL_FLAG_INLINE;
	post_empty(MLX5_OPCODE_UMR, 8);
}

static void umrs(void **state BF_UNUSED)
{
	TRY(post_umr, { MLX5_SEGMENT + IN(mlx5_wqe_umr_ctrl_seg, flags), 1, "wqe.umr" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_umr_ctrl_seg, mkey_mask), 0x80, "wqe.umr" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_umr_ctrl_seg, rsvd1), 1, "wqe.umr" });
}

static void post_due_psv(void)
{
	make_mlx5(NIC_RC)->run.psv_count = 1;
	post_empty(MLX5_OPCODE_SET_PSV, 2);
}

static void psvs(void **state BF_UNUSED)
{
	enum {
		OPCODE = 3,
		SYNDROME = MLX5_SEGMENT + 4,
		VALUE = MLX5_SEGMENT + 8
	};

	TRY(post_due_psv, { SYNDROME, 1, "wqe.psv" }, { VALUE, 1, "wqe.psv" },
	    { OPCODE, MLX5_OPCODE_SET_PSV ^ MLX5_OPCODE_RDMA_WRITE, "wqe.psv" });
}

static void post_tag(void)
{
	struct mlx5_wqe_tm_seg *list = at(SEND_RING + MLX5_SEGMENT);

	make_mlx5(NIC_RC);
	loop.qp->srq = bf_nic_object_new(mlx5, NIC_SRQ);
	bf_nic_object_hold(&loop.qp->object, loop.qp->srq);
	assert_true(bf_nic_start_tags(loop.qp->srq, 4));
	*list = (struct mlx5_wqe_tm_seg){ .opcode = 1 << 4, .index = htobe16(1) };
	post_empty(MLX5_OPCODE_TAG_MATCHING, 4);
}

static void list_operations(void **state BF_UNUSED)
{
	TRY(post_tag, { MLX5_SEGMENT + IN(mlx5_wqe_tm_seg, opcode), 0x80, "tags.operation" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_tm_seg, flags), 1, "tags.operation" },
	    { MLX5_SEGMENT + IN(mlx5_wqe_tm_seg, index), 1, "tags.index" });
}

static uint32_t make_uar(void)
{
	struct nic_object *uar = bf_nic_object_new(mlx5, NIC_OTHER);

	*(struct mlx5_other *)uar->data =
		(struct mlx5_other){ .role = MLX5_ROLE_UAR, .address = REGION };
	return uar->number;
}

static void post_and_copy(size_t length)
{
	post_write();
	((struct mlx5_qp *)loop.qp->object.data)->uar = make_uar();
	memcpy(at(BLUE_FLAME), at(SEND_RING), length);
}

static void post_by_blue_flame(void)
{
	post_and_copy(STRIDE);
}

static void send_doorbells(void **state BF_UNUSED)
{
	post_and_copy(sizeof(uint64_t));
	expect_of_step(SOUND);
	post_and_copy(0);
	expect_of_step("doorbell.missing");
	TRY(post_by_blue_flame, { MLX5_SEGMENT, 1, "doorbell.copy" });
}

static void arm(uint32_t in_record, uint32_t in_doorbell)
{
	make_mlx5(NIC_RC);
	((struct mlx5_cq *)loop.cq->object.data)->uar = make_uar();
	*(uint64_t *)at(REGION + MLX5_CQ_DOORBELL) =
		htobe64((uint64_t)in_doorbell << 32 | loop.cq->object.number);
	ring(NIC_CQ_DOORBELL, in_record);
}

static void arming(void **state BF_UNUSED)
{
	arm(0, 0);
	expect_of_step(SOUND);
	arm(0, MLX5_CQ_DB_REQ_NOT_SOL);
	expect_of_step("doorbell.arm");
	arm(BF_BIT(31), BF_BIT(31));
	expect_of_step("doorbell.reserved");
	arm(1, 1);
	expect_of_step("cq.consumer");
	arm(0, 0);
	*(uint32_t *)at(CQ_RECORD) = htobe32(1);
	expect_of_step("cq.consumer");
}

static void post_efa_send(void)
{
	make_efa();
	post_efa(greeting());
}

static void efa_descriptors_and_doorbells(void **state BF_UNUSED)
{
	TRY(post_efa_send, { IN(efa_send_wqe, hints), 0x80, "wqe.reserved" },
	    { IN(efa_send_wqe, more_reserved), 1, "wqe.reserved" },
	    { IN(efa_send_wqe, id_high), 1, "wqe.reserved" });
	post_efa_send();
	ring(NIC_SEND_DOORBELL, BF_BIT(16) | 1);
	expect_of_step("doorbell.reserved");
	make_efa();
	ring(NIC_CQ_DOORBELL, EFA_CQ_ARMED | 1);
	expect_of_step("cq.consumer");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUS_TEST(control_and_remote_segments),
		BUS_TEST(signatures),
		BUS_TEST(addresses),
		BUS_TEST(umrs),
		BUS_TEST(psvs),
		BUS_TEST(list_operations),
		BUS_TEST(send_doorbells),
		BUS_TEST(arming),
		BUS_TEST(efa_descriptors_and_doorbells),
	};

	return cmocka_run_group_tests(tests, start_device, NULL);
}
