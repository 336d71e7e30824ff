#include "harness/results/harm.h"

#include <string.h>

static const char *const names[] = {
	[BF_HARM_HOST] = "Host or device down",
	[BF_HARM_KERNEL] = "Kernel or firmware report",
	[BF_HARM_CRASH] = "Crash or hang",
	[BF_HARM_BYTES] = "Wrong bytes or access",
	[BF_HARM_COMPLETION] = "Lost or extra completion",
	[BF_HARM_STATUS] = "Wrong status",
	[BF_HARM_FIELD] = "Wrong completion field",
	[BF_HARM_STATE] = "Wrong state or event",
	[BF_HARM_LEAK] = "Leak",
	[BF_HARM_RESULT] = "Wrong result of a call",
	[BF_HARM_ERRNO] = "Wrong errno",
};

/* The first row that fits counts. NULL fits anything. */
static const struct {
	const char *kind, *check, *observed;
	enum bf_harm harm;
} rules[] = {
	{ "host_death", .harm = BF_HARM_HOST },
	{ "fatal", .harm = BF_HARM_HOST },
	{ .check = "kernel.panic", .harm = BF_HARM_HOST },
	{ .check = "kernel.oops", .harm = BF_HARM_HOST },
	{ .check = "kernel.leak", .harm = BF_HARM_LEAK },
	{ "kernel", .harm = BF_HARM_KERNEL },
	{ "crash", .harm = BF_HARM_CRASH },
	{ "sanitizer", .harm = BF_HARM_CRASH },
	{ "hang", .harm = BF_HARM_CRASH },
	{ .check = "call.lock", .harm = BF_HARM_CRASH }, /* the next call would hang */
	{ .check = "threads.locks", .harm = BF_HARM_CRASH },
	{ .check = "fork", .harm = BF_HARM_CRASH },

	{ "memory", .harm = BF_HARM_BYTES },
	/* The device acts on what it is given. */
	{ .check = "wqe", .harm = BF_HARM_BYTES },
	{ .check = "device", .harm = BF_HARM_BYTES },
	/* Either a forbidden access was made, or the program trusts bytes that never moved. */
	{ "status", .observed = "success", BF_HARM_BYTES },
	{ .check = "expect.status", "success", BF_HARM_BYTES },
	{ .check = "expect.data", .harm = BF_HARM_BYTES },
	{ .check = "expect.bytes", .harm = BF_HARM_BYTES },
	{ .check = "expect.unchanged", .harm = BF_HARM_BYTES },

	{ .check = "completion.missing", .harm = BF_HARM_COMPLETION },
	{ .check = "completion.extra", .harm = BF_HARM_COMPLETION },
	{ .check = "completion.order", .harm = BF_HARM_COMPLETION },
	{ .check = "poll", .harm = BF_HARM_COMPLETION },
	{ .check = "event.notification", .harm = BF_HARM_COMPLETION },
	{ .check = "expect.completions", .harm = BF_HARM_COMPLETION },
	{ .check = "expect.status", "missing", BF_HARM_COMPLETION },

	{ .check = "threads.race", .harm = BF_HARM_COMPLETION },

	{ "status", .harm = BF_HARM_STATUS },
	{ .check = "expect.status", .harm = BF_HARM_STATUS },
	{ "completion", .harm = BF_HARM_FIELD },
	{ "state", .harm = BF_HARM_STATE },
	{ "event", .harm = BF_HARM_STATE },
	{ .check = "expect.state", .harm = BF_HARM_STATE },
	{ .check = "expect.event", .harm = BF_HARM_STATE },
	{ "resources", .harm = BF_HARM_LEAK },
	{ .check = "call.errno", .harm = BF_HARM_ERRNO },
};

enum bf_harm bf_finding_harm(const struct bf_finding *finding)
{
	for (size_t i = 0; i < BF_COUNT(rules); i++)
		if ((!rules[i].kind || !strcmp(rules[i].kind, finding->kind)) &&
		    (!rules[i].check || bf_key_is_of(&finding->key, rules[i].check)) &&
		    (!rules[i].observed || !strcmp(rules[i].observed, finding->key.observed)))
			return rules[i].harm;
	if (bf_key_is_of(&finding->key, "expect") &&
	    !strncmp(finding->key.operation, "post", strlen("post")) &&
	    !bf_key_is_of(&finding->key, "expect.result"))
		return BF_HARM_FIELD;
	return BF_HARM_RESULT;
}

const char *bf_harm_name(enum bf_harm harm)
{
	return names[harm];
}
