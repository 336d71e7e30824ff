#include "harness/backend/conflicts.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <string.h>

#include "harness/trace/access.h"

static bool is_between(const struct conflict *conflict, const struct actor *first,
		       const struct actor *second)
{
	return !strcmp(conflict->first.call, first->call) &&
	       !strcmp(conflict->second.call, second->call);
}

bool conflicts_have(const struct conflicts *conflicts, enum bf_conflict kind,
		    const struct actor *first, const struct actor *second)
{
	for (size_t i = 0; i < conflicts->count; i++) {
		const struct conflict *old = &conflicts->items[i];

		if (old->kind == kind &&
		    (is_between(old, first, second) ||
		     (kind != BF_CONFLICT_READ_WRITE && is_between(old, second, first))))
			return true;
	}
	return false;
}

struct conflict *conflicts_add(struct conflicts *conflicts, enum bf_conflict kind,
			       const struct actor *first, const struct actor *second)
{
	bool swaps = kind != BF_CONFLICT_READ_WRITE && strcmp(first->call, second->call) > 0;

	if (conflicts->count == MOST_CONFLICTS || conflicts_have(conflicts, kind, first, second))
		return NULL;
	conflicts->items[conflicts->count] =
		(struct conflict){ kind, swaps ? *second : *first, swaps ? *first : *second, "" };
	return &conflicts->items[conflicts->count++];
}

void conflict_say(struct conflict *conflict, const char *format, ...)
{
	size_t length = strlen(conflict->detail);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(conflict->detail + length, sizeof(conflict->detail) - length, format, arguments);
	va_end(arguments);
}

void conflict_say_actor(struct conflict *conflict, const struct actor *actor)
{
	conflict_say(conflict, "thread %u in %s (line %u)", actor->thread + 1, actor->call,
		     actor->line);
}

/* A site is a return address, so the byte before it is in the line that addr2line should name. */
void conflict_say_site(struct conflict *conflict, const void *site)
{
	Dl_info file;

	if (dladdr(site, &file))
		conflict_say(conflict, "%s+%#tx", basename(file.dli_fname),
			     (const char *)site - (const char *)file.dli_fbase - 1);
	else
		conflict_say(conflict, "an unknown place");
}

void conflicts_emit(struct conflicts *conflicts, const struct bf_backend_sink *sink)
{
	struct bf_record record;
	char calls[80];

	for (size_t i = 0; i < conflicts->count; i++) {
		const struct conflict *conflict = &conflicts->items[i];

		snprintf(calls, sizeof(calls), "%s %s", conflict->first.call,
			 conflict->second.call);
		bf_record_init(&record, BF_RECORD_CONFLICT, 0);
		SET(&record, CONFLICT, conflict->kind);
		SET(&record, AT_LINE, conflict->first.line);
		if (conflict->first.object)
			SET(&record, TARGET, conflict->first.object);
		record.text = calls;
		record.bytes = (const uint8_t *)conflict->detail;
		record.byte_count = strlen(conflict->detail);
		sink->take(sink->context, &record);
	}
	conflicts->count = 0;
}
