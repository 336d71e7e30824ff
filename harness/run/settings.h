/* What the user chose with the options that every command that runs programs takes. */
#ifndef BF_HARNESS_RUN_SETTINGS_H
#define BF_HARNESS_RUN_SETTINGS_H

#include "harness/results/folder.h"

/* Part `index` of `count`, from 1. All zeros is the whole. */
struct bf_shard {
	unsigned index, count;
};

struct bf_settings {
	struct bf_strings devices; /* -d; virt_mlx5 and virt_efa if there was none */
	bool has_default_devices;
	bool all_virtual;
	struct bf_target target; /* all but the device; the budgets are those of the whole run */
	const char *output;	 /* -o, or NULL */
	const char *baseline;	 /* a file, "none", or NULL for the shipped one */
	const char *require;	 /* a file of cases that must not skip, or NULL */
	const char *on_fatal;	 /* a shell command, or NULL */
	bool strict;
	bool record;
	struct bf_strings arguments; /* as typed, from the command's name on */
};

/* The target of one of `workers` processes that share the budgets on the device at `index`. */
struct bf_target bf_settings_target(const struct bf_settings *settings, size_t index,
				    unsigned workers);

/* What the run folder keeps of them. It points into the settings. */
struct bf_invocation bf_settings_invocation(const struct bf_settings *settings,
					    const char *selection);

/* What a virtual NIC that is like hardware has picked: {"seed", "outcomes": {name: way}}. */
json_t *bf_target_like_hardware(const struct bf_target *target);

/* Takes the seed of --like-hardware from a finding's options, unless the target has one. */
void bf_target_follow_finding(struct bf_target *target, const char *options);

#endif
