#include "src/vnic/pci/cards.h"

#include "src/vnic/pci/efa/card.h"
#include "src/vnic/pci/mlx5/card.h"

static const struct pci_front_end *const cards[] = {
	&bf_pci_efa,
	&bf_pci_mlx5,
	NULL,
};

const struct pci_front_end *bf_pci_find_card(const char *name)
{
	const struct pci_front_end *const *card = cards;

	while (*card && strcmp((*card)->name, name) != 0)
		card++;
	return *card;
}
