/* The buffer that a query fills, and the members that its reply gets from there. */
#ifndef BF_HARNESS_BACKEND_ANSWERS_H
#define BF_HARNESS_BACKEND_ANSWERS_H

#include "harness/backend/objects.h"
#include "harness/trace/answers.h"

#define SET_MEMBER(b, name, value) backend_set_member(b, BF_M_##name, value)
#define WITNESS(b, name, value) backend_witness(b, BF_M_##name, value)
#define WITNESS_RECENT(b, name, ...) backend_witness_recent(b, BF_M_##name, __VA_ARGS__)
#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Junk for `size` bytes, or for two structs, with a guard after them. */
void *backend_new_answer(struct bf_backend *b, size_t size);
/* Takes the members that lie within `size` of `from`, and that `mask` makes valid. */
void backend_read_members(struct bf_backend *b, enum bf_answer answer, const void *from,
			  size_t size, uint64_t mask);
/* Where the last member ends that starts within `size`, and that `mask` makes valid. */
size_t backend_members_end(enum bf_answer answer, size_t size, uint64_t mask);
/* These report a change from `end` on, and junk between `start` and `end`. */
void backend_look_beyond(struct bf_backend *b, size_t end);
void backend_look_for_junk(struct bf_backend *b, size_t start, size_t end);

void backend_set_member(struct bf_backend *b, enum bf_field member, uint64_t value);
/* Does nothing if the reply lacks the member. */
void backend_witness(struct bf_backend *b, enum bf_field member, uint64_t value);

/* Whether the libraries are those of our headers, so that they know just the same members. */
bool backend_knows_library(const struct bf_backend *b);
/* If they are not, only the `oldest` bits are compared, which every version has. */
void backend_witness_recent(struct bf_backend *b, enum bf_field member, uint64_t value,
			    uint64_t oldest);

/* For a call that returns a number or a negative errno. Returns whether it is a number. */
bool backend_counted(struct bf_backend *b, enum bf_field member, int64_t returned);

#endif
