/* Finds how far the terms of a proposed pattern reach, by running the program with other values. */
#ifndef BF_FUZZ_DRAFT_PROBE_H
#define BF_FUZZ_DRAFT_PROBE_H

#include "fuzz/draft/pattern.h"
#include "harness/baseline/reproducer.h"
#include "src/util/string_list.h"

struct bf_probing {
	struct bf_draft_evidence evidence;
	struct bf_runner runner;
	struct bf_job job; /* under which the program shows its finding */
};

/*
 * Widens each term to the values that show the finding too, and adds terms for the defaults that it
 * needs. Appends some of the programs that show it to `variants`. Fails only if the runner does.
 */
int bf_pattern_probe(const struct bf_probing *probing, struct bf_draft_pattern *pattern,
		     struct bf_texts *variants, struct bf_error *error);

#endif
