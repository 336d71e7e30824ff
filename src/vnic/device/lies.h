/* Ways in which the device misbehaves on purpose, to show that whoever judges it would notice. */
#ifndef BF_VNIC_DEVICE_LIES_H
#define BF_VNIC_DEVICE_LIES_H

#include "src/vnic/device/cq.h"

#define NIC_ALL_LIES(X)                                                                            \
	X(DROP_SEND_COMPLETION, drop_send_completion)                                              \
	X(DROP_RECEIVE_COMPLETION, drop_receive_completion)                                        \
	X(DROP_ERROR_COMPLETION, drop_error_completion)                                            \
	X(DROP_SEND_FLUSH, drop_send_flush)                                                        \
	X(DROP_RECEIVE_FLUSH, drop_receive_flush)                                                  \
	X(DOUBLE_SEND_COMPLETION, double_send_completion)                                          \
	X(DOUBLE_RECEIVE_COMPLETION, double_receive_completion)                                    \
	X(DOUBLE_FLUSH, double_flush)                                                              \
	X(REORDER_SEND_COMPLETIONS, reorder_send_completions)                                      \
	X(REORDER_RECEIVE_COMPLETIONS, reorder_receive_completions)                                \
	X(SIGNAL_EVERYTHING, signal_everything)                                                    \
	X(ERROR_AS_SUCCESS, error_as_success)                                                      \
	X(FLUSH_AS_SUCCESS, flush_as_success)                                                      \
	X(SUCCESS_AS_ERROR, success_as_error)                                                      \
	X(ERROR_AS_FLUSH, error_as_flush)                                                          \
	X(FLUSH_AS_ERROR, flush_as_error)                                                          \
	X(PROTECTION_AS_LENGTH, protection_as_length)                                              \
	X(REMOTE_ERROR_AS_LOCAL, remote_error_as_local)                                            \
	X(RNR_AS_TIMEOUT, rnr_as_timeout)                                                          \
	X(LONG_RECEIVE_LENGTH, long_receive_length)                                                \
	X(SHORT_RECEIVE_LENGTH, short_receive_length)                                              \
	X(WRONG_READ_LENGTH, wrong_read_length)                                                    \
	X(WRONG_IMMEDIATE, wrong_immediate)                                                        \
	X(LOST_IMMEDIATE, lost_immediate)                                                          \
	X(PHANTOM_IMMEDIATE, phantom_immediate)                                                    \
	X(WRONG_SEND_ID, wrong_send_id)                                                            \
	X(WRONG_RECEIVE_ID, wrong_receive_id)                                                      \
	X(WRONG_QP_NUMBER, wrong_qp_number)                                                        \
	X(WRONG_SOURCE_QP, wrong_source_qp)                                                        \
	X(WRONG_OPCODE, wrong_opcode)                                                              \
	X(FLIPPED_BYTE, flipped_byte)                                                              \
	X(LOST_LAST_BYTE, lost_last_byte)                                                          \
	X(STRAY_BYTE_AFTER, stray_byte_after)                                                      \
	X(STRAY_BYTE_BEFORE, stray_byte_before)                                                    \
	X(LOST_WRITE, lost_write)                                                                  \
	X(WRONG_SUM, wrong_sum)                                                                    \
	X(ALWAYS_SWAP, always_swap)                                                                \
	X(WRONG_ATOMIC_RESULT, wrong_atomic_result)                                                \
	X(SKIP_DOMAIN_CHECK, skip_domain_check)                                                    \
	X(SKIP_LOCAL_RIGHTS, skip_local_rights)                                                    \
	X(SKIP_REMOTE_RIGHTS, skip_remote_rights)                                                  \
	X(SKIP_QP_RIGHTS, skip_qp_rights)                                                          \
	X(RANGE_ONE_TOO_LONG, range_one_too_long)                                                  \
	X(RANGE_ONE_TOO_SHORT, range_one_too_short)                                                \
	X(SKIP_INVALIDATION, skip_invalidation)                                                    \
	X(SKIP_ALIGNMENT_CHECK, skip_alignment_check)                                              \
	X(SKIP_QKEY_CHECK, skip_qkey_check)                                                        \
	X(SKIP_TRANSITION_CHECK, skip_transition_check)                                            \
	X(SKIP_SIGNATURE_CHECK, skip_signature_check)                                              \
	X(REQUESTER_SURVIVES, requester_survives)                                                  \
	X(RESPONDER_SURVIVES, responder_survives)                                                  \
	X(HIDE_ERROR_STATE, hide_error_state)                                                      \
	X(NO_ASYNC_EVENT, no_async_event)                                                          \
	X(DOUBLE_ASYNC_EVENT, double_async_event)                                                  \
	X(WRONG_ASYNC_EVENT, wrong_async_event)                                                    \
	X(PHANTOM_ASYNC_EVENT, phantom_async_event)                                                \
	X(NO_CQ_EVENT, no_cq_event)                                                                \
	X(LEAK_OBJECT, leak_object)                                                                \
	X(BYSTANDER, bystander)

enum nic_lie {
	NIC_TRUTH,
#define LIE(id, name) NIC_LIE_##id,
	NIC_ALL_LIES(LIE)
#undef LIE
	NIC_LIE_COUNT,
};

extern enum nic_lie bf_nic_lie;

#define NIC_LIES(id) __builtin_expect(bf_nic_lie == NIC_LIE_##id, false)

/* Turns one on (NULL: none). Returns false if there is no such lie. */
bool bf_nic_choose_lie(const char *name);

/* These edit their argument, and return how many copies of it to deliver. */
unsigned bf_nic_lie_about_event(enum ibv_event_type *event);
unsigned bf_nic_lie_about_completion(struct nic_completion *completion);
#define NIC_OUT_OF_ORDER (~0U) /* one copy, after the QP's next */

/* Stands in for the bus's `write` of a payload. */
bool bf_nic_lying_write(uint64_t address, const void *from, size_t length);

/* A QP has entered ERR. */
void bf_nic_lie_about_failure(const struct nic_qp *failed);

#endif
