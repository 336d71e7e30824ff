/*
 * Triggers: patterns over the calls and requests of a trace and the judge's facts, each with the
 * repair that takes a program around it. docs/triggers.md describes their text.
 */
#ifndef BF_HARNESS_TRIGGER_TRIGGER_H
#define BF_HARNESS_TRIGGER_TRIGGER_H

#include "harness/judge/facts.h"

#define BF_MAX_TRIGGERS 128
#define BF_MAX_PATTERNS 512
#define BF_MAX_TERMS 1024
#define BF_MAX_SETTINGS 6

/* Bit N stands for trigger N of a table. */
typedef unsigned __int128 bf_trigger_set;
#define BF_TRIGGER(index) ((bf_trigger_set)1 << (index))

/* A step of a path is a field, or this and a fact. */
#define BF_FIRST_FACT BF_FIELD_COUNT

struct bf_operand {
	enum bf_operand_source {
		BF_FROM_CONSTANT,
		BF_FROM_RECORD,
		BF_FROM_DEVICE,
		BF_FROM_SGE, /* the length of each SGE in turn */
	} source;
	char joint; /* + - / or %, by which it joins those before it */
	uint8_t length;
	uint16_t path[4];
	uint64_t constant;
};

struct bf_sum {
	unsigned count;
	struct bf_operand operands[3];
};

struct bf_term {
	enum bf_test {
		BF_TEST_EQUAL, /* to one of `values`, or to `right` if there are none */
		BF_TEST_LESS,
		BF_TEST_GREATER,
		BF_TEST_FLAGS,	  /* has one of `mask`, or with a mask of 0 none at all */
		BF_TEST_POSSIBLE, /* may be one of `mask` */
		BF_TEST_KIND,	  /* is an object of a kind in `mask`, or with 0 is none */
	} test;
	bool is_negated;
	uint16_t subject; /* terms with the same left side have the same one */
	unsigned value_count;
	uint64_t mask;
	uint64_t values[16];
	struct bf_sum left, right;
};

/* A record meets it if it is among the patterns of its operation, and all the terms hold. */
struct bf_pattern {
	uint16_t trigger, first_term, term_count;
};

struct bf_setting {
	enum bf_change {
		BF_CHANGE_SET,
		BF_CHANGE_DEFAULT,
		BF_CHANGE_ADD_FLAGS,
		BF_CHANGE_REMOVE_FLAGS,
		BF_CHANGE_SHORTEST_SGE,
		BF_CHANGE_LONGEST_SGE,
		BF_CHANGE_DRAIN,
	} change;
	enum bf_field field;
	uint64_t value;
};

/* With no settings, the call is left out. */
struct bf_repair {
	struct bf_setting settings[BF_MAX_SETTINGS];
	unsigned count;
};

/* Plain data, so that processes can share it. All zeros is the empty table. */
struct bf_triggers {
	unsigned count, pattern_count, term_count, subject_count;
	uint64_t edition; /* 0 if it is empty; a process gives out no other twice */
	uint64_t patterns_of[BF_OP_COUNT][BF_MAX_PATTERNS / 64]; /* a bit for each */
	struct bf_repair repairs[BF_MAX_TRIGGERS];
	struct bf_pattern patterns[BF_MAX_PATTERNS];
	struct bf_term terms[BF_MAX_TERMS];
};

/*
 * Adds a trigger that any of the patterns meets. `repair` may be NULL. Returns its index, or -1
 * with an error that quotes the text and names the column.
 */
int bf_triggers_add(struct bf_triggers *triggers, const char *const *patterns, size_t count,
		    const char *repair, struct bf_error *error);

void bf_triggers_clear(struct bf_triggers *triggers);

/* Those whose repairs change the call, and do not leave it out. */
bf_trigger_set bf_triggers_with_settings(const struct bf_triggers *triggers);

/* Copies only what is in use, and nothing if it is a copy of that edition already. */
void bf_triggers_copy(struct bf_triggers *copy, const struct bf_triggers *triggers);

#endif
