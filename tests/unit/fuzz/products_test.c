/* Seeded properties of the mutations that combine features, and of what a campaign learns. */
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "fuzz/mutator/boundaries.h"
#include "fuzz/mutator/lifetimes.h"
#include "fuzz/mutator/mend.h"
#include "fuzz/mutator/motifs.h"
#include "fuzz/mutator/products.h"
#include "fuzz/mutator/splice.h"
#include "fuzz/mutator/statements.h"

#define FEATURES (UINT64_MAX >> (64 - BF_FEATURE_COUNT) & ~HAS(EFA))
#define SEEDS 2000
#define HEAD "badflow 1\n"
#define SEND "a, b = pair\npost_recv b\npost a\n"
#define REST "[^\n]*" /* of a line */

typedef bool strategy(struct mutation *mutation);

static struct bf_program donor;
static struct bf_run_summary summary;
static struct bf_experience experience;

static void parse(struct bf_program *program, const char *text)
{
	struct bf_error error;

	bf_program_free(program);
	if (bf_program_parse(program, text, strlen(text), "test", &error))
		fail_msg("%s\n%s", error.message, text);
}

/* For how many seeds the strategy gives a valid program that matches. */
static unsigned count_with(strategy *apply, uint64_t features, const char *text,
			   const char *pattern)
{
	struct bf_program program = { 0 };
	unsigned count = 0;
	regex_t regex;

	assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		struct mutation mutation = { &program, .features = features,
					     .experience = &experience, .random = seed };
		size_t length;
		char *mutant;

		parse(&program, text);
		if (!apply(&mutation) || bf_program_check(&program, NULL))
			continue;
		mutant = bf_program_text(&program, &length);
		count += !regexec(&regex, mutant, 0, NULL, 0);
		free(mutant);
	}
	bf_program_free(&program);
	regfree(&regex);
	return count;
}

static unsigned count(strategy *apply, const char *text, const char *pattern)
{
	return count_with(apply, FEATURES, text, pattern);
}

static void assert_reaches(strategy *apply, const char *text, const char *pattern)
{
	if (!count(apply, text, pattern))
		fail_msg("no mutant matches %s", pattern);
}

static bool overlay(struct mutation *mutation)
{
	return bf_overlay(mutation, &donor);
}

static bool borrow(struct mutation *mutation)
{
	return bf_borrow_arguments(mutation, &donor);
}

static bool provide_receives(struct mutation *mutation)
{
	bf_provide_receives(mutation);
	return true;
}

static void an_overlay_puts_both_flows_on_one_pair(BF_UNUSED void **state)
{
	static const char host[] = HEAD "a, b = pair sig_all=yes\npost a op=read\n";

	parse(&donor, HEAD "q = create_cq cqe_size=128\nc, d = pair cq=q\npost d op=write\n");
	assert_int_equal(count(overlay, host, "cq1 = create_cq.*a, b = pair sig_all=yes cq=cq1\n"),
			 SEEDS);
	assert_int_equal(count(overlay, host, "pair.*pair"), 0);
	assert_reaches(overlay, host, "post b op=write\npost a op=read");
	assert_reaches(overlay, host, "post a op=read\npost b op=write");
	parse(&donor, HEAD "choose burst=1\nopen_device\nq = create_cq\nc, d = pair cq=q\n");
	assert_int_equal(count(overlay, HEAD "m = reg_mr\n" SEND,
			       "^" HEAD "choose burst=1\nopen_device\nm = reg_mr\ncq1 ="),
			 SEEDS);
	assert_reaches(bf_overlay_motif, host, "a, b = pair sig_all=yes type=xrc srq=srq1");
}

static void options_and_idle_objects_join_the_traffic(BF_UNUSED void **state)
{
	static const char idle[] = HEAD "m = reg_mr iova=0\np = parent_domain\n" SEND;

	parse(&donor, HEAD "c = create_qp max_inline=77 scatter=on\n");
	assert_reaches(borrow, HEAD SEND, "a, b = pair max_inline=77 scatter=on\n");
	assert_reaches(bf_use_idle_object, idle, "a, b = pair pd=p\n");
	assert_reaches(bf_use_idle_object, idle, "iova=0 side=local\n.*post a sge=m:0:64\n");
	assert_reaches(bf_use_idle_object, idle, "iova=0 side=peer\n.*post_recv b sge=m:0:64\n");
	assert_reaches(bf_use_own_context, HEAD SEND,
		       "^" HEAD "choose " REST "cqe_version_0=yes" REST "\n" REST
		       "open_device env_");
	assert_reaches(bf_make_choice, HEAD SEND, "^" HEAD "choose " REST "reuse_qpn=yes");
	assert_reaches(provide_receives, HEAD "s = create_srq\na, b = pair srq=s\npost_recv b\n",
		       "post_recv s\n");
}

static void a_request_meets_every_slot_and_lap(BF_UNUSED void **state)
{
	static const char shared[] = HEAD "q = create_cq\ns = create_srq\n"
					  "a, b = pair cq=q srq=s\npost a len=7\n";

	for (unsigned slot = 1; slot <= 16; slot++) {
		char pattern[100];

		snprintf(pattern, sizeof(pattern), "repeat %u\n.*end\npost_recv b\npost a\n$",
			 slot);
		assert_reaches(bf_advance_rings, HEAD SEND, pattern);
	}
	assert_reaches(bf_advance_rings, HEAD SEND,
		       "repeat a.max_send_wr\\*4-1\n *post a op=write");
	assert_reaches(bf_advance_rings, HEAD SEND, "repeat b.max_recv_wr\\+1\n");
	assert_reaches(bf_advance_rings, shared, "repeat s.max_wr\n *post_recv s\n");
	assert_reaches(bf_advance_rings, shared, "repeat q.cqe\\*2\n");
	assert_reaches(bf_advance_rings, HEAD SEND, "repeat (6553.|2\\^16-.)\n");
	assert_int_equal(count_with(bf_advance_rings, FEATURES & ~HAS(VIRTUAL), HEAD SEND,
				    "repeat (6553.|2\\^16-.)\n"),
			 0);
}

static void an_object_falls_at_the_end_of_each_table(BF_UNUSED void **state)
{
	static const char text[] = HEAD "s = create_srq max_sge=3\n";
	static const char *const counts[] = { "4", "16", "63", "64", "65", "25[567]", "409[567]" };

	for (size_t i = 0; i < BF_COUNT(counts); i++) {
		char pattern[100];

		snprintf(pattern, sizeof(pattern),
			 "repeat %s\n *srq. = create_srq max_sge=3\n.*\ns =", counts[i]);
		assert_reaches(bf_fill_table, text, pattern);
	}
	assert_int_equal(
		count_with(bf_fill_table, FEATURES & ~HAS(VIRTUAL), text, "repeat [0-9]{3}"), 0);
}

static void two_numbers_cross_a_width(BF_UNUSED void **state)
{
	static const char resize[] = HEAD "q = create_cq cqe_size=128\nresize_cq q\n";

	assert_reaches(bf_cross_width, resize, "cqe_size=128.*resize_cq q cqe=2\\^24\n");
	assert_reaches(bf_cross_width, HEAD "create_srq max_sge=16\n",
		       "max_sge=16 max_wr=2\\^28\n");
	assert_reaches(bf_cross_width, HEAD "create_srq max_sge=16\n", "max_sge=16 max_wr=65520\n");
	assert_reaches(bf_cross_width, HEAD SEND, "post a sge=mr1:0:2\\^30 sge=mr1:0:2\\^30\n");
}

static void an_object_goes_at_any_point_of_anothers_life(BF_UNUSED void **state)
{
	static const char text[] = HEAD "n = create_channel\nq = create_cq channel=n\n"
					"s = create_srq\na, b = pair cq=q srq=s\narm_cq q\npost a\n"
					"get_cq_event n\nstart_poll q\nend_poll q\n";
	static const char *const patterns[] = {
		"start_poll q\ndestroy s\n",
		"arm_cq q\ndestroy n\n",
		"arm_cq q\nresize_cq q",
		"post a\nsettle poll=no\nmodify_qp [ab] " REST "state=reset",
		"post a\nsettle poll=no\ndestroy s\nchoose reuse_" REST "\n" REST "pair",
		"choose fail_destroy=1\ndestroy [abqs]\n",
		"cancel [ab] w",
	};

	for (size_t i = 0; i < BF_COUNT(patterns); i++)
		assert_reaches(bf_interrupt, text, patterns[i]);
}

static void any_call_fails_in_every_way_and_is_made_again(BF_UNUSED void **state)
{
	const struct bf_parameter *choice;

	for (size_t i = 0; (choice = bf_parameter_at(BF_OP_CHOOSE, i)); i++) {
		const char *name = bf_fields[choice->field].name;
		char pattern[200];

		if (bf_fields[choice->field].type != BF_TYPE_NUMBER ||
		    strncmp(name, "fail_", 5) != 0)
			continue;
		snprintf(pattern, sizeof(pattern), "%s=3\n" REST "pair\nchoose %s=0\na, b = pair\n",
			 name, name);
		assert_reaches(bf_inject_failure, HEAD SEND, pattern);
	}
	assert_reaches(bf_inject_failure, HEAD SEND, "choose fail_" REST "\npost a\n");
	assert_int_equal(count_with(bf_inject_failure, FEATURES & ~HAS(VIRTUAL), HEAD SEND, "."),
			 0);
}

static void learn(const char *text, struct bf_run_summary run, unsigned times)
{
	parse(&donor, text);
	while (times-- > 0)
		bf_experience_add(&experience, (struct bf_text){ text, strlen(text) }, &donor,
				  &run);
}

static bool add_options(struct mutation *mutation)
{
	bf_add_options(mutation);
	return true;
}

static void what_always_fails_is_seldom_drawn_until_it_works(BF_UNUSED void **state)
{
	static const char padded[] = HEAD "create_cq cqe_size=128\n";
	unsigned at_first = count(add_options, HEAD "create_cq\n", "cqe_size=128");

	learn(padded, (struct bf_run_summary){ .refused = 1 }, 100);
	learn(HEAD "create_cq cqe_size=64\n", (struct bf_run_summary){ .accepted = 1 }, 1);
	learn(HEAD "create_cq cqe_size=128 cqe=8\n", (struct bf_run_summary){ .refused = 1 }, 100);
	assert_false(bf_parameter_fails(&experience, BF_OP_CREATE_CQ, BF_F_CQE));
	assert_in_range(count(add_options, HEAD "create_cq\n", "cqe_size=128"), 1, at_first / 4);
	learn(padded, (struct bf_run_summary){ .accepted = 1 }, 1);
	assert_int_equal(count(add_options, HEAD "create_cq\n", "cqe_size=128"), at_first);
}

static void a_field_with_no_row_gets_the_numbers_that_have_worked(BF_UNUSED void **state)
{
	assert_int_equal(count(add_options, HEAD "open_device\n", "env_stall_max=777"), 0);
	learn(HEAD "open_device env_stall_max=777\n", (struct bf_run_summary){ .accepted = 1 }, 1);
	assert_reaches(add_options, HEAD "open_device\n", "env_stall_max=777");
}

static bool mend(struct mutation *mutation)
{
	bf_mend(mutation, &summary);
	return true;
}

static void a_parents_waste_is_mended(BF_UNUSED void **state)
{
	static const char loop[] = HEAD "a, b = pair\nrepeat 40: post a\nquery_qp a\npoll a\n";
	static const char failed[] = HEAD "choose fail_alloc=1\n" SEND;

	summary = (struct bf_run_summary){ .accepted = 0x25,
					   .skipped = 0x10,
					   .inexact = 0x4,
					   .inexact_requests = 24,
					   .completes = true };
	assert_int_equal(count(mend, loop, "repeat [12]\n *post a\nend\npoll a\n$"), SEEDS);
	summary.inexact_requests = 2;
	assert_int_equal(count(mend, loop, "repeat 40\n"), SEEDS);
	summary.records = 100000;
	assert_in_range(count(mend, loop, "repeat 40\n"), SEEDS / 4, SEEDS / 2);
	assert_reaches(provide_receives, HEAD "a, b = pair\nrepeat a.max_send_wr: post a\n",
		       "max_recv_wr=64\nrepeat a.max_send_wr\n *post_recv b");
	summary = (struct bf_run_summary){ .refused = 0x2, .skipped = 0xc };
	assert_int_equal(count(mend, failed, "^" HEAD SEND "$"), SEEDS);
}

static void a_forgotten_parent_runs_again(BF_UNUSED void **state)
{
	static const char text[] = HEAD "# unchanged\n" SEND;
	struct bf_text input = { text, strlen(text) };
	struct bf_mutator_device device = { FEATURES, &experience };
	char out[BF_MAX_INPUT_BYTES];

	for (int has_run = 0; has_run < 2; has_run++) {
		unsigned unchanged = 0;

		for (unsigned seed = 0; seed < 100; seed++)
			unchanged += bf_mutate(input, input, device, seed, out, sizeof(out)) ==
					     input.length &&
				     !memcmp(out, text, input.length);
		assert_in_range(unchanged, has_run ? 0 : 30, has_run ? 0 : 70);
		learn(text, (struct bf_run_summary){ .accepted = 0x7, .completes = true }, 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_overlay_puts_both_flows_on_one_pair),
		cmocka_unit_test(options_and_idle_objects_join_the_traffic),
		cmocka_unit_test(a_request_meets_every_slot_and_lap),
		cmocka_unit_test(an_object_falls_at_the_end_of_each_table),
		cmocka_unit_test(two_numbers_cross_a_width),
		cmocka_unit_test(an_object_goes_at_any_point_of_anothers_life),
		cmocka_unit_test(any_call_fails_in_every_way_and_is_made_again),
		cmocka_unit_test(what_always_fails_is_seldom_drawn_until_it_works),
		cmocka_unit_test(a_field_with_no_row_gets_the_numbers_that_have_worked),
		cmocka_unit_test(a_parents_waste_is_mended),
		cmocka_unit_test(a_forgotten_parent_runs_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
