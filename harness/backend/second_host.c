/* What a backend tells a second host of itself, and makes of what it is told. */
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "harness/backend/provider.h"

#define SUBNET_PREFIX_BYTES 8
#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

void bf_backend_describe_end(const struct bf_backend *b, struct bf_backend_end *end)
{
	struct utsname names = { 0 };
	FILE *out;

	*end = (struct bf_backend_end){ .info = b->devices->alone,
					.page_bits = __builtin_ctz(getpagesize()) };
	uname(&names);
	COPY_TEXT(end->kernel, names.release);
	backend_describe_port(b->devices, &end->port);
	if (b->devices->provider->describe_port)
		b->devices->provider->describe_port(b->devices, &end->port);
	out = fmemopen(end->summary, sizeof(end->summary) - 1, "w");
	if (!out)
		return;
	bf_backend_print_address(b, out);
	fclose(out);
}

static const char *link_name(unsigned link_layer)
{
	return link_layer == IBV_LINK_LAYER_ETHERNET ? "Ethernet" : "InfiniBand";
}

/* A LID of another subnet may be a stranger's on this one. */
static bool is_in_other_subnet(const struct devices *devices, const struct bf_port_address *far)
{
	struct bf_port_address own = { 0 };

	backend_describe_port(devices, &own);
	return own.link_layer == IBV_LINK_LAYER_INFINIBAND &&
	       (own.sm_lid != far->sm_lid || memcmp(own.gids, far->gids, SUBNET_PREFIX_BYTES) != 0);
}

static int check_fit(const struct devices *devices, const struct bf_backend_end *other,
		     struct bf_error *error)
{
	const struct bf_device *own = &devices->info.device, *far = &other->info.device;
	unsigned link_layer = devices->sides[BF_SIDE_LOCAL].port.link_layer;

	if ((own->features ^ far->features) & (FEATURE_BIT(IWARP) | FEATURE_BIT(EFA)))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s, driven by %s, and %s of the second host, by %s, have no "
			       "transport in common. Name another with --peer-dev",
			       own->name, own->provider, far->name, far->provider);
	if (link_layer != other->port.link_layer)
		return bf_fail(
			error, BF_EXIT_USAGE,
			"there is no path from %s, on %s, to %s of the second host, on %s. Name "
			"another with --peer-dev",
			own->name, link_name(link_layer), far->name,
			link_name(other->port.link_layer));
	if (is_in_other_subnet(devices, &other->port))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s and %s of the second host are in different subnets. Name "
			       "another with --peer-dev",
			       own->name, far->name);
	return 0;
}

int bf_backend_meet(struct bf_backend *b, const struct bf_backend_end *other,
		    struct bf_error *error)
{
	struct devices *devices = b->devices;
	struct bf_far_device *far = &devices->info.device.far;
	int pkey_index;

	if (check_fit(devices, other, error))
		return -1;
	devices->far = *other;
	b->far_port = other->port;
	devices->global_route |= other->port.needs_grh;
	COPY_TEXT(far->name, other->info.device.name);
	COPY_TEXT(far->firmware, other->info.device.firmware);
	COPY_TEXT(far->library, other->info.device.library);
	COPY_TEXT(far->kernel, other->kernel);
	far->process = other->process;
	far->page_bits = other->page_bits;
	backend_narrow_to_far_end(devices);
	pkey_index = backend_choose_pkey(devices, error);
	if (pkey_index < 0)
		return -1;
	SET(&devices->info.device.limits, PKEY_INDEX, pkey_index);
	return 0;
}
