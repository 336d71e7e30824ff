#include "harness/export/helpers.h"

#include <ctype.h>
#include <string.h>

#include "src/util/util.h"

/* In place of `static `, for a variable that each thread has to have for itself. */
#define OWN "@own "

/* A helper may use only those above it. */
/* clang-format off */
static const struct helper {
	const char *name, *text;
} helpers[] = {
#include "harness/export/helpers/basics.def"
#include "harness/export/helpers/memory.def"
#include "harness/export/helpers/queries.def"
#include "harness/export/helpers/allocators.def"
#include "harness/export/helpers/qps.def"
#include "harness/export/helpers/posts.def"
#include "harness/export/helpers/completions.def"
#include "harness/export/helpers/devx.def"
#include "harness/export/helpers/census.def"
#include "harness/export/helpers/forks.def"
#include "harness/export/helpers/faults.def"
#include "harness/export/helpers/threads.def"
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

static void print_helper(FILE *out, const char *text, bool has_threads)
{
	for (const char *mark; (mark = strstr(text, OWN)); text = mark + strlen(OWN))
		fprintf(out, "%.*sstatic %s", (int)(mark - text), text,
			has_threads ? "__thread " : "");
	fputs(text, out);
}

void export_helpers(FILE *out, const char *body, bool has_threads)
{
	bool needed[BF_COUNT(helpers)] = { false };

	for (size_t i = BF_COUNT(helpers); i-- > 0;) {
		needed[i] = uses(body, helpers[i].name);
		for (size_t later = i + 1; later < BF_COUNT(helpers) && !needed[i]; later++)
			needed[i] = needed[later] && uses(helpers[later].text, helpers[i].name);
	}
	for (size_t i = 0; i < BF_COUNT(helpers); i++)
		if (needed[i])
			print_helper(out, helpers[i].text, has_threads);
}
