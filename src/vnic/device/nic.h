/*
 * What every part of the device shares: its bus, clock, choices and complaints.
 *
 * There is one set of devices in a process. It has no lock, so its user makes one call at a time.
 */
#ifndef BF_VNIC_DEVICE_NIC_H
#define BF_VNIC_DEVICE_NIC_H

#include "src/vnic/device/bus.h"
#include "src/vnic/device/inspect.h"

#include <string.h>
#include <sys/queue.h>

struct nic_packet;

struct nic {
	const struct nic_bus *bus;
	/* Optional: sends a packet to another node. Returns false if nobody is there. */
	bool (*send_remote)(const struct nic_packet *packet, const void *payload);
	unsigned node; /* if not 0, the one as which the devices start */
	uint64_t choices[BF_VNIC_CHOICE_COUNT];
	uint32_t seed;	/* if not 0, the devices are like hardware. Set it before they start */
	uint64_t clock; /* nanoseconds; the user moves it */
	uint64_t ticks; /* added to timestamps, so that no two are equal */
	uint64_t random;
	uint64_t object_count;
	size_t page_size;
	bool needs_another_pass; /* a QP that this step has passed may have work again */
	bool awaits_page; /* the key that refused last only lacks a page, which is on its way */
	void (*watch)(const struct bf_vnic_wqe *wqe, void *context);
	void *watch_context;
};

extern struct nic bf_nic;

/* Reports something that no correct library would give the device. `check` is a literal. */
void bf_nic_complain(const char *check, uint32_t qp_num, const char *format, ...) BF_PRINTF(3, 4);
bool bf_nic_take_complaint(struct bf_vnic_complaint *complaint);

static inline uint64_t bf_nic_round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

/* The exponent of the smallest power of two that is at least `value`. */
static inline unsigned bf_nic_order(uint64_t value)
{
	return value < 2 ? 0 : 64 - __builtin_clzll(value - 1);
}

/* Whether a ring has a power of two of entries, or none, and ends within the bus's addresses. */
static inline bool bf_nic_ring_is_legal(uint64_t address, uint32_t entries, uint32_t stride)
{
	return !(entries & (entries - 1)) && address + (uint64_t)entries * stride >= address;
}

static inline uint16_t bf_nic_ip_checksum(uint32_t sum, const uint8_t *data, size_t length)
{
	for (size_t i = 0; i < length; i++)
		sum += i % 2 ? data[i] : data[i] << 8;
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

static inline bool bf_nic_is_blank(const void *bytes, size_t length)
{
	const uint8_t *first = bytes;

	return !length || (!*first && !memcmp(first, first + 1, length - 1));
}

#endif
