/* The calls on MRs and windows, and on the buffers and DMA handles that an MR may have. */
#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <unistd.h>

#include "config.h"
#include "harness/backend/attributes.h"
#include "harness/backend/dmabuf.h"
#include "harness/backend/handlers.h"

#define NOT_MEANT 0xbadf10e000ULL /* in a member that `comp_mask` leaves out */

static void report_domain(struct bf_backend *b, const struct object *object,
			  const struct ibv_context *context, const struct ibv_pd *pd)
{
	size_t id = object->pd->handle == pd ? object->pd->id : b->object_count;

	while (id && (b->objects[id - 1].handle != pd || b->objects[id - 1].kind != BF_KIND_PD))
		id--;
	SET(b->reply, IN_CONTEXT, context == object->context);
	SET(b->reply, ITS_PD, pd ? id : 0);
}

static void report_mr(struct bf_backend *b, const struct object *object)
{
	const struct ibv_mr *mr = object->handle;

	report_domain(b, object, mr->context, mr->pd);
	SET(b->reply, MR_ADDR, (uintptr_t)mr->addr);
	SET(b->reply, MR_LENGTH, mr->length);
	SET(b->reply, LKEY, mr->lkey);
	SET(b->reply, RKEY, mr->rkey);
}

void backend_created_mr(struct bf_backend *b, struct object *mr, struct ibv_mr *handle)
{
	if (!backend_created(b, mr, handle))
		report_mr(b, mr);
}

#ifdef HAVE_REG_MR_EX
/* The language has its own names for what older headers lack. */
ASSERT_SAME(BF_REG_IOVA, IBV_REG_MR_MASK_IOVA);
ASSERT_SAME(BF_REG_ADDR, IBV_REG_MR_MASK_ADDR);
ASSERT_SAME(BF_REG_FD, IBV_REG_MR_MASK_FD);
ASSERT_SAME(BF_REG_FD_OFFSET, IBV_REG_MR_MASK_FD_OFFSET);
ASSERT_SAME(BF_REG_DMAH, IBV_REG_MR_MASK_DMAH);
ASSERT_SAME(BF_REG_BUF, IBV_REG_MR_MASK_BUF);
ASSERT_SAME(BF_DMAH_CPU_ID, IBV_DMAH_INIT_ATTR_MASK_CPU_ID);
ASSERT_SAME(BF_DMAH_PH, IBV_DMAH_INIT_ATTR_MASK_PH);
ASSERT_SAME(BF_DMAH_MEM_TYPE, IBV_DMAH_INIT_ATTR_MASK_TPH_MEM_TYPE);
ASSERT_SAME(BF_MEM_VOLATILE, IBV_TPH_MEM_TYPE_VM);
ASSERT_SAME(BF_MEM_PERSISTENT, IBV_TPH_MEM_TYPE_PM);
ASSERT_SAME(BF_ACCESS_FLUSH_GLOBAL, IBV_ACCESS_FLUSH_GLOBAL);
ASSERT_SAME(BF_ACCESS_FLUSH_PERSISTENT, IBV_ACCESS_FLUSH_PERSISTENT);
ASSERT_SAME(BF_ACCESS_DATA_DIRECT, MLX5DV_REG_DMABUF_ACCESS_DATA_DIRECT);
ASSERT_SAME(BF_DOMAIN_UNPROTECTED, IBV_PARENT_DOMAIN_INIT_ATTR_ALLOW_CC_UNPROTECTED_ALLOC);
ASSERT_SAME(BF_DM_TYPE_ENCAP, MLX5DV_DM_TYPE_ENCAP_SW_ICM);
ASSERT_SAME(BF_OPS_FLUSH, IBV_QP_EX_WITH_FLUSH);
ASSERT_SAME(BF_OPS_ATOMIC_WRITE, IBV_QP_EX_WITH_ATOMIC_WRITE);
ASSERT_SAME(BF_EVENT_SPEED_CHANGE, IBV_EVENT_DEVICE_SPEED_CHANGE);
ASSERT_SAME(BF_WR_FLUSH, IBV_WR_FLUSH);
ASSERT_SAME(BF_WR_ATOMIC_WRITE, IBV_WR_ATOMIC_WRITE);
ASSERT_SAME(BF_WC_FLUSH, IBV_WC_FLUSH);
ASSERT_SAME(BF_WC_ATOMIC_WRITE, IBV_WC_ATOMIC_WRITE);
ASSERT_SAME(BF_FLUSH_GLOBAL, IBV_FLUSH_GLOBAL);
ASSERT_SAME(BF_FLUSH_PERSISTENT, IBV_FLUSH_PERSISTENT);
ASSERT_SAME(BF_FLUSH_RANGE, IBV_FLUSH_RANGE);
ASSERT_SAME(BF_FLUSH_MR, IBV_FLUSH_MR);
ASSERT_SAME(BF_ODP_FLUSH, IBV_ODP_SUPPORT_FLUSH);
ASSERT_SAME(BF_ODP_ATOMIC_WRITE, IBV_ODP_SUPPORT_ATOMIC_WRITE);
ASSERT_SAME(BF_MKEY_UPDATE_TAG, MLX5DV_MKEY_INIT_ATTR_FLAGS_UPDATE_TAG);
ASSERT_SAME(BF_MKEY_REMOTE_INVALIDATE, MLX5DV_MKEY_INIT_ATTR_FLAGS_REMOTE_INVALIDATE);

static struct ibv_mr *register_extended(struct bf_backend *b, const struct bf_record *call, int fd)
{
	uint64_t mask = GET(call, REG_MASK);
	struct ibv_mr_init_attr attributes = {
		.length = GET(call, LEN),
		.access = GET(call, ACCESS),
		.comp_mask = mask,
		.iova = mask & BF_REG_IOVA ? GET(call, IOVA) : NOT_MEANT,
		.addr = (void *)(uintptr_t)(mask & BF_REG_ADDR ? GET(call, ADDRESS) : NOT_MEANT),
		.fd = fd,
		.fd_offset = mask & BF_REG_FD_OFFSET ? GET(call, OFFSET) : NOT_MEANT,
		.dmah = HANDLE(b, call, DMAH),
		.buf = HANDLE(b, call, BUF),
	};

	if (GET(call, VERB) == BF_VERB_BUF)
		return ibv_reg_buf_mr(HANDLE(b, call, PD), attributes.buf,
				      (void *)(uintptr_t)GET(call, ADDRESS), attributes.length,
				      attributes.access);
	return ibv_reg_mr_ex(HANDLE(b, call, PD), &attributes);
}

static void alloc_dmah(struct bf_backend *b, const struct bf_record *call, struct object *dmah)
{
	struct ibv_dmah_init_attr attributes = {
		.comp_mask = GET(call, DMAH_MASK),
		.cpu_id = GET(call, CPU_ID),
		.ph = GET(call, PH),
		.tph_mem_type = GET(call, MEM_TYPE),
	};
	struct ibv_dmah *handle = ibv_alloc_dmah(dmah->context, &attributes);

	if (!backend_created(b, dmah, handle))
		SET(b->reply, IN_CONTEXT, handle->context == dmah->context);
}

static void alloc_buf(struct bf_backend *b, const struct bf_record *call, struct object *buffer)
{
	struct ibv_buf *handle = NULL;
	void *address = ibv_alloc_buf(buffer->pd->handle, GET(call, LEN), &handle);

	if (!backend_created(b, buffer, address ? handle : NULL))
		SET(b->reply, ADDRESS, (uintptr_t)address);
}

static void export_fd(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		      struct object *object)
{
	int fd = object->kind == BF_KIND_DM ? ibv_dm_export_dmabuf_fd(object->handle)
					    : ibv_export_buf_dmabuf_fd(object->handle);

	SET(b->reply, RESULT, fd < 0 ? errno ?: BF_RESULT_REFUSED : 0);
	if (fd >= 0)
		close(fd);
}
#endif

/* The header's macros choose a function by whether the compiler takes `access` for a constant. */
static struct ibv_mr *register_memory(struct bf_backend *b, const struct bf_record *call, int fd)
{
	void *address = (void *)(uintptr_t)GET(call, ADDRESS);
	uint64_t length = GET(call, LEN), iova = GET(call, IOVA);
	struct ibv_pd *pd = OBJECT(b, call, PD)->handle;
	unsigned access = GET(call, ACCESS);

	switch (GET(call, VERB)) {
	case BF_VERB_IOVA2:
		return ibv_reg_mr_iova2(pd, address, length, iova, access);
	case BF_VERB_PLAIN:
		return __ibv_reg_mr(pd, address, length, access, GET(call, CONSTANT));
	case BF_VERB_IOVA:
		return __ibv_reg_mr_iova(pd, address, length, iova, access, GET(call, CONSTANT));
	case BF_VERB_DMABUF:
		return ibv_reg_dmabuf_mr(pd, GET(call, OFFSET), length, iova, fd, access);
#ifdef HAVE_MLX5_REG_DMABUF_MR
	case BF_VERB_DV_DMABUF:
		return mlx5dv_reg_dmabuf_mr(pd, GET(call, OFFSET), length, iova, fd, access,
					    GET(call, DV_ACCESS));
#endif
#ifdef HAVE_REG_MR_EX
	case BF_VERB_EX:
	case BF_VERB_BUF:
		return register_extended(b, call, fd);
#endif
	default:
		errno = EOPNOTSUPP;
		return NULL;
	}
}

static void reg_mr(struct bf_backend *b, const struct bf_record *call, struct object *mr)
{
	int fd = -1;

	if (GET(call, BACKING) == BF_BACKING_DMABUF) {
		fd = backend_make_dmabuf(
			b->devices, (void *)(uintptr_t)(GET(call, ADDRESS) - GET(call, OFFSET)),
			GET(call, FILE_LEN));
		if (fd < 0) {
			b->reply->text = "no dma-buf could be made";
			backend_created(b, mr, NULL);
			return;
		}
		errno = 0;
	}
	backend_created_mr(b, mr, register_memory(b, call, fd));
	if (fd >= 0)
		close(fd);
}

static void alloc_null_mr(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
			  struct object *mr)
{
	backend_created_mr(b, mr, ibv_alloc_null_mr(mr->pd->handle));
}

static void import_mr(struct bf_backend *b, const struct bf_record *call, struct object *mr)
{
	const struct ibv_mr *original = HANDLE(b, call, TARGET);

	backend_created_mr(b, mr, ibv_import_mr(mr->pd->handle, original->handle));
}

static void rereg_mr(struct bf_backend *b, const struct bf_record *call, struct object *mr)
{
	int returned = ibv_rereg_mr(mr->handle, GET(call, CHANGE), HANDLE(b, call, PD),
				    (void *)(uintptr_t)GET(call, ADDRESS), GET(call, LEN),
				    GET(call, ACCESS));

	/* The return value is an ibv_rereg_mr_err_code, and the cause is in errno. */
	backend_returned(b, returned ? -1 : 0);
	SET(b->reply, RETURNED, (int64_t)returned);
	SET(b->reply, REREG_CODE, -(uint32_t)returned);
	report_mr(b, mr);
}

static void advise_mr(struct bf_backend *b, const struct bf_record *call,
		      BF_UNUSED struct object *object)
{
	backend_returned(b, ibv_advise_mr(OBJECT(b, call, PD)->handle, GET(call, ADVICE),
					  GET(call, ADVICE_FLAGS), (struct ibv_sge *)call->sges,
					  call->sge_count));
}

static void alloc_mw(struct bf_backend *b, const struct bf_record *call, struct object *mw)
{
	struct ibv_mw *handle = ibv_alloc_mw(mw->pd->handle, GET(call, MW_TYPE));

	if (backend_created(b, mw, handle))
		return;
	report_domain(b, mw, handle->context, handle->pd);
	SET(b->reply, MW_TYPE, handle->type);
	SET(b->reply, RKEY, handle->rkey);
}

backend_calls backend_region_calls = {
	[BF_OP_REG_MR] = reg_mr,	 [BF_OP_ALLOC_NULL_MR] = alloc_null_mr,
	[BF_OP_IMPORT_MR] = import_mr,	 [BF_OP_REREG_MR] = rereg_mr,
	[BF_OP_ADVISE_MR] = advise_mr,	 [BF_OP_ALLOC_MW] = alloc_mw,
#ifdef HAVE_REG_MR_EX
	[BF_OP_ALLOC_DMAH] = alloc_dmah, [BF_OP_ALLOC_BUF] = alloc_buf,
	[BF_OP_EXPORT_FD] = export_fd,
#endif
};
