/* Leaves a PD, a CQ and a QP open on a real device, and prints what the watchers make of it. */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/host/host.h"
#include "harness/host/kcov.h"

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	for (size_t i = 0; devices && devices[i]; i++)
		if (!strcmp(ibv_get_device_name(devices[i]), name))
			context = ibv_open_device(devices[i]);
	if (devices)
		ibv_free_device_list(devices);
	return context;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr attributes = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1, 0 }, .qp_type = IBV_QPT_RC
	};
	struct ibv_qp_attr init = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
	struct ibv_qp *qp = ibv_create_qp(pd, &attributes);

	return qp && !ibv_modify_qp(qp, &init, mask) ? qp : NULL;
}

static void print_leaks(struct bf_host *host, const char *step, pid_t process,
			const struct bf_qp_numbers *qps)
{
	struct bf_host_events events = { 0 };

	bf_host_check_objects(host, (pid_t[]){ process, 0 }, qps, &events);
	printf("%s:", step);
	for (size_t i = 0; i < events.report_count; i++)
		printf(" %s", events.reports[i].subject);
	putchar('\n');
	bf_host_events_clear(&events);
}

int main(int argc, char **argv)
{
	struct ibv_context *context = argc == 2 ? open_device(argv[1]) : NULL;
	static uint8_t counters[1 << 16];
	struct bf_error error;
	struct bf_host *host;
	struct bf_kcov *kcov;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *unnamed, *named;
	struct bf_qp_numbers qps = { 0 };

	if (!context) {
		fputs("usage: host_watch DEVICE\n", stderr);
		return BF_EXIT_USAGE;
	}
	host = bf_host_open(&(struct bf_host_target){ .device = argv[1] });
	for (enum bf_watcher i = 0; i < BF_WATCHER_COUNT; i++)
		printf("%s: %s\n", bf_watcher_name(i), bf_host_unavailable(host, i) ?: "works");
	print_leaks(host, "start", getpid(), &qps);
	print_leaks(host, "start", getppid(), &qps);
	kcov = bf_kcov_open(&error);
	ibv_dealloc_pd(ibv_alloc_pd(context));
	if (kcov)
		printf("kcov: %zu edges\n", bf_kcov_collect(kcov, counters, sizeof(counters)));
	else
		printf("kcov: %s\n", error.message);
	print_leaks(host, "tidy", getpid(), &qps);
	pd = ibv_alloc_pd(context);
	cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	print_leaks(host, "untidy", getpid(), &qps);
	print_leaks(host, "neighbour", getppid(), &qps);
	print_leaks(host, "again", getpid(), &qps);
	unnamed = create_qp(pd, cq);
	print_leaks(host, "unnamed QP", getpid(), &qps);
	named = create_qp(pd, cq);
	if (!unnamed || !named)
		return BF_EXIT_ENVIRONMENT;
	bf_qp_numbers_add(&qps, named->qp_num + 1000);
	bf_qp_numbers_add(&qps, named->qp_num);
	print_leaks(host, "named QP", getpid(), &qps);
	print_leaks(host, "neighbour's QP", getppid(), &qps);
	ibv_destroy_qp(named);
	print_leaks(host, "destroyed QP", getpid(), &qps);
	ibv_destroy_qp(unnamed);
	bf_kcov_close(kcov);
	bf_host_close(host);
	return ibv_destroy_cq(cq) || ibv_dealloc_pd(pd) || ibv_close_device(context);
}
