/*
 * What is about to run on a real device, written to the disk first, so that a host that dies leaves
 * its suspects behind. A virtual NIC cannot take the host down, so its journal writes nothing.
 */
#ifndef BF_HARNESS_RESULTS_JOURNAL_H
#define BF_HARNESS_RESULTS_JOURNAL_H

#include "harness/baseline/baseline.h"

#define BF_JOURNAL_FORMAT 1

struct bf_suspect {
	const char *name; /* of a case, which then gets a result; NULL for an input of a campaign */
	const char *family; /* or NULL */
	const char *text;
};

struct bf_journal;

/* Each process that writes at one time has its own `slot`. */
struct bf_journal *bf_journal_open(const char *run, unsigned slot, const struct bf_target *target,
				   const struct bf_device *device, struct bf_error *error);

/* Replaces the entry, and returns when it is on the disk. */
int bf_journal_write(struct bf_journal *journal, const struct bf_suspect *suspects, size_t count,
		     struct bf_error *error);

/* Removes the entry: nothing is running. Takes NULL. */
void bf_journal_close(struct bf_journal *journal);

/*
 * For the folder's owner, before it runs anything. Entries that were written before the host last
 * booted become findings, which are also appended to `found`, and their cases get the result
 * `fail` so that they are not run again. Other entries were left by a killed process, and are
 * dropped. `console` is the end of the dead host's console log, or NULL.
 */
int bf_journal_recover(const char *run, const struct bf_baseline *baseline, const char *console,
		       struct bf_findings *found, struct bf_error *error);

#endif
