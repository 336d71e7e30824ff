/* mlx5's firmware, on bad and on random commands. */
#include "src/vnic/device/mlx5/firmware.h"
#include "src/vnic/device/mlx5/layout.h"
#include "tests/unit/vnic/random.h"

static void put(struct mlx5_command *command, unsigned offset, unsigned width, uint64_t value)
{
	struct mlx5_command field = { 0 };

	bf_mlx5_set(&field, offset, width, value);
	for (size_t i = 0; i < sizeof(command->input); i++)
		command->input[i] |= field.output[i];
}

static struct mlx5_command command_of(uint16_t opcode)
{
	struct mlx5_command command = { .device = mlx5, .input_size = MLX5_LONG_COMMAND };

	put(&command, IN_OPCODE, opcode);
	return command;
}

static uint32_t make_other(enum mlx5_role role, uint64_t address, uint64_t length)
{
	struct nic_object *object = bf_nic_object_new(mlx5, NIC_OTHER);

	*(struct mlx5_other *)object->data = (struct mlx5_other){
		.role = role, .address = address, .length = length, .is_writable = true
	};
	return object->number;
}

/* The fields are those of create_cq_in in the kernel's mlx5_ifc.h. */
static enum mlx5_status create_cq(uint32_t uar, uint32_t umem, uint64_t offset, unsigned log_size)
{
	const unsigned record_umem = 0xa0, size = 0xe3, uar_page = 0xe8, eq = 0x120;
	const unsigned ring_offset = 0x280, ring_umem = 0x2c0;
	struct mlx5_command command = command_of(MLX5_CREATE_CQ);

	put(&command, record_umem, 32, umem);
	put(&command, size, 5, log_size);
	put(&command, uar_page, 24, uar);
	put(&command, eq, 32, MLX5_FIRST_EQ);
	put(&command, ring_offset, 64, offset);
	put(&command, ring_umem, 32, umem);
	return bf_mlx5_run_command(&command);
}

static void bad_commands_are_refused(void **state BF_UNUSED)
{
	uint32_t uar = make_other(MLX5_ROLE_UAR, 0, 0),
		 umem = make_other(MLX5_ROLE_UMEM, REGION, REGION_SIZE);
	struct mlx5_command command = command_of(UINT16_MAX);

	assert_int_equal(bf_mlx5_run_command(&command), MLX5_BAD_OPERATION);
	assert_int_equal(command.output[0], MLX5_BAD_OPERATION);
	command = command_of(MLX5_2ERR_QP);
	put(&command, IN_NUMBER, MLX5_24_BITS);
	assert_int_equal(bf_mlx5_run_command(&command), MLX5_BAD_RESOURCE);
	command = command_of(MLX5_CREATE_QP);
	command.input_size--;
	assert_int_equal(bf_mlx5_run_command(&command), MLX5_BAD_INPUT_LENGTH);
	assert_int_equal(create_cq(umem, umem, 0, 6), MLX5_BAD_RESOURCE);
	assert_int_equal(create_cq(uar, uar, 0, 6), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, UINT32_MAX, 0, 6), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, umem, 0, 7), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, umem, STRIDE, 6), MLX5_BAD_PARAMETER);
	assert_int_equal(create_cq(uar, umem, -(uint64_t)STRIDE, 0), MLX5_BAD_PARAMETER);
	assert_int_equal(bf_nic.object_count, 2);
	assert_int_equal(create_cq(uar, umem, 0, 6), MLX5_OK);
	assert_int_equal(bf_nic.object_count, 3);
}

static void random_commands_stay_within_their_memory(void **state BF_UNUSED)
{
	static const uint16_t opcodes[] = {
		MLX5_QUERY_HCA_CAP, MLX5_CREATE_MKEY,
		MLX5_QUERY_MKEY,    MLX5_CREATE_CQ,
		MLX5_QUERY_CQ,	    MLX5_CREATE_QP,
		MLX5_RST2INIT_QP,   MLX5_INIT2RTR_QP,
		MLX5_RTS2RTS_QP,    MLX5_2ERR_QP,
		MLX5_2RST_QP,	    MLX5_QUERY_QP,
		MLX5_CREATE_PSV,    MLX5_QUERY_HCA_VPORT_GID,
	};
	unsigned refused = 0;

	for (unsigned round = 0; round < ROUNDS; round++) {
		struct mlx5_command command = command_of(opcodes[round % BF_COUNT(opcodes)]);
		uint64_t objects;

		seed = round;
		make_mlx5(NIC_RC);
		make_other(MLX5_ROLE_UMEM, REGION, REGION_SIZE);
		bf_nic_qp_move(loop.qp, draw(IBV_QPS_ERR));
		objects = bf_nic.object_count;
		put(&command, IN_NUMBER, draw(2) ? loop.qp->object.number : draw(20));
		fill(command.input + MLX5_SHORT_COMMAND, MLX5_MAILBOX - MLX5_SHORT_COMMAND, true);
		command.input_size = draw(2) ? UINT16_MAX : draw(MLX5_MAILBOX);
		if (bf_mlx5_run_command(&command)) {
			assert_int_equal(bf_nic.object_count, objects);
			refused++;
		}
		bf_nic_step();
		assert_int_equal(bus.refusals, 0);
	}
	assert_in_range(refused, ROUNDS / 2, ROUNDS - ROUNDS / 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUS_TEST(bad_commands_are_refused),
		BUS_TEST(random_commands_stay_within_their_memory),
	};

	return cmocka_run_group_tests(tests, start_device, NULL);
}
