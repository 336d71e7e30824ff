/* hns's direct verbs. They are looked up and restated, since releases before 51 have none. */
#include <dlfcn.h>

#include "harness/backend/attributes.h"
#include "harness/backend/devices.h"
#include "harness/backend/provider.h"

#define HAS_CONGESTION_TYPES 1
#define NAMES_CONGESTION 2

struct direct_device {
	uint64_t comp_mask, flags;
	uint8_t congestion, reserved[7];
};

struct direct_qp {
	uint64_t comp_mask;
	uint32_t create_flags;
	uint8_t congestion, reserved[3];
};

static int (*query_direct)(struct ibv_context *context, struct direct_device *answer);
static struct ibv_qp *(*create_direct)(struct ibv_context *context,
				       struct ibv_qp_init_attr_ex *attributes,
				       struct direct_qp *direct);

static void describe(const struct probe *probe)
{
	void *library = dlopen("libhns.so.1", RTLD_LAZY | RTLD_NOLOAD);
	struct direct_device direct;

	backend_try_features(probe);
	probe->device->features |= FEATURE_BIT(INLINE_RECEIVE);
	if (!library)
		return;
	query_direct = dlsym(library, "hnsdv_query_device");
	create_direct = dlsym(library, "hnsdv_create_qp");
	dlclose(library);
	if (!query_direct || !create_direct || query_direct(probe->context, &direct))
		return;
	backend_offer(probe->device, FEATURE_BIT(CONGESTION),
		      direct.comp_mask & HAS_CONGESTION_TYPES);
	SET(&probe->device->limits, CONGESTION, direct.congestion);
}

static struct ibv_qp *create_qp(struct ibv_context *context, const struct bf_record *call,
				struct ibv_qp_init_attr_ex *attributes)
{
	struct direct_qp direct = {
		.comp_mask =
			(HAS(call, CONGESTION) ? NAMES_CONGESTION : 0) | UNKNOWN_BIT(call, DV_MASK),
		.congestion = GET(call, CONGESTION),
	};

	return create_direct(context, attributes, &direct);
}

const struct provider backend_hns = { .name = "hns", .describe = describe, .create_qp = create_qp };
