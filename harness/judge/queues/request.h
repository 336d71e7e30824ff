/* A work request: what was posted, and a part for each module that follows it. */
#ifndef BF_HARNESS_JUDGE_QUEUES_REQUEST_H
#define BF_HARNESS_JUDGE_QUEUES_REQUEST_H

#include "harness/judge/queues/opcodes.h"
#include "harness/judge/queues/receive_queue.h"

#define ATOMIC_BYTES 8

struct request {
	/* As posted. These never change. */
	const struct request_type *type;
	enum action action;
	enum bf_api api;
	uint32_t opcode, flags;
	uint64_t wr_id;
	unsigned line;
	struct object *owner;
	struct qp *qp; /* NULL on an SRQ */
	struct bf_sge *sges;
	size_t sge_count;
	uint64_t length;
	uint64_t remote, compare, swap;
	uint32_t rkey, immediate, invalidate, remote_number, qkey, srq_number, access;
	uint32_t stream, hints;
	struct object *ah;	    /* a struct ah */
	struct region *region, *mr; /* the window or mkey; what the window is bound to */
	struct mkey_change *change;
	unsigned extra_slots;
	bool signaled, is_inline, mutated;
	bool odd_atomic; /* its list is not one SGE of 8 bytes */
	bool odd_flush;	 /* it is not for the global visibility of some bytes */
	bool scattered;	 /* its response may travel in the CQE */

	struct queue_entry {
		enum request_state state;
		struct request *next, *previous; /* in its queue */
		struct request *earlier;	 /* in the program */
		uint64_t posted_at;
		bool failed, inexact;
		bool memory_done; /* it touches no more memory */
		/* The contract's, if it got a value that only the profile allows. */
		uint32_t replaced_statuses;
		const struct errnos *replaced_errnos;
	} entry;
	struct progress progress;
	struct transfer data;
	struct outcome outcome;
	struct send_entry send;
	struct arrival arrival;
	struct receive_entry recv;
};

/* Fills in a zeroed request from a REQUEST record. Returns false if it has no queue. */
bool bfj_read_request(struct queues *queues, struct request *request,
		      const struct bf_record *record);
/* Its batch has ended: it is posted, refused or aborted. */
void bfj_add_request(struct queues *queues, struct request *request, enum request_state state);
/* The completion of a discarded request has come after all. */
void bfj_note_late_completion(struct request *request, bool failed);
void bfj_mark_inexact(struct queues *queues, struct request *request);
void bfj_replace_statuses(struct request *request, uint32_t statuses);
void bfj_replace_errnos(struct request *request, const struct errnos *errnos);
void bfj_list_append(struct request_list *list, struct request *request);
void bfj_list_remove(struct request_list *list, struct request *request);

bool bfj_lacks_opcode(const struct queues *queues, const struct request *request);
enum certainty bfj_is_too_long(const struct queues *queues, const struct request *request);
/* Whether no document says what the request does. */
bool bfj_is_unspecified(const struct queues *queues, const struct request *request);

static inline struct request *request_of(const struct progress *progress)
{
	return progress ? CONTAINER_OF(progress, struct request, progress) : NULL;
}

static inline bool is_posted(const struct request *request)
{
	return request->entry.state == REQUEST_POSTED;
}

static inline bool has_trait(const struct request *request, enum request_trait trait)
{
	return request->type->traits & trait;
}

static inline bool needs_peer(const struct request *request)
{
	return has_trait(request, NEEDS_PEER);
}

static inline bool takes_receive(const struct request *request)
{
	return has_trait(request, TAKES_RECEIVE);
}

static inline bool has_immediate(const struct request *request)
{
	return has_trait(request, HAS_IMMEDIATE);
}

static inline bool has_response(const struct request *request)
{
	return has_trait(request, HAS_RESPONSE);
}

static inline bool invalidates_remotely(const struct request *request)
{
	return has_trait(request, INVALIDATES) && needs_peer(request);
}

#endif
