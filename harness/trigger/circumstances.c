#include "harness/trigger/circumstances.h"

#include <stdlib.h>

#include "src/util/resource.h"

#define MOST_PATTERNS 16

static json_t *table;
static struct bf_triggers circumstances;
static const char *names[BF_MAX_CIRCUMSTANCES];

static int add_circumstance(const char *name, const json_t *list, struct bf_error *error)
{
	const char *patterns[MOST_PATTERNS];
	size_t count = json_array_size(list);

	if (count > MOST_PATTERNS || circumstances.count == BF_MAX_CIRCUMSTANCES)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "there are too many");
	for (size_t i = 0; i < count; i++)
		patterns[i] = json_string_value(json_array_get(list, i)) ?: "";
	names[circumstances.count] = name;
	return BF_MIN(bf_triggers_add(&circumstances, patterns, count, NULL, error), 0);
}

static int read_table(const char *path, struct bf_error *error)
{
	json_error_t problem;
	struct bf_error cause;
	const char *name;
	json_t *list, *root = json_load_file(path, 0, &problem);

	if (!root)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s:%d: %s", path, problem.line,
			       problem.text);
	bf_triggers_clear(&circumstances);
	json_object_foreach(json_object_get(root, "circumstances"), name, list)
		if (add_circumstance(name, list, &cause))
			return bf_fail(error, BF_EXIT_ENVIRONMENT, "%s: \"%s\": %.800s", path, name,
				       cause.message);
	table = root;
	return 0;
}

int bf_circumstances_load(struct bf_error *error)
{
	char *path;
	int status;

	if (table)
		return 0;
	path = bf_resource_path("corpus/words.json", error);
	status = path ? read_table(path, error) : -1;
	free(path);
	return status;
}

json_t *bf_format1_words(const char *name)
{
	return json_object_get(table, name);
}

const struct bf_triggers *bf_circumstances(void)
{
	return &circumstances;
}

const char *bf_circumstance_name(unsigned bit)
{
	return bit < circumstances.count ? names[bit] : NULL;
}
