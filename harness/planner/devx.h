/* The statements of DevX, and of the calls that libmlx5 builds on it. */
#ifndef BF_HARNESS_PLANNER_DEVX_H
#define BF_HARNESS_PLANNER_DEVX_H

#include "harness/planner/objects.h"

plan_handler plan_reg_umem, plan_create_devx, plan_map_devx, plan_reimport_devx, plan_free_qpn;
plan_handler plan_devx_call, plan_devx_command, plan_subscribe_devx, plan_read_devx;

#endif
