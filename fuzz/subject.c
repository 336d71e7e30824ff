#include "fuzz/subject.h"

#include <string.h>

#include "harness/run/choice.h"
#include "src/util/files.h"
#include "src/vnic/control.h"

#define TRIES 3

static const struct bf_conclusion *choose(const struct bf_subject *subject)
{
	const struct bf_conclusions *conclusions = &subject->conclusions;

	return (subject->saved.id[0] ? bf_conclusions_find(conclusions, &subject->saved) : NULL)
		       ?: bf_first_new(conclusions) ?: conclusions->items;
}

/* Returns 1 if the program shows a finding on this target. */
static int try_on(struct bf_subject *subject, const struct bf_target *target,
		  struct bf_error *error)
{
	struct bf_reduction *reduction = &subject->reduction;
	struct bf_experiment experiment = { .program = &subject->cases.cases->program,
					    .job.trace = true,
					    .tries_repairs = true };

	bf_worker_free(reduction->worker);
	bf_known_defects_free(subject->defects);
	reduction->worker = bf_worker_new(target, error);
	subject->defects =
		reduction->worker
			? bf_known_defects_new(&subject->baseline,
					       bf_worker_device(reduction->worker), NULL, error)
			: NULL;
	if (!subject->defects)
		return -1;
	reduction->defects = experiment.defects = subject->defects;
	experiment.runner = bf_worker_runner(reduction->worker);
	for (unsigned i = 0; i < TRIES && !subject->conclusion; i++) {
		if (bf_experiment_run(&experiment, &subject->conclusions, error))
			return -1;
		subject->conclusion = choose(subject);
	}
	if (!subject->conclusion)
		return 0;
	reduction->finding = subject->conclusion->finding;
	reduction->job = bf_conclusion_job(subject->conclusion, reduction->job);
	return 1;
}

int bf_subject_open(struct bf_subject *subject, const struct bf_settings *settings,
		    const struct bf_strings *paths, struct bf_error *error)
{
	struct bf_choice choice = { .paths = *paths };
	struct bf_error no_finding;
	int shows = 0;

	if (paths->count != 1)
		return bf_fail(error, BF_EXIT_USAGE, "name one program or finding");
	if (bf_choice_load(&choice, &subject->cases, error) ||
	    bf_baseline_load(&subject->baseline, settings->baseline, error))
		return -1;
	if (subject->cases.count != 1)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s holds %zu cases. Sweep it, and name one of the findings",
			       paths->items[0], subject->cases.count);
	if (bf_finding_load(&subject->saved, paths->items[0], &no_finding))
		subject->saved = (struct bf_finding){ 0 };
	for (size_t i = 0; i < settings->devices.count && !shows; i++) {
		struct bf_target target = bf_settings_target(settings, i, 1);

		if (settings->has_default_devices && bf_vnic_is_device(subject->saved.device))
			target.device = subject->saved.device;
		shows = try_on(subject, &target, error);
	}
	if (!shows)
		return bf_fail(error, BF_EXIT_USAGE, "%s shows no finding on %s%s", paths->items[0],
			       bf_worker_device(subject->reduction.worker)->name,
			       settings->has_default_devices
				       ? ". If it needs another device, name that with -d"
				       : "");
	return BF_MIN(shows, 0);
}

void bf_subject_close(struct bf_subject *subject)
{
	bf_worker_free(subject->reduction.worker);
	bf_conclusions_free(&subject->conclusions);
	bf_known_defects_free(subject->defects);
	bf_baseline_free(&subject->baseline);
	bf_cases_free(&subject->cases);
}

int bf_subject_write(const char *path, const char *text, struct bf_error *error)
{
	if (path)
		return bf_file_write(path, text, strlen(text), error);
	return fputs(text, stdout) < 0 || fflush(stdout)
		       ? bf_file_fail(error, "write", "standard output")
		       : 0;
}
