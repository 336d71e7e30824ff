/* The C of the DevX calls. A reproducer keeps each DevX object as a void pointer. */
#ifndef BF_HARNESS_EXPORT_DEVX_H
#define BF_HARNESS_EXPORT_DEVX_H

#include "harness/export/writer.h"

export_handler export_reg_umem, export_create_devx, export_destroy_devx, export_map_devx;
export_handler export_reimport_devx, export_free_qpn, export_devx_command, export_subscribe_devx;
export_handler export_read_devx;

#endif
