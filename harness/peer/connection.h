/* Starts `badflow peer` on the second host, and says what to do if that fails. */
#ifndef BF_HARNESS_PEER_CONNECTION_H
#define BF_HARNESS_PEER_CONNECTION_H

#include <stdlib.h>
#include <sys/types.h>

#include "harness/peer/stream.h"

#define BF_PEER_COMMAND_VARIABLE "BADFLOW_PEER_COMMAND" /* stands in for a missing `command` */
#define BF_LOSSY_VARIABLE "BADFLOW_LOSSY_LINK"		/* stands in for `is_lossy` */

/* How to reach the second host. There is none if `name` is NULL. */
struct bf_peer_host {
	const char *name;
	const char *command; /* for the shell, in place of `ssh NAME badflow peer`; or NULL */
	bool is_lossy;	     /* the link that RDMA takes there */
};

static inline bool bf_peer_is_lossy(const struct bf_peer_host *host)
{
	return host->name && (host->is_lossy || getenv(BF_LOSSY_VARIABLE));
}

struct bf_connection {
	char *host;
	struct bf_stream stream;
	pid_t process;
	int output;	      /* a memory file with the command's standard error */
	struct bf_error loss; /* why it is of no more use, unless the status is 0 */
};

/* Returns when the peer has greeted. Close the connection even if this fails. */
int bf_connection_open(struct bf_connection *connection, const struct bf_peer_host *host,
		       double timeout_scale);
void bf_connection_close(struct bf_connection *connection);

/* These fail by setting `loss`, and at once if that is set. */

int bf_connection_flush(struct bf_connection *connection);
/* Flushes, and takes the next frame that is no sign of life. */
int bf_connection_take(struct bf_connection *connection, enum bf_frame_type *type,
		       struct bf_wire_input *contents);
/* For a frame that makes no sense. It may be the answer by which the peer has given up. */
int bf_connection_reject(struct bf_connection *connection, enum bf_frame_type type,
			 struct bf_wire_input contents);

/*
 * Takes the question. Returns the answer, or NULL and the error, which is the peer's own unless
 * `loss` is set.
 */
json_t *bf_connection_ask(struct bf_connection *connection, json_t *question,
			  struct bf_error *error);

/* Its two halves, between which this host can do the same work. */
void bf_connection_pose(struct bf_connection *connection, json_t *question);
json_t *bf_connection_answer(struct bf_connection *connection, struct bf_error *error);

/* For a peer that is about to end by itself. */
int bf_connection_await_end(struct bf_connection *connection);

/* Waits for the command to end, and returns its standard error for the caller to free. */
char *bf_connection_last_output(struct bf_connection *connection);

#endif
