#include "src/vnic/shim/call.h"

struct ib_uverbs_attr *bf_shim_add_number(union shim_ioctl *ioctl, uint16_t id, uint64_t number)
{
	struct ib_uverbs_attr *attribute = &ioctl->header.attrs[ioctl->header.num_attrs++];

	assert((uint8_t *)attribute < ioctl->room + sizeof(ioctl->room));
	*attribute =
		(struct ib_uverbs_attr){ .attr_id = id, .len = sizeof(number), .data = number };
	return attribute;
}

void bf_shim_add_output(union shim_ioctl *ioctl, uint16_t id, void *bytes, size_t size)
{
	if (size)
		bf_shim_add_number(ioctl, id, (uintptr_t)bytes)->len = size;
}

void bf_shim_add_input(union shim_ioctl *ioctl, uint16_t id, const void *bytes, size_t size)
{
	uint64_t data = (uintptr_t)bytes;

	if (!size)
		return;
	if (size <= sizeof(data))
		memcpy(&data, bytes, size);
	bf_shim_add_number(ioctl, id, data)->len = size;
}

struct ib_uverbs_attr *bf_shim_attribute(const struct shim_call *call, uint16_t id)
{
	for (unsigned i = 0; i < call->header->num_attrs; i++)
		if (call->header->attrs[i].attr_id == id)
			return &call->header->attrs[i];
	return NULL;
}

static void copy_padded(void *to, size_t room, const void *from, size_t size)
{
	size = BF_MIN(size, room);
	if (size)
		memcpy(to, from, size);
	if (room > size)
		memset((uint8_t *)to + size, 0, room - size);
}

size_t bf_shim_input(const struct shim_call *call, uint16_t id, void *to, size_t size)
{
	const struct ib_uverbs_attr *attribute = bf_shim_attribute(call, id);
	size_t given = attribute ? attribute->len : 0;

	if (!given)
		memset(to, 0, size);
	else if (given <= sizeof(attribute->data))
		copy_padded(to, size, &attribute->data, given);
	else
		copy_padded(to, size, (const void *)(uintptr_t)attribute->data, given);
	return given;
}

uint64_t bf_shim_input_number(const struct shim_call *call, uint16_t id, uint64_t if_absent)
{
	const struct ib_uverbs_attr *attribute = bf_shim_attribute(call, id);
	uint32_t word;

	if (!attribute)
		return if_absent;
	if (attribute->len != sizeof(word))
		return attribute->data;
	memcpy(&word, &attribute->data, sizeof(word));
	return word;
}

void *bf_shim_input_object(const struct shim_call *call, uint16_t id, uint16_t type)
{
	return bf_shim_by_handle(call->context, type,
				 bf_shim_input_number(call, id, SHIM_NO_HANDLE));
}

void *bf_shim_output_bytes(struct shim_call *call, uint16_t id, size_t *size)
{
	struct ib_uverbs_attr *attribute = bf_shim_attribute(call, id);

	*size = attribute ? attribute->len : 0;
	if (!attribute)
		return NULL;
	attribute->flags |= UVERBS_ATTR_F_VALID_OUTPUT;
	return (void *)(uintptr_t)attribute->data;
}

void bf_shim_output(struct shim_call *call, uint16_t id, const void *from, size_t size)
{
	size_t room;
	void *to = bf_shim_output_bytes(call, id, &room);

	if (to)
		copy_padded(to, room, from, size);
}

void bf_shim_output_handle(struct shim_call *call, uint16_t id, const struct nic_object *object)
{
	struct ib_uverbs_attr *attribute = bf_shim_attribute(call, id);

	if (attribute)
		attribute->data = bf_shim_handle(object)->id;
}

int bf_shim_refuse_reserved(const char *what, int error)
{
	bf_nic_complain("request.reserved", 0, "a reserved field of the %s's request is not zero",
			what);
	return error;
}
