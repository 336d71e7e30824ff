/* The six devices, and their addresses on the fabric. */
#include "src/vnic/core/driver.h"

#include <endian.h>

#define LINK_UP 5
#define FIRST_KEY_NUMBER 0x10 /* mlx5 gives the keys 0x100 and 0x400 meanings of their own */
#define MAX_OTHER_OBJECTS 65536

/* A locally administered EUI-64. Its last two bytes are the port's address. */
static const uint8_t guid_prefix[6] = { 0x02, 0xba, 0xdf, 0xff, 0xfe, 0x10 };

struct nic_device bf_nic_devices[NIC_DEVICE_COUNT] = {
	{ .name = "virt_mlx5", .driver = &bf_nic_mlx5 },
	{ .name = "virt_mlx5_peer", .driver = &bf_nic_mlx5 },
	{ .name = "virt_mlx5_roce", .driver = &bf_nic_mlx5, .is_roce = true },
	{ .name = "virt_mlx5_roce_peer", .driver = &bf_nic_mlx5, .is_roce = true },
	{ .name = "virt_efa", .driver = &bf_nic_efa },
	{ .name = "virt_efa_peer", .driver = &bf_nic_efa },
};

static void size_tables(struct nic_device *device)
{
	const struct ib_uverbs_query_device_resp *limits = &device->attributes.base;
	struct nic_table *tables = device->numbers;

	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		tables[kind] = (struct nic_table){ .first = 1, .limit = MAX_OTHER_OBJECTS };
	tables[NIC_PD].limit = limits->max_pd;
	tables[NIC_AH].limit = BF_MIN(limits->max_ah, MAX_OTHER_OBJECTS);
	tables[NIC_CQ].limit = limits->max_cq;
	tables[NIC_SRQ].limit = limits->max_srq;
	tables[NIC_KEY].limit = limits->max_mr;
	tables[NIC_KEY].first = FIRST_KEY_NUMBER;
	tables[NIC_QP].limit = limits->max_qp;
	tables[NIC_QP].first = device->driver->first_qp_number;
}

void bf_nic_devices_start(void)
{
	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		TAILQ_INIT(&bf_nic_live[kind]);
	for (unsigned i = 0; i < NIC_DEVICE_COUNT; i++) {
		struct nic_device *device = &bf_nic_devices[i];

		device->index = i;
		device->driver->describe(device);
		device->attributes.base.vendor_part_id = device->driver->pci_device;
		device->attributes.base.phys_port_cnt = 1;
		device->port.state = IBV_PORT_ACTIVE;
		device->port.phys_state = LINK_UP;
		size_tables(device);
	}
	bf_nic_devices_place(0);
}

static bool routes_by_lid(const struct nic_device *device)
{
	return device->port.link_layer == IBV_LINK_LAYER_INFINIBAND;
}

static void make_guid(nic_address address, void *guid)
{
	uint16_t tail = htobe16(address);

	memcpy(guid, guid_prefix, sizeof(guid_prefix));
	memcpy((uint8_t *)guid + sizeof(guid_prefix), &tail, sizeof(tail));
}

void bf_nic_devices_place(unsigned node)
{
	for (unsigned i = 0; i < NIC_DEVICE_COUNT; i++) {
		struct nic_device *device = &bf_nic_devices[i];

		device->address = node * NIC_PORTS_PER_NODE + i + 1;
		make_guid(device->address, &device->attributes.base.node_guid);
		device->attributes.base.sys_image_guid = device->attributes.base.node_guid;
		if (routes_by_lid(device))
			device->port.lid = device->address;
	}
}

void bf_nic_devices_rewind(void)
{
	for (unsigned i = 0; i < NIC_DEVICE_COUNT; i++) {
		struct nic_device *device = &bf_nic_devices[i];

		for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
			device->numbers[kind].next = 0;
		device->key_tag = 0;
		device->key_freed_last = 0;
		device->qp_freed_last = 0;
	}
}

struct nic_device *bf_nic_device_at(nic_address address)
{
	unsigned index = address - bf_nic_devices[0].address;

	return index < NIC_DEVICE_COUNT ? &bf_nic_devices[index] : NULL;
}

/* RoCE has the link-local GID under both versions of the protocol, and then an IPv4 one. */
bool bf_nic_gid(const struct nic_device *device, unsigned index, uint8_t gid[16])
{
	if (index >= (device->is_roce ? 4 : 1))
		return false;
	memset(gid, 0, 16);
	if (index < 2) {
		gid[0] = 0xfe;
		gid[1] = 0x80;
		make_guid(device->address, gid + 8);
		return true;
	}
	/* 198.18.0.0/15 is set aside for tests. */
	memcpy(gid + 10, (uint8_t[]){ 0xff, 0xff, 198, 18, device->address >> 8, device->address },
	       6);
	return true;
}

static bool gid_names_port(const struct nic_device *device, const uint8_t gid[16])
{
	uint8_t own[16];

	for (unsigned index = 0; bf_nic_gid(device, index, own); index++)
		if (!memcmp(own, gid, 14))
			return true;
	return false;
}

nic_address bf_nic_route(const struct nic_device *device, uint16_t lid, const uint8_t gid[16])
{
	nic_address address = lid;

	if (!routes_by_lid(device))
		address = gid_names_port(device, gid) ? gid[14] << 8 | gid[15] : 0;
	/* Each device is cabled to its twin, and to the same two in every other process. */
	if (!address || (address - 1U) % NIC_PORTS_PER_NODE / 2 != device->index / 2)
		return 0;
	return address;
}

void bf_nic_mac(nic_address address, uint8_t mac[6])
{
	memcpy(mac, (uint8_t[]){ 0x02, 0xba, 0xdf, 0x10, address >> 8, address }, 6);
}
