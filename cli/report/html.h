/* The sections of the HTML report. Each prints nothing if it has nothing to say. */
#ifndef BF_CLI_REPORT_HTML_H
#define BF_CLI_REPORT_HTML_H

#include "cli/report/document.h"
#include "cli/report/report.h"

void bf_html_findings(FILE *out, const struct bf_combined *combined, bool known);
void bf_html_gone_findings(FILE *out, const struct bf_combined *combined);
void bf_html_changes(FILE *out, const struct bf_report *report);
void bf_html_matrix(FILE *out, const struct bf_combined *combined);
void bf_html_plots(FILE *out, const struct bf_timeline *timeline);

/* A term and its text in a <dl>, unless the text is empty. */
void bf_html_term(FILE *out, const char *term, const char *text);

/* "12 pass 1 fail", each in its colour. */
void bf_html_tally(FILE *out, const size_t tally[BF_RESULT_KINDS]);

#endif
