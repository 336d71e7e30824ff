/* Ends a program: flushes its QPs, which exposes lost and phantom completions, and destroys all. */
#include "harness/executor/internal.h"

#include <fcntl.h>
#include <unistd.h>

/* Each kind comes before those that it can hold. A window of type 2 holds the QP that bound it. */
static const enum bf_kind order[OBJECT_KINDS] = {
	BF_KIND_MW, BF_KIND_QP,	     BF_KIND_MKEY, BF_KIND_AH, BF_KIND_SRQ, BF_KIND_MR,
	BF_KIND_CQ, BF_KIND_CHANNEL, BF_KIND_XRCD, BF_KIND_PD, BF_KIND_TD,
};

#define DESCRIPTOR_WINDOW 32

void exec_flush_qp(struct bf_executor *x, struct object *qp)
{
	if (qp->qp.state != IBV_QPS_RESET && qp->qp.state != IBV_QPS_ERR &&
	    qp->qp.type != BF_QP_DCT)
		exec_move_qp(x, qp, IBV_QPS_ERR);
}

static bool destroy_all(struct bf_executor *x, enum bf_kind kind)
{
	struct object *object = TAILQ_LAST(LIVING(x, kind), object_list);

	while (object) {
		struct object *earlier = TAILQ_PREV(object, object_list, living);

		/* A session stays open only where ending it would crash. */
		if (!exec_in_session(object))
			exec_destroy_object(x, object);
		object = earlier;
	}
	return TAILQ_EMPTY(LIVING(x, kind));
}

bool exec_tear_down(struct bf_executor *x)
{
	struct bf_record record;
	struct object *qp, *channel;
	bool clean = true;

	x->run.statement = NULL;
	exec_stop_injecting(x);
	exec_end_sessions(x);
	if (!x->run.settled && !x->run.stopped) {
		exec_new_call(x, &record, BF_OP_SETTLE);
		exec_settle(x, &record);
	}
	bf_record_init(&record, BF_RECORD_TEARDOWN, 0);
	exec_record(x, &record);
	TAILQ_FOREACH(qp, LIVING(x, BF_KIND_QP), living)
		exec_flush_qp(x, qp);
	exec_await(x, GOAL_EVERYTHING);
	exec_record_memory(x, true);
	for (size_t i = 0; i < BF_COUNT(order); i++)
		clean &= destroy_all(x, order[i]);
	TAILQ_FOREACH(channel, LIVING(x, BF_KIND_CHANNEL), living)
		if (!x->link->shared)
			close(((struct ibv_comp_channel *)channel->handle)->fd);
	exec_collect_complaints(x);
	return clean;
}

static int count_descriptors(int first)
{
	int count = 0;

	for (int descriptor = first; descriptor < first + DESCRIPTOR_WINDOW; descriptor++)
		count += fcntl(descriptor, F_GETFD) >= 0;
	return count;
}

/* New descriptors take the lowest free numbers, so a leak shows just above the first of them. */
void exec_note_descriptors(struct bf_executor *x)
{
	if (x->run.free_descriptor || x->link->shared)
		return;
	x->run.free_descriptor =
		fcntl(exec_context(x, BF_SIDE_LOCAL)->async_fd, F_DUPFD_CLOEXEC, 1);
	if (x->run.free_descriptor < 0) {
		x->run.free_descriptor = 0;
		return;
	}
	close(x->run.free_descriptor);
	x->run.open_descriptors = count_descriptors(x->run.free_descriptor);
}

int exec_descriptor_growth(const struct bf_executor *x)
{
	if (!x->run.free_descriptor)
		return 0;
	return count_descriptors(x->run.free_descriptor) - x->run.open_descriptors;
}
