#include "fuzz/board.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "harness/results/journal.h"
#include "src/util/files.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define LONGEST_DETOUR 3600000000000ULL
#define VIRTUAL_HANG_SECONDS 3
#define REAL_HANG_SECONDS 70 /* an mlx5 firmware command may take 60 */
#define MAX_STEPS 1200
#define MAX_BYTES (1 << 19)
#define MAX_UNBOUNDED_BYTES (1 << 26)

static size_t board_size(unsigned seats)
{
	return sizeof(struct bf_board) + seats * sizeof(struct bf_seat);
}

static struct bf_board *map_board(int descriptor, size_t size, struct bf_error *error)
{
	void *board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

	if (board != MAP_FAILED)
		return board;
	bf_file_fail(error, "map", "the campaign's memory");
	return NULL;
}

struct bf_board *bf_board_new(const struct bf_target *target, const struct bf_device *device,
			      unsigned seats, struct bf_error *error)
{
	int descriptor = memfd_create("badflow-board", MFD_CLOEXEC);
	struct bf_board *board;

	if (descriptor < 0 || ftruncate(descriptor, board_size(seats))) {
		bf_file_fail(error, "create", "the campaign's memory");
		return NULL;
	}
	board = map_board(descriptor, board_size(seats), error);
	if (!board)
		return NULL;
	board->target = *target;
	board->device = *device;
	BF_SET_TEXT(board->peer_device, target->peer_device ?: "");
	BF_SET_TEXT(board->profile, target->profile ?: "");
	board->seat_count = seats;
	board->started = bf_now();
	board->descriptor = descriptor;
	return board;
}

void bf_board_free(struct bf_board *board)
{
	close(board->descriptor);
	munmap(board, board_size(board->seat_count));
}

/* AFL++ keeps its children's wait status to itself. */
static void note_exit(int status BF_UNUSED, void *seat)
{
	((struct bf_seat *)seat)->exited = true;
}

struct bf_board *bf_board_join(const char *variable, struct bf_seat **seat, struct bf_error *error)
{
	char *rest;
	int descriptor = strtol(variable, &rest, 10);
	unsigned index = *rest ? strtoul(rest + 1, NULL, 10) : 0;
	struct bf_board *board;
	struct stat status;

	if (fstat(descriptor, &status) || (size_t)status.st_size < board_size(index + 1)) {
		bf_fail(error, BF_EXIT_USAGE, BF_BOARD_VARIABLE " is for `badflow fuzz` to set");
		return NULL;
	}
	board = map_board(descriptor, status.st_size, error);
	if (!board)
		return NULL;
	*seat = &board->seats[index];
	on_exit(note_exit, *seat);
	return board;
}

struct bf_target bf_board_target(const struct bf_board *board)
{
	struct bf_target target = board->target;

	target.device = board->device.name;
	target.peer_device = board->peer_device[0] ? board->peer_device : NULL;
	target.profile = board->profile[0] ? board->profile : NULL;
	return target;
}

/* NULL if the table is full. */
static struct bf_sighting *find_sighting(struct bf_board *board, const struct bf_seat *seat,
					 const struct bf_finding *finding)
{
	/* A key may be known after a trigger and new without it, or in format 1 the other way
	 * round. */
	uint64_t seed = finding->suspicion.met & board->known & ~seat->repairs
				? 2
				: !(finding->suspicion.direct & ~board->known);
	uint64_t key = XXH3_64bits_withSeed(finding->id, strlen(finding->id), seed) | 1;

	for (size_t i = 0; i < BF_BOARD_SIGHTINGS; i++) {
		struct bf_sighting *sighting =
			&board->sightings[(key / 2 + i) % BF_BOARD_SIGHTINGS];
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&sighting->key, &found, key) || found == key)
			return sighting;
	}
	return NULL;
}

static void send_mail(struct bf_seat *seat, struct bf_candidate *candidate)
{
	candidate->input = seat->input;
	candidate->unbounded = seat->unbounded;
	candidate->repairs = seat->repairs;
	candidate->avoided = seat->avoided;
	seat->mail_sent++;
}

bool bf_board_report(struct bf_board *board, struct bf_seat *seat, const struct bf_finding *finding)
{
	struct bf_sighting *sighting = find_sighting(board, seat, finding);
	struct bf_candidate *candidate = &seat->mail[seat->mail_sent % BF_SEAT_MAIL];

	if (!sighting)
		return false;
	sighting->count++;
	if (seat->mail_sent - seat->mail_taken == BF_SEAT_MAIL ||
	    atomic_exchange(&sighting->mailed, true))
		return sighting->is_known;
	candidate->finding = *finding;
	if (seat->is_bystander) {
		BF_SET_TEXT(candidate->finding.name, "bystander");
		snprintf(candidate->finding.title, sizeof(finding->title),
			 "healthy traffic beside bad flows: %.160s", finding->title);
	}
	candidate->sighting = sighting - board->sightings;
	candidate->is_sample = false;
	send_mail(seat, candidate);
	return false;
}

void bf_board_ask_for_sample(struct bf_board *board, bf_trigger_set triggers)
{
	for (unsigned i = 0; i < board->triggers.count; i++)
		if (triggers & BF_TRIGGER(i))
			board->wants_sample[i] = true;
}

void bf_board_offer(struct bf_board *board, struct bf_seat *seat, bf_trigger_set repaired)
{
	struct bf_candidate *candidate = &seat->mail[seat->mail_sent % BF_SEAT_MAIL];
	bool is_wanted = false;

	/* Most of the room is for findings. */
	if (seat->mail_sent - seat->mail_taken >= BF_SEAT_MAIL / 2 || board->has_threads)
		return;
	for (unsigned i = 0; i < board->triggers.count; i++)
		is_wanted |= (repaired & BF_TRIGGER(i)) &&
			     atomic_exchange(&board->wants_sample[i], false);
	candidate->is_sample = true;
	if (is_wanted)
		send_mail(seat, candidate);
}

const struct bf_candidate *bf_seat_mail(const struct bf_seat *seat)
{
	if (seat->mail_taken == seat->mail_sent)
		return NULL;
	return &seat->mail[seat->mail_taken % BF_SEAT_MAIL];
}

static void renew_detours(struct bf_board *board, const struct bf_breadcrumb *breadcrumb)
{
	for (unsigned i = 0; i < board->detour_count; i++) {
		struct bf_detour *detour = &board->detours[i];

		if (detour->avoidance.op == breadcrumb->op &&
		    !(detour->avoidance.circumstances & ~breadcrumb->circumstances)) {
			detour->duration = BF_MIN(4 * detour->duration, LONGEST_DETOUR);
			detour->until = BF_MAX(detour->until, bf_now() + detour->duration);
		}
	}
}

static bool died_by_itself(const struct bf_seat *seat)
{
	return seat->signal || seat->exited || seat->hung;
}

void bf_board_bury(struct bf_board *board, struct bf_seat *seat)
{
	uint64_t hash = XXH3_64bits(seat->input.text, seat->input.length);
	struct bf_finding finding;
	char buffer[16];

	if (seat->running && !died_by_itself(seat)) {
		board->kills++;
	} else if (seat->running) {
		const char *signal = seat->signal
					     ? bf_signal_name(seat->signal, buffer, sizeof(buffer))
					     : "exit";

		bf_finding_from_crash(&finding, &board->device, &seat->breadcrumb,
				      seat->hung ? "hang" : "crash", seat->hung ? "hang" : signal);
		bf_board_report(board, seat, &finding);
		renew_detours(board, &seat->breadcrumb);
		board->poisons[hash % BF_BOARD_POISONS] = hash;
		seat->tally.deaths++;
	}
	seat->running = false;
	seat->hung = false;
	seat->exited = false;
	seat->signal = 0;
}

bool bf_board_reap(struct bf_board *board, struct bf_seat *seats, unsigned count, int status)
{
	bool has_culprit = false, was_killed;

	for (unsigned i = 0; i < count; i++)
		has_culprit |= died_by_itself(&seats[i]);
	was_killed = !has_culprit && bf_process_was_killed(status);
	board->kills += was_killed && !seats->error.message[0];
	for (struct bf_seat *seat = seats; seat < seats + count; seat++) {
		if (!has_culprit && !was_killed) {
			seat->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
			seat->exited = WIFEXITED(status);
		}
		/* Where one thread ended the process, the others are not to blame. */
		if (!died_by_itself(seat))
			seat->running = false;
		bf_board_bury(board, seat);
	}
	return was_killed;
}

unsigned bf_board_report_kills(struct bf_board *board)
{
	unsigned kills = atomic_exchange(&board->kills, 0);

	if (kills)
		bf_say(stderr, BF_YELLOW, "%s: " BF_KILLED_NOTE, board->device.name);
	return kills;
}

void bf_board_watch(const struct bf_board *board, struct bf_seat *seat)
{
	bool is_virtual = board->device.features & BF_BIT(BF_HAS_VIRTUAL);
	double seconds = (is_virtual ? VIRTUAL_HANG_SECONDS : REAL_HANG_SECONDS) *
			 BF_MAX(board->target.timeout_scale, 1);
	uint64_t progress = seat->breadcrumb.progress, now = bf_now();

	if (!seat->running || progress != seat->seen_progress || !seat->seen_at) {
		seat->seen_progress = progress;
		seat->seen_at = now;
	} else if (now - seat->seen_at > seconds * 1e9 && !atomic_exchange(&seat->hung, true)) {
		kill(seat->process, SIGKILL);
	}
}

void bf_board_drop_journal(const struct bf_board *board, unsigned seat)
{
	struct bf_target target = bf_board_target(board);
	struct bf_error ignored;

	bf_journal_close(bf_journal_open(board->run, board->first_journal + seat, &target,
					 &board->device, &ignored));
}

bool bf_board_is_poison(const struct bf_board *board, struct bf_text input)
{
	uint64_t hash = XXH3_64bits(input.bytes, input.length);

	return board->poisons[hash % BF_BOARD_POISONS] == hash;
}

void bf_board_add_detour(struct bf_board *board, struct bf_avoidance avoidance, double seconds)
{
	struct bf_detour *detour = board->detours;

	for (; detour < board->detours + board->detour_count; detour++)
		if (detour->avoidance.op == avoidance.op &&
		    detour->avoidance.circumstances == avoidance.circumstances)
			return;
	if (board->detour_count == BF_MAX_AVOIDANCES)
		return;
	detour->avoidance = avoidance;
	detour->duration = seconds * 1e9;
	detour->until = bf_now() + detour->duration;
	board->detour_count++;
}

void bf_board_avoid_known(struct bf_board *board, const struct bf_known_defects *defects)
{
	bf_triggers_copy(&board->triggers, &defects->triggers);
	board->known = bf_known_triggers(defects);
	board->damaging = board->known & (defects->damaging | defects->fatal);
	for (size_t i = 0; i < defects->fatal_calls.count; i++)
		bf_board_add_detour(board, defects->fatal_calls.items[i], BF_FOR_EVER);
}

void bf_board_avoidances(const struct bf_board *board, struct bf_avoidances *avoid)
{
	uint64_t now = bf_now();

	avoid->count = 0;
	for (unsigned i = 0; i < board->detour_count; i++)
		if (now < board->detours[i].until)
			avoid->items[avoid->count++] = board->detours[i].avoidance;
}

struct bf_execution bf_fuzz_execution(bool unbounded)
{
	return (struct bf_execution){ .ignore_expectations = true,
				      .no_slow_waits = !unbounded,
				      .max_steps = unbounded ? 0 : MAX_STEPS,
				      .max_bytes = unbounded ? MAX_UNBOUNDED_BYTES : MAX_BYTES };
}
