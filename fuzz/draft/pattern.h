/*
 * Proposes the pattern of a trigger. In a minimised program every argument is needed, so the
 * pattern is the call of its trace of which the most such arguments, and unusual facts, can be
 * said.
 */
#ifndef BF_FUZZ_DRAFT_PATTERN_H
#define BF_FUZZ_DRAFT_PATTERN_H

#include "harness/results/finding.h"

#define BF_DRAFT_TERMS 16

struct bf_draft_term {
	char text[160]; /* one term or several, or none */
	/* Unless it is a fact: the argument that it is about, and the value in the trace. */
	char path[32]; /* "", or such as "target.cq." */
	size_t statement;
	enum bf_field field;
	uint64_t value;
	bool is_idle; /* plain traffic meets it too */
};

struct bf_draft_pattern {
	enum bf_op op;
	size_t statement; /* that makes the call */
	struct bf_draft_term terms[BF_DRAFT_TERMS];
	size_t count;
};

/* A program, and the trace in which it showed a finding. */
struct bf_draft_evidence {
	const struct bf_program *program;
	const struct bf_finding *finding;
	const char *trace;
	const struct bf_profile *profile;
	const struct bf_device *device;
};

/* False if the program makes no call that a pattern could name. It may have no terms. */
bool bf_pattern_propose(const struct bf_draft_evidence *evidence, struct bf_draft_pattern *pattern);

/* Gives a term the value that its argument has in the trace. False if it has none. */
bool bf_term_look_up(const struct bf_draft_evidence *evidence, struct bf_draft_term *term);

/* Appends a term if the pattern's call still meets it then. */
bool bf_pattern_add(const struct bf_draft_evidence *evidence, struct bf_draft_pattern *pattern,
		    const struct bf_draft_term *term);

/* For the caller to free. */
char *bf_pattern_text(const struct bf_draft_pattern *pattern);

#endif
