/*
 * What a child of a fork has. After ibv_fork_init it lacks each page that a pinned MR touches, or
 * the parent's next write would move that page from under the device. It has all others.
 */
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

static bool touches(uint64_t start, uint64_t end, uint64_t page, uint64_t size)
{
	return start < end && start < page + size && page < end;
}

static enum certainty keeps_from_child(const struct object *object, uint64_t page, uint64_t size)
{
	const struct region *mr = (const struct region *)object;

	/* The model has no range for a UMEM. */
	if (object->kind == BF_KIND_DEVX)
		return maybe_if(object->alive);
	if (object->kind != BF_KIND_MR || !object->alive)
		return NEVER;
	if (mr->doubtful || object->is_imported)
		return maybe_if(touches(mr->low, mr->high, page, size));
	if (mr->backing != BF_BACKING_HOST || (mr->access & IBV_ACCESS_ON_DEMAND))
		return NEVER;
	return surely_if(touches(mr->address, bfj_end_of(mr->address, mr->length), page, size));
}

static enum certainty is_kept_from_child(const struct calls *calls, uint64_t page, uint64_t size)
{
	enum certainty kept = NEVER;

	if (GIVEN(calls, PROTECTED) && !ARGUMENT(calls, PROTECTED))
		return NEVER;
	for (const struct object *object = calls->objects->latest; object; object = object->earlier)
		if (!(ARGUMENT(calls, MASK) & BF_BIT(object->side)))
			kept = either(kept, keeps_from_child(object, page, size));
	return GIVEN(calls, PROTECTED) ? kept : both(kept, MAYBE);
}

static void check_pages(struct calls *calls, const struct bf_record *result)
{
	for (size_t i = 0; i < result->byte_count; i++) {
		uint64_t size = ARGUMENT(calls, LEN) / result->byte_count;
		uint64_t page = ARGUMENT(calls, ADDRESS) + i * size;
		bool has_it = result->bytes[i];

		if (is_kept_from_child(calls, page, size) != (has_it ? SURELY : NEVER))
			continue;
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_FORK_PAGES, .expected = has_it ? "withheld" : "inherited",
				   .observed = has_it ? "inherited" : "withheld",
				   .field = BF_F_INHERITED, .subject = page, .wanted = !has_it),
			   "the page at %#" PRIx64, page);
		return;
	}
}

void bfj_check_child(struct calls *calls, struct call *call)
{
	uint64_t failure = bf_get(call->result, BF_F_CHILD_FAILURE);

	if (failure)
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_FORK_CHILD, .expected = "healthy",
				   .observed = bfj_word(bf_words_child_failure, failure),
				   .field = BF_F_CHILD_FAILURE),
			   "%s", bfj_word(bf_words_child_failure, failure));
	check_pages(calls, call->result);
}
