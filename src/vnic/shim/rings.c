#include "src/vnic/shim/rings.h"

#include "src/vnic/shim/driver.h"
#include "src/vnic/shim/pin.h"

/* A new queue is compared with so many of the latest objects, which keeps thousands cheap. */
#define NEIGHBOURS 256
#define SMALLEST_PAGE 4096

void *__asan_region_is_poisoned(void *address, size_t size) __attribute__((weak));

int bf_shim_check_range(const char *what, uint64_t address, uint64_t size, uint32_t alignment)
{
	if (!size)
		return 0;
	if (bf_shim_pin(address, size, true)) {
		bf_nic_complain("ring.memory", 0, "the %s of %ju bytes is not mapped", what, size);
		return EFAULT;
	}
	if (__asan_region_is_poisoned &&
	    __asan_region_is_poisoned((void *)(uintptr_t)address, size))
		bf_nic_complain("ring.memory", 0, "the %s of %ju bytes is not all allocated", what,
				size);
	if (address % alignment == 0)
		return 0;
	bf_nic_complain("ring.alignment", 0, "the %s starts at no multiple of %u", what, alignment);
	return EINVAL;
}

static uint64_t size_of(const struct bf_vnic_ring *ring)
{
	return (uint64_t)ring->entries * ring->stride;
}

static void compare(const struct bf_vnic_ring *ours, const struct bf_vnic_ring *theirs)
{
	if (size_of(ours) && size_of(theirs) && ours->address < theirs->address + size_of(theirs) &&
	    theirs->address < ours->address + size_of(ours))
		bf_nic_complain("ring.shared", 0, "a new ring overlaps that of a live queue");
	if (ours->doorbell && ours->doorbell == theirs->doorbell)
		bf_nic_complain("ring.shared", 0, "a new queue has a live one's doorbell record");
}

/* What an earlier program has leaked is not this one's mistake. */
void bf_shim_check_unshared(const struct shim_context *context, const struct nic_object *queue,
			    void (*also)(const struct nic_object *queue,
					 const struct nic_object *other))
{
	struct bf_vnic_queue ours = { 0 };
	const struct shim_handle *other;
	unsigned count = 0;

	context->driver->inspect(queue, &ours);
	TAILQ_FOREACH_REVERSE(other, &context->objects, shim_handles, link)
	{
		struct bf_vnic_queue theirs = { 0 };

		if (count++ == NEIGHBOURS || other->program != bf_shim.program)
			return;
		if (other->object == queue || (other->type & UVERBS_ID_NS_MASK))
			continue;
		context->driver->inspect(other->object, &theirs);
		compare(&ours.send, &theirs.send);
		compare(&ours.send, &theirs.receive);
		compare(&ours.receive, &theirs.send);
		compare(&ours.receive, &theirs.receive);
		if (also)
			also(queue, other->object);
	}
}

static int check_ring(const struct bf_vnic_ring *ring)
{
	return bf_shim_check_range("ring", ring->address, size_of(ring), SMALLEST_PAGE)
		       ?: bf_shim_check_range("doorbell record", ring->doorbell,
					      ring->doorbell ? sizeof(uint32_t) : 0,
					      sizeof(uint32_t));
}

int bf_shim_check_rings(const struct shim_context *context, const struct nic_object *queue)
{
	struct bf_vnic_queue rings = { 0 };

	context->driver->inspect(queue, &rings);
	bf_shim_check_unshared(context, queue, NULL);
	return check_ring(&rings.send) ?: check_ring(&rings.receive);
}
