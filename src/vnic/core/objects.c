#include "src/vnic/core/driver.h"
#include "src/vnic/core/events.h"
#include "src/vnic/core/transport.h"

#define MAX_HANDLES (1U << 20)
#define NO_SLOT UINT32_MAX

struct nic_objects bf_nic_live[NIC_KIND_COUNT];

static const size_t struct_sizes[NIC_KIND_COUNT] = {
	[NIC_PD] = sizeof(struct nic_pd),   [NIC_XRCD] = sizeof(struct nic_xrcd),
	[NIC_KEY] = sizeof(struct nic_key), [NIC_AH] = sizeof(struct nic_ah),
	[NIC_CQ] = sizeof(struct nic_cq),   [NIC_SRQ] = sizeof(struct nic_srq),
	[NIC_QP] = sizeof(struct nic_qp),   [NIC_OTHER] = sizeof(struct nic_object),
};

static struct nic_object *table_find(const struct nic_table *table, uint64_t number)
{
	uint64_t slot = number - table->first;

	return slot < table->capacity ? table->slots[slot] : NULL;
}

static bool table_grow(struct nic_table *table)
{
	uint32_t capacity = BF_MAX(2 * table->capacity, 64);
	struct nic_object **slots = bf_nic_alloc(capacity * sizeof(*slots));

	if (!slots)
		return false;
	if (table->capacity)
		memcpy(slots, table->slots, table->capacity * sizeof(*slots));
	bf_nic_free(table->slots, table->capacity * sizeof(*slots));
	table->slots = slots;
	table->capacity = capacity;
	return true;
}

/* Finds the next free slot, without taking it. */
static uint32_t table_vacancy(struct nic_table *table)
{
	if (table->used == table->limit)
		return NO_SLOT;
	for (uint32_t slot = table->next;; slot++) {
		if (slot >= table->limit)
			slot = 0;
		if (slot >= table->capacity && !table_grow(table))
			return NO_SLOT;
		if (!table->slots[slot]) {
			table->next = slot + 1;
			return slot;
		}
	}
}

static uint32_t table_put(struct nic_table *table, uint32_t slot, struct nic_object *object)
{
	table->slots[slot] = object;
	table->used++;
	return table->first + slot;
}

static void table_remove(struct nic_table *table, uint32_t number)
{
	table->slots[number - table->first] = NULL;
	table->used--;
}

/* The number that a choice wants issued again, or 0. */
static uint32_t number_to_reuse(const struct nic_device *device, enum nic_kind kind, uint16_t type)
{
	uint32_t number = 0;

	if (kind == NIC_QP && bf_nic.choices[BF_VNIC_REUSE_QPN])
		number = device->qp_freed_last;
	if (type == UVERBS_OBJECT_MR && bf_nic.choices[BF_VNIC_REUSE_KEYS])
		number = device->key_freed_last >> 8;
	return table_find(&device->numbers[kind], number) ? 0 : number;
}

static size_t object_size(const struct nic_device *device, enum nic_kind kind)
{
	return struct_sizes[kind] + device->driver->data_size[kind];
}

void *bf_nic_object_new(struct nic_context *context, enum nic_kind kind, uint16_t type)
{
	struct nic_device *device = context->device;
	struct nic_table *numbers = &device->numbers[kind];
	uint32_t reused = number_to_reuse(device, kind, type);
	uint32_t slot = reused ? reused - numbers->first : table_vacancy(numbers);
	uint32_t handle = slot == NO_SLOT ? NO_SLOT : table_vacancy(&context->handles);
	struct nic_object *object;

	object = handle == NO_SLOT ? NULL : bf_nic_alloc(object_size(device, kind));
	if (!object)
		return NULL;
	object->kind = kind;
	object->type = type;
	object->context = context;
	object->device = device;
	object->data = (uint8_t *)object + struct_sizes[kind];
	object->handle = table_put(&context->handles, handle, object);
	object->number = table_put(numbers, slot, object);
	TAILQ_INSERT_TAIL(&context->objects, object, in_context);
	TAILQ_INSERT_TAIL(&bf_nic_live[kind], object, in_kind);
	bf_nic.census.objects++;
	if (kind == NIC_QP)
		TAILQ_INIT(&((struct nic_qp *)object)->transfers);
	if (kind == NIC_KEY)
		((struct nic_key *)object)->value =
			reused ? device->key_freed_last : object->number << 8 | ++device->key_tag;
	return object;
}

void *bf_nic_object_hold(struct nic_object *object, void *held)
{
	if (held) {
		object->held[object->held_count] = held;
		object->held[object->held_count++]->users++;
	}
	return held;
}

void bf_nic_object_drop(struct nic_object *object, void *held)
{
	for (unsigned i = 0; i < object->held_count; i++) {
		if (object->held[i] == held) {
			object->held[i]->users--;
			object->held[i] = object->held[--object->held_count];
			return;
		}
	}
}

void bf_nic_object_abandon(struct nic_object *object)
{
	struct nic_context *context = object->context;

	bf_nic_events_detach(object);
	if (object->handle == NIC_NO_HANDLE)
		return;
	assert(context);
	table_remove(&context->handles, object->handle);
	context->handles.next = BF_MIN(context->handles.next, object->handle);
	TAILQ_REMOVE(&context->objects, object, in_context);
	object->handle = NIC_NO_HANDLE;
	object->context = NULL;
}

int bf_nic_object_destroy(struct nic_object *object)
{
	struct nic_device *device = object->device;

	if (object->users)
		return EBUSY;
	if (object->kind == NIC_QP) {
		bf_nic_qp_discard((struct nic_qp *)object);
		device->qp_freed_last = object->number;
	}
	if (object->type == UVERBS_OBJECT_MR)
		device->key_freed_last = ((struct nic_key *)object)->value;
	device->driver->destroy(object);
	bf_nic_object_abandon(object);
	table_remove(&device->numbers[object->kind], object->number);
	TAILQ_REMOVE(&bf_nic_live[object->kind], object, in_kind);
	bf_nic.census.objects--;
	for (unsigned i = 0; i < object->held_count; i++)
		if (!--object->held[i]->users && object->held[i]->handle == NIC_NO_HANDLE)
			bf_nic_object_destroy(object->held[i]);
	bf_nic_free(object, object_size(device, object->kind));
	return 0;
}

void *bf_nic_by_handle(const struct nic_context *context, uint16_t type, uint64_t handle)
{
	struct nic_object *object = table_find(&context->handles, handle);

	return object && object->type == type ? object : NULL;
}

void *bf_nic_by_number(const struct nic_device *device, enum nic_kind kind, uint32_t number)
{
	return table_find(&device->numbers[kind], number);
}

struct nic_context *bf_nic_context_new(struct nic_device *device)
{
	struct nic_context *context = bf_nic_alloc(sizeof(*context) + device->driver->context_size);

	if (!context)
		return NULL;
	context->device = device;
	context->data = context + 1;
	context->descriptors = 1;
	context->handles.limit = MAX_HANDLES;
	TAILQ_INIT(&context->objects);
	return context;
}

void bf_nic_context_release(struct nic_context *context)
{
	const struct nic_driver *driver = context->device->driver;
	struct nic_object *object;

	if (--context->descriptors)
		return;
	while ((object = TAILQ_LAST(&context->objects, nic_objects)))
		if (bf_nic_object_destroy(object))
			bf_nic_object_abandon(object);
	if (driver->close)
		driver->close(context);
	bf_nic_channel_release(context->events);
	bf_nic_free(context->handles.slots,
		    context->handles.capacity * sizeof(*context->handles.slots));
	bf_nic_free(context, sizeof(*context) + driver->context_size);
}
