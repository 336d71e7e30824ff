/* Notices that the process of a slot has crashed, hung or been killed, and reports it. */
#ifndef BF_FUZZ_ENGINE_MONITOR_H
#define BF_FUZZ_ENGINE_MONITOR_H

#include "fuzz/engine/shared_state.h"

/*
 * If the slot's last process died in a program, reports that and clears the slot. A death with no
 * `signal`, `exited` or `hung` is a kill from outside, and no finding.
 */
void bf_monitor_record_death(struct bf_shared_state *shared, struct bf_worker_slot *slot);
/*
 * The same for a parent, which has the wait status of the process of `count`
 * slots. Returns whether it was killed from outside.
 */
bool bf_monitor_reap(struct bf_shared_state *shared, struct bf_worker_slot *slots, unsigned count,
		     int status);
/* Tells the user of the kills from outside since the last call, and returns their number. */
unsigned bf_monitor_report_kills(struct bf_shared_state *shared);
/* Kills the slot's process if its program has stood still for too long. */
void bf_monitor_check_hang(const struct bf_shared_state *shared, struct bf_worker_slot *slot);
/* Whether this input has killed a process before. */
bool bf_monitor_has_crashed(const struct bf_shared_state *shared, struct bf_text input);

#endif
