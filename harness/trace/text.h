/*
 * Traces as text: trace.txt, recorded runs and the judge's test fixtures. A line holds one record:
 *
 *   badflow-trace 1
 *   device name="rxe0" provider="rxe" firmware="" library="44" features=rc|ud max_qp_wr=1048576
 *   request post @7/4 target=5 wr_id=0x1001 op=send flags=signaled sge=0x7f0040:64:0x2a1
 *   completion @8/5 cq=3 wr_id=0x1001 status=success
 *   write address=0x7f0000 hex=00*64,0102ff
 *   memory address=0x7f0000 size=67 at=2:aabb at=64:07
 *
 * @LINE/STATEMENT is optional. Bytes are written `hex=`, in pieces of which `00*64` is a run, or as
 * `ascii="..."`, and a record's text as `text="..."`. With `size`, a MEMORY record holds what that
 * range last held, changed by each `at=OFFSET:HEX`. Lines that start with # are comments.
 */
#ifndef BF_HARNESS_TRACE_TEXT_H
#define BF_HARNESS_TRACE_TEXT_H

#include "harness/trace/record.h"

#define BF_TRACE_FORMAT 1
/* Of watched memory, in a trace that is read. */
#define BF_TRACE_MAX_BYTES (300 << 20)
/* The last line of a trace that its writer gave up. */
#define BF_TRACE_CUT_MARK "# The rest is missing: the trace is over its limit.\n"

extern const char *const bf_record_kind_names[BF_RECORD_KIND_COUNT];

/* Whether records of this kind always name an operation. */
bool bf_record_has_op(enum bf_record_kind kind);

struct bf_trace_writer;

/* Writes the version and device lines. The caller closes the file, after the writer. */
struct bf_trace_writer *bf_trace_writer_new(FILE *out, const struct bf_device *device);
/* Fits struct bf_trace_sink, with the writer as the context. */
void bf_trace_write(void *writer, const struct bf_record *record);
void bf_trace_writer_free(struct bf_trace_writer *writer);

/*
 * Reads a whole trace. *device is filled in before the first record reaches the sink. Errors read
 * "PATH:LINE: cause".
 */
int bf_trace_read(FILE *in, const char *path, struct bf_device *device,
		  const struct bf_trace_sink *sink, struct bf_error *error);

#endif
