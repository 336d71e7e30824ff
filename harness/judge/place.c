/* Follows keys, through windows and mkeys, to the memory that they grant. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/parts.h"

#define MAX_EXTENTS 4096
#define MAX_DEPTH 4

struct key {
	struct region *region; /* the last to have had it */
	struct usage usage;
};

struct walk {
	struct bf_judge *judge;
	const struct reach *reach;
	struct place *place;
	unsigned depth, steps;
	bool is_alone; /* the SGE is the only one of its list */
};

static struct key *key_entry(struct bf_judge *judge, bool side, uint32_t key, bool remote)
{
	uint64_t name =
		(remote ? key : low_bits(key, judge->profile->lkey_bits)) << 2 | side << 1 | remote;
	struct key *entry = bfj_map_get(&judge->keys, name);

	if (!entry) {
		entry = bfj_arena_zeroed(&judge->arena, sizeof(*entry));
		bfj_map_put(&judge->keys, name, entry);
	}
	return entry;
}

void bfj_publish_key(struct bf_judge *judge, struct region *region, uint32_t key, bool remote)
{
	struct key *entry = key_entry(judge, region->object.side, key, remote);

	if (entry->region != region)
		bfj_disturb(judge, &entry->usage);
	entry->region = region;
}

struct region *bfj_find_key(struct bf_judge *judge, struct request *user, bool side, uint32_t key,
			    bool remote)
{
	struct key *entry = key_entry(judge, side, key, remote);

	bfj_note_usage(judge, &entry->usage, user);
	if (!entry->region || !entry->region->object.alive)
		return NULL;
	bfj_note_usage(judge, &entry->region->object.usage, user);
	return entry->region;
}

bool bfj_is_doubtful(const struct region *region, const struct request *user)
{
	const struct request *changer = region->changer;

	if (region->doubtful || (region->valid && region->bound_through &&
				 region->bound_through->resets != region->bound_resets))
		return true;
	if (!changer || changer->confirmed || changer == user)
		return false;
	return !user || user->qp != changer->qp || user->position < changer->position;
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

static void fault(struct walk *walk, enum odds odds)
{
	walk->place->faulty = either(walk->place->faulty, odds);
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

	if (!walk->place->cause)
		walk->place->cause = names[bfj_lowest(kind) - bfj_lowest(BF_KIND_MR)][cause];
	walk->place->faulty = SURELY;
}

static void add_hull(struct walk *walk, struct region *region, enum odds faulty)
{
	fault(walk, faulty);
	walk->place->vague = true;
	if (region->mkey_flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE)
		walk->place->signer = region;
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
				add_hull(walk, mkey, MAYBE);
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

/* Lengths in a request count the bytes on the wire. Returns false if only the hull can be told. */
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
		add_hull(walk, mkey, MAYBE);
		return false;
	}
	walk->place->signer = mkey;
	*length = in_memory;
	return true;
}

static enum odds lacks_rights(const struct walk *walk, const struct region *region)
{
	uint32_t rights = walk->reach->rights;

	if (!walk->depth)
		return surely_if(rights & ~region->access);
	/* Under an mkey, memory must be writable. No page says that it needs remote rights. */
	if (rights & (WRITING_RIGHTS | IBV_ACCESS_LOCAL_WRITE) &&
	    !(region->access & IBV_ACCESS_LOCAL_WRITE))
		return SURELY;
	return maybe_if(rights & ~region->access);
}

static enum odds is_forbidden(const struct walk *walk, const struct region *region, uint32_t key,
			      bool remote, enum cause *cause)
{
	uint64_t bits = remote ? 32 : walk->judge->profile->lkey_bits;

	if (!region->valid || low_bits(key ^ (remote ? region->rkey : region->lkey), bits))
		*cause = CAUSE_KEY;
	else if (region->object.domain != walk->reach->domain)
		*cause = CAUSE_PD;
	else if (region->bound_through && region->bound_through != walk->reach->qp)
		*cause = CAUSE_QP;
	else
		*cause = CAUSE_RIGHTS;
	return *cause == CAUSE_RIGHTS ? lacks_rights(walk, region) : SURELY;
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
		add_extent(walk->place, region->address + (start - region->start), end - start);
	} else if (region->object.kind == BF_KIND_MKEY) {
		walk->depth++;
		follow_layout(walk, region, start, end - start);
		walk->depth--;
	} else {
		struct region *mr = region->mr;

		bfj_note_usage(walk->judge, &mr->object.usage, walk->reach->user);
		if (!mr->object.alive || mr->changed_at > region->changed_at || mr->doubtful)
			add_hull(walk, mr, MAYBE);
		else
			follow_region(walk, mr, region->address + (start - region->start),
				      end - start);
	}
}

static void follow_key(struct walk *walk, uint32_t key, uint64_t address, uint64_t length)
{
	const struct reach *reach = walk->reach;
	bool remote = reach->remote && !walk->depth;
	struct region *region = bfj_find_key(walk->judge, reach->user, reach->side, key, remote);
	enum odds forbidden;
	enum cause cause;

	if (!region) {
		/* A device may keep one table for both kinds of key. */
		region = bfj_find_key(walk->judge, reach->user, reach->side, key, !remote);
		if (region && region->object.domain == reach->domain)
			add_hull(walk, region, MAYBE);
		else
			fault_surely(walk, NULL, CAUSE_KEY);
		return;
	}
	region->receives |= reach->receiving;
	if (reach->user && reach->user->ran && region->changed_at > reach->user->ran_at)
		walk->place->changed = true;
	if (bfj_is_doubtful(region, reach->user) || walk->depth == MAX_DEPTH) {
		add_hull(walk, region, MAYBE);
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
		fault(walk, maybe_if(walk->depth || reach->rights == IBV_ACCESS_REMOTE_ATOMIC));
	follow_region(walk, region, address, length);
}

/* An empty SGE reaches nothing, but a device may check it all the same. */
static void check_empty(struct walk *walk, const struct bf_sge *sge)
{
	const struct reach *reach = walk->reach;
	const struct region *region;
	enum cause cause;

	if (reach->remote ? !walk->judge->profile->checks_empty_rdma
			  : walk->judge->profile->ignores_empty_sges)
		return;
	region = bfj_find_key(walk->judge, reach->user, reach->side, sge->key, reach->remote);
	fault(walk, maybe_if(!region || bfj_is_doubtful(region, reach->user) ||
			     is_forbidden(walk, region, sge->key, reach->remote, &cause) ||
			     sge->address - region->start >= region->length));
}

void bfj_resolve(struct bf_judge *judge, const struct reach *reach, const struct bf_sge *sges,
		 size_t count, uint64_t length, struct place *place)
{
	struct walk walk = { judge, reach, place, .is_alone = count == 1 };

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
		uint64_t part = BF_MIN(length, sges[i].length);

		if (!part)
			continue;
		if (extent == place->count || place->extents[extent].length - used < part ||
		    place->extents[extent].address + used != sges[i].address)
			return false;
		length -= part;
		used += part;
		if (used == place->extents[extent].length) {
			extent++;
			used = 0;
		}
	}
	return !place->signer;
}

void bfj_add_unchecked(const struct bf_sge *sges, size_t count, uint64_t length,
		       struct place *place)
{
	if (is_at_bare_addresses(sges, count, length, place))
		return;
	place->vague = true;
	for (size_t i = 0; i < count; i++) {
		add_extent(place, sges[i].address, BF_MIN(length, sges[i].length));
		length -= BF_MIN(length, sges[i].length);
	}
}
