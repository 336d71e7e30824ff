#include "src/vnic/device/mlx5/umr.h"

#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/layout.h"
#include "src/vnic/device/mlx5/tag_list.h"
#include "src/vnic/device/outcomes.h"

#define REPEAT_BLOCK 0x400
#define SIGNATURE_ON (1U << 30)
#define EXPECTED_ERROR_COUNT (1U << 26)
#define MASK(name) MLX5_WQE_UMR_CTRL_MKEY_MASK_##name
#define UMR_MASK                                                                                   \
	(MASK(LEN) | MASK(START_ADDR) | MASK(SIG_ERR) | MASK(BSF_ENABLE) | MASK(MKEY) |            \
	 MASK(QPN) | MASK(ACCESS_LOCAL_WRITE) | MASK(ACCESS_REMOTE_READ) |                         \
	 MASK(ACCESS_REMOTE_WRITE) | MASK(ACCESS_ATOMIC) | MASK(FREE))
#define FLAG(name) MLX5_WQE_UMR_CTRL_FLAG_##name
#define UMR_FLAGS (FLAG(INLINE) | FLAG(CHECK_FREE) | FLAG(TRNSLATION_OFFSET) | FLAG(CHECK_QPN))
#define ENTRIES_OF_BLOCK 4
#define RIGHT(name) MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_##name

/* The "byte stream format", which describes a signature. */
struct bsf {
	uint8_t size_and_flags;
#define BSF_SAME_STRUCTURE 0x10
#define BSF_WITH_DIF_PARTS 0x80
	uint8_t check_mask;
	uint8_t wire_block; /* or the copy mask, if the structure is the same */
	uint8_t memory_block;
	uint32_t raw_size;
	uint32_t wire_format; /* in the top byte; the rest is a PSV */
	uint32_t memory_format;
#define BSF_SEED_IS_ZERO 0x01
#define BSF_REPEATS 0x02
#define BSF_CRC32 0x20
#define BSF_CRC32C 0x40
#define BSF_CRC64 0x50
	uint8_t extension[16];
	struct bsf_dif {
		uint16_t valid;
#define DIF_VALID 0x8000
#define DIF_REFRESH 0x4000
		uint16_t app_tag;
		uint32_t ref_tag;
		uint8_t guard;
#define DIF_CRC 1
#define DIF_CHECKSUM 2
		uint8_t seed;
#define DIF_SEED_IS_ONES 0x08
#define DIF_REPEATS 0x80
		uint8_t reserved[3];
		uint8_t flags;
#define DIF_ESCAPE_APP 0x01
#define DIF_ESCAPE_APP_AND_REF 0x02
#define DIF_REMAP 0x40
		uint16_t app_tag_mask;
	} wire_dif, memory_dif;
};

struct umr {
	const struct mlx5_wqe_umr_ctrl_seg *control;
	const struct mlx5_wqe_mkey_context_seg *context;
	uint64_t mask;
	bool frees;
	const struct mlx5_wqe_umr_klm_seg *entries;
	uint32_t entry_count;
	const struct bsf *bsf;
};

static bool parse(const struct nic_send *send, struct umr *umr)
{
	const uint8_t *end = send->bytes + send->byte_count;
	uint32_t room;

	umr->control = (const void *)(send->bytes + MLX5_SEGMENT);
	umr->context = (const void *)(umr->control + 1);
	umr->entries = &umr->context->inseg->klm;
	umr->mask = be64toh(umr->control->mkey_mask);
	umr->frees = (umr->mask & MASK(FREE)) && (umr->context->free & MLX5_WQE_MKEY_CONTEXT_FREE);
	umr->entry_count = be16toh(umr->control->klm_octowords);
	umr->bsf = NULL;
	room = (end - (const uint8_t *)umr->entries) / MLX5_SEGMENT;
	if (umr->entry_count > room || !(umr->control->flags & MLX5_WQE_UMR_CTRL_FLAG_INLINE))
		return false;
	/* The device changes a translation only from its start. */
	if (umr->control->flags & MLX5_WQE_UMR_CTRL_FLAG_TRNSLATION_OFFSET)
		return !umr->control->translation_offset;
	if (!umr->control->bsf_octowords)
		return true;
	umr->bsf = (const void *)(umr->entries + umr->entry_count);
	return be16toh(umr->control->bsf_octowords) == sizeof(*umr->bsf) / MLX5_SEGMENT &&
	       room - umr->entry_count >= sizeof(*umr->bsf) / MLX5_SEGMENT;
}

unsigned bf_mlx5_rights_after(uint64_t mask, uint8_t flags, unsigned rights)
{
	static const struct {
		uint32_t mask;
		uint8_t flag;
		unsigned right;
	} table[] = {
		{ MASK(ACCESS_LOCAL_WRITE), RIGHT(LOCAL_WRITE), IBV_ACCESS_LOCAL_WRITE },
		{ MASK(ACCESS_REMOTE_READ), RIGHT(REMOTE_READ), IBV_ACCESS_REMOTE_READ },
		{ MASK(ACCESS_REMOTE_WRITE), RIGHT(REMOTE_WRITE), IBV_ACCESS_REMOTE_WRITE },
		{ MASK(ACCESS_ATOMIC), RIGHT(ATOMIC), IBV_ACCESS_REMOTE_ATOMIC },
	};

	for (size_t i = 0; i < BF_COUNT(table); i++)
		if (mask & table[i].mask)
			rights = (rights & ~table[i].right) |
				 (flags & table[i].flag ? table[i].right : 0);
	return rights;
}

static unsigned rights_after(const struct umr *umr, unsigned rights)
{
	return bf_mlx5_rights_after(umr->mask, umr->context->access_flags, rights);
}

/*
 * Whatever this lets through, each access through the window meets the MR's key again. The driver
 * does not tell the device whether an MR allows binds.
 */
static enum ibv_wc_status check_bind(struct nic_qp *qp, const struct umr *umr)
{
	const struct nic_device *device = qp->object.device;
	bool writes = rights_after(umr, 0) & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC);
	struct nic_access access = {
		.qp = qp,
		.pd = qp->pd,
		.right = writes ? IBV_ACCESS_LOCAL_WRITE : 0,
		.is_bind = true,
	};
	const struct nic_key *region =
		umr->entry_count ? bf_nic_key_find(device, be32toh(umr->entries->mkey)) : NULL;
	struct nic_sge range;

	if (!region)
		return IBV_WC_MW_BIND_ERR;
	range = (struct nic_sge){ region->start, 0, region->value };
	if (NIC_OUTCOME(device, bind_range)) {
		range.address = be64toh(umr->entries->address);
		range.length = be32toh(umr->entries->byte_count);
	}
	if (bf_nic_key_check(&access, range.key, range.address, range.length))
		return IBV_WC_SUCCESS;
	access.right = 0;
	return bf_nic_key_check(&access, range.key, range.address, range.length)
		       ? NIC_OUTCOME(device, bind_without_rights)
		       : IBV_WC_MW_BIND_ERR;
}

static enum ibv_wc_status check_window(struct nic_qp *qp, const struct nic_key *window,
				       const struct umr *umr)
{
	/* Only requests for a type 2 window name a QP. */
	if (!(umr->mask & MASK(QPN)) != (window->window_type == IBV_MW_TYPE_1))
		return IBV_WC_MW_BIND_ERR;
	if (!umr->frees)
		return check_bind(qp, umr);
	/* libmlx5 writes a type 2 bind of no bytes as it does a local invalidate. */
	if (window->window_type == IBV_MW_TYPE_2 && !window->is_valid)
		return NIC_OUTCOME(qp->object.device, empty_bind);
	return IBV_WC_SUCCESS;
}

static bool may_change(struct nic_qp *qp, const struct nic_key *key, uint32_t named,
		       const struct umr *umr)
{
	uint8_t flags = umr->control->flags;

	if (!key || key->is_region || key->pd != qp->pd)
		return false;
	if ((flags & MLX5_WQE_UMR_CTRL_FLAG_CHECK_FREE) && key->is_valid)
		return false;
	return !(flags & MLX5_WQE_UMR_CTRL_FLAG_CHECK_QPN) ||
	       (key->value == named &&
		(!key->is_valid || !key->bound_qp || key->bound_qp == qp->object.number));
}

static struct mlx5_piece repeated_piece(const struct mlx5_wqe_umr_repeat_ent_seg *entry)
{
	return (struct mlx5_piece){ be64toh(entry->va), be16toh(entry->byte_count),
				    be16toh(entry->stride), be32toh(entry->memkey) };
}

static struct mlx5_piece listed_piece(const struct mlx5_wqe_umr_klm_seg *entry)
{
	return (struct mlx5_piece){ be64toh(entry->address), be32toh(entry->byte_count), 0,
				    be32toh(entry->mkey) };
}

static bool read_pieces(const struct umr *umr, struct mlx5_key *mkey)
{
	const struct mlx5_wqe_umr_repeat_block_seg *block = (const void *)umr->entries;
	bool repeats = be32toh(block->op) == REPEAT_BLOCK;
	uint32_t count = repeats ? be16toh(block->num_ent) : umr->entry_count;
	struct mlx5_piece *pieces;

	if (count + repeats > umr->entry_count)
		return false;
	pieces = bf_nic_alloc(count * sizeof(*pieces));
	if (!pieces)
		return false;
	bf_mlx5_free_pieces(mkey);
	mkey->pieces = pieces;
	mkey->count = count;
	mkey->rounds = repeats ? be32toh(block->repeat_count) : 1;
	mkey->round_length = 0;
	for (uint32_t i = 0; i < count; i++) {
		pieces[i] = repeats ? repeated_piece(&block->entries[i])
				    : listed_piece(&umr->entries[i]);
		mkey->round_length += pieces[i].length;
	}
	return true;
}

static bool read_domain(uint8_t block, uint32_t format_and_psv, const struct bsf_dif *dif,
			struct bf_mlx5_domain *domain)
{
	static const uint32_t block_sizes[] = { 0, 512, 520, 4096, 4160, 0, 4048 };
	static const enum bf_mlx5_guard crcs[16] = {
		[BSF_CRC32 >> 4] = BF_MLX5_GUARD_CRC32,
		[BSF_CRC32C >> 4] = BF_MLX5_GUARD_CRC32C,
		[BSF_CRC64 >> 4] = BF_MLX5_GUARD_CRC64,
	};
	uint8_t format = be32toh(format_and_psv) >> 24;

	*domain = (struct bf_mlx5_domain){ .guard = crcs[format >> 4],
					   .seed_is_ones = !(format & BSF_SEED_IS_ZERO) };
	if (be16toh(dif->valid) & DIF_VALID) {
		domain->guard =
			dif->guard == DIF_CRC ? BF_MLX5_GUARD_DIF_CRC : BF_MLX5_GUARD_DIF_CHECKSUM;
		domain->seed_is_ones = dif->seed & DIF_SEED_IS_ONES;
		domain->remap = dif->flags & DIF_REMAP;
		domain->app_tag = be16toh(dif->app_tag);
		domain->ref_tag = be32toh(dif->ref_tag);
		if (dif->flags & DIF_ESCAPE_APP)
			domain->escape = BF_MLX5_ESCAPE_APP;
		if (dif->flags & DIF_ESCAPE_APP_AND_REF)
			domain->escape = BF_MLX5_ESCAPE_APP_AND_REF;
	}
	if (!domain->guard)
		return !format;
	domain->block_size = block < BF_COUNT(block_sizes) ? block_sizes[block] : 0;
	return domain->block_size;
}

static bool read_signature(const struct bsf *bsf, struct bf_mlx5_signature *signature)
{
	bool is_same = bsf->size_and_flags & BSF_SAME_STRUCTURE;

	signature->check_mask = bsf->check_mask;
	signature->copy_mask = is_same ? bsf->wire_block : 0;
	return read_domain(bsf->memory_block, bsf->memory_format, &bsf->memory_dif,
			   &signature->memory) &&
	       read_domain(is_same ? bsf->memory_block : bsf->wire_block, bsf->wire_format,
			   &bsf->wire_dif, &signature->wire) &&
	       (!is_same ||
		bf_mlx5_field_size(&signature->memory) == bf_mlx5_field_size(&signature->wire));
}

static void invert_crc_seed(struct bf_mlx5_domain *domain)
{
	if (domain->guard != BF_MLX5_GUARD_DIF_CRC && domain->guard != BF_MLX5_GUARD_DIF_CHECKSUM)
		domain->seed_is_ones = !domain->seed_is_ones;
}

/* What a PSV must start from: a CRC's seed, or the guard's seed and the two tags. */
static uint64_t first_psv_value(const struct bf_mlx5_domain *domain)
{
	uint64_t seed = domain->seed_is_ones ? UINT64_MAX : 0;

	if (domain->guard == BF_MLX5_GUARD_DIF_CRC || domain->guard == BF_MLX5_GUARD_DIF_CHECKSUM)
		return seed << 48 | (uint64_t)domain->app_tag << 32 | domain->ref_tag;
	return domain->guard == BF_MLX5_GUARD_CRC64 ? seed : seed << 32;
}

static void expect_psv(struct nic_qp *qp, const struct bf_mlx5_domain *domain,
		       uint32_t format_and_psv)
{
	struct mlx5_qp *mlx5 = qp->object.data;

	if (domain->guard)
		mlx5->run.psvs[mlx5->run.psv_count++] =
			(struct mlx5_psv_value){ be32toh(format_and_psv) & MLX5_24_BITS,
						 first_psv_value(domain) };
}

static bool apply_signature(struct nic_qp *qp, const struct umr *umr, struct mlx5_key *mkey)
{
	uint32_t flags = be32toh(umr->context->flags_pd);
	struct bf_mlx5_signature signature;

	if (umr->bsf) {
		if (!mkey->may_sign || !read_signature(umr->bsf, &signature))
			return false;
		((struct mlx5_qp *)qp->object.data)->run.psv_count = 0;
		expect_psv(qp, &signature.memory, umr->bsf->memory_format);
		expect_psv(qp, &signature.wire, umr->bsf->wire_format);
		if (NIC_OUTCOME(qp->object.device, crc_seed)) {
			invert_crc_seed(&signature.memory);
			invert_crc_seed(&signature.wire);
		}
		mkey->signature = signature;
	}
	if (umr->mask & MASK(BSF_ENABLE))
		mkey->signs = flags & SIGNATURE_ON;
	if (!mkey->signature.memory.guard && !mkey->signature.wire.guard)
		mkey->signs = false;
	if (umr->mask & MASK(SIG_ERR))
		mkey->expected_error_count = flags & EXPECTED_ERROR_COUNT;
	return true;
}

static void apply(const struct umr *umr, struct nic_key *key)
{
	struct mlx5_key *mkey = key->object.data;
	uint32_t qp_and_tag = be32toh(umr->context->qpn_mkey);

	if (umr->frees && NIC_LIES(skip_invalidation))
		return;
	if (umr->mask & MASK(FREE))
		key->is_valid = !umr->frees;
	if (umr->mask & MASK(MKEY))
		key->value = (key->value & ~0xffU) | (qp_and_tag & 0xff);
	if (umr->mask & MASK(QPN))
		key->bound_qp = qp_and_tag >> 8 == MLX5_ANY_QP ? 0 : qp_and_tag >> 8;
	if (umr->mask & MASK(START_ADDR))
		key->start = be64toh(umr->context->start_addr);
	if (umr->mask & MASK(LEN))
		mkey->memory_length = be64toh(umr->context->len);
	key->rights = rights_after(umr, key->rights);
	key->layout = &bf_mlx5_layout;
	/* The layout finds the end of a signature key, whose addresses count bytes on the wire. */
	key->length = mkey->signs ? UINT64_MAX / 4 : mkey->memory_length;
}

static bool dif_is_sound(const struct bsf_dif *dif)
{
	if (!(be16toh(dif->valid) & DIF_VALID))
		return bf_nic_is_blank(dif, sizeof(*dif));
	return be16toh(dif->valid) == (DIF_VALID | DIF_REFRESH) &&
	       (dif->guard == DIF_CRC || dif->guard == DIF_CHECKSUM) &&
	       (dif->seed & ~DIF_SEED_IS_ONES) == DIF_REPEATS &&
	       bf_nic_is_blank(dif->reserved, sizeof(dif->reserved)) &&
	       !(dif->flags & ~(DIF_ESCAPE_APP | DIF_ESCAPE_APP_AND_REF | DIF_REMAP)) &&
	       dif->app_tag_mask == UINT16_MAX;
}

static bool format_is_sound(uint32_t format_and_psv)
{
	uint8_t format = be32toh(format_and_psv) >> 24;

	return !format || (format & 0xf & ~BSF_SEED_IS_ZERO) == BSF_REPEATS;
}

/* The device has only the signatures that cover every block of a key alike. */
static bool bsf_is_sound(const struct bsf *bsf)
{
	return (bsf->size_and_flags & ~BSF_SAME_STRUCTURE) == BSF_WITH_DIF_PARTS &&
	       bsf->raw_size == UINT32_MAX &&
	       bf_nic_is_blank(bsf->extension, sizeof(bsf->extension)) &&
	       format_is_sound(bsf->memory_format) && format_is_sound(bsf->wire_format) &&
	       dif_is_sound(&bsf->memory_dif) && dif_is_sound(&bsf->wire_dif);
}

static bool repeat_is_sound(const struct umr *umr)
{
	const struct mlx5_wqe_umr_repeat_block_seg *block = (const void *)umr->entries;
	uint32_t count = be16toh(block->num_ent), length = 0;

	if (!umr->entry_count || be32toh(block->op) != REPEAT_BLOCK || count >= umr->entry_count)
		return true;
	for (uint32_t i = 0; i < count; i++)
		length += be16toh(block->entries[i].byte_count);
	return !block->reserved && (uint16_t)(be32toh(block->byte_count) - length) == 0 &&
	       bf_nic_is_blank(&block->entries[count],
			       (umr->entry_count - count - 1) * MLX5_SEGMENT);
}

static const char *wrong_in_umr(const struct umr *umr, bool is_of_window)
{
	const struct mlx5_wqe_umr_ctrl_seg *control = umr->control;

	if ((control->flags & ~UMR_FLAGS) || (umr->mask & ~UMR_MASK))
		return "unknown flags or mask bits";
	if (!bf_nic_is_blank(control->rsvd0, sizeof(control->rsvd0)) ||
	    !bf_nic_is_blank(control->rsvd1, sizeof(control->rsvd1)))
		return "reserved bits set";
	if (umr->entry_count % ENTRIES_OF_BLOCK)
		return "entries that fill no whole block";
	if (is_of_window && umr->entry_count &&
	    !bf_nic_is_blank(umr->entries + 1, (umr->entry_count - 1) * MLX5_SEGMENT))
		return "more than one entry for a window";
	if (!is_of_window && !repeat_is_sound(umr))
		return "a repeat that disagrees with its entries";
	return umr->bsf && !bsf_is_sound(umr->bsf) ? "wrong bits in its signature" : NULL;
}

void bf_mlx5_describe_umr(struct nic_send *send)
{
	struct umr umr;

	if (!parse(send, &umr))
		return;
	send->changes_key = !umr.frees;
	if (umr.frees)
		return;
	send->remote_key = (send->immediate & ~0xffU) | (be32toh(umr.context->qpn_mkey) & 0xff);
	send->remote_address = umr.mask & MASK(START_ADDR) ? be64toh(umr.context->start_addr) : 0;
	send->key_length = umr.mask & MASK(LEN) ? be64toh(umr.context->len) : 0;
	send->key_rights = rights_after(&umr, 0);
	if (!umr.entry_count || be32toh(umr.entries->mkey) == REPEAT_BLOCK)
		return;
	for (send->sge_count = 0; send->sge_count < umr.entry_count; send->sge_count++) {
		struct mlx5_piece piece = listed_piece(&umr.entries[send->sge_count]);

		send->sge[send->sge_count] =
			(struct nic_sge){ piece.address, piece.length, piece.key };
	}
}

static enum ibv_wc_status run_umr(struct nic_qp *qp, const struct nic_send *send)
{
	struct nic_key *key = bf_nic_by_number(qp->object.device, NIC_KEY, send->immediate >> 8);
	enum ibv_wc_status status;
	struct mlx5_key *mkey;
	const char *wrong;
	struct umr umr;

	if (!parse(send, &umr))
		return IBV_WC_LOC_QP_OP_ERR;
	wrong = wrong_in_umr(&umr, umr.control->flags & MLX5_WQE_UMR_CTRL_FLAG_TRNSLATION_OFFSET);
	if (wrong)
		MLX5_COMPLAIN(qp, "wqe.umr", "the UMR at block %u has %s", (unsigned)send->id,
			      wrong);
	if (!may_change(qp, key, send->immediate, &umr))
		return IBV_WC_MW_BIND_ERR;
	status = key->window_type ? check_window(qp, key, &umr) : IBV_WC_SUCCESS;
	if (status)
		return status;
	mkey = key->object.data;
	if (key->window_type)
		umr.entry_count = BF_MIN(umr.entry_count, 1);
	else if (umr.entry_count > mkey->max_entries)
		return IBV_WC_MW_BIND_ERR;
	if ((umr.entry_count && !read_pieces(&umr, mkey)) || !apply_signature(qp, &umr, mkey))
		return IBV_WC_MW_BIND_ERR;
	apply(&umr, key);
	return IBV_WC_SUCCESS;
}

void bf_mlx5_expect_no_psv(struct nic_qp *qp, const struct nic_send *send)
{
	struct mlx5_qp *mlx5 = qp->object.data;

	if (mlx5->run.psv_count && qp->state == IBV_QPS_RTS &&
	    send->device_opcode != MLX5_OPCODE_NOP)
		MLX5_COMPLAIN(qp, "wqe.psv", "the signature before block %u left a PSV unset",
			      (unsigned)send->id);
	mlx5->run.psv_count = 0;
}

static void check_psv(struct nic_qp *qp, struct mlx5_psv_value given)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	struct mlx5_psv_value *due = mlx5->run.psvs;

	for (unsigned i = 0; i < mlx5->run.psv_count; i++) {
		if (due[i].number != given.number)
			continue;
		if (due[i].value != given.value)
			MLX5_COMPLAIN(qp, "wqe.psv",
				      "a PSV is set to %#jx for a signature that starts from %#jx",
				      (uintmax_t)given.value, (uintmax_t)due[i].value);
		due[i] = due[--mlx5->run.psv_count];
		return;
	}
}

/* The BSF holds all that a signature needs, so a PSV's value is only compared with it. */
static enum ibv_wc_status set_psv(struct nic_qp *qp, const struct nic_send *send)
{
	const struct nic_object *psv;
	struct {
		uint32_t number;
		uint32_t syndrome;
		uint64_t value;
	} segment;

	if (send->byte_count < 2 * MLX5_SEGMENT)
		return IBV_WC_LOC_QP_OP_ERR;
	memcpy(&segment, send->bytes + MLX5_SEGMENT, sizeof(segment));
	if (segment.syndrome)
		MLX5_COMPLAIN(qp, "wqe.psv", "a PSV is set with a syndrome");
	check_psv(qp, (struct mlx5_psv_value){ be32toh(segment.number), be64toh(segment.value) });
	psv = bf_mlx5_other(qp->object.device, MLX5_ROLE_PSV, be32toh(segment.number));
	return psv && psv->held[0] == &qp->pd->object ? IBV_WC_SUCCESS : IBV_WC_MW_BIND_ERR;
}

enum ibv_wc_status bf_mlx5_execute(struct nic_qp *qp, const struct nic_send *send)
{
	const struct mlx5_qp *mlx5 = qp->object.data;

	if (mlx5->execute)
		return mlx5->execute(qp, send);
	switch (send->device_opcode) {
	case MLX5_OPCODE_NOP:
		return IBV_WC_SUCCESS;
	case MLX5_OPCODE_UMR:
		return run_umr(qp, send);
	case MLX5_OPCODE_SET_PSV:
		return set_psv(qp, send);
	case MLX5_OPCODE_TAG_MATCHING:
		return bf_mlx5_change_tags(qp, send);
	default:
		return IBV_WC_LOC_QP_OP_ERR;
	}
}
