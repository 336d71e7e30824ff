#include "harness/export/helpers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "src/util/util.h"

/* In place of `static `, for a variable that each thread has to have for itself. */
#define OWN "@own "
/* The same for one that both of two hosts have to see. */
#define SHARED "@shared "

/* A helper may use only those above it. */
/* clang-format off */
static const struct helper {
	const char *name, *text;
} helpers[] = {
{ "SHARED", "#define SHARED static __attribute__((section(\"shared\"), used))\n" },
#include "harness/export/helpers/basics.def"
#include "harness/export/helpers/memory.def"
#include "harness/export/helpers/queries.def"
#include "harness/export/helpers/allocators.def"
#include "harness/export/helpers/qps.def"
#include "harness/export/helpers/hosts.def"
#include "harness/export/helpers/posts.def"
#include "harness/export/helpers/completions.def"
#include "harness/export/helpers/devx.def"
#include "harness/export/helpers/census.def"
#include "harness/export/helpers/forks.def"
#include "harness/export/helpers/faults.def"
#include "harness/export/helpers/threads.def"
}, for_two_hosts[] = {
#include "harness/export/helpers/hosts_instead.def"
};
/* clang-format on */

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static bool uses(const char *text, const char *name)
{
	for (const char *at = text; (at = strstr(at, name)); at++)
		if ((at == text || (!is_in_name(at[-1]) && !strchr(".>", at[-1]))) &&
		    !is_in_name(at[strlen(name)]))
			return true;
	return false;
}

/* Returns the text without its marks, for the caller to free. */
static char *text_of(const struct helper *helper, bool has_threads, bool has_two_hosts)
{
	const char *text = helper->text;
	size_t length;
	char *plain;
	FILE *out = bf_text_open(&plain, &length);

	for (size_t i = 0; has_two_hosts && i < BF_COUNT(for_two_hosts); i++)
		if (!strcmp(for_two_hosts[i].name, helper->name))
			text = for_two_hosts[i].text;
	while (*text) {
		if (!strncmp(text, OWN, strlen(OWN))) {
			fputs(has_threads ? "static __thread " : "static ", out);
			text += strlen(OWN);
		} else if (!strncmp(text, SHARED, strlen(SHARED))) {
			fputs(has_two_hosts ? "SHARED " : "static ", out);
			text += strlen(SHARED);
		} else {
			fputc(*text++, out);
		}
	}
	bf_text_close(out);
	return plain;
}

void export_helpers(FILE *out, const char *body, bool has_threads, bool has_two_hosts)
{
	char *needed[BF_COUNT(helpers)] = { NULL };

	for (size_t i = BF_COUNT(helpers); i-- > 0;) {
		bool is_used = uses(body, helpers[i].name);

		for (size_t later = i + 1; later < BF_COUNT(helpers) && !is_used; later++)
			is_used = needed[later] && uses(needed[later], helpers[i].name);
		if (is_used)
			needed[i] = text_of(&helpers[i], has_threads, has_two_hosts);
	}
	for (size_t i = 0; i < BF_COUNT(helpers); i++) {
		fputs(needed[i] ?: "", out);
		free(needed[i]);
	}
}
