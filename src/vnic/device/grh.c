#include "src/vnic/device/grh.h"

#include <endian.h>
#include <netinet/ip.h>

#define NEXT_HEADER_IBA 0x1b
#define DATAGRAM_HEADERS 24 /* BTH, DETH and ICRC, which a GRH counts as payload */
#define UDP_HEADER 8

static uint16_t payload_length(const struct nic_packet *packet)
{
	return bf_nic_round_up(packet->length, 4) + DATAGRAM_HEADERS;
}

/* Over IPv4, RoCE puts the IP header into the second half of the GRH's place. */
static void make_ipv4_header(const struct nic_packet *packet, uint8_t grh[NIC_GRH_SIZE])
{
	struct iphdr header = {
		.version = IPVERSION,
		.ihl = sizeof(header) / 4,
		.tos = packet->destination.traffic_class,
		.tot_len = htobe16(sizeof(header) + UDP_HEADER + payload_length(packet)),
		.frag_off = htobe16(IP_DF),
		.ttl = packet->destination.hop_limit,
		.protocol = IPPROTO_UDP,
	};
	uint8_t bytes[sizeof(header)];

	memcpy(&header.saddr, packet->source_gid + 12, sizeof(header.saddr));
	memcpy(&header.daddr, packet->destination.gid + 12, sizeof(header.daddr));
	memcpy(bytes, &header, sizeof(header));
	header.check = htobe16(bf_nic_ip_checksum(0, bytes, sizeof(bytes)));
	memset(grh, 0, NIC_GRH_SIZE);
	/* The first half is undefined, so it may look like the start of an IPv6 header. */
	if (bf_nic.choices[BF_VNIC_JUNK])
		grh[0] = 6 << 4;
	memcpy(grh + NIC_GRH_SIZE - sizeof(header), &header, sizeof(header));
}

struct ibv_grh bf_nic_make_grh(const struct nic_device *device, const struct nic_packet *packet)
{
	const struct nic_destination *destination = &packet->destination;
	bool is_over_udp = device->is_roce && destination->gid_index % 2;
	struct ibv_grh grh = {
		.version_tclass_flow = htobe32(6U << 28 | destination->traffic_class << 20 |
					       destination->flow_label),
		.paylen = htobe16(payload_length(packet) + (is_over_udp ? UDP_HEADER : 0)),
		.next_hdr = is_over_udp ? IPPROTO_UDP : NEXT_HEADER_IBA,
		.hop_limit = destination->hop_limit,
	};

	memcpy(&grh.sgid, packet->source_gid, sizeof(grh.sgid));
	memcpy(&grh.dgid, destination->gid, sizeof(grh.dgid));
	if (is_over_udp && !packet->source_gid[0])
		make_ipv4_header(packet, (uint8_t *)&grh);
	return grh;
}
