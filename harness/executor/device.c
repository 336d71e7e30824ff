/* Opens the named devices and finds their addresses. Each error names the cause and the cure. */
#include "harness/executor/internal.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>

#include "src/vnic/control.h"

#define HOP_LIMIT 64
#define MOST_GIDS 256

static int no_such_device(const char *name, struct ibv_device **devices, struct bf_error *error)
{
	char *known;
	size_t length;
	FILE *out = bf_text_open(&known, &length);

	for (size_t i = 0; devices && devices[i] && !bf_vnic_attached(); i++)
		fprintf(out, "%s, ", ibv_get_device_name(devices[i]));
	bf_text_close(out);
	bf_fail(error, BF_EXIT_USAGE,
		"no device is named \"%s\". This host has %svirt_mlx5, virt_mlx5_roce and "
		"virt_efa; "
		"`badflow devices` describes them",
		name, known);
	free(known);
	return -1;
}

static struct ibv_context *open_context(struct link *link, struct ibv_device *device)
{
	struct mlx5dv_context_attr with_devx = { .flags = MLX5DV_CONTEXT_FLAGS_DEVX };
	struct ibv_context *context = NULL;

	if (mlx5dv_is_supported(device))
		context = mlx5dv_open_device(device, &with_devx);
	link->has_devx &= context != NULL;
	return context ? context : ibv_open_device(device);
}

/* The context's shared page comes first, since any other is taken from the programs' thread
 * domains. */
static void open_doorbell(struct link *link, struct side *side)
{
	side->uar = mlx5dv_devx_alloc_uar(side->context, MLX5DV_UAR_ALLOC_TYPE_NC);
	if (!side->uar)
		side->uar = mlx5dv_devx_alloc_uar(side->context, MLX5DV_UAR_ALLOC_TYPE_BF);
	link->has_devx = side->uar && !mlx5dv_devx_query_eqn(side->context, 0, &side->eqn);
}

static int check_port(const struct link *link, struct side *side, const char *name,
		      struct bf_error *error)
{
	if (link->port > UINT8_MAX || ibv_query_port(side->context, link->port, &side->port))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s has no port %u; `ibv_devinfo -d %s` lists its ports", name,
			       link->port, name);
	if (side->port.state != IBV_PORT_ACTIVE)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "port %u of %s is down (%s). %s",
			       link->port, name, ibv_port_state_str(side->port.state),
			       side->port.link_layer == IBV_LINK_LAYER_ETHERNET
				       ? "Check the cable, and bring its network interface up with "
					 "`ip link set`"
				       : "Check the cable, and that a subnet manager is running");
	return 0;
}

static int open_side(struct link *link, struct side *side, const char *name, struct bf_error *error)
{
	struct ibv_device **devices = ibv_get_device_list(NULL), **device = devices;
	int result = 0;

	/* The providers are loaded by now, and have allocated nothing for a context yet. */
	exec_interpose(!link->is_virtual);
	while (device && *device && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	if (!device || !*device) {
		result = no_such_device(name, devices, error);
	} else if (!(side->context = open_context(link, *device))) {
		result = bf_fail(
			error, BF_EXIT_ENVIRONMENT,
			"cannot open %s: %s. This user needs to read and write /dev/infiniband/%s; "
			"in a container, pass that node in",
			name, strerror(errno), (*device)->dev_name);
	}
	if (devices)
		ibv_free_device_list(devices);
	if (result)
		return result;
	fcntl(side->context->async_fd, F_SETFL, O_NONBLOCK);
	if (link->has_devx)
		open_doorbell(link, side);
	return check_port(link, side, name, error);
}

/* RoCE v2 over IPv4 works on most fabrics, a link-local address on few. 0 is no use at all. */
static unsigned merit(const struct ibv_gid_entry *entry)
{
	struct in6_addr address;

	memcpy(&address, &entry->gid, sizeof(address));
	if (IN6_IS_ADDR_UNSPECIFIED(&address))
		return 0;
	if (entry->gid_type == IBV_GID_TYPE_IB)
		return 1;
	return 1 + 3 * (entry->gid_type == IBV_GID_TYPE_ROCE_V2) + IN6_IS_ADDR_V4MAPPED(&address) +
	       !IN6_IS_ADDR_LINKLOCAL(&address);
}

static int by_merit(const void *one, const void *other)
{
	const struct ibv_gid_entry *a = one, *b = other;

	return merit(a) != merit(b) ? (int)merit(b) - (int)merit(a)
				    : (int)a->gid_index - (int)b->gid_index;
}

static bool choose_gid(const struct link *link, struct side *side, unsigned rank)
{
	struct ibv_gid_entry entries[MOST_GIDS];
	int wanted = link->target.gid_index;
	int end = side->port.link_layer == IBV_LINK_LAYER_ETHERNET ? side->port.gid_tbl_len : 1;
	size_t count = 0;

	for (int i = BF_MAX(wanted, 0); i < (wanted < 0 ? BF_MIN(end, MOST_GIDS) : wanted + 1); i++)
		if (!ibv_query_gid_ex(side->context, link->port, i, &entries[count], 0) &&
		    merit(&entries[count]))
			count++;
	qsort(entries, count, sizeof(*entries), by_merit);
	if (rank < count)
		side->gid = entries[rank];
	return rank < count;
}

bool exec_choose_gids(struct link *link, unsigned rank)
{
	return choose_gid(link, &link->sides[BF_SIDE_LOCAL], rank) &&
	       choose_gid(link, &link->sides[BF_SIDE_PEER], rank);
}

static int no_usable_gid(const struct bf_target *target, struct bf_error *error)
{
	if (target->gid_index >= 0)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s has no GID at index %d; leave out -x to have one picked",
			       target->device, target->gid_index);
	return bf_fail(error, BF_EXIT_ENVIRONMENT,
		       "%s has no usable GID. Give its network interface an IP address",
		       target->device);
}

int exec_open_link(struct link *link, struct bf_error *error)
{
	const struct bf_target *target = &link->target;
	struct side *sides = link->sides;

	/* libmlx5 would print every error CQE, or sleep for ever at the first. */
	setenv("MLX5_DEBUG_FILE", "/dev/null", false);
	unsetenv("MLX5_FREEZE_ON_ERROR_CQE");
	link->has_devx = true;
	if (open_side(link, &sides[BF_SIDE_LOCAL], target->device, error))
		return -1;
	if (!target->peer_device)
		sides[BF_SIDE_PEER] = sides[BF_SIDE_LOCAL];
	else if (open_side(link, &sides[BF_SIDE_PEER], target->peer_device, error))
		return -1;
	if (sides[0].context->device->transport_type == IBV_TRANSPORT_IWARP)
		return exec_iwarp_open(link, error);
	link->global_route = sides[0].port.link_layer != IBV_LINK_LAYER_INFINIBAND ||
			     (sides[0].port.flags & IBV_QPF_GRH_REQUIRED) || target->gid_index >= 0;
	return exec_choose_gids(link, link->gid_rank) ? 0 : no_usable_gid(target, error);
}

void exec_close_link(struct link *link)
{
	struct side *sides = link->sides;

	exec_iwarp_close(link);
	if (sides[BF_SIDE_PEER].context == sides[BF_SIDE_LOCAL].context)
		sides[BF_SIDE_PEER] = (struct side){ 0 };
	for (size_t i = 0; i < SIDES; i++) {
		if (sides[i].uar)
			mlx5dv_devx_free_uar(sides[i].uar);
		if (sides[i].context)
			ibv_close_device(sides[i].context);
		sides[i] = (struct side){ 0 };
	}
	link->objects = link->pinned = 0;
}

/* The only source of addresses, so traffic can go nowhere but to the named devices. */
void exec_address(const struct link *link, enum bf_side from, enum bf_side to,
		  struct ibv_ah_attr *address)
{
	*address = (struct ibv_ah_attr){
		.dlid = link->sides[to].port.lid,
		.port_num = link->port,
		.is_global = link->global_route,
	};
	if (link->global_route) {
		address->grh.dgid = link->sides[to].gid.gid;
		address->grh.sgid_index = link->sides[from].gid.gid_index;
		address->grh.hop_limit = HOP_LIMIT;
	}
}
