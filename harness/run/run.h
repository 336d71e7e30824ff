/* A run in progress: its folder, its baseline, and the findings that it has so far. */
#ifndef BF_HARNESS_RUN_RUN_H
#define BF_HARNESS_RUN_RUN_H

#include "harness/baseline/known.h"
#include "harness/results/folder.h"
#include "harness/run/settings.h"

struct bf_run {
	const struct bf_settings *settings;
	struct bf_baseline baseline;
	struct bf_known_defects **defects; /* of each device that has been asked about */
	size_t device_count;
	struct bf_folder folder;
	struct bf_findings findings; /* as they were saved, those of earlier invocations included */
	const char *kernel;	     /* for the baseline; NULL is the running one */
	bool print_known;	     /* known findings are printed as new ones are */
	bool defers_stacks; /* of known findings that are not printed, to bf_run_symbolize_known */
};

/*
 * Loads the baseline, opens the folder as bf_folder_open does, and catches the stop signals. If a
 * host died under this run, its journal becomes a finding. The settings must outlive the run.
 */
int bf_run_open(struct bf_run *run, const struct bf_settings *settings, const char *selection,
		struct bf_error *error);

/* Moves what the folder holds to previous/, and forgets it. */
int bf_run_restart(struct bf_run *run, struct bf_error *error);

/* The baseline's entries for a device. They last as long as the run. */
struct bf_known_defects *bf_run_defects(struct bf_run *run, const struct bf_device *device,
					struct bf_error *error);

/* Enters in run.json what has become of the entries for a device. */
void bf_run_note_entry_states(struct bf_run *run, const struct bf_known_defects *defects);

/*
 * Marks a finding if an entry that counts has its exact symptom, and gives it the key and id of a
 * saved finding that it repeats. Returns whether there is one. It does no I/O.
 */
bool bf_run_recognise(struct bf_run *run, const struct bf_device *device,
		      struct bf_finding *finding);

/* Saves and prints a finding that was not recognised. */
int bf_run_add_finding(struct bf_run *run, struct bf_finding *finding,
		       const struct bf_evidence *evidence, struct bf_error *error);

/* Gives the saved known findings the symbols that their stacks lack, all at once. */
int bf_run_symbolize_known(const struct bf_run *run, struct bf_error *error);

/* Prints a saved finding with its replay command, unless it is known and those are not printed. */
void bf_run_print_finding(const struct bf_run *run, const struct bf_finding *finding);

size_t bf_run_new_findings(const struct bf_run *run);

/* Sets MEMBER.DEVICE in run.json, and takes the value. */
void bf_run_note(struct bf_run *run, const char *member, const char *device, json_t *value);

/* Frees it, and writes nothing: call bf_folder_save first. */
void bf_run_close(struct bf_run *run);

#endif
