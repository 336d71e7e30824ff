#include "src/vnic/device/mlx5/layout.h"

#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/cq.h"

struct walk {
	const struct mlx5_key *mkey;
	struct nic_access below;
	bool is_refused;
};

void bf_mlx5_free_pieces(struct mlx5_key *mkey)
{
	bf_nic_free(mkey->pieces, mkey->count * sizeof(*mkey->pieces));
}

void bf_mlx5_free_key(struct mlx5_key *mkey)
{
	bf_mlx5_free_pieces(mkey);
	bf_nic_free(mkey->arrivals, sizeof(*mkey->arrivals));
}

/* The keys below need only the local right that matches. */
static struct walk start_walk(const struct nic_key *key, const struct nic_access *access)
{
	struct walk walk = { key->object.data, *access, false };

	walk.below.right = access->right & ~IBV_ACCESS_REMOTE_READ ? IBV_ACCESS_LOCAL_WRITE : 0;
	walk.below.depth++;
	return walk;
}

/* A check of the keys below if there are no bytes, and otherwise a move. */
static void walk_range(struct walk *walk, uint64_t offset, uint8_t *bytes, uint64_t length,
		       enum nic_direction direction)
{
	const struct mlx5_key *mkey = walk->mkey;
	uint64_t round;

	if (!length || walk->is_refused)
		return;
	if (!mkey->round_length || (offset + length - 1) / mkey->round_length >= mkey->rounds) {
		walk->is_refused = true;
		return;
	}
	round = offset / mkey->round_length;
	offset %= mkey->round_length;
	for (uint32_t i = 0; length && !walk->is_refused; i++) {
		const struct mlx5_piece *piece;
		uint64_t address, part;

		if (i == mkey->count) {
			i = 0;
			round++;
		}
		piece = &mkey->pieces[i];
		if (offset >= piece->length) {
			offset -= piece->length;
			continue;
		}
		address = piece->address + round * piece->stride + offset;
		part = BF_MIN(length, piece->length - offset);
		if (bytes) {
			walk->is_refused = !bf_nic_key_move(&walk->below, piece->key, address,
							    bytes, part, direction);
			bytes += part;
		} else {
			walk->is_refused =
				!bf_nic_key_check(&walk->below, piece->key, address, part);
		}
		length -= part;
		offset = 0;
	}
}

static bool check(struct nic_key *key, const struct nic_access *access, uint64_t offset,
		  uint64_t length)
{
	struct walk walk = start_walk(key, access);
	const struct mlx5_key *mkey = walk.mkey;
	uint64_t end = offset + length;

	if (mkey->signs) {
		offset = bf_mlx5_memory_offset(&mkey->signature, offset);
		end = bf_mlx5_memory_offset(&mkey->signature, end);
		if (end > mkey->memory_length)
			return false;
	}
	/* Rounds differ only in their addresses, which ascend, so the outer ones stand for all. */
	if (mkey->rounds > 1 && end - offset > 2 * mkey->round_length) {
		walk_range(&walk, offset, NULL, mkey->round_length, NIC_FROM_MEMORY);
		offset = end - mkey->round_length;
	}
	walk_range(&walk, offset, NULL, end - offset, NIC_FROM_MEMORY);
	return !walk.is_refused;
}

static void move_signed(void *context, uint64_t offset, void *bytes, size_t length, bool is_write)
{
	struct walk *walk = context;

	walk_range(walk, offset, bytes, length, is_write ? NIC_TO_MEMORY : NIC_FROM_MEMORY);
	if (walk->is_refused && !is_write)
		memset(bytes, 0, length);
}

/* One error is reported, and the next only after a UMR has acknowledged it. */
static void report(struct nic_key *key, const struct nic_access *access,
		   const struct bf_mlx5_bad_block *bad)
{
	struct mlx5_qp *qp = access->qp->object.data;
	struct mlx5_key *mkey = key->object.data;

	qp->run.met_signature_error = qp->run.drains_on_error;
	if (mkey->error_count == mkey->expected_error_count)
		return;
	mkey->error_count = mkey->expected_error_count;
	bf_mlx5_report_bad_block(access, key, bad);
}

static bool receive(struct mlx5_key *mkey, struct bf_mlx5_transfer *transfer, uint64_t offset,
		    const void *bytes, size_t length)
{
	if (!mkey->arrivals)
		mkey->arrivals = bf_nic_alloc(sizeof(*mkey->arrivals));
	transfer->arrivals = mkey->arrivals;
	if (transfer->arrivals)
		bf_mlx5_receive(transfer, offset, bytes, length);
	return transfer->arrivals;
}

static bool move(struct nic_key *key, const struct nic_access *access, uint64_t offset, void *bytes,
		 size_t length, enum nic_direction direction)
{
	struct walk walk = start_walk(key, access);
	struct bf_mlx5_transfer transfer = {
		&walk.mkey->signature, move_signed, &walk, NULL, { 0 }
	};

	if (!walk.mkey->signs)
		walk_range(&walk, offset, bytes, length, direction);
	else if (direction == NIC_FROM_MEMORY)
		bf_mlx5_transmit(&transfer, offset, bytes, length);
	else if (!receive(key->object.data, &transfer, offset, bytes, length))
		return false;
	if (transfer.bad.part && !walk.is_refused && !NIC_LIES(skip_signature_check))
		report(key, access, &transfer.bad);
	return !walk.is_refused;
}

const struct nic_layout bf_mlx5_layout = { check, move };
