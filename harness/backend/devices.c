/* Opens the named devices and finds their provider. Each error names the cause and the remedy. */
#include "harness/backend/devices.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "harness/backend/provider.h"
#include "src/vnic/control.h"

static const struct provider generic = { .describe = backend_try_features };
static const struct provider *const providers[] = { &backend_mlx5, &backend_efa, &backend_hns };

static int no_such_device(const char *name, struct ibv_device **devices, struct bf_error *error)
{
	char *known;
	size_t length;
	FILE *out = bf_text_open(&known, &length);

	for (size_t i = 0; devices && devices[i] && !bf_vnic_attached(); i++)
		fprintf(out, "%s, ", ibv_get_device_name(devices[i]));
	bf_text_close(out);
	bf_fail(error, BF_EXIT_USAGE,
		"no device is named \"%s\". This host has %svirt_mlx5, virt_efa and other "
		"virtual NICs; `badflow devices` describes them",
		name, known);
	free(known);
	return -1;
}

bool backend_open_context(struct side *side, struct ibv_device *device)
{
	for (size_t i = 0; i < BF_COUNT(providers) && !side->context; i++)
		if (providers[i]->open_context)
			side->context = providers[i]->open_context(device);
	side->is_direct = side->context;
	if (!side->context)
		side->context = ibv_open_device(device);
	return side->context;
}

/* A provider's file is libNAME.so or libNAME-rdmavN.so. */
static void find_provider(struct side *side)
{
	Dl_info info;
	const char *file =
		dladdr((void *)side->context->ops.poll_cq, &info) ? basename(info.dli_fname) : "";

	file = strncmp(file, "lib", 3) == 0 ? file + 3 : "unknown";
	snprintf(side->provider_name, sizeof(side->provider_name), "%.*s", (int)strcspn(file, "-."),
		 file);
	side->provider = side->context->device->transport_type == IBV_TRANSPORT_IWARP
				 ? &backend_iwarp
				 : &generic;
	for (size_t i = 0; i < BF_COUNT(providers); i++)
		if (!strcmp(side->provider_name, providers[i]->name))
			side->provider = providers[i];
}

static int check_port(unsigned port, struct side *side, const char *name, struct bf_error *error)
{
	if (port > UINT8_MAX || ibv_query_port(side->context, port, &side->port))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s has no port %u; `ibv_devinfo -d %s` lists its ports", name, port,
			       name);
	if (side->port.state != IBV_PORT_ACTIVE)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "port %u of %s is down (%s). %s", port,
			       name, ibv_port_state_str(side->port.state),
			       side->port.link_layer == IBV_LINK_LAYER_ETHERNET
				       ? "Check the cable, and bring its network interface up with "
					 "`ip link set`"
				       : "Check the cable, and that a subnet manager is running");
	return 0;
}

static int open_side(struct devices *devices, struct side *side, const char *name,
		     struct bf_error *error)
{
	struct ibv_device **list = ibv_get_device_list(NULL), **device = list;
	int result = 0;

	/* The providers are loaded by now, and have allocated nothing for a context yet. */
	backend_interpose(!devices->is_virtual);
	while (device && *device && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	if (!device || !*device) {
		result = no_such_device(name, list, error);
	} else if (!backend_open_context(side, *device)) {
		result = bf_fail(
			error, BF_EXIT_ENVIRONMENT,
			"cannot open %s: %s. This user needs to read and write /dev/infiniband/%s; "
			"in a container, pass that node in",
			name, strerror(errno), (*device)->dev_name);
	}
	if (list)
		ibv_free_device_list(list);
	if (result)
		return result;
	fcntl(side->context->async_fd, F_SETFL, O_NONBLOCK);
	find_provider(side);
	return check_port(devices->target.port, side, name, error);
}

static int no_usable_gid(const struct bf_backend_target *target, struct bf_error *error)
{
	if (target->gid_index >= 0)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s has no GID at index %d; leave out -x to have one picked",
			       target->device, target->gid_index);
	return bf_fail(error, BF_EXIT_ENVIRONMENT,
		       "%s has no usable GID. Give its network interface an IP address",
		       target->device);
}

static int open_sides(struct devices *devices, struct bf_error *error)
{
	const char *name = devices->target.device, *peer_name = devices->target.peer_device;
	struct side *local = &devices->sides[BF_SIDE_LOCAL], *peer = &devices->sides[BF_SIDE_PEER];
	unsigned seed = devices->target.like_hardware;
	bool is_ours = bf_vnic_is_device(name);

	if (seed && !is_ours)
		return bf_fail(error, BF_EXIT_USAGE,
			       "--like-hardware is for the virtual NICs, such as virt_mlx5, not %s",
			       name);
	if (!seed && is_ours && devices->target.has_second_host)
		return bf_fail(error, BF_EXIT_USAGE,
			       "a virtual NIC reaches a second host only with --like-hardware");
	if (peer_name && bf_vnic_is_device(peer_name) != is_ours)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s cannot reach %s: only one of them is virtual", name, peer_name);
	if (is_ours && (bf_vnic_attach_like_hardware(seed, error) ||
			(devices->target.has_second_host && bf_vnic_join_fabric(error))))
		return -1;
	if (is_ours)
		bf_vnic_list_with(name, peer_name);
	/* If it fails, the program that asked for it finds out. */
	if (devices->target.inits_fork)
		ibv_fork_init();
	if (open_side(devices, local, name, error))
		return -1;
	if (!peer_name)
		*peer = *local;
	else if (open_side(devices, peer, peer_name, error))
		return -1;
	if (strcmp(local->provider_name, peer->provider_name) != 0)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s is driven by %s and %s by %s; a run judges one provider", name,
			       local->provider_name, peer_name, peer->provider_name);
	return 0;
}

int backend_open_devices(struct devices *devices, struct bf_error *error)
{
	const struct bf_backend_target *target = &devices->target;
	struct side *sides = devices->sides;

	/* libmlx5 would print every error CQE, or sleep for ever at the first. */
	setenv("MLX5_DEBUG_FILE", "/dev/null", false);
	unsetenv("MLX5_FREEZE_ON_ERROR_CQE");
	if (open_sides(devices, error))
		return -1;
	devices->provider = sides[BF_SIDE_LOCAL].provider;
	if (devices->provider->open && devices->provider->open(devices, error))
		return -1;
	if (devices->provider == &backend_iwarp)
		return 0;
	devices->global_route = sides[0].port.link_layer != IBV_LINK_LAYER_INFINIBAND ||
				(sides[0].port.flags & IBV_QPF_GRH_REQUIRED) ||
				target->gid_index >= 0 || devices->far.port.needs_grh;
	return backend_choose_gids(devices) ? 0 : no_usable_gid(target, error);
}

void backend_close_devices(struct devices *devices)
{
	struct side *sides = devices->sides;

	if (devices->own)
		devices->provider->close(devices);
	free(devices->own);
	devices->own = NULL;
	if (sides[BF_SIDE_PEER].context == sides[BF_SIDE_LOCAL].context)
		sides[BF_SIDE_PEER] = (struct side){ 0 };
	for (size_t i = 0; i < BF_SIDES; i++) {
		if (sides[i].context)
			ibv_close_device(sides[i].context);
		sides[i] = (struct side){ 0 };
	}
}
