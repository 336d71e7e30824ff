/*
 * Kernel coverage of the calling thread's system calls, from a kernel built with KCOV. Work that a
 * driver defers to another thread, as rxe does its data path, is not seen.
 */
#ifndef BF_HARNESS_HOST_KCOV_H
#define BF_HARNESS_HOST_KCOV_H

#include "src/util/util.h"

struct bf_kcov;

/*
 * Starts tracing this thread; open it after any fork. NULL, with the reason, without KCOV. Each
 * address that is collected is added once to the file $BADFLOW_KCOV_LOG, if that is set.
 */
struct bf_kcov *bf_kcov_open(struct bf_error *error);
void bf_kcov_close(struct bf_kcov *kcov);

/*
 * Adds each edge taken since the last call to a saturating counter of `counters`, whose size is a
 * power of two. Returns the number of edges.
 */
size_t bf_kcov_collect(struct bf_kcov *kcov, uint8_t *counters, size_t size);

#endif
