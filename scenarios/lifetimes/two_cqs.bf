badflow 1
# A QP with two CQs leaves both clean and unlocked, whichever of them is the older.
vary order sends receives = sends_first older newer, receives_first newer older
vary how action = destroy "destroy a", reset "modify_qp a state=reset"
needs mlx5

older = create_cq
newer = create_cq
shared = create_srq max_wr=3
a = create_qp cq=$sends recv_cq=$receives srq=shared
b = create_qp side=peer
connect a b
c, d = pair cq=$receives recv_cq=$sends
repeat 3: post_recv shared
post b op=write_imm
post b op=send_imm
post b
post a op=write
kept = post c op=write
settle poll=no
$action
settle
repeat shared.max_wr: again = post_recv shared
expect kept status=success
expect again result=ok
