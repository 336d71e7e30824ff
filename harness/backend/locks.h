/* Follows the locks that rdma-core's libraries take and release, in each thread. */
#ifndef BF_HARNESS_BACKEND_LOCKS_H
#define BF_HARNESS_BACKEND_LOCKS_H

#include "harness/backend/backend.h"

void backend_watch_locks(void);
/* At the end of a program, which may have been abandoned with a poll session open. */
void backend_forget_locks(void);

/*
 * Around one call, whose reply gets `lock` unless all are as they were. A lock that is kept is
 * released here, or the next call would hang, unless it is that of a poll session.
 */
void backend_begin_locks(const struct bf_backend *b, const struct bf_record *call);
void backend_end_locks(struct bf_record *reply);
/* At the end of a thread, whose session another may have spoilt if a library unlocks too early. */
void backend_release_locks(void);

#endif
