/* A record in no more room than its fields need, for the requests of a long batch. */
#ifndef BF_HARNESS_TRACE_PACKED_H
#define BF_HARNESS_TRACE_PACKED_H

#include "harness/trace/record.h"

struct bf_field_value {
	enum bf_field field;
	uint64_t value;
};

struct bf_packed_request {
	enum bf_op op;
	uint64_t wr_id; /* is among the fields too; a receive needs no other */
	size_t field_count, sge_count;
	struct bf_field_value *fields;
	struct bf_sge *sges;
};

/* The size of the memory that bf_request_pack takes, which must be aligned as a uint64_t. */
size_t bf_packed_size(const struct bf_record *request);
void bf_request_pack(const struct bf_record *request, void *memory,
		     struct bf_packed_request *packed);
/* The record shares the packed request's SGEs. */
void bf_request_unpack(const struct bf_packed_request *packed, struct bf_record *request);
/* Whether it has the field. If not, the value is left as it is. */
bool bf_packed_get(const struct bf_packed_request *packed, enum bf_field field, uint64_t *value);

#endif
