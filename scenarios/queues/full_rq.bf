badflow 1
# A receive queue takes exactly its depth; one more is refused, and those before it still work.
vary type = reliable, ud
vary depth = 1, 5, 16
vary sges = 1, 2
vary how = singly, list
vary fill extra = limit 0, over 1
when type=reliable depth=16 sges=1 how=singly fill=over: mirrors test_full_rq_bad_flow

a, b = pair type=$type max_send_wr=64 max_recv_wr=$depth max_recv_sge=$sges
when how=list: batch b
repeat b.max_recv_wr: r = post_recv b sges=$sges
when fill=over: over = post_recv b sges=$sges
when how=list: end
repeat b.max_recv_wr: w = post a
settle
expect r status=success
expect r data=w if=rc
when fill=over: expect over result=enomem completions=0
