/* Follows a request's bytes for `expect` lines, through windows and mkeys, without the judge. */
#include "harness/executor/internal.h"

#define MOST_BYTES (4 << 20)
#define MOST_EXTENTS 1024
#define DEEPEST_MKEY 4

struct extents {
	struct extent list[MOST_EXTENTS];
	size_t count;
	bool lost; /* too many, or behind a signature */
};

static void add(struct extents *extents, uint8_t *start, uint64_t length)
{
	if (extents->count == MOST_EXTENTS)
		extents->lost = true;
	else if (length)
		extents->list[extents->count++] = (struct extent){ start, length };
}

/* NOLINTNEXTLINE(misc-no-recursion): an mkey may point at mkeys, to a fixed depth */
static void locate(struct extents *extents, const struct object *object, uint64_t address,
		   uint64_t length, unsigned depth)
{
	const struct layout *layout = &object->region.layout;
	uint64_t offset = address - object->region.base;

	if (object->kind != BF_KIND_MKEY) {
		add(extents, (uint8_t *)((uintptr_t)object->region.memory + offset), length);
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

static void locate_sges(struct bf_executor *x, struct extents *extents,
			const struct bf_record *call, uint64_t skipped)
{
	for (size_t i = 0; i < call->sge_count; i++) {
		uint64_t part = BF_MIN(skipped, call->sges[i].length);

		locate(extents, x->operands.regions[i], call->sges[i].address + part,
		       call->sges[i].length - part, 0);
		skipped -= part;
	}
}

static bool starts_with_grh(const struct object *queue)
{
	return queue->kind == BF_KIND_QP ? queue->qp.type == BF_QP_UD : queue->srq.datagrams;
}

static void locate_ends(struct bf_executor *x, const struct request *request,
			const struct bf_record *call, struct extents *source,
			struct extents *target)
{
	const struct operands *operands = &x->operands;
	bool fetches = exec_fetches(GET(call, OP));

	if (call->op == BF_OP_POST_RECV) {
		locate_sges(x, target, call, starts_with_grh(request->queue) ? GRH_BYTES : 0);
	} else if (call->op == BF_OP_POST_MEMCPY) {
		locate(source, operands->from, GET(call, FROM), GET(call, LEN), 0);
		locate(target, operands->to, GET(call, TO), GET(call, LEN), 0);
	} else if (call->op == BF_OP_POST) {
		locate_sges(x, fetches ? target : source, call, 0);
		if (HAS(call, REMOTE))
			locate(fetches ? source : target, operands->remote, GET(call, REMOTE),
			       GET(call, LEN), 0);
	}
}

static void keep_source(struct bf_executor *x, struct contents *contents,
			const struct extents *source)
{
	uint64_t length = 0;

	for (size_t i = 0; i < source->count; i++) {
		if (!exec_is_mapped(x, (uintptr_t)source->list[i].start, source->list[i].length))
			return;
		length += source->list[i].length;
	}
	if (source->lost || length > MOST_BYTES)
		return;
	contents->carried = exec_scratch(x, length, 1);
	for (size_t i = 0; contents->carried && i < source->count; i++) {
		memcpy(contents->carried + contents->carried_length, source->list[i].start,
		       source->list[i].length);
		contents->carried_length += source->list[i].length;
	}
}

void exec_keep_contents(struct bf_executor *x, struct request *request,
			const struct bf_record *call)
{
	struct contents *contents = exec_scratch(x, 1, sizeof(*contents));
	struct extents source, target;

	if (!contents)
		return;
	source.count = target.count = 0;
	source.lost = target.lost = false;
	locate_ends(x, request, call, &source, &target);
	*contents = (struct contents){ .destination_count = target.count };
	keep_source(x, contents, &source);
	if (!target.lost)
		contents->destination = exec_scratch(x, target.count, sizeof(*target.list));
	if (contents->destination)
		memcpy(contents->destination, target.list, target.count * sizeof(*target.list));
	request->contents = contents;
}

bool exec_wrote(const struct bf_executor *x, const struct contents *writer,
		const struct contents *carrier)
{
	size_t done = 0;

	for (size_t i = 0; i < writer->destination_count && done < carrier->carried_length; i++) {
		const struct extent *extent = &writer->destination[i];
		size_t part = BF_MIN(extent->length, carrier->carried_length - done);

		if (!exec_is_mapped(x, (uintptr_t)extent->start, part) ||
		    memcmp(extent->start, carrier->carried + done, part) != 0)
			return false;
		done += part;
	}
	return done == carrier->carried_length;
}

bool exec_is_unchanged(const struct bf_executor *x, const struct extent *extent)
{
	uintptr_t start = (uintptr_t)extent->start, end = start + extent->length;

	for (size_t i = 0; i < x->run.watch_count; i++) {
		const struct watch *watch = &x->watches[i];
		uintptr_t base = (uintptr_t)watch->start;
		uintptr_t from = BF_MAX(start, base), to = BF_MIN(end, base + watch->length);

		if (from < to && memcmp(watch->start + (from - base), watch->shadow + (from - base),
					to - from) != 0)
			return false;
	}
	return true;
}
