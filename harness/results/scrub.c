#include "harness/results/scrub.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "src/util/util.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define HOME_PREFIX "/home/"
#define LEAST_GROUPS 4 /* of a GUID; a MAC address has 6 and a GID 8 */

/* Each of these returns the length of what starts the text, or 0. */
static size_t ip_address_length(const char *text)
{
	char candidate[INET6_ADDRSTRLEN];
	struct in6_addr unused;

	/* A port or a full stop may follow. */
	for (size_t length = BF_MIN(strspn(text, HEX_DIGITS ":."), sizeof(candidate) - 1);
	     length > strlen("::"); length--) {
		snprintf(candidate, sizeof(candidate), "%.*s", (int)length, text);
		if (!isalnum((unsigned char)text[length]) &&
		    (inet_pton(AF_INET, candidate, &unused) > 0 ||
		     inet_pton(AF_INET6, candidate, &unused) > 0))
			return length;
	}
	return 0;
}

static size_t hardware_address_length(const char *text)
{
	size_t width = strspn(text, HEX_DIGITS), length = width, groups = 1;

	if (width != 2 && width != 4)
		return 0;
	for (; text[length] == ':' && strspn(text + length + 1, HEX_DIGITS) == width; groups++)
		length += width + 1;
	return groups >= LEAST_GROUPS ? length : 0;
}

static bool starts_with_word(const char *text, const char *word, size_t length)
{
	return length && !strncasecmp(text, word, length) && !isalnum((unsigned char)text[length]);
}

/* With or without its domain. */
static size_t host_length(const char *text, const char *hosts)
{
	while (*hosts) {
		size_t whole = strcspn(hosts, ","), first = strcspn(hosts, ",.");

		if (starts_with_word(text, hosts, whole))
			return whole;
		if (starts_with_word(text, hosts, first))
			return first;
		hosts += whole + (hosts[whole] == ',');
	}
	return 0;
}

static size_t home_length(const char *text)
{
	size_t prefix = strlen(HOME_PREFIX);

	return strncmp(text, HOME_PREFIX, prefix) ? 0 : prefix + strcspn(text + prefix, "/ \n'\"");
}

/* Prints what stands for the start of the text, and returns how much that is. */
static size_t replace(FILE *out, const char *text, const char *hosts)
{
	size_t length = BF_MAX(ip_address_length(text), hardware_address_length(text));
	const char *replacement = "ADDRESS";

	if (!length) {
		length = host_length(text, hosts);
		replacement = "HOST";
	}
	if (!length) {
		length = home_length(text);
		replacement = "~";
	}
	if (length)
		fputs(replacement, out);
	return length;
}

char *bf_scrub(const char *text, const char *hosts)
{
	size_t length;
	char *scrubbed;
	FILE *out = bf_text_open(&scrubbed, &length);

	for (const char *at = text; *at;) {
		bool in_word = at > text && isalnum((unsigned char)at[-1]) && *at != '/';
		size_t replaced = in_word ? 0 : replace(out, at, hosts);

		if (replaced)
			at += replaced;
		else
			fputc(*at++, out);
	}
	bf_text_close(out);
	return scrubbed;
}
