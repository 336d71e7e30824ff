/* The kernel's checks of what libmlx5 sets up, with requests that are written by hand. */
#include "src/vnic/control.h"

#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx5-abi.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#define PAGE ((size_t)getpagesize())

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static uint8_t *memory;

static struct {
	struct ib_uverbs_create_qp_resp core;
	struct mlx5_ib_create_qp_resp driver;
} response;

struct request {
	struct ib_uverbs_cmd_hdr header;
	uint8_t core[sizeof(struct ib_uverbs_create_qp)];
	struct mlx5_ib_create_qp driver;
};

/* A QP whose rings and record lie in the Nth page, and which leaves its register to the kernel. */
static struct request good_qp(unsigned n)
{
	struct ib_uverbs_create_qp core = { .response = (uintptr_t)&response,
					    .pd_handle = pd->handle,
					    .send_cq_handle = cq->handle,
					    .recv_cq_handle = cq->handle,
					    .max_send_wr = 4,
					    .qp_type = IBV_QPT_RC };
	struct request request = {
		.header = { IB_USER_VERBS_CMD_CREATE_QP, sizeof(request) / 4,
			    sizeof(response) / 4 },
		.driver = { .buf_addr = (uintptr_t)memory + n * PAGE,
			    .db_addr = (uintptr_t)memory + n * PAGE + PAGE / 2,
			    .sq_wqe_count = 4,
			    .uidx = n },
	};

	memcpy(request.core, &core, sizeof(core));
	return request;
}

static void expect(struct request request, int error, const char *check)
{
	struct bf_vnic_complaint complaint;

	assert_int_equal(write(context->cmd_fd, &request, sizeof(request)) < 0 ? errno : 0, error);
	assert_int_equal(bf_vnic_take_complaint(&complaint), check != NULL);
	if (check)
		assert_string_equal(complaint.check, check);
}

#define EXPECT_WITH(member, value, error, check)                                                   \
	({                                                                                         \
		struct request changed = good_qp(1);                                               \
		changed.member = (value);                                                          \
		expect(changed, error, check);                                                     \
	})

static void sound_requests_pass(void **state BF_UNUSED)
{
	expect(good_qp(0), 0, NULL);
	expect(good_qp(1), 0, NULL);
}

static void lengths_must_agree(void **state BF_UNUSED)
{
	EXPECT_WITH(header.in_words, sizeof(struct request) / 4 - 2, EINVAL, NULL);
	EXPECT_WITH(header.out_words, 1, ENOSPC, NULL);
}

static void memory_must_be_mapped_and_aligned(void **state BF_UNUSED)
{
	uintptr_t hole = (uintptr_t)memory + 2 * PAGE;

	EXPECT_WITH(driver.db_addr, hole, EFAULT, "ring.memory");
	EXPECT_WITH(driver.buf_addr, hole - 128, EFAULT, "ring.memory");
	EXPECT_WITH(driver.db_addr, hole - 12, EINVAL, "ring.alignment");
	EXPECT_WITH(driver.buf_addr, hole - PAGE + 32, EINVAL, "ring.alignment");
}

static void rings_are_not_shared(void **state BF_UNUSED)
{
	expect(good_qp(0), 0, NULL);
	EXPECT_WITH(driver.buf_addr, good_qp(0).driver.buf_addr + 192, 0, "ring.shared");
}

static void records_are_not_shared(void **state BF_UNUSED)
{
	expect(good_qp(0), 0, NULL);
	EXPECT_WITH(driver.db_addr, good_qp(0).driver.db_addr, 0, "ring.shared");
}

static void user_indices_are_distinct(void **state BF_UNUSED)
{
	expect(good_qp(0), 0, NULL);
	EXPECT_WITH(driver.uidx, 0xffffff, EINVAL, "request.user_index");
	EXPECT_WITH(driver.uidx, 0, 0, "request.user_index");
}

static void the_uar_must_be_the_contexts(void **state BF_UNUSED)
{
	EXPECT_WITH(driver.flags, MLX5_QP_FLAG_UAR_PAGE_INDEX, EINVAL, "request.uar");
	EXPECT_WITH(driver.flags, MLX5_QP_FLAG_BFREG_INDEX, EINVAL, "request.uar");
}

static void reserved_fields_are_zero(void **state BF_UNUSED)
{
	EXPECT_WITH(core[offsetof(struct ib_uverbs_create_qp, reserved)], 1, EINVAL,
		    "request.reserved");
}

static void only_a_mapping_can_be_unmapped(void **state BF_UNUSED)
{
	struct ibv_context *other = ibv_open_device(context->device);
	struct mlx5dv_cq details = { 0 };
	struct mlx5dv_obj object = { .cq = { ibv_create_cq(other, 1, NULL, NULL, 0), &details } };
	struct bf_vnic_complaint complaint;

	assert_int_equal(mlx5dv_init_obj(&object, MLX5DV_OBJ_CQ), 0);
	assert_false(ibv_destroy_cq(object.cq.in) || ibv_close_device(other));
	munmap(details.cq_uar, PAGE);
	assert_true(bf_vnic_take_complaint(&complaint));
	assert_string_equal(complaint.check, "munmap.address");
}

static void closing_hides_no_leak(void **state BF_UNUSED)
{
	struct ibv_context *other = ibv_open_device(context->device);
	struct ib_uverbs_alloc_pd_resp handle[2];
	struct {
		struct ib_uverbs_cmd_hdr header;
		uint64_t response;
	} request = { { IB_USER_VERBS_CMD_ALLOC_PD, sizeof(request) / 4, sizeof(handle) / 4 },
		      (uintptr_t)handle };
	struct bf_vnic_census before, after;

	bf_vnic_census(&before);
	assert_int_equal(write(other->cmd_fd, &request, sizeof(request)), sizeof(request));
	ibv_close_device(other);
	bf_vnic_census(&after);
	assert_int_equal(after.objects, before.objects + 1);
}

static int open_context(void **state BF_UNUSED)
{
	struct ibv_device **list = ibv_get_device_list(NULL), **device = list;

	while (strcmp(ibv_get_device_name(*device), "virt_mlx5") != 0)
		device++;
	bf_vnic_begin();
	bf_vnic_choose(BF_VNIC_STATIC_UARS, true);
	context = ibv_open_device(*device);
	ibv_free_device_list(list);
	pd = ibv_alloc_pd(context);
	cq = ibv_create_cq(context, 4, NULL, NULL, 0);
	return !cq;
}

/* The QPs have the handles after the CQ's. */
static int close_context(void **state BF_UNUSED)
{
	uint32_t destroy[6] = { IB_USER_VERBS_CMD_DESTROY_QP, BF_COUNT(destroy) | 1 << 16 };
	const void *counts = &response;

	memcpy(destroy + 2, &counts, sizeof(counts));
	for (destroy[4] = cq->handle + 1; write(context->cmd_fd, destroy, sizeof(destroy)) > 0;)
		destroy[4]++;
	return ibv_destroy_cq(cq) || ibv_dealloc_pd(pd) || ibv_close_device(context);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_context, close_context)
	const struct CMUnitTest tests[] = {
		TEST(sound_requests_pass),
		TEST(lengths_must_agree),
		TEST(memory_must_be_mapped_and_aligned),
		TEST(rings_are_not_shared),
		TEST(records_are_not_shared),
		TEST(user_indices_are_distinct),
		TEST(the_uar_must_be_the_contexts),
		TEST(reserved_fields_are_zero),
		TEST(only_a_mapping_can_be_unmapped),
		TEST(closing_hides_no_leak),
	};
	struct bf_error error;

	if (bf_vnic_attach(&error)) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	memory = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(memory + 2 * PAGE, PAGE, PROT_NONE);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
