/* Each honest trace is clean, and each lie that is edited into one gives exactly one violation. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/judge/fixture.h"

/* clang-format off */
static const char good_send[] = PAIR RECEIVE SEND SENT RECEIVED SETTLED DELIVERED
	QUERY("3", "rts") "teardown\ncensus heap=0 objects=0 descriptors=0\n";
static const char late_receive[] = PAIR SEND "settled poll=yes idle=no\n" RECEIVE RECEIVED SENT SETTLED DELIVERED;
static const char two_writes[] = PAIR WRITE("1", "0x22") WRITE("2", "0x22") WRITTEN("1") WRITTEN("2") SETTLED DELIVERED;
static const char bad_rkey[] = PAIR WRITE("1", "0x23") WRITE("2", "0x22")
	FAILED("1", "rem_access_err") FAILED("2", "wr_flush_err") ACCESS_EVENT SETTLED UNTOUCHED
	QUERY("3", "err") QUERY("5", "err");
static const char long_list[] = PAIR
	"request post target=3 api=post_send wr_id=1 op=write flags=signaled sge=0x1008:4:0x11 remote=0x2008 rkey=0x22\n"
	"request post target=3 api=post_send wr_id=2 op=write flags=signaled sge=0x1008:4:0x11 sge=0x100c:4:0x11 remote=0x2010 rkey=0x22\n"
	"call batch target=3 count=2\nreturn batch result=einval returned=22 bad_wr=1\n" WRITTEN("1") SETTLED DELIVERED;
static const char busy_cq[] = PAIR "call destroy target=2\nreturn destroy result=ebusy\n";
static const char deregistered_in_flight[] = PAIR WRITE("1", "0x22") CALL("destroy", "target=7", "") WRITTEN("1") SETTLED DELIVERED;
static const char good_read[] = PAIR
	POST("post", "3", "wr_id=1 op=read flags=signaled sge=0x1008:2:0x11 remote=0x2008 rkey=0x22")
	"completion cq=2 wr_id=1 status=success opcode=read byte_len=2 qp_num=30\n" SETTLED
	"memory address=0x1000 size=32 at=8:bbbb\n";
#define INVALIDATED "completion cq=4 wr_id=1 status=rem_inv_req_err qp_num=50\n"
static const char late_invalidation[] = PAIR RECEIVE
	POST("post", "3", "wr_id=2 op=send_inv invalidate=0x99 flags=signaled sge=0x1008:4:0x11") WRITE("3", "0x22")
	SENT FAILED("3", "retry_exc_err") INVALIDATED SETTLED DELIVERED QUERY("5", "err");

#define DATAGRAM_QP \
	CALL("create_qp", "id=8 pd=1 cq=2 recv_cq=2 type=ud max_send_wr=2 max_send_sge=1", "qp_num=80 max_send_wr=2") \
	CALL("modify_qp", "target=8 state=init mask=state|pkey_index|port|qkey port=1", "") \
	CALL("modify_qp", "target=8 state=rtr mask=state", "") CALL("modify_qp", "target=8 state=rts mask=state|sq_psn", "")
static const char unread_datagram[] = PAIR DATAGRAM_QP
	POST("post", "8", "wr_id=2 op=send flags=signaled sge=0x1008:8192:0x99")
	"completion cq=2 wr_id=2 status=success opcode=send qp_num=80\n" SETTLED;

#define UC_QP(id, cq, number, peer_number) \
	CALL("create_qp", "id=" id " pd=1 cq=" cq " recv_cq=" cq " type=uc max_send_wr=2 max_recv_wr=2 max_send_sge=1 max_recv_sge=1", \
	     "qp_num=" number " max_send_wr=2 max_recv_wr=2") \
	CALL("modify_qp", "target=" id " state=init mask=state|pkey_index|port|access port=1", "") \
	CALL("modify_qp", "target=" id " state=rtr mask=state|av|mtu|dest_qpn|rq_psn mtu=1024 remote_qpn=" peer_number, "") \
	CALL("modify_qp", "target=" id " state=rts mask=state|sq_psn", "")
#define UC_SEND(id, length) POST("post", "8", "wr_id=" id " op=send flags=signaled sge=0x1008:" length ":0x11")
#define UC_SENT(id) "completion cq=2 wr_id=" id " status=success opcode=send qp_num=80\n"
static const char dropped_then_long[] = PAIR UC_QP("8", "2", "80", "90") UC_QP("9", "4", "90", "80")
	UC_SEND("2", "4") POST("post_recv", "9", "wr_id=1 sge=0x2008:4:0x22") UC_SEND("3", "8") UC_SENT("2") UC_SENT("3")
	"completion cq=4 wr_id=1 status=loc_len_err qp_num=90\n";

#define INLINE_FLUSH POST("post_flush", "3", "wr_id=1 flags=signaled|inline len=4 remote=0x2008 rkey=0x22")
static const char inline_flush[] = PAIR INLINE_FLUSH;

static const struct lie {
	const char *trace, *truth, *lie;
	enum bf_law law;
	const char *key; /* NULL if the edited trace is honest too */
} lies[] = {
	{ good_send, SENT, "", BF_LAW_COMPLETION, "completion.missing post.send none success none" },
	{ good_send, RECEIVED, "", BF_LAW_COMPLETION, "completion.missing post_recv none success none" },
	{ good_send, SENT, SENT SENT, BF_LAW_COMPLETION, "completion.extra poll completed_twice none completion" },
	{ good_send, "cq=2 wr_id=2", "cq=2 wr_id=9", BF_LAW_COMPLETION, "completion.extra poll unknown_wr_id none completion" },
	{ good_send, "byte_len=4", "byte_len=5", BF_LAW_COMPLETION, "completion.byte_len post_recv none right wrong" },
	{ good_send, "with_imm imm=7", "with_imm imm=7 solicited=yes", BF_LAW_COMPLETION, "completion.solicited post_recv none no yes" },
	{ good_send, "with_imm imm=7", "with_imm imm=8", BF_LAW_COMPLETION, "completion.imm post_recv none right wrong" },
	{ good_send, "opcode=send qp_num=30", "opcode=send qp_num=50", BF_LAW_COMPLETION, "completion.qp_num post.send none right wrong" },
	{ good_send, "imm=7 flags=signaled", "imm=7 flags=none", BF_LAW_COMPLETION, "completion.extra poll unsignaled none completion" },
	{ late_receive, "settled poll=yes idle=no\n", SENT, BF_LAW_COMPLETION, "completion.extra poll stalled none completion" },
	{ two_writes, WRITTEN("1") WRITTEN("2"), WRITTEN("2") WRITTEN("1"), BF_LAW_COMPLETION, "completion.order post.write none in_order skipped" },
	{ long_list, WRITTEN("1"), WRITTEN("1") WRITTEN("2"), BF_LAW_COMPLETION, "completion.extra poll refused none completion" },
	{ good_read, "opcode=read", "opcode=send", BF_LAW_COMPLETION, "completion.opcode post.read none read send" },

	{ bad_rkey, "rem_access_err", "general_err", BF_LAW_STATUS, "completion.status post.write bad_rkey rem_access_err general_err" },
	{ bad_rkey, FAILED("1", "rem_access_err"), WRITTEN("1"), BF_LAW_STATUS, "completion.status post.write bad_rkey.key rem_access_err success" },
	{ bad_rkey, FAILED("2", "wr_flush_err"), WRITTEN("2"), BF_LAW_STATUS, "completion.status post qp_in_error wr_flush_err success" },
	{ two_writes, WRITTEN("2"), FAILED("2", "wr_flush_err"), BF_LAW_STATUS, "completion.status post.write none success wr_flush_err" },
	{ deregistered_in_flight, WRITTEN("1") SETTLED DELIVERED, FAILED("1", "rem_access_err") SETTLED UNTOUCHED, 0, NULL },
	{ deregistered_in_flight, WRITTEN("1"), FAILED("1", "loc_len_err"), BF_LAW_STATUS, "completion.status post.write bad_rkey rem_access_err loc_len_err" },
	{ inline_flush, INLINE_FLUSH, POST("post", "3", "wr_id=1 op=send flags=signaled|inline sge=0x1008:4:0x11"), BF_LAW_RETURN, "call.result post_send inline_too_long refused ok" },
	{ dropped_then_long, "loc_len_err", "loc_qp_op_err", BF_LAW_STATUS, "completion.status post_recv short_receive loc_len_err loc_qp_op_err" },
	{ unread_datagram, ":8192:", ":8:", BF_LAW_STATUS, "completion.status post.send bad_lkey.key loc_prot_err success" },
	{ late_invalidation, SENT FAILED("3", "retry_exc_err"), FAILED("2", "rem_op_err") FAILED("3", "wr_flush_err"), 0, NULL },
	{ late_invalidation, FAILED("3", "retry_exc_err"), WRITTEN("3"), 0, NULL },
	{ late_invalidation, "status=rem_inv_req_err", "status=success opcode=recv byte_len=4", BF_LAW_STATUS, "completion.status post_recv bad_remote_invalidate error success" },

	{ good_send, "at=8:aaaaaaaa", "at=8:aaaaabaa", BF_LAW_MEMORY, "memory.data post.send none sent other" },
	{ good_send, "at=8:aaaaaaaa", "at=8:aaaaaaaaaa", BF_LAW_MEMORY, "memory.stray post_recv none unchanged changed" },
	{ bad_rkey, UNTOUCHED, DELIVERED, BF_LAW_MEMORY, "memory.stray post qp_in_error unchanged changed" },
	{ long_list, "at=8:aaaaaaaa", "at=8:aaaaaaaa at=16:aa", BF_LAW_MEMORY, "memory.stray post.write refused unchanged changed" },
	{ deregistered_in_flight, "at=8:aaaaaaaa", "at=7:00", BF_LAW_MEMORY, "memory.stray post.write bad_rkey unchanged changed" },

	{ long_list, "bad_wr=1", "bad_wr=0xffffffff", BF_LAW_RETURN, "call.bad_wr post_send send_sges refused_request unset" },
	{ long_list, "result=einval returned=22", "result=eperm returned=1", BF_LAW_RETURN, "call.errno post_send send_sges einval eperm" },
	{ long_list, "returned=22", "returned=-22", BF_LAW_RETURN, "call.errno post_send none positive negative" },
	{ long_list, "result=einval returned=22 bad_wr=1", "result=ok", BF_LAW_RETURN, "call.result post_send send_sges refused ok" },
	{ good_send, "qp_num=30 max_send_wr=2", "qp_num=30 max_send_wr=1", BF_LAW_RETURN, "call.caps.max_send_wr create_qp none as_asked smaller" },
	{ busy_cq, "result=ebusy", "result=ok", BF_LAW_RETURN, "call.result destroy_cq in_use refused ok" },
	{ busy_cq, "destroy target=2", "destroy target=6", BF_LAW_RETURN, "call.result dereg_mr none ok ebusy" },

	{ bad_rkey, ACCESS_EVENT, "", BF_LAW_STATE, "event.missing settle failed_responder qp_error none" },
	{ bad_rkey, ACCESS_EVENT, ACCESS_EVENT ACCESS_EVENT, BF_LAW_STATE, "event.extra settle repeated none qp_access_err" },
	{ bad_rkey, QUERY("5", "err"), QUERY("5", "rts"), BF_LAW_STATE, "qp.state query_qp failed_responder err rts" },
	{ good_send, QUERY("3", "rts"), QUERY("3", "err"), BF_LAW_STATE, "qp.state query_qp none rts err" },

	{ good_send, "heap=0", "heap=64", BF_LAW_RESOURCES, "leak.heap teardown none none growth" },
	{ good_send, "heap=0 objects=0", "heap=64 objects=1", BF_LAW_RESOURCES, "leak.objects teardown none none growth" },
	{ good_send, "descriptors=0", "descriptors=0 pinned=4", BF_LAW_RESOURCES, "leak.pinned teardown none none growth" },
};
/* clang-format on */

/* The keys of all violations, joined by commas. */
static void assert_keys(const struct fixture *fixture, const char *wanted)
{
	char keys[1024] = "";

	for (size_t i = 0; i < fixture->verdict.violation_count; i++) {
		const struct bf_violation *found = &fixture->verdict.violations[i];

		snprintf(keys + strlen(keys), sizeof(keys) - strlen(keys), "%s%s %s %s %s %s",
			 i ? ", " : "", found->check, found->operation, found->fault,
			 found->expected, found->observed);
	}
	assert_string_equal(keys, wanted ? wanted : "");
}

static void honest_traces_are_clean(void **state BF_UNUSED)
{
	struct fixture fixture;

	for (size_t i = 0; i < BF_COUNT(lies); i++) {
		fixture_open(&fixture, lies[i].trace);
		assert_keys(&fixture, NULL);
		fixture_close(&fixture);
	}
}

static void each_lie_is_one_violation(void **state BF_UNUSED)
{
	struct fixture fixture;

	for (size_t i = 0; i < BF_COUNT(lies); i++) {
		char *trace = edit_trace(lies[i].trace, lies[i].truth, lies[i].lie);

		fixture_open(&fixture, trace);
		assert_keys(&fixture, lies[i].key);
		if (lies[i].key)
			assert_int_equal(fixture.verdict.violations[0].law, lies[i].law);
		fixture_close(&fixture);
		free(trace);
	}
}

static void one_defect_does_not_hide_another(void **state BF_UNUSED)
{
	char *once = edit_trace(good_read, "opcode=read", "opcode=send");
	char *twice = edit_trace(once, "at=8:bbbb", "at=8:bb00");
	struct fixture fixture;

	fixture_open(&fixture, twice);
	assert_keys(&fixture, "completion.opcode post.read none read send, memory.data post.read "
			      "none sent other");
	fixture_close(&fixture);
	free(twice);
	free(once);
}

static void assert_sole_violation(const char *trace, const char *key)
{
	struct fixture fixture;

	fixture_open(&fixture, trace);
	assert_keys(&fixture, key);
	fixture_close(&fixture);
}

/* clang-format off */
static void a_consequence_gives_way_to_its_cause(void **state BF_UNUSED)
{
	const char *cause = "completion.status post.send none success general_err";

	assert_sole_violation(PAIR RECEIVE SEND QUERY("3", "err") FAILED("2", "general_err"), cause);
	assert_sole_violation(PAIR RECEIVE SEND ACCESS_EVENT "settled poll=no idle=yes\n" FAILED("2", "general_err"), cause);
	assert_sole_violation(PAIR RECEIVE SEND "settled poll=yes late=yes cq=4\n" FAILED("2", "general_err"), cause);
	assert_sole_violation(PAIR RECEIVE SEND QUERY("3", "err") SENT,
			      "qp.state query_qp none rts err");
	assert_sole_violation(PAIR RECEIVE SEND ACCESS_EVENT "settled poll=no idle=no\n"
			      CALL("modify_qp", "target=3 state=err mask=state", "") FAILED("2", "wr_flush_err"),
			      "event.extra settle none none qp_access_err");
}

static void a_violation_names_its_objects(void **state BF_UNUSED)
{
	char *trace = edit_trace(good_send, "byte_len=4", "byte_len=5");
	struct fixture fixture;

	fixture_open(&fixture, trace);
	assert_int_equal(fixture.verdict.violations[0].objects[0], 5);
	assert_int_equal(fixture.verdict.violations[0].objects[1], 3);
	fixture_close(&fixture);
	free(trace);
}

static void a_judge_that_gives_up_says_why(void **state BF_UNUSED)
{
	struct fixture fixture;

	fixture_open(&fixture, good_send);
	assert_null(fixture.verdict.gave_up);
	fixture_close(&fixture);
	fixture_open(&fixture, PAIR POST("post", "3", "wr_id=2 op=send wqe_field=ds wqe_value=9"));
	assert_non_null(fixture.verdict.gave_up);
	fixture_close(&fixture);
}

static void a_real_qp_may_stay_in_sqd_until_it_has_drained(void **state BF_UNUSED)
{
#define DRAIN CALL("modify_qp", "target=3 state=sqd mask=state", "")
#define REFUSED "call modify_qp target=3 state=rts mask=state\nreturn modify_qp result=einval returned=22\n"
	char *early = edit_trace(PAIR DRAIN REFUSED, "virtual|", "");
	char *drained = edit_trace(PAIR DRAIN "event target=3 event=sq_drained\n" REFUSED, "virtual|", "");
	char *again = edit_trace(drained, REFUSED, DRAIN REFUSED);
	char *reset = edit_trace(early, "state=rts mask=state\n", "state=reset mask=state\n");
	struct fixture fixture;

	fixture_open(&fixture, early);
	assert_keys(&fixture, NULL);
	fixture_close(&fixture);
	assert_sole_violation(drained, "call.result modify_qp none ok einval");
	assert_sole_violation(reset, "call.result modify_qp none ok einval");
	assert_sole_violation(again, "call.result modify_qp none ok einval");
	free(again);
	free(reset);
	free(drained);
	free(early);
}
/* clang-format on */

static void assert_owed(const char *trace, unsigned completions, unsigned events)
{
	struct bf_owed owed;
	struct fixture fixture;

	fixture_open(&fixture, trace);
	bf_judge_owed(fixture.judge, 0, &owed);
	assert_int_equal(owed.completions, completions);
	assert_int_equal(owed.events, events);
	fixture_close(&fixture);
}

static void settle_waits_for_what_is_owed(void **state BF_UNUSED)
{
	assert_owed(PAIR RECEIVE, 0, 0);
	assert_owed(PAIR SEND, 0, 0);
	assert_owed(PAIR SEND RECEIVE, 2, 0);
	assert_owed(PAIR RECEIVE WRITE("3", "0x23"), 2, 1);
	assert_owed(PAIR SEND CALL("modify_qp", "target=3 state=err mask=state", ""), 1, 0);
	assert_owed(good_send, 0, 0);
}

static void only_a_race_is_inexact(void **state BF_UNUSED)
{
	struct fixture fixture;

	fixture_open(&fixture, bad_rkey);
	assert_int_equal(fixture.verdict.requests, 2);
	assert_int_equal(fixture.verdict.exact_requests, 2);
	fixture_close(&fixture);
	fixture_open(&fixture, deregistered_in_flight);
	assert_int_equal(fixture.verdict.requests, 1);
	assert_int_equal(fixture.verdict.exact_requests, 0);
	fixture_close(&fixture);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(honest_traces_are_clean),
		cmocka_unit_test(each_lie_is_one_violation),
		cmocka_unit_test(one_defect_does_not_hide_another),
		cmocka_unit_test(a_consequence_gives_way_to_its_cause),
		cmocka_unit_test(a_violation_names_its_objects),
		cmocka_unit_test(a_judge_that_gives_up_says_why),
		cmocka_unit_test(a_real_qp_may_stay_in_sqd_until_it_has_drained),
		cmocka_unit_test(settle_waits_for_what_is_owed),
		cmocka_unit_test(only_a_race_is_inexact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
