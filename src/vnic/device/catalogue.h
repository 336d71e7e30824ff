/* The devices that there are. src/vnic/catalogue.c has the list, which the core only reads. */
#ifndef BF_VNIC_DEVICE_CATALOGUE_H
#define BF_VNIC_DEVICE_CATALOGUE_H

#include "src/vnic/device/objects.h"

#define NIC_DEVICE_COUNT 14

/* Devices on the same kind of link reach each other. */
enum nic_link {
	NIC_ON_INFINIBAND,
	NIC_ON_ROCE,
	NIC_ON_OWN_LINK,
};

struct nic_listing {
	const char *name;
	const struct nic_model *model;
	enum nic_link link;
	bool is_older; /* of the model's two chips */
};

extern const struct nic_listing bf_nic_catalogue[NIC_DEVICE_COUNT];

#endif
