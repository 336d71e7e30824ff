#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/util/suggest.h"
#include "src/util/terminal.h"

#define MAX_OPTIONS 48
#define FIRST_LONG_CODE 256
#define OPERAND_CODE 1
#define MAX_FACTOR 1e6
#define MAX_SECONDS 1e9

struct unit {
	const char *name;
	double factor;
};

/* clang-format off */
static const struct unit size_units[] = {
	{ "", 1 }, { "b", 1 },
	{ "k", 0x1p10 }, { "kib", 0x1p10 }, { "m", 0x1p20 }, { "mib", 0x1p20 },
	{ "g", 0x1p30 }, { "gib", 0x1p30 }, { "t", 0x1p40 }, { "tib", 0x1p40 }, { 0 },
};

static const struct unit time_units[] = {
	{ "ms", 1e-3 }, { "s", 1 }, { "sec", 1 }, { "m", 60 }, { "min", 60 }, { "h", 3600 },
	{ "d", 86400 }, { "w", 604800 }, { 0 },
};
/* clang-format on */

/* Takes the letters at *text. Returns their factor, or 0. */
static double take_unit(const char **text, const struct unit *units)
{
	const char *start = *text + (**text == ' ');

	for (*text = start; isalpha((unsigned char)**text);)
		++*text;
	for (; units->name; units++)
		if (bf_word_is(units->name, start, *text - start))
			return units->factor;
	return 0;
}

static bool take_integer(const char **text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, strncasecmp(*text, "0x", 2) ? 10 : 16);
	*text = end;
	return !errno;
}

/* Digits and a point only: strtod alone would also take "nan", and "1e3" of "1e3d". */
static bool take_decimal(const char **text, double *value)
{
	const char *start = *text;
	char *end;

	*value = strtod(start, &end);
	*text += strspn(start, "0123456789.");
	return end == *text && end != start;
}

static bool parse_text(const struct bf_option *option, const char *text)
{
	*(const char **)option->value = text;
	return *text;
}

static bool parse_list(const struct bf_option *option, const char *text)
{
	if (!bf_strings_contain(option->value, text))
		bf_strings_add(option->value, text);
	return *text;
}

static bool parse_number(const struct bf_option *option, const char *text)
{
	return take_integer(&text, option->value) && !*text;
}

static bool parse_count(const struct bf_option *option, const char *text)
{
	uint64_t count;

	if (!take_integer(&text, &count) || *text || count < option->least ||
	    count > (option->most ?: UINT_MAX))
		return false;
	*(unsigned *)option->value = count;
	return true;
}

static bool parse_size(const struct bf_option *option, const char *text)
{
	uint64_t count, *size = option->value;

	return take_integer(&text, &count) &&
	       !__builtin_mul_overflow(count, (uint64_t)take_unit(&text, size_units), size) &&
	       *size && !*text;
}

static bool parse_factor(const struct bf_option *option, const char *text)
{
	double *factor = option->value;

	return take_decimal(&text, factor) && !*text && *factor > 0 && *factor <= MAX_FACTOR;
}

static bool parse_duration(const struct bf_option *option, const char *text)
{
	double total = 0, count, factor;

	do {
		if (!take_decimal(&text, &count))
			return false;
		/* A bare number is seconds, but only alone: "1h30" is ambiguous. */
		factor = !*text && total == 0 ? 1 : take_unit(&text, time_units);
		total += count * factor;
	} while (factor && *text);
	*(double *)option->value = total;
	return factor && total > 0 && total <= MAX_SECONDS;
}

static bool parse_shard(const struct bf_option *option, const char *text)
{
	uint64_t index, count;

	if (!take_integer(&text, &index) || *text++ != '/' || !take_integer(&text, &count))
		return false;
	*(struct bf_shard *)option->value = (struct bf_shard){ index, count };
	return !*text && index >= 1 && index <= count && count <= UINT_MAX;
}

static const struct {
	bool (*parse)(const struct bf_option *option, const char *text);
	const char *wanted;
} types[] = {
	[BF_OPTION_TEXT] = { parse_text, "a value" },
	[BF_OPTION_LIST] = { parse_list, "a value" },
	[BF_OPTION_COUNT] = { parse_count, "a whole number" },
	[BF_OPTION_NUMBER] = { parse_number, "a whole number" },
	[BF_OPTION_SIZE] = { parse_size, "a size such as 4096, 64k or 256MiB" },
	[BF_OPTION_FACTOR] = { parse_factor, "a number above 0, such as 2.5" },
	[BF_OPTION_DURATION] = { parse_duration, "a duration such as 30s, 2m, 1h30m or 3d" },
	[BF_OPTION_SHARD] = { parse_shard, "I/N with I from 1 to N, such as 2/8" },
};

struct parser {
	const char *command;
	struct bf_command_line *line;
	enum bf_takes takes;
	struct bf_option options[MAX_OPTIONS];
	size_t count;
	struct option long_options[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + sizeof("-:")];
};

static void add_options(struct parser *parser, const struct bf_option *option)
{
	for (; option && option->name && parser->count < MAX_OPTIONS; option++) {
		bool has_value = option->type != BF_OPTION_FLAG;
		char *end = strchr(parser->letters, '\0');

		parser->long_options[parser->count] = (struct option){
			.name = option->name,
			.has_arg = has_value ? required_argument : no_argument,
			.val = option->letter ?: FIRST_LONG_CODE + (int)parser->count,
		};
		parser->options[parser->count++] = *option;
		if (option->letter)
			*end++ = option->letter;
		if (option->letter && has_value)
			*end = ':';
	}
}

static void add_shared_options(struct parser *parser, struct bf_settings *settings)
{
	struct bf_target *target = &settings->target;
	const struct bf_option options[] = {
		{ "ib-dev", 'd', BF_OPTION_LIST, .value = &settings->devices },
		{ "all-virtual", 0, BF_OPTION_FLAG, .value = &settings->all_virtual },
		{ "ib-port", 'i', BF_OPTION_COUNT, &target->port, 1, UINT8_MAX },
		{ "gid-index", 'x', BF_OPTION_COUNT, &target->gid_index, 0, UINT8_MAX },
		{ "pkey-index", 0, BF_OPTION_COUNT, &target->pkey_index, 0, UINT16_MAX },
		{ "peer-host", 0, BF_OPTION_TEXT, .value = &target->peer_host.name },
		{ "peer-command", 0, BF_OPTION_TEXT, .value = &target->peer_host.command },
		{ "lossy", 0, BF_OPTION_FLAG, .value = &target->peer_host.is_lossy },
		{ "peer-dev", 0, BF_OPTION_TEXT, .value = &target->peer_device },
		{ "like-hardware", 0, BF_OPTION_COUNT, &target->like_hardware, 1, 0 },
		{ "exclusive", 0, BF_OPTION_FLAG, .value = &target->exclusive },
		{ "timeout-scale", 0, BF_OPTION_FACTOR, .value = &target->timeout_scale },
		{ "profile", 0, BF_OPTION_TEXT, .value = &target->profile },
		{ "pin-budget", 0, BF_OPTION_SIZE, .value = &target->pin_budget },
		{ "object-budget", 0, BF_OPTION_COUNT, &target->object_budget, 1, 0 },
		{ "on-fatal", 0, BF_OPTION_TEXT, .value = &settings->on_fatal },
		{ "output", 'o', BF_OPTION_TEXT, .value = &settings->output },
		{ "baseline", 0, BF_OPTION_TEXT, .value = &settings->baseline },
		{ "strict", 0, BF_OPTION_FLAG, .value = &settings->strict },
		{ "require", 0, BF_OPTION_TEXT, .value = &settings->require },
		{ "record", 0, BF_OPTION_FLAG, .value = &settings->record },
		{ 0 },
	};

	add_options(parser, options);
}

static const struct bf_option *find_option(const struct parser *parser, int code)
{
	for (size_t i = 0; i < parser->count; i++)
		if (parser->long_options[i].val == code)
			return &parser->options[i];
	return NULL;
}

/* `text` is NULL if the value is missing. */
static int take_option(const struct parser *parser, const struct bf_option *option,
		       const char *text, struct bf_error *error)
{
	char letter[sizeof("-x/")] = "", bounds[48] = "";

	for (size_t i = 0; i < BF_MAX_WITHOUT_EFFECT; i++)
		if (!strcmp(parser->line->without_effect[i] ?: "", option->name))
			bf_say(stderr, BF_YELLOW, "--%s has no effect on %s.", option->name,
			       parser->command);
	if (option->type == BF_OPTION_FLAG) {
		*(bool *)option->value = true;
		return 0;
	}
	if (text && types[option->type].parse(option, text))
		return 0;
	if (option->letter)
		snprintf(letter, sizeof(letter), "-%c/", option->letter);
	if (option->type == BF_OPTION_COUNT)
		snprintf(bounds, sizeof(bounds), " from %u to %u", option->least,
			 option->most ?: UINT_MAX);
	return bf_fail(error, BF_EXIT_USAGE, "%s--%s needs %s%s%s%s%s", letter, option->name,
		       types[option->type].wanted, bounds, text ? ", not '" : "", text ?: "",
		       text ? "'" : "");
}

static int refuse_option(const struct parser *parser, const char *word, struct bf_error *error)
{
	const char *name = word + strspn(word, "-");
	struct bf_suggestion suggestion = { .text = name, .length = strcspn(name, "=") };
	const struct bf_option *flag = find_option(parser, optopt);

	if (flag)
		return bf_fail(error, BF_EXIT_USAGE, "--%s takes no value", flag->name);
	for (size_t i = 0; i < parser->count && suggestion.length > 1; i++)
		bf_suggest(&suggestion, parser->options[i].name);
	if (suggestion.best)
		return bf_fail(error, BF_EXIT_USAGE, "%s has no option %s; did you mean --%s?",
			       parser->command, word, suggestion.best);
	return bf_fail(error, BF_EXIT_USAGE, "%s has no option %s; see `badflow %s --help`",
		       parser->command, word, parser->command);
}

static int take_operand(const struct parser *parser, const char *word, struct bf_error *error)
{
	if (!(parser->takes & BF_TAKES_OPERANDS))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s takes no argument such as '%s'; see `badflow %s --help`",
			       parser->command, word, parser->command);
	bf_strings_add(&parser->line->operands, word);
	return 0;
}

static int take_words(const struct parser *parser, int argc, char **argv, struct bf_error *error)
{
	int status = 0;

	optind = 0;
	while (!status) {
		const char *word = argv[BF_MAX(optind, 1)];
		int code = getopt_long(argc, argv, parser->letters, parser->long_options, NULL);

		if (code == -1)
			break;
		if (code == OPERAND_CODE)
			status = take_operand(parser, optarg, error);
		else if (code == '?')
			status = refuse_option(parser, word, error);
		else
			status = take_option(parser,
					     find_option(parser, code == ':' ? optopt : code),
					     code == ':' ? NULL : optarg, error);
	}
	for (int i = optind; i < argc && !status; i++)
		status = take_operand(parser, argv[i], error);
	return status;
}

int bf_options_check_peer(const struct bf_settings *settings, struct bf_error *error)
{
	const struct bf_peer_host *host = &settings->target.peer_host;

	if ((host->command || host->is_lossy) && !host->name)
		return bf_fail(error, BF_EXIT_USAGE, "%s needs --peer-host, to name the host",
			       host->command ? "--peer-command" : "--lossy");
	if (host->name && settings->devices.count != 1)
		return bf_fail(error, BF_EXIT_USAGE, "--peer-host needs exactly one -d");
	return 0;
}

static int complete_settings(struct bf_settings *settings, struct bf_error *error)
{
	static const char *const kinds[] = { "virt_mlx5", "virt_efa", "virt_hns", "virt_bnxt_re" };

	if (settings->all_virtual && settings->devices.count)
		return bf_fail(error, BF_EXIT_USAGE, "--all-virtual takes the place of -d");
	for (size_t i = 0; settings->all_virtual && i < BF_COUNT(kinds); i++)
		bf_strings_add(&settings->devices, kinds[i]);
	if (bf_options_check_peer(settings, error))
		return -1;
	if (settings->target.peer_device && settings->devices.count != 1)
		return bf_fail(error, BF_EXIT_USAGE, "--peer-dev needs exactly one -d");
	if (!settings->devices.count) {
		settings->has_default_devices = true;
		bf_strings_add(&settings->devices, "virt_mlx5");
		bf_strings_add(&settings->devices, "virt_efa");
	}
	return 0;
}

int bf_options_parse(struct bf_command_line *line, const struct bf_option *options,
		     enum bf_takes takes, struct bf_error *error)
{
	/* Operands are returned in place, and a missing value is told from an unknown option. */
	struct parser parser = { line->argv[0], line, takes, .letters = "-:" };

	add_options(&parser, options);
	if (takes & BF_TAKES_SHARED)
		add_shared_options(&parser, &line->settings);
	if (take_words(&parser, line->argc, line->argv, error))
		return -1;
	return takes & BF_TAKES_SHARED ? complete_settings(&line->settings, error) : 0;
}
