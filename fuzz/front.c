#include "fuzz/front.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "fuzz/distill.h"
#include "src/util/files.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define CHORES_INTERVAL 5000000000ULL
#define RIPE_SECONDS 10 /* libFuzzer soon replaces most new entries with shorter ones */
#define MOST_FALSE_STARTS 20
#define JOURNALS_BEFORE_OURS 1000
#define JOURNALS_PER_DEVICE 1000

static const char first_seed[] = "badflow 1\na, b = pair\npost_recv b\npost a\n";

int bf_front_prepare(struct bf_front *front, const struct bf_settings *settings, size_t index,
		     struct bf_error *error)
{
	const struct bf_campaign_options *options = front->options;
	struct bf_target target = bf_settings_target(settings, index, options->jobs + 1);
	const struct bf_device *device;

	front->supervisor = bf_supervisor_prepare(settings, index, error);
	if (!front->supervisor)
		return -1;
	device = bf_supervisor_device(front->supervisor);
	front->board = bf_board_new(&target, device, options->jobs, error);
	front->posts = bf_alloc(options->jobs, sizeof(*front->posts));
	if (!front->board ||
	    bf_load_seeds(&front->seeds, &options->seeds, settings->require, device, error))
		return -1;
	return 0;
}

static int take_from(struct bf_front *front, const char *folder, unsigned seconds,
		     struct bf_error *error)
{
	size_t room = BF_MAX_CORPUS - BF_MIN(front->corpus_size, BF_MAX_CORPUS);
	int count = bf_courier_carry(&front->courier, folder, front->corpus, seconds, room, error);

	front->corpus_size += BF_MAX(count, 0);
	return BF_MIN(count, 0);
}

static int harvest(struct bf_front *front, unsigned seconds, struct bf_error *error)
{
	char **workers = bf_list_folder(BF_PATH("%s/" BF_ENGINE_AFL, front->work));
	int status = take_from(front, BF_PATH("%s/" BF_ENGINE_POOL, front->work), seconds, error);

	for (char **worker = workers; *worker && !status; worker++)
		status = take_from(front,
				   BF_PATH("%s/" BF_ENGINE_AFL "/%s/queue", front->work, *worker),
				   BF_MIN(seconds, 2), error);
	bf_free_names(workers);
	return status;
}

/* libFuzzer reads its pool again now and then. AFL++ gets these entries when it next starts. */
static int trade(struct bf_front *front, struct bf_error *error)
{
	if (!front->exchange)
		return 0;
	if (bf_courier_carry(&front->courier, front->corpus, front->exchange, 0, SIZE_MAX, error) <
	    0)
		return -1;
	return -(bf_courier_carry(&front->courier, front->exchange,
				  BF_PATH("%s/" BF_ENGINE_POOL, front->work), 0, SIZE_MAX,
				  error) < 0);
}

static int check_device(struct bf_front *front, struct bf_error *error)
{
	if (bf_supervisor_check(front->supervisor, error))
		return -1;
	front->board->fatal = false;
	return 0;
}

static void count_kills(struct bf_front *front)
{
	bf_json_tally(front->run->folder.run, "kills", bf_board_report_kills(front->board));
}

static int while_sifting(void *context, struct bf_error *error)
{
	struct bf_front *front = context;

	bf_progress("%s: running the seeds", front->board->device.name);
	count_kills(front);
	if (bf_triage_mail(front->triage, front->deadline, error) ||
	    (front->board->fatal && check_device(front, error)))
		return -1;
	return bf_stop_requested() || bf_now() > front->deadline;
}

static int fill_pool(struct bf_front *front, struct bf_error *error)
{
	const char *pool = BF_PATH("%s/" BF_ENGINE_POOL, front->work);
	struct bf_texts *seeds = &front->seeds;
	char **entries = bf_list_folder(front->corpus);
	int status;

	while (entries[front->corpus_size])
		front->corpus_size++;
	bf_free_names(entries);
	/* An engine that was killed may have left entries that the corpus does not have yet. */
	if (harvest(front, 0, error))
		return -1;
	bf_remove_tree(front->work);
	bf_courier_free(&front->courier);
	bf_corpus_read(seeds, front->corpus);
	status = bf_make_folders(pool, error)
			 ?: bf_distill(seeds, front->board, while_sifting, front, error);
	if (!seeds->count)
		bf_texts_add(seeds, bf_strdup(first_seed));
	for (size_t i = 0; i < seeds->count && !status; i++)
		status = -(bf_corpus_write(pool, seeds->items[i], error) < 0);
	bf_texts_free(seeds);
	return status ?: harvest(front, 0, error);
}

static int start_engine(struct bf_front *front, unsigned seat, struct bf_error *error)
{
	struct bf_post *post = &front->posts[seat];
	/* A resumed campaign must not walk the same way again. */
	uint64_t seed = front->options->seed + (uint64_t)front->run->folder.earlier_seconds;

	post->executions = front->board->seats[seat].tally.executions;
	post->process =
		bf_engine_start(front->engine, front->board, seat, front->work, seed, error);
	return BF_MIN(post->process, 0);
}

int bf_front_start(struct bf_front *front, struct bf_run *run, size_t index, struct bf_error *error)
{
	struct bf_board *board = front->board;
	char *folder = realpath(run->folder.path, NULL);

	if (!folder)
		return bf_file_fail(error, "read", run->folder.path);
	front->run = run;
	front->corpus = bf_format("%s/corpus/%s", folder, board->device.name);
	front->work = bf_format("%s/engine/%s", folder, board->device.name);
	BF_SET_TEXT(board->run, folder);
	free(folder);
	if (front->options->exchange)
		front->exchange = bf_format("%s/%s", front->options->exchange, board->device.name);
	board->first_journal = JOURNALS_BEFORE_OURS + index * JOURNALS_PER_DEVICE;
	board->keeps_known = true;
	front->triage = bf_triage_new(run, board, bf_supervisor_defects(front->supervisor),
				      board->first_journal + board->seat_count);
	bf_remove_partials(front->corpus);
	if (bf_make_folders(front->corpus, error) ||
	    (front->exchange && bf_make_folders(front->exchange, error)) || fill_pool(front, error))
		return -1;
	for (unsigned seat = 0; seat < board->seat_count; seat++)
		if (start_engine(front, seat, error))
			return -1;
	return 0;
}

/* Returns 1 if the seat's engine has ended and may start again. */
static int check_engine(struct bf_front *front, unsigned index, struct bf_error *error)
{
	struct bf_seat *seat = &front->board->seats[index];
	struct bf_post *post = &front->posts[index];
	int ending;

	if (seat->error.message[0]) {
		*error = seat->error;
		return front->board->device.features & BF_BIT(BF_HAS_VIRTUAL) ? -1 : check_device(front, error) ?: -1;
	}
	if (waitpid(post->process, &ending, WNOHANG) != post->process) {
		bf_board_watch(front->board, seat);
		return 0;
	}
	post->process = 0;
	/* afl-fuzz runs no program itself, and answers SIGTERM by exiting with 0. */
	if (front->engine->is_afl && ending && !bf_process_was_killed(ending))
		bf_board_bury(front->board, seat);
	else
		bf_board_reap(front->board, seat, 1,
			      front->engine->is_afl ? W_EXITCODE(0, SIGTERM) : ending);
	post->false_starts =
		seat->tally.executions != post->executions ? 0 : post->false_starts + 1;
	if (post->false_starts < MOST_FALSE_STARTS)
		return 1;
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "the engine keeps ending; see %s/worker%u.log%s",
		       front->work, index,
		       front->engine->is_afl ? ", and run again with AFL_DEBUG=1 for more" : "");
}

int bf_front_tend(struct bf_front *front, struct bf_error *error)
{
	for (unsigned seat = 0; seat < front->board->seat_count; seat++)
		if (check_engine(front, seat, error) < 0)
			return -1;
	count_kills(front);
	/* Triage comes first, so that a new engine already steps around what killed the last. */
	if (bf_triage_mail(front->triage, front->deadline, error) ||
	    (front->board->fatal && check_device(front, error)))
		return -1;
	for (unsigned seat = 0; seat < front->board->seat_count; seat++)
		if (!front->posts[seat].process && start_engine(front, seat, error))
			return -1;
	if (bf_now() < front->next_chores)
		return 0;
	front->next_chores = bf_now() + CHORES_INTERVAL * (1 + front->corpus_size / 5000);
	return -(harvest(front, RIPE_SECONDS, error) || trade(front, error) ||
		 bf_triage_flush(front->triage, false, error) || check_device(front, error));
}

void bf_front_halt(struct bf_front *front)
{
	for (unsigned seat = 0; front->run && seat < front->board->seat_count; seat++) {
		if (front->posts[seat].process > 0)
			bf_engine_stop(front->engine, front->posts[seat].process);
		front->posts[seat].process = 0;
		bf_board_drop_journal(front->board, seat);
	}
}

int bf_front_finish(struct bf_front *front, struct bf_error *error)
{
	struct bf_tally sum = { 0 };

	if (!front->run)
		return 0;
	bf_front_tally(front, &sum);
	bf_folder_add_requests(&front->run->folder, front->board->device.name, sum.requests);
	if (bf_triage_mail(front->triage, 0, error) ||
	    bf_triage_flush(front->triage, true, error) || harvest(front, 0, error))
		return -1;
	if (front->exchange && bf_courier_carry(&front->courier, front->corpus, front->exchange, 0,
						SIZE_MAX, error) < 0)
		return -1;
	bf_remove_tree(BF_PATH("%s/" BF_ENGINE_POOL, front->work));
	return 0;
}

void bf_front_free(struct bf_front *front)
{
	bf_triage_free(front->triage);
	bf_supervisor_free(front->supervisor);
	if (front->board)
		bf_board_free(front->board);
	bf_texts_free(&front->seeds);
	bf_courier_free(&front->courier);
	free(front->posts);
	free(front->corpus);
	free(front->work);
	free(front->exchange);
	*front = (struct bf_front){ 0 };
}

void bf_front_tally(const struct bf_front *front, struct bf_tally *sum)
{
	for (unsigned seat = 0; seat < front->board->seat_count; seat++) {
		const struct bf_tally *tally = &front->board->seats[seat].tally;

		sum->executions += tally->executions;
		sum->completing += tally->completing;
		sum->requests += tally->requests;
		sum->exact_requests += tally->exact_requests;
		sum->commands += tally->commands;
		sum->gave_up += tally->gave_up;
		sum->deaths += tally->deaths;
	}
}

size_t bf_front_features(const struct bf_front *front)
{
	size_t count = 0;

	for (size_t i = 0; i < BF_MAP_SIZE; i++)
		count += front->board->features[i];
	return count;
}
