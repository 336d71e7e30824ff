/* Explains a whole log: each kind of error once, in the order in which they first came. */
#ifndef BF_CLI_EXPLAIN_LOG_H
#define BF_CLI_EXPLAIN_LOG_H

#include "src/util/util.h"

/* Returns whether it found anything to explain. */
bool bf_explain_log(FILE *in);

#endif
