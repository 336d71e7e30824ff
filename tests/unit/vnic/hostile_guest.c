#include "tests/unit/vnic/hostile_guest.h"

#include "src/vnic/device/devices.h"
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/pci/config.h"
#include "src/vnic/pci/function.h"
#include "src/vnic/pci/guest_memory.h"
#include "tests/unit/vnic/efa_driver.h"
#include "tests/unit/vnic/mlx5_driver.h"

/* Both drivers have the same RAM. */
#define RAM EFA_RAM
#define PAGE EFA_DRIVER_PAGE
#define PAGES ((EFA_RAM_END - EFA_RAM) / PAGE)
#define MLX5_LAST_OPCODE 0xa0f

typedef void action(void);

static struct {
	const uint8_t *next, *end;
	const struct card *card;
	uint16_t mlx5_opcodes[128];
	unsigned mlx5_opcode_count;
} guest;

struct card {
	const char *name;
	bool is_big_endian;
	bool (*attach)(void);
	bool (*bring_up)(void);
	void (**tamper)(void *bytes, size_t size);
	action *command, *post;
};

/* Zeros follow the end. */
static uint64_t take(unsigned size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | (guest.next < guest.end ? *guest.next++ : 0);
	return value;
}

static uint32_t some_number(void)
{
	const struct nic_object *object = TAILQ_FIRST(&bf_nic_live[take(1) % NIC_KIND_COUNT]);

	for (unsigned skip = take(1) % 4; skip && object && TAILQ_NEXT(object, in_kind); skip--)
		object = TAILQ_NEXT(object, in_kind);
	return object ? object->number : 0;
}

static uint32_t some_key(void)
{
	const struct nic_object *key = TAILQ_LAST(&bf_nic_live[NIC_KEY], nic_objects);

	if (key && take(1) % 2)
		key = TAILQ_FIRST(&bf_nic_live[NIC_KEY]);
	return key ? ((const struct nic_key *)key)->value : 0;
}

/* Most are ones that mean something, so that the card gets past its first checks. */
static uint32_t some_word(void)
{
	switch (take(1) % 8) {
	case 0:
		return take(4);
	case 1:
		return RAM + take(1) % (PAGES + 1) * PAGE;
	case 2:
		return 1U << take(1) % 32;
	case 3:
		return -take(1);
	case 4:
		return some_number();
	case 5:
		return some_key();
	default:
		return take(1);
	}
}

static uint32_t in_cards_order(uint32_t word)
{
	return guest.card->is_big_endian ? htobe32(word) : word;
}

static void change(uint8_t *bytes, size_t size)
{
	size_t offset = take(2) % size;
	uint32_t word;

	if (take(1) % 2) {
		bytes[offset] = take(1);
		return;
	}
	word = in_cards_order(some_word());
	memcpy(bytes + offset - offset % sizeof(word), &word, sizeof(word));
}

static void tamper(void *bytes, size_t size)
{
	static const uint8_t counts[] = { 0, 0, 0, 0, 1, 1, 2, 6 };

	for (unsigned count = counts[take(1) % BF_COUNT(counts)]; count; count--)
		change(bytes, size);
}

static void write_ram(void)
{
	uint8_t *page = bf_pci_ram(RAM + take(1) % PAGES * PAGE, PAGE);

	change(page, PAGE >> take(1) % 8);
}

static uint64_t some_offset(void)
{
	uint64_t page = take(1) % 2 ? some_word() : 0;

	return page * PAGE + take(2) % (PAGE >> take(1) % 8) / 4 * 4;
}

static void access_bar(void)
{
	unsigned bar = take(1) % 2 ? 0 : take(1) % 8, size = take(1) % 2 ? 4 : take(1) % 10;
	uint64_t offset = some_offset();

	if (take(1) % 4)
		bf_pci_bar_write(bar, offset, size, in_cards_order(some_word()) * 0x100000001ULL);
	else
		bf_pci_bar_read(bar, offset, size);
}

static void access_config(void)
{
	uint32_t offset = take(2) % 0x110;
	unsigned size = take(1) % 9;

	bf_pci_config_write(offset, size, bf_pci_config_read(offset, size) ^ some_word());
}

static void make_request(void)
{
	uint32_t request = take(1) % 0x80;

	bf_pci_config_write(BF_PCI_REQUEST_REGISTER, 4,
			    request << BF_PCI_REQUEST_SHIFT |
				    some_word() % BF_BIT(BF_PCI_REQUEST_SHIFT));
}

static void pass_time(void)
{
	bf_nic.clock += BF_BIT(take(1) % 36);
}

static void run_efa_command(void)
{
	efa_driver_run(efa_driver_command(take(1) % EFA_OPCODE_COUNT));
}

static void post_efa(void)
{
	struct nic_sge sge = { EFA_DRIVER_IOVA, take(1) * 8, some_key() };
	unsigned operation = take(1) % 5;

	if (operation > EFA_WRITE)
		efa_driver_post_receive(sge);
	else
		efa_driver_post_send(operation, sge);
}

/* Any command may come with the contents of the last, of a CQ's or of an EQ's. */
static void run_mlx5_command(void)
{
	unsigned contents = take(1) % 4;

	if (contents == 0)
		mlx5_driver_begin(0, 0);
	else if (contents == 1)
		mlx5_driver_describe_cq(MLX5_RAM_FREE);
	else if (contents == 2)
		mlx5_driver_describe_eq(MLX5_RAM_FREE, take(8));
	mlx5_driver_put(IN_OPCODE, guest.mlx5_opcodes[take(1) % guest.mlx5_opcode_count]);
	mlx5_driver_put(IN_NUMBER, some_number());
	mlx5_driver_run(take(1) % 8 ? MLX5_DRIVER_MESSAGE : take(2) % MLX5_DRIVER_MESSAGE);
}

static void load_mlx5_key(void)
{
	uint32_t key = take(1) % 2 ? mlx5_driver_create_key() : some_key();
	uint64_t entries[8];

	for (unsigned i = 0; i < BF_COUNT(entries); i++)
		entries[i] = (MLX5_RAM_FREE + i * PAGE) | take(1) % 4;
	mlx5_driver_load_key(key, MLX5_RAM_FREE, take(2) % (9 * PAGE), entries);
}

static void post_mlx5(void)
{
	struct nic_sge sge = { MLX5_RAM_FREE, take(1) * 32, some_key() };
	unsigned operation = take(1) % 8;

	/* The bring-up may have stopped before the QPs had rings. */
	if (!mlx5_driver.umr_qp.page)
		return;
	if (operation == 0)
		load_mlx5_key();
	else if (operation == 1)
		mlx5_driver_free_key(sge.key);
	else if (operation < 5)
		mlx5_driver_post_receive(sge);
	else
		mlx5_driver_post_send(sge);
	if (take(1) % 2)
		mlx5_driver_poll();
}

/* The card is asked which commands it has, so that a new one is tried too. */
static bool attach_mlx5(void)
{
	if (!mlx5_driver_attach())
		return false;
	for (unsigned opcode = 0; opcode <= MLX5_LAST_OPCODE; opcode++) {
		if ((!opcode || mlx5_driver.output[0] == MLX5_OK) && !mlx5_driver_bring_up())
			return false;
		mlx5_driver_begin(opcode, 0);
		if (mlx5_driver_run(MLX5_DRIVER_MESSAGE) == MLX5_BAD_OPERATION)
			continue;
		assert(guest.mlx5_opcode_count < BF_COUNT(guest.mlx5_opcodes));
		guest.mlx5_opcodes[guest.mlx5_opcode_count++] = opcode;
	}
	return true;
}

static const struct card cards[] = {
	{ "efa", false, efa_driver_attach, efa_driver_bring_up, &efa_driver.tamper, run_efa_command,
	  post_efa },
	{ "mlx5", true, attach_mlx5, mlx5_driver_bring_up, &mlx5_driver.tamper, run_mlx5_command,
	  post_mlx5 },
};

bool hostile_guest_attach(const char *card)
{
	for (size_t i = 0; i < BF_COUNT(cards); i++)
		if (!strcmp(cards[i].name, card))
			guest.card = &cards[i];
	return guest.card && guest.card->attach();
}

uint64_t hostile_guest_run(const uint8_t *bytes, size_t size)
{
	const struct card *card = guest.card;
	action *const actions[] = { card->command, card->command, card->command, card->post,
				    card->post,	   card->post,	  card->post,	 write_ram,
				    access_bar,	   access_bar,	  make_request,	 pass_time,
				    access_config };
	struct bf_vnic_complaint complaint;

	guest.next = bytes;
	guest.end = bytes + size;
	bf_nic.clock = bf_nic.ticks = bf_nic.random = 0;
	bf_nic_devices_rewind();
	*card->tamper = take(1) % 4 == 1 ? tamper : NULL;
	card->bring_up();
	*card->tamper = tamper;
	while (guest.next < guest.end) {
		actions[take(1) % BF_COUNT(actions)]();
		bf_pci_run();
		bf_nic_take_complaint(&complaint);
	}
	*card->tamper = NULL;
	bf_pci_reset();
	return bf_nic.ticks;
}
