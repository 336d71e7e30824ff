#include "src/vnic/pci/mlx5/page_faults.h"

#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/pci/mlx5/event_queues.h"

#define OF_MEMORY 2 /* the other subtypes name a WQE or a packet */
#define IS_LAST (1U << 31)
#define PAGE_COUNT_SHIFT 12
#define MOST_PAGES 0xfffff
#define IN_IS_REFUSED 0x40, 1
#define IN_TOKEN 0x60, 32

/* The latest, each at the place that its token gives. One that is overwritten is asked again. */
static struct {
	struct fault {
		const struct nic_qp *qp; /* NULL if the place is free */
		uint32_t token;
		uint32_t key;
		uint64_t page;
		bool is_refused;
	} places[64];
	uint32_t last_token;
} faults;

static struct fault *find(const struct nic_qp *qp, uint32_t key, uint64_t page)
{
	for (size_t i = 0; i < BF_COUNT(faults.places); i++)
		if (faults.places[i].qp == qp && faults.places[i].key == key &&
		    faults.places[i].page == page)
			return &faults.places[i];
	return NULL;
}

static void report(const struct fault *fault, uint64_t page_count)
{
	uint64_t address = fault->page << MLX5_LOG_SMALLEST_PAGE;

	bf_mlx5_publish((struct mlx5_event){
		.type = MLX5_EVENT_PAGE_FAULT,
		.subtype = OF_MEMORY,
		.data = { htobe32(IS_LAST), 0, htobe32(fault->token),
			  htobe32(BF_MIN(page_count, MOST_PAGES) << PAGE_COUNT_SHIFT),
			  htobe32(fault->key), htobe32(address >> 32), htobe32(address) },
	});
}

void bf_mlx5_ask_for_pages(const struct nic_qp *qp, const struct nic_key *key, uint64_t address,
			   uint64_t length)
{
	uint64_t page = address >> MLX5_LOG_SMALLEST_PAGE;
	struct fault *fault = find(qp, key->value, page);

	if (!bf_mlx5_is_subscribed(MLX5_EVENT_PAGE_FAULT))
		return;
	if (!fault) {
		fault = &faults.places[++faults.last_token % BF_COUNT(faults.places)];
		*fault = (struct fault){ qp, faults.last_token, key->value, page, false };
		report(fault, ((address + length - 1) >> MLX5_LOG_SMALLEST_PAGE) - page + 1);
	}
	bf_nic.awaits_page = !fault->is_refused;
	if (fault->is_refused)
		fault->qp = NULL;
}

enum mlx5_status bf_mlx5_command_resume(struct mlx5_command *command)
{
	uint32_t token = bf_mlx5_get(command, IN_TOKEN);
	struct fault *fault = &faults.places[token % BF_COUNT(faults.places)];

	if (fault->token != token)
		return MLX5_OK;
	fault->is_refused = bf_mlx5_get(command, IN_IS_REFUSED);
	if (!fault->is_refused)
		fault->qp = NULL;
	return MLX5_OK;
}

void bf_mlx5_forget_page_fault(const struct nic_qp *qp)
{
	for (size_t i = 0; i < BF_COUNT(faults.places); i++)
		if (faults.places[i].qp == qp)
			faults.places[i].qp = NULL;
}
