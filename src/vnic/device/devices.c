#include "src/vnic/device/devices.h"

#include "src/vnic/device/model.h"
#include "src/vnic/device/outcomes.h"

#define LINK_UP 5
#define FIRST_KEY_NUMBER 0x10 /* mlx5 gives the keys 0x100 and 0x400 meanings of their own */
#define LARGE_NUMBER 0x7ffff0
#define MAX_OBJECTS 65536 /* of a kind, however many a device reports */

const char *bf_nic_device_name(size_t index)
{
	return index < NIC_DEVICE_COUNT ? bf_nic_catalogue[index].name : NULL;
}

static void size_tables(struct nic_device *device)
{
	const struct ib_uverbs_query_device_resp *limits = &device->attributes.base;
	struct nic_table *tables = device->numbers;

	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		tables[kind] = (struct nic_table){ .first = 1, .limit = MAX_OBJECTS };
	tables[NIC_PD].limit = limits->max_pd;
	tables[NIC_AH].limit = limits->max_ah;
	tables[NIC_CQ].limit = limits->max_cq;
	tables[NIC_SRQ].limit = limits->max_srq;
	tables[NIC_KEY].limit = limits->max_mr;
	tables[NIC_KEY].first = FIRST_KEY_NUMBER;
	tables[NIC_QP].limit = limits->max_qp;
	tables[NIC_QP].first = device->model->first_qp_number;
	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		tables[kind].limit = BF_MIN(tables[kind].limit, MAX_OBJECTS);
	/* The number with all bits set means a multicast group, or no address handle. */
	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		tables[kind].last = BF_BIT(device->model->number_bits) - 2;
	for (enum nic_kind kind = 0; NIC_OUTCOME(device, numbers) && kind < NIC_OTHER; kind++)
		tables[kind].first = LARGE_NUMBER;
	tables[NIC_OTHER].last = tables[NIC_OTHER].limit = UINT16_MAX;
	if (device->model->has_small_numbers) {
		tables[NIC_QP].last = limits->max_qp - 1;
		tables[NIC_SRQ].last = limits->max_srq - 1;
	}
	if (device->model->has_qp_slots)
		tables[NIC_QP].generation_mask = -limits->max_qp;
}

/* Nothing depends on these. No two are equal, so that a query which mixes them up shows. */
static void describe_history(struct nic_device *device)
{
	device->port.bad_pkey_cntr = 11;
	device->port.qkey_viol_cntr = 13;
	if (device->port.link_layer != IBV_LINK_LAYER_INFINIBAND)
		return;
	device->port.sm_sl = 7;
	device->port.subnet_timeout = 18;
	device->port.init_type_reply = 8;
	device->port.port_cap_flags |= IBV_PORT_SYS_IMAGE_GUID_SUP | IBV_PORT_CAP_MASK2_SUP;
}

const char *bf_nic_device_provider(size_t index)
{
	return bf_nic_catalogue[index].model->provider;
}

void bf_nic_start(const struct nic_bus *bus)
{
	bf_nic.bus = bus;
	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		TAILQ_INIT(&bf_nic_live[kind]);
	for (unsigned i = 0; i < NIC_DEVICE_COUNT; i++) {
		struct nic_device *device = &bf_nic_devices[i];

		device->name = bf_nic_catalogue[i].name;
		device->model = bf_nic_catalogue[i].model;
		device->is_roce = bf_nic_catalogue[i].is_roce;
		device->is_older = bf_nic_catalogue[i].is_older;
		device->index = i;
		device->model->describe(device);
		device->attributes.base.vendor_part_id =
			device->attributes.base.vendor_part_id ?: device->model->pci_device;
		device->attributes.base.hw_ver = device->attributes.base.hw_ver ?: 0xa1;
		device->attributes.base.phys_port_cnt = 1;
		device->port.state = IBV_PORT_ACTIVE;
		device->port.phys_state = LINK_UP;
		describe_history(device);
		device->null_key = device->model->null_key;
		size_tables(device);
	}
	bf_nic_set_node(bf_nic.node ?: NIC_LONE_NODE);
}

static void renumber(enum bf_vnic_choice choice)
{
	for (unsigned i = 0; i < NIC_DEVICE_COUNT; i++) {
		struct nic_device *device = &bf_nic_devices[i];

		if (choice == BF_VNIC_NEXT_KEY_TAG)
			device->key_tag = bf_nic.choices[choice] - 1;
		else
			for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
				device->numbers[kind].next = bf_nic.choices[choice];
	}
}

void bf_nic_choose(enum bf_vnic_choice choice, uint64_t value)
{
	bf_nic.choices[choice] = value;
	if (choice == BF_VNIC_REORDER)
		bf_nic.random = value;
	if (choice == BF_VNIC_NEXT_NUMBER || choice == BF_VNIC_NEXT_KEY_TAG)
		renumber(choice);
}

void bf_nic_devices_rewind(void)
{
	for (unsigned i = 0; i < NIC_DEVICE_COUNT; i++) {
		struct nic_device *device = &bf_nic_devices[i];

		for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
			device->numbers[kind].next = 0;
		device->key_tag = 0;
		device->key_freed_last = device->mkey_freed_last = 0;
		device->qp_freed_last = 0;
	}
}
