#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "harness/baseline/baseline.h"
#include "src/util/version.h"

#define STATUS_KEY                                                                                 \
	"\"provider\": \"rxe\", \"operation\": \"post.send\", \"check\": \"completion.status\", "  \
	"\"fault\": \"bad_lkey\", \"expected\": \"loc_prot_err\", \"observed\": \"wr_flush_err\""
#define CRASH_KEY                                                                                  \
	"\"provider\": \"rxe\", \"operation\": \"batch\", \"check\": \"crash\", "                  \
	"\"expected\": \"return\", \"observed\": \"SIGSEGV\""
#define RACE_KEY                                                                                   \
	"\"provider\": \"rxe\", \"operation\": \"poll\", \"check\": \"threads.race\", "            \
	"\"fault\": \"poll\", \"observed\": \"read_write\", \"expected\": "
#define ANY_RACE_KEY                                                                               \
	"\"provider\": \"rxe\", \"operation\": \"*\", \"check\": \"threads.race\", "               \
	"\"fault\": \"*\", \"observed\": \"read_write\", \"expected\": "
#define FILE_START "{\"format\": 1, \"entries\": [\n{\"kind\": \"defect\", \"reason\": \"why\",\n"
#define FILE_2_WITH(entry)                                                                         \
	"{\"format\": 2, \"entries\": [\n{\"kind\": \"defect\", \"reason\": \"why\", \"name\": "   \
	"\"it\",\n" entry "}]}"
#define TRIGGER(text) FILE_2_WITH("\"provider\": \"rxe\",\n\"trigger\": " text)
#define FILE_WITH(entry) FILE_START entry "}]}"

static const struct bf_device rxe = { .name = "rxe0", .provider = "rxe", .library = "44.0" };

static const struct bf_key status_key = { "rxe",      "post.send",    "completion.status",
					  "bad_lkey", "loc_prot_err", "wr_flush_err" };

static struct bf_key crash_key(const char *circumstances)
{
	struct bf_key key = { "rxe", "batch", "crash", "", "return", "SIGSEGV" };

	BF_SET_TEXT(key.fault, circumstances);
	return key;
}

static bool knows(const char *text, struct bf_key key, const char *kernel)
{
	struct bf_finding finding = { .key = key };
	struct bf_baseline baseline;
	struct bf_error error;

	if (bf_baseline_parse(&baseline, text, strlen(text), "b.json", &error))
		fail_msg("%s", error.message);
	bf_baseline_presume(&baseline, &rxe, kernel, &finding);
	bf_baseline_free(&baseline);
	return finding.known;
}

static void every_part_of_the_key_has_to_match(void **state BF_UNUSED)
{
	assert_true(knows(FILE_WITH(STATUS_KEY), status_key, "6.12"));
	for (enum bf_key_part part = BF_KEY_OPERATION; part < BF_KEY_PARTS; part++) {
		struct bf_key other = status_key;

		*(char *)bf_key_part(&other, part) = 'x';
		assert_false(knows(FILE_WITH(STATUS_KEY), other, "6.12"));
	}
}

static void a_word_of_format_1_becomes_a_trigger(void **state BF_UNUSED)
{
	const char *text = FILE_WITH("\"provider\": \"rxe\", \"operation\": \"post_srq_recv\", "
				     "\"check\": \"aftermath\", "
				     "\"fault\": \"after_empty_sge\", \"expected\": \"no_harm\", "
				     "\"observed\": \"harm\"");
	struct bf_key status = status_key, crash = crash_key("none");
	struct bf_baseline baseline;
	struct bf_error error;

	assert_int_equal(bf_baseline_parse(&baseline, text, strlen(text), "b.json", &error), 0);
	assert_int_equal(baseline.count, 2);
	assert_string_equal(baseline.entries[1].trigger.items[0], "post_recv target=srq sge.len=0");
	assert_true(bf_known_fits(&baseline.entries[1], &status));
	assert_false(bf_known_fits(&baseline.entries[1], &crash));
	bf_baseline_free(&baseline);
}

static void a_trigger_needs_an_experiment(void **state BF_UNUSED)
{
	assert_true(knows(FILE_2_WITH(STATUS_KEY), status_key, "6.12"));
	assert_false(knows(FILE_2_WITH(STATUS_KEY ", \"trigger\": \"post\""), status_key, "6.12"));
}

static void a_known_race_hides_none_of_another_function(void **state BF_UNUSED)
{
	const char *text = FILE_2_WITH(RACE_KEY "\"ordered:peek,*\"");
	struct bf_key key = { "rxe",	   "poll", "threads.race", "poll", "ordered:peek,put",
			      "read_write" };

	assert_true(knows(text, key, ""));
	assert_true(knows(FILE_2_WITH(ANY_RACE_KEY "\"ordered:peek,put\""), key, ""));
	BF_SET_TEXT(key.expected, "ordered:take,put");
	assert_false(knows(text, key, ""));
	assert_false(bf_known_fits(&(struct bf_known){ 0 }, &key));
}

static void a_known_crash_hides_no_other(void **state BF_UNUSED)
{
	const char *full = FILE_WITH(CRASH_KEY ", \"fault\": \"sq_full, new_api\"");
	const char *unexplained = FILE_WITH(CRASH_KEY ", \"fault\": \"none\"");

	assert_true(knows(full, crash_key("new_api,sq_full"), ""));
	assert_true(knows(full, crash_key("inline,new_api,sq_full"), ""));
	assert_false(knows(full, crash_key("new_api"), ""));
	assert_false(knows(full, crash_key("new_api,sq_full_twice"), ""));
	assert_false(knows(full, crash_key("none"), ""));
	assert_true(knows(unexplained, crash_key("none"), ""));
	assert_false(knows(unexplained, crash_key("sq_full"), ""));
}

static void a_known_finding_stands_for_no_new_one_at_its_site(void **state BF_UNUSED)
{
	struct bf_finding first = { .id = "a", .key = crash_key("sq_full"), .site = "lib+0x10" };
	struct bf_finding second = { .id = "b", .key = crash_key("inline"), .site = "lib+0x10" };

	assert_true(bf_finding_repeats(&second, &first));
	first.known = true;
	assert_false(bf_finding_repeats(&second, &first));
	first.known = false;
	BF_SET_TEXT(second.site, "lib+0x20");
	assert_false(bf_finding_repeats(&second, &first));
}

static void an_entry_holds_only_for_its_versions(void **state BF_UNUSED)
{
	const char *text =
		FILE_WITH(STATUS_KEY ", \"kernel\": \"6.12\", \"rdma-core\": \"44..56\"");

	assert_true(knows(text, status_key, "6.12.57+deb13-amd64"));
	assert_false(knows(text, status_key, "6.1.0-41-amd64"));
	assert_false(knows(FILE_WITH(STATUS_KEY ", \"rdma-core\": \"45..\""), status_key, "6.12"));
	assert_false(knows(FILE_WITH(STATUS_KEY ", \"device\": \"mlx*\""), status_key, "6.12"));
}

static void ranges_are_read_as_people_write_them(void **state BF_UNUSED)
{
	static const struct {
		const char *range, *version;
		bool holds;
	} rows[] = {
		{ "6.1", "6.1.0-41", true },	      { "6.1", "6.12.3", false },
		{ "..6.12", "6.12.57", true },	      { "..6.12", "6.13", false },
		{ "44..65", "56.1", true },	      { "44..65", "9", false },
		{ ">=6.1 <6.13", "6.12.9", true },    { ">=6.1 <6.13", "6.13.1", false },
		{ "*mlnx*", "2307mlnx47", true },     { "6.1, 6.12", "6.12.1", true },
		{ "6.1, 6.12", "6.6", false },	      { "44..", "", false },
		{ "22.39.1002", "22.39.1002", true },
	};

	for (size_t i = 0; i < BF_COUNT(rows); i++) {
		assert_null(bf_range_problem(rows[i].range));
		if (bf_range_holds(rows[i].range, rows[i].version) != rows[i].holds)
			fail_msg("%s in %s", rows[i].version, rows[i].range);
	}
}

static void a_typed_file_means_what_the_clean_one_does(void **state BF_UNUSED)
{
	const char *typed =
		"\xef\xbb\xbf# \xd0\xbb\xd0\xb0\xd0\xb1 \"\r\n{\t\"Format\": 1, /* } */ "
		"\"ENTRIES\": [ \r\n"
		"{\"Kind\": \"Deviation\", \"reason\": \"see http://x/#1\", // why\r\n"
		"\"provider\": \"RXE\", \"operation\": [\"post.write\", \"post.send \",],\r\n"
		"\"check\": \"completion.status\", \"fault\": \"bad_lkey\", \"rdma_core\": "
		"\"44\",\r\n"
		"\"expected\": \"IBV_WC_LOC_PROT_ERR\", \"observed\": \"Wr_Flush_Err\",},],}";

	assert_true(knows(typed, status_key, "6.12"));
}

static void mistakes_name_their_place(void **state BF_UNUSED)
{
	static const struct {
		const char *text, *message;
	} rows[] = {
		{ FILE_WITH(STATUS_KEY ",\n  \"kernal\": \"6\""), "b.json:4:3: " },
		{ FILE_WITH(STATUS_KEY ",\n\"kernal\": \"6\""), "kernel" },
		{ FILE_WITH(STATUS_KEY ",\n\"kernel\": 6.10"), "quotes" },
		{ FILE_WITH(STATUS_KEY ",\n\"kernel\": \"6.12..6.1\""), "b.json:4:" },
		{ FILE_WITH(STATUS_KEY ",\n\"Reason\": \"again\""), "b.json:4:" },
		{ FILE_WITH(CRASH_KEY), "fault" },
		{ "{\"format\": 3, \"entries\": []}", "format" },
		{ FILE_WITH(STATUS_KEY ",\n\"trigger\": \"post\""), "needs \"format\": 2" },
		{ TRIGGER("\"post lenn=0\""),
		  "b.json:4:1: \"trigger\": in `post lenn=0`, column 6" },
		{ TRIGGER("\"post\", \"repair\": \"ahead=0\""), "this is a fact" },
		{ TRIGGER("\"post\", \"program\": \"badflow 1\\npostt\""), "its text:2:1" },
		{ FILE_2_WITH(STATUS_KEY ", \"repair\": \"len=1\""), "need a \"trigger\"" },
		{ FILE_2_WITH(CRASH_KEY ", \"fault\": \"*\""), "wildcard" },
		{ FILE_2_WITH(ANY_RACE_KEY "\"ordered:peek,*\""), "wildcard" },
		{ FILE_2_WITH(RACE_KEY "\"ordered:*,*\""), "wildcard" },
		{ "{\"format\": 1,\n\"entries\": [", "b.json:2:" },
		{ "", "b.json" },
	};

	for (size_t i = 0; i < BF_COUNT(rows); i++) {
		struct bf_baseline baseline;
		struct bf_error error;

		if (!bf_baseline_parse(&baseline, rows[i].text, strlen(rows[i].text), "b.json",
				       &error))
			fail_msg("row %zu is accepted", i);
		assert_int_equal(error.status, BF_EXIT_USAGE);
		if (!strstr(error.message, rows[i].message))
			fail_msg("row %zu: %s", i, error.message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_part_of_the_key_has_to_match),
		cmocka_unit_test(a_word_of_format_1_becomes_a_trigger),
		cmocka_unit_test(a_trigger_needs_an_experiment),
		cmocka_unit_test(a_known_race_hides_none_of_another_function),
		cmocka_unit_test(a_known_crash_hides_no_other),
		cmocka_unit_test(a_known_finding_stands_for_no_new_one_at_its_site),
		cmocka_unit_test(an_entry_holds_only_for_its_versions),
		cmocka_unit_test(ranges_are_read_as_people_write_them),
		cmocka_unit_test(a_typed_file_means_what_the_clean_one_does),
		cmocka_unit_test(mistakes_name_their_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
