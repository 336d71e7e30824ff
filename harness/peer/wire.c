#include "harness/peer/wire.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "harness/backend/backend.h"
#include "harness/peer/pieces.h"
#include "harness/trace/answers.h"

#define MORE 0x80 /* in a byte of a number */
#define LONGEST_TEXT 1024

uint8_t *bf_buffer_grow(struct bf_buffer *buffer, size_t more)
{
	buffer->bytes = bf_reserve(buffer->bytes, &buffer->capacity, buffer->count + more + 1, 1);
	buffer->count += more;
	return buffer->bytes + buffer->count - more;
}

void bf_wire_put_number(struct bf_buffer *out, uint64_t number)
{
	for (; number >= MORE; number /= MORE)
		*bf_buffer_grow(out, 1) = number % MORE | MORE;
	*bf_buffer_grow(out, 1) = number;
}

uint64_t bf_wire_take_number(struct bf_wire_input *in, uint64_t most)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && in->next < in->end && !in->is_bad; shift += 7) {
		uint8_t byte = *in->next++;

		number |= (uint64_t)(byte % MORE) << shift;
		if (byte < MORE && number <= most)
			return number;
		in->is_bad = byte < MORE;
	}
	in->is_bad = true;
	return 0;
}

static void put_answer(struct bf_buffer *out, const struct bf_record *reply)
{
	bf_wire_put_number(out, bf_answered_count(reply));
	for (size_t i = 0; i < bf_answered_count(reply); i++) {
		const struct bf_answered *answered = bf_answered_at(reply, i);

		bf_wire_put_number(out, answered->member);
		bf_wire_put_number(out, answered->has_witness);
		bf_wire_put_number(out, answered->value);
		bf_wire_put_number(out, answered->has_witness ? answered->witness : 0);
	}
}

static void take_answer(struct bf_wire_input *in, struct bf_buffer *bytes)
{
	size_t count = bf_wire_take_number(in, BF_MEMBERS_END);

	for (size_t i = 0; i < count && !in->is_bad; i++) {
		struct bf_answered *answered = (void *)bf_buffer_grow(bytes, sizeof(*answered));

		answered->member = bf_wire_take_number(in, BF_MEMBERS_END - 1);
		answered->has_witness = bf_wire_take_number(in, true);
		answered->value = bf_wire_take_number(in, UINT64_MAX);
		answered->witness = bf_wire_take_number(in, UINT64_MAX);
		in->is_bad |= !bf_is_member(answered->member);
	}
}

void bf_wire_put_record(struct bf_buffer *out, const struct bf_record *record)
{
	size_t text = record->text ? strnlen(record->text, LONGEST_TEXT) : 0;

	bf_wire_put_number(out, record->kind);
	bf_wire_put_number(out, record->op);
	bf_wire_put_number(out, record->line);
	for (size_t word = 0; word < BF_FIELD_WORDS; word++) {
		for (uint64_t bits = record->present[word]; bits; bits &= bits - 1) {
			enum bf_field field = word * 64 + __builtin_ctzll(bits);

			bf_wire_put_number(out, field);
			bf_wire_put_number(out, record->values[field]);
		}
	}
	bf_wire_put_number(out, BF_F_NONE);
	bf_wire_put_number(out, record->sge_count);
	for (size_t i = 0; i < record->sge_count; i++) {
		bf_wire_put_number(out, record->sges[i].address);
		bf_wire_put_number(out, record->sges[i].length);
		bf_wire_put_number(out, record->sges[i].key);
	}
	bf_pieces_put(out, (const uint8_t *)record->text, text);
	if (bf_has_answer(record))
		put_answer(out, record);
	else
		bf_pieces_put(out, record->bytes, record->byte_count);
}

static void take_sges(struct bf_wire_input *in, struct bf_buffer *storage, struct bf_record *record)
{
	size_t count = bf_wire_take_number(in, BF_MAX_SGES);
	struct bf_sge *sges = (void *)bf_buffer_grow(storage, count * sizeof(*sges));

	for (size_t i = 0; i < count; i++) {
		sges[i].address = bf_wire_take_number(in, UINT64_MAX);
		sges[i].length = bf_wire_take_number(in, UINT32_MAX);
		sges[i].key = bf_wire_take_number(in, UINT32_MAX);
	}
	record->sges = sges;
	record->sge_count = count;
}

bool bf_wire_take_record(struct bf_wire_input in, struct bf_wire_storage *storage,
			 struct bf_record *record)
{
	enum bf_record_kind kind = bf_wire_take_number(&in, BF_RECORD_KIND_COUNT - 1);

	storage->sges.count = storage->text.count = storage->bytes.count = 0;
	bf_record_init(record, kind, bf_wire_take_number(&in, BF_OP_COUNT - 1));
	record->line = bf_wire_take_number(&in, UINT32_MAX);
	for (enum bf_field field; (field = bf_wire_take_number(&in, BF_FIELD_COUNT - 1));)
		bf_set(record, field, bf_wire_take_number(&in, UINT64_MAX));
	take_sges(&in, &storage->sges, record);
	bf_pieces_take(&in, &storage->text, LONGEST_TEXT);
	if (storage->text.count) {
		*bf_buffer_grow(&storage->text, 1) = '\0';
		record->text = (const char *)storage->text.bytes;
	}
	if (bf_has_answer(record))
		take_answer(&in, &storage->bytes);
	else
		bf_pieces_take(&in, &storage->bytes, BF_WIRE_MAX_BYTES);
	record->bytes = storage->bytes.bytes;
	record->byte_count = storage->bytes.count;
	return !in.is_bad && in.next == in.end;
}

void bf_wire_storage_free(struct bf_wire_storage *storage)
{
	free(storage->sges.bytes);
	free(storage->text.bytes);
	free(storage->bytes.bytes);
}

static uint64_t add_name(uint64_t hash, const char *name)
{
	return name ? XXH3_64bits_withSeed(name, strlen(name), hash) : hash + 1;
}

uint32_t bf_wire_vocabulary(void)
{
	uint64_t hash = BF_RECORD_KIND_COUNT;

	for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
		hash = add_name(hash, bf_operations[op].name);
	for (size_t field = 0; field < BF_MEMBERS_END; field++) {
		hash = add_name(hash, bf_fields[field].name);
		for (const struct bf_word *word = bf_fields[field].words; word && word->text;
		     word++)
			hash = add_name(hash + word->value, word->text);
	}
	return hash;
}
