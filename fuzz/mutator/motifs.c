/* Fills in the holes of a motif and splices it into the program. */
#include "fuzz/mutator/motifs.h"

#include <string.h>

#define MAX_MOTIF_BYTES 2048

struct expansion {
	struct mutation *mutation;
	uint64_t seed;	/* of the variables */
	unsigned depth; /* of braces, in the text at hand */
	size_t length;
	char text[MAX_MOTIF_BYTES];
};

static void expand(struct expansion *expansion, const char *text);

/* The comma or brace that ends an alternative. */
static const char *alternative_end(const char *text)
{
	for (unsigned depth = 0; depth || (*text != ',' && *text != '}'); text++) {
		depth += (*text == '{') - (*text == '}');
		text += *text == '\\';
	}
	return text;
}

/* Steps over an alternative's guard. NULL if the device lacks the feature. */
static const char *pass_guard(const struct mutation *mutation, const char *text)
{
	size_t length = strcspn(text, "]");

	if (*text != '[')
		return text;
	if (!device_has(mutation, bf_word_find(bf_words_features, text + 1, length - 1)->value))
		return NULL;
	return text + length + 1;
}

/* Expands one of the alternatives that follow a brace, and returns the closing one. */
static const char *expand_choice(struct expansion *expansion, const char *text)
{
	const char *picked = NULL;
	size_t seen = 0;

	while (*text != '}') {
		const char *body =
			text[1] == '[' ? pass_guard(expansion->mutation, text + 1) : text + 1;

		if (body && one_in(expansion->mutation, ++seen))
			picked = body;
		text = alternative_end(text + 1);
	}
	if (picked) {
		expansion->depth++;
		expand(expansion, picked);
		expansion->depth--;
	}
	return text;
}

/* A variable is a phrase that is drawn with the same random numbers each time. */
static void expand_hole(struct expansion *expansion, char letter, bool variable)
{
	uint64_t random = expansion->mutation->random;
	unsigned depth = expansion->depth;

	if (variable)
		expansion->mutation->random = expansion->seed * (2 * letter + 1);
	expansion->depth = 0;
	expand(expansion, bf_motif_holes[(int)letter]);
	expansion->depth = depth;
	if (variable)
		expansion->mutation->random = random;
}

static void expand(struct expansion *expansion, const char *text)
{
	for (; *text && !(expansion->depth && (*text == ',' || *text == '}')); text++) {
		if (*text == '{') {
			text = expand_choice(expansion, text);
		} else if (*text == '$' || *text == '@') {
			expand_hole(expansion, text[1], *text == '$');
			text++;
		} else if (expansion->length < sizeof(expansion->text)) {
			text += *text == '\\';
			expansion->text[expansion->length++] = *text == ';' ? '\n' : *text;
		}
	}
}

int bf_motif_expand(struct mutation *mutation, const struct bf_motif *motif,
		    struct bf_program *program, struct bf_error *error)
{
	struct expansion expansion = { .mutation = mutation, .seed = draw(mutation) };

	expand(&expansion, motif->use == BF_MOTIF_FRESH ? "badflow 1;" : "badflow 1;a, b = pair;");
	expand(&expansion, motif->text);
	return bf_program_parse(program, expansion.text, expansion.length, motif->text, error);
}

static const struct bf_motif *pick_motif(struct mutation *mutation, enum bf_motif_use use)
{
	const struct bf_motif *picked = NULL;
	size_t total = 0;

	for (const struct bf_motif *motif = bf_motifs; motif < bf_motifs + bf_motif_count;
	     motif++) {
		if ((use != BF_MOTIF_ANY && motif->use != use) ||
		    !device_has(mutation, motif->needs))
			continue;
		total += motif->weight;
		if (below(mutation, total) < motif->weight)
			picked = motif;
	}
	return picked;
}

/* Gives some of the statements before the cursor, back to `start`, options of their own. */
static void vary(struct mutation *mutation, size_t start)
{
	size_t after = mutation->program->statement_count - mutation->at;

	for (size_t i = mutation->at; i-- > start;) {
		mutation->at = i;
		if (bf_operations[current(mutation)->op].result & BF_KIND_ANY_OBJECT) {
			if (one_in(mutation, 3))
				bf_add_options(mutation);
		} else if (bf_is_request(current(mutation)) && one_in(mutation, 10)) {
			bf_change_argument(mutation);
		}
	}
	mutation->at = mutation->program->statement_count - after;
}

bool bf_insert_motif(struct mutation *mutation, enum bf_motif_use use)
{
	const struct bf_motif *motif = pick_motif(mutation, use);
	size_t first = motif->use != BF_MOTIF_FRESH;
	struct bf_program flow = { 0 };
	struct bf_error error;

	if (bf_motif_expand(mutation, motif, &flow, &error))
		return false;
	vary(mutation, bf_splice(mutation, &flow, first, flow.statement_count - first));
	bf_program_free(&flow);
	return true;
}
