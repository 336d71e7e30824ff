/* Reading a baseline that a person may have typed. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/baseline/baseline.h"
#include "harness/baseline/format1.h"
#include "harness/trigger/circumstances.h"
#include "src/program/scenario.h"
#include "src/util/files.h"
#include "src/util/lenient.h"
#include "src/util/resource.h"
#include "src/util/suggest.h"
#include "src/util/version.h"

#define MAX_BASELINE_BYTES (16 << 20)
#define SHIPPED_BASELINE "corpus/baseline.json"

enum member_type {
	TEXT,
	RANGE,
	KIND,
	LIST, /* a string, or a list of them */
	BOOLEAN,
	AVOID,
	FORMAT,
};

enum need {
	OPTIONAL,
	REQUIRED,
	OF_SYMPTOM, /* required unless the entry has a trigger */
};

#define MEMBER(name, member) name, offsetof(struct bf_known, member)

static const struct member {
	const char *name;
	size_t offset;
	enum member_type type;
	enum need need;
	unsigned since; /* the first format that has it */
} members[] = {
	{ MEMBER("provider", key[BF_KEY_PROVIDER]), LIST, REQUIRED, 1 },
	{ MEMBER("operation", key[BF_KEY_OPERATION]), LIST, OF_SYMPTOM, 1 },
	{ MEMBER("check", key[BF_KEY_CHECK]), LIST, OF_SYMPTOM, 1 },
	{ MEMBER("fault", key[BF_KEY_FAULT]), LIST, OF_SYMPTOM, 1 },
	{ MEMBER("expected", key[BF_KEY_EXPECTED]), LIST, OF_SYMPTOM, 1 },
	{ MEMBER("observed", key[BF_KEY_OBSERVED]), LIST, OF_SYMPTOM, 1 },
	{ MEMBER("kind", kind), KIND, REQUIRED, 1 },
	{ MEMBER("reason", reason), TEXT, REQUIRED, 1 },
	{ MEMBER("reproducer", reproducers), LIST, OPTIONAL, 1 },
	{ MEMBER("cases", cases), LIST, OPTIONAL, 1 },
	{ MEMBER("kernel", kernel), RANGE, OPTIONAL, 1 },
	{ MEMBER("rdma-core", library), RANGE, OPTIONAL, 1 },
	{ MEMBER("firmware", firmware), RANGE, OPTIONAL, 1 },
	{ MEMBER("device", device), TEXT, OPTIONAL, 1 },
	{ MEMBER("avoid", avoid), AVOID, OPTIONAL, 1 },
	{ MEMBER("format", format), FORMAT, OPTIONAL, 1 },
	{ MEMBER("name", name), TEXT, REQUIRED, 2 },
	{ MEMBER("trigger", trigger), LIST, OPTIONAL, 2 },
	{ MEMBER("repair", repair), TEXT, OPTIONAL, 2 },
	{ MEMBER("program", programs), LIST, OPTIONAL, 2 },
	{ MEMBER("sanitizer", needs_sanitizer), BOOLEAN, OPTIONAL, 2 },
	{ MEMBER("fixed-in", fixed_in), RANGE, OPTIONAL, 2 },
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

static const char *take_avoid(struct bf_known *known, json_t *value)
{
	known->takes_host_down = !json_is_false(value);
	known->avoid = trimmed(value);
	if (known->format == 1)
		return known->avoid ? NULL : "expected some text in quotes";
	return json_is_boolean(value) ? NULL
				      : "expected true or false; the calls go in \"trigger\"";
}

static const char *take_value(struct bf_known *known, const struct member *member, json_t *value)
{
	void *field = (char *)known + member->offset;
	const char *text;

	if (member->since > known->format)
		return "it needs \"format\": 2";
	if (member->type == FORMAT)
		return json_integer_value(value) == known->format ? NULL : "expected 1";
	if (member->type == LIST)
		return take_list(field, value, member->need != OPTIONAL);
	if (member->type == AVOID)
		return take_avoid(known, value);
	if (member->type == BOOLEAN) {
		*(bool *)field = json_is_true(value);
		return json_is_boolean(value) ? NULL : "expected true or false";
	}
	text = trimmed(value);
	if (!text)
		return member->type == RANGE
			       ? "versions go in quotes, since 6.1 and 6.10 are one number"
			       : "expected some text in quotes";
	if (member->type == KIND) {
		if (!is_name(text, "defect") && !is_name(text, "deviation"))
			return "expected \"defect\" or \"deviation\"";
		text = is_name(text, "defect") ? "defect" : "deviation";
	}
	*(const char **)field = text;
	return member->type == RANGE ? bf_range_problem(text) : NULL;
}

/* For the member that has just been taken, so that a mistake in its text gets its line. */
static const char *check_text(const struct bf_known *known, const struct member *member,
			      struct bf_error *cause)
{
	static struct bf_triggers scratch;
	struct bf_cases cases = { 0 };
	int status = 0;

	bf_triggers_clear(&scratch);
	if (!strcmp(member->name, "trigger"))
		status = bf_triggers_add(&scratch, known->trigger.items, known->trigger.count, NULL,
					 cause);
	if (!strcmp(member->name, "repair"))
		status = bf_triggers_add(&scratch, NULL, 0, known->repair, cause);
	for (size_t i = 0; !strcmp(member->name, "program") && i < known->programs.count && !status;
	     i++)
		status = bf_cases_parse(&cases, known->programs.items[i],
					strlen(known->programs.items[i]), "its text", cause);
	bf_cases_free(&cases);
	return status < 0 ? cause->message : NULL;
}

static bool has_wide_wildcard(const struct bf_known *known)
{
	for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++)
		for (size_t i = 0; i < known->key[part].count; i++)
			if (strchr(known->key[part].items[i], '*') &&
			    !bf_known_takes_wildcard(known, part, known->key[part].items[i]))
				return true;
	return false;
}

/* What is wrong with the last entry as a whole, or NULL. */
static const char *check_entry(const struct bf_baseline *baseline)
{
	const struct bf_known *known = &baseline->entries[baseline->count - 1];

	if (known->format == 1)
		return NULL;
	if ((known->repair || known->takes_host_down) && !known->trigger.count)
		return "\"repair\" and \"avoid\" need a \"trigger\"";
	if (has_wide_wildcard(known))
		return "a wildcard would hide other defects, unless the entry has a \"trigger\"";
	if (strlen(known->name) >= BF_DEFECT_NAME_SIZE || strchr(known->name, ' '))
		return "a name is one word of under 64 bytes";
	for (const struct bf_known *other = baseline->entries; other < known; other++)
		if (other->format > 1 && !strcmp(other->name, known->name))
			return "an earlier entry has the same name";
	return NULL;
}

/* A draft keeps the entries that it takes over from a file of format 1 as they are. */
static unsigned format_of(json_t *entry, unsigned of_file)
{
	const char *name;
	json_t *value;

	json_object_foreach(entry, name, value)
		if (is_name(name, "format") && json_integer_value(value) == 1)
			return 1;
	return of_file;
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

static int take_entry(struct bf_baseline *baseline, const struct bf_lenient *document,
		      json_t *entry, size_t start, struct bf_error *error)
{
	struct bf_known *known = &baseline->entries[baseline->count - 1];
	struct bf_error cause;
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
				      : take_value(known, &members[index], value)
					?: check_text(known, &members[index], &cause);
		if (problem)
			return bf_lenient_fail(document, offset, error, "\"%s\": %s", name,
					       problem);
		seen[index] = true;
		offset = bf_lenient_next(document, offset);
	}
	for (size_t i = 0; i < BF_COUNT(members); i++)
		if (!seen[i] && members[i].since <= known->format &&
		    (members[i].need == REQUIRED ||
		     (members[i].need == OF_SYMPTOM && !bf_known_needs_experiment(known))))
			return bf_lenient_fail(document, start, error, "this entry has no \"%s\"",
					       members[i].name);
	problem = check_entry(baseline);
	return problem ? bf_lenient_fail(document, start, error, "%s", problem) : 0;
}

static int take_entries(struct bf_baseline *baseline, const struct bf_lenient *document,
			json_t *entries, size_t start, unsigned format, struct bf_error *error)
{
	size_t offset = bf_lenient_child(document, start), index;
	json_t *entry;

	if (!json_is_array(entries))
		return bf_lenient_fail(document, start, error,
				       "\"entries\" is a list, in brackets");
	json_array_foreach(entries, index, entry) {
		*bf_baseline_add(baseline) =
			(struct bf_known){ .format = format_of(entry, format), .source = entry };
		if (take_entry(baseline, document, entry, offset, error))
			return -1;
		if (baseline->entries[baseline->count - 1].format == 1)
			bf_baseline_translate(baseline, baseline->count - 1);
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
	struct placed format = { 0 }, entries = { 0 }, unknown = { 0 };
	size_t offset = bf_lenient_child(document, 0);
	const char *name;
	json_t *value;

	json_object_foreach(document->root, name, value) {
		struct placed *member = is_name(name, "format")	   ? &format
					: is_name(name, "entries") ? &entries
								   : &unknown;

		*(member->value ? &unknown : member) = (struct placed){ value, offset };
		offset = bf_lenient_next(document, offset);
	}
	/* First, since a newer format may have other members. */
	if (check_format(document, &format, error))
		return -1;
	if (unknown.value || !entries.value)
		return bf_lenient_fail(document, unknown.offset, error,
				       "a baseline has one \"format\" and one \"entries\"");
	return take_entries(baseline, document, entries.value, entries.offset,
			    json_integer_value(format.value), error);
}

int bf_baseline_parse(struct bf_baseline *baseline, const char *text, size_t length,
		      const char *path, struct bf_error *error)
{
	struct bf_lenient document;
	int status;

	*baseline = (struct bf_baseline){ 0 };
	if (bf_circumstances_load(error) || bf_lenient_parse(&document, text, length, path, error))
		return -1;
	baseline->path = bf_strdup(path);
	baseline->document = json_incref(document.root);
	status = take_document(baseline, &document, error);
	bf_lenient_free(&document);
	if (status)
		bf_baseline_free(baseline);
	return status;
}

int bf_baseline_load(struct bf_baseline *baseline, const char *option, struct bf_error *error)
{
	size_t length;
	char *path, *text;
	int status;

	*baseline = (struct bf_baseline){ 0 };
	if (option && !strcmp(option, "none"))
		return 0;
	path = option ? bf_strdup(option) : bf_resource_path(SHIPPED_BASELINE, error);
	text = path ? bf_file_read(path, MAX_BASELINE_BYTES, &length, error) : NULL;
	status = text ? bf_baseline_parse(baseline, text, length, path, error) : -1;
	free(text);
	free(path);
	return status;
}
