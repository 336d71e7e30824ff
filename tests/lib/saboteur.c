/* Preloaded, it gives libibverbs defects on purpose. The size of a CQ picks one. */
#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum defect {
	CRASH = 101,
	SPIN,
	ABORT,
	CRASH_ONCE, /* and never again in this folder */
	BLOCK,
};

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
			     struct ibv_comp_channel *channel, int vector)
{
	typeof(ibv_create_cq) *real = dlvsym(RTLD_NEXT, "ibv_create_cq", "IBVERBS_1.1");
	volatile int forever = cqe == SPIN;

	if (cqe == CRASH)
		raise(SIGSEGV);
	if (cqe == ABORT)
		abort();
	if (cqe == CRASH_ONCE && open("crashed", O_CREAT | O_EXCL, 0666) >= 0)
		raise(SIGBUS);
	if (cqe == BLOCK && open("blocked", O_CREAT, 0666) >= 0)
		pause();
	while (forever)
		continue;
	return real(context, cqe, cq_context, channel, vector);
}
