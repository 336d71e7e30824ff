#include "src/util/terminal.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.1
#define LOG_SECONDS 5.0
/* A log's lines are this share of the run's age apart, so a month leaves some 200. */
#define LOG_SHARE_OF_AGE 0.05
#define ERASE_LINE "\r\033[K"

/* A process has one standard error and one set of signals. */
static struct {
	uint64_t started;
	double due;
	bool live;
	bool drawn;
} progress;
static volatile sig_atomic_t stop_requested;

static bool is_terminal(FILE *out)
{
	const char *type = getenv("TERM");

	return isatty(fileno(out)) && !(type && !strcmp(type, "dumb"));
}

const char *bf_colour(FILE *out, enum bf_colour colour)
{
	static const char *const sequences[] = {
		[BF_PLAIN] = "\033[0m",	 [BF_BOLD] = "\033[1m",	  [BF_DIM] = "\033[2m",
		[BF_RED] = "\033[1;31m", [BF_GREEN] = "\033[32m", [BF_YELLOW] = "\033[33m",
	};
	const char *no_colour = getenv("NO_COLOR");

	return is_terminal(out) && !(no_colour && *no_colour) ? sequences[colour] : "";
}

size_t bf_character_length(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7f >> length);

	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

static bool is_control(const uint8_t *bytes)
{
	return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

void bf_print_text(FILE *out, const char *text)
{
	while (*text) {
		size_t length = bf_character_length(text);

		if (!length || is_control((const uint8_t *)text)) {
			fprintf(out, "\\x%02x", (uint8_t)*text++);
			continue;
		}
		fwrite(text, 1, length, out);
		text += length;
	}
}

void bf_print_quoted(FILE *out, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=.,/:@%";

	if (*word && !word[strspn(word, plain)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	}
	fputc('\'', out);
}

const char *bf_duration_text(double seconds, char *buffer, size_t size)
{
	long whole = seconds;

	if (seconds < 1)
		snprintf(buffer, size, "%.0f ms", seconds * 1000);
	else if (seconds < 60)
		snprintf(buffer, size, "%.1f s", seconds);
	else if (seconds < 3600)
		snprintf(buffer, size, "%ld min %02ld s", whole / 60, whole % 60);
	else
		snprintf(buffer, size, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
	return buffer;
}

static bool progress_is_due(void)
{
	double age;

	if (!progress.started) {
		progress.started = bf_now();
		progress.live = is_terminal(stderr);
		progress.due = progress.live ? 0 : LOG_SECONDS;
	}
	age = (bf_now() - progress.started) / 1e9;
	if (age < progress.due)
		return false;
	progress.due = age + (progress.live ? REDRAW_SECONDS
					    : BF_MAX(LOG_SECONDS, age * LOG_SHARE_OF_AGE));
	return true;
}

void bf_progress(const char *format, ...)
{
	struct winsize window = { 0 };
	va_list arguments;
	char line[400];

	if (!progress_is_due())
		return;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	fflush(stdout);
	if (!progress.live) {
		fprintf(stderr, "%s\n", line);
		return;
	}
	/* A line that wraps could not be erased. */
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	fprintf(stderr, ERASE_LINE "%.*s", (window.ws_col ?: 80) - 1, line);
	progress.drawn = true;
}

void bf_progress_clear(void)
{
	if (progress.drawn)
		fputs(ERASE_LINE, stderr);
	progress.drawn = false;
}

static void request_stop(int signal_number BF_UNUSED)
{
	stop_requested = true;
}

void bf_catch_stop_signals(void)
{
	/* poll is interrupted even so; reads and writes of files are not. */
	struct sigaction action = { .sa_handler = request_stop, .sa_flags = SA_RESTART };
	struct sigaction hangup;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* Under nohup it stays ignored. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	/* A limit on file size then fails the write, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
}

bool bf_stop_requested(void)
{
	return stop_requested;
}

void bf_say(FILE *out, enum bf_colour colour, const char *format, ...)
{
	va_list arguments;
	size_t length;
	char *line;
	FILE *text = bf_text_open(&line, &length);

	va_start(arguments, format);
	vfprintf(text, format, arguments);
	va_end(arguments);
	bf_text_close(text);
	for (char *gap = line; (gap = strpbrk(gap, "\t\n"));)
		*gap = ' ';
	bf_progress_clear();
	fputs(colour == BF_PLAIN ? "" : bf_colour(out, colour), out);
	bf_print_text(out, line);
	fprintf(out, "%s\n", colour == BF_PLAIN ? "" : bf_colour(out, BF_PLAIN));
	free(line);
}
