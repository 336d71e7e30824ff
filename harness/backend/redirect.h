/*
 * Changes where rdma-core's own links to the C library lead. Nothing else in the process is
 * affected, and sanitizers still work.
 */
#ifndef BF_HARNESS_BACKEND_REDIRECT_H
#define BF_HARNESS_BACKEND_REDIRECT_H

#include <stdint.h>

struct replacement {
	const char *name; /* NULL ends a table */
	void *function;
};

/* In the libraries that are loaded. */
void backend_redirect(const struct replacement *replacements);

/* It grows whenever the process loads a library. */
uint64_t backend_libraries_loaded(void);

#endif
