#include "src/vnic/device/mlx5/qp_context.h"

#include "src/vnic/device/mlx5/wqe.h"

#define PATH_HAS_GRH(path) (path) + 0x28, 1
#define PATH_SOURCE_BITS(path) (path) + 0x29, 7
#define PATH_LID(path) (path) + 0x30, 16
#define PATH_GID_INDEX(path) (path) + 0x48, 8
#define PATH_RATE(path) (path) + 0x54, 4
#define PATH_HOP_LIMIT(path) (path) + 0x58, 8
#define PATH_TRAFFIC_CLASS(path) (path) + 0x64, 8
#define PATH_FLOW_LABEL(path) (path) + 0x6c, 20
#define PATH_GID_BYTE(path) (((path) + 0x80) / 8)
#define PATH_SERVICE_LEVEL(path) (path) + 0x124, 4
#define LAST_RATE_CODE 15

enum {
	MAY_ATOMIC = 1,
	MAY_WRITE = 2,
	MAY_READ = 4,
};

enum {
	ARMED = 0,
	REARM = 1,
	MIGRATED = 3,
};

struct ib_uverbs_qp_dest bf_mlx5_get_path(const struct mlx5_command *command, unsigned path)
{
	struct ib_uverbs_qp_dest destination = {
		.flow_label = bf_mlx5_get(command, PATH_FLOW_LABEL(path)),
		.dlid = bf_mlx5_get(command, PATH_LID(path)),
		.sgid_index = bf_mlx5_get(command, PATH_GID_INDEX(path)),
		.hop_limit = bf_mlx5_get(command, PATH_HOP_LIMIT(path)),
		.traffic_class = bf_mlx5_get(command, PATH_TRAFFIC_CLASS(path)),
		.sl = bf_mlx5_get(command, PATH_SERVICE_LEVEL(path)),
		.src_path_bits = bf_mlx5_get(command, PATH_SOURCE_BITS(path)),
		.static_rate = bf_mlx5_rate_of(bf_mlx5_get(command, PATH_RATE(path))),
		.is_global = bf_mlx5_get(command, PATH_HAS_GRH(path)),
		.port_num = 1,
	};

	memcpy(destination.dgid, command->input + PATH_GID_BYTE(path), sizeof(destination.dgid));
	return destination;
}

static unsigned code_of_rate(enum ibv_rate rate)
{
	unsigned code = LAST_RATE_CODE;

	while (code && bf_mlx5_rate_of(code) != rate)
		code--;
	return code;
}

void bf_mlx5_set_path(struct mlx5_command *command, unsigned path,
		      const struct ib_uverbs_qp_dest *destination)
{
	bf_mlx5_set(command, PATH_FLOW_LABEL(path), destination->flow_label);
	bf_mlx5_set(command, PATH_LID(path), destination->dlid);
	bf_mlx5_set(command, PATH_GID_INDEX(path), destination->sgid_index);
	bf_mlx5_set(command, PATH_HOP_LIMIT(path), destination->hop_limit);
	bf_mlx5_set(command, PATH_TRAFFIC_CLASS(path), destination->traffic_class);
	bf_mlx5_set(command, PATH_SERVICE_LEVEL(path), destination->sl);
	bf_mlx5_set(command, PATH_SOURCE_BITS(path), destination->src_path_bits);
	bf_mlx5_set(command, PATH_RATE(path), code_of_rate(destination->static_rate));
	bf_mlx5_set(command, PATH_HAS_GRH(path), destination->is_global);
	memcpy(command->output + PATH_GID_BYTE(path), destination->dgid, sizeof(destination->dgid));
}

unsigned bf_mlx5_remote_rights(unsigned bits)
{
	return (bits & MAY_READ ? IBV_ACCESS_REMOTE_READ : 0) |
	       (bits & MAY_WRITE ? IBV_ACCESS_REMOTE_WRITE : 0) |
	       (bits & MAY_ATOMIC ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

unsigned bf_mlx5_bits_of_rights(unsigned rights)
{
	return (rights & IBV_ACCESS_REMOTE_READ ? MAY_READ : 0) |
	       (rights & IBV_ACCESS_REMOTE_WRITE ? MAY_WRITE : 0) |
	       (rights & IBV_ACCESS_REMOTE_ATOMIC ? MAY_ATOMIC : 0);
}

enum ibv_mig_state bf_mlx5_migration_state(unsigned code)
{
	if (code == ARMED)
		return IBV_MIG_ARMED;
	return code == REARM ? IBV_MIG_REARM : IBV_MIG_MIGRATED;
}

unsigned bf_mlx5_code_of_migration(enum ibv_mig_state state)
{
	if (state == IBV_MIG_ARMED)
		return ARMED;
	return state == IBV_MIG_REARM ? REARM : MIGRATED;
}
