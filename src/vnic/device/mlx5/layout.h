/* Access through an indirect key: a list or a repeat of pieces, perhaps under a signature. */
#ifndef BF_VNIC_DEVICE_MLX5_LAYOUT_H
#define BF_VNIC_DEVICE_MLX5_LAYOUT_H

#include "src/vnic/device/mlx5/mlx5.h"
#include "src/vnic/device/mlx5/signature.h"

/* A piece of an indirect key. In each round of a repeat it lies `stride` bytes further on. */
struct mlx5_piece {
	uint64_t address;
	uint32_t length;
	uint32_t stride;
	uint32_t key;
};

struct mlx5_key {
	uint32_t max_entries;
	uint32_t count;
	struct mlx5_piece *pieces;
	uint32_t rounds;
	uint64_t round_length;
	uint64_t memory_length; /* differs from the key's length if there is a signature */
	bool may_sign;
	bool signs;
	bool error_count; /* the low bit; an error is reported only if it differs from the next */
	bool expected_error_count;
	struct bf_mlx5_signature signature;
	struct bf_mlx5_arrivals *arrivals; /* from the first write through a signature on */
};

extern const struct nic_layout bf_mlx5_layout;

void bf_mlx5_free_pieces(struct mlx5_key *mkey);
void bf_mlx5_free_key(struct mlx5_key *mkey);

#endif
