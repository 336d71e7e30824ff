#include "cli/guest/postmortem.h"

#include <string.h>
#include <unistd.h>

#include "harness/host/kernel_log.h"
#include "harness/results/folder.h"
#include "harness/run/recovery.h"
#include "src/util/files.h"
#include "src/util/json.h"

#define CONSOLE_NAME "console.log"

/* Steps through the announced folders that the host can see, locking each that is unfinished. */
static bool next_unfinished(const char **runs, struct bf_folder *folder)
{
	while (strchr(*runs, '\n')) {
		int length = strcspn(*runs, "\n");
		const char *path = BF_PATH("%.*s", length, *runs);
		struct bf_error ignored;

		*runs += length + 1;
		if (bf_folder_reopen(folder, path, &ignored))
			continue;
		if (!strcmp(bf_json_string(folder->run, "state"), "running"))
			return true;
		bf_folder_close(folder);
	}
	return false;
}

static void finish(struct bf_folder *folder, const char *state)
{
	struct bf_error error;

	if (bf_folder_save(folder, state, &error))
		fprintf(stderr, "badflow: %s\n", error.message);
	bf_folder_close(folder);
}

static void save_console(const char *path, const char *console)
{
	struct bf_error error;

	if (bf_file_write(path, console, strlen(console), &error))
		fprintf(stderr, "badflow: %s\n%s", error.message, console);
	else
		fprintf(stderr, "badflow: its console log is in %s\n", path);
}

static void recover_journal(const char *run, const char *console)
{
	/* A guest that died fails the run, whatever is known: the cases after it did not run. */
	const struct bf_baseline nothing_known = { 0 };
	struct bf_findings found = { 0 };
	struct bf_error error;

	if (bf_journal_recover(run, &nothing_known, console, &found, &error))
		fprintf(stderr, "badflow: %s\n", error.message);
	else if (!found.count)
		fprintf(stderr, "badflow: %s had no program running\n", run);
	for (size_t i = 0; i < found.count; i++)
		bf_finding_print(stdout, &found.items[i],
				 BF_PATH("%s/findings/%s", run, found.items[i].id));
	bf_findings_free(&found);
}

static void print_cause(const struct bf_guest *guest, const char *cause, const char *console)
{
	struct bf_host_events events = { 0 };

	fprintf(stderr, "badflow: the guest %s while it ran %s\n", cause, guest->command[0]);
	bf_kernel_log_sort(console, (const char *[]){ NULL }, &events);
	for (size_t i = 0; i < events.report_count; i++)
		if (events.reports[i].fatal || i + 1 == events.report_count)
			fprintf(stderr, "badflow: %s\n", events.reports[i].title);
	bf_host_events_clear(&events);
}

void bf_postmortem(const struct bf_guest *guest, const char *cause, const char *console,
		   const char *runs)
{
	struct bf_folder folder;
	bool saved = false;

	print_cause(guest, cause, console);
	while (next_unfinished(&runs, &folder)) {
		save_console(BF_PATH("%s/" CONSOLE_NAME, folder.path), console);
		saved = true;
		recover_journal(folder.path, console);
		finish(&folder, "aborted");
	}
	if (guest->console)
		fprintf(stderr, "badflow: its console log is in %s\n", guest->console);
	else if (!saved)
		save_console(BF_PATH("badflow-guest-%d-" CONSOLE_NAME, getpid()), console);
}

void bf_clear_journals(const char *runs)
{
	struct bf_folder folder;

	while (next_unfinished(&runs, &folder)) {
		bf_remove_tree(BF_PATH("%s/journal", folder.path));
		finish(&folder, "interrupted");
	}
}
