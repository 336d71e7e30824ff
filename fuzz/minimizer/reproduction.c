#include "fuzz/minimizer/reproduction.h"

#include <string.h>

#include "harness/run/selection.h"
#include "src/util/files.h"
#include "src/vnic/control.h"

#define TRIES 3

static const struct bf_conclusion *choose(const struct bf_reproduction *reproduction)
{
	const struct bf_conclusions *conclusions = &reproduction->conclusions;

	return (reproduction->saved.id[0] ? bf_conclusions_find(conclusions, &reproduction->saved) : NULL)
		       ?: bf_first_new(conclusions) ?: conclusions->items;
}

/* Returns 1 if the program shows a finding on this target. */
static int try_on(struct bf_reproduction *reproduction, const struct bf_target *target,
		  struct bf_error *error)
{
	struct bf_minimization *minimization = &reproduction->minimization;
	struct bf_experiment experiment = { .program = &reproduction->cases.cases->program,
					    .job.trace = true,
					    .tries_repairs = true };

	bf_worker_free(minimization->worker);
	bf_known_defects_free(reproduction->defects);
	minimization->worker = bf_worker_new(target, error);
	reproduction->defects = NULL;
	if (minimization->worker)
		reproduction->defects =
			bf_known_defects_new(&reproduction->baseline,
					     bf_worker_device(minimization->worker), NULL, error);
	if (!reproduction->defects)
		return -1;
	minimization->defects = experiment.defects = reproduction->defects;
	experiment.runner = bf_worker_runner(minimization->worker);
	for (unsigned i = 0; i < TRIES && !reproduction->conclusion; i++) {
		if (bf_experiment_run(&experiment, &reproduction->conclusions, error))
			return -1;
		reproduction->conclusion = choose(reproduction);
	}
	if (!reproduction->conclusion)
		return 0;
	minimization->finding = reproduction->conclusion->finding;
	minimization->job = bf_conclusion_job(reproduction->conclusion, minimization->job);
	return 1;
}

int bf_reproduction_open(struct bf_reproduction *reproduction, const struct bf_settings *settings,
			 const struct bf_strings *paths, struct bf_error *error)
{
	struct bf_selection selection = { .paths = *paths };
	struct bf_error no_finding;
	int shows = 0;

	if (paths->count != 1)
		return bf_fail(error, BF_EXIT_USAGE, "name one program or finding");
	if (bf_selection_load(&selection, &reproduction->cases, error) ||
	    bf_baseline_load(&reproduction->baseline, settings->baseline, error))
		return -1;
	if (reproduction->cases.count != 1)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s holds %zu cases. Sweep it, and name one of the findings",
			       paths->items[0], reproduction->cases.count);
	if (bf_finding_load(&reproduction->saved, paths->items[0], &no_finding))
		reproduction->saved = (struct bf_finding){ 0 };
	for (size_t i = 0; i < settings->devices.count && !shows; i++) {
		struct bf_target target = bf_settings_target(settings, i, 1);

		if (settings->has_default_devices &&
		    bf_vnic_is_device(reproduction->saved.device)) {
			target.device = reproduction->saved.device;
			bf_target_follow_finding(&target, reproduction->saved.options);
		}
		shows = try_on(reproduction, &target, error);
	}
	if (!shows)
		return bf_fail(error, BF_EXIT_USAGE, "%s shows no finding on %s%s", paths->items[0],
			       bf_worker_device(reproduction->minimization.worker)->name,
			       settings->has_default_devices
				       ? ". If it needs another device, name that with -d"
				       : "");
	return BF_MIN(shows, 0);
}

void bf_reproduction_close(struct bf_reproduction *reproduction)
{
	bf_worker_free(reproduction->minimization.worker);
	bf_conclusions_free(&reproduction->conclusions);
	bf_known_defects_free(reproduction->defects);
	bf_baseline_free(&reproduction->baseline);
	bf_cases_free(&reproduction->cases);
}

int bf_reproduction_write(const char *path, const char *text, struct bf_error *error)
{
	if (path)
		return bf_file_write(path, text, strlen(text), error);
	return fputs(text, stdout) < 0 || fflush(stdout)
		       ? bf_file_fail(error, "write", "standard output")
		       : 0;
}
