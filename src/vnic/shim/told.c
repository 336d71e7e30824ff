#include "src/vnic/shim/told.h"

#include <assert.h>
#include <string.h>

#define MAX_NAMES 48

static struct told {
	const char *name;
	uint64_t value;
} told[MAX_NAMES];
static size_t count;

static struct told *find(const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (*told[i].name == *name && !strcmp(told[i].name, name))
			return &told[i];
	return NULL;
}

void bf_shim_tell(const char *name, uint64_t value)
{
	struct told *entry = find(name);

	assert(entry || count < MAX_NAMES);
	*(entry ? entry : &told[count++]) = (struct told){ name, value };
}

bool bf_shim_take_told(const char *name, uint64_t *value)
{
	struct told *entry = find(name);

	if (!entry)
		return false;
	*value = entry->value;
	*entry = told[--count];
	return true;
}

void bf_shim_forget_told(void)
{
	count = 0;
}
