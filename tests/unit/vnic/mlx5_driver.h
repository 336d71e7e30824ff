/*
 * The least of a driver for the mlx5 card, on RAM of its own. Offsets of fields are in bits, as in
 * the kernel's mlx5_ifc.h.
 */
#ifndef BF_TESTS_UNIT_VNIC_MLX5_DRIVER_H
#define BF_TESTS_UNIT_VNIC_MLX5_DRIVER_H

#include "src/vnic/device/mlx5/command.h"
#include "src/vnic/device/mlx5/event.h"

#define MLX5_DRIVER_PAGE 0x1000
#define MLX5_DRIVER_DEPTH 16 /* of each ring */
#define MLX5_DRIVER_MESSAGE 0x800
#define MLX5_DRIVER_VECTOR 3

/* Physical addresses, of a page each but for the last. */
enum {
	MLX5_RAM = 0x100000,
	MLX5_RAM_COMMANDS = MLX5_RAM,
	MLX5_RAM_INPUT = MLX5_RAM + 0x1000,
	MLX5_RAM_OUTPUT = MLX5_RAM + 0x2000,
	MLX5_RAM_EQ = MLX5_RAM + 0x3000,
	MLX5_RAM_CQ = MLX5_RAM + 0x4000,
	MLX5_RAM_QP = MLX5_RAM + 0x5000,
	MLX5_RAM_UMR_QP = MLX5_RAM + 0x6000,
	MLX5_RAM_CQ_RECORD = MLX5_RAM + 0x7000,
	MLX5_RAM_LIST = MLX5_RAM + 0x8000,
	MLX5_RAM_FREE = MLX5_RAM + 0x9000,
	MLX5_RAM_END = MLX5_RAM + 0x10000,
};

struct mlx5_driver_qp {
	uint32_t number;
	uint64_t page; /* has its receive ring, its send ring and its doorbell record */
	uint16_t sent;
	uint16_t received;
};

extern struct mlx5_driver {
	/* Optional: may change each command or WQE before the card gets it. */
	void (*tamper)(void *bytes, size_t size);
	uint8_t input[MLX5_DRIVER_MESSAGE];
	uint8_t output[MLX5_DRIVER_MESSAGE];
	unsigned interrupts;
	uint32_t uar, eq, pd, physical_key, cq;
	uint32_t events_taken, cqes_taken;
	struct mlx5_driver_qp qp; /* RC, and its own peer */
	struct mlx5_driver_qp umr_qp;
} mlx5_driver;

/* Gives the function its RAM and starts it, once in a process. */
bool mlx5_driver_attach(void);

/*
 * Resets the function and makes the objects above. The EQ has all events but those of commands.
 * Returns false if the card refuses anything.
 */
bool mlx5_driver_bring_up(void);

void *mlx5_driver_ram(uint64_t address);
uint32_t mlx5_driver_read(uint32_t offset);
void mlx5_driver_write(uint32_t offset, uint32_t value);

/* A command is begun, filled in, laid into the first slot, and rung. */
void mlx5_driver_begin(enum mlx5_command_opcode opcode, uint32_t object);
void mlx5_driver_put(unsigned offset, unsigned width, uint64_t value);
void mlx5_driver_lay(uint32_t input_size);
/* Returns the firmware's status; the slot's last byte times 256, if the command did not get there.
 */
unsigned mlx5_driver_ring(void);
unsigned mlx5_driver_run(uint32_t input_size);
uint32_t mlx5_driver_number(void); /* of what it has made */

/* These only fill in the command. */
void mlx5_driver_describe_eq(uint64_t page, uint64_t types);
void mlx5_driver_describe_cq(uint64_t page);

/* A free key with room for eight pages, or 0. */
uint32_t mlx5_driver_create_key(void);

/* These post a UMR. The first gives the key a range with all rights, or only new entries. */
void mlx5_driver_load_key(uint32_t key, uint64_t start, uint64_t length, const uint64_t entries[8]);
void mlx5_driver_free_key(uint32_t key);

void mlx5_driver_post_receive(struct nic_sge sge);
void mlx5_driver_post_send(struct nic_sge sge);

/* These return NULL if there is none. Taking an event arms the EQ again. */
const struct mlx5_cqe64 *mlx5_driver_poll(void);
const struct mlx5_event *mlx5_driver_take_event(void);

#endif
