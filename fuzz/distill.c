#include "fuzz/distill.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "fuzz/counters.h"
#include "fuzz/edit.h"
#include "fuzz/harness.h"
#include "harness/run/choice.h"
#include "harness/run/require.h"
#include "src/util/files.h"
#include "src/util/process.h"

#define MOST_REAL_SEEDS 400 /* of the shipped scenarios, where each costs many device commands */
#define GLANCE_SECONDS 0.05
#define MOST_KILLS 20 /* from outside, with no program finished between them */

/* Shared with the child, and kept when it dies. */
struct sieve {
	size_t next, finished;
	unsigned kills;
	uint8_t seen[BF_MAP_SIZE];
	bool kept[];
};

static void thin_out(struct bf_texts *seeds, size_t most)
{
	size_t stride = seeds->count / most + 1, kept = 0;

	for (size_t i = 0; i < seeds->count; i++) {
		if (i % stride)
			free(seeds->items[i]);
		else
			seeds->items[kept++] = seeds->items[i];
	}
	seeds->count = kept;
}

static int check_required(const char *path, const struct bf_cases *cases,
			  const struct bf_device *device, struct bf_error *error)
{
	struct bf_required required = { 0 };
	int status = bf_required_load(&required, path, cases, error);
	char reason[200];

	for (size_t i = 0; i < cases->count && !status; i++) {
		const struct bf_case *next = &cases->cases[i];

		if (bf_required_has(&required, next->name, device->name) &&
		    bf_unmet_need(device, &next->program, reason, sizeof(reason)))
			status = bf_fail(error, BF_EXIT_FINDINGS,
					 "%s requires %s, which cannot run on %s: %s", path,
					 next->name, device->name, reason);
	}
	bf_required_free(&required);
	return status;
}

int bf_load_seeds(struct bf_texts *texts, const struct bf_strings *paths, const char *require,
		  const struct bf_device *device, struct bf_error *error)
{
	struct bf_choice choice = { .paths = *paths };
	struct bf_cases cases = { 0 };
	char reason[200];

	if (bf_choice_load(&choice, &cases, error) ||
	    (require && check_required(require, &cases, device, error))) {
		bf_cases_free(&cases);
		return -1;
	}
	for (size_t i = 0; i < cases.count; i++) {
		struct bf_program *program = &cases.cases[i].program;

		if (bf_unmet_need(device, program, reason, sizeof(reason)))
			continue;
		bf_edit_drop_expectations(program);
		program->needs = program->shuns = 0;
		bf_texts_add(texts, bf_program_text(program, NULL));
	}
	bf_cases_free(&cases);
	if (!paths->count && !(device->features & BF_BIT(BF_HAS_VIRTUAL)))
		thin_out(texts, MOST_REAL_SEEDS);
	return 0;
}

static int shortest_first(const void *left, const void *right)
{
	const char *one = *(char *const *)left, *other = *(char *const *)right;
	size_t length = strlen(one), other_length = strlen(other);

	return length != other_length ? (length > other_length) - (length < other_length)
				      : strcmp(one, other);
}

static bool adds_to(uint8_t *seen, const uint8_t *map)
{
	bool adds = false;

	for (size_t i = 0; i < BF_MAP_SIZE; i += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, map + i, sizeof(word));
		for (size_t j = i; word && j < i + sizeof(word); j++) {
			adds |= map[j] && !seen[j];
			seen[j] |= map[j];
		}
	}
	return adds;
}

static void sift(struct sieve *sieve, const struct bf_texts *texts, struct bf_board *board)
{
	static uint8_t map[BF_MAP_SIZE];
	struct bf_harness *harness;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	harness = bf_harness_join(board, board->seats);
	while (harness && sieve->next < texts->count) {
		size_t index = sieve->next++;
		const char *text = texts->items[index];
		bool is_sound;

		memset(map, 0, sizeof(map));
		bf_counters_take(NULL);
		is_sound = bf_harness_run(harness, (struct bf_text){ text, strlen(text) }, map);
		bf_counters_take(map);
		sieve->kept[index] = is_sound && adds_to(sieve->seen, map);
		sieve->finished = sieve->next;
		sieve->kills = 0;
	}
	_exit(BF_EXIT_OK);
}

static int run_child(struct sieve *sieve, const struct bf_texts *texts, struct bf_board *board,
		     int (*between)(void *context, struct bf_error *error), void *context,
		     struct bf_error *error)
{
	struct bf_seat *seat = board->seats;
	size_t first = sieve->next;
	int status = 0, ending;
	bool was_killed;
	pid_t child;

	sieve->finished = first;
	seat->is_spoilt = false;
	child = fork();
	if (child < 0)
		return bf_file_fail(error, "start a process for", board->device.name);
	if (!child)
		sift(sieve, texts, board);
	while (!bf_process_reap(child, GLANCE_SECONDS, &ending)) {
		bf_board_watch(board, seat);
		status = between(context, error);
		if (status) {
			kill(child, SIGKILL);
			bf_process_reap(child, 1, NULL);
			seat->running = false;
			return status;
		}
	}
	was_killed = bf_board_reap(board, seat, 1, ending);
	if (seat->error.message[0]) {
		*error = seat->error;
		return -1;
	}
	if (was_killed && ++sieve->kills == MOST_KILLS)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR,
			       board->device.name);
	if (!was_killed && sieve->next == first)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "a process died while it opened %s",
			       board->device.name);
	/* A spoilt process retires before it runs the program that it has taken. */
	if (was_killed || (!ending && sieve->finished > first))
		sieve->next = sieve->finished;
	return between(context, error);
}

int bf_distill(struct bf_texts *texts, struct bf_board *board,
	       int (*between)(void *context, struct bf_error *error), void *context,
	       struct bf_error *error)
{
	size_t size = sizeof(struct sieve) + texts->count, kept = 0;
	struct sieve *sieve =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 0;

	if (sieve == MAP_FAILED)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "out of memory");
	if (texts->count)
		qsort(texts->items, texts->count, sizeof(*texts->items), shortest_first);
	while (!status && sieve->next < texts->count)
		status = run_child(sieve, texts, board, between, context, error);
	for (size_t i = 0; i < texts->count; i++) {
		if (sieve->kept[i])
			texts->items[kept++] = texts->items[i];
		else
			free(texts->items[i]);
	}
	texts->count = kept;
	munmap(sieve, size);
	return BF_MIN(status, 0);
}
