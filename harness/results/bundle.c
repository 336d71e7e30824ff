#include "harness/results/bundle.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/results/folder.h"
#include "harness/results/results.h"
#include "harness/results/scrub.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/process.h"

/* The one folder in the archive. */
#define TOP "badflow-run"

struct packing {
	const char *from, *to;
	const char *hosts;
};

static char *make_temporary_folder(struct bf_error *error)
{
	char *path = bf_format("%s/badflow-XXXXXX", getenv("TMPDIR") ?: "/tmp");

	if (mkdtemp(path))
		return path;
	bf_file_fail(error, "create the folder", path);
	free(path);
	return NULL;
}

/* Versions can look like addresses, and a key or a name must stay what it is. */
static bool is_kept_whole(const char *member)
{
	static const char *const members[] = { "kernel", "firmware", "rdma-core", "badflow",
					       "key",	 "id",	     "kind",	  "name",
					       "device", "provider", "case",	  "command",
					       "state",	 "layer",    "blames" };

	for (size_t i = 0; i < BF_COUNT(members); i++)
		if (!strcmp(member, members[i]))
			return true;
	return false;
}

static void scrub_value(json_t *value, const char *hosts)
{
	const char *name;
	json_t *part;
	size_t index;

	if (json_is_string(value)) {
		char *text = bf_scrub(json_string_value(value), hosts);

		json_string_set(value, text);
		free(text);
	}
	json_array_foreach(value, index, part)
		scrub_value(part, hosts);
	json_object_foreach(value, name, part)
		if (!is_kept_whole(name))
			scrub_value(part, hosts);
}

static void drop_peer_command(json_t *finding)
{
	const char *options = bf_json_string(finding, "options");
	const char *command = strstr(options, " --peer-command ");

	if (command)
		json_object_set_new(finding, "options", json_stringn(options, command - options));
}

static int pack_json(const struct packing *packing, const char *name, int format,
		     struct bf_error *error)
{
	json_t *value = bf_json_read(BF_PATH("%s/%s", packing->from, name), format, error);
	int status;

	if (!value)
		return -1;
	/* A command line can hold anything, such as the address of a power switch. */
	json_object_del(value, "arguments");
	drop_peer_command(value);
	scrub_value(value, packing->hosts);
	status = bf_json_write(BF_PATH("%s/%s", packing->to, name), value, error);
	json_decref(value);
	return status;
}

static int pack_as_is(const struct packing *packing, const char *name, struct bf_error *error)
{
	return bf_copy_tree(BF_PATH("%s/%s", packing->from, name),
			    BF_PATH("%s/%s", packing->to, name), error);
}

/* Programs and traces hold no network address, since the language has no way to write one. */
static int pack_findings(const struct packing *packing, struct bf_error *error)
{
	static const char *const files[] = { "program.bf", "trace.txt", "repro.c",
					     "repro-two-hosts.c", "suspects" };
	char **ids = bf_list_folder(BF_PATH("%s/findings", packing->from));
	int status = 0;

	for (size_t i = 0; ids[i] && !status; i++) {
		status = bf_make_folders(BF_PATH("%s/findings/%s", packing->to, ids[i]), error)
				 ?: pack_json(packing, BF_PATH("findings/%s/finding.json", ids[i]),
					      BF_FINDING_FORMAT, error);
		for (size_t file = 0; file < BF_COUNT(files) && !status; file++)
			status = pack_as_is(packing, BF_PATH("findings/%s/%s", ids[i], files[file]),
					    error);
	}
	bf_free_names(ids);
	return status;
}

static int pack_results(const struct packing *packing, const json_t *facts, struct bf_error *error)
{
	struct bf_results results = { 0 };
	int status = bf_results_load_checked(&results, packing->from, facts, error);

	for (size_t i = 0; i < results.count; i++) {
		char *reason = bf_scrub(results.items[i].reason, packing->hosts);

		free(results.items[i].reason);
		results.items[i].reason = reason;
	}
	status = status ?: bf_results_save(&results, packing->to, error);
	bf_results_free(&results);
	return status;
}

static int archive(const char *folder, const char *path, struct bf_error *error)
{
	char partial[BF_PATH_SIZE];
	const char *arguments[] = { "tar",
				    "--force-local",
				    "--owner=0",
				    "--group=0",
				    "--numeric-owner",
				    "--sort=name",
				    "-czf",
				    bf_partial_path(partial, path),
				    "-C",
				    folder,
				    TOP,
				    NULL };
	int status = bf_file_write_unsynced(partial, "", 0, error)
			     ? bf_file_fail(error, "write", path)
			     : bf_process_run(&(struct bf_process){ .arguments = arguments }, NULL,
					      error);

	if (status > 0)
		bf_fail(error, BF_EXIT_ENVIRONMENT, "tar could not write %s", path);
	if (!status && rename(partial, path))
		status = bf_file_fail(error, "write", path);
	unlink(partial);
	return status ? -1 : 0;
}

char *bf_run_peer_names(const json_t *facts)
{
	const json_t *peer = json_object_get(facts, "peer");
	const char *login = bf_json_string(peer, "login"), *user_end = strchr(login, '@');

	return bf_format("%s,%s,%s,%s", bf_json_string(facts, "peer_names"),
			 bf_json_string(peer, "host"), login, user_end ? user_end + 1 : "");
}

int bf_bundle_pack(const char *run, const char *path, struct bf_error *error)
{
	json_t *facts = bf_run_load(run, error);
	char *folder = facts ? make_temporary_folder(error) : NULL;
	char *peers = bf_run_peer_names(facts);
	char *hosts = bf_format("%s,%s", bf_json_string(facts, "host"), peers);
	struct packing packing = { run, BF_PATH("%s/" TOP, folder ?: ""), hosts };
	int status = !folder || bf_make_folders(packing.to, error) ||
		     pack_json(&packing, "run.json", BF_RUN_FORMAT, error) ||
		     pack_results(&packing, facts, error) || pack_findings(&packing, error) ||
		     pack_as_is(&packing, "traces", error) ||
		     pack_as_is(&packing, "timeline.jsonl", error) || archive(folder, path, error);

	if (folder)
		bf_remove_tree(folder);
	free(folder);
	free(hosts);
	free(peers);
	json_decref(facts);
	return -status;
}

static int extract(const char *path, const char *folder, struct bf_error *error)
{
	const char *arguments[] = { "tar",
				    "--force-local",
				    "--no-same-owner",
				    "--no-same-permissions",
				    "--strip-components=1",
				    "-xf",
				    path,
				    "-C",
				    folder,
				    NULL };
	char *complaints = NULL;
	struct bf_error refusal;
	int status;

	if (access(path, R_OK))
		return bf_file_fail(error, "read", path);
	status = bf_process_run(&(struct bf_process){ .arguments = arguments }, &complaints, error);
	free(complaints);
	if (status < 0)
		return -1;
	if (status || !bf_file_exists(BF_PATH("%s/run.json", folder)))
		return bf_fail(error, BF_EXIT_USAGE, "%s is not a bundle, or is damaged", path);
	if (bf_check_plain(folder, &refusal))
		return bf_fail(error, BF_EXIT_USAGE, "%s, unpacked: %.900s", path, refusal.message);
	return 0;
}

char *bf_bundle_unpack(const char *path, struct bf_error *error)
{
	char *folder = make_temporary_folder(error);

	if (!folder || !extract(path, folder, error))
		return folder;
	bf_remove_tree(folder);
	free(folder);
	return NULL;
}
