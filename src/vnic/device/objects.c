#include "src/vnic/device/objects.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/device/tags.h"

static const size_t struct_sizes[NIC_KIND_COUNT] = {
	[NIC_PD] = sizeof(struct nic_pd),   [NIC_XRCD] = sizeof(struct nic_xrcd),
	[NIC_KEY] = sizeof(struct nic_key), [NIC_AH] = sizeof(struct nic_ah),
	[NIC_CQ] = sizeof(struct nic_cq),   [NIC_SRQ] = sizeof(struct nic_srq),
	[NIC_QP] = sizeof(struct nic_qp),   [NIC_OTHER] = sizeof(struct nic_object),
};

static size_t object_size(const struct nic_device *device, enum nic_kind kind)
{
	return struct_sizes[kind] + bf_nic.bus->user_size + device->model->data_size[kind];
}

/* It gets the number `wanted`, which was in use before, unless that is 0 or taken. */
static void *make(struct nic_device *device, enum nic_kind kind, uint32_t wanted)
{
	struct nic_object *object = bf_nic_alloc(object_size(device, kind));
	struct nic_table *numbers = &device->numbers[kind];

	if (!object)
		return NULL;
	if (wanted && bf_nic_table_put(numbers, object, wanted)) {
		object->number = wanted;
	} else if (!bf_nic_table_add(numbers, object, &object->number)) {
		bf_nic_free(object, object_size(device, kind));
		return NULL;
	}
	object->kind = kind;
	object->device = device;
	object->user = (uint8_t *)object + struct_sizes[kind];
	object->data = (uint8_t *)object->user + bf_nic.bus->user_size;
	TAILQ_INSERT_TAIL(&bf_nic_live[kind], object, in_kind);
	bf_nic.object_count++;
	if (kind == NIC_QP) {
		TAILQ_INIT(&((struct nic_qp *)object)->transfers);
		TAILQ_INIT(&((struct nic_qp *)object)->rendezvous);
	}
	if (kind == NIC_KEY)
		((struct nic_key *)object)->value =
			object->number == wanted ? device->key_freed_last
						 : object->number << 8 | ++device->key_tag;
	return object;
}

void *bf_nic_object_new(struct nic_device *device, enum nic_kind kind)
{
	bool reuses = kind == NIC_QP && bf_nic.choices[BF_VNIC_REUSE_QPN];

	return make(device, kind, reuses ? device->qp_freed_last : 0);
}

struct nic_key *bf_nic_region_new(struct nic_device *device)
{
	bool reuses = bf_nic.choices[BF_VNIC_REUSE_KEYS];
	struct nic_key *key = make(device, NIC_KEY, reuses ? device->key_freed_last >> 8 : 0);

	if (key)
		key->is_region = true;
	return key;
}

/* Its maker gives it its tag. */
struct nic_key *bf_nic_mkey_new(struct nic_device *device)
{
	return make(device, NIC_KEY,
		    bf_nic.choices[BF_VNIC_REUSE_KEYS] ? device->mkey_freed_last : 0);
}

void *bf_nic_object_hold(struct nic_object *object, void *held)
{
	if (held) {
		assert(object->held_count < NIC_MAX_HELD);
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

void bf_nic_object_release(struct nic_object *object)
{
	struct nic_device *device = object->device;

	object->is_released = true;
	if (object->users)
		return;
	if (object->kind == NIC_QP) {
		bf_nic_discard_work((struct nic_qp *)object);
		bf_nic_leave_groups((struct nic_qp *)object);
		device->qp_freed_last = object->number;
	}
	if (object->kind == NIC_KEY && ((struct nic_key *)object)->is_region)
		device->key_freed_last = ((struct nic_key *)object)->value;
	else if (object->kind == NIC_KEY)
		device->mkey_freed_last = object->number;
	if (object->kind == NIC_SRQ)
		bf_nic_free_tags((struct nic_srq *)object);
	if (device->model->destroy)
		device->model->destroy(object);
	if (bf_nic.bus->forget)
		bf_nic.bus->forget(object);
	bf_nic_table_remove(&device->numbers[object->kind], object->number);
	TAILQ_REMOVE(&bf_nic_live[object->kind], object, in_kind);
	bf_nic.object_count--;
	for (unsigned i = 0; i < object->held_count; i++)
		if (!--object->held[i]->users && object->held[i]->is_released)
			bf_nic_object_release(object->held[i]);
	bf_nic_free(object, object_size(device, object->kind));
}

struct nic_ah *bf_nic_ah_for(const struct nic_pd *pd, nic_address address)
{
	struct nic_ah *ah;

	NIC_EACH(ah, NIC_AH)
		if (ah->address == address && ah->pd == pd)
			break;
	return ah;
}
