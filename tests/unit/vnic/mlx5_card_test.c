/* The mlx5 card, as a driver meets it through its registers and its queues. */
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/pci/config.h"
#include "src/vnic/pci/function.h"
#include "src/vnic/pci/mlx5/bar.h"
#include "tests/unit/vnic/mlx5_driver.h"
#include "tests/unit/vnic/random.h"

#define PAGE MLX5_DRIVER_PAGE
#define WITH_ONE_PAGE (MLX5_LONG_COMMAND + sizeof(uint64_t))
#define READABLE 1
#define PRESENT 3
#define IOVA 0x7f0000000f00ULL
#define SOURCE (MLX5_RAM_FREE + 4 * PAGE)
#define MILLISECOND 1000000

static int attach(void **state BF_UNUSED)
{
	return !mlx5_driver_attach();
}

static int bring_up(void **state BF_UNUSED)
{
	return !mlx5_driver_bring_up();
}

static unsigned run_short(enum mlx5_command_opcode opcode, uint32_t object)
{
	mlx5_driver_begin(opcode, object);
	return mlx5_driver_run(MLX5_SHORT_COMMAND);
}

static void pass_time(void)
{
	bf_nic.clock += MILLISECOND;
	bf_pci_run();
}

static void expect_cqe(uint8_t opcode, uint8_t syndrome)
{
	const struct mlx5_cqe64 *cqe = mlx5_driver_poll();

	assert_non_null(cqe);
	assert_int_equal(cqe->op_own >> 4, opcode);
	if (syndrome)
		assert_int_equal(((const struct mlx5_err_cqe *)cqe)->syndrome, syndrome);
}

static struct mlx5_event expect_event(enum mlx5_event_type type)
{
	const struct mlx5_event *event = mlx5_driver_take_event();

	assert_non_null(event);
	assert_int_equal(event->type, type);
	return *event;
}

static void load_key(uint32_t key, uint64_t length, const uint64_t entries[8])
{
	mlx5_driver_load_key(key, IOVA, length, entries);
	expect_cqe(MLX5_CQE_REQ, 0);
}

/* Sends 512 bytes to the start of the key. */
static void send_to(uint32_t key, uint64_t address)
{
	for (unsigned i = 0; i < 512; i++)
		*(uint8_t *)mlx5_driver_ram(SOURCE + i) = 1 + draw(255);
	mlx5_driver_post_receive((struct nic_sge){ address, 512, key });
	mlx5_driver_post_send((struct nic_sge){ SOURCE, 512, mlx5_driver.physical_key });
}

static void expect_delivery(uint64_t first_page, uint64_t second_page)
{
	expect_cqe(MLX5_CQE_RESP_SEND, 0);
	expect_cqe(MLX5_CQE_REQ, 0);
	assert_memory_equal(mlx5_driver_ram(first_page + IOVA % PAGE), mlx5_driver_ram(SOURCE),
			    256);
	assert_memory_equal(mlx5_driver_ram(second_page), mlx5_driver_ram(SOURCE + 256), 256);
}

static void a_key_has_the_pages_of_its_umr_until_it_is_freed(void **state BF_UNUSED)
{
	const uint64_t first = MLX5_RAM_FREE + 2 * PAGE, second = MLX5_RAM_FREE;
	uint32_t key = mlx5_driver_create_key();

	load_key(key, 512, (uint64_t[8]){ first | PRESENT, second | PRESENT });
	send_to(key, IOVA);
	expect_delivery(first, second);
	mlx5_driver_free_key(key);
	expect_cqe(MLX5_CQE_REQ, 0);
	send_to(key, IOVA);
	expect_cqe(MLX5_CQE_RESP_ERR, MLX5_CQE_SYNDROME_LOCAL_PROT_ERR);
}

static void a_umr_cannot_make_a_key_longer_than_its_list(void **state BF_UNUSED)
{
	uint32_t key = mlx5_driver_create_key();

	load_key(key, 8 * PAGE - IOVA % PAGE, (uint64_t[8]){ 0 });
	mlx5_driver_load_key(key, IOVA, 8 * PAGE - IOVA % PAGE + 1, (uint64_t[8]){ 0 });
	expect_cqe(MLX5_CQE_REQ_ERR, MLX5_CQE_SYNDROME_MW_BIND_ERR);
}

/* Returns the token of the fault that a send meets in the key's second page. */
static uint32_t meet_page_fault(uint32_t key)
{
	struct mlx5_event event;

	load_key(key, 512, (uint64_t[8]){ MLX5_RAM_FREE | PRESENT, SOURCE | READABLE });
	send_to(key, IOVA);
	event = expect_event(MLX5_EVENT_PAGE_FAULT);
	assert_int_equal(be32toh(event.data[3]) >> 12, 1);
	assert_int_equal(be32toh(event.data[4]), key);
	assert_int_equal((uint64_t)be32toh(event.data[5]) << 32 | be32toh(event.data[6]),
			 IOVA + 256);
	pass_time();
	assert_null(mlx5_driver_take_event());
	assert_null(mlx5_driver_poll());
	return be32toh(event.data[2]);
}

static void resume(uint32_t token, bool refuses)
{
	mlx5_driver_begin(MLX5_PAGE_FAULT_RESUME, 0);
	mlx5_driver_put(0x40, 1, refuses);
	mlx5_driver_put(0x60, 32, token);
	assert_int_equal(mlx5_driver_run(MLX5_SHORT_COMMAND), MLX5_OK);
	pass_time();
}

static void a_request_waits_for_its_page(void **state BF_UNUSED)
{
	uint32_t key = mlx5_driver_create_key(), token = meet_page_fault(key);

	load_key(key, 0,
		 (uint64_t[8]){ MLX5_RAM_FREE | PRESENT, (MLX5_RAM_FREE + PAGE) | PRESENT });
	resume(token, false);
	expect_delivery(MLX5_RAM_FREE, MLX5_RAM_FREE + PAGE);
}

static void a_refused_page_fails_its_request(void **state BF_UNUSED)
{
	resume(meet_page_fault(mlx5_driver_create_key()), true);
	expect_cqe(MLX5_CQE_RESP_ERR, MLX5_CQE_SYNDROME_LOCAL_PROT_ERR);
	expect_cqe(MLX5_CQE_REQ_ERR, MLX5_CQE_SYNDROME_REMOTE_OP_ERR);
}

static void a_key_reaches_the_memory_in_the_bar(void **state BF_UNUSED)
{
	const uint32_t place = MLX5_BAR_MEMORY + MLX5_BAR_MEMORY_SIZE - 512;

	mlx5_driver_begin(MLX5_CREATE_MKEY, 0);
	mlx5_driver_put(0x83, 3, 1);
	mlx5_driver_put(0x90, 8, 0x0d);
	mlx5_driver_put(0xe8, 24, mlx5_driver.pd);
	mlx5_driver_put(0x100, 64, place);
	mlx5_driver_put(0x140, 64, 513);
	assert_int_equal(mlx5_driver_run(MLX5_LONG_COMMAND), MLX5_BAD_PARAMETER);
	mlx5_driver_put(0x140, 64, 512);
	assert_int_equal(mlx5_driver_run(MLX5_LONG_COMMAND), MLX5_OK);
	send_to(mlx5_driver_number() << 8, 0);
	expect_cqe(MLX5_CQE_RESP_SEND, 0);
	for (uint32_t i = 0; i < 512; i++)
		assert_int_equal(bf_pci_bar_read(0, place + i, 1),
				 *(uint8_t *)mlx5_driver_ram(SOURCE + i));
}

static void arm_cq(uint32_t uar)
{
	mlx5_driver_write(uar * PAGE + MLX5_CQ_DOORBELL, mlx5_driver.cqes_taken);
	mlx5_driver_write(uar * PAGE + MLX5_CQ_DOORBELL + 4, mlx5_driver.cq);
}

static void a_cq_is_armed_through_its_own_uar(void **state BF_UNUSED)
{
	uint32_t key = mlx5_driver_create_key(), other;

	assert_int_equal(run_short(MLX5_ALLOC_UAR, 0), MLX5_OK);
	other = mlx5_driver_number();
	/* Both rings go round more than once. */
	for (unsigned round = 0; round < 3 * MLX5_DRIVER_DEPTH; round++) {
		arm_cq(other);
		mlx5_driver_free_key(key);
		assert_int_equal(mlx5_driver.interrupts, round);
		arm_cq(mlx5_driver.uar);
		assert_int_equal(mlx5_driver.interrupts, round + 1);
		assert_int_equal(be32toh(expect_event(MLX5_EVENT_COMPLETION).data[6]),
				 mlx5_driver.cq);
		expect_cqe(MLX5_CQE_REQ, 0);
	}
}

static void a_send_waits_for_a_doorbell_in_its_own_uar(void **state BF_UNUSED)
{
	uint32_t own = mlx5_driver.uar;

	assert_int_equal(run_short(MLX5_ALLOC_UAR, 0), MLX5_OK);
	mlx5_driver.uar = mlx5_driver_number();
	send_to(mlx5_driver.physical_key, MLX5_RAM_FREE);
	assert_int_equal(run_short(MLX5_NOP, 0), MLX5_OK);
	assert_null(mlx5_driver_poll());
	mlx5_driver_write(own * PAGE + 0x804, mlx5_driver.qp.number << 8);
	expect_cqe(MLX5_CQE_RESP_SEND, 0);
}

static void commands_have_events_once_they_have_an_eq(void **state BF_UNUSED)
{
	const struct mlx5_event *event = mlx5_driver_ram(MLX5_RAM_FREE);

	mlx5_driver_describe_eq(MLX5_RAM_FREE, BF_BIT(MLX5_EVENT_COMMAND));
	assert_int_equal(mlx5_driver_run(WITH_ONE_PAGE), MLX5_OK);
	assert_true(event->owner & 1);
	assert_int_equal(run_short(MLX5_NOP, 0), MLX5_OK);
	assert_int_equal(event->owner, 0);
	assert_int_equal(event->type, MLX5_EVENT_COMMAND);
	assert_int_equal(be32toh(event->data[0]), 1);
}

/* Returns the status of delivery. */
static unsigned run_with_word(uint64_t address, uint32_t value)
{
	mlx5_driver_begin(MLX5_NOP, 0);
	mlx5_driver_lay(MLX5_DRIVER_MESSAGE);
	*(__be32 *)mlx5_driver_ram(address) = htobe32(value);
	return mlx5_driver_ring() >> 9;
}

static void a_malformed_command_is_not_delivered(void **state BF_UNUSED)
{
	assert_int_equal(run_with_word(MLX5_RAM_FREE, 0), 0);
	assert_int_equal(run_with_word(MLX5_RAM_INPUT + 0x63c, 0), 0x2);
	assert_int_equal(run_with_word(MLX5_RAM_INPUT + 0x638, 2), 0x3);
	assert_int_equal(run_with_word(MLX5_RAM_OUTPUT + 0x234, MLX5_RAM_END - 512), 0x4);
	assert_int_equal(run_with_word(MLX5_RAM_COMMANDS + 0x0c, 0), 0x5);
	assert_int_equal(run_with_word(MLX5_RAM_COMMANDS + 0x04, UINT32_MAX), 0x7);
	assert_int_equal(run_with_word(MLX5_RAM_COMMANDS + 0x38, UINT32_MAX), 0x8);
	assert_int_equal(run_with_word(MLX5_RAM_COMMANDS, 0), 0x10);
}

static void a_refused_command_changes_nothing(void **state BF_UNUSED)
{
	uint64_t objects = bf_nic.object_count;

	mlx5_driver_describe_cq(MLX5_RAM_FREE);
	assert_int_equal(mlx5_driver_run(WITH_ONE_PAGE - 1), MLX5_BAD_PARAMETER);
	mlx5_driver_put(0x120, 32, mlx5_driver.eq + 1);
	assert_int_equal(mlx5_driver_run(WITH_ONE_PAGE), MLX5_BAD_RESOURCE);
	assert_int_equal(run_short(MLX5_DESTROY_CQ, mlx5_driver.cq), MLX5_BAD_RESOURCE_STATE);
	assert_int_equal(run_short(MLX5_DESTROY_UMEM, mlx5_driver.uar), MLX5_BAD_RESOURCE);
	assert_int_equal(run_short(MLX5_DRAIN_DCT, mlx5_driver.qp.number), MLX5_BAD_RESOURCE);
	assert_int_equal(bf_nic.object_count, objects);
	assert_int_equal(run_short(MLX5_DESTROY_QP, mlx5_driver.qp.number), MLX5_OK);
	assert_int_equal(run_short(MLX5_DESTROY_QP, mlx5_driver.umr_qp.number), MLX5_OK);
	assert_int_equal(run_short(MLX5_DESTROY_CQ, mlx5_driver.cq), MLX5_OK);
}

static unsigned resize_cq(unsigned log_size)
{
	mlx5_driver_describe_cq(MLX5_RAM_FREE);
	mlx5_driver_put(IN_OPCODE, MLX5_MODIFY_CQ);
	mlx5_driver_put(IN_MODIFIER, 1);
	mlx5_driver_put(IN_NUMBER, mlx5_driver.cq);
	mlx5_driver_put(0xe3, 5, log_size);
	return mlx5_driver_run(WITH_ONE_PAGE);
}

static void a_cq_moves_only_to_a_ring_that_holds_it(void **state BF_UNUSED)
{
	const struct mlx5_cqe64 *new_ring = mlx5_driver_ram(MLX5_RAM_FREE);

	send_to(mlx5_driver.physical_key, MLX5_RAM_LIST);
	assert_int_equal(resize_cq(1), MLX5_TOO_MANY_CQES);
	assert_int_equal(resize_cq(5), MLX5_OK);
	expect_cqe(MLX5_CQE_RESP_SEND, 0);
	expect_cqe(MLX5_CQE_REQ, 0);
	expect_cqe(MLX5_CQE_RESIZE_CQ, 0);
	send_to(mlx5_driver.physical_key, MLX5_RAM_LIST);
	assert_int_equal(new_ring[3].op_own >> 4, MLX5_CQE_RESP_SEND);
}

static void a_receive_is_flushed_without_a_doorbell(void **state BF_UNUSED)
{
	assert_int_equal(run_short(MLX5_2ERR_QP, mlx5_driver.qp.number), MLX5_OK);
	mlx5_driver_post_receive((struct nic_sge){ SOURCE, 1, mlx5_driver.physical_key });
	pass_time();
	expect_cqe(MLX5_CQE_RESP_ERR, MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
}

static void inject(enum bf_pci_request fault, uint32_t count)
{
	bf_pci_config_write(BF_PCI_REQUEST_REGISTER, 4, fault << BF_PCI_REQUEST_SHIFT | count);
}

static void the_nth_command_fails_or_stays_with_the_card(void **state BF_UNUSED)
{
	uint64_t objects = bf_nic.object_count;

	inject(BF_PCI_FAIL_COMMAND, 2);
	assert_int_equal(run_short(MLX5_NOP, 0), MLX5_OK);
	assert_int_equal(run_short(MLX5_ALLOC_PD, 0), MLX5_INTERNAL_ERROR);
	inject(BF_PCI_LOSE_COMMAND, 1);
	assert_int_equal(run_short(MLX5_ALLOC_PD, 0), 1 << 8);
	assert_int_equal(bf_nic.object_count, objects);
	assert_int_equal(run_short(MLX5_ALLOC_PD, 0), MLX5_OK);
}

static void a_lost_command_is_answered_when_the_faults_end(void **state BF_UNUSED)
{
	const uint8_t *owner = mlx5_driver_ram(MLX5_RAM_COMMANDS + 63);
	uint64_t objects = bf_nic.object_count;

	inject(BF_PCI_LOSE_COMMAND, 1);
	assert_int_equal(run_short(MLX5_ALLOC_PD, 0), 1 << 8);
	assert_int_equal(*owner & 1, 1);
	inject(BF_PCI_FAIL_COMMAND, 1);
	inject(BF_PCI_END_FAULTS, 0);
	assert_int_equal(*owner & 1, 0);
	assert_int_equal(bf_nic.object_count, objects);
	assert_int_equal(run_short(MLX5_ALLOC_PD, 0), MLX5_OK);
}

static unsigned port_state(void)
{
	assert_int_equal(run_short(MLX5_QUERY_HCA_VPORT_CONTEXT, 0), MLX5_OK);
	return mlx5_driver.output[0x33] & 0xf;
}

static void the_port_goes_down_and_up(void **state BF_UNUSED)
{
	inject(BF_PCI_PORT_DOWN, 0);
	inject(BF_PCI_PORT_DOWN, 0);
	assert_int_equal(expect_event(MLX5_EVENT_PORT_CHANGE).subtype, 1);
	assert_int_equal(port_state(), IBV_PORT_DOWN);
	send_to(mlx5_driver.physical_key, MLX5_RAM_FREE);
	assert_null(mlx5_driver_poll());
	inject(BF_PCI_PORT_UP, 0);
	assert_int_equal(expect_event(MLX5_EVENT_PORT_CHANGE).subtype, 4);
	assert_int_equal(port_state(), IBV_PORT_ACTIVE);
}

static void a_dead_card_is_disabled_until_its_driver_starts_again(void **state BF_UNUSED)
{
	inject(BF_PCI_DIE, 0);
	assert_int_equal(mlx5_driver_read(0x14) >> 8 & 7, 1);
	assert_int_equal(run_short(MLX5_NOP, 0), 1 << 8);
	assert_int_equal(bf_nic.object_count, 0);
	mlx5_driver_write(0x14, MLX5_RAM_COMMANDS);
	assert_int_equal(mlx5_driver_read(0x14) >> 8 & 7, 0);
	assert_int_equal(run_short(MLX5_NOP, 0), MLX5_OK);
}

/* Each is a command of the bring-up, or any other, with a few bytes changed. */
static void random_commands_leave_no_object_if_refused(void **state BF_UNUSED)
{
	unsigned refused = 0;

	for (seed = 0; seed < ROUNDS;) {
		uint64_t round = seed, objects = bf_nic.object_count;

		mlx5_driver_describe_cq(MLX5_RAM_FREE);
		if (draw(2))
			mlx5_driver_put(IN_OPCODE, (1 + draw(10)) << 8 | draw(0x1a));
		mlx5_driver_put(IN_NUMBER, draw(2) ? mlx5_driver.qp.number : 1);
		for (unsigned changes = draw(8); changes; changes--)
			mlx5_driver.input[MLX5_SHORT_COMMAND + draw(MLX5_LONG_COMMAND)] = draw(256);
		if (mlx5_driver_run(draw(8) ? MLX5_DRIVER_MESSAGE : draw(MLX5_DRIVER_MESSAGE))) {
			assert_int_equal(bf_nic.object_count, objects);
			refused++;
		}
		seed = round + 1;
	}
	assert_in_range(refused, ROUNDS / 4, ROUNDS - ROUNDS / 4);
}

#define CARD_TEST(name) cmocka_unit_test_setup(name, bring_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CARD_TEST(a_key_has_the_pages_of_its_umr_until_it_is_freed),
		CARD_TEST(a_umr_cannot_make_a_key_longer_than_its_list),
		CARD_TEST(a_request_waits_for_its_page),
		CARD_TEST(a_refused_page_fails_its_request),
		CARD_TEST(a_key_reaches_the_memory_in_the_bar),
		CARD_TEST(a_cq_is_armed_through_its_own_uar),
		CARD_TEST(a_send_waits_for_a_doorbell_in_its_own_uar),
		CARD_TEST(commands_have_events_once_they_have_an_eq),
		CARD_TEST(a_malformed_command_is_not_delivered),
		CARD_TEST(a_refused_command_changes_nothing),
		CARD_TEST(a_cq_moves_only_to_a_ring_that_holds_it),
		CARD_TEST(a_receive_is_flushed_without_a_doorbell),
		CARD_TEST(the_nth_command_fails_or_stays_with_the_card),
		CARD_TEST(a_lost_command_is_answered_when_the_faults_end),
		CARD_TEST(the_port_goes_down_and_up),
		CARD_TEST(a_dead_card_is_disabled_until_its_driver_starts_again),
		CARD_TEST(random_commands_leave_no_object_if_refused),
	};

	return cmocka_run_group_tests(tests, attach, NULL);
}
