/* The alloc and free callbacks of parent domains, and what they have seen of the library. */
#ifndef BF_HARNESS_BACKEND_ALLOCATORS_H
#define BF_HARNESS_BACKEND_ALLOCATORS_H

#include "harness/backend/objects.h"

/* Sets the callbacks and their context, whether or not `comp_mask` will have them. */
void backend_add_allocator(struct bf_backend *b, const struct bf_record *call,
			   struct object *parent, struct ibv_parent_domain_init_attr *attributes);
/* After any call: adds to its reply what the callbacks saw during it. */
void backend_report_callbacks(struct bf_backend *b, const struct bf_record *call);
/* What the callbacks hand out, or NULL. */
const struct bf_arena *backend_allocators_arena(const struct bf_backend *b);
/* In a thread other than the one that made the domain. */
void backend_expect_callbacks(struct bf_backend *b);
bool backend_has_callbacks(const struct bf_backend *b);
void backend_release_allocators(struct bf_backend *b);

#endif
