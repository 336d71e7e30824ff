/* The file of `badflow exec --choices`: `badflow-choices 1`, and then NAME NUMBER on each line. */
#ifndef BF_CLI_EXEC_CHOICES_FILE_H
#define BF_CLI_EXEC_CHOICES_FILE_H

#include "src/util/util.h"

/* Returns the value for BF_VNIC_CHOICES_VARIABLE, for the caller to free, or NULL. */
char *bf_choices_file_read(const char *path, struct bf_error *error);

#endif
