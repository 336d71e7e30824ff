/*
 * Follows the ranges that the libraries keep from a child process, whether or not that protection
 * is switched on. Each ibv_dontfork_range has to be undone by an ibv_dofork_range of the same
 * range.
 */
#ifndef BF_HARNESS_BACKEND_FORK_RANGES_H
#define BF_HARNESS_BACKEND_FORK_RANGES_H

#include "src/util/util.h"

/* Redirects the libraries that are loaded. */
void backend_watch_fork_ranges(void);
/* A checksum of the ranges that are protected. Only whether it has changed means anything. */
uint64_t backend_fork_ranges(void);
/* Fails the Nth ibv_dontfork_range from now, as its madvise may; 0 is none. */
void backend_fail_fork_range(unsigned nth);
uint64_t backend_failed_fork_ranges(void);

#endif
