/* The logs here are written for the test, in the formats of the kernel's own reports. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

#include "harness/host/kernel_log.h"

#define END_TRACE "---[ end trace 0000000000000000 ]---\n"
#define HEALTH "mlx5_core 0000:3b:00.0: print_health_info:431:(pid 0): Health issue observed, "

static const char *const devices[] = { "mlx5_0", "3b:00.0", NULL };

static const struct sample {
	const char *log;
	const char *check;
	const char *subject;
	bool in_device, fatal;
} samples[] = {
	{ "------------[ cut here ]------------\n"
	  "WARNING: CPU: 3 PID: 71 at drivers/infiniband/sw/rxe/rxe_pool.c:116 "
	  "rxe_pool_cleanup.cold+0x41/0x60 [rdma_rxe]\n"
	  "RIP: 0010:rxe_pool_cleanup.cold+0x41/0x60 [rdma_rxe]\n" END_TRACE,
	  "kernel.warning", "rxe_pool_cleanup", true, false },
	{ "WARNING: CPU: 0 PID: 9 at fs/inode.c:12 drop_nlink+0x1/0x2\n"
	  "Modules linked in: rdma_rxe ib_core\n"
	  " ? rxe_completer+0x1/0x2\n"
	  " vfs_unlink+0x1/0x2\n" END_TRACE,
	  "kernel.warning", "drop_nlink", false, false },
	{ "WARNING: CPU: 0 PID: 9 at kernel/workqueue.c:40 __flush_work+0x1/0x2\n"
	  "RIP: 0010:__flush_work+0x1/0x2\n"
	  " siw_destroy_qp+0x10/0x20\n" END_TRACE,
	  "kernel.warning", "siw_destroy_qp", true, false },
	{ "WARNING: queue 17 at ffff888004a1c000 is odd\n", "kernel.warning", "queue N at N is odd",
	  false, false },
	{ "[   12.500000][  T80] BUG: KASAN: slab-use-after-free in rxe_completer+0x9d/0x2f0\r\n"
	  "[   12.500100][  T80] Read of size 8 at addr ffff888004a1c010 by task kworker/80\r\n"
	  "[   12.500200][  T80] ==========================================================\r\n",
	  "kernel.kasan", "slab-use-after-free in rxe_completer", true, false },
	{ "refcount_t: underflow; use-after-free.\n"
	  "WARNING: CPU: 1 PID: 5 at lib/refcount.c:28 refcount_warn_saturate+0xba/0x110\n"
	  "RIP: 0010:refcount_warn_saturate+0xba/0x110\n"
	  " __rxe_put+0x3c/0x50 [rdma_rxe]\n" END_TRACE,
	  "kernel.refcount", "underflow in __rxe_put", true, false },
	{ "BUG: kernel NULL pointer dereference, address: 0000000000000018\n"
	  "Oops: Oops: 0000 [#1] PREEMPT SMP NOPTI\n"
	  "RIP: 0010:memcpy_orig+0x10/0x130\n"
	  " ? __die+0x23/0x70\n"
	  " copy_data+0x9/0x20 [rdma_rxe]\n" END_TRACE,
	  "kernel.oops", "kernel NULL pointer dereference in copy_data", true, true },
	{ "Unable to handle kernel paging request at virtual address dead000000000108\n"
	  "pc : efa_com_cmd_exec+0x24/0x90 [efa]\n" END_TRACE,
	  "kernel.oops", "paging request in efa_com_cmd_exec", true, true },
	{ "list_del corruption. prev->next should be ffff88800, but was 0\n"
	  "kernel BUG at lib/list_debug.c:62!\n"
	  "Oops: invalid opcode: 0000 [#1] SMP\n"
	  " mlx5_ib_dereg_mr+0x1/0x2 [mlx5_ib]\n" END_TRACE,
	  "kernel.corruption", "list_del corruption in mlx5_ib_dereg_mr", true, true },
	{ "UBSAN: shift-out-of-bounds in drivers/infiniband/sw/rxe/rxe_qp.c:740:31\n",
	  "kernel.ubsan", "shift-out-of-bounds in rxe_qp.c", true, false },
	{ "INFO: task badflow:412 blocked for more than 120 seconds.\n"
	  " schedule+0x27/0xf0\n"
	  " uverbs_destroy_ufile_hw+0x8/0x10 [ib_uverbs]\n",
	  "kernel.hung_task", "blocked in uverbs_destroy_ufile_hw", true, false },
	{ "watchdog: BUG: soft lockup - CPU#0 stuck for 26s! [kworker/u4:1:33]\n"
	  "RIP: 0010:rxe_requester+0x1/0x2 [rdma_rxe]\n",
	  "kernel.stall", "soft lockup in rxe_requester", true, false },
	{ "Kernel panic - not syncing: sysrq triggered crash\n", "kernel.panic",
	  "sysrq triggered crash", false, true },
	{ "mlx5_core 0000:3b:00.0: poll_health:819:(pid 0): Fatal error 3 detected\n",
	  "device.firmware", "Fatal error N detected", true, true },
	{ HEALTH "firmware internal error, severity(3) ERROR:\n", "device.firmware",
	  "Health issue observed", true, false },
	{ HEALTH "HW fatal error\n", "device.firmware", "Health issue observed", true, false },
	{ "mlx5_core 0000:3b:00.0: poll_health:840:(pid 0): device's health compromised - reached "
	  "miss count\n",
	  "device.firmware", "health compromised", true, true },
	{ "DMAR: [DMA Write NO_PASID] Request device [3b:00.0] fault addr 0x7f000\n", "device.dma",
	  "DMA Write", true, false },
};

static void each_kind_of_report_has_a_stable_key(BF_UNUSED void **state)
{
	for (size_t i = 0; i < BF_COUNT(samples); i++) {
		struct bf_host_events events = { 0 };

		bf_kernel_log_sort(samples[i].log, devices, &events);
		if (events.report_count != 1)
			fail_msg("%zu reports in:\n%s", events.report_count, samples[i].log);
		assert_string_equal(events.reports[0].check, samples[i].check);
		assert_string_equal(events.reports[0].subject, samples[i].subject);
		assert_int_equal(events.reports[0].in_device, samples[i].in_device);
		assert_int_equal(events.reports[0].fatal, samples[i].fatal);
		bf_host_events_clear(&events);
	}
}

static void expected_errors_are_evidence_and_the_rest_is_dropped(BF_UNUSED void **state)
{
	struct bf_host_events events = { 0 };

	bf_kernel_log_sort("infiniband mlx5_0: QP 0x1a3 error: local access violation\n"
			   "usb 1-1: new device, default library\n"
			   "mlx5_core 0000:3b:00.0: cq_err_event_notifier: CQ error on CQN 0x40\n",
			   devices, &events);
	assert_int_equal(events.report_count, 0);
	assert_string_equal(
		events.evidence,
		"infiniband mlx5_0: QP 0x1a3 error: local access violation\n"
		"mlx5_core 0000:3b:00.0: cq_err_event_notifier: CQ error on CQN 0x40\n");
	bf_host_events_clear(&events);
}

static void the_death_of_another_nic_is_no_finding(BF_UNUSED void **state)
{
	struct bf_host_events events = { 0 };

	bf_kernel_log_sort("mlx5_core 0000:af:00.0: poll_health: Fatal error 3 detected\n", devices,
			   &events);
	assert_int_equal(events.report_count, 0);
	assert_non_null(events.evidence);
	bf_host_events_clear(&events);
}

static void a_health_warning_is_only_evidence(BF_UNUSED void **state)
{
	struct bf_host_events events = { 0 };

	bf_kernel_log_sort(HEALTH "High temperature, severity(4) WARNING:\n", devices, &events);
	assert_int_equal(events.report_count, 0);
	assert_non_null(strstr(events.evidence, "High temperature"));
	bf_host_events_clear(&events);
}

static void reports_in_a_row_keep_their_own_lines(BF_UNUSED void **state)
{
	struct bf_host_events events = { 0 };

	bf_kernel_log_sort("WARNING: CPU: 0 PID: 1 at a.c:1 first+0x1/0x2\n" END_TRACE
			   "rxe0: between\n"
			   "WARNING: CPU: 0 PID: 1 at a.c:2 second+0x1/0x2\n"
			   "Kernel panic - not syncing: panic_on_warn set\n",
			   devices, &events);
	assert_int_equal(events.report_count, 3);
	assert_string_equal(events.reports[0].text,
			    "WARNING: CPU: 0 PID: 1 at a.c:1 first+0x1/0x2\n" END_TRACE);
	assert_string_equal(events.reports[1].title, "kernel warning: second");
	assert_string_equal(events.evidence, "rxe0: between\n");
	bf_host_events_clear(&events);
}

static void a_long_subject_is_cut(BF_UNUSED void **state)
{
	char *log = bf_format("WARNING: %0999d %999s\n", 1, "x");
	struct bf_host_events events = { 0 };

	bf_kernel_log_sort(log, devices, &events);
	assert_int_equal(strlen(events.reports[0].subject), sizeof(events.reports[0].subject) - 1);
	bf_host_events_clear(&events);
	free(log);
}

/* A datagram socket hands out one record for each read, as /dev/kmsg does. */
static void records_become_lines(BF_UNUSED void **state)
{
	static const char *const records[] = { "6,1,100,-;first; of two\n SUBSYSTEM=pci\n",
					       "4,2,200,-,caller=T1;second\n" };
	int ends[2];
	char *text;

	assert_int_equal(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends), 0);
	assert_null(bf_kernel_log_read(ends[0]));
	for (size_t i = 0; i < BF_COUNT(records); i++)
		assert_true(write(ends[1], records[i], strlen(records[i])) > 0);
	text = bf_kernel_log_read(ends[0]);
	assert_string_equal(text, "first; of two\nsecond\n");
	free(text);
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_of_report_has_a_stable_key),
		cmocka_unit_test(expected_errors_are_evidence_and_the_rest_is_dropped),
		cmocka_unit_test(the_death_of_another_nic_is_no_finding),
		cmocka_unit_test(a_health_warning_is_only_evidence),
		cmocka_unit_test(reports_in_a_row_keep_their_own_lines),
		cmocka_unit_test(a_long_subject_is_cut),
		cmocka_unit_test(records_become_lines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
