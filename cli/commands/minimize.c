#include <stdlib.h>

#include "cli/command.h"
#include "fuzz/minimizer/minimizer.h"
#include "fuzz/minimizer/reproduction.h"
#include "src/util/terminal.h"

#define DEFAULT_SECONDS 120

static int minimize(struct bf_reproduction *reproduction, const char *output,
		    struct bf_error *error)
{
	struct bf_program *program = &reproduction->cases.cases->program;
	struct bf_runner runner = bf_worker_runner(reproduction->minimization.worker);
	size_t before = bf_operation_count(program);
	char *text;
	int status;

	if (bf_known_try_all(reproduction->defects, &runner, error) ||
	    bf_minimize_on_device(&reproduction->minimization, program, error))
		return -1;
	bf_say(stderr, BF_PLAIN, "%zu of %zu operations show it: %s", bf_operation_count(program),
	       before, reproduction->minimization.finding.title);
	text = bf_program_text(program, NULL);
	status = bf_reproduction_write(output, text, error);
	free(text);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_reproduction reproduction = { .minimization.seconds = DEFAULT_SECONDS };
	const struct bf_option options[] = {
		{ "duration", 'D', BF_OPTION_DURATION,
		  .value = &reproduction.minimization.seconds },
		{ 0 },
	};
	int status = bf_options_parse(line, options, BF_TAKES_SHARED | BF_TAKES_OPERANDS, error) ||
		     bf_reproduction_open(&reproduction, &line->settings, &line->operands, error) ||
		     minimize(&reproduction, line->settings.output, error);

	bf_reproduction_close(&reproduction);
	return -status;
}

const struct bf_command bf_command_minimize = {
	.name = "minimize",
	.summary = "shrink a program while it still shows its finding",
	.help = "Usage: badflow minimize [-d DEV] [-o FILE] [-D TIME] PATH\n"
		"\n"
		"PATH is a program or a finding, and is not changed. Operations go first, then arguments.\n"
		"Of several findings it keeps the first that is new. It takes the device options and the\n"
		"--baseline of `badflow replay`.\n"
		"\n"
		"  -o, --output FILE      where the small program goes (standard output)\n"
		"  -D, --duration TIME    keep what there is after this long (2m)\n"
		"\n"
		"Examples:\n"
		"  badflow minimize out/findings/3f9a1c07be42\n"
		"  badflow minimize -d mlx5_0 -o small.bf mine.bf\n",
	.without_effect = { "on-fatal", "strict", "require", "record" },
	.run = run,
};
