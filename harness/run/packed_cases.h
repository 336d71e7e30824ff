/*
 * Keeps a sweep's cases out of the processes that it forks. A worker gets its program as text, and
 * the time to start and end one grows with the memory that it inherits.
 */
#ifndef BF_HARNESS_RUN_PACKED_CASES_H
#define BF_HARNESS_RUN_PACKED_CASES_H

#include "src/program/scenario.h"
#include "src/util/arena.h"

/*
 * Moves the cases into an empty arena that no child inherits. They may then only be read, and go
 * with the arena. If it cannot be had, it stays empty and they stay where they are.
 */
void bf_cases_pack(struct bf_cases *cases, struct bf_arena *arena);

#endif
