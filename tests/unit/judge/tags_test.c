/* The list of a tag matching SRQ: its operations, and the match of an eager message. */
#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define TAGGED \
	HEADER_OF("mlx5", "65.0", "mlx5|virtual") \
	CALL("alloc_pd", "id=1", "") QP("3", "2", "30") CALL("create_cq", "id=4 cqe=64 via=ex", "cqe=64") \
	CALL("create_srq", "id=9 pd=1 cq=4 max_wr=2 max_sge=1 max_tags=4 max_ops=8", "") \
	CALL("create_qp", "id=5 pd=1 cq=2 recv_cq=4 srq=9 type=rc max_send_wr=2 max_send_sge=1", "qp_num=50") \
	UP("3", "5", "50") UP("5", "3", "30") \
	"write address=0x1000 hex=03000000000000090000000000000007aaaaaaaa\nwrite address=0x2000 hex=bb*32\n" \
	CALL("reg_mr", "id=6 pd=1 address=0x1000 len=20", "lkey=0x11 rkey=0x11") \
	CALL("reg_mr", "id=7 pd=1 address=0x2000 len=32 access=local_write", "lkey=0x22 rkey=0x22") \
	ADD("10", "0x2008") ADD("12", "0x2010")
#define ADD(id, address) CALL("add_tag", "target=9 tag_id=" id " tag=7 tag_mask=0xff len=8 lkey=0x22 signaled=no address=" address, "")
#define EAGER POST("post", "3", "wr_id=2 op=send flags=signaled sge=0x1000:20:0x11")
#define MATCH(id, fields) "completion cq=4 wr_id=" id " status=success opcode=tm_recv wc_flags=tm_match|tm_data_valid " fields "\n"
#define RIGHT "qp_num=50 tag=7 app_ctx=9 byte_len=4"
#define REMOVED CALL("remove_tag", "target=9 tag_id=10 wr_id=11 signaled=no", "")
#define SYNC CALL("sync_tags", "target=9 wr_id=14 signaled=yes", "")
#define SYNCED "completion cq=4 wr_id=14 status=success opcode=tm_sync\n"
#define DESTROYED CALL("destroy", "target=5", "") CALL("destroy", "target=9", "")

static const struct judged_trace cases[] = {
	{ TAGGED SETTLED EAGER SENT MATCH("10", RIGHT) SETTLED DELIVERED, "" },
	{ TAGGED SETTLED EAGER SENT MATCH("10", RIGHT) SETTLED UNTOUCHED, "memory.data" },
	{ TAGGED SETTLED EAGER SENT SETTLED, "completion.missing" },
	{ TAGGED SETTLED EAGER SENT MATCH("12", RIGHT), "completion.extra" },
	{ TAGGED SETTLED EAGER SENT MATCH("10", "byte_len=20"), "completion.byte_len" },
	{ TAGGED SETTLED EAGER SENT MATCH("10", "app_ctx=8"), "completion.app_ctx" },
	{ TAGGED SETTLED EAGER SENT MATCH("10", "qp_num=30"), "completion.qp_num" },
	{ TAGGED SETTLED EAGER FAILED("2", "rnr_retry_exc_err"), "completion.status" },
	/* The message may come before the tags, or after the removal. */
	{ TAGGED EAGER SETTLED, "" },
	{ TAGGED SETTLED EAGER CALL("remove_tag", "target=9 tag_id=10 wr_id=11 signaled=yes", "")
	  "completion cq=4 wr_id=11 status=success opcode=tm_del\n" MATCH("12", RIGHT) SENT SETTLED, "" },

	{ TAGGED REMOVED SETTLED EAGER SENT MATCH("12", RIGHT) SETTLED, "" },
	{ TAGGED REMOVED SETTLED EAGER SENT MATCH("10", RIGHT), "completion.extra" },
	{ TAGGED REMOVED SYNC SETTLED, "completion.missing" },
	{ TAGGED REMOVED SYNC SYNCED SYNCED, "completion.extra" },
	{ TAGGED SETTLED EAGER REMOVED SYNC SETTLED, "gave up" },
	{ TAGGED SETTLED EAGER REMOVED "completion cq=4 wr_id=0 status=general_err\n", "gave up" },
	{ TAGGED SETTLED EAGER SENT REMOVED MATCH("10", RIGHT) SETTLED DELIVERED, "" },
	{ TAGGED SETTLED EAGER SENT REMOVED SETTLED, "completion.missing" },
	{ TAGGED SETTLED EAGER SENT REMOVED "completion cq=4 wr_id=0 status=general_err\n", "completion.extra" },
	{ TAGGED REMOVED "completion cq=4 wr_id=0 status=general_err\n", "completion.extra" },

	{ TAGGED SYNC DESTROYED SYNCED SETTLED, "" },
	{ TAGGED SYNC DESTROYED FAILED_CALL("poll", "target=4 count=1", "eio", "returned=-2"), "poll.result" },
};
/* clang-format on */

static void each_trace_gets_its_verdict(void **state BF_UNUSED)
{
	assert_verdicts(cases, BF_COUNT(cases));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_trace_gets_its_verdict) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
