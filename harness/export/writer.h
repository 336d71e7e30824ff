/* What the exporter's files share: the C text so far, and the names that stand for a trace's
 * values. */
#ifndef BF_HARNESS_EXPORT_WRITER_H
#define BF_HARNESS_EXPORT_WRITER_H

#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <inttypes.h>

#include "harness/export/export.h"

#define HAS(record, field) bf_has(record, BF_F_##field)
#define GET(record, field) bf_get(record, BF_F_##field)
#define NAME(w, record, field) export_object(w, GET(record, field))
#define WORDS(w, record, field) export_words(w, BF_F_##field, GET(record, field))
#define NUMBER(record, field) ((unsigned long long)GET(record, field))

#define PHRASES 32
#define PHRASE_BYTES 512

struct thing {
	enum bf_kind kind;
	enum bf_qp_type type;
	bool alive, extended, signals_all;
	uint64_t readers;
	unsigned keys; /* that it has had */
};

/* A key or number that the device chose, and the variable that holds it. */
struct symbol {
	enum bf_field field;
	uint32_t value;
	char name[24];
};

/* A stretch of the trace's address space, which the reproducer maps anew. */
struct area {
	uint64_t start, end;
};

struct writer {
	const struct bf_device *device;
	const struct bf_record *records;
	FILE *body, *variables;
	struct thing *things;
	size_t thing_count;
	struct symbol *symbols;
	size_t symbol_count, symbol_capacity;
	struct area *areas;
	size_t area_count, area_capacity;
	const struct bf_record *requests; /* of the coming batch */
	bool is_decisive; /* the call being written is the one that shows the defect */
	bool is_settled, is_eager, has_injected;
	const char *obstacle; /* why no reproducer can be written */
	char phrases[PHRASES][PHRASE_BYTES];
	unsigned next_phrase;
};

/* names.c. What they return lasts for the next few calls. */
const char *export_phrase(struct writer *w, const char *format, ...) BF_PRINTF(2, 3);
const char *export_object(struct writer *w, uint64_t id);
struct thing *export_thing(struct writer *w, uint64_t id);
const char *export_words(struct writer *w, enum bf_field field, uint64_t value);
const char *export_wr_id(struct writer *w, uint64_t wr_id);
/* Declares a variable for a value, and writes its assignment. */
void export_remember(struct writer *w, enum bf_field field, uint64_t id, uint32_t value,
		     const char *source);
const char *export_symbol(struct writer *w, enum bf_field field, uint32_t value);
void export_add_area(struct writer *w, uint64_t start, uint64_t length);
const char *export_pointer(struct writer *w, uint64_t address);
const char *export_address(struct writer *w, uint64_t address);
void export_line(struct writer *w, const char *format, ...) BF_PRINTF(2, 3);

/* calls.c, qps.c, posts.c. `reply` is NULL for a call that never returned. */
typedef void export_handler(struct writer *w, const struct bf_record *call,
			    const struct bf_record *reply);
export_handler export_call, export_create_qp, export_modify_qp, export_create_cq, export_batch;
void export_attempt(struct writer *w, const struct bf_record *reply, const char *expression);
/* Returns whether the object came to be. */
bool export_creation(struct writer *w, const struct bf_record *call, const struct bf_record *reply,
		     const char *expression);
const char *export_cq(struct writer *w, uint64_t id);
void export_drain_all(struct writer *w);

/* checks.c: the end of the reproducer, given the violation that record `index` brought out. */
bool export_can_check(const struct bf_record *record, const struct bf_violation *violation);
void export_check(struct writer *w, size_t index, const struct bf_violation *violation);
void export_check_history(struct writer *w, size_t count);

/* helpers.c: writes the helper functions that a body uses. */
void export_helpers(FILE *out, const char *body);

#endif
