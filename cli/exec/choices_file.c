#include "cli/exec/choices_file.h"

#include <errno.h>
#include <stdlib.h>

#include "src/program/program.h"
#include "src/program/source.h"
#include "src/util/files.h"
#include "src/vnic/choices.h"

static int read_version(struct bf_source *source)
{
	struct bf_line line;

	if (bf_source_next(source, &line) && bf_line_takes_keyword(&line, "badflow") &&
	    bf_line_takes(&line, '-') && bf_line_takes_keyword(&line, "choices") &&
	    bf_line_takes_keyword(&line, "1") && bf_line_ended(&line))
		return 0;
	return bf_line_fail(&line, line.start ?: source->text,
			    "the first line must be `badflow-choices 1`");
}

static const char *find_choice(struct bf_token word)
{
	for (enum bf_vnic_choice choice = 0; choice < BF_VNIC_CHOICE_COUNT; choice++)
		if (bf_word_is(bf_vnic_choice_name(choice), word.text, word.length))
			return bf_vnic_choice_name(choice);
	return NULL;
}

static int read_choice(struct bf_line *line, FILE *out)
{
	struct bf_token word = bf_line_word(line), value = bf_line_word(line);
	const char *name = find_choice(word);
	unsigned long long number;
	char *end;

	if (!name)
		return bf_line_fail(line, word.text,
				    "no such choice; docs/virtual-nic.md lists them");
	if (!value.length || !bf_line_ended(line))
		return bf_line_fail(line, line->at, "a choice takes one number");
	errno = 0;
	number = strtoull(value.text, &end, 10);
	if (errno || end != value.text + value.length)
		return bf_line_fail(line, value.text,
				    "the value is not a decimal number of at most 64 bits");
	fprintf(out, "%s=%llu,", name, number);
	return 0;
}

char *bf_choices_file_read(const char *path, struct bf_error *error)
{
	struct bf_source source;
	struct bf_line line;
	size_t length, choices_length;
	char *text = bf_file_read(path, BF_MAX_FILE_BYTES, &length, error), *choices;
	FILE *out;
	int status;

	if (!text)
		return NULL;
	out = bf_text_open(&choices, &choices_length);
	status = bf_source_start(&source, text, length, path, error) ?: read_version(&source);
	while (!status && bf_source_next(&source, &line))
		status = read_choice(&line, out);
	bf_text_close(out);
	free(text);
	if (!status)
		return choices;
	free(choices);
	return NULL;
}
