/* The device alone, on a bus whose memory is an array. No pointer equals one of its addresses. */
#include "src/vnic/device/devices.h"
#include "src/vnic/device/efa/efa.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/firmware.h"
#include "src/vnic/device/mlx5/layout.h"
#include "src/vnic/device/mlx5/rings.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/device/responder.h"
#include "src/vnic/device/step.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define DEPTH 16
#define STRIDE 64
#define RING_SIZE (DEPTH * STRIDE)
#define REGION_SIZE 0x1000
#define ALL_RIGHTS                                                                                 \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |               \
	 IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND)
#define ROUNDS 4000

enum {
	START = 0x1000,
	CQ_RING = START,
	CQ_RECORD = CQ_RING + RING_SIZE,
	QP_RECORD = CQ_RECORD + STRIDE,
	RECEIVE_RING = QP_RECORD + STRIDE,
	SEND_RING = RECEIVE_RING + RING_SIZE,
	PRIVATE = SEND_RING + RING_SIZE, /* on the bus, but never given to the device */
	REGION = PRIVATE + RING_SIZE,
	END = REGION + REGION_SIZE,
};

static struct nic_device *const mlx5 = &bf_nic_devices[0], *const efa = &bf_nic_devices[4];

static struct {
	uint8_t memory[END - START];
	uint32_t doorbells[3];
	bool is_rung[3];
	unsigned accesses;
	unsigned refusals;
	unsigned private_accesses;
	unsigned completion_events;
	uint64_t async_events; /* a bit for each enum ibv_event_type */
} bus;

/* A QP that is its own peer. */
static struct {
	struct nic_pd *pd;
	struct nic_key *key;
	struct nic_cq *cq;
	struct nic_qp *qp;
} loop;

static uint64_t seed;

static void *at(uint64_t address)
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

static void ring(enum nic_doorbell which, uint32_t value)
{
	bus.doorbells[which] = value;
	bus.is_rung[which] = true;
}

static int clear(void **state BF_UNUSED)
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
		.dest.dlid = device->address,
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

static const struct mlx5_rings good_rings = {
	.receive_ring = RECEIVE_RING,
	.send_ring = SEND_RING,
	.record = QP_RECORD,
	.receive_depth = DEPTH,
	.receive_stride = STRIDE,
	.send_blocks = DEPTH,
};

static struct mlx5_qp *make_mlx5(enum nic_transport transport)
{
	struct mlx5_qp *qp;

	make_objects(mlx5, transport);
	assert_true(bf_mlx5_start_cq(loop.cq, CQ_RING, CQ_RECORD, DEPTH, STRIDE));
	assert_true(bf_mlx5_start_qp(loop.qp, &good_rings));
	qp = loop.qp->object.data;
	qp->max_message = BF_BIT(MLX5_LOG_MAX_MESSAGE);
	return qp;
}

static void make_efa(void)
{
	struct nic_ah *ah;

	make_objects(efa, NIC_SRD);
	ah = bf_nic_object_new(efa, NIC_AH);
	ah->pd = loop.pd;
	ah->address = efa->address;
	assert_true(bf_efa_start_cq(loop.cq, CQ_RING, DEPTH, sizeof(struct efa_cqe), false));
	assert_true(bf_efa_start_qp(loop.qp, SEND_RING, DEPTH, RECEIVE_RING, DEPTH));
}

static void record(unsigned counter, uint32_t value)
{
	((uint32_t *)at(QP_RECORD))[counter] = htobe32(value);
}

static void frame(uint16_t index, uint8_t opcode, uint8_t segments, uint32_t immediate)
{
	mlx5dv_set_ctrl_seg(at(SEND_RING + index % DEPTH * STRIDE), index, opcode, 0,
			    loop.qp->object.number, MLX5_WQE_CTRL_CQ_UPDATE, segments, 0,
			    immediate);
}

/* Both post a send, and a receive into the second half of the region. */
static void post_mlx5(struct nic_sge sge)
{
	mlx5dv_set_data_seg(at(RECEIVE_RING), REGION_SIZE / 2, loop.key->value, REGION_SIZE / 2);
	mlx5dv_set_data_seg(at(RECEIVE_RING + MLX5_SEGMENT), 0, MLX5_INVALID_LKEY, 0);
	frame(0, MLX5_OPCODE_SEND, 2, 0);
	mlx5dv_set_data_seg(at(SEND_RING + MLX5_SEGMENT), sge.length, sge.key, sge.address);
	record(MLX5_RCV_DBR, 1);
	record(MLX5_SND_DBR, 1);
}

static struct efa_send_wqe *post_efa(struct nic_sge sge)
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

static struct nic_sge greeting(void)
{
	memcpy(at(REGION), "hello", 6);
	return (struct nic_sge){ 0, 6, loop.key->value };
}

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

static void expect_complaint(const char *check)
{
	struct bf_vnic_complaint complaint;

	assert_true(bf_nic_take_complaint(&complaint));
	assert_string_equal(complaint.check, check);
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

static struct nic_packet good_packet(enum nic_opcode opcode, uint32_t length)
{
	return (struct nic_packet){
		.destination = { .address = mlx5->address, .qp_num = loop.qp->object.number },
		.source = mlx5->address,
		.source_qp = loop.qp->object.number,
		.opcode = opcode,
		.remote_key = loop.key->value,
		.length = length,
		.size = length,
	};
}

static void bad_packets_get_no_reply(void **state BF_UNUSED)
{
	static uint8_t payload[NIC_PACKET_BYTES];
	struct nic_packet packets[7];

	make_mlx5(NIC_RC);
	for (size_t i = 0; i < BF_COUNT(packets); i++)
		packets[i] = good_packet(NIC_OP_WRITE, 8);
	assert_int_equal(bf_nic_respond(&packets[0], payload).answer, NIC_ACCEPTED);
	packets[0] = good_packet(NIC_OP_FETCH_ADD, 1024);
	packets[1].size = 9;
	packets[2].offset = UINT32_MAX;
	packets[3].opcode = NIC_OP_LOCAL;
	packets[4].opcode = 1000;
	packets[5].transport = 1000;
	packets[6].destination.qp_num = UINT32_MAX;
	bus.accesses = 0;
	for (size_t i = 0; i < BF_COUNT(packets); i++)
		assert_int_equal(bf_nic_respond(&packets[i], payload).answer, NIC_NO_REPLY);
	assert_int_equal(bus.accesses, 0);
}

static struct nic_packet sent;

static bool keep_packet(const struct nic_packet *packet, const void *payload BF_UNUSED)
{
	sent = *packet;
	return true;
}

static void bad_replies_are_dropped(void **state BF_UNUSED)
{
	static uint8_t payload[NIC_PACKET_BYTES];
	const struct nic_reply accepted = { .answer = NIC_ACCEPTED };
	struct nic_packet changed;

	make_mlx5(NIC_RC);
	loop.qp->peer += NIC_PORTS_PER_NODE;
	post_mlx5(greeting());
	bf_nic.send_remote = keep_packet;
	bf_nic_step();
	bf_nic.send_remote = NULL;
	bus.accesses = 0;
	bf_nic_take_reply(&sent, (struct nic_reply){ NIC_REFUSED, 1000, 0, 0 }, payload);
	changed = sent;
	changed.opcode = NIC_OP_READ;
	bf_nic_take_reply(&changed, accepted, payload);
	changed = sent;
	changed.length = changed.size = NIC_PACKET_BYTES;
	bf_nic_take_reply(&changed, accepted, payload);
	assert_int_equal(bus.accesses, 0);
	bf_nic_take_reply(&sent, accepted, payload);
	assert_int_equal(((struct mlx5_cq *)loop.cq->object.data)->written, 1);
	assert_int_equal(loop.qp->state, IBV_QPS_RTS);
}

static uint32_t draw(uint64_t limit)
{
	seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (seed >> 32) % limit;
}

/* Most words are ones that mean something, so that decoding gets past its first checks. */
static void fill(void *bytes, size_t size, bool is_big_endian)
{
	for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
		uint32_t words[] = { 0,
				     0,
				     0,
				     8,
				     draw(80),
				     draw(2 * REGION_SIZE),
				     loop.key->value,
				     loop.key->value + 0x101,
				     1U << draw(32),
				     -draw(80),
				     draw(BF_BIT(32)) };
		uint32_t word = words[draw(BF_COUNT(words))];

		word = is_big_endian ? htobe32(word) : word;
		memcpy((uint8_t *)bytes + i, &word, sizeof(word));
	}
}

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

static void put(struct mlx5_command *command, unsigned offset, unsigned width, uint64_t value)
{
	struct mlx5_command field = { 0 };

	bf_mlx5_set(&field, offset, width, value);
	for (size_t i = 0; i < sizeof(command->input); i++)
		command->input[i] |= field.output[i];
}

static struct mlx5_command command_of(uint16_t opcode)
{
	struct mlx5_command command = { .device = mlx5, .input_size = MLX5_LONG_COMMAND };

	put(&command, IN_OPCODE, opcode);
	return command;
}

static uint32_t make_other(enum mlx5_role role, uint64_t address, uint64_t length)
{
	struct nic_object *object = bf_nic_object_new(mlx5, NIC_OTHER);

	*(struct mlx5_other *)object->data = (struct mlx5_other){ role, address, length };
	return object->number;
}

/* The fields are those of create_cq_in in the kernel's mlx5_ifc.h. */
static enum mlx5_status create_cq(uint32_t uar, uint32_t umem, uint64_t offset, unsigned log_size)
{
	const unsigned record_umem = 0xa0, size = 0xe3, uar_page = 0xe8, eq = 0x120;
	const unsigned ring_offset = 0x280, ring_umem = 0x2c0;
	struct mlx5_command command = command_of(MLX5_CREATE_CQ);

	put(&command, record_umem, 32, umem);
	put(&command, size, 5, log_size);
	put(&command, uar_page, 24, uar);
	put(&command, eq, 32, MLX5_FIRST_EQ);
	put(&command, ring_offset, 64, offset);
	put(&command, ring_umem, 32, umem);
	return bf_mlx5_run_command(&command);
}

static void bad_commands_are_refused(void **state BF_UNUSED)
{
	uint32_t uar = make_other(MLX5_ROLE_UAR, 0, 0),
		 umem = make_other(MLX5_ROLE_UMEM, REGION, REGION_SIZE);
	struct mlx5_command command = command_of(UINT16_MAX);

	assert_int_equal(bf_mlx5_run_command(&command), MLX5_BAD_OPERATION);
	assert_int_equal(command.output[0], MLX5_BAD_OPERATION);
	command = command_of(MLX5_2ERR_QP);
	put(&command, IN_NUMBER, MLX5_24_BITS);
	assert_int_equal(bf_mlx5_run_command(&command), MLX5_BAD_RESOURCE);
	command = command_of(MLX5_CREATE_QP);
	command.input_size--;
	assert_int_equal(bf_mlx5_run_command(&command), MLX5_BAD_INPUT_LENGTH);
	assert_int_equal(create_cq(umem, umem, 0, 6), MLX5_BAD_RESOURCE);
	assert_int_equal(create_cq(uar, uar, 0, 6), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, UINT32_MAX, 0, 6), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, umem, 0, 7), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, umem, STRIDE, 6), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, umem, -(uint64_t)STRIDE, 0), MLX5_BAD_PARAMETER);
	assert_int_equal(bf_nic.object_count, 2);
	assert_int_equal(create_cq(uar, umem, 0, 6), MLX5_OK);
	assert_int_equal(bf_nic.object_count, 3);
}

static void random_commands_stay_within_their_memory(void **state BF_UNUSED)
{
	static const uint16_t opcodes[] = {
		MLX5_QUERY_HCA_CAP, MLX5_CREATE_MKEY,
		MLX5_QUERY_MKEY,    MLX5_CREATE_CQ,
		MLX5_QUERY_CQ,	    MLX5_CREATE_QP,
		MLX5_RST2INIT_QP,   MLX5_INIT2RTR_QP,
		MLX5_RTS2RTS_QP,    MLX5_2ERR_QP,
		MLX5_2RST_QP,	    MLX5_QUERY_QP,
		MLX5_CREATE_PSV,    MLX5_QUERY_HCA_VPORT_GID,
	};
	unsigned refused = 0;

	for (unsigned round = 0; round < ROUNDS; round++) {
		struct mlx5_command command = command_of(opcodes[round % BF_COUNT(opcodes)]);
		uint64_t objects;

		seed = round;
		make_mlx5(NIC_RC);
		make_other(MLX5_ROLE_UMEM, REGION, REGION_SIZE);
		bf_nic_qp_move(loop.qp, draw(IBV_QPS_ERR));
		objects = bf_nic.object_count;
		put(&command, IN_NUMBER, draw(2) ? loop.qp->object.number : draw(20));
		fill(command.input + MLX5_SHORT_COMMAND, MLX5_MAILBOX - MLX5_SHORT_COMMAND, true);
		command.input_size = draw(2) ? UINT16_MAX : draw(MLX5_MAILBOX);
		if (bf_mlx5_run_command(&command)) {
			assert_int_equal(bf_nic.object_count, objects);
			refused++;
		}
		bf_nic_step();
		assert_int_equal(bus.refusals, 0);
	}
	assert_in_range(refused, ROUNDS / 2, ROUNDS - ROUNDS / 20);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, clear)
	const struct CMUnitTest tests[] = {
		TEST(links_without_the_shim),
		TEST(mlx5_send_completes_and_interrupts),
		TEST(efa_send_completes_and_interrupts),
		TEST(bad_ring_shapes_are_refused),
		TEST(mlx5_queues_off_the_bus_fail),
		TEST(efa_queues_off_the_bus_fail),
		TEST(bad_sges_fail_before_the_bus),
		TEST(a_region_off_the_bus_fails_the_request),
		TEST(bad_counts_fail_the_request),
		TEST(a_step_ends_though_dma_keeps_posting),
		TEST(bad_packets_get_no_reply),
		TEST(bad_replies_are_dropped),
		TEST(random_rings_stay_within_their_memory),
		TEST(bad_commands_are_refused),
		TEST(random_commands_stay_within_their_memory),
	};
	static const struct nic_bus operations = { dma_read, dma_write, take_doorbell, interrupt,
						   0 };

	if (!bf_nic_memory_start()) {
		perror("reserving the device's memory");
		return 1;
	}
	bf_nic_start(&operations);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
