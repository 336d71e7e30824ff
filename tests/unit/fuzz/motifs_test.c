/* Every motif parses and runs, and a mistake in one is named. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "fuzz/engine/shared_state.h"
#include "fuzz/mutator/motif_case.h"
#include "fuzz/mutator/mutation.h"
#include "fuzz/mutator/mutator.h"
#include "harness/worker/worker.h"

#define MUTANTS_TO_RUN 40
#define MOST_MUTANTS 500000
#define LEAST_SHARE 15 /* percent */
#define EVERYTHING (UINT64_MAX >> (64 - BF_FEATURE_COUNT) & ~HAS(EFA))
#define LIKE_EFA (HAS(SRD) | HAS(UD) | HAS(READ) | HAS(WR_API) | HAS(EFA) | HAS(VIRTUAL))
#define CASES_TO_PARSE 1000
#define CASES_TO_RUN 8

static void draw_case(const struct bf_motif *motif, uint64_t features, uint64_t seed,
		      struct bf_program *program)
{
	struct bf_error error;

	*program = (struct bf_program){ 0 };
	if (bf_motif_draw(motif, features, seed, program, &error))
		fail_msg("%s", error.message);
}

static void every_motif_parses(BF_UNUSED void **state)
{
	const struct bf_motifs *motifs = bf_motifs();
	unsigned uses = 0;

	for (size_t i = 0; i < motifs->count * CASES_TO_PARSE; i++) {
		const struct bf_motif *motif = &motifs->items[i / CASES_TO_PARSE];
		struct bf_program program;

		uses |= motif->use;
		if (!(motif->use & BF_MOTIF_ANY))
			continue;
		draw_case(motif, i % 2 ? EVERYTHING : LIKE_EFA, i, &program);
		assert_true(program.statement_count > 1);
		if (motif->use != BF_MOTIF_SETUP && program.statements[0].op != BF_OP_PAIR)
			fail_msg("%s does not start with its pair", motif->source.path);
		bf_program_free(&program);
	}
	assert_int_equal(uses & BF_MOTIF_ANY, BF_MOTIF_ANY);
}

/* A wrong member of a handle, which older libraries have on every XRC SRQ, changes no program's
 * course. */
static bool has_traffic_finding(const struct bf_attempt *attempt)
{
	for (size_t i = 0; i < attempt->findings.count; i++)
		if (!strstr(attempt->findings.items[i].key.check, "call.member."))
			return true;
	return false;
}

/* Whether some case runs to its end with no finding. Others may meet a library's known defects. */
static bool runs_on(struct bf_worker *worker, const struct bf_motif *motif)
{
	uint64_t features = bf_worker_device(worker)->features;
	struct bf_job job = { .execution = bf_fuzz_execution(true) };
	struct bf_attempt attempt = { 0 };
	bool has_run = false;

	for (unsigned seed = 0; seed < CASES_TO_RUN && !(motif->weight.needs & ~features); seed++) {
		struct bf_program program;
		struct bf_error error;

		draw_case(motif, features, seed, &program);
		if (bf_worker_run(worker, &program, &job, &attempt, &error))
			fail_msg("%s", error.message);
		has_run |= !attempt.outcome.skipped[0] && !has_traffic_finding(&attempt);
		bf_program_free(&program);
	}
	bf_attempt_free(&attempt);
	return has_run;
}

static void every_motif_runs(BF_UNUSED void **state)
{
	const struct bf_motifs *motifs = bf_motifs();
	struct bf_target mlx5_target = { .device = "virt_mlx5", .gid_index = -1 };
	struct bf_target efa_target = { .device = "virt_efa", .gid_index = -1 };
	struct bf_error error;
	struct bf_worker *mlx5 = bf_worker_new(&mlx5_target, &error);
	struct bf_worker *efa = bf_worker_new(&efa_target, &error);
	uint64_t available;

	if (!mlx5 || !efa)
		fail_msg("%s", error.message);
	/* An older rdma-core lacks some features. */
	available = bf_worker_device(mlx5)->features | bf_worker_device(efa)->features;
	for (size_t i = 0; i < motifs->count; i++) {
		const struct bf_motif *motif = &motifs->items[i];

		if ((motif->use & BF_MOTIF_ANY) && !(motif->weight.needs & ~available) &&
		    !runs_on(mlx5, motif) && !runs_on(efa, motif))
			fail_msg("%s runs on no virtual NIC", motif->source.path);
	}
	bf_worker_free(efa);
	bf_worker_free(mlx5);
}

static bool has_in_order(const char *trace, const char *const *words)
{
	for (; trace && *words; words++)
		trace = strstr(trace, *words);
	return trace;
}

/* Of young mutants that name the option, how many have a trace with these words, in percent. */
static unsigned share_of_mutants(struct bf_worker *worker, const char *option,
				 const char *const *words)
{
	struct bf_mutator_device device = { .features = bf_worker_device(worker)->features };
	struct bf_job job = { .execution = bf_fuzz_execution(true), .trace = true };
	struct bf_attempt attempt = { 0 };
	char text[BF_MAX_INPUT_BYTES + 1];
	unsigned named = 0, working = 0;

	for (unsigned seed = 0; named < MUTANTS_TO_RUN; seed++) {
		static const char start[] = "badflow 1\na, b = pair\npost a op=write\n";
		struct bf_text parent = { start, sizeof(start) - 1 };
		size_t length = bf_mutate(parent, parent, device, seed, text, BF_MAX_INPUT_BYTES);
		struct bf_program program = { 0 };
		struct bf_error error;

		assert_true(seed < MOST_MUTANTS);
		text[length] = '\0';
		if (!strstr(text, option))
			continue;
		if (bf_program_parse(&program, text, length, "mutant", &error) ||
		    bf_worker_run(worker, &program, &job, &attempt, &error))
			fail_msg("%s", error.message);
		named++;
		working += has_in_order(attempt.trace, words);
		bf_program_free(&program);
	}
	bf_attempt_free(&attempt);
	return 100 * working / named;
}

static void options_of_a_pair_get_to_traffic(BF_UNUSED void **state)
{
	static const char *const cases[][6] = {
		{ "log_streams=", "log_streams=", "\nwqe ", " stream=", "status=success" },
		{ "env_qp_signature=yes", "env_qp_signature=yes", "create_qp", "status=success" },
		{ "env_srq_signature=yes", "env_srq_signature=yes", "create_srq",
		  " srq=", "opcode=recv" },
	};
	struct bf_target target = { .device = "virt_mlx5", .gid_index = -1 };
	struct bf_error error;
	struct bf_worker *worker = bf_worker_new(&target, &error);

	if (!worker)
		fail_msg("%s", error.message);
	for (size_t i = 0; i < BF_COUNT(cases); i++)
		assert_in_range(share_of_mutants(worker, cases[i][0], &cases[i][1]), LEAST_SHARE,
				100);
	bf_worker_free(worker);
}

/* In how many of a thousand cases the program has `wanted`. */
static unsigned count_cases(const char *text, uint64_t features, const char *wanted)
{
	struct bf_motif motif = { 0 };
	struct bf_error error;
	unsigned count = 0;

	if (bf_motif_parse(&motif, "motifs/setup/test.bf", text, &error))
		fail_msg("%s", error.message);
	for (unsigned seed = 0; seed < 1000; seed++) {
		struct bf_program program;
		char *printed;

		draw_case(&motif, features, seed, &program);
		printed = bf_program_text(&program, NULL);
		count += !!strstr(printed, wanted);
		free(printed);
		bf_program_free(&program);
	}
	bf_motif_free(&motif);
	return count;
}

static void rows_are_drawn_by_weight_and_need(BF_UNUSED void **state)
{
	const char *text = "badflow 1\nvary op weight needs = write 1 \"\", read 3 read\n"
			   "a, b = pair\npost a op=$op\n";

	assert_in_range(count_cases(text, HAS(READ), "op=read"), 700, 800);
	assert_int_equal(count_cases(text, 0, "op=read"), 0);
}

static void an_axis_keeps_its_value_within_its_scope(BF_UNUSED void **state)
{
	const char *own = "badflow 1\nvary n = 2, 3\nsettle\nrepeat $n: repeat $n: step\n";
	const char *shared = "badflow 1\na, b = pair\nquery_qp $either_qp\nquery_qp $either_qp\n";
	const char *per_line = "badflow 1\nwhen maybe=yes: step\nwhen maybe=yes: step\n";

	assert_int_equal(count_cases(own, 0, "2") + count_cases(own, 0, "3"), 1000);
	assert_in_range(count_cases(shared, 0, "query_qp a\nquery_qp a"), 440, 560);
	assert_int_equal(count_cases(shared, 0, "query_qp a\nquery_qp b"), 0);
	assert_in_range(count_cases(per_line, 0, "step\nstep"), 200, 300);
}

static void mistakes_are_named(BF_UNUSED void **state)
{
	static const char *const mistakes[][2] = {
		{ "include nothing", "test.bf:2:9: there is no part `nothing`" },
		{ "repeat $nothing: step", "no `vary` line has `nothing`" },
		{ "when maybe=never: step", "`maybe` is never `never`" },
		{ "vary n weight = 1 0", "a weight is a number above 0" },
		{ "vary n needs = 1 magic", "unknown feature `magic`" },
		{ "vary n needs = 1 rc", "one row must need nothing" },
		{ "vary n = $n\nrepeat $n: step", "the axes name one another too deeply" },
		{ "needs !rc", "a motif cannot have `needs !`" },
		{ "repeat 2", "a block must end in the file in which it starts" },
	};

	for (size_t i = 0; i < BF_COUNT(mistakes); i++) {
		char *text = bf_format("badflow 1\n%s\n", mistakes[i][0]);
		struct bf_program program = { 0 };
		struct bf_motif motif = { 0 };
		struct bf_error error;

		assert_true(bf_motif_parse(&motif, "motifs/setup/test.bf", text, &error) ||
			    bf_motif_draw(&motif, 0, 0, &program, &error));
		if (!strstr(error.message, mistakes[i][1]))
			fail_msg("%s", error.message);
		bf_motif_free(&motif);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_motif_parses),
		cmocka_unit_test(every_motif_runs),
		cmocka_unit_test(options_of_a_pair_get_to_traffic),
		cmocka_unit_test(rows_are_drawn_by_weight_and_need),
		cmocka_unit_test(an_axis_keeps_its_value_within_its_scope),
		cmocka_unit_test(mistakes_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
