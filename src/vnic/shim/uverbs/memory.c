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
	return bf_shim_keep_unless(call->driver->alloc_pd(call, pd), &pd->object);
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

static int check_rights(const struct shim_driver *driver, uint32_t rights)
{
	rights &= ~IB_UVERBS_ACCESS_OPTIONAL_RANGE;
	if ((rights & ~KNOWN_RIGHTS) ||
	    ((rights & REMOTE_CHANGES) && !(rights & IBV_ACCESS_LOCAL_WRITE)))
		return EINVAL;
	return rights & ~driver->memory_rights ? EOPNOTSUPP : 0;
}

static bool offsets_agree(uint64_t address, uint64_t iova)
{
	return (address - iova) % bf_nic.page_size == 0;
}

static int pin(const struct nic_device *device, uint64_t address, uint64_t length, uint32_t rights)
{
	int error = bf_shim_pin(address, length, rights & WRITABLE);

	return !error && length > device->attributes.base.max_mr_size ? EINVAL : error;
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
	if (!pd || !offsets_agree(request.start, request.hca_va))
		return EINVAL;
	error = check_rights(call->driver, request.access_flags);
	if (!error)
		error = pin(call->device, request.start, request.length, request.access_flags);
	if (error)
		return error;
	key = bf_shim_add_handle(call->context, bf_nic_region_new(call->device), UVERBS_OBJECT_MR);
	if (!key)
		return ENOMEM;
	key->pd = bf_nic_object_hold(&key->object, pd);
	key->is_valid = true;
	key->rights = request.access_flags;
	key->start = request.hca_va;
	key->length = request.length;
	key->memory = bf_shim_bus_address(SHIM_REGISTERED, request.start);
	response =
		(struct ib_uverbs_reg_mr_resp){ bf_shim_handle(key)->id, key->value, key->value };
	SHIM_RESPOND(call, response);
	return 0;
}

/* Fills in what the request leaves as it is, and checks the whole. */
static int complete_rereg(const struct nic_key *key, struct ib_uverbs_rereg_mr *request)
{
	int error;

	if (!(request->flags & IBV_REREG_MR_CHANGE_PD))
		request->pd_handle = bf_shim_handle(key->pd)->id;
	if (!(request->flags & IBV_REREG_MR_CHANGE_ACCESS))
		request->access_flags = key->rights;
	if (!(request->flags & IBV_REREG_MR_CHANGE_TRANSLATION)) {
		request->start = bf_shim_region_start(key);
		request->length = key->length;
		request->hca_va = key->start;
	}
	if (!offsets_agree(request->start, request->hca_va))
		return EINVAL;
	error = check_rights(bf_shim_handle(key)->context->driver, request->access_flags);
	if (error)
		return error;
	return pin(key->object.device, request->start, request->length, request->access_flags);
}

int bf_shim_rereg_mr(struct shim_call *call)
{
	struct ib_uverbs_rereg_mr request;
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
	error = complete_rereg(key, &request);
	if (error)
		return error;
	pd = bf_shim_by_handle(call->context, UVERBS_OBJECT_PD, request.pd_handle);
	if (!pd)
		return EINVAL;
	bf_nic_object_drop(&key->object, key->pd);
	key->pd = bf_nic_object_hold(&key->object, pd);
	key->rights = request.access_flags;
	key->start = request.hca_va;
	key->length = request.length;
	key->memory = bf_shim_bus_address(SHIM_REGISTERED, request.start);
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
