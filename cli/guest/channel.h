/*
 * The messages between the host and its agent in the guest. They share one ordered stream, so all
 * output has arrived when the exit status does. Both ends are the same binary.
 */
#ifndef BF_CLI_GUEST_CHANNEL_H
#define BF_CLI_GUEST_CHANNEL_H

#include "src/util/util.h"

/* The tag under which QEMU shares the current folder. */
#define BF_FOLDER_TAG "folder"
#define BF_GUEST_PROGRAMS "/dev/badflow/bin"
#define BF_ON_PEER BF_GUEST_PROGRAMS "/on-peer" /* only where there are two guests */
#define BF_CHANNEL_CHUNK 32768

enum bf_message_type {
	/* From the host */
	BF_MESSAGE_ARGUMENT,
	BF_MESSAGE_VARIABLE,
	BF_MESSAGE_START,  /* the current folder */
	BF_MESSAGE_INPUT,  /* one for each WANT_INPUT; empty at the end of the input */
	BF_MESSAGE_SIGNAL, /* one byte */
	/* From the agent */
	BF_MESSAGE_ALIVE, /* when it starts, and then every second */
	BF_MESSAGE_WANT_INPUT,
	BF_MESSAGE_OUTPUT,
	BF_MESSAGE_ERRORS,
	BF_MESSAGE_RUNS, /* lines that name run folders */
	BF_MESSAGE_EXIT, /* one byte */
};

struct bf_message {
	enum bf_message_type type;
	const char *bytes; /* they last until the next bf_channel_fill */
	size_t length;
};

/* Set `descriptor`, and zero the rest. */
struct bf_channel {
	int descriptor;
	char *buffer;
	size_t start, end, capacity;
};

int bf_channel_send(struct bf_channel *channel, enum bf_message_type type, const void *bytes,
		    size_t length);

/* Reads once. Returns false when the other end has gone. */
bool bf_channel_fill(struct bf_channel *channel);

/* Takes the next message, if the whole of it has been read. */
bool bf_channel_next(struct bf_channel *channel, struct bf_message *message);

void bf_channel_close(struct bf_channel *channel);

#endif
