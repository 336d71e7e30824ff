/*
 * A backend makes whatever call it is told to, so the peer first checks what it is asked: that the
 * objects are there, that the memory is the program's, and that its budgets hold. It guards the
 * second host against a mistake of the first. It is no defence against someone who can log in.
 */
#ifndef BF_HARNESS_PEER_ADMISSION_H
#define BF_HARNESS_PEER_ADMISSION_H

#include "harness/peer/router.h"

#define BF_MOST_REQUESTS (1 << 20) /* of a batch */

struct bf_admission;

struct bf_admission *bf_admission_new(struct bf_budgets budgets);
void bf_admission_free(struct bf_admission *admission);
bool bf_admission_is_in_program(const struct bf_admission *admission);

/* Why the record must not be carried out, or NULL. Any record is safe. */
const char *bf_admission_check(const struct bf_admission *admission, const struct bf_record *call,
			       const struct bf_packed_request *requests, size_t request_count);
/* For one that has been. */
void bf_admission_note(struct bf_admission *admission, const struct bf_record *call,
		       const struct bf_record *reply);

#endif
