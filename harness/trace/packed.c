/* A packed request's memory holds its fields, then its SGEs. */
#include "harness/trace/packed.h"

#include "harness/trace/answers.h"

size_t bf_packed_size(const struct bf_record *request)
{
	size_t count = request->byte_count ? bf_answered_count(request) : 0;

	for (size_t word = 0; word < BF_FIELD_WORDS; word++)
		count += __builtin_popcountll(request->present[word]);
	return count * sizeof(struct bf_field_value) + request->sge_count * sizeof(struct bf_sge);
}

void bf_request_pack(const struct bf_record *request, void *memory,
		     struct bf_packed_request *packed)
{
	struct bf_field_value *fields = memory;
	size_t count = 0;

	for (size_t word = 0; word < BF_FIELD_WORDS; word++) {
		for (uint64_t bits = request->present[word]; bits; bits &= bits - 1) {
			enum bf_field field = word * 64 + __builtin_ctzll(bits);

			fields[count++] = (struct bf_field_value){ field, request->values[field] };
		}
	}
	for (size_t i = 0; request->byte_count && i < bf_answered_count(request); i++)
		fields[count++] = (struct bf_field_value){ bf_answered_at(request, i)->member,
							   bf_answered_at(request, i)->value };
	*packed = (struct bf_packed_request){ request->op, bf_get(request, BF_F_WR_ID),
					      count,	   request->sge_count,
					      fields,	   (void *)(fields + count) };
	for (size_t i = 0; i < request->sge_count; i++)
		packed->sges[i] = request->sges[i];
}

void bf_request_unpack(const struct bf_packed_request *packed, struct bf_record *request)
{
	const struct bf_field_value *end = packed->fields + packed->field_count;

	bf_record_init(request, BF_RECORD_REQUEST, packed->op);
	for (const struct bf_field_value *next = packed->fields; next < end; next++)
		bf_set(request, next->field, next->value);
	request->sges = packed->sges;
	request->sge_count = packed->sge_count;
}

bool bf_packed_get(const struct bf_packed_request *packed, enum bf_field field, uint64_t *value)
{
	for (size_t i = 0; i < packed->field_count; i++) {
		if (packed->fields[i].field == field) {
			*value = packed->fields[i].value;
			return true;
		}
	}
	return false;
}
