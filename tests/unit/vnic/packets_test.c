/* What the device does with bad packets and replies. */
#include "src/vnic/device/devices.h"
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/device/responder.h"
#include "tests/unit/vnic/bus.h"

static struct nic_packet good_packet(enum nic_opcode opcode, uint32_t length)
{
	return (struct nic_packet){
		.destination = { .address = mlx5->address, .qp_num = loop.qp->object.number },
		.source = mlx5->address,
		.source_qp = loop.qp->object.number,
		.opcode = opcode,
		.remote_key = loop.key->value,
		.mtu = bf_nic_qp_mtu(loop.qp),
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUS_TEST(bad_packets_get_no_reply),
		BUS_TEST(bad_replies_are_dropped),
	};

	return cmocka_run_group_tests(tests, start_device, NULL);
}
