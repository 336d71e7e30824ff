#include "tests/unit/vnic/mlx5_driver.h"

#include "src/vnic/device/mlx5/qp_context.h"
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/pci/function.h"
#include "src/vnic/pci/guest_memory.h"
#include "src/vnic/pci/mlx5/card.h"
#include "tests/unit/vnic/pci_host.h"

#define LOG_DEPTH 4
#define BLOCK 0x400 /* of a chain, with 512 bytes of data and then its link */
#define TOKEN 0x5a
#define ONE_PAGE_COMMAND (MLX5_LONG_COMMAND + sizeof(uint64_t))
#define SEND_RING (MLX5_DRIVER_DEPTH * MLX5_SEGMENT)
#define RECORD 0x800
#define ALL_RIGHTS 0x7c

struct mlx5_driver mlx5_driver;

static void count_interrupt(unsigned vector, uint64_t address BF_UNUSED, uint32_t data BF_UNUSED)
{
	mlx5_driver.interrupts += vector == MLX5_DRIVER_VECTOR;
}

bool mlx5_driver_attach(void)
{
	return pci_host_add_ram(MLX5_RAM, MLX5_RAM_END - MLX5_RAM) &&
	       bf_pci_start(&bf_pci_mlx5, count_interrupt);
}

void *mlx5_driver_ram(uint64_t address)
{
	return bf_pci_ram(address, 1);
}

static void store(uint64_t address, uint32_t value)
{
	*(__be32 *)mlx5_driver_ram(address) = htobe32(value);
}

uint32_t mlx5_driver_read(uint32_t offset)
{
	return __builtin_bswap32(bf_pci_bar_read(0, offset, sizeof(uint32_t)));
}

void mlx5_driver_write(uint32_t offset, uint32_t value)
{
	bf_pci_bar_write(0, offset, sizeof(value), __builtin_bswap32(value));
	bf_pci_run();
}

void mlx5_driver_put(unsigned offset, unsigned width, uint64_t value)
{
	for (unsigned bit = offset + width; bit-- > offset; value >>= 1) {
		uint8_t *byte = &mlx5_driver.input[bit / 8], mask = 0x80 >> bit % 8;

		*byte = value & 1 ? *byte | mask : *byte & ~mask;
	}
}

void mlx5_driver_begin(enum mlx5_command_opcode opcode, uint32_t object)
{
	memset(mlx5_driver.input, 0, sizeof(mlx5_driver.input));
	mlx5_driver_put(IN_OPCODE, opcode);
	mlx5_driver_put(IN_NUMBER, object);
}

static size_t in_block(unsigned index)
{
	return BF_MIN(MLX5_DRIVER_MESSAGE - MLX5_SHORT_COMMAND - index * 512, 512);
}

static void lay_chain(uint64_t page, const uint8_t *message)
{
	for (unsigned i = 0; i < MLX5_DRIVER_PAGE / BLOCK; i++, page += BLOCK) {
		memcpy(mlx5_driver_ram(page), message + MLX5_SHORT_COMMAND + i * 512, in_block(i));
		store(page + 0x234, page + BLOCK);
		store(page + 0x238, i);
		store(page + 0x23c, TOKEN << 16);
	}
}

void mlx5_driver_lay(uint32_t input_size)
{
	const uint64_t slot = MLX5_RAM_COMMANDS;

	if (mlx5_driver.tamper)
		mlx5_driver.tamper(mlx5_driver.input, MLX5_MAILBOX);
	lay_chain(MLX5_RAM_INPUT, mlx5_driver.input);
	lay_chain(MLX5_RAM_OUTPUT, mlx5_driver.output);
	memset(mlx5_driver_ram(slot), 0, 0x40);
	store(slot, 7 << 24);
	store(slot + 0x04, input_size);
	store(slot + 0x0c, MLX5_RAM_INPUT);
	memcpy(mlx5_driver_ram(slot + 0x10), mlx5_driver.input, MLX5_SHORT_COMMAND);
	store(slot + 0x34, MLX5_RAM_OUTPUT);
	store(slot + 0x38, MLX5_DRIVER_MESSAGE);
	store(slot + 0x3c, TOKEN << 24 | 1);
}

unsigned mlx5_driver_ring(void)
{
	const uint8_t *slot = mlx5_driver_ram(MLX5_RAM_COMMANDS);

	mlx5_driver_write(0x18, 1);
	memcpy(mlx5_driver.output, slot + 0x20, MLX5_SHORT_COMMAND);
	for (unsigned i = 0; i < MLX5_DRIVER_PAGE / BLOCK; i++)
		memcpy(mlx5_driver.output + MLX5_SHORT_COMMAND + i * 512,
		       mlx5_driver_ram(MLX5_RAM_OUTPUT + i * BLOCK), in_block(i));
	return slot[0x3f] ? slot[0x3f] << 8 : mlx5_driver.output[0];
}

unsigned mlx5_driver_run(uint32_t input_size)
{
	mlx5_driver_lay(input_size);
	return mlx5_driver_ring();
}

uint32_t mlx5_driver_number(void)
{
	return mlx5_driver.output[9] << 16 | mlx5_driver.output[10] << 8 | mlx5_driver.output[11];
}

static uint32_t make(void)
{
	return mlx5_driver_run(ONE_PAGE_COMMAND) ? 0 : mlx5_driver_number();
}

static void describe_queue(enum mlx5_command_opcode opcode, uint64_t page)
{
	mlx5_driver_begin(opcode, 0);
	mlx5_driver_put(0xe3, 5, LOG_DEPTH);
	mlx5_driver_put(0xe8, 24, mlx5_driver.uar);
	mlx5_driver_put(MLX5_PAGE_LIST, 64, page);
	/* The owner bits say that the entries are not written yet. */
	memset(mlx5_driver_ram(page), 0xf1, MLX5_DRIVER_PAGE);
}

void mlx5_driver_describe_eq(uint64_t page, uint64_t types)
{
	describe_queue(MLX5_CREATE_EQ, page);
	mlx5_driver_put(0x134, 12, MLX5_DRIVER_VECTOR);
	mlx5_driver_put(0x2c0, 64, types);
}

void mlx5_driver_describe_cq(uint64_t page)
{
	describe_queue(MLX5_CREATE_CQ, page);
	mlx5_driver_put(0x120, 32, mlx5_driver.eq);
	mlx5_driver_put(0x240, 64, MLX5_RAM_CQ_RECORD);
}

static void describe_key(unsigned mode)
{
	mlx5_driver_begin(MLX5_CREATE_MKEY, 0);
	mlx5_driver_put(0x96, 2, mode);
	mlx5_driver_put(0xe8, 24, mlx5_driver.pd);
}

uint32_t mlx5_driver_create_key(void)
{
	describe_key(1);
	mlx5_driver_put(0x81, 1, true);
	mlx5_driver_put(0x220, 32, 4);
	mlx5_driver_put(0x25a, 6, 12);
	return make() << 8;
}

static bool connect_qp(uint32_t number)
{
	for (unsigned opcode = MLX5_RST2INIT_QP; opcode <= MLX5_RTR2RTS_QP; opcode++) {
		mlx5_driver_begin(opcode, number);
		mlx5_driver_put(PATH_PORT(QPC_PATH), 1);
		mlx5_driver_put(QPC_PATH + 0x30, 16, bf_nic_devices[0].port.lid);
		mlx5_driver_put(QPC_MTU, IBV_MTU_4096);
		mlx5_driver_put(QPC_LOG_MAX_MESSAGE, MLX5_LOG_MAX_MESSAGE);
		mlx5_driver_put(QPC_REMOTE_QP, number);
		if (mlx5_driver_run(MLX5_LONG_COMMAND))
			return false;
	}
	return true;
}

static bool make_qp(struct mlx5_driver_qp *qp, unsigned service, uint64_t page)
{
	mlx5_driver_begin(MLX5_CREATE_QP, 0);
	mlx5_driver_put(QPC_SERVICE, service);
	mlx5_driver_put(QPC_PD, mlx5_driver.pd);
	mlx5_driver_put(QPC_LOG_RQ_SIZE, LOG_DEPTH);
	mlx5_driver_put(QPC_LOG_SQ_SIZE, LOG_DEPTH);
	mlx5_driver_put(QPC_UAR, mlx5_driver.uar);
	mlx5_driver_put(QPC_SEND_CQ, mlx5_driver.cq);
	mlx5_driver_put(QPC_RECEIVE_CQ, mlx5_driver.cq);
	mlx5_driver_put(QPC_RECORD, page + RECORD);
	mlx5_driver_put(MLX5_PAGE_LIST, 64, page);
	*qp = (struct mlx5_driver_qp){ .number = make(), .page = page };
	return connect_qp(qp->number);
}

static void arm_eq(void)
{
	mlx5_driver_write(mlx5_driver.uar * MLX5_DRIVER_PAGE + 0x40,
			  mlx5_driver.eq << 24 | mlx5_driver.events_taken);
}

bool mlx5_driver_bring_up(void)
{
	bf_pci_reset();
	mlx5_driver = (struct mlx5_driver){ .tamper = mlx5_driver.tamper };
	memset(mlx5_driver_ram(MLX5_RAM), 0, MLX5_RAM_END - MLX5_RAM);
	pci_host_enable();
	mlx5_driver_write(0x14, MLX5_RAM_COMMANDS);
	mlx5_driver_begin(MLX5_ALLOC_UAR, 0);
	mlx5_driver.uar = make();
	mlx5_driver_describe_eq(MLX5_RAM_EQ, ~BF_BIT(MLX5_EVENT_COMMAND));
	mlx5_driver.eq = make();
	arm_eq();
	mlx5_driver_begin(MLX5_ALLOC_PD, 0);
	mlx5_driver.pd = make();
	describe_key(0);
	mlx5_driver_put(0x90, 8, ALL_RIGHTS);
	mlx5_driver_put(0xe0, 1, true);
	mlx5_driver.physical_key = make() << 8;
	mlx5_driver_describe_cq(MLX5_RAM_CQ);
	mlx5_driver.cq = make();
	return mlx5_driver.physical_key && make_qp(&mlx5_driver.qp, 0, MLX5_RAM_QP) &&
	       make_qp(&mlx5_driver.umr_qp, 0xc, MLX5_RAM_UMR_QP);
}

/* `wqe` has room for its control segment, and for whole blocks. */
static void post(struct mlx5_driver_qp *qp, uint8_t opcode, uint32_t key, void *wqe, size_t size)
{
	uint32_t buffer = mlx5_driver.uar * MLX5_DRIVER_PAGE + 0x800;
	struct mlx5_wqe_ctrl_seg *control = wqe;

	mlx5dv_set_ctrl_seg(control, qp->sent, opcode, 0, qp->number, MLX5_WQE_CTRL_CQ_UPDATE,
			    size / MLX5_SEGMENT, 0, htobe32(key));
	if (mlx5_driver.tamper)
		mlx5_driver.tamper(wqe, size);
	for (size_t done = 0; done < size; done += MLX5_SEND_WQE_BB)
		memcpy(mlx5_driver_ram(qp->page + SEND_RING +
				       qp->sent++ % MLX5_DRIVER_DEPTH * MLX5_SEND_WQE_BB),
		       (uint8_t *)wqe + done, MLX5_SEND_WQE_BB);
	store(qp->page + RECORD + MLX5_SND_DBR * sizeof(uint32_t), qp->sent);
	mlx5_driver_write(buffer, be32toh(control->opmod_idx_opcode));
	mlx5_driver_write(buffer + sizeof(uint32_t), be32toh(control->qpn_ds));
}

static void post_umr(uint32_t key, uint64_t mask, const struct mlx5_wqe_mkey_context_seg *context,
		     uint16_t segments)
{
	struct mlx5_wqe_umr_ctrl_seg control = { .klm_octowords = htobe16(segments),
						 .mkey_mask = htobe64(mask) };
	struct mlx5_wqe_data_seg wqe[12] = { 0 };

	memcpy(&wqe[1], &control, sizeof(control));
	memcpy(&wqe[4], context, sizeof(*context));
	mlx5dv_set_data_seg(&wqe[8], segments * MLX5_SEGMENT, mlx5_driver.physical_key,
			    MLX5_RAM_LIST);
	post(&mlx5_driver.umr_qp, MLX5_OPCODE_UMR, key, wqe, 9 * MLX5_SEGMENT);
}

void mlx5_driver_load_key(uint32_t key, uint64_t start, uint64_t length, const uint64_t entries[8])
{
	const uint64_t range_and_rights = 0x203e0041;
	struct mlx5_wqe_mkey_context_seg context = { .access_flags = ALL_RIGHTS,
						     .start_addr = htobe64(start),
						     .len = htobe64(length) };
	__be64 *list = mlx5_driver_ram(MLX5_RAM_LIST);

	for (unsigned i = 0; i < 8; i++)
		list[i] = htobe64(entries[i]);
	post_umr(key, length ? range_and_rights : 0, &context, 4);
}

void mlx5_driver_free_key(uint32_t key)
{
	struct mlx5_wqe_mkey_context_seg context = { .free = MLX5_WQE_MKEY_CONTEXT_FREE };

	post_umr(key, MLX5_WQE_UMR_CTRL_MKEY_MASK_FREE, &context, 0);
}

void mlx5_driver_post_receive(struct nic_sge sge)
{
	struct mlx5_driver_qp *qp = &mlx5_driver.qp;
	struct mlx5_wqe_data_seg *ring = mlx5_driver_ram(qp->page);

	mlx5dv_set_data_seg(&ring[qp->received++ % MLX5_DRIVER_DEPTH], sge.length, sge.key,
			    sge.address);
	store(qp->page + RECORD + MLX5_RCV_DBR * sizeof(uint32_t), qp->received);
}

void mlx5_driver_post_send(struct nic_sge sge)
{
	struct mlx5_wqe_data_seg wqe[4] = { 0 };

	mlx5dv_set_data_seg(&wqe[1], sge.length, sge.key, sge.address);
	post(&mlx5_driver.qp, MLX5_OPCODE_SEND, 0, wqe, 2 * MLX5_SEGMENT);
}

/* CQEs and events have one size, and their owner bit in one place. */
static const void *take_entry(uint64_t ring, uint32_t *taken)
{
	const uint8_t *entry = mlx5_driver_ram(ring + *taken % MLX5_DRIVER_DEPTH * 64);

	if ((entry[63] & 1) != (*taken / MLX5_DRIVER_DEPTH & 1))
		return NULL;
	++*taken;
	return entry;
}

const struct mlx5_cqe64 *mlx5_driver_poll(void)
{
	const struct mlx5_cqe64 *cqe = take_entry(MLX5_RAM_CQ, &mlx5_driver.cqes_taken);

	store(MLX5_RAM_CQ_RECORD, mlx5_driver.cqes_taken);
	return cqe;
}

const struct mlx5_event *mlx5_driver_take_event(void)
{
	const struct mlx5_event *event = take_entry(MLX5_RAM_EQ, &mlx5_driver.events_taken);

	arm_eq();
	return event;
}
