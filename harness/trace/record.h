/*
 * A trace is what the executor did and saw, as plain data with every value resolved. It is all that
 * the judge, the exporter and a recorded bundle know of a run.
 *
 * Only primitive calls appear. `pair`, `connect`, `settle`, implicit PDs, CQs, MRs and AHs, and
 * teardown all appear as the calls that they make, so objects are always named explicitly: a field
 * of type OBJECT holds the `id` of the creating call, and never a QP that stands for its PD or CQ.
 * A CALL has every parameter that has a default or that the executor chose; `auto`, `reliable` and
 * the like are resolved. Spans are in `sges`. Beyond the parameters of the vocabulary:
 *
 *   op             CALL also has                              RETURN also has (on success)
 *   any creation   id, side
 *   reg_mr         address; iova, equal to it by default      lkey, rkey
 *   rereg_mr       change; address, len, pd, access as passed lkey, rkey (also on failure)
 *   alloc_mw                                                  rkey
 *   create_mkey                                               lkey, rkey, max_entries
 *   check_mkey                                                error, actual, expected, offset
 *   create_cq, resize_cq                                      cqe
 *   get_cq_event                                              cq, own_context; `late` if none came
 *   create_srq                                                max_wr, max_sge, srq_num (XRC)
 *   modify_srq, query_srq                                     max_wr, max_sge, limit
 *   create_qp      recv_cq                                    qp_num and the five caps
 *   modify_qp      mask; peer and remote_qpn if in the mask   qp_num (a DCT gets it at RTR)
 *   query_qp                                                  state, the five caps
 *   connect        only on iWARP, where rdma_cm takes both QPs to RTS; on failure the RETURN has
 *                  the `count` of QPs that keep an rdma_cm id
 *   batch          count, after that many REQUESTs            bad_wr (on failure)
 *   fork           address, len (of the buffers), protected   child_failure; as `bytes`, for each
 *                  mask, a bit for each side on another host  page whether the child has it
 *   cancel         wr_id                                      count
 *   poll           count                                      count, after that many COMPLETIONs
 *   start_poll, next_poll    `enoent` if the CQ is empty; a COMPLETION comes before the RETURN
 *
 * With two devices, modify_qp has `side` if its path leads to the QP's own. create_qp returns
 * `ops=none` if a QP with builders has no ibv_qp_ex. A RETURN has `text` if the backend gives up.
 *
 * Every post is REQUESTs, then a CALL and a RETURN of op `batch`, also when there is one request.
 * Polls that find nothing while the executor waits are not recorded, so the CALL of a poll may be
 * written after the call was made; every other CALL is written before.
 */
#ifndef BF_HARNESS_TRACE_RECORD_H
#define BF_HARNESS_TRACE_RECORD_H

#include <stdio.h>

#include "src/program/operations.h"

/* Requests count from here. Each 16 bits differ and have their top bit, so that a loss shows. */
#define BF_WR_ID_BASE 0xba5fc3bf9d018000ULL

enum bf_record_kind {
	BF_RECORD_CALL,
	/* result (0 or a positive errno), returned (raw, sign-extended), injected, lock. */
	BF_RECORD_RETURN,
	/*
	 * One work request of the coming batch: target, wr_id, api and the operation's parameters,
	 * with `len` the sum of its SGEs. `remote` is an address, with `rkey`. Datagram, DC and XRC
	 * requests have peer, remote_qpn, ah, qkey, srq and srq_num as they apply. post_bind has
	 * `address` and the new `rkey`. post_memcpy has `from` with `lkey`, and `to` with `rkey`.
	 */
	BF_RECORD_REQUEST,
	/*
	 * cq, wr_id, status, vendor_err, and those of qp_num, opcode, byte_len, wc_flags, imm,
	 * invalidate, remote_qpn (src_qp) and timestamp that could be read. For a DevX CQ the
	 * executor translates the CQE into these terms.
	 */
	BF_RECORD_COMPLETION,
	/* event, and target unless it concerns the port or the device. It has been acknowledged. */
	BF_RECORD_EVENT,
	/*
	 * The CPU wrote `bytes` at `address`. The first write to a range makes it watched memory:
	 * a buffer with its guard zones, or the two ends of a huge sparse one. With two devices,
	 * this and MEMORY have the `side` whose memory it is.
	 */
	BF_RECORD_WRITE,
	/* A watched range, as first written, holds `bytes` at `address`. Follows a SETTLED. */
	BF_RECORD_MEMORY,
	/*
	 * A wait ended: poll, idle, late, and cq if it was for one CQ. If `late`, whatever is still
	 * owed is missing. `idle` is set only where that is certain, which is on a virtual NIC.
	 */
	BF_RECORD_SETTLED,
	/*
	 * A virtual NIC decoded a WQE: side, qp_num, op (absent if verbs has none), flags, imm,
	 * invalidate, remote, rkey, remote_qpn, len (of inline data), sges. The record's op is post
	 * or post_recv. Newer traces also have small_fence and the inline `bytes`, and where they
	 * apply srq_num; compare and swap; qkey, stream, hints and the fields of an address; and
	 * for a bind or an mkey's configuration `invalidate` (its key before), rkey (after), remote
	 * (its start), len, access and, unless it is interleaved, sges.
	 */
	BF_RECORD_WQE,
	/* A virtual NIC complained: `text` is the check, `bytes` the detail; qp_num. */
	BF_RECORD_COMPLAINT,
	/* The executor did not run a statement; `text` is the precondition that failed. */
	BF_RECORD_SKIP,
	/*
	 * The `thread` runs from here on; beside_poll, beside_stop, free_run. A call that has not
	 * returned is void, with its REQUESTs, and is recorded again when its thread goes on.
	 */
	BF_RECORD_SWITCH,
	/*
	 * Before threads join: conflict, at_line. `text` has the names of the two calls,
	 * and for a race those of the two functions; `bytes` has the detail.
	 */
	BF_RECORD_CONFLICT,
	/* The program has ended. The QPs go to ERR, the CQs are drained, all is destroyed. */
	BF_RECORD_TEARDOWN,
	/* Last: the growth of heap, mappings, descriptors and objects, where measured. */
	BF_RECORD_CENSUS,
	/* The limits in a struct bf_device. */
	BF_RECORD_DEVICE,

	/*
	 * Control records tell a backend what to do besides calls. They stand in plans, and never
	 * in traces. Each has a reply of its own kind, unless another is named.
	 */
	/*
	 * Of a program. The reply, or a plan, has its buffers' `address`. `mask` has a bit for each
	 * side that another host has.
	 */
	BF_RECORD_BEGIN,
	BF_RECORD_FINISH, /* it has ended, and used `len` bytes of them; the reply is a CENSUS */
	BF_RECORD_MAP,	  /* `len` more bytes, at `address` unless 0; the reply has it on success */
	BF_RECORD_PATTERN, /* fill address, len from `offset` on; the reply is a WRITE */
	BF_RECORD_READ,	   /* address, len; the reply is a MEMORY */
	/* The replies of the following have `count`, which is 0 if there was nothing. */
	BF_RECORD_RUN,	      /* let a virtual NIC run */
	BF_RECORD_ADVANCE,    /* the same, past its timers */
	BF_RECORD_GET_EVENTS, /* async events */
	BF_RECORD_PEEK,	      /* whether the channel `target` has an event, which stays there */
	BF_RECORD_GET_COMPLAINTS,
	BF_RECORD_YIELD,    /* another thread may run first; with `idle`, until none is in a call */
	BF_RECORD_PROGRESS, /* from a backend: a long call is still under way */
	BF_RECORD_KIND_COUNT,
};

/* As `bad_wr`, which is otherwise the index of a request in its batch. */
#define BF_BAD_WR_UNSET 0xffffffff   /* the call did not write it, or has no such parameter */
#define BF_BAD_WR_FOREIGN 0xfffffffe /* it points at no request of the list */

struct bf_sge {
	uint64_t address;
	uint32_t length;
	uint32_t key;
};

#define BF_FIELD_WORDS ((BF_FIELD_COUNT + 63) / 64)

/* What its pointers point at lasts only until the function that was given the record returns. */
struct bf_record {
	enum bf_record_kind kind;
	enum bf_op op;	    /* of a CALL, RETURN, REQUEST, WQE or SKIP */
	unsigned line;	    /* of the statement that caused it; 0 in teardown */
	unsigned statement; /* its index in the program, plus one; 0 in teardown */
	const struct bf_sge *sges;
	size_t sge_count;
	const uint8_t *bytes;
	size_t byte_count;
	const char *text;
	uint64_t present[BF_FIELD_WORDS];
	uint64_t values[BF_FIELD_COUNT]; /* only those in `present` are initialised */
};

static inline void bf_record_init(struct bf_record *record, enum bf_record_kind kind, enum bf_op op)
{
	__builtin_memset(record, 0, offsetof(struct bf_record, values));
	record->kind = kind;
	record->op = op;
}

static inline bool bf_has(const struct bf_record *record, enum bf_field field)
{
	return record->present[field / 64] & BF_BIT(field % 64);
}

/* 0 if the field is absent. */
static inline uint64_t bf_get(const struct bf_record *record, enum bf_field field)
{
	return bf_has(record, field) ? record->values[field] : 0;
}

static inline void bf_set(struct bf_record *record, enum bf_field field, uint64_t value)
{
	record->present[field / 64] |= BF_BIT(field % 64);
	record->values[field] = value;
}

/* Whether a `choose` asks for something to fail. */
static inline bool bf_arms_failure(const struct bf_record *call)
{
	return bf_get(call, BF_F_FAIL_COMMAND) || bf_get(call, BF_F_FAIL_DESTROY) ||
	       bf_get(call, BF_F_FAIL_MMAP) || bf_get(call, BF_F_FAIL_FILE) ||
	       bf_get(call, BF_F_FAIL_ALLOC) || bf_get(call, BF_F_FAIL_FORK) ||
	       bf_get(call, BF_F_FAIL_AT);
}

static inline bool bf_is_race(enum bf_conflict conflict)
{
	return conflict == BF_CONFLICT_WRITE_WRITE || conflict == BF_CONFLICT_READ_WRITE;
}

/* Of the dma-buf that holds the ring of a new CQ: whole pages of any size, and at least one. */
static inline size_t bf_cq_dmabuf_size(const struct bf_record *call)
{
	return ((bf_get(call, BF_F_DMABUF_OFFSET) + bf_get(call, BF_F_DMABUF_LEN)) | 0xffff) + 1;
}

/* A device as it is by itself, where a run has only what it shares with a second host's. */
struct bf_own_device {
	char provider[32];
	uint64_t features;
	struct bf_record limits;
};

/* The device of a second host. There is none if `host` is "". */
struct bf_far_device {
	char host[128];
	char name[64], firmware[64], library[64], kernel[96];
	int process; /* that has it open */
	unsigned page_bits;
	struct bf_own_device own;
};

/* What a run knows of its device. With two, the features and limits that both have. */
struct bf_device {
	char name[64];
	char provider[32]; /* "mlx5", "efa", "rxe", "siw", ... */
	char firmware[64];
	char library[64]; /* the version of rdma-core, such as "56.1" */
	uint64_t features;
	struct bf_record limits;  /* the fields that the device owns */
	struct bf_own_device own; /* all zeros without a second host */
	struct bf_far_device far;
};

/* Whether it is the virtual NIC of `badflow guest --nic`. */
static inline bool bf_has_real_driver_on_model(const struct bf_device *device)
{
	return (device->features & BF_BIT(BF_HAS_MODEL)) &&
	       !(device->features & BF_BIT(BF_HAS_VIRTUAL));
}

/* Someone who is given each record as it is made. */
struct bf_trace_sink {
	void (*write)(void *context, const struct bf_record *record);
	void *context;
};

#endif
