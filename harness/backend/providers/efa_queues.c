#include "harness/backend/providers/efa_queues.h"

#include <errno.h>
#include <infiniband/efadv.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "harness/backend/address.h"
#include "harness/backend/attributes.h"
#include "harness/backend/dmabuf.h"
#include "harness/backend/handlers.h"

#define OLDEST_SIZE 16 /* of both structs, as the first header had them */
#define QP_RESERVED_BYTE 15

/* A struct of the size that its call is told, with bytes behind it that no library may read. */
struct sized {
	_Alignas(uint64_t) uint8_t bytes[BF_MOST_INLEN + sizeof(uint64_t)];
	uint32_t length;
};

static void *size_struct(struct sized *sized, const struct bf_record *call, const void *whole,
			 size_t size)
{
	sized->length = HAS(call, INLEN) ? GET(call, INLEN) : size;
	if (IS_UNKNOWN(call, TAIL))
		sized->length = BF_MAX(sized->length, size + sizeof(uint64_t));
	memset(sized->bytes, UINT8_MAX, sizeof(sized->bytes));
	memset(sized->bytes, 0, BF_MAX(sized->length, OLDEST_SIZE));
	memcpy(sized->bytes, whole, BF_MIN(sized->length, size));
	if (IS_UNKNOWN(call, TAIL))
		sized->bytes[sized->length - 1] = 1;
	if (IS_UNKNOWN(call, RESERVED))
		sized->bytes[QP_RESERVED_BYTE] = 1;
	return sized->bytes;
}

void efa_offer_options(BF_UNUSED struct bf_device *device)
{
#ifdef HAVE_EFA_INLINE_WRITE
	backend_offer(device, FEATURE_BIT(INLINE_WRITE), device->features & FEATURE_BIT(WRITE));
#endif
#ifdef HAVE_EFA_HINTS
	device->features |= FEATURE_BIT(HINTS);
#endif
}

#ifdef HAVE_EFA_CQ_FLAGS
static_assert(BF_READER_SGID >> BF_READERS_DV_SHIFT == EFADV_WC_EX_WITH_SGID &&
		      BF_READER_UNSOLICITED >> BF_READERS_DV_SHIFT ==
			      EFADV_WC_EX_WITH_IS_UNSOLICITED,
	      "the high half of `readers` is efadv's");

/* Returns the descriptor of the dma-buf that is to hold the ring, or -1. */
static int place_ring(struct bf_backend *b, const struct bf_record *call,
		      struct efadv_cq_init_attr *direct)
{
	size_t size = bf_cq_dmabuf_size(call);
	uint8_t *start;
	int descriptor;

	direct->flags = UNKNOWN_BIT(call, DV_FLAGS);
	if (!HAS(call, DMABUF_LEN))
		return -1;
	start = backend_map_for_program(b, 0, size);
	descriptor = start ? backend_make_dmabuf(b->devices, start, size) : -1;
	if (descriptor < 0)
		b->reply->text = "a dma-buf for the CQ could not be made";
	direct->flags |= EFADV_CQ_INIT_FLAGS_EXT_MEM_DMABUF;
	direct->ext_mem_dmabuf.buffer = start ? start + GET(call, DMABUF_OFFSET) : NULL;
	direct->ext_mem_dmabuf.length = GET(call, DMABUF_LEN);
	direct->ext_mem_dmabuf.offset = GET(call, DMABUF_OFFSET);
	direct->ext_mem_dmabuf.fd = descriptor;
	return descriptor;
}
#else
#define place_ring(b, call, direct) (-1)
#endif

struct ibv_cq_ex *efa_create_cq(BF_UNUSED struct bf_backend *b, struct ibv_context *context,
				const struct bf_record *call,
				struct ibv_cq_init_attr_ex *attributes)
{
	struct efadv_cq_init_attr direct = {
		.comp_mask = UNKNOWN_BIT(call, DV_MASK),
		.wc_flags = GET(call, READERS) >> BF_READERS_DV_SHIFT | UNKNOWN_BIT(call, DV_OPS),
	};
	int dmabuf = place_ring(b, call, &direct), cause;
	struct ibv_cq_ex *cq;
	struct sized sized;
	void *passed = size_struct(&sized, call, &direct, sizeof(direct));

	errno = 0;
	cq = efadv_create_cq(context, attributes, passed, sized.length);
	cause = errno;
	if (dmabuf >= 0)
		close(dmabuf);
	errno = cause;
	return cq;
}

static void choose_options(BF_UNUSED const struct bf_record *call,
			   BF_UNUSED struct efadv_qp_init_attr *direct)
{
#ifdef HAVE_EFA_UNSOLICITED_WRITE_RECV
	if (GET(call, QP_FLAGS) & BF_QP_UNSOLICITED)
		direct->flags |= EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV;
	if (IS_UNKNOWN(call, DV_FLAGS))
		direct->flags |= BF_UNKNOWN_SHORT_BIT;
#endif
#ifdef HAVE_EFA_INLINE_WRITE
	if (GET(call, QP_FLAGS) & BF_QP_INLINE_WRITE)
		direct->flags |= EFADV_QP_FLAGS_INLINE_WRITE;
#endif
#ifdef HAVE_EFA_QP_SL
	direct->sl = GET(call, SL);
#endif
#ifdef HAVE_EFA_HINTS
	direct->wr_flags = UNKNOWN_BIT(call, DV_OPS);
	if (GET(call, QP_FLAGS) & BF_QP_HINTS)
		direct->wr_flags |= EFADV_WR_EX_WITH_PROCESSING_HINTS;
#endif
}

struct ibv_qp *efa_create_srd_qp(struct ibv_context *context, const struct bf_record *call,
				 struct ibv_qp_init_attr_ex *attributes)
{
	struct efadv_qp_init_attr direct = {
		.comp_mask = UNKNOWN_BIT(call, DV_MASK),
		.driver_qp_type =
			IS_UNKNOWN(call, DV_TYPE) ? BF_UNKNOWN_KIND : EFADV_QP_DRIVER_TYPE_SRD,
	};
	struct sized sized;
	void *passed;

	if (GET(call, VIA) == BF_VIA_PLAIN)
		return efadv_create_driver_qp(attributes->pd, (struct ibv_qp_init_attr *)attributes,
					      direct.driver_qp_type);
	choose_options(call, &direct);
	passed = size_struct(&sized, call, &direct, sizeof(direct));
	return efadv_create_qp_ex(context, attributes, passed, sized.length);
}

void efa_read_completion(const struct object *cq, bool is_received, struct bf_record *completion)
{
	struct efadv_cq *direct;
	union ibv_gid gid;

	if (!(cq->readers >> BF_READERS_DV_SHIFT))
		return;
	direct = efadv_cq_from_ibv_cq_ex(cq->cq_ex);
	memset(&gid, UNWRITTEN, sizeof(gid));
	if (is_received && (cq->readers & BF_READER_SGID))
		SET(completion, SGID,
		    efadv_wc_read_sgid(direct, &gid) < 0 ? 0 : backend_gid_digest(&gid));
#ifdef HAVE_EFA_UNSOLICITED_WRITE_RECV
	if ((cq->readers & BF_READER_UNSOLICITED) && efadv_wc_is_unsolicited(direct))
		SET(completion, WC_FLAGS, BF_WC_UNSOLICITED);
#endif
}

void efa_set_hints(BF_UNUSED struct bf_backend *b, BF_UNUSED const struct object *qp,
		   BF_UNUSED const struct bf_record *request)
{
#ifdef HAVE_EFA_HINTS
	static_assert(BF_BURST_HINT == EFADV_WR_PROCESSING_HINT_BURST_PPS_SENSITIVE,
		      "the only hint");
	efadv_wr_set_processing_hints(efadv_qp_from_ibv_qp_ex(qp->qp_ex), GET(request, HINTS));
#endif
}
