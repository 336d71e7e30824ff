/* A virtual function of a ConnectX on InfiniBand, as mlx5_core and mlx5_ib meet it. */
#ifndef BF_VNIC_PCI_MLX5_CARD_H
#define BF_VNIC_PCI_MLX5_CARD_H

#include "src/vnic/pci/front_end.h"

extern const struct pci_front_end bf_pci_mlx5;

#endif
