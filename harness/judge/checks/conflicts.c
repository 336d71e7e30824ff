/* What the backend has seen two threads do to each other. */
#include "harness/judge/checks/report.h"

void bfj_conflict(struct checks *checks, const struct bf_record *record)
{
	enum bf_conflict kind = bf_get(record, BF_F_CONFLICT);
	bool is_race = bf_is_race(kind);
	char first[40] = "other", second[40] = "other";
	char one[44] = "unknown", other[44] = "unknown", ordered[WORDS_SIZE];

	sscanf(record->text ?: "", "%39[a-z_] %39[a-z_] %43[A-Za-z0-9_] %43[A-Za-z0-9_]", first,
	       second, one, other);
	snprintf(ordered, sizeof(ordered), "ordered:%s,%s", one, other);
	bfj_report(checks,
		   SYMPTOM(is_race ? CHECK_RACE : CHECK_LOCK_ORDER, .operation = first,
			   .fault = second, .expected = is_race ? ordered : "one_order",
			   .observed = bfj_word(bf_words_conflict, kind),
			   .line = bf_get(record, BF_F_AT_LINE), .field = BF_F_CONFLICT),
		   "%.*s", (int)BF_MIN(record->byte_count, 319U),
		   record->bytes ? (const char *)record->bytes : "");
}
