/* Creates, maps, imports and destroys the DevX objects that a program names. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/backend/dmabuf.h"
#include "harness/backend/providers/mlx5/devx_calls.h"

static int destroy(struct object *object)
{
	void *handle = object->handle;

	/* clang-format off */
	switch (devx_family(object)) {
	case BF_FAMILY_UMEM:	      return mlx5dv_devx_umem_dereg(handle);
	case BF_FAMILY_RESERVED_QPN:  return mlx5dv_reserved_qpn_dealloc(handle, object->devx.number);
	case BF_FAMILY_MSI_VECTOR:    return mlx5dv_devx_free_msi_vector(handle);
	case BF_FAMILY_EQ:	      return mlx5dv_devx_destroy_eq(handle);
	case BF_FAMILY_OBJ:	      return mlx5dv_devx_obj_destroy(handle);
	case BF_FAMILY_UAR:	      mlx5dv_devx_free_uar(handle); return 0;
	case BF_FAMILY_VAR:	      mlx5dv_free_var(handle); return 0;
	case BF_FAMILY_PACING:	      mlx5dv_pp_free(handle); return 0;
	default:		      devx_destroy_channel(object); return 0;
	}
	/* clang-format on */
}

static const struct object_ops ops = { .destroy = destroy };

/* Puts the public members of a new handle into a record. */
static void read_members(enum bf_devx_family family, const void *handle, struct bf_record *record)
{
	const struct mlx5dv_devx_uar *uar = handle;
	const struct mlx5dv_var *var = handle;

	if (family == BF_FAMILY_UMEM)
		SET(record, DEVX_NUMBER, ((const struct mlx5dv_devx_umem *)handle)->umem_id);
	if (family == BF_FAMILY_PACING)
		SET(record, DEVX_NUMBER, ((const struct mlx5dv_pp *)handle)->index);
	if (family == BF_FAMILY_UAR) {
		SET(record, DEVX_NUMBER, uar->page_id);
		SET(record, DEVX_BYTES,
		    (uint32_t)((uintptr_t)uar->reg_addr - (uintptr_t)uar->base_addr));
	}
	if (family == BF_FAMILY_VAR) {
		SET(record, DEVX_NUMBER, var->page_id);
		SET(record, DEVX_BYTES, var->length);
	}
}

static void conclude(struct bf_backend *b, struct object *object, void *handle)
{
	object->ops = &ops;
	if (!backend_created(b, object, handle))
		read_members(devx_family(object), handle, b->reply);
}

void devx_reg_umem(struct bf_backend *b, const struct bf_record *call, struct object *umem)
{
	struct ibv_context *context = backend_context(b, umem->side);
	struct mlx5dv_devx_umem_in in = {
		.addr = (void *)(uintptr_t)GET(call, ADDRESS),
		.size = GET(call, LEN),
		.access = GET(call, ACCESS),
		.pgsz_bitmap = HAS(call, UMEM_PAGE_SIZES) ? GET(call, UMEM_PAGE_SIZES) : UINT64_MAX,
		.comp_mask = (GET(call, UMEM_SOURCE) ? MLX5DV_UMEM_MASK_DMABUF : 0) |
			     (GET(call, DEVX_UNKNOWN_FLAG) ? BF_DEVX_UNKNOWN_FLAG : 0),
		.dmabuf_fd =
			GET(call, UMEM_SOURCE) == BF_UMEM_WRONG_DESCRIPTOR ? context->async_fd : -1,
	};

	if (GET(call, UMEM_SOURCE) == BF_UMEM_DMABUF) {
		in.dmabuf_fd = backend_make_dmabuf(
			b->devices, (uint8_t *)in.addr - GET(call, OFFSET), GET(call, FILE_LEN));
		in.addr = (void *)(uintptr_t)GET(call, OFFSET);
		b->reply->text = in.dmabuf_fd < 0 ? "no dma-buf could be made" : NULL;
		errno = 0;
	}
	conclude(b, umem,
		 bf_umem_needs_ex(call)
			 ? mlx5dv_devx_umem_reg_ex(context, &in)
			 : mlx5dv_devx_umem_reg(context, in.addr, in.size, in.access));
	if (GET(call, UMEM_SOURCE) == BF_UMEM_DMABUF && in.dmabuf_fd >= 0)
		close(in.dmabuf_fd);
	umem->devx.number = GET(b->reply, DEVX_NUMBER);
}

static void create_by_command(struct bf_backend *b, const struct bf_record *call,
			      struct object *object)
{
	struct ibv_context *context = backend_context(b, object->side);
	struct devx_exchange x = devx_begin(b, call, object->side);
	size_t in_len = x.command.in_len, out_len = x.command.out_len;

	errno = 0;
	if (object->devx.object == BF_DEVX_EQ)
		conclude(b, object, mlx5dv_devx_create_eq(context, x.in, in_len, x.out, out_len));
	else
		conclude(b, object, mlx5dv_devx_obj_create(context, x.in, in_len, x.out, out_len));
	devx_finish(b, &x);
}

static void create_pacing(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	size_t length = HAS(call, IN_LEN) ? GET(call, IN_LEN) : BF_DEVX_PACING_CONTEXT;
	uint32_t rate = htobe32(GET(call, PACING_RATE));
	void *pacing = memcpy(bf_alloc(BF_MAX(length, 1), 1), &rate, BF_MIN(length, sizeof(rate)));

	errno = 0;
	conclude(b, object,
		 mlx5dv_pp_alloc(backend_context(b, object->side), length, pacing,
				 bf_devx_flags(call)));
	free(pacing);
}

/* A number has no handle, so its context stands for one. */
static void reserve_qpn(struct bf_backend *b, struct object *object)
{
	struct ibv_context *context = backend_context(b, object->side);
	uint32_t number = UINT32_MAX;

	if (backend_returned(b, mlx5dv_reserved_qpn_alloc(context, &number)))
		return;
	conclude(b, object, context);
	SET(b->reply, DEVX_NUMBER, number);
}

void devx_create(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	struct ibv_context *context = backend_context(b, object->side);

	object->devx.object = GET(call, DEVX_OBJECT);
	switch (devx_family(object)) {
	case BF_FAMILY_UAR:
		conclude(b, object, mlx5dv_devx_alloc_uar(context, bf_devx_flags(call)));
		break;
	case BF_FAMILY_VAR:
		conclude(b, object, mlx5dv_alloc_var(context, bf_devx_flags(call)));
		break;
	case BF_FAMILY_MSI_VECTOR:
		conclude(b, object, mlx5dv_devx_alloc_msi_vector(context));
		break;
	case BF_FAMILY_CMD_COMP:
	case BF_FAMILY_EVENT_CHANNEL:
		conclude(b, object, devx_create_channel(b, call, object));
		break;
	case BF_FAMILY_PACING:
		create_pacing(b, call, object);
		break;
	case BF_FAMILY_RESERVED_QPN:
		reserve_qpn(b, object);
		break;
	default:
		create_by_command(b, call, object);
	}
	object->devx.number = GET(b->reply, DEVX_NUMBER);
}

void devx_free_qpn(struct bf_backend *b, const struct bf_record *call,
		   BF_UNUSED struct object *object)
{
	backend_returned(b, mlx5dv_reserved_qpn_dealloc(backend_context(b, GET(call, SIDE)),
							GET(call, DEVX_NUMBER)));
}

void devx_map(struct bf_backend *b, BF_UNUSED const struct bf_record *call, struct object *object)
{
	const struct mlx5dv_devx_uar *uar = object->handle;
	const struct mlx5dv_var *var = object->handle;
	bool is_var = devx_family(object) == BF_FAMILY_VAR;
	size_t length = is_var ? var->length : (size_t)getpagesize();
	void *page =
		mmap(NULL, length, PROT_WRITE, MAP_SHARED, backend_context(b, object->side)->cmd_fd,
		     is_var ? var->mmap_off : uar->mmap_off);

	devx_returned_errno(b, page == MAP_FAILED || munmap(page, length));
}

#ifdef HAVE_MLX5_DEVX_EXPORT
void devx_export_uar(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *uar)
{
	int descriptor;

	backend_note_descriptors(b);
	errno = 0;
	descriptor = mlx5dv_devx_uar_export_dmabuf_fd(uar->handle);
	devx_returned_errno(b, descriptor < 0 || close(descriptor));
}

static size_t export_size(enum bf_devx_family family)
{
	struct mlx5dv_export_sizes sizes;

	mlx5dv_get_export_sizes(&sizes);
	if (family == BF_FAMILY_UMEM)
		return sizes.devx_umem_attrs_size;
	return family == BF_FAMILY_VAR ? sizes.var_attrs_size : sizes.devx_obj_attrs_size;
}

static int export(enum bf_devx_family family, void *handle, void *data)
{
	if (family == BF_FAMILY_UMEM)
		return mlx5dv_devx_umem_export(handle, data);
	return family == BF_FAMILY_VAR ? mlx5dv_var_export(handle, data)
				       : mlx5dv_devx_obj_export(handle, data);
}

static void *import(enum bf_devx_family family, struct ibv_context *context, void *data)
{
	if (family == BF_FAMILY_UMEM)
		return mlx5dv_devx_umem_import(context, data);
	if (family == BF_FAMILY_VAR)
		return mlx5dv_var_import(context, data);
	return mlx5dv_devx_obj_import(context, data);
}

static void unimport(enum bf_devx_family family, void *handle)
{
	if (family == BF_FAMILY_UMEM)
		mlx5dv_devx_umem_unimport(handle);
	else if (family == BF_FAMILY_VAR)
		mlx5dv_var_unimport(handle);
	else
		mlx5dv_devx_obj_unimport(handle);
}

static uint32_t kernel_handle(const void *object)
{
	struct mlx5dv_devx direct = { .handle = UINT32_MAX };

	mlx5dv_init_obj(&(struct mlx5dv_obj){ .devx = { .in = (void *)object, .out = &direct } },
			MLX5DV_OBJ_DEVX);
	return direct.handle;
}

static bool has_same_members(enum bf_devx_family family, const void *one, const void *other)
{
	if (family == BF_FAMILY_UMEM)
		return !memcmp(one, other, sizeof(struct mlx5dv_devx_umem));
	if (family == BF_FAMILY_VAR)
		return !memcmp(one, other, sizeof(struct mlx5dv_var));
	return kernel_handle(one) != UINT32_MAX && kernel_handle(one) == kernel_handle(other);
}

/* The exports have a guard behind them, which shows a size that is too small. */
void devx_reimport(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	enum bf_devx_family family = devx_family(object);
	size_t size = export_size(family), room = size + BF_DEVX_HEADER;
	uint8_t *first = devx_new_answer(room), *second = devx_new_answer(room);
	int returned = export(family, object->handle, first);
	void *imported = returned ? NULL : import(family, backend_context(b, object->side), first);

	if (returned)
		backend_returned(b, returned);
	else
		devx_returned_errno(b, !imported);
	if (imported) {
		SET(b->reply, SAME_IMPORT,
		    !export(family, imported, second) && !memcmp(first, second, room) &&
			    devx_written(first, room) <= size &&
			    has_same_members(family, object->handle, imported));
		unimport(family, GET(call, KEEP_IMPORT) ? object->handle : imported);
		object->handle = GET(call, KEEP_IMPORT) ? imported : object->handle;
	}
	free(first);
	free(second);
}
#endif
