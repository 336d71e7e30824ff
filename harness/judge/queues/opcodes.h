/* The kinds of work request. What sets one apart from another is a row of one table. */
#ifndef BF_HARNESS_JUDGE_QUEUES_OPCODES_H
#define BF_HARNESS_JUDGE_QUEUES_OPCODES_H

#include "harness/judge/contract.h"

enum action {
	ACTION_SEND,
	ACTION_WRITE,
	ACTION_READ,
	ACTION_ATOMIC,
	ACTION_INVALIDATE,
	ACTION_BIND,
	ACTION_MEMCPY,
	ACTION_MKEY,
	ACTION_INVALID,
	ACTION_RECEIVE,
};

enum request_trait {
	NEEDS_PEER = 1 << 0,
	TAKES_RECEIVE = 1 << 1,
	HAS_IMMEDIATE = 1 << 2,
	HAS_RESPONSE = 1 << 3,
	INVALIDATES = 1 << 4, /* a key: its responder's, if it has one */
	WRITES_REMOTE = 1 << 5,
	HAS_VALUE = 1 << 6,   /* it writes 8 aligned bytes, which the request itself holds */
	ONLY_CHECKS = 1 << 7, /* its range and key, and moves nothing */
};

struct request_type {
	const char *name; /* as the operation in a finding's key */
	enum action action;
	unsigned traits;
	uint32_t wc_opcode;
	uint32_t lacking; /* bit N is set if QPs of type N do not have it */
	uint64_t needs;	  /* features of the device, on a QP that is not for datagrams */
	uint32_t remote_right;
	enum fault key_fault; /* if the key that it changes is bad */
};

extern const struct request_type bfj_invalid_request;

/* Never NULL. */
const struct request_type *bfj_request_type(enum bf_op op, uint64_t opcode);

#endif
