/* Follows keys, through windows and mkeys, to the memory that they grant. */
#include "harness/judge/objects/keys.h"

#include <infiniband/mlx5dv.h>

#define MAX_EXTENTS 4096
#define MAX_DEPTH 4

struct key {
	struct region *region; /* the last to have had it */
	struct usage usage;
	bool receives; /* a receive has named it while it was of no region */
};

struct walk {
	struct objects *objects;
	const struct key_use *use;
	struct place *place;
	unsigned depth, steps;
	bool is_alone; /* the SGE is the only one of its list */
};

static struct key *key_entry(struct objects *objects, bool side, uint32_t key, bool remote)
{
	uint64_t name = (remote ? key : low_bits(key, PROFILE(objects)->lkey_bits)) << 2 |
			side << 1 | remote;

	return bfj_map_entry(&objects->keys, name, &objects->base->arena, sizeof(struct key));
}

void bfj_publish_key(struct objects *objects, struct region *region, uint32_t key, bool remote)
{
	struct key *entry = key_entry(objects, region->object.side, key, remote);

	if (entry->region != region)
		bfj_rerun_users(objects, &entry->usage);
	region->receives |= entry->receives || (entry->region && entry->region->receives);
	entry->region = region;
}

struct region *bfj_find_key(struct objects *objects, struct progress *user, bool side, uint32_t key,
			    bool remote)
{
	struct key *entry = key_entry(objects, side, key, remote);

	bfj_note_usage(objects, &entry->usage, user);
	if (!entry->region || !entry->region->object.alive)
		return NULL;
	bfj_note_usage(objects, &entry->region->object.usage, user);
	return entry->region;
}

bool bfj_is_null_key(struct objects *objects, bool side, uint32_t key)
{
	const struct region *last = key_entry(objects, side, key, false)->region;

	return last && last->backing == BF_BACKING_NULL;
}

bool bfj_is_doubtful(const struct region *region, const struct progress *user)
{
	const struct progress *changer = region->changer;

	if (region->doubtful || (region->valid && region->bound_through &&
				 region->bound_through->resets != region->bound_resets))
		return true;
	if (!changer || changer->confirmed || changer == user)
		return false;
	return !user || user->stream != changer->stream || user->position < changer->position;
}

static void add_extent(struct place *place, uint64_t address, uint64_t length)
{
	struct extent *last = place->count ? &place->extents[place->count - 1] : NULL;

	if (!length)
		return;
	if (last && last->address + last->length == address) {
		last->length += length;
		return;
	}
	place->extents = bf_reserve(place->extents, &place->capacity, place->count + 1,
				    sizeof(*place->extents));
	place->extents[place->count++] = (struct extent){ address, length };
}

static uint64_t in_null_memory(uint64_t address)
{
	return NULL_MEMORY | low_bits(address, 62);
}

static void fault(struct walk *walk, enum certainty certainty)
{
	walk->place->faulty = either(walk->place->faulty, certainty);
}

enum cause {
	CAUSE_KEY,
	CAUSE_PD,
	CAUSE_RIGHTS,
	CAUSE_RANGE,
	CAUSE_QP,
	CAUSE_COUNT
};

static void fault_surely(struct walk *walk, const struct region *region, enum cause cause)
{
	static const char *const names[][CAUSE_COUNT] = {
		{ "key", "pd", "rights", "range", "qp" },
		{ "window_key", "window_pd", "window_rights", "window_range", "window_qp" },
		{ "mkey_key", "mkey_pd", "mkey_rights", "mkey_range", "mkey_qp" },
	};
	enum bf_kind kind = region ? region->object.kind : BF_KIND_MR;
	size_t row = kind == BF_KIND_MKEY ? 2 : kind == BF_KIND_MW;

	if (!walk->place->cause)
		walk->place->cause = names[row][cause];
	walk->place->foreign |= cause == CAUSE_PD;
	walk->place->faulty = SURELY;
}

static void add_bounds(struct walk *walk, struct region *region, enum certainty faulty)
{
	fault(walk, faulty);
	walk->place->approximate = true;
	if (region->mkey_flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE)
		walk->place->signed_by = region;
	if (region->low < region->high)
		add_extent(walk->place, region->low, region->high - region->low);
}

static void follow_key(struct walk *walk, uint32_t key, uint64_t address, uint64_t length);

static void follow_layout(struct walk *walk, struct region *mkey, uint64_t offset, uint64_t length)
{
	const struct layout *layout = &mkey->layout;
	uint64_t round = offset / layout->round_length;

	offset %= layout->round_length;
	for (; length; round++)
		for (size_t i = 0; length && i < layout->count; i++) {
			const struct bf_sge *entry = &layout->entries[i];
			uint64_t part;

			if (offset >= entry->length) {
				offset -= entry->length;
				continue;
			}
			if (walk->steps++ > MAX_EXTENTS) {
				add_bounds(walk, mkey, MAYBE);
				return;
			}
			part = BF_MIN(length, entry->length - offset);
			follow_key(walk, entry->key,
				   entry->address + round * (entry->length + layout->skip) + offset,
				   part);
			offset = 0;
			length -= part;
		}
}

/* A request's lengths count the bytes on the wire. False if only the bounds can be told. */
static bool to_memory_length(struct walk *walk, struct region *mkey, uint64_t address,
			     uint64_t *length)
{
	const struct signature *signature = &mkey->signature;
	uint64_t data = bfj_data_length(&signature->wire, *length);
	uint64_t in_memory = bfj_stream_length(&signature->memory, data);

	if (mkey->signature_doubtful || address || walk->depth || !walk->is_alone ||
	    bfj_stream_length(&signature->wire, data) != *length ||
	    (signature->wire.type && data % signature->wire.block) ||
	    (signature->memory.type && data % signature->memory.block)) {
		add_bounds(walk, mkey, MAYBE);
		return false;
	}
	walk->place->signed_by = mkey;
	*length = in_memory;
	return true;
}

static enum certainty lacks_rights(const struct walk *walk, const struct region *region)
{
	uint32_t rights = walk->use->rights;

	if (!walk->depth)
		return surely_if(rights & ~region->access);
	/* Under an mkey, memory must be writable. No page says that it needs remote rights. */
	if (rights & (WRITING_RIGHTS | IBV_ACCESS_LOCAL_WRITE) &&
	    !(region->access & IBV_ACCESS_LOCAL_WRITE))
		return SURELY;
	return maybe_if(rights & ~region->access);
}

static enum certainty is_forbidden(const struct walk *walk, const struct region *region,
				   uint32_t key, bool remote, enum cause *cause)
{
	uint64_t bits = remote ? 32 : PROFILE(walk->objects)->lkey_bits;

	if (!region->valid || low_bits(key ^ (remote ? region->rkey : region->lkey), bits))
		*cause = CAUSE_KEY;
	else if (region->object.domain != walk->use->domain)
		*cause = CAUSE_PD;
	else if (region->bound_through && region->bound_through != walk->use->stream)
		*cause = CAUSE_QP;
	else
		*cause = CAUSE_RIGHTS;
	return *cause == CAUSE_RIGHTS ? lacks_rights(walk, region) : SURELY;
}

/* The bits of enum ibv_odp_transport_cap_bits that the use may rest on. */
static uint32_t paging_needed(const struct walk *walk)
{
	const struct key_use *use = walk->use;

	if (use->receiving)
		return IBV_ODP_SUPPORT_RECV;
	if (!use->remote && !use->rights)
		return IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_WRITE;
	if (!use->remote)
		return IBV_ODP_SUPPORT_READ |
		       (DEVICE_HAS(walk->objects, ATOMIC) ? IBV_ODP_SUPPORT_ATOMIC : 0);
	if (use->rights == IBV_ACCESS_REMOTE_ATOMIC)
		return IBV_ODP_SUPPORT_ATOMIC;
	if (use->rights == IBV_ACCESS_REMOTE_READ)
		return IBV_ODP_SUPPORT_READ;
	if (use->rights == BF_ACCESS_FLUSH_GLOBAL)
		return BF_ODP_FLUSH;
	return IBV_ODP_SUPPORT_WRITE | (DEVICE_HAS(walk->objects, FLUSH) ? BF_ODP_ATOMIC_WRITE : 0);
}

static void reach_memory(struct walk *walk, const struct region *mr, uint64_t address,
			 uint64_t length)
{
	const struct stream *stream = walk->use->stream;
	bool is_virtual = DEVICE_HAS(walk->objects, VIRTUAL);

	if (mr->backing == BF_BACKING_UNMAPPED ||
	    (mr->backing == BF_BACKING_IMPLICIT && address < BF_NEVER_MAPPED)) {
		fault_surely(walk, mr, CAUSE_RANGE);
		if (!is_virtual)
			bfj_give_up(walk->objects->base, "no document says how a page fault fails");
		return;
	}
	walk->place->paged |= !!(mr->access & IBV_ACCESS_ON_DEMAND);
	if (mr->access & IBV_ACCESS_ON_DEMAND)
		fault(walk,
		      maybe_if(walk->depth || !stream || (paging_needed(walk) & ~stream->paging)));
	/* ibv_alloc_dm(3): atomics may need an alignment, which it does not give. */
	if (mr->backing == BF_BACKING_DM && walk->use->rights == IBV_ACCESS_REMOTE_ATOMIC)
		fault(walk, maybe_if(!is_virtual || mr->address % sizeof(uint64_t)));
	add_extent(walk->place, address, length);
}

static void follow_region(struct walk *walk, struct region *region, uint64_t address,
			  uint64_t length)
{
	uint64_t start = BF_MAX(address, region->start);
	uint64_t end =
		BF_MIN(bfj_end_of(address, length), bfj_end_of(region->start, region->length));

	if (start >= end || end - start != length)
		fault_surely(walk, region, CAUSE_RANGE);
	if (start >= end)
		return;
	if (region->object.kind == BF_KIND_MR) {
		reach_memory(walk, region, region->address + (start - region->start), end - start);
	} else if (region->object.kind == BF_KIND_MKEY) {
		walk->depth++;
		follow_layout(walk, region, start, end - start);
		walk->depth--;
	} else {
		struct region *mr = region->mr;

		bfj_note_usage(walk->objects, &mr->object.usage, walk->use->user);
		if (!mr->object.alive || mr->changed_at > region->changed_at || mr->doubtful)
			add_bounds(walk, mr, MAYBE);
		else
			follow_region(walk, mr, region->address + (start - region->start),
				      end - start);
	}
}

static bool lies_outside(const struct walk *walk, const struct region *window, struct region *mr,
			 uint64_t address, uint64_t length)
{
	bfj_note_usage(walk->objects, &mr->object.usage, walk->use->user);
	return !mr->doubtful && (!mr->reregistered || mr->changed_at < window->first_bound_at) &&
	       (address < mr->start ||
		bfj_end_of(address, length) > bfj_end_of(mr->start, mr->length));
}

/* Whatever has become of its binds, a window ends where its MR does. */
static bool is_beyond_mr(const struct walk *walk, const struct region *window, uint64_t address,
			 uint64_t length)
{
	return window->mr && !window->unconfined &&
	       lies_outside(walk, window, window->mr, address, length) &&
	       (!window->earlier_mr ||
		lies_outside(walk, window, window->earlier_mr, address, length));
}

/* All null MRs of a device may have one key, which then works in any PD and outlives them. */
static bool follow_null_key(struct walk *walk, uint32_t key, uint64_t address, uint64_t length)
{
	const struct key_use *use = walk->use;

	if (!bfj_is_null_key(walk->objects, use->side, key))
		return false;
	fault(walk, maybe_if(use->remote || walk->depth || !use->domain || !use->domain->null_mrs ||
			     bfj_end_of(address, length) == UINT64_MAX));
	add_extent(walk->place, in_null_memory(address), length);
	return true;
}

static void follow_key(struct walk *walk, uint32_t key, uint64_t address, uint64_t length)
{
	const struct key_use *use = walk->use;
	bool remote = use->remote && !walk->depth;
	struct region *region = bfj_find_key(walk->objects, use->user, use->side, key, remote);
	enum certainty forbidden;
	enum cause cause;

	if ((!region || region->backing == BF_BACKING_NULL) &&
	    follow_null_key(walk, key, address, length))
		return;
	if (!region) {
		key_entry(walk->objects, use->side, key, remote)->receives |= use->receiving;
		/* A device may keep one table for both kinds of key. */
		region = bfj_find_key(walk->objects, use->user, use->side, key, !remote);
		if (region && region->object.domain == use->domain)
			add_bounds(walk, region, MAYBE);
		else
			fault_surely(walk, NULL, CAUSE_KEY);
		return;
	}
	region->receives |= use->receiving;
	if (use->user && use->user->ran && region->changed_at > use->user->ran_at)
		walk->place->changed = true;
	if (bfj_is_doubtful(region, use->user) || walk->depth == MAX_DEPTH) {
		add_bounds(walk, region, MAYBE);
		if (is_beyond_mr(walk, region, address, length))
			fault_surely(walk, region, CAUSE_RANGE);
		return;
	}
	forbidden = is_forbidden(walk, region, key, remote, &cause);
	if (forbidden == SURELY) {
		fault_surely(walk, region, cause);
		return;
	}
	fault(walk, forbidden);
	if ((is_signed(&region->signature) || region->signature_doubtful) &&
	    !to_memory_length(walk, region, address, &length))
		return;
	/* Devices limit how deep mkeys nest, and which memory takes atomics. */
	if (region->object.kind == BF_KIND_MKEY)
		fault(walk, maybe_if(walk->depth || use->rights == IBV_ACCESS_REMOTE_ATOMIC));
	follow_region(walk, region, address, length);
}

/* An empty SGE reaches nothing, but a device may check it all the same. */
static void check_empty(struct walk *walk, const struct bf_sge *sge)
{
	const struct key_use *use = walk->use;
	const struct region *region;
	enum cause cause;

	if (use->remote ? !PROFILE_OF(walk->objects, use->side)->checks_empty_rdma
			: PROFILE_OF(walk->objects, use->side)->ignores_empty_sges)
		return;
	region = bfj_find_key(walk->objects, use->user, use->side, sge->key, use->remote);
	fault(walk, maybe_if(!region || bfj_is_doubtful(region, use->user) ||
			     is_forbidden(walk, region, sge->key, use->remote, &cause) ||
			     sge->address - region->start >= region->length));
}

void bfj_resolve(struct objects *objects, const struct key_use *use, const struct bf_sge *sges,
		 size_t count, uint64_t length, struct place *place)
{
	struct walk walk = { objects, use, place, .is_alone = count == 1 };

	*place = (struct place){ .extents = place->extents, .capacity = place->capacity };
	for (size_t i = 0; i < count; i++) {
		uint64_t part = BF_MIN(length, sges[i].length);

		if (part)
			follow_key(&walk, sges[i].key, sges[i].address, part);
		else if (!sges[i].length)
			check_empty(&walk, &sges[i]);
		length -= part;
	}
}

static bool is_at_bare_addresses(const struct bf_sge *sges, size_t count, uint64_t length,
				 const struct place *place)
{
	size_t extent = 0;
	uint64_t used = 0;

	for (size_t i = 0; i < count && length; i++) {
		uint64_t part = BF_MIN(length, sges[i].length), address;

		if (!part)
			continue;
		if (extent == place->count || place->extents[extent].length - used < part)
			return false;
		/* The CPU has to discard what is meant for a null MR, as the device does. */
		address = place->extents[extent].address + used;
		if (address != sges[i].address && address != in_null_memory(sges[i].address))
			return false;
		length -= part;
		used += part;
		if (used == place->extents[extent].length) {
			extent++;
			used = 0;
		}
	}
	return !place->signed_by;
}

void bfj_add_unchecked(const struct bf_sge *sges, size_t count, uint64_t length,
		       struct place *place)
{
	if (is_at_bare_addresses(sges, count, length, place))
		return;
	place->approximate = true;
	for (size_t i = 0; i < count; i++) {
		add_extent(place, sges[i].address, BF_MIN(length, sges[i].length));
		length -= BF_MIN(length, sges[i].length);
	}
}
