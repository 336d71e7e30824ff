/*
 * A function for each thread of a `parallel`. They take turns in the order of the trace, or run
 * freely and wait only for the objects that others create.
 */
#ifndef BF_HARNESS_EXPORT_THREADS_H
#define BF_HARNESS_EXPORT_THREADS_H

#include "harness/export/writer.h"
#include "harness/judge/judge.h"

/* Before something is written for the thread, which counts from 1, or for the program, as 0. */
void export_enter_thread(struct writer *w, unsigned thread);
/* Before a call is written, and after it. */
void export_await_objects(struct writer *w, const struct bf_record *call);
void export_note_call(struct writer *w, const struct bf_record *call);

/* `call` is the one that the first thread is in, or NULL. */
void export_note_switch(struct writer *w, uint64_t from, const struct bf_record *call, uint64_t to);

/* Whether the test for the violation at this record is as sound in any order of the threads. */
bool export_holds_in_any_order(const struct writer *w, size_t index,
			       const struct bf_violation *violation);

#endif
