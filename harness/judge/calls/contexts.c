/* The calls that open and close contexts, and what a context's settings mean for other calls. */
#include "harness/judge/calls/rules.h"
#include "harness/trace/access.h"
#include "harness/trace/environment.h"

#include <infiniband/mlx5dv.h>

#define KNOWN_OPEN_MASK 1 /* the array of descriptors, which older libraries lack */
#define USUAL_UUARS 16
#define USUAL_FAST_UUARS 4
#define MODEST_UUARS 64

struct context {
	struct object object;
	struct context *earlier; /* that was the program's */
	struct context_settings settings;
	const struct bf_device *device;
	bool has_allocators, has_asked_allocators;
};

void bfj_rule_on_open_device(struct calls *calls, struct call *call)
{
	int uuars = bf_variable_number(&calls->base->call, BF_F_ENV_UUARS, USUAL_UUARS);
	int fast = bf_variable_number(&calls->base->call, BF_F_ENV_FAST_UUARS, USUAL_FAST_UUARS);
	bool is_direct = GIVEN(calls, OPEN_FLAGS) || GIVEN(calls, OPEN_MASK);

	bfj_must_refuse(call, is_direct && !DEVICE_HAS(calls, MLX5), "other_provider");
	bfj_must_refuse(call, ARGUMENT(calls, OPEN_FLAGS) & ~MLX5DV_CONTEXT_FLAGS_DEVX, "flags");
	bfj_must_refuse(call, ARGUMENT(calls, OPEN_MASK) & ~KNOWN_OPEN_MASK, "comp_mask");
	bfj_may_refuse(call, ARGUMENT(calls, OPEN_MASK), "comp_mask");
	bfj_may_refuse(call,
		       ARGUMENT(calls, OPEN_FLAGS) &&
			       (!DEVICE_HAS(calls, DEVX) || bfj_was_taken_away(calls, NULL)),
		       "flags");
	bfj_may_refuse(call,
		       DEVICE_HAS(calls, MLX5) &&
			       (fast < 0 || fast >= uuars || uuars > MODEST_UUARS),
		       "uuars");
}

/* Only libmlx5 imports, and only from a kernel of 5.9 or later. */
void bfj_rule_on_import_device(struct calls *calls, struct call *call)
{
	bfj_must_refuse(call, ARGUMENT(calls, DESCRIPTOR) != BF_DESCRIPTOR_COPY, "descriptor");
	bfj_may_refuse(call, !DEVICE_HAS(calls, MLX5) || bfj_may_be_without(calls, NULL),
		       "unsupported");
}

static bool names_scarce_pages(const struct bf_record *call, enum bf_field field)
{
	return bf_get(call, field) == BF_PAGES_HUGE || bf_get(call, field) == BF_PAGES_CONTIG;
}

static struct context_settings read_settings(const struct bf_record *call)
{
	uint64_t cqe_size = value_or(call, BF_F_ENV_CQE_SIZE, 64);

	return (struct context_settings){
		.cqe_size = cqe_size,
		.may_lack_buffers = (cqe_size != 64 && cqe_size != 128) || GET(call, ENV_HUGE) ||
				    names_scarce_pages(call, BF_F_ENV_CQ_PAGES) ||
				    names_scarce_pages(call, BF_F_ENV_QP_PAGES) ||
				    names_scarce_pages(call, BF_F_ENV_SRQ_PAGES) ||
				    names_scarce_pages(call, BF_F_ENV_MR_PAGES),
	};
}

static void follow_context(struct calls *calls)
{
	struct base *base = calls->base;

	while (base->context && !base->context->object.alive)
		base->context = base->context->earlier;
	base->near_device = base->context ? base->context->device : base->hosts[0].device;
	base->device = base->near_device;
	base->settings = base->context ? base->context->settings : (struct context_settings){ 0 };
}

void bfj_open_context(struct calls *calls, struct call *call)
{
	struct base *base = calls->base;
	struct context *context =
		bfj_create(calls->objects, BF_KIND_CONTEXT, sizeof(*context), NEVER);
	struct bf_device *device;

	/* The library has gone on without what it failed to get, and does not say what that is. */
	if (GET(call->result, INJECTED))
		base->muted = "a context was opened in spite of a failure";
	if (!ARGUMENT(calls, ADOPTED))
		return;
	device = bfj_arena_take(&base->arena, sizeof(*device));
	*device = *base->device;
	bf_device_follow(device, call->result);
	context->device = device;
	context->settings = base->settings;
	if (base->call.op == BF_OP_OPEN_DEVICE && DEVICE_HAS(calls, MLX5))
		context->settings = read_settings(&base->call);
	context->earlier = base->context;
	base->context = context;
	follow_context(calls);
}

void bfj_rule_on_set_context_attr(struct calls *calls, struct call *call)
{
	bfj_must_refuse(call, ARGUMENT(calls, ATTR_TYPE) != MLX5DV_CTX_ATTR_BUF_ALLOCATORS, "type");
}

void bfj_set_context_attr(struct calls *calls, struct call *call)
{
	struct context *context = call->target;

	context->has_allocators = true;
	context->settings.may_lack_buffers |= ARGUMENT(calls, REFUSED_BUFFER) != 0;
	follow_context(calls);
}

void bfj_rule_on_settings(struct calls *calls, struct call *call)
{
	const struct bf_record *record = &calls->base->call;
	struct context *context = calls->base->context;
	bool needs_buffer = record->op == BF_OP_RESIZE_CQ ||
			    (bf_operations[record->op].result &
			     (BF_KIND_CQ | BF_KIND_QP | BF_KIND_SRQ | BF_KIND_BUF));

	bfj_may_refuse(call, needs_buffer && calls->base->settings.may_lack_buffers, "settings");
	if (context && call->succeeded && record->op == BF_OP_CREATE_CQ && !HAS(record, PD) &&
	    GET(record, VIA) != BF_VIA_DEVX && !GET(record, SIDE))
		context->has_asked_allocators |= context->has_allocators;
}

void bfj_note_reserved_qpn(struct calls *calls)
{
	if (calls->base->context)
		calls->base->context->object.reserved_qpns++;
}

void bfj_close_context(struct calls *calls, struct call *call)
{
	const struct context *context = call->target;

	if (context->has_asked_allocators && !value_or(call->result, BF_F_BUFFERS, 1))
		bfj_report(calls->checks, WRONG_FIELD(CHECK_QUERY, BF_F_BUFFERS, 1, "some", "none"),
			   "a CQ was made without asking the context's allocator");
	follow_context(calls);
}
