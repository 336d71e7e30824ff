/* Keeps the libraries from unmapping memory that is the program's, and reports when they try. */
#ifndef BF_HARNESS_BACKEND_OWN_MEMORY_H
#define BF_HARNESS_BACKEND_OWN_MEMORY_H

#include "harness/backend/backend.h"

/* Names the backend whose call this thread is in, or NULL after the call. */
void backend_guard_memory(struct bf_backend *b);
/* Whether the range has some of that program's memory. The call's reply then gets `unmapped`. */
bool backend_refuse_unmap(const void *address, size_t length);

#endif
