/* Counts kernel objects through RDMA netlink, as `rdma resource show` does. */
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>

#include "harness/host/watchers.h"

enum {
	PDS,
	CQS,
	QPS,
	MRS,
	SRQS
};

static const struct kind {
	const char *name;
	int command;
	int table; /* the attribute that lists the objects */
} kinds[] = {
	[PDS] = { "pd", RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD },
	[CQS] = { "cq", RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ },
	[QPS] = { "qp", RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP },
	[MRS] = { "mr", RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR },
	[SRQS] = { "srq", RDMA_NLDEV_CMD_RES_SRQ_GET, RDMA_NLDEV_ATTR_RES_SRQ },
};

struct tally {
	uint64_t of[BF_COUNT(kinds)];
};

struct holder {
	pid_t process;
	struct tally held;
	struct tally totals; /* the device's, when `held` was counted */
};

#define MAX_HOLDERS 256

struct bf_object_watcher {
	struct nl_sock *socket;
	const char *device;
	unsigned port;
	int64_t index; /* the kernel's number for the device */
	struct holder holders[MAX_HOLDERS];
	unsigned oldest_holder;
};

struct query {
	struct bf_object_watcher *objects;
	pid_t process;
	size_t kind;
	const uint32_t *qp_number; /* to ask about one QP */
	struct tally *tally;
};

static int ask(struct query *query, int command, bool dump, nl_recvmsg_msg_cb_t take)
{
	struct bf_object_watcher *objects = query->objects;
	struct nl_msg *request =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), dump ? NLM_F_DUMP : 0);
	int status;

	if (!request)
		return -NLE_NOMEM;
	if (objects->index >= 0)
		nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, objects->index);
	if (query->qp_number) {
		nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, objects->port);
		nla_put_u32(request, RDMA_NLDEV_ATTR_RES_LQPN, *query->qp_number);
	}
	nl_socket_modify_cb(objects->socket, NL_CB_VALID, NL_CB_CUSTOM, take, query);
	status = nl_send_auto(objects->socket, request);
	nlmsg_free(request);
	return status < 0 ? status : nl_recvmsgs_default(objects->socket);
}

static struct nlattr *attribute(struct nl_msg *reply, int type)
{
	return nlmsg_find_attr(nlmsg_hdr(reply), 0, type);
}

static struct nlattr *member(struct nlattr *entry, int type)
{
	return nla_find(nla_data(entry), nla_len(entry), type);
}

static int take_device(struct nl_msg *reply, void *context)
{
	struct bf_object_watcher *objects = ((struct query *)context)->objects;
	struct nlattr *name = attribute(reply, RDMA_NLDEV_ATTR_DEV_NAME);
	struct nlattr *index = attribute(reply, RDMA_NLDEV_ATTR_DEV_INDEX);

	if (name && index && !nla_strcmp(name, objects->device))
		objects->index = nla_get_u32(index);
	return NL_OK;
}

static int take_totals(struct nl_msg *reply, void *context)
{
	struct query *query = context;
	struct nlattr *table = attribute(reply, RDMA_NLDEV_ATTR_RES_SUMMARY);
	struct nlattr *entry;
	int left;

	if (!table)
		return NL_OK;
	nla_for_each_nested(entry, table, left)
	{
		struct nlattr *name = member(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);
		struct nlattr *count = member(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);

		for (size_t i = 0; name && count && i < BF_COUNT(kinds); i++)
			if (!nla_strcmp(name, kinds[i].name))
				query->tally->of[i] = nla_get_u64(count);
	}
	return NL_OK;
}

static int take_objects(struct nl_msg *reply, void *context)
{
	struct query *query = context;
	struct nlattr *table = attribute(reply, kinds[query->kind].table);
	struct nlattr *entry;
	int left;

	if (!table)
		return NL_OK;
	nla_for_each_nested(entry, table, left)
	{
		struct nlattr *owner = member(entry, RDMA_NLDEV_ATTR_RES_PID);

		if (owner && (pid_t)nla_get_u32(owner) == query->process)
			query->tally->of[query->kind]++;
	}
	return NL_OK;
}

static int take_qp(struct nl_msg *reply, void *context)
{
	struct nlattr *owner = attribute(reply, RDMA_NLDEV_ATTR_RES_PID);
	struct query *query = context;

	if (owner && (pid_t)nla_get_u32(owner) == query->process)
		query->tally->of[QPS]++;
	return NL_OK;
}

static int count_totals(struct bf_object_watcher *objects, struct tally *totals)
{
	struct query query = { .objects = objects, .tally = totals };

	return ask(&query, RDMA_NLDEV_CMD_RES_GET, false, take_totals);
}

static int count_held(struct bf_object_watcher *objects, struct holder *holder)
{
	struct query query = { .objects = objects,
			       .process = holder->process,
			       .tally = &holder->held };
	int status = 0;

	for (; query.kind < BF_COUNT(kinds) && status >= 0; query.kind++)
		if (query.kind != QPS && holder->totals.of[query.kind])
			status = ask(&query, kinds[query.kind].command, true, take_objects);
	return status;
}

/* The kernel answers with an error for a QP that is gone, or that never had a port. */
static void count_qps(struct bf_object_watcher *objects, struct holder *holder,
		      const struct bf_qp_numbers *qps)
{
	struct query query = { .objects = objects,
			       .process = holder->process,
			       .tally = &holder->held };

	for (unsigned i = 0; qps && i < qps->count; i++) {
		query.qp_number = &qps->items[i];
		ask(&query, kinds[QPS].command, false, take_qp);
	}
}

/* One that its driver has registered anew has another number. */
static int find_device(struct bf_object_watcher *objects)
{
	int status;

	objects->index = -1;
	status = ask(&(struct query){ .objects = objects }, RDMA_NLDEV_CMD_GET, true, take_device);
	return status >= 0 && objects->index < 0 ? -NLE_NODEV : status;
}

struct bf_object_watcher *bf_object_watcher_open(const char *device, unsigned port,
						 struct bf_error *error)
{
	struct bf_object_watcher *objects = bf_alloc(1, sizeof(*objects));
	struct tally totals;
	int status = -NLE_NOMEM;

	objects->device = device;
	objects->port = port;
	objects->socket = nl_socket_alloc();
	if (objects->socket) {
		nl_socket_disable_auto_ack(objects->socket);
		nl_socket_disable_seq_check(objects->socket);
		status = nl_connect(objects->socket, NETLINK_RDMA);
	}
	if (status >= 0)
		status = find_device(objects);
	if (status >= 0)
		status = count_totals(objects, &totals);
	if (status >= 0)
		return objects;
	bf_fail(error, BF_EXIT_ENVIRONMENT, "RDMA netlink does not list the objects of %s: %s",
		device, nl_geterror(status));
	bf_object_watcher_close(objects);
	return NULL;
}

void bf_object_watcher_close(struct bf_object_watcher *objects)
{
	if (!objects)
		return;
	nl_socket_free(objects->socket);
	free(objects);
}

static void report_growth(const struct bf_object_watcher *objects, const struct tally *before,
			  const struct tally *after, struct bf_host_events *events)
{
	for (size_t i = 0; i < BF_COUNT(kinds); i++) {
		struct bf_host_report *report;

		if (after->of[i] <= before->of[i])
			continue;
		report = bf_host_events_add(events, "kernel.leak", kinds[i].name);
		snprintf(report->title, sizeof(report->title),
			 "the kernel still holds a %s after teardown", kinds[i].name);
		report->text = bf_format("%s: the process held %llu before and %llu after\n",
					 objects->device, (unsigned long long)before->of[i],
					 (unsigned long long)after->of[i]);
	}
}

void bf_object_watcher_check(struct bf_object_watcher *objects, pid_t process,
			     const struct bf_qp_numbers *qps, struct bf_host_events *events)
{
	struct holder now = { .process = process };
	struct holder *known = NULL;

	for (size_t i = 0; i < MAX_HOLDERS && !known; i++)
		if (objects->holders[i].process == process)
			known = &objects->holders[i];
	if (count_totals(objects, &now.totals) < 0 &&
	    (find_device(objects) < 0 || count_totals(objects, &now.totals) < 0))
		return;
	/* The totals count the neighbours too, so they only say when a closer look is needed. */
	if (known && !memcmp(&known->totals, &now.totals, sizeof(now.totals)))
		return;
	if (count_held(objects, &now) < 0)
		return;
	count_qps(objects, &now, qps);
	if (known)
		report_growth(objects, &known->held, &now.held, events);
	else
		known = &objects->holders[objects->oldest_holder++ % MAX_HOLDERS];
	/* The next call names other QPs, and none of those may be held. */
	now.held.of[QPS] = 0;
	*known = now;
}
