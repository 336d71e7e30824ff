/* Counts kernel objects through RDMA netlink, as `rdma resource show` does. */
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <rdma/rdma_netlink.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/host/watchers.h"

static const struct kind {
	const char *name;
	int command;
	int table; /* the attribute that lists the objects */
} kinds[] = {
	{ "pd", RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD },
	{ "cq", RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ },
	{ "qp", RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP },
	{ "mr", RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR },
	{ "srq", RDMA_NLDEV_CMD_RES_SRQ_GET, RDMA_NLDEV_ATTR_RES_SRQ },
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

struct bf_census {
	struct nl_sock *socket;
	const char *device;
	int64_t index; /* the kernel's number for the device */
	struct holder holders[MAX_HOLDERS];
	unsigned oldest_holder;
};

struct query {
	struct bf_census *census;
	pid_t process;
	size_t kind;
	struct tally *tally;
};

static int ask(struct query *query, int command, bool dump, nl_recvmsg_msg_cb_t take)
{
	struct bf_census *census = query->census;
	struct nl_msg *request =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), dump ? NLM_F_DUMP : 0);
	int status;

	if (!request)
		return -NLE_NOMEM;
	if (census->index >= 0)
		nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, census->index);
	nl_socket_modify_cb(census->socket, NL_CB_VALID, NL_CB_CUSTOM, take, query);
	status = nl_send_auto(census->socket, request);
	nlmsg_free(request);
	return status < 0 ? status : nl_recvmsgs_default(census->socket);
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
	struct bf_census *census = ((struct query *)context)->census;
	struct nlattr *name = attribute(reply, RDMA_NLDEV_ATTR_DEV_NAME);
	struct nlattr *index = attribute(reply, RDMA_NLDEV_ATTR_DEV_INDEX);

	if (name && index && !nla_strcmp(name, census->device))
		census->index = nla_get_u32(index);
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

static int count_totals(struct bf_census *census, struct tally *totals)
{
	struct query query = { .census = census, .tally = totals };

	return ask(&query, RDMA_NLDEV_CMD_RES_GET, false, take_totals);
}

static int count_held(struct bf_census *census, struct holder *holder)
{
	struct query query = { .census = census,
			       .process = holder->process,
			       .tally = &holder->held };
	int status = 0;

	for (; query.kind < BF_COUNT(kinds) && status >= 0; query.kind++)
		if (holder->totals.of[query.kind])
			status = ask(&query, kinds[query.kind].command, true, take_objects);
	return status;
}

struct bf_census *bf_census_open(const char *device, struct bf_error *error)
{
	struct bf_census *census = bf_alloc(1, sizeof(*census));
	struct query query = { .census = census };
	struct tally totals;
	int status = -NLE_NOMEM;

	census->device = device;
	census->index = -1;
	census->socket = nl_socket_alloc();
	if (census->socket) {
		nl_socket_disable_auto_ack(census->socket);
		nl_socket_disable_seq_check(census->socket);
		status = nl_connect(census->socket, NETLINK_RDMA);
	}
	if (status >= 0)
		status = ask(&query, RDMA_NLDEV_CMD_GET, true, take_device);
	if (status >= 0)
		status = census->index < 0 ? -NLE_NODEV : count_totals(census, &totals);
	if (status >= 0)
		return census;
	bf_fail(error, BF_EXIT_ENVIRONMENT, "RDMA netlink does not list the objects of %s: %s",
		device, nl_geterror(status));
	bf_census_close(census);
	return NULL;
}

void bf_census_close(struct bf_census *census)
{
	if (!census)
		return;
	nl_socket_free(census->socket);
	free(census);
}

static void report_growth(const struct bf_census *census, const struct tally *before,
			  const struct tally *after, struct bf_host_news *news)
{
	for (size_t i = 0; i < BF_COUNT(kinds); i++) {
		struct bf_host_report *report;

		if (after->of[i] <= before->of[i])
			continue;
		report = bf_host_news_add(news, "kernel.leak", kinds[i].name);
		snprintf(report->title, sizeof(report->title),
			 "the kernel still holds a %s after teardown", kinds[i].name);
		report->text = bf_format("%s: the process held %llu before and %llu after\n",
					 census->device, (unsigned long long)before->of[i],
					 (unsigned long long)after->of[i]);
	}
}

void bf_census_check(struct bf_census *census, pid_t process, struct bf_host_news *news)
{
	struct holder now = { .process = process };
	struct holder *known = NULL;

	for (size_t i = 0; i < MAX_HOLDERS && !known; i++)
		if (census->holders[i].process == process)
			known = &census->holders[i];
	if (count_totals(census, &now.totals) < 0)
		return;
	/* The totals count the neighbours too, so they only say when a closer look is needed. */
	if (known && !memcmp(&known->totals, &now.totals, sizeof(now.totals)))
		return;
	if (count_held(census, &now) < 0)
		return;
	if (known)
		report_growth(census, &known->held, &now.held, news);
	else
		known = &census->holders[census->oldest_holder++ % MAX_HOLDERS];
	*known = now;
}
