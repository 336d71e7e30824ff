/* What lies where in the card's one BAR. */
#ifndef BF_VNIC_PCI_MLX5_BAR_H
#define BF_VNIC_PCI_MLX5_BAR_H

#define MLX5_BAR_PAGE 0x1000U
#define MLX5_BAR_SIZE (64U << 20)

/* The init segment comes first. */
#define MLX5_BAR_MEMORY 0x20000U
#define MLX5_BAR_MEMORY_SIZE 0x20000U

/* Addresses that the driver hands out, and whose writes have no effect. */
#define MLX5_BAR_MEMORY_OPERATIONS 0x40000U /* a copy of the memory's range for each */
#define MLX5_BAR_VARS 0x80000U
#define MLX5_BAR_LOG_VARS 7

/* A UAR's number is that of its page. */
#define MLX5_BAR_UARS 0x100000U

#endif
