#include "fuzz/mutator/motif_files.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "src/program/parse.h"
#include "src/program/value.h"

static const struct {
	const char *path, *text;
} files[] = {
#include "motifs.inc"
};

static const struct {
	const char *pattern;
	enum bf_motif_use use;
} places[] = {
	{ "*/traffic/*.bf", BF_MOTIF_TRAFFIC },
	{ "*/setup/*.bf", BF_MOTIF_SETUP },
	{ "*/disruption/*.bf", BF_MOTIF_DISRUPTION },
	{ "*/recovery/*.bf", BF_MOTIF_RECOVERY },
	{ "*/parts/*.bf", BF_MOTIF_PART },
	{ "*/per_motif.bf", BF_MOTIF_AXES },
	{ "*/per_line.bf", BF_MOTIF_AXES },
};

/* The cell of a row in the column of that name, or `absent`. */
static const char *cell(const struct bf_axis *table, size_t row, const char *name,
			const char *absent)
{
	for (size_t i = 0; i < table->column_count; i++)
		if (bf_word_is(name, table->columns[i].text, table->columns[i].length))
			return table->cells[row * table->column_count + i];
	return absent;
}

static int weigh_rows(struct bf_motif_axis *axis, const struct bf_line *line)
{
	bool suits_any_device = false;

	axis->row_count = axis->table.cell_count / axis->table.column_count;
	axis->rows = bf_alloc(axis->row_count, sizeof(*axis->rows));
	for (size_t row = 0; row < axis->row_count; row++) {
		const char *needs = cell(&axis->table, row, "needs", "");
		const struct bf_word *feature =
			bf_word_find(bf_words_features, needs, strlen(needs));
		char *end;
		unsigned weight = strtoul(cell(&axis->table, row, "weight", "1"), &end, 10);

		if (!weight || *end)
			return bf_line_fail(line, line->start, "a weight is a number above 0");
		if (*needs && !feature)
			return bf_line_fail(line, line->start, "unknown feature `%s`", needs);
		axis->rows[row] = (struct bf_motif_weight){ weight, *needs ? feature->value : 0 };
		suits_any_device |= !*needs;
	}
	return suits_any_device ? 0 : bf_line_fail(line, line->start, "one row must need nothing");
}

/* Each is read on its own: the cases are never listed, so their number has no limit. */
static int parse_axis(struct bf_motif *motif, struct bf_line *line)
{
	struct bf_axes axes = { 0 };
	int status = bf_axes_parse(&axes, line);
	struct bf_motif_axis *axis;

	motif->axes = bf_resize(motif->axes, motif->axis_count + 1, sizeof(*axis));
	axis = &motif->axes[motif->axis_count++];
	*axis = (struct bf_motif_axis){ .table = axes.axes[0] };
	return status ?: weigh_rows(axis, line);
}

static int parse_weight(struct bf_motif *motif, struct bf_line *line)
{
	uint64_t weight;

	if (bf_parse_number(line, &weight))
		return -1;
	motif->weight.weight = weight;
	return bf_line_ended(line) ? 0 : bf_line_unexpected(line, "the end of the line");
}

static int parse_needs(struct bf_motif *motif, struct bf_line line)
{
	struct bf_program program = { 0 };
	struct bf_parser parser;

	bf_parser_start(&parser, &program, &motif->source);
	if (bf_parser_line(&parser, &line))
		return -1;
	motif->weight.needs |= program.needs;
	return program.shuns ? bf_line_fail(&line, line.start, "a motif cannot have `needs !`") : 0;
}

static int parse_line(struct bf_motif *motif, struct bf_line line)
{
	struct bf_line rest = line;

	if (bf_line_takes_keyword(&rest, "vary"))
		return parse_axis(motif, &rest);
	if (bf_line_takes_keyword(&rest, "weight"))
		return parse_weight(motif, &rest);
	if (bf_line_takes_keyword(&rest, "needs"))
		return parse_needs(motif, line);
	motif->lines = bf_resize(motif->lines, motif->line_count + 1, sizeof(line));
	motif->lines[motif->line_count++] = line;
	return 0;
}

int bf_motif_parse(struct bf_motif *motif, const char *path, const char *text,
		   struct bf_error *error)
{
	struct bf_line line;

	for (size_t i = 0; i < BF_COUNT(places); i++)
		if (!fnmatch(places[i].pattern, path, 0))
			motif->use = places[i].use;
	if (!motif->use)
		return bf_fail(error, BF_EXIT_USAGE, "%s: its folder is none that holds motifs",
			       path);
	motif->name = (struct bf_token){ basename(path), strlen(basename(path)) - strlen(".bf") };
	motif->weight.weight = 1;
	if (bf_source_open(&motif->source, text, strlen(text), path, error))
		return -1;
	while (bf_source_next(&motif->source, &line))
		if (parse_line(motif, line))
			return -1;
	return 0;
}

void bf_motif_free(struct bf_motif *motif)
{
	for (size_t i = 0; i < motif->axis_count; i++) {
		bf_axes_free(&(struct bf_axes){ .axes = { motif->axes[i].table }, .count = 1 });
		free(motif->axes[i].rows);
	}
	free(motif->axes);
	free(motif->lines);
}

const struct bf_motifs *bf_motifs(void)
{
	static struct bf_motif items[BF_COUNT(files)];
	static struct bf_motifs motifs = { .items = items };
	static struct bf_error error;

	for (; motifs.count < BF_COUNT(files); motifs.count++) {
		struct bf_motif *motif = &items[motifs.count];

		if (bf_motif_parse(motif, files[motifs.count].path, files[motifs.count].text,
				   &error)) {
			fprintf(stderr, "badflow: %s\n", error.message);
			exit(BF_EXIT_ENVIRONMENT);
		}
		if (bf_word_is("per_motif", motif->name.text, motif->name.length))
			motifs.per_motif = motif;
		if (bf_word_is("per_line", motif->name.text, motif->name.length))
			motifs.per_line = motif;
	}
	return &motifs;
}
