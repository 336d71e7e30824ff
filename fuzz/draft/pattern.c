#include "fuzz/draft/pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/edit/edit.h"
#include "harness/trace/text.h"

/* clang-format off */
/* The ways from a call to the objects that it works with. */
static const char *const paths[] = {
	"target.", "target.cq.", "target.recv_cq.", "target.srq.", "target.pd.", "target.peer.",
	"target.peer.recv_cq.", "target.peer.srq.", "cq.", "srq.", "pd.", "mkey.", "mw.", "mr.", "rkey.",
};

/* What does not hold in plain traffic. */
static const char *const of_requests[] = {
	"refusal=queue_full", "refusal=send_state|receive_state", "refusal=send_sges|receive_sges",
	"refusal=inline_too_long", "refusal=bad_opcode", "refusal=no_queue", "refusal=memcpy_length",
	"refusal=layout_size", "refusal=mkey_attributes", "refusal=bad_bind", "fails_locally=yes",
	"remote%8!=0", "sge.len=0", "sge.len>=2^31", "sges>1", "target=srq",
	"target.sent>=target.max_send_wr", "target.resets>0", "target.state=sqd",
	"target.pd.destroy_refused=yes",
};
/* These also hold in many a healthy program. */
static const char *const of_busy_requests[] = { "ahead>0", "target.state=err|sqe" };
static const char *const of_calls[] = {
	"state=reset", "state=sqd", "state=err", "target.users>0", "target.sends>0",
	"target.receives>0", "target.destroy_refused=yes", "target.overrun=yes", "target.resized=yes",
	"target.discarded_by=reset", "target.discarded_by=destroy", "target.signature_error=yes",
	"injecting=yes",
};
static const char *const of_destroy[] = {
	"target=pd", "target=td", "target=mr", "target=mw", "target=mkey", "target=channel", "target=cq",
	"target=srq", "target=xrcd", "target=qp", "target=ah",
};
/* clang-format on */

struct reading {
	const struct bf_draft_evidence *evidence;
	unsigned line;
	enum bf_field field; /* to look up, if there is no tracker */
	uint64_t value;
	struct bf_tracker *tracker;
	bool has_found;
};

static void look_up(void *context, const struct bf_record *record)
{
	struct reading *reading = context;

	if (reading->has_found || record->line != reading->line ||
	    !bf_has(record, reading->field) ||
	    (record->kind != BF_RECORD_CALL && record->kind != BF_RECORD_REQUEST))
		return;
	reading->value = bf_get(record, reading->field);
	reading->has_found = true;
}

static void follow(void *context, const struct bf_record *record)
{
	struct reading *reading = context;

	if (record->kind == BF_RECORD_CALL) {
		const struct bf_matches *matches = bf_tracker_announce(reading->tracker, record);

		reading->has_found |= matches->triggers && record->line == reading->line;
	}
	bf_tracker_record(reading->tracker, record);
}

static bool read_trace(struct reading *reading)
{
	const char *trace = reading->evidence->trace;
	struct bf_trace_sink sink = { reading->tracker ? follow : look_up, reading };
	FILE *in = fmemopen((void *)trace, strlen(trace), "r");
	struct bf_device device;
	struct bf_error ignored;

	if (!in)
		return false;
	bf_trace_read(in, "trace", &device, &sink, &ignored);
	fclose(in);
	return reading->has_found;
}

static unsigned line_of(const struct bf_program *program, size_t statement)
{
	return statement + bf_program_first_line(program);
}

bool bf_term_look_up(const struct bf_draft_evidence *evidence, struct bf_draft_term *term)
{
	struct reading reading = { evidence, line_of(evidence->program, term->statement),
				   .field = term->field };

	read_trace(&reading);
	term->value = reading.value;
	return reading.has_found;
}

char *bf_pattern_text(const struct bf_draft_pattern *pattern)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	fputs(bf_operations[pattern->op].name, out);
	for (size_t i = 0; i < pattern->count; i++)
		if (pattern->terms[i].text[0])
			fprintf(out, " %s", pattern->terms[i].text);
	if (pattern->op == BF_OP_DESTROY || pattern->op == BF_OP_MODIFY_QP)
		fputs(" teardown=no", out);
	bf_text_close(out);
	return text;
}

static bool is_met(const struct bf_draft_evidence *evidence, const struct bf_draft_pattern *pattern)
{
	static struct bf_observations observations;
	static struct bf_triggers triggers;
	const struct bf_program *program = evidence->program;
	/* The requests of a batch are posted on its first line. */
	size_t posting = bf_enclosing_batch(program, pattern->statement);
	struct reading reading = { evidence, .line = line_of(program, posting) };
	char *text = bf_pattern_text(pattern);
	struct bf_error ignored;

	bf_triggers_clear(&triggers);
	if (bf_triggers_add(&triggers, (const char *const *)&text, 1, NULL, &ignored) >= 0) {
		reading.tracker = bf_tracker_new(evidence->device, evidence->profile);
		bf_tracker_start(reading.tracker, &triggers, false, &observations);
		read_trace(&reading);
		bf_tracker_free(reading.tracker);
	}
	free(text);
	return reading.has_found;
}

bool bf_pattern_add(const struct bf_draft_evidence *evidence, struct bf_draft_pattern *pattern,
		    const struct bf_draft_term *term)
{
	if (pattern->count == BF_DRAFT_TERMS)
		return false;
	pattern->terms[pattern->count++] = *term;
	if (is_met(evidence, pattern))
		return true;
	pattern->count--;
	return false;
}

static void print_flags(FILE *out, const struct bf_draft_term *term, uint64_t fallback)
{
	for (uint64_t changed = term->value ^ fallback; changed; changed &= changed - 1) {
		fprintf(out, "%s%s%s%s=", ftell(out) ? " " : "", term->path,
			bf_fields[term->field].name, term->value & changed & -changed ? "" : "!");
		bf_field_print_words(out, term->field, changed & -changed);
	}
}

static void write_term(struct bf_draft_term *term, const struct bf_parameter *parameter)
{
	const struct bf_field_info *info = &bf_fields[term->field];
	FILE *out = fmemopen(term->text, sizeof(term->text) - 1, "w");

	if (info->type == BF_TYPE_FLAGS) {
		print_flags(out, term, parameter->fallback);
	} else {
		fprintf(out, "%s%s=", term->path, info->name);
		if (info->type == BF_TYPE_CHOICE)
			bf_field_print_words(out, term->field, term->value);
		else
			fprintf(out, "%" PRIu64, term->value);
	}
	fclose(out);
}

/*
 * An object's size says only how soon it fills, and the library may grant another. Every connection
 * passes through the states of `pair`. Rights matter by what they lack, which a fault names
 * already.
 */
static bool can_be_term(const struct bf_draft_term *term, const struct bf_parameter *parameter,
			enum bf_op op)
{
	enum bf_type type = bf_fields[term->field].type;

	if (term->field == BF_F_ACCESS ||
	    (term->field == BF_F_STATE && (op == BF_OP_PAIR || op == BF_OP_CONNECT)))
		return false;
	if (type == BF_TYPE_NUMBER)
		return !term->path[0] || !parameter->limit || !term->value;
	return type == BF_TYPE_CHOICE || type == BF_TYPE_FLAGS;
}

static bool add_argument(const struct bf_draft_evidence *evidence, struct bf_draft_pattern *pattern,
			 size_t statement, enum bf_field field, const char *path)
{
	const struct bf_program *program = evidence->program;
	enum bf_op op = program->statements[statement].op;
	const struct bf_parameter *parameter = bf_parameter_find(op, field);
	struct bf_draft_term term = { .statement = statement, .field = field };

	if (!parameter || !bf_term_look_up(evidence, &term))
		return false;
	BF_SET_TEXT(term.path, path);
	if (!can_be_term(&term, parameter, op))
		return false;
	write_term(&term, parameter);
	return term.text[0] && bf_pattern_add(evidence, pattern, &term);
}

static void add_arguments(const struct bf_draft_evidence *evidence,
			  struct bf_draft_pattern *pattern, size_t index)
{
	const struct bf_statement *statement = &evidence->program->statements[index];

	for (size_t i = 0; i < statement->argument_count; i++) {
		enum bf_field field = statement->arguments[i].field;
		bool is_added = index == pattern->statement &&
				add_argument(evidence, pattern, index, field, "");

		for (size_t j = 0; j < BF_COUNT(paths) && bf_is_creation(statement) && !is_added;
		     j++)
			is_added = add_argument(evidence, pattern, index, field, paths[j]);
	}
}

static bool has_term_about(const struct bf_draft_pattern *pattern, const char *fact)
{
	for (size_t i = 0; i < pattern->count; i++)
		if (!strncmp(pattern->terms[i].text, fact, strcspn(fact, "=>") + 1) ||
		    (pattern->terms[i].field == BF_F_SGES &&
		     !strncmp(fact, "sges", strlen("sges"))))
			return true;
	return false;
}

static void add_facts(const struct bf_draft_evidence *evidence, struct bf_draft_pattern *pattern,
		      const char *const *facts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct bf_draft_term term = { .is_idle = facts == of_busy_requests ||
							 facts == of_destroy };

		BF_SET_TEXT(term.text, facts[i]);
		if (!has_term_about(pattern, facts[i]))
			bf_pattern_add(evidence, pattern, &term);
	}
}

static void describe(const struct bf_draft_evidence *evidence, struct bf_draft_pattern *pattern)
{
	add_arguments(evidence, pattern, pattern->statement);
	for (size_t i = 0; i < pattern->statement; i++)
		add_arguments(evidence, pattern, i);
	if (pattern->op == BF_OP_DESTROY)
		add_facts(evidence, pattern, of_destroy, BF_COUNT(of_destroy));
	if (!bf_op_is(pattern->op, BF_TRAIT_REQUEST)) {
		add_facts(evidence, pattern, of_calls, BF_COUNT(of_calls));
		return;
	}
	add_facts(evidence, pattern, of_requests, BF_COUNT(of_requests));
	if (!has_term_about(pattern, "refusal="))
		add_facts(evidence, pattern, of_busy_requests, BF_COUNT(of_busy_requests));
}

/* A fact may hold by chance, so it counts for less than an argument. */
static size_t weigh(const struct bf_draft_pattern *pattern)
{
	size_t weight = pattern->count ? 4 : 1;

	for (size_t i = 0; i < pattern->count; i++)
		weight += pattern->terms[i].field ? 4 : 2;
	return weight;
}

/* The call at which the finding showed counts for more, and of equals the latest wins. */
bool bf_pattern_propose(const struct bf_draft_evidence *evidence, struct bf_draft_pattern *best)
{
	const struct bf_program *program = evidence->program;
	size_t best_score = 0;

	for (size_t i = 0; i < program->statement_count; i++) {
		enum bf_op op = program->statements[i].op;
		const enum bf_op calls[] = { op, BF_OP_MODIFY_QP, BF_OP_CREATE_QP };

		for (size_t j = 0;
		     j < (op == BF_OP_PAIR || op == BF_OP_CONNECT ? BF_COUNT(calls) : 1); j++) {
			struct bf_draft_pattern pattern = { calls[j], .statement = i };
			size_t score;

			if (!is_met(evidence, &pattern))
				continue;
			describe(evidence, &pattern);
			score = weigh(&pattern) +
				3 * (line_of(program, i) == evidence->finding->line);
			if (score >= best_score)
				*best = pattern;
			best_score = BF_MAX(score, best_score);
		}
	}
	return best_score;
}
