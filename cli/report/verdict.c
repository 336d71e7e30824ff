#include "cli/report/verdict.h"

#include "cli/report/document.h"

bool bf_nothing_ran(const struct bf_combined *combined)
{
	/* A shard may be empty, or hold only cases that skip. The merge is judged as a whole. */
	if (combined->run_count == 1 && *bf_run_text(combined->runs[0], "shard"))
		return false;
	if (combined->results.count)
		return combined->tally[BF_SKIP] + combined->tally[BF_INCOMPLETE] ==
		       combined->results.count;
	return bf_combined_sum(combined, "executions") <= 0;
}

enum bf_exit bf_combined_status(const struct bf_combined *combined)
{
	if (combined->new_count || combined->tally[BF_FAIL] ||
	    (combined->strict && combined->defect_count))
		return BF_EXIT_FINDINGS;
	if (bf_nothing_ran(combined) || combined->tally[BF_INCOMPLETE] ||
	    json_array_size(combined->problems))
		return BF_EXIT_ENVIRONMENT;
	return BF_EXIT_OK;
}

char *bf_combined_headline(const struct bf_combined *combined)
{
	size_t known = combined->defect_count - combined->new_count;
	size_t failed = combined->tally[BF_FAIL];

	if (combined->new_count)
		return bf_format("%zu new finding%s", combined->new_count,
				 bf_plural(combined->new_count));
	if (failed)
		return bf_format("%zu case%s failed", failed, bf_plural(failed));
	if (combined->strict && known)
		return bf_format("%zu known finding%s, under --strict", known, bf_plural(known));
	if (bf_nothing_ran(combined))
		return bf_strdup("Nothing could run");
	return bf_strdup(bf_combined_status(combined) ? "Unfinished, with nothing new so far"
						      : "Nothing new");
}
