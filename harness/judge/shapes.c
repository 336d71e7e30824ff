/*
 * What is out of the ordinary about a request. It enters the key of a violation, so that a known
 * defect does not cover every valid request.
 */
#include <stdlib.h>
#include <string.h>

#include "harness/judge/parts.h"

bool bfj_follows_refusal(const struct request *request)
{
	const struct qp *qp = request->qp;

	return qp && request->action != ACTION_RECEIVE && qp->history.name &&
	       request->position <= qp->history.until;
}

bool bfj_may_be_stepped_over(const struct bf_judge *judge, enum check check)
{
	return judge->run.polled_extended && (check == CHECK_MISSING || check == CHECK_ORDER);
}

static bool precedes_error(const struct request *request)
{
	for (const struct request *later = request->successor; later; later = later->successor)
		if (later->fault > FAULT_FLUSHED)
			return true;
	return false;
}

static bool would_fail_locally(struct bf_judge *judge, const struct request *send)
{
	struct qp *qp = send->qp;
	struct reach reach = { NULL, qp, qp->object.domain, qp->object.side, .rights = 0 };
	struct place place = { 0 };

	if (bfj_lacks_opcode(judge, send) || bfj_is_too_long(judge, send))
		return true;
	if (!needs_peer(send) || send->is_inline || has_response(send))
		return false;
	bfj_resolve(judge, &reach, send->sges, send->sge_count, UINT64_MAX, &place);
	free(place.extents);
	return place.faulty;
}

bool bfj_may_be_overtaken(struct bf_judge *judge, const struct request *send)
{
	for (const struct request *later = send ? send->successor : NULL; later;
	     later = later->successor)
		if (later->fault > FAULT_FLUSHED || would_fail_locally(judge, later))
			return true;
	return false;
}

static void add(struct shapes *shapes, bool applies, const char *name)
{
	if (applies && shapes->count < BF_COUNT(shapes->names))
		shapes->names[shapes->count++] = name;
}

static const char *list_setter(const struct request *request)
{
	return request->is_inline ? "wr_inline_list" : "wr_sge_list";
}

static void add_of_send(struct shapes *shapes, const struct request *send, enum check check)
{
	add(shapes, send->api == BF_API_WR && send->sge_count > 1 && needs_peer(send),
	    list_setter(send));
	add(shapes, send->api == BF_API_WR && send->is_inline && check != CHECK_MISSING,
	    "wr_inline");
	add(shapes, send->action == ACTION_MEMCPY && send->qp->object.domain->destroy_refused,
	    "memcpy_after_refused_dealloc");
	add(shapes, send->met_sqd, "after_sqd");
	add(shapes, send->action == ACTION_ATOMIC && send->remote % ATOMIC_BYTES, "misaligned");
	add(shapes, send->qp->type == BF_QP_UD && (send->qkey & CONTROLLED_QKEY),
	    "controlled_qkey");
	add(shapes, check == CHECK_STATUS && precedes_error(send), "before_error");
}

static bool crosses_domains(const struct request *send, const struct request *receive)
{
	const struct qp *target = send->arrival.target;

	return target && target->object.domain && target->object.domain != receive->owner->domain;
}

/* These are too weak to name a violation, but a baseline may know it by one of them. */
static void add_doubts(struct shapes *shapes, const struct request *request,
		       const struct request *send, enum check check)
{
	add(shapes, send && send->sge_count == 1 && send->uses_list_setter && needs_peer(send),
	    send ? list_setter(send) : NULL);
	add(shapes, check == CHECK_MISSING && request->may_be_posted_in_error, "posted_in_error");
	add(shapes, request->beyond_depth, "beyond_depth");
	add(shapes, request->may_lack_peer, bfj_faults[FAULT_NO_PEER].name);
}

/* The send that a receive depends on: for its message, or for the error that flushes it. */
static const struct request *sender_of(const struct request *receive, enum check check)
{
	if (receive->sender || check != CHECK_MISSING || !receive->qp)
		return receive->sender;
	return receive->qp->doom;
}

void bfj_find_shapes(struct bf_judge *judge, const struct request *request, enum check check,
		     struct shapes *shapes)
{
	bool receives = request->action == ACTION_RECEIVE;
	const struct request *send = receives ? sender_of(request, check) : request;
	const struct request *receive = receives ? request : request->arrival.receive;

	shapes->count = 0;
	if (send)
		add_of_send(shapes, send, check);
	add(shapes, send && receive && crosses_domains(send, receive), "srq_in_other_pd");
	add(shapes, receive && receive->length > UINT16_MAX, "long_receive");
	add(shapes, (receive && has_empty_sge(receive)) || (send && has_empty_sge(send)),
	    "empty_sge");
	add(shapes,
	    send && receive && check != CHECK_MISSING && bfj_follows_refusal(send) &&
		    !strcmp(send->qp->history.name, "after_refusal"),
	    "after_refused_send");
	add(shapes, bfj_may_be_stepped_over(judge, check), "cq_ex");
	shapes->chief = shapes->count ? shapes->names[0] : NULL;
	add_doubts(shapes, request, send, check);
	add(shapes,
	    !receives &&
		    (check == CHECK_PHANTOM || (check == CHECK_STATUS && !precedes_error(send))) &&
		    bfj_may_be_overtaken(judge, send),
	    "before_error");
}
