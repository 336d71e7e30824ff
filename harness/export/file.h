/* The C file around the calls: its opening comment, includes, helpers and main function. */
#ifndef BF_HARNESS_EXPORT_FILE_H
#define BF_HARNESS_EXPORT_FILE_H

#include "harness/trace/record.h"

enum threading {
	ONE_THREAD,
	IN_TURNS,
	IN_LONGER_TURNS, /* than those of the trace, which switches inside a call */
	ALSO_FREE,
};

struct reproducer {
	const struct bf_device *device;
	const char *title;
	const char *danger; /* why it may run only on a virtual NIC, or NULL */
	const char *variables, *functions, *body; /* of the function that makes the calls */
	bool is_leak; /* it runs many times, and the test is for growth */
	enum threading threading;
	bool has_two_hosts;
};

void export_file(FILE *out, const struct reproducer *reproducer);

#endif
