/* Indirect mkeys: their calls, and the request that sets their rights, layout and signature. */
#include "harness/backend/providers/mlx5/mlx5.h"
#include "harness/backend/threads.h"
#include "harness/trace/setters.h"

#define INVALID_SEED 0x1234
#define UNDEFINED_BIT (1U << 30)

struct signature_domain {
	struct mlx5dv_sig_block_domain domain;
	struct mlx5dv_sig_t10dif dif;
	struct mlx5dv_sig_crc crc;
};

static uint32_t undefined_bit(const struct bf_record *request, enum bf_setters member)
{
	return GET(request, SETTERS) == member ? UNDEFINED_BIT : 0;
}

static int destroy_mkey(struct object *mkey)
{
	return OVERLAPPING(mlx5dv_destroy_mkey(mkey->handle));
}

void mlx5_create_mkey(struct bf_backend *b, const struct bf_record *call, struct object *mkey)
{
	static const struct object_ops ops = { .destroy = destroy_mkey };
	struct mlx5dv_mkey_init_attr attributes = {
		.pd = mkey->pd->handle,
		.create_flags = GET(call, MKEY_FLAGS),
		.max_entries = GET(call, MAX_ENTRIES),
	};
	struct mlx5dv_mkey *handle = OVERLAPPING(mlx5dv_create_mkey(&attributes));

	mkey->ops = &ops;
	if (backend_created(b, mkey, handle))
		return;
	SET(b->reply, LKEY, handle->lkey);
	SET(b->reply, RKEY, handle->rkey);
	SET(b->reply, MAX_ENTRIES, attributes.max_entries);
}

void mlx5_check_mkey(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *mkey)
{
	struct mlx5dv_mkey_err found = { 0 };

	if (!backend_returned(b, mlx5dv_mkey_check(mkey->handle, &found))) {
		SET(b->reply, ERROR, found.err_type);
		SET(b->reply, ACTUAL, found.err.sig.actual_value);
		SET(b->reply, EXPECTED, found.err.sig.expected_value);
		SET(b->reply, OFFSET, found.err.sig.offset);
	}
}

static enum mlx5dv_block_size block_size(uint64_t bytes)
{
	static const uint64_t sizes[] = {
		[MLX5DV_BLOCK_SIZE_512] = 512,	 [MLX5DV_BLOCK_SIZE_520] = 520,
		[MLX5DV_BLOCK_SIZE_4048] = 4048, [MLX5DV_BLOCK_SIZE_4096] = 4096,
		[MLX5DV_BLOCK_SIZE_4160] = 4160,
	};
	unsigned code = 0;

	while (code < BF_COUNT(sizes) && sizes[code] != bytes)
		code++;
	return code;
}

static uint64_t seed_of(const struct bf_record *request, uint64_t ones)
{
	if (GET(request, SEED) == BF_SEED_INVALID)
		return INVALID_SEED;
	return GET(request, SEED) == BF_SEED_ONES ? ones : 0;
}

static const struct mlx5dv_sig_block_domain *describe_domain(struct signature_domain *out,
							     const struct bf_record *request,
							     enum bf_signature kind, uint64_t block)
{
	static const enum mlx5dv_sig_crc_type crc_types[] = {
		[BF_SIGNATURE_CRC32] = MLX5DV_SIG_CRC_TYPE_CRC32,
		[BF_SIGNATURE_CRC32C] = MLX5DV_SIG_CRC_TYPE_CRC32C,
		[BF_SIGNATURE_CRC64] = MLX5DV_SIG_CRC_TYPE_CRC64_XP10,
	};

	if (kind == BF_SIGNATURE_NONE)
		return NULL;
	*out = (struct signature_domain){
		.domain = { .block_size = block_size(block),
			    .comp_mask = undefined_bit(request, BF_SETTERS_DOMAIN_MASK) },
	};
	if (kind == BF_SIGNATURE_T10DIF_CRC || kind == BF_SIGNATURE_T10DIF_CSUM) {
		out->dif.bg_type = kind == BF_SIGNATURE_T10DIF_CRC ? MLX5DV_SIG_T10DIF_CRC
								   : MLX5DV_SIG_T10DIF_CSUM;
		out->dif.bg = seed_of(request, UINT16_MAX);
		out->dif.app_tag = GET(request, APP_TAG);
		out->dif.ref_tag = GET(request, REF_TAG);
		out->dif.flags = GET(request, DIF_FLAGS);
		out->domain.sig_type = MLX5DV_SIG_TYPE_T10DIF;
		out->domain.sig.dif = &out->dif;
	} else {
		out->crc.type = crc_types[kind];
		out->crc.seed =
			seed_of(request, kind == BF_SIGNATURE_CRC64 ? UINT64_MAX : UINT32_MAX);
		out->domain.sig_type = MLX5DV_SIG_TYPE_CRC;
		out->domain.sig.crc = &out->crc;
	}
	return &out->domain;
}

static void set_signature(struct mlx5dv_qp_ex *qp, const struct bf_record *request)
{
	struct signature_domain memory, wire;
	struct mlx5dv_sig_block_attr attributes = {
		.mem = describe_domain(&memory, request, GET(request, MEM_SIG),
				       GET(request, BLOCK)),
		.wire = describe_domain(&wire, request, GET(request, WIRE_SIG),
					GET(request, WIRE_BLOCK)),
		.flags = (HAS(request, COPY_MASK) ? MLX5DV_SIG_BLOCK_ATTR_FLAG_COPY_MASK : 0) |
			 undefined_bit(request, BF_SETTERS_SIG_FLAGS),
		.check_mask = GET(request, CHECK_MASK),
		.copy_mask = GET(request, COPY_MASK),
		.comp_mask = undefined_bit(request, BF_SETTERS_SIG_MASK),
	};

	mlx5dv_wr_set_mkey_sig_block(qp, &attributes);
}

static void read_pieces(const struct bf_record *request, struct mlx5dv_mr_interleaved *pieces)
{
	for (size_t i = 0; i < request->sge_count; i++)
		pieces[i] = (struct mlx5dv_mr_interleaved){
			.addr = request->sges[i].address,
			.bytes_count = request->sges[i].length,
			.bytes_skip = GET(request, SKIP),
			.lkey = request->sges[i].key,
		};
}

/* With an mkey, this is the older builder, which also sets the rights. */
static void set_layout(struct mlx5dv_qp_ex *qp, const struct bf_record *request,
		       struct mlx5dv_mkey *mkey)
{
	uint32_t access = GET(request, ACCESS), rounds = GET(request, ROUNDS);
	bool is_list = GET(request, LAYOUT) == BF_LAYOUT_LIST;
	struct ibv_sge *list = (struct ibv_sge *)request->sges;
	struct mlx5dv_mr_interleaved pieces[BF_MAX_SGES];
	size_t count = request->sge_count;

	read_pieces(request, pieces);
	if (mkey && is_list)
		mlx5dv_wr_mr_list(qp, mkey, access, count, list);
	else if (mkey)
		mlx5dv_wr_mr_interleaved(qp, mkey, access, rounds, count, pieces);
	else if (is_list)
		mlx5dv_wr_set_mkey_layout_list(qp, count, list);
	else
		mlx5dv_wr_set_mkey_layout_interleaved(qp, rounds, count, pieces);
}

void mlx5_build_mkey(struct bf_backend *b, const struct object *queue,
		     const struct bf_record *request)
{
	struct mlx5dv_qp_ex *qp = mlx5dv_qp_ex_from_ibv_qp_ex(queue->qp_ex);
	struct mlx5dv_mkey_conf_attr options = {
		.conf_flags = (GET(request, RESET_SIG) ? MLX5DV_MKEY_CONF_FLAG_RESET_SIG_ATTR : 0) |
			      undefined_bit(request, BF_SETTERS_CONF_FLAGS),
		.comp_mask = undefined_bit(request, BF_SETTERS_CONF_MASK),
	};
	struct mlx5dv_mkey *mkey = OBJECT(b, request, MKEY)->handle;
	enum bf_mkey_setter setters[BF_MOST_SETTERS];
	size_t count = bf_mkey_setters(request, setters);

	if (HAS(request, RKEY))
		mkey->lkey = mkey->rkey = GET(request, RKEY);
	if (GET(request, BUILDER) == BF_BUILDER_LEGACY) {
		set_layout(qp, request, mkey);
		return;
	}
	mlx5dv_wr_mkey_configure(qp, mkey, count, &options);
	for (size_t i = 0; i < count; i++) {
		if (setters[i] == BF_SET_ACCESS)
			mlx5dv_wr_set_mkey_access_flags(qp, GET(request, ACCESS));
		else if (setters[i] == BF_SET_LAYOUT)
			set_layout(qp, request, NULL);
		else
			set_signature(qp, request);
	}
}
