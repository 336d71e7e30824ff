/* Proves that a real device carries traffic before any program is judged, and times it. */
#include "harness/executor/internal.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_GIDS_TRIED 6
#define LEAST_MEMLOCK (2 << 20)

static const char round_trip[] = "badflow 1\n"
				 "a, b = pair retry=3\n"
				 "post_recv b\n"
				 "post a\n"
				 "settle\n";

static const char one_timeout[] = "badflow 1\n"
				  "needs rc, !iwarp\n"
				  "a, b = pair peer_state=reset timeout=8 retry=0\n"
				  "post a\n"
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

/* libmlx5 takes doorbell pages as QPs first need them, and keeps them with the context. */
static const char first_uses[] = "badflow 1\n"
				 "alloc_td\n"
				 "repeat 17: create_qp\n";

struct trial {
	uint64_t posted, answered; /* when */
	unsigned successes;
	char failure[160]; /* the first */
};

static void observe(void *context, const struct bf_record *record)
{
	struct trial *trial = context;
	bool returned = record->kind == BF_RECORD_RETURN;
	bool completed = record->kind == BF_RECORD_COMPLETION;
	bool polls = record->op >= BF_OP_POLL;

	if (returned && record->op == BF_OP_BATCH)
		trial->posted = bf_now();
	if (!trial->answered && (completed || (returned && record->op == BF_OP_GET_CQ_EVENT)))
		trial->answered = bf_now();
	trial->successes += completed && !GET(record, STATUS);
	if (trial->failure[0])
		return;
	if (completed && GET(record, STATUS))
		snprintf(trial->failure, sizeof(trial->failure), "%s (vendor_err %#x)",
			 ibv_wc_status_str(GET(record, STATUS)), (unsigned)GET(record, VENDOR_ERR));
	else if (returned && !polls && GET(record, RESULT))
		snprintf(trial->failure, sizeof(trial->failure), "%s: %s",
			 bf_operations[record->op].name, strerror(GET(record, RESULT)));
}

static void try_program(struct bf_executor *x, const char *text, struct trial *trial)
{
	struct bf_trace_sink sink = { observe, trial };
	struct bf_execution execution = { .sink = &sink };
	struct bf_program program = { 0 };
	struct bf_outcome outcome;
	struct bf_error error;

	*trial = (struct trial){ 0 };
	if (bf_program_parse(&program, text, strlen(text), "preflight", &error))
		abort();
	bf_execute(x, &program, &execution, &outcome);
	bf_program_free(&program);
	if (!trial->failure[0])
		snprintf(trial->failure, sizeof(trial->failure), "%.150s",
			 outcome.skipped[0] ? outcome.skipped : "no completion came");
}

static uint64_t time_of(struct bf_executor *x, const char *text)
{
	struct trial trial;

	try_program(x, text, &trial);
	return trial.answered > trial.posted ? trial.answered - trial.posted : 0;
}

void exec_warm_up(struct bf_executor *x)
{
	struct trial trial;

	if (exec_drives_device(x) && FEATURE(x, MLX5))
		try_program(x, first_uses, &trial);
}

static const char *cure(const struct bf_executor *x)
{
	if (FEATURE(x, EFA))
		return "On EFA the security group must allow all traffic from and to itself";
	if (FEATURE(x, ROCE))
		return "Check the interface's address, MTU and firewall, or name a GID with -x";
	if (FEATURE(x, IWARP))
		return "Check the interface's address and firewall";
	return "Check the port's LID and P_Key, and the kernel log";
}

int bf_executor_check_health(struct bf_executor *x, struct bf_error *error)
{
	struct trial trial;

	try_program(x, round_trip, &trial);
	if (trial.successes == 2)
		return 0;
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "a healthy round trip fails on %s: %s. %s",
		       x->link->device.name, trial.failure, cure(x));
}

/* A limit that fits small cases only lowers the budget. */
static int check_memlock(struct link *link, struct bf_error *error)
{
	static const size_t enough = LEAST_MEMLOCK;
	struct ibv_pd *pd = ibv_alloc_pd(link->sides[BF_SIDE_LOCAL].context);
	void *memory = bf_alloc(enough, 1);
	struct ibv_mr *mr = pd ? ibv_reg_mr(pd, memory, enough, IBV_ACCESS_LOCAL_WRITE) : NULL;
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
	int cause = errno;

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (mr)
		ibv_dereg_mr(mr);
	if (pd)
		ibv_dealloc_pd(pd);
	free(memory);
	if (!mr)
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "cannot register 2 MiB on %s: %s. The memlock limit is %llu KiB; "
			       "raise it with "
			       "`ulimit -l`, limits.conf or systemd's LimitMEMLOCK",
			       link->device.name, strerror(cause),
			       (unsigned long long)limit.rlim_cur >> 10);
	if (geteuid() != 0)
		link->pin_budget = BF_MIN(link->pin_budget, limit.rlim_cur / 2);
	return 0;
}

static int find_working_gid(struct bf_executor *x, struct bf_error *error)
{
	struct link *link = x->link;
	struct bf_error later;

	if (!bf_executor_check_health(x, error))
		return 0;
	while (FEATURE(x, ROCE) && ++link->gid_rank < MOST_GIDS_TRIED &&
	       exec_choose_gids(link, link->gid_rank))
		if (!bf_executor_check_health(x, &later))
			return 0;
	return -1;
}

static void summarise(struct link *link)
{
	static const char *const types[] = { "", "RoCE v1, ", "RoCE v2, " };
	const struct side *side = &link->sides[BF_SIDE_LOCAL];
	FILE *out = fmemopen(link->summary, sizeof(link->summary), "w");
	char address[INET6_ADDRSTRLEN];

	if (!out)
		return;
	fprintf(out, "port %u", link->port);
	if (link->global_route)
		fprintf(out, ", GID %u (%s%s)", side->gid.gid_index,
			types[side->gid.gid_type % BF_COUNT(types)],
			inet_ntop(AF_INET6, &side->gid.gid, address, sizeof(address)));
	else if (side->port.lid)
		fprintf(out, ", LID %u", side->port.lid);
	if (!link->is_virtual)
		fprintf(out, ", round trip %.0f us, event %.0f us, shortest retry %.1f ms",
			link->round_trip / 1e3, link->event_time / 1e3, link->retry_time / 1e6);
	fclose(out);
}

int exec_preflight(struct bf_executor *x, struct bf_error *error)
{
	struct link *link = x->link;

	link->round_trip = link->event_time = MILLISECOND;
	link->retry_time = 500 * MILLISECOND;
	exec_warm_up(x);
	if (!link->is_virtual) {
		if (check_memlock(link, error) || find_working_gid(x, error))
			return -1;
		link->round_trip = time_of(x, round_trip) + 50 * MICROSECOND;
		link->event_time = time_of(x, notification) + 200 * MICROSECOND;
		/* EFA has no timeout to set, and gives up on a silent peer only after seconds. */
		link->retry_time = FEATURE(x, EFA) ? 2 * SECOND : time_of(x, one_timeout);
	}
	summarise(link);
	return 0;
}
