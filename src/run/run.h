/* A run in progress: its folder, its baseline, and the findings that it has so far. */
#ifndef BF_RUN_RUN_H
#define BF_RUN_RUN_H

#include "run/baseline.h"
#include "run/folder.h"

struct bf_run {
	const struct bf_settings *settings;
	struct bf_baseline baseline;
	struct bf_folder folder;
	struct bf_findings findings; /* as they were saved, those of earlier sittings included */
	const char *kernel;	     /* for the baseline; NULL is the running one */
	bool print_known;	     /* known findings are printed as new ones are */
};

/*
 * Loads the baseline, opens the folder as bf_folder_open does, and catches the stop signals. If a
 * host died under this run, its journal becomes a finding. The settings must outlive the run.
 */
int bf_run_open(struct bf_run *run, const struct bf_settings *settings, const char *selection,
		struct bf_error *error);

/* Moves what the folder holds to previous/, and forgets it. */
int bf_run_restart(struct bf_run *run, struct bf_error *error);

/*
 * Marks a finding if the baseline knows it, and gives it the key and id of a saved finding that it
 * repeats. Returns whether there is one. It does no I/O.
 */
bool bf_run_recognise(struct bf_run *run, const struct bf_device *device,
		      struct bf_finding *finding);

/* Saves and prints a finding that was not recognised. */
int bf_run_add_finding(struct bf_run *run, struct bf_finding *finding,
		       const struct bf_evidence *evidence, struct bf_error *error);

/* Prints a saved finding with its replay command, unless it is known and those are not printed. */
void bf_run_print_finding(const struct bf_run *run, const struct bf_finding *finding);

size_t bf_run_new_findings(const struct bf_run *run);

/* Sets MEMBER.DEVICE in run.json, and takes the value. */
void bf_run_note(struct bf_run *run, const char *member, const char *device, json_t *value);

/* Frees it, and writes nothing: call bf_folder_save first. */
void bf_run_close(struct bf_run *run);

#endif
