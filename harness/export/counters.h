/* The C of the calls that create and attach completion counters. */
#ifndef BF_HARNESS_EXPORT_COUNTERS_H
#define BF_HARNESS_EXPORT_COUNTERS_H

#include "harness/export/writer.h"

export_handler export_create_counter, export_attach_counter;

#endif
