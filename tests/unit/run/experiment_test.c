/* Whose a finding is, where it shows only now and then. */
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
	bool is_virtual;
	bool is_unrelated; /* it is of objects that the trigger did not touch, and not late */
	bf_trigger_set trigger;
};

#define RUNS(...) ((struct script){ .runs = __VA_ARGS__ })

static int run_script(void *context, const struct bf_program *program BF_UNUSED,
		      const struct bf_job *job, struct bf_attempt *attempt,
		      struct bf_error *error BF_UNUSED)
{
	struct script *script = context;
	const char **next = &script->runs[!!(job->execution.repairs & script->trigger)];
	struct bf_finding finding = {
		.key = { "rxe", "get_cq_event", "event.notification", "none", "event", "none" },
		.kind = "event",
		.late = !script->is_unrelated,
		.candidates = { script->trigger, script->is_unrelated ? 0 : script->trigger, 0 },
	};

	bf_attempt_free(attempt);
	if (**next && *(*next)++ == 'x')
		bf_findings_add(&attempt->findings, &finding);
	return 0;
}

static bool is_known(struct script script)
{
	struct bf_device rxe = { .provider = "rxe",
				 .features = script.is_virtual ? BF_BIT(BF_HAS_VIRTUAL) : 0 };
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
	assert_true(is_known(RUNS({ "xx", "" })));
	assert_true(is_known(RUNS({ "x..x", "" })));
}

static void what_shows_once_proves_nothing(void **state BF_UNUSED)
{
	assert_false(is_known(RUNS({ "x", "" })));
}

static void what_comes_back_after_the_repair_is_new(void **state BF_UNUSED)
{
	assert_false(is_known(RUNS({ "xx", "x" })));
	assert_false(is_known(RUNS({ "x..x", "....x" })));
}

static void a_stray_write_explains_only_what_a_virtual_nic_does_not_repeat(void **state BF_UNUSED)
{
	assert_true(is_known(RUNS({ "x", "" }, .is_virtual = true, .is_unrelated = true)));
	assert_false(is_known(RUNS({ "x..x", "" }, .is_virtual = true, .is_unrelated = true)));
	assert_false(is_known(RUNS({ "x", "" }, .is_unrelated = true)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_the_repair_keeps_away_is_known),
		cmocka_unit_test(what_shows_once_proves_nothing),
		cmocka_unit_test(what_comes_back_after_the_repair_is_new),
		cmocka_unit_test(a_stray_write_explains_only_what_a_virtual_nic_does_not_repeat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
