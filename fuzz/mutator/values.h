/* Draws values for the current statement, by the type, limit and width of a parameter. */
#ifndef BF_FUZZ_MUTATOR_VALUES_H
#define BF_FUZZ_MUTATOR_VALUES_H

#include "fuzz/mutator/mutation.h"

static inline struct bf_value constant(uint64_t number)
{
	return (struct bf_value){ .constant = number };
}

/* A field of an object, or with no name of the device, plus an offset. */
static inline struct bf_value field_of(bf_name_id name, enum bf_field field, int64_t offset)
{
	return (struct bf_value){ .base = name ? BF_BASE_NAME : BF_BASE_DEVICE,
				  .name = name,
				  .field = field,
				  .constant = offset };
}

struct bf_value bf_draw_number(struct mutation *mutation, const struct bf_parameter *parameter);
/* 0 if no word suits the device. */
uint64_t bf_draw_word(struct mutation *mutation, enum bf_field field);
uint64_t bf_draw_flags(struct mutation *mutation, const struct bf_parameter *parameter);

/* Of a range in a region: mostly inside it, and sometimes at or across its ends. */
struct bf_value bf_draw_offset(struct mutation *mutation, bf_name_id region, uint64_t length);
struct bf_value bf_draw_length(struct mutation *mutation, bf_name_id region);

#endif
