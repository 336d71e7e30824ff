/* Finishes the run folders of a guest that did not see its command to the end. */
#ifndef BF_CLI_GUEST_POSTMORTEM_H
#define BF_CLI_GUEST_POSTMORTEM_H

#include "cli/guest/guest.h"

struct bf_death {
	const char *cause;   /* completes "the guest ": "died", "hung" */
	const char *console; /* its log */
	const char *runs;    /* the folders of the runs that were started in it, one a line */
};

/* Saves the console log, turns each run's journal into a finding, and prints what happened. */
void bf_postmortem(const struct bf_guest *guest, const struct bf_death *death);

/* For a guest that the user ended: what was running then makes no finding. */
void bf_clear_journals(const char *runs);

#endif
