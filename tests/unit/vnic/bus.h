/* The device alone, on a bus whose memory is an array. No pointer equals one of its addresses. */
#ifndef BF_TESTS_UNIT_VNIC_BUS_H
#define BF_TESTS_UNIT_VNIC_BUS_H

#include "src/vnic/device/efa/efa.h"
#include "src/vnic/device/mlx5/rings.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/step.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define DEPTH 16
#define STRIDE 64
#define RING_SIZE (DEPTH * STRIDE)
#define REGION_SIZE 0x1000
#define ALL_RIGHTS                                                                                 \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |               \
	 IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND)

enum {
	START = 0x1000,
	CQ_RING = START,
	CQ_RECORD = CQ_RING + RING_SIZE,
	QP_RECORD = CQ_RECORD + STRIDE,
	RECEIVE_RING = QP_RECORD + STRIDE,
	SEND_RING = RECEIVE_RING + RING_SIZE,
	PRIVATE = SEND_RING + RING_SIZE, /* on the bus, but never given to the device */
	REGION = PRIVATE + RING_SIZE,
	END = REGION + REGION_SIZE,
};

extern struct test_bus {
	uint8_t memory[END - START];
	uint32_t doorbells[3];
	bool is_rung[3];
	unsigned accesses;
	unsigned refusals;
	unsigned private_accesses;
	unsigned completion_events;
	uint64_t async_events; /* a bit for each enum ibv_event_type */
} bus;

/* A QP that is its own peer. */
extern struct loop {
	struct nic_pd *pd;
	struct nic_key *key;
	struct nic_cq *cq;
	struct nic_qp *qp;
} loop;

extern struct nic_device *const mlx5;
extern const struct mlx5_rings good_rings;

/* For cmocka: the group's setup, and each test's teardown. */
int start_device(void **state);
int clear(void **state);
#define BUS_TEST(name) cmocka_unit_test_teardown(name, clear)

void *at(uint64_t address);
void ring(enum nic_doorbell which, uint32_t value);
struct mlx5_qp *make_mlx5(enum nic_transport transport);
void make_efa(void);
void record(unsigned counter, uint32_t value);
void frame(uint16_t index, uint8_t opcode, uint8_t segments, uint32_t immediate);
struct nic_sge greeting(void);
void expect_complaint(const char *check);

/* Both post a send, and a receive into the second half of the region. */
void post_mlx5(struct nic_sge sge);
struct efa_send_wqe *post_efa(struct nic_sge sge);

#endif
