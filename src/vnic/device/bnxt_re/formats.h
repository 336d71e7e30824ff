/* Broadcom's doorbells, WQEs and CQEs, as fields for bits.h. */
#ifndef BF_VNIC_DEVICE_BNXT_RE_FORMATS_H
#define BF_VNIC_DEVICE_BNXT_RE_FORMATS_H

#include "src/vnic/device/bits.h"

#define DB_INDEX 23, 0
#define DB_EPOCH 24, 24
#define DB_TOGGLE 26, 25
#define DB_PUSH_PAGE 31, 24
#define DB_NUMBER 51, 32
#define DB_IS_VALID 58, 58
#define DB_TYPE 63, 60

#define WQE_TYPE 7, 0
#define WQE_SIGNALS 8, 8
#define WQE_FENCES 10, 9
#define WQE_SOLICITS 11, 11
#define WQE_IS_INLINE 12, 12
#define WQE_SLOTS 23, 16
#define WQE_IMMEDIATE 63, 32
#define WQE_LENGTH 95, 64
#define UD_QKEY 127, 96
#define UD_QP 151, 128
#define UD_HANDLE 179, 160
#define RDMA_ADDRESS 191, 128
#define RDMA_KEY 223, 192
#define ATOMIC_KEY 63, 32
#define ATOMIC_ADDRESS 127, 64
#define ATOMIC_SWAP_OR_ADD 191, 128
#define ATOMIC_COMPARE 255, 192
#define RECEIVE_ID 83, 64

enum {
	TYPE_SEND = 0,
	TYPE_SEND_IMMEDIATE = 1,
	TYPE_WRITE = 4,
	TYPE_WRITE_IMMEDIATE = 5,
	TYPE_READ = 6,
	TYPE_COMPARE_SWAP = 8,
	TYPE_FETCH_ADD = 11,
	TYPE_RECEIVE = 0x80,
};

#define SGE_ADDRESS 63, 0
#define SGE_KEY 95, 64
#define SGE_LENGTH 127, 96

/* An entry for each WQE, or in the table of messages one for each request. */
#define PSN_FIRST 23, 0
#define PSN_NEXT 55, 32
#define MSN_NEXT_LOW 31, 24
#define MSN_NEXT_HIGH 47, 32
#define MSN_START 63, 48

#define CQE_SEND_HANDLE 63, 0
#define CQE_SEND_INDEX 95, 64
#define CQE_LENGTH 31, 0
#define CQE_IMMEDIATE 63, 32
#define CQE_RECEIVE_HANDLE 127, 64
#define CQE_MAC_WORD 4
#define CQE_SOURCE_QP_LOW 191, 176
#define CQE_PHASE_WORD 6
#define CQE_PHASE 192, 192
#define CQE_TYPE 196, 193
#define CQE_TOGGLE 198, 197
#define CQE_STATUS 207, 200
#define CQE_IS_SHARED 208, 208
#define CQE_HAS_IMMEDIATE 209, 209
#define CQE_IS_WRITE 211, 211
#define CQE_IP_VERSION 213, 212
#define CQE_RECEIVE_ID 243, 224
#define CQE_SOURCE_QP_HIGH 255, 248

enum {
	CQE_OF_SEND = 0,
	CQE_OF_RECEIVE = 1,
	CQE_OF_DATAGRAM = 2,
	CQE_TERMINAL = 14,
	CQE_CUT_OFF = 15,
};

#endif
