/* Findings in a run folder, saved by any number of processes. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/export/export.h"
#include "harness/results/folder.h"
#include "src/util/files.h"
#include "src/util/json.h"

#define MOST_SUSPECTS 9999

/* Returns a descriptor whose closing unlocks, or -1. */
static int lock_findings(const char *run, struct bf_error *error)
{
	const char *path = BF_PATH("%s/findings/.lock", run);
	struct flock lock = { .l_type = F_WRLCK };
	int descriptor;

	if (bf_make_folders(BF_PATH("%s/findings", run), error))
		return -1;
	descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (descriptor < 0)
		return bf_file_fail(error, "write", path);
	while (fcntl(descriptor, F_SETLKW, &lock)) {
		if (errno == EINTR)
			continue;
		bf_file_fail(error, "lock", path);
		close(descriptor);
		return -1;
	}
	return descriptor;
}

static int unlock(int lock, int status)
{
	close(lock);
	return status;
}

static int write_text(const char *folder, const char *name, const char *text,
		      struct bf_error *error)
{
	return text ? bf_file_write(BF_PATH("%s/%s", folder, name), text, strlen(text), error) : 0;
}

char *bf_finding_export(const struct bf_finding *finding, FILE *trace, const char *path,
			const char *profile, bool has_two_hosts, struct bf_error *error)
{
	struct bf_defect defect = { finding->title, .profile = profile,
				    .has_two_hosts = has_two_hosts };
	struct bf_violation violation;
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);
	int status;

	if (bf_finding_to_violation(finding, &violation))
		defect.violation = &violation;
	status = trace ? bf_export(trace, path, &defect, out, error)
		       : bf_file_fail(error, "read", path);
	bf_text_close(out);
	if (trace)
		fclose(trace);
	if (!status)
		return text;
	free(text);
	return NULL;
}

static int write_reproducer(const char *folder, const struct bf_finding *finding,
			    const struct bf_evidence *evidence, bool has_two_hosts,
			    struct bf_error *error)
{
	char *trace = (char *)evidence->trace;
	/* What the exporter cannot do must not cost us the finding. */
	struct bf_error ignored;
	char *text =
		trace ? bf_finding_export(finding, fmemopen(trace, strlen(trace), "r"), "trace.txt",
					  evidence->profile, has_two_hosts, &ignored)
		      : NULL;
	int status =
		write_text(folder, has_two_hosts ? "repro-two-hosts.c" : "repro.c", text, error);

	free(text);
	return status;
}

static int write_evidence(const char *folder, const struct bf_finding *finding,
			  const struct bf_evidence *evidence, struct bf_error *error)
{
	return -(write_text(folder, "program.bf", evidence->program, error) ||
		 write_text(folder, "trace.txt", evidence->trace, error) ||
		 write_reproducer(folder, finding, evidence, false, error) ||
		 (finding->peer[0] && write_reproducer(folder, finding, evidence, true, error)));
}

static int write_finding(const char *folder, const struct bf_finding *finding,
			 struct bf_error *error)
{
	json_t *object = bf_finding_to_json(finding);
	int status = bf_json_write(BF_PATH("%s/finding.json", folder), object, error);

	json_decref(object);
	return status;
}

static int create(const char *run, const struct bf_finding *finding,
		  const struct bf_evidence *evidence, struct bf_error *error)
{
	const char *folder = BF_PATH("%s/findings/%s", run, finding->id);
	char partial[BF_PATH_SIZE];
	int status = -(bf_make_folders(bf_partial_path(partial, folder), error) ||
		       write_evidence(partial, finding, evidence, error) ||
		       write_finding(partial, finding, error));

	if (!status && rename(partial, folder))
		status = bf_file_fail(error, "write", folder);
	if (status)
		bf_remove_tree(partial);
	return status ?: 1;
}

static int add_to_count(const char *run, const char *id, uint64_t more, struct bf_error *error)
{
	const char *folder = BF_PATH("%s/findings/%s", run, id);
	struct bf_finding saved;

	if (bf_finding_load(&saved, folder, error))
		return -1;
	saved.count += more;
	return write_finding(folder, &saved, error);
}

static int save_locked(const char *run, struct bf_finding *finding,
		       const struct bf_evidence *evidence, struct bf_error *error)
{
	bool repeats = bf_file_exists(BF_PATH("%s/findings/%s", run, finding->id));

	/* Only a crash can repeat a finding with another id. */
	if (!repeats && !finding->known && bf_key_is_crash(&finding->key)) {
		struct bf_findings saved = { 0 };
		int status = bf_findings_load(&saved, run, error);

		repeats = bf_finding_adopt(finding, &saved);
		bf_findings_free(&saved);
		if (status)
			return -1;
	}
	if (repeats)
		return add_to_count(run, finding->id, finding->count, error);
	return create(run, finding, evidence, error);
}

int bf_finding_save(const char *run, struct bf_finding *finding, const struct bf_evidence *evidence,
		    struct bf_error *error)
{
	int lock = lock_findings(run, error);

	return lock < 0 ? -1 : unlock(lock, save_locked(run, finding, evidence, error));
}

int bf_finding_count(const char *run, const char *id, uint64_t more, struct bf_error *error)
{
	int lock = lock_findings(run, error);

	return lock < 0 ? -1 : unlock(lock, add_to_count(run, id, more, error));
}

int bf_finding_update(const char *run, const struct bf_finding *finding, struct bf_error *error)
{
	const char *folder = BF_PATH("%s/findings/%s", run, finding->id);
	int lock = lock_findings(run, error);

	return lock < 0 ? -1 : unlock(lock, write_finding(folder, finding, error));
}

int bf_finding_save_suspects(const char *run, const char *id, const struct bf_strings *programs,
			     struct bf_error *error)
{
	const char *folder = BF_PATH("%s/findings/%s/suspects", run, id);
	int status = bf_make_folders(folder, error);
	size_t number = bf_count_entries(folder);

	for (size_t i = 0; i < programs->count && number < MOST_SUSPECTS && !status; i++)
		status = write_text(folder, BF_PATH("%04zu.bf", ++number), programs->items[i],
				    error);
	return status;
}
