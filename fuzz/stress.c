#include "fuzz/stress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "fuzz/crowd.h"
#include "fuzz/distill.h"
#include "fuzz/resume.h"
#include "fuzz/triage.h"
#include "harness/run/supervisor.h"
#include "src/util/files.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define GLANCE_SECONDS 0.1
#define FIRST_JOURNAL 1000
#define MOST_DEATHS 20
#define MOST_KILLS 20	    /* from outside, with no program finished between them */
#define GROWTH_SECONDS 10.0 /* or half of the run: before that, a process's caches still fill */
#define RISING_SAMPLES 5    /* a cache fills and then stays; a leak rises at every look */

static const char *const gauge_names[BF_GAUGE_COUNT] = { "heap_blocks", "mappings", "descriptors",
							 "kernel_objects", "resident_kib" };

/* The stress of one device. */
struct arena {
	struct bf_run *run;
	struct bf_supervisor *supervisor;
	struct bf_board *board;
	struct bf_triage *triage;
	struct bf_texts programs;
	struct bf_crowd_report *report;
	uint64_t deadline;
	unsigned deaths, kills;
	bool judges_growth;
};

static uint64_t executions(const struct bf_board *board)
{
	uint64_t count = 0;

	for (unsigned seat = 0; seat < board->seat_count; seat++)
		count += board->seats[seat].tally.executions;
	return count;
}

static int look(void *context, struct bf_error *error)
{
	struct arena *arena = context;
	struct bf_board *board = arena->board;
	struct bf_sample sample = { .findings = arena->run->findings.count };

	for (struct bf_seat *seat = board->seats; seat < board->seats + board->seat_count; seat++) {
		if (seat->error.message[0]) {
			*error = seat->error;
			return -1;
		}
		bf_board_watch(board, seat);
	}
	bf_json_tally(arena->run->folder.run, "kills", bf_board_report_kills(board));
	if (bf_triage_mail(arena->triage, UINT64_MAX, error) ||
	    (board->fatal && bf_supervisor_check(arena->supervisor, error)))
		return -1;
	board->fatal = false;
	bf_progress("%s: %" PRIu64 " programs; %zu new findings", board->device.name,
		    executions(board), bf_run_new_findings(arena->run));
	if (bf_stop_requested())
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted");
	return bf_folder_sample(&arena->run->folder, &sample, error);
}

/* Returns 1 if the crowd died before its time. */
static int run_crowd(struct arena *arena, struct bf_error *error)
{
	struct bf_board *board = arena->board;
	uint64_t before = executions(board);
	pid_t child = fork();
	int ending;

	if (child < 0)
		return bf_file_fail(error, "start a process for", board->device.name);
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGTERM, SIG_DFL);
		bf_crowd_main(board, &arena->programs, arena->deadline, arena->report);
	}
	while (!bf_process_reap(child, GLANCE_SECONDS, &ending)) {
		if (look(arena, error)) {
			kill(child, SIGKILL);
			bf_process_reap(child, 1, NULL);
			return -1;
		}
	}
	if (bf_board_reap(board, board->seats, board->seat_count, ending))
		arena->kills = executions(board) == before ? arena->kills + 1 : 0;
	else
		arena->deaths += ending != 0;
	return look(arena, error) ?: ending != 0;
}

static bool keeps_rising(const struct bf_crowd_report *report, enum bf_gauge gauge)
{
	for (unsigned back = 1; back <= RISING_SAMPLES; back++)
		if (back >= report->sample_count ||
		    report->samples[report->sample_count - back][gauge] <=
			    report->samples[report->sample_count - back - 1][gauge])
			return false;
	return true;
}

static int report_leak(struct arena *arena, enum bf_gauge gauge, int64_t growth,
		       struct bf_error *error)
{
	struct bf_key key = { .operation = "stress",
			      .fault = "none",
			      .expected = "no growth",
			      .observed = "growth" };
	struct bf_finding finding;

	snprintf(key.check, sizeof(key.check), "stress.%s", gauge_names[gauge]);
	bf_finding_init(&finding, &arena->board->device, "resources", &key);
	snprintf(finding.title, sizeof(finding.title), "%s keep growing under stress",
		 gauge_names[gauge]);
	snprintf(finding.detail, sizeof(finding.detail),
		 "%" PRId64 " more at the last look than at the first", growth);
	if (bf_run_recognise(arena->run, &arena->board->device, &finding))
		return 0;
	return bf_run_add_finding(arena->run, &finding, &(struct bf_evidence){ 0 }, error);
}

static int conclude(struct arena *arena, struct bf_error *error)
{
	const struct bf_crowd_report *report = arena->report;
	const int64_t *first = report->samples[0],
		      *last = report->samples[BF_MAX(report->sample_count, 1) - 1];
	json_t *figures = json_pack("{sfsf}", "bystander_alone", report->alone,
				    "bystander_disturbed", report->disturbed);
	int64_t growth[BF_GAUGE_COUNT];
	int status = 0;

	for (enum bf_gauge gauge = 0; gauge < BF_GAUGE_COUNT; gauge++) {
		growth[gauge] = last[gauge] - first[gauge];
		json_object_set_new(figures, gauge_names[gauge], json_integer(growth[gauge]));
		/* The resident size is badflow's own too, so it is shown and not judged. */
		if (!status && arena->judges_growth && gauge != BF_GAUGE_RESIDENT &&
		    keeps_rising(report, gauge))
			status = report_leak(arena, gauge, growth[gauge], error);
	}
	bf_run_note(arena->run, "stress", arena->board->device.name, figures);
	bf_say(stdout, BF_PLAIN,
	       "%s: %" PRIu64
	       " runs of %zu programs. The bystander made %.0f requests a second, and %.0f alone.",
	       arena->board->device.name, executions(arena->board), arena->programs.count,
	       report->disturbed, report->alone);
	bf_say(stdout, BF_PLAIN,
	       "  Growth: %" PRId64 " heap blocks, %" PRId64 " mappings, %" PRId64
	       " descriptors, %" PRId64 " kernel objects, %" PRId64 " KiB resident.",
	       growth[BF_GAUGE_HEAP], growth[BF_GAUGE_MAPPINGS], growth[BF_GAUGE_DESCRIPTORS],
	       growth[BF_GAUGE_OBJECTS], growth[BF_GAUGE_RESIDENT]);
	if (!arena->judges_growth)
		bf_say(stdout, BF_YELLOW,
		       "  The last process started late, so its growth is not judged.");
	return status;
}

static int run_crowds(struct arena *arena, double seconds, struct bf_error *error)
{
	const char *device = arena->board->device.name;
	int status = 1;

	arena->deadline = bf_now() + seconds * 1e9;
	while (status == 1 && bf_now() < arena->deadline) {
		if (arena->kills == MOST_KILLS)
			return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR, device);
		if (arena->deaths > MOST_DEATHS)
			return bf_fail(error, BF_EXIT_ENVIRONMENT,
				       "%s cannot go on: its process has died %u times", device,
				       arena->deaths);
		arena->judges_growth =
			bf_now() + BF_MIN(seconds / 2, GROWTH_SECONDS) * 1e9 <= arena->deadline;
		status = run_crowd(arena, error);
	}
	return BF_MIN(status, 0);
}

/* Programs that show a finding on their own are reported and left out, so the rest is the crowd's.
 */
static int stress(struct arena *arena, double seconds, struct bf_error *error)
{
	int status = bf_distill(&arena->programs, arena->board, look, arena, error);

	/* No thread can have had a part in what has been seen so far. */
	status = status ?: bf_triage_flush(arena->triage, true, error);
	if (!status && !arena->programs.count)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "no program runs cleanly on %s",
			       arena->board->device.name);
	return -(status || run_crowds(arena, seconds, error) || conclude(arena, error) ||
		 bf_supervisor_check(arena->supervisor, error));
}

static int stress_device(struct arena *arena, const struct bf_stress_options *options,
			 struct bf_error *error)
{
	struct bf_board *board = arena->board;
	struct bf_error later;
	int status;

	BF_SET_TEXT(board->run, arena->run->folder.path);
	board->first_journal = FIRST_JOURNAL;
	arena->triage = bf_triage_new(arena->run, board, bf_supervisor_defects(arena->supervisor),
				      FIRST_JOURNAL + board->seat_count);
	arena->report = mmap(NULL, sizeof(*arena->report), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	status = arena->report == MAP_FAILED ? bf_fail(error, BF_EXIT_ENVIRONMENT, "out of memory")
					     : stress(arena, options->seconds, error);
	for (unsigned seat = 0; seat < board->seat_count; seat++) {
		bf_board_drop_journal(board, seat);
		bf_folder_add_requests(&arena->run->folder, board->device.name,
				       board->seats[seat].tally.requests);
		bf_json_tally(arena->run->folder.run, "gave_up", board->seats[seat].tally.gave_up);
	}
	arena->run->folder.executions += executions(board);
	status = bf_triage_flush(arena->triage, true, status ? &later : error) ?: status;
	bf_triage_free(arena->triage);
	munmap(arena->report, sizeof(*arena->report));
	return status;
}

static int prepare(struct arena *arena, const struct bf_settings *settings, size_t index,
		   const struct bf_stress_options *options, struct bf_error *error)
{
	struct bf_target target = bf_settings_target(settings, index, 1);

	arena->supervisor = bf_supervisor_prepare(settings, index, error);
	if (arena->supervisor)
		arena->board = bf_board_new(&target, bf_supervisor_device(arena->supervisor),
					    options->jobs + 1, error);
	return arena->board ? bf_load_seeds(&arena->programs, &options->paths, settings->require,
					    &arena->board->device, error)
			    : -1;
}

static int open_run(struct bf_run *run, const struct bf_settings *settings, struct arena *arenas,
		    struct bf_error *error)
{
	if (bf_run_open(run, settings, "", error))
		return -1;
	for (size_t i = 0; i < settings->devices.count; i++) {
		arenas[i].run = run;
		if (bf_supervisor_attach(arenas[i].supervisor, run, error))
			return -1;
	}
	bf_folder_check_profile(&run->folder, settings->target.profile);
	for (size_t i = 0; i < settings->devices.count; i++)
		if (bf_resume(run, i, arenas[i].supervisor, error))
			return -1;
	return 0;
}

int bf_stress(const struct bf_settings *settings, const struct bf_stress_options *options,
	      char **folder, struct bf_error *error)
{
	size_t count = settings->devices.count;
	struct arena *arenas = bf_alloc(count, sizeof(*arenas));
	struct bf_run run = { 0 };
	struct bf_error later;
	int status = 0;

	for (size_t i = 0; i < count && !status; i++)
		status = prepare(&arenas[i], settings, i, options, error);
	status = status ?: open_run(&run, settings, arenas, error);
	*folder = status ? NULL : bf_strdup(run.folder.path);
	for (size_t i = 0; i < count; i++) {
		if (!status)
			status = bf_folder_save(&run.folder, "running", error)
					 ?: stress_device(&arenas[i], options, error);
		bf_supervisor_free(arenas[i].supervisor);
		if (arenas[i].board)
			bf_board_free(arenas[i].board);
		bf_texts_free(&arenas[i].programs);
	}
	if (*folder && !status)
		status = bf_folder_save(&run.folder, "complete", error);
	else if (*folder)
		bf_folder_save(&run.folder, bf_stop_requested() ? "interrupted" : "aborted",
			       &later);
	bf_run_close(&run);
	free(arenas);
	return status;
}
