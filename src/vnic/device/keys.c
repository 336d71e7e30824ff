#include "src/vnic/device/keys.h"

#include "src/vnic/device/lies.h"

#define MAX_DEPTH 4

#define REMOTE_RIGHTS (IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

struct nic_key *bf_nic_key_find(const struct nic_device *device, uint32_t value)
{
	struct nic_key *key = bf_nic_by_number(device, NIC_KEY, value >> 8);

	return key && key->value == value ? key : NULL;
}

/* A peer names a region by its rkey. Everybody else, and a key above it, has its lkey. */
static struct nic_key *named_key(const struct nic_access *access, uint32_t value)
{
	struct nic_key *key = bf_nic_by_number(access->qp->object.device, NIC_KEY, value >> 8);
	bool is_rkey = (access->right & REMOTE_RIGHTS) && !access->depth;

	return key && (key->value ^ (is_rkey ? key->rkey_flip : 0)) == value ? key : NULL;
}

static bool is_null(const struct nic_access *access, uint32_t value)
{
	return value && value == access->qp->object.device->null_key &&
	       !(access->right & REMOTE_RIGHTS);
}

static bool is_present(const struct nic_key *key, const struct nic_access *access, uint64_t address,
		       uint64_t length)
{
	return !key->is_on_demand || !length || access->is_bind ||
	       bf_nic.bus->page_in(key->memory, address - key->start, length,
				   access->right & ~IBV_ACCESS_REMOTE_READ);
}

static bool has_right(const struct nic_key *key, unsigned right)
{
	if (right & REMOTE_RIGHTS ? NIC_LIES(skip_remote_rights) : NIC_LIES(skip_local_rights))
		return true;
	return (key->rights & right) == right;
}

static bool admits(const struct nic_key *key, const struct nic_access *access, uint64_t address,
		   uint64_t length)
{
	uint64_t limit;

	if (!key || !key->is_valid || access->depth > MAX_DEPTH)
		return false;
	if (key->window_type && !(access->right & REMOTE_RIGHTS))
		return false;
	if (key->pd != access->pd && !NIC_LIES(skip_domain_check))
		return false;
	if (key->bound_qp && key->bound_qp != access->qp->object.number)
		return false;
	limit = key->length + NIC_LIES(range_one_too_long) - NIC_LIES(range_one_too_short);
	return has_right(key, access->right) && address >= key->start && length <= limit &&
	       address - key->start <= limit - length && is_present(key, access, address, length);
}

bool bf_nic_key_check(const struct nic_access *access, uint32_t value, uint64_t address,
		      uint64_t length)
{
	struct nic_key *key = named_key(access, value);

	bf_nic.awaits_page = false;
	if (is_null(access, value))
		return true;
	return admits(key, access, address, length) &&
	       (!key->layout || key->layout->check(key, access, address - key->start, length));
}

bool bf_nic_key_move(const struct nic_access *access, uint32_t value, uint64_t address, void *bytes,
		     size_t length, enum nic_direction direction)
{
	struct nic_key *key = named_key(access, value);

	bf_nic.awaits_page = false;
	if (is_null(access, value)) {
		if (direction == NIC_FROM_MEMORY)
			memset(bytes, 0, length);
		return true;
	}
	if (!admits(key, access, address, length))
		return false;
	if (key->layout)
		return key->layout->move(key, access, address - key->start, bytes, length,
					 direction);
	if (NIC_LIES(range_one_too_long))
		length = BF_MIN(length, key->length - (address - key->start));
	if (!length)
		return true;
	address = key->memory + (address - key->start);
	if (direction == NIC_FROM_MEMORY)
		return bf_nic.bus->read(address, bytes, length);
	return (bf_nic_lie ? bf_nic_lying_write : bf_nic.bus->write)(address, bytes, length);
}

uint64_t bf_nic_list_length(const struct nic_sge *list, uint32_t count)
{
	uint64_t length = 0;

	while (count--)
		length += list[count].length;
	return length;
}

bool bf_nic_list_check(const struct nic_access *access, const struct nic_sge *list, uint32_t count,
		       uint64_t length)
{
	for (; count && length; count--, list++) {
		uint64_t part = BF_MIN(length, list->length);

		if (part && !bf_nic_key_check(access, list->key, list->address, part))
			return false;
		length -= part;
	}
	return true;
}

bool bf_nic_list_move(const struct nic_access *access, const struct nic_sge *list, uint64_t offset,
		      void *bytes, size_t length, enum nic_direction direction)
{
	for (; length; list++) {
		size_t part;

		if (offset >= list->length) {
			offset -= list->length;
			continue;
		}
		part = BF_MIN(length, list->length - offset);
		if (!bf_nic_key_move(access, list->key, list->address + offset, bytes, part,
				     direction))
			return false;
		bytes = (uint8_t *)bytes + part;
		length -= part;
		offset = 0;
	}
	return true;
}
