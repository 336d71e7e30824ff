#include "harness/run/require.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "src/util/files.h"

#define MAX_REQUIRE_BYTES (16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r"

/* A family or a file stands for its cases. */
static bool covers(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_LEADING_DIR);
}

static bool covers_any(const char *pattern, const struct bf_cases *cases)
{
	for (size_t i = 0; i < cases->count; i++)
		if (covers(pattern, cases->cases[i].name))
			return true;
	return false;
}

/* Returns NULL, or what is wrong at *word. */
static const char *add_line(struct bf_required *required, char *line, const struct bf_cases *cases,
			    char **word)
{
	char *rest = NULL, *device;

	line[strcspn(line, "#")] = '\0';
	*word = strtok_r(line, BLANKS, &rest);
	if (!*word)
		return NULL;
	if (!covers_any(*word, cases))
		return "no case matches";
	device = strtok_r(NULL, BLANKS, &rest);
	bf_strings_add(&required->names, *word);
	bf_strings_add(&required->devices, device ?: "*");
	*word = device ? strtok_r(NULL, BLANKS, &rest) : NULL;
	return *word ? "a line has a case and at most a device, but here comes" : NULL;
}

int bf_required_load(struct bf_required *required, const char *path, const struct bf_cases *cases,
		     struct bf_error *error)
{
	unsigned number = 0;
	size_t length;
	char *rest;

	rest = required->text = bf_file_read(path, MAX_REQUIRE_BYTES, &length, error);
	if (!rest)
		return -1;
	if (strlen(rest) != length)
		return bf_fail(error, BF_EXIT_USAGE, "%s: it holds a NUL byte; save it as UTF-8",
			       path);
	if (!strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		rest += strlen(BYTE_ORDER_MARK);
	bf_mend_line_ends(rest);
	for (char *line, *word; (line = strsep(&rest, "\n"));) {
		const char *problem = add_line(required, line, cases, &word);

		number++;
		if (problem)
			return bf_fail(error, BF_EXIT_USAGE, "%s:%u:%td: %s '%s'", path, number,
				       word - line + 1, problem, word);
	}
	return 0;
}

const char *bf_required_stray_device(const struct bf_required *required,
				     const struct bf_strings *devices)
{
	for (size_t i = 0; i < required->devices.count; i++) {
		bool matches = false;

		for (size_t j = 0; j < devices->count; j++)
			matches |= !fnmatch(required->devices.items[i], devices->items[j], 0);
		if (!matches)
			return required->devices.items[i];
	}
	return NULL;
}

bool bf_required_has(const struct bf_required *required, const char *name, const char *device)
{
	for (size_t i = 0; i < required->names.count; i++)
		if (covers(required->names.items[i], name) &&
		    !fnmatch(required->devices.items[i], device, 0))
			return true;
	return false;
}

void bf_required_free(struct bf_required *required)
{
	bf_strings_free(&required->names);
	bf_strings_free(&required->devices);
	free(required->text);
	required->text = NULL;
}
