#include <linux/capability.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

#include "harness/host/watchers.h"
#include "src/util/files.h"
#include "src/util/json.h"

static void put(const char *folder, const char *name, const char *text)
{
	struct bf_error error;

	assert_int_equal(bf_make_folders(folder, &error), 0);
	assert_int_equal(bf_file_write(BF_PATH("%s/%s", folder, name), text, strlen(text), &error),
			 0);
}

static void only_counters_that_moved_are_reported(BF_UNUSED void **state)
{
	char device[] = "/tmp/badflow-counters-XXXXXX";
	const char *port = BF_PATH("%s/ports/1", mkdtemp(device));
	json_t *before, *after, *growth, *wanted;

	put(BF_PATH("%s/counters", port), "symbol_error", "4\n");
	put(BF_PATH("%s/counters", port), "port_xmit_wait", "N/A (no PMA)\n");
	put(BF_PATH("%s/hw_counters", port), "lifespan", "10\n");
	put(BF_PATH("%s/hw_counters", port), "out_of_buffer", "5000000000\n");
	put(BF_PATH("%s/hw_counters", device), "keep_alive_rcvd", "1\n");
	before = bf_counters_read(port);
	put(BF_PATH("%s/hw_counters", port), "lifespan", "12\n");
	put(BF_PATH("%s/hw_counters", port), "out_of_buffer", "5000000007\n");
	put(BF_PATH("%s/hw_counters", device), "keep_alive_rcvd", "3\n");
	after = bf_counters_read(port);
	bf_remove_tree(device);

	growth = bf_counters_growth(before, after);
	wanted = json_pack("{s:i, s:i}", "out_of_buffer", 7, "keep_alive_rcvd", 2);
	assert_true(json_equal(growth, wanted));
	json_decref(wanted);
	json_decref(growth);
	json_decref(after);
	json_decref(before);
}

static json_t *reporters(const char *state, int errors, int errors_next_door)
{
	json_t *output =
		json_pack("{s:{s:[{s:s, s:s, s:i}, {s:s, s:s, s:i}], s:[{s:s, s:i}]}}", "health",
			  "pci/0000:3b:00.0", "reporter", "fw", "state", "healthy", "error", 2,
			  "reporter", "fw_fatal", "state", state, "error", errors,
			  "pci/0000:3b:00.1", "reporter", "fw", "error", errors_next_door);
	json_t *selected = bf_health_select(output, "0000:3b:00.0");

	json_decref(output);
	return selected;
}

static void a_new_health_error_of_this_device_is_a_report(BF_UNUSED void **state)
{
	json_t *start = reporters("healthy", 0, 0);
	json_t *neighbour_failed = reporters("healthy", 0, 9);
	json_t *failed = reporters("error", 1, 9);
	struct bf_host_events events = { 0 };

	bf_health_compare("mlx5_0", start, neighbour_failed, &events);
	assert_int_equal(events.report_count, 0);
	bf_health_compare("mlx5_0", start, failed, &events);
	assert_int_equal(events.report_count, 1);
	assert_string_equal(events.reports[0].subject, "fw_fatal");
	assert_true(events.reports[0].fatal);
	bf_host_events_clear(&events);
	json_decref(failed);
	json_decref(neighbour_failed);
	json_decref(start);
}

static void watchers_of_a_missing_device_say_why_and_stay_quiet(BF_UNUSED void **state)
{
	struct bf_host *host = bf_host_open(&(struct bf_host_target){ .device = "no_such_device" });
	struct bf_host_events events = { 0 };

	for (enum bf_watcher i = BF_WATCHER_COUNTERS; i < BF_WATCHER_COUNT; i++)
		assert_non_null(strstr(bf_host_unavailable(host, i), "no_such_device"));
	bf_host_check_objects(host, (pid_t[]){ getpid(), 0 }, NULL, &events);
	bf_host_check_health(host, &events);
	assert_int_equal(events.report_count, 0);
	bf_host_close(host);
}

static void facts_hold_the_libraries_settings_and_no_others(BF_UNUSED void **state)
{
	json_t *facts;

	setenv("MLX5_SCATTER_TO_CQE", "0", 1);
	facts = bf_host_facts();
	assert_string_equal(
		bf_json_string(json_object_get(facts, "environment"), "MLX5_SCATTER_TO_CQE"), "0");
	assert_null(json_object_get(json_object_get(facts, "environment"), "PATH"));
	assert_string_not_equal(bf_json_string(facts, "kernel"), "");
	json_decref(facts);
}

static uint32_t permitted_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	assert_int_equal(syscall(SYS_capget, &header, sets), 0);
	return sets[0].permitted;
}

static void exactly_the_raw_capabilities_are_dropped(BF_UNUSED void **state)
{
	uint32_t before = permitted_capabilities();
	struct bf_error error;

	assert_int_equal(bf_host_drop_capabilities(&error), 0);
	assert_int_equal(permitted_capabilities(),
			 before & ~(CAP_TO_MASK(CAP_SYS_RAWIO) | CAP_TO_MASK(CAP_NET_RAW)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_counters_that_moved_are_reported),
		cmocka_unit_test(a_new_health_error_of_this_device_is_a_report),
		cmocka_unit_test(watchers_of_a_missing_device_say_why_and_stay_quiet),
		cmocka_unit_test(facts_hold_the_libraries_settings_and_no_others),
		cmocka_unit_test(exactly_the_raw_capabilities_are_dropped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
