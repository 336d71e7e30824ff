#include "harness/results/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "harness/host/kernel_log.h"
#include "harness/results/folder.h"
#include "harness/results/results.h"
#include "src/util/files.h"
#include "src/vnic/control.h"

#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"
#define MAX_BOOT_ID_BYTES 64

struct bf_journal {
	char *path;
	int descriptor; /* -1 on a virtual NIC */
	json_t *entry;
};

static json_t *boot_id(void)
{
	struct bf_error ignored;
	char *text = bf_file_read(BOOT_ID_PATH, MAX_BOOT_ID_BYTES, NULL, &ignored);
	json_t *id = text ? json_stringn(text, strcspn(text, "\n")) : json_string("");

	free(text);
	return id;
}

/* An entry says all that its finding will need, since another host may be the one to read it. */
static json_t *describe(const struct bf_target *target, const struct bf_device *device)
{
	json_t *facts = bf_host_facts();
	struct bf_finding finding;
	json_t *entry;

	bf_finding_set_options(&finding, target);
	entry = json_pack("{si so sO so so so so so}", "format", BF_JOURNAL_FORMAT, "boot",
			  boot_id(), "kernel", json_object_get(facts, "kernel"), "device",
			  bf_json_text(device->name), "provider", bf_json_text(device->provider),
			  "firmware", bf_json_text(device->firmware), "rdma-core",
			  bf_json_text(device->library), "options", bf_json_text(finding.options));
	json_decref(facts);
	return entry;
}

struct bf_journal *bf_journal_open(const char *run, unsigned slot, const struct bf_target *target,
				   const struct bf_device *device, struct bf_error *error)
{
	struct bf_journal *journal = bf_alloc(1, sizeof(*journal));

	journal->descriptor = -1;
	if (bf_vnic_is_device(device->name))
		return journal;
	journal->path = bf_format("%s/journal/%u.json", run, slot);
	journal->entry = describe(target, device);
	if (bf_make_folders(BF_PATH("%s/journal", run), error))
		goto close_journal;
	journal->descriptor = open(journal->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (journal->descriptor >= 0 && !fsync(journal->descriptor))
		return journal;
	bf_file_fail(error, "write", journal->path);
close_journal:
	bf_journal_close(journal);
	return NULL;
}

/*
 * In place, which takes one sync where a rename takes two. A reader ignores what is left of a
 * longer entry, and a torn entry is one whose programs had not started.
 */
int bf_journal_write(struct bf_journal *journal, const struct bf_suspect *suspects, size_t count,
		     struct bf_error *error)
{
	json_t *programs;
	int status = 0;
	char *text;

	if (journal->descriptor < 0)
		return 0;
	programs = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(programs,
				      json_pack("{so so so}", "name",
						bf_json_text(suspects[i].name ?: ""), "family",
						bf_json_text(suspects[i].family ?: ""), "text",
						bf_json_text(suspects[i].text)));
	json_object_set_new(journal->entry, "programs", programs);
	text = json_dumps(journal->entry, JSON_COMPACT);
	if (lseek(journal->descriptor, 0, SEEK_SET) ||
	    bf_write_all(journal->descriptor, text, strlen(text)) || fdatasync(journal->descriptor))
		status = bf_file_fail(error, "write", journal->path);
	free(text);
	return status;
}

void bf_journal_close(struct bf_journal *journal)
{
	if (!journal)
		return;
	if (journal->descriptor >= 0) {
		close(journal->descriptor);
		unlink(journal->path);
	}
	json_decref(journal->entry);
	free(journal->path);
	free(journal);
}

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
	struct bf_host_news news = { 0 };
	size_t index = 0, count;

	bf_kernel_log_sort(console ?: "", (const char *[]){ NULL }, &news);
	count = news.report_count;
	while (index < count && !news.reports[index].fatal)
		index++;
	if (index < count)
		bf_finding_from_report(finding, device, &news.reports[index]);
	bf_host_news_clear(&news);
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
	struct bf_results results = { 0 }, suspects = { 0 };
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
			bf_results_add(&suspects, &result);
	}
	bf_results_sort(&suspects);
	/* A suspect may have had its result already. The newer one stands. */
	for (size_t i = 0, count = suspects.count; count && i < results.count; i++) {
		struct bf_results sorted = { .items = suspects.items, .count = count };

		if (!bf_results_find(&sorted, results.items[i].name, results.items[i].device))
			bf_results_add(&suspects, &results.items[i]);
	}
	bf_results_sort(&suspects);
	if (!status && suspects.count)
		status = bf_results_save(&suspects, run, error);
	bf_results_free(&suspects);
	bf_results_free(&results);
	return status;
}

static int save_death(const struct recovery *recovery, struct bf_finding *finding,
		      const json_t *programs, struct bf_error *error)
{
	struct bf_strings texts = { 0 };
	const json_t *program;
	size_t index;
	int status;

	json_array_foreach(programs, index, program)
		bf_strings_add(&texts, bf_json_string(program, "text"));
	status = bf_finding_save(
		recovery->run, finding,
		&(struct bf_evidence){ .program = texts.count ? texts.items[0] : NULL }, error);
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
	json_t *boot = boot_id();
	int status = entry ? bf_json_check_format(entry, path, BF_JOURNAL_FORMAT, error) : 0;

	if (entry && !status && !json_equal(boot, json_object_get(entry, "boot")))
		status = record_death(recovery, entry, error);
	if (!status)
		unlink(path);
	json_decref(boot);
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
