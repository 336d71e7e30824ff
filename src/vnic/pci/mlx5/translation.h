/*
 * How the key of an MR finds its bytes: by a list of pages, or by a list of keys of one size, which
 * is what an implicit on-demand MR has.
 */
#ifndef BF_VNIC_PCI_MLX5_TRANSLATION_H
#define BF_VNIC_PCI_MLX5_TRANSLATION_H

#include "src/vnic/device/keys.h"

/* At bf_pci_data of a key. */
struct mlx5_translation {
	__be64 *list;	   /* NULL if it has none. A page takes one word, and a key two */
	uint32_t capacity; /* in words */
	uint8_t page_shift;
	bool lists_keys;
};

/* Gives the key an empty list, or returns false. */
bool bf_mlx5_start_translation(struct nic_key *key, uint32_t words, bool lists_keys);

/* Call this after each change of the key or of its list. Returns false if the two do not agree. */
bool bf_mlx5_translate(struct nic_key *key);

void bf_mlx5_end_translation(struct nic_key *key);

#endif
