/* The pages that bnxt_re's library maps: for doorbells, pushes, pacing and toggles. */
#include "src/vnic/shim/bnxt_re/bnxt_re.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/stores.h"

#define FIRST (1 << UVERBS_ID_NS_SHIFT)
#define ALWAYS_PACES 0xffff
#define HAS_TOGGLE_PAGE 1
#define PUSH_BUFFERS 16

enum {
	PAGE_OBJECT = FIRST,
	TOGGLE_OBJECT = FIRST + 2
};
enum {
	PAGE_TYPE = FIRST + 1,
	PAGE_NUMBER,
	PAGE_OFFSET,
	PAGE_LENGTH
};
enum {
	TOGGLE_IS_OF_SRQ = FIRST + 1,
	TOGGLE_QUEUE,
	TOGGLE_PAGE,
	TOGGLE_OFFSET,
	TOGGLE_LENGTH
};

static bool has_methods(const struct shim_context *context)
{
	return SHIM_CHOICE(context, COMMANDS) != BF_VNIC_NO_IOCTL;
}

static bool is_withheld(const struct shim_context *context, enum bnxt_page page)
{
	if (page < BNXT_SHARED_PAGE && !has_methods(context))
		return true;
	if (page == BNXT_PUSH_PAGE)
		return SHIM_LACKS(context, PUSH);
	return page < BNXT_SHARED_PAGE && SHIM_LACKS(context, PACING);
}

/* The library is told to look at the doorbells' FIFO each time, and always finds it empty. */
int bf_bnxt_make_pages(struct shim_context *context)
{
	struct shim_pages **pages = ((struct bnxt_context *)context->data)->pages;

	for (enum bnxt_page page = 0; page < BNXT_PAGES; page++) {
		if (is_withheld(context, page))
			continue;
		pages[page] = page == BNXT_DOORBELL_PAGE
				      ? bf_shim_doorbell_page_new(context)
				      : bf_shim_pages_new(context, bf_nic.page_size);
		if (!pages[page])
			return ENOMEM;
	}
	if (pages[BNXT_PACING_PAGE])
		bf_shim_store((uint32_t *)pages[BNXT_PACING_PAGE]->bytes, ALWAYS_PACES);
	return 0;
}

static int give_page(struct shim_call *call)
{
	const struct bnxt_context *bnxt = call->context->data;
	uint64_t type = bf_shim_input_number(call, PAGE_TYPE, BNXT_PAGES);
	const struct shim_pages *page = type < BNXT_SHARED_PAGE ? bnxt->pages[type] : NULL;
	uint32_t number = type == BNXT_PUSH_PAGE ? BNXT_PUSH_PAGE_NUMBER : 0,
		 length = bf_nic.page_size;

	if (!page)
		return EINVAL;
	SHIM_OUTPUT(call, PAGE_NUMBER, number);
	SHIM_OUTPUT(call, PAGE_OFFSET, page->offset);
	SHIM_OUTPUT(call, PAGE_LENGTH, length);
	return 0;
}

int bf_bnxt_offer_toggle_page(struct shim_call *call, struct nic_object *queue, uint64_t *flags)
{
	struct shim_pages **page = &bf_shim_handle(queue)->pages[0];

	if (!((struct bnxt_context *)call->context->data)->is_p7 ||
	    SHIM_LACKS(call->context, TOGGLE_PAGES) || !has_methods(call->context))
		return 0;
	*flags = HAS_TOGGLE_PAGE;
	*page = bf_shim_pages_new(call->context, bf_nic.page_size);
	return *page ? 0 : ENOMEM;
}

static int give_toggle_page(struct shim_call *call)
{
	const struct nic_object *queue = bf_nic_by_number(
		call->device, bf_shim_input_number(call, TOGGLE_IS_OF_SRQ, 0) ? NIC_SRQ : NIC_CQ,
		bf_shim_input_number(call, TOGGLE_QUEUE, 0));
	const struct shim_pages *page = queue ? bf_shim_handle(queue)->pages[0] : NULL;
	uint32_t offset = 0, length = bf_nic.page_size;

	if (!page || page->context != call->context)
		return EINVAL;
	SHIM_OUTPUT(call, TOGGLE_PAGE, page->offset);
	SHIM_OUTPUT(call, TOGGLE_OFFSET, offset);
	SHIM_OUTPUT(call, TOGGLE_LENGTH, length);
	return 0;
}

const struct shim_method bf_bnxt_methods[2] = {
	{ PAGE_OBJECT, FIRST, give_page },
	{ TOGGLE_OBJECT, FIRST, give_toggle_page },
};

static uint32_t *toggle_of(const struct nic_object *queue)
{
	const struct shim_pages *page =
		queue->kind == NIC_QP ? NULL : bf_shim_handle(queue)->pages[0];

	return page ? (uint32_t *)page->bytes : NULL;
}

/* Each event moves its queue's toggle on, and the next arming must have that value. */
void bf_bnxt_notify(struct nic_object *object, int event)
{
	uint32_t *toggle = toggle_of(object);

	if (toggle && (event == NIC_COMPLETION_EVENT || event == IBV_EVENT_SRQ_LIMIT_REACHED))
		bf_shim_store(toggle, (bf_shim_load(toggle) + 1) % 4);
}

static void check_toggle(const struct nic_object *queue, const struct bnxt_doorbell *doorbell)
{
	bool arms = doorbell->type == BNXT_ARM || doorbell->type == BNXT_ARM_SOLICITED ||
		    doorbell->type == BNXT_SRQ_ARM;

	if (arms && toggle_of(queue) && !bf_shim.free_running &&
	    doorbell->toggle != bf_shim_load(toggle_of(queue)))
		bf_nic_complain("cq.arm_sequence", 0,
				"a queue was armed with another toggle than its page has");
}

/* The page's first word takes the plain doorbells, and each later one those of a push buffer. */
void bf_bnxt_store(const struct shim_pages *page, size_t offset, uint64_t value)
{
	const struct bnxt_context *bnxt = page->context->data;
	const struct shim_pages *pushes = bnxt->pages[BNXT_PUSH_PAGE];
	struct bnxt_doorbell doorbell = bf_bnxt_decode_doorbell(value);
	bool is_push = doorbell.type == BNXT_PUSH_START || doorbell.type == BNXT_PUSH_END;
	size_t buffer = offset / sizeof(value) - 1;
	struct nic_object *queue;

	if (is_push ? !pushes || buffer >= PUSH_BUFFERS ||
			      doorbell.push_page != BNXT_PUSH_PAGE_NUMBER
		    : offset != 0)
		doorbell.kind = NIC_KIND_COUNT;
	queue = bf_shim_rung_queue(page, doorbell.kind, doorbell.number);
	if (!queue)
		return;
	if (bnxt->is_p7 && !doorbell.is_valid)
		bf_nic_complain("doorbell.reserved", 0, "a doorbell lacks its valid bit");
	check_toggle(queue, &doorbell);
	bf_bnxt_ring(queue, &doorbell,
		     is_push && pushes ? pushes->bytes + buffer * BNXT_PUSH_BUFFER : NULL);
}
