#include "tests/unit/vnic/bus.h"

#include "src/vnic/device/devices.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/layout.h"

struct test_bus bus;
struct loop loop;
struct nic_device *const mlx5 = &bf_nic_devices[0];
static struct nic_device *const efa = &bf_nic_devices[4];

void *at(uint64_t address)
{
	return bus.memory + (address - START);
}

static bool admits(uint64_t address, size_t length)
{
	bool is_inside = address >= START && address <= END && length <= END - address;

	bus.accesses++;
	bus.refusals += !is_inside;
	bus.private_accesses += is_inside && address < REGION && address + length > PRIVATE;
	return is_inside;
}

static bool dma_read(uint64_t address, void *to, size_t length)
{
	return admits(address, length) && memcpy(to, at(address), length);
}

static bool dma_write(uint64_t address, const void *from, size_t length)
{
	return admits(address, length) && memcpy(at(address), from, length);
}

static bool take_doorbell(struct nic_object *queue BF_UNUSED, enum nic_doorbell which,
			  uint32_t *value)
{
	if (!bus.is_rung[which])
		return false;
	bus.is_rung[which] = false;
	*value = bus.doorbells[which];
	return true;
}

static void interrupt(struct nic_object *object, int event)
{
	if (event != NIC_COMPLETION_EVENT) {
		bus.async_events |= BF_BIT(event);
		return;
	}
	assert_ptr_equal(object, loop.cq);
	bus.completion_events++;
}

void ring(enum nic_doorbell which, uint32_t value)
{
	bus.doorbells[which] = value;
	bus.is_rung[which] = true;
}

int clear(void **state BF_UNUSED)
{
	struct bf_vnic_complaint complaint;

	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++) {
		struct nic_object *object, *next;

		for (object = TAILQ_FIRST(&bf_nic_live[kind]); object; object = next) {
			next = TAILQ_NEXT(object, in_kind);
			bf_nic_object_release(object);
		}
	}
	while (bf_nic_take_complaint(&complaint))
		continue;
	assert_int_equal(bf_nic.object_count, 0);
	assert_int_equal(bus.private_accesses, 0);
	memset(&bus, 0, sizeof(bus));
	return 0;
}

static void make_objects(struct nic_device *device, enum nic_transport transport)
{
	struct ib_uverbs_modify_qp path = {
		.attr_mask = IBV_QP_AV | IBV_QP_DEST_QPN | IBV_QP_ACCESS_FLAGS |
			     IBV_QP_MAX_DEST_RD_ATOMIC,
		.dest.dlid = device->port.lid,
		.qp_access_flags = ALL_RIGHTS,
		.max_dest_rd_atomic = 1,
	};

	clear(NULL);
	bf_nic_devices_rewind();
	loop.pd = bf_nic_object_new(device, NIC_PD);
	loop.key = bf_nic_region_new(device);
	loop.key->pd = loop.pd;
	loop.key->is_valid = true;
	loop.key->rights = ALL_RIGHTS;
	loop.key->memory = REGION;
	loop.key->length = REGION_SIZE;
	loop.cq = bf_nic_object_new(device, NIC_CQ);
	loop.cq->has_interrupt = true;
	loop.qp = bf_nic_object_new(device, NIC_QP);
	loop.qp->transport = transport;
	loop.qp->pd = bf_nic_object_hold(&loop.qp->object, loop.pd);
	loop.qp->send_cq = loop.qp->receive_cq = bf_nic_object_hold(&loop.qp->object, loop.cq);
	path.dest_qp_num = loop.qp->object.number;
	bf_nic_qp_store(loop.qp, &path);
	bf_nic_qp_move(loop.qp, IBV_QPS_RTS);
}

const struct mlx5_rings good_rings = {
	.receive_ring = RECEIVE_RING,
	.send_ring = SEND_RING,
	.record = QP_RECORD,
	.receive_depth = DEPTH,
	.receive_stride = STRIDE,
	.send_blocks = DEPTH,
};

struct mlx5_qp *make_mlx5(enum nic_transport transport)
{
	struct mlx5_qp *qp;

	make_objects(mlx5, transport);
	assert_true(bf_mlx5_start_cq(loop.cq, CQ_RING, CQ_RECORD, DEPTH, STRIDE));
	assert_true(bf_mlx5_start_qp(loop.qp, &good_rings));
	qp = loop.qp->object.data;
	qp->max_message = BF_BIT(MLX5_LOG_MAX_MESSAGE);
	return qp;
}

void make_efa(void)
{
	struct nic_ah *ah;

	make_objects(efa, NIC_SRD);
	ah = bf_nic_object_new(efa, NIC_AH);
	ah->pd = loop.pd;
	ah->address = efa->address;
	assert_true(bf_efa_start_cq(loop.cq, CQ_RING, DEPTH, sizeof(struct efa_cqe), false));
	assert_true(bf_efa_start_qp(loop.qp, SEND_RING, DEPTH, RECEIVE_RING, DEPTH));
}

void record(unsigned counter, uint32_t value)
{
	((uint32_t *)at(QP_RECORD))[counter] = htobe32(value);
}

void frame(uint16_t index, uint8_t opcode, uint8_t segments, uint32_t immediate)
{
	mlx5dv_set_ctrl_seg(at(SEND_RING + index % DEPTH * STRIDE), index, opcode, 0,
			    loop.qp->object.number, MLX5_WQE_CTRL_CQ_UPDATE, segments, 0,
			    immediate);
}

void post_mlx5(struct nic_sge sge)
{
	mlx5dv_set_data_seg(at(RECEIVE_RING), REGION_SIZE / 2, loop.key->value, REGION_SIZE / 2);
	mlx5dv_set_data_seg(at(RECEIVE_RING + MLX5_SEGMENT), 0, MLX5_INVALID_LKEY, 0);
	frame(0, MLX5_OPCODE_SEND, 2, 0);
	mlx5dv_set_data_seg(at(SEND_RING + MLX5_SEGMENT), sge.length, sge.key, sge.address);
	record(MLX5_RCV_DBR, 1);
	record(MLX5_SND_DBR, 1);
}

struct efa_send_wqe *post_efa(struct nic_sge sge)
{
	struct efa_send_wqe *wqe = at(SEND_RING);

	*(struct efa_receive_descriptor *)at(RECEIVE_RING) = (struct efa_receive_descriptor){
		.address_low = REGION_SIZE / 2,
		.length = REGION_SIZE / 2,
		.key_and_control = loop.key->value | EFA_FIRST_DESCRIPTOR | EFA_LAST_DESCRIPTOR,
	};
	*wqe = (struct efa_send_wqe){
		.kind = EFA_IS_META | EFA_SEND,
		.control = EFA_FIRST_AND_LAST | EFA_WANTS_COMPLETION,
		.remote_qpn = loop.qp->object.number,
		.length = 1,
		.ah = TAILQ_FIRST(&bf_nic_live[NIC_AH])->number,
		.buffers = { { sge.length, sge.key, sge.address, sge.address >> 32 } },
	};
	ring(NIC_RECEIVE_DOORBELL, 1);
	ring(NIC_SEND_DOORBELL, 1);
	return wqe;
}

struct nic_sge greeting(void)
{
	memcpy(at(REGION), "hello", 6);
	return (struct nic_sge){ 0, 6, loop.key->value };
}

void expect_complaint(const char *check)
{
	struct bf_vnic_complaint complaint;

	assert_true(bf_nic_take_complaint(&complaint));
	assert_string_equal(complaint.check, check);
}

int start_device(void **state BF_UNUSED)
{
	static const struct nic_bus operations = { .read = dma_read,
						   .write = dma_write,
						   .doorbell = take_doorbell,
						   .interrupt = interrupt };

	if (!bf_nic_memory_start()) {
		perror("reserving the device's memory");
		return -1;
	}
	bf_nic_start(&operations);
	return 0;
}
