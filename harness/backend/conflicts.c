#include "harness/backend/conflicts.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/trace/access.h"
#include "src/util/symbols.h"

struct named_site {
	const void *site;
	char function[FUNCTION_NAME_SIZE];
};

void conflicts_free(struct conflicts *conflicts)
{
	free(conflicts->sites);
}

const char *conflicts_function_of(struct conflicts *conflicts, const void *site)
{
	struct named_site *named;
	int error = errno;

	for (size_t i = 0; i < conflicts->site_count; i++)
		if (conflicts->sites[i].site == site)
			return conflicts->sites[i].function;
	conflicts->sites = bf_reserve(conflicts->sites, &conflicts->site_capacity,
				      conflicts->site_count + 1, sizeof(*conflicts->sites));
	named = &conflicts->sites[conflicts->site_count++];
	named->site = site;
	bf_function_name(site, named->function, sizeof(named->function));
	errno = error;
	return named->function;
}

/* rdma-core's helpers for bitmaps and lists work on anything, so their caller says more. */
static void name_function(struct conflicts *conflicts, struct party *party)
{
	const char *name = conflicts_function_of(conflicts, party->actor.site);

	if (!fnmatch("bitmap_*", name, 0) || !fnmatch("list_*", name, 0))
		party->actor.site = party->actor.caller;
	memcpy(party->function, conflicts_function_of(conflicts, party->actor.site),
	       FUNCTION_NAME_SIZE);
}

static int compare(const struct party *one, const struct party *other)
{
	return strcmp(one->actor.call, other->actor.call) ?: strcmp(one->function, other->function);
}

/* It is written after the last, where conflicts_add only has to count it. */
bool conflicts_would_add(struct conflicts *conflicts, enum bf_conflict kind,
			 const struct actor *first, const struct actor *second)
{
	struct party parties[] = { { .actor = *first }, { .actor = *second } };
	struct conflict *new = &conflicts->items[conflicts->count];
	bool swaps;

	if (conflicts->count == MOST_CONFLICTS)
		return false;
	for (size_t i = 0; bf_is_race(kind) && i < BF_COUNT(parties); i++)
		name_function(conflicts, &parties[i]);
	swaps = kind != BF_CONFLICT_READ_WRITE && compare(&parties[0], &parties[1]) > 0;
	*new = (struct conflict){ kind, parties[swaps], parties[!swaps], "", conflicts };
	for (const struct conflict *old = conflicts->items; old < new; old++)
		if (old->kind == kind && !compare(&old->first, &new->first) &&
		    !compare(&old->second, &new->second))
			return false;
	return true;
}

struct conflict *conflicts_add(struct conflicts *conflicts, enum bf_conflict kind,
			       const struct actor *first, const struct actor *second)
{
	return conflicts_would_add(conflicts, kind, first, second)
		       ? &conflicts->items[conflicts->count++]
		       : NULL;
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
	if (actor->thread != NO_THREAD)
		conflict_say(conflict, "thread %u in ", actor->thread + 1);
	if (actor->line)
		conflict_say(conflict, "%s (line %u)", actor->call, actor->line);
	else
		conflict_say(conflict, "%s", actor->call);
}

/* A site is a return address, so the byte before it is in the line that addr2line should name. */
void conflict_say_site(struct conflict *conflict, const void *site)
{
	const char *function = conflicts_function_of(conflict->among, site);
	Dl_info file;

	if (strcmp(function, BF_UNKNOWN_FUNCTION) != 0)
		conflict_say(conflict, "%s, ", function);
	if (dladdr(site, &file))
		conflict_say(conflict, "%s+%#tx", basename(file.dli_fname),
			     (const char *)site - (const char *)file.dli_fbase - 1);
	else
		conflict_say(conflict, "an unknown place");
}

void conflicts_emit(struct conflicts *conflicts, const struct bf_backend_sink *sink)
{
	struct bf_record record;
	char names[4 * FUNCTION_NAME_SIZE];

	for (size_t i = 0; i < conflicts->count; i++) {
		const struct conflict *conflict = &conflicts->items[i];

		snprintf(names, sizeof(names), bf_is_race(conflict->kind) ? "%s %s %s %s" : "%s %s",
			 conflict->first.actor.call, conflict->second.actor.call,
			 conflict->first.function, conflict->second.function);
		bf_record_init(&record, BF_RECORD_CONFLICT, 0);
		SET(&record, CONFLICT, conflict->kind);
		SET(&record, AT_LINE, conflict->first.actor.line);
		record.text = names;
		record.bytes = (const uint8_t *)conflict->detail;
		record.byte_count = strlen(conflict->detail);
		sink->take(sink->context, &record);
	}
	conflicts->count = 0;
}
