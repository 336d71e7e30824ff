#include "vnic/choices.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_LINE "badflow-choices 1"
#define BLANKS " \t\r\n"

const char *bf_vnic_choice_name(enum bf_vnic_choice choice)
{
	static const char *const names[BF_VNIC_CHOICE_COUNT] = {
		[BF_VNIC_REUSE_QPN] = "reuse_qpn",	 [BF_VNIC_REUSE_KEYS] = "reuse_keys",
		[BF_VNIC_RING_OFFSET] = "ring_offset",	 [BF_VNIC_NO_SCATTER] = "no_scatter",
		[BF_VNIC_REORDER] = "reorder",		 [BF_VNIC_BURST] = "burst",
		[BF_VNIC_FAIL_COMMAND] = "fail_command", [BF_VNIC_FAIL_MMAP] = "fail_mmap",
	};

	return choice < BF_VNIC_CHOICE_COUNT ? names[choice] : NULL;
}

static bool is_choice(const char *name)
{
	for (enum bf_vnic_choice choice = 0; choice < BF_VNIC_CHOICE_COUNT; choice++)
		if (!strcmp(name, bf_vnic_choice_name(choice)))
			return true;
	return false;
}

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(char *line, FILE *out)
{
	char *rest, *end;
	const char *name = strtok_r(line, BLANKS, &rest);
	const char *value = strtok_r(NULL, BLANKS, &rest);
	unsigned long long number;

	if (!name || *name == '#')
		return NULL;
	if (!is_choice(name))
		return "no such choice; `badflow exec --help` lists them";
	if (!value || !isdigit((unsigned char)*value) || strtok_r(NULL, BLANKS, &rest))
		return "a choice takes one number";
	errno = 0;
	number = strtoull(value, &end, 10);
	if (errno || *end)
		return "the value is not a decimal number of at most 64 bits";
	fprintf(out, "%s=%llu,", name, number);
	return NULL;
}

char *bf_vnic_read_choices(const char *path, struct bf_error *error)
{
	FILE *in = fopen(path, "re"), *out;
	const char *problem = NULL;
	char *line = NULL, *text;
	size_t capacity, length;
	unsigned number = 1;

	if (!in) {
		bf_fail(error, BF_EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
		return NULL;
	}
	out = bf_text_open(&text, &length);
	if (getline(&line, &capacity, in) < 0 || strcspn(line, "\r\n") != strlen(FIRST_LINE) ||
	    strncmp(line, FIRST_LINE, strlen(FIRST_LINE)) != 0)
		problem = "the first line must be `" FIRST_LINE "`";
	for (; !problem && getline(&line, &capacity, in) >= 0; number++)
		problem = read_line(line, out);
	free(line);
	fclose(in);
	bf_text_close(out);
	if (!problem)
		return text;
	bf_fail(error, BF_EXIT_USAGE, "%s:%u: %s", path, number, problem);
	free(text);
	return NULL;
}
