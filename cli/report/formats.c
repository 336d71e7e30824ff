#include "cli/report/formats.h"

#include <stdlib.h>

#include "cli/report/document.h"

const struct bf_report_format bf_report_formats[] = {
	{ "html", ".html", "report.html", bf_html_print },
	{ "junit", ".xml", "junit.xml", bf_junit_print },
	{ "tap", ".tap", NULL, bf_tap_print },
	{ 0 },
};

int bf_report_write(const struct bf_report *report, const struct bf_report_format *format,
		    const char *path, struct bf_error *error)
{
	struct bf_document document;

	if (format->print(bf_document_open(&document), report, error)) {
		free(bf_document_text(&document));
		return -1;
	}
	return bf_document_save(&document, path, error);
}
