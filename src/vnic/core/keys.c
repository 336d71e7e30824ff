#include "src/vnic/core/keys.h"

#include "src/vnic/core/lies.h"

#include <sys/uio.h>
#include <unistd.h>

#define MAX_DEPTH 4
/* From here on a piece is taken to be part of a huge transfer, which may be sparse. */
#define BULK (32U << 10)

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

/*
 * Another program may free or protect memory that is still registered, which pinned pages would
 * survive. The kernel's copy fails where ours would crash.
 */
static bool move_guarded(void *memory, void *bytes, size_t length, enum nic_direction direction)
{
	struct iovec ours = { bytes, length }, theirs = { memory, length };
	ssize_t count = direction == NIC_TO_MEMORY
				? process_vm_writev(getpid(), &ours, 1, &theirs, 1, 0)
				: process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0);

	if (count < 0 && errno != EFAULT)
		return false;
	if (direction == NIC_FROM_MEMORY && count != (ssize_t)length)
		memset(bytes, 0, length);
	return true;
}

static void store(uint8_t *memory, const void *bytes, size_t length)
{
	uint8_t last = bf_nic_lie ? memory[length - 1] : 0;

	/* Writing zeros onto zeros would only make the kernel find pages for them. */
	if (length < BULK || !bf_nic_is_blank(bytes, length) || !bf_nic_is_blank(memory, length))
		bf_nic_dma(memory, bytes, length);
	if (bf_nic_lie)
		bf_nic_lie_about_memory(memory, length, last);
}

enum nic_fault bf_nic_key_move(const struct nic_access *access, uint32_t value, uint64_t address,
			       void *bytes, size_t length, enum nic_direction direction)
{
	struct nic_key *key = bf_nic_key_find(access->qp->object.device, value);
	enum nic_fault fault = admit(key, access, address, length);
	uint8_t *memory;

	if (fault)
		return fault;
	if (key->layout)
		return key->layout->move(key, access, address - key->start, bytes, length,
					 direction);
	if (NIC_LIES(RANGE_ONE_TOO_LONG))
		length = BF_MIN(length, key->length - (address - key->start));
	memory = (uint8_t *)(uintptr_t)(key->memory + (address - key->start));
	if (key->is_orphan && direction == NIC_FROM_MEMORY)
		memset(bytes, 0, length);
	if (!length || key->is_orphan)
		return NIC_FAULT_NONE;
	if (bf_nic.free_running && !bf_nic_lie && move_guarded(memory, bytes, length, direction))
		return NIC_FAULT_NONE;
	if (direction == NIC_TO_MEMORY)
		store(memory, bytes, length);
	else
		bf_nic_dma(bytes, memory, length);
	return NIC_FAULT_NONE;
}

void bf_nic_keys_orphan(uint64_t address, uint64_t length)
{
	uint64_t end = bf_nic_round_up(address + length, bf_nic.page_size);
	struct nic_key *key;

	NIC_EACH(key, NIC_KEY)
		if (!key->layout && key->memory < end && address < key->memory + key->length)
			key->is_orphan = true;
}
