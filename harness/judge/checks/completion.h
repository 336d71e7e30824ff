/* What the checks of send and receive completions share. Private to the checks. */
#ifndef BF_HARNESS_JUDGE_CHECKS_COMPLETION_H
#define BF_HARNESS_JUDGE_CHECKS_COMPLETION_H

#include "harness/judge/checks/report.h"

/* Reports a field of a completion that is there and is not as wanted. */
void bfj_check_field(struct checks *checks, const struct bf_record *record,
		     const struct request *request, enum bf_field field, uint64_t wanted);
void bfj_report_status(struct checks *checks, const struct bf_record *record,
		       const struct request *request, enum fault fault, uint32_t allowed);
/* The status is allowed. This notes where only the profile allows it. */
void bfj_accept_status(struct checks *checks, struct request *request, enum fault fault,
		       uint32_t status);
void bfj_report_extra_completion(struct checks *checks, const struct bf_record *record,
				 const struct request *request, const char *fault);
void bfj_report_skipped(struct checks *checks, const struct request *skipped,
			const struct request *completed);

/* In how many fields a completion differs from what a message would give it. */
unsigned bfj_differences(const struct bf_record *record, const struct request *sender);
/* Checks the fields of a message's successful completion, which also has these flags. */
void bfj_check_message(struct checks *checks, const struct bf_record *record,
		       const struct request *blamed, const struct request *sender, uint64_t flags);
void bfj_check_times(struct checks *checks, const struct bf_record *record,
		     const struct request *request, struct cq *cq);

void bfj_send_completion(struct checks *checks, const struct bf_record *record,
			 struct request *request, struct cq *cq);
void bfj_receive_completion(struct checks *checks, const struct bf_record *record,
			    struct request *receive, struct cq *cq);
/* Returns false if the completion is not that of a write which takes no receive. */
bool bfj_complete_unsolicited(struct checks *checks, const struct bf_record *record, struct cq *cq,
			      const struct request *named);

/* Returns false if the completion is not that of a tag, or of an operation on a list of them. */
bool bfj_tag_completion(struct checks *checks, const struct bf_record *record, struct cq *cq);

static inline bool agrees(const struct bf_record *record, enum bf_field field, uint64_t value)
{
	return !bf_has(record, field) || record->values[field] == value;
}

static inline uint32_t status_of(const struct bf_record *record)
{
	return bfj_bit(BF_MIN(bf_get(record, BF_F_STATUS), 31U));
}

/* No page says how a match completes if its tag was given up with no completion. */
void bfj_give_up_after_race(struct checks *checks, const struct cq *cq);

#endif
