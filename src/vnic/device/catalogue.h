/* The devices that there are. src/vnic/catalogue.c has the list, which the core only reads. */
#ifndef BF_VNIC_DEVICE_CATALOGUE_H
#define BF_VNIC_DEVICE_CATALOGUE_H

#include "src/vnic/device/objects.h"

#define NIC_DEVICE_COUNT 14

struct nic_listing {
	const char *name;
	const struct nic_model *model;
	bool is_roce;  /* all of these reach each other, and the rest only their own model */
	bool is_older; /* of the model's two chips */
};

extern const struct nic_listing bf_nic_catalogue[NIC_DEVICE_COUNT];

#endif
