#include "src/vnic/device/keys.h"

#include "src/vnic/device/lies.h"

#define MAX_DEPTH 4

#define REMOTE_RIGHTS (IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

struct nic_key *bf_nic_key_find(const struct nic_device *device, uint32_t value)
{
	struct nic_key *key = bf_nic_by_number(device, NIC_KEY, value >> 8);

	return key && key->value == value ? key : NULL;
}

static bool has_right(const struct nic_key *key, unsigned right)
{
	if (right & REMOTE_RIGHTS ? NIC_LIES(SKIP_REMOTE_RIGHTS) : NIC_LIES(SKIP_LOCAL_RIGHTS))
		return true;
	return (key->rights & right) == right;
}

static enum nic_fault admit(const struct nic_key *key, const struct nic_access *access,
			    uint64_t address, uint64_t length)
{
	uint64_t limit;

	if (!key || !key->is_valid || access->depth > MAX_DEPTH)
		return NIC_FAULT_KEY;
	if (key->window_type && !(access->right & REMOTE_RIGHTS))
		return NIC_FAULT_KEY;
	if (key->pd != access->pd && !NIC_LIES(SKIP_DOMAIN_CHECK))
		return NIC_FAULT_DOMAIN;
	if (key->bound_qp && key->bound_qp != access->qp->object.number)
		return NIC_FAULT_DOMAIN;
	if (!has_right(key, access->right))
		return NIC_FAULT_RIGHTS;
	limit = key->length + NIC_LIES(RANGE_ONE_TOO_LONG) - NIC_LIES(RANGE_ONE_TOO_SHORT);
	if (address < key->start || length > limit || address - key->start > limit - length)
		return NIC_FAULT_RANGE;
	return NIC_FAULT_NONE;
}

enum nic_fault bf_nic_key_check(const struct nic_access *access, uint32_t value, uint64_t address,
				uint64_t length)
{
	struct nic_key *key = bf_nic_key_find(access->qp->object.device, value);
	enum nic_fault fault = admit(key, access, address, length);

	if (fault || !key->layout)
		return fault;
	return key->layout->check(key, access, address - key->start, length);
}

enum nic_fault bf_nic_key_move(const struct nic_access *access, uint32_t value, uint64_t address,
			       void *bytes, size_t length, enum nic_direction direction)
{
	struct nic_key *key = bf_nic_key_find(access->qp->object.device, value);
	enum nic_fault fault = admit(key, access, address, length);
	bool moved;

	if (fault)
		return fault;
	if (key->layout)
		return key->layout->move(key, access, address - key->start, bytes, length,
					 direction);
	if (NIC_LIES(RANGE_ONE_TOO_LONG))
		length = BF_MIN(length, key->length - (address - key->start));
	if (!length)
		return NIC_FAULT_NONE;
	address = key->memory + (address - key->start);
	if (direction == NIC_FROM_MEMORY)
		moved = bf_nic.bus->read(address, bytes, length);
	else
		moved = (bf_nic_lie ? bf_nic_lying_write : bf_nic.bus->write)(address, bytes,
									      length);
	return moved ? NIC_FAULT_NONE : NIC_FAULT_BUS;
}

uint64_t bf_nic_list_length(const struct nic_sge *list, uint32_t count)
{
	uint64_t length = 0;

	while (count--)
		length += list[count].length;
	return length;
}

enum nic_fault bf_nic_list_check(const struct nic_access *access, const struct nic_sge *list,
				 uint32_t count, uint64_t length)
{
	for (; count && length; count--, list++) {
		uint64_t part = BF_MIN(length, list->length);
		enum nic_fault fault = NIC_FAULT_NONE;

		if (part)
			fault = bf_nic_key_check(access, list->key, list->address, part);
		if (fault)
			return fault;
		length -= part;
	}
	return NIC_FAULT_NONE;
}

enum nic_fault bf_nic_list_move(const struct nic_access *access, const struct nic_sge *list,
				uint64_t offset, void *bytes, size_t length,
				enum nic_direction direction)
{
	for (; length; list++) {
		enum nic_fault fault;
		size_t part;

		if (offset >= list->length) {
			offset -= list->length;
			continue;
		}
		part = BF_MIN(length, list->length - offset);
		fault = bf_nic_key_move(access, list->key, list->address + offset, bytes, part,
					direction);
		if (fault)
			return fault;
		bytes = (uint8_t *)bytes + part;
		length -= part;
		offset = 0;
	}
	return NIC_FAULT_NONE;
}
