/* Prints what a word or a logged error means, in every reading that it has. */
#ifndef BF_CLI_EXPLAIN_READINGS_H
#define BF_CLI_EXPLAIN_READINGS_H

#include "cli/explain/log_line.h"

/* All zeros at first. It keeps the causes of a status from being printed twice. */
struct bf_explainer {
	uint64_t told[BF_TOPIC_EVENT + 1]; /* for statuses and events, a bit for each code */
};

/* A line for each entry. */
void bf_explain_all(void);

/* Whether it is a name, or a number that has a meaning. */
bool bf_explain_knows(const char *word);
void bf_explain_word(struct bf_explainer *explainer, const char *word);

void bf_explain_logged(struct bf_explainer *explainer, const struct bf_logged_error *logged);

#endif
