/* Runs any command that reaches the card. Those that DevX has too go on to the device's firmware.
 */
#ifndef BF_VNIC_PCI_MLX5_COMMANDS_H
#define BF_VNIC_PCI_MLX5_COMMANDS_H

#include "src/vnic/device/mlx5/command.h"

/* The command has its device and its input. The status is in the output too. */
enum mlx5_status bf_mlx5_run_on_card(struct mlx5_command *command);

/* Whether `fail_command` counts it: not if the driver also sends it for itself, or to destroy. */
bool bf_mlx5_is_refusable(unsigned opcode);

#endif
