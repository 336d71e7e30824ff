#include "cli/guest/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/util/files.h"

struct header {
	uint32_t type;
	uint32_t length;
};

int bf_channel_send(struct bf_channel *channel, enum bf_message_type type, const void *bytes,
		    size_t length)
{
	struct header header = { .type = type, .length = length };

	if (bf_write_all(channel->descriptor, &header, sizeof(header)))
		return -1;
	return bf_write_all(channel->descriptor, bytes, length);
}

bool bf_channel_fill(struct bf_channel *channel)
{
	size_t kept = channel->end - channel->start;
	ssize_t length;

	channel->buffer =
		bf_reserve(channel->buffer, &channel->capacity, channel->end + BF_CHANNEL_CHUNK, 1);
	memmove(channel->buffer, channel->buffer + channel->start, kept);
	channel->start = 0;
	channel->end = kept;
	length = read(channel->descriptor, channel->buffer + kept, BF_CHANNEL_CHUNK);
	if (length <= 0)
		return length < 0 && errno == EINTR;
	channel->end += length;
	return true;
}

bool bf_channel_next(struct bf_channel *channel, struct bf_message *message)
{
	size_t available = channel->end - channel->start;
	struct header header;

	if (available < sizeof(header))
		return false;
	memcpy(&header, channel->buffer + channel->start, sizeof(header));
	if (available - sizeof(header) < header.length)
		return false;
	message->type = header.type;
	message->bytes = channel->buffer + channel->start + sizeof(header);
	message->length = header.length;
	channel->start += sizeof(header) + header.length;
	return true;
}

void bf_channel_close(struct bf_channel *channel)
{
	close(channel->descriptor);
	free(channel->buffer);
}
