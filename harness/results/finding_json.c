/* finding.json, in both directions from one table. */
#include <string.h>

#include "harness/results/finding.h"
#include "src/util/files.h"
#include "src/util/json.h"

struct text_member {
	const char *name;
	size_t offset, size;
};

/* clang-format off */
#define TEXT(name, member) \
	{ name, offsetof(struct bf_finding, member), sizeof(((struct bf_finding *)0)->member) }

static const struct text_member head_members[] = {
	TEXT("id", id), TEXT("title", title), TEXT("kind", kind), { 0 },
};

static const struct text_member key_members[] = {
	TEXT("provider", key.provider), TEXT("operation", key.operation), TEXT("check", key.check),
	TEXT("fault", key.fault), TEXT("expected", key.expected), TEXT("observed", key.observed),
	{ 0 },
};

static const struct text_member tail_members[] = {
	TEXT("statement", statement), TEXT("device", device), TEXT("case", name),
	TEXT("source", source), TEXT("detail", detail), TEXT("basis", basis), TEXT("model", model),
	TEXT("reason", reason), TEXT("defect", defect), TEXT("repairs", repairs),
	 TEXT("options", options), TEXT("site", site), TEXT("stack", stack),
	TEXT("log", log), TEXT("rdma-core", library), TEXT("kernel", kernel),
	TEXT("firmware", firmware), TEXT("gone", gone), { 0 },
};
/* clang-format on */

static const char *const layer_names[] = {
	[BF_LAYER_UNKNOWN] = "unknown",
	[BF_LAYER_LIBRARY] = "library",
	[BF_LAYER_DEVICE] = "device",
	[BF_LAYER_BADFLOW] = "badflow",
};

static const struct bf_word blames[] = {
	{ "local", BF_BLAME_LOCAL },
	{ "peer", BF_BLAME_PEER },
	{ "both", BF_BLAME_BOTH },
	{ "unknown", BF_BLAME_UNKNOWN },
	{ 0 },
};

const char *bf_layer_name(enum bf_layer layer)
{
	return layer_names[layer];
}

static json_t *put_texts(json_t *object, const struct bf_finding *finding,
			 const struct text_member *members)
{
	for (; members->name; members++)
		json_object_set_new(object, members->name,
				    bf_json_text((const char *)finding + members->offset));
	return object;
}

static void get_texts(const json_t *object, struct bf_finding *finding,
		      const struct text_member *members)
{
	for (; members->name; members++)
		bf_set_text((char *)finding + members->offset, members->size,
			    bf_json_string(object, members->name));
}

static void get_standing(const json_t *object, struct bf_finding *finding)
{
	for (const struct bf_word *word = bf_words_standing; word->text; word++) {
		if (!strcmp(word->text, bf_json_string(object, "standing"))) {
			finding->standing = word->value;
			finding->has_standing = true;
		}
	}
}

static void get_second_host(const json_t *object, struct bf_finding *finding)
{
	BF_SET_TEXT(finding->peer, bf_json_string(object, "peer"));
	for (const struct bf_word *word = blames; word->text; word++)
		if (!strcmp(word->text, bf_json_string(object, "blames")))
			finding->blames = word->value;
}

const json_t *bf_device_facts(const json_t *facts, const char *name)
{
	const json_t *devices = json_object_get(facts, "devices");

	for (size_t i = json_array_size(devices); i-- > 0;)
		if (!strcmp(bf_json_string(json_array_get(devices, i), "name"), name))
			return json_array_get(devices, i);
	return NULL;
}

void bf_finding_set_versions(struct bf_finding *finding, const json_t *facts)
{
	const json_t *device = bf_device_facts(facts, finding->device);

	if (finding->library[0])
		return;
	BF_SET_TEXT(finding->library, bf_json_string(facts, "rdma-core"));
	BF_SET_TEXT(finding->kernel, bf_json_string(facts, "kernel"));
	if (device)
		BF_SET_TEXT(finding->firmware, bf_json_string(device, "firmware"));
}

json_t *bf_finding_to_json(const struct bf_finding *finding)
{
	json_t *object =
		put_texts(json_pack("{si}", "format", BF_FINDING_FORMAT), finding, head_members);

	json_object_update_new(object, json_pack("{ss sb sb sI so sI sI sb sI sI}", "layer",
						 bf_layer_name(finding->layer), "known",
						 finding->known, "presumed", finding->presumed,
						 "count", (json_int_t)finding->count, "key",
						 put_texts(json_object(), finding, key_members),
						 "reproduced", (json_int_t)finding->reproduced,
						 "tries", (json_int_t)finding->tries, "late",
						 finding->late, "time", (json_int_t)finding->time,
						 "line", (json_int_t)finding->line));
	if (finding->has_standing)
		json_object_set_new(
			object, "standing",
			json_string(bf_word_text(bf_words_standing, finding->standing)));
	if (finding->peer[0])
		json_object_set_new(object, "peer", bf_json_text(finding->peer));
	if (finding->blames)
		json_object_set_new(object, "blames",
				    json_string(bf_word_text(blames, finding->blames)));
	return put_texts(object, finding, tail_members);
}

int bf_finding_load(struct bf_finding *finding, const char *folder, struct bf_error *error)
{
	static const char *const parts[] = { "finding.json", "program.bf", "trace.txt" };
	const char *path = BF_PATH("%s/finding.json", folder);
	json_t *object;

	for (size_t i = 0; i < BF_COUNT(parts); i++)
		if (bf_check_plain(BF_PATH("%s/%s", folder, parts[i]), error))
			return -1;
	object = bf_json_read(path, BF_FINDING_FORMAT, error);
	if (!object)
		return -1;
	*finding = (struct bf_finding){
		.known = json_is_true(json_object_get(object, "known")),
		.presumed = json_is_true(json_object_get(object, "presumed")),
		.late = json_is_true(json_object_get(object, "late")),
		.count = bf_json_count(object, "count"),
		.reproduced = bf_json_count(object, "reproduced"),
		.tries = bf_json_count(object, "tries"),
		.time = bf_json_count(object, "time"),
		.line = bf_json_count(object, "line"),
	};
	get_texts(object, finding, head_members);
	get_texts(json_object_get(object, "key"), finding, key_members);
	get_texts(object, finding, tail_members);
	for (size_t i = 0; i < BF_COUNT(layer_names); i++)
		if (!strcmp(layer_names[i], bf_json_string(object, "layer")))
			finding->layer = i;
	get_standing(object, finding);
	get_second_host(object, finding);
	json_decref(object);
	/* The id becomes part of paths. */
	if (strspn(finding->id, "0123456789abcdef") != BF_FINDING_ID_SIZE - 1)
		return bf_fail(error, BF_EXIT_USAGE, "%s: its \"id\" is not %d hex digits", path,
			       BF_FINDING_ID_SIZE - 1);
	return 0;
}

int bf_findings_load_from(struct bf_findings *findings, const char *parent, struct bf_error *error)
{
	char **ids = bf_list_folder(parent);
	struct bf_finding finding;
	int status = 0;

	for (size_t i = 0; ids[i] && !status; i++) {
		const char *folder = BF_PATH("%s/%s", parent, ids[i]);

		/* Users leave notes and archives here too. */
		if (!bf_file_exists(BF_PATH("%s/.", folder)))
			continue;
		status = bf_finding_load(&finding, folder, error);
		if (!status)
			bf_findings_add(findings, &finding);
	}
	bf_free_names(ids);
	return status;
}

int bf_findings_load(struct bf_findings *findings, const char *run, struct bf_error *error)
{
	return bf_findings_load_from(findings, BF_PATH("%s/findings", run), error);
}
