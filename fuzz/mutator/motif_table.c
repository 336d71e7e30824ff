/* The flows that single changes would take too long to stumble on. motifs.h has the notation. */
#include "fuzz/mutator/motifs.h"

/* clang-format off */
const char *const bf_motif_holes[128] = {
	['A'] = "api={auto,[wr_api]wr}",
	['L'] = "{1,4,8,12,16,17,24,31,32,33,48,60,64,65,100,128,256,1000,4096}",
	['S'] = "{1,3,4,8,12,13,16,20,28,31,32}",
	['N'] = "{1,2,2,3,4,5,8}",
	['O'] = "op={[write]write,[read]read,[read]read,[atomic]fetch_add,[atomic]cmp_swap,write}",
	['T'] = "type={reliable,reliable,reliable,reliable,[ud]ud,[uc]uc,[xrc]xrc,[dc]dc}",
	['Q'] = "{a,b}",
	['B'] = "{512,512,512,520,4048,4096,4160}",
	['G'] = "{t10dif_crc,t10dif_crc,t10dif_csum,crc32,crc32c,crc64}",

	/* A CQ's options, a pair's, and a pause of some kind. */
	['c'] = "{,,cqe={1,2,3,4,7,8,16,32} }{,[cq_ex]via=ex,[cq_ex]via=ex,[mlx5]cqe_size=128}",
	['p'] = "{,max_send_wr={1,2,3,4,8} }{,max_recv_wr={1,2,3,4,8} }{,,[scatter_to_cqe]scatter=on}",
	['w'] = "{,settle;,settle;,step;,settle poll=no;,poll a;,poll b;}",
	/* Any way to spread a pair over two CQs. */
	['x'] = "cq={q,r} {,recv_cq={q,r},recv_cq={q,r}} {,peer_cq={q,r}}",
	/* A message with its receive, a one-sided request, either, and one that fails. */
	['m'] = "post_recv b len={$L+40,$L+40,$L,8192} {,,sges=2};"
		"post a $A op={send,send,[immediate]send_imm} len=$L {,,sges=2};",
	['o'] = "post a $A {op={[write]write,[read]read,write} len=$L {,,sges=2},$O};",
	['t'] = "{@m,@m,[read]@o}",
	['f'] = "bad = reg_mr pd=a;post a $A sge=bad:{bad.end:$L,0:$L:bad.lkey+1};",
	/* What takes a QP's work away. */
	['k'] = "{destroy $Q,destroy $Q,modify_qp $Q state=reset,modify_qp $Q state=err,connect a b};",
	['s'] = "{[cq_ex]start_poll q;{,next_poll q;,repeat $N: next_poll q;}end_poll q;,"
		"poll q count={1,2,$N,64};,settle;}",
	['u'] = "{post a $A op=read sge=k:0:k.len,post a $A op=write sge=k:0:k.len,"
		"post b op={read,write} len=k.len remote=k:0,"
		"post_recv b len=k.len+64;post a $A sge=k:0:k.len,"
		"post_recv a sge=k:0:k.len;post b len=k.len};",
	['l'] = "{,builder=legacy }{layout=list,layout=interleaved skip={0,4,64} rounds=$N} "
		"len={64,100,256,1024} sges={1,2,3,4,5,8}",
	['g'] = "{mem_sig=$G,wire_sig=$G,mem_sig=$G wire_sig=$G,mem_sig=$G wire_sig=crc32} block=$B",
	/* The length in memory of whole blocks, if the guess at their signature is right. */
	['b'] = "len={$B,$B+4,$B+8,$B+8,1024,1032,1040}",
	['i'] = "choose {fail_command={1,1,2,3,4,5,7},fail_mmap={1,2,3,4},"
		"fail_alloc={1,2,3,4,5,6,7,8,10,12}};",
};

#define TRAFFIC(weight, needs, text) { BF_MOTIF_TRAFFIC, weight, needs, text }
#define FRESH(weight, needs, text) { BF_MOTIF_FRESH, weight, needs, text }
#define DISRUPTION(weight, needs, text) { BF_MOTIF_DISRUPTION, weight, needs, text }
#define RECOVERY(weight, needs, text) { BF_MOTIF_RECOVERY, weight, needs, text }

const struct bf_motif bf_motifs[] = {
	/* Plain traffic, in every shape. */
	TRAFFIC(10, 0, "@m@w"),
	TRAFFIC(8, HAS(READ), "@o@w"),
	TRAFFIC(4, HAS(READ), "post a $A op=read len=$S {,sges=2};@w"),
	TRAFFIC(3, HAS(WRITE), "{post_recv b len={0,64};,}post a $A op=write_imm len={0,$L};@w"),
	TRAFFIC(5, 0, "post_recv b len=1024;post a $A flags=signaled|inline sges={1,2,3} "
		"len={$S,$L,a.max_inline,a.max_inline+1} {,setter=list};@w"),
	TRAFFIC(2, HAS(WRITE), "post a $A op=write flags=signaled|inline len={$S,a.max_inline};@w"),
	TRAFFIC(3, 0, "post_recv b len=2048 sges=b.max_recv_sge{,,+1};"
		"post a $A len={$L,1024} sges=a.max_send_sge{,,+1};@w"),
	TRAFFIC(3, 0, "x = reg_mr pd=a;y = reg_mr pd=b;"
		"post_recv b sge=y:0:{0,1,$S,$L} sge=y:1024:{0,$L,2048} {,sge=y:3072:$S};"
		"post a $A sge=x:0:{0,$S,$L} sge=x:2048:{0,$S} {,flags=signaled|inline};@w"),
	TRAFFIC(2, HAS(ATOMIC), "y = reg_mr pd=b;fill y:0:8 number={0,1,7};"
		"repeat $N: post a $A op={cmp_swap,fetch_add} remote=y:0 compare={0,1,7} swap=9;@w"),
	TRAFFIC(2, 0, "post_recv b len={$L,$S};post a $A len=$L+{1,1,64};settle;"),
	TRAFFIC(2, 0, "post a $A len=$L;{step,settle};post_recv b len=$L+40;@w"),
	TRAFFIC(3, HAS(RC), "repeat $N: post a $A op=write len=$L flags=none;@t@w"),
	TRAFFIC(2, 0, "h = create_ah pd=a;post_recv b len=$L+40;post a $A ah=h len=$L;@w{,destroy h;}"),
	TRAFFIC(2, HAS(RAW_WQE), "post_recv b;post a api=raw op={send,write,read} len=$S;@t@w"),
	TRAFFIC(3, HAS(MEMCPY), "repeat $N: post_memcpy a len={$L,dev.max_memcpy+1,0};@w"),

	/* Batches, and rings that fill and wrap. */
	TRAFFIC(5, 0, "repeat 3: post_recv b len=4200;batch a $A {,,[wr_api]finish=abort};"
		"post a len=$L;post a {len=$S flags=signaled|inline,sges=a.max_send_sge+1,$O};"
		"{,post a len=$S;}end;@t@w"),
	TRAFFIC(2, 0, "batch b;repeat {$N,b.max_recv_wr,b.max_recv_wr+1}: post_recv b len=$L+40;"
		"{,post_recv b sges=b.max_recv_sge+1;}end;@m@w"),
	TRAFFIC(5, 0, "repeat b.max_recv_wr{,+1}: post_recv b len=$L+40;"
		"repeat a.max_send_wr{-1,,+1}: post a $A len=$L;{,@t}settle;@t"),
	TRAFFIC(4, HAS(READ), "repeat a.max_send_wr{-1,,+1}: post a $A $O;{,step;,poll a;}@t@w"),
	TRAFFIC(3, HAS(READ), "batch a $A {,,[wr_api]finish=abort};"
		"repeat a.max_send_wr{-1,,+1}: post a $O;end;@t@w"),
	TRAFFIC(5, 0, "repeat {a.max_send_wr,b.max_recv_wr}{-1,+1,*2+1};@t{poll a;poll b,settle};end;@t"),
	TRAFFIC(3, 0, "repeat {9,17,33};post_recv b len=512;"
		"post a $A flags=signaled|inline len={i,i*3+1,a.max_inline} sges={1,2};settle;end;"),
	TRAFFIC(2, 0, "repeat {3,5,9};repeat $N;@t end;settle;end;"),

	/* Regions that change. */
	TRAFFIC(3, HAS(REREG_MR), "y = reg_mr pd=b;post a op=write remote=y:0;settle;"
		"rereg_mr y {access={none,local_write|remote_write},len=$L,offset=64 len=64,pd=a};"
		"post a $A $O remote=y:0{,:y.old_rkey};@w"),
	TRAFFIC(2, HAS(READ), "y = reg_mr pd=b iova={0,4096,0xfffffff8};post a $A $O remote=y:0;@w"),
	TRAFFIC(5, HAS(MW2), "y = reg_mr pd=b;w = alloc_mw pd=b mw_type={[mw1]1,2,2};"
		"post_bind b mw=w mr=y {,offset=64 len=$L,len=0} {,,$A};settle;post a $O remote=w:0;settle;"
		"{,post b $A op=local_inv invalidate=w.rkey;,destroy y;,destroy w;,post_bind b mw=w mr=y;,"
		"post_recv b;post a $A op=send_inv invalidate=w.rkey;}"
		"settle;post a $O remote=w:0{,:w.old_rkey};"),
	TRAFFIC(6, HAS(MKEY), "k = create_mkey pd=a max_entries={1,4,8,16};post_mkey a mkey=k @l;@w@u@w"
		"{,post a op=local_inv invalidate=k.lkey;{,post_mkey a mkey=k @l;}@u}"),
	TRAFFIC(3, HAS(MKEY), "k = create_mkey pd=a max_entries=16;"
		"repeat {$N,a.max_send_wr,a.max_send_wr+1};post_mkey a mkey=k @l;"
		"{,post a op=local_inv invalidate=k.lkey;}{,settle;}end;settle;@u"),
	TRAFFIC(2, HAS(MKEY), "k = create_mkey pd=a;batch a api=wr {,finish=abort};"
		"{,post a $O;}post_mkey a mkey=k @l;{,post a $O;}end;settle;@u"),
	TRAFFIC(7, HAS(SIGNATURE), "k = create_mkey pd=a mkey_flags=indirect|signature;"
		"post_mkey a mkey=k @g @b;settle;@u settle;check_mkey k;"
		"{,check_mkey k;,post_mkey a mkey=k {layout=keep,@b} {@g,reset_sig=yes,};@u settle;"
		"check_mkey k;}"),

	/* Fresh objects, in the ways that they can be shared. */
	FRESH(10, 0, "a, b = pair $T @p;@t@w"),
	FRESH(8, 0, "q = create_cq @c;a, b = pair $T cq=q {,peer_cq=q} @p;repeat $N;@t end;@s"),
	FRESH(8, 0, "q = create_cq @c;a, b = pair cq=q {,peer_cq=q} @p;c, d = pair cq=q {,peer_cq=q};"
		"repeat $N;{,post_recv d;post c;}@t post_recv d;post c;end;settle poll=no;{,@s}@k"
		"{,e\\, f = pair cq=q;post_recv f;post e;}@s post_recv d;post c;"),
	FRESH(3, 0, "q = create_cq @c;r = create_cq @c;a, b = pair cq=q recv_cq=r @p;"
		"post_recv a;post b;@t settle poll=no;{,@k}@s"),
	FRESH(5, 0, "q = create_cq @c;r = create_cq @c;a, b = pair @x;c, d = pair @x;{,e\\, f = pair @x;}"
		"{,@t}@k{,@k}{,g\\, h = pair @x;}post_recv d;post c;post_recv c;post d;"),
	FRESH(5, HAS(CQ_EX), "q = create_cq via=ex;a, b = pair $T cq=q peer_cq=q @p;repeat $N;@t end;"
		"{,@f}start_poll q;repeat $N;{,@t}next_poll q;end;end_poll q;@t@s"),
	FRESH(4, HAS(RESIZE_CQ), "q = create_cq @c;a, b = pair cq=q {,peer_cq=q};"
		"repeat {1,3,7,12};@t settle;end;repeat $N;@t end;settle poll=no;"
		"resize_cq q cqe={1,3,4,8,16,64,200};@t@s"),
	FRESH(3, 0, "q = create_cq cqe={1,2,3,4} {,[cq_ex]via=ex};a, b = pair cq=q;"
		"repeat q.cqe{,+1,*2+2};@t end;settle poll=no;@s"),
	FRESH(4, HAS(CHANNEL), "n = create_channel;q = create_cq channel=n @c;a, b = pair cq=q peer_cq=q;"
		"repeat {1,2,5};arm_cq q {,solicited_only=yes};post_recv b;"
		"post a {,[rc]flags=signaled|solicited};get_cq_event n;@s end;{,destroy n;}"),
	FRESH(6, HAS(SRQ), "s = create_srq max_wr={1,2,3,4,8,16} max_sge={1,2,3,4};"
		"a, b = pair srq=s type={rc,rc,[ud]ud};{,modify_srq s limit={1,2,s.max_wr};}"
		"repeat {1,2,3};repeat {$N,s.max_wr,s.max_wr+1}: post_recv s len=$L+40 sges={1,1,2,s.max_sge};"
		"repeat {$N,s.max_wr}: post a $A len=$L;settle;end;query_srq s;"),
	FRESH(5, HAS(SRQ), "s = create_srq max_wr={2,4,8};q = create_cq @c;a, b = pair srq=s peer_cq=q;"
		"c, d = pair srq=s peer_cq=q;repeat s.max_wr: post_recv s len=$L;post c len=$L;"
		"repeat $N: post a len=$L;settle poll=no;@k@s repeat s.max_wr+1: post_recv s len=$L;"
		"repeat s.max_wr: post c len=$L;"),
	FRESH(3, HAS(PARENT_DOMAIN), "t = alloc_td;p = parent_domain {,td=t};{q = create_cq,q = create_cq pd=p};"
		"a, b = pair pd=p cq=q @p;@t@w{,destroy t;,destroy p;}@t"),
	FRESH(2, 0, "p = alloc_pd;q = create_cq @c;a, b = pair pd=p cq=q;{,@t}destroy {p,q};"
		"{@t,@t,[memcpy]post_memcpy a;,[mkey]k = create_mkey pd=p;post_mkey a mkey=k @l;@u}"),
	FRESH(2, HAS(SIGNATURE), "a, b = pair qp_flags=sig_pipelining;"
		"k = create_mkey pd=a mkey_flags=indirect|signature;post_mkey a mkey=k @g @b;settle;"
		"@u w = post a api=wr $O flags={signaled|fence,fence};@t settle;check_mkey k;cancel a w;"
		"modify_qp a state=rts;"),
	FRESH(3, HAS(MKEY), "a, b = pair max_send_wr={1,2,4,8,16} {,max_inline={0,64,128,512}};"
		"k = create_mkey pd=a max_entries={4,16,32} {,[signature]mkey_flags=indirect|signature};"
		"repeat {$N,a.max_send_wr}: post_mkey a mkey=k {@l,[signature]@g @b};"),
	FRESH(2, HAS(UNSOLICITED), "q = create_cq via=dv readers=byte_len|imm|qp_num|unsolicited;"
		"a, b = pair qp_flags=unsolicited peer_cq=q;{,post_recv b;}post a op=write_imm len=$L;@m"),
	FRESH(1, HAS(DEVX), "a, b = pair type=devx @p;post_recv b;post a op={send,write,read};"),
	FRESH(3, 0, "a = create_qp $T @p;b = create_qp $T side=peer;{,@t}"
		"connect a b state={init,rtr,rts} peer_state={init,rtr,rts};@t@w connect a b;@t"),
	FRESH(5, HAS(VIRTUAL), "@i{q = create_cq @c,[srq]s = create_srq,c = create_qp $T,"
		"c\\, d = pair $T,[mkey]k = create_mkey mkey_flags=indirect|signature,m = reg_mr,"
		"h = create_ah};a, b = pair;@t"),

	DISRUPTION(8, 0, "{,step;,settle poll=no;}@k"),
	DISRUPTION(3, 0, "@f{,@t}@w"),
	DISRUPTION(2, HAS(RC), "modify_qp a state=sqd {,with=sqd_notify};@t@w modify_qp a state=rts;"),
	DISRUPTION(2, 0, "query_qp $Q;"),
	DISRUPTION(2, HAS(RESIZE_CQ), "{,settle poll=no;}resize_cq $Q cqe={1,4,16,64,256};"),
	DISRUPTION(3, HAS(VIRTUAL), "choose {eager=yes,reuse_qpn=yes,reuse_keys=yes,burst={1,2},"
		"ring_offset={1,2,3},[srd]reorder={1,2,3,4,5},[scatter_to_cqe]no_scatter=yes};"),
	DISRUPTION(2, HAS(VIRTUAL), "@i"),

	RECOVERY(4, 0, "settle;connect a b;@t@w"),
	RECOVERY(2, 0, "{,step;,settle poll=no;}connect a b;repeat $N;@t end;"),
	RECOVERY(3, 0, "@w@t@w"),
	RECOVERY(1, 0, "settle;modify_qp a state=rts;@t"),
	RECOVERY(2, 0, "@w{,destroy b;}c, d = pair cq=a pd=a;destroy a;post_recv d;post c;"),
};
/* clang-format on */

const size_t bf_motif_count = BF_COUNT(bf_motifs);
