/* What each host tells the other of its device and port, as JSON. */
#ifndef BF_HARNESS_PEER_ENDS_H
#define BF_HARNESS_PEER_ENDS_H

#include <jansson.h>

#include "harness/backend/backend.h"

json_t *bf_end_to_json(const struct bf_backend_end *end);
/* What is missing or of another type counts as 0 or "". */
void bf_end_from_json(const json_t *object, struct bf_backend_end *end);

#endif
