/* Which patterns a trace meets, and which triggers have touched a violation. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "harness/trace/text.h"
#include "harness/trigger/circumstances.h"
#include "harness/trigger/tracker.h"
#include "tests/unit/judge/traces.h"

#include <cmocka.h>

struct reading {
	struct bf_device device;
	struct bf_profile *profile;
	struct bf_tracker *tracker;
	uint64_t circumstances; /* of the last call */
};

static struct bf_triggers triggers;
static struct bf_observations seen;

static void follow(void *context, const struct bf_record *record)
{
	struct reading *reading = context;
	struct bf_error error;

	if (!reading->tracker) {
		reading->profile = bf_profile_load(&reading->device, NULL, &error);
		reading->tracker = bf_tracker_new(&reading->device, reading->profile);
		bf_tracker_start(reading->tracker, &triggers, true, &seen);
	}
	if (record->kind == BF_RECORD_CALL)
		reading->circumstances =
			bf_tracker_announce(reading->tracker, record)->circumstances;
	bf_tracker_record(reading->tracker, record);
}

static void add(struct bf_triggers *table, const char *pattern)
{
	struct bf_error error;

	if (bf_triggers_add(table, &pattern, 1, NULL, &error) < 0)
		fail_msg("%s", error.message);
}

/* Returns the circumstances of the trace's last call. */
static uint64_t track_table(const char *trace)
{
	FILE *in = fmemopen((void *)trace, strlen(trace), "r");
	struct reading reading = { 0 };
	struct bf_error error;

	if (bf_circumstances_load(&error) ||
	    bf_trace_read(in, "trace", &reading.device, &(struct bf_trace_sink){ follow, &reading },
			  &error))
		fail_msg("%s", error.message);
	fclose(in);
	bf_tracker_free(reading.tracker);
	bf_profile_free(reading.profile);
	return reading.circumstances;
}

static uint64_t track(const char *pattern, const char *trace)
{
	bf_triggers_clear(&triggers);
	add(&triggers, pattern);
	return track_table(trace);
}

/* clang-format off */
#define FULL_QUEUE PAIR WRITE("1", "0x22") WRITE("2", "0x22") \
	"request post target=3 api=post_send wr_id=3 op=send\ncall batch target=3 count=1\n"
#define TWO_SGES PAIR POST("post_recv", "5", "wr_id=1 sge=0x2008:4:0x22 sge=0x200c:0:0x22")

static const struct {
	const char *trace, *met, *unmet;
} rows[] = {
	{ PAIR SEND, "post op=send|send_imm", "post op!=send_imm" },
	{ PAIR SEND, "post|post_recv imm=7", "post_recv imm=7" },
	{ PAIR SEND, "* imm>=7 imm<8", "* imm>7" },
	{ PAIR SEND, "post imm%4=3", "post imm-9=1" },
	{ PAIR SEND, "post imm/2%2=1", "post imm/3%2=1" },
	{ PAIR SEND, "post flags=signaled|inline", "post flags=inline" },
	{ PAIR SEND, "post target=qp target.type=rc", "post target=srq" },
	{ PAIR SEND, "post target.peer.cq.cqe=8", "post target.srq.max_wr=0" },
	{ PAIR SEND, "post target=qp target=target.peer.peer", "post target=qp target=target.peer" },
	{ PAIR SEND, "post target.srq=none", "post target.pd!=target.peer.pd" },
	{ PAIR SEND, "post target.state=rts", "post target.state!=rts" },
	{ PAIR SEND, "post imm+57=dev.max_cqe", "post imm<dev.max_memcpy" },
	{ PAIR WRITE("1", "0x22"), "post rkey=mr rkey.len=16", "post fails_locally=yes" },
	{ TWO_SGES, "post_recv sge.len=0", "post_recv sge.len>0 sge.len<4" },
	{ TWO_SGES, "post_recv shortest_sge<this.longest_sge", "post_recv refusal=queue_full" },
	{ FULL_QUEUE, "post refusal=queue_full ahead=2", "post refusal=queue_full op=write" },
	{ PAIR "call destroy target=2\n", "destroy target.users>0 teardown=no", "destroy teardown=yes" },
};
/* clang-format on */

static void a_pattern_is_met_only_if_all_its_terms_hold(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(rows); i++) {
		track(rows[i].met, rows[i].trace);
		if (!seen.met)
			fail_msg("`%s` is not met", rows[i].met);
		track(rows[i].unmet, rows[i].trace);
		if (seen.met)
			fail_msg("`%s` is met", rows[i].unmet);
	}
}

/* So many that they fill more than one word of the index. */
static void patterns_in_one_table_are_met_as_each_is_alone(void **state BF_UNUSED)
{
	bf_triggers_clear(&triggers);
	for (size_t i = 0; i < 2 * BF_COUNT(rows); i++) {
		add(&triggers, rows[i % BF_COUNT(rows)].met);
		add(&triggers, rows[i % BF_COUNT(rows)].unmet);
	}
	assert_true(triggers.pattern_count > 64);
	for (size_t i = 0; i < 2 * BF_COUNT(rows); i++) {
		track_table(rows[i % BF_COUNT(rows)].trace);
		assert_int_equal(seen.met >> (2 * i) & 3, 1);
	}
}

static void a_copy_follows_a_table_that_is_filled_again(void **state BF_UNUSED)
{
	static struct bf_triggers original;
	static const char *const patterns[] = { "post imm=7", "post imm=8" };

	for (size_t i = 0; i < BF_COUNT(patterns); i++) {
		bf_triggers_clear(&original);
		add(&original, patterns[i]);
		bf_triggers_copy(&triggers, &original);
		track_table(PAIR SEND);
		assert_int_equal(seen.met, !i);
	}
}

static void a_refused_trigger_leaves_no_pattern_behind(void **state BF_UNUSED)
{
	static const char *const patterns[] = { "post", "postt" };
	struct bf_error error;

	bf_triggers_clear(&triggers);
	assert_int_equal(bf_triggers_add(&triggers, patterns, BF_COUNT(patterns), NULL, &error),
			 -1);
	add(&triggers, "resize_cq");
	track_table(PAIR SEND);
	assert_false(seen.met);
}

static void a_trigger_touches_its_connection_and_no_other(void **state BF_UNUSED)
{
	const char *trace = PAIR QP("9", "8", "90") RECEIVE QUERY("3", "err") QUERY("9", "init");

	track("post_recv", trace);
	assert_int_equal(seen.count, 2);
	assert_true(seen.items[0].candidates.touched);
	assert_false(seen.items[0].candidates.direct);
	assert_true(seen.items[1].candidates.met);
	assert_false(seen.items[1].candidates.touched);
}

static void a_later_trigger_is_no_suspect(void **state BF_UNUSED)
{
	track("post_recv", PAIR QUERY("3", "err") RECEIVE);
	assert_true(seen.met);
	assert_false(seen.items[0].candidates.met);
}

static void a_full_queue_is_a_circumstance(void **state BF_UNUSED)
{
	uint64_t bits = track("post", FULL_QUEUE);

	assert_int_equal(__builtin_popcountll(bits), 1);
	assert_string_equal(bf_circumstance_name(__builtin_ctzll(bits)), "sq_full");
}

static void mistakes_name_their_column_and_cause(void **state BF_UNUSED)
{
	static const char *const mistakes[][2] = {
		{ "postt", "column 1: unknown operation" },
		{ "pair type=ud", "is no call" },
		{ "post sends>0", "put `target.` before it" },
		{ "post op>send", "words have no order" },
		{ "post len.op=1", "column 6: only an object or a key" },
		{ "post len", "one of = != < <= > >=" },
	};
	struct bf_error error;

	for (size_t i = 0; i < BF_COUNT(mistakes); i++) {
		bf_triggers_clear(&triggers);
		assert_int_equal(bf_triggers_add(&triggers, mistakes[i], 1, NULL, &error), -1);
		assert_int_equal(triggers.term_count, 0);
		if (!strstr(error.message, mistakes[i][1]))
			fail_msg("%s", error.message);
	}
}

static void the_table_of_words_has_only_valid_triggers(void **state BF_UNUSED)
{
	struct bf_error error;
	json_t *row;
	size_t index;

	assert_int_equal(bf_circumstances_load(&error), 0);
	assert_true(json_array_size(bf_format1_words("histories")));
	json_array_foreach(bf_format1_words("histories"), index, row) {
		const json_t *patterns = json_object_get(row, "trigger");

		for (size_t i = 0; i < (json_is_string(patterns) ? 1 : json_array_size(patterns));
		     i++) {
			const char *pattern =
				json_string_value(json_array_get(patterns, i) ?: patterns);

			bf_triggers_clear(&triggers);
			if (bf_triggers_add(&triggers, &pattern, 1,
					    json_string_value(json_object_get(row, "repair")),
					    &error))
				fail_msg("%s", error.message);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pattern_is_met_only_if_all_its_terms_hold),
		cmocka_unit_test(patterns_in_one_table_are_met_as_each_is_alone),
		cmocka_unit_test(a_copy_follows_a_table_that_is_filled_again),
		cmocka_unit_test(a_refused_trigger_leaves_no_pattern_behind),
		cmocka_unit_test(a_trigger_touches_its_connection_and_no_other),
		cmocka_unit_test(a_later_trigger_is_no_suspect),
		cmocka_unit_test(a_full_queue_is_a_circumstance),
		cmocka_unit_test(mistakes_name_their_column_and_cause),
		cmocka_unit_test(the_table_of_words_has_only_valid_triggers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
