/* Preloaded, it gives libibverbs defects on purpose. The size of a CQ picks one. */
#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum defect {
	CRASH = 101,
	SPIN,
	ABORT,
	CRASH_ONCE, /* and never again in this folder */
	BLOCK,	    /* likewise */
	WARN,	    /* these three only in a guest */
	PANIC,
	UNPLUG,
	LOSE_ONCE, /* the next request, and never another in this folder */
	TRAMPLE,   /* takes a send with three SGEs, and leaves its memory unreadable */
	FAIL_POLLS = 1110,
	CRASH_AT_END, /* when the CQ is destroyed */
	KILLED,	      /* as by the OOM killer */
};

static struct ibv_cq *doomed, *unreadable;
static int (*real_poll)(struct ibv_cq *cq, int count, struct ibv_wc *completions);
static int (*real_post_send)(struct ibv_qp *qp, struct ibv_send_wr *wr,
			     struct ibv_send_wr **bad_wr);

static int lose_request(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	(void)wr;
	(void)bad_wr;
	qp->context->ops.post_send = real_post_send;
	return 0;
}

static int trample(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	if (wr->num_sge != 3)
		return real_post_send(qp, wr, bad_wr);
	return mprotect((void *)(uintptr_t)(wr->sg_list->addr & -(uint64_t)getpagesize()), 1,
			PROT_NONE);
}

static int fail_poll(struct ibv_cq *cq, int count, struct ibv_wc *completions)
{
	return cq == unreadable ? -1 : real_poll(cq, count, completions);
}

static void write_file(const char *path, const char *text)
{
	int descriptor = open(path, O_WRONLY);

	if (write(descriptor, text, strlen(text)) < 0)
		abort();
	close(descriptor);
}

static void harm_guest(int defect)
{
	if (defect == WARN)
		write_file("/dev/kmsg",
			   "<4>WARNING: CPU: 0 PID: 1 at drivers/infiniband/sw/rxe/rxe_cq.c:1 "
			   "rxe_on_purpose+0x10/0x20 [rdma_rxe]\n");
	if (defect == PANIC)
		write_file("/proc/sysrq-trigger", "c");
	if (defect == UNPLUG && system("ip link set veth0 down; ip link set veth1 down"))
		abort();
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
			     struct ibv_comp_channel *channel, int vector)
{
	typeof(ibv_create_cq) *real = dlvsym(RTLD_NEXT, "ibv_create_cq", "IBVERBS_1.1");
	volatile int forever = cqe == SPIN;
	struct ibv_cq *cq;

	/* A campaign would otherwise find the others too. */
	if (getenv("ONLY_CRASH_ONCE") && cqe != CRASH_ONCE)
		return real(context, cqe, cq_context, channel, vector);
	if (cqe == CRASH)
		raise(SIGSEGV);
	if (cqe == KILLED)
		raise(SIGKILL);
	if (cqe == ABORT)
		abort();
	if (cqe == CRASH_ONCE && open("crashed", O_CREAT | O_EXCL, 0666) >= 0)
		raise(SIGBUS);
	if (cqe == BLOCK && open("blocked", O_CREAT | O_EXCL, 0666) >= 0)
		pause();
	if (cqe == LOSE_ONCE && open("lost", O_CREAT | O_EXCL, 0666) >= 0) {
		real_post_send = context->ops.post_send;
		context->ops.post_send = lose_request;
	}
	if (cqe == TRAMPLE && context->ops.post_send != trample) {
		real_post_send = context->ops.post_send;
		context->ops.post_send = trample;
	}
	if (getenv("BADFLOW_GUEST"))
		harm_guest(cqe);
	while (forever)
		continue;
	cq = real(context, cqe, cq_context, channel, vector);
	if (cqe == CRASH_AT_END)
		doomed = cq;
	if (cqe == FAIL_POLLS) {
		unreadable = cq;
		real_poll = real_poll ?: context->ops.poll_cq;
		context->ops.poll_cq = fail_poll;
	}
	return cq;
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
	typeof(ibv_destroy_cq) *real = dlvsym(RTLD_NEXT, "ibv_destroy_cq", "IBVERBS_1.1");

	if (cq == doomed)
		raise(SIGSEGV);
	return real(cq);
}
