/* Reading a baseline that a person may have typed. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "run/baseline.h"
#include "run/files.h"
#include "run/version.h"
#include "util/lenient.h"
#include "util/resource.h"
#include "util/suggest.h"

#define MAX_BASELINE_BYTES (16 << 20)
#define SHIPPED_BASELINE "corpus/baseline.json"

enum member_type {
	TEXT,
	RANGE,
	KIND,
	PATH,
	LIST, /* a string, or a list of them */
};

static const struct member {
	const char *name;
	size_t offset;
	enum member_type type;
	bool required;
} members[] = {
	{ "provider", offsetof(struct bf_known, key[BF_KEY_PROVIDER]), LIST, true },
	{ "operation", offsetof(struct bf_known, key[BF_KEY_OPERATION]), LIST, true },
	{ "check", offsetof(struct bf_known, key[BF_KEY_CHECK]), LIST, true },
	{ "fault", offsetof(struct bf_known, key[BF_KEY_FAULT]), LIST, true },
	{ "expected", offsetof(struct bf_known, key[BF_KEY_EXPECTED]), LIST, true },
	{ "observed", offsetof(struct bf_known, key[BF_KEY_OBSERVED]), LIST, true },
	{ "kind", offsetof(struct bf_known, kind), KIND, true },
	{ "reason", offsetof(struct bf_known, reason), TEXT, true },
	{ "reproducer", offsetof(struct bf_known, reproducer), PATH, false },
	{ "cases", offsetof(struct bf_known, cases), LIST, false },
	{ "kernel", offsetof(struct bf_known, kernel), RANGE, false },
	{ "rdma-core", offsetof(struct bf_known, library), RANGE, false },
	{ "firmware", offsetof(struct bf_known, firmware), RANGE, false },
	{ "device", offsetof(struct bf_known, device), TEXT, false },
	{ "avoid", offsetof(struct bf_known, avoid), TEXT, false },
};

/* In any letter case, and with _ for -. */
static bool is_name(const char *typed, const char *name)
{
	for (; *typed && *name; typed++, name++)
		if ((*typed == '_' ? '-' : tolower((unsigned char)*typed)) != *name)
			return false;
	return *typed == *name;
}

/* NULL unless the value is a string with more than blanks, which it loses at both ends. */
static const char *trimmed(json_t *value)
{
	const char *text = json_string_value(value) ?: "";
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text); length && strchr(" \t", text[length - 1]);)
		length--;
	if (!length || json_string_setn(value, text, length))
		return NULL;
	return json_string_value(value);
}

/* These return NULL, or what is wrong with the value. */
static const char *take_list(struct bf_strings *list, json_t *value, bool required)
{
	size_t count = json_is_array(value) ? json_array_size(value) : 1;

	for (size_t i = 0; i < count; i++) {
		const char *text = trimmed(json_is_array(value) ? json_array_get(value, i) : value);

		if (!text)
			return "expected some text in quotes, or a list of such";
		bf_strings_add(list, text);
	}
	return count || !required ? NULL : "the list is empty";
}

static const char *take_value(struct bf_known *known, const struct member *member, json_t *value,
			      const char *path)
{
	void *field = (char *)known + member->offset;
	const char *text;

	if (member->type == LIST)
		return take_list(field, value, member->required);
	text = trimmed(value);
	if (!text)
		return member->type == RANGE
			       ? "versions go in quotes, since 6.1 and 6.10 are one number"
			       : "expected some text in quotes";
	if (member->type == PATH) {
		int folder_length = text[0] == '/' ? 0 : basename(path) - path;

		*(char **)field = bf_format("%.*s%s", folder_length, path, text);
		return NULL;
	}
	if (member->type == KIND) {
		if (!is_name(text, "defect") && !is_name(text, "deviation"))
			return "expected \"defect\" or \"deviation\"";
		text = is_name(text, "defect") ? "defect" : "deviation";
	}
	*(const char **)field = text;
	return member->type == RANGE ? bf_range_problem(text) : NULL;
}

static int refuse_member(const struct bf_lenient *document, size_t offset, const char *name,
			 struct bf_error *error)
{
	struct bf_suggestion suggestion = { .text = name, .length = strlen(name) };

	for (size_t i = 0; i < BF_COUNT(members); i++)
		bf_suggest(&suggestion, members[i].name);
	if (suggestion.best)
		return bf_lenient_fail(document, offset, error,
				       "unknown member \"%s\"; did you mean \"%s\"?", name,
				       suggestion.best);
	return bf_lenient_fail(document, offset, error, "unknown member \"%s\"", name);
}

static int take_entry(struct bf_known *known, const struct bf_lenient *document, json_t *entry,
		      size_t start, struct bf_error *error)
{
	size_t offset = bf_lenient_child(document, start);
	bool seen[BF_COUNT(members)] = { false };
	const char *name, *problem;
	json_t *value;

	if (!json_is_object(entry))
		return bf_lenient_fail(document, start, error, "an entry is an object, in braces");
	json_object_foreach(entry, name, value) {
		size_t index = 0;

		while (index < BF_COUNT(members) && !is_name(name, members[index].name))
			index++;
		if (index == BF_COUNT(members))
			return refuse_member(document, offset, name, error);
		problem = seen[index] ? "it is given twice"
				      : take_value(known, &members[index], value, document->path);
		if (problem)
			return bf_lenient_fail(document, offset, error, "\"%s\": %s", name,
					       problem);
		seen[index] = true;
		offset = bf_lenient_next(document, offset);
	}
	for (size_t i = 0; i < BF_COUNT(members); i++)
		if (members[i].required && !seen[i])
			return bf_lenient_fail(document, start, error, "this entry has no \"%s\"",
					       members[i].name);
	return 0;
}

static int take_entries(struct bf_baseline *baseline, const struct bf_lenient *document,
			json_t *entries, size_t start, struct bf_error *error)
{
	size_t offset = bf_lenient_child(document, start), capacity = 0, index;
	json_t *entry;

	if (!json_is_array(entries))
		return bf_lenient_fail(document, start, error,
				       "\"entries\" is a list, in brackets");
	json_array_foreach(entries, index, entry) {
		baseline->entries = bf_reserve(baseline->entries, &capacity, ++baseline->count,
					       sizeof(*baseline->entries));
		baseline->entries[index] = (struct bf_known){ 0 };
		if (take_entry(&baseline->entries[index], document, entry, offset, error))
			return -1;
		offset = bf_lenient_next(document, offset);
	}
	return 0;
}

struct placed {
	json_t *value;
	size_t offset;
};

static int check_format(const struct bf_lenient *document, const struct placed *format,
			struct bf_error *error)
{
	if (json_integer_value(format->value) < 1)
		return bf_lenient_fail(document, format->offset, error,
				       "a baseline starts with { \"format\": %d, \"entries\": [",
				       BF_BASELINE_FORMAT);
	if (json_integer_value(format->value) > BF_BASELINE_FORMAT)
		return bf_lenient_fail(
			document, format->offset, error,
			"format %lld is newer than this badflow, which reads up to %d",
			json_integer_value(format->value), BF_BASELINE_FORMAT);
	return 0;
}

static int take_document(struct bf_baseline *baseline, const struct bf_lenient *document,
			 struct bf_error *error)
{
	struct placed format = { 0 }, entries = { 0 }, stranger = { 0 };
	size_t offset = bf_lenient_child(document, 0);
	const char *name;
	json_t *value;

	json_object_foreach(document->root, name, value) {
		struct placed *member = is_name(name, "format")	   ? &format
					: is_name(name, "entries") ? &entries
								   : &stranger;

		*(member->value ? &stranger : member) = (struct placed){ value, offset };
		offset = bf_lenient_next(document, offset);
	}
	/* First, since a newer format may have other members. */
	if (check_format(document, &format, error))
		return -1;
	if (stranger.value || !entries.value)
		return bf_lenient_fail(document, stranger.offset, error,
				       "a baseline has one \"format\" and one \"entries\"");
	return take_entries(baseline, document, entries.value, entries.offset, error);
}

int bf_baseline_parse(struct bf_baseline *baseline, const char *text, size_t length,
		      const char *path, struct bf_error *error)
{
	struct bf_lenient document;
	int status;

	*baseline = (struct bf_baseline){ 0 };
	if (bf_lenient_parse(&document, text, length, path, error))
		return -1;
	baseline->path = bf_strdup(path);
	baseline->document = json_incref(document.root);
	status = take_document(baseline, &document, error);
	bf_lenient_free(&document);
	if (status)
		bf_baseline_free(baseline);
	return status;
}

int bf_baseline_load(struct bf_baseline *baseline, const char *choice, struct bf_error *error)
{
	size_t length;
	char *path, *text;
	int status;

	*baseline = (struct bf_baseline){ 0 };
	if (choice && !strcmp(choice, "none"))
		return 0;
	path = choice ? bf_strdup(choice) : bf_resource_path(SHIPPED_BASELINE, error);
	text = path ? bf_file_read(path, MAX_BASELINE_BYTES, &length, error) : NULL;
	status = text ? bf_baseline_parse(baseline, text, length, path, error) : -1;
	free(text);
	free(path);
	return status;
}

void bf_baseline_free(struct bf_baseline *baseline)
{
	for (size_t i = 0; i < baseline->count; i++) {
		struct bf_known *known = &baseline->entries[i];

		for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++)
			bf_strings_free(&known->key[part]);
		bf_strings_free(&known->cases);
		free(known->reproducer);
	}
	free(baseline->entries);
	free(baseline->path);
	json_decref(baseline->document);
	*baseline = (struct bf_baseline){ 0 };
}
