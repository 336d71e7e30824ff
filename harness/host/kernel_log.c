#include "harness/host/kernel_log.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/host/watchers.h"

#define RECORD_BYTES 8192
#define MAX_REPORT_LINES 200
#define MAX_RECORDS_AT_ONCE 4096
#define MID_REPORT_WAIT_MS 200
#define SYMBOL "([A-Za-z_][A-Za-z0-9_]*)[A-Za-z0-9_.]*\\+0x"

enum pattern_flag {
	FATAL = 1 << 0,
	HAS_STACK = 1 << 1, /* lines follow that belong to it */
	BY_STACK = 1 << 2,  /* its first line does not say where, so the stack must */
	BY_DRIVER = 1 << 3, /* one line of a NIC's driver */
};

#define OOPS "kernel.oops", "oops", HAS_STACK | BY_STACK | FATAL
#define LOCKING "kernel.locking", "locking error", HAS_STACK | BY_STACK

/* The first that matches opens a report. Its groups, joined by " in ", are the subject. */
static const struct pattern {
	const char *expression;
	const char *check;
	const char *noun;
	unsigned flags;
} patterns[] = {
	{ "^BUG: KASAN: ([a-z -]+) in " SYMBOL, "kernel.kasan", "KASAN report", HAS_STACK },
	{ "^BUG: KFENCE: ([a-z -]+) in " SYMBOL, "kernel.kfence", "KFENCE report", HAS_STACK },
	{ "^UBSAN: ([a-z-]+) in [^:]*/([^/:]+):", "kernel.ubsan", "UBSAN report", HAS_STACK },
	{ "^(list_[a-z]+ (corruption|double add))", "kernel.corruption", "list corruption",
	  HAS_STACK | BY_STACK },
	{ "^refcount_t: ([a-z0 ]+)", "kernel.refcount", "reference count error",
	  HAS_STACK | BY_STACK },
	{ "^WARNING: (possible [a-z -]+ detected|inconsistent lock state|suspicious RCU usage)",
	  LOCKING },
	/* A helper that warns was misused by its caller. */
	{ "^WARNING: .* at lib/|^WARNING: .* at kernel/|^WARNING: .* at mm/", "kernel.warning",
	  "warning", HAS_STACK | BY_STACK },
	{ "^WARNING: .* " SYMBOL, "kernel.warning", "warning", HAS_STACK },
	{ "^WARNING: (.*)", "kernel.warning", "warning", HAS_STACK },
	{ "^BUG: (sleeping function called|scheduling while atomic|spinlock [a-z ]*[a-z]) ",
	  LOCKING },
	{ "BUG: (soft lockup)|^rcu: INFO: [a-z_]+ (self-detected stall|detected stalls)",
	  "kernel.stall", "stall", HAS_STACK | BY_STACK },
	{ "^INFO: task .* (blocked) for more than", "kernel.hung_task", "hung task",
	  HAS_STACK | BY_STACK },
	{ "^BUG: (kernel NULL pointer dereference|unable to handle [a-z ]*(fault|request))", OOPS },
	{ "(general protection fault|divide error|invalid opcode).* \\[#[0-9]+\\]", OOPS },
	{ "^Unable to handle kernel (NULL pointer dereference|paging request)", OOPS },
	{ "^kernel (BUG) at ", OOPS },
	{ "^BUG: (.*)", "kernel.bug", "bug", HAS_STACK },
	{ "^Kernel panic - not syncing: (.*)", "kernel.panic", "panic", HAS_STACK | FATAL },
	{ "^mlx5_core .*(health compromised|Fatal error [0-9]+ detected)", "device.firmware",
	  "firmware error", BY_DRIVER | FATAL },
	/*
	 * Where this is fatal, one of those lines comes first. A severity above 3 is less than an
	 * error. One syndrome's name ends the line early.
	 */
	{ "^mlx5_core .*(Health issue observed).*severity\\([0-3]\\)|"
	  "^mlx5_core .*(Health issue observed), HW fatal error",
	  "device.firmware", "firmware error", BY_DRIVER },
	{ "^mlx5_core .*(timeout\\. Will cause a leak of a command resource)", "device.firmware",
	  "firmware error", BY_DRIVER },
	{ "(Wait for completion \\(polling\\) timeout|didn't send any completion for admin cmd)",
	  "device.firmware", "firmware error", BY_DRIVER | FATAL },
	{ "^DMAR: \\[(DMA Read|DMA Write)|(IO_PAGE_FAULT)", "device.dma", "stray DMA", BY_DRIVER },
};

enum line_kind {
	LINE_FRAME,
	LINE_RDMA,
	LINE_LAST,
	LINE_KIND_COUNT
};

static const char *const line_expressions[LINE_KIND_COUNT] = {
	/* A frame that starts with "?" is a guess of the unwinder, and does not match. */
	[LINE_FRAME] = "^(RIP: [0-9a-f]+:|pc : | +)" SYMBOL,
	[LINE_RDMA] =
		"(^|[^a-z])_*(ib|rdma|uverbs|ucma|cma|iw_cm|rxe|siw|mlx[45]|efa|irdma|bnxt_re|"
		"hns_roce|erdma|infiniband)[0-9]*([^a-z]|$)",
	[LINE_LAST] = "^---\\[ end |^={20,}$",
};

struct expressions {
	regex_t opening[BF_COUNT(patterns)];
	regex_t line[LINE_KIND_COUNT];
};

/* Compiling takes milliseconds, and a NIC may log a line for every program. */
static const struct expressions *expressions(void)
{
	static struct expressions compiled;
	static bool ready;

	if (ready)
		return &compiled;
	for (size_t i = 0; i < BF_COUNT(patterns); i++)
		if (regcomp(&compiled.opening[i], patterns[i].expression, REG_EXTENDED))
			abort();
	for (size_t i = 0; i < LINE_KIND_COUNT; i++)
		if (regcomp(&compiled.line[i], line_expressions[i], REG_EXTENDED))
			abort();
	ready = true;
	return &compiled;
}

static bool line_is(enum line_kind kind, const char *line)
{
	return !regexec(&expressions()->line[kind], line, 0, NULL, 0);
}

static bool names_device(const char *line, const char *const *devices)
{
	for (; *devices; devices++)
		if (strstr(line, *devices))
			return true;
	return false;
}

/* Drops the console's "[   12.345678] " and "[  T123] ". */
static const char *without_timestamp(const char *line)
{
	while (line[0] == '[') {
		size_t length = strspn(line + 1, " .0123456789TC");

		if (line[length + 1] != ']')
			break;
		line += length + 2;
		if (line[0] == ' ')
			return line + 1;
	}
	return line;
}

/* Appends text to a key, with each word that starts with a digit, or is an address, as "N". */
static void extend_subject(char *subject, size_t size, const char *text, size_t length)
{
	size_t used = strlen(subject);

	if (used)
		used += snprintf(subject + used, size - used, " in ");
	for (size_t i = 0; i < length && used + 1 < size; i++) {
		bool starts_word =
			!i || !(isalnum((unsigned char)text[i - 1]) || text[i - 1] == '_');
		size_t digits = strspn(text + i, "0123456789abcdefx");

		if (starts_word && (isdigit((unsigned char)text[i]) || digits >= 12)) {
			subject[used++] = 'N';
			i += digits - 1;
		} else {
			subject[used++] = text[i];
		}
		subject[used] = '\0';
	}
}

struct sorter {
	struct bf_host_events *events;
	const char *const *devices;
	const struct pattern *open; /* of the report that is taking lines, which is the last one */
	unsigned lines;
	char first_frame[64];
	char rdma_frame[64];
};

static struct bf_host_report *last_report(struct sorter *sorter)
{
	return &sorter->events->reports[sorter->events->report_count - 1];
}

static void close_report(struct sorter *sorter)
{
	const char *frame = sorter->rdma_frame[0] ? sorter->rdma_frame : sorter->first_frame;
	struct bf_host_report *report;

	if (!sorter->open)
		return;
	report = last_report(sorter);
	if ((sorter->open->flags & BY_STACK) && frame[0])
		extend_subject(report->subject, sizeof(report->subject), frame, strlen(frame));
	report->in_device = sorter->rdma_frame[0] || (sorter->open->flags & BY_DRIVER) ||
			    line_is(LINE_RDMA, report->subject);
	snprintf(report->title, sizeof(report->title), "%s%s: %s",
		 sorter->open->flags & BY_DRIVER ? "" : "kernel ", sorter->open->noun,
		 report->subject);
	*sorter = (struct sorter){ .events = sorter->events, .devices = sorter->devices };
}

static void open_report(struct sorter *sorter, const struct pattern *pattern, const char *line,
			const regmatch_t *groups, size_t group_count)
{
	struct bf_host_report *report;
	regoff_t taken = 0;

	close_report(sorter);
	report = bf_host_events_add(sorter->events, pattern->check, "");
	report->fatal = pattern->flags & FATAL;
	for (size_t i = 1; i < group_count; i++) {
		if (groups[i].rm_so < taken)
			continue;
		extend_subject(report->subject, sizeof(report->subject), line + groups[i].rm_so,
			       groups[i].rm_eo - groups[i].rm_so);
		taken = groups[i].rm_eo;
	}
	sorter->open = pattern;
}

static void note_frame(struct sorter *sorter, const char *line)
{
	regmatch_t groups[3];
	char name[sizeof(sorter->first_frame)];

	if (regexec(&expressions()->line[LINE_FRAME], line, BF_COUNT(groups), groups, 0))
		return;
	snprintf(name, sizeof(name), "%.*s", (int)(groups[2].rm_eo - groups[2].rm_so),
		 line + groups[2].rm_so);
	if (!sorter->first_frame[0])
		memcpy(sorter->first_frame, name, sizeof(name));
	if (!sorter->rdma_frame[0] && line_is(LINE_RDMA, line))
		memcpy(sorter->rdma_frame, name, sizeof(name));
}

/* One event often has two headings before its stack: "refcount_t: ...", then "WARNING: ...". */
static bool continues_report(const struct sorter *sorter, const struct pattern *pattern)
{
	return sorter->open && (sorter->open->flags & BY_STACK) && !sorter->first_frame[0] &&
	       (pattern->flags & BY_STACK);
}

static void try_patterns(struct sorter *sorter, const char *line)
{
	regmatch_t groups[4];

	for (size_t i = 0; i < BF_COUNT(patterns); i++) {
		const struct pattern *pattern = &patterns[i];

		if (regexec(&expressions()->opening[i], line, BF_COUNT(groups), groups, 0))
			continue;
		if ((pattern->flags & BY_DRIVER) && sorter->devices[0] &&
		    !names_device(line, sorter->devices))
			return;
		if (continues_report(sorter, pattern))
			last_report(sorter)->fatal |= pattern->flags & FATAL;
		else
			open_report(sorter, pattern, line, groups, BF_COUNT(groups));
		return;
	}
}

static void sort_line(struct sorter *sorter, const char *line)
{
	try_patterns(sorter, line);
	if (!sorter->open) {
		if (line_is(LINE_RDMA, line) || names_device(line, sorter->devices))
			bf_append_line(&sorter->events->evidence, line);
		return;
	}
	bf_append_line(&last_report(sorter)->text, line);
	note_frame(sorter, line);
	if (!(sorter->open->flags & HAS_STACK) || line_is(LINE_LAST, line) ||
	    ++sorter->lines == MAX_REPORT_LINES)
		close_report(sorter);
}

void bf_kernel_log_sort(const char *text, const char *const *devices, struct bf_host_events *events)
{
	struct sorter sorter = { .events = events, .devices = devices };
	char *copy = bf_strdup(text);
	char *rest = NULL;

	for (char *line = strtok_r(copy, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		sort_line(&sorter, without_timestamp(line));
	close_report(&sorter);
	free(copy);
}

int bf_kernel_log_open(struct bf_error *error)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (log < 0)
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "/dev/kmsg: %s (it needs CAP_SYSLOG or kernel.dmesg_restrict=0)",
			       strerror(errno));
	lseek(log, 0, SEEK_END);
	return log;
}

static bool opens_stack(const char *line)
{
	for (size_t i = 0; i < BF_COUNT(patterns); i++)
		if (!regexec(&expressions()->opening[i], line, 0, NULL, 0))
			return patterns[i].flags & HAS_STACK;
	return strstr(line, "[ cut here ]");
}

char *bf_kernel_log_read(int log)
{
	struct pollfd waiting = { .fd = log, .events = POLLIN };
	char record[RECORD_BYTES];
	bool mid_report = false;
	char *text = NULL;

	for (unsigned i = 0; i < MAX_RECORDS_AT_ONCE; i++) {
		ssize_t length = read(log, record, sizeof(record) - 1);
		char *message;

		if (length < 0 && errno == EPIPE) {
			bf_append_line(&text,
				       "rdma: the kernel log overran, and messages were lost");
			continue;
		}
		/* Another CPU may still be printing the stack that the key depends on. */
		if (length < 0 && mid_report && poll(&waiting, 1, MID_REPORT_WAIT_MS) > 0)
			continue;
		if (length <= 0)
			break;
		/* A record is "priority,sequence,time,flags;message\n", then its properties. */
		record[length] = '\0';
		record[strcspn(record, "\n")] = '\0';
		message = strchr(record, ';');
		if (!message)
			continue;
		message++;
		bf_append_line(&text, message);
		mid_report = mid_report ? !line_is(LINE_LAST, message) : opens_stack(message);
	}
	return text;
}
