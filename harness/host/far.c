#include "harness/host/far.h"

#include <stdlib.h>
#include <string.h>

#include "harness/host/watchers.h"
#include "src/util/json.h"

static json_t *start_watching(struct bf_host **host, const json_t *question)
{
	json_t *unwatched = json_object();

	*host = bf_host_open(&(struct bf_host_target){ .device = bf_json_string(question, "device"),
						       .port = bf_json_count(question, "port") });
	for (enum bf_watcher watcher = 0; watcher < BF_WATCHER_COUNT; watcher++)
		if (bf_host_unavailable(*host, watcher))
			json_object_set_new(unwatched, bf_watcher_name(watcher),
					    bf_json_text(bf_host_unavailable(*host, watcher)));
	return json_pack("{so so}", "facts", bf_host_facts(), "unwatched", unwatched);
}

/* Clears the events. */
static json_t *events_to_json(struct bf_host_events *events)
{
	json_t *reports = json_array(), *answer;

	for (size_t i = 0; i < events->report_count; i++) {
		const struct bf_host_report *report = &events->reports[i];

		json_array_append_new(reports,
				      json_pack("{so so so so sb sb}", "check",
						bf_json_text(report->check), "subject",
						bf_json_text(report->subject), "title",
						bf_json_text(report->title), "text",
						bf_json_text(report->text ?: ""), "in_device",
						report->in_device, "fatal", report->fatal));
	}
	answer = json_pack("{so so}", "reports", reports, "evidence",
			   bf_json_text(events->evidence ?: ""));
	bf_host_events_clear(events);
	return answer;
}

json_t *bf_far_objects_question(pid_t process, const struct bf_qp_numbers *qps)
{
	json_t *numbers = json_array();

	for (unsigned i = 0; qps && i < qps->count; i++)
		json_array_append_new(numbers, json_integer(qps->items[i]));
	return json_pack("{ss si so sb}", "do", "objects", "process", process, "qps", numbers,
			 "log", !!qps);
}

static void check_objects(struct bf_host *host, const json_t *question,
			  struct bf_host_events *events)
{
	struct bf_qp_numbers qps[2] = { 0 };
	const json_t *number;
	size_t index;

	json_array_foreach(json_object_get(question, "qps"), index, number)
		bf_qp_numbers_add(qps, json_integer_value(number));
	bf_host_check_objects(host, (pid_t[]){ (pid_t)bf_json_count(question, "process"), 0 }, qps,
			      events);
	if (json_is_true(json_object_get(question, "log")))
		bf_host_check_log(host, events);
}

json_t *bf_host_answer(struct bf_host **host, const json_t *question, struct bf_error *error)
{
	const char *task = bf_json_string(question, "do");
	struct bf_host_events events = { 0 };

	if (!*host && !strcmp(task, "watch"))
		return start_watching(host, question);
	if (*host && !strcmp(task, "counters"))
		return json_pack("{so}", "counters", bf_host_counters(*host));
	if (*host && !strcmp(task, "log")) {
		bf_host_check_log(*host, &events);
	} else if (*host && !strcmp(task, "health")) {
		bf_host_check_health(*host, &events);
	} else if (*host && !strcmp(task, "objects")) {
		check_objects(*host, question, &events);
	} else {
		bf_set_error(error, BF_EXIT_ENVIRONMENT, "the peer cannot answer \"%.40s\" now",
			     task);
		return NULL;
	}
	return events_to_json(&events);
}

json_t *bf_far_host_ask(struct bf_far_host *far, json_t *question)
{
	if (!far->failure.status)
		return bf_connection_ask(&far->connection, question, &far->failure);
	json_decref(question);
	return NULL;
}

struct bf_far_host *bf_far_host_open(const struct bf_host_target *target)
{
	struct bf_far_host *far = bf_alloc(1, sizeof(*far));

	bf_connection_open(&far->connection, &target->peer_host, target->timeout_scale);
	far->opening =
		bf_far_host_ask(far, json_pack("{ss so si}", "do", "watch", "device",
					       bf_json_text(target->peer_device ?: target->device),
					       "port", target->port));
	return far;
}

void bf_far_host_close(struct bf_far_host *far)
{
	if (!far)
		return;
	bf_connection_close(&far->connection);
	json_decref(far->opening);
	free(far);
}

static void take_report(const json_t *object, struct bf_host_events *events)
{
	struct bf_host_report *report = bf_host_events_add(events, bf_json_string(object, "check"),
							   bf_json_string(object, "subject"));

	report->text = bf_strdup(bf_json_string(object, "text"));
	report->in_device = json_is_true(json_object_get(object, "in_device"));
	report->fatal = json_is_true(json_object_get(object, "fatal"));
	report->is_far = true;
	snprintf(report->title, sizeof(report->title), "%s", bf_json_string(object, "title"));
}

void bf_far_host_start_check(struct bf_far_host *far, json_t *question)
{
	far->has_fresh_log = json_is_true(json_object_get(question, "log"));
	bf_connection_pose(&far->connection, question);
}

void bf_far_host_finish_check(struct bf_far_host *far, struct bf_host_events *events)
{
	json_t *answer =
		far->failure.status ? NULL : bf_connection_answer(&far->connection, &far->failure);
	char *evidence = bf_strdup(bf_json_string(answer, "evidence")), *rest = NULL;
	const json_t *report;
	size_t index;

	json_array_foreach(json_object_get(answer, "reports"), index, report)
		take_report(report, events);
	for (char *line = strtok_r(evidence, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		char *marked = bf_format("%s: %s", far->connection.host, line);

		bf_append_line(&events->evidence, marked);
		free(marked);
	}
	free(evidence);
	json_decref(answer);
}

void bf_far_host_add_counters(struct bf_far_host *far, json_t *devices)
{
	json_t *answer = bf_far_host_ask(far, json_pack("{ss}", "do", "counters")), *moved;
	const char *device;

	json_object_foreach(json_object_get(answer, "counters"), device, moved) {
		char *name = bf_format("peer:%s", device);

		json_object_set(devices, name, moved);
		free(name);
	}
	json_decref(answer);
}
