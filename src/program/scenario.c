/* Expands a scenario's text into its cases. */
#include "src/program/scenario.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "src/program/axes.h"
#include "src/program/parse.h"

struct scenario {
	struct bf_source source;
	struct bf_axes axes;
	struct bf_line *lines; /* all but `vary`; the `omit` lines come first, past that word */
	size_t line_count, line_capacity, omit_count;
	size_t expanded_bytes;
	char *family, *stem, *contract;
};

static void free_case(struct bf_case *one)
{
	for (size_t i = 0; i < one->mirror_count; i++)
		free(one->mirrors[i]);
	free(one->mirrors);
	free(one->name);
	free(one->family);
	free(one->path);
	free(one->contract);
	bf_program_free(&one->program);
}

void bf_cases_truncate(struct bf_cases *cases, size_t count)
{
	while (cases->count > count)
		free_case(&cases->cases[--cases->count]);
}

void bf_cases_free(struct bf_cases *cases)
{
	bf_cases_truncate(cases, 0);
	free(cases->cases);
	*cases = (struct bf_cases){ 0 };
}

static void name_scenario(struct scenario *scenario, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *file = slash ? slash + 1 : path;
	const char *suffix = strrchr(file, '.');
	char *folder = bf_format("%.*s.", (int)(file - path), path);
	char *real = realpath(folder, NULL);

	folder[file - path] = 0;
	scenario->family = bf_strdup(basename(real ? real : folder));
	scenario->stem = bf_strdup(file);
	if (suffix && bf_word_is(".bf", suffix, strlen(suffix)))
		scenario->stem[suffix - file] = 0;
	free(real);
	free(folder);
}

static int read_lines(struct scenario *scenario)
{
	struct bf_line line;

	while (bf_source_next(&scenario->source, &line)) {
		size_t index = scenario->line_count;

		if (bf_line_takes_keyword(&line, "vary")) {
			if (bf_axes_parse(&scenario->axes, &line))
				return -1;
			continue;
		}
		if (index == 2 * BF_MAX_STATEMENTS)
			return bf_line_fail(&line, line.start, "more than %d statements",
					    BF_MAX_STATEMENTS);
		if (bf_line_takes_keyword(&line, "omit"))
			index = scenario->omit_count++;
		scenario->lines = bf_reserve(scenario->lines, &scenario->line_capacity,
					     scenario->line_count + 1, sizeof(line));
		memmove(&scenario->lines[index + 1], &scenario->lines[index],
			(scenario->line_count++ - index) * sizeof(line));
		scenario->lines[index] = line;
	}
	return 0;
}

static int parse_mirrors(struct bf_case *one, struct bf_line *line)
{
	while (!bf_line_ended(line)) {
		struct bf_token name = bf_line_word(line);

		if (!name.length)
			return bf_line_unexpected(line, "the name of an upstream test");
		one->mirrors =
			bf_resize(one->mirrors, one->mirror_count + 1, sizeof(*one->mirrors));
		one->mirrors[one->mirror_count++] = bf_format("%.*s", (int)name.length, name.text);
		bf_line_takes(line, ',');
	}
	return 0;
}

static int count_bytes(struct scenario *scenario, const struct bf_line *line, size_t bytes)
{
	scenario->expanded_bytes += bytes;
	if (scenario->expanded_bytes <= BF_MAX_EXPANDED_BYTES)
		return 0;
	return bf_line_fail(line, line->start, "the cases come to more than %d bytes of text",
			    BF_MAX_EXPANDED_BYTES);
}

static int expand_line(struct scenario *scenario, struct bf_line line, struct bf_parser *parser,
		       struct bf_case *one)
{
	bool holds = true;

	while (bf_line_takes_keyword(&line, "when")) {
		if (bf_axes_test(&scenario->axes, &line, &holds))
			return -1;
		if (!bf_line_takes(&line, ':') || bf_line_ended(&line))
			return bf_line_unexpected(&line, "`:` and a statement");
	}
	if (!holds)
		return 0;
	if (bf_axes_substitute(&scenario->axes, &line))
		return -1;
	if (line.origins && count_bytes(scenario, &line, line.end - line.start))
		return -1;
	if (bf_line_takes_keyword(&line, "mirrors"))
		return parse_mirrors(one, &line);
	return bf_parser_line(parser, &line);
}

static int test_omitted(struct scenario *scenario, bool *omitted)
{
	*omitted = false;
	for (size_t i = 0; i < scenario->omit_count; i++) {
		struct bf_line line = scenario->lines[i];
		bool holds = true;

		if (bf_axes_test(&scenario->axes, &line, &holds))
			return -1;
		if (!bf_line_ended(&line))
			return bf_line_unexpected(&line, "the end of the line");
		*omitted |= holds;
	}
	return 0;
}

static char *name_case(const struct scenario *scenario)
{
	size_t length;
	char *name;
	FILE *out = bf_text_open(&name, &length);

	fprintf(out, "%s/%s%s", scenario->family, scenario->stem, scenario->axes.count ? "/" : "");
	bf_axes_print(&scenario->axes, out);
	bf_text_close(out);
	return name;
}

static int add_case(struct scenario *scenario, struct bf_cases *cases)
{
	struct bf_parser parser;
	struct bf_case *one;

	cases->cases = bf_reserve(cases->cases, &cases->capacity, cases->count + 1, sizeof(*one));
	one = &cases->cases[cases->count++];
	*one = (struct bf_case){
		.name = name_case(scenario),
		.family = bf_strdup(scenario->family),
		.path = bf_strdup(scenario->source.path),
		.contract = bf_strdup(scenario->contract),
	};
	bf_parser_start(&parser, &one->program, &scenario->source);
	for (size_t i = scenario->omit_count; i < scenario->line_count; i++)
		if (expand_line(scenario, scenario->lines[i], &parser, one))
			return -1;
	return bf_parser_finish(&parser);
}

static void name_case_in_error(const struct scenario *scenario, const struct bf_case *one)
{
	struct bf_error *error = scenario->source.error;
	size_t length = strlen(error->message);

	if (scenario->axes.count)
		snprintf(error->message + length, sizeof(error->message) - length, " (in case %s)",
			 strrchr(one->name, '/') + 1);
}

static int expand(struct scenario *scenario, struct bf_cases *cases)
{
	struct bf_line start = { .source = &scenario->source, .start = scenario->source.text };
	size_t first = cases->count;

	if (read_lines(scenario) ||
	    count_bytes(scenario, &start, bf_axes_size(&scenario->axes) * scenario->source.length))
		return -1;
	do {
		bool omitted;

		if (test_omitted(scenario, &omitted))
			return -1;
		scenario->axes.checks_values = cases->count == first;
		if (!omitted && add_case(scenario, cases)) {
			name_case_in_error(scenario, &cases->cases[cases->count - 1]);
			return -1;
		}
		scenario->axes.checks_values = false;
	} while (bf_axes_next(&scenario->axes));
	if (cases->count == first)
		return bf_line_fail(&scenario->lines[0], scenario->lines[0].start,
				    "`omit` leaves no case");
	return 0;
}

int bf_cases_parse(struct bf_cases *cases, const char *text, size_t length, const char *path,
		   struct bf_error *error)
{
	struct scenario scenario = { .axes.checks_values = true };
	size_t earlier = cases->count;
	int result;

	if (bf_source_open(&scenario.source, text, length, path, error))
		return -1;
	name_scenario(&scenario, path);
	scenario.contract = bf_source_first_comment(&scenario.source);
	result = expand(&scenario, cases);
	if (result)
		bf_cases_truncate(cases, earlier);
	bf_axes_free(&scenario.axes);
	free(scenario.lines);
	free(scenario.family);
	free(scenario.stem);
	free(scenario.contract);
	return result;
}
