#include "harness/backend/answers.h"

#include <endian.h>
#include <infiniband/efadv.h>
#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"

#define GUARD_BYTES 1024
#define MEMBER_COUNT (BF_MEMBERS_END - BF_FIELD_COUNT)

struct answer {
	struct bf_answered members[MEMBER_COUNT];
	_Alignas(uint64_t) uint8_t bytes[BF_ANSWER_BYTES + GUARD_BYTES];
};

/* clang-format off */
#define ONLY_KNOWN_MEMBERS
#define MEMBER(answer, name, path, ...) { BF_M_##answer##_##name, \
	offsetof(BF_STRUCT_##answer, path), sizeof(__typeof__(((BF_STRUCT_##answer *)0)->path)) },
#define DERIVED(...)
static const struct place {
	enum bf_field member;
	uint16_t offset, size;
} places[] = {
#include "src/program/members.def"
};
/* clang-format on */

void *backend_new_answer(struct bf_backend *b, size_t size)
{
	b->answer = b->answer ?: bf_alloc(1, sizeof(*b->answer));
	b->reply->bytes = (const uint8_t *)b->answer->members;
	return memset(b->answer->bytes, BF_JUNK,
		      BF_MAX(size, (size_t)BF_SECOND_ANSWER + BF_MOST_ROOM) + GUARD_BYTES);
}

static uint64_t number_at(const void *bytes, size_t size)
{
	if (size == sizeof(uint8_t))
		return *(const uint8_t *)bytes;
	if (size == sizeof(uint16_t))
		return *(const uint16_t *)bytes;
	return size == sizeof(uint32_t) ? *(const uint32_t *)bytes : *(const uint64_t *)bytes;
}

static bool is_valid(const struct place *place, enum bf_answer answer, uint64_t mask)
{
	const struct bf_member_info *member = bf_member(place->member);

	return member->answer == answer && !(member->mask & ~mask);
}

void backend_read_members(struct bf_backend *b, enum bf_answer answer, const void *from,
			  size_t size, uint64_t mask)
{
	for (const struct place *place = places; place < places + BF_COUNT(places); place++) {
		uint64_t value;

		if (!is_valid(place, answer, mask) || place->offset + place->size > size)
			continue;
		value = number_at((const uint8_t *)from + place->offset, place->size);
		backend_set_member(b, place->member,
				   bf_member(place->member)->traits & BF_MEMBER_NETWORK_ORDER
					   ? be64toh(value)
					   : value);
	}
}

size_t backend_members_end(enum bf_answer answer, size_t size, uint64_t mask)
{
	size_t end = 0;

	for (const struct place *place = places; place < places + BF_COUNT(places); place++)
		if (is_valid(place, answer, mask) && place->offset < size)
			end = BF_MAX(end, (size_t)place->offset + place->size);
	return end;
}

void backend_look_beyond(struct bf_backend *b, size_t end)
{
	for (size_t i = end; i < end + GUARD_BYTES && !HAS(b->reply, OVERRUN); i++)
		if (b->answer->bytes[i] != BF_JUNK)
			SET(b->reply, OVERRUN, i + 1);
}

/* A library that is newer than our headers fills more, so only a whole word of junk counts. */
void backend_look_for_junk(struct bf_backend *b, size_t start, size_t end)
{
	static const uint8_t junk[] = { BF_JUNK, BF_JUNK, BF_JUNK, BF_JUNK };
	const uint8_t *bytes = b->answer->bytes;
	const uint8_t *found =
		start < end ? memmem(bytes + start, end - start, junk, sizeof(junk)) : NULL;

	if (found)
		SET(b->reply, UNCLEARED, found - bytes + 1);
}

void backend_set_member(struct bf_backend *b, enum bf_field member, uint64_t value)
{
	b->answer->members[bf_answered_count(b->reply)] =
		(struct bf_answered){ member, .value = value };
	b->reply->byte_count += sizeof(struct bf_answered);
}

void backend_witness(struct bf_backend *b, enum bf_field member, uint64_t value)
{
	struct bf_answered *answered = (struct bf_answered *)bf_answered_find(b->reply, member);

	if (answered) {
		answered->has_witness = true;
		answered->witness = value;
	}
}

bool backend_knows_library(const struct bf_backend *b)
{
	return !strcmp(b->devices->info.device.library, BF_RDMA_CORE_VERSION);
}

void backend_witness_recent(struct bf_backend *b, enum bf_field member, uint64_t value,
			    uint64_t oldest)
{
	const struct bf_answered *answered = bf_answered_find(b->reply, member);

	if (answered && !backend_knows_library(b))
		value = (value & oldest) | (answered->value & ~oldest);
	backend_witness(b, member, value);
}

bool backend_counted(struct bf_backend *b, enum bf_field member, int64_t returned)
{
	SET(b->reply, RESULT, returned < 0 ? -returned : 0);
	SET(b->reply, RETURNED, returned);
	if (returned >= 0)
		backend_set_member(b, member, returned);
	return returned >= 0;
}
