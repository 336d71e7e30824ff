/* Memory regions: of pinned memory, on demand, of a dma-buf, and of the device's own memory. */
#include "src/vnic/device/keys.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/pin.h"
#include "src/vnic/shim/uverbs/commands.h"

#define FLUSH_RIGHTS (BF_BIT(8) | BF_BIT(9))
#define KNOWN_RIGHTS ((IBV_ACCESS_HUGETLB * 2 - 1) | FLUSH_RIGHTS)
#define REMOTE_CHANGES (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)
#define WRITABLE (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND | REMOTE_CHANGES)
#define PLAIN_RIGHTS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | REMOTE_CHANGES)
#define RELAXED_ORDERING IB_UVERBS_ACCESS_OPTIONAL_FIRST
#define REREG_FLAGS                                                                                \
	(IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_PD | IBV_REREG_MR_CHANGE_ACCESS)
#define PREFETCH_WITHOUT_FAULT 2

struct region {
	struct nic_pd *pd;
	uint64_t start; /* an address, or an offset in a dma-buf or in device memory */
	uint64_t length;
	uint64_t iova;
	uint32_t rights;
};

static int check_rights(const struct shim_call *call, uint32_t rights)
{
	rights &= ~IB_UVERBS_ACCESS_OPTIONAL_RANGE;
	if ((rights & ~KNOWN_RIGHTS) ||
	    ((rights & REMOTE_CHANGES) && !(rights & IBV_ACCESS_LOCAL_WRITE)))
		return EINVAL;
	return rights & ~call->context->memory_rights ? EOPNOTSUPP : 0;
}

static bool is_implicit(const struct region *region)
{
	return !region->start && region->length == UINT64_MAX;
}

/* The pages need not be there, but the addresses must be ones that a process can have. */
static int check_on_demand(const struct shim_call *call, const struct region *region)
{
	if (is_implicit(region) && (region->iova || SHIM_LACKS(call->context, IMPLICIT_ODP)))
		return EINVAL;
	if (is_implicit(region))
		return 0;
	if (region->start + region->length + bf_nic.page_size - 1 < region->start)
		return EOVERFLOW;
	if (!region->length)
		return EINVAL;
	return region->length > SHIM_ADDRESSES || region->start > SHIM_ADDRESSES - region->length
		       ? ENOMEM
		       : 0;
}

static int check_memory(const struct shim_call *call, const struct region *region)
{
	int error = check_rights(call, region->rights);

	if ((region->start - region->iova) % bf_nic.page_size)
		return EINVAL;
	if (error)
		return error;
	if (region->rights & IBV_ACCESS_ON_DEMAND)
		return check_on_demand(call, region);
	error = bf_shim_pin(region->start, region->length, region->rights & WRITABLE);
	if (!error && region->length > call->context->attributes.base.max_mr_size)
		return EINVAL;
	return error;
}

static void describe(struct nic_key *key, const struct region *region)
{
	bf_nic_object_drop(&key->object, key->pd);
	key->pd = bf_nic_object_hold(&key->object, region->pd);
	key->is_valid = true;
	key->rights = region->rights;
	key->start = region->iova;
	key->length = region->length;
}

static void place(struct nic_key *key, const struct region *region)
{
	key->is_on_demand = region->rights & IBV_ACCESS_ON_DEMAND;
	key->memory = bf_shim_bus_address(SHIM_REGISTERED, region->start);
	bf_shim_handle(key)->is_pinned = !key->is_on_demand;
}

static struct nic_key *region_new(struct shim_call *call, const struct region *region)
{
	struct nic_key *key = bf_shim_add_handle(call->context, bf_nic_region_new(call->device),
						 UVERBS_OBJECT_MR);

	if (!key)
		return NULL;
	key->rkey_flip = bf_nic.choices[BF_VNIC_DISTINCT_RKEYS] ? NIC_RKEY_FLIP : 0;
	describe(key, region);
	return key;
}

static uint32_t rkey_of(const struct nic_key *key)
{
	return key->value ^ key->rkey_flip;
}

/* In every method the rkey's attribute follows the lkey's. */
static void output_keys(struct shim_call *call, uint16_t lkey_id, const struct nic_key *key)
{
	uint32_t rkey = rkey_of(key);

	SHIM_OUTPUT(call, lkey_id, key->value);
	SHIM_OUTPUT(call, lkey_id + 1, rkey);
}

static int register_memory(struct shim_call *call, const struct region *region,
			   struct nic_key **key)
{
	int error = check_memory(call, region);

	if (error)
		return error;
	*key = region_new(call, region);
	if (!*key)
		return ENOMEM;
	place(*key, region);
	return 0;
}

static int register_dmabuf(struct shim_call *call, const struct region *region, int descriptor,
			   struct nic_key **key)
{
	int error = check_rights(call, region->rights);

	if (SHIM_LACKS(call->context, DMABUF))
		return EOPNOTSUPP;
	if ((region->start - region->iova) % bf_nic.page_size ||
	    (region->rights & ~(PLAIN_RIGHTS | RELAXED_ORDERING)))
		return EINVAL;
	if (error)
		return error;
	*key = region_new(call, region);
	if (!*key)
		return ENOMEM;
	error = bf_shim_dmabuf_attach(&bf_shim_handle(*key)->dmabuf, descriptor, region->start,
				      region->length, &(*key)->memory);
	return bf_shim_keep_unless(error, &(*key)->object);
}

int bf_shim_reg_mr(struct shim_call *call)
{
	struct ib_uverbs_reg_mr request;
	struct ib_uverbs_reg_mr_resp response;
	struct region region;
	struct nic_key *key;
	int error;

	SHIM_REQUEST(call, request);
	region = (struct region){
		bf_shim_by_handle(call->context, UVERBS_OBJECT_PD, request.pd_handle),
		request.start, request.length, request.hca_va, request.access_flags
	};
	error = region.pd ? register_memory(call, &region, &key) : EINVAL;
	if (error)
		return error;
	response =
		(struct ib_uverbs_reg_mr_resp){ bf_shim_handle(key)->id, key->value, rkey_of(key) };
	SHIM_RESPOND(call, response);
	return 0;
}

int bf_shim_reg_mr_ex(struct shim_call *call)
{
	bool is_dmabuf = bf_shim_attribute(call, SHIM_ATTR_REG_MR_FD);
	uint16_t start_id = is_dmabuf ? SHIM_ATTR_REG_MR_FD_OFFSET : SHIM_ATTR_REG_MR_ADDRESS;
	uint16_t other_id = is_dmabuf ? SHIM_ATTR_REG_MR_ADDRESS : SHIM_ATTR_REG_MR_FD_OFFSET;
	void *dmah = bf_shim_input_object(call, SHIM_ATTR_REG_MR_DMAH, SHIM_OBJECT_DMAH);
	struct region region = {
		.pd = bf_shim_input_object(call, SHIM_ATTR_REG_MR_PD, UVERBS_OBJECT_PD),
		.start = bf_shim_input_number(call, start_id, 0),
		.length = bf_shim_input_number(call, SHIM_ATTR_REG_MR_LENGTH, 0),
		.iova = bf_shim_input_number(call, SHIM_ATTR_REG_MR_IOVA, 0),
		.rights = bf_shim_input_number(call, SHIM_ATTR_REG_MR_RIGHTS, 0),
	};
	int descriptor = bf_shim_input_number(call, SHIM_ATTR_REG_MR_FD, -1);
	struct nic_key *key;
	int error;

	if (!region.pd || (!dmah && bf_shim_attribute(call, SHIM_ATTR_REG_MR_DMAH)))
		return ENOENT;
	if (!bf_shim_attribute(call, start_id) || bf_shim_attribute(call, other_id) ||
	    !bf_shim_attribute(call, SHIM_ATTR_REG_MR_IOVA))
		return EINVAL;
	error = is_dmabuf ? register_dmabuf(call, &region, descriptor, &key)
			  : register_memory(call, &region, &key);
	if (error)
		return error;
	bf_nic_object_hold(&key->object, dmah);
	output_keys(call, SHIM_ATTR_REG_MR_LKEY, key);
	bf_shim_output_handle(call, SHIM_ATTR_REG_MR_HANDLE, &key->object);
	return 0;
}

int bf_shim_reg_dmabuf_mr(struct shim_call *call)
{
	struct region region = {
		.pd = bf_shim_input_object(call, UVERBS_ATTR_REG_DMABUF_MR_PD_HANDLE,
					   UVERBS_OBJECT_PD),
		.start = bf_shim_input_number(call, UVERBS_ATTR_REG_DMABUF_MR_OFFSET, 0),
		.length = bf_shim_input_number(call, UVERBS_ATTR_REG_DMABUF_MR_LENGTH, 0),
		.iova = bf_shim_input_number(call, UVERBS_ATTR_REG_DMABUF_MR_IOVA, 0),
		.rights = bf_shim_input_number(call, UVERBS_ATTR_REG_DMABUF_MR_ACCESS_FLAGS, 0),
	};
	/* mlx5's only flag asks for a second PCI function, which this card has not. */
	uint64_t driver_flags = bf_shim_input_number(call, BF_BIT(UVERBS_ID_NS_SHIFT), 0);
	int descriptor = bf_shim_input_number(call, UVERBS_ATTR_REG_DMABUF_MR_FD, -1);
	struct nic_key *key;
	int error;

	if (!region.pd)
		return ENOENT;
	if (driver_flags)
		return driver_flags == 1 ? EOPNOTSUPP : EINVAL;
	error = register_dmabuf(call, &region, descriptor, &key);
	if (error)
		return error;
	output_keys(call, UVERBS_ATTR_REG_DMABUF_MR_RESP_LKEY, key);
	bf_shim_output_handle(call, UVERBS_ATTR_REG_DMABUF_MR_HANDLE, &key->object);
	return 0;
}

int bf_shim_reg_dm_mr(struct shim_call *call)
{
	void *dm = bf_shim_input_object(call, UVERBS_ATTR_REG_DM_MR_DM_HANDLE, UVERBS_OBJECT_DM);
	struct region region = {
		.pd = bf_shim_input_object(call, UVERBS_ATTR_REG_DM_MR_PD_HANDLE, UVERBS_OBJECT_PD),
		.start = bf_shim_input_number(call, UVERBS_ATTR_REG_DM_MR_OFFSET, 0),
		.length = bf_shim_input_number(call, UVERBS_ATTR_REG_DM_MR_LENGTH, 0),
		.rights = bf_shim_input_number(call, UVERBS_ATTR_REG_DM_MR_ACCESS_FLAGS, 0),
	};
	const struct shim_handle *memory = dm ? bf_shim_handle(dm) : NULL;
	struct nic_key *key;

	if (!region.pd || !memory)
		return ENOENT;
	if ((region.rights & ~PLAIN_RIGHTS) != IBV_ACCESS_ZERO_BASED ||
	    check_rights(call, region.rights) || region.start > memory->dm.length ||
	    region.length > memory->dm.length - region.start)
		return EINVAL;
	key = region_new(call, &region);
	if (!key)
		return ENOMEM;
	bf_nic_object_hold(&key->object, dm);
	key->memory = bf_shim_pages_address(memory->pages[0], memory->dm.offset + region.start);
	output_keys(call, UVERBS_ATTR_REG_DM_MR_RESP_LKEY, key);
	bf_shim_output_handle(call, UVERBS_ATTR_REG_DM_MR_HANDLE, &key->object);
	return 0;
}

static struct region changed_region(const struct shim_call *call, const struct nic_key *key,
				    const struct ib_uverbs_rereg_mr *request)
{
	bool moves = request->flags & IBV_REREG_MR_CHANGE_TRANSLATION;
	bool has_pd = request->flags & IBV_REREG_MR_CHANGE_PD;
	bool has_rights = request->flags & IBV_REREG_MR_CHANGE_ACCESS;

	return (struct region){
		.pd = has_pd ? bf_shim_by_handle(call->context, UVERBS_OBJECT_PD,
						 request->pd_handle)
			     : key->pd,
		.start = moves ? request->start : bf_shim_region_start(key),
		.length = moves ? request->length : key->length,
		.iova = moves ? request->hca_va : key->start,
		.rights = has_rights ? request->access_flags : key->rights,
	};
}

/* Only pinned memory can be taken over by another key, which any right but a plain one needs. */
static int check_in_place(const struct shim_call *call, const struct nic_key *key,
			  const struct region *region)
{
	int error = check_rights(call, region->rights);

	if (error)
		return error;
	if (bf_shim_handle(key)->is_pinned)
		return bf_shim_pin(region->start, region->length, region->rights & WRITABLE);
	return (key->rights ^ region->rights) & ~(PLAIN_RIGHTS | RELAXED_ORDERING) ? EOPNOTSUPP : 0;
}

static void let_go_of_memory(struct nic_key *key)
{
	bf_shim_dmabuf_detach(&bf_shim_handle(key)->dmabuf);
	for (unsigned i = key->object.held_count; i--;)
		if (bf_shim_handle(key->object.held[i])->type == UVERBS_OBJECT_DM)
			bf_nic_object_drop(&key->object, key->object.held[i]);
}

int bf_shim_rereg_mr(struct shim_call *call)
{
	struct ib_uverbs_rereg_mr request;
	struct ib_uverbs_rereg_mr_resp response;
	struct region region;
	struct nic_key *key;
	bool moves;
	int error;

	SHIM_REQUEST(call, request);
	if (!call->driver->has_rereg || (request.flags & ~REREG_FLAGS))
		return EOPNOTSUPP;
	key = bf_shim_by_handle(call->context, UVERBS_OBJECT_MR, request.mr_handle);
	if (!key || !request.flags)
		return EINVAL;
	moves = request.flags & IBV_REREG_MR_CHANGE_TRANSLATION;
	region = changed_region(call, key, &request);
	error = moves ? check_memory(call, &region) : check_in_place(call, key, &region);
	if (error || !region.pd)
		return error ?: EINVAL;
	if (moves) {
		let_go_of_memory(key);
		place(key, &region);
	}
	describe(key, &region);
	/* The old key's tag is then as wrong as any other. */
	if (bf_nic.choices[BF_VNIC_REREG_NEW_KEYS] && !key->object.users)
		key->value = key->object.number << 8 | (uint8_t)(key->value + 3);
	response = (struct ib_uverbs_rereg_mr_resp){ key->value, rkey_of(key) };
	SHIM_RESPOND(call, response);
	return 0;
}

int bf_shim_query_mr(struct shim_call *call)
{
	struct nic_key *key =
		bf_shim_input_object(call, UVERBS_ATTR_QUERY_MR_HANDLE, UVERBS_OBJECT_MR);

	if (!key)
		return ENOENT;
	output_keys(call, UVERBS_ATTR_QUERY_MR_RESP_LKEY, key);
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_MR_RESP_LENGTH, key->length);
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_MR_RESP_IOVA, key->start);
	return 0;
}

/* The kernel knows only the keys that can fault, and those above them. */
static int prefetch(const struct nic_pd *pd, const struct ib_uverbs_sge *sge, uint64_t advice,
		    bool waits)
{
	const struct nic_key *key = bf_nic_key_find(pd->object.device, sge->lkey);
	bool writes = advice == IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_WRITE;
	uint64_t offset;

	if (!key || (key->is_region && !key->is_on_demand && !bf_shim_handle(key)->dmabuf.size))
		return ENOENT;
	if (!key->is_region)
		return EINVAL;
	if (key->pd != pd || (writes && !(key->rights & WRITABLE)))
		return EPERM;
	offset = sge->addr - key->start;
	if (!waits)
		return 0;
	if (sge->addr < key->start || offset >= key->length || sge->length > key->length - offset)
		return EFAULT;
	if (advice == PREFETCH_WITHOUT_FAULT || !sge->length || !key->is_on_demand)
		return 0;
	return bf_nic.bus->page_in(key->memory, offset, sge->length, writes) ? 0 : EFAULT;
}

int bf_shim_advise_mr(struct shim_call *call)
{
	const struct ib_uverbs_attr *list = bf_shim_attribute(call, UVERBS_ATTR_ADVISE_MR_SGE_LIST);
	void *pd = bf_shim_input_object(call, UVERBS_ATTR_ADVISE_MR_PD_HANDLE, UVERBS_OBJECT_PD);
	uint64_t advice = bf_shim_input_number(call, UVERBS_ATTR_ADVISE_MR_ADVICE, 0);
	uint64_t flags = bf_shim_input_number(call, UVERBS_ATTR_ADVISE_MR_FLAGS, 0);
	const struct ib_uverbs_sge *sges = list ? (const void *)(uintptr_t)list->data : NULL;
	int error = 0;

	if (!pd)
		return ENOENT;
	if (!list || !list->len || list->len % sizeof(*sges) ||
	    (flags & ~IB_UVERBS_ADVISE_MR_FLAG_FLUSH))
		return EINVAL;
	if (!sges)
		return EFAULT;
	if (check_rights(call, IBV_ACCESS_ON_DEMAND) || advice > PREFETCH_WITHOUT_FAULT)
		return EOPNOTSUPP;
	for (size_t i = 0; !error && i < list->len / sizeof(*sges); i++)
		error = prefetch(pd, &sges[i], advice, flags);
	return error;
}
