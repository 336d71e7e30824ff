/* Reads requests from their records, and says whether their QP can carry them. */
#include "harness/judge/queues/request.h"

#include "harness/judge/queues/qp.h"

#define KNOWN_FLAGS (IBV_SEND_SIGNALED | IBV_SEND_INLINE | IBV_SEND_FENCE | IBV_SEND_SOLICITED)
#define SIGNATURE_SLOTS 2 /* a configuration may take a WQE for each domain besides its own */

static void set_type(struct request *request, const struct request_type *type)
{
	request->type = type;
	request->action = type->action;
}

static void copy_sges(struct queues *queues, struct request *request, const struct bf_sge *sges,
		      size_t count)
{
	request->sges = bfj_arena_take(&queues->base->arena, count * sizeof(*sges));
	request->sge_count = count;
	for (size_t i = 0; i < count; i++) {
		request->sges[i] = sges[i];
		request->length += sges[i].length;
	}
}

static struct signature read_signature(const struct bf_record *record)
{
	uint32_t block = bf_get(record, BF_F_BLOCK);

	return (struct signature){
		.memory = { bf_get(record, BF_F_MEM_SIG), block },
		.wire = { bf_get(record, BF_F_WIRE_SIG), value_or(record, BF_F_WIRE_BLOCK, block) },
		.seed = bf_get(record, BF_F_SEED),
		.app_tag = bf_get(record, BF_F_APP_TAG),
		.ref_tag = bf_get(record, BF_F_REF_TAG),
		.dif_flags = bf_get(record, BF_F_DIF_FLAGS),
		.check_mask = bf_get(record, BF_F_CHECK_MASK),
		.copy_mask = bf_get(record, BF_F_COPY_MASK),
		.has_copy_mask = bf_has(record, BF_F_COPY_MASK),
	};
}

static void read_mkey(struct queues *queues, struct request *request,
		      const struct bf_record *record)
{
	struct mkey_change *change = bfj_arena_take(&queues->base->arena, sizeof(*change));
	bool legacy = bf_get(record, BF_F_BUILDER) == BF_BUILDER_LEGACY;
	bool interleaved = bf_get(record, BF_F_LAYOUT) == BF_LAYOUT_INTERLEAVED;

	*change = (struct mkey_change){
		.layout = { request->sges, request->sge_count,
			    interleaved ? bf_get(record, BF_F_SKIP) : 0,
			    interleaved ? bf_get(record, BF_F_ROUNDS) : 1,
			    .round_length = request->length },
		.interleaved = interleaved,
		.keeps_layout = !legacy && bf_get(record, BF_F_LAYOUT) == BF_LAYOUT_KEEP,
		.keeps_access = bf_get(record, BF_F_SETTERS) == BF_SETTERS_NO_ACCESS,
		.sets_key = bf_has(record, BF_F_RKEY),
		.has_wrong_setter = bf_get(record, BF_F_SETTERS) >= BF_SETTERS_ACCESS_TWICE,
	};
	if (__builtin_mul_overflow(request->length, change->layout.rounds, &change->layout.length))
		change->layout.length = UINT64_MAX;
	if (!legacy) {
		change->signature = read_signature(record);
		change->sets_signature =
			is_signed(&change->signature) || bf_get(record, BF_F_RESET_SIG);
	}
	request->change = change;
	request->region = bfj_object(queues->objects, record, BF_F_MKEY, BF_KIND_MKEY);
	request->is_inline = false;
	if (is_signed(&change->signature) ||
	    (request->region && is_signed(&request->region->signature)))
		request->extra_slots = SIGNATURE_SLOTS;
}

static void read_memcpy(struct queues *queues, struct request *request,
			const struct bf_record *record)
{
	uint64_t length = bf_get(record, BF_F_LEN);
	const struct bf_sge ends[] = {
		{ bf_get(record, BF_F_FROM), length, bf_get(record, BF_F_LKEY) },
		{ bf_get(record, BF_F_TO), length, bf_get(record, BF_F_RKEY) },
	};

	copy_sges(queues, request, ends, BF_COUNT(ends));
	request->length = length;
}

static void read_bind(struct queues *queues, struct request *request,
		      const struct bf_record *record)
{
	request->region = bfj_object(queues->objects, record, BF_F_MW, BF_KIND_MW);
	request->mr = bfj_object(queues->objects, record, BF_F_MR, BF_KIND_MR);
	request->remote = bf_get(record, BF_F_ADDRESS);
	request->length = bf_get(record, BF_F_LEN);
	request->opcode = IBV_WR_BIND_MW;
	if (!request->mr)
		request->region = NULL;
}

static void read_message(struct queues *queues, struct request *request,
			 const struct bf_record *record)
{
	struct qp *qp = request->qp;

	request->remote = bf_get(record, BF_F_REMOTE);
	request->compare = bf_get(record, BF_F_COMPARE);
	request->swap = bf_get(record, BF_F_SWAP);
	request->immediate = bf_get(record, BF_F_IMM);
	request->invalidate = bf_get(record, BF_F_INVALIDATE);
	request->remote_number = bf_get(record, BF_F_REMOTE_QPN);
	request->qkey = bf_get(record, BF_F_QKEY);
	request->srq_number = bf_get(record, BF_F_SRQ_NUM);
	request->stream = bf_get(record, BF_F_STREAM);
	request->hints = request->api == BF_API_WR ? bf_get(record, BF_F_HINTS) : 0;
	request->ah = bfj_object(queues->objects, record, BF_F_AH, BF_KIND_AH);
	if (has_trait(request, HAS_VALUE | ONLY_CHECKS)) {
		request->length = bf_get(record, BF_F_LEN);
		request->swap = bf_get(record, BF_F_NUMBER);
		/* Whether memory is persistent, and what a whole MR's flush checks, is not known.
		 */
		request->odd_flush =
			has_trait(request, ONLY_CHECKS) &&
			(bf_get(record, BF_F_PLACEMENT) != BF_FLUSH_GLOBAL ||
			 bf_get(record, BF_F_LEVEL) != BF_FLUSH_RANGE || !request->length);
	}
	if (request->action == ACTION_ATOMIC) {
		request->odd_atomic = request->sge_count != 1 || request->length != ATOMIC_BYTES;
		/* A library may take any SGE of an atomic to be 8 bytes long. */
		for (size_t i = 0; i < request->sge_count; i++)
			request->sges[i].length = BF_MAX(request->sges[i].length, ATOMIC_BYTES);
	}
	request->scattered = has_response(request) && qp->scatters_responses && qp->send_cq &&
			     (request->length <= qp->send_cq->scatter_bytes || request->odd_atomic);
}

bool bfj_read_request(struct queues *queues, struct request *request,
		      const struct bf_record *record)
{
	struct object *owner =
		bfj_object(queues->objects, record, BF_F_TARGET, BF_KIND_QP | BF_KIND_SRQ);

	set_type(request, bfj_request_type(record->op, bf_get(record, BF_F_OP)));
	if (!owner || !owner->alive ||
	    (owner->kind == BF_KIND_SRQ && request->action != ACTION_RECEIVE)) {
		bfj_give_up(queues->base, "a request has no queue");
		return false;
	}
	request->wr_id = bf_get(record, BF_F_WR_ID);
	request->line = record->line;
	request->api = bf_get(record, BF_F_API);
	request->opcode = record->op == BF_OP_POST ? bf_get(record, BF_F_OP) : BF_WR_INVALID;
	request->flags = bf_get(record, BF_F_FLAGS);
	request->rkey = bf_get(record, BF_F_RKEY);
	request->access = bf_get(record, BF_F_ACCESS);
	request->owner = owner;
	request->qp = owner->kind == BF_KIND_QP ? (struct qp *)owner : NULL;
	request->signaled =
		(request->flags & IBV_SEND_SIGNALED) || (request->qp && request->qp->signals_all);
	request->is_inline = request->flags & IBV_SEND_INLINE;
	request->mutated = bf_get(record, BF_F_WQE_FIELD) != BF_WQE_NONE;
	copy_sges(queues, request, record->sges, record->sge_count);
	if (request->action == ACTION_MKEY)
		read_mkey(queues, request, record);
	else if (request->action == ACTION_MEMCPY)
		read_memcpy(queues, request, record);
	else if (request->action == ACTION_BIND)
		read_bind(queues, request, record);
	else if (request->qp && request->action != ACTION_RECEIVE)
		read_message(queues, request, record);
	if ((request->action == ACTION_MKEY || request->action == ACTION_BIND) && !request->region)
		set_type(request, &bfj_invalid_request);
	return true;
}

void bfj_add_request(struct queues *queues, struct request *request, enum request_state state)
{
	request->entry.state = state;
	request->entry.posted_at = queues->base->now;
	request->entry.earlier = queues->last_request;
	queues->last_request = request;
	queues->requests += state == REQUEST_POSTED;
	queues->changes_keys |= request->type->key_fault || has_trait(request, INVALIDATES);
	bfj_map_put(&queues->by_wr_id, request->wr_id, request);
}

void bfj_note_late_completion(struct request *request, bool failed)
{
	request->entry.state = REQUEST_COMPLETED;
	request->entry.failed = failed;
}

void bfj_mark_inexact(struct queues *queues, struct request *request)
{
	queues->inexact_requests += !request->entry.inexact;
	queues->inexact_lines |= BF_BIT(request->line % 64);
	request->entry.inexact = true;
}

void bfj_replace_statuses(struct request *request, uint32_t statuses)
{
	request->entry.replaced_statuses |= statuses;
}

void bfj_replace_errnos(struct request *request, const struct errnos *errnos)
{
	request->entry.replaced_errnos = errnos;
}

void bfj_list_append(struct request_list *list, struct request *request)
{
	request->entry.previous = list->last;
	request->entry.next = NULL;
	*(list->last ? &list->last->entry.next : &list->first) = request;
	list->last = request;
	list->count++;
}

void bfj_list_remove(struct request_list *list, struct request *request)
{
	*(request->entry.previous ? &request->entry.previous->entry.next : &list->first) =
		request->entry.next;
	*(request->entry.next ? &request->entry.next->entry.previous : &list->last) =
		request->entry.previous;
	list->count--;
}

bool bfj_lacks_opcode(const struct queues *queues, const struct request *request)
{
	return (request->type->lacking & bfj_bit(request->qp->type)) ||
	       (!is_datagram(request->qp) &&
		(request->type->needs & ~queues->base->device->features));
}

enum certainty bfj_is_too_long(const struct queues *queues, const struct request *request)
{
	uint64_t mtu = DEVICE_LIMIT(queues, MTU_BYTES), length = request->length;

	/* An atomic moves 8 bytes, whatever its list says. */
	if (request->action == ACTION_ATOMIC)
		return NEVER;
	/* A QP may take datagrams that are longer than its port's MTU. */
	if (request->qp->type == BF_QP_UD)
		return either(maybe_if(length > mtu),
			      surely_if(length > value_or(&queues->base->device->limits,
							  BF_F_MAX_DATAGRAM, mtu)));
	if (request->action == ACTION_SEND)
		return surely_if(length > DEVICE_LIMIT(queues, MAX_MESSAGE));
	return surely_if(length > DEVICE_LIMIT(queues, MAX_RDMA));
}

bool bfj_is_unspecified(const struct queues *queues, const struct request *request)
{
	const struct qp *qp = request->qp;
	bool invalidates = has_trait(request, INVALIDATES);
	bool is_srd_write = request->action == ACTION_WRITE && qp->type == BF_QP_SRD;

	if (bfj_lacks_opcode(queues, request))
		return false;
	if ((request->flags & ~KNOWN_FLAGS) || request->stream >= BF_MAX(qp->streams, 1U))
		return true;
	if (request->ah && ((const struct ah *)request->ah)->address.doubtful)
		return true;
	if (request->action == ACTION_BIND)
		return request->is_inline ||
		       (request->api == BF_API_BIND_MW) !=
			       (request->region->window_type == IBV_MW_TYPE_1);
	if (invalidates && (!DEVICE_HAS(queues, INVALIDATE) || qp->type == BF_QP_UC ||
			    (request->action == ACTION_SEND && qp->type == BF_QP_DC)))
		return true;
	if (has_response(request) &&
	    (request->is_inline || (qp->type != BF_QP_SRD && !qp->attr.reads_out)))
		return true;
	if (has_trait(request, HAS_VALUE | ONLY_CHECKS))
		return request->odd_flush || request->is_inline || !qp->attr.reads_out;
	if (request->action == ACTION_ATOMIC)
		return request->odd_atomic;
	if (is_srd_write && request->is_inline)
		return !(qp->flags & BF_QP_INLINE_WRITE);
	return (is_srd_write || request->action == ACTION_READ) &&
	       request->sge_count > DEVICE_LIMIT(queues, MAX_RDMA_SGE);
}
