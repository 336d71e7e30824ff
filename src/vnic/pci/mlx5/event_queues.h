/* The card's event queues: their commands, their doorbells, and which event goes to which. */
#ifndef BF_VNIC_PCI_MLX5_EVENT_QUEUES_H
#define BF_VNIC_PCI_MLX5_EVENT_QUEUES_H

#include "src/vnic/device/mlx5/command.h"
#include "src/vnic/device/mlx5/event.h"

#define MLX5_LOG_MAX_EQS 5
#define MLX5_LOG_MAX_EQ_SIZE 22

enum mlx5_status bf_mlx5_command_create_eq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_destroy_eq(struct mlx5_command *command);
void bf_mlx5_destroy_event_queues(void);

/* These take any number. */
bool bf_mlx5_has_event_queue(uint32_t number);
void bf_mlx5_ring_event_queue(uint32_t uar, uint32_t doorbell, bool arms);

/* An event goes to each queue that has asked for its type. */
bool bf_mlx5_is_subscribed(enum mlx5_event_type type);
void bf_mlx5_publish(struct mlx5_event event);

/* As `interrupt` of struct nic_bus. */
void bf_mlx5_report_event(struct nic_object *object, int event);

#endif
