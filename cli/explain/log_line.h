/* Finds the status, syndrome, vendor code or event in a line of somebody's log. */
#ifndef BF_CLI_EXPLAIN_LOG_LINE_H
#define BF_CLI_EXPLAIN_LOG_LINE_H

#include "cli/explain/words.h"
#include "harness/results/explain.h"

enum bf_logged_field {
	BF_LOGGED_STATUS,
	BF_LOGGED_SYNDROME,
	BF_LOGGED_VENDOR,
	BF_LOGGED_EVENT,
	BF_LOGGED_PROV_ERRNO, /* libfabric's: a status under verbs, a vendor code under efa */
	BF_LOGGED_FIELDS,
};

struct bf_logged_error {
	const struct bf_explanation *named; /* what the line says in words, or NULL */
	struct bf_number numbers[BF_LOGGED_FIELDS];
	const char *provider; /* if the line tells */
	const char *queue;    /* of a dumped CQE: "send" or "receive" */
	unsigned qp_number;
};

/* The wordings of every status and event. */
struct bf_wordings {
	struct bf_wording *items;
	size_t count, capacity;
};

void bf_wordings_init(struct bf_wordings *wordings);
void bf_wordings_free(struct bf_wordings *wordings);

/*
 * Whether the line reports an error. In a log, "status 1" counts only beside a word about
 * completions. A `fragment` was picked out by a person, so it also counts at the start of the line.
 */
bool bf_log_line_read(struct bf_logged_error *logged, const char *line, bool fragment,
		      const struct bf_wordings *wordings);

#endif
