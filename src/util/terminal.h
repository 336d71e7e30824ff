/* Output for people: colour and a live line on a terminal, plain lines in a log, and Ctrl-C. */
#ifndef BF_UTIL_TERMINAL_H
#define BF_UTIL_TERMINAL_H

#include "src/util/util.h"

enum bf_colour {
	BF_PLAIN,
	BF_BOLD,
	BF_DIM,
	BF_RED,
	BF_GREEN,
	BF_YELLOW,
};

/* The escape sequence, or "" unless the stream is a terminal and NO_COLOR is unset or empty. */
const char *bf_colour(FILE *out, enum bf_colour colour);

/* The bytes in the UTF-8 character at the start of a string, or 0 if it is invalid. */
size_t bf_character_length(const char *text);

/* Prints text from a user or a device, with control bytes and invalid UTF-8 as \xNN. */
void bf_print_text(FILE *out, const char *text);

/* Takes the live line away and prints a line, whatever bytes its arguments hold. */
void bf_say(FILE *out, enum bf_colour colour, const char *format, ...) BF_PRINTF(3, 4);

/* Prints one word for a POSIX shell, quoted if it needs that. */
void bf_print_quoted(FILE *out, const char *word);

/* "850 ms", "12.3 s", "4 min 05 s", "3 h 20 min". */
const char *bf_duration_text(double seconds, char *buffer, size_t size);

/*
 * Shows progress on standard error; call it as often as you like. A terminal gets one line that is
 * redrawn, and a log a line now and then, more rarely as the run grows older.
 */
void bf_progress(const char *format, ...) BF_PRINTF(1, 2);

/* Takes the live line away. Call it before printing anything else. */
void bf_progress_clear(void);

/* From now on SIGINT, SIGTERM and SIGHUP only ask to stop, and interrupt waits. */
void bf_catch_stop_signals(void);
bool bf_stop_requested(void);

#endif
