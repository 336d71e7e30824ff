/* Writes a batch of work requests, through the API that the trace used. */
#ifndef BF_HARNESS_EXPORT_POSTS_H
#define BF_HARNESS_EXPORT_POSTS_H

#include "harness/export/writer.h"

export_handler export_batch;

#endif
