/* Progress over time, as small SVG plots. */
#include <math.h>

#include "cli/report/html.h"
#include "src/util/terminal.h"

/* In the units of the SVG. */
#define WIDTH 300.0
#define TOP 16.0
#define BOTTOM 106.0
#define LEAST_POINTS 3

static const struct plot {
	const char *title;
	enum bf_measure measure;
	bool is_rate;
} plots[] = {
	{ "Code coverage", BF_MEASURE_COVERAGE, false },
	{ "Features", BF_MEASURE_FEATURES, false },
	{ "Corpus entries", BF_MEASURE_CORPUS, false },
	{ "Programs a second", BF_MEASURE_EXECUTIONS, true },
	{ "Findings", BF_MEASURE_FINDINGS, false },
};

static double seconds_at(const struct bf_timeline *timeline, size_t index)
{
	return timeline->points[index].value[BF_MEASURE_SECONDS];
}

static double value_at(const struct bf_timeline *timeline, const struct plot *plot, size_t index)
{
	const struct bf_point *points = timeline->points;
	size_t later = BF_MAX(index, 1);

	if (!plot->is_rate)
		return points[index].value[plot->measure];
	return fmax(0,
		    (points[later].value[plot->measure] - points[later - 1].value[plot->measure]) /
			    (seconds_at(timeline, later) - seconds_at(timeline, later - 1)));
}

static void print_plot(FILE *out, const struct bf_timeline *timeline, const struct plot *plot)
{
	size_t last = timeline->count - 1;
	double highest = 0;
	char duration[32];

	for (size_t i = 0; i <= last; i++)
		highest = fmax(highest, value_at(timeline, plot, i));
	if (highest == 0 && plot->measure != BF_MEASURE_FINDINGS)
		return;
	highest = fmax(highest, 1);
	bf_markup(out,
		  "<figure><figcaption>%s <b>%'.0f</b></figcaption>"
		  "<svg viewBox=\"0 0 %.0f 122\" role=\"img\" aria-label=\"%s over time\">",
		  plot->title, value_at(timeline, plot, last), WIDTH, plot->title);
	bf_markup(out,
		  "<line x2=\"%.0f\" y1=\"%.0f\" y2=\"%.0f\"/><line x2=\"%.0f\" y1=\"%.0f\" "
		  "y2=\"%.0f\"/>",
		  WIDTH, TOP, TOP, WIDTH, BOTTOM, BOTTOM);
	bf_markup(out,
		  "<text y=\"12\">%'.0f</text><text y=\"119\">0</text>"
		  "<text x=\"%.0f\" y=\"119\" text-anchor=\"end\">%s</text><polyline points=\"",
		  highest, WIDTH,
		  bf_duration_text(seconds_at(timeline, last), duration, sizeof(duration)));
	for (size_t i = 0; i <= last; i++)
		bf_markup(out, "%.1f,%.1f ",
			  WIDTH * seconds_at(timeline, i) / seconds_at(timeline, last),
			  BOTTOM - (BOTTOM - TOP) * value_at(timeline, plot, i) / highest);
	fputs("\"/></svg></figure>\n", out);
}

void bf_html_plots(FILE *out, const struct bf_timeline *timeline)
{
	if (timeline->count < LEAST_POINTS)
		return;
	fputs("<h2 id=\"progress\">Progress</h2>\n<div class=\"plots\">\n", out);
	for (size_t i = 0; i < BF_COUNT(plots); i++)
		print_plot(out, timeline, &plots[i]);
	fputs("</div>\n", out);
}
