#include "fuzz/corpus/distill.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "fuzz/edit/edit.h"
#include "fuzz/engine/counters.h"
#include "fuzz/engine/fuzz_target.h"
#include "fuzz/engine/monitor.h"
#include "harness/run/require.h"
#include "harness/run/selection.h"
#include "src/util/files.h"
#include "src/util/process.h"

#define MOST_REAL_SEEDS 400 /* of the shipped scenarios, where each costs many device commands */
#define POLL_SECONDS 0.05
#define MOST_KILLS 20 /* from outside, with no program finished between them */

/* Shared with the child, and kept when it dies. */
struct progress {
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
	struct bf_selection selection = { .paths = *paths };
	struct bf_cases cases = { 0 };
	char reason[200];

	if (bf_selection_load(&selection, &cases, error) ||
	    (require && check_required(require, &cases, device, error))) {
		bf_cases_free(&cases);
		return -1;
	}
	for (size_t i = 0; i < cases.count; i++) {
		struct bf_program *program = &cases.cases[i].program;

		if (bf_unmet_need(device, program, reason, sizeof(reason)) ||
		    bf_program_has(program, BF_OP_SIGNAL_PEER))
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

static void run_programs(struct progress *progress, const struct bf_texts *texts,
			 struct bf_shared_state *shared)
{
	static uint8_t map[BF_MAP_SIZE];
	struct bf_fuzz_target *fuzz_target;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	fuzz_target = bf_fuzz_target_join(shared, shared->slots);
	while (fuzz_target && progress->next < texts->count) {
		size_t index = progress->next++;
		const char *text = texts->items[index];
		bool is_clean;

		memset(map, 0, sizeof(map));
		bf_counters_take(NULL);
		is_clean = bf_fuzz_target_run(fuzz_target, (struct bf_text){ text, strlen(text) },
					      map);
		bf_counters_take(map);
		progress->kept[index] = is_clean && adds_to(progress->seen, map);
		progress->finished = progress->next;
		progress->kills = 0;
	}
	_exit(BF_EXIT_OK);
}

static int run_child(struct progress *progress, const struct bf_texts *texts,
		     struct bf_shared_state *shared, bf_between *between, void *context,
		     struct bf_error *error)
{
	struct bf_worker_slot *slot = shared->slots;
	size_t first = progress->next;
	int status = 0, ending;
	bool was_killed;
	pid_t child;

	progress->finished = first;
	slot->needs_restart = false;
	child = fork();
	if (child < 0)
		return bf_file_fail(error, "start a process for", shared->device.name);
	if (!child)
		run_programs(progress, texts, shared);
	while (!bf_process_reap(child, POLL_SECONDS, &ending)) {
		bf_monitor_check_hang(shared, slot);
		status = between(context, error);
		if (status) {
			kill(child, SIGKILL);
			bf_process_reap(child, 1, NULL);
			slot->running = false;
			return status;
		}
	}
	was_killed = bf_monitor_reap(shared, slot, 1, ending);
	if (slot->error.message[0]) {
		*error = slot->error;
		return -1;
	}
	if (was_killed && ++progress->kills == MOST_KILLS)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: " BF_KILLED_ERROR,
			       shared->device.name);
	if (!was_killed && progress->next == first)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "a process died while it opened %s",
			       shared->device.name);
	/* A process that needs a restart ends before it runs the program that it has taken. */
	if (was_killed || (!ending && progress->finished > first))
		progress->next = progress->finished;
	return between(context, error);
}

int bf_distill(struct bf_texts *texts, struct bf_shared_state *shared, bf_between *between,
	       void *context, struct bf_error *error)
{
	size_t size = sizeof(struct progress) + texts->count, kept = 0;
	struct progress *progress =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 0;

	if (progress == MAP_FAILED)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "out of memory");
	if (texts->count)
		qsort(texts->items, texts->count, sizeof(*texts->items), shortest_first);
	while (!status && progress->next < texts->count)
		status = run_child(progress, texts, shared, between, context, error);
	for (size_t i = 0; i < texts->count; i++) {
		if (progress->kept[i])
			texts->items[kept++] = texts->items[i];
		else
			free(texts->items[i]);
	}
	texts->count = kept;
	munmap(progress, size);
	return BF_MIN(status, 0);
}
