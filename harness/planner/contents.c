/* Follows a request's bytes for `expect` lines, through windows and mkeys, without the judge. */
#include <string.h>

#include "harness/planner/context.h"
#include "harness/planner/expect.h"

#define MOST_BYTES (4 << 20)
#define MOST_EXTENTS 1024
#define DEEPEST_MKEY 4

struct extents {
	struct extent list[MOST_EXTENTS];
	size_t count;
	bool lost; /* too many, behind a signature, or in a null MR */
};

static void add(struct extents *extents, enum bf_side side, uint64_t start, uint64_t length)
{
	if (extents->count == MOST_EXTENTS)
		extents->lost = true;
	else if (length)
		extents->list[extents->count++] = (struct extent){ side, start, length };
}

/* NOLINTNEXTLINE(misc-no-recursion): an mkey may point at mkeys, to a fixed depth */
static void locate(struct extents *extents, const struct object *object, uint64_t address,
		   uint64_t length, unsigned depth)
{
	const struct layout *layout = &object->region.layout;
	uint64_t offset = address - object->region.base;

	if (object->kind != BF_KIND_MKEY) {
		extents->lost |= object->region.backing == BF_BACKING_NULL;
		add(extents, object->side, object->region.memory + offset, length);
		return;
	}
	extents->lost |=
		layout->has_signature || depth == DEEPEST_MKEY || layout->rounds > MOST_EXTENTS;
	for (uint64_t round = 0; round < layout->rounds && length && !extents->lost; round++) {
		for (size_t i = 0; i < layout->count && length; i++) {
			const struct span *piece = &layout->pieces[i];
			uint64_t start = piece->address + round * (piece->length + layout->skip);
			uint64_t part =
				offset < piece->length ? BF_MIN(length, piece->length - offset) : 0;

			if (part)
				locate(extents, piece->region, start + offset, part, depth + 1);
			offset -= BF_MIN(offset, piece->length);
			length -= part;
		}
	}
}

static void locate_sges(struct bf_planner *p, struct extents *extents, const struct bf_record *call,
			uint64_t skipped)
{
	for (size_t i = 0; i < call->sge_count; i++) {
		uint64_t part = BF_MIN(skipped, call->sges[i].length);

		locate(extents, p->names.operands.regions[i], call->sges[i].address + part,
		       call->sges[i].length - part, 0);
		skipped -= part;
	}
}

static void locate_ends(struct bf_planner *p, const struct request *request,
			const struct bf_record *call, struct extents *source,
			struct extents *target)
{
	struct object *const *places = p->names.operands.places;
	bool fetches = bf_fetches(GET(call, OP));

	if (call->op == BF_OP_POST_RECV) {
		locate_sges(p, target, call, request->queue->has_grh ? GRH_BYTES : 0);
	} else if (call->op == BF_OP_POST_MEMCPY) {
		locate(source, places[BF_F_FROM], GET(call, FROM), GET(call, LEN), 0);
		locate(target, places[BF_F_TO], GET(call, TO), GET(call, LEN), 0);
	} else if (call->op == BF_OP_POST) {
		locate_sges(p, fetches ? target : source, call, 0);
		if (HAS(call, REMOTE))
			locate(fetches ? source : target, places[BF_F_REMOTE], GET(call, REMOTE),
			       GET(call, LEN), 0);
	}
}

static void keep_source(struct bf_planner *p, struct contents *contents,
			const struct extents *source)
{
	uint64_t length = 0;

	for (size_t i = 0; i < source->count; i++) {
		if (!plan_is_readable(p, source->list[i].start, source->list[i].length))
			return;
		length += source->list[i].length;
	}
	if (source->lost || length > MOST_BYTES)
		return;
	contents->carried = plan_scratch(p, length, 1);
	for (size_t i = 0; contents->carried && i < source->count; i++) {
		memcpy(contents->carried + contents->carried_length, plan_read(p, &source->list[i]),
		       source->list[i].length);
		contents->carried_length += source->list[i].length;
	}
}

void plan_keep_contents(struct bf_planner *p, struct request *request, const struct bf_record *call)
{
	struct contents *contents = plan_scratch(p, 1, sizeof(*contents));
	struct extents source, target;

	if (!contents)
		return;
	source.count = target.count = 0;
	source.lost = target.lost = false;
	locate_ends(p, request, call, &source, &target);
	*contents = (struct contents){ .destination_count = target.count };
	keep_source(p, contents, &source);
	if (!target.lost)
		contents->destination = plan_scratch(p, target.count, sizeof(*target.list));
	if (contents->destination)
		memcpy(contents->destination, target.list, target.count * sizeof(*target.list));
	request->contents = contents;
}

bool plan_wrote(struct bf_planner *p, const struct contents *writer, const struct contents *source)
{
	size_t done = 0;

	for (size_t i = 0; i < writer->destination_count && done < source->carried_length; i++) {
		struct extent part = writer->destination[i];

		part.length = BF_MIN(part.length, source->carried_length - done);
		if (!plan_is_readable(p, part.start, part.length) ||
		    memcmp(plan_read(p, &part), source->carried + done, part.length) != 0)
			return false;
		done += part.length;
	}
	return done == source->carried_length;
}

bool plan_is_unchanged(struct bf_planner *p, const struct extent *extent)
{
	for (size_t i = 0; i < p->memory.watch_count; i++) {
		const struct watch *watch = &p->memory.watches[i];
		const struct extent *range = &watch->range;
		uint64_t from = BF_MAX(extent->start, range->start);
		uint64_t to = BF_MIN(extent->start + extent->length, range->start + range->length);
		struct extent common = { range->side, from, to - from };

		if (from < to && memcmp(plan_read(p, &common),
					watch->shadow + (from - range->start), common.length) != 0)
			return false;
	}
	return true;
}
