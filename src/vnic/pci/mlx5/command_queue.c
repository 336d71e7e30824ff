#include "src/vnic/pci/mlx5/command_queue.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/firmware.h"
#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/mlx5/commands.h"
#include "src/vnic/pci/mlx5/event_queues.h"
#include "src/vnic/pci/requests.h"

#define PCI_TRANSPORT 7
#define OWNED_BY_CARD 1
#define BLOCK_DATA 512
#define LONGEST_MESSAGE (16U << 20)

/* Whether the command reached the firmware at all. */
enum delivery {
	DELIVERED = 0x0,
	BAD_TOKEN = 0x2,
	BAD_BLOCK_NUMBER = 0x3,
	BAD_OUTPUT_POINTER = 0x4,
	BAD_INPUT_POINTER = 0x5,
	INTERNAL_ERROR = 0x6,
	BAD_INPUT_LENGTH = 0x7,
	BAD_OUTPUT_LENGTH = 0x8,
	BAD_TYPE = 0x10,
};

struct slot {
	uint8_t type;
	uint8_t reserved[3];
	__be32 input_size;
	__be64 input_chain;
	uint8_t input[MLX5_SHORT_COMMAND];
	uint8_t output[MLX5_SHORT_COMMAND];
	__be64 output_chain;
	__be32 output_size;
	uint8_t token;
	uint8_t signature;
	uint8_t more_reserved;
	uint8_t delivery_and_owner;
};

/* It follows a block's data. */
struct link {
	uint8_t reserved[48];
	__be64 next;
	__be32 number;
	uint8_t more_reserved;
	uint8_t token;
	uint8_t signatures[2];
};

/* Moves all of a message but its first bytes, which lie in the slot. */
static enum delivery move_chain(const struct slot *slot, uint8_t *message, uint32_t size,
				bool is_output)
{
	uint64_t block = be64toh(is_output ? slot->output_chain : slot->input_chain);
	uint32_t number = 0;

	for (uint32_t done = MLX5_SHORT_COMMAND; done < size; done += BLOCK_DATA) {
		uint32_t part = BF_MIN(size - done, BLOCK_DATA);
		struct link link;

		if (!bf_pci_dma_read(block + BLOCK_DATA, &link, sizeof(link)) ||
		    !(is_output ? bf_pci_dma_write(block, message + done, part)
				: bf_pci_dma_read(block, message + done, part)))
			return is_output ? BAD_OUTPUT_POINTER : BAD_INPUT_POINTER;
		if (link.token != slot->token)
			return BAD_TOKEN;
		if (be32toh(link.number) != number++)
			return BAD_BLOCK_NUMBER;
		block = be64toh(link.next);
	}
	return DELIVERED;
}

/* `message` has room for the input, for the output and for a mailbox. */
static enum delivery exchange(struct nic_device *device, struct slot *slot, uint8_t *message,
			      bool fails)
{
	struct mlx5_command command = { .device = device,
					.whole_input = message,
					.input_size = be32toh(slot->input_size) };
	uint32_t output_size = be32toh(slot->output_size);
	enum delivery delivery;

	memcpy(message, slot->input, sizeof(slot->input));
	delivery = move_chain(slot, message, command.input_size, false);
	if (delivery)
		return delivery;
	memcpy(command.input, message, BF_MIN(command.input_size, sizeof(command.input)));
	if (fails)
		bf_mlx5_refuse_command(&command, (uint8_t)bf_nic.choices[BF_VNIC_FAIL_STATUS]
							 ?: MLX5_INTERNAL_ERROR);
	else
		bf_mlx5_run_on_card(&command);
	memset(message, 0, output_size);
	memcpy(message, command.output, sizeof(command.output));
	memcpy(slot->output, message, sizeof(slot->output));
	return move_chain(slot, message, output_size, true);
}

static enum delivery deliver(struct nic_device *device, struct slot *slot, bool fails)
{
	uint32_t input_size = be32toh(slot->input_size), output_size = be32toh(slot->output_size);
	size_t room = BF_MAX(BF_MAX(input_size, output_size), MLX5_MAILBOX);
	enum delivery delivery;
	uint8_t *message;

	if (slot->type != PCI_TRANSPORT)
		return BAD_TYPE;
	if (room > LONGEST_MESSAGE)
		return room == input_size ? BAD_INPUT_LENGTH : BAD_OUTPUT_LENGTH;
	message = bf_nic_alloc_raw(room);
	if (!message)
		return INTERNAL_ERROR;
	delivery = exchange(device, slot, message, fails);
	bf_nic_free(message, room);
	return delivery;
}

/* The last word has the owner bit, so it goes last. */
static bool hand_back(uint64_t address, const struct slot *slot)
{
	const size_t output = offsetof(struct slot, output), last = offsetof(struct slot, token);

	return bf_pci_dma_write(address + output, slot->output, sizeof(slot->output)) &&
	       bf_pci_dma_write(address + last, (const uint8_t *)slot + last, sizeof(*slot) - last);
}

/* A late answer touches no mailbox, which the driver may have freed. */
static bool run_slot(struct nic_device *device, uint64_t address, bool is_late, bool *is_lost)
{
	enum pci_fate fate;
	struct slot slot;

	if (!bf_pci_dma_read(address, &slot, sizeof(slot)) ||
	    !(slot.delivery_and_owner & OWNED_BY_CARD))
		return false;
	if (is_late) {
		slot.delivery_and_owner = INTERNAL_ERROR << 1;
		return hand_back(address, &slot);
	}
	fate = bf_pci_command_fate(bf_mlx5_is_refusable(slot.input[0] << 8 | slot.input[1]));
	*is_lost = fate == PCI_NEVER_ANSWERS;
	if (*is_lost)
		return false;
	slot.delivery_and_owner = deliver(device, &slot, fate == PCI_FAILS) << 1;
	return hand_back(address, &slot);
}

/* The driver polls for the command that makes the queue of these events, and wants none for it. */
uint32_t bf_mlx5_run_slots(struct nic_device *device, uint64_t queue, uint32_t slots, bool is_late)
{
	bool is_watched = bf_mlx5_is_subscribed(MLX5_EVENT_COMMAND);
	uint32_t done = 0, lost = 0;

	for (unsigned i = 0; i < BF_BIT(MLX5_LOG_SLOTS); i++) {
		bool is_lost = false;

		if ((slots & BF_BIT(i)) &&
		    run_slot(device, queue + i * sizeof(struct slot), is_late, &is_lost))
			done |= BF_BIT(i);
		lost |= is_lost ? BF_BIT(i) : 0;
	}
	if (done && is_watched)
		bf_mlx5_publish((struct mlx5_event){ .type = MLX5_EVENT_COMMAND,
						     .data = { htobe32(done) } });
	bf_pci_wake();
	return lost;
}
