/* What a device may be without. A virtual NIC has everything that its program has not taken away.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/judge/calls/rules.h"
#include "harness/trace/access.h"

static void add_page_faults(struct calls *calls)
{
	calls->base->page_fault_choices++;
	calls->base->page_faults = __builtin_popcountll(ARGUMENT(calls, PAGE_FAULTS));
	for (struct object *each = calls->objects->latest; each; each = each->earlier)
		if (each->kind == BF_KIND_SRQ && each->alive)
			bfj_allow_page_faults(calls->queues, &((struct srq *)each)->queue);
}

void bfj_choose(struct calls *calls, struct call *call BF_UNUSED)
{
	struct base *base = calls->base;

	if (!DEVICE_HAS(calls, VIRTUAL))
		return;
	base->lacks |= ARGUMENT(calls, LACKS);
	base->has_old_kernel |= ARGUMENT(calls, COMMANDS) || ARGUMENT(calls, STATIC_UARS);
	if (ARGUMENT(calls, PAGE_FAULTS))
		add_page_faults(calls);
}

static bool lacks(const struct base *base, const char *part)
{
	return base->lacks && part &&
	       (base->lacks & bf_word_find(bf_fields[BF_F_LACKS].words, part, strlen(part))->value);
}

/* A library learns of most parts through one of these three. */
bool bfj_was_taken_away(const struct calls *calls, const char *part)
{
	const struct base *base = calls->base;

	return base->has_old_kernel || lacks(base, part) || lacks(base, "devx") ||
	       lacks(base, "extended_query") || lacks(base, "driver_query");
}

bool bfj_may_be_without(const struct calls *calls, const char *part)
{
	return !DEVICE_HAS(calls, VIRTUAL) || bfj_was_taken_away(calls, part);
}

void bfj_may_lack(const struct calls *calls, struct call *call, const char *part)
{
	bfj_may_refuse(call,
		       bf_means_unsupported(bf_get(call->result, BF_F_RESULT)) &&
			       (!DEVICE_HAS(calls, MLX5) || bfj_may_be_without(calls, part)),
		       "unsupported");
}

void bfj_may_lack_devx(const struct calls *calls, struct call *call, const char *part)
{
	bfj_may_refuse(call, bfj_may_be_without(calls, part), "unsupported");
}

void bfj_rule_on_ioctl(struct calls *calls, struct call *call)
{
	uint64_t error = bf_get(call->result, BF_F_RESULT);

	if (error == ENOTTY || error == EPROTONOSUPPORT)
		bfj_may_lack(calls, call, NULL);
}

bool bfj_is_older_than(const struct calls *calls, unsigned release)
{
	return strtoul(calls->base->device->library, NULL, 10) < release;
}
