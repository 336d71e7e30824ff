/* Turns a symptom into a violation with a stable key. */
#ifndef BF_HARNESS_JUDGE_CHECKS_REPORT_H
#define BF_HARNESS_JUDGE_CHECKS_REPORT_H

#include "harness/judge/checks/checks.h"

enum check {
#define CHECK(id, ...) CHECK_##id,
#include "harness/judge/checks/checks.def"
#undef CHECK
	CHECK_COUNT,
};

/* What a check has found. What is left out comes from the request, or from the call. */
struct symptom {
	enum check check;
	const struct request *request;
	const char *operation, *fault, *expected, *observed;
	const struct grounds *grounds;
	const char *aspect; /* the last part of the check's name, if that varies */
	unsigned line;
	enum bf_field field;
	uint64_t subject, wanted;
	const struct object *object; /* of a symptom that is about no request */
	bool late;
};

#define SYMPTOM(...) (&(struct symptom){ __VA_ARGS__ })
/* A field that a call has returned, which is also the last part of the check's name. */
#define WRONG_FIELD(check, which, value, right, wrong)                                             \
	SYMPTOM(check, .aspect = bf_fields[which].name, .expected = (right), .observed = (wrong),  \
		.field = (which), .wanted = (value))

#define WORDS_SIZE 96

/* A send on which something depends that went wrong: what it was to get, and that violation. */
struct suspicion {
	uint32_t statuses;
	enum fault fault;
	size_t secondary;
};

void bfj_report(struct checks *checks, const struct symptom *symptom, const char *detail, ...)
	BF_PRINTF(3, 4);
/*
 * If the violation at `index` was made, it gives way to a wrong status of a send that has not been
 * polled yet: this sender or one before it; any send of this QP, or to it.
 */
void bfj_suspect_sender(struct checks *checks, const struct request *sender, size_t index);
void bfj_suspect_sends(struct checks *checks, const struct qp *qp, size_t index);
/* What the rule for a fault of this request rests on. */
const struct grounds *bfj_grounds(const struct checks *checks, const struct request *request,
				  enum fault fault);
/* A word, or "other". */
const char *bfj_word(const struct bf_word *words, uint64_t value);
/* "a|b" for a set whose bits are numbered by the words' values. */
const char *bfj_words(const struct bf_word *words, uint32_t set, char text[WORDS_SIZE]);

#endif
