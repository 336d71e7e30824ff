/* Notes how a process dies, or meets undefined behaviour, while it can still say where it was. */
#ifndef BF_HARNESS_WORKER_DEATHS_H
#define BF_HARNESS_WORKER_DEATHS_H

#include "harness/worker/stack.h"

/* On this signal a process notes its stack and ends. */
#define BF_STACK_SIGNAL SIGUSR2

/* Where a process was when something went wrong. */
struct bf_incident {
	bool happened;
	char report[64]; /* a sanitizer's kind of report; "" for a signal */
	int signal;
	struct bf_breadcrumb breadcrumb;
	struct bf_stack stack;
};

struct bf_death_watch {
	const struct bf_breadcrumb *breadcrumb;
	struct bf_incident *death;
	struct bf_incident *undefined; /* UBSan's first report, after which the program goes on */
	void (*last_words)(void);      /* optional: once the death has been noted */
};

/*
 * The watch must last. Our handlers replace a sanitizer's, so that a crash has the same key in
 * every build.
 */
void bf_catch_deaths(const struct bf_death_watch *watch);

/* For a process that has no watch, so that a campaign sees UBSan's reports as it sees crashes. */
void bf_abort_on_undefined(void);

/* Of the peer on a second host, in any bytes. It becomes this process's own. */
void bf_take_far_incident(const struct bf_incident *far, bool is_death);

/*
 * Without its peer a process can do no more, and what it was judging proves nothing. It hands the
 * error to the function, or else prints it, and exits with BF_EXIT_ENVIRONMENT.
 */
void bf_on_lost_peer(void (*note)(const struct bf_error *error));
void bf_end_for_lost_peer(const struct bf_error *error) __attribute__((noreturn));

#endif
