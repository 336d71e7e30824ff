/* A finding in an engineer's words. It is made when it is shown, so stored findings get it too. */
#ifndef BF_HARNESS_RESULTS_ACCOUNT_H
#define BF_HARNESS_RESULTS_ACCOUNT_H

#include "harness/results/finding.h"

#define BF_ACCOUNT_TEXT 768

/* Each is a sentence with no capital and no full stop. */
struct bf_account {
	char headline[BF_ACCOUNT_TEXT];
	char expected[BF_ACCOUNT_TEXT];
	char observed[BF_ACCOUNT_TEXT];
	char rule[BF_ACCOUNT_TEXT]; /* how sure it is, and what it rests on */
	char seen_on[BF_ACCOUNT_TEXT];
	const char *standing; /* the rule's, in two or three words; "" if it needs none */
	const char *device;   /* "virtual NIC", "software device" or "real device" */
	bool is_doubtful;     /* nobody has seen a card follow the rule */
};

void bf_finding_account(const struct bf_finding *finding, struct bf_account *account);

#endif
