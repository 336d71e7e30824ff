#include "fuzz/mutator/motif_case.h"

#include <string.h>

#include "fuzz/mutator/mutation.h"
#include "src/program/parse.h"

/* Of parts within parts, and of values that name further axes. */
#define MAX_NESTING 4

/* A file's axes, and the seed that decides their rows. */
struct scope {
	const struct bf_motif *file;
	uint64_t seed;
};

struct drawing {
	struct mutation chance; /* only its features and its random numbers */
	struct scope own, per_line, per_motif;
	unsigned depth;
	struct bf_parser parser;
	struct bf_error *error;
	/* The axes that the line at hand names. Each round of substitution has its own text. */
	struct bf_axes rounds[MAX_NESTING];
};

static int add_file(struct drawing *drawing, const struct bf_motif *file);

static size_t draw_row(const struct bf_motif_axis *axis, uint64_t features, uint64_t seed)
{
	struct mutation chance = { .features = features, .random = seed };
	size_t picked = 0, total = 0;

	for (size_t row = 0; row < axis->row_count; row++)
		if (device_has(&chance, axis->rows[row].needs) &&
		    replaces(&chance, axis->rows[row].weight, &total))
			picked = row;
	return picked;
}

static bool is_same(struct bf_token one, struct bf_token other)
{
	return one.length == other.length && !memcmp(one.text, other.text, one.length);
}

static const struct bf_motif_axis *find_axis(const struct bf_motif *file, struct bf_token name)
{
	for (size_t i = 0; i < file->axis_count; i++)
		for (size_t column = 0; column < file->axes[i].table.column_count; column++)
			if (is_same(file->axes[i].table.columns[column], name))
				return &file->axes[i];
	return NULL;
}

/* Adds the axis that has a column of this name, if there is one, at the row that it has drawn. */
static void bind_axis(const struct drawing *drawing, struct bf_axes *axes, struct bf_token name)
{
	const struct scope *scopes[] = { &drawing->own, &drawing->per_motif, &drawing->per_line };

	for (size_t i = 0; i < BF_COUNT(scopes) && axes->count < BF_MAX_AXES; i++) {
		const struct bf_motif_axis *axis = find_axis(scopes[i]->file, name);
		uint64_t seed;

		if (!axis)
			continue;
		seed = scopes[i]->seed * (2 * (axis - scopes[i]->file->axes) + 1);
		axes->axes[axes->count] = axis->table;
		axes->axes[axes->count++].row = draw_row(axis, drawing->chance.features, seed);
		return;
	}
}

/* Reads the conditions after `when`, and their colon. */
static int test_conditions(struct drawing *drawing, struct bf_line *line, bool *holds)
{
	struct bf_axes *axes = drawing->rounds;

	axes->count = 0;
	axes->checks_values = true;
	for (struct bf_line rest = *line; !bf_line_ended(&rest) && !bf_line_sees(&rest, ':');) {
		struct bf_token word = bf_line_word(&rest);

		if (!word.length)
			rest.at++;
		else if (bf_line_sees(&rest, '=') || bf_line_sees(&rest, '!'))
			bind_axis(drawing, axes, word);
	}
	if (bf_axes_test(axes, line, holds))
		return -1;
	return bf_line_takes(line, ':') ? 0 : bf_line_unexpected(line, "`:` and a statement");
}

static int substitute(struct drawing *drawing, struct bf_line *line)
{
	for (size_t round = 0; memchr(line->at, '$', line->end - line->at); round++) {
		struct bf_axes *axes = &drawing->rounds[round];
		struct bf_line rest = *line;

		if (round == MAX_NESTING)
			return bf_line_fail(line, line->at, "the axes name one another too deeply");
		axes->count = 0;
		while ((rest.at = memchr(rest.at, '$', rest.end - rest.at))) {
			rest.at++;
			bf_line_takes(&rest, '{');
			bind_axis(drawing, axes, bf_line_word(&rest));
		}
		if (bf_axes_substitute(axes, line))
			return -1;
	}
	return 0;
}

static int include(struct drawing *drawing, struct bf_line *line)
{
	const struct bf_motifs *motifs = bf_motifs();
	struct bf_token name = bf_line_word(line);

	if (!bf_line_ended(line))
		return bf_line_unexpected(line, "the end of the line");
	if (drawing->depth == MAX_NESTING)
		return bf_line_fail(line, name.text, "the parts include one another too deeply");
	for (size_t i = 0; i < motifs->count; i++)
		if (motifs->items[i].use == BF_MOTIF_PART && is_same(motifs->items[i].name, name))
			return add_file(drawing, &motifs->items[i]);
	return bf_line_fail(line, name.text, "there is no part `%.*s`", BF_TOKEN(name));
}

static int add_line(struct drawing *drawing, struct bf_line *line)
{
	bool holds = true;

	drawing->per_line.seed = draw(&drawing->chance);
	if (bf_line_takes_keyword(line, "when") && test_conditions(drawing, line, &holds))
		return -1;
	if (!holds)
		return 0;
	if (substitute(drawing, line))
		return -1;
	if (bf_line_takes_keyword(line, "include"))
		return include(drawing, line);
	return bf_parser_line(&drawing->parser, line);
}

static int add_file(struct drawing *drawing, const struct bf_motif *file)
{
	unsigned open_blocks = drawing->parser.checker.depth;
	struct bf_source source = file->source;
	struct scope outer = drawing->own;
	int status = 0;

	source.error = drawing->error;
	drawing->own = (struct scope){ file, draw(&drawing->chance) };
	drawing->depth++;
	for (size_t i = 0; i < file->line_count && !status; i++) {
		struct bf_line line = file->lines[i];

		line.source = &source;
		status = add_line(drawing, &line);
	}
	drawing->depth--;
	drawing->own = outer;
	if (!status && drawing->parser.checker.depth != open_blocks)
		return bf_fail(drawing->error, BF_EXIT_USAGE,
			       "%s: a block must end in the file in which it starts", source.path);
	return status;
}

int bf_motif_draw(const struct bf_motif *motif, uint64_t features, uint64_t seed,
		  struct bf_program *program, struct bf_error *error)
{
	struct drawing drawing = { .chance = { .features = features, .random = seed },
				   .per_line.file = bf_motifs()->per_line,
				   .error = error };
	struct bf_source source = motif->source;
	int status;

	source.error = error;
	drawing.per_motif = (struct scope){ bf_motifs()->per_motif, draw(&drawing.chance) };
	bf_parser_start(&drawing.parser, program, &source);
	status = add_file(&drawing, motif) ?: bf_parser_finish(&drawing.parser);
	for (size_t round = 0; round < MAX_NESTING; round++) {
		/* The tables are the files', and only the text is ours. */
		drawing.rounds[round].count = 0;
		bf_axes_free(&drawing.rounds[round]);
	}
	if (status)
		bf_program_free(program);
	return status;
}
