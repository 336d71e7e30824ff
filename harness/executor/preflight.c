/* The preflight's trials are programs, whose records it watches. */
#include "harness/executor/preflight.h"

#include <stdlib.h>
#include <string.h>

#include "harness/trace/access.h"

#define MOST_GIDS_TRIED 6
#define RDMA_TRIES 2
#define TIMED_TRIES 3
#define LOSSY_TRIES 40 /* a quarter of a second each, to outlast a link that is cut */

/* The first `poll` keeps the way to a second host's process out of the device's times. */
static const char round_trip[] = "badflow 1\n"
				 "a, b = pair retry=3\n"
				 "post_recv b\n"
				 "post a\n"
				 "poll a\n"
				 "settle\n";

static const char one_timeout[] = "badflow 1\n"
				  "needs rc, !iwarp\n"
				  "a, b = pair peer_state=reset timeout=8 retry=0\n"
				  "post a\n"
				  "poll a\n"
				  "settle\n";

static const char notification[] = "badflow 1\n"
				   "needs channel\n"
				   "events = create_channel\n"
				   "queue = create_cq channel=events\n"
				   "a, b = pair cq=queue\n"
				   "arm_cq queue\n"
				   "post_recv b\n"
				   "post a\n"
				   "get_cq_event events\n";

static const char flush[] = "badflow 1\n"
			    "a, b = pair\n"
			    "post_recv b\n"
			    "post b\n"
			    "modify_qp b state=err\n"
			    "settle\n";

#define RDMA(op) "badflow 1\nneeds " op "\na, b = pair retry=3\npost a op=" op "\nsettle\n"

static const struct rdma_trial {
	const char *name, *program;
	enum bf_feature feature;
} rdma_trials[] = {
	{ "write", RDMA("write"), BF_HAS_WRITE },
	{ "read", RDMA("read"), BF_HAS_READ },
};

struct trial {
	uint64_t posted, answered; /* when */
	unsigned successes;
	bool flushed;
	bool was_call_refused; /* and it was none that takes an address */
	char failure[160];     /* the first */
	bool ended;	       /* the teardown has begun */
	bool refused; /* before that, a call failed or a request got an answer that is an error */
};

static bool is_silence(enum ibv_wc_status status)
{
	return status == IBV_WC_RETRY_EXC_ERR || status == IBV_WC_RESP_TIMEOUT_ERR;
}

static void observe(void *context, const struct bf_record *record)
{
	struct trial *trial = context;
	bool returned = record->kind == BF_RECORD_RETURN;
	bool completed = record->kind == BF_RECORD_COMPLETION;
	bool polls = bf_op_is(record->op, BF_TRAIT_POLL);

	if (returned && record->op == BF_OP_BATCH)
		trial->posted = bf_now();
	if (!trial->answered && !trial->failure[0] && !trial->ended &&
	    (completed || (returned && record->op == BF_OP_GET_CQ_EVENT && !GET(record, RESULT))))
		trial->answered = bf_now();
	trial->successes += completed && !GET(record, STATUS);
	trial->flushed |= completed && GET(record, STATUS) == IBV_WC_WR_FLUSH_ERR;
	trial->ended |= record->kind == BF_RECORD_TEARDOWN;
	if (trial->failure[0] || trial->ended)
		return;
	if (completed && GET(record, STATUS))
		snprintf(trial->failure, sizeof(trial->failure), "%s (vendor_err %#x)",
			 ibv_wc_status_str(GET(record, STATUS)), (unsigned)GET(record, VENDOR_ERR));
	else if (returned && !polls && GET(record, RESULT))
		snprintf(trial->failure, sizeof(trial->failure), "%s: %s",
			 bf_operations[record->op].name, strerror(GET(record, RESULT)));
	trial->was_call_refused = trial->failure[0] && returned && record->op != BF_OP_MODIFY_QP &&
				  record->op != BF_OP_CREATE_AH && record->op != BF_OP_CONNECT;
	trial->refused = trial->failure[0] && !is_silence(GET(record, STATUS));
}

static void try_program(struct bf_executor *executor, const char *text, struct trial *trial)
{
	struct bf_trace_sink sink = { observe, trial };
	struct bf_outcome outcome;

	*trial = (struct trial){ 0 };
	runner_execute_text(executor, text, &sink, &outcome);
	if (!trial->failure[0])
		snprintf(trial->failure, sizeof(trial->failure), "%.150s",
			 outcome.skipped[0] ? outcome.skipped : "no completion came");
}

static uint64_t time_of(struct bf_executor *executor, const char *text)
{
	struct trial trial;

	try_program(executor, text, &trial);
	return trial.answered > trial.posted ? trial.answered - trial.posted : 0;
}

/* One slow sample, on a busy host, would lengthen every deadline. */
static uint64_t least_time_of(struct bf_executor *executor, const char *text)
{
	uint64_t least = time_of(executor, text);

	for (unsigned i = 1; i < TIMED_TRIES && least; i++) {
		uint64_t time = time_of(executor, text);

		least = time ? BF_MIN(least, time) : least;
	}
	return least;
}

static const char *remedy(const struct bf_executor *executor)
{
	if (bf_link_has(executor->link, BF_HAS_EFA))
		return "On EFA the security group must allow all traffic from and to itself";
	if (bf_link_has(executor->link, BF_HAS_ROCE))
		return "Check the interface's address, MTU and firewall, or name a GID with -x";
	if (bf_link_has(executor->link, BF_HAS_IWARP))
		return "Check the interface's address and firewall";
	return "Check the port's LID and the kernel log. The port must be a full member of a "
	       "partition, which --pkey-index can name";
}

int bf_executor_check_health(struct bf_executor *executor, struct bf_error *error)
{
	const struct bf_far_device *far = &executor->link->device.far;
	bool is_lossy = GET(&executor->link->device.limits, LOSSY);
	struct trial trial;

	try_program(executor, round_trip, &trial);
	for (unsigned i = 1; is_lossy && i < LOSSY_TRIES && trial.successes != 2; i++)
		try_program(executor, round_trip, &trial);
	if (trial.successes == 2)
		return 0;
	if (trial.was_call_refused)
		return bf_fail(
			error, BF_EXIT_ENVIRONMENT,
			"a healthy round trip cannot be set up on %s: %s. Look in the kernel's log",
			executor->link->device.name, trial.failure);
	if (executor->router)
		return bf_fail(
			error, BF_EXIT_ENVIRONMENT,
			"no message gets from %s to %s on %s (%s): %s. Check that a cable or a "
			"route joins the two ports. %s",
			executor->link->device.name, far->name, far->host,
			bf_router_far_end(executor->router)->summary, trial.failure,
			remedy(executor));
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "a healthy round trip fails on %s: %s. %s",
		       executor->link->device.name, trial.failure, remedy(executor));
}

static int find_working_gid(struct bf_executor *executor, struct bf_error *error)
{
	struct bf_error later;

	if (!bf_executor_check_health(executor, error))
		return 0;
	for (unsigned rank = 1;
	     bf_link_has(executor->link, BF_HAS_ROCE) && rank < MOST_GIDS_TRIED &&
	     bf_backend_choose_gids(executor->backend, rank) &&
	     (!executor->router || bf_router_choose_gids(executor->router, rank));
	     rank++)
		if (!bf_executor_check_health(executor, &later))
			return 0;
	return -1;
}

/*
 * Some EFA hosts are reported never to complete RDMA to their own address, which is no defect of
 * a bad flow. Anywhere else a failure is left for the cases to find.
 */
static void try_rdma(struct bf_executor *executor, const struct rdma_trial *rdma, FILE *out)
{
	struct bf_link *link = executor->link;
	struct trial trial = { 0 };
	bool skips;

	if (!bf_link_has(link, rdma->feature))
		return;
	for (unsigned i = 0; i < RDMA_TRIES && !trial.successes; i++)
		try_program(executor, rdma->program, &trial);
	if (trial.successes)
		return;
	skips = !trial.refused && bf_link_has(link, BF_HAS_EFA) &&
		bf_link_has(link, BF_HAS_LOOPBACK);
	if (skips) {
		link->unanswered |= BF_BIT(rdma->feature);
		fprintf(out,
			"; an RDMA %s to its own address never completes, so cases with one "
			"skip (try --peer-dev)",
			rdma->name);
	} else {
		fprintf(out, "; a healthy RDMA %s fails (%.60s), so cases with one will too",
			rdma->name, trial.failure);
	}
}

/* Nobody is known to rely on EFA's flush, so the judge demands it only where it has been seen. */
static void try_flush(struct bf_executor *executor, FILE *out)
{
	struct trial trial;

	try_program(executor, flush, &trial);
	SET(&executor->link->device.limits, FLUSHES, trial.flushed);
	if (!trial.flushed)
		fputs("; a move to ERR flushes nothing", out);
}

static int measure(struct bf_executor *executor, FILE *remarks, struct bf_error *error)
{
	struct bf_link *link = executor->link;

	if (bf_backend_check_memlock(executor->backend, &link->pin_budget, error) ||
	    find_working_gid(executor, error))
		return -1;
	link->round_trip = least_time_of(executor, round_trip) + 50 * BF_MICROSECOND;
	link->event_time = time_of(executor, notification) + 200 * BF_MICROSECOND;
	/* EFA has no timeout to set, and gives up on a silent peer only after seconds. */
	link->retry_time =
		bf_link_has(link, BF_HAS_EFA) ? 2 * BF_SECOND : time_of(executor, one_timeout);
	for (size_t i = 0; i < BF_COUNT(rdma_trials); i++)
		try_rdma(executor, &rdma_trials[i], remarks);
	if (bf_link_has(link, BF_HAS_EFA))
		try_flush(executor, remarks);
	return 0;
}

static void summarise(struct bf_executor *executor, const char *remarks)
{
	const struct bf_link *link = executor->link;
	FILE *out = fmemopen(executor->summary, sizeof(executor->summary), "w");

	if (!out)
		return;
	bf_backend_print_address(executor->backend, out);
	if (executor->router)
		fprintf(out, " to %s on %s, %s", link->device.far.name, link->device.far.host,
			bf_router_far_end(executor->router)->summary);
	if (!bf_link_has(link, BF_HAS_VIRTUAL))
		fprintf(out, ", round trip %.0f us, event %.0f us, shortest retry %.1f ms%s",
			link->round_trip / 1e3, link->event_time / 1e3, link->retry_time / 1e6,
			remarks);
	fclose(out);
}

int preflight_run(struct bf_executor *executor, struct bf_error *error)
{
	struct bf_link *link = executor->link;
	size_t length;
	char *remarks;
	FILE *out = bf_text_open(&remarks, &length);
	int result;

	link->round_trip = link->event_time = BF_MILLISECOND;
	link->retry_time = 500 * BF_MILLISECOND;
	runner_warm_up(executor);
	result = bf_link_has(link, BF_HAS_VIRTUAL) ? 0 : measure(executor, out, error);
	bf_text_close(out);
	if (!result)
		summarise(executor, remarks);
	free(remarks);
	return result;
}
