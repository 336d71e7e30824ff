/* Opening, locking and describing a run folder. */
#include "harness/results/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "config.h"
#include "harness/host/host.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/lenient.h"
#include "src/util/library.h"
#include "src/util/terminal.h"
#include "src/vnic/control.h"

#define DEFAULT_PARENT "badflow-runs"
#define SAMPLE_SECONDS 1.0
#define SAMPLE_SHARE_OF_AGE 0.01

static const char *utc_now(const char *format, char *buffer, size_t size)
{
	time_t now = time(NULL);
	struct tm parts;

	strftime(buffer, size, format, gmtime_r(&now, &parts));
	return buffer;
}

static char *create_default_folder(const char *command, struct bf_error *error)
{
	char stamp[32], partial[BF_PATH_SIZE];
	char *path;

	if (bf_make_folders(DEFAULT_PARENT, error))
		return NULL;
	utc_now("%Y%m%d-%H%M%S", stamp, sizeof(stamp));
	path = bf_format(DEFAULT_PARENT "/%s-%s", command, stamp);
	for (unsigned number = 2; mkdir(path, 0777); number++) {
		if (errno != EEXIST) {
			bf_file_fail(error, "create the folder", path);
			free(path);
			return NULL;
		}
		free(path);
		path = bf_format(DEFAULT_PARENT "/%s-%s-%u", command, stamp, number);
	}
	/* The link is a convenience, and some file systems have none. */
	if (!symlink(strchr(path, '/') + 1, bf_partial_path(partial, path)) &&
	    rename(partial, DEFAULT_PARENT "/latest"))
		unlink(partial);
	return path;
}

/* A record lock works on NFS, and no child inherits it, so it ends with its owner. */
static int take_lock(struct bf_folder *folder, struct bf_error *error)
{
	struct flock lock = { .l_type = F_WRLCK };

	folder->lock = open(BF_PATH("%s/lock", folder->path), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (folder->lock < 0)
		return bf_file_fail(error, "write to the run folder", folder->path);
	if (!fcntl(folder->lock, F_SETLK, &lock))
		return 0;
	if (errno != EAGAIN && errno != EACCES)
		return bf_file_fail(error, "lock", folder->path);
	return bf_fail(
		error, BF_EXIT_ENVIRONMENT,
		"%s is in use by another badflow; wait for it, or choose another folder with -o",
		folder->path);
}

static int refuse_other_files(const char *path, struct bf_error *error)
{
	char **names = bf_list_folder(path);
	int status = 0;

	/* A log is often sent into the folder before the run starts. */
	for (size_t i = 0; names[i] && !status; i++) {
		const char *suffix = strrchr(names[i], '.') ?: names[i];

		if (strcmp(names[i], "lock") != 0 && strcmp(names[i], "lost+found") != 0 &&
		    strcmp(suffix, ".log") != 0 && !bf_file_exists(BF_PATH("%s/run.json", path)))
			status = bf_fail(
				error, BF_EXIT_USAGE,
				"%s holds other files, such as %s; give -o a new or empty folder",
				path, names[i]);
	}
	bf_free_names(names);
	return status;
}

json_t *bf_run_load(const char *run, struct bf_error *error)
{
	static const char *const parts[] = { "run.json", "results.jsonl", "timeline.jsonl",
					     "findings", BF_GONE_FOLDER,  "traces",
					     "journal" };
	const char *path = BF_PATH("%s/run.json", run);

	if (!bf_file_exists(run)) {
		bf_file_fail(error, "read", run);
		return NULL;
	}
	for (size_t i = 0; i < BF_COUNT(parts); i++)
		if (bf_check_plain(BF_PATH("%s/%s", run, parts[i]), error))
			return NULL;
	if (!bf_file_exists(path) && errno != EACCES) {
		bf_fail(error, BF_EXIT_USAGE, "%s is not a run folder: it has no run.json", run);
		return NULL;
	}
	return bf_json_read(path, BF_RUN_FORMAT, error);
}

static int load(struct bf_folder *folder, struct bf_error *error)
{
	folder->run = bf_run_load(folder->path, error);
	if (!folder->run)
		return -1;
	folder->resumed = true;
	folder->earlier = json_deep_copy(folder->run);
	folder->executions = bf_json_count(folder->run, "executions");
	folder->earlier_seconds = json_number_value(json_object_get(folder->run, "seconds"));
	bf_remove_partials(folder->path);
	bf_remove_partials(BF_PATH("%s/findings", folder->path));
	return 0;
}

static void append_word(json_t *run, const char *member, const char *word, bool first)
{
	char *text = bf_format("%s%s%s", first ? "" : bf_json_string(run, member), first ? "" : ",",
			       word);

	json_object_set_new(run, member, bf_json_text(text));
	free(text);
}

/* The members that this invocation decides. */
static json_t *describe_invocation(const struct bf_invocation *invocation)
{
	const char *node = getenv("SLURMD_NODENAME");
	json_t *arguments = json_array();
	json_t *run;

	for (size_t i = 0; i < invocation->arguments->count; i++)
		json_array_append_new(arguments, bf_json_text(invocation->arguments->items[i]));
	run = json_pack("{si ss so ss ss sb so}", "format", BF_RUN_FORMAT, "command",
			invocation->arguments->items[0], "arguments", arguments, "rdma-core",
			bf_library_version(), "badflow", BF_VERSION, "strict", invocation->strict,
			"selection", bf_json_text(invocation->selection ?: ""));
	json_object_update_new(run, bf_host_facts());
	/* Several of Slurm's nodes can share a host name. */
	if (node)
		json_object_set_new(run, "host", bf_json_text(node));
	for (size_t i = 0; i < invocation->devices->count; i++)
		append_word(run, "device", invocation->devices->items[i], i == 0);
	return run;
}

static int refuse_another_run(const struct bf_folder *folder, const json_t *facts,
			      struct bf_error *error)
{
	static const char *const members[] = { "command", "device", "selection" };

	for (size_t i = 0; i < BF_COUNT(members); i++) {
		const char *theirs = bf_json_string(folder->run, members[i]);
		const char *ours = bf_json_string(facts, members[i]);

		if (strcmp(theirs, ours) != 0)
			return bf_fail(error, BF_EXIT_USAGE,
				       "%s holds another run: its %s is '%s', not '%s'; choose "
				       "another folder with -o",
				       folder->path, members[i], theirs, ours);
	}
	return 0;
}

static void start_counting(struct bf_folder *folder)
{
	char stamp[32];

	folder->resumed = false;
	folder->executions = 0;
	folder->earlier_seconds = 0;
	json_object_set_new(folder->run, "started",
			    json_string(utc_now("%Y-%m-%dT%H:%M:%SZ", stamp, sizeof(stamp))));
}

/* Tells whoever started this host where to look if it dies. */
static int announce(const char *path, struct bf_error *error)
{
	const char *list = getenv(BF_RUN_LIST_VARIABLE);
	char absolute[PATH_MAX];
	int descriptor, status = 0;

	if (!list || !realpath(path, absolute))
		return 0;
	descriptor = open(list, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	if (descriptor < 0)
		return bf_file_fail(error, "write", list);
	/* It may be a FIFO, which cannot be synced. */
	if (dprintf(descriptor, "%s\n", absolute) < 0 || (fdatasync(descriptor) && errno != EINVAL))
		status = bf_file_fail(error, "write", list);
	close(descriptor);
	return status;
}

static int enter(struct bf_folder *folder, json_t *facts, struct bf_error *error)
{
	if (bf_make_folders(folder->path, error) || refuse_other_files(folder->path, error) ||
	    take_lock(folder, error))
		return -1;
	if (bf_file_exists(BF_PATH("%s/run.json", folder->path))) {
		if (load(folder, error) || refuse_another_run(folder, facts, error))
			return -1;
		json_object_update(folder->run, facts);
	} else {
		folder->run = json_incref(facts);
		json_object_update_new(folder->run, json_pack("{si ss s[]}", "seed", 0, "firmware",
							      "", "devices"));
		start_counting(folder);
	}
	if (bf_folder_save(folder, "running", error) ||
	    bf_make_folders(BF_PATH("%s/findings", folder->path), error) ||
	    bf_make_folders(BF_PATH("%s/corpus", folder->path), error))
		return -1;
	return announce(folder->path, error);
}

int bf_folder_open(struct bf_folder *folder, struct bf_invocation invocation,
		   struct bf_error *error)
{
	json_t *facts;
	int status;

	*folder = (struct bf_folder){ .lock = -1, .opened = bf_now() };
	folder->path = invocation.output
			       ? bf_strdup(invocation.output)
			       : create_default_folder(invocation.arguments->items[0], error);
	if (!folder->path)
		return -1;
	for (size_t end = strlen(folder->path); end > 1 && folder->path[end - 1] == '/'; end--)
		folder->path[end - 1] = '\0';
	facts = describe_invocation(&invocation);
	status = enter(folder, facts, error);
	json_decref(facts);
	if (status)
		bf_folder_close(folder);
	return status;
}

int bf_folder_reopen(struct bf_folder *folder, const char *path, struct bf_error *error)
{
	json_t *run = bf_run_load(path, error);

	*folder = (struct bf_folder){ .lock = -1, .opened = bf_now() };
	if (!run)
		return -1;
	json_decref(run);
	folder->path = bf_strdup(path);
	if (!take_lock(folder, error) && !load(folder, error))
		return 0;
	bf_folder_close(folder);
	return -1;
}

int bf_folder_restart(struct bf_folder *folder, struct bf_error *error)
{
	/* The results go first: they must never name a finding that has gone. */
	static const char *const names[] = { "results.jsonl",  "findings",    "traces",
					     "timeline.jsonl", "report.html", "junit.xml" };
	const char *previous = BF_PATH("%s/previous", folder->path);

	if (bf_file_exists(BF_PATH("%s/results.jsonl", folder->path)))
		bf_remove_tree(previous);
	if (bf_make_folders(previous, error))
		return -1;
	if (folder->earlier && !bf_file_exists(BF_PATH("%s/run.json", previous)) &&
	    bf_json_write(BF_PATH("%s/run.json", previous), folder->earlier, error))
		return -1;
	for (size_t i = 0; i < BF_COUNT(names); i++) {
		const char *from = BF_PATH("%s/%s", folder->path, names[i]);
		const char *to = BF_PATH("%s/%s", previous, names[i]);

		if (!bf_file_exists(from) || !rmdir(from))
			continue;
		bf_remove_tree(to);
		if (rename(from, to))
			return bf_file_fail(error, "move", from);
	}
	start_counting(folder);
	return bf_make_folders(BF_PATH("%s/findings", folder->path), error);
}

void bf_folder_describe(struct bf_folder *folder, const struct bf_device *device,
			const char *summary)
{
	json_t *devices = json_object_get(folder->run, "devices");
	json_t *entry = json_pack(
		"{so so so sb so}", "name", bf_json_text(device->name), "provider",
		bf_json_text(device->provider), "firmware", bf_json_text(device->firmware),
		"virtual", bf_vnic_is_device(device->name) || bf_has_real_driver_on_model(device),
		"summary", bf_json_text(summary));
	size_t index = 0;

	while (index < json_array_size(devices) &&
	       strcmp(bf_json_string(json_array_get(devices, index), "name"), device->name) != 0)
		index++;
	json_array_remove(devices, index);
	json_array_insert_new(devices, index, entry);
	json_array_foreach(devices, index, entry)
		append_word(folder->run, "firmware", bf_json_string(entry, "firmware"), index == 0);
}

json_t *bf_folder_by_device(struct bf_folder *folder, const char *member)
{
	if (!json_is_object(json_object_get(folder->run, member)))
		json_object_set_new(folder->run, member, json_object());
	return json_object_get(folder->run, member);
}

void bf_folder_check_profile(const struct bf_folder *folder, const char *profile)
{
	const json_t *devices = json_object_get(folder->run, "devices"), *device;
	struct bf_lenient document;
	struct bf_error ignored;
	const char *provider;
	bool applies = false;
	size_t index;

	if (!profile || bf_lenient_load(&document, profile, &ignored))
		return;
	provider = bf_json_string(document.root, "provider");
	json_array_foreach(devices, index, device)
		applies |= !strcasecmp(provider, bf_json_string(device, "provider"));
	device = json_array_get(devices, 0);
	if (!applies)
		bf_say(stderr, BF_YELLOW,
		       "%s changes nothing: no device of this run has the provider '%s'. That of "
		       "%s is '%s'.",
		       profile, provider, bf_json_string(device, "name"),
		       bf_json_string(device, "provider"));
	bf_lenient_free(&document);
}

double bf_folder_seconds(const struct bf_folder *folder)
{
	uint64_t milliseconds = (bf_now() - folder->opened) / 1000000;

	return folder->earlier_seconds + milliseconds / 1e3;
}

int bf_folder_save(struct bf_folder *folder, const char *state, struct bf_error *error)
{
	json_object_update_new(folder->run,
			       json_pack("{sI sf ss}", "executions", (json_int_t)folder->executions,
					 "seconds", bf_folder_seconds(folder), "state", state));
	return bf_json_write(BF_PATH("%s/run.json", folder->path), folder->run, error);
}

int bf_folder_finish(struct bf_folder *folder, int status, struct bf_error *error)
{
	struct bf_error later;

	if (!status)
		return bf_folder_save(folder, "complete", error);
	bf_folder_save(folder, bf_stop_requested() ? "interrupted" : "aborted", &later);
	return status;
}

static int append_sample(const struct bf_folder *folder, const struct bf_sample *sample,
			 struct bf_error *error)
{
	const char *line =
		BF_PATH("{\"seconds\":%.1f,\"executions\":%" PRIu64 ",\"corpus\":%" PRIu64
			",\"features\":%" PRIu64 ",\"coverage\":0,\"findings\":%" PRIu64 "}\n",
			bf_folder_seconds(folder), folder->executions, sample->corpus,
			sample->features, sample->findings);
	const char *path = BF_PATH("%s/timeline.jsonl", folder->path);
	int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	int status;

	if (descriptor < 0)
		return bf_file_fail(error, "write", path);
	status = bf_file_append(descriptor, path, line, error);
	close(descriptor);
	return status;
}

int bf_folder_sample(struct bf_folder *folder, const struct bf_sample *sample,
		     struct bf_error *error)
{
	double seconds = bf_folder_seconds(folder);

	if (seconds < folder->next_sample)
		return 0;
	folder->next_sample = seconds + BF_MAX(SAMPLE_SECONDS, seconds * SAMPLE_SHARE_OF_AGE);
	return bf_folder_save(folder, "running", error) ?: append_sample(folder, sample, error);
}

void bf_folder_close(struct bf_folder *folder)
{
	if (folder->path && folder->lock >= 0)
		close(folder->lock);
	json_decref(folder->earlier);
	json_decref(folder->run);
	free(folder->path);
	*folder = (struct bf_folder){ .lock = -1 };
}
