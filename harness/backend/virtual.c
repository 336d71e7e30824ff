/* All that the backend asks of a virtual NIC. On a real device none of it does anything. */
#include <endian.h>
#include <string.h>

#include "harness/backend/address.h"
#include "harness/backend/fork_ranges.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"
#include "harness/trace/failures.h"
#include "harness/trace/told.h"
#include "src/vnic/control.h"

static void describe_address(const struct bf_vnic_wqe *wqe, struct bf_record *record)
{
	const struct bf_vnic_address *address = &wqe->address;
	union ibv_gid gid;

	memcpy(gid.raw, address->gid, sizeof(gid.raw));
	SET(record, QKEY, (uint32_t)wqe->qkey);
	SET(record, STREAM, wqe->stream);
	SET(record, HINTS, wqe->hints);
	SET(record, AHN, address->handle);
	SET(record, DLID, address->dlid);
	SET(record, PATH_BITS, address->path_bits);
	SET(record, SL, address->service_level);
	SET(record, STATIC_RATE, address->static_rate);
	SET(record, GRH, address->is_global);
	SET(record, SGID_INDEX, address->gid_index);
	SET(record, TRAFFIC_CLASS, address->traffic_class);
	SET(record, HOP_LIMIT, address->hop_limit);
	SET(record, FLOW_LABEL, address->flow_label);
	SET(record, DGID, backend_gid_digest(&gid));
}

static void describe_send(const struct bf_vnic_wqe *wqe, struct bf_record *record)
{
	if (wqe->opcode >= 0)
		SET(record, OP, wqe->opcode);
	SET(record, FLAGS, wqe->send_flags);
	if (bf_opcode_is(wqe->opcode, BF_REQUEST_INVALIDATES))
		SET(record, INVALIDATE, wqe->immediate);
	else
		SET(record, IMM, be32toh(wqe->immediate));
	SET(record, REMOTE, wqe->remote_addr);
	SET(record, RKEY, wqe->rkey);
	SET(record, REMOTE_QPN, wqe->remote_qpn);
	SET(record, LEN, wqe->changes_key ? wqe->key_length : wqe->inline_length);
	record->bytes = wqe->inline_length ? wqe->inline_bytes : NULL;
	record->byte_count = wqe->inline_length;
	SET(record, SMALL_FENCE, wqe->has_small_fence);
	if (wqe->has_address)
		describe_address(wqe, record);
	if (bf_is_atomic(wqe->opcode)) {
		SET(record, COMPARE, wqe->compare_add);
		SET(record, SWAP, wqe->swap);
	}
	if (wqe->changes_key) {
		SET(record, INVALIDATE, wqe->immediate);
		SET(record, ACCESS, wqe->key_rights);
	}
}

static void report_wqe(const struct bf_vnic_wqe *wqe, void *context)
{
	struct bf_backend *b = context;
	struct bf_sge sges[BF_VNIC_WQE_MAX_SGE];
	struct bf_record record;

	bf_record_init(&record, BF_RECORD_WQE, wqe->is_receive ? BF_OP_POST_RECV : BF_OP_POST);
	SET(&record, SIDE,
	    !FEATURE(b, LOOPBACK) && strcmp(wqe->device, b->devices->info.device.name) != 0);
	SET(&record, QP_NUM, wqe->qp_num);
	if (wqe->srq_number)
		SET(&record, SRQ_NUM, wqe->srq_number);
	if (!wqe->is_receive)
		describe_send(wqe, &record);
	record.sges = sges;
	record.sge_count = BF_MIN(wqe->sge_count, BF_VNIC_WQE_MAX_SGE);
	for (size_t i = 0; i < record.sge_count; i++)
		sges[i] = (struct bf_sge){ wqe->sge[i].addr, wqe->sge[i].length, wqe->sge[i].lkey };
	backend_emit(b, &record);
}

void backend_get_complaints(struct bf_backend *b, BF_UNUSED const struct bf_record *control)
{
	struct bf_vnic_complaint complaint;
	struct bf_record record;

	while (backend_drives_device(b) && bf_vnic_take_complaint(&complaint)) {
		bf_record_init(&record, BF_RECORD_COMPLAINT, 0);
		SET(&record, QP_NUM, complaint.qp_num);
		record.text = complaint.check;
		record.bytes = (const uint8_t *)complaint.detail;
		record.byte_count = strlen(complaint.detail);
		backend_emit(b, &record);
	}
}

static bool steers_function(const struct bf_backend *b)
{
	return b->devices->function >= 0 && !b->devices->shared;
}

void backend_enter_function(const struct bf_backend *b)
{
	if (steers_function(b))
		bf_vnic_function_enter(b->devices->function);
}

void backend_leave_function(const struct bf_backend *b)
{
	if (steers_function(b))
		bf_vnic_function_leave(b->devices->function);
}

uint64_t backend_all_injected(const struct bf_backend *b)
{
	return backend_injected_failures() +
	       (steers_function(b) ? bf_vnic_function_failures(b->devices->function) : 0);
}

void backend_begin_virtual(struct bf_backend *b)
{
	b->injecting = false;
	backend_enter_function(b);
	if (!backend_drives_device(b))
		return;
	bf_vnic_begin();
	bf_vnic_watch_wqes(report_wqe, b);
}

void backend_finish_virtual(struct bf_backend *b)
{
	if (backend_drives_device(b))
		bf_vnic_watch_wqes(NULL, NULL);
	backend_leave_function(b);
}

void backend_run(struct bf_backend *b, const struct bf_record *control)
{
	bool worked = !backend_has_suspended_call() &&
		      (control->kind == BF_RECORD_ADVANCE ? bf_vnic_advance() : bf_vnic_step());

	SET(b->reply, COUNT, worked);
	if (!worked)
		return;
	backend_note_device_run();
	backend_get_complaints(b, control);
}

void backend_take_told(struct bf_backend *b, enum bf_op op, struct bf_record *reply)
{
	uint64_t value;

	for (const enum bf_field *field = bf_told_fields[op]; *field; field++)
		if (backend_drives_device(b) && bf_vnic_told(bf_fields[*field].name, &value) &&
		    reply)
			bf_set(reply, *field, value);
}

static void make_choice(const struct bf_backend *b, enum bf_field field, uint64_t value)
{
	enum bf_vnic_choice choice = bf_vnic_find_choice(bf_fields[field].name);

	if (choice == BF_VNIC_CHOICE_COUNT)
		return;
	if (!steers_function(b))
		bf_vnic_choose(choice, value);
	else if (choice == BF_VNIC_FAIL_MMAP)
		backend_fail_mapping(value);
	else
		bf_vnic_function_choose(b->devices->function, choice, value);
}

static void make_choices(const struct bf_backend *b, const struct bf_record *call)
{
	const struct bf_parameter *parameter;

	for (size_t i = 0; (parameter = bf_parameter_at(call->op, i)); i++)
		if (bf_has(call, parameter->field))
			make_choice(b, parameter->field, call->values[parameter->field]);
	if (HAS(call, FAIL_ALLOC))
		backend_fail_allocation(GET(call, FAIL_ALLOC));
	if (HAS(call, FAIL_FORK))
		backend_fail_fork_range(GET(call, FAIL_FORK));
}

void backend_stop_injecting(const struct bf_backend *b)
{
	struct bf_record call;

	bf_end_failures(&call);
	make_choices(b, &call);
}

static void choose(struct bf_backend *b, const struct bf_record *call,
		   BF_UNUSED struct object *object)
{
	make_choices(b, call);
	b->injecting |= bf_arms_failure(call);
	backend_returned(b, 0);
}

backend_calls backend_virtual_calls = { [BF_OP_CHOOSE] = choose };
