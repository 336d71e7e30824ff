/* Each device's one port: its addresses on the fabric, and whom it reaches. */
#ifndef BF_VNIC_DEVICE_PORTS_H
#define BF_VNIC_DEVICE_PORTS_H

#include "src/vnic/device/catalogue.h"

#define NIC_PORTS_PER_NODE 16
/* Of a process on no fabric. Its LIDs, from 0xb544, need all 16 bits. */
#define NIC_LONE_NODE (0x2d50 / NIC_PORTS_PER_NODE)
#define NIC_LMC 2 /* an InfiniBand port has four LIDs */
#define NIC_PATH_BITS ((1U << NIC_LMC) - 1)

extern struct nic_device bf_nic_devices[NIC_DEVICE_COUNT];

/* Gives the devices the addresses of a node on the fabric. */
void bf_nic_set_node(unsigned node);

/* NULL unless the address is on this node. */
struct nic_device *bf_nic_device_at(nic_address address);

/* Returns false if the port's table has no GID at the index. */
bool bf_nic_gid(const struct nic_device *device, unsigned index, uint8_t gid[16]);

/* It is to every device on its kind of link, in any process. */
bool bf_nic_is_cabled_to(const struct nic_device *device, nic_address address);

/* Whom a packet from `device` reaches: by LID on InfiniBand, otherwise by GID. */
nic_address bf_nic_route(const struct nic_device *device, uint16_t lid, const uint8_t gid[16]);

uint16_t bf_nic_pkey(unsigned index);

/* In units of 100 Mb/s. */
uint64_t bf_nic_port_speed(const struct nic_device *device);

static inline uint16_t bf_nic_lid(nic_address address)
{
	return address << NIC_LMC;
}

void bf_nic_mac(nic_address address, uint8_t mac[6]);

#endif
