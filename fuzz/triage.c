#include "fuzz/triage.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/reduce.h"
#include "run/journal.h"
#include "run/terminal.h"

#define MINIMIZE_SECONDS 10.0
#define LEAST_MINIMIZE_SECONDS 0.3
#define FIRST_DETOUR_SECONDS 60
#define TRIES 10
#define HANG_TRIES 2
#define CONFIRMING_TRIES 3
#define VIRTUAL_HANG_SECONDS 1
#define TRIAL_HANG_SECONDS 0.1 /* while minimising a hang; the result gets the full time */
#define MOST_CHANCES 8 /* inputs with one key that may fail to repeat before we stop asking */

/* What became of one of the board's sightings. */
struct verdict {
	char id[BF_FINDING_ID_SIZE];
	uint64_t counted;
	unsigned chances;
	struct bf_candidate *unrepeated;
};

struct bf_triage {
	struct bf_run *run;
	struct bf_board *board;
	struct bf_target target;
	struct bf_worker *worker;
	struct bf_journal *journal;
	unsigned journal_slot;
	struct bf_attempt attempt;
	struct verdict verdicts[BF_BOARD_SIGHTINGS];
};

struct bf_triage *bf_triage_new(struct bf_run *run, struct bf_board *board, unsigned journal_slot)
{
	struct bf_triage *triage = bf_alloc(1, sizeof(*triage));

	triage->run = run;
	triage->board = board;
	triage->target = bf_board_target(board);
	triage->journal_slot = journal_slot;
	return triage;
}

void bf_triage_free(struct bf_triage *triage)
{
	if (!triage)
		return;
	for (size_t i = 0; i < BF_BOARD_SIGHTINGS; i++)
		free(triage->verdicts[i].unrepeated);
	bf_worker_free(triage->worker);
	bf_attempt_free(&triage->attempt);
	free(triage);
}

static bool is_virtual(const struct bf_triage *triage)
{
	return triage->board->device.features & BF_BIT(BF_HAS_VIRTUAL);
}

static bool is_hang(const struct bf_finding *finding)
{
	return !strcmp(finding->kind, "hang");
}

/* A dying engine knows less of its crash than a worker does, so any crash will do. */
static const struct bf_finding *confirmation(const struct bf_attempt *attempt,
					     const struct bf_finding *seen)
{
	const struct bf_finding *first = attempt->findings.count ? attempt->findings.items : NULL;

	if (first && (bf_key_is_crash(&seen->key) || attempt->died))
		return first;
	return bf_attempt_shows(attempt, seen);
}

static int confirm(struct bf_triage *triage, const struct bf_program *program,
		   struct bf_reduction *reduction, bool *repeats, struct bf_error *error)
{
	const struct bf_finding *shown = NULL;

	for (unsigned i = 0; i < CONFIRMING_TRIES && !shown; i++) {
		bf_worker_refresh(triage->worker);
		if (bf_worker_run(triage->worker, program, &reduction->job, &triage->attempt,
				  error))
			return -1;
		shown = confirmation(&triage->attempt, &reduction->finding);
	}
	*repeats = shown;
	if (shown)
		reduction->finding = *shown;
	return 0;
}

static int save(struct bf_triage *triage, struct bf_finding *finding, const char *program,
		const char *trace, struct bf_error *error)
{
	struct bf_evidence evidence = { program, trace, triage->target.profile };

	if (bf_run_recognise(triage->run, &triage->board->device, finding))
		return 0;
	bf_finding_set_options(finding, &triage->target);
	return bf_run_add_finding(triage->run, finding, &evidence, error);
}

/* Runs the small program in fresh processes, and saves the first run that shows the finding. */
static int measure_and_save(struct bf_triage *triage, const struct bf_program *program,
			    struct bf_reduction *reduction, struct bf_error *error)
{
	struct bf_finding *finding = &reduction->finding;
	unsigned wanted = is_hang(finding) ? HANG_TRIES : TRIES, tries = 0, shown = 0;
	char *text = bf_program_text(program, NULL), *trace = NULL;
	struct bf_error cut_short;
	int status = 0;

	for (; tries < wanted; tries++) {
		const struct bf_finding *again;

		reduction->job.trace = !trace;
		bf_worker_refresh(triage->worker);
		if (bf_worker_run(triage->worker, program, &reduction->job, &triage->attempt,
				  &cut_short))
			break;
		again = bf_attempt_shows(&triage->attempt, finding);
		if (again && !shown++) {
			*finding = *again;
			trace = bf_strdup(triage->attempt.trace ?: "");
		}
	}
	finding->reproduced = shown ?: 1;
	finding->tries = tries + !shown;
	/* A busy host can make anything late, so a missed deadline has to repeat. */
	if (!finding->late || 2 * shown > tries)
		status = save(triage, finding, text, trace, error);
	free(trace);
	free(text);
	return status;
}

static int investigate(struct bf_triage *triage, const struct bf_program *program,
		       struct bf_reduction *reduction, bool *repeats, struct bf_error *error)
{
	double hang_seconds = reduction->job.hang_seconds;
	struct bf_program small = { 0 };
	struct bf_avoidance avoidance;
	struct bf_error cut_short;
	struct bf_finding probe;
	int status = 0;

	if (confirm(triage, program, reduction, repeats, error) || !*repeats)
		return *repeats ? -1 : 0;
	bf_program_copy(&small, program);
	if (is_hang(&reduction->finding) && hang_seconds)
		reduction->job.hang_seconds = TRIAL_HANG_SECONDS;
	bf_reduce(reduction, &small, &cut_short);
	reduction->job.hang_seconds = hang_seconds;
	/* The small program has lost the circumstances that the crash does not need. */
	if (bf_key_avoidance(&reduction->finding.key, &avoidance))
		bf_board_add_detour(triage->board, avoidance, FIRST_DETOUR_SECONDS);
	probe = reduction->finding;
	if (bf_run_recognise(triage->run, &triage->board->device, &probe))
		reduction->finding = probe;
	else
		status = measure_and_save(triage, &small, reduction, error);
	bf_program_free(&small);
	return status;
}

static int open_tools(struct bf_triage *triage, const struct bf_candidate *candidate,
		      struct bf_error *error)
{
	struct bf_suspect suspect = { .text = candidate->input.text };

	if (!triage->worker)
		triage->worker = bf_worker_new(&triage->target, error);
	if (triage->worker)
		triage->journal = bf_journal_open(triage->run->folder.path, triage->journal_slot,
						  &triage->target, &triage->board->device, error);
	return triage->journal ? bf_journal_write(triage->journal, &suspect, 1, error) : -1;
}

static void give_another_chance(struct bf_triage *triage, const struct bf_candidate *candidate)
{
	struct verdict *verdict = &triage->verdicts[candidate->sighting];

	if (!verdict->unrepeated && !candidate->finding.late && !is_hang(&candidate->finding))
		verdict->unrepeated =
			memcpy(bf_alloc(1, sizeof(*candidate)), candidate, sizeof(*candidate));
	if (++verdict->chances < MOST_CHANCES)
		triage->board->sightings[candidate->sighting].mailed = false;
}

static int examine(struct bf_triage *triage, struct bf_seat *seat, double seconds,
		   struct bf_error *error)
{
	const struct bf_candidate *candidate = bf_seat_mail(seat);
	struct bf_reduction reduction = { .job.execution = bf_fuzz_execution(candidate->unbounded),
					  .finding = candidate->finding,
					  .seconds = seconds };
	struct bf_finding *finding = &reduction.finding;
	struct verdict *verdict = &triage->verdicts[candidate->sighting];
	size_t saved = triage->run->findings.count;
	struct bf_program program = { 0 };
	struct bf_error cut_short;
	bool repeats = true;
	int status = 0;

	if (is_virtual(triage))
		reduction.job.hang_seconds =
			VIRTUAL_HANG_SECONDS * BF_MAX(triage->target.timeout_scale, 1);
	/* Otherwise a known crash would come first, and hide this. The minimiser drops those calls.
	 */
	reduction.job.execution.avoid = candidate->avoided.items;
	reduction.job.execution.avoid_count = candidate->avoided.count;
	if (!strcmp(finding->kind, "kernel")) {
		/* The kernel warns once of many things, and may not survive a second time. */
		status = save(triage, finding, candidate->input.text, NULL, error);
	} else if (bf_key_is_crash(&finding->key) || finding->has_suspect ||
		   !bf_run_recognise(triage->run, &triage->board->device, finding)) {
		repeats = false;
		if (!triage->board->fatal && !open_tools(triage, candidate, &cut_short) &&
		    !bf_program_parse(&program, candidate->input.text, candidate->input.length,
				      "input", &cut_short)) {
			reduction.worker = triage->worker;
			status = investigate(triage, &program, &reduction, &repeats, error);
		}
		bf_journal_close(triage->journal);
		triage->journal = NULL;
		bf_program_free(&program);
	}
	if (!repeats && is_virtual(triage) && !is_hang(&candidate->finding) &&
	    !triage->board->has_threads)
		seat->is_spoilt = true;
	if (!repeats)
		give_another_chance(triage, candidate);
	else if (bf_findings_find(&triage->run->findings, finding->id))
		BF_SET_TEXT(verdict->id, finding->id);
	verdict->counted += triage->run->findings.count - saved;
	return status;
}

int bf_triage_mail(struct bf_triage *triage, uint64_t deadline, struct bf_error *error)
{
	struct bf_board *board = triage->board;

	for (struct bf_seat *seat = board->seats; seat < board->seats + board->seat_count; seat++) {
		for (unsigned sent = seat->mail_sent; seat->mail_taken != sent;
		     seat->mail_taken++) {
			uint64_t now = bf_now();
			double seconds = now < deadline
						 ? BF_MIN((deadline - now) / 1e9, MINIMIZE_SECONDS)
						 : 0;

			if (examine(triage, seat, BF_MAX(seconds, LEAST_MINIMIZE_SECONDS), error))
				return -1;
		}
	}
	return 0;
}

/*
 * A virtual NIC leaves nothing to chance, so what a program does not show alone is the work of an
 * earlier one, which has damaged the library's memory. Any symptom can follow from that.
 */
static void blame_earlier_program(struct bf_finding *finding)
{
	char *title = bf_format("an earlier program has damaged the process: %s", finding->title);

	BF_SET_TEXT(finding->key.operation, "harness");
	BF_SET_TEXT(finding->key.check, "aftermath");
	BF_SET_TEXT(finding->key.fault, "earlier_program");
	BF_SET_TEXT(finding->key.expected, "no_harm");
	BF_SET_TEXT(finding->key.observed, "harm");
	BF_SET_TEXT(finding->title, title);
	finding->hazards = 0;
	finding->aliases[0] = '\0';
	bf_key_id(&finding->key, finding->id);
	free(title);
}

static int save_unrepeated(struct bf_triage *triage, struct verdict *verdict,
			   struct bf_error *error)
{
	struct bf_finding *finding = &verdict->unrepeated->finding;
	size_t saved = triage->run->findings.count;

	finding->tries += bf_stop_requested() ? 0 : CONFIRMING_TRIES;
	if (is_virtual(triage) && !triage->board->has_threads && !bf_stop_requested())
		blame_earlier_program(finding);
	bf_finding_log(
		finding,
		"The program alone did not show this again; one before it may have a part in it.");
	bf_finding_quote(finding, verdict->unrepeated->input.text);
	if (save(triage, finding, verdict->unrepeated->input.text, NULL, error))
		return -1;
	BF_SET_TEXT(verdict->id, finding->id);
	verdict->counted += triage->run->findings.count - saved;
	return 0;
}

int bf_triage_flush(struct bf_triage *triage, bool is_last, struct bf_error *error)
{
	for (size_t i = 0; i < BF_BOARD_SIGHTINGS; i++) {
		struct verdict *verdict = &triage->verdicts[i];
		uint64_t count = triage->board->sightings[i].count;

		if (!verdict->id[0] && verdict->unrepeated &&
		    (is_last || verdict->chances >= MOST_CHANCES) &&
		    save_unrepeated(triage, verdict, error))
			return -1;
		if (!verdict->id[0] || count <= verdict->counted)
			continue;
		if (bf_finding_count(triage->run->folder.path, verdict->id,
				     count - verdict->counted, error))
			return -1;
		verdict->counted = count;
	}
	return 0;
}
