/*
 * The kinds of work request of requests.def: how each is posted, and what it carries. What it may
 * do on a device is not here, because the judge and the virtual NIC each keep their own rules.
 */
#ifndef BF_PROGRAM_REQUESTS_H
#define BF_PROGRAM_REQUESTS_H

#include "src/program/words.h"

enum bf_request_trait {
	BF_REQUEST_DATA = 1 << 0,	  /* has SGEs, and a destination */
	BF_REQUEST_REMOTE = 1 << 1,	  /* has a remote address and an rkey */
	BF_REQUEST_FETCHES = 1 << 2,	  /* its SGEs are written, so they cannot be inline */
	BF_REQUEST_ATOMIC = 1 << 3,	  /* has `compare` and `swap` */
	BF_REQUEST_IMMEDIATE = 1 << 4,	  /* has `imm` */
	BF_REQUEST_INVALIDATES = 1 << 5,  /* has a key to invalidate */
	BF_REQUEST_RECEIVED = 1 << 6,	  /* consumes a receive at the responder */
	BF_REQUEST_NEVER_POSTED = 1 << 7, /* a QP can ask for it, but no operation posts it */
};

struct bf_request_kind {
	const char *word;  /* in `op` and `ops`; NULL ends the table */
	const char *verbs; /* what follows IBV_WR_, if `post` can make it */
	uint64_t builder;  /* its bit in `ops` */
	uint64_t needs;	   /* features, all of them */
	unsigned traits;
	const char *c; /* its builder in a reproducer, as a template (operations.h) */
};

extern const struct bf_request_kind bf_request_kinds[];

/* What `post` makes of an opcode. One that verbs lacks has data, but no word and no builder. */
const struct bf_request_kind *bf_request_kind(uint64_t opcode);

/* Whether the opcode's kind has any of the traits. */
static inline bool bf_opcode_is(uint64_t opcode, unsigned traits)
{
	return bf_request_kind(opcode)->traits & traits;
}

#endif
