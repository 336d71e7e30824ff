#include "harness/run/recovery.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "harness/host/kernel_log.h"
#include "harness/results/folder.h"
#include "harness/results/journal.h"
#include "harness/results/results.h"
#include "src/util/files.h"
#include "src/util/json.h"

struct recovery {
	const char *run;
	const struct bf_baseline *baseline;
	const char *console;
	struct bf_findings *found;
};

/* From the report that killed the kernel, if the console has one. */
static bool blame_from_console(struct bf_finding *finding, const struct bf_device *device,
			       const char *console)
{
	struct bf_host_events events = { 0 };
	size_t index = 0, count;

	bf_kernel_log_sort(console ?: "", (const char *[]){ NULL }, &events);
	count = events.report_count;
	while (index < count && !events.reports[index].fatal)
		index++;
	if (index < count)
		bf_finding_from_report(finding, device, &events.reports[index]);
	bf_host_events_clear(&events);
	return index < count;
}

/* With no cause to go by, each program that kills the host is its own finding. */
static void blame_program(struct bf_finding *finding, const struct bf_device *device,
			  const char *text, const char *console)
{
	struct bf_key key = { .operation = "host",
			      .check = "host.death",
			      .expected = "a running host",
			      .observed = "the run ended with its host" };
	size_t length = console ? strlen(console) : 0;

	snprintf(key.fault, sizeof(key.fault), "program_%08x", XXH32(text, strlen(text), 0));
	bf_finding_init(finding, device, "host_death", &key);
	BF_SET_TEXT(finding->title, "the host died while this program ran");
	if (console)
		bf_finding_log(finding,
			       console + length - BF_MIN(length, sizeof(finding->log) - 2));
}

static int fail_cases(const char *run, const json_t *programs, const struct bf_finding *finding,
		      struct bf_error *error)
{
	struct bf_results results = { 0 }, merged = { 0 };
	int status = bf_results_load(&results, run, error);
	const json_t *program;
	size_t index;

	bf_results_sort(&results);
	json_array_foreach(programs, index, program) {
		struct bf_result result = {
			.name = (char *)bf_json_string(program, "name"),
			.family = (char *)bf_json_string(program, "family"),
			.device = (char *)finding->device,
			.kind = finding->known ? BF_KNOWN : BF_FAIL,
			.reason = "it was running when the host died, and is not run again",
			.findings = (char *)finding->id,
		};

		if (result.name[0])
			bf_results_add(&merged, &result);
	}
	bf_results_sort(&merged);
	/* A case may have had its result already. The newer one stands. */
	for (size_t i = 0, count = merged.count; count && i < results.count; i++) {
		struct bf_results sorted = { .items = merged.items, .count = count };

		if (!bf_results_find(&sorted, results.items[i].name, results.items[i].device))
			bf_results_add(&merged, &results.items[i]);
	}
	bf_results_sort(&merged);
	if (!status && merged.count)
		status = bf_results_save(&merged, run, error);
	bf_results_free(&merged);
	bf_results_free(&results);
	return status;
}

static int save_death(const struct recovery *recovery, struct bf_finding *finding,
		      const json_t *programs, struct bf_error *error)
{
	struct bf_evidence first = { .program =
					     bf_json_string(json_array_get(programs, 0), "text") };
	int status = bf_finding_save(recovery->run, finding, &first, error);
	struct bf_strings texts = { 0 };

	for (size_t i = 0; i < json_array_size(programs); i++)
		bf_strings_add(&texts, bf_json_string(json_array_get(programs, i), "text"));
	/* With several workers, the finding may have been saved from another's journal. */
	if (!status || (status > 0 && texts.count > 1))
		status = bf_finding_save_suspects(recovery->run, finding->id, &texts, error);
	bf_strings_free(&texts);
	return status < 0 ? -1 : fail_cases(recovery->run, programs, finding, error);
}

static int record_death(const struct recovery *recovery, const json_t *entry,
			struct bf_error *error)
{
	const json_t *programs = json_object_get(entry, "programs");
	const json_t *first = json_array_get(programs, 0);
	struct bf_device device = { 0 };
	struct bf_finding finding;

	if (!first)
		return 0;
	BF_SET_TEXT(device.name, bf_json_string(entry, "device"));
	BF_SET_TEXT(device.provider, bf_json_string(entry, "provider"));
	BF_SET_TEXT(device.firmware, bf_json_string(entry, "firmware"));
	BF_SET_TEXT(device.library, bf_json_string(entry, "rdma-core"));
	if (json_is_true(json_object_get(entry, "model")))
		device.features = BF_BIT(BF_HAS_MODEL);
	if (!blame_from_console(&finding, &device, recovery->console))
		blame_program(&finding, &device, bf_json_string(first, "text"), recovery->console);
	bf_finding_set_versions(&finding, entry);
	BF_SET_TEXT(finding.firmware, device.firmware);
	BF_SET_TEXT(finding.kind, "host_death");
	BF_SET_TEXT(finding.name, bf_json_string(first, "name"));
	BF_SET_TEXT(finding.options, bf_json_string(entry, "options"));
	if (json_array_size(programs) > 1)
		snprintf(finding.detail, sizeof(finding.detail),
			 "the host died during one of %zu programs, which are in suspects/",
			 json_array_size(programs));
	else
		BF_SET_TEXT(finding.detail, "the host died after this program started");
	bf_baseline_presume(recovery->baseline, &device, bf_json_string(entry, "kernel"), &finding);
	if (save_death(recovery, &finding, programs, error))
		return -1;
	if (!bf_findings_find(recovery->found, finding.id))
		bf_findings_add(recovery->found, &finding);
	return 0;
}

static int recover_entry(const struct recovery *recovery, const char *path, struct bf_error *error)
{
	json_t *entry = json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL);
	int status = entry ? bf_json_check_format(entry, path, BF_JOURNAL_FORMAT, error) : 0;

	if (entry && !status && !bf_journal_is_of_this_boot(entry))
		status = record_death(recovery, entry, error);
	if (!status)
		unlink(path);
	json_decref(entry);
	return status;
}

int bf_journal_recover(const char *run, const struct bf_baseline *baseline, const char *console,
		       struct bf_findings *found, struct bf_error *error)
{
	struct recovery recovery = { run, baseline, console, found };
	char **names = bf_list_folder(BF_PATH("%s/journal", run));
	int status = 0;

	for (size_t i = 0; names[i] && !status; i++)
		status = recover_entry(&recovery, BF_PATH("%s/journal/%s", run, names[i]), error);
	bf_free_names(names);
	return status;
}
