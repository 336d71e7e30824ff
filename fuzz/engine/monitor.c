#include "fuzz/engine/monitor.h"

#include <signal.h>
#include <sys/wait.h>
#include <xxhash.h>

#include "src/util/process.h"
#include "src/util/terminal.h"

#define LONGEST_BACKOFF 3600000000000ULL
#define VIRTUAL_HANG_SECONDS 3
#define REAL_HANG_SECONDS 70 /* an mlx5 firmware command may take 60 */

static void renew_backoffs(struct bf_shared_state *shared, const struct bf_breadcrumb *breadcrumb)
{
	for (unsigned i = 0; i < shared->backoff_count; i++) {
		struct bf_backoff *backoff = &shared->backoffs[i];

		if (backoff->avoidance.op == breadcrumb->op &&
		    !(backoff->avoidance.circumstances & ~breadcrumb->circumstances)) {
			backoff->duration = BF_MIN(4 * backoff->duration, LONGEST_BACKOFF);
			backoff->until = BF_MAX(backoff->until, bf_now() + backoff->duration);
		}
	}
}

static bool died_by_itself(const struct bf_worker_slot *slot)
{
	return slot->signal || slot->exited || slot->hung;
}

void bf_monitor_record_death(struct bf_shared_state *shared, struct bf_worker_slot *slot)
{
	uint64_t hash = XXH3_64bits(slot->input.text, slot->input.length);
	struct bf_finding finding;
	char buffer[16];

	if (slot->running && !died_by_itself(slot)) {
		shared->kills++;
	} else if (slot->running && !slot->breadcrumb.is_excused) {
		const char *signal = slot->signal
					     ? bf_signal_name(slot->signal, buffer, sizeof(buffer))
					     : "exit";

		bf_finding_from_crash(&finding, &shared->device, &slot->breadcrumb,
				      slot->hung ? "hang" : "crash", slot->hung ? "hang" : signal);
		bf_shared_report(shared, slot, &finding);
		renew_backoffs(shared, &slot->breadcrumb);
		shared->crashing_inputs[hash % BF_MAX_CRASHING_INPUTS] = hash;
		slot->tally.deaths++;
	}
	slot->running = false;
	slot->hung = false;
	slot->exited = false;
	slot->signal = 0;
}

bool bf_monitor_reap(struct bf_shared_state *shared, struct bf_worker_slot *slots, unsigned count,
		     int status)
{
	bool has_culprit = false, was_killed;

	for (unsigned i = 0; i < count; i++)
		has_culprit |= died_by_itself(&slots[i]);
	was_killed = !has_culprit && bf_process_was_killed(status);
	shared->kills += was_killed && !slots->error.message[0];
	for (struct bf_worker_slot *slot = slots; slot < slots + count; slot++) {
		if (!has_culprit && !was_killed) {
			slot->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
			slot->exited = WIFEXITED(status);
		}
		/* Where one thread ended the process, the others are not to blame. */
		if (!died_by_itself(slot))
			slot->running = false;
		bf_monitor_record_death(shared, slot);
	}
	return was_killed;
}

unsigned bf_monitor_report_kills(struct bf_shared_state *shared)
{
	unsigned kills = atomic_exchange(&shared->kills, 0);

	if (kills)
		bf_say(stderr, BF_YELLOW, "%s: " BF_KILLED_NOTE, shared->device.name);
	return kills;
}

void bf_monitor_check_hang(const struct bf_shared_state *shared, struct bf_worker_slot *slot)
{
	bool is_virtual = shared->device.features & BF_BIT(BF_HAS_VIRTUAL);
	double seconds = (is_virtual ? VIRTUAL_HANG_SECONDS : REAL_HANG_SECONDS) *
			 BF_MAX(shared->target.timeout_scale, 1);
	uint64_t progress = slot->breadcrumb.progress, now = bf_now();

	if (!slot->running || progress != slot->seen_progress || !slot->seen_at) {
		slot->seen_progress = progress;
		slot->seen_at = now;
	} else if (now - slot->seen_at > seconds * 1e9 && !atomic_exchange(&slot->hung, true)) {
		kill(slot->process, SIGKILL);
	}
}

bool bf_monitor_has_crashed(const struct bf_shared_state *shared, struct bf_text input)
{
	uint64_t hash = XXH3_64bits(input.bytes, input.length);

	return shared->crashing_inputs[hash % BF_MAX_CRASHING_INPUTS] == hash;
}
