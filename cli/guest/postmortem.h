/* Finishes the run folders of a guest that did not see its command to the end. */
#ifndef BF_CLI_GUEST_POSTMORTEM_H
#define BF_CLI_GUEST_POSTMORTEM_H

#include "cli/guest/guest.h"

/*
 * Saves the console log, turns each run's journal into a finding, and prints what happened. `cause`
 * completes "the guest ", and `runs` has the folders of the runs that it started, one a line.
 */
void bf_postmortem(const struct bf_guest *guest, const char *cause, const char *console,
		   const char *runs);

/* For a guest that the user ended: what was running then makes no finding. */
void bf_clear_journals(const char *runs);

#endif
