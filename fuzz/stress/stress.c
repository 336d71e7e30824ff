#include "fuzz/stress/stress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "fuzz/corpus/distill.h"
#include "fuzz/engine/monitor.h"
#include "fuzz/stress/threads.h"
#include "fuzz/triage/resume.h"
#include "fuzz/triage/triage.h"
#include "harness/run/supervisor.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define POLL_SECONDS 0.1
#define FIRST_JOURNAL 1000
#define MOST_DEATHS 20
#define MOST_KILLS 20	    /* from outside, with no program finished between them */
#define GROWTH_SECONDS 10.0 /* or half of the run: before that, a process's caches still fill */
#define RISING_SAMPLES 5    /* a cache fills and then stays; a leak rises at every look */

static const char *const gauge_names[BF_GAUGE_COUNT] = { "heap_blocks", "mappings", "descriptors",
							 "kernel_objects", "resident_kib" };

/* The stress of one device. */
struct device_stress {
	struct bf_run *run;
	struct bf_supervisor *supervisor;
	struct bf_shared_state *shared;
	struct bf_triage *triage;
	struct bf_texts programs;
	struct bf_stress_report *report;
	uint64_t deadline;
	unsigned deaths, kills;
	bool judges_growth;
};

static uint64_t executions(const struct bf_shared_state *shared)
{
	return bf_shared_tally(shared, (struct bf_tally){ 0 }).executions;
}

static int monitor(void *context, struct bf_error *error)
{
	struct device_stress *stress = context;
	struct bf_shared_state *shared = stress->shared;
	struct bf_sample sample = { .findings = stress->run->findings.count };

	for (struct bf_worker_slot *slot = shared->slots; slot < shared->slots + shared->slot_count;
	     slot++) {
		if (slot->error.message[0]) {
			*error = slot->error;
			return -1;
		}
		bf_monitor_check_hang(shared, slot);
	}
	bf_json_tally(stress->run->folder.run, "kills", bf_monitor_report_kills(shared));
	if (bf_triage_candidates(stress->triage, UINT64_MAX, error) ||
	    (shared->fatal && bf_supervisor_check(stress->supervisor, error)))
		return -1;
	shared->fatal = false;
	bf_progress("%s: %" PRIu64 " programs; %zu new findings", shared->device.name,
		    executions(shared), bf_run_new_findings(stress->run));
	if (bf_stop_requested())
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted");
	return bf_folder_sample(&stress->run->folder, &sample, error);
}

/* Returns 1 if the process died before its time. */
static int run_process(struct device_stress *stress, struct bf_error *error)
{
	struct bf_shared_state *shared = stress->shared;
	uint64_t before = executions(shared);
	pid_t child = fork();
	int ending;

	if (child < 0)
		return bf_file_fail(error, "start a process for", shared->device.name);
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGTERM, SIG_DFL);
		bf_stress_threads_main(shared, &stress->programs, stress->deadline, stress->report);
	}
	while (!bf_process_reap(child, POLL_SECONDS, &ending)) {
		if (monitor(stress, error)) {
			kill(child, SIGKILL);
			bf_process_reap(child, 1, NULL);
			return -1;
		}
	}
	if (bf_monitor_reap(shared, shared->slots, shared->slot_count, ending))
		stress->kills = executions(shared) == before ? stress->kills + 1 : 0;
	else
		stress->deaths += ending != 0;
	return monitor(stress, error) ?: ending != 0;
}

static bool keeps_rising(const struct bf_stress_report *report, enum bf_gauge gauge)
{
	for (unsigned back = 1; back <= RISING_SAMPLES; back++)
		if (back >= report->sample_count ||
		    report->samples[report->sample_count - back][gauge] <=
			    report->samples[report->sample_count - back - 1][gauge])
			return false;
	return true;
}

static int report_leak(struct device_stress *stress, enum bf_gauge gauge, int64_t growth,
		       struct bf_error *error)
{
	struct bf_key key = { .operation = "stress",
			      .fault = "none",
			      .expected = "no growth",
			      .observed = "growth" };
	struct bf_finding finding;

	snprintf(key.check, sizeof(key.check), "stress.%s", gauge_names[gauge]);
	bf_finding_init(&finding, &stress->shared->device, "resources", &key);
	snprintf(finding.title, sizeof(finding.title), "%s keep growing under stress",
		 gauge_names[gauge]);
	snprintf(finding.detail, sizeof(finding.detail),
		 "%" PRId64 " more at the last look than at the first", growth);
	if (bf_run_recognise(stress->run, &stress->shared->device, &finding))
		return 0;
	return bf_run_add_finding(stress->run, &finding, &(struct bf_evidence){ 0 }, error);
}

static int conclude(struct device_stress *stress, struct bf_error *error)
{
	const struct bf_stress_report *report = stress->report;
	const int64_t *first = report->samples[0],
		      *last = report->samples[BF_MAX(report->sample_count, 1) - 1];
	uint64_t free_runs = bf_shared_tally(stress->shared, (struct bf_tally){ 0 }).free_runs;
	json_t *figures =
		json_pack("{sfsfsI}", "bystander_alone", report->alone, "bystander_disturbed",
			  report->disturbed, "free_runs", (json_int_t)free_runs);
	int64_t growth[BF_GAUGE_COUNT];
	int status = 0;

	for (enum bf_gauge gauge = 0; gauge < BF_GAUGE_COUNT; gauge++) {
		growth[gauge] = last[gauge] - first[gauge];
		json_object_set_new(figures, gauge_names[gauge], json_integer(growth[gauge]));
		/* The resident size is badflow's own too, so it is shown and not judged. */
		if (!status && stress->judges_growth && gauge != BF_GAUGE_RESIDENT &&
		    keeps_rising(report, gauge))
			status = report_leak(stress, gauge, growth[gauge], error);
	}
	bf_run_note(stress->run, "stress", stress->shared->device.name, figures);
	bf_say(stdout, BF_PLAIN,
	       "%s: %" PRIu64
	       " runs of %zu programs. The bystander made %.0f requests a second, and %.0f alone.",
	       stress->shared->device.name, executions(stress->shared), stress->programs.count,
	       report->disturbed, report->alone);
	bf_say(stdout, BF_PLAIN, "  Free threads shared objects in %" PRIu64 " runs.", free_runs);
	bf_say(stdout, BF_PLAIN,
	       "  Growth: %" PRId64 " heap blocks, %" PRId64 " mappings, %" PRId64
	       " descriptors, %" PRId64 " kernel objects, %" PRId64 " KiB resident.",
	       growth[BF_GAUGE_HEAP], growth[BF_GAUGE_MAPPINGS], growth[BF_GAUGE_DESCRIPTORS],
	       growth[BF_GAUGE_OBJECTS], growth[BF_GAUGE_RESIDENT]);
	if (!stress->judges_growth)
		bf_say(stdout, BF_YELLOW,
		       "  The last process started late, so its growth is not judged.");
	return status;
}

static int run_until_deadline(struct device_stress *stress, double seconds, struct bf_error *error)
{
	const char *device = stress->shared->device.name;
	int status = 1;

	stress->deadline = bf_now() + seconds * 1e9;
	while (status == 1 && bf_now() < stress->deadline) {
		if (stress->kills == MOST_KILLS)
			return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR, device);
		if (stress->deaths > MOST_DEATHS)
			return bf_fail(error, BF_EXIT_ENVIRONMENT,
				       "%s cannot go on: its process has died %u times", device,
				       stress->deaths);
		stress->judges_growth =
			bf_now() + BF_MIN(seconds / 2, GROWTH_SECONDS) * 1e9 <= stress->deadline;
		status = run_process(stress, error);
	}
	return BF_MIN(status, 0);
}

/* Programs that show a finding alone are reported and left out, so the rest needs threads. */
static int stress_programs(struct device_stress *stress, double seconds, struct bf_error *error)
{
	int status = bf_distill(&stress->programs, stress->shared, monitor, stress, error);

	/* No thread can have had a part in what has been seen so far. */
	status = status ?: bf_triage_flush(stress->triage, true, error);
	if (!status && !stress->programs.count)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "no program runs cleanly on %s",
			       stress->shared->device.name);
	return -(status || run_until_deadline(stress, seconds, error) || conclude(stress, error) ||
		 bf_supervisor_check(stress->supervisor, error));
}

static int stress_device(struct device_stress *stress, const struct bf_stress_options *options,
			 struct bf_error *error)
{
	struct bf_shared_state *shared = stress->shared;
	struct bf_folder *folder = &stress->run->folder;
	struct bf_error later;
	struct bf_tally sum;
	int status;

	BF_SET_TEXT(shared->run, folder->path);
	shared->first_journal = FIRST_JOURNAL;
	stress->triage =
		bf_triage_new(stress->run, shared, bf_supervisor_defects(stress->supervisor));
	stress->report = mmap(NULL, sizeof(*stress->report), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	status = stress->report == MAP_FAILED ? bf_fail(error, BF_EXIT_ENVIRONMENT, "out of memory")
					      : stress_programs(stress, options->seconds, error);
	/* Nothing runs on the slots any more. */
	for (unsigned slot = 0; slot < shared->slot_count; slot++)
		bf_journal_close(bf_shared_journal(shared, slot, &later));
	sum = bf_shared_tally(shared, (struct bf_tally){ 0 });
	bf_json_tally(bf_folder_by_device(folder, "device_requests"), shared->device.name,
		      sum.requests);
	bf_json_tally(folder->run, "gave_up", sum.gave_up);
	folder->executions += sum.executions;
	status = bf_triage_flush(stress->triage, true, status ? &later : error) ?: status;
	bf_triage_free(stress->triage);
	munmap(stress->report, sizeof(*stress->report));
	return status;
}

static int prepare(struct device_stress *stress, const struct bf_settings *settings, size_t index,
		   const struct bf_stress_options *options, struct bf_error *error)
{
	struct bf_target target = bf_settings_target(settings, index, 1);

	stress->supervisor = bf_supervisor_prepare(settings, index, error);
	if (stress->supervisor)
		stress->shared = bf_shared_new(&target, bf_supervisor_device(stress->supervisor),
					       options->jobs + 1, error);
	return stress->shared ? bf_load_seeds(&stress->programs, &options->paths, settings->require,
					      &stress->shared->device, error)
			      : -1;
}

int bf_stress(const struct bf_settings *settings, const struct bf_stress_options *options,
	      char **folder, struct bf_error *error)
{
	size_t count = settings->devices.count;
	struct device_stress *stresses = bf_alloc(count, sizeof(*stresses));
	struct bf_supervisor *supervisors[count];
	struct bf_run run = { 0 };
	int status = 0;

	for (size_t i = 0; i < count && !status; i++) {
		stresses[i].run = &run;
		status = prepare(&stresses[i], settings, i, options, error);
		supervisors[i] = stresses[i].supervisor;
	}
	status = status ?: bf_resume(&run, settings, supervisors, error);
	*folder = status ? NULL : bf_strdup(run.folder.path);
	for (size_t i = 0; i < count; i++) {
		if (!status)
			status = bf_folder_save(&run.folder, "running", error)
					 ?: stress_device(&stresses[i], options, error);
		bf_supervisor_free(stresses[i].supervisor);
		bf_shared_free(stresses[i].shared);
		bf_texts_free(&stresses[i].programs);
	}
	if (*folder)
		status = bf_folder_finish(&run.folder, status, error);
	bf_run_close(&run);
	free(stresses);
	return status;
}
