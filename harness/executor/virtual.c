/* All that the executor asks of a virtual NIC. On a real device none of it does anything. */
#include "harness/executor/internal.h"

#include <endian.h>

#include "src/vnic/control.h"

static const struct {
	enum bf_field field;
	enum bf_vnic_choice choice;
} choices[] = {
	{ BF_F_REUSE_QPN, BF_VNIC_REUSE_QPN },	     { BF_F_REUSE_KEYS, BF_VNIC_REUSE_KEYS },
	{ BF_F_RING_OFFSET, BF_VNIC_RING_OFFSET },   { BF_F_NO_SCATTER, BF_VNIC_NO_SCATTER },
	{ BF_F_REORDER, BF_VNIC_REORDER },	     { BF_F_BURST, BF_VNIC_BURST },
	{ BF_F_FAIL_COMMAND, BF_VNIC_FAIL_COMMAND }, { BF_F_FAIL_MMAP, BF_VNIC_FAIL_MMAP },
};

static void describe_send(const struct bf_vnic_wqe *wqe, struct bf_record *record)
{
	if (wqe->opcode >= 0)
		SET(record, OP, wqe->opcode);
	SET(record, FLAGS, wqe->send_flags);
	if (wqe->opcode == IBV_WR_SEND_WITH_INV || wqe->opcode == IBV_WR_LOCAL_INV)
		SET(record, INVALIDATE, wqe->immediate);
	else
		SET(record, IMM, be32toh(wqe->immediate));
	SET(record, REMOTE, wqe->remote_addr);
	SET(record, RKEY, wqe->rkey);
	SET(record, REMOTE_QPN, wqe->remote_qpn);
	SET(record, LEN, wqe->inline_length);
}

static void record_wqe(const struct bf_vnic_wqe *wqe, void *context)
{
	struct bf_executor *x = context;
	struct bf_sge sges[BF_VNIC_WQE_MAX_SGE];
	struct bf_record record;

	bf_record_init(&record, BF_RECORD_WQE, wqe->is_receive ? BF_OP_POST_RECV : BF_OP_POST);
	SET(&record, SIDE, !FEATURE(x, LOOPBACK) && strcmp(wqe->device, x->link->device.name) != 0);
	SET(&record, QP_NUM, wqe->qp_num);
	if (!wqe->is_receive)
		describe_send(wqe, &record);
	record.sges = sges;
	record.sge_count = BF_MIN(wqe->sge_count, BF_VNIC_WQE_MAX_SGE);
	for (size_t i = 0; i < record.sge_count; i++)
		sges[i] = (struct bf_sge){ wqe->sge[i].addr, wqe->sge[i].length, wqe->sge[i].lkey };
	exec_record(x, &record);
}

void exec_watch_device(struct bf_executor *x)
{
	if (!exec_drives_device(x))
		return;
	bf_vnic_begin();
	bf_vnic_watch_wqes(x->run.execution->ignore_wqes ? NULL : record_wqe, x);
}

void exec_collect_complaints(struct bf_executor *x)
{
	struct bf_vnic_complaint complaint;
	struct bf_record record;

	while (exec_drives_device(x) && bf_vnic_take_complaint(&complaint)) {
		if (x->run.execution->ignore_wqes)
			continue;
		bf_record_init(&record, BF_RECORD_COMPLAINT, 0);
		SET(&record, QP_NUM, complaint.qp_num);
		record.text = complaint.check;
		record.bytes = (const uint8_t *)complaint.detail;
		record.byte_count = strlen(complaint.detail);
		exec_record(x, &record);
	}
}

bool exec_run_device(struct bf_executor *x, bool move_clock)
{
	bool worked;

	if (!x->link->is_virtual)
		return false;
	x->breadcrumb->op = BF_OP_STEP;
	x->breadcrumb->circumstances = 0;
	worked = move_clock ? bf_vnic_advance() : bf_vnic_step();
	if (worked)
		exec_collect_complaints(x);
	return worked;
}

int exec_step(struct bf_executor *x, struct bf_record *call)
{
	if (!exec_drives_device(x))
		return 0;
	exec_record(x, call);
	exec_run_device(x, false);
	return exec_return(x, 0);
}

int exec_choose(struct bf_executor *x, struct bf_record *call)
{
	if (!exec_drives_device(x))
		return 0;
	if (!exec_enter(x, call))
		return SKIPPED;
	for (size_t i = 0; i < BF_COUNT(choices); i++)
		if (bf_has(call, choices[i].field))
			bf_vnic_choose(choices[i].choice, call->values[choices[i].field]);
	if (HAS(call, EAGER))
		x->run.eager = GET(call, EAGER);
	if (HAS(call, FAIL_ALLOC))
		exec_fail_allocation(GET(call, FAIL_ALLOC));
	exec_return(x, 0);
	x->run.injecting |=
		GET(call, FAIL_COMMAND) || GET(call, FAIL_MMAP) || GET(call, FAIL_ALLOC);
	return 0;
}

void exec_stop_injecting(struct bf_executor *x)
{
	if (!x->run.injecting)
		return;
	bf_vnic_choose(BF_VNIC_FAIL_COMMAND, 0);
	bf_vnic_choose(BF_VNIC_FAIL_MMAP, 0);
	exec_fail_allocation(0);
	x->run.injecting = false;
}
