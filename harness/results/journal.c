#include "harness/results/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/host/host.h"
#include "src/util/files.h"
#include "src/util/json.h"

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
	if (bf_has_real_driver_on_model(device))
		json_object_set_new(entry, "model", json_true());
	json_decref(facts);
	return entry;
}

struct bf_journal *bf_journal_open(const char *run, unsigned number, const struct bf_target *target,
				   const struct bf_device *device, struct bf_error *error)
{
	struct bf_journal *journal = bf_alloc(1, sizeof(*journal));

	journal->descriptor = -1;
	if (device->features & BF_BIT(BF_HAS_VIRTUAL))
		return journal;
	journal->path = bf_format("%s/journal/%u.json", run, number);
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
int bf_journal_write(struct bf_journal *journal, const struct bf_journal_program *programs,
		     size_t count, struct bf_error *error)
{
	json_t *list;
	int status = 0;
	char *text;

	if (journal->descriptor < 0)
		return 0;
	list = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(
			list, json_pack("{so so so}", "name", bf_json_text(programs[i].name ?: ""),
					"family", bf_json_text(programs[i].family ?: ""), "text",
					bf_json_text(programs[i].text)));
	json_object_set_new(journal->entry, "programs", list);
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

bool bf_journal_is_of_this_boot(const json_t *entry)
{
	json_t *boot = boot_id();
	bool is_same = json_equal(boot, json_object_get(entry, "boot"));

	json_decref(boot);
	return is_same;
}
