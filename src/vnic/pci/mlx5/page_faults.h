/* Asks the driver for the pages of on-demand MRs, by their key and address, and hears its answers.
 */
#ifndef BF_VNIC_PCI_MLX5_PAGE_FAULTS_H
#define BF_VNIC_PCI_MLX5_PAGE_FAULTS_H

#include "src/vnic/device/mlx5/command.h"

/*
 * A QP has met a missing page at the start of this range. Sets bf_nic.awaits_page, so that the
 * request is tried again, unless the driver has refused.
 */
void bf_mlx5_ask_for_pages(const struct nic_qp *qp, const struct nic_key *key, uint64_t address,
			   uint64_t length);

enum mlx5_status bf_mlx5_command_resume(struct mlx5_command *command);

/* The QP's request is gone. */
void bf_mlx5_forget_page_fault(const struct nic_qp *qp);

#endif
