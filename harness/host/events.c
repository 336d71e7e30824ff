/* What the watchers have seen. */
#include <stdlib.h>

#include "harness/host/watchers.h"

void bf_append_line(char **text, const char *line)
{
	size_t used = *text ? strlen(*text) : 0;
	size_t room = strlen(line) + sizeof("\n");

	*text = bf_resize(*text, used + room, 1);
	snprintf(*text + used, room, "%s\n", line);
}

struct bf_host_report *bf_host_events_add(struct bf_host_events *events, const char *check,
					  const char *subject)
{
	struct bf_host_report *report;

	events->reports = bf_resize(events->reports, events->report_count + 1, sizeof(*report));
	report = &events->reports[events->report_count++];
	memset(report, 0, sizeof(*report));
	snprintf(report->check, sizeof(report->check), "%s", check);
	snprintf(report->subject, sizeof(report->subject), "%s", subject);
	return report;
}

void bf_host_events_clear(struct bf_host_events *events)
{
	for (size_t i = 0; i < events->report_count; i++)
		free(events->reports[i].text);
	free(events->reports);
	free(events->evidence);
	*events = (struct bf_host_events){ 0 };
}
