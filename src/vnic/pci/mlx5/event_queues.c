#include "src/vnic/pci/mlx5/event_queues.h"

#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/pci/mlx5/pages.h"

#define EQC(offset) (0x80 + (offset))
#define EQC_PAGE_OFFSET EQC(0x54), 6
#define EQC_LOG_SIZE EQC(0x63), 5
#define EQC_UAR EQC(0x68), 24
#define EQC_VECTOR EQC(0xb4), 12
#define EQC_LOG_PAGE EQC(0xc3), 5
#define EQ_TYPES 0x2c0, 64 /* the first 64, which are all that the card has */
#define EQ_NUMBER 0x58, 8

struct event_queue {
	struct pci_range *ring; /* NULL if there is no such queue */
	uint32_t size;
	uint32_t uar;
	unsigned vector;
	uint64_t types;
	uint32_t written;
	uint32_t consumed;
	bool is_armed;
};

static struct event_queue queues[BF_BIT(MLX5_LOG_MAX_EQS)];

#define EACH_QUEUE(queue) for ((queue) = queues; (queue) < queues + BF_COUNT(queues); (queue)++)

static struct event_queue *find(uint32_t number)
{
	uint32_t index = number - MLX5_FIRST_EQ;

	return index < BF_COUNT(queues) && queues[index].ring ? &queues[index] : NULL;
}

bool bf_mlx5_has_event_queue(uint32_t number)
{
	return find(number);
}

enum mlx5_status bf_mlx5_command_create_eq(struct mlx5_command *command)
{
	struct event_queue made = {
		.size = BF_BIT(bf_mlx5_get(command, EQC_LOG_SIZE)),
		.uar = bf_mlx5_get(command, EQC_UAR),
		.vector = bf_mlx5_get(command, EQC_VECTOR),
		.types = bf_mlx5_get(command, EQ_TYPES),
	};
	size_t index = 0;

	if (made.size > BF_BIT(MLX5_LOG_MAX_EQ_SIZE) || made.vector >= PCI_MAX_VECTORS ||
	    bf_mlx5_get(command, EQC_PAGE_OFFSET))
		return MLX5_BAD_PARAMETER;
	if (!bf_mlx5_other(command->device, MLX5_ROLE_UAR, made.uar))
		return MLX5_BAD_RESOURCE;
	while (index < BF_COUNT(queues) && queues[index].ring)
		index++;
	if (index == BF_COUNT(queues))
		return MLX5_LIMIT_EXCEEDED;
	made.ring = bf_mlx5_list_pages(command, MLX5_PAGE_LIST,
				       MLX5_LOG_SMALLEST_PAGE + bf_mlx5_get(command, EQC_LOG_PAGE),
				       made.size * sizeof(struct mlx5_event));
	if (!made.ring)
		return MLX5_BAD_PARAMETER;
	queues[index] = made;
	bf_mlx5_set(command, EQ_NUMBER, MLX5_FIRST_EQ + index);
	return MLX5_OK;
}

static void destroy(struct event_queue *queue)
{
	bf_pci_range_free(queue->ring);
	*queue = (struct event_queue){ 0 };
}

enum mlx5_status bf_mlx5_command_destroy_eq(struct mlx5_command *command)
{
	struct event_queue *queue = find(bf_mlx5_get(command, EQ_NUMBER));

	if (!queue)
		return MLX5_BAD_RESOURCE;
	destroy(queue);
	return MLX5_OK;
}

void bf_mlx5_destroy_event_queues(void)
{
	struct event_queue *queue;

	EACH_QUEUE(queue)
	destroy(queue);
}

static uint32_t outstanding(const struct event_queue *queue)
{
	return (queue->written - queue->consumed) & MLX5_24_BITS;
}

static void interrupt_if_due(struct event_queue *queue)
{
	if (!queue->is_armed || !outstanding(queue))
		return;
	queue->is_armed = false;
	bf_pci_raise(queue->vector);
}

void bf_mlx5_ring_event_queue(uint32_t uar, uint32_t doorbell, bool arms)
{
	struct event_queue *queue = find(doorbell >> 24);

	if (!queue || queue->uar != uar)
		return;
	queue->consumed = doorbell;
	queue->is_armed |= arms;
	interrupt_if_due(queue);
}

/* A full queue loses the event. The last word has the owner bit, so it goes last. */
static void push(struct event_queue *queue, struct mlx5_event event)
{
	const size_t body = sizeof(event) - sizeof(uint32_t);
	uint64_t slot;

	if (!queue || outstanding(queue) >= queue->size)
		return;
	slot = queue->ring->address + (queue->written & (queue->size - 1)) * sizeof(event);
	event.owner = !!(queue->written++ & queue->size);
	if (bf_pci_dma_write(slot, &event, body))
		bf_pci_dma_write(slot + body, (uint8_t *)&event + body, sizeof(uint32_t));
	interrupt_if_due(queue);
}

bool bf_mlx5_is_subscribed(enum mlx5_event_type type)
{
	const struct event_queue *queue;

	EACH_QUEUE(queue)
	if (queue->types & BF_BIT(type))
		return true;
	return false;
}

void bf_mlx5_publish(struct mlx5_event event)
{
	struct event_queue *queue;

	EACH_QUEUE(queue)
	if (queue->types & BF_BIT(event.type))
		push(queue, event);
}

void bf_mlx5_report_event(struct nic_object *object, int event)
{
	enum mlx5_event_type type = bf_mlx5_event_type(event);

	if (type == MLX5_EVENT_COMPLETION)
		push(find(((const struct mlx5_cq *)object->data)->eq),
		     bf_mlx5_object_event(object, type));
	else if (type != MLX5_EVENT_NONE)
		bf_mlx5_publish(bf_mlx5_object_event(object, type));
}
