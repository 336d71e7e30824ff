/* A function for each thread of a `parallel`. They take turns, in the order of the trace. */
#ifndef BF_HARNESS_EXPORT_THREADS_H
#define BF_HARNESS_EXPORT_THREADS_H

#include "harness/export/writer.h"

/* Before something is written for the thread, which counts from 1, or for the program, as 0. */
void export_enter_thread(struct writer *w, unsigned thread);

#endif
