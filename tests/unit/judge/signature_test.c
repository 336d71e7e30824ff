/* The judge accepts the signatures and reports that others have published, and not their
 * neighbours. */
#include <stdlib.h>
#include <string.h>

#include "harness/judge/objects/guard.h"
#include "tests/unit/judge/fixture.h"
#include "tests/unit/published_guards.h"

/* One write through an mkey whose memory is at 0x1000, to or from the MR at 0x2000. */
struct transfer_case {
	const char *signature; /* the arguments of post_mkey */
	const char *source;    /* the bytes at 0x1000 */
	unsigned in_memory, on_wire;
	const char *delivered;		  /* what changes at 0x2000 */
	const char *report;		  /* the results of check_mkey */
	const char *on_card, *on_virtual; /* the check that fails, or NULL */
};

/* clang-format off */
static const char trace_format[] =
	"badflow-trace 1\ndevice name=\"d\" provider=\"any\" firmware=\"\" library=\"1\" "
	"features=rc|read|write|mkey|signature|wr_api|loopback%s max_cqe=64 mtu_bytes=4096\n"
	CALL("alloc_pd", "id=1", "")
	CALL("create_cq", "id=2 cqe=8 via=plain", "cqe=8")
	CALL("create_qp", "id=3 pd=1 cq=2 recv_cq=2 type=rc via=dv ops=write|mkey_configure max_send_wr=8 max_send_sge=1 max_inline=256",
	     "qp_num=30 max_send_wr=8 max_send_sge=1 max_inline=256")
	QP("5", "4", "50") UP("3", "5", "50") UP("5", "3", "30")
	"write address=0x1000 hex=00*2048\nwrite address=0x2000 hex=00*2048\n%s"
	CALL("reg_mr", "id=6 pd=1 address=0x1000 len=2048 access=local_write", "lkey=0x11 rkey=0x11")
	CALL("reg_mr", "id=7 pd=1 address=0x2000 len=2048 access=local_write|remote_write", "lkey=0x22 rkey=0x22")
	CALL("create_mkey", "id=8 pd=1 max_entries=4 mkey_flags=indirect|signature", "lkey=0x3300 rkey=0x3300 max_entries=4")
	"request post_mkey target=3 mkey=8 access=local_write api=wr flags=signaled|inline builder=configure layout=list rounds=1 "
	"block=512 wire_block=512 app_tag=0x5678 ref_tag=0xf0debc9a check_mask=0xff %s wr_id=1 sge=0x1000:%u:0x11\n"
	CALL("batch", "target=3 count=1 api=wr finish=complete", "")
	"completion cq=2 wr_id=1 status=success opcode=mkey qp_num=30\n" SETTLED
	POST("post", "3", "wr_id=2 op=write flags=signaled sge=0:%u:0x3300 remote=0x2000 rkey=0x22")
	WRITTEN("2") SETTLED "memory address=0x2000 size=2048 %s\n"
	CALL("check_mkey", "target=8", "%s");

#define BYTES(address, hex) "write address=" address " hex=" hex "\n"
#define GOOD BYTES("0x1000", "a5*512")
#define FLIPPED GOOD BYTES("0x1000", "5a")
#define FIELD(hex) BYTES("0x1200", hex)
#define DATA "at=0:a5*512"
#define FLIPPED_DATA "at=0:5a at=1:a5*511"
#define DIF "mem_sig=t10dif_crc seed=ones dif_flags=ref_remap"
#define CRC32 "mem_sig=crc32 seed=ones"
#define BOTH(check) check, check

static const struct transfer_case reports[] = {
	/* The vendor's guardError, appTagError, refTagError, corruptData and skipCheckRefTag. */
	{ DIF, FLIPPED FIELD("ec7d5678f0debc9a"), 520, 512, FLIPPED_DATA, "error=bad_guard actual=0xec7d expected=0x9916 offset=519", BOTH(NULL) },
	{ DIF, GOOD FIELD("ec7da978f0debc9a"), 520, 512, DATA, "error=bad_apptag actual=0xa978 expected=0x5678 offset=519", BOTH(NULL) },
	{ DIF, GOOD FIELD("ec7d56780fdebc9a"), 520, 512, DATA, "error=bad_reftag actual=0x0fdebc9a expected=0xf0debc9a offset=519", BOTH(NULL) },
	{ CRC32, FLIPPED FIELD("699aca21"), 516, 512, FLIPPED_DATA, "error=bad_guard actual=0x699aca21 expected=0xe33cb35a offset=515", NULL, "signature.expected" },
	{ DIF "|app_escape", GOOD FIELD("0000ffff00000000"), 520, 512, DATA, "error=none", BOTH(NULL) },
	/* The man page. */
	{ DIF, FLIPPED FIELD("ec7d5678f0debc9a"), 520, 512, FLIPPED_DATA, "error=bad_guard actual=0x9916 expected=0xec7d offset=0", BOTH(NULL) },
	/* Neither. */
	{ DIF, FLIPPED FIELD("ec7d5678f0debc9a"), 520, 512, FLIPPED_DATA, "error=none", BOTH("signature.error") },
	{ DIF, FLIPPED FIELD("ec7d5678f0debc9a"), 520, 512, FLIPPED_DATA, "error=bad_guard actual=0xec7d expected=0xec7d offset=519", BOTH("signature.expected") },
	{ DIF, FLIPPED FIELD("ec7d5678f0debc9a"), 520, 512, FLIPPED_DATA, "error=bad_guard actual=0xec7d expected=0x9916 offset=520", BOTH("signature.offset") },
	{ DIF, GOOD FIELD("ec7d5678f0debc9a") BYTES("0x1208", "a5*512") BYTES("0x1408", "ec7d5678f0debc9a"), 1040, 1024, "at=0:a5*1024",
	  "error=bad_reftag actual=0xf0debc9a expected=0xf0debc9b offset=519", BOTH("signature.offset") },
	{ CRC32, FLIPPED FIELD("699aca21"), 516, 512, FLIPPED_DATA, "error=bad_guard actual=0x699aca21 expected=0xe33cb35b offset=515", BOTH("signature.expected") },
	{ CRC32, FLIPPED FIELD("699aca21"), 516, 512, FLIPPED_DATA, "error=none", BOTH("signature.error") },
};

static const struct transfer_case seeds[] = {
	/* A card may start a long CRC from either seed. */
	{ CRC32, GOOD FIELD("699aca21"), 516, 512, DATA, "error=none", NULL, "signature.error" },
	{ CRC32, GOOD FIELD("88cb6093"), 516, 512, DATA, "error=none", BOTH(NULL) },
	{ "wire_sig=crc32c seed=ones", GOOD, 512, 516, DATA " at=512:4207e6b4", "error=none", NULL, "memory.data" },
	{ "wire_sig=crc32c seed=ones", GOOD, 512, 516, DATA " at=512:7d15e57b", "error=none", BOTH(NULL) },
	{ "wire_sig=crc64 seed=ones", GOOD, 512, 520, DATA " at=512:8c8adb450cce85aa", "error=none", NULL, "memory.data" },
	{ "wire_sig=t10dif_csum seed=ones", "", 512, 520, "at=512:ffff5678f0debc9a", "error=none", NULL, "memory.data" },
	/* The data, a copied CRC and the other guards stay exact. */
	{ "wire_sig=crc32c seed=ones", GOOD, 512, 516, FLIPPED_DATA " at=512:7d15e57b", "error=none", BOTH("memory.data") },
	{ CRC32 " wire_sig=crc32", GOOD FIELD("88cb6093"), 516, 516, DATA " at=512:699aca21", "error=none", BOTH("memory.data") },
	{ "wire_sig=t10dif_crc seed=ones", GOOD, 512, 520, DATA " at=512:ec7d5678f0debc9a", "error=none", BOTH(NULL) },
	{ "wire_sig=t10dif_crc seed=ones", GOOD, 512, 520, DATA " at=512:9ec65678f0debc9a", "error=none", BOTH("memory.data") },
	{ "wire_sig=t10dif_csum seed=zeros", "", 512, 520, "at=514:5678f0debc9a", "error=none", BOTH("memory.data") },
};
/* clang-format on */

static void judge_cases(const struct transfer_case *cases, size_t count)
{
	for (size_t i = 0; i < 2 * count; i++) {
		const struct transfer_case *row = &cases[i / 2];
		const char *wanted = i % 2 ? row->on_virtual : row->on_card;
		const struct bf_violation *found;
		struct fixture fixture;
		char trace[2 * sizeof(trace_format)];

		snprintf(trace, sizeof(trace), trace_format, i % 2 ? "|virtual" : "", row->source,
			 row->signature, row->in_memory, row->on_wire, row->delivered, row->report);
		fixture_open(&fixture, trace);
		found = fixture.verdict.violations;
		if (fixture.verdict.violation_count != !!wanted ||
		    (wanted && strcmp(found->check, wanted) != 0))
			fail_msg("row %zu%s: %s", i / 2, i % 2 ? ", virtual" : "",
				 fixture.verdict.violation_count ? found->title : "no violation");
		fixture_close(&fixture);
	}
}

static void guards_are_the_published_ones(void **state BF_UNUSED)
{
	check_published_guards(bfj_guard);
}

static void a_report_follows_the_man_page_or_the_vendors_tests(void **state BF_UNUSED)
{
	judge_cases(reports, BF_COUNT(reports));
}

static void only_a_seed_with_no_witness_is_left_open(void **state BF_UNUSED)
{
	judge_cases(seeds, BF_COUNT(seeds));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(guards_are_the_published_ones),
		cmocka_unit_test(a_report_follows_the_man_page_or_the_vendors_tests),
		cmocka_unit_test(only_a_seed_with_no_witness_is_left_open),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
