#include "src/vnic/device/ports.h"

#include <endian.h>

#define GLOBAL_GID 5
#define SPEED_HDR 64

/* A locally administered EUI-64. Its last two bytes are the port's address. */
static const uint8_t guid_prefix[6] = { 0x02, 0xba, 0xdf, 0xff, 0xfe, 0x10 };

struct nic_device bf_nic_devices[NIC_DEVICE_COUNT];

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

void bf_nic_set_node(unsigned node)
{
	for (unsigned i = 0; i < NIC_DEVICE_COUNT; i++) {
		struct nic_device *device = &bf_nic_devices[i];

		device->address = node * NIC_PORTS_PER_NODE + i + 1;
		make_guid(device->address, &device->attributes.base.node_guid);
		device->attributes.base.sys_image_guid = device->attributes.base.node_guid;
		if (routes_by_lid(device)) {
			device->port.lid = bf_nic_lid(device->address);
			device->port.lmc = NIC_LMC;
		}
	}
}

struct nic_device *bf_nic_device_at(nic_address address)
{
	unsigned index = address - bf_nic_devices[0].address;

	return index < NIC_DEVICE_COUNT ? &bf_nic_devices[index] : NULL;
}

/* RoCE has a link-local and an IPv4 GID under both versions, and after a gap a global one. */
bool bf_nic_gid(const struct nic_device *device, unsigned index, uint8_t gid[16])
{
	if (device->is_roce ? index >= 4 && index != GLOBAL_GID : index)
		return false;
	memset(gid, 0, 16);
	if (index < 2 || index == GLOBAL_GID) {
		/* 2001:db8::/32 is set aside for examples. */
		memcpy(gid, &(uint32_t){ htobe32(index < 2 ? 0xfe800000 : 0x20010db8) }, 4);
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

	for (unsigned index = 0; index < device->port.gid_tbl_len; index++)
		if (bf_nic_gid(device, index, own) && !memcmp(own, gid, 14))
			return true;
	return false;
}

bool bf_nic_is_cabled_to(const struct nic_device *device, nic_address address)
{
	unsigned index = (address - 1U) % NIC_PORTS_PER_NODE;

	return index < NIC_DEVICE_COUNT && bf_nic_devices[index].is_roce == device->is_roce &&
	       (device->is_roce || bf_nic_devices[index].model == device->model);
}

nic_address bf_nic_route(const struct nic_device *device, uint16_t lid, const uint8_t gid[16])
{
	nic_address address = lid >> NIC_LMC;

	if (!routes_by_lid(device))
		address = gid_names_port(device, gid) ? gid[14] << 8 | gid[15] : 0;
	return bf_nic_is_cabled_to(device, address) ? address : 0;
}

/* The default partition, another, and after a gap limited membership of the first. */
uint16_t bf_nic_pkey(unsigned index)
{
	static const uint16_t keys[] = { 0xffff, 0x8a01, 0, 0x7fff };

	return index < BF_COUNT(keys) ? keys[index] : 0;
}

/* Four lanes of HDR or of EDR. */
uint64_t bf_nic_port_speed(const struct nic_device *device)
{
	return device->port.active_speed == SPEED_HDR ? 2000 : 1000;
}

void bf_nic_mac(nic_address address, uint8_t mac[6])
{
	memcpy(mac, (uint8_t[]){ 0x02, 0xba, 0xdf, 0x10, address >> 8, address }, 6);
}
