/* Whose a missed deadline is, where it shows only now and then. */
#include "harness/baseline/experiment.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char baseline_text[] =
	"{\"format\": 2, \"entries\": [{\"name\": \"it\", \"kind\": \"defect\", \"reason\": "
	"\"why\", "
	"\"provider\": \"rxe\", \"trigger\": \"create_cq via=ex\", \"repair\": \"via=plain\"}]}";

/* An `x` for each run that shows the finding, without and with the repair. Later runs do not. */
struct script {
	const char *runs[2];
	bf_trigger_set trigger;
};

static int run_script(void *context, const struct bf_program *program BF_UNUSED,
		      const struct bf_job *job, struct bf_attempt *attempt,
		      struct bf_error *error BF_UNUSED)
{
	struct script *script = context;
	const char **next = &script->runs[!!(job->execution.repairs & script->trigger)];
	struct bf_finding finding = {
		.key = { "rxe", "get_cq_event", "event.notification", "none", "event", "none" },
		.kind = "event",
		.late = true,
		.candidates = { script->trigger, script->trigger, 0 },
	};

	bf_attempt_free(attempt);
	if (**next && *(*next)++ == 'x')
		bf_findings_add(&attempt->findings, &finding);
	return 0;
}

static bool is_known(const char *plain, const char *repaired)
{
	static const struct bf_device rxe = { .name = "rxe0", .provider = "rxe", .library = "44" };
	struct script script = { .runs = { plain, repaired } };
	struct bf_conclusions conclusions = { 0 };
	struct bf_program program = { 0 };
	struct bf_experiment experiment = { .runner = { run_script, &script }, &program };
	struct bf_known_defects *defects;
	struct bf_baseline baseline;
	struct bf_error error;
	bool known;

	if (bf_baseline_parse(&baseline, baseline_text, strlen(baseline_text), "b.json", &error))
		fail_msg("%s", error.message);
	experiment.defects = defects = bf_known_defects_new(&baseline, &rxe, "6.12", &error);
	defects->items[0].state = BF_ENTRY_SHOWN;
	script.trigger = defects->items[0].trigger;
	assert_int_equal(bf_experiment_run(&experiment, &conclusions, &error), 0);
	assert_true(conclusions.count);
	known = !bf_first_new(&conclusions);
	bf_conclusions_free(&conclusions);
	bf_known_defects_free(defects);
	bf_baseline_free(&baseline);
	return known;
}

static void what_the_repair_keeps_away_is_known(void **state BF_UNUSED)
{
	assert_true(is_known("xx", ""));
	assert_true(is_known("x..x", ""));
}

static void what_shows_once_proves_nothing(void **state BF_UNUSED)
{
	assert_false(is_known("x", ""));
}

static void what_comes_back_after_the_repair_is_new(void **state BF_UNUSED)
{
	assert_false(is_known("xx", "x"));
	assert_false(is_known("x..x", "....x"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_the_repair_keeps_away_is_known),
		cmocka_unit_test(what_shows_once_proves_nothing),
		cmocka_unit_test(what_comes_back_after_the_repair_is_new),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
