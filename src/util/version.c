#include "src/util/version.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum order {
	BELOW = 1 << 0,
	EQUAL = 1 << 1,
	ABOVE = 1 << 2,
};

/* Longer signs come first. */
static const struct {
	const char *sign;
	unsigned orders;
} comparisons[] = {
	{ "<=", BELOW | EQUAL }, { ">=", ABOVE | EQUAL }, { "!=", BELOW | ABOVE }, { "==", EQUAL },
	{ "<", BELOW },		 { ">", ABOVE },	  { "=", EQUAL },
};

struct match {
	const char *version;
	const char *problem;
};

/* The upstream release in a version: NVIDIA's "2307mlnx47" is built on rdma-core 47. */
static const char *upstream_part(const char *version)
{
	const char *vendor = strstr(version, "mlnx");

	if (vendor && isdigit((unsigned char)vendor[strlen("mlnx")]))
		return vendor + strlen("mlnx");
	return version + strcspn(version, DIGITS);
}

static unsigned long long take_number(const char **text)
{
	char *end = (char *)*text;
	unsigned long long number = isdigit((unsigned char)*end) ? strtoull(*text, &end, 10) : 0;

	*text = end + (end != *text && (*end == '.' || *end == '-'));
	return number;
}

static bool is_numeric(const char *bound)
{
	return isdigit((unsigned char)bound[0]) && !bound[strspn(bound, DIGITS ".-")] &&
	       !strstr(bound, "..") && isdigit((unsigned char)bound[strlen(bound) - 1]);
}

static bool compare(struct match *match, const char *bound, unsigned orders)
{
	const char *version = upstream_part(match->version);

	if (!is_numeric(bound)) {
		match->problem = "a bound is numbers and dots, such as 6.12";
		return false;
	}
	while (isdigit((unsigned char)*bound)) {
		unsigned long long wanted = take_number(&bound), have = take_number(&version);

		if (have != wanted)
			return orders & (have < wanted ? BELOW : ABOVE);
	}
	return orders & EQUAL;
}

static bool holds_interval(struct match *match, char *term, char *dots)
{
	const char *upper = dots + strlen("..");
	bool holds = true;

	*dots = '\0';
	if (!*term && !*upper)
		match->problem = "`..` needs a bound on at least one side";
	if (*term)
		holds &= compare(match, term, ABOVE | EQUAL);
	if (*upper)
		holds &= compare(match, upper, BELOW | EQUAL);
	if (!match->problem && *term && *upper &&
	    !compare(&(struct match){ .version = term }, upper, BELOW | EQUAL))
		match->problem = "its lower bound is above its upper one";
	return holds;
}

static bool holds_term(struct match *match, char *term)
{
	char *dots = strstr(term, "..");
	size_t length = strlen(term);

	for (size_t i = 0; i < BF_COUNT(comparisons); i++)
		if (!strncmp(term, comparisons[i].sign, strlen(comparisons[i].sign)))
			return compare(match, term + strlen(comparisons[i].sign),
				       comparisons[i].orders);
	if (dots)
		return holds_interval(match, term, dots);
	if (strpbrk(term, "*?["))
		return !fnmatch(term, match->version, FNM_CASEFOLD);
	if (!strpbrk(term, DIGITS))
		match->problem = "expected versions such as 6.12, 44..65, >=6.1 <6.13 or *mlnx*";
	if (is_numeric(term))
		return compare(match, term, EQUAL);
	return !strncasecmp(match->version, term, length) &&
	       !isalnum((unsigned char)match->version[length]);
}

/* Takes out the blanks that belong to no gap between terms: ">= 6.1" and "44 .. 65". */
static char *close_up(const char *range)
{
	char *copy = bf_alloc(strlen(range) + 1, 1), *end = copy;

	for (; *range; range++) {
		const char *next = range + strspn(range, " \t");

		if (next == range)
			*end++ = *range;
		else if (end > copy && !strchr("<>=. ", end[-1]) && *next != '.')
			*end++ = ' ';
	}
	return copy;
}

static bool holds_range(struct match *match, const char *range)
{
	char *copy = close_up(range), *rest = copy;
	bool any = false;

	for (char *alternative; (alternative = strsep(&rest, ","));) {
		char *terms = NULL;
		char *term = strtok_r(alternative, " ", &terms);
		bool all = true;

		if (!term)
			match->problem = "it has an empty part";
		/* ">=6.1, <6.13" means "and" elsewhere, and would hold everything here. */
		else if (alternative != copy && *term == '<' && *copy == '>' && !strchr(copy, '<'))
			match->problem = "a comma means \"or\"; for \"and\", leave it out";
		for (; term; term = strtok_r(NULL, " ", &terms))
			all &= holds_term(match, term);
		any |= all;
	}
	free(copy);
	return any;
}

const char *bf_range_problem(const char *range)
{
	struct match match = { .version = "" };

	holds_range(&match, range);
	return match.problem;
}

bool bf_range_holds(const char *range, const char *version)
{
	return !range || (*version && holds_range(&(struct match){ .version = version }, range));
}
