/* The fields of hns's doorbells, WQEs and CQEs, for bits.h. */
#ifndef BF_VNIC_DEVICE_HNS_FORMATS_H
#define BF_VNIC_DEVICE_HNS_FORMATS_H

#include "src/vnic/device/bits.h"

#define DB_NUMBER 23, 0
#define DB_COMMAND 27, 24
#define DB_RESERVED 31, 28
#define DB_INDEX 47, 32
#define DB_SERVICE_LEVEL 50, 48
#define DB_CQ_INDEX 55, 32
#define DB_CQ_SOLICITED 56, 56
#define DB_CQ_SEQUENCE 58, 57

enum hns_doorbell {
	DB_SEND,
	DB_RECEIVE,
	DB_SRQ,
	DB_POLLED,
	DB_ARM,
};

#define WQE_OPCODE 4, 0
#define WQE_DIRECT_LEVEL_LOW 6, 5
#define WQE_OWNER 7, 7
#define WQE_SIGNALS 8, 8
#define WQE_ORDERING 10, 9 /* a fence, and strong order */
#define WQE_SOLICITS 11, 11
#define WQE_IS_INLINE 12, 12
#define WQE_DIRECT_LEVEL_HIGH 14, 13
#define WQE_DIRECT_INDEX 30, 15
#define WQE_IS_DIRECT 31, 31
#define WQE_LENGTH 63, 32
#define WQE_IMMEDIATE 95, 64
#define WQE_SGE_COUNT 127, 120
#define WQE_FIRST_EXTRA 151, 128
#define WQE_INLINE_IS_EXTRA 159, 159

#define RC_SRQ 119, 96
#define RC_RKEY 191, 160
#define RC_ADDRESS 255, 192
#define RC_DATA_WORD 8
#define RC_SWAP_OR_ADD 447, 384
#define RC_COMPARE 511, 448
#define RC_INNER_INLINE 32

#define UD_PD 119, 96
#define UD_SOURCE_PORT 191, 176
#define UD_QKEY 223, 192
#define UD_QP 247, 224
#define UD_HOP_LIMIT 279, 272
#define UD_TRAFFIC_CLASS 287, 280
#define UD_FLOW_LABEL 307, 288
#define UD_SERVICE_LEVEL 311, 308
#define UD_MAC_WORD 10
#define UD_GID_INDEX 375, 368
#define UD_GID_WORD 12
#define UD_INNER_INLINE 8
/* Those bytes lie in what an inline WQE has no other use for. */
#define UD_INLINE_0 63, 48
#define UD_INLINE_2 127, 120
#define UD_INLINE_3 151, 128
#define UD_INLINE_6 175, 160
#define UD_INLINE_LENGTH 47, 32

enum hns_opcode {
	OP_SEND,
	OP_SEND_INVALIDATE,
	OP_SEND_IMMEDIATE,
	OP_WRITE,
	OP_WRITE_IMMEDIATE,
	OP_READ,
	OP_COMPARE_SWAP,
	OP_FETCH_ADD,
};

#define SGE_LENGTH 31, 0
#define SGE_KEY 63, 32
#define SGE_ADDRESS 127, 64
#define SGE_END_OF_LIST 0x80000000U /* the length of the SGE after a receive's last, on HIP08 */

#define CQE_OPCODE 4, 0
#define CQE_IS_IN_WQE 5, 5
#define CQE_IS_RECEIVE 6, 6
#define CQE_OWNER 7, 7
#define CQE_STATUS 15, 8
#define CQE_INDEX 31, 16
#define CQE_IMMEDIATE 63, 32
#define CQE_SRQ 87, 64
#define CQE_IS_IN_CQE 89, 88
#define CQE_QP 119, 96
#define CQE_SUB_STATUS 127, 120
#define CQE_LENGTH 159, 128
#define CQE_MAC_WORD 5
#define CQE_PORT_TYPE 209, 208
#define CQE_SOURCE_QP 247, 224
#define CQE_SERVICE_LEVEL 250, 248
#define CQE_HAS_GRH 254, 254
#define CQE_PAYLOAD_WORD 8

#endif
