#include "src/vnic/device/mlx5/signature.h"

#include "src/vnic/device/nic.h"

#include <endian.h>
#include <isa-l/crc.h>

#define CRC64_XP10_REFLECTED 0x9a6c9329ac4bc9b5ULL

#define DIF_GUARD 0xffff000000000000ULL
#define DIF_APP_TAG 0x0000ffff00000000ULL
#define DIF_REF_TAG 0x00000000ffffffffULL

/* ISA-L lacks this polynomial before 2.31. */
static uint64_t crc64_xp10(uint64_t crc, const uint8_t *data, size_t length)
{
	static uint64_t table[256];

	if (!table[255]) {
		for (unsigned byte = 0; byte < 256; byte++) {
			uint64_t entry = byte;

			for (int bit = 0; bit < 8; bit++)
				entry = (entry >> 1) ^ (entry & 1 ? CRC64_XP10_REFLECTED : 0);
			table[byte] = entry;
		}
	}
	for (size_t i = 0; i < length; i++)
		crc = (crc >> 8) ^ table[(crc ^ data[i]) & 0xff];
	return ~crc;
}

static bool is_dif(const struct bf_mlx5_domain *domain)
{
	return domain->guard == BF_MLX5_GUARD_DIF_CRC ||
	       domain->guard == BF_MLX5_GUARD_DIF_CHECKSUM;
}

uint32_t bf_mlx5_field_size(const struct bf_mlx5_domain *domain)
{
	if (domain->guard == BF_MLX5_GUARD_NONE)
		return 0;
	return is_dif(domain) || domain->guard == BF_MLX5_GUARD_CRC64 ? 8 : 4;
}

/* The reflected CRCs are stored with their low byte first, as on iSCSI. */
uint64_t bf_mlx5_field(const struct bf_mlx5_domain *domain, uint64_t index, const uint8_t *data)
{
	uint64_t seed = domain->seed_is_ones ? UINT64_MAX : 0;
	uint32_t ref_tag = domain->ref_tag + (domain->remap ? index : 0);
	uint64_t tags = (uint64_t)domain->app_tag << 32 | ref_tag;
	size_t length = domain->block_size;

	switch (domain->guard) {
	case BF_MLX5_GUARD_DIF_CRC:
		return (uint64_t)crc16_t10dif(seed, data, length) << 48 | tags;
	case BF_MLX5_GUARD_DIF_CHECKSUM:
		return (uint64_t)bf_nic_ip_checksum((uint16_t)seed, data, length) << 48 | tags;
	case BF_MLX5_GUARD_CRC32:
		return (uint64_t)crc32_ieee(~seed, data, length) << 32;
	case BF_MLX5_GUARD_CRC32C:
		return __builtin_bswap64((uint32_t)~crc32_iscsi((uint8_t *)data, length, seed));
	case BF_MLX5_GUARD_CRC64:
		return __builtin_bswap64(crc64_xp10(seed, data, length));
	default:
		return 0;
	}
}

/* Where byte number `data` of the data lies in a domain: past the field of a block just ended. */
static uint64_t position_of(const struct bf_mlx5_domain *domain, uint64_t data)
{
	if (!domain->guard)
		return data;
	return data + data / domain->block_size * bf_mlx5_field_size(domain);
}

static uint64_t data_before(const struct bf_mlx5_domain *domain, uint64_t position)
{
	uint64_t stride = domain->block_size + bf_mlx5_field_size(domain);

	if (!domain->guard)
		return position;
	return position / stride * domain->block_size +
	       BF_MIN(position % stride, domain->block_size);
}

/* Cuts a run of data that starts at `data` so that it stays within a block. */
static size_t within_block(const struct bf_mlx5_domain *domain, uint64_t data, size_t length)
{
	if (!domain->guard)
		return length;
	return BF_MIN(length, domain->block_size - data % domain->block_size);
}

uint64_t bf_mlx5_memory_offset(const struct bf_mlx5_signature *signature, uint64_t wire_offset)
{
	return position_of(&signature->memory, data_before(&signature->wire, wire_offset));
}

static uint64_t bits_of(uint8_t byte_mask)
{
	uint64_t bits = 0;

	for (int byte = 0; byte < 8; byte++)
		if (byte_mask & BF_BIT(byte))
			bits |= 0xffULL << 8 * byte;
	return bits;
}

static void move_data(struct bf_mlx5_transfer *transfer, uint64_t data, uint8_t *bytes,
		      size_t length, bool is_write)
{
	const struct bf_mlx5_domain *memory = &transfer->signature->memory;

	for (size_t done = 0, run; done < length; done += run) {
		run = within_block(memory, data + done, length - done);
		transfer->move(transfer->context, position_of(memory, data + done), bytes + done,
			       run, is_write);
	}
}

static void note_arrival(struct bf_mlx5_arrivals *arrivals, uint64_t data, const uint8_t *bytes,
			 size_t length)
{
	if (data != arrivals->end)
		arrivals->start = data;
	for (size_t i = 0; i < length; i++)
		arrivals->ring[(data + i) % sizeof(arrivals->ring)] = bytes[i];
	arrivals->end = data + length;
}

/* The field of the block that the transfer has just come to the end of. */
static uint64_t computed_field(struct bf_mlx5_transfer *transfer,
			       const struct bf_mlx5_domain *domain, uint64_t index)
{
	const struct bf_mlx5_arrivals *arrivals = transfer->arrivals;
	uint64_t start = index * domain->block_size;
	uint8_t block[BF_MLX5_LARGEST_BLOCK];

	if (arrivals && arrivals->start <= start && arrivals->end == start + domain->block_size)
		for (size_t i = 0; i < domain->block_size; i++)
			block[i] = arrivals->ring[(start + i) % sizeof(arrivals->ring)];
	else
		move_data(transfer, start, block, domain->block_size, false);
	return bf_mlx5_field(domain, index, block);
}

/* Loads the field that follows block number `index` in memory, or stores `field` there. */
static uint64_t move_field(struct bf_mlx5_transfer *transfer, uint64_t index, uint64_t field,
			   bool is_write)
{
	const struct bf_mlx5_domain *memory = &transfer->signature->memory;
	uint64_t position = position_of(memory, index * memory->block_size) + memory->block_size;
	uint64_t bytes = htobe64(field);

	transfer->move(transfer->context, position, &bytes, bf_mlx5_field_size(memory), is_write);
	return be64toh(bytes);
}

static bool escapes(const struct bf_mlx5_domain *domain, uint64_t field)
{
	uint64_t tags = DIF_APP_TAG | (domain->escape == BF_MLX5_ESCAPE_APP ? 0 : DIF_REF_TAG);

	return domain->escape && (field & tags) == tags;
}

static void check_field(struct bf_mlx5_transfer *transfer, const struct bf_mlx5_domain *domain,
			uint64_t index, uint64_t computed, uint64_t found)
{
	uint64_t wrong = (computed ^ found) & bits_of(transfer->signature->check_mask);
	enum bf_mlx5_bad_part part = BF_MLX5_BAD_GUARD;

	if (!wrong || transfer->bad.part || escapes(domain, found))
		return;
	if (is_dif(domain) && !(wrong & DIF_GUARD))
		part = wrong & DIF_APP_TAG ? BF_MLX5_BAD_APP_TAG : BF_MLX5_BAD_REF_TAG;
	transfer->bad = (struct bf_mlx5_bad_block){
		.part = part,
		.in_memory = domain == &transfer->signature->memory,
		.computed = computed,
		.found = found,
		.offset = position_of(domain, (index + 1) * domain->block_size) - 1,
	};
}

static uint64_t with_copied_bytes(const struct bf_mlx5_signature *signature, uint64_t generated,
				  uint64_t incoming)
{
	uint64_t copied = bits_of(signature->copy_mask);

	return (generated & ~copied) | (incoming & copied);
}

/* A run of wire bytes that is all data of one block in each domain, or all of one wire field. */
struct run {
	bool is_field;
	uint64_t start; /* in the data, or in the field */
	uint64_t block; /* whose field it is */
	size_t length;
};

static struct run run_at(const struct bf_mlx5_signature *signature, uint64_t offset, size_t length)
{
	const struct bf_mlx5_domain *wire = &signature->wire;
	uint64_t stride = wire->block_size + bf_mlx5_field_size(wire);
	uint64_t data = data_before(wire, offset);

	if (wire->guard && offset % stride >= wire->block_size)
		return (struct run){
			.is_field = true,
			.start = offset % stride - wire->block_size,
			.block = offset / stride,
			.length = BF_MIN(length, stride - offset % stride),
		};
	length = within_block(wire, data, length);
	return (struct run){ .start = data,
			     .length = within_block(&signature->memory, data, length) };
}

/* Where the run ends a block in memory, its field there is made or checked. */
static void move_run(struct bf_mlx5_transfer *transfer, struct run run, uint8_t *wire,
		     bool is_write)
{
	const struct bf_mlx5_domain *memory = &transfer->signature->memory;
	uint64_t index, computed, found;

	move_data(transfer, run.start, wire, run.length, is_write);
	if (is_write)
		note_arrival(transfer->arrivals, run.start, wire, run.length);
	if (!memory->guard || (run.start + run.length) % memory->block_size)
		return;
	index = run.start / memory->block_size;
	computed = computed_field(transfer, memory, index);
	found = move_field(transfer, index, computed, is_write);
	if (!is_write)
		check_field(transfer, memory, index, computed, found);
}

static void transmit_field(struct bf_mlx5_transfer *transfer, struct run run, uint8_t *wire)
{
	const struct bf_mlx5_signature *signature = transfer->signature;
	uint64_t field = computed_field(transfer, &signature->wire, run.block);

	if (signature->copy_mask)
		field = with_copied_bytes(signature, field,
					  move_field(transfer, run.block, 0, false));
	field = htobe64(field);
	memcpy(wire, (uint8_t *)&field + run.start, run.length);
}

static void receive_field(struct bf_mlx5_transfer *transfer, struct run run, const uint8_t *wire)
{
	const struct bf_mlx5_signature *signature = transfer->signature;
	const struct bf_mlx5_domain *domain = &signature->wire;
	uint64_t found = 0;

	if (run.length < bf_mlx5_field_size(domain))
		return;
	memcpy(&found, wire, run.length);
	found = be64toh(found);
	check_field(transfer, domain, run.block, computed_field(transfer, domain, run.block),
		    found);
	if (signature->copy_mask) {
		uint64_t generated = move_field(transfer, run.block, 0, false);

		move_field(transfer, run.block, with_copied_bytes(signature, generated, found),
			   true);
	}
}

static void move_wire(struct bf_mlx5_transfer *transfer, uint64_t wire_offset, uint8_t *wire,
		      size_t length, bool receiving)
{
	for (size_t done = 0; done < length;) {
		struct run run = run_at(transfer->signature, wire_offset + done, length - done);

		if (!run.is_field)
			move_run(transfer, run, wire + done, receiving);
		else if (receiving)
			receive_field(transfer, run, wire + done);
		else
			transmit_field(transfer, run, wire + done);
		done += run.length;
	}
}

void bf_mlx5_transmit(struct bf_mlx5_transfer *transfer, uint64_t wire_offset, uint8_t *wire,
		      size_t length)
{
	move_wire(transfer, wire_offset, wire, length, false);
}

void bf_mlx5_receive(struct bf_mlx5_transfer *transfer, uint64_t wire_offset, const uint8_t *wire,
		     size_t length)
{
	move_wire(transfer, wire_offset, (uint8_t *)wire, length, true);
}
