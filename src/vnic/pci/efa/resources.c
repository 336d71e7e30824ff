#include "src/vnic/pci/efa/resources.h"

#include "src/vnic/device/keys.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/efa/page_lists.h"

#define RIGHTS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)

enum efa_result bf_efa_destroy(void *object)
{
	if (!object)
		return EFA_BAD_PARAMETER;
	if (((struct nic_object *)object)->users)
		return EFA_BUSY;
	bf_nic_object_release(object);
	return EFA_DONE;
}

static enum efa_result allocate(struct nic_device *device, enum nic_kind kind,
				struct efa_answer *answer)
{
	const struct nic_object *object = bf_nic_object_new(device, kind);

	if (!object)
		return EFA_NO_RESOURCES;
	answer->number = object->number;
	return EFA_DONE;
}

enum efa_result bf_efa_admin_alloc_pd(struct nic_device *device,
				      const struct efa_command *command BF_UNUSED,
				      struct efa_answer *answer)
{
	return allocate(device, NIC_PD, answer);
}

enum efa_result bf_efa_admin_free_pd(struct nic_device *device, const struct efa_command *command,
				     struct efa_answer *answer BF_UNUSED)
{
	return bf_efa_destroy(bf_nic_by_number(device, NIC_PD, command->number));
}

enum efa_result bf_efa_admin_alloc_uar(struct nic_device *device,
				       const struct efa_command *command BF_UNUSED,
				       struct efa_answer *answer)
{
	return allocate(device, EFA_UAR, answer);
}

enum efa_result bf_efa_admin_free_uar(struct nic_device *device, const struct efa_command *command,
				      struct efa_answer *answer BF_UNUSED)
{
	return bf_efa_destroy(bf_nic_by_number(device, EFA_UAR, command->number));
}

enum efa_result bf_efa_admin_create_ah(struct nic_device *device, const struct efa_command *command,
				       struct efa_answer *answer)
{
	struct nic_pd *pd = bf_nic_by_number(device, NIC_PD, command->ah.pd);
	struct nic_ah *ah = pd ? bf_nic_object_new(device, NIC_AH) : NULL;

	if (!ah)
		return pd ? EFA_NO_RESOURCES : EFA_BAD_PARAMETER;
	ah->pd = bf_nic_object_hold(&ah->object, pd);
	ah->address = bf_nic_route(device, 0, command->ah.gid);
	memcpy(ah->gid, command->ah.gid, sizeof(ah->gid));
	answer->number = ah->object.number;
	return EFA_DONE;
}

enum efa_result bf_efa_admin_destroy_ah(struct nic_device *device,
					const struct efa_command *command,
					struct efa_answer *answer BF_UNUSED)
{
	struct nic_ah *ah = bf_nic_by_number(device, NIC_AH, command->old_ah.number);

	if (ah && ah->pd->object.number != command->old_ah.pd)
		return EFA_BAD_PARAMETER;
	return bf_efa_destroy(ah);
}

static bool mr_is_legal(const struct nic_device *device, const struct efa_mr_request *request)
{
	const struct ib_uverbs_query_device_resp *limits = &device->attributes.base;

	return request->page_shift < 32 && (limits->page_size_cap & BF_BIT(request->page_shift)) &&
	       !(request->rights & ~RIGHTS) && request->length <= limits->max_mr_size;
}

/* An MR has the id of an interconnect for receives, reads and writes, if it takes them. */
static void describe_mr(const struct nic_key *key, struct efa_answer *answer)
{
	static const unsigned rights[] = { IBV_ACCESS_LOCAL_WRITE, IBV_ACCESS_REMOTE_READ,
					   IBV_ACCESS_REMOTE_WRITE };

	answer->mr.lkey = key->value;
	answer->mr.rkey = key->value ^ key->rkey_flip;
	for (unsigned i = 0; i < BF_COUNT(rights); i++) {
		if (key->rights & rights[i]) {
			answer->mr.known_interconnects |= BF_BIT(i);
			answer->mr.interconnects[i] = i + 1;
		}
	}
}

/* The driver leaves the count of pages out. */
static enum efa_result map_mr(struct nic_key *key, const struct efa_command *command)
{
	const struct efa_mr_request *request = &command->mr;
	uint64_t page = BF_BIT(request->page_shift), offset = request->start % page;
	struct pci_range *range = bf_pci_list_new(
		bf_nic_round_up(offset + request->length, page) / page, request->page_shift);

	if (!range)
		return EFA_NO_RESOURCES;
	bf_pci_object(key)->ranges[0] = range;
	key->memory = range->address + offset;
	return bf_efa_read_pages(command, range) ? EFA_DONE : EFA_BAD_PARAMETER;
}

enum efa_result bf_efa_admin_register_mr(struct nic_device *device,
					 const struct efa_command *command,
					 struct efa_answer *answer)
{
	const struct efa_mr_request *request = &command->mr;
	struct nic_pd *pd = bf_nic_by_number(device, NIC_PD, request->pd);
	enum efa_result result;
	struct nic_key *key;

	if (!pd || !mr_is_legal(device, request))
		return EFA_BAD_PARAMETER;
	key = bf_nic_region_new(device);
	if (!key)
		return EFA_NO_RESOURCES;
	result = map_mr(key, command);
	if (result) {
		bf_nic_object_release(&key->object);
		return result;
	}
	key->pd = bf_nic_object_hold(&key->object, pd);
	key->rights = request->rights;
	key->rkey_flip = bf_nic.choices[BF_VNIC_DISTINCT_RKEYS] ? NIC_RKEY_FLIP : 0;
	key->start = request->start;
	key->length = request->length;
	key->is_valid = true;
	describe_mr(key, answer);
	return EFA_DONE;
}

enum efa_result bf_efa_admin_deregister_mr(struct nic_device *device,
					   const struct efa_command *command,
					   struct efa_answer *answer BF_UNUSED)
{
	return bf_efa_destroy(bf_nic_key_find(device, command->handle));
}
