/* The EFA card and the PCI function behind it, as a driver meets them. */
#include <linux/pci_regs.h>

#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/config.h"
#include "src/vnic/pci/efa/card.h"
#include "src/vnic/pci/efa/events.h"
#include "src/vnic/pci/efa/queues.h"
#include "src/vnic/pci/function.h"
#include "tests/unit/vnic/efa_driver.h"
#include "tests/unit/vnic/pci_host.h"
#include "tests/unit/vnic/random.h"

#define PAGE EFA_DRIVER_PAGE
#define IOVA EFA_DRIVER_IOVA
#define SOURCE (IOVA + 0x900) /* in the key's second page */
#define BAD_LKEY 5
#define SECOND 1000000000

static int attach(void **state BF_UNUSED)
{
	return !efa_driver_attach();
}

static int bring_up(void **state BF_UNUSED)
{
	return !efa_driver_bring_up();
}

static unsigned run(enum efa_opcode opcode)
{
	return efa_driver_run(efa_driver_command(opcode));
}

static void request(uint32_t what, uint32_t number)
{
	bf_pci_config_write(BF_PCI_REQUEST_REGISTER, 4, what << BF_PCI_REQUEST_SHIFT | number);
}

static void expect_cqe(unsigned sub_cq, uint8_t status)
{
	const struct efa_cqe *cqe = efa_driver_poll(sub_cq);

	assert_non_null(cqe);
	assert_int_equal(cqe->status, status);
}

static void send_512_bytes(uint32_t key)
{
	efa_driver_post_receive((struct nic_sge){ IOVA, 512, key });
	efa_driver_post_send(EFA_SEND, (struct nic_sge){ SOURCE, 512, key });
}

static void expect_delivery(uint32_t key)
{
	uint8_t *source = efa_driver_ram(EFA_RAM_FREE + SOURCE % PAGE);

	for (unsigned i = 0; i < 512; i++)
		source[i] = 1 + draw(255);
	send_512_bytes(key);
	expect_cqe(EFA_RECEIVE_SUB_CQ, 0);
	expect_cqe(EFA_SEND_SUB_CQ, 0);
	assert_memory_equal(efa_driver_ram(EFA_RAM_FREE + PAGE + IOVA % PAGE), source, 256);
	assert_memory_equal(efa_driver_ram(EFA_RAM_FREE), source + 256, 256);
}

static void each_kind_of_page_list_gives_the_same_pages(void **state BF_UNUSED)
{
	struct efa_command command = efa_driver_command(EFA_REGISTER_MR);

	expect_delivery(efa_driver.key);
	command.flags = EFA_HAS_LIST;
	command.mr.list = (struct efa_pointer){ 2 * sizeof(uint64_t), EFA_RAM_LIST };
	assert_int_equal(efa_driver_run(command), EFA_DONE);
	expect_delivery(efa_driver.answer.mr.lkey);
	command.flags = 0;
	memcpy(command.mr.pages, efa_driver_ram(EFA_RAM_LIST), 2 * sizeof(uint64_t));
	assert_int_equal(efa_driver_run(command), EFA_DONE);
	expect_delivery(efa_driver.answer.mr.lkey);
}

/* Every list of the first chunk is the same, and the second chunk has one more. */
static void a_chain_is_followed_to_its_next_chunk(void **state BF_UNUSED)
{
	const uint64_t second_chunk = EFA_RAM_FREE + 2 * PAGE, last_list = second_chunk + PAGE;
	struct efa_command command = efa_driver_command(EFA_REGISTER_MR);
	uint64_t *chunk = efa_driver_ram(EFA_RAM_CHUNK);
	const struct pci_range *range;

	for (unsigned i = 0; i < 510; i++)
		chunk[i] = EFA_RAM_LIST;
	memcpy(&chunk[510], &command.mr.list, sizeof(command.mr.list));
	((struct efa_pointer *)&chunk[510])->address = second_chunk;
	*(uint64_t *)efa_driver_ram(second_chunk) = last_list;
	*(uint64_t *)efa_driver_ram(last_list) = 0xabc000;
	command.mr.length = 510 * 512 * PAGE;
	assert_int_equal(efa_driver_run(command), EFA_BAD_PARAMETER);
	command.mr.list.length = 510 * sizeof(uint64_t) + sizeof(struct efa_pointer);
	assert_int_equal(efa_driver_run(command), EFA_DONE);
	range = bf_pci_object(TAILQ_LAST(&bf_nic_live[NIC_KEY], nic_objects))->ranges[0];
	assert_int_equal(range->page_count, 510 * 512 + 1);
	assert_int_equal(range->pages[510 * 512], 0xabc000);
}

static void a_page_outside_ram_fails_its_request_and_moves_nothing(void **state BF_UNUSED)
{
	struct efa_command command = efa_driver_command(EFA_REGISTER_MR);

	((uint64_t *)efa_driver_ram(EFA_RAM_LIST))[1] = EFA_RAM_END;
	assert_int_equal(efa_driver_run(command), EFA_DONE);
	memset(efa_driver_ram(EFA_RAM_FREE + SOURCE % PAGE), 1, 512);
	efa_driver_post_receive((struct nic_sge){ IOVA, 512, efa_driver.answer.mr.lkey });
	efa_driver_post_send(EFA_SEND, (struct nic_sge){ SOURCE, 512, efa_driver.key });
	expect_cqe(EFA_RECEIVE_SUB_CQ, BAD_LKEY);
	assert_true(bf_nic_is_blank(efa_driver_ram(EFA_RAM_FREE + PAGE), PAGE));
}

static void only_a_bus_master_reaches_ram(void **state BF_UNUSED)
{
	bf_pci_config_write(PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
	assert_int_equal(run(EFA_ALLOC_PD), EFA_DRIVER_NO_ANSWER);
}

static void an_event_waits_for_its_eq_and_for_its_vector(void **state BF_UNUSED)
{
	const uint32_t *event = efa_driver_ram(EFA_RAM_EQ);

	efa_driver_write(EFA_DOORBELL_BAR, efa_driver.cq.doorbell, EFA_CQ_ARMED);
	send_512_bytes(efa_driver.key);
	assert_int_equal(event[0], EFA_PHASE);
	assert_int_equal(event[2], efa_driver.cq.number);
	assert_int_equal(efa_driver.interrupts[EFA_DRIVER_EQ_VECTOR], 0);
	pci_host_mask(EFA_DRIVER_EQ_VECTOR, true);
	efa_driver_write(EFA_REGISTER_BAR, EFA_EQ_DOORBELL, 1U << 31);
	assert_int_equal(efa_driver.interrupts[EFA_DRIVER_EQ_VECTOR], 0);
	pci_host_mask(EFA_DRIVER_EQ_VECTOR, false);
	efa_driver_write(EFA_REGISTER_BAR, EFA_EQ_DOORBELL, 1U << 31);
	assert_int_equal(efa_driver.interrupts[EFA_DRIVER_EQ_VECTOR], 1);
}

static void keep_alives_come_once_a_second_at_most(void **state BF_UNUSED)
{
	const uint16_t *first = efa_driver_ram(EFA_RAM_AENQ);
	const uint16_t *second = efa_driver_ram(EFA_RAM_AENQ + EFA_ADMIN_ENTRY);

	assert_int_equal(*first, 0);
	run(EFA_SET_FEATURE);
	run(EFA_GET_FEATURE);
	assert_int_equal(*first, EFA_KEEP_ALIVE);
	assert_int_equal(*second, 0);
	bf_nic.clock += SECOND;
	run(EFA_GET_FEATURE);
	assert_int_equal(*second, EFA_KEEP_ALIVE);
}

static void an_object_in_use_goes_only_with_a_reset(void **state BF_UNUSED)
{
	assert_int_equal(run(EFA_FREE_PD), EFA_BUSY);
	assert_int_equal(run(EFA_DESTROY_CQ), EFA_BUSY);
	assert_int_equal(run(EFA_FREE_UAR), EFA_BUSY);
	expect_delivery(efa_driver.key);
	efa_driver_write(EFA_REGISTER_BAR, EFA_CONTROL, 1);
	assert_int_equal(bf_nic.object_count, 0);
}

static void the_nth_command_fails_or_is_lost(void **state BF_UNUSED)
{
	request(BF_PCI_FAIL_COMMAND, 2);
	assert_int_equal(run(EFA_QUERY_QP), EFA_DONE);
	assert_int_equal(run(EFA_DESTROY_AH), EFA_NO_RESOURCES);
	request(BF_PCI_LOSE_COMMAND, 1);
	assert_int_equal(run(EFA_DESTROY_AH), EFA_DRIVER_NO_ANSWER);
	request(BF_PCI_CHOOSE + BF_VNIC_FAIL_COMMAND, 1);
	assert_int_equal(run(EFA_DESTROY_AH), EFA_DONE);
	assert_int_equal(run(EFA_CREATE_AH), EFA_NO_RESOURCES);
	assert_int_equal(run(EFA_CREATE_AH), EFA_DONE);
	assert_int_equal(bf_pci_config_read(BF_PCI_REQUEST_REGISTER, 4), 3);
}

#define TEST(name) cmocka_unit_test_setup(name, bring_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_kind_of_page_list_gives_the_same_pages),
		TEST(a_chain_is_followed_to_its_next_chunk),
		TEST(a_page_outside_ram_fails_its_request_and_moves_nothing),
		TEST(only_a_bus_master_reaches_ram),
		TEST(an_event_waits_for_its_eq_and_for_its_vector),
		TEST(keep_alives_come_once_a_second_at_most),
		TEST(an_object_in_use_goes_only_with_a_reset),
		TEST(the_nth_command_fails_or_is_lost),
	};

	return cmocka_run_group_tests(tests, attach, NULL);
}
