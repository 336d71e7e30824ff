/* How much a finding would hurt a program in production. It orders reports, and nothing else. */
#ifndef BF_HARNESS_RESULTS_HARM_H
#define BF_HARNESS_RESULTS_HARM_H

#include "harness/results/finding.h"

/* The worst first. */
enum bf_harm {
	BF_HARM_HOST,
	BF_HARM_KERNEL,
	BF_HARM_CRASH,
	BF_HARM_BYTES,
	BF_HARM_COMPLETION,
	BF_HARM_STATUS,
	BF_HARM_FIELD,
	BF_HARM_STATE,
	BF_HARM_LEAK,
	BF_HARM_RESULT,
	BF_HARM_ERRNO,
};

enum bf_harm bf_finding_harm(const struct bf_finding *finding);

/* "Wrong bytes or access". */
const char *bf_harm_name(enum bf_harm harm);

#endif
