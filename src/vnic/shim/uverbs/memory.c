/* Protection domains, XRC domains, windows, DMA handles and exported dma-bufs. */
#include "src/vnic/shim/real.h"
#include "src/vnic/shim/uverbs/commands.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>

#define MAX_PROCESSING_HINT 3
#define PERSISTENT_MEMORY 1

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
	if (!(call->context->attributes.base.device_cap_flags & IBV_DEVICE_XRC))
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

int bf_shim_alloc_mw(struct shim_call *call)
{
	struct ib_uverbs_alloc_mw request;
	struct ib_uverbs_alloc_mw_resp response;
	struct nic_key *key;
	struct nic_pd *pd;

	SHIM_REQUEST(call, request);
	if (!call->context->attributes.base.max_mw)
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

static bool may_run_on(uint64_t processor)
{
	cpu_set_t allowed;

	return !sched_getaffinity(0, sizeof(allowed), &allowed) && CPU_ISSET(processor, &allowed);
}

/* A handle only steers writes to a cache, which nothing here can show. */
int bf_shim_alloc_dmah(struct shim_call *call)
{
	const struct ib_uverbs_attr *type = bf_shim_attribute(call, SHIM_ATTR_DMAH_MEMORY_TYPE);
	bool has_processor = bf_shim_attribute(call, SHIM_ATTR_DMAH_CPU);
	struct nic_object *dmah;
	uint8_t hint;

	if (!call->driver->has_dmah)
		return EPROTONOSUPPORT;
	if (type && type->attr_data.enum_data.elem_id > PERSISTENT_MEMORY)
		return EOPNOTSUPP;
	if (has_processor && !may_run_on(bf_shim_input_number(call, SHIM_ATTR_DMAH_CPU, 0)))
		return EPERM;
	if (bf_shim_input(call, SHIM_ATTR_DMAH_HINT, &hint, sizeof(hint)) != sizeof(hint) ||
	    hint > MAX_PROCESSING_HINT || has_processor != !!type)
		return EINVAL;
	dmah = bf_shim_object_new(call->context, NIC_OTHER, SHIM_OBJECT_DMAH);
	if (!dmah)
		return ENOMEM;
	bf_shim_output_handle(call, SHIM_ATTR_DMAH_HANDLE, dmah);
	return 0;
}

int bf_shim_export_dmabuf(struct shim_call *call)
{
	struct ib_uverbs_attr *handle = bf_shim_attribute(call, SHIM_ATTR_DMABUF_HANDLE);
	uint64_t offset = bf_shim_input_number(call, SHIM_ATTR_DMABUF_OFFSET, 0);
	struct shim_pages *pages;
	int descriptor;

	if (!call->driver->map || SHIM_LACKS(call->context, DMABUF))
		return EPROTONOSUPPORT;
	pages = bf_shim_find_pages(call->context, offset, PROT_WRITE);
	if (!handle || !pages)
		return EINVAL;
	descriptor = bf_shim_dmabuf_export(pages);
	handle->data = descriptor;
	return descriptor < 0 ? EMFILE : 0;
}
