/*
 * Learns which kinds of domain and memory a device has. Where no query tells, only a call that is
 * not supported at all rules one out, so that a library which breaks it is found and not skipped.
 */
#include <errno.h>
#include <unistd.h>

#include "config.h"
#include "harness/backend/dmabuf.h"
#include "src/util/arena.h"

static bool is_supported(const void *handle)
{
	return handle || !bf_means_unsupported(errno);
}

static bool registers(struct ibv_mr *mr)
{
	bool is_offered = is_supported(mr);

	if (mr)
		ibv_dereg_mr(mr);
	return is_offered;
}

static bool has_parent_domains(const struct probe *probe)
{
	struct ibv_parent_domain_init_attr attributes = { .pd = probe->pd };
	struct ibv_pd *parent = ibv_alloc_parent_domain(probe->context, &attributes);
	bool is_offered = is_supported(parent);

	if (parent)
		ibv_dealloc_pd(parent);
	return is_offered;
}

static bool imports(const struct probe *probe)
{
	struct ibv_pd *pd = ibv_import_pd(probe->context, probe->pd->handle);
	bool is_offered = is_supported(pd);

	if (pd)
		ibv_unimport_pd(pd);
	return is_offered;
}

static bool takes_dmabuf(const struct probe *probe)
{
	struct bf_arena page;
	bool is_offered;
	int fd;

	if (!bf_arena_reserve(&page, 0, getpagesize()))
		return false;
	fd = backend_make_dmabuf(probe->devices, page.base, page.size);
	is_offered = fd >= 0 && registers(ibv_reg_dmabuf_mr(probe->pd, 0, page.size, 0, fd,
							    IBV_ACCESS_LOCAL_WRITE));
	if (fd >= 0)
		close(fd);
	bf_arena_release(&page);
	return is_offered;
}

void backend_describe_memory(const struct probe *probe, const struct ibv_device_attr_ex *attributes)
{
	const struct ibv_odp_caps *paging = &attributes->odp_caps;
	struct bf_device *device = probe->device;

	backend_offer(device, FEATURE_BIT(PARENT_DOMAIN), has_parent_domains(probe));
	backend_offer(device, FEATURE_BIT(IMPORT), imports(probe));
	backend_offer(device, FEATURE_BIT(NULL_MR), registers(ibv_alloc_null_mr(probe->pd)));
	backend_offer(device, FEATURE_BIT(DMABUF), takes_dmabuf(probe));
	backend_offer(device, FEATURE_BIT(ODP), paging->general_caps & IBV_ODP_SUPPORT);
	backend_offer(device, FEATURE_BIT(IMPLICIT_ODP),
		      paging->general_caps & IBV_ODP_SUPPORT_IMPLICIT);
	backend_offer(device, FEATURE_BIT(DM), attributes->max_dm_size);
#ifdef HAVE_REG_MR_EX
	device->features |= FEATURE_BIT(REG_MR_EX);
#endif
	SET(&device->limits, ODP_RC, paging->per_transport_caps.rc_odp_caps);
	SET(&device->limits, MAX_DM, attributes->max_dm_size);
}
