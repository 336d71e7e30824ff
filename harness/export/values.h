/* Turns a trace's numbers back into C: constants by name, and addresses and keys as variables. */
#ifndef BF_HARNESS_EXPORT_VALUES_H
#define BF_HARNESS_EXPORT_VALUES_H

#include "harness/export/writer.h"

#define VALUE(w, record, field) export_value(w, BF_F_##field, GET(record, field))

/* A number, or the constants for a choice or for flags. */
const char *export_value(struct writer *w, enum bf_field field, uint64_t value);
const char *export_wr_id(struct writer *w, uint64_t wr_id);

/* Declares a variable for a key or number of an object, and assigns `source` to it. */
void export_remember(struct writer *w, enum bf_field field, uint64_t id, uint32_t value,
		     const char *source);

/* The value in terms of those variables. */
const char *export_symbol(struct writer *w, enum bf_field field, uint32_t value);

/* Memory that the reproducer must map. All is added before the first address is written. */
void export_add_area(struct writer *w, uint64_t start, uint64_t length);
/* From now on, these addresses are those of the variable bufID_bytes. */
void export_add_buffer(struct writer *w, uint64_t id, uint64_t start, uint64_t length);

/* An address in terms of the nearest area, as a pointer or as an integer. */
const char *export_pointer(struct writer *w, uint64_t address);
const char *export_address(struct writer *w, uint64_t address);

#endif
