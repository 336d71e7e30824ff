/*
 * What a library passes on and no query returns. On a virtual NIC the RETURN of the call has these
 * fields as the NIC got them.
 */
#ifndef BF_HARNESS_TRACE_TOLD_H
#define BF_HARNESS_TRACE_TOLD_H

#include "src/program/operations.h"

#define BF_MOST_TOLD 7

/* BF_F_NONE ends a row. */
extern const enum bf_field bf_told_fields[BF_OP_COUNT][BF_MOST_TOLD];

#endif
