/* Small pieces of markup that several sections of the page use. */
#include "cli/report/html.h"

void bf_html_term(FILE *out, const char *term, const char *text)
{
	if (*text)
		bf_markup(out, "<dt>%s</dt><dd>%s</dd>\n", term, text);
}

void bf_html_tally(FILE *out, const size_t tally[BF_RESULT_KINDS])
{
	for (size_t kind = 0; kind < BF_RESULT_KINDS; kind++)
		if (tally[kind])
			bf_markup(out, "<span class=\"%s\">%'zu %s</span> ", bf_result_names[kind],
				  tally[kind], bf_result_names[kind]);
}
