/* Command lines, parsed from tables. Options and operands may be mixed; `--` ends the options. */
#ifndef BF_CLI_OPTIONS_H
#define BF_CLI_OPTIONS_H

#include "harness/run/settings.h"

/* Each type says what `value` points at. An option that is not given leaves its value alone. */
enum bf_option_type {
	BF_OPTION_FLAG,	    /* bool */
	BF_OPTION_TEXT,	    /* const char * */
	BF_OPTION_LIST,	    /* struct bf_strings: the option may be repeated */
	BF_OPTION_COUNT,    /* unsigned, from `least` to `most` (0: no bound) */
	BF_OPTION_NUMBER,   /* uint64_t, decimal or hex */
	BF_OPTION_SIZE,	    /* uint64_t bytes: 4096, 4k, 256MiB */
	BF_OPTION_FACTOR,   /* double, above 0 */
	BF_OPTION_DURATION, /* double seconds: 90, 500ms, 2m, 1h30m, 3d */
	BF_OPTION_SHARD,    /* struct bf_shard: I/N */
};

struct bf_option {
	const char *name; /* without the dashes; NULL ends a table */
	char letter;	  /* or 0 */
	enum bf_option_type type;
	void *value;
	unsigned least, most;
};

#define BF_MAX_WITHOUT_EFFECT 4

/* One use of a command. main frees what it holds. */
struct bf_command_line {
	int argc;
	char **argv; /* from the command's name on */
	const char *const *without_effect;
	struct bf_settings settings;
	struct bf_strings operands;
	char *folder; /* of a run that the command has made; main reports on it */
};

enum bf_takes {
	BF_TAKES_SHARED = 1 << 0, /* the options of BF_SHARED_OPTIONS_HELP */
	BF_TAKES_OPERANDS = 1 << 1,
};

/* Parses the command's own options (or NULL), and what else it takes. */
int bf_options_parse(struct bf_command_line *line, const struct bf_option *options,
		     enum bf_takes takes, struct bf_error *error);

/* That parsing does this for the shared options. */
int bf_options_check_peer(const struct bf_settings *settings, struct bf_error *error);

/* The shared options, for a command's help. */
#define BF_SHARED_OPTIONS_HELP                                                                     \
	"Device:\n"                                                                                \
	"  -d, --ib-dev DEV       the device; may be repeated (virt_mlx5 and virt_efa)\n"          \
	"      --all-virtual      those two, virt_hns and virt_bnxt_re\n"                          \
	"  -i, --ib-port N        its port (1)\n"                                                  \
	"  -x, --gid-index N      its GID (one that works)\n"                                      \
	"      --pkey-index N     its P_Key (the first of which the port is a full member)\n"      \
	"      --peer-host HOST   a second host for the other end, reached by ssh (none)\n"        \
	"      --peer-command CMD a shell command that starts `badflow peer` there, in place of "  \
	"ssh\n"                                                                                    \
	"      --peer-dev DEV     the other end's device (the same name; on one host, loopback)\n" \
	"      --lossy            the link to that host may lose, repeat or reorder packets\n"     \
	"      --like-hardware N  treat a virtual NIC as a card, whose ways seed N picks\n"        \
	"      --exclusive        nobody else uses the device, so riskier programs may run\n"      \
	"      --timeout-scale X  multiply every deadline by X\n"                                  \
	"      --profile FILE     a site's overrides of the provider's profile\n"                  \
	"      --pin-budget SIZE  memory that the run may pin at once (256MiB on a real device)\n" \
	"      --object-budget N  device objects that the run may hold at once\n"                  \
	"      --on-fatal CMD     a shell command to run if the device dies\n"                     \
	"Results:\n"                                                                               \
	"  -o, --output RUN       the run folder; the same command resumes it\n"                   \
	"      --baseline FILE    known findings, or `none` (the shipped baseline)\n"              \
	"      --strict           known findings fail too\n"                                       \
	"      --require FILE     fail if a case that the file lists does not run\n"               \
	"      --record           keep the trace of every case, for `badflow bundle`\n\n"

#endif
