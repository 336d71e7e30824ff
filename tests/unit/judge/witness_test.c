/*
 * What cards are reported to do, as traces. The judge accepts each for the devices that it is
 * reported of, and rejects a wrong neighbour. docs/witnesses.md has the sources.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/judge/fixture.h"

enum {
	MLX5 = 1 << 0,
	IRDMA = 1 << 1,
	EFA = 1 << 2,
	OLD_EFA = 1 << 3,
	BOTH = MLX5 | IRDMA,
	ALONE = 1 << 4, /* the other devices, and one with no profile, are refused this */
};

/* clang-format off */
#define CONNECTED "features=rc|ud|read|write|immediate|atomic|invalidate|srq|mw1|mw2|async_events|roce|loopback"
#define LIMITS "max_cqe=64 mtu_bytes=1024 max_qp_wr=8192 max_rq_wr=32768 max_rd_atomic=16 ports=1 pkeys=1 max_message=8928 max_rdma=0x80000000"
#define SRD "features=ud|srd|read|write|immediate|efa|loopback"

static const struct card {
	unsigned bit;
	const char *provider, *library, *features, *limits;
} cards[] = {
	{ MLX5, "mlx5", "65.0", CONNECTED "|mlx5", LIMITS " max_datagram=4096" },
	{ IRDMA, "irdma", "65.0", CONNECTED, LIMITS },
	{ EFA, "efa", "65.0", SRD, LIMITS " max_datagram=8928 flushes=1" },
	{ OLD_EFA, "efa", "44.0", SRD, LIMITS " max_datagram=8928 flushes=1" },
	{ 0, "any", "65.0", CONNECTED "|srd", LIMITS },
};

/* Key 0x33 covers 2,048 bytes at 0x3000 with every right, and 0x44 the same in PD 8. */
#define EVERY_RIGHT "local_write|remote_write|remote_read|remote_atomic|mw_bind"
#define REGIONS \
	"write address=0x2ff0 hex=cc*2080\n" CALL("alloc_pd", "id=8", "") \
	CALL("reg_mr", "id=9 pd=1 address=0x3000 len=2048 access=" EVERY_RIGHT, "lkey=0x33 rkey=0x33") \
	CALL("reg_mr", "id=10 pd=8 address=0x3000 len=2048 access=" EVERY_RIGHT, "lkey=0x44 rkey=0x44")
#define RC PAIR_CALLS REGIONS CALL("modify_qp", "target=5 state=rts mask=state|access access=remote_write|remote_read|remote_atomic", "")
#define END "settled\n"
#define SAME "memory address=0x2ff0 size=2080\n"
#define CHANGED(offset) "memory address=0x2ff0 size=2080 at=" offset ":aa\n"
#define ASK(arguments) POST("post", "3", "wr_id=2 flags=signaled " arguments)
#define OFFER(sge) POST("post_recv", "5", "wr_id=1 sge=" sge)
#define ENDS(status) FAILED("2", status)
#define TAKEN(status) "completion cq=4 wr_id=1 status=" status " qp_num=50\n"
#define GOOD_KEYS "sge=0x1008:8:0x11 remote=0x3000 rkey=0x33"
#define LONG_SEND ASK("op=send sge=0x3400:100:0x33") /* too long for a CQE */
#define STOPPED(state) CALL("modify_qp", "target=5 mask=state state=" state, "")
#define UNREADY STOPPED("reset") CALL("modify_qp", "target=5 state=init mask=state|pkey_index|port|access port=1", "")
#define FEW_RETRIES CALL("modify_qp", "target=3 mask=state state=reset", "") UP_WITH("3", "5", "50", "1")
#define WINDOW(type) CALL("alloc_mw", "id=11 pd=1 mw_type=" type, "rkey=0x500")
#define BIND(id, arguments) POST("post_bind", "5", "wr_id=" id " mw=11 rkey=0x501 access=remote_write " arguments)
#define BOUND(id, status) "completion cq=4 wr_id=" id " status=" status " qp_num=50\n"
#define GOOD_BIND(id) BIND(id, "flags=signaled mr=9 address=0x3000 len=64")
#define THROUGH_WINDOW(address) ASK("op=write sge=0x1008:1:0x11 rkey=0x501 remote=" address)

/* QP 12 sends to QP 13, through AH 14. */
#define DATAGRAM_QP(id, cq, type, number, more) \
	CALL("create_qp", "id=" id " pd=1 cq=" cq " recv_cq=" cq " type=" type " max_send_wr=2 max_recv_wr=2 max_send_sge=1 max_recv_sge=1 qkey=7", "qp_num=" number) \
	CALL("modify_qp", "target=" id " state=init mask=state|pkey_index|port|qkey port=1 qkey=7", "") \
	CALL("modify_qp", "target=" id " state=rtr mask=state", "") CALL("modify_qp", "target=" id " state=rts mask=state|sq_psn" more, "")
#define DATAGRAMS(type, more) \
	CALL("alloc_pd", "id=1", "") CALL("create_cq", "id=2 cqe=8 via=plain", "cqe=8") CALL("create_cq", "id=4 cqe=8 via=plain", "cqe=8") \
	"write address=0x2ff0 hex=cc*2080\n" CALL("alloc_pd", "id=8", "") \
	CALL("reg_mr", "id=9 pd=1 address=0x3000 len=2048 access=local_write|remote_write|remote_read", "lkey=0x33 rkey=0x33") \
	CALL("reg_mr", "id=10 pd=1 address=0x10000 len=16384 access=local_write", "lkey=0x55 rkey=0x55") \
	DATAGRAM_QP("12", "2", type, "30", more) DATAGRAM_QP("13", "4", type, "50", "") CALL("create_ah", "id=14 pd=1", "")
#define UD DATAGRAMS("ud", "")
#define RELIABLE DATAGRAMS("srd", "|rnr_retry rnr_retry=1")
#define MAIL(id, arguments) "request post target=12 api=wr flags=signaled wr_id=" id " " arguments "\n" CALL("batch", "target=12 count=1", "")
#define TO_PEER "ah=14 remote_qpn=50 qkey=7 "
#define MESSAGE(length) MAIL("2", TO_PEER "op=send sge=0x10000:" length ":0x55")
#define ROOM(length) POST("post_recv", "13", "wr_id=1 sge=0x12000:" length ":0x55")
#define CODE(status, code) "completion cq=2 wr_id=2 status=" status " vendor_err=" code " qp_num=30\n"
#define FLUSHING CALL("modify_qp", "target=13 mask=state state=err", "")
#define NO_RETURN_AH CALL("destroy", "target=14", "") CALL("create_ah", "id=15 pd=8", "") \
	CALL("create_qp", "id=16 pd=8 cq=2 recv_cq=2 type=srd max_send_wr=2 max_send_sge=1", "qp_num=30") \
	CALL("modify_qp", "target=16 state=init mask=state|pkey_index|port|qkey port=1", "") \
	CALL("modify_qp", "target=16 state=rtr mask=state", "") CALL("modify_qp", "target=16 state=rts mask=state|sq_psn", "") \
	CALL("reg_mr", "id=17 pd=8 address=0x20000 len=64 access=local_write", "lkey=0x66 rkey=0x66") \
	"request post target=16 api=wr flags=signaled wr_id=2 ah=15 remote_qpn=50 qkey=7 op=write sge=0x20000:8:0x66 remote=0x3000 rkey=0x33\n" \
	CALL("batch", "target=16 count=1", "")

/* QP 18 takes QP 3's messages into SRQ 17. */
#define ON_SRQ(caps) CALL("create_srq", "id=17 pd=1 max_wr=4 max_sge=1", "") \
	CALL("create_qp", "id=18 pd=1 cq=4 recv_cq=4 srq=17 type=rc max_send_wr=2 max_send_sge=1 " caps, "qp_num=51")
#define SHARED PAIR_CALLS REGIONS ON_SRQ("") CALL("modify_qp", "target=3 mask=state state=reset", "") \
	UP("3", "18", "51") UP("18", "3", "30") POST("post_recv", "17", "wr_id=1 sge=0x3000:1024:0x33")
#define FROM_SRQ(status) "completion cq=4 wr_id=1 status=" status " qp_num=51\n"
#define NEW_QP(caps) "call create_qp id=20 pd=1 cq=2 recv_cq=2 type=rc max_send_sge=1 max_recv_sge=1 " caps "\nreturn create_qp result=ok qp_num=70\n"

static const struct witness {
	const char *name;
	unsigned cards;
	const char *trace, *truth, *lie, *check;
} witnesses[] = {
	{ "bad lkey", BOTH, RC ASK("op=write sge=0x1008:8:0x99 remote=0x3000 rkey=0x33") ENDS("loc_prot_err") END SAME, "loc_prot_err", "loc_len_err", "completion.status" },
	{ "foreign lkey, unsignalled", BOTH, RC POST("post", "3", "wr_id=2 op=send sge=0x3000:8:0x44") ENDS("loc_prot_err") END, ENDS("loc_prot_err"), "", "completion.missing" },
	{ "an atomic with a bad lkey changes its target", BOTH, RC ASK("op=fetch_add compare=1 sge=0x1008:8:0x99 remote=0x3000 rkey=0x33") ENDS("loc_prot_err") END CHANGED("16"), "at=16", "at=24", "memory.stray" },
	{ "write with a bad rkey", BOTH, RC ASK("op=write sge=0x1008:8:0x11 remote=0x3000 rkey=0x44") ENDS("rem_access_err") ACCESS_EVENT END SAME, "rem_access_err", "retry_exc_err", "completion.status" },
	{ "its event", BOTH, RC ASK("op=write sge=0x1008:8:0x11 remote=0x37fc rkey=0x33") ENDS("rem_access_err") ACCESS_EVENT END, ACCESS_EVENT, "", "event.missing" },
	{ "read with a bad rkey", MLX5, RC ASK("op=read sge=0x1008:8:0x11 remote=0x3000 rkey=0x99") ENDS("rem_access_err") ACCESS_EVENT END, "rem_access_err", "retry_exc_err", "completion.status" },
	{ "read with a bad rkey, unanswered", IRDMA | ALONE, RC ASK("op=read sge=0x1008:8:0x11 remote=0x3000 rkey=0x99") ENDS("retry_exc_err") ACCESS_EVENT END, "retry_exc_err", "success", "completion.status" },
	{ "write with both keys bad", BOTH, RC ASK("op=write sge=0x1008:8:0x99 remote=0x3000 rkey=0x99") ENDS("loc_prot_err") END, "loc_prot_err", "rem_op_err", "completion.status" },
	{ "atomic with both keys bad", MLX5, RC ASK("op=cmp_swap sge=0x1008:8:0x99 remote=0x3000 rkey=0x99") ENDS("rem_access_err") END, "rem_access_err", "rem_op_err", "completion.status" },
	{ "atomic with both keys bad, unanswered", IRDMA | ALONE, RC ASK("op=cmp_swap sge=0x1008:8:0x99 remote=0x3000 rkey=0x99") ENDS("retry_exc_err") END, "retry_exc_err", "rem_op_err", "completion.status" },
	{ "immediate with a bad rkey", BOTH, RC OFFER("0x3000:8:0x33") ASK("op=write_imm sge=0x1008:8:0x11 remote=0x3000 rkey=0x99") ENDS("rem_access_err") TAKEN("loc_access_err") END, "loc_access_err", "loc_len_err", "completion.status" },
	{ "immediate with a bad rkey, otherwise", BOTH | ALONE, RC OFFER("0x3000:8:0x33") ASK("op=write_imm sge=0x1008:8:0x11 remote=0x3000 rkey=0x99") ENDS("rem_access_err") TAKEN("loc_prot_err") END, "loc_prot_err", "success", "completion.status" },
	{ "no bytes, any key", BOTH, RC ASK("op=write remote=0x9 rkey=0x99") ENDS("success") END, "success", "rem_access_err", "completion.status" },
	{ "misaligned atomic with a bad key", MLX5, RC ASK("op=fetch_add sge=0x1008:8:0x11 remote=0x3001 rkey=0x99") ENDS("rem_inv_req_err") "event target=5 event=qp_req_err\n" END QUERY("3", "err") QUERY("5", "err"), QUERY("5", "err"), QUERY("5", "rts"), "qp.state" },
	{ "misaligned atomic, unanswered", IRDMA | ALONE, RC ASK("op=fetch_add sge=0x1008:8:0x11 remote=0x3001 rkey=0x33") ENDS("retry_exc_err") ACCESS_EVENT END, "retry_exc_err", "success", "completion.status" },
	{ "read that the responder finds too long", BOTH, RC ASK("op=read sge=0x1008:0x80000001:0x11 remote=0x3000 rkey=0x33") ENDS("rem_inv_req_err") END, "0x80000001", "0x80000000", "completion.status" },
	{ "atomic of 16 bytes", BOTH, RC ASK("op=cmp_swap sge=0x1008:16:0x11 remote=0x3000 rkey=0x33") ENDS("success") END, END, ENDS("success") END, "completion.extra" },
	{ "short receive", BOTH, RC OFFER("0x3000:99:0x33") LONG_SEND ENDS("rem_inv_req_err") TAKEN("loc_len_err") END QUERY("3", "err") QUERY("5", "err"), "loc_len_err", "loc_prot_err", "completion.status" },
	{ "receive with a bad lkey", BOTH, RC OFFER("0x3000:100:0x99") LONG_SEND ENDS("rem_op_err") TAKEN("loc_prot_err") END, "loc_prot_err", "loc_qp_op_err", "completion.status" },
	{ "receive of another PD", BOTH | ALONE, RC OFFER("0x3000:100:0x44") LONG_SEND ENDS("rem_op_err") TAKEN("loc_qp_op_err") END SAME, SAME, CHANGED("16"), "memory.stray" },
	{ "overhanging receive, served", BOTH, RC OFFER("0x3700:512:0x33") LONG_SEND ENDS("success") TAKEN("success") END, TAKEN("success"), TAKEN("loc_len_err"), "completion.status" },
	{ "overhanging receive, failed", BOTH, RC OFFER("0x3700:512:0x33") LONG_SEND ENDS("rem_op_err") TAKEN("loc_prot_err") END SAME, SAME, CHANGED("2064"), "memory.stray" },
	{ "no receive", MLX5, RC FEW_RETRIES LONG_SEND ENDS("rnr_retry_exc_err") END, "rnr_retry_exc_err", "retry_exc_err", "completion.status" },
	{ "no receive, unanswered", IRDMA | ALONE, RC FEW_RETRIES LONG_SEND ENDS("retry_exc_err") END, "retry_exc_err", "success", "completion.status" },
	{ "endless RNR waits", BOTH, RC LONG_SEND END, END, ENDS("rnr_retry_exc_err"), "completion" },
	{ "endless RNR ends", IRDMA | ALONE, RC LONG_SEND ENDS("retry_exc_err") END QUERY("3", "err"), QUERY("3", "err"), QUERY("3", "rts"), "qp.state" },
	{ "peer in ERR", BOTH, RC STOPPED("err") ASK("op=write " GOOD_KEYS) ENDS("retry_exc_err") END SAME, SAME, CHANGED("16"), "memory.stray" },
	{ "peer in ERR answers", BOTH | ALONE, RC STOPPED("err") ASK("op=write " GOOD_KEYS) ENDS("rem_op_err") END, "rem_op_err", "fatal_err", "completion.status" },
	{ "peer in INIT", BOTH | ALONE, RC UNREADY ASK("op=write " GOOD_KEYS) ENDS("fatal_err") END, "fatal_err", "rem_access_err", "completion.status" },
	{ "bad remote invalidation, unanswered", MLX5 | ALONE, RC OFFER("0x3000:100:0x33") ASK("op=send_inv invalidate=0x99 sge=0x3400:100:0x33") TAKEN("mw_bind_err") ENDS("retry_exc_err") END, TAKEN("mw_bind_err"), TAKEN("success"), "completion" },
	{ "bad remote invalidation", IRDMA, RC OFFER("0x3000:100:0x33") ASK("op=send_inv invalidate=0x99 sge=0x3400:100:0x33") TAKEN("mw_bind_err") ENDS("rem_access_err") END, "rem_access_err", "retry_exc_err", "completion.status" },
	{ "bind beyond the MR, unchecked", MLX5 | ALONE, RC WINDOW("2") BIND("3", "flags=signaled mr=9 address=0x3001 len=2048") BOUND("3", "success") END THROUGH_WINDOW("0x3800") ENDS("rem_access_err") END SAME, SAME, CHANGED("2064"), "memory.stray" },
	{ "the window ends with the MR", MLX5 | ALONE, RC WINDOW("2") BIND("3", "flags=signaled mr=9 address=0x2fff len=64") BOUND("3", "success") END THROUGH_WINDOW("0x2fff") ENDS("rem_access_err") ACCESS_EVENT END, "rem_access_err", "success", "completion.status" },
	{ "after a bind to another MR too", MLX5 | ALONE, RC WINDOW("2") CALL("reg_mr", "id=20 pd=1 address=0x3000 len=4096 access=" EVERY_RIGHT, "lkey=0x77 rkey=0x77") BIND("3", "flags=signaled mr=20 address=0x3000 len=64") BOUND("3", "success") POST("post", "5", "wr_id=4 op=local_inv invalidate=0x501 flags=signaled") BOUND("4", "success") BIND("5", "flags=signaled mr=9 address=0x3001 len=2048") BOUND("5", "success") THROUGH_WINDOW("0x3800") ENDS("rem_access_err") ACCESS_EVENT END, "rem_access_err", "success", "completion.status" },
	{ "bind beyond the MR", BOTH, RC WINDOW("2") BIND("3", "flags=signaled mr=9 address=0x3001 len=2048") BOUND("3", "mw_bind_err") END, "mw_bind_err", "loc_qp_op_err", "completion.status" },
	{ "unsignalled bind outside the MR", MLX5 | ALONE, RC WINDOW("2") BIND("3", "mr=9 address=0x9000 len=64") END, END, BOUND("3", "success"), "completion.extra" },
	{ "bind without rights", BOTH | ALONE, RC WINDOW("2") BIND("3", "flags=signaled mr=7 address=0x2008 len=8") BOUND("3", "loc_qp_op_err") END, "loc_qp_op_err", "success", "completion.status" },
	{ "bind without rights, flushed", BOTH | ALONE, RC WINDOW("2") BIND("3", "flags=signaled mr=7 address=0x2008 len=8") BOUND("3", "wr_flush_err") END, "mr=7 address=0x2008", "mr=9 address=0x3000", "completion.status" },
	{ "bind in another PD", BOTH, RC WINDOW("2") BIND("3", "flags=signaled mr=10 address=0x3000 len=8") BOUND("3", "mw_bind_err") END, "mw_bind_err", "success", "completion.status" },
	{ "bound twice", BOTH, RC WINDOW("2") GOOD_BIND("3") BOUND("3", "success") GOOD_BIND("4") BOUND("4", "mw_bind_err") END, "mw_bind_err", "success", "completion.status" },
	{ "type 2 bind of no length", BOTH, RC WINDOW("2") BIND("3", "flags=signaled mr=9 address=0x3000 len=0") BOUND("3", "mw_bind_err") END, "mw_bind_err", "loc_len_err", "completion.status" },
	{ "invalidation through another QP", MLX5, RC WINDOW("2") GOOD_BIND("3") BOUND("3", "success") ASK("op=local_inv invalidate=0x501") ENDS("mw_bind_err") END, "mw_bind_err", "success", "completion.status" },
	{ "the same, excused", IRDMA | ALONE, RC WINDOW("2") GOOD_BIND("3") BOUND("3", "success") ASK("op=local_inv invalidate=0x501") ENDS("success") END, "invalidate=0x501", "invalidate=0x99", "completion.status" },
	{ "MR under a window", BOTH, RC WINDOW("2") GOOD_BIND("3") BOUND("3", "success") "call destroy target=9\nreturn destroy result=ebusy\n" THROUGH_WINDOW("0x3000") ENDS("success") END CHANGED("16"), CHANGED("16"), SAME, "memory.data" },
	{ "zero-based MR", BOTH, RC "call reg_mr id=20 pd=1 address=0x3000 len=8 access=local_write|zero_based\nreturn reg_mr result=einval\n", "|zero_based", "", "call.result" },
	{ "send before RTS", IRDMA | ALONE, RC UNREADY POST("post", "5", "wr_id=1 op=write flags=signaled " GOOD_KEYS) TAKEN("wr_flush_err") END, END, TAKEN("wr_flush_err"), "completion.extra" },
	{ "receive in RESET", IRDMA | ALONE, RC STOPPED("reset") OFFER("0x3000:8:0x33") END SAME, SAME, CHANGED("40"), "memory.stray" },
	{ "post in ERR", BOTH, RC CALL("modify_qp", "target=3 mask=state state=err", "") ASK("op=write " GOOD_KEYS) ENDS("wr_flush_err") END, ENDS("wr_flush_err"), "", "completion.missing" },
	{ "SRQ limit", BOTH, SHARED CALL("modify_srq", "target=17 limit=1", "") LONG_SEND ENDS("success") FROM_SRQ("success") "event target=17 event=srq_limit_reached\n" END, "event target=17 event=srq_limit_reached\n", "", "event.missing" },
	{ "SRQ limit set behind the message", BOTH, SHARED LONG_SEND CALL("modify_srq", "target=17 limit=1", "") CALL("modify_qp", "target=3 state=rts mask=state", "") ENDS("success") FROM_SRQ("success") END, FROM_SRQ("success"), "", "completion.missing" },
	{ "message cut short in an SRQ", MLX5 | ALONE, SHARED ASK("op=send sge=0x3400:1024:0x33") CALL("modify_qp", "target=3 mask=state state=err", "") ENDS("wr_flush_err") FROM_SRQ("rem_abort_err") END, "0x3400:1024", "0x3400:256", "completion.status" },
	{ "an SRQ's QP ignores its receive caps", BOTH, RC ON_SRQ("max_recv_wr=99999"), "result=ok qp_num=51", "result=einval", "call.result" },

	{ "datagram beyond the MTU fails", BOTH, UD ROOM("8192") MESSAGE("1025") ENDS("loc_len_err") END, "0x10000:1025", "0x10000:1024", "completion.status" },
	{ "datagram beyond the MTU arrives", MLX5 | EFA | OLD_EFA | ALONE, UD ROOM("8192") MESSAGE("4096") ENDS("success") TAKEN("success") END, "0x10000:4096", "0x10000:9000", "completion.extra" },
	{ "short datagram receive stays posted", BOTH, UD ROOM("139") MESSAGE("100") ENDS("success") END MAIL("3", TO_PEER "op=send sge=0x10000:99:0x55") FAILED("3", "success") "completion cq=4 wr_id=1 status=success byte_len=139 qp_num=50\n" END, "byte_len=139", "byte_len=141", "completion" },
	{ "so does one that a CQE could serve", BOTH, UD ROOM("1") MESSAGE("1") ENDS("success") END, END, TAKEN("success"), "completion.status" },
	{ "wrong QP number", BOTH, UD ROOM("200") MAIL("2", "ah=14 remote_qpn=51 qkey=7 op=send sge=0x10000:8:0x55") ENDS("success") END, "status=success", "status=general_err", "completion.status" },
	{ "wrong Q_Key", BOTH, UD ROOM("200") MAIL("2", "ah=14 remote_qpn=50 qkey=8 op=send sge=0x10000:8:0x55") ENDS("success") END, END, TAKEN("success"), "completion.extra" },
	{ "wrong Q_Key fails the send", BOTH | ALONE, UD ROOM("200") MAIL("2", "ah=14 remote_qpn=50 qkey=8 op=send sge=0x10000:8:0x55") QUERY("12", "sqe") ENDS("general_err") END, "general_err", "general_err qp_num=30\n" "completion cq=2 wr_id=2 status=general_err", "completion.extra" },
	{ "no receive fails the datagram", BOTH | ALONE, UD MESSAGE("8") ENDS("general_err") END, "general_err", "rnr_retry_exc_err", "completion.status" },
	{ "AH of another PD", BOTH, UD CALL("create_ah", "id=15 pd=8", "") MAIL("2", "ah=15 remote_qpn=50 qkey=7 op=send sge=0x10000:8:0x55") ENDS("loc_qp_op_err") END, "id=15 pd=8", "id=15 pd=1", "completion.status" },
	{ "write on UD", BOTH, UD MAIL("2", TO_PEER "op=write sge=0x10000:8:0x55 remote=0x3000 rkey=0x33") ENDS("loc_qp_op_err") END, "loc_qp_op_err", "success", "completion.status" },

	{ "receive queue of the whole ring", BOTH, RC NEW_QP("max_send_wr=1 max_recv_wr=32768"), "max_recv_wr=32768", "max_recv_wr=32769", "call.result" },
	{ "send queue beyond max_qp_wr", MLX5 | ALONE, RC NEW_QP("max_recv_wr=1 max_send_wr=8193"), "max_send_wr=8193", "max_send_wr=32769", "call.result" },
	{ "P_Key index beyond a RoCE port's", MLX5 | ALONE, RC STOPPED("reset") CALL("modify_qp", "target=5 state=init mask=state|pkey_index|port|access pkey_index=1 port=1", ""), "pkey_index=1 port=1", "pkey_index=1 port=2", "call.result" },
	{ "DC target queried outside RTR", MLX5, RC CALL("create_srq", "id=17 pd=1 max_wr=4 max_sge=1", "") CALL("create_qp", "id=18 pd=1 cq=4 recv_cq=4 srq=17 type=dct", "") "call query_qp target=18\nreturn query_qp result=einval\n", "query_qp target=18", "query_qp target=5", "call.result" },

	{ "EFA: bad lkey", EFA | OLD_EFA, RELIABLE ROOM("8") MAIL("2", TO_PEER "op=send sge=0x10000:8:0x99") CODE("loc_prot_err", "5") END, "loc_prot_err", "loc_qp_op_err", "completion.status" },
	{ "EFA: bad rkey", EFA, RELIABLE MAIL("2", TO_PEER "op=read sge=0x10000:8:0x55 remote=0x3000 rkey=0x99") CODE("rem_access_err", "7") END QUERY("12", "rts"), "rem_access_err", "general_err", "completion.status" },
	{ "EFA: too long", EFA | OLD_EFA, RELIABLE ROOM("8192") MESSAGE("8929") CODE("loc_len_err", "6") END, "loc_len_err", "rem_inv_req_err", "completion.status" },
	{ "EFA: bad AH", EFA | OLD_EFA, RELIABLE ROOM("8") CALL("create_ah", "id=15 pd=8", "") MAIL("2", "ah=15 remote_qpn=50 qkey=7 op=send sge=0x10000:8:0x55") CODE("loc_qp_op_err", "4") END, "loc_qp_op_err", "rem_op_err", "completion.status" },
	{ "EFA: unsupported operation", EFA | OLD_EFA, UD MAIL("2", TO_PEER "op=read sge=0x10000:8:0x55") CODE("loc_qp_op_err", "3") END, "loc_qp_op_err", "success", "completion.status" },
	{ "EFA: peer in ERR leaves the QP", EFA | OLD_EFA | ALONE, RELIABLE FLUSHING MESSAGE("8") CODE("rem_inv_rd_req_err", "9") END QUERY("12", "rts"), QUERY("12", "rts"), QUERY("12", "err"), "qp.state" },
	{ "EFA: no receive", EFA | OLD_EFA, RELIABLE MESSAGE("8") CODE("rnr_retry_exc_err", "10") END, "rnr_retry_exc_err", "retry_exc_err", "completion.status" },
	{ "EFA: short receive", EFA | OLD_EFA, RELIABLE ROOM("7") MESSAGE("8") CODE("rem_inv_req_err", "11") TAKEN("loc_len_err") END, "rem_inv_req_err", "success", "completion.status" },
	{ "EFA: no AH for the sender", EFA, RELIABLE NO_RETURN_AH CODE("rem_op_err", "14") END, "rem_op_err", "general_err", "completion.status" },
	{ "EFA: it has one", EFA, RELIABLE MAIL("2", TO_PEER "op=write sge=0x10000:8:0x55 remote=0x3000 rkey=0x33") CODE("success", "0") END, "success vendor_err=0", "rem_op_err vendor_err=14", "completion.status" },
	{ "EFA: a code that the library lacks", OLD_EFA | ALONE, RELIABLE NO_RETURN_AH CODE("general_err", "14") END, "vendor_err=14", "vendor_err=9", "completion.status" },
	{ "EFA: silent peer", EFA | OLD_EFA | ALONE, RELIABLE FLUSHING MESSAGE("8") CODE("resp_timeout_err", "13") END, "resp_timeout_err", "general_err", "completion.status" },
	{ "EFA: peer never reached", OLD_EFA | ALONE, RELIABLE FLUSHING MESSAGE("8") CODE("general_err", "15") END, "vendor_err=15", "vendor_err=14", "completion.status" },
	{ "EFA: feature that the peer lacks", EFA, RELIABLE CALL("create_qp", "id=15 pd=1 cq=4 recv_cq=4 type=srd max_send_wr=2 max_recv_wr=2 max_send_sge=1 max_recv_sge=1 qp_flags=unsolicited", "qp_num=51") CALL("modify_qp", "target=15 state=init mask=state|pkey_index|port|qkey port=1 qkey=7", "") CALL("modify_qp", "target=15 state=rtr mask=state", "") MAIL("2", "ah=14 remote_qpn=51 qkey=7 op=write_imm sge=0x10000:8:0x55 remote=0x3000 rkey=0x33") CODE("rem_inv_req_err", "18") END, "op=write_imm", "op=write", "completion.status" },
	{ "EFA: destroyed with work", EFA | OLD_EFA, RELIABLE ROOM("8") CALL("destroy", "target=13", "") TAKEN("wr_flush_err") END, END, TAKEN("wr_flush_err"), "completion.extra" },
	{ "EFA: ERR flushes", EFA | OLD_EFA, RELIABLE ROOM("8") POST("post_recv", "13", "wr_id=3 sge=0x12000:8:0x55") FLUSHING TAKEN("wr_flush_err") BOUND("3", "wr_flush_err") END, BOUND("3", "wr_flush_err"), "", "completion.missing" },
};
/* clang-format on */

/* A real device is waited for until a deadline. A virtual one says that it is idle. */
static void judge(struct fixture *fixture, const struct card *card, const char *calls,
		  bool is_virtual)
{
	char *trace = bf_format("badflow-trace 1\ndevice name=\"d\" provider=\"%s\" firmware=\"\" "
				"library=\"%s\" %s%s %s\n%s",
				card->provider, card->library, card->features,
				is_virtual ? "|virtual" : "", card->limits, calls);

	while (strstr(trace, END)) {
		char *next = edit_trace(trace, END,
					is_virtual ? SETTLED : "settled poll=yes late=yes\n");

		free(trace);
		trace = next;
	}
	fixture_open(fixture, trace);
	free(trace);
}

/* `check` is how the first violation's must start, or NULL if there must be none. */
static unsigned misjudges(const struct witness *witness, const struct card *card, const char *calls,
			  const char *check)
{
	unsigned wrong = 0;

	for (int is_virtual = 0; is_virtual < 2; is_virtual++) {
		struct fixture fixture;
		const struct bf_violation *first;

		judge(&fixture, card, calls, is_virtual);
		first = fixture.verdict.violation_count ? fixture.verdict.violations : NULL;
		if (fixture.verdict.gave_up || !first != !check ||
		    (first && strncmp(first->check, check, strlen(check)) != 0)) {
			print_error("%s, on %s %s%s: %s\n", witness->name, card->provider,
				    card->library, is_virtual ? ", virtual" : "",
				    first ? first->title : "accepted");
			wrong++;
		}
		fixture_close(&fixture);
	}
	return wrong;
}

static void witnessed_outcomes_are_accepted(void **state BF_UNUSED)
{
	unsigned wrong = 0;

	for (const struct witness *each = witnesses; each < witnesses + BF_COUNT(witnesses); each++)
		for (size_t i = 0; i < BF_COUNT(cards); i++)
			if (each->cards & cards[i].bit)
				wrong += misjudges(each, &cards[i], each->trace, NULL);
	assert_int_equal(wrong, 0);
}

static void their_neighbours_are_rejected(void **state BF_UNUSED)
{
	unsigned wrong = 0;

	for (const struct witness *each = witnesses; each < witnesses + BF_COUNT(witnesses);
	     each++) {
		char *trace = edit_trace(each->trace, each->truth, each->lie);

		for (size_t i = 0; i < BF_COUNT(cards); i++)
			if (each->cards & cards[i].bit)
				wrong += misjudges(each, &cards[i], trace, each->check);
		free(trace);
	}
	assert_int_equal(wrong, 0);
}

static void one_card_does_not_excuse_another(void **state BF_UNUSED)
{
	unsigned wrong = 0;

	for (const struct witness *each = witnesses; each < witnesses + BF_COUNT(witnesses);
	     each++) {
		unsigned others = (each->cards & BOTH ? BOTH : EFA | OLD_EFA) & ~each->cards;

		for (size_t i = 0; (each->cards & ALONE) && i < BF_COUNT(cards); i++)
			if (!cards[i].bit || (others & cards[i].bit))
				wrong += misjudges(each, &cards[i], each->trace, "");
	}
	assert_int_equal(wrong, 0);
}

static enum bf_standing standing_of(const struct card *card, const char *calls)
{
	struct fixture fixture;
	enum bf_standing standing;

	judge(&fixture, card, calls, true);
	assert_int_equal(fixture.verdict.violation_count, 1);
	standing = fixture.verdict.violations[0].standing;
	fixture_close(&fixture);
	return standing;
}

/* clang-format off */
static void efa_owes_a_flush_only_where_one_was_seen(void **state BF_UNUSED)
{
	struct card efa = cards[2];
	struct fixture fixture;

	efa.limits = LIMITS " flushes=0";
	judge(&fixture, &efa, RELIABLE ROOM("8") FLUSHING END, false);
	assert_int_equal(fixture.verdict.violation_count, 0);
	assert_non_null(bf_judge_departure(fixture.judge, 13));
	assert_null(bf_judge_departure(fixture.judge, 12));
	fixture_close(&fixture);
	efa.limits = LIMITS " flushes=1";
	judge(&fixture, &efa, RELIABLE ROOM("8") FLUSHING END, false);
	assert_int_equal(fixture.verdict.violation_count, 1);
	fixture_close(&fixture);
}

static void a_rule_without_a_witness_says_so(void **state BF_UNUSED)
{
	const struct card *mlx5 = &cards[0], *efa = &cards[2];

	assert_int_equal(standing_of(mlx5, RC ASK("op=write " GOOD_KEYS) ENDS("general_err")), BF_STANDING_DOCUMENTED);
	assert_int_equal(standing_of(mlx5, RC ASK("op=write sge=0x1008:8:0x99") ENDS("general_err")), BF_STANDING_WITNESSED);
	assert_int_equal(standing_of(mlx5, PAIR_CALLS REGIONS ASK("op=fetch_add " GOOD_KEYS) ENDS("general_err")), BF_STANDING_UNWITNESSED);
	assert_int_equal(standing_of(efa, RELIABLE MESSAGE("8") ENDS("general_err")), BF_STANDING_DOCUMENTED);
	assert_int_equal(standing_of(efa, RELIABLE ROOM("8") FLUSHING END), BF_STANDING_UNWITNESSED);
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(witnessed_outcomes_are_accepted),
		cmocka_unit_test(their_neighbours_are_rejected),
		cmocka_unit_test(one_card_does_not_excuse_another),
		cmocka_unit_test(efa_owes_a_flush_only_where_one_was_seen),
		cmocka_unit_test(a_rule_without_a_witness_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
