/* The C of the calls on domains and memory that takes more than a template. */
#ifndef BF_HARNESS_EXPORT_MEMORY_H
#define BF_HARNESS_EXPORT_MEMORY_H

#include "harness/export/writer.h"

export_handler export_parent_domain, export_unimport, export_reg_mr, export_advise_mr;
export_handler export_alloc_buf, export_alloc_dm, export_fd;

/* Declares variables for the keys that the reply has. */
void export_remember_keys(struct writer *w, uint64_t id, const struct bf_record *reply);

#endif
