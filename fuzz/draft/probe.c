#include "fuzz/draft/probe.h"

#include <infiniband/verbs.h>
#include <inttypes.h>
#include <string.h>

#include "fuzz/edit/edit.h"
#include "src/util/files.h"

#define LONGEST_PERIOD 4096

enum answer {
	SHOWS,
	PASSES,	 /* or shows another defect */
	UNCLEAR, /* the value has made it another program, in which more goes wrong or is skipped */
};

struct prober {
	const struct bf_probing *probing;
	struct bf_draft_pattern *pattern;
	struct bf_texts *variants;
	struct bf_attempt attempt;
	size_t failures; /* in the trace of the program as it stands */
	int status;
	struct bf_error *error;
};

static size_t count_text(const char *trace, const char *text)
{
	size_t count = 0;

	for (; (trace = strstr(trace, text)); trace++)
		count++;
	return count;
}

static size_t count_failures(const char *trace)
{
	return count_text(trace, " status=") - count_text(trace, " status=success") +
	       count_text(trace, " result=") - count_text(trace, " result=ok") -
	       count_text(trace, " result=enoent") + count_text(trace, "\nskip ");
}

static bool shows_alike(const struct bf_attempt *attempt, const struct bf_finding *finding)
{
	for (size_t i = 0; i < attempt->findings.count; i++)
		if (!strcmp(attempt->findings.items[i].key.check, finding->key.check) &&
		    (!bf_key_is_crash(&finding->key) ||
		     !strcmp(attempt->findings.items[i].key.observed, finding->key.observed)))
			return true;
	return false;
}

/* A number that statements share, such as the length of a send and its receive, changes in all. */
static void set_value(struct bf_program *program, const struct bf_draft_term *term, uint64_t value)
{
	bool is_number = bf_fields[term->field].type == BF_TYPE_NUMBER;

	for (size_t i = 0; i < program->statement_count; i++) {
		struct bf_statement *statement = &program->statements[i];
		const struct bf_argument *argument = bf_statement_find(statement, term->field);

		if (i == term->statement ||
		    (is_number && argument && bf_is_request(statement) && !argument->value.base &&
		     argument->value.constant == term->value))
			bf_edit_set_constant(statement, term->field, value);
	}
}

static enum answer probe(struct prober *prober, const struct bf_draft_term *term, uint64_t value,
			 bool keeps)
{
	const struct bf_probing *probing = prober->probing;
	const struct bf_attempt *attempt = &prober->attempt;
	struct bf_program program = { 0 };
	struct bf_job job = probing->job;
	enum answer answer = UNCLEAR;
	size_t where;

	job.trace = true;
	bf_program_copy(&program, probing->evidence.program);
	set_value(&program, term, value);
	if (!prober->status && !bf_program_check(&program, &where) &&
	    !(prober->status = probing->runner.run(probing->runner.context, &program, &job,
						   &prober->attempt, prober->error))) {
		if (shows_alike(attempt, probing->evidence.finding))
			answer = SHOWS;
		else if (attempt->findings.count ||
			 (!attempt->outcome.skipped[0] &&
			  count_failures(attempt->trace) <= prober->failures))
			answer = PASSES;
	}
	if (answer == SHOWS && keeps)
		bf_texts_add(prober->variants, bf_program_text(&program, NULL));
	bf_program_free(&program);
	return answer;
}

/* The words that show it, or those that pass, as bits by their place in the list. */
static uint64_t probe_words(struct prober *prober, const struct bf_draft_term *term,
			    enum answer wanted)
{
	const struct bf_word *words = bf_fields[term->field].words;
	uint64_t set = 0;

	for (size_t i = 0; words[i].text && i < 64; i++) {
		bool is_own = words[i].value == term->value;
		bool is_other =
			!strstr(prober->probing->evidence.trace,
				BF_PATH(" %s=%s ", bf_fields[term->field].name, words[i].text));

		/* A trace has the value that these stand for. */
		if (strcmp(words[i].text, "auto") != 0 && strcmp(words[i].text, "reliable") != 0 &&
		    (is_own ? SHOWS : probe(prober, term, words[i].value, is_other)) == wanted)
			set |= BF_BIT(i);
	}
	return set;
}

static void write_words(struct bf_draft_term *term, const char *comparison, uint64_t set)
{
	const struct bf_field_info *info = &bf_fields[term->field];
	FILE *out = fmemopen(term->text, sizeof(term->text) - 1, "w");

	fprintf(out, "%s%s", term->path, info->name);
	for (; set; set &= set - 1, comparison = "|")
		fprintf(out, "%s%s", comparison, info->words[__builtin_ctzll(set)].text);
	fclose(out);
}

/* The furthest value towards `limit` before the first that passes, and otherwise `limit`. */
static uint64_t find_edge(struct prober *prober, const struct bf_draft_term *term, uint64_t limit)
{
	bool rises = limit > term->value;
	uint64_t inside = term->value, outside = inside, shown = inside;
	enum answer answer = SHOWS;

	for (unsigned step = 0; answer != PASSES && outside != limit; step++) {
		inside = outside;
		if (rises)
			outside = !step ? inside + 1 : inside > limit / 4 ? limit : inside * 4;
		else
			outside = step ? inside / 4 : inside - 1;
		answer = probe(prober, term, outside, false);
		shown = answer == SHOWS && step < 4 ? outside : shown;
	}
	while (answer == PASSES && inside + 1 != outside && outside + 1 != inside) {
		uint64_t middle = inside / 2 + outside / 2 + (inside & outside & 1);

		*(probe(prober, term, middle, false) == PASSES ? &outside : &inside) = middle;
	}
	if (answer == PASSES)
		shown = inside;
	if (shown != term->value)
		probe(prober, term, shown, true);
	return answer == PASSES ? inside : limit;
}

/* After which the values from `low` to `high` come again, or 0. */
static uint64_t find_period(struct prober *prober, const struct bf_draft_term *term, uint64_t low,
			    uint64_t high, uint64_t most)
{
	for (uint64_t period = 2; period <= BF_MIN(LONGEST_PERIOD, most / 4); period *= 2)
		if (high - low + 1 < period && low % period <= high % period &&
		    probe(prober, term, low + period, false) == SHOWS &&
		    probe(prober, term, high + period + 1, false) != SHOWS &&
		    probe(prober, term, high + 2 * period, true) == SHOWS)
			return period;
	return 0;
}

static void probe_number(struct prober *prober, struct bf_draft_term *term)
{
	const struct bf_field_info *info = &bf_fields[term->field];
	uint64_t most = UINT64_MAX >> (64 - info->bits);
	uint64_t low = find_edge(prober, term, 0), high = find_edge(prober, term, most);
	uint64_t period = high < most ? find_period(prober, term, low, high, most) : 0;
	char left[80];
	int used = snprintf(left, sizeof(left), "%s%s", term->path, info->name);

	if (period) {
		snprintf(left + used, sizeof(left) - used, "%%%" PRIu64, period);
		low %= period;
		high %= period;
		most = period - 1;
	}
	/* The default does not show it, so an unclear answer must not stretch the term there. */
	if (!low && high == most)
		return;
	if (low == high)
		snprintf(term->text, sizeof(term->text), "%s=%" PRIu64, left, low);
	else if (!low || high == most)
		snprintf(term->text, sizeof(term->text), "%s%s=%" PRIu64, left, low ? ">" : "<",
			 low ?: high);
	else
		snprintf(term->text, sizeof(term->text), "%.50s>=%" PRIu64 " %.50s<=%" PRIu64, left,
			 low, left, high);
}

/* An argument that the program needs only to get there is no condition of the defect. */
static void probe_choice(struct prober *prober, struct bf_draft_term *term)
{
	const struct bf_statement *statement =
		&prober->probing->evidence.program->statements[term->statement];
	uint64_t fallback = bf_parameter_find(statement->op, term->field)->fallback;
	uint64_t set = probe_words(prober, term, SHOWS);

	write_words(term, "=", set);
	for (; set; set &= set - 1)
		term->is_idle |=
			bf_fields[term->field].words[__builtin_ctzll(set)].value == fallback;
}

static bool has_term(const struct bf_draft_pattern *pattern, size_t statement, enum bf_field field)
{
	for (size_t i = 0; i < pattern->count; i++)
		if (pattern->terms[i].field == field && pattern->terms[i].statement == statement)
			return true;
	return false;
}

/* A default may be needed too: a defect of one API or transport says nothing of the others. */
static void probe_default(struct prober *prober, size_t statement, const char *path,
			  enum bf_field field)
{
	const struct bf_draft_evidence *evidence = &prober->probing->evidence;
	const struct bf_statement *given = &evidence->program->statements[statement];
	struct bf_draft_term term = { .statement = statement, .field = field, .is_idle = true };
	uint64_t set;

	if (!bf_parameter_find(given->op, field) || has_term(prober->pattern, statement, field))
		return;
	BF_SET_TEXT(term.path, path);
	term.value = bf_constant(given, field);
	set = probe_words(prober, &term, field == BF_F_OP ? SHOWS : PASSES);
	write_words(&term, field == BF_F_OP ? "=" : "!=", set);
	if (set)
		bf_pattern_add(evidence, prober->pattern, &term);
}

static void probe_default_length(struct prober *prober)
{
	const struct bf_draft_evidence *evidence = &prober->probing->evidence;
	struct bf_draft_term term = { .statement = prober->pattern->statement,
				      .field = BF_F_LEN,
				      .is_idle = true };

	if (!bf_is_request(&evidence->program->statements[term.statement]) ||
	    has_term(prober->pattern, term.statement, term.field) ||
	    !bf_term_look_up(evidence, &term))
		return;
	probe_number(prober, &term);
	/* With no bytes, most defects have nothing to show in. */
	if (term.text[0] && strcmp(term.text, "len>=1") != 0)
		bf_pattern_add(evidence, prober->pattern, &term);
}

/* These narrow no pattern, but half a fix may show in them. */
static void try_other_data(struct prober *prober)
{
	static const struct bf_draft_term others[] = {
		{ .field = BF_F_SGES, .value = 2 },
		{ .field = BF_F_FLAGS, .value = IBV_SEND_SIGNALED | IBV_SEND_INLINE },
	};
	size_t statement = prober->pattern->statement;

	for (size_t i = 0; i < BF_COUNT(others); i++) {
		struct bf_draft_term term = { .statement = statement, .field = others[i].field };

		if (bf_is_request(&prober->probing->evidence.program->statements[statement]) &&
		    !has_term(prober->pattern, statement, term.field))
			probe(prober, &term, others[i].value, true);
	}
}

int bf_pattern_probe(const struct bf_probing *probing, struct bf_draft_pattern *pattern,
		     struct bf_texts *variants, struct bf_error *error)
{
	static const enum bf_field defaults[] = { BF_F_API, BF_F_TYPE, BF_F_VIA };
	const struct bf_program *program = probing->evidence.program;
	struct prober prober = { probing, pattern, variants,
				 .failures = count_failures(probing->evidence.trace),
				 .error = error };
	bf_name_id target = bf_named(&program->statements[pattern->statement], BF_F_TARGET);

	for (struct bf_draft_term *term = pattern->terms; term < pattern->terms + pattern->count;
	     term++) {
		if (term->field && bf_fields[term->field].type == BF_TYPE_NUMBER)
			probe_number(&prober, term);
		else if (term->field && bf_fields[term->field].type == BF_TYPE_CHOICE)
			probe_choice(&prober, term);
	}
	for (size_t i = 0; i < BF_COUNT(defaults); i++) {
		probe_default(&prober, pattern->statement, "", defaults[i]);
		if (target)
			probe_default(&prober, bf_definition(program, target), "target.",
				      defaults[i]);
	}
	probe_default_length(&prober);
	if (pattern->count)
		probe_default(&prober, pattern->statement, "", BF_F_OP);
	try_other_data(&prober);
	bf_attempt_free(&prober.attempt);
	return prober.status;
}
