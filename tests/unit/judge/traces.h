/* Pieces of hand-written traces. */
#ifndef BF_TESTS_UNIT_JUDGE_TRACES_H
#define BF_TESTS_UNIT_JUDGE_TRACES_H

/* clang-format off */
#define CALL(op, arguments, results) "call " op " " arguments "\nreturn " op " result=ok " results "\n"
#define FAILED_CALL(op, arguments, error, results) "call " op " " arguments "\nreturn " op " result=" error " " results "\n"
#define QP(id, cq, number) \
	CALL("create_cq", "id=" cq " cqe=8 via=plain", "cqe=8") \
	CALL("create_qp", "id=" id " pd=1 cq=" cq " recv_cq=" cq " type=rc max_send_wr=2 max_recv_wr=2 max_send_sge=1 max_recv_sge=1", \
	     "qp_num=" number " max_send_wr=2 max_recv_wr=2")
#define UP(id, peer, number) UP_WITH(id, peer, number, "7")
#define UP_WITH(id, peer, number, rnr_retry) \
	CALL("modify_qp", "target=" id " state=init mask=state|pkey_index|port|access port=1 access=remote_write|remote_read", "") \
	CALL("modify_qp", "target=" id " state=rtr mask=state|av|mtu|dest_qpn|rq_psn|max_dest_rd_atomic|rnr_timer mtu=1024 rd_atomic=1 peer=" peer " remote_qpn=" number, "") \
	CALL("modify_qp", "target=" id " state=rts mask=state|sq_psn|timeout|retry|rnr_retry|max_rd_atomic timeout=14 retry=7 rnr_retry=" rnr_retry " rd_atomic=1", "")
#define POST(op, target, arguments) \
	"request " op " target=" target " api=post_send " arguments "\n" CALL("batch", "target=" target " count=1", "")
#define SETTLED "settled poll=yes idle=yes late=no\n"
#define QUERY(id, state) CALL("query_qp", "target=" id, "state=" state)

#define HEADER \
	"badflow-trace 1\ndevice name=\"d\" provider=\"any\" firmware=\"\" library=\"1\" " \
	"features=rc|read|write|immediate|async_events|virtual|loopback max_cqe=64 mtu_bytes=4096\n"

#define HEADER_OF(provider, library, features) \
	"badflow-trace 1\ndevice name=\"d\" provider=\"" provider "\" firmware=\"\" library=\"" library "\" " \
	"features=rc|read|write|immediate|loopback|" features " max_cqe=64 mtu_bytes=4096 odp_rc=0x3f\n"

/* QPs 3 and 5 are connected. Key 0x11 covers 16 bytes at 0x1008, and 0x22 as many at 0x2008. */
#define PAIR HEADER PAIR_CALLS
#define PAIR_CALLS \
	CALL("alloc_pd", "id=1", "") QP("3", "2", "30") QP("5", "4", "50") UP("3", "5", "50") UP("5", "3", "30") \
	"write address=0x1000 hex=aa*32\nwrite address=0x2000 hex=bb*32\n" \
	CALL("reg_mr", "id=6 pd=1 address=0x1008 len=16 access=local_write", "lkey=0x11 rkey=0x11") \
	CALL("reg_mr", "id=7 pd=1 address=0x2008 len=16 access=local_write|remote_write|remote_read", "lkey=0x22 rkey=0x22")

#define SENT "completion cq=2 wr_id=2 status=success opcode=send qp_num=30\n"
#define RECEIVED "completion cq=4 wr_id=1 status=success opcode=recv byte_len=4 wc_flags=with_imm imm=7 qp_num=50\n"
#define RECEIVE POST("post_recv", "5", "wr_id=1 sge=0x2008:16:0x22")
#define SEND POST("post", "3", "wr_id=2 op=send_imm imm=7 flags=signaled sge=0x1008:4:0x11")
#define DELIVERED "memory address=0x2000 size=32 at=8:aaaaaaaa\n"
#define WRITE(id, key) POST("post", "3", "wr_id=" id " op=write flags=signaled sge=0x1008:4:0x11 remote=0x2008 rkey=" key)
#define WRITTEN(id) "completion cq=2 wr_id=" id " status=success opcode=write qp_num=30\n"
#define FAILED(id, status) "completion cq=2 wr_id=" id " status=" status " qp_num=30\n"
#define UNTOUCHED "memory address=0x2000 size=32\n"
#define ACCESS_EVENT "event target=5 event=qp_access_err\n"
/* clang-format on */

#endif
