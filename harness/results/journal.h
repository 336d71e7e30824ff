/*
 * What is about to run on a real device, written to the disk first, so that a host that dies leaves
 * its last programs behind. A virtual NIC cannot take the host down, so its journal writes nothing.
 */
#ifndef BF_HARNESS_RESULTS_JOURNAL_H
#define BF_HARNESS_RESULTS_JOURNAL_H

#include "harness/results/finding.h"

#define BF_JOURNAL_FORMAT 1

struct bf_journal_program {
	const char *name; /* of a case, which then gets a result; NULL for an input of a campaign */
	const char *family; /* or NULL */
	const char *text;
};

struct bf_journal;

/* Each process that writes at one time has its own `number`. */
struct bf_journal *bf_journal_open(const char *run, unsigned number, const struct bf_target *target,
				   const struct bf_device *device, struct bf_error *error);

/* Replaces the entry, and returns when it is on the disk. */
int bf_journal_write(struct bf_journal *journal, const struct bf_journal_program *programs,
		     size_t count, struct bf_error *error);

/* Removes the entry: nothing is running. Takes NULL. */
void bf_journal_close(struct bf_journal *journal);

/* Whether the host has stayed up since an entry, the JSON of a journal's file, was written. */
bool bf_journal_is_of_this_boot(const json_t *entry);

#endif
