/* What the card tells the driver unasked: completion events in EQs, and keep-alives in the AENQ. */
#ifndef BF_VNIC_PCI_EFA_EVENTS_H
#define BF_VNIC_PCI_EFA_EVENTS_H

#include "src/vnic/pci/efa/commands.h"
#include "src/vnic/pci/efa/ring.h"

#define EFA_EQS 4
#define EFA_MAX_EQ_ENTRIES 4096
#define EFA_KEEP_ALIVE 4
#define EFA_GROUPS 0x1e /* fatal errors, warnings, notifications and keep-alives */

struct efa_aenq {
	struct efa_ring ring;
	uint32_t consumed;
	uint64_t next_keep_alive;
};

void bf_efa_reset_events(void);

efa_handler bf_efa_admin_create_eq, bf_efa_admin_destroy_eq;

/* These take any number. */
bool bf_efa_has_eq(uint16_t number);
void bf_efa_arm_eq(uint16_t number);
void bf_efa_announce_completion(uint16_t eq, uint16_t cq);

uint32_t bf_efa_enabled_groups(void);
void bf_efa_enable_groups(uint32_t groups);

/* Writes a keep-alive if one is due, and returns whether it did. */
bool bf_efa_keep_alive(struct efa_aenq *aenq);

#endif
