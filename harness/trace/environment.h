/* The environment variables that the arguments of `open_device` stand for. */
#ifndef BF_HARNESS_TRACE_ENVIRONMENT_H
#define BF_HARNESS_TRACE_ENVIRONMENT_H

#include "harness/trace/record.h"

#define BF_VARIABLE_COUNT 31
#define BF_VARIABLE_BYTES 24

enum bf_variable_trait {
	BF_VARIABLE_SIGNED = 1 << 0,
	BF_VARIABLE_BY_PRESENCE = 1 << 1, /* `yes` is "y", and `no` removes it */
	BF_VARIABLE_CHANGES_LIMITS = 1 << 2,
	BF_VARIABLE_FAILS_CREATIONS = 1 << 3, /* some values do, and no opening reads it */
};

struct bf_variable {
	const char *name;
	enum bf_field field;
	unsigned traits;
	/* If the library keeps it for the whole process: the value that it starts with. */
	const char *initial;
};

extern const struct bf_variable bf_variables[BF_VARIABLE_COUNT];

/* A field's number as the library will read it, or `absent`. */
int bf_variable_number(const struct bf_record *call, enum bf_field field, int absent);

/* What a call that has the variable's field sets it to. NULL removes it. */
const char *bf_variable_text(const struct bf_variable *variable, const struct bf_record *call,
			     char text[BF_VARIABLE_BYTES]);

/* Takes the features and limits that the RETURN of an opening has, if any. */
void bf_device_follow(struct bf_device *device, const struct bf_record *reply);
void bf_copy_limits(struct bf_record *copy, const struct bf_record *original);

#endif
