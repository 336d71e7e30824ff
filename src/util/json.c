#include "src/util/json.h"

#include <stdlib.h>
#include <string.h>

#include "src/util/files.h"
#include "src/util/terminal.h"

#define MAX_JSON_BYTES (16 << 20)

char *bf_valid_text(const char *text)
{
	static const char replacement[] = "\xef\xbf\xbd";
	char *valid = bf_alloc(strlen(text) + 1, strlen(replacement)), *end = valid;

	while (*text) {
		size_t length = bf_character_length(text);

		end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
		text += BF_MAX(length, 1);
	}
	return valid;
}

json_t *bf_json_text(const char *text)
{
	char *valid = bf_valid_text(text);
	json_t *string = json_string_nocheck(valid);

	free(valid);
	return string;
}

const char *bf_json_string(const json_t *object, const char *name)
{
	return json_string_value(json_object_get(object, name)) ?: "";
}

uint64_t bf_json_count(const json_t *object, const char *name)
{
	json_int_t value = json_integer_value(json_object_get(object, name));

	return BF_MAX(value, 0);
}

uint64_t bf_json_tally(json_t *object, const char *name, uint64_t more)
{
	uint64_t sum = bf_json_count(object, name) + more;

	json_object_set_new_nocheck(object, name, json_integer(sum));
	return sum;
}

int bf_json_write(const char *path, const json_t *value, struct bf_error *error)
{
	char *json = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
	char *text = bf_format("%s\n", json);
	int status = bf_file_write(path, text, strlen(text), error);

	free(text);
	free(json);
	return status;
}

int bf_json_check_format(const json_t *object, const char *path, int newest, struct bf_error *error)
{
	uint64_t format = bf_json_count(object, "format");

	if (!format)
		return bf_fail(error, BF_EXIT_USAGE, "%s: it has no \"format\" number", path);
	if (format > (uint64_t)newest)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s: format %llu is newer than this badflow, which reads up to %d",
			       path, (unsigned long long)format, newest);
	return 0;
}

json_t *bf_json_read(const char *path, int newest, struct bf_error *error)
{
	size_t length;
	char *text = bf_file_read(path, MAX_JSON_BYTES, &length, error);
	json_error_t cause;
	json_t *object;

	if (!text)
		return NULL;
	object = json_loadb(text, length, 0, &cause);
	free(text);
	if (!object) {
		bf_fail(error, BF_EXIT_USAGE, "%s:%d:%d: %s", path, cause.line, cause.column,
			cause.text);
		return NULL;
	}
	if (bf_json_check_format(object, path, newest, error)) {
		json_decref(object);
		return NULL;
	}
	return object;
}
