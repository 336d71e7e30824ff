/* Protection domains, XRC domains, memory regions and windows. */
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/pin.h"
#include "src/vnic/shim/real.h"
#include "src/vnic/shim/uverbs/commands.h"

#include <fcntl.h>

#define FLUSH_RIGHTS (BF_BIT(8) | BF_BIT(9))
#define KNOWN_RIGHTS ((IBV_ACCESS_HUGETLB * 2 - 1) | FLUSH_RIGHTS)
#define REMOTE_CHANGES (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)
#define WRITABLE (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND | REMOTE_CHANGES)
#define REREG_FLAGS                                                                                \
	(IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_PD | IBV_REREG_MR_CHANGE_ACCESS)

int bf_shim_alloc_pd(struct shim_call *call)
{
	struct nic_pd *pd = bf_shim_object_new(call->context, NIC_PD, UVERBS_OBJECT_PD);

	if (!pd)
		return ENOMEM;
	SHIM_RESPOND(call, bf_shim_handle(pd)->id);
	call->driver->alloc_pd(call, pd);
	return 0;
}

static struct nic_xrcd *xrcd_of_file(const struct nic_device *device, const struct stat *file)
{
	struct nic_xrcd *xrcd;

	NIC_EACH(xrcd, NIC_XRCD)
		if (xrcd->object.device == device &&
		    bf_shim_handle(xrcd)->file[0] == file->st_dev &&
		    bf_shim_handle(xrcd)->file[1] == file->st_ino)
			break;
	return xrcd;
}

int bf_shim_open_xrcd(struct shim_call *call)
{
	static uint32_t last_domain;
	struct ib_uverbs_open_xrcd request;
	struct nic_xrcd *xrcd, *shared = NULL;
	struct stat file = { 0 };

	SHIM_REQUEST(call, request);
	if (!(call->device->attributes.base.device_cap_flags & IBV_DEVICE_XRC))
		return EOPNOTSUPP;
	if ((int)request.fd != -1) {
		if (bf_real()->fstat(request.fd, &file))
			return EBADF;
		shared = xrcd_of_file(call->device, &file);
		if (!shared && !(request.oflags & O_CREAT))
			return EAGAIN;
		if (shared && (request.oflags & O_EXCL))
			return EINVAL;
	}
	xrcd = bf_shim_object_new(call->context, NIC_XRCD, UVERBS_OBJECT_XRCD);
	if (!xrcd)
		return ENOMEM;
	xrcd->domain = shared ? shared->domain : ++last_domain;
	bf_shim_handle(xrcd)->file[0] = file.st_dev;
	bf_shim_handle(xrcd)->file[1] = file.st_ino;
	SHIM_RESPOND(call, bf_shim_handle(xrcd)->id);
	return 0;
}

static int pin(const struct shim_call *call, const struct ib_uverbs_reg_mr *region)
{
	uint32_t rights = region->access_flags & ~IB_UVERBS_ACCESS_OPTIONAL_RANGE;
	int error;

	if ((region->start - region->hca_va) % bf_nic.page_size || (rights & ~KNOWN_RIGHTS) ||
	    ((rights & REMOTE_CHANGES) && !(rights & IBV_ACCESS_LOCAL_WRITE)))
		return EINVAL;
	if (rights & ~call->driver->memory_rights)
		return EOPNOTSUPP;
	error = bf_shim_pin(region->start, region->length, rights & WRITABLE);
	if (!error && region->length > call->device->attributes.base.max_mr_size)
		return EINVAL;
	return error;
}

static void place(struct nic_key *key, struct nic_pd *pd, const struct ib_uverbs_reg_mr *region)
{
	bf_nic_object_drop(&key->object, key->pd);
	key->pd = bf_nic_object_hold(&key->object, pd);
	key->is_valid = true;
	key->rights = region->access_flags;
	key->start = region->hca_va;
	key->length = region->length;
	key->memory = bf_shim_bus_address(SHIM_REGISTERED, region->start);
}

int bf_shim_reg_mr(struct shim_call *call)
{
	struct ib_uverbs_reg_mr request;
	struct ib_uverbs_reg_mr_resp response;
	struct nic_key *key;
	struct nic_pd *pd;
	int error;

	SHIM_REQUEST(call, request);
	pd = bf_shim_by_handle(call->context, UVERBS_OBJECT_PD, request.pd_handle);
	error = pd ? pin(call, &request) : EINVAL;
	if (error)
		return error;
	key = bf_shim_add_handle(call->context, bf_nic_region_new(call->device), UVERBS_OBJECT_MR);
	if (!key)
		return ENOMEM;
	place(key, pd, &request);
	response =
		(struct ib_uverbs_reg_mr_resp){ bf_shim_handle(key)->id, key->value, key->value };
	SHIM_RESPOND(call, response);
	return 0;
}

static void apply_rereg(const struct nic_key *key, const struct ib_uverbs_rereg_mr *request,
			struct ib_uverbs_reg_mr *region)
{
	bool moves = request->flags & IBV_REREG_MR_CHANGE_TRANSLATION;
	bool has_pd = request->flags & IBV_REREG_MR_CHANGE_PD;
	bool has_rights = request->flags & IBV_REREG_MR_CHANGE_ACCESS;

	*region = (struct ib_uverbs_reg_mr){
		.start = moves ? request->start : bf_shim_region_start(key),
		.length = moves ? request->length : key->length,
		.hca_va = moves ? request->hca_va : key->start,
		.pd_handle = has_pd ? request->pd_handle : bf_shim_handle(key->pd)->id,
		.access_flags = has_rights ? request->access_flags : key->rights,
	};
}

int bf_shim_rereg_mr(struct shim_call *call)
{
	struct ib_uverbs_rereg_mr request;
	struct ib_uverbs_reg_mr region;
	struct ib_uverbs_rereg_mr_resp response;
	struct nic_key *key;
	struct nic_pd *pd;
	int error;

	SHIM_REQUEST(call, request);
	if (!call->driver->has_rereg || (request.flags & ~REREG_FLAGS))
		return EOPNOTSUPP;
	key = bf_shim_by_handle(call->context, UVERBS_OBJECT_MR, request.mr_handle);
	if (!key || !request.flags)
		return EINVAL;
	apply_rereg(key, &request, &region);
	error = pin(call, &region);
	if (error)
		return error;
	pd = bf_shim_by_handle(call->context, UVERBS_OBJECT_PD, region.pd_handle);
	if (!pd)
		return EINVAL;
	place(key, pd, &region);
	response = (struct ib_uverbs_rereg_mr_resp){ key->value, key->value };
	SHIM_RESPOND(call, response);
	return 0;
}

int bf_shim_query_mr(struct shim_call *call)
{
	struct nic_key *key =
		bf_shim_input_object(call, UVERBS_ATTR_QUERY_MR_HANDLE, UVERBS_OBJECT_MR);

	if (!key)
		return ENOENT;
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_MR_RESP_LKEY, key->value);
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_MR_RESP_RKEY, key->value);
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_MR_RESP_LENGTH, key->length);
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_MR_RESP_IOVA, key->start);
	return 0;
}

int bf_shim_alloc_mw(struct shim_call *call)
{
	struct ib_uverbs_alloc_mw request;
	struct ib_uverbs_alloc_mw_resp response;
	struct nic_key *key;
	struct nic_pd *pd;

	SHIM_REQUEST(call, request);
	if (!call->device->attributes.base.max_mw)
		return EOPNOTSUPP;
	pd = bf_shim_by_handle(call->context, UVERBS_OBJECT_PD, request.pd_handle);
	if (!pd || (request.mw_type != IBV_MW_TYPE_1 && request.mw_type != IBV_MW_TYPE_2))
		return EINVAL;
	key = bf_shim_object_new(call->context, NIC_KEY, UVERBS_OBJECT_MW);
	if (!key)
		return ENOMEM;
	key->pd = bf_nic_object_hold(&key->object, pd);
	key->window_type = request.mw_type;
	key->remote_invalidate = request.mw_type == IBV_MW_TYPE_2;
	response = (struct ib_uverbs_alloc_mw_resp){ bf_shim_handle(key)->id, key->value };
	SHIM_RESPOND(call, response);
	return 0;
}
