/* Preloaded, it gives a virtual NIC the trait of some cards and hosts that $ODD_CARD names. */
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((typeof(name) *)dlvsym(RTLD_NEXT, #name, "IBVERBS_1.1"))
#define SMALL_RING 16384

static int (*real_complete)(struct ibv_qp_ex *qp);
static void (*real_read)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address);
static bool has_read;

static bool is(const char *trait)
{
	return !strcmp(getenv("ODD_CARD") ?: "", trait);
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *pkey)
{
	static const uint16_t table[] = { 0x7fff, 0x8000, 0x8012, 0xffff };

	if (is("limited_first") && index < 4)
		*pkey = htobe16(table[index]);
	else if (is("only_limited"))
		*pkey = index ? 0 : htobe16(table[0]);
	else
		return REAL(ibv_query_pkey)(context, port, index, pkey);
	return 0;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
			     struct ibv_comp_channel *channel, int vector)
{
	if (!channel || !is("no_event_queues"))
		return REAL(ibv_create_cq)(context, cqe, cq_context, channel, vector);
	errno = EOPNOTSUPP;
	return NULL;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attributes)
{
	if (attributes->cap.max_recv_wr <= SMALL_RING || !(is("small_ring") || is("low_memlock")))
		return REAL(ibv_create_qp)(pd, attributes);
	errno = is("small_ring") ? EINVAL : ENOMEM;
	return NULL;
}

static void note_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address)
{
	has_read = true;
	real_read(qp, rkey, address);
}

static int lose_reads(struct ibv_qp_ex *qp)
{
	if (!has_read)
		return real_complete(qp);
	has_read = false;
	ibv_wr_abort(qp);
	return 0;
}

struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *qp)
{
	typeof(ibv_qp_to_qp_ex) *real = dlsym(RTLD_NEXT, "ibv_qp_to_qp_ex");
	struct ibv_qp_ex *extended = real(qp);

	if (is("silent_reads") && extended && extended->wr_rdma_read &&
	    extended->wr_rdma_read != note_read) {
		real_read = extended->wr_rdma_read;
		real_complete = extended->wr_complete;
		extended->wr_rdma_read = note_read;
		extended->wr_complete = lose_reads;
	}
	return extended;
}

/* Keeps what the process may do as it makes objects, for the test to read. */
struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	if (is("tells_capabilities") && system("grep ^CapEff /proc/$PPID/status >>capabilities"))
		abort();
	return REAL(ibv_alloc_pd)(context);
}
