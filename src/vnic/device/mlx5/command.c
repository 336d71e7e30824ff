#include "src/vnic/device/mlx5/command.h"

uint64_t bf_mlx5_get(const struct mlx5_command *command, unsigned offset, unsigned width)
{
	uint32_t word;

	if (width == 64)
		return bf_mlx5_get(command, offset, 32) << 32 |
		       bf_mlx5_get(command, offset + 32, 32);
	if ((offset / 32 + 1) * sizeof(word) > BF_MIN(command->input_size, sizeof(command->input)))
		return 0;
	memcpy(&word, command->input + offset / 32 * sizeof(word), sizeof(word));
	return be32toh(word) >> (32 - offset % 32 - width) & (BF_BIT(width) - 1);
}

void bf_mlx5_set(struct mlx5_command *command, unsigned offset, unsigned width, uint64_t value)
{
	uint32_t word;

	if (width == 64) {
		bf_mlx5_set(command, offset, 32, value >> 32);
		bf_mlx5_set(command, offset + 32, 32, value);
	} else if ((offset / 32 + 1) * sizeof(word) <= sizeof(command->output)) {
		uint8_t *place = command->output + offset / 32 * sizeof(word);
		unsigned shift = 32 - offset % 32 - width;
		uint32_t mask = (BF_BIT(width) - 1) << shift;

		memcpy(&word, place, sizeof(word));
		word = htobe32((be32toh(word) & ~mask) | (value << shift & mask));
		memcpy(place, &word, sizeof(word));
	}
}
