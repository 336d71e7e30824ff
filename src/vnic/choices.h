/* The choices of the virtual NICs, and how `badflow exec` passes them on. */
#ifndef BF_VNIC_CHOICES_H
#define BF_VNIC_CHOICES_H

#include "src/vnic/control.h"

/* How `badflow exec` tells the library that it preloads what to do. */
#define BF_VNIC_DEVICES_VARIABLE "BADFLOW_EXEC_DEVICES" /* names, between commas; default: all */
#define BF_VNIC_CHOICES_VARIABLE "BADFLOW_EXEC_CHOICES" /* NAME=NUMBER, between commas */
/* Processes reach each other only if this is the same for them. Users may set it. */
#define BF_VNIC_FABRIC_VARIABLE "BADFLOW_FABRIC"
#define BF_VNIC_MAX_FABRIC_NAME 64

/* The name that programs give a choice, or NULL past the last. */
const char *bf_vnic_choice_name(enum bf_vnic_choice choice);

#endif
